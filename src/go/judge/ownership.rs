//! Who ends up with each point when the whole board is played out.

use super::play::{Kos, Play};
use super::rollout::Rollouts;
use crate::go::board::reading::ReadingBoard;
use crate::go::board::{Color, Point};
use crate::job::stop;

/// By point, from −1 (always White's) to 1 (always Black's).
#[derive(Clone, Debug)]
pub struct Ownership(Vec<f32>);

/// Whose a point is once nothing is left to play: the stone's, or that of the stones around it.
pub fn owner(reading: &ReadingBoard, point: Point) -> Option<Color> {
    reading.at(point).color().or_else(|| {
        let touches =
            |color| reading.neighbors(point).into_iter().any(|near| reading.holds(near, color));
        Color::BOTH.into_iter().find(|&color| touches(color) && !touches(!color))
    })
}

impl Ownership {
    /// Plays `count` rollouts, each side starting half of them.
    pub fn measure(reading: &ReadingBoard, count: usize, seed: u64) -> Ownership {
        let points: Vec<_> = reading.grid().points().collect();
        let mut rollouts = Rollouts::new(reading, &points, None, seed);
        let starts = Color::BOTH.map(|color| Play::new(reading.clone(), color, Kos::Ordinary));
        let mut play = starts[0].clone();
        let mut shares = vec![0.0; reading.grid().len()];
        for start in starts.iter().cycle().take(count).take_while(|_| !stop::requested()) {
            rollouts.play_out(start, &mut play);
            for &point in &points {
                shares[point.index()] += owner(&play.reading, point).map_or(0, Color::sign) as f32;
            }
        }
        Ownership(shares.into_iter().map(|share| share / count as f32).collect())
    }

    /// How firmly `color` holds a point, from −1 to 1.
    pub fn of(&self, color: Color, point: Point) -> f32 {
        self.0[point.index()] * color.sign() as f32
    }

    /// The mean of [`Ownership::of`] over some points.
    pub fn mean(&self, color: Color, points: &[Point]) -> f32 {
        points.iter().map(|&point| self.of(color, point)).sum::<f32>() / points.len() as f32
    }
}
