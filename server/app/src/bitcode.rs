//! Files of bitcode, which LLVM turns into text for everything but a compile of the whole module.

use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ll_analysis::MAX_FILE_SIZE;
use ll_driver::disassemble;
use ll_llvm::{Control, Llvm};

use crate::files::{TextFile, is_standard_stream, too_large};

/// The second is the wrapper that Apple's targets put around it.
const MAGIC_NUMBERS: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

/// A module in either form.
pub struct Input {
    /// What messages call the file.
    pub name: String,
    pub contents: Contents,
}

pub enum Contents {
    Text(String),
    Bitcode(Vec<u8>),
}

impl Input {
    pub fn read(path: &Path) -> Result<Input> {
        let name = if is_standard_stream(path) { "<stdin>".to_owned() } else { path.display().to_string() };
        let contents = match read_bitcode(path).with_context(|| format!("cannot read `{name}`"))? {
            Some(bitcode) => Contents::Bitcode(bitcode),
            None => Contents::Text(TextFile::read(path)?.text),
        };
        Ok(Input { name, contents })
    }

    pub fn is_bitcode(&self) -> bool {
        matches!(self.contents, Contents::Bitcode(_))
    }

    /// The name and the text.
    pub fn into_text(self, llvm: Option<&Llvm>, control: Control) -> Result<(String, String)> {
        let text = match self.contents {
            Contents::Text(text) => text,
            Contents::Bitcode(bitcode) => disassemble(&self.name, &bitcode, llvm, control)?,
        };
        Ok((self.name, text))
    }
}

/// Takes nothing from a stream that is not bitcode. A named pipe cannot be looked into without that.
fn read_bitcode(path: &Path) -> Result<Option<Vec<u8>>> {
    let mut source: Box<dyn BufRead> = match path {
        _ if is_standard_stream(path) => Box::new(io::stdin().lock()),
        _ if path.is_file() => Box::new(BufReader::new(fs::File::open(path)?)),
        _ => return Ok(None),
    };
    let start = source.fill_buf()?;
    if !MAGIC_NUMBERS.iter().any(|magic| start.starts_with(magic)) {
        return Ok(None);
    }
    let mut bitcode = Vec::new();
    source.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bitcode)?;
    ensure!(bitcode.len() <= MAX_FILE_SIZE, too_large());
    Ok(Some(bitcode))
}
