//! Runs passes on one function, and decides whether their result may go back into the text.

use ll_analysis::PlacedItem;
use ll_llvm::{CompileOptions, Control, Emit, Llvm, TargetOptions};
use ll_transform::excerpt::Draft;
use ll_transform::{Purpose, Standalone, TextEdit, Transplant};

use crate::build::{Built, Request, build, first_error};
use crate::compile::{Compilation, needs_callees};
use crate::judge::{self, Outcome};
use crate::{DocumentVersion, Error, Result};

pub struct Pipeline<'a, V> {
    pub module: &'a V,
    pub function: PlacedItem,
    /// What LLVM records as the source file.
    pub name: &'a str,
    /// As for `opt -passes`.
    pub passes: &'a str,
    pub target: TargetOptions,
    pub llvm: &'a Llvm,
    pub control: Control<'a>,
}

/// The original goes through LLVM too, so that the two differ only in what the passes have done.
pub struct Change {
    pub before: Transplant,
    pub after: Transplant,
}

impl<V: DocumentVersion> Pipeline<'_, V> {
    pub fn run(&self) -> Result<Change> {
        let after = self.transplant(Some(self.passes), self.own_target())?;
        Ok(Change { before: self.transplant(None, self.own_target())?, after })
    }

    /// The edits that put the result in the function's place, or why that would be wrong.
    pub fn edits(&self, Change { before, after }: &Change) -> Result<Vec<TextEdit>> {
        let refusal = |reason: &str| Error::Refused(format!("cannot apply the result: {reason}"));
        let purpose = Purpose::Passes { with_callees: false };
        if self.module.read(|it| Standalone::new(it, &self.function, purpose).make_whole(it))?.is_some() {
            return Err(refusal("the passes have had to guess what this fragment lacks; make it whole first"));
        }
        if self.own_target().is_chosen()
            && after.text() != self.transplant(Some(self.passes), TargetOptions::default())?.text()
        {
            return Err(refusal(
                "it holds only for the settings `compile.cpu` and `compile.features`; \
                 clear them, or give the function its own \"target-cpu\"",
            ));
        }
        let edits =
            self.module.read(|it| after.edits(it, &self.function, before))?.map_err(|reason| refusal(&reason))?;
        // The passes have seen only part of the module, so LLVM judges the whole of it as it would be.
        let unchanged = self.module.read(Draft::module)?;
        match self.first_fault(&unchanged.clone().with_replacement(self.function.range, after.text()))? {
            Some(fault) if self.first_fault(&unchanged)?.is_none() => {
                Err(refusal(&format!("it would break the module: {fault}")))
            }
            _ => Ok(edits),
        }
    }

    /// The result may go into the text, so it is for the module's own target. A processor that was chosen for another
    /// target means nothing there.
    fn own_target(&self) -> TargetOptions {
        if self.target.triple.is_some() { TargetOptions::default() } else { self.target.clone() }
    }

    fn transplant(&self, passes: Option<&str>, target: TargetOptions) -> Result<Transplant> {
        let Pipeline { module, function, llvm, control, .. } = *self;
        let passes = passes.map(str::to_owned);
        let options = CompileOptions { target, emit: Emit::Text, optimization: None, passes, keeps_processors: true };
        let purpose = Purpose::Passes { with_callees: needs_callees(llvm, &options, control)? };
        let mut standalone = module.read(|it| Standalone::new(it, &function, purpose))?;
        module.read(|it| standalone.make_whole(it))?;
        let compilation = module.read(|it| Compilation::of_function(it, self.name.to_owned(), &standalone, options))?;
        let printed = match build(Request::of(compilation, Some(function)), module, llvm, control)? {
            Built::Done { bytes, .. } => String::from_utf8_lossy_owned(bytes),
            Built::Invalid(errors) | Built::CodegenFailed(errors) => return Err(first_error(module, &errors)),
        };
        let result = module.read(|it| Transplant::new(it, &function, &standalone, &printed))?;
        result.ok_or_else(|| Error::Refused("the passes have removed or renamed the function".to_owned()))
    }

    fn first_fault(&self, draft: &Draft) -> Result<Option<String>> {
        Ok(match judge::check(self.llvm, &self.module.read(|it| draft.finish(it))?, self.control)? {
            Outcome::Parsed(findings) => findings.all.lines().next().map(str::to_owned),
            Outcome::ParseError { message, .. } => Some(message),
            Outcome::Died(failure) => Some(failure.to_string()),
        })
    }
}
