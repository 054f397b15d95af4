//! The two inner loops of the bitset engine, counting and compressing, for each kind of processor.
//!
//! A table is stored as *planes*: plane `w` holds word `w` of every item's set of rows, so a vector
//! register takes the same word of four items.

mod any;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod compress;
mod interface;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;

pub use any::{AnyKernel, Routine};
pub use compress::Compressor;
pub use interface::{COUNT_FOUR_ROWS, ItemCounts, Kernel, LANES};
pub use portable::Portable;
