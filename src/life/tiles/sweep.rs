//! Stepping a list of tiles: the loop in which the tile engine spends its time.

use std::hint::{black_box, select_unpredictable};
use std::marker::PhantomData;
use std::mem::{replace, swap};
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::Links;
use super::change::{Change, ITSELF, Margin};
use crate::life::block::Block;
use crate::life::kernel::{self, Lanes, Logic, Task};

/// What the last generation of an epoch has to note.
pub struct Watch<'a> {
    pub margin: Margin,
    /// For each position of the list.
    pub changes: &'a mut [Change],
    /// For each tile: set if a change reaches it.
    pub is_wanted: &'a mut [bool],
}

/// The pointers let several threads each write their own part of one plane.
pub struct Sweep<'a> {
    from: *mut Block,
    to: *mut Block,
    links: *const Links,
    tiles: *const u32,
    count: usize,
    /// At least one. The planes change places after each.
    generations: u32,
    watch: Option<(Margin, *mut Change, *mut bool)>,
    borrows: PhantomData<&'a mut Block>,
}

impl<'a> Sweep<'a> {
    /// # Safety
    /// `tiles` and `links` must hold only indices of both planes, of `links` and of `is_wanted`, and
    /// no tile may be listed twice.
    pub unsafe fn new(
        [from, to]: [&'a mut [Block]; 2],
        links: &'a [Links],
        tiles: &'a [u32],
        generations: u32,
        watch: Option<Watch<'a>>,
    ) -> Sweep<'a> {
        Sweep {
            from: from.as_mut_ptr(),
            to: to.as_mut_ptr(),
            links: links.as_ptr(),
            tiles: tiles.as_ptr(),
            count: tiles.len(),
            generations,
            watch: watch.map(|Watch { margin, changes, is_wanted }| {
                (margin, changes[..tiles.len()].as_mut_ptr(), is_wanted.as_mut_ptr())
            }),
            borrows: PhantomData,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Part of the list, for one generation, with a lifetime that the caller answers for.
    ///
    /// # Safety
    /// A part must be run within `'a`, and parts that are run must not overlap.
    pub unsafe fn part<'b>(&self, range: Range<usize>) -> Sweep<'b> {
        assert!(range.end <= self.count && self.generations == 1);
        Sweep {
            tiles: self.tiles.wrapping_add(range.start),
            count: range.len(),
            watch: self.watch.map(|(margin, changes, is_wanted)| {
                (margin, changes.wrapping_add(range.start), is_wanted)
            }),
            borrows: PhantomData,
            ..*self
        }
    }

    /// The tile at a position of the list, or the last one, among its neighbours.
    #[inline(always)]
    fn around(&self, position: usize) -> [usize; 9] {
        // SAFETY: `run` leaves an empty list alone, and `new` was promised valid indices.
        unsafe {
            let tile = *self.tiles.add(position.min(self.count - 1)) as usize;
            // Plain reads would be merged into one vector, and taking that apart is slow.
            let links = self.links.add(tile).cast::<u32>();
            let link = |direction| links.add(direction).read_volatile() as usize;
            [link(0), link(1), link(2), link(3), tile, link(4), link(5), link(6), link(7)]
        }
    }

    /// The next generation of the middle one of nine tiles, and the block that it is to replace.
    #[inline(always)]
    fn step<V: Lanes>(&mut self, logic: &impl Logic, tiles: [usize; 9]) -> ([V; 4], &mut Block) {
        // SAFETY: `new` was promised valid indices, and that nobody else writes this tile; and
        // the plane that is read is not the one that is written.
        let (around, target) = unsafe {
            macro_rules! blocks {
                ($($i:expr),*) => { [$(&*self.from.add(tiles[$i])),*] };
            }
            (blocks![0, 1, 2, 3, 4, 5, 6, 7, 8], &mut *self.to.add(tiles[ITSELF]))
        };
        (kernel::step_block::<V>(logic, &around), target)
    }
    /// Steps the list once. Each call is compiled apart, so one that does not watch pays nothing for it.
    #[inline(always)]
    fn generation<V: Lanes>(&mut self, logic: &impl Logic, watch: Option<(Margin, *mut Change)>) {
        // Links are read one tile ahead, so that the vector units never wait for an address.
        let mut upcoming = self.around(0);
        for position in 0..self.count {
            let tiles = replace(&mut upcoming, self.around(position + 1));
            let (next, target) = self.step::<V>(logic, tiles);
            let differing = kernel::overwrite(target.0.each_mut(), next);
            if let Some((margin, changes)) = watch {
                // SAFETY: `new` checked that there is a change for each position of the list.
                unsafe { changes.add(position).write(margin.around_lanes(differing)) };
            }
        }
        swap(&mut self.from, &mut self.to);
    }

    /// Sets the flags of the tiles that the changes reach. Which those are cannot be foreseen, so
    /// there is a store for each of the nine in any case.
    #[inline(never)]
    fn mark(&self, changes: *const Change, is_wanted: *mut bool) {
        // If the compiler saw that nobody reads this, it would put branches around the stores to it.
        let mut unreached = false;
        let unreached = black_box(&raw mut unreached);
        for position in 0..self.count {
            // SAFETY: `new` checked that there is a change for each position of the list.
            let change = unsafe { changes.add(position).read() };
            for (i, tile) in self.around(position).into_iter().enumerate() {
                let flag = select_unpredictable(
                    change.reaches(i),
                    is_wanted.wrapping_add(tile),
                    unreached,
                );
                // SAFETY: `new` was promised valid indices, and all threads write the flags so.
                unsafe { AtomicBool::from_ptr(flag) }.store(true, Relaxed);
            }
        }
    }
}

impl Task for Sweep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Lanes>(mut self, logic: &impl Logic) {
        if self.count == 0 {
            return;
        }
        for _ in u32::from(self.watch.is_some())..self.generations {
            self.generation::<V>(logic, None);
        }
        if let Some((margin, changes, is_wanted)) = self.watch {
            self.generation::<V>(logic, Some((margin, changes)));
            self.mark(changes, is_wanted);
        }
    }
}
