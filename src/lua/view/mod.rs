//! Drawing: the `show` and `view` methods, and pictures.

use std::path::Path;

use anyhow::{Result, bail};
use mlua::{AnyUserData, Lua};

use super::{Api, Options};
use crate::base::save::extension;

pub fn declare(_: &mut Api) {}

/// Whether a `save` method should hand this path to [`save_picture`].
pub fn is_picture(path: &Path) -> bool {
    matches!(extension(path).as_str(), "png" | "svg" | "gif")
}

/// Saves a picture of an object, which the caller must not hold mutably borrowed.
pub fn save_picture(_: &Lua, _: &AnyUserData, path: &Path, _: &Options) -> Result<()> {
    bail!("{}: this object has no picture", path.display())
}
