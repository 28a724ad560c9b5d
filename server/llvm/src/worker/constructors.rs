//! Global constructors on ELF.
//!
//! Through the C API, LLVM emits them to `.ctors`, which lld silently does not run. `llc` and clang use
//! `.init_array`, so the lists are turned into globals in those sections before code generation.

use std::ffi::{CStr, CString};

use inkwell::llvm_sys::LLVMLinkage;
use inkwell::llvm_sys::comdat::{LLVMGetComdat, LLVMSetComdat};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};
use inkwell::module::Module;

const DEFAULT_PRIORITY: u64 = 65535;

/// Parts of the triples whose objects are not ELF, or whose backends lower the lists in their own way.
const OTHER_TARGETS: &[&str] = &[
    "apple", "darwin", "macho", "windows", "uefi", "wasm", "aix", "zos", "nvptx", "amdgcn", "r600", "spirv", "dxil",
    "avr", "bpf", "xcore",
];

pub(super) fn lower(module: &Module, triple: &str) {
    if triple.ends_with("-elf")
        || !triple.split('-').any(|part| OTHER_TARGETS.iter().any(|other| part.starts_with(other)))
    {
        // SAFETY: the module is verified, so each list is an array of `{ i32, ptr, ptr }`.
        unsafe {
            lower_list(module.as_mut_ptr(), c"llvm.global_ctors", ".init_array");
            lower_list(module.as_mut_ptr(), c"llvm.global_dtors", ".fini_array");
        }
    }
}

unsafe fn lower_list(module: LLVMModuleRef, name: &CStr, section: &str) {
    // SAFETY: the caller vouches for the list's shape.
    unsafe {
        for Entry { priority, function, key } in take_list(module, name) {
            let section =
                if priority >= DEFAULT_PRIORITY { section.to_owned() } else { format!("{section}.{priority}") };
            let slot = LLVMAddGlobal(module, LLVMTypeOf(function), c"".as_ptr());
            LLVMSetInitializer(slot, function);
            LLVMSetLinkage(slot, LLVMLinkage::LLVMPrivateLinkage);
            LLVMSetSection(slot, CString::new(section).unwrap_or_default().as_ptr());
            key.inspect(|&key| LLVMSetComdat(slot, LLVMGetComdat(key)));
        }
    }
}

pub(super) struct Entry {
    pub priority: u64,
    pub function: LLVMValueRef,
    /// The global that the function initialises.
    key: Option<LLVMValueRef>,
}

/// Removes a list from a verified module, and returns the entries that are to run.
pub(super) unsafe fn take_list(module: LLVMModuleRef, name: &CStr) -> Vec<Entry> {
    let mut entries = Vec::new();
    // SAFETY: the caller vouches for the list's shape; a zero list or entry has no operands.
    unsafe {
        let list = LLVMGetNamedGlobal(module, name.as_ptr());
        if list.is_null() || LLVMIsDeclaration(list) != 0 {
            return entries;
        }
        let array = LLVMGetInitializer(list);
        for entry in (0..LLVMGetNumOperands(array) as u32).map(|index| LLVMGetOperand(array, index)) {
            // A null function ends the list.
            if LLVMGetNumOperands(entry) < 3 || LLVMIsNull(LLVMGetOperand(entry, 1)) != 0 {
                break;
            }
            let [priority, function, key] = [0, 1, 2].map(|index| LLVMGetOperand(entry, index));
            let key = Some(without_casts(key)).filter(|&key| !LLVMIsAGlobalObject(key).is_null());
            // Whoever defines the key also initialises it.
            let is_elsewhere =
                |key| LLVMIsDeclaration(key) != 0 || LLVMGetLinkage(key) == LLVMLinkage::LLVMAvailableExternallyLinkage;
            if !LLVMIsAConstantInt(priority).is_null() && !key.is_some_and(is_elsewhere) {
                entries.push(Entry { priority: LLVMConstIntGetZExtValue(priority), function, key });
            }
        }
        LLVMDeleteGlobal(list);
    }
    entries
}

/// With typed pointers, a key is cast to `i8*`.
unsafe fn without_casts(mut value: LLVMValueRef) -> LLVMValueRef {
    // SAFETY: a constant expression has an operand.
    unsafe {
        while !LLVMIsAConstantExpr(value).is_null() {
            value = LLVMGetOperand(value, 0);
        }
    }
    value
}
