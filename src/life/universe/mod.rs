//! A pattern with its rule and generation, held as tiles or as a tree.
//!
//! Nothing outside this module can tell which: queries, writers and the viewer all read blocks.

mod algebra;
mod hash;
mod read;
mod step;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use anyhow::Result;

pub use self::read::{Run, Viewport};
pub use self::step::Engine;
use self::step::Pilot;
use super::block::{Block, Place};
use super::geometry::Rect;
use super::limit;
use super::rule::Rule;
use super::sheet::Sheet;
use super::tiles::Tiles;
use super::tree::{Found, Tree};

/// What a file said about its pattern.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    pub name: Option<String>,
    pub author: Option<String>,
    pub comments: Vec<String>,
}

#[derive(Clone)]
pub struct Universe {
    cells: Cells,
    notes: Arc<Notes>,
    pilot: Pilot,
}

/// Only tiles can be on a bounded grid.
#[derive(Clone)]
enum Cells {
    Tiles(Box<Tiles>),
    Tree { tree: Tree, rule: Rule, generation: u64 },
}

impl Universe {
    pub fn new(rule: Rule) -> Universe {
        Universe::holding(Cells::Tiles(Box::new(Tiles::new(Sheet::default(), rule, 0))))
    }

    /// Cells beyond the edge of a torus wrap around it; beyond a wall, they are an error.
    pub fn from_sheet(sheet: Sheet, rule: Rule, generation: u64) -> Result<Universe> {
        let sheet = algebra::fit(sheet, &rule)?;
        Ok(Universe::holding(Cells::Tiles(Box::new(Tiles::new(sheet, rule, generation)))))
    }

    pub fn from_tree(tree: Tree, rule: Rule, generation: u64) -> Result<Universe> {
        if !tree.is_in_plane() {
            return Err(super::geometry::past_the_plane());
        }
        if rule.grid().is_bounded() {
            return Universe::from_sheet(expand(&tree)?, rule, generation);
        }
        Ok(Universe::holding(Cells::Tree { tree, rule, generation }))
    }

    fn holding(cells: Cells) -> Universe {
        Universe { cells, notes: Arc::default(), pilot: Pilot::default() }
    }

    pub fn rule(&self) -> &Rule {
        match &self.cells {
            Cells::Tiles(tiles) => tiles.rule(),
            Cells::Tree { rule, .. } => rule,
        }
    }

    pub fn generation(&self) -> u64 {
        match &self.cells {
            Cells::Tiles(tiles) => tiles.generation(),
            Cells::Tree { generation, .. } => *generation,
        }
    }

    /// Keeps the cells, under another rule or at another generation.
    pub fn relabel(&mut self, rule: Rule, generation: u64) -> Result<()> {
        let relabelled = match &self.cells {
            Cells::Tiles(tiles) => Universe::from_sheet(tiles.sheet(), rule, generation)?,
            Cells::Tree { tree, .. } => Universe::from_tree(tree.clone(), rule, generation)?,
        };
        (self.cells, self.pilot) = (relabelled.cells, relabelled.pilot);
        Ok(())
    }

    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    pub fn notes_mut(&mut self) -> &mut Notes {
        Arc::make_mut(&mut self.notes)
    }

    pub fn population(&self) -> u128 {
        match &self.cells {
            Cells::Tiles(tiles) => tiles.population().into(),
            Cells::Tree { tree, .. } => tree.size().cells,
        }
    }

    /// The smallest rectangle around the live cells.
    pub fn bounds(&self) -> Option<Rect> {
        match &self.cells {
            Cells::Tiles(tiles) => tiles.bounds(),
            Cells::Tree { tree, .. } => tree.bounds(),
        }
    }

    pub fn get(&self, x: i64, y: i64) -> bool {
        let Some((x, y)) = self.rule().grid().locate(x, y) else { return false };
        if let Cells::Tiles(tiles) = &self.cells {
            return tiles.block(Place::of(x, y)).get(x, y);
        }
        let mut alive = false;
        self.visit_blocks(Rect::cell(x, y), |_, block| alive = block.get(x, y));
        alive
    }

    /// Visits the occupied blocks that meet `rect`, in no particular order.
    pub fn visit_blocks(&self, rect: Rect, mut visit: impl FnMut(Place, &Block)) {
        match &self.cells {
            Cells::Tiles(tiles) => tiles.visit(rect, visit),
            Cells::Tree { tree, .. } => visit_tree(tree, rect, &mut visit),
        }
    }

    /// The cells spelt out, unless they are too many for the memory cap.
    pub fn sheet(&self) -> Result<Sheet> {
        match &self.cells {
            Cells::Tiles(tiles) => Ok(tiles.sheet()),
            Cells::Tree { tree, .. } => expand(tree),
        }
    }

    pub fn tree(&self) -> Tree {
        match &self.cells {
            Cells::Tiles(tiles) => Tree::from_blocks(tiles.blocks()),
            Cells::Tree { tree, .. } => tree.clone(),
        }
    }

    /// A copy of the cells for the tile engine to run.
    pub fn to_tiles(&self) -> Result<Tiles> {
        match &self.cells {
            Cells::Tiles(tiles) => Ok(Tiles::clone(tiles)),
            Cells::Tree { tree, rule, generation } => {
                Ok(Tiles::new(expand(tree)?, rule.clone(), *generation))
            }
        }
    }

    /// The universe's own tiles, into which a tree is first expanded.
    pub fn tiles(&mut self) -> Result<&mut Tiles> {
        if let Cells::Tree { .. } = self.cells {
            self.cells = Cells::Tiles(Box::new(self.to_tiles()?));
        }
        let Cells::Tiles(tiles) = &mut self.cells else {
            unreachable!("a tree has just been expanded")
        };
        Ok(tiles)
    }
}

fn visit_tree(tree: &Tree, rect: Rect, visit: &mut impl FnMut(Place, &Block)) {
    tree.visit(rect, 0, |found| {
        if let Found::Block(place, block) = found {
            visit(place, block);
        }
    });
}

fn expand(tree: &Tree) -> Result<Sheet> {
    let leaves = tree.size().leaves;
    limit::check_blocks(leaves)?;
    let mut sheet = Sheet::with_capacity(leaves as usize);
    visit_tree(tree, Rect::PLANE, &mut |place, block| *sheet.block_mut(place) = *block);
    Ok(sheet)
}

impl fmt::Display for Universe {
    /// One line: the name, the population, the extent, the generation and the rule.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name =
            self.notes.name.as_deref().map_or("universe".into(), crate::base::text::printable);
        let population = self.population();
        write!(f, "{name}: {population} cell{}", if population == 1 { "" } else { "s" })?;
        if let Some(bounds) = self.bounds() {
            write!(
                f,
                ", {}x{} at ({}, {})",
                bounds.width(),
                bounds.height(),
                bounds.left,
                bounds.top
            )?;
        }
        write!(f, ", generation {}, {}", self.generation(), self.rule().name())
    }
}
