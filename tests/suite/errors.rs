//! What a script's error looks like.

use crate::support::{Home, assert_has};

fn error_of(script: &str) -> String {
    let error = Home::new().write("a.lua", script).run(&["a.lua"]).failed(1, "gridlab: ");
    assert!(![".rs", "rust", "mlua", "in ?"].iter().any(|word| error.contains(word)), "{error}");
    error
}

#[test]
fn an_error_has_its_place_its_source_its_cause_and_a_traceback() {
    assert_eq!(
        error_of(
            "local function open(name)\n  local u = life.load(name)\n  return u\nend\nopen 'gone.rle'"
        ),
        "gridlab: a.lua:2: life.load: gone.rle: No such file or directory\n    2 | local u = life.load(name)\n\
         stack traceback:\n\t[C]: in function 'life.load'\n\ta.lua:2: in local 'open'\n\ta.lua:5: in main chunk\n"
    );
    assert_has(&error_of("x = 1\nx = = 2"), "a.lua:2: unexpected symbol near '='\n    2 | x = = 2");
}

#[test]
fn slips_get_a_suggestion() {
    for (script, meant) in [
        ("life.new():populaton()", "population"),
        ("life.patern 'acorn'", "pattern"),
        ("life.pattern 'akorn'", "acorn"),
        ("life.random { width = 2, height = 2, densty = 1 }", "density"),
        ("pritn(1)", "print"),
        ("table.isnert({}, 1)", "insert"),
    ] {
        assert_has(&error_of(script), &format!("did you mean '{meant}'?"));
    }
}

#[test]
fn a_workers_error_has_its_item_and_both_tracebacks() {
    let error = error_of(
        "local function check(n)\n  assert(n ~= 3, 'three')\nend\nlab.map(9, function(n)\n  check(n)\nend)",
    );
    for part in [
        "a.lua:4: lab.map: item 3: ",
        "three",
        "2 | assert(n ~= 3",
        "a.lua:2: in upvalue 'check'",
        "a.lua:4: in main chunk",
    ] {
        assert_has(&error, part);
    }
}

#[test]
fn anything_can_be_thrown() {
    assert_has(&error_of("error { code = 7 }"), "{ code = 7 }");
    assert_has(
        &error_of("error(setmetatable({}, { __tostring = function() return 'mine' end }))"),
        "gridlab: mine\n",
    );
    assert_has(&error_of("error(setmetatable({}, { __tostring = error }))"), "a table was thrown");
    assert_has(&error_of("error('\\27[2J')"), "\\x1B[2J");
    assert_has(&error_of("local function f() return 1 + f() end f()"), "stack overflow");
}
