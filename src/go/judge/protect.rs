//! Plays the protective moves that only a longer sequence calls for.
//!
//! Once the neutral points are filled, the territory round each weak chain is a fight: can the
//! enemy capture something there, or live, or get a seki or a ko? Where it can, the owner adds a
//! stone. Dead stones with several liberties may have to be taken in several moves, one for each
//! outside liberty that their captors lose. So where one stone comes too late, the neutral points
//! round the fight are opened again and filled one by one.

use std::collections::BTreeSet;

use super::fight::Fight;
use super::play::Kos;
use super::tree::{FirstMove, Length, Tree};
use super::zone::reach;
use crate::go::board::reading::ReadingBoard;
use crate::go::board::regions::Regions;
use crate::go::board::{Board, Cell, Color, Point};
use crate::go::count;

/// The rollouts of each search.
const ROLLOUTS: u64 = 2400;
/// A move counts if it succeeds this often.
const WORKS: f32 = 0.75;
/// A chain is weak with up to this many liberties, and with up to the second beside dead stones.
const FEW_LIBERTIES: usize = 4;
const FEW_IN_A_RACE: usize = 6;
/// So is every chain round a territory of up to this many points.
const SMALL_TERRITORY: usize = 10;
/// The steps from a weak chain within which the enemy may play.
const REACH: u8 = 2;
/// The most neutral points that are opened again for one fight.
const MAX_REOPENED: usize = 10;

/// Adds the protective moves to a game whose neutral points have been `filled`, in that order, and
/// takes the stones that they capture out of `dead`.
pub fn protect(board: &mut Board, filled: &[Point], dead: &mut Vec<Point>) {
    let pass_alive = count::pass_alive(board.position());
    let mut reading = ReadingBoard::new(board.grid(), |point| board.position().cell(point));
    for color in Color::BOTH {
        let owners = count::owners_without(board.position(), dead.iter().copied());
        let own = owners.iter().map(|&owner| i32::from(owner) == color.sign()).collect();
        let (side, mut tried) = (Side { color, own }, Vec::new());
        for chain in side.weak_chains(&reading).into_iter().filter(|at| !pass_alive[at.index()]) {
            let part = side.part_round(&reading, chain);
            if tried.contains(&part) {
                continue;
            }
            for point in side.protective_moves(&reading, &part, filled) {
                board.force(color, point);
                reading.play(color, point);
            }
            tried.push(part);
        }
        dead.retain(|&stone| board.position().cell(stone).is_stone());
    }
}

/// What the owner must do about a part of its territory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Nothing,
    Move(Point),
    /// The enemy gains something whatever the owner plays.
    TooLate,
}

/// One player's share of the board.
struct Side {
    color: Color,
    /// By point: whether it holds a living stone of the player's, or is in its territory.
    own: Vec<bool>,
}

impl Side {
    fn is_own(&self, point: Point) -> bool {
        self.own[point.index()]
    }

    /// A stone of each living chain that could get into trouble.
    fn weak_chains(&self, reading: &ReadingBoard) -> Vec<Point> {
        let mut weak = Vec::new();
        for area in Regions::find(reading.grid(), |point| self.is_own(point)).iter() {
            let (stones, territory): (Vec<Point>, Vec<Point>) =
                area.iter().partition(|&&point| reading.holds(point, self.color));
            let is_weak = |&chain: &Point| {
                let (count, enemies) =
                    (reading.liberty_count(chain), reading.enemies(chain, usize::MAX));
                territory.len() <= SMALL_TERRITORY
                    || count <= FEW_LIBERTIES
                    || count <= FEW_IN_A_RACE && enemies.iter().any(|&at| self.is_own(at))
            };
            weak.extend(stones.into_iter().filter(|&at| reading.head(at) == at).filter(is_weak));
        }
        weak
    }

    /// The territory near a chain, with the liberties of the dead and the short chains there.
    fn part_round(&self, reading: &ReadingBoard, chain: Point) -> Vec<Point> {
        let stones: Vec<_> = reading.stones(chain).collect();
        let steps = reach(reading, &stones, REACH, |to| match reading.at(to).color() {
            _ if !self.is_own(to) => None,
            None => Some(1),
            Some(color) => {
                (color != self.color || reading.liberty_count(to) < FEW_LIBERTIES).then_some(0)
            }
        });
        let is_near = |point: Point| steps[point.index()] <= REACH;
        let is_liberty = |point| {
            let mut around = reading.neighbors(point).into_iter();
            reading.is_empty(point) && around.any(|near| is_near(near) && !reading.is_empty(near))
        };
        let territory =
            reading.grid().points().filter(|&at| self.is_own(at) && !reading.holds(at, self.color));
        territory.filter(|&point| is_near(point) || is_liberty(point)).collect()
    }

