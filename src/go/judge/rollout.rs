//! Plays a fight out to its end, and learns from how it went.
//!
//! Moves are drawn in proportion to their weights. On top of the fixed weights sit four tables
//! that belong to this fight alone: by point, by point and surroundings, by point and previous
//! move, and by point and the surroundings of that move. After each rollout they take a
//! policy-gradient step, so that within some hundreds of rollouts both sides know the vital points
//! and the right answers of this very position.

use arrayvec::ArrayVec;

use super::features::{WEIGHTS, answers, describe, distance};
use super::play::Play;
use crate::base::hash::fibonacci;
use crate::base::rng::Rng;
use crate::go::board::reading::ReadingBoard;
use crate::go::board::{Color, Point};

/// The weight of a pass, which is that of a poor move.
const PASS_WEIGHT: f32 = 0.05;
/// What each step beyond the second leaves of a point's weight.
const FOCUS: f32 = 0.4;
/// What is left of the weight of a move that claims the kos, since most kos do not matter.
const CLAIM_WEIGHT: f32 = 0.08;

/// Weights are summed in this many interleaved lanes, which the compiler turns into vector code.
const LANES: usize = 8;
const CONTEXTS: usize = 1 << 13;
/// Previous moves with their surroundings are hashed to this many bits.
const SITUATION_BITS: u32 = 12;
/// No learnt factor strays further than this from 1.
const MAX_LEARNED: f32 = 200.0;
/// The size of a step in each table: by point, by context, by previous move and by situation.
const LEARNING_RATES: [f32; 4] = [0.05, 0.33, 0.33, 0.33];

/// A point's place in the list of those open to play. Slot 0 is the pass.
pub type Slot = usize;
const OUTSIDE: u16 = u16::MAX;

/// What one colour thinks of each slot.
#[derive(Clone)]
struct Side {
    weight: Vec<f32>,
    /// The entry of `by_context` that went into the weight.
    context: Vec<u16>,
    /// The slots whose weight is out of date, as a bit set.
    stale: Vec<u64>,
    by_point: Vec<f32>,
    by_context: Vec<f32>,
    /// A row for each previous move, made when first needed. It starts as the weight of distance.
    by_previous: Vec<Vec<f32>>,
    /// The same for each situation: a previous move with its shape and liberties. Rollouts that
    /// learn nothing have no rows.
    by_situation: Vec<Vec<f32>>,
}

/// A move made, and another drawn from the same odds. Raising one and lowering the other follows
/// the gradient on average, without touching every move.
struct Choice {
    color: Color,
    previous: Slot,
    situation: usize,
    made: (Slot, u16),
    other: (Slot, u16),
}

pub struct Rollouts {
    points: Vec<Point>,
    slot_of: Vec<u16>,
    sides: [Side; 2],
    /// The side that is content with things as they are, and so may pass with moves left.
    /// Without one, there is no result to learn from either.
    keeper: Option<Color>,
    choices: Vec<Choice>,
    /// By slot: the product of the two rows that belong to the previous move.
    replies: Vec<f32>,
    rng: Rng,
}

impl Rollouts {
    /// Prepares for rollouts that play only on the points of `zone`.
    pub fn new(
        reading: &ReadingBoard,
        zone: &[Point],
        keeper: Option<Color>,
        seed: u64,
    ) -> Rollouts {
        let points: Vec<_> = [Point::PASS].iter().chain(zone).copied().collect();
        let mut slot_of = vec![OUTSIDE; reading.grid().len()];
        (0..).zip(&points).for_each(|(slot, point)| slot_of[point.index()] = slot);
        let width = points.len().next_multiple_of(LANES);
        let side = Side {
            weight: vec![0.0; width],
            context: vec![0; width],
            stale: vec![0; width.div_ceil(64)],
            by_point: vec![1.0; width],
            by_context: vec![1.0; CONTEXTS],
            by_previous: vec![Vec::new(); points.len()],
            by_situation: vec![Vec::new(); if keeper.is_some() { 1 << SITUATION_BITS } else { 0 }],
        };
        Rollouts {
            points,
            slot_of,
            sides: [side.clone(), side],
            keeper,
            choices: Vec::new(),
            replies: vec![0.0; width],
            rng: Rng::new(seed),
        }
    }

