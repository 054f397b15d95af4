//! The heavy policy: a local answer to the last move, in the manner of MoGo's playouts.
//!
//! In order: capture the last move or rescue what it put in atari; else play a good shape beside
//! it; else leave the choice to chance. Each step is sometimes skipped, so that no misjudgement
//! repeats in every playout.

use std::sync::LazyLock;

use super::{Playout, Shape, Weights, is_playable};
use crate::base::rng::Rng;
use crate::go::{Cell, Point, Position};

/// How often each step is tried, in 256ths.
const TACTICS_RATE: u8 = 230;
const SHAPES_RATE: u8 = 243;
/// The largest chain that may put itself in atari at random: a sacrifice that can kill an eye space.
const LARGEST_SACRIFICE: usize = 5;

/// Shapes in which the middle is urgent, whichever side is to move.
const URGENT: [&str; 12] = [
    // Hane.
    "XOX / ... / ???",
    "XO. / ... / ?.?",
    "XO? / X.. / x.?",
    "XOO / ... / ?.?",
    // Cuts, and pushes between two stones.
    "XO? / O.x / ?x?",
    "XO? / O.X / ???",
    "?X? / O.O / xxx",
    // On the edge: chasing, blocking, descending and cutting.
    "X.? / O.? / ###",
    "?X? / o.O / ###",
    "?XO / o.o / ###",
    "?XO / ?.X / ###",
    "?OX / X.O / ###",
];

static REPLIES: LazyLock<Weights> = LazyLock::new(|| {
    let swap =
        |c| "OXox".chars().zip("XOxo".chars()).find(|pair| pair.0 == c).map_or(c, |pair| pair.1);
    let both = URGENT
        .iter()
        .flat_map(|text| [(text.to_string(), 1.0), (text.chars().map(swap).collect(), 1.0)]);
    Weights::from_patterns(&both.collect::<Vec<_>>(), 0.0)
        .expect("the built-in shapes are well formed")
});

/// Keeps one of the points offered to it, each in proportion to its weight.
struct Lottery<'a> {
    rng: &'a mut Rng,
    total: u64,
    winner: Option<Point>,
}

impl Lottery<'_> {
    fn offer(&mut self, point: Point, weight: u64) {
        self.total += weight;
        if self.total == weight || self.rng.below(self.total) < weight {
            self.winner = Some(point);
        }
    }
}

/// An answer to the last move, if one is called for. A user's `weights` scale the odds of the
/// shapes, and a weight of 0 forbids a move.
pub fn reply(playout: &Playout, weights: Option<&Weights>, rng: &mut Rng) -> Option<Point> {
    let (position, last) = (playout.position(), playout.last_stone()?);
    let shape = |point| Shape::at(position, position.to_move(), point);
    let weight = |point| weights.map_or(1, |weights| u64::from(weights.of(shape(point))));
    let [tactics_roll, shapes_roll, ..] = rng.next_u64().to_le_bytes();
    let mut lottery = Lottery { rng, total: 0, winner: None };
    if tactics_roll < TACTICS_RATE {
        tactics(position, last, |point, stones| {
            if is_playable(position, point) && weight(point) > 0 {
                lottery.offer(point, stones as u64);
            }
        });
    }
    if lottery.winner.is_none() && shapes_roll < SHAPES_RATE {
        let replies = &*REPLIES;
        for point in position.empty_ring(last) {
            if replies.of(shape(point)) > 0
                && weight(point) > 0
                && is_playable(position, point)
                && self_atari(position, point).is_none()
            {
                lottery.offer(point, weight(point));
            }
        }
    }
    lottery.winner
}

/// Whether a legal move is worth playing at random.
pub fn is_sensible(position: &Position, point: Point) -> bool {
    self_atari(position, point).is_none_or(|stones| stones <= LARGEST_SACRIFICE)
}

/// Offers the captures and escapes that the stone at `last` calls for, with the stones at stake.
fn tactics(position: &Position, last: Point, mut offer: impl FnMut(Point, usize)) {
    let (grid, mover) = (position.grid(), position.to_move());
    if position.cell(last) == (!mover).cell()
        && let Some(liberty) = position.atari(last)
    {
        offer(liberty, position.chain_size(last));
    }
    let heads = grid.neighbors(last).map(|neighbor| position.head(neighbor));
    for (i, &head) in heads.iter().enumerate() {
        if position.cell(head) != mover.cell() || heads[..i].contains(&head) {
            continue;
        }
        let Some(liberty) = position.atari(head) else { continue };
        let stones = position.chain_size(head);
        for neighbor in position.chain_stones(head).flat_map(|stone| grid.neighbors(stone)) {
            if position.cell(neighbor) == (!mover).cell()
                && let Some(capture) = position.atari(neighbor)
            {
                offer(capture, stones + position.chain_size(neighbor));
            }
        }
        if self_atari(position, liberty).is_none() {
            offer(liberty, stones);
        }
    }
}

/// The size of the chain that the side to move would make at an empty point, if that chain would
/// capture nothing and have at most one liberty.
pub fn self_atari(position: &Position, point: Point) -> Option<usize> {
    if position.count_around(point, Cell::Empty) >= 2 {
        return None;
    }
    let (mover, mut only_liberty, mut stones) = (position.to_move(), None, 1);
    let mut is_second =
        |liberty: Point| liberty != point && *only_liberty.get_or_insert(liberty) != liberty;
    let heads = position.grid().neighbors(point).map(|neighbor| position.head(neighbor));
    for (i, &head) in heads.iter().enumerate() {
        let breathes = match position.cell(head) {
            Cell::Edge => false,
            Cell::Empty => is_second(head),
            cell if cell != mover.cell() => position.atari(head).is_some(),
            _ if heads[..i].contains(&head) => false,
            _ => {
                stones += position.chain_size(head);
                position
                    .liberties(head, &mut [Point::PASS; 3])
                    .iter()
                    .any(|&liberty| is_second(liberty))
            }
        };
        if breathes {
            return None;
        }
    }
    Some(stones)
}
