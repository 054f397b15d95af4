//! The table of tiles: reading it, editing it and stepping it.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::change::{Change, Margin};
use super::strips::Strips;
use super::sweep::{Links, Sweep, Watch};
use super::workers::Workers;
use crate::life::engine::kernel::Circuit;
use crate::life::engine::run::{Resources, later};

use crate::job::stop;
use crate::life::cells::block::{Block, LEVEL, Place, SetOp};
use crate::life::cells::block_map::{self, BlockMap};
use crate::life::cells::geometry::Rect;
use crate::life::cells::limit;
use crate::life::engine::trace::Trace;
use crate::life::rule::Rule;

/// Margins are multiples of the four rows that share a lane, and reach no farther than one tile.
pub const MIN_EPOCH: u32 = 4;

/// From this many tiles on, they are stepped a column at a time. Then a tile shares its sums with
/// the next, its neighbours are in the cache, and threads have few tiles in common.
pub const MANY: usize = 1024;

/// The order of tiles in their columns.
pub fn by_columns(place: Place) -> (i64, i64) {
    (place.x, place.y)
}

/// The lists of flags are this much longer than the others, so that they can be read eight at a
/// time.
pub const SPARE_FLAGS: usize = 7;

/// How many tiles there may be before the next clearing, given how many the last one kept.
pub fn cleanup_threshold(kept: usize) -> usize {
    with_spare_room(kept) + 128
}

/// The tiles that a pattern of some size is expected to grow to.
fn with_spare_room(tiles: usize) -> usize {
    tiles + tiles / 2
}

/// Tile 0 stands for all those that are absent: it is always empty and asleep, and has no place.
#[derive(Clone)]
pub struct Tiles {
    pub(super) rule: Rule,
    pub(super) generation: u64,
    /// Each tile's cells, by the parity of the generation.
    pub(super) planes: [Vec<Block>; 2],
    pub(super) links: Vec<Links>,
    /// The neighbours that a tile lacks, as the bits of a `Change`.
    pub(super) absent: Vec<u16>,
    pub(super) places: Vec<Place>,
    /// Covers every tile, if there has been one.
    pub(super) extent: Option<Rect>,
    pub(super) is_awake: Vec<bool>,
    /// Whether a change has reached a tile, so that the next epoch needs it. Tile 0's flag means
    /// nothing.
    pub(super) is_wanted: Vec<bool>,
    pub(super) index: FxHashMap<Place, u32>,
    /// The tiles that there were when they were last put in order.
    pub(super) order: Vec<u32>,
    pub(super) awake: Vec<u32>,
    /// Whether `awake` is known to be in the order of [`by_columns`]. The unsafe code of
    /// `step_in_strips` relies on it to keep threads apart, so whatever breaks that order must clear it.
    pub(super) is_in_columns: bool,
    /// What the last generation of an epoch found, for each tile of `awake`.
    pub(super) changes: Vec<Change>,
    /// The population of the sleeping tiles in each plane.
    pub(super) resting: [u64; 2],
    /// The tiles that were edited since the last step, some perhaps twice, and what each edit
    /// reaches.
    pub(super) edits: Vec<(u32, Change)>,
    /// The length of this epoch, and how many of its generations are left.
    pub(super) margin: u32,
    pub(super) credit: u32,
    /// Empty tiles are dropped when there are this many tiles.
    pub(super) cleanup_threshold: usize,
    pub(super) work: u64,
}

impl Tiles {
    /// The cells must lie in the rule's grid.
    pub fn new(cells: BlockMap, rule: Rule, generation: u64) -> Tiles {
        let mut tiles = Tiles::with_room(cells.slots(), rule, generation);
        tiles.fill(&cells);
        tiles
    }

    /// No cells, and memory for a pattern of some blocks.
    pub(super) fn with_room(blocks: usize, rule: Rule, generation: u64) -> Tiles {
        let room = with_spare_room(blocks) + 6;
        let mut tiles = Tiles {
            rule,
            generation,
            planes: [Vec::with_capacity(room), Vec::with_capacity(room)],
            links: Vec::with_capacity(room),
            places: Vec::with_capacity(room),
            extent: None,
            absent: Vec::with_capacity(room),
            is_awake: Vec::with_capacity(room + SPARE_FLAGS),
            is_wanted: Vec::with_capacity(room + SPARE_FLAGS),
            index: FxHashMap::with_capacity_and_hasher(room, Default::default()),
            order: Vec::new(),
            awake: Vec::with_capacity(room),
            is_in_columns: false,
            changes: Vec::with_capacity(room),
            resting: [0; 2],
            edits: Vec::new(),
            margin: MIN_EPOCH,
            credit: MIN_EPOCH,
            cleanup_threshold: 0,
            work: 0,
        };
        tiles.clear(blocks);
        tiles
    }

