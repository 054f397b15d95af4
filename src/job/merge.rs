//! Adding up the finished shards of a job.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Shard;
use super::checkpoint::{Record, Status, Totals};

/// Every shard of one job, finished, once each and in order.
pub struct Shards(Vec<(PathBuf, Record)>);

impl Shards {
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut shards = paths
            .iter()
            .map(|path| Ok((path.clone(), Record::read(path)?)))
            .collect::<Result<Vec<_>>>()?;
        let (first_path, first) = shards.first().context("no files to merge")?;
        let count = first.shard.count();
        for (path, record) in &shards {
            let (name, shard) = (path.display(), record.shard);
            record.ensure_same_job(path, &first.kind, &first.job)?;
            ensure!(
                shard.count() == count,
                "{name}: it is shard {shard}, but {} is one of {count}",
                first_path.display()
            );
            ensure!(
                record.status.finished,
                "{name}: shard {shard} is unfinished; run it again to finish it"
            );
        }
        shards.sort_by_key(|(_, record)| record.shard.index());
        if let Some([(a, record), (b, _)]) =
            shards.array_windows().find(|[a, b]| a.1.shard == b.1.shard)
        {
            bail!("shard {} is repeated, in {} and {}", record.shard, a.display(), b.display());
        }
        let absent = |index: &u64| {
            shards.binary_search_by_key(index, |(_, record)| record.shard.index()).is_err()
        };
        let missing: Vec<_> =
            (1..=count).filter(absent).take(10).map(|index| format!("{index}/{count}")).collect();
        match (&missing[..], count - shards.len() as u64 - missing.len() as u64) {
            ([], _) => Ok(Self(shards)),
            ([one], _) => bail!("shard {one} is missing"),
            (_, 0) => bail!("shards {} are missing", missing.join(", ")),
            (_, more) => bail!("shards {} and {more} more are missing", missing.join(", ")),
        }
    }

    pub fn kind(&self) -> &str {
        &self.0[0].1.kind
    }

    /// The whole job's totals. They are saved in `output` as its finished checkpoint.
    pub fn merge<T: Totals>(&self, output: Option<&Path>) -> Result<T> {
        let totals = T::merge(
            self.0.iter().map(|(path, record)| record.totals(path)).collect::<Result<_>>()?,
        )?;
        if let Some(output) = output {
            let first = &self.0[0].1;
            if output.metadata().is_ok_and(|file| file.len() > 0) {
                let old = Record::read(output).context("will not replace")?;
                old.ensure_same_job(output, &first.kind, &first.job).context("will not replace")?;
                ensure!(
                    old.shard == Shard::WHOLE,
                    "will not replace {}: it is shard {}",
                    output.display(),
                    old.shard
                );
            }
            let done = self
                .0
                .iter()
                .fold(0, |sum: u64, (_, record)| sum.saturating_add(record.status.done));
            Record::new(first.job.clone(), Shard::WHOLE, Status { done, finished: true }, &totals)?
                .write(output)?;
        }
        Ok(totals)
    }
}
