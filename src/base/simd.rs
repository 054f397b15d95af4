//! Which kind of vector kernel to run: the fastest on this processor, unless `GRIDLAB_SIMD` says.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};

const VARIABLE: &str = "GRIDLAB_SIMD";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Simd {
    Portable,
    Neon,
    /// AVX2, BMI1, BMI2 and POPCNT, but never the instructions `pext` and `pdep`.
    Avx2,
    Avx2Pext,
    /// Those, and AVX-512 as Ice Lake and Zen 4 have it.
    Avx512,
}

const NAMES: [(&str, Simd); 5] = [
    ("portable", Simd::Portable),
    ("neon", Simd::Neon),
    ("avx2", Simd::Avx2),
    ("avx2-pext", Simd::Avx2Pext),
    ("avx512", Simd::Avx512),
];

const HAS_NEON: bool = cfg!(target_arch = "aarch64");

impl Simd {
    /// The kinds that this processor can run, however slowly.
    pub fn supported() -> impl Iterator<Item = Self> {
        let kinds = NAMES.into_iter().map(|(_, kind)| kind);
        kinds.filter(|kind| match kind {
            Self::Portable => true,
            Self::Avx2 | Self::Avx2Pext => has_avx2(),
            Self::Avx512 => has_avx512(),
            Self::Neon => HAS_NEON,
        })
    }

    /// One of [`Self::supported`]. It fails if the environment asks for anything else.
    pub fn chosen() -> Result<Self> {
        static CHOSEN: LazyLock<Result<Simd, String>> =
            LazyLock::new(|| match std::env::var_os(VARIABLE).filter(|value| !value.is_empty()) {
                Some(value) => Simd::named(&value.to_string_lossy()),
                None if HAS_NEON => Ok(Simd::Neon),
                None if !has_avx2() => Ok(Simd::Portable),
                None if has_avx512() => Ok(Simd::Avx512),
                None if has_slow_pext() => Ok(Simd::Avx2),
                None => Ok(Simd::Avx2Pext),
            });
        CHOSEN.as_ref().copied().map_err(|cause| anyhow!("{VARIABLE}: {cause}"))
    }

    fn named(name: &str) -> Result<Self, String> {
        match NAMES.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim())) {
            Some((_, kind)) if Self::supported().any(|other| other == kind) => Ok(kind),
            Some((name, _)) => Err(format!("this processor cannot run the {name} kernels")),
            None => {
                Err(format!("expected portable, neon, avx2, avx2-pext or avx512, not {name:?}"))
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

#[cfg(target_arch = "x86_64")]
fn has_avx512() -> bool {
    has_avx2()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("avx512vpopcntdq")
}

#[cfg(target_arch = "x86_64")]
fn has_slow_pext() -> bool {
    use std::arch::x86_64::__cpuid;
    let vendor = __cpuid(0);
    let vendor = [vendor.ebx, vendor.edx, vendor.ecx].map(u32::to_le_bytes);
    runs_pext_in_microcode(vendor.as_flattened(), __cpuid(1).eax)
}

#[cfg(not(target_arch = "x86_64"))]
fn has_avx2() -> bool {
    false
}

#[cfg(not(target_arch = "x86_64"))]
fn has_avx512() -> bool {
    false
}

#[cfg(not(target_arch = "x86_64"))]
fn has_slow_pext() -> bool {
    true
}

/// AMD's processors do before Zen 3, which is family 0x19, and so do Hygon's copies of Zen 1.
#[cfg(any(target_arch = "x86_64", test))]
fn runs_pext_in_microcode(vendor: &[u8], signature: u32) -> bool {
    let (base, extended) = (signature >> 8 & 0xf, signature >> 20 & 0xff);
    let family = if base == 0xf { base + extended } else { base };
    matches!(vendor, b"AuthenticAMD" | b"HygonGenuine") && family < 0x19
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pext_is_avoided_before_zen_3() {
        let (zen_1, zen_2, zen_3, skylake) = (0x80_0f12, 0x83_0f10, 0xa0_0f11, 0x5_0654);
        let is_slow = [zen_1, zen_2, zen_3].map(|it| runs_pext_in_microcode(b"AuthenticAMD", it));
        assert_eq!(is_slow, [true, true, false]);
        assert!(!runs_pext_in_microcode(b"GenuineIntel", skylake));
    }

    #[test]
    fn neon_is_offered_and_chosen_on_arm_and_only_there() {
        let is_arm = std::env::consts::ARCH == "aarch64";
        assert_eq!(Simd::named("neon").is_ok(), is_arm);
        if std::env::var_os(VARIABLE).is_none() {
            assert_eq!(Simd::chosen().unwrap() == Simd::Neon, is_arm);
        }
    }

    #[test]
    fn a_name_is_read_in_any_case_or_refused() {
        assert_eq!(Simd::named("Portable "), Ok(Simd::Portable));
        assert!(
            Simd::named("sse")
                .unwrap_err()
                .contains("expected portable, neon, avx2, avx2-pext or avx512")
        );
    }
}
