//! The games of a file, a folder tree or an archive, in the order of their names and one at a time.
//!
//! A file that cannot be read is an item like any other, so the walk goes on and the caller decides
//! what to say. Only files that neither are named like a record nor start like one are passed over.

use std::ffi::OsString;
use std::fs::{self, File, FileType};
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::{Game, Stream};
use crate::base::source::{MAX_BYTES, plain, unpack};
use crate::job::stop;

/// A file larger than this is shared between threads game by game.
const LARGE_FILE: u64 = 1 << 20;
const TAR_BLOCK: u64 = 512;
const MAX_TAR_HEADER: u64 = 1 << 20;
/// An entry that is too large to read is passed over, unless it is this many times the whole archive.
const MAX_PACKING: u64 = 100;

/// A file, or a game of one, that could not be read.
#[derive(Debug)]
pub struct Failure {
    pub path: String,
    pub error: anyhow::Error,
}

/// What a file's name says that it is.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Record,
    Zip,
    Tar,
    GzippedTar,
    /// A record or an archive in a format that we do not read.
    Foreign,
    /// What macOS and Git leave among the records.
    Litter,
    Unknown,
}

impl Kind {
    fn of(path: &str) -> Kind {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
        let (stem, is_gzipped) =
            name.strip_suffix(".gz").map_or((&name[..], false), |stem| (stem, true));
        match stem.rsplit_once('.').map_or("", |(_, extension)| extension) {
            _ if name.starts_with("._") || name == ".git" => Kind::Litter,
            "sgf" | "sgfs" | "mgt" => Kind::Record,
            "zip" => Kind::Zip,
            "tar" if !is_gzipped => Kind::Tar,
            "tar" | "tgz" => Kind::GzippedTar,
            "gib" | "ngf" | "ugf" | "ugi" | "7z" | "rar" | "bz2" | "xz" | "zst" => Kind::Foreign,
            _ => Kind::Unknown,
        }
    }
}

enum Content {
    File(PathBuf),
    Bytes(Vec<u8>),
}

/// A file of a collection, not yet parsed.
pub struct Member {
    name: String,
    kind: Kind,
    content: Content,
}

impl Member {
    /// The member's games; none if it turns out not to be a record.
    fn open(self) -> Result<Option<Games>, Failure> {
        let stream = match self.content {
            Content::File(path) => Stream::open(&path),
            Content::Bytes(bytes) => Stream::new(self.name.clone(), Cursor::new(bytes)),
        };
        match stream {
            Ok(stream) if self.kind == Kind::Unknown && !stream.starts_with_game() => Ok(None),
            Ok(stream) => Ok(Some(Games { path: self.name, stream })),
            Err(error) => Err(Failure { path: self.name, error }),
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

struct Games {
    path: String,
    stream: Stream,
}

impl Iterator for Games {
    type Item = Result<Game, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.stream.next()?.map_err(|error| Failure { path: self.path.clone(), error }))
    }
}

/// A share of a collection for one thread.
pub enum Part {
    Member(Member),
    Game(Box<Result<Game, Failure>>),
}

impl Part {
    pub fn games(self) -> impl Iterator<Item = Result<Game, Failure>> {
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
    /// `real` is the path with links resolved, by which a cycle is known. The entries are in reverse.
    Folder {
        path: PathBuf,
        real: PathBuf,
        entries: Vec<(OsString, FileType)>,
    },
    Zip {
        name: String,
        archive: ZipArchive<BufReader<File>>,
        next: usize,
    },
    Tar {
        name: String,
        size: u64,
        reader: Box<dyn Read + Send>,
    },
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
            Some(Kind::of(&name)).filter(|kind| !matches!(kind, Kind::Unknown | Kind::Litter));
        collection.named = collection
            .enter(path.to_owned(), is_folder, kind.unwrap_or(Kind::Record))
            .context(name)?;
        Ok(collection)
    }

    /// The collection in parts that threads can parse for themselves.
    pub fn parts(mut self) -> impl Iterator<Item = Part> + Send {
        std::iter::from_fn(move || self.next_part(Member::is_large))
    }

