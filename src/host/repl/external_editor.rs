//! The user's own text editor, which `:edit` opens.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::base::source::plain;

/// Returns when the user has closed it.
pub fn open(path: &Path) -> Result<()> {
    let chosen = ["VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|editor| !editor.is_empty()));
    let editor = chosen.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.into());
    // The variable may hold flags and quotes, as in `code --wait`, so a shell reads it.
    let status = in_shell(&editor, path).status().map_err(plain)?;
    ensure!(
        status.success(),
        "the editor '{editor}' failed, so nothing was run; $EDITOR names the editor"
    );
    Ok(())
}

#[cfg(unix)]
fn in_shell(editor: &str, path: &Path) -> Command {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("{editor} \"$0\"")).arg(path);
    shell
}

/// `cmd` drops the outermost pair of quotes, and does not know Rust's way to escape the others. The
/// path goes by a variable, so that a `%` in it stays as it is.
#[cfg(windows)]
fn in_shell(editor: &str, path: &Path) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    shell.arg("/c").raw_arg(format!("\"{editor} \"%GRIDLAB_EDITED%\"\""));
    shell.env("GRIDLAB_EDITED", path);
    shell
}
