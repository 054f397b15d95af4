//! The games of a file, a folder tree or an archive, in the order of their names and one at a time.
//!
//! A file that cannot be read is an item like any other, so the walk goes on and the caller decides
//! what to say. Only files that neither are named like a record nor start like one are passed over.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io::{self, Cursor};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::archive::{self, Archive, Entry};
use crate::base::console;
use crate::base::source::{plain, unpack};
use crate::go::record::{Game, Stream, find_game};
use crate::job::pool::{self, Event};
use crate::job::progress::Meter;
use crate::job::stop;

/// A file larger than this is shared between threads game by game.
const LARGE_FILE: u64 = 1 << 20;

/// A file, or a game of one, that could not be read.
#[derive(Debug)]
pub struct Failure {
    pub path: String,
    pub error: anyhow::Error,
}

/// What a file's name says that it is. Its content has the last word.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Record,
    Zip,
    Tar,
    /// A record or an archive in a format that we do not read.
    Foreign,
    /// What macOS and Git leave among the records.
    Metadata,
    Unknown,
}

impl Kind {
    fn of(path: &str) -> Kind {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
        let stem = name.strip_suffix(".gz").unwrap_or(&name);
        match stem.rsplit_once('.').map_or("", |(_, extension)| extension) {
            _ if name.starts_with("._") || name == ".git" => Kind::Metadata,
            "sgf" | "sgfs" | "mgt" | "gib" | "ngf" | "ugf" | "ugi" => Kind::Record,
            "zip" => Kind::Zip,
            "tar" | "tgz" => Kind::Tar,
            "ugz" | "7z" | "rar" | "bz2" | "xz" | "zst" => Kind::Foreign,
            _ => Kind::Unknown,
        }
    }
}

enum Content {
    File(PathBuf),
    Bytes(Vec<u8>),
}

/// A file of a collection, not yet parsed.
struct Member {
    name: String,
    kind: Kind,
    content: Content,
}

impl Member {
    /// The member's games; none if it turns out not to be a record.
    fn open(self) -> Result<Option<Games>, Failure> {
        let path = self.name.clone();
        self.read().map_err(|error| Failure { path, error })
    }

    fn read(self) -> Result<Option<Games>> {
        let Member { name, kind, content } = self;
        let (stream, file) = match content {
            Content::File(path) => (Stream::open(&path)?, Some(path)),
            Content::Bytes(bytes) => (Stream::new(name.clone(), Cursor::new(bytes))?, None),
        };
        if stream.is_archive() {
            return match file {
                Some(path) if path.is_file() => Ok(Some(Box::new(Collection::open(&path)?))),
                Some(_) => Err(anyhow!("{name}: an archive cannot be read from a pipe")),
                None if kind == Kind::Unknown => Ok(None),
                None => Err(anyhow!("{name}: an archive inside an archive is not read")),
            };
        }
        match kind {
            Kind::Unknown if !stream.starts_with_game() => Ok(None),
            Kind::Foreign if !stream.starts_with_game() => Err(foreign().context(name)),
            _ => {
                let blame = move |error| Failure { path: name.clone(), error };
                Ok(Some(Box::new(stream.map(move |game| game.map_err(&blame)))))
            }
        }
    }

    fn is_large(&self) -> bool {
        match &self.content {
            Content::File(path) => {
                fs::metadata(path).map_or(true, |file| !file.is_file() || file.len() > LARGE_FILE)
            }
            Content::Bytes(bytes) => bytes.len() as u64 > LARGE_FILE,
        }
    }
}

type Games = Box<dyn Iterator<Item = Result<Game, Failure>> + Send>;

/// A share of a collection for one thread.
enum Part {
    Member(Member),
    Game(Box<Result<Game, Failure>>),
}

impl Part {
    fn games(self) -> impl Iterator<Item = Result<Game, Failure>> {
        let (one, many) = match self {
            Part::Game(game) => (Some(*game), None),
            Part::Member(member) => member
                .open()
                .map_or_else(|failure| (Some(Err(failure)), None), |games| (None, games)),
        };
        one.into_iter().chain(many.into_iter().flatten())
    }
}

/// Something that holds files, and how far it has been read.
enum Container {
    /// `real` is the path with links resolved, by which a cycle is known. The entries are in
    /// reverse.
    Folder {
        path: PathBuf,
        real: PathBuf,
        entries: Vec<(OsString, FileType)>,
    },
    Archive {
        name: String,
        archive: Archive,
    },
}

