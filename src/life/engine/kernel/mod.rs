//! The inner loops of the fast engines.
//!
//! A loop is written once, as a `Task` that is generic over the vector type and the rule's logic.
//! `Circuit::run` picks the instance for this rule and this processor. Everything under a task is
//! inlined into it, and uses no closures, so that all of it is compiled for that processor.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod blocks;
mod circuit;
mod diagram;
mod dispatch;
mod lanes;
mod leap;
mod logic;
#[cfg(target_arch = "aarch64")]
mod neon;
mod patched;
#[cfg(target_arch = "x86_64")]
mod shuffles;
#[cfg(test)]
mod tests;
mod totalistic;

pub use self::blocks::{Around, Column, StepBlock, overlaid, overwrite, step_block};
pub use self::circuit::Circuit;
pub use self::dispatch::run_with_vectors;
#[cfg(test)]
pub use self::dispatch::use_vectors_in_turn;
pub use self::lanes::Lanes;
pub use self::leap::leap;
pub use self::logic::{Logic, Row, Task};
