//! The empty points on which a fight is decided.
//!
//! Each function marks them by their index. A zone is what the stones can reach in a few steps, and
//! takes in the weak chains on the way with their liberties.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::ownership::Ownership;
use crate::go::board::reading::ReadingBoard;
use crate::go::board::{Color, Point};

/// How much longer than the shortest way a connection may be.
const LINK_DETOUR: u32 = 12;
/// Weak enemies within this reach are part of the fight.
const CLOSE: u8 = 5;
/// A chain that holds its points less firmly than this is weak.
const WEAK: f32 = 0.5;
/// The cost of a step to an empty point. Other steps cost less or more.
const STEP: u8 = 2;
const FAR: u8 = u8::MAX;

/// How far the zone of a fight for life reaches, where a step is [`STEP`].
#[derive(Clone, Copy)]
pub struct Width {
    /// From the stones at stake, and from an enemy that is short of liberties.
    radius: u8,
    chase: u8,
}

impl Width {
    pub const NARROW: Width = Width { radius: 9, chase: 6 };
    pub const WIDE: Width = Width { radius: 13, chase: 11 };
}

/// The least cost of reaching each point from `sources`, up to `limit`; beyond it, [`FAR`].
pub fn reach(
    reading: &ReadingBoard,
    sources: &[Point],
    limit: u8,
    cost: impl Fn(Point) -> Option<u8>,
) -> Vec<u8> {
    let mut least = vec![FAR; reading.grid().len()];
    let mut pending: BinaryHeap<_> = sources.iter().map(|&source| (Reverse(0), source)).collect();
    sources.iter().for_each(|source| least[source.index()] = 0);
    while let Some((Reverse(so_far), point)) = pending.pop() {
        for near in reading.neighbors(point) {
            if least[near.index()] > so_far
                && (reading.is_empty(near) || reading.at(near).is_stone())
                && let Some(total) = cost(near).map(|step| so_far.saturating_add(step))
                && total <= limit
                && total < least[near.index()]
            {
                least[near.index()] = total;
                pending.push((Reverse(total), near));
            }
        }
    }
    least
}

/// The points that bear on the life of some chains of one colour.
pub fn around(
    reading: &ReadingBoard,
    ownership: &Ownership,
    chains: &[Point],
    width: Width,
) -> Vec<bool> {
    let color = reading.color(chains[0]);
    let is_weak = |stone| {
        let held = ownership.of(reading.color(stone), stone);
        reading.liberty_count(stone) <= 3 || held < WEAK && reading.liberty_count(stone) <= 12
    };
    let sources: Vec<_> = chains.iter().flat_map(|&chain| reading.stones(chain)).collect();
    let least = reach(reading, &sources, width.radius, |to| match reading.at(to).color() {
        None => {
            let guarded = reading
                .neighbors(to)
                .into_iter()
                .any(|near| reading.holds(near, !color) && !is_weak(near));
            Some(STEP + u8::from(guarded))
        }
        Some(owner) if owner == color => Some(u8::from(!is_weak(to))),
        Some(_) if ownership.of(color, to) > 0.0 => Some(1),
        Some(_) => None,
    });
    let mut inside = vec![false; least.len()];
    let mut weak_chains = Vec::new();
    for point in reading.grid().points().filter(|point| least[point.index()] <= width.radius) {
        inside[point.index()] = true;
        if least[point.index()] <= 3 {
            reading
                .grid()
                .diagonals(point)
                .into_iter()
                .for_each(|corner| inside[corner.index()] = true);
        }
        let close = least[point.index()] <= CLOSE;
        for near in reading.neighbors(point).into_iter().chain([point]) {
            if reading.at(near).is_stone() && (close || reading.holds(near, color)) && is_weak(near)
            {
                weak_chains.push(reading.head(near));
            }
        }
    }
    weak_chains.sort_unstable();
    weak_chains.dedup();
    mark_chases(reading, !color, &weak_chains, width.chase, &mut inside);
    for chain in weak_chains {
        let short = reading.liberty_count(chain) <= 2;
        // A chain short of liberties needs room to run, and the weak enemies beside it within
        // reach.
        let mut weak_enemy = reading.enemies(chain, if short { 2 } else { 1 });
        // An enemy in a race may win it by capturing some other chain first.
        if reading.holds(chain, !color) && reading.size(chain) > 2 {
            for &other in reading
                .enemies(chain, reading.liberty_count(chain))
                .iter()
                .filter(|&&other| is_weak(other))
            {
                weak_enemy.add(other);
            }
        }
        for &liberty in reading.liberties(chain).iter() {
            inside[liberty.index()] = true;
            if short || ownership.of(reading.color(chain), chain) < WEAK {
                reading.gaps(liberty).for_each(|gap| inside[gap.index()] = true);
            }
        }
        for &weak_enemy in weak_enemy.iter() {
            reading.liberties(weak_enemy).iter().for_each(|liberty| inside[liberty.index()] = true);
        }
    }
    inside
}

/// Marks where those of some chains that belong to `color` and are short of liberties could be
/// chased, which is further along the edge than into the open.
fn mark_chases(
    reading: &ReadingBoard,
    color: Color,
    chains: &[Point],
    limit: u8,
    inside: &mut [bool],
) {
    let is_short = |stone| reading.liberty_count(stone) <= 3;
    let chased = chains.iter().filter(|&&chain| reading.holds(chain, color) && is_short(chain));
    let sources: Vec<_> = chased.flat_map(|&chain| reading.stones(chain)).collect();
    let least = reach(reading, &sources, limit, |to| match reading.is_empty(to) {
        true => Some(STEP + u8::from(reading.grid().line(to) > 2)),
        false => is_short(to).then_some(0),
    });
    for (inside, least) in inside.iter_mut().zip(least) {
        *inside |= least <= limit;
    }
}

/// The points that bear on the connection between two stones of one colour.
pub fn between(reading: &ReadingBoard, a: Point, b: Point) -> Vec<bool> {
    let color = reading.color(a);
    let weak = |stone| reading.liberty_count(stone) <= 3;
    let [from_a, from_b] = [a, b].map(|end| {
        reach(reading, &[end], FAR - 8, |to| match reading.at(to).color() {
            None => Some(STEP),
            Some(owner) if owner == color => Some(0),
            Some(_) => weak(to).then(|| reading.liberty_count(to) as u8),
        })
    });
    let detour = |point: Point| u32::from(from_a[point.index()]) + u32::from(from_b[point.index()]);
    let mut inside = vec![false; reading.grid().len()];
    let longest = detour(a).min(u32::from(FAR) - 20) + LINK_DETOUR;
    for point in
        reading.grid().points().filter(|&point| detour(point) <= longest && reading.is_empty(point))
    {
        // Liberties at the far ends of long chains have nothing to do with the gap.
        if from_a[point.index()].max(from_b[point.index()]) as u32 <= longest {
            inside[point.index()] = true;
        }
    }
    for _ in 0..2 {
        let core: Vec<_> = reading.grid().points().filter(|point| inside[point.index()]).collect();
        for near in core.into_iter().flat_map(|point| reading.neighbors(point)).chain([a, b]) {
            if reading.at(near).is_stone() && reading.liberty_count(near) <= 4 {
                for &liberty in reading.liberties(near).iter() {
                    inside[liberty.index()] = true;
                    if reading.liberty_count(near) <= 2 {
                        reading.gaps(liberty).for_each(|gap| inside[gap.index()] = true);
                    }
                }
            }
        }
    }
    inside
}
