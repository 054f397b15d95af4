//! Jobs that are stopped, killed, resumed, sharded and merged.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use crate::support::{Home, assert_has, finish, has_signal, signal, too_large, wait_until};

/// Item 5 waits for as long as a file named `hold` exists. Every item notes that it ran.
const JOB: &str = "
local options = lab.options({ items = { default = 9 } }, { job = true })
local results = lab.map(options.items, function(n)
  local log <close> = io.open('ran', 'a')
  log:write(n):flush()
  if n == 5 then
    print()
    while os.rename('hold', 'hold') do end
  end
  return ('%d:%d'):format(n, math.random(options.items))
end, options.job)
print(table.concat(results, ' '))";

fn home() -> Home {
    let home = Home::new();
    home.write("job.lua", JOB);
    home
}

#[test]
fn a_signal_saves_the_progress_and_the_same_command_goes_on() {
    let signals = [("INT", Some(130)), ("TERM", Some(143)), ("KILL", None)];
    for (name, status) in signals.into_iter().filter(|(name, _)| has_signal(name)) {
        let (home, command) = (home(), ["job.lua", "--threads", "1", "--checkpoint", "c"]);
        let whole = home.run(&["job.lua"]).ok();
        let child = home.write("hold", "").start(&command);
        if name == "KILL" {
            wait_until(|| home.read("c").contains("\"done\":4"));
        }
        signal(child.id(), name);
        assert_eq!(finish(child).status, status);

        fs::remove_file(home.path("hold")).unwrap();
        assert_eq!(home.write("ran", "").run(&command).ok(), whole);
        assert_eq!(home.read("ran"), "56789");
        assert_eq!(home.run(&command).ok().trim(), whole.trim());
        assert_eq!(home.read("ran"), "56789", "a finished job runs nothing");
    }
}

#[test]
fn soups_gives_one_answer_on_any_threads_and_through_any_kills() {
    let home = Home::new();
    let whole = home.run(&["soups", "--soups", "3000", "--threads", "1"]).ok();
    assert_has(&whole, "3000 soups");
    let command = ["soups", "--soups", "3000", "--threads", "2", "--checkpoint", "c"];
    for round in 0..12 {
        let mut child = home.command(&command).spawn().unwrap();
        sleep(Duration::from_millis(round * round * 37 % 211));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_eq!(home.run(&command).ok(), whole);
}

#[test]
fn a_checkpoint_that_is_not_this_jobs_is_refused_and_left_alone() {
    let home = home();
    home.run(&["job.lua", "--checkpoint", "c"]).ok();
    let good = home.read("c");
    let refused = |contents: &str, flags: &[&str], reason: &str| {
        home.write("c", contents)
            .run(&[&["job.lua", "--checkpoint", "c"], flags].concat())
            .failed(1, reason);
        assert_eq!(home.read("c"), contents);
    };
    refused(&good, &["--items", "8"], "another job: it has count = 9, not 8");
    refused(&good, &["--shard", "1/2"], "is of shard 1/1, not 1/2");
    refused(&good[..good.len() - 9], &[], "c: the checkpoint is damaged");
    refused(&good.replace("\"3:", "\"4:"), &[], "c: the checkpoint is damaged");
    refused(&good.replace("checkpoint 1", "checkpoint 2"), &[], "newer gridlab");
    refused("my thesis\n", &[], "c: not a gridlab checkpoint");
    home.write("job.lua", JOB.replace("%d:%d", "%d;%d"));
    refused(&good, &[], "differs in the function");

    // Comments and line ends are no part of the job, or of its checkpoint.
    home.write("job.lua", format!("-- A note.\n\n{JOB}"))
        .write("c", format!("\u{feff}{}", good.replace('\n', "\r\n")));
    home.write("ran", "").run(&["job.lua", "--checkpoint", "c", "--threads", "3"]).ok();
    assert_eq!(home.read("ran"), "");
}

#[test]
fn a_full_disk_leaves_the_last_good_checkpoint() {
    let home = Home::new();
    let code = "print(#lab.map(5, function(n)
        while n == 3 and os.rename('hold', 'hold') do end
        return ('x'):rep(n < 3 and 10 or 1e5)
      end, { checkpoint = 'c', threads = 1 }))";
    home.write("a.lua", code).write("hold", "");
    let child =
        home.program("sh", &["-c", "ulimit -f 16; exec \"$GRIDLAB\" a.lua"]).spawn().unwrap();
    wait_until(|| fs::read_to_string(home.path("c")).is_ok_and(|text| text.contains("\"done\":2")));
    fs::remove_file(home.path("hold")).unwrap();
    finish(child).failed(1, &format!("cannot save c: {}", too_large()));
    assert_has(&home.read("c"), "\"done\":2");
    assert_eq!(fs::read_dir(home.path("")).unwrap().count(), 2, "no temporary file is left");
    assert_eq!(home.run(&["a.lua"]).ok(), "5\n");
}

