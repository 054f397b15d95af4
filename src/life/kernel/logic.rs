//! Rules as bit-sliced logic: each operation decides one bit for 256 cells at once.

use std::mem::MaybeUninit;

use super::lanes::Lanes;
use crate::life::block::bits;
use crate::life::rule::{CENTRE, ENTRIES, Table};

/// A row of cells with what the rows above and below need from it. A rule reads some of the
/// fields, and the compiler drops the work of the others.
#[derive(Clone, Copy)]
pub struct Row<V> {
    west: V,
    centre: V,
    east: V,
    /// The two bits of west + centre + east.
    ones: V,
    twos: V,
}

/// Applies one vector method to each field of some rows.
macro_rules! each_field {
    ($row:ident.$method:ident($($other:ident)?)) => {
        Row {
            west: $row.west.$method($($other.west)?),
            centre: $row.centre.$method($($other.centre)?),
            east: $row.east.$method($($other.east)?),
            ones: $row.ones.$method($($other.ones)?),
            twos: $row.twos.$method($($other.twos)?),
        }
    };
}

impl<V: Lanes> Row<V> {
    #[inline(always)]
    pub fn new(west: V, centre: V, east: V) -> Row<V> {
        let (ones, twos) = add(west, east, centre);
        Row { west, centre, east, ones, twos }
    }

    /// The rows above a block's first vector, from its last vector and the last lane of `rim`.
    #[inline(always)]
    pub fn wrapped_above(self, rim: Row<V>) -> Row<V> {
        let rows = each_field!(self.with_last(rim));
        each_field!(rows.rotate_forward())
    }

    /// The rows below a block's last vector, from its first vector and the first lane of `rim`.
    #[inline(always)]
    pub fn wrapped_below(self, rim: Row<V>) -> Row<V> {
        let rows = each_field!(self.with_first(rim));
        each_field!(rows.rotate_back())
    }
}

/// A full adder: the sum's bit and the carry.
#[inline(always)]
fn add<V: Lanes>(a: V, b: V, c: V) -> (V, V) {
    ((a ^ b) ^ c, (a & b) | ((a ^ b) & c))
}

/// The number of neighbours, as its lowest bit and four bits that are each worth two.
#[inline(always)]
fn neighbours<V: Lanes>(above: &Row<V>, row: &Row<V>, below: &Row<V>) -> (V, [V; 4]) {
    let (ones, carry) = add(above.ones, below.ones, row.west ^ row.east);
    (ones, [above.twos, below.twos, row.west & row.east, carry])
}

/// The four bits of the number of neighbours.
#[inline(always)]
fn count<V: Lanes>(above: &Row<V>, row: &Row<V>, below: &Row<V>) -> [V; 4] {
    let (ones, [a, b, c, d]) = neighbours(above, row, below);
    [ones, (a ^ b) ^ (c ^ d), (a & b) ^ (c & d) ^ ((a ^ b) & (c ^ d)), (a & b) & (c & d)]
}

pub trait Logic {
    /// The next state of the middle four of six consecutive rows.
    fn next<V: Lanes>(&self, rows: &[Row<V>; 6]) -> [V; 4];
}

/// Conway's rule: exactly one of the twos, and either the one or the cell itself.
pub struct Life;

impl Logic for Life {
    #[inline(always)]
    fn next<V: Lanes>(&self, rows: &[Row<V>; 6]) -> [V; 4] {
        let mut next = [V::splat(0); 4];
        for i in 0..4 {
            let (ones, [a, b, c, d]) = neighbours(&rows[i], &rows[i + 1], &rows[i + 2]);
            let one_or_three = (a ^ b) ^ (c ^ d);
            let from_one_pair = (a | b) ^ (c | d);
            next[i] = one_or_three & from_one_pair & (ones | rows[i + 1].centre);
        }
        next
    }
}

/// Any B/S rule, as a polynomial modulo 2 in the cell and the four bits of its count.
#[derive(Clone)]
pub struct Totalistic {
    /// All ones or all zeros. Bit 0 of an index stands for the cell, and the others for the count.
    coefficients: [u32; 18],
}

impl Totalistic {
    pub fn new(totals: [[bool; 9]; 2]) -> Totalistic {
        let coefficient = |term: usize| {
            let values = (0..=term).filter(|part| part & term == *part);
            if values.filter(|part| totals[part & 1][part >> 1]).count() % 2 == 1 {
                u32::MAX
            } else {
                0
            }
        };
        Totalistic { coefficients: std::array::from_fn(coefficient) }
    }

