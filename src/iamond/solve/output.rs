//! The `.ans` file that a search fills as it goes.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::Crc;
use serde::{Deserialize, Serialize};

use crate::base::source::plain;
use crate::iamond::Answer;
use crate::iamond::formats::ans;

/// How much has been written. The checksum keeps a resumed run from cutting some other file short.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    bytes: u64,
    crc32: u32,
}

pub struct Output {
    path: PathBuf,
    file: BufWriter<File>,
    bytes: u64,
    crc: Crc,
    text: Vec<u8>,
    /// After a failed write the file is not what a mark would claim.
    has_failed: bool,
}

impl Output {
    /// Keeps what is before the mark, and drops the rest.
    pub fn open(path: &Path, mark: Mark) -> Result<Self> {
        let open = || {
            let is_packed =
                path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
            ensure!(!is_packed, "answers are written as they are found, so they cannot be gzipped");
            let mut crc = Crc::new();
            let file = if mark.bytes == 0 {
                File::create(path).map_err(plain)?
            } else {
                reopen(path, mark, &mut crc)?
            };
            Ok(Self {
                path: path.into(),
                file: BufWriter::new(file),
                bytes: mark.bytes,
                crc,
                text: Vec::new(),
                has_failed: false,
            })
        };
        open().with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn write(&mut self, number: u64, answer: &Answer) -> Result<()> {
        self.text.clear();
        ans::write(number, answer, &mut self.text)?;
        self.bytes += self.text.len() as u64;
        self.crc.update(&self.text);
        self.file
            .write_all(&self.text)
            .inspect_err(|_| self.has_failed = true)
            .map_err(|error| self.blame(error))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.file.flush().map_err(|error| self.blame(error))
    }

    /// Makes sure that the disk has all that the mark will claim.
    pub fn mark(&mut self) -> Result<Mark> {
        ensure!(!self.has_failed, "cannot write {}", self.path.display());
        self.flush()?;
        if self.path.is_file() {
            self.file.get_ref().sync_data().map_err(|error| self.blame(error))?;
        }
        Ok(Mark { bytes: self.bytes, crc32: self.crc.sum() })
    }

    fn blame(&self, error: io::Error) -> anyhow::Error {
        plain(error).context(format!("cannot write {}", self.path.display()))
    }
}

fn reopen(path: &Path, mark: Mark, crc: &mut Crc) -> Result<File> {
    let lost = "the checkpoint's answers so far are not in it; restore it, or delete the checkpoint to start again";
    ensure!(path.is_file(), lost);
    let mut file = File::options().read(true).write(true).open(path).map_err(plain)?;
    let mut kept = flate2::CrcReader::new(BufReader::new(&file).take(mark.bytes));
    let bytes = io::copy(&mut kept, &mut io::sink()).map_err(plain)?;
    crc.combine(kept.crc());
    ensure!(Mark { bytes, crc32: crc.sum() } == mark, lost);
    file.set_len(bytes).and_then(|()| file.seek(SeekFrom::Start(bytes))).map_err(plain)?;
    Ok(file)
}
