//! Finds the dead stones of a finished game.
//!
//! Rollouts settle most chains. Those left in doubt get a life-and-death search, and one more
//! argument: the players have stopped, so they think the borders closed, and stones whose life
//! would leave a wide area belonging to nobody are probably dead. So are stones that reading
//! shows to be captured, unless that would leave their captors a dead shape, and those that the
//! solver kills from inside their eye.

use std::collections::BTreeSet;

use super::fight::MAX_SACRIFICE;
use super::judgement::Judge;
use super::ownership::Ownership;
use crate::go::board::Point;
use crate::go::count;
use crate::go::solve::{Budget, Status};

/// How often the whole board is played out.
const ROLLOUTS: usize = 256;
/// Ownership beyond this, either way, settles a chain. A large one must be more clearly dead.
const SURE: f32 = 0.6;
/// A chain that is less alive than this is dead.
const DEAD: f32 = -0.3;
/// This many neutral points give the argument from closed borders its full weight.
const WIDE_AREA: f32 = 20.0;
/// That weight.
const BORDER_WEIGHT: f32 = 0.6;
/// An eye space of more points than this is too large for a seki.
const SEKI_SPACE: usize = 11;
/// The nodes with which a smaller one is searched.
const SEKI_NODES: u64 = 20_000;

impl Judge {
    /// The stones that would be taken off the board if the game ended here, in reading order.
    pub fn dead_stones(&self, seed: Option<u64>) -> Vec<Point> {
        let reading = &self.reading;
        let ownership = Ownership::measure(reading, ROLLOUTS, seed.unwrap_or(0));
        let stones = |chain| reading.stones(chain).collect::<Vec<_>>();
        // By the head of each chain: how alive it is, from −1 to 1.
        let mut life = vec![1.0; reading.grid().len()];
        for chain in reading.chains().filter(|&chain| !self.is_pass_alive(chain)) {
            life[chain.index()] = ownership.mean(reading.color(chain), &stones(chain));
        }
        let doubtful: Vec<_> = reading
            .chains()
            .filter(|chain| {
                (-SURE - 0.2 * f32::from(reading.size(*chain) >= 8)..SURE)
                    .contains(&life[chain.index()])
            })
            .collect();
        for &chain in &doubtful {
            let army = self.army(chain);
            // A chain that only hangs on to an army does not share its fate.
            if (ownership.mean(army.color, &army.stones) - life[chain.index()]).abs() < 0.3 {
                let fate = self.sampled_fate(army);
                let trust = if fate.read_out { 0.75 } else { 0.5 };
                life[chain.index()] +=
                    trust * (fate.owner_first + fate.enemy_first - 1.0 - life[chain.index()]);
            }
        }
        let leaning = life.clone();
        for &chain in &doubtful {
            let army = self.army(chain).number;
            let together = |other| doubtful.contains(&other) && self.army(other).number == army;
            let enemies = reading.enemies(chain, usize::MAX);
            let neutral = |dead: bool| {
                self.neutral_points(|other| {
                    let opposed = doubtful.contains(&other) && enemies.contains(&other);
                    if together(other) {
                        dead
                    } else {
                        leaning[other.index()] < 0.0 && !(opposed && dead)
                    }
                })
            };
            let opened = (neutral(false) as f32 - neutral(true) as f32) / WIDE_AREA;
            life[chain.index()] -= BORDER_WEIGHT * opened.clamp(-1.0, 1.0);
        }
        // Of two enemies that touch, only one can be dead, unless the other is a mere throw-in.
        let is_dead = |&chain: &Point| {
            let outlives = |&enemy: &Point| {
                life[enemy.index()] < life[chain.index()].min(DEAD)
                    && reading.size(enemy) >= reading.size(chain)
            };
            life[chain.index()] < DEAD
                && !(doubtful.contains(&chain)
                    && reading.enemies(chain, usize::MAX).iter().any(outlives))
        };
        let mut dead: Vec<_> = reading.chains().filter(is_dead).collect();
        // Rollouts miss captures that take a throw-in or an approach move.
        let is_living = |chain: &Point| life[chain.index()] > 0.0 && !dead.contains(chain);
        let is_captured = |&chain: &Point| {
            let captors = reading.enemies(chain, usize::MAX);
            !dead.contains(&chain)
                && reading.size(chain) > 1
                && captors.iter().all(is_living)
                && self.threat(chain).hopeless
                && captors.iter().all(|&captor| self.lives_by_capturing(captor))
        };
        let captured: Vec<_> = reading.chains().filter(is_captured).collect();
        dead.extend(captured);
        // Rollouts also miss kills that start by giving up more stones, as in bent four in the corner.
        let is_killed = |&chain: &Point| self.dies_from_inside(chain, &dead);
        let armies: BTreeSet<_> =
            reading.chains().filter(is_killed).flat_map(|chain| &self.army(chain).chains).collect();
        for &chain in armies.into_iter().filter(|&&chain| self.is_proved_dead(chain, SEKI_NODES)) {
            let captors = reading.enemies(chain, usize::MAX);
            dead.retain(|&other| !captors.contains(&other) && other != chain);
            dead.push(chain);
        }
        let mut dead: Vec<_> = dead.into_iter().flat_map(stones).collect();
        dead.sort_unstable();
        dead
    }

    /// Whether a chain that is not among the `dead` is proved to die of the stones inside it. That is
    /// tried if it seems to be in seki with them, or if it is captured whoever starts. A smaller chain
    /// may itself be the inside of a seki, where it can be captured but is not dead.
    fn dies_from_inside(&self, chain: Point, dead: &[Point]) -> bool {
        let reading = &self.reading;
        if reading.size(chain) < MAX_SACRIFICE || dead.contains(&chain) {
            return false;
        }
        let is_shared =
            |&gap: &Point| reading.chains_beside(gap, reading.color(chain)).contains(&chain);
        let is_inside = |&enemy: &Point| {
            reading.size(enemy) <= MAX_SACRIFICE && reading.liberties(enemy).iter().all(is_shared)
        };
        let (inside, outside): (Vec<Point>, Vec<Point>) =
            reading.enemies(chain, usize::MAX).iter().copied().partition(is_inside);
        let is_threat = |enemy: &Point| !dead.contains(enemy) || self.threat(chain).hopeless;
        inside.iter().any(is_threat)
            && !outside.iter().any(|enemy| dead.contains(enemy))
            && self.is_proved_dead(chain, SEKI_NODES)
    }

    /// Whether a chain's army has two eyes once it takes the stones inside it, rather than a dead
    /// shape that leaves it content with seki.
    fn lives_by_capturing(&self, stone: Point) -> bool {
        let army = self.army(stone);
        let eyes = self.eyes(army);
        if self.is_pass_alive(stone) || eyes.pieces > 1 || eyes.space > SEKI_SPACE {
            return true;
        }
        let (region, mut budget) = (self.region_around(&army.stones, 1), Budget::of(SEKI_NODES));
        let proved = self.prove_in(region, &army.stones, army.color, true, &mut budget);
        proved.is_some_and(|proved| proved.solution.at_least == Status::Alive)
    }

    /// How many points would reach both colours, once the chains that `is_dead` names were gone.
    fn neutral_points(&self, is_dead: impl Fn(Point) -> bool) -> usize {
        let dead = self.reading.chains().filter(|&chain| is_dead(chain));
        let owners = count::owners_without(
            &self.position,
            dead.flat_map(|chain| self.reading.stones(chain)),
        );
        self.reading.grid().points().filter(|point| owners[point.index()] == 0).count()
    }
}
