//! From paths to bytes: folders, standard input and compression.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Fault, LabelBy, Place, ReadError, limits};

/// How many bytes tell the binary formats apart.
const MAGIC_BYTES: u64 = 6;
const GZIP: &[u8] = &[0x1f, 0x8b];
const ZSTD: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];
/// A skippable frame, with which parallel compressors begin.
const ZSTD_SKIPPABLE: &[u8] = &[0x50, 0x2a, 0x4d, 0x18];

pub(crate) type Reader = Box<dyn Read + Send>;

/// One open input, unpacked.
pub(crate) struct Source {
    pub place: Place,
    /// The extension, in lower case and without that of the compression.
    pub extension: String,
    /// The first few bytes, which `reader` still has.
    pub magic: Vec<u8>,
    pub reader: Reader,
    /// The file itself, if it can be read at random as it is.
    pub file: Option<File>,
}

/// The files that `paths` stand for: each folder gives its visible files, at any depth, by name.
pub(crate) fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, ReadError> {
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        gather(path, &mut Vec::new(), &mut files)
            .map_err(|fault| Fault::Io(fault).at(place_of(path)))?;
        if files.len() == before {
            return Err(Fault::Empty.at(place_of(path)));
        }
    }
    Ok(files)
}

fn gather(path: &Path, above: &mut Vec<PathBuf>, files: &mut Vec<PathBuf>) -> io::Result<()> {
    if is_stdin(path) || !path.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    // A link may lead back to a folder that is being listed.
    let real = path.canonicalize()?;
    if above.contains(&real) {
        return Ok(());
    }
    above.push(real);
    let mut names =
        fs::read_dir(path)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    // Spark and Hadoop leave `_SUCCESS` beside their output, and Excel `~$` beside an open file.
    let is_data = |name: &[u8]| ![&b"."[..], b"_", b"~$"].iter().any(|mark| name.starts_with(mark));
    for name in names.iter().filter(|name| is_data(name.as_encoded_bytes())) {
        gather(&path.join(name), above, files)?;
    }
    above.pop();
    Ok(())
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn place_of(path: &Path) -> Place {
    Place::file(&if is_stdin(path) { "stdin".into() } else { path.to_string_lossy() })
}

/// The label that each path gives its cases: `AMP` for `AMP.train.fa.gz`, or the name of its folder.
pub(crate) fn labels_of(paths: &[PathBuf], by: LabelBy) -> Vec<String> {
    let name = |path: &PathBuf| {
        let named = match by {
            LabelBy::File => without_compression(path).with_extension(""),
            LabelBy::Folder => std::path::absolute(path).ok()?.parent()?.to_owned(),
        };
        Some(named.file_name()?.to_string_lossy().into_owned())
    };
    let names: Vec<_> = paths.iter().map(|path| name(path).unwrap_or_default()).collect();
    // What follows a dot is dropped so that a test file has the label of its training file.
    let short: Vec<_> =
        names.iter().map(|name| name.split('.').next().unwrap_or(name).to_owned()).collect();
    let tells_apart = short.len() == 1 || short.iter().any(|name| *name != short[0]);
    if by == LabelBy::File && tells_apart { short } else { names }
}

/// The extension in lower case, once that of any compression is taken off.
pub(crate) fn inner_extension(path: &Path) -> String {
    extension(&without_compression(path))
}

fn without_compression(path: &Path) -> PathBuf {
    match extension(path).as_str() {
        "gz" | "gzip" | "zst" | "zstd" => path.with_extension(""),
        _ => path.to_owned(),
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Source {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let open = || -> io::Result<(Reader, _)> {
            if is_stdin(path) {
                return Ok((Box::new(io::stdin()), None));
            }
            let file = File::open(path)?;
            let seekable = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
            Ok((Box::new(file), seekable))
        };
        let (reader, file) = open().map_err(|fault| Fault::Io(fault).at(place_of(path)))?;
        Self::unpack(path, reader, file)
    }

    /// Whether `path` is a file whose bytes are all there, rather than a pipe or a terminal.
    pub fn is_regular(path: &Path) -> bool {
        if is_stdin(path) { Path::new("/dev/stdin").is_file() } else { path.is_file() }
    }

    /// Takes bytes from `reader`, as if from a file called `path`.
    pub fn unpack(path: &Path, reader: Reader, file: Option<File>) -> Result<Self, ReadError> {
        let extension = inner_extension(path);
        let unpacked = || {
            let (magic, reader) = peek(reader)?;
            if ![GZIP, ZSTD, ZSTD_SKIPPABLE].iter().any(|start| magic.starts_with(start)) {
                return Ok((magic, reader, file));
            }
            let (magic, reader) = peek(Box::new(Unpacker::new(reader, magic.starts_with(GZIP))?))?;
            Ok((magic, reader, None))
        };
        let (magic, reader, file) =
            unpacked().map_err(|error| fault_of(error).at(place_of(path)))?;
        Ok(Self { place: place_of(path), extension, magic, reader, file })
    }

    /// All the bytes, for formats that cannot be read from front to back.
    pub fn into_bytes(self) -> Result<Vec<u8>, ReadError> {
        hold(self.reader).map_err(|fault| fault.at(self.place))
    }
}

/// All that `reader` gives, up to the limit.
pub(crate) fn hold(reader: Reader) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    let size = reader.take(limits::HELD_BYTES + 1).read_to_end(&mut bytes).map_err(fault_of)?;
    if size as u64 > limits::HELD_BYTES { Err(Fault::TooLarge) } else { Ok(bytes) }
}

/// The fault that a reader had to pass on as an I/O error, or else the error itself.
pub(crate) fn fault_of(error: io::Error) -> Fault {
    error.downcast().unwrap_or_else(Fault::Io)
}

fn peek(mut reader: Reader) -> io::Result<(Vec<u8>, Reader)> {
    let mut magic = Vec::new();
    reader.by_ref().take(MAGIC_BYTES).read_to_end(&mut magic)?;
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(reader))))
}

/// Whether `unpacked` bytes from `packed` ones are too many to be real data.
pub(crate) fn is_bomb(packed: u64, unpacked: u64) -> bool {
    unpacked > limits::FREELY_UNPACKED_BYTES.max(packed.saturating_mul(limits::EXPANSION))
}

/// A decompressor that stops at the limit on expansion.
struct Unpacker {
    decoder: Reader,
    packed: Arc<AtomicU64>,
    unpacked: u64,
}

struct Counted(Reader, Arc<AtomicU64>);

impl Unpacker {
    fn new(reader: Reader, is_gzip: bool) -> io::Result<Self> {
        let packed = Arc::new(AtomicU64::new(0));
        let counted = Counted(reader, packed.clone());
        let decoder: Reader = match is_gzip {
            true => Box::new(flate2::read::MultiGzDecoder::new(counted)),
            false => Box::new(zstd::Decoder::new(counted)?),
        };
        Ok(Self { decoder, packed, unpacked: 0 })
    }
}

impl Read for Unpacker {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.decoder.read(buffer).map_err(|error| {
            io::Error::new(error.kind(), format!("the archive is damaged or cut short ({error})"))
        })?;
        self.unpacked += size as u64;
        match is_bomb(self.packed.load(Relaxed), self.unpacked) {
            true => Err(io::Error::other(Fault::Expansion)),
            false => Ok(size),
        }
    }
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&size| _ = self.1.fetch_add(size as u64, Relaxed))
    }
}
