//! What keeps a job from giving a share for the whole, losing finished work or spoiling a file.

use std::fs;
use std::process::Command;

use crate::support::{Finished, Home, assert_has, finish, has_signal, signal, wait_until};

/// Item 1 waits for as long as a file named `hold` exists. Every item notes that it ran.
const JOB: &str = "
local options = lab.options({ output = { short = 'o', writes = true } }, { job = true })
local results = lab.map(200, function(n)
  local log <close> = io.open('ran', 'a')
  log:write(n, ' '):flush()
  if n == 1 then
    print()
    while os.rename('hold', 'hold') do end
  end
  return { n * n }
end, options.job)
local sum = 0
for n, result in ipairs(results) do sum = sum + n * result[1] end
print(sum)";
const SUM_OF_CUBES: &str = "404010000";

fn held_job() -> Home {
    let home = Home::new();
    home.write("job.lua", JOB).write("hold", "");
    home
}

fn hidden_files(home: &Home) -> usize {
    let names = fs::read_dir(home.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().starts_with('.')).count()
}

fn third_of_seven_tasks(mut command: Command) -> Finished {
    for (name, value) in [("ID", "3"), ("MIN", "1"), ("MAX", "7"), ("COUNT", "7")] {
        command.env(format!("SLURM_ARRAY_TASK_{name}"), value);
    }
    finish(command.spawn().unwrap())
}

#[test]
fn a_bundled_script_takes_a_slurm_shard_only_if_it_keeps_its_result() {
    let home = Home::new();
    let solve = |flags: &[&str]| {
        third_of_seven_tasks(home.command(&[&["solve", "rhombus", "hexiamonds"], flags].concat()))
    };
    let whole = solve(&[]);
    assert_has(&whole.err, "runs the whole job");
    assert_has(&whole.ok(), "624 answers");
    for flags in [["--checkpoint", "c"], ["-o", "a.ans"], ["--shard", "3/7"]] {
        let share = solve(&flags);
        assert_eq!(share.err.matches("shard 3/7, so its result is only a share").count(), 1);
        assert!(!share.ok().contains("624 answers"));
    }
}

#[test]
fn any_share_says_so_once() {
    let home = Home::new();
    home.write("a.lua", "print(lab.options({}, { job = true }).shard[1])");
    let task = third_of_seven_tasks(home.command(&["a.lua"]));
    assert_has(&task.err, "shard 3/7, so its result is only a share");
    assert_eq!(task.ok(), "3\n");

    let twice = "for _ = 1, 2 do lab.map(4, tostring, { shard = '1/2' }) end";
    assert_eq!(home.run(&["-e", twice]).err.matches("only a share").count(), 1);
    assert_eq!(home.run(&["-e", &twice.replace("1/2", "1/1")]).err, "");
}

#[test]
fn what_finished_behind_a_slow_item_is_saved_on_every_signal() {
    let signals = [
        ("INT", Some(128 + libc::SIGINT)),
        ("HUP", Some(128 + libc::SIGHUP)),
        ("USR1", Some(128 + libc::SIGUSR1)),
        ("XCPU", Some(128 + libc::SIGXCPU)),
        ("KILL", None),
    ];
    for (name, status) in signals.into_iter().filter(|(name, _)| has_signal(name)) {
        let (home, command) = (held_job(), ["job.lua", "--threads", "2", "--checkpoint", "c"]);
        let child = home.start(&command);
        wait_until(|| home.read("c").contains("\"199\":"));
        if status.is_some() {
            // Only a save that the signal causes, or a late one by the clock, can bring it back.
            fs::remove_file(home.path("c")).unwrap();
        }
        signal(child.id(), name);
        assert_eq!(finish(child).status, status);

        fs::remove_file(home.path("hold")).unwrap();
        let resumed = home.write("ran", "").run(&command);
        assert_eq!(resumed.err, "note: resuming from c\n");
        assert_eq!(resumed.ok().trim(), SUM_OF_CUBES);
        assert_eq!(home.read("ran"), "1 ");
        assert_eq!(hidden_files(&home), 0);
        assert_eq!(home.run(&command).err, "note: c is finished, so this is its stored result\n");
    }
}

