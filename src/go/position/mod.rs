//! The lean position: stones, chains, ko, captures and a hash, with no history and no rule set.
//!
//! Each chain is a ring of stones that all name one of them as their head. The head keeps the
//! chain's *pseudo-liberties*: one term for each pair of a stone and an empty neighbour. A term
//! packs 1, the point and its square into one word, so a single addition maintains their number,
//! their sum and their sum of squares, which is enough to tell a capture, an atari and its point.
//!
//! An empty or rim point is its own head. So a move can update its four neighbours without asking
//! what they hold, and an empty point always has ready the liberties of a stone played on it.
//!
//! Every chain has a liberty between calls.

#[cfg(test)]
mod tests;
mod undo;

use super::zobrist::{grid_key, stone_key, turn_key};
use super::{Cell, Color, Grid, Illegal, Point};

#[derive(Clone, Copy, Debug)]
struct Spot {
    /// At a head, the sum of [`term`] over the chain's pseudo-liberties.
    liberties: u64,
    head: Point,
    next: Point,
    /// At a head, the number of stones.
    size: u16,
    cell: Cell,
    /// The cells of [`Grid::neighbors`], two bits each, the first lowest.
    around: u8,
}

/// What one pseudo-liberty adds to a chain. Sums of up to four terms do not carry between fields.
#[inline]
fn term(point: Point) -> u64 {
    let p = u64::from(point.0);
    1 | p << 16 | (p * p) << 32
}

/// Bit `2 * i` is set for each neighbour `i` that holds `cell`.
#[inline]
fn holding(around: u8, cell: Cell) -> u8 {
    let differs = around ^ (cell as u8 * 0x55);
    !(differs | differs >> 1) & 0x55
}

/// The points `i` for which bit `2 * i` of `mask` is set.
#[inline(always)]
fn picked<const N: usize>(points: [Point; N], mut mask: u16) -> impl Iterator<Item = Point> {
    std::iter::from_fn(move || {
        let point = (mask != 0).then(|| points[mask.trailing_zeros() as usize / 2 % N]);
        mask &= mask.wrapping_sub(1);
        point
    })
}

/// A move that was played, and what it takes to undo it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Played {
    pub color: Color,
    pub point: Point,
    /// How many stones left the board: the opponent's, or the mover's own after a suicide.
    pub removed: u16,
    /// Bit `i` is set if a chain was captured at neighbour `i`, once for each chain.
    captured_sides: u8,
    ko: Point,
    to_move: Color,
}

impl Played {
    pub fn is_suicide(&self) -> bool {
        self.removed > 0 && self.captured_sides == 0
    }
}

#[derive(Debug)]
pub struct Position {
    grid: Grid,
    spots: Vec<Spot>,
    hash: u64,
    captures: [u32; 2],
    /// The point that the side to move may not retake, or a pass.
    ko: Point,
    to_move: Color,
}

impl Clone for Position {
    fn clone(&self) -> Position {
        Position { spots: self.spots.clone(), ..*self }
    }

    /// Reuses the allocation, which playouts rely on.
    fn clone_from(&mut self, source: &Position) {
        let mut spots = std::mem::take(&mut self.spots);
        spots.clone_from(&source.spots);
        *self = Position { spots, ..*source };
    }
}

impl Position {
    /// An empty board, with Black to move.
    pub fn new(grid: Grid) -> Position {
        let rim = |i| {
            let point = Point(i as u16);
            Spot { liberties: 0, head: point, next: point, size: 0, cell: Cell::Edge, around: 0xff }
        };
        let mut position = Position {
            grid,
            spots: (0..grid.len()).map(rim).collect(),
            hash: grid_key(grid),
            captures: [0; 2],
            ko: Point::PASS,
            to_move: Color::Black,
        };
        grid.points().for_each(|point| {
            position.set_cell(point, Cell::Empty);
            position.add_to_neighbors(point, term(point));
        });
        position
    }

    pub fn grid(&self) -> Grid {
        self.grid
    }

