//! Parses and verifies a module, to the same verdict as `llvm-as`.

use std::mem::ManuallyDrop;

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;

use super::{inspect, library};
use crate::protocol::{Findings, Verdict, without_lone_returns};

const CURRENT_DEBUG_VERSION: u64 = 3;

/// Left alone, the parser verifies a module that has debug info, and aborts if it is invalid. Versions without this
/// option do so anyway, and the supervisor reads their stderr.
pub(super) fn configure(major: u32) {
    if major >= 17 {
        library::set_option("-disable-auto-upgrade-debug-info");
    }
}

/// The module belongs to the context, and is freed with it.
pub(super) type Parsed<'a> = ManuallyDrop<Module<'a>>;

pub(super) fn parse<'a>(context: &'a Context, text: &[u8], name: &str) -> Result<Parsed<'a>, String> {
    // The constructor that does not copy lets LLVM's lexer read past the end.
    let buffer = MemoryBuffer::create_from_memory_range_copy(text, name);
    context.create_module_from_ir(buffer).map(ManuallyDrop::new).map_err(|error| error.to_string_lossy().into_owned())
}

/// Leaves the module as LLVM's tools would go on with it: without its debug info, if that is broken.
pub(super) fn check<'a>(context: &'a Context, text: Vec<u8>, name: &str) -> (Verdict, Option<Parsed<'a>>) {
    let module = match parse(context, &text, name) {
        Ok(module) => module,
        Err(error) => return (parse_error(&text, name, &error), None),
    };
    drop(text);
    let verify = || module.verify().err().map_or_else(String::new, |output| output.to_string_lossy().into_owned());
    let has_debug_version = inspect::integer_flag(&module, "Debug Info Version") == Some(CURRENT_DEBUG_VERSION);
    let lacks_debug_version = !has_debug_version && module.strip_debug_info();
    let all = verify();
    let errors = if has_debug_version && !all.is_empty() {
        // Its result does not count the debug records that it has removed.
        module.strip_debug_info();
        verify()
    } else {
        all.clone()
    };
    let unknown = module.get_functions().filter(|function| function.get_intrinsic_id() == 0);
    let names = unknown.map(|function| function.get_name().to_string_lossy().into_owned());
    let unknown_intrinsics = names.filter(|name| name.starts_with("llvm.")).collect();
    (
        Verdict::Parsed(Findings { all, errors, has_debug_version, lacks_debug_version, unknown_intrinsics }),
        Some(module),
    )
}

fn parse_error(text: &[u8], name: &str, error: &str) -> Verdict {
    let again = without_lone_returns(text).and_then(|text| Some((parse(&Context::create(), &text, name).err()?, text)));
    match again {
        Some((error, text)) => Verdict::of_parse_error(&text, name, &error),
        None => Verdict::of_parse_error(text, name, error),
    }
}

/// Bitcode as text. It is not verified, so that a check of the text can say what is wrong with it.
pub(super) fn disassemble(context: &Context, bitcode: &[u8], name: &str) -> Result<Vec<u8>, String> {
    match parse(context, bitcode, name) {
        Ok(module) => Ok(module.print_to_string().to_bytes().to_vec()),
        Err(error) => Err(error.split_once("error: ").map_or(&*error, |(_, message)| message).trim().to_owned()),
    }
}
