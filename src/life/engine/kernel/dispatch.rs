//! Running a task with the vectors of this processor.

#[cfg(target_arch = "x86_64")]
use super::avx2;
use super::lanes::Portable;
use super::logic::{Life, Logic, Task};
#[cfg(target_arch = "aarch64")]
use super::neon;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64", test))]
use crate::base::simd::Simd;

#[cfg(test)]
thread_local! {
    static IMITATED: std::cell::Cell<Option<Simd>> = const { std::cell::Cell::new(None) };
}

/// Makes this thread's tasks run on one of the kinds of vector that the processor has. Consecutive
/// turns go through all of them.
#[cfg(test)]
pub fn use_vectors_in_turn(turn: usize) {
    let kinds = [Simd::Portable, Simd::Avx2, Simd::Avx512];
    let kind = Simd::supported().filter(|&kind| kind <= kinds[turn % kinds.len()]).last();
    IMITATED.set(kind);
}

/// One of the kinds that the processor has.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline]
pub fn simd() -> Simd {
    static CHOSEN: std::sync::LazyLock<Simd> = std::sync::LazyLock::new(|| {
        Simd::chosen().ok().or_else(|| Simd::supported().last()).unwrap_or(Simd::Portable)
    });
    #[cfg(test)]
    if let Some(kind) = IMITATED.get() {
        return kind;
    }
    *CHOSEN
}

#[inline]
pub fn on_this_processor<T: Task>(task: T, logic: &impl Logic) -> T::Output {
    #[cfg(target_arch = "x86_64")]
    match simd() {
        Simd::Portable | Simd::Neon => {}
        // SAFETY: `simd` gives only what the processor has.
        Simd::Avx512 => return unsafe { avx2::with_avx512(task, logic) },
        // SAFETY: as above.
        Simd::Avx2 | Simd::Avx2Pext => return unsafe { avx2::with_avx2(task, logic) },
    }
    #[cfg(target_arch = "aarch64")]
    if simd() == Simd::Neon {
        return neon::with_neon(task, logic);
    }
    portably(task, logic)
}

/// Runs a task that needs this processor's vectors, and makes no use of the logic that it is given.
#[inline]
pub fn run_with_vectors<T: Task>(task: T) -> T::Output {
    on_this_processor(task, &Life)
}

#[inline(never)]
pub fn portably<T: Task>(task: T, logic: &impl Logic) -> T::Output {
    task.run::<Portable>(logic)
}
