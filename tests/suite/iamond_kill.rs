//! A tiling search survives being killed.

use std::fs;

use crate::support::{Home, assert_has, finish, signal, wait_until};

const SOLVE: [&str; 3] = ["solve", "trefoil", "hexiamonds"];

#[test]
fn a_killed_search_resumes_to_the_same_answers() {
    let home = Home::new();
    let whole = home.run(&[&SOLVE[..], &["-o", "whole.ans", "--threads", "1"]].concat()).ok();
    assert_has(&whole, "3840 answers");
    let length = |name| fs::metadata(home.path(name)).map_or(0, |file| file.len());
    let resumable = [&SOLVE[..], &["-o", "parts.ans", "--checkpoint", "run.ckpt"]].concat();
    let kills = [("KILL", "1"), ("INT", "3"), ("KILL", "2"), ("TERM", "1"), ("KILL", "3")];
    for ((name, threads), part) in kills.into_iter().zip(1..) {
        let child =
            home.command(&[&resumable[..], &["--threads", threads]].concat()).spawn().unwrap();
        // After a kill that came before any answer was saved, what it left counts as an old file.
        let written = || length("parts.ans").max(length("parts.ans.unfinished"));
        wait_until(|| written() > length("whole.ans") * part / 7);
        signal(child.id(), name);
        finish(child);
    }
    assert_eq!(home.run(&resumable).ok(), whole);
    assert!(home.read("parts.ans") == home.read("whole.ans"));
}
