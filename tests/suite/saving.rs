//! A save that fails or is stopped leaves the file that was there.

use std::fs;

use crate::repl::start;
use crate::support::{
    Home, assert_has, finish, has_signal, history, is_windows, signal, too_large, wait_until,
};

const THINGS: &str = "u = life.random { width = 200, height = 200, seed = 1 }
  b = go.pattern('selfplay'):board()
  p = iamond.puzzle(iamond.box 'rhombus', iamond.polyiamonds(6))
  rows = lab.map(1000, function(n) return { n, n } end)";

/// Every way to write a file, with the extensions that it takes.
const SAVES: &[(&str, &str)] = &[
    ("u:save(path)", "rle rle.gz mc cells lif png svg"),
    ("u:save(path, { format = 'life106' })", "lif"),
    ("u:save(path, { generations = 2 })", "gif"),
    ("life.pattern('block'):save(path)", "apg"),
    ("b:save(path)", "sgf png svg"),
    ("b:game():save(path)", "sgf"),
    ("p:box():save(path)", "box png"),
    ("p:pieces():save(path)", "inp pie svg"),
    ("p:save(path)", "dlx png"),
    ("p:first():save(path)", "ans svg"),
    ("p:solve { output = path }", "ans"),
    ("lab.csv(path, rows)", "csv"),
    ("lab.sheet({ b, b }):save(path)", "png gif"),
    ("lab.plot({ 1, 3, 2 }, { file = path })", "png svg"),
];

fn names(home: &Home) -> Vec<String> {
    let entries = fs::read_dir(home.path("")).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_full_disk_is_an_error_that_leaves_the_old_file() {
    for (save, extensions) in SAVES {
        for name in extensions.split(' ').map(|extension| format!("a.{extension}")) {
            let home = Home::new();
            home.write(&name, "old")
                .write("save.lua", format!("{THINGS}\npath = '{name}'\n{save}"));
            home.shell("ulimit -f 0; exec \"$GRIDLAB\" save.lua")
                .failed(1, &format!(": {}\n", too_large()));
            assert_eq!(home.read(&name), "old", "{save}");
            let mut left = names(&home);
            left.retain(|left| left != "a.ans.unfinished");
            assert_eq!(left, [&name, "save.lua"]);
        }
    }
}

#[test]
fn a_signal_in_the_middle_leaves_the_old_file() {
    let saves = [
        ("a.lif", "life.parse(('30000o$'):rep(1000) .. '!'):save('a.lif', { format = 'life106' })"),
        (
            "a.gif",
            "u = life.random { width = 99, height = 99, rule = 'B2/S:T99,99' }; \
             u:save('a.gif', { generations = 9000, region = { -49, -49, 99, 99 }, scale = 2 })",
        ),
        (
            "a.ans",
            "iamond.puzzle(iamond.hexagon(4), iamond.pieces { { '##', copies = 48 } }):solve { output = 'a.ans' }",
        ),
    ];
    let signals = [("INT", Some(130)), ("TERM", Some(143)), ("KILL", None)];
    for (name, save) in saves {
        for (sent, status) in signals.into_iter().filter(|(sent, _)| has_signal(sent)) {
            let home = Home::new();
            let child =
                home.write(name, "old").command(&["--timeout", "2m", "-e", save]).spawn().unwrap();
            let has_begun = |new: &String| {
                new != name && fs::metadata(home.path(new)).is_ok_and(|file| file.len() > 0)
            };
            wait_until(|| names(&home).iter().any(has_begun));
            signal(child.id(), sent);
            assert_eq!(finish(child).status, status);
            assert_eq!(home.read(name), "old");
            assert!(sent == "KILL" || name == "a.ans" || names(&home) == [name]);
        }
    }
}

#[test]
fn answers_replace_an_old_file_only_when_their_run_ends() {
    let home = Home::new();
    let solve = |options: &str| {
        let puzzle = "iamond.puzzle(iamond.box 'rhombus', iamond.polyiamonds(6))";
        home.run(&["-e", &format!("{puzzle}:solve {{ threads = 1, {options} }}")])
    };
    solve("output = 'whole.ans'").ok();
    home.write("a.ans", "old");
    let failing = "prune = function() n = (n or 0) + 1; assert(n < 5000, 'slip') end";
    solve(&format!("output = 'a.ans', checkpoint = 'c', {failing}")).failed(1, "slip");
    assert_eq!(home.read("a.ans"), "old");
    assert_has(&home.read("a.ans.unfinished"), "***0***");

    solve("output = 'a.ans', checkpoint = 'c', prune = function() end, resume = 'force'").ok();
    assert!(home.read("a.ans") == home.read("whole.ans"));
    assert_eq!(names(&home), ["a.ans", "c", "whole.ans"]);
}

#[test]
fn the_history_follows_the_data_folder_on_linux() {
    let home = Home::new();
    start(home.command(&[]).env("XDG_DATA_HOME", home.path("data"))).enter("x = 42");
    let follows = cfg!(target_os = "linux") && !is_windows();
    assert_has(&home.read(if follows { "data/gridlab/history" } else { history() }), "x = 42");
}

#[test]
fn a_history_that_cannot_grow_is_left_as_it_was() {
    let (home, path) = (Home::new(), history());
    let old = format!("gridlab history 1\n{}", "x = 1\n".repeat(80));
    let run = "ulimit -f 1; exec \"$GRIDLAB\"";
    let mut repl = start(&home.write(path, &old).program("sh", &["-c", run]));
    assert_has(&repl.enter(&format!("y = '{}'", "y".repeat(60))), "history will not be saved");
    assert_eq!(home.read(path), old);
}
