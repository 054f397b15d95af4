//! Finds the dead stones of a finished game.
//!
//! Rollouts settle most chains. Those left in doubt get a life-and-death search, and one more
//! argument: the players have stopped, so they think the borders closed, and stones whose life
//! would leave a wide area belonging to nobody are probably dead.

use super::Judge;
use super::ownership::Ownership;
use crate::go::{Cell, Point};

impl Judge {
    /// The stones that would be taken off the board if the game ended here, in reading order.
    pub fn dead_stones(&self, seed: Option<u64>) -> Vec<Point> {
        let field = &self.field;
        let ownership = Ownership::measure(field, tune!("DN", 256.0) as usize, seed.unwrap_or(0));
        let stones = |chain| field.stones(chain).collect::<Vec<_>>();
        let sure = tune!("SURE", 0.6);
        // By the head of each chain: how alive it is, from −1 to 1.
        let mut life = vec![1.0; field.grid().len()];
        for chain in field.chains().filter(|&chain| !self.is_pass_alive(chain)) {
            life[chain.index()] = ownership.mean(field.color(chain), &stones(chain));
        }
        let doubtful: Vec<_> =
            field.chains().filter(|chain| life[chain.index()].abs() < sure).collect();
        for &chain in &doubtful {
            let army = self.army(chain);
            // A chain that only hangs on to an army does not share its fate.
            if (ownership.mean(army.color, &army.stones) - life[chain.index()]).abs() < 0.3 {
                let fate = self.fate(army);
                let w = tune!("DW", 0.5);
                life[chain.index()] = (1.0 - w) * life[chain.index()]
                    + w * (fate.owner_first + fate.enemy_first - 1.0);
            }
        }
        let threshold = tune!("DEAD", -0.3);
        let leaning = life.clone();
        for &chain in &doubtful {
            let army = self.army(chain).number;
            let together = |other| doubtful.contains(&other) && self.army(other).number == army;
            let neutral = |dead| {
                self.neutral_points(|other| {
                    if together(other) { dead } else { leaning[other.index()] < 0.0 }
                })
            };
            let opened = (neutral(false) as f32 - neutral(true) as f32) / tune!("OPEN", 20.0);
            life[chain.index()] -= tune!("CLOSED", 0.6) * opened.clamp(-1.0, 1.0);
            if tune!("DEBUG", 0.0) > 0.0 {
                eprintln!(
                    "  {} x{} {:.2} {:.2} {:.2}",
                    field.grid().vertex(chain),
                    field.size(chain),
                    ownership.of(field.color(chain), chain),
                    leaning[chain.index()],
                    life[chain.index()]
                );
            }
        }
        // Of two enemies that touch, only one can be dead, unless the other is a mere throw-in.
        let is_dead = |&chain: &Point| {
            let outlives = |&enemy: &Point| {
                life[enemy.index()] < life[chain.index()].min(threshold)
                    && field.size(enemy) >= field.size(chain)
            };
            life[chain.index()] < threshold
                && !(doubtful.contains(&chain)
                    && field.enemies(chain, usize::MAX).iter().any(outlives))
        };
        let mut dead: Vec<_> = field.chains().filter(is_dead).flat_map(stones).collect();
        dead.sort_unstable();
        dead
    }

    /// How many points would reach both colours, once the chains that `is_dead` names were gone.
    fn neutral_points(&self, is_dead: impl Fn(Point) -> bool) -> usize {
        let mut cleared = self.position.clone();
        for chain in self.field.chains().filter(|&chain| is_dead(chain)) {
            self.field.stones(chain).for_each(|stone| cleared.edit(stone, None));
        }
        let owners = crate::go::count::area_owners(&cleared);
        cleared.points_with(Cell::Empty).filter(|point| owners[point.index()] == 0).count()
    }
}
