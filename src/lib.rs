//! A Lua workbench for Conway's Life, polyiamond tiling puzzles and Go.

mod base;
mod go;
mod job;
mod view;
