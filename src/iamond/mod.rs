//! Polyiamond and polydrafter tiling puzzles, after Taniguchi Yukio's Pan-Iamond Solver.
//!
//! [`Shape`]s on the triangular grid make boxes and [`Pieces`], and those make a [`Puzzle`]. Its
//! `model` numbers every placement, which turns it into a problem for `search`, where there is no
//! geometry. `solve` drives that search: options, threads, shards, checkpoints and output.

mod answer;
mod board;
pub mod boxes;
pub mod formats;
mod grid;
mod model;
mod obstacle;
mod pieces;
pub mod polyforms;
mod puzzle;
mod search;
mod shape;
pub mod solve;
mod symmetry;

pub use answer::Answer;
pub use board::Board;
pub use grid::{Cell, Direction, Part};
pub use pieces::{Copies, Piece, Pieces};
pub use puzzle::{Placement, Puzzle};
pub use shape::Shape;
