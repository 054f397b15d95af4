//! "Did you mean", for a misspelt function or method.
//!
//! Names are found in plain tables, which is the quickest way that Lua has, so only a miss comes here.
//! A miss is an error only where the script's text shows that it is about to be called: elsewhere it
//! is nil, so that `if life.novelty then` can ask whether this release has it.

use anyhow::{Result, bail};
use mlua::{Lua, Table, Value};

use super::{chunks, native};
use crate::base::text::did_you_mean;

/// Watches `table`, which holds the functions or methods (the `noun`) of `owner`.
pub fn catch(lua: &Lua, table: &Table, owner: &'static str, noun: &'static str) -> Result<()> {
    let on_miss = native::function(lua, owner, move |stack| {
        if let (Value::Table(table), Value::String(name)) = (stack.get(0)?, stack.get(1)?)
            && let name = name.to_string_lossy()
            && calling_line(stack.lua).is_some_and(|line| only_calls(&line, &name))
        {
            let hint = did_you_mean(&name, super::keys::names(&table));
            bail!(
                "no {noun} '{name}'{}",
                if hint.is_empty() { format!("; help({owner:?}) lists them") } else { hint }
            );
        }
        Ok(stack.push(Value::Nil)?)
    })?;
    Ok(table.set_metatable(Some(lua.create_table_from([("__index", on_miss)])?))?)
}

fn calling_line(lua: &Lua) -> Option<String> {
    let (source, number) = lua.inspect_stack(1, |frame| {
        chunks::text(&frame.source().source?).zip(frame.current_line())
    })??;
    source.text().lines().nth(number.checked_sub(1)?).map(str::to_owned)
}

/// Whether `line` has `.name` or `:name`, and calls it wherever it does.
fn only_calls(line: &str, name: &str) -> bool {
    let uses = line.match_indices(name).filter(|&(at, _)| line[..at].ends_with(['.', ':']));
    let mut tails = uses.map(|(at, _)| &line[at + name.len()..]).peekable();
    tails.peek().is_some()
        && tails.all(|tail| {
            tail.starts_with(|c: char| c.is_alphanumeric() || c == '_')
                || tail.trim_start().starts_with(['(', '{', '"', '\''])
                || tail.trim_start().starts_with("[[")
        })
}