    fn next_part(&mut self, parse_here: impl Fn(&Member) -> bool) -> Option<Part> {
        loop {
            if let Some(game) = self.current.as_mut().and_then(Games::next) {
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
                let path = path.join(name);
                self.containers.push(container);
                let name = path.display().to_string();
                let outcome = self.visit(path, file_type, Kind::of(&name));
                (name, outcome)
            }
            Container::Zip { name, archive, next } if *next < archive.len() => {
                *next += 1;
                let entry = match archive.by_index(*next - 1) {
                    Ok(file) if file.is_dir() => (String::new(), Ok(None)),
                    Ok(file) => {
                        let (name, size) = (
                            format!("{name}/{}", String::from_utf8_lossy(file.name_raw())),
                            file.size(),
                        );
                        (name.clone(), packed_member(name, file, size))
                    }
                    Err(error) => (name.clone(), Err(anyhow!("member {next}: {error}"))),
                };
                self.containers.push(container);
                entry
            }
            Container::Zip { .. } => (String::new(), Ok(None)),
            Container::Tar { name, size, reader } => match tar_entry(name, *size, reader) {
                Ok(Some(entry)) => {
                    self.containers.push(container);
                    entry
                }
                Ok(None) => (String::new(), Ok(None)),
                Err(error) => {
                    (name.clone(), Err(plain(error).context("cannot read this tar archive")))
                }
            },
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
            Kind::Litter => Ok(None),
            _ if file_type.is_dir() || file_type.is_file() => {
                self.enter(path, file_type.is_dir(), kind)
            }
            Kind::Unknown => Ok(None),
            _ => Err(anyhow!("not a regular file")),
        }
    }

    /// Steps into a folder or an archive, or returns any other file as a member.
    fn enter(&mut self, path: PathBuf, is_folder: bool, kind: Kind) -> Result<Option<Member>> {
        let name = path.display().to_string();
        let open = || File::open(&path).map(BufReader::new).map_err(plain);
        let size = || fs::metadata(&path).map(|file| file.len()).map_err(plain);
        let container = match kind {
            _ if is_folder => {
                let real = fs::canonicalize(&path).map_err(plain)?;
                if self.containers.iter().any(
                    |outer| matches!(outer, Container::Folder { real: seen, .. } if *seen == real),
                ) {
                    return Ok(None);
                }
                Container::Folder { entries: list(&path).map_err(plain)?, path, real }
            }
            Kind::Zip => Container::Zip { name, archive: ZipArchive::new(open()?)?, next: 0 },
            Kind::Tar => Container::Tar { name, size: size()?, reader: Box::new(open()?) },
            Kind::GzippedTar => Container::Tar {
                name,
                size: size()?,
                reader: Box::new(BufReader::new(MultiGzDecoder::new(open()?))),
            },
            Kind::Foreign => return Err(foreign()),
            _ => return Ok(Some(Member { name, kind, content: Content::File(path) })),
        };
        self.containers.push(container);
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
    anyhow!("this format is not read: only SGF, in folders and in zip, tar and gzip files")
}

fn list(folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    let entries = fs::read_dir(folder)?
        .map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort_unstable_by(|a, b| b.0.cmp(&a.0));
    Ok(entries)
}

fn packed_member(name: String, reader: impl Read, size: u64) -> Result<Option<Member>> {
    match Kind::of(&name) {
        Kind::Litter => Ok(None),
        Kind::Foreign => Err(foreign()),
        Kind::Zip | Kind::Tar | Kind::GzippedTar => {
            Err(anyhow!("an archive inside an archive is not read"))
        }
        kind => Ok(Some(Member { name, kind, content: Content::Bytes(unpack(reader, size)?) })),
    }
}

/// Reads one entry of a tar archive of `archive_size` bytes on disk, and leaves the reader at the next.
///
/// The crate's own iterator borrows its archive, so it cannot be kept between calls. But a tar is
/// only its entries end to end, and what is left of one is an archive again.
fn tar_entry(
    archive: &str,
    archive_size: u64,
    reader: &mut dyn Read,
) -> io::Result<Option<(String, Result<Option<Member>>)>> {
    // The crate holds a long name in memory, however long it claims to be.
    let mut rest = tar::Archive::new((&mut *reader).take(MAX_TAR_HEADER));
    let Some(entry) = rest.entries()?.next().transpose()? else { return Ok(None) };
    let name = format!("{archive}/{}", String::from_utf8_lossy(&entry.path_bytes()));
    let kind = entry.header().entry_type();
    let size = if kind.is_gnu_sparse() { entry.header().entry_size()? } else { entry.size() };
    // Going on to the next entry would mean unpacking all of this one.
    if size > MAX_BYTES.max(archive_size.saturating_mul(MAX_PACKING)) {
        let limit = MAX_BYTES >> 20;
        return Err(io::Error::other(format!("{name} is far larger than the limit of {limit} MB")));
    }
    let mut content = (&mut *reader).take(size);
    let member =
        if kind.is_file() { packed_member(name.clone(), &mut content, size) } else { Ok(None) };
    while io::copy(&mut (&mut content).take(LARGE_FILE), &mut io::sink())? > 0 {
        stop::check().map_err(io::Error::other)?;
    }
    let (missing, padding) = (content.limit(), size.wrapping_neg() % TAR_BLOCK);
    if missing > 0 || io::copy(&mut reader.take(padding), &mut io::sink())? < padding {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(Some((name, member)))
}
