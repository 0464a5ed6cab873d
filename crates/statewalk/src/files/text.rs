//! The one reader of files that people write or export. It unpacks gzip, and makes each line end in `\n`.
//!
//! A file is UTF-8, unless a byte order mark or `--encoding` says otherwise. Nothing is guessed from its bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{DecoderResult, Encoding, UTF_8};
use flate2::bufread::MultiGzDecoder;

use crate::Result;

const MOST_BYTES: u64 = 64 << 20;
/// A log is written by a program, and may be far longer.
const MOST_LOG_BYTES: u64 = 1 << 30;
const ENCODING_ADVICE: &str =
    "save the file as UTF-8, or name its encoding, as in --encoding windows-1252 or --encoding utf-16le";
const GZIP: &[u8] = &[0x1f, 0x8b];
const ZIP: &[u8] = b"PK\x03\x04";

/// The extension may be in any letter case, and may be followed by `.gz`.
pub fn has_extension(file: &Path, extension: &str) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    !file.is_dir() && name.trim_end_matches(".gz").ends_with(&format!(".{extension}"))
}

/// Reads settings or a suite. TOML and JSON are Unicode, whatever the encoding of a log beside them.
pub fn read(path: &Path) -> Result<String> {
    read_verbatim(path).map(with_plain_line_ends)
}

/// Does what [`read`] does, but keeps the line ends, for a file that is written back.
pub fn read_verbatim(path: &Path) -> Result<String> {
    let advice = "save the file as UTF-8, since --encoding is only for logs and models";
    decode(path, read_bytes(path, MOST_BYTES)?, UTF_8, advice)
}

pub fn read_model(path: &Path, encoding: &'static Encoding) -> Result<String> {
    decode(path, read_bytes(path, MOST_BYTES)?, encoding, ENCODING_ADVICE).map(with_plain_line_ends)
}

pub fn read_log(path: &Path, encoding: &'static Encoding) -> Result<String> {
    decode(path, read_bytes(path, MOST_LOG_BYTES)?, encoding, ENCODING_ADVICE).map(with_plain_line_ends)
}

fn read_bytes(path: &Path, most: u64) -> Result<Vec<u8>> {
    let (mut bytes, shown) = (Vec::new(), path.display());
    let damaged = |error| io::Error::other(format!("its gzip data is damaged or cut off ({error})"));
    let read = File::open(path).map(BufReader::new).and_then(|mut file| {
        if file.fill_buf()?.starts_with(GZIP) {
            return MultiGzDecoder::new(file).take(most + 1).read_to_end(&mut bytes).map_err(damaged);
        }
        file.take(most + 1).read_to_end(&mut bytes)
    });
    read.map_err(|error| usage!("cannot read {shown}: {error}"))?;
    if bytes.len() as u64 > most {
        Err(usage!("{shown} is larger than {} MB", most >> 20))
    } else if bytes.starts_with(ZIP) {
        Err(usage!("{shown} is a zip archive or a workbook; unpack it, or save the sheet as CSV"))
    } else {
        Ok(bytes)
    }
}

fn with_plain_line_ends(mut text: String) -> String {
    if !text.contains('\r') {
        return text;
    }
    let mut last = ' ';
    text.retain(|c| (std::mem::replace(&mut last, c), c) != ('\r', '\n'));
    text.replace('\r', "\n")
}

fn decode(path: &Path, bytes: Vec<u8>, encoding: &'static Encoding, advice: &str) -> Result<String> {
    let mut decoder = encoding.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.unwrap_or_default());
    let (result, _) = decoder.decode_to_string_without_replacement(&bytes, &mut text, true);
    drop(bytes);
    // UTF-16 with no mark can be valid UTF-8, but it is full of NULs, which no text has.
    let nul = text.find('\0');
    if nul.is_some() || result != DecoderResult::InputEmpty {
        let line =
            with_plain_line_ends(text[..nul.unwrap_or(text.len())].to_owned()).matches('\n').count() + 1;
        let cause = if nul.is_some() { "has a NUL, so it is not" } else { "is not" };
        let name = decoder.encoding().name();
        return Err(usage!("{}:{line}: line {line} {cause} {name} text; {advice}", path.display()));
    }
    text.truncate(text.trim_end_matches('\x1a').len());
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(text)
}
