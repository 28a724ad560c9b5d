//! Target machines.

use std::sync::Once;

use inkwell::OptimizationLevel;
use inkwell::targets::{CodeModel, RelocMode, TargetMachine, TargetTriple};

use super::library::find;
use crate::protocol::{Relocation, Target, TargetOptions, unsupported_target};

/// Each build has some of these.
const BACKENDS: &str = "AArch64 AMDGPU ARC ARM AVR BPF CSKY DirectX Hexagon Lanai LoongArch M68k Mips MSP430 NVPTX \
                        PowerPC RISCV Sparc SPIRV SystemZ VE WebAssembly X86 XCore Xtensa";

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

fn triple(options: &TargetOptions) -> TargetTriple {
    let triple = options.triple.as_deref().map_or_else(TargetMachine::get_default_triple, TargetTriple::create);
    TargetMachine::normalize_triple(&triple)
}

pub(super) fn machine(options: &TargetOptions, level: OptimizationLevel) -> Result<TargetMachine, String> {
    initialize_backends();
    let triple = triple(options);
    let unsupported = || unsupported_target(&triple.as_str().to_string_lossy());
    let target = inkwell::targets::Target::from_triple(&triple).map_err(|_| unsupported())?;
    let (mut cpu, mut features) =
        (options.cpu.clone().unwrap_or_default(), options.features.clone().unwrap_or_default());
    if cpu == "native" {
        cpu = TargetMachine::get_host_cpu_name().to_string();
        features = format!("{},{features}", TargetMachine::get_host_cpu_features().to_string_lossy());
    }
    let relocation = match options.relocation {
        Relocation::Pic => RelocMode::PIC,
        Relocation::Static => RelocMode::Static,
        Relocation::DynamicNoPic => RelocMode::DynamicNoPic,
    };
    target
        .create_target_machine(&triple, &cpu, &features, level, relocation, CodeModel::Default)
        .ok_or_else(unsupported)
}

pub(super) fn describe(options: &TargetOptions) -> Result<Target, String> {
    let layout = machine(options, OptimizationLevel::None)?.get_target_data().get_data_layout();
    let data_layout = layout.as_str().to_string_lossy().into_owned();
    Ok(Target { triple: triple(options).as_str().to_string_lossy().into_owned(), data_layout })
}
