//! Folders, compression and archives, each known by its first bytes.

use super::{Halt, Item, Output, Sink, sniff};
use crate::source::{Warning, WarningKind};
use encoding_rs::Encoding;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// A `.tar.gz` of `.json.gz` has three layers; an archive that holds itself has no end.
const MAX_LAYERS: usize = 8;

type Decoding = Option<&'static Encoding>;

pub fn files(path: &Path) -> impl Iterator<Item = Result<PathBuf, walkdir::Error>> {
    // A store may lie in the folder that it was loaded from.
    let is_store = |entry: &DirEntry| entry.file_type().is_dir() && entry.path().join("records.redb").exists();
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    entries
        .filter_entry(move |entry| {
            entry.depth() == 0 || !(is_litter(&entry.file_name().to_string_lossy()) || is_store(entry))
        })
        .filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()))
        .map(|entry| entry.map(DirEntry::into_path))
}

/// What systems and editors leave beside a user's files, and the notes that people keep there.
fn is_litter(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    (name.starts_with('.') && name != "." && name != "..")
        || name.starts_with("~$")
        || ["__macosx", "thumbs.db", "desktop.ini", "_success", "readme", "readme.md", "readme.txt"]
            .contains(&name.as_str())
}

pub fn read_path(path: &Path, except: Option<&Path>, encoding: Decoding, sink: &mut Sink<'_>) -> Result<(), Halt> {
    if path == Path::new("-") {
        let mut out = Output { file: "standard input".into(), sink };
        let outcome = unwrap(&mut io::stdin().lock(), 0, encoding, &mut out);
        return out.conclude(outcome);
    }
    if files(path).next().is_none() {
        let warning = Warning { kind: WarningKind::Skipped, detail: "the folder holds no file to read".into() };
        let mut out = Output { file: path.to_string_lossy().into(), sink };
        return out.send(Item::Warning(out.at(1), warning));
    }
    let is_excepted = |file: &PathBuf| {
        except.is_some_and(|except| {
            except.file_name() == file.file_name() && except.canonicalize().ok() == file.canonicalize().ok()
        })
    };
    files(path).filter(|file| !file.as_ref().is_ok_and(is_excepted)).try_for_each(|file| {
        let name = file.as_deref().unwrap_or_else(|error| error.path().unwrap_or(path));
        let mut out = Output { file: name.to_string_lossy().into(), sink };
        let outcome = file.map_err(|error| Halt::at(1, error)).and_then(|file| read_file(&file, encoding, &mut out));
        out.conclude(outcome)
    })
}

fn read_file(path: &Path, encoding: Decoding, out: &mut Output<'_, '_>) -> Result<(), Halt> {
    let file = File::open(path)?;
    let (head, mut bytes) = sniff::peek(&file)?;
    if is_zip(&head) && file.metadata()?.is_file() {
        read_zip(&file, 1, encoding, out)
    } else {
        unwrap(&mut bytes, 0, encoding, out)
    }
}

fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04")
}

fn unwrap(bytes: &mut dyn Read, layers: usize, encoding: Decoding, out: &mut Output<'_, '_>) -> Result<(), Halt> {
    if layers > MAX_LAYERS {
        return Err(Halt::at(1, format!("more than {MAX_LAYERS} layers of archives and compression")));
    }
    let (head, mut bytes) = sniff::peek(bytes)?;
    match head[..] {
        [0x1F, 0x8B, ..] => unwrap(&mut flate2::read::MultiGzDecoder::new(bytes), layers + 1, encoding, out),
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            unwrap(&mut zstd_decoder(bytes)?, layers + 1, encoding, out)
        }
        _ if is_zip(&head) => {
            // A zip's directory is at its end, so one that cannot be read twice waits on disk.
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut bytes, &mut copy)?;
            read_zip(&copy, layers + 1, encoding, out)
        }
        _ if head.get(257..262) == Some(b"ustar") => read_tar(bytes, layers + 1, encoding, out),
        _ => super::read_text(&mut bytes, encoding, out),
    }
}

fn zstd_decoder(bytes: impl Read) -> io::Result<impl Read> {
    let mut decoder = zstd::Decoder::new(bytes)?;
    // Large dumps are often packed with --long.
    decoder.window_log_max(31)?;
    Ok(decoder)
}

fn read_tar(bytes: impl Read, layers: usize, encoding: Decoding, out: &mut Output<'_, '_>) -> Result<(), Halt> {
    let mut archive = tar::Archive::new(Counted(bytes, 0));
    // Reading on past the end mark finds archives that were joined, and the checksum of any compression.
    archive.set_ignore_zeros(true);
    let mut members_end = 0;
    for entry in archive.entries()? {
        let mut entry = entry?;
        members_end = entry.raw_file_position() + entry.size().next_multiple_of(512);
        if entry.header().entry_type().is_file() {
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            read_member(&name, Ok(&mut entry), layers, encoding, out)?;
        }
    }
    if archive.into_inner().1 > members_end { Ok(()) } else { Err(Halt::at(1, "the tar archive is cut short")) }
}

struct Counted<R>(R, u64);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1 += count as u64)
    }
}

fn read_zip(file: impl Read + Seek, layers: usize, encoding: Decoding, out: &mut Output<'_, '_>) -> Result<(), Halt> {
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(io::Error::from)?;
    if archive.index_for_name("[Content_Types].xml").or(archive.index_for_name("content.xml")).is_some() {
        return Err(Halt::at(1, "a spreadsheet or another office document; save it as CSV"));
    }
    let names: Result<Vec<_>, _> = archive.file_names().map(|name| name.map(String::from)).collect();
    for (index, name) in names.map_err(io::Error::from)?.iter().enumerate().filter(|(_, name)| !name.ends_with('/')) {
        match archive.by_index(index) {
            Ok(mut member) => read_member(name, Ok(&mut member), layers, encoding, out)?,
            Err(error) => read_member(name, Err(error.into()), layers, encoding, out)?,
        }
    }
    Ok(())
}

fn read_member(
    name: &str,
    bytes: io::Result<&mut dyn Read>,
    layers: usize,
    encoding: Decoding,
    out: &mut Output<'_, '_>,
) -> Result<(), Halt> {
    if name.split(['/', '\\']).any(is_litter) {
        return Ok(());
    }
    let mut out = Output { file: format!("{}!{name}", out.file).into(), sink: out.sink };
    let outcome = bytes.map_err(Halt::from).and_then(|bytes| unwrap(bytes, layers, encoding, &mut out));
    out.conclude(outcome)
}
