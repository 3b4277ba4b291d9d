//! A file's bytes as text, whatever its encoding.

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1250, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use moot_core::problem::excerpt;

use crate::error::AtPath;
use crate::{Error, Result};

const BLOCK: usize = 1 << 16;

pub(crate) struct TextFile {
    pub path: PathBuf,
    encoding: &'static Encoding,
    is_guessed: bool,
    /// How far the latest reader has come in the file.
    pub read: Rc<Cell<u64>>,
}

impl TextFile {
    pub fn open(path: &Path, encoding: Option<&str>) -> Result<Self> {
        let hint = "Common ones are utf-8, windows-1252 and macintosh.";
        let named = |label: &str| {
            Encoding::for_label(label.as_bytes())
                .ok_or_else(|| Error::new(format!("\"{label}\" is not an encoding"), hint))
        };
        let is_guessed = encoding.is_none();
        let encoding = encoding.map_or_else(|| detect(path).map_err(|error| error.at(path.display())), named)?;
        Ok(Self { path: path.into(), encoding, is_guessed, read: Rc::default() })
    }

    /// The encoding's name, where it was told from the bytes alone and so may be wrong.
    pub fn guess(&self) -> Option<&'static str> {
        (self.is_guessed && self.encoding != UTF_8).then(|| self.encoding.name())
    }

    /// The text from its start, as UTF-8.
    pub fn reader(&self) -> Result<Box<dyn BufRead>> {
        self.read.set(0);
        let bytes = Counted { file: File::open(&self.path).at_path(&self.path)?, read: self.read.clone() };
        // Passing UTF-8 through lets a bad byte be an error with its row, where decoding would replace it unseen.
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder
            .encoding(Some(self.encoding).filter(|&e| e != UTF_8))
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true);
        Ok(Box::new(BufReader::with_capacity(BLOCK, decoder.build(bytes))))
    }

    pub fn start(&self, bytes: usize) -> Result<Vec<u8>> {
        let mut start = vec![];
        self.reader()?.take(bytes as u64).read_to_end(&mut start).at_path(&self.path)?;
        Ok(start)
    }

    /// All of the text, or `None` if it has more than `most` bytes.
    pub fn whole(&self, most: usize) -> Result<Option<String>> {
        let bytes = Some(self.start(most + 1)?).filter(|bytes| bytes.len() <= most);
        bytes.map(String::from_utf8).transpose().map_err(|_| not_utf8().at(self.path.display()))
    }
}

/// Asks the detector about the first lines that are not plain ASCII. A byte-order mark overrides it when reading.
fn detect(path: &Path) -> Result<&'static Encoding> {
    let mut file = BufReader::with_capacity(BLOCK, File::open(path)?);
    if Encoding::for_bom(file.fill_buf()?).is_some() {
        return Ok(UTF_8);
    }
    let (mut sample, mut line) = (vec![], vec![]);
    while sample.len() < BLOCK && file.by_ref().take(BLOCK as u64).read_until(b'\n', &mut line)? > 0 {
        if !line.is_ascii() {
            // One damaged row must not make the rest of a UTF-8 file read as something else.
            if str::from_utf8(&line).is_ok() {
                return Ok(UTF_8);
            }
            sample.extend(&line);
        }
        line.clear();
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, false);
    let guess = detector.guess(None, Utf8Detection::Allow);
    unless_doubtful(if guess == WINDOWS_1252 && may_be_hungarian(&sample) { WINDOWS_1250 } else { guess }, &sample)
}

/// Hungarian's ő and ű are the Western õ and û, and the detector takes it for Western. The languages that write
/// those two have many accents that Hungarian lacks.
fn may_be_hungarian(sample: &[u8]) -> bool {
    let text = WINDOWS_1250.decode_without_bom_handling(sample).0.to_lowercase();
    let accented = || text.chars().filter(|letter| !letter.is_ascii() && letter.is_alphabetic());
    let foreign = accented().filter(|&letter| !"áéíóöőúüű".contains(letter)).count();
    text.contains(['ő', 'ű']) && 10 * foreign < accented().count()
}

/// The detector tells scripts apart, but often takes Western text for another Latin alphabet: "naïve" for "naīve".
fn unless_doubtful(guess: &'static Encoding, sample: &[u8]) -> Result<&'static Encoding> {
    const LATIN: [&str; 7] =
        ["windows-1250", "windows-1254", "windows-1257", "windows-1258", "ISO-8859-2", "ISO-8859-4", "ISO-8859-13"];
    if !LATIN.contains(&guess.name()) {
        return Ok(guess);
    }
    let readings = |word| [WINDOWS_1252, guess].map(|encoding| encoding.decode_without_bom_handling(word).0);
    // No text is Polish by its Ł alone, which is the Western pound sign.
    let differ = |[western, other]: &[Cow<str>; 2]| western.chars().zip(other.chars()).any(|(a, b)| a != b && a != '£');
    let Some([western, other]) =
        sample.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).map(readings).find(differ)
    else {
        return Ok(WINDOWS_1252);
    };
    let message = format!(
        "its encoding is unclear: a word is \"{}\" in windows-1252 (Western) and \"{}\" in {}",
        excerpt(&western),
        excerpt(&other),
        guess.name()
    );
    Err(Error::new(message, "Choose the encoding that is right (`--encoding NAME`), or save the file as UTF-8."))
}

pub(super) fn guess_note(encodings: &str) -> String {
    format!(
        "The text is not Unicode, and was read as {encodings}. If accents look wrong, name its encoding (`--encoding`)."
    )
}

pub(super) fn not_utf8() -> Error {
    let hint = "If the file mixes encodings, retype that text. If not, name its encoding (`--encoding windows-1252`).";
    Error::new("the text is not UTF-8", hint)
}

struct Counted {
    file: File,
    read: Rc<Cell<u64>>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer).inspect(|&count| self.read.set(self.read.get() + count as u64))
    }
}
