//! Go: boards, rules, records, playouts, counting, judgement and a player.
//!
//! The layers, from the bottom: [`Grid`] numbers the points; [`Position`] holds stones and chains and
//! nothing else, so that replay pays for nothing more; [`Board`] adds the rules, the move stack and
//! undo. Records, counting and playouts are built on those, then the judge, and on top the player.

mod board;
mod color;
pub mod count;
pub mod diagram;
mod grid;
mod groups;
pub mod gtp;
pub mod judge;
mod nakade;
pub mod player;
pub mod playout;
mod position;
pub mod record;
mod regions;
mod rules;
pub mod search;
mod zobrist;

pub use board::{Board, Edit, Setup};
pub use color::{Cell, Color};
pub use grid::{Grid, MAX_SIDE, Point};
pub use groups::{GroupId, Groups};
pub use position::{Played, Position};
pub use rules::{Illegal, Rules};
