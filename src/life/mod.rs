//! Conway's Life and every other two-state rule on the 3×3 neighbourhood.
//!
//! | module | job |
//! | --- | --- |
//! | `block`, `sheet`, `geometry` | cells as 32×32 bitmaps, and plain sets of those |
//! | `rule`, `kernel` | what a rule says, and the vector code that does it |
//! | `tiles`, `tree`, `naive` | the three engines |
//! | `pen` | a fourth, for small patterns while they settle |
//! | `universe` | what scripts hold: either form of the cells, and the choice of engine |
//! | `format`, `apgcode`, `soup` | where patterns come from and go to |
//! | `cycle`, `islands`, `trace`, `find` | what a pattern is, and what is in it |
//! | `ash`, `search` | what it settles into, and the soup search |

pub mod apgcode;
pub mod ash;
pub mod block;
pub mod cycle;
pub mod find;
pub mod format;
pub mod geometry;
mod islands;
mod kernel;
mod limit;
mod naive;
mod pen;
pub mod rule;
pub mod search;
pub mod sheet;
pub mod soup;
mod tiles;
mod trace;
mod tree;
mod universe;

use anyhow::{Context, Result};

pub use self::tiles::Resources;
pub use self::universe::{Engine, Notes, Run, Universe, Viewport};

/// The generation that comes `generations` after another. It has to fit a Lua integer.
pub fn later(generation: u64, generations: u64) -> Result<u64> {
    let later = generation.checked_add(generations).filter(|&later| i64::try_from(later).is_ok());
    later.context("the generation would pass the 64-bit limit of 2^63 - 1")
}
