//! Verifies, optimises and emits a module.

use std::ffi::{CStr, CString, c_void};
use std::sync::{Mutex, PoisonError};

use inkwell::OptimizationLevel;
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

use super::{check, constructors, target};
use crate::protocol::{CompileOptions, Compiled, Emit, Optimization, TargetOptions, Verdict, names_a_target};

/// What LLVM has reported during this job, and whether each is an error.
static REPORTS: Mutex<Vec<(bool, String)>> = Mutex::new(Vec::new());

/// Without a handler, an error during code generation exits the process.
extern "C" fn collect(diagnostic: LLVMDiagnosticInfoRef, _: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic, and the description is ours to free.
    unsafe {
        let is_error = match LLVMGetDiagInfoSeverity(diagnostic) {
            LLVMDiagnosticSeverity::LLVMDSError => true,
            LLVMDiagnosticSeverity::LLVMDSWarning => false,
            _ => return,
        };
        let description = LLVMGetDiagInfoDescription(diagnostic);
        let text = CStr::from_ptr(description).to_string_lossy().trim_end().to_owned();
        LLVMDisposeMessage(description);
        REPORTS.lock().unwrap_or_else(PoisonError::into_inner).push((is_error, text));
    }
}

pub(super) fn compile(
    context: &Context,
    text: Vec<u8>,
    name: &str,
    options: &CompileOptions,
    major: u32,
) -> (Compiled, Vec<u8>) {
    let (findings, module) = match check::check(context, text, name) {
        (Verdict::Parsed(findings), Some(module)) if findings.errors.is_empty() => (findings, module),
        _ => return (Compiled::Invalid, Vec::new()),
    };
    // SAFETY: the handler uses no context pointer.
    unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(collect), std::ptr::null_mut()) };
    let output = translate(context, &module, options, major);

    let reports = std::mem::take(&mut *REPORTS.lock().unwrap_or_else(PoisonError::into_inner));
    let texts =
        |errors: bool| reports.iter().filter(|report| report.0 == errors).map(|report| report.1.clone()).collect();
    let has_findings =
        !findings.all.is_empty() || findings.lacks_debug_version || !findings.unknown_intrinsics.is_empty();
    match output {
        _ if reports.iter().any(|report| report.0) => (Compiled::Failed(texts(true)), Vec::new()),
        Ok(bytes) => (Compiled::Done { has_findings, warnings: texts(false) }, bytes),
        Err(reason) => (Compiled::Refused(reason), Vec::new()),
    }
}

fn translate(context: &Context, module: &Module, options: &CompileOptions, major: u32) -> Result<Vec<u8>, String> {
    use OptimizationLevel as Level;
    let levels = [Level::None, Level::Less, Level::Default, Level::Aggressive];
    let own_triple = module.get_triple().as_str().to_string_lossy().into_owned();
    let triple = options.target.triple.clone().or(Some(own_triple).filter(|triple| names_a_target(triple)));
    let target = TargetOptions { triple, ..options.target.clone() };
    let machine = target::machine(&target, levels[Optimization::of_code_generation(options.optimization)]);
    let keeps_layout = !options.emit.is_code() && !module.get_data_layout().as_str().is_empty();
    if keeps_layout && !options.target.is_chosen() {
        // As with `opt`, passes do without a machine if the module names none that LLVM has.
        let machine = if target.triple.is_some() { machine.ok() } else { None };
        optimize(context, module, options, machine.as_ref(), major)?;
        return Ok(write_ir(module, options.emit));
    }
    let machine = machine?;
    module.set_triple(&machine.get_triple());
    if !keeps_layout {
        module.set_data_layout(&machine.get_target_data().get_data_layout());
    }
    add_features(context, module, &machine.get_feature_string().to_string_lossy());
    optimize(context, module, options, Some(&machine), major)?;
    let kind = match options.emit {
        Emit::Text | Emit::Bitcode => return Ok(write_ir(module, options.emit)),
        Emit::Assembly => FileType::Assembly,
        Emit::Object => FileType::Object,
    };
    constructors::lower(module, &machine.get_triple().as_str().to_string_lossy());
    machine.set_asm_verbosity(true);
    machine
        .write_to_memory_buffer(module, kind)
        .map(|buffer| buffer.as_slice().to_vec())
        .map_err(|error| error.to_string())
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

/// A function's own features take the place of the machine's, so the chosen ones are added to them, as `llc` does.
fn add_features(context: &Context, module: &Module, features: &str) {
    const KEY: &str = "target-features";
    for function in module.get_functions().filter(|_| !features.is_empty()) {
        if let Some(own) = function.get_string_attribute(AttributeLoc::Function, KEY) {
            let all = format!("{},{features}", own.get_string_value().to_string_lossy());
            function.add_attribute(AttributeLoc::Function, context.create_string_attribute(KEY, all.trim_matches(',')));
        }
    }
}

fn prefer_size(context: &Context, module: &Module, names: &[&str]) {
    for function in module.get_functions().filter(|function| !function.as_global_value().is_declaration()) {
        let has = |name| {
            function.get_enum_attribute(AttributeLoc::Function, Attribute::get_named_enum_kind_id(name)).is_some()
        };
        for name in names.iter().filter(|_| !has("optnone") && !has("optdebug")) {
            let attribute = context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0);
            function.add_attribute(AttributeLoc::Function, attribute);
        }
    }
}
