//! `ll-analyzer compile --emit exe`

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ll_driver::program::{Runnable, needs};
use ll_llvm::worker::jit::Program;
use ll_llvm::{CompileOptions, Control};

use super::Status;
use super::build::Builder;
use super::linking::{self, Text};
use crate::bitcode::Input;
use crate::files;
use crate::output::check_output;
use crate::project::Project;

pub struct Executable<'a> {
    pub files: &'a [PathBuf],
    pub linked: &'a [OsString],
    pub options: CompileOptions,
    pub debug: bool,
    pub project: &'a Project,
}

impl Executable<'_> {
    pub fn write(self, output: &Path, choice: Option<&str>) -> Result<Status> {
        ensure!(!files::is_standard_stream(output), "an executable needs a file: name one with `-o`");
        let inputs =
            self.files.iter().map(PathBuf::as_path).chain(self.linked.iter().map(Path::new).filter(|it| it.is_file()));
        inputs.into_iter().try_for_each(|input| check_output(Some(input), output))?;
        let llvm = self.project.start_llvm(choice)?.context("`compile` needs an LLVM, and `none` is chosen")?;
        let mut program = Program { linked: linking::options(self.linked)?, has_status: true, ..Program::default() };
        let mut modules = Vec::new();
        for path in self.files {
            let (name, text) = Input::read(path)?.into_text(Some(&llvm), Control::FOREGROUND)?;
            let Runnable { module, has_status, .. } = Runnable::new(&name, text.clone(), &llvm, false)?;
            let (builder, options) =
                (Builder { llvm: &llvm, name: &name, allowed: &self.project.allow }, self.options.clone());
            let object =
                if self.debug { builder.for_debugger(&module, options) } else { builder.text(&module, None, options) };
            let Some(object) = object? else { return Ok(Status::HasErrors) };
            program.has_status &= has_status != Some(false);
            program.imports.extend(needs::of(&object).imports);
            program.objects.push(object);
            modules.push(Text { name, text });
        }
        let linked = program.link().map_err(|error| linking::failure(error, &modules, "it is an executable"));
        files::write_atomically(output, &linked.with_context(|| format!("cannot link `{}`", output.display()))?)?;
        make_executable(output).with_context(|| format!("cannot make `{}` executable", output.display()))?;
        Ok(Status::Success)
    }
}

/// Whoever may read the file may run it.
#[cfg(unix)]
fn make_executable(path: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let (metadata, all_may_read) = (path.metadata()?, 0o444);
    let mode = metadata.permissions().mode();
    if metadata.is_file() {
        std::fs::set_permissions(path, PermissionsExt::from_mode(mode | (mode & all_may_read) >> 2))
    } else {
        Ok(())
    }
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> std::io::Result<()> {
    Ok(())
}