    pub fn to_move(&self) -> Color {
        self.to_move
    }

    /// The point that the side to move may not take back at once.
    pub fn ko(&self) -> Option<Point> {
        (!self.ko.is_pass()).then_some(self.ko)
    }

    /// Says whose turn it is, and which point they may not take back.
    pub fn set_turn(&mut self, to_move: Color, ko: Option<Point>) {
        (self.to_move, self.ko) = (to_move, ko.unwrap_or(Point::PASS));
    }

    /// A hash of the grid and the stones alone.
    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// A hash of the grid, the stones, the side to move and the ko.
    pub fn situation_hash(&self) -> u64 {
        self.hash ^ turn_key(self.to_move, self.ko)
    }

    /// How many stones `color` has taken.
    pub fn captures(&self, color: Color) -> u32 {
        self.captures[color as usize]
    }

    #[inline]
    pub fn cell(&self, point: Point) -> Cell {
        self.spot(point).cell
    }

    /// Every point in reading order, the rim included, with what it holds.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = (Point, Cell)> {
        self.spots.iter().enumerate().map(|(i, spot)| (Point(i as u16), spot.cell))
    }

    /// The points that hold `cell`, in reading order.
    pub fn points_with(&self, cell: Cell) -> impl Iterator<Item = Point> {
        self.cells().filter(move |found| found.1 == cell).map(|found| found.0)
    }

    /// How many of a point's four neighbours hold `cell`.
    #[inline]
    pub fn count_around(&self, point: Point, cell: Cell) -> u32 {
        let sides = u32::from(holding(self.spot(point).around, cell));
        (((sides & 0x11) + (sides >> 2 & 0x11)) * 0x11) >> 4 & 0xf
    }

    /// The eight cells round a point, two bits each. From the lowest: above, left, right, below,
    /// then the diagonals in reading order.
    #[inline]
    pub fn shape(&self, point: Point) -> u16 {
        let [above, _, _, below] = self.grid.neighbors(point);
        let flanks = |point| u16::from(self.spot(point).around >> 2 & 0xf);
        u16::from(self.spot(point).around) | flanks(above) << 8 | flanks(below) << 12
    }

    /// The empty points among the eight round a point.
    #[inline]
    pub fn empty_ring(&self, point: Point) -> impl Iterator<Item = Point> + use<> {
        let ([a, b, c, d], [e, f, g, h]) = (self.grid.neighbors(point), self.grid.diagonals(point));
        let shape = self.shape(point);
        picked([a, b, c, d, e, f, g, h], shape >> 1 & !shape & 0x5555)
    }

    /// One stone of the chain at `stone`, the same for all its stones until the position changes.
    #[inline]
    pub fn head(&self, stone: Point) -> Point {
        self.spot(stone).head
    }

    #[inline]
    pub fn chain_size(&self, stone: Point) -> usize {
        usize::from(self.chain(stone).size)
    }

    /// The stones of the chain at `stone`, starting with that one.
    #[inline]
    pub fn chain_stones(&self, stone: Point) -> impl Iterator<Item = Point> {
        std::iter::successors(Some(stone), move |&at| {
            Some(self.spot(at).next).filter(|&next| next != stone)
        })
    }

    /// The last liberty of the chain at `stone`, if it has only one.
    #[inline]
    pub fn atari(&self, stone: Point) -> Option<Point> {
        let liberties = self.chain(stone).liberties;
        let (count, sum, squares) = (liberties & 0xffff, liberties >> 16 & 0xffff, liberties >> 32);
        // The square of a mean equals the mean of the squares only if all the terms are equal.
        ((count <= 4) & (sum * sum == count * squares)).then(|| Point(sum as u16 / count as u16))
    }

    /// Fills `found` with distinct liberties of the chain at `stone`, stopping when it is full.
    #[inline]
    pub fn liberties<'a>(&self, stone: Point, found: &'a mut [Point]) -> &'a [Point] {
        let mut count = 0;
        for stone in self.chain_stones(stone) {
            for liberty in self.sides(stone, holding(self.spot(stone).around, Cell::Empty)) {
                if count < found.len() && !found[..count].contains(&liberty) {
                    found[count] = liberty;
                    count += 1;
                }
            }
            if count == found.len() {
                break;
            }
        }
        &found[..count]
    }

    /// Whether a stone on this empty point would capture nothing and have no liberty.
    #[inline]
    pub fn is_suicide(&self, color: Color, point: Point) -> bool {
        if self.spot(point).liberties != 0 {
            return false;
        }
        let mut breathes = false;
        for neighbor in self.grid.neighbors(point) {
            let (cell, last) = (self.cell(neighbor), self.is_last_liberty(neighbor, point));
            breathes |= cell.is_stone() & ((cell == color.cell()) != last);
        }
        !breathes
    }

    /// Whether a move is legal under the simple ko rule, with no suicide. A pass always is.
    #[inline]
    pub fn check(&self, color: Color, point: Point) -> Result<(), Illegal> {
        if point.is_pass() {
            Ok(())
        } else if self.cell(point) != Cell::Empty {
            Err(Illegal::Occupied)
        } else if point == self.ko && color == self.to_move {
            Err(Illegal::Ko)
        } else if self.is_suicide(color, point) {
            Err(Illegal::Suicide)
        } else {
            Ok(())
        }
    }

    /// What [`Position::hash`] would be after a stone on this empty point.
    pub fn hash_after(&self, color: Color, point: Point) -> u64 {
        let suicide = self.is_suicide(color, point);
        let (mut hash, loser) = if suicide {
            (self.hash, color)
        } else {
            (self.hash ^ stone_key(color, point), !color)
        };
        let heads = self.grid.neighbors(point).map(|neighbor| self.head(neighbor));
        for (i, &head) in heads.iter().enumerate() {
            if self.cell(head) == loser.cell()
                && self.is_last_liberty(head, point)
                && !heads[..i].contains(&head)
            {
                hash = self
                    .chain_stones(head)
                    .fold(hash, |hash, stone| hash ^ stone_key(loser, stone));
            }
        }
        hash
    }

    /// Passes, or plays on an empty point whatever the rules say: a suicide removes its own chain.
    pub fn play(&mut self, color: Color, point: Point) -> Played {
        self.play_with(color, point, |_| {})
    }

    /// Like [`Position::play`], and calls `on_removed` with each stone that leaves the board.
    #[inline(always)]
    pub fn play_with(
        &mut self,
        color: Color,
        point: Point,
        mut on_removed: impl FnMut(Point),
    ) -> Played {
        let mut played = Played {
            color,
            point,
            removed: 0,
            captured_sides: 0,
            ko: self.ko,
            to_move: self.to_move,
        };
        (self.ko, self.to_move) = (Point::PASS, !color);
        if point.is_pass() {
            return played;
        }
        debug_assert_eq!(self.cell(point), Cell::Empty);
        let Spot { around, liberties: own_liberties, .. } = *self.spot(point);
        self.put(color, point);

        let neighbors = self.grid.neighbors(point);
        let mut breathless = 0;
        for (i, neighbor) in neighbors.into_iter().enumerate() {
            breathless |= u8::from(self.chain(neighbor).liberties == 0) << (2 * i);
        }
        let doomed = breathless & holding(around, (!color).cell());
        if doomed != 0 {
            for (i, neighbor) in neighbors.into_iter().enumerate() {
                if doomed >> (2 * i) & 1 != 0 && self.cell(neighbor) != Cell::Empty {
                    played.removed += self.remove_chain(!color, neighbor, &mut on_removed);
                    played.captured_sides |= 1 << i;
                }
            }
            self.captures[color as usize] += u32::from(played.removed);
            if played.removed == 1 && own_liberties == 0 && holding(around, color.cell()) == 0 {
                self.ko = neighbors[played.captured_sides.trailing_zeros() as usize];
            }
        } else if self.chain(point).liberties == 0 {
            played.removed = self.remove_chain(color, point, &mut on_removed);
            self.captures[!color as usize] += u32::from(played.removed);
        }
        played
    }

    #[inline(always)]
    fn spot(&self, point: Point) -> &Spot {
        &self.spots[point.index()]
    }

    #[inline(always)]
    fn spot_mut(&mut self, point: Point) -> &mut Spot {
        &mut self.spots[point.index()]
    }

    #[inline(always)]
    fn chain(&self, point: Point) -> &Spot {
        self.spot(self.head(point))
    }

    #[inline(always)]
    fn is_last_liberty(&self, stone: Point, liberty: Point) -> bool {
        let liberties = self.chain(stone).liberties;
        let count = liberties & 0xffff;
        (count <= 4) & (liberties == count.wrapping_mul(term(liberty)))
    }

    /// The neighbours that a result of [`holding`] names.
    #[inline(always)]
    fn sides(&self, point: Point, sides: u8) -> impl Iterator<Item = Point> + use<> {
        picked(self.grid.neighbors(point), sides.into())
    }

    #[inline(always)]
    fn set_cell(&mut self, point: Point, cell: Cell) {
        let change = std::mem::replace(&mut self.spot_mut(point).cell, cell) as u8 ^ cell as u8;
        for (i, neighbor) in self.grid.neighbors(point).into_iter().enumerate() {
            self.spot_mut(neighbor).around ^= change << (6 - 2 * i);
        }
    }

    #[inline(always)]
    fn add_to_neighbors(&mut self, point: Point, amount: u64) {
        for neighbor in self.grid.neighbors(point) {
            let chain = self.spot_mut(self.head(neighbor));
            chain.liberties = chain.liberties.wrapping_add(amount);
        }
    }

    /// Puts a stone on an empty point and joins it to its friends, capturing nothing.
    #[inline(always)]
    fn put(&mut self, color: Color, point: Point) {
        self.hash ^= stone_key(color, point);
        self.set_cell(point, color.cell());
        self.add_to_neighbors(point, term(point).wrapping_neg());
        let spot = self.spot_mut(point);
        (spot.next, spot.size) = (point, 1);
        self.join_friends(color, point);
    }

    #[inline(always)]
    fn join_friends(&mut self, color: Color, stone: Point) {
        let mut head = self.head(stone);
        for friend in self.sides(stone, holding(self.spot(stone).around, color.cell())) {
            let other = self.head(friend);
            if other != head {
                head = self.merge(head, other);
            }
        }
    }

    /// Joins two chains, given their heads, and returns the head of the larger.
    #[inline(always)]
    fn merge(&mut self, a: Point, b: Point) -> Point {
        let (head, lesser) = if self.spot(a).size > self.spot(b).size { (a, b) } else { (b, a) };
        let Spot { liberties, size, next, .. } = *self.spot(lesser);
        let mut stone = lesser;
        for _ in 0..size {
            let spot = self.spot_mut(stone);
            spot.head = head;
            stone = spot.next;
        }
        let chain = self.spot_mut(head);
        chain.liberties = chain.liberties.wrapping_add(liberties);
        chain.size += size;
        self.spot_mut(lesser).next = std::mem::replace(&mut chain.next, next);
        head
    }

    /// Empties a chain that has no liberty, and returns its size.
    #[inline]
    fn remove_chain(
        &mut self,
        color: Color,
        first: Point,
        on_removed: &mut impl FnMut(Point),
    ) -> u16 {
        let size = self.chain(first).size;
        let mut stone = first;
        for _ in 0..size {
            let spot = self.spot_mut(stone);
            (spot.head, spot.liberties) = (stone, 0);
            stone = spot.next;
        }
        for _ in 0..size {
            self.hash ^= stone_key(color, stone);
            self.set_cell(stone, Cell::Empty);
            self.add_to_neighbors(stone, term(stone));
            on_removed(stone);
            stone = self.spot(stone).next;
        }
        size
    }
}
