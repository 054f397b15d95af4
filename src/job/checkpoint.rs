//! The file in which a job keeps its progress, and a finished shard its result.
//!
//! The first line is `gridlab checkpoint`, the format's version and the SHA-256 of the rest, which is
//! one JSON object. A file that is damaged, or is another job's, is refused before anything is written.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::Read;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::{Plan, Shard};
use crate::base::save::save;
use crate::base::source::{Source, plain, read_bytes};
use crate::base::text::after_words;

const MAGIC: &str = "gridlab checkpoint ";
const VERSION: &str = "1";

/// What a kind of job stores. Its serialised form is a stored format: later releases must read it.
pub trait Totals: Serialize + DeserializeOwned {
    /// Names the kind in the file, such as `lab.map`.
    const KIND: &str;

    /// The totals of the whole job, from those of all its finished shards, in order.
    fn merge(shards: Vec<Self>) -> Result<Self>;
}

/// The inputs that decide a job's result, by name, so that a refusal can say which one differs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity(BTreeMap<String, String>);

impl Identity {
    /// Adds an input. A long one is kept as its digest.
    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        let value = value.to_string();
        self.0.insert(
            name.into(),
            if value.len() > 60 { format!("sha256:{}", digest(value.as_bytes())) } else { value },
        );
        self
    }

    fn difference(&self, other: &Self) -> Option<String> {
        let name = self
            .0
            .keys()
            .chain(other.0.keys())
            .find(|&name| self.0.get(name) != other.0.get(name))?;
        Some(match (self.0.get(name), other.0.get(name)) {
            (Some(a), Some(b)) if !a.starts_with("sha256:") && !b.starts_with("sha256:") => {
                format!("it has {name} = {a}, not {b}")
            }
            _ => format!("it differs in {name}"),
        })
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Status {
    /// How many of the shard's units are in the totals.
    pub done: u64,
    pub finished: bool,
}

/// A checkpoint's contents, with the totals still in JSON.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub kind: String,
    pub job: Identity,
    pub shard: Shard,
    pub status: Status,
    pub totals: Box<RawValue>,
}

impl Record {
    pub fn new<T: Totals>(job: Identity, shard: Shard, status: Status, totals: &T) -> Result<Self> {
        Ok(Self {
            kind: T::KIND.into(),
            job,
            shard,
            status,
            totals: serde_json::value::to_raw_value(totals)?,
        })
    }

    pub fn read(path: &Path) -> Result<Self> {
        // Whatever we wrote we must read back, so a file that is as we left it has no limit of size.
        let mut start = [0; MAGIC.len()];
        let is_ours = path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == MAGIC.as_bytes();
        let name = || path.display().to_string();
        let bytes = match is_ours {
            true => fs::read(path).map_err(plain).with_context(name)?,
            false => read_bytes(path)?,
        };
        Self::parse(&Source::from_bytes("", bytes)).with_context(name)
    }

    fn parse(source: &Source) -> Result<Self> {
        let mut lines = source.lines().map(|line| line.text.trim()).filter(|line| !line.is_empty());
        let head = lines.find_map(|line| after_words(line, MAGIC));
        let head = head.context("not a gridlab checkpoint")?;
        let body = lines.next().context("the checkpoint is damaged: it is cut short")?;
        let (version, sum) = head
            .split_once(char::is_whitespace)
            .context("the checkpoint is damaged: it has no checksum")?;
        ensure!(
            version == VERSION,
            "the checkpoint has format version {version}, which needs a newer gridlab"
        );
        ensure!(
            sum.trim() == digest(body.as_bytes()) && lines.next().is_none(),
            "the checkpoint is damaged: its checksum does not match"
        );
        serde_json::from_str(body).context("the checkpoint is damaged")
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let body = serde_json::to_string(self)?;
        save(path, |out| Ok(writeln!(out, "{}\n{body}", header(&body))?))
    }

    pub fn totals<T: Totals>(&self, path: &Path) -> Result<T> {
        serde_json::from_str(self.totals.get())
            .with_context(|| format!("{}: the checkpoint is damaged", path.display()))
    }

    pub fn ensure_same_job(&self, path: &Path, kind: &str, job: &Identity) -> Result<()> {
        let other_kind =
            (self.kind != kind).then(|| format!("it was made by {}, not {kind}", self.kind));
        match other_kind.or_else(|| self.job.difference(job)) {
            Some(difference) => {
                bail!("{}: the checkpoint is from another job: {difference}", path.display())
            }
            None => Ok(()),
        }
    }
}

/// The first line of the checkpoint that has this JSON.
pub fn header(body: &str) -> String {
    format!("{MAGIC}{VERSION} {}", digest(body.as_bytes()))
}

/// The SHA-256 of some bytes, in hexadecimal.
pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Where and when a running job saves. If the plan names no file, it does nothing.
pub struct Checkpoint<T> {
    path: Option<PathBuf>,
    job: Identity,
    shard: Shard,
    opened: Instant,
    due: Instant,
    totals: PhantomData<fn(T)>,
}

impl<T: Totals> Checkpoint<T> {
    /// Also returns what an earlier run of the same job and shard saved.
    pub fn open(plan: &Plan, job: Identity) -> Result<(Self, Option<(T, Status)>)> {
        let mut saved = None;
        if let Some(path) = &plan.checkpoint
            && path.try_exists().map_err(plain).with_context(|| path.display().to_string())?
            // An empty file, such as `mktemp` makes, holds nothing to lose.
            && !fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() == 0)
        {
            let record = Record::read(path)?;
            record.ensure_same_job(path, T::KIND, &job)?;
            ensure!(
                record.shard == plan.shard,
                "{}: the checkpoint is of shard {}, not {}; each shard needs a file of its own",
                path.display(),
                record.shard,
                plan.shard
            );
            saved = Some((record.totals(path)?, record.status));
        }
        let (path, now) = (plan.checkpoint.clone(), Instant::now());
        Ok((
            Self { path, job, shard: plan.shard, opened: now, due: now, totals: PhantomData },
            saved,
        ))
    }

    pub fn is_due(&self) -> bool {
        self.path.is_some() && Instant::now() >= self.due
    }

    pub fn save(&mut self, totals: &T, status: Status) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let start = Instant::now();
        Record::new(self.job.clone(), self.shard, status, totals)?.write(path)?;
        // A kill loses at most a tenth of the run or a minute, and saving takes at most 5% of the time.
        let pause =
            (self.opened.elapsed() / 10).clamp(Duration::from_millis(100), Duration::from_secs(60));
        self.due = Instant::now() + pause.max(start.elapsed() * 20);
        Ok(())
    }
}
