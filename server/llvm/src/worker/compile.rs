//! Verifies, optimises and emits a module.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_void};

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::llvm_sys::LLVMDiagnosticSeverity;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::error::LLVMGetErrorMessage;
use inkwell::llvm_sys::prelude::LLVMDiagnosticInfoRef;
use inkwell::llvm_sys::transforms::pass_builder::LLVMRunPasses;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{FileType, TargetMachine};

use super::{check, constructors, inspect, target};
use crate::machine::{Machine, PROCESSOR_ATTRIBUTES};
use crate::protocol::{CompileOptions, Compiled, Emit, ForLlc, Optimization, Translated, Verdict};

thread_local! {
    /// What LLVM has reported during this job. It does so on the job's thread.
    static ERRORS: RefCell<Vec<String>> = RefCell::default();
    static WARNINGS: RefCell<Vec<String>> = RefCell::default();
}

/// Without a handler, an error during code generation exits the process.
extern "C" fn collect_report(diagnostic: LLVMDiagnosticInfoRef, _: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic, and the description is ours to free.
    unsafe {
        let reports = match LLVMGetDiagInfoSeverity(diagnostic) {
            LLVMDiagnosticSeverity::LLVMDSError => &ERRORS,
            LLVMDiagnosticSeverity::LLVMDSWarning => &WARNINGS,
            _ => return,
        };
        let description = LLVMGetDiagInfoDescription(diagnostic);
        let text = CStr::from_ptr(description).to_string_lossy().trim_end().to_owned();
        LLVMDisposeMessage(description);
        reports.with_borrow_mut(|reports| reports.push(text));
    }
}

pub(super) fn compile(
    context: &Context,
    text: Vec<u8>,
    name: &str,
    options: &CompileOptions,
    major: u32,
) -> (Translated, Vec<u8>) {
    let (findings, module) = match check::check(context, text, name) {
        (Verdict::Parsed(findings), Some(module)) if findings.errors.is_empty() => (findings, module),
        _ => return (Translated { compiled: Compiled::Invalid, rest: None }, Vec::new()),
    };
    let has_findings =
        !findings.all.is_empty() || findings.lacks_debug_version || !findings.unknown_intrinsics.is_empty();
    let (compiled, output) = with_reports(context, has_findings, || translate(context, &module, options, major));
    let (bytes, rest) = output.unwrap_or_default();
    (Translated { compiled, rest }, bytes)
}

/// Does some work on a module, and adds what LLVM reports meanwhile. An error leaves no output.
pub(super) fn with_reports<T>(
    context: &Context,
    has_findings: bool,
    work: impl FnOnce() -> Result<T, String>,
) -> (Compiled, Option<T>) {
    // SAFETY: the handler uses no context pointer.
    unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(collect_report), std::ptr::null_mut()) };
    let output = work();
    let (errors, warnings) = (ERRORS.take(), WARNINGS.take());
    match output {
        _ if !errors.is_empty() => (Compiled::Failed(errors), None),
        Ok(output) => (Compiled::Done { has_findings, warnings }, Some(output)),
        Err(reason) => (Compiled::Refused(reason), None),
    }
}

fn translate(
    context: &Context,
    module: &Module,
    options: &CompileOptions,
    major: u32,
) -> Result<(Vec<u8>, Option<ForLlc>), String> {
    let own = inspect::target(module);
    let mut chosen = target::choose(&options.target, &own);
    if options.emit.is_code() {
        chosen.prepare_for_code(&own)?;
    }
    let settings = target::Settings {
        level: Optimization::of_code_generation(options.optimization),
        relocation: options.target.relocation,
        abi: chosen.abi_for_c_api(major),
    };
    let machine = target::create(&chosen, &settings);
    let keeps_layout = !options.emit.is_code() && !module.get_data_layout().as_str().is_empty();
    if keeps_layout && !options.target.is_chosen() {
        // As with `opt`, passes do without a machine if the module names none that LLVM has.
        let machine = if own.triple.is_some() { machine.ok() } else { None };
        optimize(context, module, options, machine.as_ref(), major)?;
        return Ok((write_ir(module, options.emit), None));
    }
    let machine = machine?;
    module.set_triple(&machine.get_triple());
    if !keeps_layout {
        module.set_data_layout(&machine.get_target_data().get_data_layout());
    }
    if !options.keeps_processors {
        set_processor(context, module, &chosen);
    }
    optimize(context, module, options, Some(&machine), major)?;
    if !options.emit.is_code() {
        return Ok((write_ir(module, options.emit), None));
    }

    let contents = inspect::contents(module);
    if let Some(reason) = chosen.beyond_c_api(&contents, major) {
        let rest = ForLlc { reason, run: chosen.llc_run(options, &contents) };
        return Ok((write_ir(module, Emit::Bitcode), Some(rest)));
    }
    constructors::lower(module, chosen.triple());
    Ok((write_code(module, &machine, options.emit)?, None))
}

