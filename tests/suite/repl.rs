//! The REPL's language and commands, through a terminal.

use std::process::Command;

use crate::support::{
    Home, assert_has, has_signal, is_windows, native_binary, setting, signal, wait_until,
};
use crate::terminal::Terminal;

pub fn is_at_prompt(screen: &vt100::Screen) -> bool {
    screen.cursor_position().1 == 2 && screen.contents().trim_end().lines().last() == Some(">")
}

pub fn start(command: &Command) -> Terminal {
    let mut terminal = Terminal::running(command);
    terminal.wait_for("the prompt", is_at_prompt);
    // Wine's console turns off the terminal's own line editing only after it has shown the prompt.
    if is_windows() {
        wait_until(|| terminal.is_raw());
    }
    terminal
}

impl Terminal {
    /// Types an input on a cleared screen, and returns what it printed.
    #[track_caller]
    pub fn enter(&mut self, input: &str) -> String {
        self.send("\x0c").wait_for("a clear screen", |screen| screen.contents().trim_end() == ">");
        self.send(input).send("\r");
        self.wait_for("the next prompt", |screen| {
            screen.cursor_position().0 > 0 && is_at_prompt(screen)
        });
        let text = self.text();
        let lines: Vec<_> = text.trim_end().lines().collect();
        // A tall result has pushed the input off the screen.
        let typed = if text.starts_with("> ") { input.matches('\r').count() + 1 } else { 0 };
        lines[typed..lines.len() - 1].join("\n")
    }
}

#[test]
fn the_banner_suggests_something_that_works_in_each_world() {
    let home = Home::new();
    let mut repl = start(&home.command(&[]));
    let banner = repl.text();
    let suggestions: Vec<_> = banner.lines().filter_map(|line| line.strip_prefix("  ")).collect();
    assert_eq!(
        suggestions.iter().map(|line| line.split('.').next().unwrap()).collect::<Vec<_>>(),
        ["life", "iamond", "tiling", "go"]
    );
    for suggestion in suggestions {
        let drawing = repl.enter(suggestion);
        assert!(drawing.lines().count() > 5 && !drawing.contains("error"), "{drawing}");
    }
    assert_eq!(repl.send("\x04").status(), 0);
}

#[test]
fn locals_last_and_keep_their_meaning() {
    let home = Home::new();
    let mut repl = start(&home.command(&[]));
    assert_eq!(repl.enter("local x, k <const> = 1, 10"), "");
    repl.enter("local function bump()\r  x = x + k\r  return x\rend");
    assert_eq!(repl.enter("bump()"), "11");
    assert_eq!(repl.enter("x"), "11");
    assert_eq!(repl.enter("local x = x * 2; bump() + x"), "43");
    assert_eq!(repl.enter("_G.x"), "nil");
    assert_eq!(repl.enter("lab.map(2, function(n) return n + x end)"), "{ 23, 24 }");
}

#[test]
fn the_last_result_is_kept_and_a_semicolon_hides_it() {
    let home = Home::new();
    let mut repl = start(&home.command(&[]));
    assert_eq!(repl.enter("6 * 7; -- quietly"), "");
    assert_eq!(repl.enter("print 'aside'"), "aside");
    assert_eq!(repl.enter("_ +\r1"), "43");
}

#[test]
fn tables_print_readably() {
    let home = Home::new();
    let mut repl = start(&home.command(&[]));
    assert_eq!(
        repl.enter("t = { 1.5, 'a\\27', z = {}, ['a b'] = true } t.me = t t"),
        r#"{ 1.5, "a\u{1b}", ["a b"] = true, me = <cycle>, z = {} }"#
    );
    let long = repl.enter("t = {} for i = 1, 5000 do t[i] = i end t");
    assert!(long.lines().count() < 12, "{long}");
    assert_has(&long, "100, ... 4,900 more");
}

#[test]
fn it_survives_errors_and_ctrl_c_with_its_variables() {
    let home = Home::new();
    home.write("bad.rle", "x = 3, y = 1\n3o%!");
    let mut repl = start(&home.command(&[]));
    for (input, part) in [
        ("life.load 'gone.rle'", "life.load: gone.rle: No such file"),
        ("life.load 'bad.rle'", "life.load: bad.rle:2:3: "),
        ("go.board(9):play 'E5':play 'E5'", "occupied"),
        ("lab.map(1, print, { thread = 1 })", "did you mean 'threads'?"),
        ("x = = 1", "unexpected symbol"),
        ("lab.options { n = { required = true } }", "--n"),
        (":laod", "did you mean 'load'?"),
    ] {
        let message = repl.enter(input);
        assert!(message.starts_with("error: ") && !message.contains("traceback"), "{message}");
        assert_has(&message, part);
    }
    repl.send("local n = 0; print(1e3); while true do n = 1; pcall(error) end\r").expect("1000.0");
    repl.send("\x03").expect("interrupted").wait_for("the prompt", is_at_prompt);
    assert_eq!(repl.enter("n ~= nil"), "true");
    if has_signal("TERM") {
        signal(repl.process(), "TERM");
        assert_eq!(repl.status(), 143);
    }
}

