//! Opens files, and unwraps compression and archives, each known by its first bytes.

use super::folders::{files, is_litter, lasting_path};
use super::{FileSink, Item, Sink, Stoppage, sniff, workbook};
use crate::source::WarningKind;
use encoding_rs::Encoding;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

/// A `.tar.gz` of `.json.gz` has three layers; an archive that holds itself has no end.
const MAX_LAYERS: usize = 8;

type Decoding = Option<&'static Encoding>;

pub fn read_path(path: &Path, except: Option<&Path>, encoding: Decoding, sink: &mut Sink<'_>) -> Result<(), Stoppage> {
    if path == Path::new("-") {
        let mut out = FileSink { file: "standard input".into(), sink };
        out.send(Item::File(None))?;
        let outcome = unwrap(&mut io::stdin().lock(), 0, encoding, &mut out);
        return out.conclude(outcome);
    }
    if files(path).next().is_none() {
        let mut out = FileSink { file: path.to_string_lossy().into(), sink };
        return out.warn(1, WarningKind::Skipped, "the folder holds no file to read");
    }
    let is_excepted = |file: &PathBuf| {
        except.is_some_and(|except| {
            except.file_name() == file.file_name() && except.canonicalize().ok() == file.canonicalize().ok()
        })
    };
    let root = lasting_path(path);
    for file in files(path).filter(|file| !file.as_ref().is_ok_and(is_excepted)) {
        let name = file.as_deref().unwrap_or_else(|error| error.path().unwrap_or(path));
        let within = name.strip_prefix(path).unwrap_or(name);
        let mut out = FileSink { file: name.to_string_lossy().into(), sink: &mut *sink };
        out.send(Item::File(Some(root.components().chain(within.components()).collect())))?;
        let outcome = match file {
            Ok(file) => read_file(&file, encoding, &mut out),
            Err(error) => Err(Stoppage::at(1, error)),
        };
        out.conclude(outcome)?;
    }
    Ok(())
}

fn read_file(path: &Path, encoding: Decoding, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
    let file = File::open(path)?;
    let (head, mut bytes) = sniff::peek(&file)?;
    if sniff::is_zip(&head) && file.metadata()?.is_file() {
        read_zip(&file, 1, encoding, out)
    } else {
        unwrap(&mut bytes, 0, encoding, out)
    }
}

pub fn unwrap(
    bytes: &mut dyn Read,
    layers: usize,
    encoding: Decoding,
    out: &mut FileSink<'_, '_>,
) -> Result<(), Stoppage> {
    if layers > MAX_LAYERS {
        return Err(Stoppage::at(1, format!("more than {MAX_LAYERS} layers of archives and compression")));
    }
    let (head, mut bytes) = sniff::peek(bytes)?;
    match head[..] {
        [0x1F, 0x8B, ..] => unwrap(&mut flate2::read::MultiGzDecoder::new(bytes), layers + 1, encoding, out),
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            unwrap(&mut zstd_decoder(bytes)?, layers + 1, encoding, out)
        }
        _ if sniff::is_zip(&head) => {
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

fn read_tar(bytes: impl Read, layers: usize, encoding: Decoding, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
    let mut archive = tar::Archive::new(Counted { bytes, count: 0 });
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
    if archive.into_inner().count > members_end { Ok(()) } else { Err(Stoppage::at(1, "the tar archive is cut short")) }
}

struct Counted<R> {
    bytes: R,
    count: u64,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        self.count += length as u64;
        Ok(length)
    }
}

fn read_zip(
    file: impl Read + Seek,
    layers: usize,
    encoding: Decoding,
    out: &mut FileSink<'_, '_>,
) -> Result<(), Stoppage> {
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(io::Error::from)?;
    if archive.index_for_name("[Content_Types].xml").or(archive.index_for_name("content.xml")).is_some() {
        return workbook::frame(archive.into_inner().into_inner(), out);
    }
    let names: Result<Vec<_>, _> = archive.file_names().map(|name| name.map(String::from)).collect();
    let names = names.map_err(io::Error::from)?;
    for (index, name) in names.iter().enumerate() {
        if name.ends_with('/') || is_copy_of_ror(name, &names) {
            continue;
        }
        match archive.by_index(index) {
            Ok(mut member) => read_member(name, Ok(&mut member), layers, encoding, out)?,
            Err(error) => read_member(name, Err(error.into()), layers, encoding, out)?,
        }
    }
    Ok(())
}

/// A release of ROR has the registry up to four times: in two schemas, as JSON and as a table.
fn is_copy_of_ror(name: &str, members: &[String]) -> bool {
    let Some((release, _)) = name.rsplit_once("ror-data") else { return false };
    let best_first = ["_schema_v2.json", ".json"].map(|end| format!("{release}ror-data{end}"));
    best_first.iter().find(|best| members.contains(best)).is_some_and(|best| best != name)
}

fn read_member(
    name: &str,
    bytes: io::Result<&mut dyn Read>,
    layers: usize,
    encoding: Decoding,
    out: &mut FileSink<'_, '_>,
) -> Result<(), Stoppage> {
    if name.split(['/', '\\']).any(is_litter) {
        return Ok(());
    }
    let mut out = out.member(name);
    let outcome = bytes.map_err(Stoppage::from).and_then(|bytes| unwrap(bytes, layers, encoding, &mut out));
    out.conclude(outcome)
}
