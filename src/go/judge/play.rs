//! A position in the course of a fight, and who may retake a ko in it.
//!
//! A fight has no ko threats. One side is simply allowed to retake at once, a few times. The other
//! may be a *challenger*, which can claim the kos for itself by retaking. What it wins after that
//! is worth less, so one search prefers a clean result to a ko, and an easy ko to a hard one.

use crate::base::hash::quick_mix;
use crate::go::board::reading::ReadingBoard;
use crate::go::board::{Color, Point};

/// How often the side that wins the kos may retake at once, and how often a challenger may.
const RETAKES: u8 = 2;
const MAX_CLAIMS: u8 = 4;
/// What a challenger's win is worth after one retake, and what each further one leaves of that.
pub const KO_WORTH: f32 = 0.6;
const LONGER_KO: f32 = 0.9;

/// Who wins the kos of a fight.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kos {
    /// Nobody may retake at once.
    Ordinary,
    /// The side that starts.
    Starter,
    /// The other side, until the starter challenges it.
    Challenged,
}

#[derive(Clone)]
pub struct Play {
    pub reading: ReadingBoard,
    pub mover: Color,
    pub last: Point,
    /// The passes just played.
    pub passes: u8,
    /// By colour: the retakes that are left.
    retakes: [u8; 2],
    challenger: Option<Color>,
}

impl Play {
    pub fn new(reading: ReadingBoard, mover: Color, kos: Kos) -> Play {
        let mut retakes = [0; 2];
        [retakes[mover as usize], retakes[!mover as usize]] = match kos {
            Kos::Ordinary => [0, 0],
            Kos::Starter => [RETAKES, 0],
            Kos::Challenged => [MAX_CLAIMS, RETAKES],
        };
        let challenger = (kos == Kos::Challenged).then_some(mover);
        Play { reading, mover, last: Point::PASS, passes: 0, retakes, challenger }
    }

    /// Goes back to an earlier position of the same fight.
    pub fn reset(&mut self, to: &Play) {
        self.reading.clone_from(&to.reading);
        (self.mover, self.last, self.passes, self.retakes) =
            (to.mover, to.last, to.passes, to.retakes);
    }

    pub fn hash(&self) -> u64 {
        let turn = [self.mover as u8, self.passes, self.retakes[0], self.retakes[1]];
        self.reading.hash() ^ quick_mix(1 << 32 | u64::from(u32::from_le_bytes(turn)))
    }

    /// The ko that the mover may not retake.
    pub fn banned(&self) -> Option<Point> {
        Some(self.reading.ko).filter(|ko| !ko.is_pass() && self.retakes[self.mover as usize] == 0)
    }

    /// The ko with which the mover would make its first claim.
    pub fn claim(&self) -> Option<Point> {
        let is_first = self.challenger == Some(self.mover) && self.claims() == 0;
        Some(self.reading.ko).filter(|ko| !ko.is_pass() && is_first)
    }

    /// How often the challenger has retaken a ko.
    pub fn claims(&self) -> u8 {
        self.challenger.map_or(0, |color| MAX_CLAIMS - self.retakes[color as usize])
    }

    /// What a win is now worth to the side that started.
    pub fn worth(&self) -> f32 {
        match self.claims() {
            0 => 1.0,
            claims => KO_WORTH * LONGER_KO.powi(i32::from(claims) - 1),
        }
    }

    #[inline]
    pub fn advance(&mut self, point: Point, touch: impl FnMut(Point)) {
        // A pass forced by a ko does not help to end the game.
        let ko = self.reading.ko;
        self.passes =
            if point.is_pass() && ko.is_pass() { self.passes.saturating_add(1) } else { 0 };
        if point == ko && !ko.is_pass() {
            self.retakes[self.mover as usize] -= 1;
            self.retakes[!self.mover as usize] *= u8::from(self.challenger != Some(self.mover));
        }
        self.reading.play_watched(self.mover, point, touch);
        (self.mover, self.last) = (!self.mover, point);
    }
}