#[test]
fn a_hangup_that_was_ignored_stays_ignored() {
    let home = held_job();
    let run = ["-c", "trap '' HUP; exec \"$GRIDLAB\" job.lua"];
    let child = home.program("sh", &run).spawn().unwrap();
    wait_until(|| home.path("ran").exists());
    signal(child.id(), "HUP");
    fs::remove_file(home.path("hold")).unwrap();
    assert_eq!(finish(child).ok().trim(), SUM_OF_CUBES);
}

#[test]
fn a_second_run_on_one_checkpoint_or_output_is_refused_at_once() {
    let home = held_job();
    let first = home.start(&["job.lua", "--checkpoint", "c", "-o", "out"]);
    std::os::unix::fs::symlink("c", home.path("link")).unwrap();
    for flags in [["--checkpoint", "c"], ["--checkpoint", "link"], ["-o", "./out"], ["-o", "c"]] {
        home.run(&[&["job.lua"], &flags[..]].concat()).failed(1, "another run is writing it");
    }
    fs::remove_file(home.path("hold")).unwrap();
    assert_eq!(finish(first).ok().trim(), SUM_OF_CUBES);
    home.run(&["job.lua", "--checkpoint", "c", "-o", "out"]).ok();
    home.run(&["-e", "lab.reserve_output 'out' os.exit()"]).ok();
    assert_eq!(hidden_files(&home), 0);
}

#[test]
fn a_shard_that_replaces_an_output_warns_unless_it_is_resuming() {
    let home = Home::new();
    let warns = |flags: &[&str]| {
        let run = home.run(&[&["solve", "rhombus", "hexiamonds", "-o", "a.ans"], flags].concat());
        let warns = run.err.contains("replaces a.ans; if another shard wrote that file");
        run.ok();
        warns
    };
    assert!(!warns(&["--shard", "1/7"]));
    assert!(warns(&["--shard", "2/7"]));
    assert!(warns(&["--shard", "3/7", "--checkpoint", "c"]));
    assert!(!warns(&["--shard", "3/7", "--checkpoint", "c"]));
    assert!(!warns(&["--limit", "1"]));
}

#[test]
fn an_iterator_that_was_dropped_does_not_keep_its_checkpoint() {
    let code = "local p = iamond.puzzle(iamond.box 'rhombus', iamond.polyiamonds(6))
        p:answers({ checkpoint = 'c' })()
        print(p:solve({ checkpoint = 'c' }).answers)";
    assert_eq!(Home::new().run(&["-e", code]).ok(), "624\n");
}

#[test]
fn no_output_replaces_an_input() {
    let home = held_job();
    home.write("in.txt", "data");
    let commands: [&[&str]; 3] = [
        &["job.lua", "in.txt", "-o", "./in.txt"],
        &["job.lua", "-o", "job.lua"],
        &["job.lua", "-o", "new", "--checkpoint", "./new"],
    ];
    for command in commands {
        home.run(command).failed(1, "it is also an input of this run");
    }
    assert!(!home.path("ran").exists());
}

#[test]
fn the_next_save_removes_what_a_kill_left() {
    let home = Home::new();
    let save = |rows: &str| {
        format!(
            "life.parse(('30000o$'):rep({rows}) .. '!'):save('a.lif', {{ format = 'life106' }})"
        )
    };
    let child = home.command(&["-e", &save("1000")]).spawn().unwrap();
    wait_until(|| hidden_files(&home) == 1);
    signal(child.id(), "KILL");
    finish(child);
    assert_eq!(hidden_files(&home), 1);
    home.run(&["-e", &save("1")]).ok();
    assert_eq!(hidden_files(&home), 0);
}

#[test]
fn a_scripts_own_flag_keeps_the_name_force_resume() {
    let home = Home::new();
    let code = "local o = lab.options({ force_resume = { default = 0 } }, { job = true })
        print(o.force_resume, o.job.resume)";
    assert_eq!(home.write("a.lua", code).run(&["a.lua", "--force-resume", "2"]).ok(), "2\tnil\n");
    home.write("b.lua", "print(lab.options({}, { job = true }).job.resume)");
    assert_eq!(home.run(&["b.lua", "--force-resume"]).ok(), "force\n");
}
