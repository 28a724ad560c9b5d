//! Target machines.

use std::ffi::CString;
use std::sync::Once;

use inkwell::llvm_sys::target_machine::*;
use inkwell::targets::{TargetMachine, TargetTriple};

use super::library::find;
use crate::machine::{Machine, ModuleTarget};
use crate::protocol::{Relocation, Target, TargetOptions, unsupported_target};

/// Each build has some of these.
const BACKENDS: &str = "AArch64 AMDGPU ARC ARM AVR BPF CSKY DirectX Hexagon Lanai LoongArch M68k Mips MSP430 NVPTX \
                        PowerPC RISCV Sparc SPIRV SystemZ VE WebAssembly X86 XCore Xtensa";

/// By the value of the module flag "Code Model".
const CODE_MODELS: [LLVMCodeModel; 5] = [
    LLVMCodeModel::LLVMCodeModelTiny,
    LLVMCodeModel::LLVMCodeModelSmall,
    LLVMCodeModel::LLVMCodeModelKernel,
    LLVMCodeModel::LLVMCodeModelMedium,
    LLVMCodeModel::LLVMCodeModelLarge,
];

pub(super) fn initialize_backends() {
    static READY: Once = Once::new();
    READY.call_once(|| {
        for backend in BACKENDS.split_whitespace() {
            for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"] {
                if let Some(initialize) = find::<unsafe extern "C" fn()>(&format!("LLVMInitialize{backend}{part}")) {
                    // SAFETY: these functions take and return nothing.
                    unsafe { initialize() };
                }
            }
        }
    });
}

pub(super) fn all() -> impl Iterator<Item = inkwell::targets::Target> {
    initialize_backends();
    std::iter::successors(inkwell::targets::Target::get_first(), inkwell::targets::Target::get_next)
}

/// The machine for the user's options and a module.
pub(super) fn choose(options: &TargetOptions, module: &ModuleTarget) -> Machine {
    let triple = options.triple.as_deref().or(module.triple.as_deref());
    let triple =
        TargetMachine::normalize_triple(&triple.map_or_else(TargetMachine::get_default_triple, TargetTriple::create));
    let mut options = options.clone();
    if options.cpu.as_deref() == Some("native") {
        let (cpu, features) = (TargetMachine::get_host_cpu_name(), TargetMachine::get_host_cpu_features());
        options = options.on_host(&cpu.to_string_lossy(), &features.to_string_lossy());
    }
    Machine::new(&triple.as_str().to_string_lossy(), &options, module)
}

/// How a [`Machine`] is to generate code.
#[derive(Default)]
pub(super) struct Settings<'a> {
    /// The number of `llc`'s `-O`.
    pub level: usize,
    pub relocation: Relocation,
    pub abi: Option<&'a str>,
}

pub(super) fn create(machine: &Machine, settings: &Settings) -> Result<TargetMachine, String> {
    initialize_backends();
    let unsupported = || unsupported_target(machine.triple());
    let triple = TargetTriple::create(machine.triple());
    let target = inkwell::targets::Target::from_triple(&triple).map_err(|_| unsupported())?.as_mut_ptr();
    let text = |text: &str| CString::new(text).map_err(|_| format!("`{}` holds a null character", text.escape_debug()));
    let (cpu, features) = (text(machine.cpu())?, text(&machine.features())?);
    let level = match settings.level {
        0 => LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
        1 => LLVMCodeGenOptLevel::LLVMCodeGenLevelLess,
        2 => LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
        _ => LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
    };
    let relocation = match settings.relocation {
        Relocation::Pic => LLVMRelocMode::LLVMRelocPIC,
        Relocation::Static => LLVMRelocMode::LLVMRelocStatic,
        Relocation::DynamicNoPic => LLVMRelocMode::LLVMRelocDynamicNoPic,
    };
    let model = machine.code_model().map_or(LLVMCodeModel::LLVMCodeModelDefault, |model| CODE_MODELS[model]);
    let abi = settings.abi.map(text).transpose()?;
    // SAFETY: LLVM copies the strings, and the machine is ours to own.
    unsafe {
        let created = match abi {
            None => LLVMCreateTargetMachine(
                target,
                triple.as_ptr(),
                cpu.as_ptr(),
                features.as_ptr(),
                level,
                relocation,
                model,
            ),
            // Old versions lack these functions, and are never given an ABI.
            Some(abi) => {
                let options = LLVMCreateTargetMachineOptions();
                LLVMTargetMachineOptionsSetABI(options, abi.as_ptr());
                LLVMTargetMachineOptionsSetCPU(options, cpu.as_ptr());
                LLVMTargetMachineOptionsSetFeatures(options, features.as_ptr());
                LLVMTargetMachineOptionsSetCodeGenOptLevel(options, level);
                LLVMTargetMachineOptionsSetRelocMode(options, relocation);
                LLVMTargetMachineOptionsSetCodeModel(options, model);
                let created = LLVMCreateTargetMachineWithOptions(target, triple.as_ptr(), options);
                LLVMDisposeTargetMachineOptions(options);
                created
            }
        };
        if created.is_null() { Err(unsupported()) } else { Ok(TargetMachine::new(created)) }
    }
}

pub(super) fn describe(options: &TargetOptions) -> Result<Target, String> {
    let machine = choose(options, &ModuleTarget::default());
    let settings = Settings { relocation: options.relocation, ..Settings::default() };
    let layout = create(&machine, &settings)?.get_target_data().get_data_layout();
    Ok(Target { triple: machine.triple().to_owned(), data_layout: layout.as_str().to_string_lossy().into_owned() })
}
