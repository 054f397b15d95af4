//! Finds the dead stones of a finished game.

use super::Judge;
use super::ownership::Ownership;
use crate::go::Point;

impl Judge {
    /// The stones that would be taken off the board if the game ended here, in reading order.
    pub fn dead_stones(&self, seed: Option<u64>) -> Vec<Point> {
        let field = &self.field;
        let ownership = Ownership::measure(field, tune!("DN", 400.0) as usize, seed.unwrap_or(1));
        let mut dead = Vec::new();
        for chain in field.chains().filter(|&chain| !self.is_pass_alive(chain)) {
            let stones: Vec<_> = field.stones(chain).collect();
            let held = ownership.mean(field.color(chain), &stones);
            if tune!("DEBUG", 0.0) > 0.0 && held.abs() < 0.7 {
                eprintln!("  {} x{} {held:.2}", field.grid().vertex(chain), stones.len());
            }
            if held < tune!("DEAD", -0.2) {
                dead.extend(stones);
            }
        }
        dead.sort_unstable();
        dead
    }
}