#[test]
fn ctrl_c_drops_what_is_half_typed() {
    let home = Home::new();
    let mut repl = start(&home.command(&[]));
    repl.send("if half_typed then\r")
        .expect("not finished")
        .send("\x03")
        .wait_for("the prompt", is_at_prompt);
    assert_eq!(repl.enter("1 + 1"), "2");
    repl.send("dropped\x03 6 * 111\r").expect("666").wait_for("the prompt", is_at_prompt);
}

#[test]
fn the_timeout_is_for_each_input() {
    let home = Home::new();
    let mut repl = start(&home.command(&["--timeout", "1"]));
    assert_has(
        &repl.enter("setmetatable({}, { __tostring = function() while true do end end })"),
        "--timeout",
    );
    assert_eq!(repl.enter("2 + 2"), "4");
}

#[test]
fn help_answers_to_names_values_and_searches() {
    let home = Home::new();
    let mut repl = start(&home.command(&[]));
    assert_has(&repl.enter("?"), ":save FILE");
    repl.enter("local r = lab.rng(1)");
    for question in
        ["?shuffle", "?r:shuffle", "?lab.Rng:shuffle", "help(r.shuffle)", "help 'Rng.shuffle'"]
    {
        let page = repl.enter(question);
        assert!(
            page.starts_with("lab.Rng:shuffle(list: table): table")
                && page.contains("Example:\n  print("),
            "{page}"
        );
    }
    assert_has(&repl.enter("?r"), "Rng:choice(list)");
    assert_has(&repl.enter("??spreadsheet"), "lab.csv(");
    assert_has(&repl.enter("?shufle"), "did you mean 'shuffle'?");
}

#[test]
fn save_writes_a_script_that_does_what_succeeded() {
    let home = Home::new();
    home.write("part.lua", "#!shebang\nlocal half = 0.5\nreturn half")
        .write("out.lua", "-- precious");
    let mut repl = start(&home.command(&["-e", "base = 20", "-i"]));
    for input in [
        "local x = base + 1",
        "error 'not this'",
        "x * 2 -- shown",
        ":load part.lua",
        "_ * half;",
        "(print)(_)",
    ] {
        repl.enter(input);
    }
    assert_has(&repl.enter(":time x"), "21\ntook ");
    assert_has(&repl.enter(":save out.lua"), "exists");
    assert_eq!(home.read("out.lua"), "-- precious");
    repl.enter(":save out.lua");
    assert_eq!(home.run(&["out.lua"]).ok(), "42\n21.0\n21\n");

    // A script may have only 200 locals, and a session has no such limit.
    let many: String = (1..=120).map(|n| format!("local v{n} = {n}\n")).collect();
    home.write("many.lua", many);
    for input in [":load many.lua", ":load many.lua", "v120", ":save out.lua"] {
        repl.enter(input);
    }
    assert!(home.run(&["out.lua"]).ok().ends_with("\n120\n"));
    assert_eq!(repl.send(":quit\r").status(), 0);
}

#[test]
fn edit_opens_the_last_input_and_runs_what_comes_back() {
    let home = Home::new();
    let editor = "local text = io.open(...):read 'a':gsub('1', '41', 1)
        io.open(..., 'w'):write(text):close()";
    home.write("editor.lua", editor).write("f.lua", "y = 1");
    let command = format!("\"{}\" editor.lua", native_binary());
    let mut repl = start(home.command(&[]).env("EDITOR", command));
    assert_eq!(repl.enter("1 + 1"), "2");
    assert_eq!(repl.enter(":edit"), "42");
    repl.enter(":edit f.lua");
    assert_eq!(repl.enter("y"), "41");
}

#[test]
fn the_users_start_up_file_modules_and_patterns_are_found() {
    let home = Home::new();
    home.write(&setting("init.lua"), "local mine = require 'mine'\nerror 'oops'")
        .write(&setting("modules/mine.lua"), "return { pattern = 'domino' }")
        .write(&setting("patterns/life/domino.rle"), "2o!");
    let mut repl = start(&home.command(&[]));
    assert_has(&repl.text().replace('\n', ""), "init.lua:2: oops");
    assert_eq!(repl.enter("life.pattern(mine.pattern):population()"), "2");
    assert_eq!(
        home.run(&["-e", "print(mine)"]).ok(),
        "nil\n",
        "scripts do not depend on the start-up file"
    );
}
