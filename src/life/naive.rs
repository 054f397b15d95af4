//! The plain twin of the fast engines: one cell at a time, straight from the rule's table.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::geometry::coordinate;
use super::rule::Rule;
use super::sheet::Sheet;
use crate::job::stop;

/// The generation after `cells`, which are at `generation`.
pub fn step(cells: &Sheet, rule: &Rule, generation: u64) -> Result<Sheet> {
    let mut neighbourhoods: FxHashMap<(i64, i64), usize> = FxHashMap::default();
    for (x, y) in cells.cells() {
        stop::check()?;
        // Each live cell tells the nine cells around it where it lies, as seen from them.
        for bit in 0..9 {
            let seer = (
                coordinate(i128::from(x) + 1 - bit % 3)?,
                coordinate(i128::from(y) + 1 - bit / 3)?,
            );
            if let Some(seer) = rule.grid().locate(seer.0, seer.1) {
                *neighbourhoods.entry(seer).or_default() |= 1 << bit;
            }
        }
    }
    let table = rule.table(generation);
    Ok(neighbourhoods
        .into_iter()
        .filter(|&(_, neighbourhood)| table[neighbourhood])
        .map(|(cell, _)| cell)
        .collect())
}
