//! Proving that a pattern has settled, and naming what it has settled into.
//!
//! A survey runs a copy for a window of generations and notes every cell that was ever alive. Parts
//! of that trace which are three cells apart cannot have affected each other; call them clusters. The
//! pattern has settled if each cluster, on its own, recurs within the window, and no moving one will
//! ever come near another. Nothing is guessed from the population, which only says when to look.
//!
//! The same few clusters turn up in every soup, so a surveyor remembers those that it has studied.

mod cluster;
mod escort;
mod separate;
mod settle;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use self::cluster::{Cluster, Known, Placed};
pub use self::settle::Patience;
use super::block::{Block, Place, SetOp};
use super::cycle::Cycle;

use super::islands::{Island, Islands};
use super::rule::Rule;
use super::sheet::Sheet;
use super::tiles::Tiles;
use crate::job::stop;

/// When a surveyor knows this many clusters it starts again, which keeps a search's memory flat.
const MOST_REMEMBERED: usize = 14_000;

/// A settled pattern, as its clusters at one generation.
pub struct Ash {
    rule: Rule,
    generation: u64,
    clusters: Vec<Placed>,
}

/// One still life, oscillator or spaceship.
pub struct Object {
    pub apgcode: Arc<str>,
    pub cycle: Cycle,
    pub cells: Sheet,
}

enum Verdict {
    Settled(Ash),
    /// Everything recurs, but a spaceship will be near something else until this many generations on.
    Passing(u64),
    Active,
}

#[derive(Default)]
pub struct Surveyor {
    /// The rule of the known clusters, on the open plane.
    rule: Rule,
    /// For each parity of the generation that matters.
    known: [Known; 2],
    /// A bit for each population below 64 that a known spaceship has.
    ship_sizes: u64,
}

impl Surveyor {
    /// On a bounded grid, the caller must already know that the whole pattern recurs.
    fn survey(&mut self, tiles: &Tiles, window: u64) -> Result<Verdict> {
        let grid = tiles.rule().grid();
        self.adopt(tiles.rule());
        let (generation, start) = (tiles.generation(), tiles.sheet());
        let mut islands = Islands::new(tiles.clone().trace(start.clone(), window)?, 2, grid);
        let mut clusters = Vec::new();
        while let Some(island) = islands.next()? {
            let (x, y, cluster) = match island {
                Island::Small { x, y, cells } => {
                    let cells = cells.combined(SetOp::Intersection, &start.window(x, y));
                    let Some((left, top, cells)) = cells.cornered() else { continue };
                    (
                        x + i128::from(left),
                        y + i128::from(top),
                        self.recall(cells, generation, window)?,
                    )
                }
                Island::Large(trace) => {
                    let is_alive = |&(x, y): &(i64, i64)| {
                        grid.locate(x, y).is_some_and(|(x, y)| start.get(x, y))
                    };
                    let cells: Sheet = trace.cells().filter(is_alive).collect();
                    let Some(bounds) = cells.bounds() else { continue };
                    let (x, y) = (i128::from(bounds.left), i128::from(bounds.top));
                    let cells = cells.shifted(-x, -y);
                    if bounds.width().max(bounds.height()) <= 32 {
                        (x, y, self.recall(*cells.block(Place::default()), generation, window)?)
                    } else {
                        let known = &self.known[self.rule.parity(generation) as usize];
                        (
                            x,
                            y,
                            Cluster::study(cells, &self.rule, generation, window, known)?
                                .map(Arc::new),
                        )
                    }
                }
            };
            match cluster.filter(|cluster| cluster.cycle.period <= window) {
                Some(cluster) => clusters.push(Placed { x, y, cluster }),
                None => return Ok(Verdict::Active),
            }
        }
        let last_meeting =
            if grid.is_bounded() { None } else { cluster::last_meeting(&clusters, window)? };
        Ok(last_meeting.map_or_else(
            || Verdict::Settled(Ash { rule: self.rule.clone(), generation, clusters }),
            Verdict::Passing,
        ))
    }

