//! Judges groups as a strong player would: can they be captured, are they connected, do they live?
//!
//! A [`Judge`] belongs to one position, and works out each thing when first asked. From the bottom:
//!
//! - `tactics` reads the capture of single chains with the moves of `candidates`, and `links`
//!   reads cuts between them;
//! - `armies` joins the chains that cannot be cut apart, and `eyes` measures their room;
//! - `fight` frames a local goal in a `zone`, and `play` has its rules for ko;
//! - `tree` searches a fight with the learning rollouts of `rollout`, and `ownership` plays the
//!   same rollouts over the whole board;
//! - `proving` frames an army for the exact solver, `widening` gives it the room that it needs,
//!   and `life` asks that first, samples next, and has `choice` pick the move;
//! - `fate` searches each army both ways, and `verdict` puts the result on Fotland's scale;
//! - `dead` and `finish` end a game, the latter with `cached_reader` and `protect`;
//! - `saved` keeps a board's judges for undo.
//!
//! Everything is seeded, so a position is always judged alike.

mod advice;
mod answer;
mod armies;
mod army;
mod cached_reader;
mod candidates;
mod choice;
mod dead;
mod eyes;
mod fate;
mod features;
mod fight;
mod finish;
#[cfg(feature = "tools")]
pub mod fit;
mod judgement;
mod life;
mod links;
mod ownership;
mod play;
mod protect;
mod proving;
mod rollout;
mod saved;
mod tactics;
#[cfg(test)]
mod tests;
mod tree;
mod verdict;
mod widening;
mod zone;

pub use advice::Adviser;
pub use answer::{Answer, Doubt};
pub use army::Army;
pub use finish::score;
pub use judgement::Judge;
pub use proving::{PROOF_NODES, Proved};
pub use saved::Since;
