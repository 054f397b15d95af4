//! A local fight: a goal, and the part of the board on which it is decided.
//!
//! The zone is what the stones can reach in a few steps, and takes in the weak chains on the way
//! with their liberties. The rest of the board stands still. Chains with a liberty out there are
//! anchored, and the rim is walled with stones of whoever owns it, so that crawling a few points
//! into the enemy's sphere is no escape but reaching open ground is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::field::Field;
use super::ownership::{Ownership, owner};
use super::tree::{self, Outcome};
use super::{Answer, Doubt};
use crate::go::{Color, Point};

/// How much longer than the shortest way a connection may be.
const LINK_DETOUR: u32 = 12;
/// How far the zone of a fight for life reaches; a step is [`STEP`].
const RADIUS: u8 = 12;
/// Weak enemies within this reach are part of the fight.
const CLOSE: u8 = 5;
/// A chain that holds its points less firmly than this is weak.
const WEAK: f32 = 0.5;
/// The rim is walled for the enemy below this ownership.
const ENEMY_WALL: f32 = -0.3;
/// It is walled for the keeper above this one.
const OWN_WALL: f32 = 0.5;
/// A move that succeeds this often is given as the answer.
const WORKS: f32 = 0.4;

/// The rollouts that one search may make unless the caller says otherwise.
pub const ROLLOUTS: u64 = 10_000;
/// With fewer rollouts than this, no result is sure.
const FEWEST_SURE: u64 = 200;
/// The cost of a step to an empty point. Other steps cost less or more.
const STEP: u8 = 2;
const FAR: u8 = u8::MAX;

/// Chains that live or die together: a stone of each, with the chain's size.
#[derive(Clone)]
pub struct Stake {
    color: Color,
    chains: Vec<(Point, usize)>,
    size: usize,
}

impl Stake {
    pub fn new(field: &Field, chains: &[Point]) -> Stake {
        let chains: Vec<_> = chains.iter().map(|&chain| (chain, field.size(chain))).collect();
        Stake {
            color: field.color(chains[0].0),
            size: chains.iter().map(|chain| chain.1).sum(),
            chains,
        }
    }

    /// Whether a test holds for more than half of the stones.
    #[inline]
    fn mostly(&self, test: impl Fn(Point) -> bool) -> bool {
        2 * self.chains.iter().filter(|chain| test(chain.0)).map(|chain| chain.1).sum::<usize>()
            > self.size
    }

    /// Whether the stones are gone for good. A few may be given up to kill their captors, as a dead
    /// shape or under the stones, unless those captors are out of reach.
    #[inline]
    fn is_taken(&self, field: &Field) -> bool {
        let safe_captor = |near| field.holds(near, !self.color) && field.is_anchored(near);
        self.mostly(|stone| {
            !field.holds(stone, self.color)
                && (self.size > 6 || field.neighbors(stone).into_iter().any(safe_captor))
        })
    }

    #[inline]
    fn is_out(&self, field: &Field) -> bool {
        self.mostly(|stone| field.holds(stone, self.color) && field.is_anchored(stone))
    }

    fn is_lost(&self, field: &Field) -> bool {
        self.mostly(|stone| owner(field, stone) != Some(self.color))
    }

    fn stones(&self) -> impl Iterator<Item = Point> {
        self.chains.iter().map(|chain| chain.0)
    }
}

/// What the keeper wants.
#[derive(Clone)]
enum Goal {
    /// That these stones stay on the board.
    Live(Stake),
    /// That the first stones stay on the board, or else that the second go too.
    Hold(Stake, Stake),
    /// That two stones end up joined.
    Join(Point, Point),
}

pub struct Fight {
    pub field: Field,
    /// The points open to play, now or after a capture.
    pub zone: Vec<Point>,
    /// The side that wins if nothing changes, or that wants to connect.
    pub keeper: Color,
    goal: Goal,
}

impl Fight {
    /// The fight for the life of some stones.
    pub fn for_life(field: &Field, ownership: &Ownership, stake: Stake) -> Fight {
        let inside = surroundings(field, ownership, &stake);
        Fight::framed(field, inside, Some(ownership), stake.color, Goal::Live(stake))
    }

    /// A race between two sets of stones, seen from the side of `kept`. It is enough for them that
    /// their rival dies too.
    pub fn for_race(field: &Field, ownership: &Ownership, kept: &Stake, rival: &Stake) -> Fight {
        let [ours, theirs] = [kept, rival].map(|stake| surroundings(field, ownership, stake));
        let inside = ours.iter().zip(theirs).map(|(&ours, theirs)| ours || theirs).collect();
        Fight::framed(
            field,
            inside,
            Some(ownership),
            kept.color,
            Goal::Hold(kept.clone(), rival.clone()),
        )
    }

