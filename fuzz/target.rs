//! A target gives libFuzzer's inputs to the check of its own name in `src/fuzz/`.

pub use gridlab::fuzz::check;

#[macro_export]
macro_rules! target {
    () => {
        use libfuzzer_sys::Corpus;

        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> Corpus {
            if $crate::check(env!("CARGO_BIN_NAME"), bytes) { Corpus::Keep } else { Corpus::Reject }
        });
    };
}
