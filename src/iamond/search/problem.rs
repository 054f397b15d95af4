//! An exact-cover problem with multiplicities.

use std::ops::Range;
use std::sync::OnceLock;

/// Stands for a neighbour that is not there.
pub const NO_CELL: u32 = u32::MAX;

/// Some of the bits of one cell.
#[derive(Clone, Copy)]
pub struct Spot(u32);

impl Spot {
    pub fn new(cell: u32, bits: u8) -> Self {
        Self(cell << 8 | u32::from(bits))
    }

    pub fn cell(self) -> usize {
        (self.0 >> 8) as usize
    }

    pub fn bits(self) -> u8 {
        self.0 as u8
    }
}

/// A class of rows, of which an answer has from `min` to `max`.
#[derive(Clone, Copy)]
pub struct Kind {
    pub min: u32,
    pub max: u32,
    /// How many bits each of its rows covers.
    pub size: u32,
    /// A hole is not a piece: it adds nothing to the depth and is not counted as a node.
    pub is_hole: bool,
}

/// An answer is a set of rows that covers every bit of every cell once, with the right number of
/// each kind. Rows are numbered in the order of their first cells.
pub struct Problem {
    pub cells: Vec<u8>,
    pub kinds: Vec<Kind>,
    /// The neighbours of each cell.
    pub near: Vec<[u32; 3]>,
    /// Every connected part of every row covers a multiple of this many bits.
    pub unit: u32,
    /// Rows that every answer has, and that the search takes first.
    pub given: Vec<u32>,
    kind_of_row: Vec<u32>,
    spots: Vec<Spot>,
    row_starts: Vec<u32>,
    first_rows: Vec<u32>,
    covering: OnceLock<Vec<Vec<u32>>>,
}

impl Problem {
    pub fn new(cells: Vec<u8>) -> Self {
        Self {
            cells,
            kinds: Vec::new(),
            near: Vec::new(),
            unit: 1,
            given: Vec::new(),
            kind_of_row: Vec::new(),
            spots: Vec::new(),
            row_starts: vec![0],
            first_rows: vec![0],
            covering: OnceLock::new(),
        }
    }

    /// Adds a row that starts at the current cell, with its spots in order.
    pub fn add_row(&mut self, kind: u32, spots: &[Spot]) {
        self.kind_of_row.push(kind);
        self.spots.extend_from_slice(spots);
        self.row_starts.push(self.spots.len() as u32);
    }

    /// Moves on to the rows of the next cell.
    pub fn end_cell(&mut self) {
        self.first_rows.push(self.kind_of_row.len() as u32);
    }

    pub fn spot_count(&self) -> usize {
        self.spots.len()
    }

    pub fn rows(&self) -> Range<u32> {
        0..self.kind_of_row.len() as u32
    }

    /// The given rows, and those that do not overlap them.
    pub fn open_rows(&self) -> impl Iterator<Item = u32> {
        let mut taken = vec![0; self.cells.len()];
        self.given
            .iter()
            .flat_map(|&row| self.spots(row))
            .for_each(|spot| taken[spot.cell()] |= spot.bits());
        let mut given = self.given.clone();
        given.sort_unstable();
        self.rows().filter(move |&row| {
            given.is_empty()
                || self.spots(row).iter().all(|spot| taken[spot.cell()] & spot.bits() == 0)
                || given.binary_search(&row).is_ok()
        })
    }

    /// The rows whose first cell this is.
    pub fn rows_from(&self, cell: usize) -> Range<u32> {
        self.first_rows[cell]..self.first_rows[cell + 1]
    }

    pub fn rows_covering(&self, cell: usize) -> &[u32] {
        &self.covering.get_or_init(|| {
            let mut lists = vec![Vec::new(); self.cells.len()];
            self.rows().for_each(|row| {
                self.spots(row).iter().for_each(|spot| lists[spot.cell()].push(row))
            });
            lists
        })[cell]
    }

    #[inline]
    pub fn kind_of(&self, row: u32) -> usize {
        self.kind_of_row[row as usize] as usize
    }

    #[inline]
    pub fn spots(&self, row: u32) -> &[Spot] {
        &self.spots
            [self.row_starts[row as usize] as usize..self.row_starts[row as usize + 1] as usize]
    }

    /// Whether the bits of a cell ever need telling apart.
    pub fn has_parts(&self) -> bool {
        let whole = self.cells[0];
        self.cells.iter().any(|&bits| bits != whole)
            || self.spots.iter().any(|spot| spot.bits() != whole)
    }
}