    /// The two terms that multiply a given product of the count's bits.
    #[inline(always)]
    fn pair<V: Lanes>(&self, bits: usize, cell: V) -> V {
        V::splat(self.coefficients[2 * bits]) ^ (cell & V::splat(self.coefficients[2 * bits + 1]))
    }

    #[inline(always)]
    fn quartet<V: Lanes>(&self, bits: usize, cell: V, ones: V) -> V {
        self.pair(bits, cell) ^ (ones & self.pair(bits + 1, cell))
    }

    #[inline(always)]
    fn decide<V: Lanes>(&self, cell: V, [ones, twos, fours, eights]: [V; 4]) -> V {
        let low = self.quartet(0, cell, ones) ^ (twos & self.quartet(2, cell, ones));
        let high = self.quartet(4, cell, ones) ^ (twos & self.quartet(6, cell, ones));
        low ^ (fours & high) ^ (eights & self.pair(8, cell))
    }
}

impl Logic for Totalistic {
    #[inline(always)]
    fn next<V: Lanes>(&self, rows: &[Row<V>; 6]) -> [V; 4] {
        let mut next = [V::splat(0); 4];
        for i in 0..4 {
            next[i] = self.decide(rows[i + 1].centre, count(&rows[i], &rows[i + 1], &rows[i + 2]));
        }
        next
    }
}

/// A rule that is B/S but for a few arrangements of neighbours, whose results are then flipped.
#[derive(Clone)]
pub struct Patched {
    base: Totalistic,
    patches: Vec<Patch>,
}

/// The exceptions for one state of the cell and one count, from 1 to 7.
#[derive(Clone)]
struct Patch {
    /// For the cell and the count's three low bits: all ones where the bit has to be 0.
    unless: [u32; 4],
    /// Once the count is known, an arrangement is told by its live neighbours or by its dead ones,
    /// whichever are fewer. This is all ones if it is the dead.
    dead: u32,
    /// Those neighbours, as indices of `columns`, repeated to make four.
    arrangements: Vec<[u8; 4]>,
}

impl Patched {
    pub fn new(table: &Table) -> Patched {
        let (mut totals, mut patches) = ([[false; 9]; 2], Vec::new());
        let ones_if = |condition: bool| if condition { u32::MAX } else { 0 };
        for (cell, count) in (0..2).flat_map(|cell| (0..9).map(move |count| (cell, count))) {
            let class = (0..ENTRIES).filter(|i| {
                i & CENTRE == cell * CENTRE && (i & !CENTRE).count_ones() as usize == count
            });
            let (alive, dead): (Vec<usize>, Vec<usize>) = class.partition(|&i| table[i]);
            totals[cell][count] = alive.len() > dead.len();
            let telling = |i: usize| {
                let neighbours: Vec<_> =
                    bits(((if count > 4 { !i } else { i }) & (ENTRIES - 1) & !CENTRE) as u32)
                        .collect();
                std::array::from_fn(|n| neighbours[n % neighbours.len()])
                    .map(|bit| column_index(bit) as u8)
            };
            let arrangements: Vec<_> =
                (if totals[cell][count] { dead } else { alive }).into_iter().map(telling).collect();
            if !arrangements.is_empty() {
                let unless = [cell, count & 1, count & 2, count & 4].map(|bit| ones_if(bit == 0));
                patches.push(Patch { unless, dead: ones_if(count > 4), arrangements });
            }
        }
        Patched { base: Totalistic::new(totals), patches }
    }

    /// In the time of a diagram's nodes.
    pub fn cost(&self) -> usize {
        8 + self.patches.iter().map(|patch| 2 + patch.arrangements.len() * 3 / 2).sum::<usize>()
    }
}

impl Logic for Patched {
    #[inline(always)]
    fn next<V: Lanes>(&self, rows: &[Row<V>; 6]) -> [V; 4] {
        let (mut next, mut facts) = ([V::splat(0); 4], [[V::splat(0); 4]; 4]);
        for i in 0..4 {
            let (cell, count) = (rows[i + 1].centre, count(&rows[i], &rows[i + 1], &rows[i + 2]));
            (next[i], facts[i]) =
                (self.base.decide(cell, count), [cell, count[0], count[1], count[2]]);
        }
        let cells = columns(rows);
        for patch in &self.patches {
            let (mut found, dead) = ([V::splat(0); 4], V::splat(patch.dead));
            for arrangement in &patch.arrangements {
                let mut all = [V::splat(u32::MAX); 4];
                for &neighbour in arrangement {
                    for (all, &cells) in all.iter_mut().zip(&cells[neighbour.into()..][..4]) {
                        *all = *all & (cells ^ dead);
                    }
                }
                for (found, all) in found.iter_mut().zip(all) {
                    *found = *found | all;
                }
            }
            for i in 0..4 {
                for (fact, unless) in facts[i].into_iter().zip(patch.unless) {
                    found[i] = found[i] & (fact ^ V::splat(unless));
                }
                next[i] = next[i] ^ found[i];
            }
        }
        next
    }
}

