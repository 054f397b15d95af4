//! The judge of one position, with what it remembers, and the questions that a move answers.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::answer::{Answer, Doubt};
use super::army::Armies;
use super::fight::{self, Fight, Target};
use super::ownership::Ownership;
use super::tactics::{self, Effort, Reader};
use super::zone::Width;
use crate::go::board::reading::ReadingBoard;
use crate::go::board::{Color, Point, Position};
use crate::go::count;
use crate::job::stop;

/// How often the whole board is played out to see who owns what.
const OWNERSHIP_ROLLOUTS: usize = 80;

/// How a chain stands tactically.
#[derive(Clone, Copy, Debug, Default)]
pub struct Threat {
    /// 0: safe. 1: captured if the attacker starts and wins the kos. 2: captured if it starts.
    pub level: u8,
    /// Captured even if its owner starts.
    pub hopeless: bool,
    pub unsure: bool,
}

/// How a capturing race ends for the side that starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Race {
    Wins,
    BothLive,
    Loses,
}

impl Race {
    pub fn name(self) -> &'static str {
        match self {
            Race::Wins => "wins",
            Race::BothLive => "both live",
            Race::Loses => "loses",
        }
    }
}

/// The judgement of one position. Its methods take any stone of the chain in question.
///
/// A request to stop cuts every search short, so callers check for one before they trust a result.
pub struct Judge {
    pub(super) position: Position,
    /// The same stones, without the ko.
    pub(super) reading: ReadingBoard,
    /// By point: whether Benson's test proves the stone alive.
    pub(super) pass_alive: Vec<bool>,
    /// By the head of each chain.
    pub(super) threats: Vec<OnceLock<Threat>>,
    pub(super) ownership: OnceLock<Ownership>,
    pub(super) armies: OnceLock<Armies>,
    /// Whether something was remembered from a search that was cut short.
    pub(super) is_incomplete: AtomicBool,
}

impl Judge {
    pub fn new(position: &Position) -> Judge {
        let grid = position.grid();
        Judge {
            reading: ReadingBoard::new(grid, |point| position.cell(point)),
            position: position.clone(),
            pass_alive: count::pass_alive(position),
            threats: vec![OnceLock::new(); grid.len()],
            ownership: OnceLock::new(),
            armies: OnceLock::new(),
            is_incomplete: AtomicBool::new(false),
        }
    }

    pub(super) fn remember<'a, T>(
        &self,
        cell: &'a OnceLock<T>,
        work_out: impl FnOnce() -> T,
    ) -> &'a T {
        cell.get_or_init(|| {
            let value = work_out();
            self.is_incomplete.fetch_or(stop::requested(), Ordering::Relaxed);
            value
        })
    }

    /// The position with `mover` to play, who is bound by the ko only if it really is their turn.
    pub(super) fn reading_for(&self, mover: Color) -> ReadingBoard {
        let mut reading = self.reading.clone();
        if mover == self.position.to_move() {
            reading.ko = self.position.ko().unwrap_or(Point::PASS);
        }
        reading
    }

    pub(super) fn ownership(&self) -> &Ownership {
        self.remember(&self.ownership, || Ownership::measure(&self.reading, OWNERSHIP_ROLLOUTS, 1))
    }

    pub fn to_move(&self) -> Color {
        self.position.to_move()
    }

    /// The colour of the stone at a point, if there is one.
    pub fn color(&self, point: Point) -> Option<Color> {
        self.reading.at(point).color()
    }

    /// Who is likely to end up with a point, from −1 for White to 1 for Black.
    pub fn owner(&self, point: Point) -> f32 {
        self.ownership().of(Color::Black, point)
    }

    pub fn is_pass_alive(&self, stone: Point) -> bool {
        self.pass_alive[stone.index()]
    }

    pub fn threat(&self, stone: Point) -> Threat {
        let (head, owner) = (self.reading.head(stone), self.reading.color(stone));
        *self.remember(&self.threats[head.index()], || {
            let effort = Effort::BRIEF;
            let capture = self.read(head, !owner, effort);
            let unsure = capture.doubt == Some(Doubt::Unsure);
            if capture.point.is_none() {
                return Threat { unsure, ..Threat::default() };
            }
            let level = if capture.doubt.is_some() { 1 } else { 2 };
            let hopeless = level == 2 && self.read(head, owner, effort).point.is_none();
            Threat { level, hopeless, unsure }
        })
    }

    pub(super) fn read(&self, stone: Point, mover: Color, effort: Effort) -> Answer {
        let attacking = mover != self.reading.color(stone);
        if attacking
            && (self.is_pass_alive(stone)
                || self.reading.liberty_count(stone) >= tactics::SAFE_LIBERTIES)
        {
            return Answer::default();
        }
        Reader::default().read(&self.reading_for(mover), stone, mover, effort)
    }

    pub(super) fn life_fight(&self, chains: &[Point], mover: Color, width: Width) -> Fight {
        Fight::for_life(
            &self.reading_for(mover),
            self.ownership(),
            Target::new(&self.reading, chains),
            width,
        )
    }

    /// The move that connects two stones of one colour.
    pub fn connect_move(&self, a: Point, b: Point, nodes: Option<u64>) -> Answer {
        self.link_move(a, b, self.reading.color(a), nodes)
    }

    /// The move that keeps two stones of one colour apart.
    pub fn cut_move(&self, a: Point, b: Point, nodes: Option<u64>) -> Answer {
        if self.reading.head(a) == self.reading.head(b) {
            return Answer::default();
        }
        self.link_move(a, b, !self.reading.color(a), nodes)
    }

    fn link_move(&self, a: Point, b: Point, mover: Color, nodes: Option<u64>) -> Answer {
        Fight::for_link(&self.reading_for(mover), a, b)
            .answer(mover, nodes.unwrap_or(fight::ROLLOUTS))
    }

    /// The race between two stones of opposite colours, the owner of `ours` starting. It is
    /// unsure, since even the most one-sided samples of a race are wrong over 3 times in 100.
    pub fn race(&self, ours: Point, theirs: Point, nodes: Option<u64>) -> (Race, Answer) {
        let mover = self.reading.color(ours);
        let (reading, budget) = (self.reading_for(mover), nodes.unwrap_or(fight::ROLLOUTS));
        // Taking a few stones wins nothing if they were given up to kill their captors.
        let is_small = |stone| reading.size(stone) <= fight::MAX_SACRIFICE;
        if is_small(theirs) && !is_small(ours) && self.is_proved_dead(ours, 10 * budget) {
            return (Race::Loses, Answer { doubt: Some(Doubt::Unsure), ..Answer::default() });
        }
        let [ours, theirs] = [ours, theirs].map(|stone| Target::new(&reading, &[stone]));
        let attack =
            Fight::for_race(&reading, self.ownership(), &theirs, &ours).answer(mover, budget);
        if attack.point.is_some() {
            return (Race::Wins, Answer { doubt: Some(Doubt::Unsure), ..attack });
        }
        let mut defense =
            Fight::for_race(&reading, self.ownership(), &ours, &theirs).answer(mover, budget);
        defense.doubt = Some(Doubt::Unsure);
        (if defense.point.is_some() { Race::BothLive } else { Race::Loses }, defense)
    }
}
