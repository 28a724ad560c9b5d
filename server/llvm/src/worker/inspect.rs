//! Reads what a module asks of its target machine.

use std::ptr;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::module::Module;

use crate::machine::{Contents, ModuleTarget};
use crate::protocol::names_a_target;

pub(super) fn target(module: &Module) -> ModuleTarget {
    let triple = module.get_triple().as_str().to_string_lossy().into_owned();
    // SAFETY: the value is the module's.
    let abi = flag(module, "target-abi").and_then(|value| unsafe { string(value) });
    ModuleTarget {
        triple: names_a_target(&triple).then_some(triple),
        abi: abi.filter(|abi| !abi.is_empty()),
        code_model: integer_flag(module, "Code Model"),
    }
}

pub(super) fn contents(module: &Module) -> Contents {
    let mut contents = Contents::default();
    for global in module.get_globals() {
        contents.has_variables |= !global.is_declaration();
        contents.has_thread_locals |= global.is_thread_local();
    }
    for name in [c"llvm.global_ctors", c"llvm.global_dtors"] {
        // SAFETY: the list is tested before it is read, and the operands of an array are its entries.
        unsafe {
            let list = LLVMGetNamedGlobal(module.as_mut_ptr(), name.as_ptr());
            if !list.is_null() && LLVMIsDeclaration(list) == 0 {
                contents.constructors += LLVMGetNumOperands(LLVMGetInitializer(list)) as usize;
            }
        }
    }
    for function in module.get_functions().filter(|function| function.has_personality_function()) {
        for block in function.get_basic_block_iter() {
            // SAFETY: a block of a verified module has a terminator, which ends the phis.
            unsafe {
                let mut first = LLVMGetFirstInstruction(block.as_mut_ptr());
                while !LLVMIsAPHINode(first).is_null() {
                    first = LLVMGetNextInstruction(first);
                }
                contents.has_landing_pads |= !LLVMIsALandingPadInst(first).is_null();
                contents.has_funclets |= !LLVMIsAFuncletPadInst(first).is_null();
            }
        }
    }
    contents
}

pub(super) fn integer_flag(module: &Module, key: &str) -> Option<u64> {
    let value = flag(module, key)?;
    // SAFETY: the value is tested before it is read.
    unsafe { if LLVMIsAConstantInt(value).is_null() { None } else { Some(LLVMConstIntGetZExtValue(value)) } }
}

/// The C API's own accessor crashes on module flags that are malformed.
fn flag(module: &Module, key: &str) -> Option<LLVMValueRef> {
    let (module, name) = (module.as_mut_ptr(), c"llvm.module.flags".as_ptr());
    // SAFETY: each list has room for the count that LLVM gave, and each operand is tested before it is read.
    unsafe {
        let mut flags = vec![ptr::null_mut(); LLVMGetNamedMetadataNumOperands(module, name) as usize];
        LLVMGetNamedMetadataOperands(module, name, flags.as_mut_ptr());
        for flag in flags.into_iter().filter(|&flag| LLVMGetMDNodeNumOperands(flag) == 3) {
            let mut operands: [LLVMValueRef; 3] = [ptr::null_mut(); 3];
            LLVMGetMDNodeOperands(flag, operands.as_mut_ptr());
            let [_, name, value] = operands;
            if !name.is_null() && !value.is_null() && string(name).as_deref() == Some(key) {
                return Some(value);
            }
        }
    }
    None
}

unsafe fn string(metadata: LLVMValueRef) -> Option<String> {
    let mut length = 0;
    // SAFETY: the caller passes a live value, and LLVM gives null for one that is no string.
    unsafe {
        let text = LLVMGetMDString(metadata, &mut length);
        if text.is_null() {
            return None;
        }
        Some(String::from_utf8_lossy(std::slice::from_raw_parts(text.cast(), length as usize)).into_owned())
    }
}
