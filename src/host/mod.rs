//! The program around the Lua state: its command line, the script runner and the REPL.

mod bar;
mod cli;
mod report;
mod script;
mod supervisor;

use std::ffi::OsString;
use std::io::{IsTerminal, stdin};
use std::path::Path;

use anyhow::Result;
use cli::{Cli, Errand, Step};
use mlua::{Function, Lua, Value};
use script::Script;
use supervisor::Supervisor;

use crate::base::folders;
use crate::lua::{self, Callback, Registry, chunks, console, reference};

const FAILURE: u8 = 1;
const WRONG_COMMAND_LINE: u8 = 2;

/// Runs a command line and returns the exit status.
pub fn run(words: Vec<OsString>) -> u8 {
    let cli = match Cli::parse(&words) {
        Ok(cli) => cli,
        Err(error) => {
            _ = error.print();
            return if error.use_stderr() { WRONG_COMMAND_LINE } else { 0 };
        }
    };
    let complain = |status, error: anyhow::Error| {
        console::complain(&format!("gridlab: {error:#}"));
        status
    };
    if let Some(errand) = &cli.errand {
        return run_errand(errand).map_or_else(|error| complain(FAILURE, error), |()| 0);
    }
    match cli.script.as_deref().map(Script::find).transpose() {
        Ok(script) => {
            session(&cli, script, &words).unwrap_or_else(|error| complain(FAILURE, error))
        }
        Err(error) => complain(WRONG_COMMAND_LINE, error),
    }
}

fn run_errand(errand: &Errand) -> Result<()> {
    let registry = || anyhow::Ok(Registry::of(&lua::new_state()?));
    console::write(&match errand {
        Errand::List => script::listing(),
        Errand::Source(name) => script::bundled(name)?.to_owned(),
        Errand::Reference => reference::markdown(&*registry()?),
        Errand::Definitions => reference::definitions(&*registry()?),
    });
    Ok(())
}

fn session(cli: &Cli, mut script: Option<Script>, words: &[OsString]) -> Result<u8> {
    let evaluates = cli.steps.iter().any(|step| matches!(step, Step::Evaluate(_)));
    let is_bare = script.is_none() && !evaluates && !cli.interactive;
    if is_bare && !stdin().is_terminal() {
        script = Some(Script::from_standard_input()?);
    }
    let supervisor = Supervisor::start(cli.timeout, cli.max_memory)?;
    let lua = lua::new_state()?;
    extend_search_path(&lua, script.as_ref().and_then(Script::folder))?;
    // As in `lua`, the script's name is at 0, its arguments follow, and ours come before.
    let zero = if cli.script.is_some() { words.len() - cli.arguments.len() - 1 } else { 0 };
    lua.globals().set(
        "arg",
        lua.create_table_from((-(zero as i64)..).zip(words.iter().map(OsString::as_os_str)))?,
    )?;

    let outcome = supervisor.run(|| {
        cli.steps.iter().try_for_each(|step| run_step(&lua, step))?;
        script.as_ref().map_or(Ok(()), |script| script.run(&lua, &cli.arguments))
    });
    let status = match outcome {
        Ok(()) => 0,
        Err(failure) => {
            report::from_script(&lua, &failure, script.as_ref().and_then(Script::bundled_name));
            failure.status()
        }
    };
    anyhow::ensure!(
        status != 0 || !console::lost_output(&lua),
        "cannot write to the standard output"
    );
    // Closing the state runs finalizers and closes files, and the script may have left any code for that.
    let closed = supervisor.run(|| {
        drop(lua);
        Ok(())
    });
    Ok(closed.map_or_else(|failure| failure.status().max(status), |()| status))
}

fn run_step(lua: &Lua, step: &Step) -> Result<()> {
    match step {
        Step::Evaluate(code) => {
            Callback::from(chunks::load(lua, "=(command line)", code.as_encoded_bytes())?)
                .call::<Value>(lua, ())?;
        }
        Step::Require(name) => {
            let (global, module) = name.split_once('=').unwrap_or((name, name));
            let value: Value =
                Callback::from(lua.globals().get::<Function>("require")?).call(lua, module)?;
            lua.globals().set(global, value)?;
        }
    }
    Ok(())
}

/// `require` looks beside the script, then among the user's modules, then where Lua does, and last
/// where Linux distributions put their packages.
fn extend_search_path(lua: &Lua, script_folder: Option<&Path>) -> Result<()> {
    let own: Vec<_> =
        script_folder.map(Path::to_owned).into_iter().chain(folders::config("modules")).collect();
    let arch = std::env::consts::ARCH;
    let system_libraries = [
        format!("/usr/lib/{arch}-linux-gnu/lua/5.4"),
        "/usr/lib64/lua/5.4".into(),
        "/usr/lib/lua/5.4".into(),
    ];
    let library = if cfg!(windows) { "?.dll" } else { "?.so" };
    let searches: [(_, &[&str], &[String]); 2] = [
        ("path", &["?.lua", "?/init.lua"], &["/usr/share/lua/5.4".into()]),
        ("cpath", &[library], &system_libraries),
    ];

    let package = lua::library(lua, "package")?;
    for (field, files, system) in searches {
        let templates = |folder: &Path| {
            files.iter().map(|file| folder.join(file).into_os_string()).collect::<Vec<_>>()
        };
        let mut path: Vec<_> = own.iter().flat_map(|folder| templates(folder)).collect();
        path.push(package.get(field)?);
        path.extend(
            system
                .iter()
                .filter(|_| cfg!(target_os = "linux"))
                .flat_map(|folder| templates(Path::new(folder))),
        );
        package.set(field, path.join(";".as_ref()))?;
    }
    Ok(())
}
