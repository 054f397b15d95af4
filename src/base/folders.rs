//! Where the user's own things live, by the custom of each platform.

use std::path::PathBuf;

use directories::ProjectDirs;

fn folders() -> Option<ProjectDirs> {
    ProjectDirs::from("", "", "gridlab")
}

/// A path among what the user writes: `init.lua`, `modules/` and `patterns/`.
pub fn config(name: &str) -> Option<PathBuf> {
    Some(folders()?.config_dir().join(name))
}

/// A path among what we write for the user, such as the history.
pub fn data(name: &str) -> Option<PathBuf> {
    Some(folders()?.data_dir().join(name))
}
