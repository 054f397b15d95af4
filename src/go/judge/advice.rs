//! What the judge can tell a player about the moves of a position.
//!
//! An [`Adviser`] is quick enough for every node of a search: it has the fitted weights of moves,
//! and reads ladders near the last two. [`Judge::urgent_moves`] looks at the whole board, once.

use super::features::{WEIGHTS, answers, describe, distance};
use super::field::Field;
use super::tactics::{Effort, Reader};
use super::{Judge, fate};
use crate::go::{Color, Point, Position};

const LADDERS: Effort = Effort { nodes: 80, fuel: 0 };
/// What becomes of the odds of running in a ladder that does not work.
const FUTILE: f32 = 0.05;

#[derive(Default)]
pub struct Adviser {
    reader: Reader,
}

impl Adviser {
    /// By point, the odds that a good player moves there, given the last move and the one before it.
    /// They are 0 for moves that fill an eye or throw stones away.
    pub fn odds(&mut self, position: &Position, recent: [Point; 2]) -> Vec<f32> {
        let (grid, mover, weights) = (position.grid(), position.to_move(), &*WEIGHTS);
        let mut field = Field::new(grid, |point| position.cell(point));
        field.ko = position.ko().unwrap_or(Point::PASS);
        let mut odds = vec![0.0; grid.len()];
        for point in grid.points().filter(|&point| field.is_empty(point)) {
            let Some(features) = describe(&field, mover, point) else { continue };
            let [last, earlier] = recent.map(|stone| match stone.is_pass() {
                true => 1.0,
                false => weights.distances[distance(grid, stone, point)],
            });
            odds[point.index()] = weights.shapes[usize::from(features.shape)]
                * weights.effects[usize::from(features.effect)]
                * last
                * earlier.sqrt().sqrt();
        }
        if !recent[0].is_pass() {
            answers(&field, mover, recent[0], |point, response| {
                odds[point.index()] *= weights.answers[response as usize];
            });
        }
        let mut seen = Vec::new();
        let stones = recent.into_iter().filter(|stone| !stone.is_pass());
        for stone in stones.flat_map(|stone| grid.neighbors(stone).into_iter().chain([stone])) {
            if field.at(stone).is_stone() && !seen.contains(&field.head(stone)) {
                seen.push(field.head(stone));
                self.read_ladder(&field, mover, stone, &mut odds);
            }
        }
        odds
    }

    fn read_ladder(&mut self, field: &Field, mover: Color, stone: Point, odds: &mut [f32]) {
        let (is_ours, liberties) = (field.holds(stone, mover), field.liberty_count(stone));
        if liberties > if is_ours { 1 } else { 2 } {
            return;
        }
        match self.reader.read(field, stone, mover, LADDERS) {
            answer if answer.doubt.is_some() => {}
            super::Answer { point: Some(point), .. } => {
                odds[point.index()] *= 1.0 + field.size(stone).min(5) as f32;
            }
            _ if is_ours => odds[field.last_liberty(stone).index()] *= FUTILE,
            _ => {}
        }
    }
}

impl Judge {
    /// The moves on which the fate of a chain or an army turns, each with the stones at stake.
    pub fn urgent_moves(&self) -> Vec<(Point, usize)> {
        let mut urgent = Vec::new();
        for chain in self.field.chains().filter(|&chain| self.field.liberty_count(chain) <= 3) {
            let threat = self.threat(chain);
            if threat.level > 0 && !threat.hopeless {
                let point = self.read(chain, self.position.to_move(), Effort::SURVEY).point;
                urgent.extend(point.map(|point| (point, self.field.size(chain))));
            }
        }
        for army in self.armies() {
            let eyes = self.eyes(army);
            if eyes.enemy_first < 2
                && eyes.owner_first >= 2
                && self.running(army) < fate::RUNS_EASILY
            {
                urgent.extend(eyes.vital_points.iter().map(|&point| (point, army.stones.len())));
            }
        }
        urgent.retain(|(point, _)| !point.is_pass());
        urgent
    }
}
