//! The board that reading is done on.
//!
//! Readers ask for exact liberty counts at every step, and mostly about chains with one or two
//! liberties. So each chain keeps the count, the sum and the sum of squares of its liberties, from
//! which one or two points follow without a walk. There is no undo: the board is one array, and
//! copying it costs about as much as taking a move back would.

use arrayvec::ArrayVec;

use super::color::{Cell, Color};
use super::grid::{Grid, Point};
use super::position::seen_by;
use crate::base::hash::{KO_KEY, quick_mix};

/// A short set of points. Points beyond its capacity are dropped, so it suits capped questions.
#[derive(Clone, Debug, Default)]
pub struct CappedPoints(ArrayVec<Point, 30>);

impl CappedPoints {
    pub fn add(&mut self, point: Point) {
        if !self.0.contains(&point) && !self.0.is_full() {
            self.0.push(point);
        }
    }
}

impl std::ops::Deref for CappedPoints {
    type Target = [Point];

    fn deref(&self) -> &[Point] {
        &self.0
    }
}

/// What an anchor adds to a chain's liberties: more than any reader tries to take away.
const ANCHOR: u16 = 8;

/// One point, and the chain whose head it is.
#[derive(Clone, Copy)]
struct PointState {
    cell: Cell,
    anchored: bool,
    /// The eight neighbours, two bits each: [`Grid::neighbors`], then [`Grid::diagonals`].
    shape: u16,
    head: Point,
    /// The next stone of the chain, in a ring.
    next: Point,
    size: u16,
    liberties: u16,
    sum: u32,
    squares: u32,
}

pub struct ReadingBoard {
    grid: Grid,
    states: Vec<PointState>,
    hash: u64,
    /// Where the next player may not retake a ko; a pass if there is no such point.
    pub ko: Point,
}

impl Clone for ReadingBoard {
    fn clone(&self) -> ReadingBoard {
        ReadingBoard { states: self.states.clone(), ..*self }
    }

    fn clone_from(&mut self, other: &ReadingBoard) {
        self.states.clone_from(&other.states);
        (self.grid, self.hash, self.ko) = (other.grid, other.hash, other.ko);
    }
}

impl ReadingBoard {
    pub fn new(grid: Grid, cell_at: impl Fn(Point) -> Cell) -> ReadingBoard {
        let rim = PointState {
            cell: Cell::Edge,
            anchored: false,
            shape: u16::MAX,
            head: Point::PASS,
            next: Point::PASS,
            size: 0,
            liberties: 0,
            sum: 0,
            squares: 0,
        };
        let mut reading =
            ReadingBoard { grid, states: vec![rim; grid.len()], hash: 0, ko: Point::PASS };
        for point in grid.points() {
            reading.paint(point, Cell::Empty);
        }
        for point in grid.points() {
            if let Some(color) = cell_at(point).color() {
                reading.put(color, point);
            }
        }
        reading
    }

    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// A hash of the stones and the ko.
    pub fn hash(&self) -> u64 {
        self.hash ^ u64::from(self.ko.0).wrapping_mul(KO_KEY)
    }

    #[inline]
    pub fn at(&self, point: Point) -> Cell {
        self.states[point.index()].cell
    }

    #[inline]
    pub fn is_empty(&self, point: Point) -> bool {
        self.at(point) == Cell::Empty
    }

    #[inline]
    pub fn holds(&self, point: Point, color: Color) -> bool {
        self.at(point) == color.cell()
    }

    /// The colour of a stone, which must be there.
    pub fn color(&self, stone: Point) -> Color {
        debug_assert!(self.at(stone).is_stone());
        if self.holds(stone, Color::Black) { Color::Black } else { Color::White }
    }

    #[inline]
    pub fn neighbors(&self, point: Point) -> [Point; 4] {
        self.grid.neighbors(point)
    }

    /// The empty points beside a point.
    pub fn gaps(&self, point: Point) -> impl Iterator<Item = Point> {
        self.neighbors(point).into_iter().filter(|&near| self.is_empty(near))
    }

    /// The heads of the chains of one colour beside a point, each once.
    pub fn chains_beside(&self, point: Point, color: Color) -> ArrayVec<Point, 4> {
        let mut heads = ArrayVec::new();
        for near in self.neighbors(point) {
            if self.holds(near, color) && !heads.contains(&self.head(near)) {
                heads.push(self.head(near));
            }
        }
        heads
    }

    /// The 3×3 shape around a point, with the colours swapped so that `color` reads as Black.
    #[inline]
    pub fn shape(&self, point: Point, color: Color) -> u16 {
        seen_by(self.states[point.index()].shape, color)
    }

    /// The stone that stands for a stone's chain; a pass where there is no stone.
    #[inline]
    pub fn head(&self, stone: Point) -> Point {
        self.states[stone.index()].head
    }

