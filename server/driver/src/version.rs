//! The document that a job works on.

use ll_analysis::{Content, Document, MAX_FILE_SIZE, Options, Snapshot};
use ll_llvm::{Control, Llvm};

use crate::{Cancelled, Error, Result};

/// One version of a document. An edit waits for every snapshot, so a job reads in short turns and holds none while it
/// waits for LLVM.
pub trait DocumentVersion: Clone + Send {
    /// Fails once that version is gone.
    fn read<T>(&self, read: impl FnOnce(&Snapshot) -> T) -> Result<T, Cancelled>;
}

/// For a text that nobody edits.
impl DocumentVersion for Snapshot {
    fn read<T>(&self, read: impl FnOnce(&Snapshot) -> T) -> Result<T, Cancelled> {
        Ok(read(self))
    }
}

pub fn open(text: &str, llvm: Option<&Llvm>) -> Document {
    Document::new(text, Options { llvm: llvm.map(Llvm::major), ..Options::default() })
}

/// The text of some bitcode.
pub fn disassemble(name: &str, bitcode: &[u8], llvm: Option<&Llvm>, control: Control) -> Result<String> {
    let reason = match llvm {
        None => "it is bitcode, which needs an LLVM".to_owned(),
        Some(llvm) => match llvm.disassemble(name, bitcode, control).map_err(Error::from) {
            Ok(Ok(text)) if text.len() <= MAX_FILE_SIZE => return Ok(text),
            Ok(Ok(_)) => format!("as text, it is larger than the limit of {} GiB", MAX_FILE_SIZE >> 30),
            Ok(Err(reason)) => format!("LLVM {} does not take this bitcode: {reason}", llvm.version()),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => error.to_string(),
        },
    };
    Err(Error::Refused(format!("cannot read `{name}`: {reason}")))
}

/// For a job that works on one module, where a `split-file` test or a pass dump may hold many.
pub fn only_module(snapshot: &Snapshot, name: &str) -> Result<Snapshot> {
    let sections = snapshot.sections().iter().filter(|it| it.content(snapshot.text()) != Content::Other);
    match sections.collect::<Vec<_>>()[..] {
        _ if snapshot.sections().is_empty() => Ok(snapshot.clone()),
        [only] => Ok(snapshot.module_at(only.range.start())),
        ref all => Err(Error::Refused(format!(
            "`{name}` holds {} modules, as parts of a test or as dumps, and this needs one",
            all.len()
        ))),
    }
}
