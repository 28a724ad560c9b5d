//! What the loaded LLVM knows of intrinsics. We ship no copy of its tables.

use inkwell::context::Context;
use inkwell::intrinsics::Intrinsic;
use inkwell::llvm_sys::core::{LLVMIntrinsicGetName, LLVMLookupIntrinsicID};
use inkwell::values::AnyValue;

use super::check;
use crate::protocol::Declaration;

/// The C API does not tell how many there are. They are sorted by target and then by name, and this is the last.
const LAST: &str = "llvm.xcore.zext";

pub(super) fn names() -> Vec<String> {
    // SAFETY: every id up to the last is valid, and names are static.
    unsafe {
        let name = |id| {
            let mut length = 0;
            let name = LLVMIntrinsicGetName(id, &mut length);
            String::from_utf8_lossy(std::slice::from_raw_parts(name.cast(), length)).into_owned()
        };
        (1..=LLVMLookupIntrinsicID(LAST.as_ptr().cast(), LAST.len())).map(name).collect()
    }
}

pub(super) fn declaration(context: &Context, text: Vec<u8>, name: &str) -> Option<Declaration> {
    let intrinsic = Intrinsic::find(name)?;
    // The parser gives an overloaded intrinsic the suffixes that its types call for.
    let module = check::parse(context, if intrinsic.is_overloaded() { &text } else { b"" }, "ir").ok()?;
    let function = if intrinsic.is_overloaded() {
        module.verify().ok()?;
        module.get_first_function()?
    } else {
        intrinsic.get_declaration(&module, &[])?
    };
    Declaration::from_printed(&function.print_to_string().to_string())
}