    /// The head of every chain.
    pub fn chains(&self) -> impl Iterator<Item = Point> {
        self.grid.points().filter(|&point| self.head(point) == point)
    }

    #[inline]
    fn chain(&self, stone: Point) -> &PointState {
        &self.states[self.head(stone).index()]
    }

    #[inline]
    pub fn size(&self, stone: Point) -> usize {
        usize::from(self.chain(stone).size)
    }

    #[inline]
    pub fn liberty_count(&self, stone: Point) -> usize {
        usize::from(self.chain(stone).liberties)
    }

    /// The liberty of a chain in atari.
    #[inline]
    pub fn last_liberty(&self, stone: Point) -> Point {
        debug_assert_eq!(self.liberty_count(stone), 1);
        Point(self.chain(stone).sum as u16)
    }

    /// Given one liberty of a chain that has two, the other.
    #[inline]
    pub fn other_liberty(&self, stone: Point, liberty: Point) -> Point {
        debug_assert_eq!(self.liberty_count(stone), 2);
        Point(self.chain(stone).sum as u16 - liberty.0)
    }

    /// The liberties of a chain that has two.
    #[inline]
    fn both_liberties(&self, stone: Point) -> [Point; 2] {
        let PointState { sum, squares, .. } = *self.chain(stone);
        let gap = f64::from(2 * squares - sum * sum).sqrt() as u32;
        [Point(((sum - gap) / 2) as u16), Point(((sum + gap) / 2) as u16)]
    }

    pub fn stones(&self, stone: Point) -> impl Iterator<Item = Point> {
        let next = move |at: &Point| Some(self.states[at.index()].next).filter(|&p| p != stone);
        std::iter::successors(Some(stone), next)
    }

    /// The liberties of a chain, or as many as fit.
    pub fn liberties(&self, stone: Point) -> CappedPoints {
        let mut found = CappedPoints::default();
        match self.liberty_count(stone) {
            1 => found.add(self.last_liberty(stone)),
            2 => found.0.extend(self.both_liberties(stone)),
            count => {
                for at in self.stones(stone) {
                    self.gaps(at).for_each(|gap| found.add(gap));
                    if found.len() == count {
                        break;
                    }
                }
            }
        }
        found
    }

    /// The heads of the enemy chains that touch a chain and have at most `most` liberties.
    pub fn enemies(&self, stone: Point, most: usize) -> CappedPoints {
        let (enemy, mut found) = (!self.color(stone), CappedPoints::default());
        for near in self.stones(stone).flat_map(|at| self.neighbors(at)) {
            if self.holds(near, enemy) && self.liberty_count(near) <= most {
                found.add(self.head(near));
            }
        }
        found
    }

    /// Makes a chain, and whatever joins it later, impossible to capture.
    pub fn anchor(&mut self, stone: Point) {
        let head = self.head(stone).index();
        let chain = &mut self.states[head];
        if !chain.anchored {
            chain.anchored = true;
            chain.liberties += ANCHOR;
        }
    }

    pub fn is_anchored(&self, stone: Point) -> bool {
        self.chain(stone).anchored
    }

    /// Whether a stone may go here, ko aside. Suicide is never read.
    pub fn is_playable(&self, color: Color, point: Point) -> bool {
        self.is_empty(point)
            && self.neighbors(point).into_iter().any(|near| match self.at(near).color() {
                Some(owner) => (owner == color) != (self.liberty_count(near) == 1),
                None => self.is_empty(near),
            })
    }

    /// The liberties that a stone here would have, counted no further than `cap`. Of the points
    /// that it would clear by capture, only those beside it count.
    pub fn liberties_after(&self, color: Color, point: Point, cap: usize) -> usize {
        let mut found = CappedPoints::default();
        found.add(point);
        for near in self.neighbors(point) {
            if self.is_empty(near) || self.holds(near, !color) && self.liberty_count(near) == 1 {
                found.add(near);
            } else if self.holds(near, color) {
                if self.liberty_count(near) > cap {
                    return cap;
                }
                self.liberties(near).iter().for_each(|&liberty| found.add(liberty));
            }
        }
        cap.min(found.len() - 1)
    }

    /// Plays a playable move or a pass.
    pub fn play(&mut self, color: Color, point: Point) {
        self.play_watched(color, point, |_| {});
    }

