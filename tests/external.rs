//! The tests that need data or programs from outside the project: `cargo test --test external`.
//! They fail when those are missing. `.ci/run` lists the packages.

mod runner;

fn main() {
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), runner::lua_files("tests/external"))
        .exit();
}