    /// Makes both sides the less keen on a point the more steps it is from the heart of the fight.
    pub fn focus(&mut self, steps: &[u8]) {
        for (slot, point) in self.points.iter().enumerate().skip(1) {
            let keenness = FOCUS.powi(i32::from(steps[point.index()].clamp(2, 6)) - 2);
            self.sides.iter_mut().for_each(|side| side.by_point[slot] = keenness);
        }
    }

    /// The point of each slot.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// Starts a rollout from a position that did not arise from the last one.
    pub fn begin(&mut self, play: &Play) {
        self.choices.clear();
        for side in &mut self.sides {
            side.weight.fill(0.0);
            side.stale.fill(0);
        }
        for (slot, &point) in self.points.iter().enumerate() {
            if slot == 0 || play.reading.is_empty(point) {
                self.sides.iter_mut().for_each(|side| side.stale[slot / 64] |= 1 << (slot % 64));
            }
        }
    }

    /// Brings the mover's weights up to date, and returns the slot of the previous move.
    #[inline]
    fn refresh(&mut self, play: &Play) -> Slot {
        let (reading, weights) = (&play.reading, &*WEIGHTS);
        let side = &mut self.sides[play.mover as usize];
        for word in 0..side.stale.len() {
            let mut bits = std::mem::take(&mut side.stale[word]);
            while bits != 0 {
                let slot = word * 64 + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let point = self.points[slot];
                side.weight[slot] = if !reading.is_empty(point) {
                    let may_pass = slot == 0 && self.keeper == Some(play.mover);
                    if may_pass { PASS_WEIGHT * side.by_point[0] } else { 0.0 }
                } else if let Some(features) = describe(reading, play.mover, point) {
                    let key = (slot as u64) << 24
                        | u64::from(features.shape) << 8
                        | u64::from(features.effect);
                    let context = fibonacci(key, 24) as usize % CONTEXTS;
                    side.context[slot] = context as u16;
                    weights.shapes[usize::from(features.shape)]
                        * weights.effects[usize::from(features.effect)]
                        * side.by_point[slot]
                        * side.by_context[context]
                } else {
                    0.0
                };
            }
        }
        let previous = usize::from(self.slot_of[play.last.index()]);
        let row = &mut side.by_previous[previous];
        if row.is_empty() {
            row.resize(side.weight.len(), 1.0);
            if previous != 0 {
                for (factor, &point) in row.iter_mut().zip(&self.points).skip(1) {
                    *factor = weights.distances[distance(reading.grid(), play.last, point)];
                }
            }
        }
        previous
    }

    /// Runs `consult` on the odds of the mover's moves, given as two rows to be multiplied.
    #[inline]
    fn with_odds<T>(
        &mut self,
        play: &Play,
        consult: impl FnOnce(&[f32], &[f32], &mut Rng) -> T,
    ) -> T {
        let previous = self.refresh(play);
        let side = &mut self.sides[play.mover as usize];
        let mut changed = ArrayVec::<(Slot, f32), 24>::new();
        let mut scale = |point: Point, factor: f32| {
            let slot = usize::from(self.slot_of[point.index()]);
            if let Some(weight) = side.weight.get_mut(slot)
                && changed.try_push((slot, *weight)).is_ok()
            {
                *weight *= factor;
            }
        };
        if let Some(ko) = play.banned() {
            scale(ko, 0.0);
        } else if let Some(ko) = play.claim() {
            scale(ko, CLAIM_WEIGHT);
        }
        answers(&play.reading, play.mover, play.last, |point, response| {
            scale(point, WEIGHTS.answers[response as usize]);
        });
        let mut replies = &side.by_previous[previous];
        if self.keeper.is_some() {
            let row = &mut side.by_situation[situation(play)];
            row.resize(replies.len(), 1.0);
            for ((product, a), b) in self.replies.iter_mut().zip(replies).zip(&*row) {
                *product = a * b;
            }
            replies = &self.replies;
        }
        let result = consult(&side.weight, replies, &mut self.rng);
        changed.into_iter().rev().for_each(|(slot, weight)| side.weight[slot] = weight);
        result
    }

    /// The odds of each slot in the position that the rollout has reached.
    pub fn odds(&mut self, play: &Play) -> Vec<f32> {
        self.with_odds(play, |a, b, _| a.iter().zip(b).map(|(a, b)| a * b).collect())
    }

