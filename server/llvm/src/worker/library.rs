//! Opens libLLVM, and defines the C functions that inkwell calls as forwarders into it.
//!
//! Nothing links against LLVM, so the linker names any function that is used and not listed here.

use std::ffi::{CString, OsStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::Library;

use crate::discover::too_old;
use crate::protocol::Loaded;

static LIBRARY: OnceLock<Library> = OnceLock::new();

pub(super) fn load(path: &OsStr) -> Result<Loaded, String> {
    // SAFETY: loading runs the library's initialisers. The user has chosen it, and this process exists to be lost.
    let library = unsafe { Library::new(path) };
    let library =
        library.map_err(|error| std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string))?;
    LIBRARY.get_or_init(|| library);
    let has = |name| find::<unsafe extern "C" fn()>(name).is_some();

    if let Some(get_version) = find::<unsafe extern "C" fn(&mut c_uint, &mut c_uint, &mut c_uint)>("LLVMGetVersion") {
        let (mut major, mut minor, mut patch) = (0, 0, 0);
        // SAFETY: this is the function's signature.
        unsafe { get_version(&mut major, &mut minor, &mut patch) };
        return Ok(Loaded { major, version: format!("{major}.{minor}.{patch}") });
    }
    // Older versions are told apart by the functions that each added.
    match [(15, "LLVMGetAggregateElement"), (14, "LLVMAddAlias2")].into_iter().find(|(_, added)| has(added)) {
        Some((major, _)) => Ok(Loaded { major, version: major.to_string() }),
        None if has("LLVMContextCreate") => Err(too_old("13 or earlier")),
        None => Err("it is not LLVM".to_owned()),
    }
}

/// `F` must be the type of a pointer to the function.
pub(super) fn find<F: Copy>(name: &str) -> Option<F> {
    // SAFETY: the library is never closed, and calling the pointer is the caller's `unsafe`.
    unsafe { LIBRARY.get()?.get::<F>(name.as_bytes()).ok().map(|symbol| *symbol) }
}

/// Sets one of LLVM's command-line options for the whole process.
pub(super) fn set_option(option: &str) {
    let option = CString::new(option).unwrap_or_default();
    let mut arguments = [c"ll-analyzer".as_ptr(), option.as_ptr()];
    // SAFETY: the arguments are C strings, and LLVM copies what it keeps of them.
    unsafe { LLVMParseCommandLineOptions(2, arguments.as_mut_ptr().cast(), c"".as_ptr().cast_mut().cast()) };
}

/// Ends the process without LLVM's static destructors, which a job on another thread may still need.
pub(super) fn exit() -> ! {
    #[cfg(unix)]
    // SAFETY: `_exit` has no preconditions.
    unsafe {
        libc::_exit(0)
    }
    #[cfg(not(unix))]
    std::process::exit(0)
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) $(-> $result)? {
            static TARGET: OnceLock<unsafe extern "C" fn($($type),*) $(-> $result)?> = OnceLock::new();
            let target = TARGET.get_or_init(|| find(stringify!($name)).unwrap_or_else(|| missing(stringify!($name))));
            // SAFETY: the caller keeps the C API's rules, and the signature is the C API's.
            unsafe { target($($argument),*) }
        }
    )*};
}

fn missing(name: &str) -> ! {
    eprintln!("this library has no function {name}");
    exit()
}

/// Any pointer or handle.
type P = *mut c_void;

