//! Generates code with the target machine that `llc` would make, for what the C API has no way to ask for.
//!
//! `llc`'s options are defined in the library, and so is, from LLVM 18 on, a function that makes a machine from them.
//! Both are C++. A symbol spells out its function's parameters, so one that has changed is not found.

use std::ffi::{c_int, c_void};

use inkwell::context::Context;
use inkwell::llvm_sys::target_machine::LLVMTargetMachineRef;
use inkwell::targets::TargetMachine;

use super::{check, compile, library, target};
use crate::protocol::{Compiled, LlcRun, unsupported_target};

/// `llvm::codegen::RegisterCodeGenFlags::RegisterCodeGenFlags()`
const REGISTER_OPTIONS: &str = "_ZN4llvm7codegen20RegisterCodeGenFlagsC1Ev";
type RegisterOptions = unsafe extern "C" fn(this: *mut c_void);

/// `llvm::codegen::createTargetMachineForTriple(StringRef, CodeGenOptLevel)`
const CREATE_MACHINE: &str = "_ZN4llvm7codegen28createTargetMachineForTripleENS_9StringRefENS_15CodeGenOptLevelE";
type CreateMachine = unsafe extern "C" fn(triple: StringRef, level: c_int) -> ExpectedMachine;

#[repr(C)]
struct StringRef {
    data: *const u8,
    length: usize,
}

/// `llvm::Expected<std::unique_ptr<TargetMachine>>`, which is returned through memory as it has a destructor.
#[repr(C)]
struct ExpectedMachine {
    machine: LLVMTargetMachineRef,
    /// The lowest bit says that `machine` is an error instead.
    flags: u8,
    /// Makes this too large for C to return in registers.
    _padding: std::mem::MaybeUninit<[usize; 2]>,
}

/// There is no result if the library lacks the functions. The options stay set, so the worker is of no more use.
pub(super) fn generate_code(
    context: &Context,
    bitcode: &[u8],
    name: &str,
    run: &LlcRun,
) -> Option<(Compiled, Vec<u8>)> {
    let register_options = library::find::<RegisterOptions>(REGISTER_OPTIONS)?;
    let create_machine = library::find::<CreateMachine>(CREATE_MACHINE)?;
    let (compiled, code) = compile::with_reports(context, false, || {
        let module = check::parse(context, bitcode, name)?;
        target::initialize_backends();
        let mut empty_object = 0u8;
        // SAFETY: the class has no members, and its constructor only defines the options.
        unsafe { register_options((&raw mut empty_object).cast()) };
        for option in &run.machine_options {
            library::set_option(option);
        }

        let triple = StringRef { data: run.triple.as_ptr(), length: run.triple.len() };
        // SAFETY: LLVM copies the triple, and `CodeGenOptLevel` has the numbers of `-O`.
        let created = unsafe { create_machine(triple, run.level as c_int) };
        if created.flags & 1 != 0 {
            return Err(unsupported_target(&run.triple));
        }
        // SAFETY: the C API's handle is the pointer to the machine, which is ours to own.
        let machine = unsafe { TargetMachine::new(created.machine) };
        compile::write_code(&module, &machine, run.emit)
    });
    Some((compiled, code.unwrap_or_default()))
}
