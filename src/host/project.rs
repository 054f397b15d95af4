//! `gridlab --init`: a folder in which an editor completes and checks our API.

use std::path::Path;

use anyhow::{Context, Result};

use crate::base::save::save;
use crate::base::source::plain;
use crate::lua::{Registry, reference};

const SETTINGS: &str = r#"{
  "runtime.version": "Lua 5.4",
  "workspace.library": ["types"],
  "workspace.checkThirdParty": false
}
"#;

/// Returns a line about each file. Only the definitions are ever replaced, so it is also the way to
/// bring them up to date.
pub fn init(folder: &Path, registry: &Registry) -> Result<String> {
    std::fs::create_dir_all(folder.join("types"))
        .map_err(plain)
        .with_context(|| folder.display().to_string())?;
    let definitions = reference::definitions(registry);
    let files = [
        ("experiment.lua", include_str!("starter.lua"), false),
        (".luarc.json", SETTINGS, false),
        ("types/gridlab.lua", &definitions, true),
    ];
    let write = |(name, text, is_ours): (&str, &str, bool)| {
        let path = folder.join(name);
        if path.exists() && !is_ours {
            return Ok(format!("kept  {}\n", path.display()));
        }
        save(&path, |out| Ok(out.write_all(text.as_bytes())?))?;
        Ok(format!("wrote {}\n", path.display()))
    };
    files.into_iter().map(write).collect()
}
