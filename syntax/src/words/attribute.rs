//! The attributes of functions, parameters and results.

use super::{ALWAYS, Versions, since};

const FUNCTION: u8 = 1;
const PARAMETER: u8 = 2;
const RESULT: u8 = 4;
const VALUE: u8 = PARAMETER | RESULT;

impl Attribute {
    pub fn fits_function(self) -> bool {
        self.facts().0 & FUNCTION != 0
    }

    pub fn fits_parameter(self) -> bool {
        self.facts().0 & PARAMETER != 0
    }

    pub fn fits_result(self) -> bool {
        self.facts().0 & RESULT != 0
    }

    pub fn versions(self) -> Versions {
        self.facts().1
    }
}

word_table!(Attribute: (u8, Versions) {
    Allockind "allockind" (FUNCTION, since(15));
    Allocsize "allocsize" (FUNCTION, ALWAYS);
    Alwaysinline "alwaysinline" (FUNCTION, ALWAYS);
    Argmemonly "argmemonly" (FUNCTION, ALWAYS);
    Builtin "builtin" (FUNCTION, ALWAYS);
    Cold "cold" (FUNCTION, ALWAYS);
    Convergent "convergent" (FUNCTION, ALWAYS);
    CoroElideSafe "coro_elide_safe" (FUNCTION, since(20));
    CoroOnlyDestroyWhenComplete "coro_only_destroy_when_complete" (FUNCTION, since(18));
    DenormalFpenv "denormal_fpenv" (FUNCTION, since(23));
    DisableSanitizerInstrumentation "disable_sanitizer_instrumentation" (FUNCTION, ALWAYS);
    Flatten "flatten" (FUNCTION, since(23));
    FnRetThunkExtern "fn_ret_thunk_extern" (FUNCTION, since(15));
    Hot "hot" (FUNCTION, ALWAYS);
    HybridPatchable "hybrid_patchable" (FUNCTION, since(19));
    InaccessiblememOrArgmemonly "inaccessiblemem_or_argmemonly" (FUNCTION, ALWAYS);
    Inaccessiblememonly "inaccessiblememonly" (FUNCTION, ALWAYS);
    Inlinehint "inlinehint" (FUNCTION, ALWAYS);
    Jumptable "jumptable" (FUNCTION, ALWAYS);
    Memory "memory" (FUNCTION, since(16));
    Minsize "minsize" (FUNCTION, ALWAYS);
    Mustprogress "mustprogress" (FUNCTION, ALWAYS);
    Naked "naked" (FUNCTION, ALWAYS);
    Nobuiltin "nobuiltin" (FUNCTION, ALWAYS);
    Nocallback "nocallback" (FUNCTION, ALWAYS);
    NocfCheck "nocf_check" (FUNCTION, ALWAYS);
    Nocreateundeforpoison "nocreateundeforpoison" (FUNCTION, since(22));
    Nodivergencesource "nodivergencesource" (FUNCTION, since(20));
    Noduplicate "noduplicate" (FUNCTION, ALWAYS);
    Noimplicitfloat "noimplicitfloat" (FUNCTION, ALWAYS);
    Noinline "noinline" (FUNCTION, ALWAYS);
    Noipa "noipa" (FUNCTION, since(23));
    Nomerge "nomerge" (FUNCTION, ALWAYS);
    Nonlazybind "nonlazybind" (FUNCTION, ALWAYS);
    Nooutline "nooutline" (FUNCTION, since(23));
    Noprofile "noprofile" (FUNCTION, ALWAYS);
    Norecurse "norecurse" (FUNCTION, ALWAYS);
    Noredzone "noredzone" (FUNCTION, ALWAYS);
    Noreturn "noreturn" (FUNCTION, ALWAYS);
    NosanitizeBounds "nosanitize_bounds" (FUNCTION, since(15));
    NosanitizeCoverage "nosanitize_coverage" (FUNCTION, ALWAYS);
    Nosync "nosync" (FUNCTION, ALWAYS);
    Nounwind "nounwind" (FUNCTION, ALWAYS);
    NullPointerIsValid "null_pointer_is_valid" (FUNCTION, ALWAYS);
    Optdebug "optdebug" (FUNCTION, since(18));
    Optforfuzzing "optforfuzzing" (FUNCTION, ALWAYS);
    Optnone "optnone" (FUNCTION, ALWAYS);
    Optsize "optsize" (FUNCTION, ALWAYS);
    Presplitcoroutine "presplitcoroutine" (FUNCTION, since(15));
    ReturnsTwice "returns_twice" (FUNCTION, ALWAYS);
    Safestack "safestack" (FUNCTION, ALWAYS);
    SanitizeAddress "sanitize_address" (FUNCTION, ALWAYS);
    SanitizeAllocToken "sanitize_alloc_token" (FUNCTION, since(22));
    SanitizeHwaddress "sanitize_hwaddress" (FUNCTION, ALWAYS);
    SanitizeMemory "sanitize_memory" (FUNCTION, ALWAYS);
    SanitizeMemtag "sanitize_memtag" (FUNCTION, ALWAYS);
    SanitizeNumericalStability "sanitize_numerical_stability" (FUNCTION, since(19));
    SanitizeRealtime "sanitize_realtime" (FUNCTION, since(20));
    SanitizeRealtimeBlocking "sanitize_realtime_blocking" (FUNCTION, since(20));
    SanitizeThread "sanitize_thread" (FUNCTION, ALWAYS);
    SanitizeType "sanitize_type" (FUNCTION, since(20));
    Shadowcallstack "shadowcallstack" (FUNCTION, ALWAYS);
    Skipprofile "skipprofile" (FUNCTION, since(16));
    Speculatable "speculatable" (FUNCTION, ALWAYS);
    SpeculativeLoadHardening "speculative_load_hardening" (FUNCTION, ALWAYS);
    Ssp "ssp" (FUNCTION, ALWAYS);
    Sspreq "sspreq" (FUNCTION, ALWAYS);
    Sspstrong "sspstrong" (FUNCTION, ALWAYS);
    Strictfp "strictfp" (FUNCTION, ALWAYS);
    Uwtable "uwtable" (FUNCTION, ALWAYS);
    VscaleRange "vscale_range" (FUNCTION, ALWAYS);
    Willreturn "willreturn" (FUNCTION, ALWAYS);
    Allocalign "allocalign" (PARAMETER, since(15));
    Allocptr "allocptr" (PARAMETER, since(15));
    Byref "byref" (PARAMETER, ALWAYS);
    Byval "byval" (PARAMETER, ALWAYS);
    Captures "captures" (PARAMETER, since(20));
    DeadOnReturn "dead_on_return" (PARAMETER, since(21));
    DeadOnUnwind "dead_on_unwind" (PARAMETER, since(18));
    Elementtype "elementtype" (PARAMETER, ALWAYS);
    Immarg "immarg" (PARAMETER, ALWAYS);
    Inalloca "inalloca" (PARAMETER, ALWAYS);
    Initializes "initializes" (PARAMETER, since(19));
    Nest "nest" (PARAMETER, ALWAYS);
    Nocapture "nocapture" (PARAMETER, ALWAYS);
    Returned "returned" (PARAMETER, ALWAYS);
    Sret "sret" (PARAMETER, ALWAYS);
    Swiftasync "swiftasync" (PARAMETER, ALWAYS);
    Swifterror "swifterror" (PARAMETER, ALWAYS);
    Swiftself "swiftself" (PARAMETER, ALWAYS);
    Writable "writable" (PARAMETER, since(18));
    Dereferenceable "dereferenceable" (VALUE, ALWAYS);
    DereferenceableOrNull "dereferenceable_or_null" (VALUE, ALWAYS);
    Inreg "inreg" (VALUE, ALWAYS);
    Noalias "noalias" (VALUE, ALWAYS);
    Noext "noext" (VALUE, since(20));
    Nofpclass "nofpclass" (VALUE, since(17));
    Nonnull "nonnull" (VALUE, ALWAYS);
    Noundef "noundef" (VALUE, ALWAYS);
    Range "range" (VALUE, since(19));
    Signext "signext" (VALUE, ALWAYS);
    Zeroext "zeroext" (VALUE, ALWAYS);
    Nofree "nofree" (FUNCTION | PARAMETER, ALWAYS);
    Preallocated "preallocated" (FUNCTION | PARAMETER, ALWAYS);
    Readnone "readnone" (FUNCTION | PARAMETER, ALWAYS);
    Readonly "readonly" (FUNCTION | PARAMETER, ALWAYS);
    Writeonly "writeonly" (FUNCTION | PARAMETER, ALWAYS);
    Align "align" (FUNCTION | VALUE, ALWAYS);
    Alignstack "alignstack" (FUNCTION | VALUE, ALWAYS);
});
