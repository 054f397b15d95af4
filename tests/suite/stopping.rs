//! Signals and limits. How soon they take effect is measured by the benchmark.

use std::thread::sleep;
use std::time::Duration;

use crate::support::{Home, assert_has, finish, is_windows, signal};
use crate::terminal::Terminal;

const ENDLESS: [&str; 13] = [
    "while true do end",
    "while true do pcall(function() while true do end end) end",
    "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "coroutine.wrap(function() pcall(coroutine.wrap(function() repeat until false end)) end)()",
    "local co = coroutine.create(function()
       local x <close> = setmetatable({}, { __close = function() while true do end end }) coroutine.yield()
     end) coroutine.resume(co) coroutine.close(co)",
    "table.sort({ 1, 2, 3 }, function() while true do end end)",
    "while true do io.read() end",
    "while true do os.execute 'exec sleep 100' end",
    "lab.map(4, function() lab.map(2, function() while true do pcall(error) end end) end, { threads = 2 })",
    "iamond.puzzle(iamond.box 'rhombus', iamond.polyiamonds(6)):count {
       prune = function() while true do end end, compile = 'require' }",
    "life.random { width = 500, height = 500, rule = 'B2/S:T500,500', seed = 1 }:step(1e12)",
    "iamond.puzzle(iamond.parallelogram(7, 12), iamond.polyiamonds(7)):count()",
    "go.board(19):playouts(1e9)",
];

#[test]
fn ctrl_c_stops_whatever_runs() {
    // On Windows, it takes a second Ctrl-C to end a read from a pipe.
    for code in ENDLESS.iter().filter(|code| !(is_windows() && code.contains("io.read"))) {
        let home = Home::new();
        let child = home.start(&["-e", &format!("print() {code} print 'went on'")]);
        sleep(Duration::from_millis(50));
        signal(child.id(), "INT");
        let finished = finish(child);
        assert_eq!(finished.out, "", "{code}");
        finished.failed(130, "interrupted");
    }
}

#[test]
fn timeout_stops_whatever_runs() {
    for code in ENDLESS {
        let home = Home::new();
        let error = finish(home.start(&[
            "--timeout",
            "50ms",
            "-e",
            &format!("io.write '\\n':flush() {code}"),
        ]))
        .failed(1, "--timeout");
        assert_has(&error, "gridlab: ");
    }
}

#[test]
fn what_cannot_hear_is_ended_by_a_second_ctrl_c_or_by_the_timeout() {
    let (home, deaf) = (Home::new(), "print() string.find(('a'):rep(99), ('a*'):rep(30) .. 'b')");
    let mut child = home.start(&["-e", deaf]);
    while child.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(150));
        signal(child.id(), "INT");
    }
    finish(child).failed(130, "interrupted");
    home.run(&["--timeout", "0.1", "-e", deaf]).failed(1, "--timeout");
}

#[test]
fn max_memory_ends_a_runaway_of_lua_or_native_memory() {
    for code in [
        "local t = {} while true do pcall(function() t[#t + 1] = {} end) end",
        "local s = ('x'):rep(1 << 30)",
        "local t, u = {}, life.random { width = 999, height = 999, seed = 1 } \
         while true do t[#t + 1] = u:clone():step() end",
        "lab.map(2, function() local t = {} while true do t[#t + 1] = {} end end)",
    ] {
        Home::new().run(&["--max-memory", "40M", "-e", code]).failed(1, "--max-memory");
    }
}

#[test]
fn garbage_does_not_count_against_max_memory() {
    let lua_garbage = "local kept = {} for i = 1, 3e5 do kept[i] = {} end for _ = 1, 2e6 do local _ = { 1, 2 } end";
    // A gigabyte of universes, in so few Lua objects that its collector would never run by itself.
    let native_garbage = "local u = life.random { width = 2048, height = 2048, seed = 1 }
        local function churn() for _ = 1, 500 do u:clone():set(0, 0, true) end end churn() lab.map(2, churn)";
    Home::new().run(&["--max-memory", "40M", "-e", lua_garbage]).ok();
    Home::new().run(&["--max-memory", "100M", "-e", native_garbage]).ok();
}

#[test]
#[cfg(target_os = "linux")]
fn native_memory_makes_the_collector_run() {
    let code = "local u = life.random { width = 2048, height = 2048, seed = 1 }
        local alive, most = setmetatable({}, { __mode = 'k' }), 0
        for _ = 1, 1000 do
          alive[u:clone():set(0, 0, true)] = true
          local count = 0 for _ in pairs(alive) do count = count + 1 end
          most = math.max(most, count)
        end
        print(most < 100)";
    assert_eq!(Home::new().run(&["-e", code]).ok(), "true\n");
}

#[test]
fn a_progress_bar_shows_on_a_terminal_only() {
    let home = Home::new();
    let code = "lab.map(1e4, function() local t = lab.clock() \
                repeat until lab.clock() > t + 0.01 end, { noun = 'naps' })";
    let mut terminal = Terminal::open(&home, &["-e", code]);
    terminal.expect("/10,000 naps").expect("/s").expect(" left").send("\x03").expect("interrupted");
    assert_eq!(terminal.status(), 130);
    assert!(!terminal.text().contains("10,000"), "{}", terminal.text());
    assert!(!home.run(&["--timeout", "0.8", "-e", code]).failed(1, "--timeout").contains("10,000"));
}

#[test]
fn printing_takes_the_bar_off_its_line() {
    let code = "local bar = lab.progress(9, 'steps') bar:add() io.read() \
                print 'one' io.write 'two\\n' bar:add(8) io.read()";
    let home = Home::new();
    let mut terminal =
        Terminal::running(&home.program("sh", &["-c", "stty -echo; \"$GRIDLAB\" -e \"$0\"", code]));
    terminal
        .expect("1/9 steps")
        .send("\n")
        .wait_for("two clean lines", |screen| screen.contents().trim_end() == "one\ntwo");
}
