//! The attributes of functions, parameters and results.

use super::{ALWAYS, Versions, since};

const FUNCTION: u8 = 1;
const PARAMETER: u8 = 2;
const RESULT: u8 = 4;
const VALUE: u8 = PARAMETER | RESULT;

impl Attribute {
    /// Whether it changes where a value is passed, or with which bits.
    pub fn is_about_passing(self) -> bool {
        use Attribute::*;
        matches!(self, Byval | Sret | Signext | Zeroext | Inreg | Inalloca | Swiftself | Swiftasync | Swifterror)
    }

    pub fn fits_function(self) -> bool {
        self.places() & FUNCTION != 0
    }

    pub fn fits_result(self) -> bool {
        self.places() & RESULT != 0
    }

    pub fn fits_parameter(self) -> bool {
        self.places() & PARAMETER != 0
    }

    /// Whether its parentheses start with a type, as in `byval(i32)` and `range(i8 0, 9)`.
    pub fn takes_type(self) -> bool {
        use Attribute::*;
        matches!(self, Byval | Byref | Sret | Inalloca | Elementtype | Preallocated | Range)
    }
}

word_table! {
    Attribute { places: u8, pub versions: Versions, }

    Allockind "allockind" (FUNCTION, since(15))
        "Says whether the function allocates, reallocates or frees memory.";
    Allocsize "allocsize" (FUNCTION, ALWAYS)
        "Says which arguments give the size of the returned allocation.";
    Alwaysinline "alwaysinline" (FUNCTION, ALWAYS)
        "Inline this wherever possible, whatever it costs.";
    Argmemonly "argmemonly" (FUNCTION, ALWAYS)
        "Touches only memory that its pointer arguments lead to. Now written with `memory`.";
    Builtin "builtin" (FUNCTION, ALWAYS)
        "This call may be treated as the library function of that name, despite `nobuiltin`.";
    Cold "cold" (FUNCTION, ALWAYS)
        "Rarely called.";
    Convergent "convergent" (FUNCTION, ALWAYS)
        "Communicates with other threads, so which threads reach it together must not change.";
    CoroElideSafe "coro_elide_safe" (FUNCTION, since(20))
        "The called coroutine's frame may live in the caller's.";
    CoroOnlyDestroyWhenComplete "coro_only_destroy_when_complete" (FUNCTION, since(18))
        "The coroutine is destroyed only after its final suspension.";
    DenormalFpenv "denormal_fpenv" (FUNCTION, since(23))
        "How subnormal floating-point inputs and results are treated.";
    DisableSanitizerInstrumentation "disable_sanitizer_instrumentation" (FUNCTION, ALWAYS)
        "No sanitizer may add code here.";
    Flatten "flatten" (FUNCTION, since(23))
        "Inline the calls in this function.";
    FnRetThunkExtern "fn_ret_thunk_extern" (FUNCTION, since(15))
        "Return through an external thunk.";
    Hot "hot" (FUNCTION, ALWAYS)
        "Often called.";
    HybridPatchable "hybrid_patchable" (FUNCTION, since(19))
        "Can be patched at run time on ARM64EC.";
    InaccessiblememOrArgmemonly "inaccessiblemem_or_argmemonly" (FUNCTION, ALWAYS)
        "Touches only its arguments' memory and memory that the module cannot reach. Now written with `memory`.";
    Inaccessiblememonly "inaccessiblememonly" (FUNCTION, ALWAYS)
        "Touches only memory that the module cannot reach. Now written with `memory`.";
    Inlinehint "inlinehint" (FUNCTION, ALWAYS)
        "The source asked for inlining.";
    Jumptable "jumptable" (FUNCTION, ALWAYS)
        "Taking its address goes through a jump table.";
    Memory "memory" (FUNCTION, since(16))
        "Which memory the function may read or write.";
    Minsize "minsize" (FUNCTION, ALWAYS)
        "Make the code as small as possible, even if slower.";
    Mustprogress "mustprogress" (FUNCTION, ALWAYS)
        "Must return or have a visible effect, so a loop that does neither may be removed.";
    Naked "naked" (FUNCTION, ALWAYS)
        "Has no prologue or epilogue.";
    Nobuiltin "nobuiltin" (FUNCTION, ALWAYS)
        "Not to be treated as the library function of that name.";
    Nocallback "nocallback" (FUNCTION, ALWAYS)
        "Never calls back into this module.";
    NocfCheck "nocf_check" (FUNCTION, ALWAYS)
        "Exempt from control-flow protection.";
    Nocreateundeforpoison "nocreateundeforpoison" (FUNCTION, since(22))
        "Gives undef or poison only if an argument is.";
    Nodivergencesource "nodivergencesource" (FUNCTION, since(20))
        "Gives the same result in all threads that pass the same arguments.";
    Noduplicate "noduplicate" (FUNCTION, ALWAYS)
        "Calls to it must not be copied.";
    Noimplicitfloat "noimplicitfloat" (FUNCTION, ALWAYS)
        "Add no floating-point or vector code that the source lacks.";
    Noinline "noinline" (FUNCTION, ALWAYS)
        "Never inline this.";
    Noipa "noipa" (FUNCTION, since(23))
        "Its callers learn nothing from its body. It may still be inlined.";
    Nomerge "nomerge" (FUNCTION, ALWAYS)
        "Calls to it must not be merged.";
    Nonlazybind "nonlazybind" (FUNCTION, ALWAYS)
        "Resolve the symbol at load time, not at the first call.";
    Nooutline "nooutline" (FUNCTION, since(23))
        "Move no code out into other functions.";
    Noprofile "noprofile" (FUNCTION, ALWAYS)
        "No profiling code here, nor inlined from or into code that has it.";
    Norecurse "norecurse" (FUNCTION, ALWAYS)
        "Never calls itself, directly or through others.";
    Noredzone "noredzone" (FUNCTION, ALWAYS)
        "Do not use the area below the stack pointer.";
    Noreturn "noreturn" (FUNCTION, ALWAYS)
        "Never returns, though it may unwind.";
    NosanitizeBounds "nosanitize_bounds" (FUNCTION, since(15))
        "No bounds checks from the sanitizer.";
    NosanitizeCoverage "nosanitize_coverage" (FUNCTION, ALWAYS)
        "No coverage instrumentation.";
    Nosync "nosync" (FUNCTION, ALWAYS)
        "Does not synchronise with other threads.";
    Nounwind "nounwind" (FUNCTION, ALWAYS)
        "Never throws an exception.";
    NullPointerIsValid "null_pointer_is_valid" (FUNCTION, ALWAYS)
        "Address zero may hold an object.";
    Optdebug "optdebug" (FUNCTION, since(18))
        "Optimise only in ways that keep debugging good.";
    Optforfuzzing "optforfuzzing" (FUNCTION, ALWAYS)
        "Optimise so that a fuzzer sees the most branches.";
    Optnone "optnone" (FUNCTION, ALWAYS)
        "Do not optimise this function.";
    Optsize "optsize" (FUNCTION, ALWAYS)
        "Prefer small code where that costs little speed.";
    Presplitcoroutine "presplitcoroutine" (FUNCTION, since(15))
        "A coroutine that has not been split into its parts yet.";
    ReturnsTwice "returns_twice" (FUNCTION, ALWAYS)
        "May return more than once, like `setjmp`.";
    Safestack "safestack" (FUNCTION, ALWAYS)
        "Keep objects that could overflow on a separate stack.";
    SanitizeAddress "sanitize_address" (FUNCTION, ALWAYS)
        "Instrument for AddressSanitizer.";
    SanitizeAllocToken "sanitize_alloc_token" (FUNCTION, since(22))
        "Instrument allocations with tokens.";
    SanitizeHwaddress "sanitize_hwaddress" (FUNCTION, ALWAYS)
        "Instrument for the hardware-assisted AddressSanitizer.";
    SanitizeMemory "sanitize_memory" (FUNCTION, ALWAYS)
        "Instrument for MemorySanitizer.";
    SanitizeMemtag "sanitize_memtag" (FUNCTION, ALWAYS)
        "Use memory tagging.";
    SanitizeNumericalStability "sanitize_numerical_stability" (FUNCTION, since(19))
        "Instrument to find floating-point instability.";
    SanitizeRealtime "sanitize_realtime" (FUNCTION, since(20))
        "Must not block; RealtimeSanitizer checks it.";
    SanitizeRealtimeBlocking "sanitize_realtime_blocking" (FUNCTION, since(20))
        "Blocks, so real-time code must not call it.";
    SanitizeThread "sanitize_thread" (FUNCTION, ALWAYS)
        "Instrument for ThreadSanitizer.";
    SanitizeType "sanitize_type" (FUNCTION, since(20))
        "Instrument to find aliasing between types.";
    Shadowcallstack "shadowcallstack" (FUNCTION, ALWAYS)
        "Keep the return address on a separate stack.";
    Skipprofile "skipprofile" (FUNCTION, since(16))
        "No profiling code here.";
    Speculatable "speculatable" (FUNCTION, ALWAYS)
        "Has no effects or undefined behaviour, so it may be called where the source would not.";
    SpeculativeLoadHardening "speculative_load_hardening" (FUNCTION, ALWAYS)
        "Guard loads against speculative execution attacks.";
    Ssp "ssp" (FUNCTION, ALWAYS)
        "Add a stack canary if there is a character buffer.";
    Sspreq "sspreq" (FUNCTION, ALWAYS)
        "Always add a stack canary.";
    Sspstrong "sspstrong" (FUNCTION, ALWAYS)
        "Add a stack canary if there is any array, or a local whose address is taken.";
    Strictfp "strictfp" (FUNCTION, ALWAYS)
        "The rounding mode and floating-point exceptions matter here.";
    Uwtable "uwtable" (FUNCTION, ALWAYS)
        "Needs unwind tables even if it never throws.";
    VscaleRange "vscale_range" (FUNCTION, ALWAYS)
        "The least and greatest `vscale`.";
    Willreturn "willreturn" (FUNCTION, ALWAYS)
        "Always comes back, by returning or unwinding.";
    Allocalign "allocalign" (PARAMETER, since(15))
        "This argument is the alignment of the allocation.";
    Allocptr "allocptr" (PARAMETER, since(15))
        "This argument is the allocation that is freed or resized.";
    Byref "byref" (PARAMETER, ALWAYS)
        "Points to an argument of this type in memory, which is not copied.";
    Byval "byval" (PARAMETER, ALWAYS)
        "The callee gets its own copy of the object that this points to.";
    Captures "captures" (PARAMETER, since(20))
        "What the callee may keep of this pointer: its address, the right to access through it, or nothing.";
    DeadOnReturn "dead_on_return" (PARAMETER, since(21))
        "Nothing reads this memory after the call returns. A number limits that to so many bytes.";
    DeadOnUnwind "dead_on_unwind" (PARAMETER, since(18))
        "Nothing reads this memory if the call unwinds.";
    Elementtype "elementtype" (PARAMETER, ALWAYS)
        "The type that this pointer refers to, for intrinsics and assembly that need it.";
    Immarg "immarg" (PARAMETER, ALWAYS)
        "Must be a constant.";
    Inalloca "inalloca" (PARAMETER, ALWAYS)
        "Points to arguments that the caller has built on the stack.";
    Initializes "initializes" (PARAMETER, since(19))
        "The callee writes these byte ranges before reading them.";
    Nest "nest" (PARAMETER, ALWAYS)
        "The static chain of a nested function.";
    Nocapture "nocapture" (PARAMETER, ALWAYS)
        "The callee keeps no copy of this pointer. Now written `captures(none)`.";
    Returned "returned" (PARAMETER, ALWAYS)
        "The function returns this argument.";
    Sret "sret" (PARAMETER, ALWAYS)
        "Points to where the callee stores its result.";
    Swiftasync "swiftasync" (PARAMETER, ALWAYS)
        "Swift's asynchronous context.";
    Swifterror "swifterror" (PARAMETER, ALWAYS)
        "Where Swift's error is passed back.";
    Swiftself "swiftself" (PARAMETER, ALWAYS)
        "Swift's `self`.";
    Writable "writable" (PARAMETER, since(18))
        "The dereferenceable bytes may be written to.";
    Dereferenceable "dereferenceable" (VALUE, ALWAYS)
        "This many bytes can be read through the pointer.";
    DereferenceableOrNull "dereferenceable_or_null" (VALUE, ALWAYS)
        "Null, or else this many bytes can be read through the pointer.";
    Inreg "inreg" (VALUE, ALWAYS)
        "Pass it in a register, in the target's own way.";
    Noalias "noalias" (VALUE, ALWAYS)
        "Memory written through this pointer is reached by no unrelated one. On a result: fresh memory.";
    Noext "noext" (VALUE, since(20))
        "A small integer whose upper bits need no extension.";
    Nofpclass "nofpclass" (VALUE, since(17))
        "Is poison if it is one of these kinds of floating-point value.";
    Nonnull "nonnull" (VALUE, ALWAYS)
        "Is poison if null.";
    Noundef "noundef" (VALUE, ALWAYS)
        "Is neither undef nor poison, or else behaviour is undefined.";
    Range "range" (VALUE, since(19))
        "Is poison outside this range, whose upper end is left out.";
    Signext "signext" (VALUE, ALWAYS)
        "Passed sign-extended to the width that the ABI needs.";
    Zeroext "zeroext" (VALUE, ALWAYS)
        "Passed zero-extended to the width that the ABI needs.";
    Nofree "nofree" (FUNCTION | PARAMETER, ALWAYS)
        "Frees no memory.";
    Preallocated "preallocated" (FUNCTION | PARAMETER, ALWAYS)
        "Uses argument memory that `llvm.call.preallocated.setup` has reserved.";
    Readnone "readnone" (FUNCTION | PARAMETER, ALWAYS)
        "Neither reads nor writes the memory.";
    Readonly "readonly" (FUNCTION | PARAMETER, ALWAYS)
        "Does not write the memory.";
    Writeonly "writeonly" (FUNCTION | PARAMETER, ALWAYS)
        "Does not read the memory.";
    Align "align" (FUNCTION | VALUE, ALWAYS)
        "The address is a multiple of this many bytes.";
    Alignstack "alignstack" (FUNCTION | VALUE, ALWAYS)
        "Align the stack to this many bytes.";
}
