//! Proves life and death inside a region of the board.
//!
//! The attacker must capture the target in a finite number of moves; play that goes on for ever
//! leaves it alive. So the value of a position does not depend on how it arose. Ko is settled by
//! giving one side a few threats, each of which lets it retake at once. From the bottom:
//!
//! - `region` finds the points that are open to play, and says what is assumed of the rest;
//! - `window` numbers those points as bits, and `problem` states the goal in them;
//! - `state` holds the stones and makes moves, and `settled` knows when to stop;
//! - `zone` works out which points a proof rests on, so that moves elsewhere need no search;
//! - `policy` guesses at moves, `table` keeps results, and `search` is the proof-number search,
//!   which stops at a `budget`;
//! - `solver` runs the searches that tell life, seki, ko and death apart.

mod budget;
mod policy;
mod problem;
mod region;
mod search;
mod settled;
mod solver;
mod state;
mod table;
#[cfg(test)]
mod tests;
mod window;
mod zone;

pub use budget::Budget;
pub use region::{Outlook, Region, Standing};
pub use solver::{Solution, Solver, Status};
pub use window::MAX_WINDOW;
