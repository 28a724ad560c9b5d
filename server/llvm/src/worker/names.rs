//! Prints the names that LLVM takes for an option to stderr, as its tools print them.

use std::ffi::c_void;

use super::library::find;
use super::target;
use crate::protocol::{Names, TargetOptions};

pub(super) fn print(names: &Names) {
    match names {
        Names::Targets => {
            eprintln!("Registered Targets:");
            target::all().for_each(|target| eprintln!("  {}", target.get_name().to_string_lossy()));
        }
        // This prints both lists, once in a process.
        Names::Processors(triple) | Names::Features(triple) => {
            let options = TargetOptions { triple: triple.clone(), cpu: Some("help".to_owned()), ..Default::default() };
            _ = target::describe(&options);
        }
        Names::Passes => _ = print_passes(),
    }
}

/// The C API has no list of passes, so this calls `PassBuilder::printPassNames(errs())` by its mangled name.
fn print_passes() -> Option<()> {
    let stderr = find::<unsafe extern "C" fn() -> *mut c_void>("_ZN4llvm4errsEv")?;
    let print = "_ZN4llvm11PassBuilder14printPassNamesERNS_11raw_ostreamE";
    let print = find::<unsafe extern "C" fn(*mut c_void, *mut c_void)>(print)?;
    // SAFETY: the method does not read its `this`, so the stream goes in both places, in case it is static. If a later
    // version does, only this worker is lost.
    unsafe { print(stderr(), stderr()) };
    Some(())
}