    /// The `filled` points that were liberties of some chains round a part: the owner's stones and
    /// then the enemy's, each in the order of play. They are reopened from the end of the list.
    fn lost_liberties(
        &self,
        reading: &ReadingBoard,
        walls: &[Point],
        filled: &[Point],
    ) -> Vec<Point> {
        let was_liberty = |&point: &Point| {
            reading.at(point).is_stone()
                && reading.chains_beside(point, self.color).iter().any(|at| walls.contains(at))
        };
        // A point may have been filled again after a capture.
        let is_latest = |&(i, point): &(usize, &Point)| !filled[i + 1..].contains(point);
        let latest = filled.iter().enumerate().filter(is_latest).map(|(_, &point)| point);
        let mut points: Vec<_> = latest.filter(was_liberty).collect();
        points.sort_by_key(|&point| reading.holds(point, !self.color));
        points.split_off(points.len().saturating_sub(MAX_REOPENED))
    }

    /// The moves that keep a part whole while the points round it are `filled`, if any do.
    fn protective_moves(
        &self,
        reading: &ReadingBoard,
        part: &[Point],
        filled: &[Point],
    ) -> Vec<Point> {
        let walls: Vec<_> =
            part.iter().flat_map(|&point| reading.chains_beside(point, self.color)).collect();
        let lost = self.lost_liberties(reading, &walls, filled);
        // The last liberty of a living chain is never filled, but the enemy could play there.
        let in_atari = walls.iter().filter(|&&wall| reading.liberty_count(wall) == 1);
        let last = in_atari.map(|&wall| reading.last_liberty(wall)).filter(|&at| !self.is_own(at));
        let last: BTreeSet<_> = last.collect();
        let need_after = |reading: &ReadingBoard, count: usize| {
            let open: Vec<_> = lost[count..].iter().chain(&last).copied().collect();
            self.need(reading, part, &open)
        };
        let (mut reading, mut moves, mut count) = (reading.clone(), Vec::new(), lost.len());
        let mut need = need_after(&reading, count);
        while need == Need::TooLate && count > 0 {
            count -= 1;
            need = need_after(&reading, count);
        }
        loop {
            match need {
                Need::Move(point) if reading.is_playable(self.color, point) => {
                    reading.play(self.color, point);
                    moves.push(point);
                }
                Need::Nothing => {}
                _ => return Vec::new(),
            }
            if count == lost.len() {
                return moves;
            }
            count += 1;
            need = need_after(&reading, count);
        }
    }

    /// What is needed in a part while some neutral points are `open`. A move is needed if the enemy
    /// threatens to gain something, even by a ko, and the move prevents that without a ko. So bent
    /// four in the corner gets none. The owner may not start on a point that is later filled.
    fn need(&self, reading: &ReadingBoard, part: &[Point], open: &[Point]) -> Need {
        let fight = self.fight(reading, part, open);
        let tree = |mover| Tree::new(&fight, mover, Kos::Challenged, Length::SHORT);
        if tree(!self.color).finish(ROLLOUTS).leader().success < WORKS {
            return Need::Nothing;
        }
        let mut defense = tree(self.color);
        defense.keep_first_moves(|point| !open.contains(&point) || reading.is_empty(point));
        match defense.finish(ROLLOUTS).leader() {
            FirstMove { rate, .. } if rate < WORKS => Need::TooLate,
            FirstMove { point: Point::PASS, .. } => Need::Nothing,
            FirstMove { point, .. } => Need::Move(point),
        }
    }

    fn fight(&self, reading: &ReadingBoard, part: &[Point], open: &[Point]) -> Fight {
        // Dead stones elsewhere make way for the wall round the fight.
        let is_removed = |point| {
            reading.holds(point, !self.color) && self.is_own(point) && !part.contains(&point)
                || open.contains(&point)
        };
        let cell = |point| if is_removed(point) { Cell::Empty } else { reading.at(point) };
        let cleared = ReadingBoard::new(reading.grid(), cell);
        Fight::for_territory(&cleared, self.color, part, open, |point| self.is_own(point))
    }
}