#[test]
fn merge_adds_up_exactly_the_shards_of_one_job() {
    let home = home();
    let whole = home.run(&["job.lua", "--checkpoint", "whole"]).ok();
    for shard in ["1", "2", "3"] {
        home.run(&["job.lua", "--shard", &format!("{shard}/3"), "--checkpoint", shard]).ok();
    }
    assert_eq!(home.run(&["merge", "3", "1", "2"]).ok(), home.run(&["merge", "whole"]).ok());
    home.run(&["merge", "-o", "all", "1", "2", "3"]).ok();
    assert_eq!(home.read("all"), home.read("whole"));
    assert_eq!(home.run(&["job.lua", "--checkpoint", "all"]).ok().trim(), whole.trim());

    home.run(&["merge", "1", "3"]).failed(1, "shard 2/3 is missing");
    home.run(&["merge", "1", "2", "3", "./2"]).failed(1, "shard 2/3 is repeated, in 2 and ./2");
    home.run(&["merge", "1", "2", "whole"]).failed(1, "whole: it is shard 1/1");
    home.run(&["merge", "-o", "1", "1", "2", "3"]).failed(1, "will not replace 1");
    home.run(&["job.lua", "--shard", "2/3", "--items", "4", "--checkpoint", "other"]).ok();
    home.run(&["merge", "1", "other", "3"]).failed(1, "other: the checkpoint is from another job");
    let child =
        home.write("hold", "").start(&["job.lua", "--shard", "2/3", "--checkpoint", "half"]);
    signal(child.id(), "INT");
    finish(child);
    home.run(&["merge", "1", "half", "3"]).failed(1, "half: shard 2/3 is unfinished");
}

#[test]
fn a_slurm_array_task_knows_its_shard() {
    let home = Home::new();
    home.write(
        "a.lua",
        "local o = lab.options({}, { job = true }) print(o.shard[1], o.shard[2], o.threads)",
    );
    let task = |numbers: [u32; 5], flags: &[&str]| {
        let variables = ["ID", "MIN", "MAX", "STEP", "COUNT"].iter().zip(numbers);
        let mut command = home.command(&[&["a.lua"], flags].concat());
        command.envs(
            variables
                .map(|(name, number)| (format!("SLURM_ARRAY_TASK_{name}"), number.to_string())),
        );
        finish(command.env("SLURM_CPUS_PER_TASK", "3").spawn().unwrap())
    };
    assert_eq!(task([3, 1, 7, 1, 7], &[]).ok(), "3\t7\t3\n");
    assert_eq!(task([4, 0, 12, 4, 4], &[]).ok(), "2\t4\t3\n");
    assert_eq!(task([4, 4, 4, 1, 1], &["--shard", "4/7", "--threads", "1"]).ok(), "4\t7\t1\n");
    task([3, 1, 7, 1, 3], &[]).failed(1, "give --shard I/N");
}
