//! The sparse engine, which scripts call `tiles`: a table of 32×32 tiles, each linked to its eight
//! neighbours.
//!
//! A tile keeps two blocks, for even and odd generations. If nothing near it differs from two
//! generations ago, both stay right without being touched, so it sleeps: still lifes and blinkers
//! cost nothing.
//!
//! Who sleeps is decided once an epoch. The epoch's last generation notes where it differs from
//! the block that it overwrites. A difference spreads by at most one cell a generation, so waking
//! every tile within `margin` cells of one is enough for `margin` generations, and in between the
//! kernel runs down a fixed list with no tests at all. Busy universes get long epochs and sparse
//! ones short.

mod change;
mod ghosts;
mod plan;
mod pool;
mod seam;
mod strips;
mod sweep;
mod table;
mod tiles;
mod workers;

pub use self::pool::PooledTiles;
pub use self::tiles::Tiles;
pub use self::workers::Workers;
