//! The tests that are written in Lua: each file of `tests/lua/`, each example of the reference, and
//! each page of the manual.

mod runner;

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};
use runner::{ROOT, files, gridlab, lua_files, succeed};

fn main() {
    let reference =
        gridlab(Path::new(ROOT)).arg("--reference").output().expect("gridlab runs").stdout;
    let reference = String::from_utf8(reference).expect("UTF-8");

    let mut trials = lua_files("tests/lua");
    trials.extend(reference.split("\n### ").skip(1).map(example));
    let pages = files("docs", "md").into_iter().filter(|page| !page.ends_with("reference.md"));
    trials.extend(pages.chain([Path::new(ROOT).join("README.md")]).filter_map(page));
    trials.push(Trial::test("reference is current", move || {
        match fs::read_to_string(Path::new(ROOT).join("docs/reference.md"))? == reference {
            true => Ok(()),
            false => Err("run: cargo run -- --reference > docs/reference.md".into()),
        }
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// The code of a page's Lua blocks, with every other line blank so that line numbers are the page's.
fn lua_blocks(markdown: &str) -> String {
    let mut inside = false;
    let keep = |line| match (inside, line) {
        (false, "```lua") | (true, "```") => {
            inside = !inside;
            ";"
        }
        (true, _) => line,
        (false, _) => "",
    };
    markdown.lines().map(keep).collect::<Vec<_>>().join("\n")
}

fn is_empty(code: &str) -> bool {
    code.lines().all(|line| line.trim().is_empty() || line == ";" || line.trim().starts_with("--"))
}

fn run_in_empty_folder(code: &str) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("example.lua"), code)?;
    succeed(gridlab(folder.path()).arg("example.lua"))
}

fn example(section: &str) -> Trial {
    let (name, code) = (section.split_whitespace().next().unwrap_or_default(), lua_blocks(section));
    Trial::test(format!("example {name}"), move || match is_empty(&code) {
        true => Err("every binding needs an example".into()),
        false => run_in_empty_folder(&code),
    })
}

fn page(path: PathBuf) -> Option<Trial> {
    let code = lua_blocks(&fs::read_to_string(&path).expect("a readable page"));
    let name = format!("page {}", path.file_name()?.display());
    (!is_empty(&code)).then(|| Trial::test(name, move || run_in_empty_folder(&code)))
}