    /// Draws a move and plays it. Returns `None` once the game is over.
    #[inline]
    pub fn step(&mut self, play: &mut Play) -> Option<Slot> {
        let learning = self.keeper.is_some();
        let (made, other) = self.with_odds(play, |a, b, rng| {
            let mut lanes = [0.0; LANES];
            for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
                (0..LANES).for_each(|i| lanes[i] += a[i] * b[i]);
            }
            let bits = rng.next_u64();
            let made = draw(a, b, &lanes, bits as u32);
            (made, if learning { draw(a, b, &lanes, (bits >> 32) as u32) } else { made })
        });
        if made == 0 && play.passes > 0 && play.reading.ko.is_pass() {
            return None;
        }
        if made != other {
            let context = &self.sides[play.mover as usize].context;
            self.choices.push(Choice {
                color: play.mover,
                previous: usize::from(self.slot_of[play.last.index()]),
                situation: situation(play),
                made: (made, context[made]),
                other: (other, context[other]),
            });
        }
        play.advance(self.points[made], |point| {
            let slot = usize::from(self.slot_of[point.index()]);
            if slot != usize::from(OUTSIDE) {
                self.sides.iter_mut().for_each(|side| side.stale[slot / 64] |= 1 << (slot % 64));
            }
        });
        Some(made)
    }

    /// Puts `play` back to `start`, and plays it to its end.
    pub fn play_out(&mut self, start: &Play, play: &mut Play) {
        play.reset(start);
        self.begin(play);
        for _ in 0..self.move_limit() {
            if self.step(play).is_none() {
                break;
            }
        }
    }

    /// More moves than any rollout needs, short of an endless cycle.
    pub fn move_limit(&self) -> usize {
        3 * self.points.len() + 10
    }

    /// Learns from the last rollout. `surprise`, from −1 to 1, is how much better than expected it
    /// went for the keeper.
    pub fn learn(&mut self, surprise: f32) {
        if surprise.abs() < 0.02 {
            return;
        }
        let steps = LEARNING_RATES.map(|rate: f32| (rate * surprise).exp());
        let (better, worse) = (steps, steps.map(f32::recip));
        for choice in &self.choices {
            let side = &mut self.sides[choice.color as usize];
            let (up, down) =
                if Some(choice.color) == self.keeper { (better, worse) } else { (worse, better) };
            for ((slot, context), steps) in [(choice.made, up), (choice.other, down)] {
                let factors = [
                    &mut side.by_point[slot],
                    &mut side.by_context[usize::from(context)],
                    &mut side.by_previous[choice.previous][slot],
                    &mut side.by_situation[choice.situation][slot],
                ];
                for (factor, step) in factors.into_iter().zip(steps) {
                    *factor = (*factor * step).clamp(MAX_LEARNED.recip(), MAX_LEARNED);
                }
            }
        }
    }
}

/// The row of `by_situation` for the previous move.
#[inline]
fn situation(play: &Play) -> usize {
    let (reading, last) = (&play.reading, play.last);
    if last.is_pass() {
        return 0;
    }
    let key = u64::from(reading.shape(last, Color::Black)) << 18
        | (reading.liberty_count(last).min(3) as u64) << 16
        | u64::from(last.0);
    fibonacci(key, SITUATION_BITS) as usize
}

/// Picks a slot with odds `a[slot] * b[slot]`, first its lane and then its place; 0 if none has
/// any.
#[inline]
fn draw(a: &[f32], b: &[f32], lanes: &[f32; LANES], bits: u32) -> Slot {
    let mut left = lanes.iter().sum::<f32>() * (bits >> 8) as f32 / (1 << 24) as f32;
    let (mut lane, mut before, mut passed) = (0, 0.0, 0.0);
    for (i, &sum) in lanes.iter().enumerate() {
        if sum > 0.0 && passed <= left {
            (lane, before) = (i, passed);
        }
        passed += sum;
    }
    left -= before;
    let mut found = 0;
    for slot in (lane..a.len()).step_by(LANES) {
        let odds = a[slot] * b[slot];
        if odds > 0.0 && left >= 0.0 {
            found = slot;
        }
        left -= odds;
    }
    found
}