/// The path of a folder's entry. On Windows it has a backslash only if the folder's path has one,
/// so that a script that says `games/1940` meets the same names everywhere.
fn inside(folder: &Path, name: OsString) -> PathBuf {
    let path = folder.join(name);
    match path.to_str() {
        Some(text) if cfg!(windows) && !folder.as_os_str().as_encoded_bytes().contains(&b'\\') => {
            text.replace('\\', "/").into()
        }
        _ => path,
    }
}

#[derive(Default)]
pub struct Collection {
    /// The containers that the walk is inside, the innermost last.
    containers: Vec<Container>,
    /// The file that was named outright, until it is opened.
    named: Option<Member>,
    current: Option<Games>,
}

impl Collection {
    pub fn open(path: &Path) -> Result<Collection> {
        let name = path.display().to_string();
        let is_folder = fs::metadata(path).map_err(plain).with_context(|| name.clone())?.is_dir();
        let mut collection = Collection::default();
        // A file that the user names is meant as a record, whatever it is called.
        let kind =
            Some(Kind::of(&name)).filter(|kind| !matches!(kind, Kind::Unknown | Kind::Metadata));
        let (path, kind) = (path.to_owned(), kind.unwrap_or(Kind::Record));
        collection.named = if is_folder {
            collection.enter_folder(path).map(|()| None)
        } else if path.is_file() {
            collection.enter_file(path, kind)
        } else {
            Ok(Some(Member { name: name.clone(), kind, content: Content::File(path) }))
        }
        .context(name)?;
        Ok(collection)
    }

    /// The first game of a file or an archive.
    pub fn first_game(path: &Path) -> Result<Game> {
        let stream = Stream::open(path)?;
        if !stream.is_archive() || !path.is_file() {
            return stream.first();
        }
        let first = Collection::open(path)?.next();
        first
            .with_context(|| format!("{}: no game", path.display()))?
            .map_err(|failure| failure.error)
    }

