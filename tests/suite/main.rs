//! Tests of the real binary: its command line, its signals and its terminal.
#![cfg(unix)]

mod support;
mod terminal;
mod view_terminal;
