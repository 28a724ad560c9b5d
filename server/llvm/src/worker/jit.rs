//! Loads an object file into this process with LLVM's JIT linker, and calls its `main`. The process then belongs to
//! the program: its streams, signals and exit status are the program's own.
//!
//! This does none of the work of a C runtime. The caller passes only a program that needs none.

use std::convert::Infallible;
use std::ffi::{CStr, CString, OsString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr;

use inkwell::llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use inkwell::llvm_sys::error::{LLVMErrorRef, LLVMGetErrorMessage};
use inkwell::llvm_sys::orc2::lljit::*;
use inkwell::llvm_sys::orc2::*;
use inkwell::llvm_sys::prelude::LLVMMemoryBufferRef;

use super::{library, target};
pub use crate::launch::Program;
pub use crate::launch::interrupts::DeferredInterrupts;
pub use crate::launch::link::LinkError;
pub use crate::launch::watcher;

/// The first argument of a process that may turn into a program.
pub const ARGUMENT: &str = "--llvm-jit";

/// Symbols are looked up in these, and not in the whole process, which has another `malloc`.
const LIBRARIES: [&CStr; 2] = [c"libc.so.6", c"libm.so.6"];

type Main = unsafe extern "C" fn(c_int, *const *const c_char, *const *const c_char) -> c_int;
type AddObject = unsafe extern "C" fn(LLVMOrcLLJITRef, LLVMOrcJITDylibRef, LLVMMemoryBufferRef) -> LLVMErrorRef;
type SearchLibrary = unsafe extern "C" fn(
    *mut LLVMOrcDefinitionGeneratorRef,
    *const c_char,
    c_char,
    LLVMOrcSymbolPredicate,
    *mut c_void,
) -> LLVMErrorRef;

/// It lives as long as the process.
pub struct Jit(LLVMOrcLLJITRef);

impl Jit {
    pub fn start(library: &Path) -> Result<Jit, String> {
        // Without a reporter, LLVM prints why a lookup has failed.
        extern "C" fn discard(_: *mut c_void, error: LLVMErrorRef) {
            _ = checked(error);
        }
        library::load(library.as_os_str())?;
        target::initialize_backends();
        let search_library: SearchLibrary = function("LLVMOrcCreateDynamicLibrarySearchGeneratorForPath")?;
        let mut jit = ptr::null_mut();
        // SAFETY: each handle is used only after LLVM has made it.
        unsafe {
            checked(LLVMOrcCreateLLJIT(&mut jit, ptr::null_mut()))?;
            LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit), discard, ptr::null_mut());
            for name in LIBRARIES {
                let (mut generator, prefix) = (ptr::null_mut(), LLVMOrcLLJITGetGlobalPrefix(jit));
                checked(search_library(&mut generator, name.as_ptr(), prefix, None, ptr::null_mut()))?;
                LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit), generator);
            }
        }
        Ok(Jit(jit))
    }

    pub fn load(&self, program: &Program) -> Result<(), String> {
        let add_object: AddObject = function("LLVMOrcLLJITAddObjectFile")?;
        for object in program.objects.iter().map(Vec::as_slice).chain(program.watcher) {
            // SAFETY: the JIT takes the buffer.
            unsafe {
                let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
                    object.as_ptr().cast(),
                    object.len(),
                    c"program".as_ptr(),
                );
                checked(add_object(self.0, LLVMOrcLLJITGetMainJITDylib(self.0), buffer))?;
            }
        }
        Ok(())
    }

    /// Links the object that has the symbol, if that is not done yet.
    pub fn address_of(&self, symbol: &str) -> Result<u64, String> {
        let (symbol, mut address) = (CString::new(symbol).unwrap_or_default(), 0);
        // SAFETY: the JIT is live.
        checked(unsafe { LLVMOrcLLJITLookup(self.0, &mut address, symbol.as_ptr()) }).map(|()| address)
    }

    /// Returns only if the loaded program cannot be linked, and then none of it has run.
    pub fn run(&self, program: &Program, before: impl FnOnce()) -> Result<Infallible, String> {
        let main = self.address_of("main")?;
        let watch = program.watcher.map(|_| self.address_of("ll_analyzer_watch")).transpose()?;
        let argv = c_strings(std::iter::once(&program.name).chain(&program.arguments));
        before();
        // SAFETY: none can be given for the user's program, which is what this process is for.
        unsafe {
            let environment = reset_process();
            if let Some(watch) = watch {
                std::mem::transmute::<usize, extern "C" fn()>(watch as usize)();
            }
            let main = std::mem::transmute::<usize, Main>(main as usize);
            let status = main(argv.len() as c_int - 1, argv.as_ptr(), environment);
            libc::exit(if program.has_status { status } else { 0 })
        }
    }
}

/// Undoes what Rust's runtime and LLVM have left behind, and returns the environment.
#[cfg(target_os = "linux")]
unsafe fn reset_process() -> *const *const c_char {
    unsafe extern "C" {
        static environ: *const *const c_char;
    }
    // SAFETY: this is the only thread.
    unsafe {
        // Rust ignores the first, and catches the others to report a stack overflow in its own words.
        for signal in [libc::SIGPIPE, libc::SIGSEGV, libc::SIGBUS] {
            libc::signal(signal, libc::SIG_DFL);
        }
        *libc::__errno_location() = 0;
        environ
    }
}

/// Other systems do not have [`LIBRARIES`], so no program gets here.
#[cfg(not(target_os = "linux"))]
unsafe fn reset_process() -> *const *const c_char {
    ptr::null()
}

/// With a null pointer after the last. They are never freed.
fn c_strings<'a>(strings: impl Iterator<Item = &'a OsString>) -> Vec<*const c_char> {
    let leak = |string: &OsString| CString::new(string.as_encoded_bytes()).unwrap_or_default().into_raw().cast_const();
    strings.map(leak).chain([ptr::null()]).collect()
}

/// A forwarder would end the process if the library lacks the function, where the program can still be linked.
fn function<F: Copy>(name: &str) -> Result<F, String> {
    library::find(name).ok_or_else(|| format!("this LLVM has no function {name}"))
}

fn checked(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: the error is live, and this takes it.
    Err(unsafe { CStr::from_ptr(LLVMGetErrorMessage(error)) }.to_string_lossy().into_owned())
}