    /// Parses the games on several threads, each of which calls `worker` once for the function
    /// that it applies to them. `take` gets each result and each failure, in the collection's
    /// order, on the calling thread. With `warns`, each game's warnings are printed before it.
    pub fn in_parallel<T: Send, W: FnMut(&Game) -> Result<T>>(
        mut self,
        threads: usize,
        warns: bool,
        worker: impl Fn() -> W + Sync,
        mut take: impl FnMut(Result<T, Failure>) -> Result<()>,
    ) -> Result<()> {
        let start = || {
            let mut apply = worker();
            Ok(move |part: Part| -> Result<Vec<_>> {
                let mut outcomes = Vec::new();
                for game in part.games() {
                    outcomes.push(match game {
                        Ok(game) if warns => (game.warnings()?, Ok(apply(&game)?)),
                        Ok(game) => (Vec::new(), Ok(apply(&game)?)),
                        Err(failure) => (Vec::new(), Err(failure)),
                    });
                }
                Ok(outcomes)
            })
        };
        let parts = std::iter::from_fn(move || self.next_part(Member::is_large));
        let meter = Meter::new("games", None);
        pool::ordered(parts, threads, start, |event| {
            if let Event::Done(outcomes) = event {
                for (warnings, outcome) in outcomes {
                    warnings.iter().for_each(console::warn);
                    meter.add(1);
                    take(outcome)?;
                }
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    fn next_part(&mut self, parse_here: impl Fn(&Member) -> bool) -> Option<Part> {
        loop {
            if let Some(game) = self.current.as_mut().and_then(Iterator::next) {
                return Some(Part::Game(Box::new(game)));
            }
            self.current = None;
            let opened = match self.next_member()? {
                Ok(member) if !parse_here(&member) => return Some(Part::Member(member)),
                member => member.and_then(Member::open),
            };
            match opened {
                Ok(games) => self.current = games,
                Err(failure) => return Some(Part::Game(Box::new(Err(failure)))),
            }
        }
    }

    fn next_member(&mut self) -> Option<Result<Member, Failure>> {
        if let Some(member) = self.named.take() {
            return Some(Ok(member));
        }
        loop {
            let container = self.containers.pop()?;
            let (path, outcome) = self.advance(container);
            match outcome.and_then(|member| Ok(member.or(stop::check().map(|()| None)?))) {
                Ok(None) => {}
                Ok(Some(member)) => return Some(Ok(member)),
                Err(error) => {
                    return Some(Err(Failure { error: error.context(path.clone()), path }));
                }
            }
        }
    }

    /// Takes one entry of a container, which goes back on the stack unless it is spent or broken.
    /// Returns the path to blame, and the entry if it may hold games.
    fn advance(&mut self, mut container: Container) -> (String, Result<Option<Member>>) {
        match &mut container {
            Container::Folder { path, entries, .. } => {
                let Some((name, file_type)) = entries.pop() else {
                    return (String::new(), Ok(None));
                };
                let path = inside(path, name);
                self.containers.push(container);
                let name = path.display().to_string();
                let outcome = self.visit(path, file_type, Kind::of(&name));
                (name, outcome)
            }
            Container::Archive { name, archive } => {
                let read = |member: &str, entry: Entry| {
                    let path = format!("{name}/{member}");
                    (path.clone(), packed_member(path, entry))
                };
                match archive.next(read) {
                    Ok(Some(entry)) => {
                        self.containers.push(container);
                        entry
                    }
                    Ok(None) => (String::new(), Ok(None)),
                    Err(error) => (name.clone(), Err(error)),
                }
            }
        }
    }

    fn visit(
        &mut self,
        path: PathBuf,
        mut file_type: FileType,
        kind: Kind,
    ) -> Result<Option<Member>> {
        if file_type.is_symlink() {
            file_type = fs::metadata(&path).map_err(plain)?.file_type();
        }
        match kind {
            Kind::Metadata => Ok(None),
            _ if file_type.is_dir() => self.enter_folder(path).map(|()| None),
            Kind::Zip | Kind::Tar if file_type.is_file() => self.enter_file(path, kind),
            // Should one of these be an archive, the thread that opens it finds that out.
            _ if file_type.is_file() => {
                let name = path.display().to_string();
                Ok(Some(Member { name, kind, content: Content::File(path) }))
            }
            Kind::Unknown => Ok(None),
            _ => Err(anyhow!("not a regular file")),
        }
    }

    /// Steps into a folder, unless a link has led back to one that the walk is inside.
    fn enter_folder(&mut self, path: PathBuf) -> Result<()> {
        let real = fs::canonicalize(&path).map_err(plain)?;
        let is_same = |outer: &Container| match outer {
            Container::Folder { real: seen, .. } => *seen == real,
            Container::Archive { .. } => false,
        };
        if !self.containers.iter().any(is_same) {
            let entries = list(&path).map_err(plain)?;
            self.containers.push(Container::Folder { entries, path, real });
        }
        Ok(())
    }

    /// Steps into an archive, or returns any other regular file as a member.
    fn enter_file(&mut self, path: PathBuf, kind: Kind) -> Result<Option<Member>> {
        let (name, (head, is_gzipped)) = (path.display().to_string(), archive::head(&path)?);
        let archive = match Archive::open(&path, &head, is_gzipped)? {
            Some(archive) => archive,
            // A zip archive is read from its end, and anything may come before it.
            None if kind == Kind::Zip && find_game(&head).is_none() => Archive::open_zip(&path)?,
            None => return Ok(Some(Member { name, kind, content: Content::File(path) })),
        };
        self.containers.push(Container::Archive { name, archive });
        Ok(None)
    }
}

impl Iterator for Collection {
    type Item = Result<Game, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_part(|_| true)?.games().next()
    }
}

fn foreign() -> anyhow::Error {
    anyhow!(
        "this format is not read: only SGF, GIB, NGF and UGF, in folders and in zip, tar and gzip \
         files"
    )
}

fn list(folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    let entries = fs::read_dir(folder)?
        .map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort_unstable_by(|a, b| b.0.cmp(&a.0));
    Ok(entries)
}

fn packed_member(name: String, entry: Entry) -> Result<Option<Member>> {
    match (Kind::of(&name), entry) {
        (Kind::Metadata, _) | (_, Entry::Other) | (Kind::Unknown, Entry::Link) => Ok(None),
        (_, Entry::Link) => Err(anyhow!("a link inside an archive is not followed")),
        (_, Entry::Unreadable(error)) => Err(error),
        (kind, Entry::File(reader, size)) => {
            Ok(Some(Member { name, kind, content: Content::Bytes(unpack(reader, size)?) }))
        }
    }
}
