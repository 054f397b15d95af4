//! Choosing how a count begins: which piece to hold, and whether to place it before all else.
//!
//! The choice can change the size of the tree severalfold, and no rule of thumb gets it right, so the
//! candidates race: each round probes those that are left and drops the worse half. The probes have
//! a fixed seed, so the choice depends on the puzzle alone.

use anyhow::Result;

use super::classes::{Classes, Holding};
use crate::base::rng::Rng;
use crate::iamond::search::{Machine, Space, Unsteered};
use crate::job::stop;

/// A smaller tree would not repay a race, and nobody will finish a larger one.
const WORTH_A_RACE: std::ops::Range<f64> = 2e5..1e13;
const FIRST_PROBES: usize = 40;
/// The race takes a step for so many nodes of the tree, up to a limit.
const NODES_PER_STEP: f64 = 80.0;
const MOST_STEPS: f64 = 150_000.0;

struct Candidate {
    holding: Holding,
    space: Space,
    machine: Machine,
    sum: f64,
    probes: f64,
}

impl Candidate {
    fn new(whole: &Space, holding: Holding, leads: bool) -> Self {
        let space =
            whole.restricted(|row| holding.allows(row), leads.then_some(holding.piece as usize));
        Self { holding, machine: Machine::new(&space), space, sum: 0.0, probes: 0.0 }
    }

    /// Returns the steps taken.
    fn probe(&mut self, rng: &mut Rng) -> Result<usize> {
        stop::check()?;
        let (nodes, steps) = self.machine.probe(&mut Unsteered, rng)?;
        (self.sum, self.probes) = (self.sum + nodes, self.probes + 1.0);
        Ok(steps)
    }

    fn nodes(&self) -> f64 {
        self.sum / self.probes
    }
}

/// None if no piece has exactly one copy left to place.
pub fn choose(classes: &Classes, whole: &Space) -> Result<Option<(Holding, Space)>> {
    let holdings = classes.holdings()?;
    let Some(favourite) = holdings.first() else { return Ok(None) };
    let (mut favourite, mut rng) = (Candidate::new(whole, favourite.clone(), false), Rng::new(0));
    for _ in 0..FIRST_PROBES {
        if favourite.sum < WORTH_A_RACE.end * FIRST_PROBES as f64 {
            favourite.probe(&mut rng)?;
        }
    }
    let nodes = favourite.nodes();
    if !WORTH_A_RACE.contains(&nodes) {
        return Ok(Some((favourite.holding, favourite.space)));
    }
    let mut field = vec![favourite];
    field.extend(holdings.into_iter().map(|holding| Candidate::new(whole, holding, true)));
    let steps_per_round = (nodes / NODES_PER_STEP).min(MOST_STEPS) as usize
        / field.len().next_power_of_two().ilog2() as usize;
    while field.len() > 1 {
        let allowance = (steps_per_round / field.len()).max(1);
        for candidate in &mut field {
            let mut steps = 0;
            while steps < allowance {
                steps += candidate.probe(&mut rng)?;
            }
        }
        field.sort_by(|a, b| a.nodes().total_cmp(&b.nodes()));
        field.truncate(field.len().div_ceil(2));
    }
    Ok(field.pop().map(|winner| (winner.holding, winner.space)))
}
