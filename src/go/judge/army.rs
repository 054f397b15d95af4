//! An army, with room for what the judge works out about it.

use std::sync::OnceLock;

use super::eyes::Eyes;
use crate::go::board::{Color, Point};

pub struct Army {
    /// Its place among the armies of the position, in reading order.
    pub number: usize,
    pub color: Color,
    /// A stone of each chain.
    pub chains: Vec<Point>,
    pub stones: Vec<Point>,
    pub(super) room: OnceLock<(Eyes, u8)>,
    pub(super) sampled_fate: OnceLock<Fate>,
    pub(super) fate: OnceLock<Fate>,
}

pub struct Armies {
    pub(super) list: Vec<Army>,
    /// By point.
    pub(super) number_at: Vec<u16>,
}

/// How often an army lived in the searches, from 0 to 1, the side that starts winning the kos. A
/// proof gives 0 or 1.
#[derive(Clone, Copy, Debug)]
pub struct Fate {
    pub owner_first: f32,
    pub enemy_first: f32,
    /// Whether it is enclosed with eye space or in a race, so that the searches can be trusted.
    pub(super) read_out: bool,
}

impl Fate {
    pub fn is_safe(self) -> bool {
        self.enemy_first > 0.5
    }

    pub fn can_live(self) -> bool {
        self.owner_first >= 0.4
    }

    /// Whether either half rests on sampling.
    pub fn is_sampled(self) -> bool {
        [self.owner_first, self.enemy_first].iter().any(|rate| rate.fract() != 0.0)
    }

    pub fn is_unsure(self) -> bool {
        [self.owner_first, self.enemy_first].iter().any(|rate| (0.3..0.7).contains(rate))
    }
}