forward! {
    LLVMAddAttributeAtIndex(function: P, index: c_uint, attribute: P);
    LLVMAddGlobal(module: P, ty: P, name: P) -> P;
    LLVMBasicBlockAsValue(block: P) -> P;
    LLVMConstInt(ty: P, value: u64, extends_sign: c_int) -> P;
    LLVMConstIntGetZExtValue(value: P) -> u64;
    LLVMConstIntToPtr(value: P, ty: P) -> P;
    LLVMContextCreate() -> P;
    LLVMContextDispose(context: P);
    LLVMContextSetDiagnosticHandler(context: P, handler: P, data: P);
    LLVMCopyStringRepOfTargetData(data: P) -> P;
    LLVMCreateEnumAttribute(context: P, kind: c_uint, value: u64) -> P;
    LLVMCreateMemoryBufferWithMemoryRangeCopy(data: P, length: usize, name: P) -> P;
    LLVMCreateMessage(text: P) -> P;
    LLVMCreatePassBuilderOptions() -> P;
    LLVMCreateStringAttribute(context: P, key: P, key_length: c_uint, value: P, length: c_uint) -> P;
    LLVMCreateTargetDataLayout(machine: P) -> P;
    LLVMCreateTargetMachine(target: P, triple: P, cpu: P, features: P, level: c_int, relocation: c_int, model: c_int) -> P;
    LLVMCreateTargetMachineOptions() -> P;
    LLVMCreateTargetMachineWithOptions(target: P, triple: P, options: P) -> P;
    LLVMDeleteGlobal(global: P);
    LLVMDisposeExecutionEngine(engine: P);
    LLVMDisposeMemoryBuffer(buffer: P);
    LLVMDisposeMessage(message: P);
    LLVMDisposeModule(module: P);
    LLVMDisposePassBuilderOptions(options: P);
    LLVMDisposeTargetData(data: P);
    LLVMDisposeTargetMachine(machine: P);
    LLVMDisposeTargetMachineOptions(options: P);
    LLVMGetBasicBlockParent(block: P) -> P;
    LLVMGetBufferSize(buffer: P) -> usize;
    LLVMGetBufferStart(buffer: P) -> P;
    LLVMGetComdat(global: P) -> P;
    LLVMGetDataLayoutStr(module: P) -> P;
    LLVMGetDefaultTargetTriple() -> P;
    LLVMGetDiagInfoDescription(diagnostic: P) -> P;
    LLVMGetDiagInfoSeverity(diagnostic: P) -> c_int;
    LLVMGetEnumAttributeAtIndex(function: P, index: c_uint, kind: c_uint) -> P;
    LLVMGetEnumAttributeKindForName(name: P, length: usize) -> c_uint;
    LLVMGetErrorMessage(error: P) -> P;
    LLVMGetFirstBasicBlock(function: P) -> P;
    LLVMGetFirstFunction(module: P) -> P;
    LLVMGetFirstGlobal(module: P) -> P;
    LLVMGetFirstInstruction(block: P) -> P;
    LLVMGetFirstTarget() -> P;
    LLVMGetHostCPUFeatures() -> P;
    LLVMGetHostCPUName() -> P;
    LLVMGetInitializer(global: P) -> P;
    LLVMGetIntrinsicDeclaration(module: P, id: c_uint, types: P, count: usize) -> P;
    LLVMGetIntrinsicID(function: P) -> c_uint;
    LLVMGetLinkage(global: P) -> c_int;
    LLVMGetMDNodeNumOperands(node: P) -> c_uint;
    LLVMGetMDNodeOperands(node: P, operands: P);
    LLVMGetMDString(value: P, length: P) -> P;
    LLVMGetModuleContext(module: P) -> P;
    LLVMGetNamedFunction(module: P, name: P) -> P;
    LLVMGetNamedGlobal(module: P, name: P) -> P;
    LLVMGetNamedMetadataNumOperands(module: P, name: P) -> c_uint;
    LLVMGetNamedMetadataOperands(module: P, name: P, operands: P);
    LLVMGetNextBasicBlock(block: P) -> P;
    LLVMGetNextFunction(function: P) -> P;
    LLVMGetNextGlobal(global: P) -> P;
    LLVMGetNextInstruction(instruction: P) -> P;
    LLVMGetNextTarget(target: P) -> P;
    LLVMGetNumOperands(value: P) -> c_int;
    LLVMGetOperand(value: P, index: c_uint) -> P;
    LLVMGetReturnType(function: P) -> P;
    LLVMGetStringAttributeAtIndex(function: P, index: c_uint, key: P, length: c_uint) -> P;
    LLVMGetStringAttributeValue(attribute: P, length: P) -> P;
    LLVMGetTarget(module: P) -> P;
    LLVMGetTargetFromTriple(triple: P, target: P, error: P) -> c_int;
    LLVMGetTargetMachineTriple(machine: P) -> P;
    LLVMGetTargetName(target: P) -> P;
    LLVMGetTypeKind(ty: P) -> c_int;
    LLVMGetValueName2(value: P, length: P) -> P;
    LLVMGlobalGetValueType(global: P) -> P;
    LLVMHasPersonalityFn(function: P) -> c_int;
    LLVMInt64TypeInContext(context: P) -> P;
    LLVMIntrinsicGetName(id: c_uint, length: P) -> P;
    LLVMIntrinsicIsOverloaded(id: c_uint) -> c_int;
    LLVMIsABasicBlock(value: P) -> P;
    LLVMIsAConstantExpr(value: P) -> P;
    LLVMIsAConstantInt(value: P) -> P;
    LLVMIsAFuncletPadInst(value: P) -> P;
    LLVMIsAFunction(value: P) -> P;
    LLVMIsAGlobalObject(value: P) -> P;
    LLVMIsALandingPadInst(value: P) -> P;
    LLVMIsAPHINode(value: P) -> P;
    LLVMIsDeclaration(global: P) -> c_int;
    LLVMIsNull(value: P) -> c_int;
    LLVMIsStringAttribute(attribute: P) -> c_int;
    LLVMIsThreadLocal(global: P) -> c_int;
    LLVMLoadLibraryPermanently(path: P) -> c_int;
    LLVMLookupIntrinsicID(name: P, length: usize) -> c_uint;
    LLVMNormalizeTargetTriple(triple: P) -> P;
    LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(generator: P, prefix: c_char, filter: P, data: P) -> P;
    LLVMOrcCreateLLJIT(jit: P, builder: P) -> P;
    LLVMOrcCreateNewThreadSafeContext() -> P;
    LLVMOrcCreateNewThreadSafeModule(module: P, context: P) -> P;
    LLVMOrcExecutionSessionSetErrorReporter(session: P, reporter: P, data: P);
    LLVMOrcJITDylibAddGenerator(library: P, generator: P);
    LLVMOrcLLJITAddLLVMIRModule(jit: P, library: P, module: P) -> P;
    LLVMOrcLLJITGetExecutionSession(jit: P) -> P;
    LLVMOrcLLJITGetGlobalPrefix(jit: P) -> c_char;
    LLVMOrcLLJITGetMainJITDylib(jit: P) -> P;
    LLVMOrcLLJITLookup(jit: P, address: P, name: P) -> P;
    LLVMParseCommandLineOptions(count: c_int, arguments: P, overview: P);
    LLVMParseIRInContext(context: P, buffer: P, module: P, error: P) -> c_int;
    LLVMPassBuilderOptionsSetLoopInterleaving(options: P, enabled: c_int);
    LLVMPassBuilderOptionsSetLoopUnrolling(options: P, enabled: c_int);
    LLVMPassBuilderOptionsSetLoopVectorization(options: P, enabled: c_int);
    LLVMPassBuilderOptionsSetSLPVectorization(options: P, enabled: c_int);
    LLVMPrintModuleToString(module: P) -> P;
    LLVMPrintValueToString(value: P) -> P;
    LLVMRemoveStringAttributeAtIndex(function: P, index: c_uint, key: P, length: c_uint);
    LLVMReplaceAllUsesWith(old: P, new: P);
    LLVMRunPasses(module: P, passes: P, machine: P, options: P) -> P;
    LLVMSetComdat(global: P, comdat: P);
    LLVMSetDataLayout(module: P, layout: P);
    LLVMSetInitializer(global: P, value: P);
    LLVMSetLinkage(global: P, linkage: c_int);
    LLVMSetSection(global: P, section: P);
    LLVMSetTarget(module: P, triple: P);
    LLVMSetTargetMachineAsmVerbosity(machine: P, verbose: c_int);
    LLVMStripModuleDebugInfo(module: P) -> c_int;
    LLVMTargetMachineEmitToMemoryBuffer(machine: P, module: P, kind: c_int, error: P, buffer: P) -> c_int;
    LLVMTargetMachineOptionsSetABI(options: P, abi: P);
    LLVMTargetMachineOptionsSetCPU(options: P, cpu: P);
    LLVMTargetMachineOptionsSetCodeGenOptLevel(options: P, level: c_int);
    LLVMTargetMachineOptionsSetCodeModel(options: P, model: c_int);
    LLVMTargetMachineOptionsSetFeatures(options: P, features: P);
    LLVMTargetMachineOptionsSetRelocMode(options: P, relocation: c_int);
    LLVMTypeOf(value: P) -> P;
    LLVMVerifyModule(module: P, action: c_int, message: P) -> c_int;
    LLVMWriteBitcodeToMemoryBuffer(module: P) -> P;
}
