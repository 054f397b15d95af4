//! A local fight: a goal, and the part of the board on which it is decided.
//!
//! Outside its zone the board stands still. Chains with a liberty out there are anchored, and the
//! rim is walled with stones of whoever owns it, so that crawling a few points into the enemy's
//! sphere is no escape but reaching open ground is.

use super::ownership::{Ownership, owner};
use super::zone::{self, Width, reach};
use crate::go::board::reading::ReadingBoard;
use crate::go::board::{Color, Point};

/// The rim is walled for the enemy below this ownership.
const ENEMY_WALL: f32 = -0.3;
/// It is walled for the keeper above this one.
const OWN_WALL: f32 = 0.5;
/// The rollouts that one search may make unless the caller says otherwise.
pub const ROLLOUTS: u64 = 10_000;

/// The most stones of one chain that are ever given up to kill their captors.
pub const MAX_SACRIFICE: usize = 6;

/// Chains that live or die together: a stone of each, with the chain's size.
#[derive(Clone)]
pub struct Target {
    color: Color,
    chains: Vec<(Point, usize)>,
    size: usize,
}

impl Target {
    pub fn new(reading: &ReadingBoard, chains: &[Point]) -> Target {
        let chains: Vec<_> = chains.iter().map(|&chain| (chain, reading.size(chain))).collect();
        Target {
            color: reading.color(chains[0].0),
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
    fn is_taken(&self, reading: &ReadingBoard) -> bool {
        let safe_captor = |near| reading.holds(near, !self.color) && reading.is_anchored(near);
        self.mostly(|stone| {
            !reading.holds(stone, self.color)
                && (self.size > 2 * MAX_SACRIFICE
                    || reading.neighbors(stone).into_iter().any(safe_captor))
        })
    }

    #[inline]
    fn is_out(&self, reading: &ReadingBoard) -> bool {
        self.mostly(|stone| reading.holds(stone, self.color) && reading.is_anchored(stone))
    }

    fn is_lost(&self, reading: &ReadingBoard) -> bool {
        self.mostly(|stone| owner(reading, stone) != Some(self.color))
    }

    fn zone(&self, reading: &ReadingBoard, ownership: &Ownership, width: Width) -> Vec<bool> {
        zone::around(reading, ownership, &self.stones().collect::<Vec<_>>(), width)
    }

    fn stones(&self) -> impl Iterator<Item = Point> {
        self.chains.iter().map(|chain| chain.0)
    }
}

/// What the keeper wants.
#[derive(Clone)]
enum Goal {
    /// That these stones stay on the board.
    Live(Target),
    /// That the first stones stay on the board, or else that the second go too.
    Hold(Target, Target),
    /// That two stones end up joined.
    Join(Point, Point),
    /// That the enemy does not end up with all of these points.
    Intrude(Vec<Point>),
}

pub struct Fight {
    pub reading: ReadingBoard,
    /// The points open to play, now or after a capture.
    pub zone: Vec<Point>,
    /// The side that wins if nothing changes, or that wants to connect.
    pub keeper: Color,
    goal: Goal,
}

impl Fight {
    /// The fight for the life of some stones.
    pub fn for_life(
        reading: &ReadingBoard,
        ownership: &Ownership,
        target: Target,
        width: Width,
    ) -> Fight {
        let inside = target.zone(reading, ownership, width);
        let walls = walls(ownership, target.color);
        Fight::framed(reading, inside, walls, target.color, Goal::Live(target))
    }

    /// A race between two sets of stones, seen from the side of `kept`. It is enough for them that
    /// their rival dies too.
    pub fn for_race(
        reading: &ReadingBoard,
        ownership: &Ownership,
        kept: &Target,
        rival: &Target,
    ) -> Fight {
        let [ours, theirs] =
            [kept, rival].map(|target| target.zone(reading, ownership, Width::NARROW));
        let inside = ours.iter().zip(theirs).map(|(&ours, theirs)| ours || theirs).collect();
        Fight::framed(
            reading,
            inside,
            walls(ownership, kept.color),
            kept.color,
            Goal::Hold(kept.clone(), rival.clone()),
        )
    }

    /// The fight to connect two stones of one colour.
    pub fn for_link(reading: &ReadingBoard, a: Point, b: Point) -> Fight {
        let color = reading.color(a);
        let inside = zone::between(reading, a, b);
        Fight::framed(reading, inside, |_| None, color, Goal::Join(a, b))
    }

    /// The fight to gain anything in a `part` of a finished territory. `is_own` tells the living
    /// stones and the territory of its `owner`, who must capture all that the keeper plays there.
    /// Both may also play on some `neutral` points, which are no part of the goal.
    pub fn for_territory(
        reading: &ReadingBoard,
        owner: Color,
        part: &[Point],
        neutral: &[Point],
        is_own: impl Fn(Point) -> bool,
    ) -> Fight {
        let mut inside = vec![false; reading.grid().len()];
        part.iter().chain(neutral).for_each(|point| inside[point.index()] = true);
        let wall = |point| is_own(point).then_some(owner);
        let mut fight = Fight::framed(reading, inside, wall, !owner, Goal::Intrude(Vec::new()));
        fight.zone.retain(|&point| is_own(point) && !neutral.contains(&point));
        fight.goal = Goal::Intrude(fight.zone.clone());
        fight.zone.extend(neutral);
        fight
    }

    /// Freezes everything beyond the empty points marked `inside`. `wall` says whose stone, if
    /// anyone's, goes on a point of the rim.
    fn framed(
        board: &ReadingBoard,
        inside: Vec<bool>,
        wall: impl Fn(Point) -> Option<Color>,
        keeper: Color,
        goal: Goal,
    ) -> Fight {
        let mut reading = board.clone();
        let outside = |point: &Point| board.is_empty(*point) && !inside[point.index()];
        for point in board.grid().points().filter(outside) {
            let on_rim = board.gaps(point).any(|gap| inside[gap.index()]);
            let wall = wall(point).filter(|_| on_rim);
            if let Some(color) = wall.filter(|&color| board.chains_beside(point, !color).is_empty())
            {
                reading.put(color, point);
                reading.anchor(point);
            }
            for near in board.neighbors(point).into_iter().filter(|&near| board.at(near).is_stone())
            {
                reading.anchor(near);
            }
        }
        let open = |&point: &Point| {
            if reading.is_empty(point) {
                inside[point.index()]
            } else {
                is_at_risk(&reading, point, &inside)
            }
        };
        let zone = board.grid().points().filter(open).collect();
        Fight { reading, zone, keeper, goal }
    }

    /// By point: how many steps it is from the stones whose life is at stake, not counting stones.
    pub fn steps(&self) -> Vec<u8> {
        let sources: Vec<_> = match &self.goal {
            Goal::Live(target) => target.stones().collect(),
            Goal::Hold(kept, rival) => kept.stones().chain(rival.stones()).collect(),
            Goal::Join(..) | Goal::Intrude(_) => return vec![0; self.reading.grid().len()],
        };
        let reading = &self.reading;
        reach(reading, &sources, 6, |to| {
            if reading.is_empty(to) { Some(1) } else { (!reading.is_anchored(to)).then_some(0) }
        })
    }

    /// Whether the keeper has won or lost already.
    #[inline]
    pub fn decided(&self, reading: &ReadingBoard) -> Option<bool> {
        let (won, lost) = match &self.goal {
            Goal::Live(target) => (target.is_out(reading), target.is_taken(reading)),
            Goal::Hold(kept, rival) => {
                (kept.is_out(reading) || rival.is_taken(reading), kept.is_taken(reading))
            }
            &Goal::Join(a, b) => {
                let lost = !reading.holds(a, self.keeper) || !reading.holds(b, self.keeper);
                (!lost && reading.head(a) == reading.head(b) && reading.liberty_count(a) > 2, lost)
            }
            Goal::Intrude(points) => {
                let is_taken =
                    |&at: &Point| reading.holds(at, self.keeper) && reading.is_anchored(at);
                (points.iter().any(is_taken), false)
            }
        };
        (won || lost).then_some(won)
    }

    /// Whether the keeper has won, in a position with nothing left to play.
    pub fn kept_at_end(&self, reading: &ReadingBoard) -> bool {
        match &self.goal {
            Goal::Live(target) => !target.is_lost(reading),
            Goal::Hold(kept, rival) => !kept.is_lost(reading) || rival.is_lost(reading),
            &Goal::Join(a, b) => {
                let own = |to| {
                    let eye = || self.zone.contains(&to) && owner(reading, to) == Some(self.keeper);
                    (reading.holds(to, self.keeper) || reading.is_empty(to) && eye()).then_some(0)
                };
                reach(reading, &[a], 0, own)[b.index()] == 0
            }
            Goal::Intrude(points) => {
                points.iter().any(|&at| owner(reading, at) != Some(!self.keeper))
            }
        }
    }
}

/// Walls the rim with stones of whoever is likely to end up with it.
fn walls(ownership: &Ownership, keeper: Color) -> impl Fn(Point) -> Option<Color> {
    move |point| match ownership.of(keeper, point) {
        share if share < ENEMY_WALL => Some(!keeper),
        share if share > OWN_WALL => Some(keeper),
        _ => None,
    }
}

/// Whether a stone could be captured by play on the points marked `inside`.
fn is_at_risk(reading: &ReadingBoard, stone: Point, inside: &[bool]) -> bool {
    !reading.is_anchored(stone)
        && reading.liberties(stone).iter().all(|liberty| inside[liberty.index()])
}