    /// Drops every tile and keeps the memory, to make way for a pattern of some blocks.
    pub(super) fn clear(&mut self, blocks: usize) {
        fn restart<T: Clone>(list: &mut Vec<T>, first: &[T]) {
            list.clear();
            list.extend_from_slice(first);
        }
        for plane in &mut self.planes {
            restart(plane, &[Block::EMPTY]);
        }
        restart(&mut self.links, &[[0; 8]]);
        restart(&mut self.places, &[Place::default()]);
        restart(&mut self.absent, &[0]);
        restart(&mut self.is_awake, &[false; 1 + SPARE_FLAGS]);
        restart(&mut self.is_wanted, &[false; 1 + SPARE_FLAGS]);
        self.index.clear();
        self.order.clear();
        self.awake.clear();
        self.changes.clear();
        self.edits.clear();
        (self.extent, self.resting, self.work) = (None, [0; 2], 0);
        (self.margin, self.credit) = (MIN_EPOCH, MIN_EPOCH);
        self.cleanup_threshold = cleanup_threshold(blocks);
    }

    /// Becomes a copy of other tiles, in the memory that it already has.
    pub(super) fn copy_from(&mut self, other: &Tiles) {
        // Naming every field makes a new one an error here.
        let Tiles {
            rule,
            generation,
            planes,
            links,
            absent,
            places,
            extent,
            is_awake,
            is_wanted,
            index: _,
            order,
            awake,
            is_in_columns,
            changes,
            resting,
            edits,
            margin,
            credit,
            cleanup_threshold,
            work,
        } = other;
        if self.rule != *rule {
            self.rule = rule.clone();
        }
        for (ours, theirs) in self.planes.iter_mut().zip(planes) {
            ours.clone_from(theirs);
        }
        self.links.clone_from(links);
        self.absent.clone_from(absent);
        self.places.clone_from(places);
        self.is_awake.clone_from(is_awake);
        self.is_wanted.clone_from(is_wanted);
        self.order.clone_from(order);
        self.awake.clone_from(awake);
        self.is_in_columns = *is_in_columns;
        self.changes.clone_from(changes);
        self.edits.clone_from(edits);
        self.index.clear();
        self.index.extend(places.iter().copied().zip(0..).skip(1));
        (self.generation, self.extent, self.resting) = (*generation, *extent, *resting);
        (self.margin, self.credit) = (*margin, *credit);
        (self.cleanup_threshold, self.work) = (*cleanup_threshold, *work);
    }

    /// Adds some cells, which must lie in the grid.
    pub fn fill(&mut self, cells: &BlockMap) {
        debug_assert!(cells.bounds().is_none_or(|bounds| self.rule.grid().rect().covers(bounds)));
        let add = |(place, block)| self.edit(SetOp::Union, place, block);
        if cells.slots() < MANY {
            return cells.blocks().for_each(add);
        }
        let mut blocks = Vec::from_iter(cells.blocks());
        blocks.sort_unstable_by_key(|&(place, _)| by_columns(place));
        blocks.into_iter().for_each(add);
    }

    pub(super) fn now(&self) -> usize {
        (self.generation % 2) as usize
    }

    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// How many tiles there are, and how many of them a generation has to compute.
    pub fn load(&self) -> (usize, usize) {
        (self.places.len() - 1, self.awake.len())
    }

    /// How many times a tile has been stepped.
    pub fn work(&self) -> u64 {
        self.work
    }

    pub fn population(&self) -> u64 {
        let plane = &self.planes[self.now()];
        self.resting[self.now()]
            + Block::total_population(self.awake.iter().map(|&tile| &plane[tile as usize]))
    }

    #[inline]
    pub fn block(&self, place: Place) -> &Block {
        &self.planes[self.now()][self.index.get(&place).map_or(0, |&tile| tile as usize)]
    }

    /// Whether the cells of a block that starts at (x, y) are all alive here, or all dead. Only its
    /// occupied rows are read, and only the tiles that they lie in are looked up.
    #[inline]
    pub fn has_state(&self, alive: bool, x: i128, y: i128, cells: &Block) -> bool {
        let Some(bounds) = cells.bounds(Place::default()) else { return true };
        let corner = Place { x: (x >> LEVEL) as i64, y: (y >> LEVEL) as i64 };
        let (dx, dy) = ((x & 31) as i64, (y & 31) as i64);
        let wrong = if alive { u32::MAX } else { 0 };
        for down in (bounds.top + dy) / 32..(bounds.bottom + dy) / 32 + 1 {
            let rows = bounds.top.max(32 * down - dy)..bounds.bottom.min(32 * down + 31 - dy) + 1;
            for across in (bounds.left + dx) / 32..(bounds.right + dx) / 32 + 1 {
                let ours = self.block(corner.offset(across, down));
                for row in rows.clone() {
                    let theirs = u64::from(cells.row((row & 31) as usize)) << dx >> (32 * across);
                    if theirs as u32 & (ours.row(((row + dy) & 31) as usize) ^ wrong) != 0 {
                        return false;
                    }
                }
            }
        }
        true
    }

