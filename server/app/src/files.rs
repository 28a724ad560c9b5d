//! Reads source files, and writes them back in their own encoding.

mod writing;

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use ll_analysis::MAX_FILE_SIZE;
use ll_syntax::{Kind, Lexer};

pub use self::writing::write_atomically;

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub struct TextFile {
    /// What messages call the file.
    pub name: String,
    pub text: String,
    /// The encoding that a byte-order mark has named.
    marked_encoding: Option<&'static Encoding>,
    /// The file's bytes, if some did not decode. Those are all in comments.
    undecoded: Option<Vec<u8>>,
}

impl TextFile {
    pub fn read(path: &Path) -> Result<TextFile> {
        let name = if is_standard_stream(path) { "<stdin>".to_owned() } else { path.display().to_string() };
        let bytes = read_bytes(path).with_context(|| format!("cannot read `{name}`"))?;
        ensure!(!bytes.starts_with(b"BC\xC0\xDE"), "`{name}` is LLVM bitcode: `llvm-dis` turns it into text");
        let marked_encoding = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
        let (text, _, has_errors) = UTF_8.decode(&bytes);
        let text = text.into_owned();
        let file = TextFile { name, text, marked_encoding, undecoded: has_errors.then_some(bytes) };
        ensure!(file.text.len() <= MAX_FILE_SIZE, "cannot read `{}`: {}", file.name, too_large());
        if has_errors {
            let mut code = Lexer::new(&file.text).filter(|token| token.kind != Kind::Comment);
            let undecoded = |token: ll_syntax::Lexeme| {
                Some(token.start as usize + token.text(&file.text).find(char::REPLACEMENT_CHARACTER)?)
            };
            if let Some(offset) = code.find_map(undecoded) {
                ensure!(!file.text.contains('\0'), "`{}` is a binary file, not IR in text form", file.name);
                bail!(
                    "{}: save the file as UTF-8, or write the byte as an escape such as `\\E9`",
                    file.undecoded_at(offset)
                );
            }
        }
        Ok(file)
    }

    fn undecoded_at(&self, offset: usize) -> String {
        let before = &self.text[..offset];
        let (line, column) = (before.matches('\n').count(), before.chars().rev().take_while(|&c| c != '\n').count());
        format!(
            "{}:{}:{}: this byte is not {} text",
            self.name,
            line + 1,
            column + 1,
            self.marked_encoding.unwrap_or(UTF_8).name()
        )
    }

    /// Puts new text in the place of what was read from `path`, unless the file has changed meanwhile. The text for
    /// stdin goes to stdout.
    pub fn write_back(&self, path: &Path, text: &str) -> Result<()> {
        let bytes = self.encode(text)?;
        if is_standard_stream(path) {
            return Ok(io::stdout().write_all(&bytes)?);
        }
        writing::write_if_unchanged(path, &bytes, &self.encode(&self.text)?)
    }

    /// New contents for the file, in its own encoding.
    fn encode(&self, text: &str) -> Result<Vec<u8>> {
        if let Some(original) = &self.undecoded {
            let restored = if self.marked_encoding.is_none() { restore_undecoded(text, original) } else { None };
            let first = self.text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
            return restored.with_context(|| format!("{}, and rewriting would lose it", self.undecoded_at(first)));
        }
        let units = || "\u{FEFF}".encode_utf16().chain(text.encode_utf16());
        Ok(match self.marked_encoding {
            None => text.into(),
            Some(encoding) if encoding == UTF_8 => format!("\u{FEFF}{text}").into(),
            Some(encoding) if encoding == UTF_16BE => units().flat_map(u16::to_be_bytes).collect(),
            Some(_) => units().flat_map(u16::to_le_bytes).collect(),
        })
    }
}

/// Puts back the bytes that each replacement character stands for, unless an edit has removed or copied one.
fn restore_undecoded(text: &str, original: &[u8]) -> Option<Vec<u8>> {
    let mut replaced = original.utf8_chunks().flat_map(|chunk| {
        let written = chunk.valid().matches(char::REPLACEMENT_CHARACTER).map(str::as_bytes);
        written.chain(Some(chunk.invalid()).filter(|bytes| !bytes.is_empty()))
    });
    let mut pieces = text.split(char::REPLACEMENT_CHARACTER).map(str::as_bytes);
    let mut bytes = pieces.next()?.to_vec();
    for piece in pieces {
        bytes.extend(replaced.next()?.iter().chain(piece));
    }
    replaced.next().is_none().then_some(bytes)
}

pub fn too_large() -> String {
    format!("it is larger than the limit of {} GiB", MAX_FILE_SIZE >> 30)
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let limit = MAX_FILE_SIZE as u64;
    let (source, size): (Box<dyn Read>, u64) = match is_standard_stream(path) {
        true => (Box::new(io::stdin()), 0),
        false => (Box::new(fs::File::open(path)?), fs::metadata(path)?.len()),
    };
    ensure!(size <= limit, too_large());
    let mut bytes = Vec::with_capacity(size as usize + 1);
    source.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A temporary folder that only the user can read.
pub fn private_folder() -> Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("ll-analyzer-").tempdir().context("cannot make a temporary folder")
}
