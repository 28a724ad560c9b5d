//! Compiles a module or one of its functions, and if that fails, finds out where in the text.

use std::sync::Arc;

use ll_analysis::{Diagnostic, Document, PlacedItem, Snapshot};
use ll_llvm::{CompileOptions, Compiled, Control, Llvm};
use ll_syntax::Symbol;
use ll_transform::excerpt::{Draft, Marks};
use ll_transform::{Purpose, Standalone};

use crate::compile::failure::{self, Fault};
use crate::compile::{Compilation, needs_callees};
use crate::{DocumentVersion, Error, Result, Scope, diagnose, disassemble, open};

/// The text to compile, as it was when the user asked. The document is free to change meanwhile.
pub struct Request {
    compilation: Compilation,
    function: Option<PlacedItem>,
    /// Only LLVM can tell whether a pipeline looks at callees, and it may not have started when the text is taken.
    without_callees: Option<Compilation>,
}

pub enum Built {
    Done {
        bytes: Vec<u8>,
        /// LLVM's, without a place.
        warnings: Vec<String>,
        /// [`diagnose`] would have warnings from LLVM.
        has_findings: bool,
    },
    /// The text is not valid IR. At least one of these is an error.
    Invalid(Vec<Diagnostic>),
    /// The text is valid, but LLVM cannot generate code for these places.
    CodegenFailed(Vec<Diagnostic>),
}

impl Request {
    /// For `function`, or else for the whole module. `name` is what LLVM records as the source file.
    pub fn new(module: &Snapshot, name: &str, function: Option<PlacedItem>, options: CompileOptions) -> Request {
        match function {
            Some(function) => Request::of_function(module, name, function, options, |_| {}),
            None => Request::of(Compilation::of_draft(module, name.to_owned(), Draft::module(module), options), None),
        }
    }

    /// For a module with debug info that describes its own text, in place of any that it has.
    pub fn with_line_marks(module: &Snapshot, name: &str, options: CompileOptions, marks: &Marks) -> Request {
        let removals = ll_transform::text_edits(module, &ll_ide::refactor::debug_info_removals(module));
        let draft = Draft::module(module).with_line_marks(module, removals, marks);
        Request::of(Compilation::of_draft(module, name.to_owned(), draft, options), None)
    }

    /// For a view, which shows what it can of a fragment. Also returns the types that were guessed for that.
    pub fn for_view(
        module: &Snapshot,
        name: &str,
        function: PlacedItem,
        options: CompileOptions,
    ) -> (Request, Vec<Symbol>) {
        let mut guessed = Vec::new();
        let make_whole = |standalone: &mut Standalone| guessed = standalone.make_whole(module).unwrap_or_default();
        (Request::of_function(module, name, function, options, make_whole), guessed)
    }

    fn of_function(
        module: &Snapshot,
        name: &str,
        function: PlacedItem,
        options: CompileOptions,
        mut prepare: impl FnMut(&mut Standalone),
    ) -> Request {
        let mut compilation = |with_callees| {
            let mut standalone = Standalone::new(module, &function, Purpose::Code { with_callees });
            prepare(&mut standalone);
            Compilation::of_function(module, name.to_owned(), &standalone, options.clone())
        };
        let (has_level, has_passes) = (options.optimization.is_some(), options.passes.is_some());
        Request {
            compilation: compilation(has_level || has_passes),
            function: Some(function),
            without_callees: (has_passes && !has_level).then(|| compilation(false)),
        }
    }

    pub(crate) fn of(compilation: Compilation, function: Option<PlacedItem>) -> Request {
        Request { compilation, function, without_callees: None }
    }
}

/// `module` is the version that the request was made of. If that is gone, a failure is an error without a place.
pub fn build(mut request: Request, module: &impl DocumentVersion, llvm: &Llvm, control: Control) -> Result<Built> {
    if let Some(without_callees) = request.without_callees.take()
        && !needs_callees(llvm, &without_callees.options, control)?
    {
        request.compilation = without_callees;
    }
    conclude(&request, request.compilation.run(llvm, control), module, llvm, control)
}

/// Bitcode is turned into text only to show where something is wrong, and the document is otherwise empty. The outer
/// error is that the bitcode cannot be read.
pub fn build_bitcode(
    name: &str,
    bitcode: Arc<[u8]>,
    options: CompileOptions,
    llvm: &Llvm,
) -> Result<(Document, Result<Built>)> {
    let request = Request::of(Compilation::of_bitcode(name.to_owned(), bitcode.clone(), options), None);
    let outcome = request.compilation.run(llvm, Control::FOREGROUND);
    let text = match outcome {
        Ok((Compiled::Done { has_findings: false, .. }, _)) => String::new(),
        _ => disassemble(name, &bitcode, Some(llvm), Control::FOREGROUND)?,
    };
    let module = open(&text, Some(llvm));
    let built = conclude(&request, outcome, &*module, llvm, Control::FOREGROUND);
    Ok((module, built))
}

/// A failed build as one message, with the line if the text is still there.
pub fn first_error(module: &impl DocumentVersion, diagnostics: &[Diagnostic]) -> Error {
    let first = diagnostics.iter().find(|it| it.is_error()).expect("a build fails with an error");
    Error::Refused(match module.read(|it| it.text().byte_to_line(first.range.start().into())) {
        Ok(line) => format!("line {}: {}", line + 1, first.message),
        Err(_) => first.message.clone(),
    })
}

fn conclude(
    request: &Request,
    outcome: Result<(Compiled, Vec<u8>)>,
    module: &impl DocumentVersion,
    llvm: &Llvm,
    control: Control,
) -> Result<Built> {
    if (control.is_cancelled)() {
        return Err(Error::Cancelled);
    }
    let faults = Fault::all_in(&outcome);
    let is_valid = match outcome {
        Ok((Compiled::Done { has_findings, warnings }, bytes)) => {
            return Ok(Built::Done { bytes, warnings, has_findings });
        }
        Err(error) if faults.is_empty() => return Err(error),
        Ok((Compiled::Failed(_), _)) => true,
        // Invalid input may also be what has crashed LLVM, and a check tells more than its last words.
        Ok(_) | Err(_) => false,
    };
    let without_place = match locate_failure(request, &faults, is_valid, module, llvm, control) {
        Ok(Some(built)) => return Ok(built),
        Ok(None) => "the module is not valid for this target",
        Err(Error::Cancelled) if !(control.is_cancelled)() => "it has errors",
        Err(error) => return Err(error),
    };
    Err(Error::Refused(faults.first().map_or(without_place, Fault::headline).to_owned()))
}

fn locate_failure(
    request: &Request,
    faults: &[Fault],
    is_valid: bool,
    module: &impl DocumentVersion,
    llvm: &Llvm,
    control: Control,
) -> Result<Option<Built>> {
    if !is_valid {
        // The function comes first, since that is quick in a module of any size.
        for scope in request.function.map(Scope::Function).into_iter().chain([Scope::Module]) {
            let diagnostics = diagnose(module, scope, Some(llvm), control)?;
            if diagnostics.iter().any(Diagnostic::is_error) {
                return Ok(Some(Built::Invalid(diagnostics)));
            }
        }
    }
    let errors = failure::errors(llvm, &request.compilation, module, request.function.as_ref(), faults, control)?;
    Ok((!errors.is_empty()).then_some(Built::CodegenFailed(errors)))
}