    /// The fight to connect two stones of one colour.
    pub fn for_link(field: &Field, a: Point, b: Point) -> Fight {
        let color = field.color(a);
        let weak = |stone| field.liberty_count(stone) <= 3;
        let [from_a, from_b] = [a, b].map(|end| {
            reach(field, &[end], FAR - 8, |to| match field.at(to).color() {
                None => Some(STEP),
                Some(owner) if owner == color => Some(0),
                Some(_) => weak(to).then(|| field.liberty_count(to) as u8),
            })
        });
        let detour =
            |point: Point| u32::from(from_a[point.index()]) + u32::from(from_b[point.index()]);
        let mut inside = vec![false; field.grid().len()];
        let longest = detour(a).min(u32::from(FAR) - 20) + LINK_DETOUR;
        for point in
            field.grid().points().filter(|&point| detour(point) <= longest && field.is_empty(point))
        {
            // Liberties at the far ends of long chains have nothing to do with the gap.
            if from_a[point.index()].max(from_b[point.index()]) as u32 <= longest {
                inside[point.index()] = true;
            }
        }
        for _ in 0..2 {
            let core: Vec<_> =
                field.grid().points().filter(|point| inside[point.index()]).collect();
            for near in core.into_iter().flat_map(|point| field.neighbors(point)).chain([a, b]) {
                if field.at(near).is_stone() && field.liberty_count(near) <= 4 {
                    for &liberty in field.liberties(near).iter() {
                        inside[liberty.index()] = true;
                        if field.liberty_count(near) <= 2 {
                            field.gaps(liberty).for_each(|gap| inside[gap.index()] = true);
                        }
                    }
                }
            }
        }
        Fight::framed(field, inside, None, color, Goal::Join(a, b))
    }

    /// Freezes everything beyond the empty points marked `inside`.
    fn framed(
        board: &Field,
        inside: Vec<bool>,
        ownership: Option<&Ownership>,
        keeper: Color,
        goal: Goal,
    ) -> Fight {
        let mut field = board.clone();
        let outside = |point: &Point| board.is_empty(*point) && !inside[point.index()];
        for point in board.grid().points().filter(outside) {
            let on_rim = board.gaps(point).any(|gap| inside[gap.index()]);
            let wall = ownership.filter(|_| on_rim).and_then(|ownership| {
                match ownership.of(keeper, point) {
                    share if share < ENEMY_WALL => Some(!keeper),
                    share if share > OWN_WALL => Some(keeper),
                    _ => None,
                }
            });
            if let Some(color) = wall.filter(|&color| board.chains_beside(point, !color).is_empty())
            {
                field.put(color, point);
                field.anchor(point);
            }
            for near in board.neighbors(point).into_iter().filter(|&near| board.at(near).is_stone())
            {
                field.anchor(near);
            }
        }
        let open = |&point: &Point| {
            if field.is_empty(point) {
                inside[point.index()]
            } else {
                is_at_risk(&field, point, &inside)
            }
        };
        let zone = board.grid().points().filter(open).collect();
        Fight { field, zone, keeper, goal }
    }

    /// By point: how many steps it is from the stones whose life is at stake, not counting stones.
    pub fn steps(&self) -> Vec<u8> {
        let sources: Vec<_> = match &self.goal {
            Goal::Live(stake) => stake.stones().collect(),
            Goal::Hold(kept, rival) => kept.stones().chain(rival.stones()).collect(),
            Goal::Join(..) => return vec![0; self.field.grid().len()],
        };
        let field = &self.field;
        reach(field, &sources, 6, |to| {
            if field.is_empty(to) { Some(1) } else { (!field.is_anchored(to)).then_some(0) }
        })
    }

    /// Whether the keeper has won or lost already.
    #[inline]
    pub fn decided(&self, field: &Field) -> Option<bool> {
        let (won, lost) = match &self.goal {
            Goal::Live(stake) => (stake.is_out(field), stake.is_taken(field)),
            Goal::Hold(kept, rival) => {
                (kept.is_out(field) || rival.is_taken(field), kept.is_taken(field))
            }
            &Goal::Join(a, b) => {
                let lost = !field.holds(a, self.keeper) || !field.holds(b, self.keeper);
                (!lost && field.head(a) == field.head(b) && field.liberty_count(a) > 2, lost)
            }
        };
        (won || lost).then_some(won)
    }

