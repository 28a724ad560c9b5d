//! One diagnostic in the place of many that have one cause: the text is not IR, it was damaged on its way here, or it
//! is only part of a module.
//!
//! This starts from the diagnostics, so a module without faults pays nothing.

mod demangled;
mod fragment;
mod margins;
mod pasted;

use ll_syntax::{TextRange, TextSize};

pub use self::pasted::Paste;
use crate::diagnostic::{Code, Diagnostic};
use crate::position::line_range;
use crate::sections::Content;
use crate::snapshot::Snapshot;

/// How much of a module's start, or of one line, is read to find a cause.
const SAMPLE: TextSize = TextSize::new(16 << 10);
/// A cause that none of the first errors shows is not the common one.
const MAX_SYMPTOMS: usize = 16;

/// A syntax error with its line.
pub(crate) struct Symptom {
    pub range: TextRange,
    pub line: String,
    /// Where in the line the error starts.
    pub column: usize,
}

impl Snapshot {
    /// `diagnostics` are all of the module's, in the order of the text.
    pub fn name_common_cause(&self, diagnostics: &mut Vec<Diagnostic>) {
        let errors = diagnostics.iter().filter(|it| it.code == Code::Syntax).take(MAX_SYMPTOMS);
        let symptom = |error: &Diagnostic| {
            let line = line_range(self.text(), error.range.start());
            Symptom { range: error.range, line: self.sample(line), column: (error.range.start() - line.start()).into() }
        };
        let symptoms: Vec<_> = errors.map(symptom).collect();
        if let Some(cause) = crate::foreign::look_alike(self, &symptoms).or_else(|| pasted::cause(self, &symptoms)) {
            *diagnostics = vec![cause];
        } else if self.content() == Content::Module {
            fragment::fold(self, diagnostics);
        }
    }

    /// The start of a range.
    pub(crate) fn sample(&self, range: TextRange) -> String {
        let end = self.text().byte_to_char((range.start() + range.len().min(SAMPLE)).into());
        self.text().slice(self.text().byte_to_char(range.start().into())..end).into()
    }
}
