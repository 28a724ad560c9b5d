//! Runs a build for the command line, and prints what is wrong with it.

use anyhow::{Context, Result};
use ll_analysis::{Code, Diagnostic, PlacedItem, Snapshot};
use ll_driver::build::{Built, Request, build};
use ll_driver::{Scope, alongside, diagnose, own_diagnostics};
use ll_llvm::{CompileOptions, Control, Llvm, Optimization};
use ll_transform::excerpt::Marks;

use super::report::{self, Format};

pub struct Builder<'a> {
    pub llvm: &'a Llvm,
    /// What messages call the file.
    pub name: &'a str,
    pub allowed: &'a [Code],
}

impl Builder<'_> {
    /// Compiles a module or one of its functions. There is no result if the text has an error.
    pub fn text(
        &self,
        module: &Snapshot,
        function: Option<PlacedItem>,
        options: CompileOptions,
    ) -> Result<Option<Vec<u8>>> {
        self.request(Request::new(module, self.name, function, options), module, function)
    }

    pub fn marked(&self, module: &Snapshot, options: CompileOptions, marks: &Marks) -> Result<Option<Vec<u8>>> {
        self.request(Request::with_line_marks(module, self.name, options, marks), module, None)
    }

    /// As for a C compiler, `-g` alone means the plainest code, in which every line has its own instructions.
    pub fn for_debugger(&self, module: &Snapshot, mut options: CompileOptions) -> Result<Option<Vec<u8>>> {
        options.optimization.get_or_insert(Optimization::O0);
        let mut target = options.target.clone();
        target.triple = target.triple.or(ll_driver::own_triple(module));
        let layout = self.llvm.target(&target, Control::FOREGROUND)?.map_err(anyhow::Error::msg)?.data_layout;
        // A target with its stack in another address space gets only the lines.
        let variables = Some(layout.as_str()).filter(|layout| !layout.contains("-A"));
        let folder = std::env::current_dir()?.display().to_string();
        self.marked(module, options, &Marks { file: self.name, folder: &folder, sanitizer: None, variables })
    }

    fn request(&self, request: Request, module: &Snapshot, function: Option<PlacedItem>) -> Result<Option<Vec<u8>>> {
        let (copy, llvm) = (module.clone(), self.llvm);
        let compile = move || build(request, &copy, llvm, Control::FOREGROUND);
        let (built, own) = alongside(compile, || own_diagnostics(module, function.as_ref()));
        self.print(built, own, module)
    }

    pub fn bitcode(&self, bitcode: Vec<u8>, options: CompileOptions) -> Result<Option<Vec<u8>>> {
        let (module, built) = ll_driver::build::build_bitcode(self.name, bitcode.into(), options, self.llvm)?;
        self.print(built, Vec::new(), &module)
    }

    fn print(
        &self,
        built: ll_driver::Result<Built>,
        own: Vec<Diagnostic>,
        module: &Snapshot,
    ) -> Result<Option<Vec<u8>>> {
        let Builder { llvm, name, allowed } = *self;
        let (mut diagnostics, bytes) = match built.with_context(|| format!("cannot compile `{name}`"))? {
            Built::Done { bytes, warnings, has_findings } => {
                warnings.iter().try_for_each(|warning| report::write_to_stderr(&report::warning(warning)))?;
                let mut diagnostics =
                    if has_findings { diagnose(module, Scope::Module, Some(llvm), Control::FOREGROUND)? } else { own };
                diagnostics.retain(|diagnostic| !diagnostic.is_error());
                (diagnostics, Some(bytes))
            }
            Built::Invalid(diagnostics) | Built::CodegenFailed(diagnostics) => (diagnostics, None),
        };
        module.drop_allowed(&mut diagnostics, allowed);
        report::write_to_stderr(&report::diagnostics(name, module, &diagnostics, Format::Human))?;
        Ok(bytes)
    }
}
