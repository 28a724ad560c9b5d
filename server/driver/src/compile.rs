//! One run of LLVM's compiler on some text, with the right target and data layout.

pub mod failure;

use std::sync::Arc;

use ll_analysis::Snapshot;
use ll_llvm::{CompileOptions, Compiled, Control, Failure, Llvm, Payload, Verdict};
use ll_transform::Standalone;
use ll_transform::excerpt::{Draft, Excerpt};

use crate::judge::Text;
use crate::{Cancelled, DocumentVersion, Error, Result};

/// All that a compile needs of a document, so that the document is free to change meanwhile.
pub struct Compilation {
    name: String,
    code: Code,
    own: OwnTarget,
    pub options: CompileOptions,
}

/// Text is without its triple and data layout.
enum Code {
    Module(Excerpt),
    Function(String),
    Bitcode(Arc<[u8]>),
}

/// What a text says of its target.
#[derive(Clone, Default)]
struct OwnTarget {
    triple: Option<String>,
    layout: Option<String>,
}

impl OwnTarget {
    fn of(snapshot: &Snapshot) -> OwnTarget {
        let layout = snapshot.target("datalayout").filter(|layout| !layout.is_empty());
        OwnTarget { triple: own_triple(snapshot), layout: layout.map(str::to_owned) }
    }

    fn directives(&self) -> String {
        let mut lines = String::new();
        for (key, value) in [("datalayout", &self.layout), ("triple", &self.triple)] {
            if let Some(value) = value {
                lines += &format!("target {key} = \"{}\"\n", ll_syntax::escape(value.as_bytes()));
            }
        }
        lines
    }
}

impl Compilation {
    pub fn of_draft(snapshot: &Snapshot, name: String, draft: Draft, options: CompileOptions) -> Compilation {
        let code = Code::Module(draft.without_target(snapshot).finish(snapshot));
        Compilation { name, code, own: OwnTarget::of(snapshot), options }
    }

    pub fn of_function(
        snapshot: &Snapshot,
        name: String,
        function: &Standalone,
        options: CompileOptions,
    ) -> Compilation {
        Compilation { name, code: Code::Function(function.text.clone()), own: OwnTarget::of(snapshot), options }
    }

    pub fn of_bitcode(name: String, bitcode: Arc<[u8]>, options: CompileOptions) -> Compilation {
        Compilation { name, code: Code::Bitcode(bitcode), own: OwnTarget::default(), options }
    }

    /// For IR that is only a step on the way to machine code, and so must have the layout of that code.
    fn with_target_layout(mut self) -> Compilation {
        self.own.layout = None;
        self
    }

    pub fn generates_code(&self) -> bool {
        self.options.emit.is_code()
    }

    /// IR keeps the module's data layout, as with `opt`. Machine code has the target's, as with `llc`, and so has a
    /// module without one, in which LLVM's passes would compute wrong field offsets.
    pub fn run(&self, llvm: &Llvm, control: Control) -> Result<(Compiled, Vec<u8>)> {
        let (mut own, mut options) = (self.own.clone(), self.options.clone());
        if self.generates_code() {
            own.layout = None;
        }
        let needs_target = match self.code {
            // Only LLVM can tell which target bitcode is for.
            Code::Bitcode(_) => options.target.triple.is_some(),
            _ => own.layout.is_none() || options.target.is_chosen(),
        };
        if needs_target {
            options.target.triple = options.target.triple.or(own.triple.clone());
            let target = llvm.target(&options.target, control)?.map_err(Error::Refused)?;
            own.layout.get_or_insert(target.data_layout);
            own.triple.get_or_insert(target.triple.clone());
            options.target.triple = Some(target.triple);
        }
        let compile = |payload: Payload| llvm.compile(&self.name, payload, &options, control);
        let result = match &self.code {
            Code::Module(excerpt) => compile(Payload::Text(&Text(&own.directives(), excerpt))),
            Code::Function(text) => compile(Payload::Text(&(own.directives() + text))),
            Code::Bitcode(bitcode) => compile(Payload::Bytes(bitcode)),
        };
        match result? {
            (Compiled::Refused(reason), _) => Err(Error::Refused(reason)),
            result => Ok(result),
        }
    }
}

/// Whether a function's callees can make a difference: they cannot to a pipeline that fits inside `function(…)`.
pub fn needs_callees(llvm: &Llvm, options: &CompileOptions, control: Control) -> Result<bool> {
    match &options.passes {
        Some(passes) if options.optimization.is_none() => {
            Ok(!llvm.takes_pipeline(&format!("function({passes})"), control)?)
        }
        _ => Ok(options.optimization.is_some()),
    }
}

pub fn is_accepted(llvm: &Llvm, text: &String) -> Result<bool> {
    match llvm.check(text, Control::FOREGROUND) {
        Err(Failure::Crashed { .. }) => Ok(false),
        verdict => Ok(matches!(verdict?, Verdict::Parsed(findings) if findings.errors.is_empty())),
    }
}

pub fn own_triple(snapshot: &Snapshot) -> Option<String> {
    snapshot.target("triple").filter(|triple| ll_llvm::names_a_target(triple)).map(str::to_owned)
}

/// The data layout that a compile would give a module that has none.
pub fn target_layout(module: &impl DocumentVersion, llvm: Option<&Llvm>) -> Result<Option<String>, Cancelled> {
    let triple = module.read(|it| it.target("datalayout").is_none_or(str::is_empty).then(|| own_triple(it)))?;
    Ok(llvm.zip(triple).and_then(|(llvm, triple)| llvm.data_layout(triple)))
}
