//! Runs a module's `main` in this process, which then belongs to the program: its streams, signals and exit status are
//! the program's own.

use std::ffi::{CStr, CString, OsString, c_char, c_int, c_void};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use inkwell::context::Context;
use inkwell::llvm_sys::LLVMLinkage;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::error::{LLVMErrorRef, LLVMGetErrorMessage};
use inkwell::llvm_sys::orc2::lljit::*;
use inkwell::llvm_sys::orc2::*;
use inkwell::llvm_sys::prelude::LLVMModuleRef;
use inkwell::llvm_sys::support::LLVMLoadLibraryPermanently;

use super::{check, constructors, library, target};

/// The first argument of such a process. The library, the bitcode file and the program's `argv` follow.
pub const ARGUMENT: &str = "--llvm-jit";

/// What a C or C++ compiler would link with. Those that the system lacks are passed over.
const LIBRARIES: &[&CStr] = &[c"libm.so.6", c"libgcc_s.so.1", c"libstdc++.so.6", c"libatomic.so.1"];

/// Why linking has failed. The error of the lookup itself only lists what could not be made.
static LINK_ERROR: Mutex<Option<String>> = Mutex::new(None);

unsafe extern "C" {
    fn atexit(handler: extern "C" fn()) -> c_int;
    #[cfg(unix)]
    fn __cxa_atexit(handler: *mut c_void, argument: *mut c_void, library: *mut c_void) -> c_int;
}

struct Program {
    main: unsafe extern "C" fn(c_int, *const *const c_char, *const *const c_char) -> c_int,
    has_status: bool,
    constructors: Vec<extern "C" fn()>,
    destructors: Vec<extern "C" fn()>,
}

/// Returns only if the program cannot be started, with the reason.
pub fn main(mut arguments: impl Iterator<Item = OsString>) -> String {
    let (library, bitcode) = (arguments.next().unwrap_or_default(), arguments.next().unwrap_or_default());
    let bitcode = library::load(&library).and_then(|_| std::fs::read(bitcode).map_err(|error| error.to_string()));
    let program = match bitcode.and_then(|bitcode| link(&bitcode)) {
        Ok(program) => program,
        Err(reason) => return reason,
    };
    let variable = |(name, value): (OsString, OsString)| [name, value].join("=".as_ref());
    let (argv, envp) = (c_strings(arguments), c_strings(std::env::vars_os().map(variable)));
    // SAFETY: none can be given for the user's program, which is what this process is for.
    unsafe {
        // Rust's runtime ignores this signal, and a C program expects to die of it.
        #[cfg(unix)]
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        program.destructors.into_iter().for_each(|destructor| _ = atexit(destructor));
        program.constructors.into_iter().for_each(|constructor| constructor());
        let status = (program.main)(argv.len() as c_int - 1, argv.as_ptr(), envp.as_ptr());
        libc::exit(if program.has_status { status } else { 0 })
    }
}

/// With a null pointer after the last. They are never freed.
fn c_strings(strings: impl Iterator<Item = OsString>) -> Vec<*const c_char> {
    let leak = |string: OsString| CString::new(string.into_encoded_bytes()).unwrap_or_default().into_raw().cast_const();
    strings.map(leak).chain([ptr::null()]).collect()
}

fn link(bitcode: &[u8]) -> Result<Program, String> {
    target::initialize_backends();
    let module = check::parse(Box::leak(Box::new(Context::create())), bitcode, "program")?;
    let main = module.get_function("main").ok_or("there is no function `main`")?;
    let has_status = main.get_type().get_return_type().is_some_and(|ty| ty.is_int_type());
    // No debugger is told of the code, so this would only cost time.
    module.strip_debug_info();
    let module = module.as_mut_ptr();
    // SAFETY: the module is verified, and it, its context and the JIT live as long as the process. The context's lock
    // is a stand-in, which is enough for one thread.
    unsafe {
        LLVMSetLinkage(LLVMGetNamedFunction(module, c"main".as_ptr()), LLVMLinkage::LLVMExternalLinkage);
        let [constructors, destructors] =
            [c"llvm.global_ctors", c"llvm.global_dtors"].map(|it| export_list(module, it));
        bind_to_the_c_library(module);
        let jit = start()?;
        let module = LLVMOrcCreateNewThreadSafeModule(module, LLVMOrcCreateNewThreadSafeContext());
        checked(LLVMOrcLLJITAddLLVMIRModule(jit, LLVMOrcLLJITGetMainJITDylib(jit), module))?;
        let lookup = |name: &CStr| {
            let mut address = 0;
            checked(LLVMOrcLLJITLookup(jit, &mut address, name.as_ptr())).map(|()| address as usize)
        };
        let functions = |slots: Vec<CString>| -> Result<Vec<_>, String> {
            slots.iter().map(|slot| Ok(*(lookup(slot)? as *const extern "C" fn()))).collect()
        };
        Ok(Program {
            main: std::mem::transmute::<usize, unsafe extern "C" fn(_, _, _) -> _>(lookup(c"main")?),
            has_status,
            constructors: functions(constructors)?,
            destructors: functions(destructors)?,
        })
    }
}

