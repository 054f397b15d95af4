//! Stepping a list of tiles: the loop in which the sparse engine spends its time.
//!
//! Where a tile is followed in the list by the one below it, they share some of the work.

use std::hint::{black_box, select_unpredictable};
use std::marker::PhantomData;
use std::mem::swap;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use parking_lot::Mutex;

use super::change::{Change, Margin};
use super::workers::Workers;
use crate::life::cells::block::Block;
use crate::life::engine::kernel::{self, Circuit, Column, Lanes, Logic, Task};

/// A tile's neighbours in reading order; 0 where there is none.
pub type Links = [u32; 8];

const SOUTH: usize = 6;

/// How many tiles a thread takes at a time.
const TILES_PER_PART: usize = 128;

/// What the last generation of an epoch has to note.
pub struct Watch<'a> {
    pub margin: Margin,
    /// For each position of the list.
    pub changes: &'a mut [Change],
    /// For each tile: set if a change reaches it.
    pub is_wanted: &'a mut [bool],
}

/// The positions in the list that one thread steps for several generations.
pub struct Strip {
    pub own: Range<usize>,
    /// The positions of its copies of the awake tiles on either side. Their changes are not noted.
    pub ghosts: Range<usize>,
}

/// A `Watch` whose lists several threads can write.
#[derive(Clone, Copy)]
struct SharedWatch {
    margin: Margin,
    changes: *mut Change,
    is_wanted: *mut bool,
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
    watch: Option<SharedWatch>,
    borrows: PhantomData<&'a mut Block>,
}

// SAFETY: a shared sweep can write only through `part`, whose caller keeps the parts apart.
unsafe impl Sync for Sweep<'_> {}

impl<'a> Sweep<'a> {
    /// # Safety
    /// `tiles` and `links` must hold only indices of both planes, of `links` and of `is_wanted`,
    /// and no tile may be listed twice.
    pub unsafe fn new(
        [from, to]: [&'a mut [Block]; 2],
        links: &'a [Links],
        tiles: &'a [u32],
        generations: u32,
        watch: Option<Watch<'a>>,
    ) -> Sweep<'a> {
        debug_assert!(generations > 0 && from.len() == links.len() && to.len() == links.len());
        Sweep {
            from: from.as_mut_ptr(),
            to: to.as_mut_ptr(),
            links: links.as_ptr(),
            tiles: tiles.as_ptr(),
            count: tiles.len(),
            generations,
            watch: watch.map(|Watch { margin, changes, is_wanted }| SharedWatch {
                margin,
                changes: changes[..tiles.len()].as_mut_ptr(),
                is_wanted: is_wanted.as_mut_ptr(),
            }),
            borrows: PhantomData,
        }
    }

    /// Runs a sweep of one generation on several threads.
    pub fn run_shared(self, circuit: &Circuit, workers: &Workers) {
        workers.run(self.count.div_ceil(TILES_PER_PART), &|part| {
            let positions = part * TILES_PER_PART..self.count.min((part + 1) * TILES_PER_PART);
            // SAFETY: each part is asked for once, and no two have a position in common.
            circuit.run(unsafe { self.part(positions) });
        });
    }

    /// Runs each strip through all the generations, with the circuits in turn. Returns the seconds that
    /// each took.
    ///
    /// # Safety
    /// The strips must not overlap, and no tile of one may have a link to a tile of another.
    pub unsafe fn run_in_strips(
        self,
        circuits: [&Circuit; 2],
        strips: &[Strip],
        workers: &Workers,
    ) -> Vec<f64> {
        let seconds = Mutex::new(vec![0.0; strips.len()]);
        workers.run(strips.len(), &|number| {
            let (Strip { own, ghosts }, began) = (&strips[number], Instant::now());
            let whole = &self;
            let mut sweep = Sweep { generations: 1, watch: None, borrows: PhantomData, ..*whole };
            for (left, circuit) in (0..whole.generations).rev().zip(circuits.iter().cycle()) {
                // SAFETY: each strip is asked for once, and reads nothing that another writes.
                unsafe {
                    circuit.run(sweep.part(ghosts.clone()));
                    sweep.watch = whole.watch.filter(|_| left == 0);
                    circuit.run(sweep.part(own.clone()));
                }
                swap(&mut sweep.from, &mut sweep.to);
            }
            seconds.lock()[number] = began.elapsed().as_secs_f64();
        });
        seconds.into_inner()
    }