    /// As [`ReadingBoard::play`], and tells `touch` of each point whose shape changed, or which is
    /// or was one of the last two liberties of a chain that changed.
    #[inline]
    pub fn play_watched(&mut self, color: Color, point: Point, mut touch: impl FnMut(Point)) {
        self.ko = Point::PASS;
        if point.is_pass() {
            return;
        }
        let neighbors = self.neighbors(point);
        for near in neighbors {
            if self.holds(near, color) && self.liberty_count(near) == 2 {
                touch(self.other_liberty(near, point));
            }
        }
        self.put(color, point);
        self.touch_around(point, &mut touch);
        let (mut captured, mut hole) = (0, Point::PASS);
        for near in neighbors {
            if self.holds(near, !color) {
                if self.liberty_count(near) == 0 {
                    (captured, hole) = (captured + self.size(near), near);
                    self.remove(near, &mut touch);
                } else {
                    self.touch_last_liberties(near, &mut touch);
                }
            }
        }
        self.touch_last_liberties(point, &mut touch);
        if captured == 1 && self.size(point) == 1 && self.liberty_count(point) == 1 {
            self.ko = hole;
        }
    }

    #[inline]
    fn touch_around(&self, point: Point, touch: &mut impl FnMut(Point)) {
        touch(point);
        self.neighbors(point).into_iter().for_each(&mut *touch);
        self.grid.diagonals(point).into_iter().for_each(touch);
    }

    #[inline]
    fn touch_last_liberties(&self, stone: Point, touch: &mut impl FnMut(Point)) {
        match self.liberty_count(stone) {
            1 => touch(self.last_liberty(stone)),
            2 => self.both_liberties(stone).into_iter().for_each(touch),
            _ => {}
        }
    }

    /// Sets a cell, and its digit in the shapes around it.
    #[inline]
    fn paint(&mut self, point: Point, cell: Cell) {
        let change = self.at(point) as u16 ^ cell as u16;
        self.states[point.index()].cell = cell;
        let (sides, corners) = (self.neighbors(point), self.grid.diagonals(point));
        for i in 0..4 {
            self.states[sides[i].index()].shape ^= change << (6 - 2 * i);
            self.states[corners[i].index()].shape ^= change << (14 - 2 * i);
        }
    }

    #[inline]
    fn gain(&mut self, head: Point, Point(liberty): Point) {
        let chain = &mut self.states[head.index()];
        chain.liberties += 1;
        chain.sum += u32::from(liberty);
        chain.squares = chain.squares.wrapping_add(u32::from(liberty).pow(2));
    }

    #[inline]
    fn lose(&mut self, head: Point, Point(liberty): Point) {
        let chain = &mut self.states[head.index()];
        chain.liberties -= 1;
        chain.sum -= u32::from(liberty);
        chain.squares = chain.squares.wrapping_sub(u32::from(liberty).pow(2));
    }

    /// Puts a stone on an empty point without capturing anything.
    pub fn put(&mut self, color: Color, point: Point) {
        self.hash ^= quick_mix(u64::from(point.0) * 2 + color as u64);
        self.paint(point, color.cell());
        let neighbors = self.neighbors(point);
        let heads = neighbors.map(|near| self.head(near));
        let state = &mut self.states[point.index()];
        *state = PointState {
            head: point,
            next: point,
            size: 1,
            liberties: 0,
            sum: 0,
            squares: 0,
            anchored: false,
            ..*state
        };
        for i in 0..4 {
            if self.is_empty(neighbors[i]) {
                self.gain(point, neighbors[i]);
            } else if !heads[i].is_pass() && !heads[..i].contains(&heads[i]) {
                self.lose(heads[i], point);
            }
        }
        for near in neighbors {
            if self.holds(near, color) && self.head(near) != self.head(point) {
                self.join(self.head(near), self.head(point));
            }
        }
    }

    fn join(&mut self, a: Point, b: Point) {
        let (big, small) = if self.size(a) >= self.size(b) { (a, b) } else { (b, a) };
        let PointState { size, anchored, next: after_small, .. } = self.states[small.index()];
        let mut stone = small;
        for _ in 0..size {
            for near in self.neighbors(stone) {
                if self.is_empty(near) && self.neighbors(near).iter().all(|&p| self.head(p) != big)
                {
                    self.gain(big, near);
                }
            }
            self.states[stone.index()].head = big;
            stone = self.states[stone.index()].next;
        }
        self.states[small.index()].next = self.states[big.index()].next;
        self.states[big.index()].next = after_small;
        self.states[big.index()].size += size;
        if anchored {
            self.anchor(big);
        }
    }

    /// Takes a whole chain off the board.
    fn remove(&mut self, mut stone: Point, touch: &mut impl FnMut(Point)) {
        let color = self.color(stone);
        for _ in 0..self.size(stone) {
            self.hash ^= quick_mix(u64::from(stone.0) * 2 + color as u64);
            self.paint(stone, Cell::Empty);
            self.states[stone.index()].head = Point::PASS;
            self.touch_around(stone, touch);
            for head in self.chains_beside(stone, !color) {
                self.touch_last_liberties(head, touch);
                self.gain(head, stone);
            }
            stone = self.states[stone.index()].next;
        }
    }
}
