//! The words that are neither opcodes nor attributes.

use super::{ALWAYS, Versions, since, until};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Linkage,
    Preemption,
    Visibility,
    Storage,
    /// Any other property of a global or function.
    Property,
    CallingConvention,
    Flag,
    FastMath,
    Tail,
    Predicate,
    Ordering,
    AtomicOperation,
    Type,
    Constant,
    Syntax,
}

word_table! {
    Keyword { pub class: Class, pub versions: Versions, }

    Private "private" (Class::Linkage, ALWAYS)
        "Only this module sees it, and it gets no symbol in the object.";
    Internal "internal" (Class::Linkage, ALWAYS)
        "Only this module sees it, like C's `static`.";
    AvailableExternally "available_externally" (Class::Linkage, ALWAYS)
        "A copy of a definition elsewhere, for the optimiser only. No code is emitted.";
    Linkonce "linkonce" (Class::Linkage, ALWAYS)
        "Merged with others of its name, and dropped if unused.";
    Weak "weak" (Class::Linkage, ALWAYS)
        "On a global: another definition may replace it. On `cmpxchg`: may fail even if the values are equal.";
    Common "common" (Class::Linkage, ALWAYS)
        "A zeroed variable that is merged with others of its name, like C's tentative definitions.";
    Appending "appending" (Class::Linkage, ALWAYS)
        "Arrays of this name are joined when modules are linked.";
    ExternWeak "extern_weak" (Class::Linkage, ALWAYS)
        "Defined elsewhere, or null if nothing defines it.";
    LinkonceOdr "linkonce_odr" (Class::Linkage, ALWAYS)
        "Merged with equivalent definitions, and dropped if unused, like a C++ inline function.";
    WeakOdr "weak_odr" (Class::Linkage, ALWAYS)
        "Merged with equivalent definitions, and kept even if unused.";
    External "external" (Class::Linkage, ALWAYS)
        "Other modules see it. On a variable without an initialiser: defined elsewhere.";
    DsoLocal "dso_local" (Class::Preemption, ALWAYS)
        "Resolves within this executable or library, so it can be reached directly.";
    DsoPreemptable "dso_preemptable" (Class::Preemption, ALWAYS)
        "Another library may replace it at run time.";
    Default "default" (Class::Visibility, ALWAYS)
        "Visible outside its library, and may be replaced from there.";
    Hidden "hidden" (Class::Visibility, ALWAYS)
        "Not visible outside its library.";
    Protected "protected" (Class::Visibility, ALWAYS)
        "Visible outside its library, but uses inside it always get this definition.";
    Dllimport "dllimport" (Class::Storage, ALWAYS)
        "Comes from a DLL, through its import table.";
    Dllexport "dllexport" (Class::Storage, ALWAYS)
        "Exported from the DLL.";
    ThreadLocal "thread_local" (Class::Property, ALWAYS)
        "Each thread has its own.";
    UnnamedAddr "unnamed_addr" (Class::Property, ALWAYS)
        "Only the contents matter, so it may share its address with an equal one.";
    LocalUnnamedAddr "local_unnamed_addr" (Class::Property, ALWAYS)
        "Nothing in this module depends on its address.";
    ExternallyInitialized "externally_initialized" (Class::Property, ALWAYS)
        "Something outside may change it before the program starts.";
    Addrspace "addrspace" (Class::Property, ALWAYS)
        "The address space, whose meaning is the target's.";
    Section "section" (Class::Property, ALWAYS)
        "The section of the object file to put it in.";
    Partition "partition" (Class::Property, ALWAYS)
        "The loadable partition to put it in.";
    CodeModel "code_model" (Class::Property, since(18))
        "How far from the code it may be placed.";
    Comdat "comdat" (Class::Property, ALWAYS)
        "A group that the linker keeps or drops as a whole.";
    Gc "gc" (Class::Property, ALWAYS)
        "The garbage collector that the function works with.";
    Prefix "prefix" (Class::Property, ALWAYS)
        "Data placed just before the function's entry.";
    Prologue "prologue" (Class::Property, ALWAYS)
        "Bytes placed at the function's entry, which run as code.";
    Personality "personality" (Class::Property, ALWAYS)
        "The function that decides how exceptions are handled in this one.";
    NoSanitizeAddress "no_sanitize_address" (Class::Property, since(15))
        "AddressSanitizer leaves this global alone.";
    NoSanitizeHwaddress "no_sanitize_hwaddress" (Class::Property, since(15))
        "The hardware-assisted AddressSanitizer leaves this global alone.";
    SanitizeAddressDyninit "sanitize_address_dyninit" (Class::Property, since(15))
        "Initialised at run time; AddressSanitizer checks the order.";
    Prefalign "prefalign" (Class::Property, since(23))
        "The alignment that is preferred, though not needed.";
    Cc "cc" (Class::CallingConvention, ALWAYS)
        "A calling convention by its number.";
    Ccc "ccc" (Class::CallingConvention, ALWAYS)
        "The C calling convention, which is the default.";
    Fastcc "fastcc" (Class::CallingConvention, ALWAYS)
        "Whatever convention is fastest, for calls that need no fixed ABI.";
    Coldcc "coldcc" (Class::CallingConvention, ALWAYS)
        "For rare calls: the callee saves most registers.";
    Tailcc "tailcc" (Class::CallingConvention, ALWAYS)
        "A convention that guarantees tail calls.";
    Ghccc "ghccc" (Class::CallingConvention, ALWAYS)
        "The Glasgow Haskell Compiler's convention, with no saved registers.";
    Swiftcc "swiftcc" (Class::CallingConvention, ALWAYS)
        "Swift's calling convention.";
    Swifttailcc "swifttailcc" (Class::CallingConvention, ALWAYS)
        "Swift's calling convention, with guaranteed tail calls.";
    CxxFastTlscc "cxx_fast_tlscc" (Class::CallingConvention, ALWAYS)
        "For the access functions of C++ thread-local variables.";
    Anyregcc "anyregcc" (Class::CallingConvention, ALWAYS)
        "For patch points: arguments go in any registers.";
    PreserveMostcc "preserve_mostcc" (Class::CallingConvention, ALWAYS)
        "The callee saves most general registers.";
    PreserveAllcc "preserve_allcc" (Class::CallingConvention, ALWAYS)
        "The callee saves nearly all registers.";
    PreserveNonecc "preserve_nonecc" (Class::CallingConvention, since(19))
        "The callee saves no general registers.";
    CfguardCheckcc "cfguard_checkcc" (Class::CallingConvention, ALWAYS)
        "For the check function of Windows Control Flow Guard.";
    Graalcc "graalcc" (Class::CallingConvention, since(18))
        "GraalVM's calling convention.";
    WebkitJscc "webkit_jscc" (Class::CallingConvention, until(17))
        "The convention of WebKit's JavaScript compiler.";
    Hhvmcc "hhvmcc" (Class::CallingConvention, ALWAYS)
        "A convention of the HipHop virtual machine.";
    HhvmCcc "hhvm_ccc" (Class::CallingConvention, ALWAYS)
        "A convention of the HipHop virtual machine.";
    IntelOclBicc "intel_ocl_bicc" (Class::CallingConvention, ALWAYS)
        "For Intel's OpenCL built-in functions.";
    Win64cc "win64cc" (Class::CallingConvention, ALWAYS)
        "The Windows x64 convention, on any system.";
    X8664Sysvcc "x86_64_sysvcc" (Class::CallingConvention, ALWAYS)
        "The System V x86-64 convention, on any system.";
    X86Stdcallcc "x86_stdcallcc" (Class::CallingConvention, ALWAYS)
        "`__stdcall`: the callee pops the arguments.";
    X86Fastcallcc "x86_fastcallcc" (Class::CallingConvention, ALWAYS)
        "`__fastcall`: two arguments go in registers.";
    X86Thiscallcc "x86_thiscallcc" (Class::CallingConvention, ALWAYS)
        "`__thiscall`: `this` goes in a register.";
    X86Vectorcallcc "x86_vectorcallcc" (Class::CallingConvention, ALWAYS)
        "`__vectorcall`: vectors go in registers.";
    X86Regcallcc "x86_regcallcc" (Class::CallingConvention, ALWAYS)
        "`__regcall`: as much as possible goes in registers.";
    X86Intrcc "x86_intrcc" (Class::CallingConvention, ALWAYS)
        "An interrupt handler.";
    ArmApcscc "arm_apcscc" (Class::CallingConvention, ALWAYS)
        "Arm's old procedure call standard.";
    ArmAapcscc "arm_aapcscc" (Class::CallingConvention, ALWAYS)
        "Arm's procedure call standard, with floats in integer registers.";
    ArmAapcsVfpcc "arm_aapcs_vfpcc" (Class::CallingConvention, ALWAYS)
        "Arm's procedure call standard, with floats in their own registers.";
    Aarch64VectorPcs "aarch64_vector_pcs" (Class::CallingConvention, ALWAYS)
        "A convention that passes and saves vector registers.";
    Aarch64SveVectorPcs "aarch64_sve_vector_pcs" (Class::CallingConvention, ALWAYS)
        "A convention that passes and saves vector registers.";
    Aarch64SmePreservemostFromX0 "aarch64_sme_preservemost_from_x0" (Class::CallingConvention, since(16))
        "For SME support routines, which save the registers from the named one up.";
    Aarch64SmePreservemostFromX1 "aarch64_sme_preservemost_from_x1" (Class::CallingConvention, since(19))
        "For SME support routines, which save the registers from the named one up.";
    Aarch64SmePreservemostFromX2 "aarch64_sme_preservemost_from_x2" (Class::CallingConvention, since(16))
        "For SME support routines, which save the registers from the named one up.";
    AmdgpuVs "amdgpu_vs" (Class::CallingConvention, ALWAYS)
        "The entry point of one shader stage on AMD GPUs.";
    AmdgpuLs "amdgpu_ls" (Class::CallingConvention, ALWAYS)
        "The entry point of one shader stage on AMD GPUs.";
    AmdgpuHs "amdgpu_hs" (Class::CallingConvention, ALWAYS)
        "The entry point of one shader stage on AMD GPUs.";
    AmdgpuEs "amdgpu_es" (Class::CallingConvention, ALWAYS)
        "The entry point of one shader stage on AMD GPUs.";
    AmdgpuGs "amdgpu_gs" (Class::CallingConvention, ALWAYS)
        "The entry point of one shader stage on AMD GPUs.";
    AmdgpuPs "amdgpu_ps" (Class::CallingConvention, ALWAYS)
        "The entry point of one shader stage on AMD GPUs.";
    AmdgpuCs "amdgpu_cs" (Class::CallingConvention, ALWAYS)
        "The entry point of one shader stage on AMD GPUs.";
    AmdgpuCsChain "amdgpu_cs_chain" (Class::CallingConvention, since(17))
        "A compute shader that is jumped to, and never returns.";
    AmdgpuCsChainPreserve "amdgpu_cs_chain_preserve" (Class::CallingConvention, since(17))
        "A compute shader that is jumped to, and never returns.";
    AmdgpuKernel "amdgpu_kernel" (Class::CallingConvention, ALWAYS)
        "A GPU kernel, which only the host can start.";
    AmdgpuGfx "amdgpu_gfx" (Class::CallingConvention, ALWAYS)
        "A function that GPU code calls.";
    AmdgpuGfxWholeWave "amdgpu_gfx_whole_wave" (Class::CallingConvention, since(22))
        "A function that GPU code calls.";
    AvrIntrcc "avr_intrcc" (Class::CallingConvention, ALWAYS)
        "An interrupt handler.";
    AvrSignalcc "avr_signalcc" (Class::CallingConvention, ALWAYS)
        "An interrupt handler that leaves interrupts off.";
    Msp430Intrcc "msp430_intrcc" (Class::CallingConvention, ALWAYS)
        "An interrupt handler.";
    M68kRtdcc "m68k_rtdcc" (Class::CallingConvention, since(18))
        "On the 68000: the callee pops the arguments.";
    PtxKernel "ptx_kernel" (Class::CallingConvention, ALWAYS)
        "A GPU kernel, which only the host can start.";
    PtxDevice "ptx_device" (Class::CallingConvention, ALWAYS)
        "A function that GPU code calls.";
    SpirKernel "spir_kernel" (Class::CallingConvention, ALWAYS)
        "A GPU kernel, which only the host can start.";
    SpirFunc "spir_func" (Class::CallingConvention, ALWAYS)
        "A function that GPU code calls.";
    RiscvVectorCc "riscv_vector_cc" (Class::CallingConvention, since(19))
        "A convention that passes and saves vector registers.";
    RiscvVlsCc "riscv_vls_cc" (Class::CallingConvention, since(21))
        "Passes vectors of fixed length in RISC-V vector registers.";
    CheriotCompartmentcallcc "cheriot_compartmentcallcc" (Class::CallingConvention, since(22))
        "For calls between CHERIoT compartments and libraries.";
    CheriotCompartmentcalleecc "cheriot_compartmentcalleecc" (Class::CallingConvention, since(22))
        "For calls between CHERIoT compartments and libraries.";
    CheriotLibrarycallcc "cheriot_librarycallcc" (Class::CallingConvention, since(22))
        "For calls between CHERIoT compartments and libraries.";
    Nuw "nuw" (Class::Flag, ALWAYS)
        "No unsigned wrap: the result is poison if there is one.";
    Nsw "nsw" (Class::Flag, ALWAYS)
        "No signed wrap: the result is poison if there is one.";
    Nusw "nusw" (Class::Flag, since(19))
        "Adding the signed offset does not wrap the address, or else the result is poison.";
    Exact "exact" (Class::Flag, ALWAYS)
        "Nothing is rounded or shifted away, or else the result is poison.";
    Disjoint "disjoint" (Class::Flag, since(18))
        "The operands share no set bit, so this is also an addition. Otherwise the result is poison.";
    Nneg "nneg" (Class::Flag, since(18))
        "The operand is not negative, or else the result is poison.";
    Samesign "samesign" (Class::Flag, since(20))
        "The operands have the same sign, or else the result is poison.";
    Inbounds "inbounds" (Class::Flag, ALWAYS)
        "The address stays within one allocated object, or else it is poison.";
    Inrange "inrange" (Class::Flag, ALWAYS)
        "Only these offsets from the result may be accessed.";
    Atomic "atomic" (Class::Flag, ALWAYS)
        "No other thread sees the access half done.";
    Volatile "volatile" (Class::Flag, ALWAYS)
        "The access must happen, and in its order with other volatile ones.";
    Elementwise "elementwise" (Class::Flag, since(23))
        "Each lane is atomic by itself.";
    Fast "fast" (Class::FastMath, ALWAYS)
        "All the fast-math flags.";
    Nnan "nnan" (Class::FastMath, ALWAYS)
        "No operand or result is NaN, or else the result is poison.";
    Ninf "ninf" (Class::FastMath, ALWAYS)
        "No operand or result is infinite, or else the result is poison.";
    Nsz "nsz" (Class::FastMath, ALWAYS)
        "The sign of a zero does not matter.";
    Arcp "arcp" (Class::FastMath, ALWAYS)
        "A division may become a multiplication by the reciprocal.";
    Contract "contract" (Class::FastMath, ALWAYS)
        "May be fused with another operation, as into a multiply-add.";
    Afn "afn" (Class::FastMath, ALWAYS)
        "Functions such as `sqrt` may be approximated.";
    Reassoc "reassoc" (Class::FastMath, ALWAYS)
        "May be regrouped, though that changes the rounding.";
    Tail "tail" (Class::Tail, ALWAYS)
        "The callee does not use the caller's stack, so this may become a jump.";
    Musttail "musttail" (Class::Tail, ALWAYS)
        "This call must become a jump.";
    Notail "notail" (Class::Tail, ALWAYS)
        "This call must not become a jump.";
    Eq "eq" (Class::Predicate, ALWAYS)
        "Equal.";
    Ne "ne" (Class::Predicate, ALWAYS)
        "Not equal.";
    Slt "slt" (Class::Predicate, ALWAYS)
        "Less than, as signed.";
    Sgt "sgt" (Class::Predicate, ALWAYS)
        "Greater than, as signed.";
    Sle "sle" (Class::Predicate, ALWAYS)
        "Less than or equal, as signed.";
    Sge "sge" (Class::Predicate, ALWAYS)
        "Greater than or equal, as signed.";
    Ult "ult" (Class::Predicate, ALWAYS)
        "Less than, as unsigned. For `fcmp`: less than, or either is NaN.";
    Ugt "ugt" (Class::Predicate, ALWAYS)
        "Greater than, as unsigned. For `fcmp`: greater than, or either is NaN.";
    Ule "ule" (Class::Predicate, ALWAYS)
        "Less than or equal, as unsigned. For `fcmp`: that, or either is NaN.";
    Uge "uge" (Class::Predicate, ALWAYS)
        "Greater than or equal, as unsigned. For `fcmp`: that, or either is NaN.";
    Oeq "oeq" (Class::Predicate, ALWAYS)
        "Equal, and neither is NaN.";
    One "one" (Class::Predicate, ALWAYS)
        "Not equal, and neither is NaN.";
    Olt "olt" (Class::Predicate, ALWAYS)
        "Less than, and neither is NaN.";
    Ogt "ogt" (Class::Predicate, ALWAYS)
        "Greater than, and neither is NaN.";
    Ole "ole" (Class::Predicate, ALWAYS)
        "Less than or equal, and neither is NaN.";
    Oge "oge" (Class::Predicate, ALWAYS)
        "Greater than or equal, and neither is NaN.";
    Ord "ord" (Class::Predicate, ALWAYS)
        "Neither is NaN.";
    Uno "uno" (Class::Predicate, ALWAYS)
        "Either is NaN.";
    Ueq "ueq" (Class::Predicate, ALWAYS)
        "Equal, or either is NaN.";
    Une "une" (Class::Predicate, ALWAYS)
        "Not equal, or either is NaN.";
    Unordered "unordered" (Class::Ordering, ALWAYS)
        "Atomic, but with no order at all, like a plain field in Java.";
    Monotonic "monotonic" (Class::Ordering, ALWAYS)
        "All threads agree on the order of accesses to this address, like C++'s `relaxed`.";
    Acquire "acquire" (Class::Ordering, ALWAYS)
        "Later accesses stay after it, and see what came before the `release` that it reads.";
    Release "release" (Class::Ordering, ALWAYS)
        "Earlier accesses stay before it, and are seen by an `acquire` that reads it.";
    AcqRel "acq_rel" (Class::Ordering, ALWAYS)
        "Both `acquire` and `release`.";
    SeqCst "seq_cst" (Class::Ordering, ALWAYS)
        "All threads agree on one order of all such operations.";
    Singlethread "singlethread" (Class::Ordering, until(4))
        "Synchronises only with this thread's signal handlers.";
    Syncscope "syncscope" (Class::Ordering, ALWAYS)
        "The set of threads that it synchronises with.";
    Xchg "xchg" (Class::AtomicOperation, ALWAYS)
        "Stores the value.";
    Nand "nand" (Class::AtomicOperation, ALWAYS)
        "Stores the complement of the bitwise and.";
    Max "max" (Class::AtomicOperation, ALWAYS)
        "Stores the greater, as signed.";
    Min "min" (Class::AtomicOperation, ALWAYS)
        "Stores the lesser, as signed.";
    Umax "umax" (Class::AtomicOperation, ALWAYS)
        "Stores the greater, as unsigned.";
    Umin "umin" (Class::AtomicOperation, ALWAYS)
        "Stores the lesser, as unsigned.";
    Fmax "fmax" (Class::AtomicOperation, since(15))
        "Stores the greater, ignoring a NaN.";
    Fmin "fmin" (Class::AtomicOperation, since(15))
        "Stores the lesser, ignoring a NaN.";
    Fmaximum "fmaximum" (Class::AtomicOperation, since(21))
        "Stores the greater, or NaN if either is.";
    Fminimum "fminimum" (Class::AtomicOperation, since(21))
        "Stores the lesser, or NaN if either is.";
    Fmaximumnum "fmaximumnum" (Class::AtomicOperation, since(23))
        "Stores the greater, ignoring a NaN.";
    Fminimumnum "fminimumnum" (Class::AtomicOperation, since(23))
        "Stores the lesser, ignoring a NaN.";
    UincWrap "uinc_wrap" (Class::AtomicOperation, since(16))
        "Adds one, or goes back to zero once it has reached the value.";
    UdecWrap "udec_wrap" (Class::AtomicOperation, since(16))
        "Subtracts one, or stores the value if memory is zero or above it.";
    UsubCond "usub_cond" (Class::AtomicOperation, since(20))
        "Subtracts only if that does not go below zero.";
    UsubSat "usub_sat" (Class::AtomicOperation, since(20))
        "Subtracts, stopping at zero.";
    Void "void" (Class::Type, ALWAYS)
        "No value.";
    Half "half" (Class::Type, ALWAYS)
        "A 16-bit IEEE floating-point number.";
    Bfloat "bfloat" (Class::Type, ALWAYS)
        "A 16-bit floating-point number with the range of a `float`.";
    Float "float" (Class::Type, ALWAYS)
        "A 32-bit IEEE floating-point number.";
    Double "double" (Class::Type, ALWAYS)
        "A 64-bit IEEE floating-point number.";
    X86Fp80 "x86_fp80" (Class::Type, ALWAYS)
        "The x87's 80-bit floating-point number.";
    Fp128 "fp128" (Class::Type, ALWAYS)
        "A 128-bit IEEE floating-point number.";
    PpcFp128 "ppc_fp128" (Class::Type, ALWAYS)
        "A pair of doubles whose sum is the value.";
    X86Mmx "x86_mmx" (Class::Type, until(19))
        "An MMX register. Later versions have `<1 x i64>` in its place.";
    X86Amx "x86_amx" (Class::Type, ALWAYS)
        "An AMX tile.";
    Label "label" (Class::Type, ALWAYS)
        "A basic block.";
    Metadata "metadata" (Class::Type, ALWAYS)
        "Metadata, passed to an intrinsic.";
    Token "token" (Class::Type, ALWAYS)
        "A value that stands for the instruction that made it, and cannot be stored or chosen between.";
    Ptr "ptr" (Class::Type, since(15))
        "A pointer. It does not say what it points to.";
    True "true" (Class::Constant, ALWAYS)
        "The `i1` 1. As a predicate: always.";
    False "false" (Class::Constant, ALWAYS)
        "The `i1` 0. As a predicate: never.";
    Null "null" (Class::Constant, ALWAYS)
        "The null pointer. In metadata: no node.";
    None "none" (Class::Constant, ALWAYS)
        "The empty token.";
    Undef "undef" (Class::Constant, ALWAYS)
        "Any bits, which may differ at each use.";
    Poison "poison" (Class::Constant, ALWAYS)
        "The result of a broken promise. It spreads to whatever uses it, and branching on it is undefined behaviour.";
    Zeroinitializer "zeroinitializer" (Class::Constant, ALWAYS)
        "All zeros, for a value of any type.";
    Define "define" (Class::Syntax, ALWAYS)
        "Starts a function with a body.";
    Declare "declare" (Class::Syntax, ALWAYS)
        "Names a function whose body is elsewhere.";
    Attributes "attributes" (Class::Syntax, ALWAYS)
        "Defines a group of attributes for functions and calls to share.";
    SourceFilename "source_filename" (Class::Syntax, ALWAYS)
        "The file that the module was made from.";
    Target "target" (Class::Syntax, ALWAYS)
        "Sets the triple or data layout. As a type: one that only the target understands.";
    Triple "triple" (Class::Syntax, ALWAYS)
        "The processor, vendor, system and environment to compile for.";
    Datalayout "datalayout" (Class::Syntax, ALWAYS)
        "The sizes and alignments of types.";
    Module "module" (Class::Syntax, ALWAYS)
        "Starts assembly that is copied into the output as it is.";
    Asm "asm" (Class::Syntax, ALWAYS)
        "Assembly text. As a callee, it is followed by its constraints.";
    Deplibs "deplibs" (Class::Syntax, until(12))
        "An obsolete list of libraries.";
    Uselistorder "uselistorder" (Class::Syntax, ALWAYS)
        "The order of a value's uses in memory, which does not change the meaning.";
    UselistorderBb "uselistorder_bb" (Class::Syntax, until(22))
        "The order of a value's uses in memory, which does not change the meaning.";
    Type "type" (Class::Syntax, ALWAYS)
        "Gives a type a name.";
    Opaque "opaque" (Class::Syntax, ALWAYS)
        "A struct whose fields are not known here.";
    Global "global" (Class::Syntax, ALWAYS)
        "A variable. Its name is its address.";
    Constant "constant" (Class::Syntax, ALWAYS)
        "A variable that is never written. Its name is its address.";
    Alias "alias" (Class::Syntax, ALWAYS)
        "A second name for an address.";
    Ifunc "ifunc" (Class::Syntax, ALWAYS)
        "A function whose address a resolver picks at load time.";
    Distinct "distinct" (Class::Syntax, ALWAYS)
        "A node that is never merged with an equal one.";
    X "x" (Class::Syntax, ALWAYS)
        "Stands between the number of elements and their type.";
    Vscale "vscale" (Class::Syntax, ALWAYS)
        "A factor of the vector's length that is known only at run time.";
    C "c" (Class::Syntax, ALWAYS)
        "Starts an array of bytes written as a string. It ends in a zero only if `\\00` is written.";
    Splat "splat" (Class::Syntax, since(18))
        "A vector with this value in every lane.";
    Ptrauth "ptrauth" (Class::Syntax, since(19))
        "A pointer with a signature.";
    Blockaddress "blockaddress" (Class::Syntax, ALWAYS)
        "The address of a block, for `indirectbr`.";
    DsoLocalEquivalent "dso_local_equivalent" (Class::Syntax, ALWAYS)
        "A function in this library that does the same as the named one.";
    NoCfi "no_cfi" (Class::Syntax, ALWAYS)
        "The function's own address, and not its entry in a control-flow integrity table.";
    Sideeffect "sideeffect" (Class::Syntax, ALWAYS)
        "The assembly has effects beyond its outputs, so it must be kept.";
    Inteldialect "inteldialect" (Class::Syntax, ALWAYS)
        "The assembly is in Intel syntax.";
    To "to" (Class::Syntax, ALWAYS)
        "Comes before the type of a cast's result, or the block to go on in.";
    From "from" (Class::Syntax, ALWAYS)
        "Comes before the pad that is left.";
    Within "within" (Class::Syntax, ALWAYS)
        "Comes before the enclosing pad, or `none`.";
    Unwind "unwind" (Class::Syntax, ALWAYS)
        "Comes before where an exception goes. On assembly: it may throw.";
    Caller "caller" (Class::Syntax, ALWAYS)
        "The exception leaves the function.";
    Cleanup "cleanup" (Class::Syntax, ALWAYS)
        "The landing pad is entered for every exception.";
    Catch "catch" (Class::Syntax, ALWAYS)
        "The landing pad is entered for exceptions of this type.";
    Filter "filter" (Class::Syntax, ALWAYS)
        "The landing pad is entered for exceptions that are not of these types.";
    Any "any" (Class::Syntax, ALWAYS)
        "The linker keeps any one group of this name.";
    Exactmatch "exactmatch" (Class::Syntax, ALWAYS)
        "All groups of this name must have the same contents.";
    Largest "largest" (Class::Syntax, ALWAYS)
        "The linker keeps the largest group of this name.";
    Nodeduplicate "nodeduplicate" (Class::Syntax, ALWAYS)
        "The linker keeps every group of this name.";
    Noduplicates "noduplicates" (Class::Syntax, until(12))
        "The linker keeps every group of this name.";
    Samesize "samesize" (Class::Syntax, ALWAYS)
        "All groups of this name must have the same size.";
}
