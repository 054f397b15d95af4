//! Saving a file so that a failure, a full disk or a kill never damages the one that was there.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use flate2::write::GzEncoder;

use super::sidecar;
use super::source::plain;

/// The extension that names a path's format, in lower case: `rle` for `Gun.RLE.gz`.
pub fn extension(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    let name = if is_gzip(path) { path.file_stem().map_or(path, Path::new) } else { path };
    name.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Replaces `path` with what `write` writes, gzipped if the name ends in `.gz`.
pub fn save(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    let fill = |file: &File| -> Result<()> {
        let mut out = BufWriter::new(file);
        if is_gzip(path) {
            let mut packed =
                BufWriter::new(GzEncoder::new(&mut out, flate2::Compression::default()));
            write(&mut packed)?;
            packed.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?;
        } else {
            write(&mut out)?;
        }
        Ok(out.flush()?)
    };
    replace(path, fill)
        // An encoder may have wrapped the system's error in one of its own.
        .map_err(|error| error.root_cause().downcast_ref::<io::Error>().map(plain).unwrap_or(error))
        .with_context(|| format!("cannot save {}", path.display()))
}

fn replace(path: &Path, fill: impl FnOnce(&File) -> Result<()>) -> Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device is written to; renaming over it would destroy it.
        return fill(&File::options().write(true).open(path)?);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        bail!("the file is read-only");
    }
    // A symbolic link stays a link, and its target is replaced.
    let target = sidecar::resolve(path);
    let mut new = sidecar::create_temporary(&target)?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    fill(new.as_file())?;
    new.as_file().sync_all()?;
    rename(new.path(), &target)?;
    new.disable_cleanup(true);
    Ok(())
}

/// Windows may refuse to replace a file that is open, as it is for a moment under a virus scanner or
/// another reader. So there, this keeps trying for a second.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let mut retries = if cfg!(windows) { 0..100 } else { 0..0 };
    loop {
        match fs::rename(from, to) {
            Err(error) if is_in_use(&error) && retries.next().is_some() => {
                std::thread::sleep(Duration::from_millis(10))
            }
            outcome => return outcome,
        }
    }
}

fn is_in_use(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    error.kind() == io::ErrorKind::PermissionDenied
        || error.raw_os_error() == Some(SHARING_VIOLATION)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::read_bytes;

    #[test]
    fn a_failed_save_leaves_the_old_file_and_no_litter() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        save(&path, |out| Ok(out.write_all(b"old")?)).unwrap();
        let failure = save(&path, |out| {
            out.write_all(&[b'x'; 100_000])?;
            bail!("halfway")
        });
        assert!(format!("{:#}", failure.unwrap_err()).ends_with("a.txt: halfway"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_save_within_a_save_of_the_same_file_harms_neither() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        save(&path, |outer| {
            save(&path, |inner| Ok(inner.write_all(b"inner")?))?;
            assert_eq!(fs::read(&path).unwrap(), b"inner");
            Ok(outer.write_all(b"outer")?)
        })
        .unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"outer");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_file_that_is_being_read_for_a_moment_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        fs::write(&path, "old").unwrap();
        let reader = File::open(&path).unwrap();
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(100));
            drop(reader);
        });
        save(&path, |out| Ok(out.write_all(b"new")?)).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
    }

    #[test]
    fn a_gz_name_packs_and_reading_unpacks() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("A.RLE.GZ");
        save(&path, |out| Ok(out.write_all(b"3o!")?)).unwrap();
        assert_eq!(extension(&path), "rle");
        assert_eq!(fs::read(&path).unwrap()[..2], [0x1f, 0x8b]);
        assert_eq!(read_bytes(&path).unwrap(), b"3o!");
    }
}