    /// Whether the keeper has won, in a position with nothing left to play.
    pub fn kept_at_end(&self, field: &Field) -> bool {
        match &self.goal {
            Goal::Live(stake) => !stake.is_lost(field),
            Goal::Hold(kept, rival) => !kept.is_lost(field) || rival.is_lost(field),
            &Goal::Join(a, b) => {
                let own = |to| {
                    let eye = || self.zone.contains(&to) && owner(field, to) == Some(self.keeper);
                    (field.holds(to, self.keeper) || field.is_empty(to) && eye()).then_some(0)
                };
                reach(field, &[a], 0, own)[b.index()] == 0
            }
        }
    }

    /// Searches with the opponent winning the kos and then, if that fails, the other way.
    pub fn answer(&self, mover: Color, budget: u64) -> Answer {
        let outright = tree::search(self, mover, Some(!mover), budget);
        let (Outcome { rate, line, .. }, by_ko) = if outright.rate >= 0.5 {
            (outright, false)
        } else {
            let with_kos = tree::search(self, mover, Some(mover), budget);
            let by_ko = with_kos.rate > outright.rate + 0.3;
            (with_kos, by_ko)
        };

        let works = rate >= WORKS;
        let doubt = if budget < FEWEST_SURE || (0.25..0.75).contains(&rate) {
            Some(Doubt::Unsure)
        } else {
            (works && by_ko).then_some(Doubt::Ko)
        };
        if works {
            Answer { point: Some(line[0]), doubt, line }
        } else {
            Answer { doubt, ..Answer::default() }
        }
    }
}

/// Whether a stone could be captured by play on the points marked `inside`.
fn is_at_risk(field: &Field, stone: Point, inside: &[bool]) -> bool {
    !field.is_anchored(stone)
        && field.liberties(stone).iter().all(|liberty| inside[liberty.index()])
}

/// The least cost of reaching each point from `sources`, up to `limit`; beyond it, [`FAR`].
pub fn reach(
    field: &Field,
    sources: &[Point],
    limit: u8,
    cost: impl Fn(Point) -> Option<u8>,
) -> Vec<u8> {
    let mut least = vec![FAR; field.grid().len()];
    let mut pending: BinaryHeap<_> = sources.iter().map(|&source| (Reverse(0), source)).collect();
    sources.iter().for_each(|source| least[source.index()] = 0);
    while let Some((Reverse(so_far), point)) = pending.pop() {
        for near in field.neighbors(point) {
            if least[near.index()] > so_far
                && (field.is_empty(near) || field.at(near).is_stone())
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

/// Marks the empty points that bear on the life of some stones.
fn surroundings(field: &Field, ownership: &Ownership, stake: &Stake) -> Vec<bool> {
    let color = stake.color;
    let is_weak = |stone| {
        let held = ownership.of(field.color(stone), stone);
        field.liberty_count(stone) <= 3 || held < WEAK && field.liberty_count(stone) <= 12
    };
    let sources: Vec<_> = stake.stones().flat_map(|chain| field.stones(chain)).collect();
    let least = reach(field, &sources, RADIUS, |to| match field.at(to).color() {
        None => {
            let guarded = field
                .neighbors(to)
                .into_iter()
                .any(|near| field.holds(near, !color) && !is_weak(near));
            Some(STEP + u8::from(guarded))
        }
        Some(owner) if owner == color => Some(u8::from(!is_weak(to))),
        Some(_) if ownership.of(color, to) > 0.0 => Some(1),
        Some(_) => None,
    });
    let mut inside = vec![false; least.len()];
    let mut weak_chains = Vec::new();
    for point in field.grid().points().filter(|point| least[point.index()] <= RADIUS) {
        inside[point.index()] = true;
        if least[point.index()] <= 3 {
            field
                .grid()
                .diagonals(point)
                .into_iter()
                .for_each(|corner| inside[corner.index()] = true);
        }
        let close = least[point.index()] <= CLOSE;
        for near in field.neighbors(point).into_iter().chain([point]) {
            if field.at(near).is_stone() && (close || field.holds(near, color)) && is_weak(near) {
                weak_chains.push(field.head(near));
            }
        }
    }
    weak_chains.sort_unstable();
    weak_chains.dedup();
    for chain in weak_chains {
        let short = field.liberty_count(chain) <= 2;
        // A chain short of liberties needs room to run, and its own prey within reach.
        let prey = field.enemies(chain, if short { 2 } else { 1 });
        for &liberty in field.liberties(chain).iter() {
            inside[liberty.index()] = true;
            if short || ownership.of(field.color(chain), chain) < WEAK {
                field.gaps(liberty).for_each(|gap| inside[gap.index()] = true);
            }
        }
        for &prey in prey.iter() {
            field.liberties(prey).iter().for_each(|liberty| inside[liberty.index()] = true);
        }
    }
    inside
}