pub(super) fn write_code(module: &Module, machine: &TargetMachine, emit: Emit) -> Result<Vec<u8>, String> {
    machine.set_asm_verbosity(true);
    let kind = if emit == Emit::Object { FileType::Object } else { FileType::Assembly };
    let code = machine.write_to_memory_buffer(module, kind).map_err(|error| error.to_string())?;
    Ok(code.as_slice().to_vec())
}

fn write_ir(module: &Module, emit: Emit) -> Vec<u8> {
    match emit {
        Emit::Text => module.print_to_string().to_bytes().to_vec(),
        _ => module.write_bitcode_to_memory().as_slice().to_vec(),
    }
}

fn optimize(
    context: &Context,
    module: &Module,
    options: &CompileOptions,
    machine: Option<&TargetMachine>,
    major: u32,
) -> Result<(), String> {
    if let Some(level) = options.optimization {
        prefer_size(context, module, level.attributes());
        run_passes(module, &level.pipeline(major), machine, level)?;
    }
    if let Some(passes) = &options.passes {
        run_passes(module, passes, machine, options.optimization.unwrap_or(Optimization::O2))?;
    }
    Ok(())
}

/// With clang's choice of loop transformations for the level.
fn run_passes(
    module: &Module,
    pipeline: &str,
    machine: Option<&TargetMachine>,
    level: Optimization,
) -> Result<(), String> {
    let is_full = !matches!(level, Optimization::O0 | Optimization::O1);
    let options = PassBuilderOptions::create();
    options.set_loop_unrolling(is_full);
    options.set_loop_interleaving(is_full);
    options.set_loop_vectorization(is_full && level != Optimization::Oz);
    options.set_loop_slp_vectorization(is_full);
    let pipeline = CString::new(pipeline).map_err(|_| "a pipeline cannot hold a null character")?;
    let machine = machine.map_or(std::ptr::null_mut(), TargetMachine::as_mut_ptr);
    // SAFETY: all are live, and the machine may be null. The message is leaked, which is harmless in a worker.
    unsafe {
        let error = LLVMRunPasses(module.as_mut_ptr(), pipeline.as_ptr(), machine, options.as_mut_ptr());
        if error.is_null() {
            return Ok(());
        }
        Err(CStr::from_ptr(LLVMGetErrorMessage(error)).to_string_lossy().into_owned())
    }
}

/// A function's own processor and features take the place of the machine's, so the user's choice goes into them.
fn set_processor(context: &Context, module: &Module, machine: &Machine) {
    for function in module.get_functions() {
        for key in PROCESSOR_ATTRIBUTES {
            let Some(own) = function.get_string_attribute(AttributeLoc::Function, key) else { continue };
            let own = own.get_string_value().to_string_lossy();
            let value = machine.attribute(key, &own);
            if value == own {
                continue;
            }
            function.remove_string_attribute(AttributeLoc::Function, key);
            if !value.is_empty() {
                function.add_attribute(AttributeLoc::Function, context.create_string_attribute(key, &value));
            }
        }
    }
}

fn prefer_size(context: &Context, module: &Module, names: &[&str]) {
    for function in module.get_functions().filter(|function| !function.as_global_value().is_declaration()) {
        let has = |name| {
            function.get_enum_attribute(AttributeLoc::Function, Attribute::get_named_enum_kind_id(name)).is_some()
        };
        if has("optnone") || has("optdebug") {
            continue;
        }
        for name in names {
            let attribute = context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0);
            function.add_attribute(AttributeLoc::Function, attribute);
        }
    }
}
