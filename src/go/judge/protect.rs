//! Plays the protective moves that only a longer sequence calls for.
//!
//! Once the neutral points are filled, the territory round each weak chain is a fight: can the
//! enemy capture something there, or live, or get a seki or a ko? Where it can, the owner adds a
//! stone.

use super::fight::Fight;
use super::play::Kos;
use super::tree::{Length, Tree};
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

/// Adds the protective moves to a game whose neutral points are filled, and takes the stones that
/// they capture out of `dead`.
pub fn protect(board: &mut Board, dead: &mut Vec<Point>) {
    for color in Color::BOTH {
        let owners = count::owners_without(board.position(), dead.iter().copied());
        let own = owners.iter().map(|&owner| i32::from(owner) == color.sign()).collect();
        let (side, pass_alive) = (Side { color, own }, count::pass_alive(board.position()));
        let mut reading = ReadingBoard::new(board.grid(), |point| board.position().cell(point));
        let mut tried = Vec::new();
        for chain in side.weak_chains(&reading).into_iter().filter(|at| !pass_alive[at.index()]) {
            let part = side.part_round(&reading, chain);
            if tried.contains(&part) {
                continue;
            }
            if let Some(point) = side.protective_move(&reading, &part) {
                board.force(color, point);
                reading.play(color, point);
            }
            tried.push(part);
        }
        dead.retain(|&stone| board.position().cell(stone).is_stone());
    }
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

    /// The move to make in a part, if the enemy threatens to gain something there, even by a ko, and
    /// one move prevents that without a ko. Bent four in the corner so gets none.
    fn protective_move(&self, reading: &ReadingBoard, part: &[Point]) -> Option<Point> {
        let fight = self.fight(reading, part);
        let search = |mover| {
            let mut tree = Tree::new(&fight, mover, Kos::Challenged, Length::SHORT);
            tree.search(ROLLOUTS, ROLLOUTS);
            tree
        };
        let defense = (search(!self.color).success() >= WORKS).then(|| search(self.color))?;
        Some(defense.leader())
            .filter(|&point| defense.rate().0 >= WORKS && reading.is_playable(self.color, point))
    }

    fn fight(&self, reading: &ReadingBoard, part: &[Point]) -> Fight {
        // Dead stones elsewhere make way for the wall round the fight.
        let is_removed = |point| {
            reading.holds(point, !self.color) && self.is_own(point) && !part.contains(&point)
        };
        let cell = |point| if is_removed(point) { Cell::Empty } else { reading.at(point) };
        let cleared = ReadingBoard::new(reading.grid(), cell);
        Fight::for_territory(&cleared, self.color, part, |point| self.is_own(point))
    }
}