/// Six rows' western cells, then their own, then their eastern. Four in a row are one cell of the
/// neighbourhood for each of the middle rows.
#[inline(always)]
fn columns<V: Lanes>(rows: &[Row<V>; 6]) -> [V; 18] {
    let mut cells = [V::splat(0); 18];
    for (i, row) in rows.iter().enumerate() {
        (cells[i], cells[6 + i], cells[12 + i]) = (row.west, row.centre, row.east);
    }
    cells
}

/// Where a bit of the neighbourhood starts in `columns`.
#[inline(always)]
fn column_index(bit: usize) -> usize {
    bit % 3 * 6 + bit / 3
}

/// Any rule at all, as a reduced binary decision diagram that is evaluated from the bottom up.
#[derive(Clone)]
pub struct Diagram {
    /// For each cell of the neighbourhood, the nodes that choose by it between two earlier values.
    /// Values 0 and 1 are the constants, and each node adds the next; there are at most 141.
    layers: Vec<(usize, Vec<[u8; 2]>)>,
    root: u8,
}

impl Diagram {
    /// Starts from the order of the table's own bits, and swaps cells while that saves nodes.
    pub fn new(table: &Table) -> Diagram {
        let mut order = [0, 1, 2, 3, 4, 5, 6, 7, 8];
        let mut best = Diagram::ordered(table, order);
        for (i, j) in (0..9).flat_map(|i| (0..i).map(move |j| (i, j))) {
            order.swap(i, j);
            let diagram = Diagram::ordered(table, order);
            if diagram.root < best.root {
                best = diagram;
            } else {
                order.swap(i, j);
            }
        }
        best
    }

    pub fn cost(&self) -> usize {
        self.root.into()
    }

    fn ordered(table: &Table, order: [usize; 9]) -> Diagram {
        let mut entries = vec![0];
        for cell in order {
            entries.extend_from_within(..);
            let half = entries.len() / 2;
            entries[half..].iter_mut().for_each(|entry| *entry |= 1 << cell);
        }
        debug_assert_eq!(entries.len(), ENTRIES);
        let mut values: Vec<u8> =
            entries.into_iter().map(|entry: usize| table[entry].into()).collect();
        let mut count = 2;
        let layers = order.map(|cell| {
            let mut nodes = Vec::new();
            let mut choose = |&pair: &[u8; 2]| {
                if pair[0] == pair[1] {
                    return pair[0];
                }
                let known = nodes.iter().position(|&node| node == pair);
                nodes.extend(known.is_none().then_some(pair));
                count + known.unwrap_or(nodes.len() - 1) as u8
            };
            values = values.as_chunks().0.iter().map(&mut choose).collect();
            count += nodes.len() as u8;
            (cell, nodes)
        });
        Diagram { layers: layers.into(), root: values[0] }
    }
}

impl Logic for Diagram {
    #[inline(always)]
    fn next<V: Lanes>(&self, rows: &[Row<V>; 6]) -> [V; 4] {
        let cells = columns(rows);
        let mut values = [const { MaybeUninit::<[V; 4]>::uninit() }; 256];
        values[0].write([V::splat(0); 4]);
        values[1].write([V::splat(u32::MAX); 4]);
        let mut count = 2_u8;
        for (cell, nodes) in &self.layers {
            let column = &cells[column_index(*cell)..];
            let cell = [column[0], column[1], column[2], column[3]];
            for &[dead, alive] in nodes {
                // SAFETY: `ordered` lets a node refer only to the values before its own.
                let (mut value, alive) = unsafe {
                    (
                        values[usize::from(dead)].assume_init(),
                        values[usize::from(alive)].assume_init(),
                    )
                };
                for i in 0..4 {
                    value[i] = value[i] ^ (cell[i] & (value[i] ^ alive[i]));
                }
                values[usize::from(count)].write(value);
                count += 1;
            }
        }
        // SAFETY: the root is a constant or one of the nodes, which have all been written.
        unsafe { values[usize::from(self.root)].assume_init() }
    }
}