    fn recall(
        &mut self,
        cells: Block,
        generation: u64,
        window: u64,
    ) -> Result<Option<Arc<Cluster>>> {
        let known = &mut self.known[self.rule.parity(generation) as usize];
        if let Some(cluster) = known.get(&cells) {
            return Ok(Some(cluster.clone()));
        }
        let sheet = Sheet::from_iter([(Place::default(), cells)]);
        let cluster = Cluster::study(sheet, &self.rule, generation, window, known)?.map(Arc::new);
        if known.len() >= MOST_REMEMBERED {
            known.clear();
        }
        known.extend(cluster.clone().map(|cluster| (cells, cluster)));
        if cluster.as_ref().is_some_and(|cluster| cluster.cycle.moves()) {
            self.ship_sizes |= size_bit(&cells);
        }
        Ok(cluster)
    }

    /// The spaceship that a block holds, with its cells moved into the corner, if it is a known one.
    fn known_ship(&self, place: Place, block: &Block, generation: u64) -> Option<(Placed, Block)> {
        let (left, top, cells) =
            (self.ship_sizes & size_bit(block) != 0).then(|| block.cornered())??;
        let cluster = self.known[self.rule.parity(generation) as usize].get(&cells)?;
        let (x, y) = ((place.left() + left).into(), (place.top() + top).into());
        cluster.cycle.moves().then(|| (Placed { x, y, cluster: cluster.clone() }, cells))
    }

    /// Forgets what was learnt in another rule.
    fn adopt(&mut self, rule: &Rule) {
        if rule.name().split(':').next() != Some(self.rule.name()) {
            *self = Surveyor { rule: rule.unbounded(), ..Surveyor::default() };
        }
    }
}

fn size_bit(block: &Block) -> u64 {
    1_u64.unbounded_shl(block.population() as u32)
}

impl Ash {
    /// How many there are of each object, by apgcode.
    pub fn census(&self) -> BTreeMap<Arc<str>, u64> {
        let mut census = BTreeMap::new();
        for member in self.clusters.iter().flat_map(|placed| &placed.cluster.members) {
            match census.get_mut(&member.apgcode) {
                Some(count) => *count += 1,
                None => _ = census.insert(member.apgcode.clone(), 1),
            }
        }
        census
    }

    /// The objects as they are, or would have been, at this generation or an earlier one.
    pub fn objects(&self, generation: u64) -> Result<Vec<Object>> {
        let ago = self.generation - generation;
        let mut objects = Vec::new();
        for Placed { x, y, cluster } in &self.clusters {
            for member in &cluster.members {
                stop::check()?;
                let (cycle, laps) = (member.cycle, ago.div_ceil(member.cycle.period));
                let mut cells: Sheet = member.cells.iter().copied().collect();
                if laps * cycle.period > ago {
                    let mut tiles = Tiles::new(cells, self.rule.clone(), self.generation % 2);
                    tiles.advance(laps * cycle.period - ago)?;
                    cells = tiles.sheet();
                }
                let cells = cells.shifted(
                    x - i128::from(laps) * i128::from(cycle.dx),
                    y - i128::from(laps) * i128::from(cycle.dy),
                );
                objects.push(Object { apgcode: member.apgcode.clone(), cycle, cells });
            }
        }
        objects.sort_by_cached_key(|object| {
            object.cells.bounds().map(|bounds| (bounds.top, bounds.left))
        });
        Ok(objects)
    }

    /// How many of the last `populations`, which end at the ash's generation, are what they would
    /// be if the ash had always been there.
    fn explains(&self, populations: &[u64]) -> usize {
        let mut by_period: BTreeMap<usize, Vec<u64>> = BTreeMap::new();
        for phases in self.clusters.iter().map(|placed| &placed.cluster.populations) {
            let sums = by_period.entry(phases.len()).or_insert_with(|| vec![0; phases.len()]);
            sums.iter_mut().zip(phases).for_each(|(sum, population)| *sum += population);
        }
        let expected = |ago: usize| -> u64 {
            by_period.iter().map(|(period, sums)| sums[(period - ago % period) % period]).sum()
        };
        populations
            .iter()
            .rev()
            .enumerate()
            .take_while(|&(ago, &population)| population == expected(ago))
            .count()
    }
}