    /// A rectangle that covers the cells, which is quicker to find than their bounds.
    pub fn extent(&self) -> Option<Rect> {
        self.extent
    }

    pub fn blocks(&self) -> impl Iterator<Item = (Place, &Block)> {
        self.places
            .iter()
            .copied()
            .zip(&self.planes[self.now()])
            .filter(|(_, block)| !block.is_empty())
    }

    /// The blocks of the tiles that are awake, empty ones included.
    pub fn awake_blocks(&self) -> impl Iterator<Item = (Place, &Block)> {
        let plane = &self.planes[self.now()];
        self.awake.iter().map(|&tile| (self.places[tile as usize], &plane[tile as usize]))
    }

    /// Visits the blocks that meet `rect`, by looking up its places or by going through all the
    /// tiles, whichever are fewer.
    pub fn visit(&self, rect: Rect, mut visit: impl FnMut(Place, &Block)) {
        let (first, last) = (Place::of(rect.left, rect.top), Place::of(rect.right, rect.bottom));
        if i128::from(last.x - first.x + 1) * i128::from(last.y - first.y + 1)
            < self.places.len() as i128 / 4
        {
            let blocks = Place::covering(rect).map(|place| (place, self.block(place)));
            blocks
                .filter(|(_, block)| !block.is_empty())
                .for_each(|(place, block)| visit(place, block));
        } else {
            let inside =
                self.blocks().filter(|(place, _)| place.rect().intersection(rect).is_some());
            inside.for_each(|(place, block)| visit(place, block));
        }
    }

    /// Whether every block that meets a rectangle is empty, apart from one that is excepted.
    #[inline]
    pub fn is_clear(&self, rect: Rect, except: Option<Place>) -> bool {
        self.extent.and_then(|extent| extent.intersection(rect)).is_none_or(|rect| {
            Place::covering(rect).all(|place| Some(place) == except || self.block(place).is_empty())
        })
    }

    pub fn bounds(&self) -> Option<Rect> {
        block_map::bounds(self.blocks())
    }

    pub fn block_map(&self) -> BlockMap {
        self.blocks().map(|(place, block)| (place, *block)).collect()
    }

    pub fn cells(&self) -> Vec<(i64, i64)> {
        self.blocks().flat_map(|(place, block)| block.cells(place)).collect()
    }

    /// Combines some cells, which must lie in the grid, with those of one block.
    pub fn edit(&mut self, op: SetOp, place: Place, cells: &Block) {
        let old = *self.block(place);
        let new = old.combined(op, cells);
        if new != old {
            let (now, tile) = (self.now(), self.tile_at(place));
            self.wake(tile);
            self.planes[now][tile] = new;
            self.note_edit(tile, &old.combined(SetOp::SymmetricDifference, &new));
        }
    }

    /// As `edit`, for a block whose first cell is anywhere.
    pub fn stamp(&mut self, op: SetOp, x: i128, y: i128, cells: &Block) {
        for (place, part) in cells.aligned(x, y) {
            self.edit(op, place, &part);
        }
    }

    fn note_edit(&mut self, tile: usize, differing: &Block) {
        if self.edits.len() > 2 * self.places.len() {
            let mut reached = vec![0; self.places.len()];
            for (tile, change) in self.edits.drain(..) {
                reached[tile as usize] |= change.0;
            }
            let merged = (0..).zip(reached).filter(|&(_, change)| change != 0);
            self.edits.extend(merged.map(|(tile, change)| (tile, Change(change))));
        }
        let margin = Margin::new(self.margin.max(self.credit.next_multiple_of(MIN_EPOCH)));
        self.edits.push((tile as u32, margin.around(differing)));
    }

