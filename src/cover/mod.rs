//! Exact cover with multiplicities, as a search that can pause, split and be steered. It knows no
//! geometry.
//!
//! A [`Problem`] has *cells*, each to be covered exactly once, and *rows* that cover them. Each row
//! is of one *kind*, and an answer has a bounded number of rows of each kind. In a tiling puzzle a
//! row is a placement and a kind is a piece. Rows can also conflict through secondary items.
//!
//! The `backtracker` walks the tree with an explicit stack, and asks an `engine` for each node's
//! children. A node branches on one thing that must be covered exactly once, so its children share
//! out its answers, and "all answers that have these rows" describes any subtree. That is a `task`,
//! the unit of work of threads, shards and checkpoints. What happens at a node depends only on the
//! rows above it, so tasks can run in any order, anywhere, and still add up to the same search.
//!
//! Two methods walk no tree: `frontier` counts answers without listing them, and `beam` looks for
//! one answer of a problem that is too large to search through.
//!
//! `solve` runs a search as a user asks for it. All that it needs to know of what the rows mean
//! comes through the trait [`solve::Instance`]. `items` is the instance that users state directly,
//! as named items and options.

mod backtracker;
mod batch_sizes;
mod beam;
pub mod bits;
mod conflicts;
mod counters;
mod engine;
mod frontier;
mod ids;
pub mod items;
mod path;
mod problem;
pub mod solve;
mod stats;
mod steer;
mod task;

#[cfg(test)]
pub use engine::Method;
pub use frontier::Count;
pub(crate) use ids::id_type;
pub use ids::{CellId, KindId, Row};
pub use path::Path;
pub use problem::{CellBits, Kind, Problem};
#[cfg(test)]
pub use stats::BatchCounts;
pub use stats::Tally;
