//! Stopping, collecting and printing leave a script's Lua as it would be under `lua`.
//! `tests/language` has the scripts that need no flag, thread or signal.

use crate::support::{Home, assert_has, setting};

const FAILING_FINALIZER: &str =
    "setmetatable({}, { __gc = function() error('lost', 0) end }) collectgarbage()";

#[test]
fn warnings_are_on_from_the_place_of_the_flag() {
    let home = Home::new();
    let run = home.run(&["-e", "warn 'early'", "-W", "-e", "warn 'late'", "-e", FAILING_FINALIZER]);
    assert_eq!(run.err, "Lua warning: late\nLua warning: error in __gc (lost)\n");
    assert_eq!(home.run(&["-e", FAILING_FINALIZER]).err, "");
    let workers = "warn '@on' lab.map(2, function() warn 'there' end, { threads = 2 })";
    assert_eq!(home.run(&["-e", workers]).err, "Lua warning: there\n".repeat(2));
}

#[test]
fn the_environment_can_be_ignored() {
    let home = Home::new();
    home.write("far/mine.lua", "return 7").write(&setting("init.lua"), "print 'start-up'");
    let run = |flags: &str| {
        let code = "print((pcall(require, \"mine\")), os.getenv \"LUA_PATH\")";
        home.shell(&format!("LUA_PATH='far/?.lua' \"$GRIDLAB\" {flags} -e '{code}' -i")).ok()
    };
    assert_eq!(run(""), "true\tfar/?.lua\nstart-up\n");
    assert_eq!(run("-E"), "false\tfar/?.lua\n");
}

#[test]
fn a_read_goes_on_while_other_threads_are_stopped() {
    let code = "
        local results = lab.map(2, function(item)
          if item == 1 then return { io.popen('touch open; sleep 1; echo hello'):read 'l' } end
          repeat until io.open 'open'
          for _ = 1, 20 do pcall(lab.map, 4, error, { threads = 2 }) end
          local puzzle = iamond.puzzle(iamond.box 'rhombus', iamond.polyiamonds(6))
          puzzle:solve { threads = 2, limit = 300 }
        end, { threads = 2 })
        print(table.unpack(results[1], 1, 2))";
    assert_eq!(Home::new().run(&["-e", code]).ok(), "hello\tnil\n");
}

#[test]
fn a_read_ends_when_its_own_job_has_failed() {
    let code = "print() lab.map(2, function(item)
          if item == 2 then io.open('reading', 'w'):close() return io.read() end
          repeat until io.open 'reading'
          os.execute 'sleep 0.2'
          error 'the other item'
        end, { threads = 2 })";
    let home = Home::new();
    crate::support::finish(home.start(&["-e", code])).failed(1, "the other item");
}

#[test]
fn showing_a_value_does_not_wait_for_another_threads_read() {
    let code = "lab.map(2, function(item)
          if item == 1 then
            return io.popen('touch open; until [ -e shown ]; do sleep 0.05; done'):read 'a'
          end
          repeat until io.open 'open'
          for _ = 1, 1e6 do end
          lab.show 'shown'
          io.open('shown', 'w'):close()
        end, { threads = 2 })";
    assert_eq!(Home::new().run(&["-e", code]).ok(), "shown\n");
}

#[test]
fn a_collection_for_max_memory_keeps_the_scripts_hook() {
    // With the collector stopped, only forced collections can keep this within the limit.
    let code = "
        collectgarbage 'stop'
        local lines = 0
        local function count() lines = lines + 1 end
        debug.sethook(count, 'l')
        for _ = 1, 6000 do
          local _ = ('x'):rep(20000)
          for _ = 1, 50 do end
        end
        local hook, mask = debug.gethook()
        debug.sethook()
        print(lines, hook == count, mask)";
    let home = Home::new();
    let undisturbed = home.run(&["-e", code]).ok();
    assert_has(&undisturbed, "\ttrue\tl\n");
    assert_eq!(home.run(&["--max-memory", "60M", "-e", code]).ok(), undisturbed);
}

#[test]
fn a_stop_at_the_prompt_keeps_the_scripts_hook() {
    let home = Home::new();
    home.write(
        "typed",
        "debug.sethook(os.clock, 'r')\nwhile true do end\n(select(2, debug.gethook()))\n",
    );
    assert_eq!(home.shell("\"$GRIDLAB\" --timeout 0.5 -i <typed").ok(), "r\n");
}

#[test]
fn text_from_a_document_gets_a_hint_in_a_script_too() {
    let home = Home::new();
    home.write("quote.lua", "print 'é “fine”' -- ‘fine’\nprint('é', “no”)\n");
    home.run(&["quote.lua"]).failed(1, "column 12 has a curly quote (U+201C)");
    home.run(&["-e", "require 'quote'"]).failed(1, "column 12 has a curly quote");
    let error = home.run(&["-e", "x = = 'é' -- “"]).failed(1, "unexpected symbol");
    assert!(!error.contains("column"), "{error}");
}
