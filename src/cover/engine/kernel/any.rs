//! Running code that is compiled once for each kernel.

#[cfg(target_arch = "x86_64")]
use super::avx2::Avx2;
#[cfg(target_arch = "x86_64")]
use super::avx512::Avx512;
use super::interface::Kernel;
#[cfg(target_arch = "aarch64")]
use super::neon::Neon;
use super::portable::Portable;
use crate::base::simd::Simd;

/// Only what is inlined into `run` is compiled with the kernel's instructions.
pub trait Routine {
    type Output;

    fn run(self, kernel: impl Kernel) -> Self::Output;
}

#[derive(Clone, Copy)]
pub enum AnyKernel {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2<false>),
    #[cfg(target_arch = "x86_64")]
    Avx2Pext(Avx2<true>),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl AnyKernel {
    pub fn new(simd: Simd) -> Self {
        match simd {
            #[cfg(target_arch = "x86_64")]
            Simd::Avx2 => Avx2::detect().map_or(Self::Portable, Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            Simd::Avx2Pext => Avx2::detect().map_or(Self::Portable, Self::Avx2Pext),
            #[cfg(target_arch = "x86_64")]
            Simd::Avx512 => Avx512::detect().map_or(Self::Portable, Self::Avx512),
            #[cfg(target_arch = "aarch64")]
            Simd::Neon => Self::Neon,
            _ => Self::Portable,
        }
    }

    #[inline(always)]
    pub fn run<R: Routine>(self, routine: R) -> R::Output {
        #[inline(never)]
        fn plainly<R: Routine>(kernel: impl Kernel, routine: R) -> R::Output {
            routine.run(kernel)
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<R: Routine>(kernel: impl Kernel, routine: R) -> R::Output {
            routine.run(kernel)
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt,avx512f,avx512vpopcntdq")]
        fn with_avx512<R: Routine>(kernel: Avx512, routine: R) -> R::Output {
            routine.run(kernel)
        }
        match self {
            Self::Portable => plainly(Portable, routine),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => plainly(Neon, routine),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `kernel` proves the features.
            Self::Avx2(kernel) => unsafe { with_avx2(kernel, routine) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `kernel` proves the features.
            Self::Avx2Pext(kernel) => unsafe { with_avx2(kernel, routine) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `kernel` proves the features.
            Self::Avx512(kernel) => unsafe { with_avx512(kernel, routine) },
        }
    }
}