    /// Part of the list, for one generation.
    ///
    /// # Safety
    /// Parts that are run must not overlap.
    unsafe fn part(&self, positions: Range<usize>) -> Sweep<'_> {
        assert!(positions.end <= self.count && self.generations == 1);
        Sweep {
            tiles: self.tiles.wrapping_add(positions.start),
            count: positions.len(),
            watch: self.watch.map(|watch| SharedWatch {
                changes: watch.changes.wrapping_add(positions.start),
                ..watch
            }),
            borrows: PhantomData,
            ..*self
        }
    }

    /// Steps the list once. Each call is compiled apart, so one that does not watch pays nothing
    /// for it.
    ///
    /// # Safety
    /// `watch` must be this sweep's own or none.
    #[inline(always)]
    unsafe fn generation<V: Lanes>(&mut self, logic: &impl Logic, watch: Option<SharedWatch>) {
        // As fields, these would be read again after each store.
        let Sweep { from, to, links, tiles, count, .. } = *self;
        // SAFETY: positions are within the list, and `new` checked that each has a change. It was
        // promised valid indices, and that nobody else writes these tiles; and the plane that is
        // read is not the one that is written.
        unsafe {
            macro_rules! beside {
                ($tile:expr, $link:expr) => {
                    &*from.add(link(links, $tile, $link))
                };
            }
            let mut position = 0;
            while position < count {
                let mut tile = tiles.add(position).read() as usize;
                let mut column = Column::<V>::new(
                    [beside!(tile, 0), beside!(tile, 1), beside!(tile, 2)],
                    [beside!(tile, 3), &*from.add(tile), beside!(tile, 4)],
                );
                loop {
                    let south = link(links, tile, SOUTH);
                    let blocks = [beside!(tile, 5), &*from.add(south), beside!(tile, 7)];
                    let next = column.step(logic, blocks);
                    let differing = kernel::overwrite((*to.add(tile)).0.each_mut(), next);
                    if let Some(watch) = watch {
                        watch.changes.add(position).write(watch.margin.around_lanes(differing));
                    }
                    (position, tile) = (position + 1, south);
                    if position == count || tiles.add(position).read() as usize != south {
                        break;
                    }
                }
            }
        }
        swap(&mut self.from, &mut self.to);
    }

    /// Sets the flags of the tiles that the changes reach. Which those are cannot be foreseen, so
    /// there is a store for each of the nine in any case.
    ///
    /// # Safety
    /// `watch` must be this sweep's own.
    #[inline(never)]
    unsafe fn mark(&self, watch: SharedWatch) {
        // If the compiler saw that nobody reads this, it would put branches around its stores.
        let mut unreached = false;
        let unreached = black_box(&raw mut unreached);
        let Sweep { links, tiles, count, .. } = *self;
        for position in 0..count {
            // SAFETY: the position is within the list, and `new` checked that it has a change and
            // was promised valid indices.
            let (change, around) = unsafe {
                let tile = tiles.add(position).read() as usize;
                let at = |number| link(links, tile, number);
                let around = [at(0), at(1), at(2), at(3), tile, at(4), at(5), at(6), at(7)];
                (watch.changes.add(position).read(), around)
            };
            for (i, tile) in around.into_iter().enumerate() {
                let wanted = watch.is_wanted.wrapping_add(tile);
                let flag = select_unpredictable(change.reaches(i), wanted, unreached);
                // SAFETY: `new` was promised valid indices, and all threads write the flags so.
                unsafe { AtomicBool::from_ptr(flag) }.store(true, Relaxed);
            }
        }
    }
}

/// One of a tile's eight links.
///
/// # Safety
/// The tile must be an index of `links`.
#[inline(always)]
unsafe fn link(links: *const Links, tile: usize, number: usize) -> usize {
    // Plain reads would be merged into one vector, and taking that apart is slow.
    // SAFETY: the caller has promised that the tile has links.
    unsafe { (&raw const (*links.add(tile))[number]).read_volatile() as usize }
}

impl Task for Sweep<'_> {
    type Output = ();
    const HAS_CELLS_IN_ROWS: bool = true;

    #[inline(always)]
    fn run<V: Lanes>(mut self, logic: &impl Logic) {
        // SAFETY: the watch is this sweep's own.
        unsafe {
            for _ in u32::from(self.watch.is_some())..self.generations {
                self.generation::<V>(logic, None);
            }
            if let Some(watch) = self.watch {
                self.generation::<V>(logic, Some(watch));
                self.mark(watch);
            }
        }
    }
}