/// A JIT that finds what the module declares in this process.
unsafe fn start() -> Result<LLVMOrcLLJITRef, String> {
    extern "C" fn remember(_: *mut c_void, error: LLVMErrorRef) {
        let message = checked(error).err();
        *LINK_ERROR.lock().unwrap_or_else(PoisonError::into_inner) = message;
    }
    let (mut jit, mut generator) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: each handle is used only after LLVM has made it.
    unsafe {
        LIBRARIES.iter().for_each(|name| _ = LLVMLoadLibraryPermanently(name.as_ptr()));
        checked(LLVMOrcCreateLLJIT(&mut jit, ptr::null_mut()))?;
        LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit), remember, ptr::null_mut());
        let prefix = LLVMOrcLLJITGetGlobalPrefix(jit);
        checked(LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(&mut generator, prefix, None, ptr::null_mut()))?;
        LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit), generator);
    }
    Ok(jit)
}

fn checked(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: the error is live, and this takes it.
    let message = unsafe { CStr::from_ptr(LLVMGetErrorMessage(error)) }.to_string_lossy().into_owned();
    let message = LINK_ERROR.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or(message);
    Err(match message.trim().strip_prefix("Symbols not found: [") {
        Some(names) => format!("neither the module nor the C library defines: {}", names.trim_matches([' ', ']'])),
        None => message,
    })
}

/// The C API cannot run constructors, so each gets a global that points to it. Returns their names, by priority.
unsafe fn export_list(module: LLVMModuleRef, list: &CStr) -> Vec<CString> {
    // SAFETY: the caller vouches for the module.
    unsafe {
        let mut entries = constructors::take_list(module, list);
        entries.sort_by_key(|entry| entry.priority);
        let export = |(index, entry): (usize, &constructors::Entry)| {
            let name = CString::new(format!("ll-analyzer.{}.{index}", list.to_string_lossy())).unwrap_or_default();
            LLVMSetInitializer(LLVMAddGlobal(module, LLVMTypeOf(entry.function), name.as_ptr()), entry.function);
            name
        };
        entries.iter().enumerate().map(export).collect()
    }
}

/// A linker takes these from a static library, so they cannot be looked up. The JIT's own stand-ins would keep the
/// handlers in a list that `exit` does not know.
unsafe fn bind_to_the_c_library(module: LLVMModuleRef) {
    let symbols: &[(&CStr, *const ())] = &[
        (c"atexit", atexit as _),
        #[cfg(unix)]
        (c"__cxa_atexit", __cxa_atexit as _),
        #[cfg(unix)]
        (c"pthread_atfork", libc::pthread_atfork as _),
        // The C library looks up which loaded file this address is in.
        (c"__dso_handle", (&raw const LINK_ERROR).cast()),
    ];
    for &(name, address) in symbols {
        // SAFETY: the caller vouches for the module, and a global is replaced by a constant of its type.
        unsafe {
            let found = [LLVMGetNamedFunction(module, name.as_ptr()), LLVMGetNamedGlobal(module, name.as_ptr())];
            for global in found.into_iter().filter(|&it| !it.is_null() && LLVMIsDeclaration(it) != 0) {
                let address = LLVMConstInt(LLVMInt64TypeInContext(LLVMGetModuleContext(module)), address as u64, 0);
                LLVMReplaceAllUsesWith(global, LLVMConstIntToPtr(address, LLVMTypeOf(global)));
            }
        }
    }
}
