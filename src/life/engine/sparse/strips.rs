//! What is kept between the epochs that threads step in strips; `ghosts` has the method.

use super::sweep::Strip;

/// How far one epoch moves the shares towards what would have suited it.
const ADAPTATION: f64 = 0.25;

#[derive(Default)]
pub struct Strips {
    /// The fraction of the tiles for each thread, which follows their speeds.
    pub(super) shares: Vec<f64>,
    /// For each tile, the ghost that is being made of it, or 0.
    pub(super) ghost_of: Vec<u32>,
    /// Each link that has to lead to a ghost: its tile, its number, and its other destination.
    pub(super) diverted: Vec<(u32, usize, u32)>,
}

impl Strips {
    pub(super) fn share_equally(&mut self, threads: usize) {
        self.shares.clear();
        self.shares.resize(threads, 1.0 / threads as f64);
    }

    /// Moves the shares towards the speeds at which the strips were stepped.
    pub(super) fn adapt(&mut self, strips: &[Strip], seconds: &[f64]) {
        let speeds =
            strips.iter().zip(seconds).map(|(it, seconds)| it.own.len() as f64 / seconds.max(1e-9));
        // A thread that was kept waiting once is not taken to be that slow.
        let least = speeds.clone().fold(0.0, f64::max) / 2.0;
        let speeds = speeds.map(|speed| speed.max(least));
        let total: f64 = speeds.clone().sum();
        for (share, speed) in self.shares.iter_mut().zip(speeds) {
            *share += (speed / total - *share) * ADAPTATION;
        }
    }
}
