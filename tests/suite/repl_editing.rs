//! The REPL's line editor: completion, hints, colours, pasting and history.

use vt100::Color;

use crate::repl::{is_at_prompt, start};
use crate::support::{Home, assert_has, history, is_windows};
use crate::terminal::Terminal;

#[track_caller]
fn completes(repl: &mut Terminal, typed: &str, line: &str) {
    repl.send(typed)
        .send("\t")
        .expect(&format!("> {line}"))
        .send("\x15\x0c")
        .wait_for("a clear line", is_at_prompt);
}

#[test]
fn tab_completes_without_running_the_users_code() {
    let home = Home::new();
    home.write("data/glider gun.rle", "");
    let mut repl = start(home.command(&[]).env("NO_COLOR", "1"));
    repl.enter("local universe = life.new() ran = false function make() ran = true end");
    repl.enter("t = setmetatable({ inner = { field = 1 } }, { __index = make, __pairs = make })");
    for (typed, line) in [
        ("x = univ", "x = universe"),
        ("setme", "setmetatable"),
        ("t.inner.f", "t.inner.field"),
        ("universe:popu", "universe:population"),
        ("life.pattern('acorn'):step(3):stab", "life.pattern('acorn'):step(3):stabilize"),
        ("life.random{width=3, dens", "life.random{width=3, density="),
        ("universe:step(1, {eng", "universe:step(1, {engine="),
        ("life.pattern \"aco", "life.pattern \"acorn"),
        ("iamond.box('rhom", "iamond.box('rhombus"),
        ("life.load('da\tg", "life.load('data/glider gun.rle"),
        (":lo\t da", ":load data/"),
        ("?lab.sor", "?lab.sorted"),
        ("t.missing.\tx; make().\ty", "t.missing.x; make().y"),
    ] {
        completes(&mut repl, typed, line);
    }
    assert_eq!(repl.enter("ran"), "false");
}

fn is_plain(screen: &vt100::Screen) -> bool {
    let (rows, columns) = screen.size();
    (0..rows.get()).all(|row| {
        (0..columns.get())
            .all(|column| screen.cell(row, column).unwrap().fgcolor() == Color::Default)
    })
}

#[test]
fn colours_hints_and_signatures_come_as_one_types() {
    let home = Home::new();
    let mut repl = start(&home.command(&[]));
    repl.enter("local answer = 'forty-two'");
    repl.send("\x0clocal ans").wait_for("a hint", |screen| {
        screen.contents().trim_end() == "> local answer = 'forty-two'"
    });
    let color = |repl: &Terminal, column| repl.screen().cell(0, column).unwrap().fgcolor();
    assert_eq!((color(&repl, 2), color(&repl, 8)), (Color::Idx(5), Color::Default));
    repl.send("\x1b[C").wait_for("the hint taken", |screen| {
        screen.cell(0, 20).unwrap().fgcolor() == Color::Idx(2)
    });
    repl.send("\x15lab.rng(1):shuffle(").expect("lab.Rng:shuffle(list: table): table");
    repl.send("{})\r").wait_for("the signature gone", |screen| {
        is_at_prompt(screen) && !screen.contents().contains("list: table")
    });
}

#[test]
fn no_color_and_dumb_terminals_are_respected() {
    let home = Home::new();
    let mut plain = start(home.command(&[]).env("NO_COLOR", "1"));
    plain.enter("local b = go.board(9):play 'E5' b");
    assert!(is_plain(&plain.screen()));

    let mut dumb = start(home.command(&[]).env("TERM", "dumb"));
    dumb.send("for i = 1, 2 do\r print(i * 111)\rend\rlife.pattern 'glider'\r'done' .. '!'\r")
        .expect("222")
        .expect("done!");
    // Wine's console sends escape sequences of its own.
    assert!(is_windows() || !dumb.bytes().contains(&0x1b));
}

#[test]
fn a_paste_runs_whole_with_or_without_brackets() {
    let lines: String = (1..=300).map(|n| format!("sum = sum + {n}\t-- and more\r")).collect();
    let code = format!("local sum = 0\r{lines}\rif sum > 0 then\r\tprint('sum', sum)\rend");
    for paste in [format!("{code}\r"), format!("\x1b[200~{code}\x1b[201~\r")] {
        let home = Home::new();
        start(&home.command(&[])).send(&paste).expect("sum     45150");
    }
}

/// What a terminal sends for a paste.
fn pasted(text: &str) -> String {
    format!("\x1b[200~{}\x1b[201~", text.replace('\n', "\r"))
}

#[test]
fn lines_that_work_when_typed_work_when_pasted_together() {
    let home = Home::new();
    let mut repl = start(&home.command(&[]));
    assert_eq!(repl.enter(&pasted("1+1\nlocal w = 3\nw\n-w\n_ * 2\n'end'")), "2\n3\n-3\n-6\nend");
    assert_has(&repl.enter(&pasted(":time w\nw + 1")), "ms\n4");

    let failed = repl.enter(&pasted("w\nerror 'here'\nw = 0"));
    assert!(failed.starts_with("3\nerror: ") && failed.ends_with("here"), "{failed}");
    assert_has(&repl.enter(&pasted("w = 0\n1+1\nw = = 1")), ":3: unexpected symbol");
    assert_eq!(repl.enter("w"), "3");
}

#[test]
fn what_is_pasted_from_a_page_gets_a_hint() {
    let home = Home::new();
    let mut repl = start(&home.command(&[]));
    for (text, hint) in [
        ("> x = 1", "leave out the prompt"),
        (">> x = 1", "leave out the prompt"),
        ("x = 1\n> x", "leave out the prompt"),
        ("print(“a”)", "column 7 has a curly quote"),
        ("print ‘a’", "column 7 has a curly quote"),
        ("1\u{a0}+ 1", "column 2 has a no-break space"),
        ("\u{a0}x = 1", "column 1 has a no-break space"),
        ("x = 3 – 1", "column 7 has a dash"),
    ] {
        assert_has(&repl.enter(&pasted(text)).replace('\n', ""), hint);
    }
}

#[test]
fn two_terminals_share_one_history_and_a_kill_loses_none_of_it() {
    let home = Home::new();
    let sample = include_str!("../samples/history-1");
    let old: String = (0..500).map(|n| format!("old = {n}\n")).collect();
    home.write(history(), format!("{sample}{old}"));
    let (mut one, mut two) = (start(&home.command(&[])), start(&home.command(&[])));
    one.enter("a = 1");
    two.enter("b = '\\n'");
    one.enter("do\rend");
    drop((one, two));
    assert_eq!(home.read(history()), format!("{sample}{old}a = 1\nb = '\\\\n'\ndo\\nend\n"));

    let mut three = start(&home.command(&[]));
    three
        .send("\x10\x10")
        .expect("> b = '\\n'")
        .send("\x15\x12greet")
        .expect("function greet()\n  print(\"hello\\n\")\nend");
}

#[test]
fn a_home_that_cannot_be_written_costs_only_the_history() {
    // A file in the folder's place stops even root.
    let home = Home::new();
    let mut repl = start(&home.write(history().split('/').next().unwrap(), "").command(&[]));
    assert_has(&repl.enter("x = 1"), "the history will not be saved");
    assert_eq!(repl.enter("x + 1"), "2");

    let newer = Home::new();
    start(&newer.write(history(), "gridlab history 2\n?").command(&[]))
        .expect("newer gridlab")
        .enter("x = 1");
    assert_eq!(newer.read(history()), "gridlab history 2\n?");
}