    /// Steps on one thread, within the usual memory.
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        self.step(generations, &Resources::default())
    }

    /// A few generations of a small pattern, which have to be run even after Ctrl-C.
    pub fn advance_regardless(&mut self, generations: u64) -> Result<()> {
        self.wake_around_edits()?;
        (0..generations).try_for_each(|_| self.run(1, None))
    }

    /// The cells that are alive now, or in any of the next `generations`.
    pub fn trace(&self, generations: u64) -> Result<Trace> {
        let mut start = self.planes[self.now()].clone();
        // Dropping empty tiles would renumber the others.
        let (mut tiles, mut cells) =
            (Tiles { cleanup_threshold: usize::MAX, ..self.clone() }, start.clone());
        for done in 0..generations {
            tiles.advance(1)?;
            let plane = &tiles.planes[tiles.now()];
            cells.resize(plane.len(), Block::EMPTY);
            let mut add =
                |tile: usize| cells[tile] = cells[tile].combined(SetOp::Union, &plane[tile]);
            // A sleeping tile only repeats what it was two generations before.
            if done < 2 {
                (1..plane.len()).for_each(&mut add);
            } else {
                tiles.awake.iter().for_each(|&tile| add(tile as usize));
            }
        }
        start.resize(cells.len(), Block::EMPTY);
        let around = (0..cells.len()).map(|tile| tiles.around(tile)).collect();
        Ok(Trace { places: tiles.places, around, start, cells })
    }

    /// If this fails, the tiles hold the last generation that was finished.
    pub fn step(&mut self, generations: u64, resources: &Resources) -> Result<()> {
        let goal = later(self.generation, generations)?;
        let (mut workers, mut strips, mut counted) = (None, None, self.generation);
        while self.generation < goal {
            stop::check()?;
            if !self.edits.is_empty() {
                self.wake_around_edits()?;
            }
            if self.awake.is_empty() {
                self.generation = goal;
                break;
            }
            if self.places.len() > resources.memory / limit::TILE_BYTES {
                return Err(limit::reached(resources.memory));
            }
            if resources.threads > 1 {
                Workers::adjust(
                    &mut workers,
                    resources.threads,
                    self.awake.len(),
                    goal - self.generation,
                );
            }
            // An epoch of a huge universe would keep Ctrl-C waiting.
            let most = if self.awake.len() > 1 << 16 { 1 } else { goal - self.generation };
            match &workers {
                Some(workers) => self.run_shared(most, workers, strips.get_or_insert_default())?,
                None => self.run(most, None)?,
            }
            if self.generation >= counted + 64 || self.awake.len() > 1000 {
                resources.count(self.generation - std::mem::replace(&mut counted, self.generation));
            }
        }
        resources.count(goal - counted);
        Ok(())
    }

    /// As `run`, in strips if the tiles suit them.
    #[inline(never)]
    pub(super) fn run_shared(
        &mut self,
        most: u64,
        workers: &Workers,
        strips: &mut Strips,
    ) -> Result<()> {
        let generations = most.min(self.credit.into()) as u32;
        let margin = (generations == self.credit).then(|| Margin::new(self.margin));
        if !self.step_in_strips(generations, margin, workers, strips) {
            return self.run(most, Some(workers));
        }
        self.credit -= generations;
        self.generation += u64::from(generations);
        self.work += self.awake.len() as u64 * u64::from(generations);
        if self.credit == 0 { self.plan() } else { Ok(()) }
    }

    /// Runs to the end of the epoch and plans the next, unless that is more than `most`
    /// generations.
    fn run(&mut self, most: u64, workers: Option<&Workers>) -> Result<()> {
        let has_seam = self.has_seam();
        let mut left = most.min(self.credit.into()) as u32;
        let at_once =
            if has_seam || workers.is_some() || self.rule.alternates() { 1 } else { left };
        let inner = if has_seam { self.list_seam_last() } else { self.awake.len() };
        self.changes.resize(self.awake.len(), Change::default());
        while left > 0 {
            (left, self.credit) = (left - at_once, self.credit - at_once);
            let margin = (self.credit == 0).then(|| Margin::new(self.margin));
            if has_seam {
                self.step_seam(inner, margin);
            }
            let [even, odd] = &mut self.planes;
            let planes: [&mut [Block]; 2] =
                if self.generation.is_multiple_of(2) { [even, odd] } else { [odd, even] };
            let (changes, is_wanted) = (&mut self.changes, &mut self.is_wanted);
            let watch = margin.map(|margin| Watch { margin, changes, is_wanted });
            // SAFETY: `awake` lists each tile at most once, and it and `links` only name tiles that
            // exist.
            let sweep =
                unsafe { Sweep::new(planes, &self.links, &self.awake[..inner], at_once, watch) };
            match workers {
                Some(workers) => {
                    sweep.run_shared(Circuit::of(&self.rule, self.generation), workers)
                }
                None => Circuit::of(&self.rule, self.generation).run(sweep),
            }
            self.generation += u64::from(at_once);
            self.work += self.awake.len() as u64 * u64::from(at_once);
        }
        if self.credit == 0 { self.plan() } else { Ok(()) }
    }
}
