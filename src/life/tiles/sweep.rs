//! One generation of a list of tiles: the loop in which the tile engine spends its time.

use std::marker::PhantomData;
use std::mem::replace;
use std::ops::Range;

use crate::life::block::Block;
use crate::life::kernel::{self, Lanes, Logic, Task};

/// Where a tile changed. Each field has a bit for every four rows.
#[derive(Clone, Copy, Default)]
pub struct Change {
    rows: u8,
    /// The rows that changed within the margin of the left edge, and of the right.
    left: u8,
    right: u8,
    /// How many bits of each field lie within the margin of the top, and of the bottom.
    depth: u8,
}

impl Change {
    #[inline(always)]
    fn from_lanes<V: Lanes>(differing: V, margin: u32) -> Change {
        Change {
            rows: differing.occupied(),
            left: (differing & V::splat(u32::MAX >> (32 - margin))).occupied(),
            right: (differing & V::splat(u32::MAX << (32 - margin))).occupied(),
            depth: (margin / 4) as u8,
        }
    }

    pub fn of(differing: &Block, margin: u32) -> Change {
        let [a, b, c, d] = differing.0.each_ref().map(kernel::Portable::load);
        Change::from_lanes(a | b | c | d, margin)
    }

    pub fn is_some(self) -> bool {
        self.rows != 0
    }

    /// A bit for each neighbour within the margin of the change, in the order of a tile's links.
    #[inline]
    pub fn directions(self) -> u8 {
        let (top, bottom) = (0xff_u64 >> (8 - self.depth), 0xff_u64 << (8 - self.depth) & 0xff);
        // Byte d has the rows that count for direction d. Its top bit is set if there are any,
        // and the multiplication gathers those eight bits.
        let [rows, left, right] = [self.rows, self.left, self.right].map(u64::from);
        let sides = left | rows << 8 | right << 16;
        let reached = (sides & (top * 0x01_0101))
            | left << 24
            | right << 32
            | (sides & (bottom * 0x01_0101)) << 40;
        const LOW: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        let any = (((reached & LOW) + LOW) | reached) & !LOW;
        (any.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
    }
}

/// The pointers let several threads each write their own part of one plane.
pub struct Sweep<'a> {
    from: *const Block,
    to: *mut Block,
    links: *const [u32; 8],
    tiles: *const u32,
    count: usize,
    /// The margin, and where to note each tile's change.
    watch: Option<(u32, *mut Change)>,
    borrows: PhantomData<&'a mut Block>,
}

impl<'a> Sweep<'a> {
    /// # Safety
    /// `tiles` and `links` must hold only indices of both planes and of `links`, and no tile may
    /// be listed twice.
    pub unsafe fn new(
        from: &'a [Block],
        to: &'a mut [Block],
        links: &'a [[u32; 8]],
        tiles: &'a [u32],
        watch: Option<(u32, &'a mut [Change])>,
    ) -> Sweep<'a> {
        Sweep {
            from: from.as_ptr(),
            to: to.as_mut_ptr(),
            links: links.as_ptr(),
            tiles: tiles.as_ptr(),
            count: tiles.len(),
            watch: watch.map(|(margin, changes)| (margin, changes[..tiles.len()].as_mut_ptr())),
            borrows: PhantomData,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Part of the list, with a lifetime that the caller answers for.
    ///
    /// # Safety
    /// A part must be run within `'a`, and parts that are run must not overlap.
    pub unsafe fn part<'b>(&self, range: Range<usize>) -> Sweep<'b> {
        assert!(range.end <= self.count);
        Sweep {
            from: self.from,
            to: self.to,
            links: self.links,
            tiles: self.tiles.wrapping_add(range.start),
            count: range.len(),
            watch: self.watch.map(|(margin, changes)| (margin, changes.wrapping_add(range.start))),
            borrows: PhantomData,
        }
    }

    /// The tile at a position of the list, or the last one, among its neighbours in reading order.
    #[inline(always)]
    fn around(&self, position: usize) -> [usize; 9] {
        // SAFETY: `run` leaves an empty list alone, and `new` was promised valid indices.
        let (tile, [nw, n, ne, w, e, sw, s, se]) = unsafe {
            let tile = *self.tiles.add(position.min(self.count - 1)) as usize;
            (tile, &*self.links.add(tile))
        };
        macro_rules! widened {
            ($($tile:expr),*) => { [$($tile as usize),*] };
        }
        widened![*nw, *n, *ne, *w, tile, *e, *sw, *s, *se]
    }

    /// Steps the middle one of nine tiles, and returns the lanes in which it changed.
    #[inline(always)]
    fn step<V: Lanes>(&self, logic: &impl Logic, tiles: [usize; 9]) -> V {
        // SAFETY: `new` was promised valid indices, and that nobody else writes this tile; and
        // the plane that is read is not the one that is written.
        let (around, target) = unsafe {
            macro_rules! blocks {
                ($($i:expr),*) => { [$(&*self.from.add(tiles[$i])),*] };
            }
            (blocks![0, 1, 2, 3, 4, 5, 6, 7, 8], &mut *self.to.add(tiles[4]))
        };
        let next = kernel::step_block::<V>(logic, around);
        let mut differing = V::splat(0);
        for (vector, next) in target.0.iter_mut().zip(next) {
            differing = differing | (V::load(vector) ^ next);
            *vector = next.store();
        }
        differing
    }
}

impl Task for Sweep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Lanes>(self, logic: &impl Logic) {
        if self.count == 0 {
            return;
        }
        // Links are read one tile ahead, so that the vector units never wait for an address.
        let mut upcoming = self.around(0);
        let Some((margin, changes)) = self.watch else {
            for position in 0..self.count {
                self.step::<V>(logic, replace(&mut upcoming, self.around(position + 1)));
            }
            return;
        };
        for position in 0..self.count {
            let differing =
                self.step::<V>(logic, replace(&mut upcoming, self.around(position + 1)));
            let change = Change::from_lanes(differing, margin);
            // SAFETY: `new` checked that there is a change for each tile of the list.
            unsafe { changes.add(position).write(change) };
        }
    }
}
