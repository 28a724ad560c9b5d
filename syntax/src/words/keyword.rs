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

impl Keyword {
    pub fn class(self) -> Class {
        self.facts().0
    }

    pub fn versions(self) -> Versions {
        self.facts().1
    }
}

word_table!(Keyword: (Class, Versions) {
    Private "private" (Class::Linkage, ALWAYS);
    Internal "internal" (Class::Linkage, ALWAYS);
    AvailableExternally "available_externally" (Class::Linkage, ALWAYS);
    Linkonce "linkonce" (Class::Linkage, ALWAYS);
    Weak "weak" (Class::Linkage, ALWAYS);
    Common "common" (Class::Linkage, ALWAYS);
    Appending "appending" (Class::Linkage, ALWAYS);
    ExternWeak "extern_weak" (Class::Linkage, ALWAYS);
    LinkonceOdr "linkonce_odr" (Class::Linkage, ALWAYS);
    WeakOdr "weak_odr" (Class::Linkage, ALWAYS);
    External "external" (Class::Linkage, ALWAYS);
    DsoLocal "dso_local" (Class::Preemption, ALWAYS);
    DsoPreemptable "dso_preemptable" (Class::Preemption, ALWAYS);
    Default "default" (Class::Visibility, ALWAYS);
    Hidden "hidden" (Class::Visibility, ALWAYS);
    Protected "protected" (Class::Visibility, ALWAYS);
    Dllimport "dllimport" (Class::Storage, ALWAYS);
    Dllexport "dllexport" (Class::Storage, ALWAYS);
    ThreadLocal "thread_local" (Class::Property, ALWAYS);
    UnnamedAddr "unnamed_addr" (Class::Property, ALWAYS);
    LocalUnnamedAddr "local_unnamed_addr" (Class::Property, ALWAYS);
    ExternallyInitialized "externally_initialized" (Class::Property, ALWAYS);
    Addrspace "addrspace" (Class::Property, ALWAYS);
    Section "section" (Class::Property, ALWAYS);
    Partition "partition" (Class::Property, ALWAYS);
    CodeModel "code_model" (Class::Property, since(18));
    Comdat "comdat" (Class::Property, ALWAYS);
    Gc "gc" (Class::Property, ALWAYS);
    Prefix "prefix" (Class::Property, ALWAYS);
    Prologue "prologue" (Class::Property, ALWAYS);
    Personality "personality" (Class::Property, ALWAYS);
    NoSanitizeAddress "no_sanitize_address" (Class::Property, since(15));
    NoSanitizeHwaddress "no_sanitize_hwaddress" (Class::Property, since(15));
    SanitizeAddressDyninit "sanitize_address_dyninit" (Class::Property, since(15));
    Prefalign "prefalign" (Class::Property, since(23));
    Cc "cc" (Class::CallingConvention, ALWAYS);
    Ccc "ccc" (Class::CallingConvention, ALWAYS);
    Fastcc "fastcc" (Class::CallingConvention, ALWAYS);
    Coldcc "coldcc" (Class::CallingConvention, ALWAYS);
    Tailcc "tailcc" (Class::CallingConvention, ALWAYS);
    Ghccc "ghccc" (Class::CallingConvention, ALWAYS);
    Swiftcc "swiftcc" (Class::CallingConvention, ALWAYS);
    Swifttailcc "swifttailcc" (Class::CallingConvention, ALWAYS);
    CxxFastTlscc "cxx_fast_tlscc" (Class::CallingConvention, ALWAYS);
    Anyregcc "anyregcc" (Class::CallingConvention, ALWAYS);
    PreserveMostcc "preserve_mostcc" (Class::CallingConvention, ALWAYS);
    PreserveAllcc "preserve_allcc" (Class::CallingConvention, ALWAYS);
    PreserveNonecc "preserve_nonecc" (Class::CallingConvention, since(19));
    CfguardCheckcc "cfguard_checkcc" (Class::CallingConvention, ALWAYS);
    Graalcc "graalcc" (Class::CallingConvention, since(18));
    WebkitJscc "webkit_jscc" (Class::CallingConvention, until(17));
    Hhvmcc "hhvmcc" (Class::CallingConvention, ALWAYS);
    HhvmCcc "hhvm_ccc" (Class::CallingConvention, ALWAYS);
    IntelOclBicc "intel_ocl_bicc" (Class::CallingConvention, ALWAYS);
    Win64cc "win64cc" (Class::CallingConvention, ALWAYS);
    X8664Sysvcc "x86_64_sysvcc" (Class::CallingConvention, ALWAYS);
    X86Stdcallcc "x86_stdcallcc" (Class::CallingConvention, ALWAYS);
    X86Fastcallcc "x86_fastcallcc" (Class::CallingConvention, ALWAYS);
    X86Thiscallcc "x86_thiscallcc" (Class::CallingConvention, ALWAYS);
    X86Vectorcallcc "x86_vectorcallcc" (Class::CallingConvention, ALWAYS);
    X86Regcallcc "x86_regcallcc" (Class::CallingConvention, ALWAYS);
    X86Intrcc "x86_intrcc" (Class::CallingConvention, ALWAYS);
    ArmApcscc "arm_apcscc" (Class::CallingConvention, ALWAYS);
    ArmAapcscc "arm_aapcscc" (Class::CallingConvention, ALWAYS);
    ArmAapcsVfpcc "arm_aapcs_vfpcc" (Class::CallingConvention, ALWAYS);
    Aarch64VectorPcs "aarch64_vector_pcs" (Class::CallingConvention, ALWAYS);
    Aarch64SveVectorPcs "aarch64_sve_vector_pcs" (Class::CallingConvention, ALWAYS);
    Aarch64SmePreservemostFromX0 "aarch64_sme_preservemost_from_x0" (Class::CallingConvention, since(16));
    Aarch64SmePreservemostFromX1 "aarch64_sme_preservemost_from_x1" (Class::CallingConvention, since(19));
    Aarch64SmePreservemostFromX2 "aarch64_sme_preservemost_from_x2" (Class::CallingConvention, since(16));
    AmdgpuVs "amdgpu_vs" (Class::CallingConvention, ALWAYS);
    AmdgpuLs "amdgpu_ls" (Class::CallingConvention, ALWAYS);
    AmdgpuHs "amdgpu_hs" (Class::CallingConvention, ALWAYS);
    AmdgpuEs "amdgpu_es" (Class::CallingConvention, ALWAYS);
    AmdgpuGs "amdgpu_gs" (Class::CallingConvention, ALWAYS);
    AmdgpuPs "amdgpu_ps" (Class::CallingConvention, ALWAYS);
    AmdgpuCs "amdgpu_cs" (Class::CallingConvention, ALWAYS);
    AmdgpuCsChain "amdgpu_cs_chain" (Class::CallingConvention, since(17));
    AmdgpuCsChainPreserve "amdgpu_cs_chain_preserve" (Class::CallingConvention, since(17));
    AmdgpuKernel "amdgpu_kernel" (Class::CallingConvention, ALWAYS);
    AmdgpuGfx "amdgpu_gfx" (Class::CallingConvention, ALWAYS);
    AmdgpuGfxWholeWave "amdgpu_gfx_whole_wave" (Class::CallingConvention, since(22));
    AvrIntrcc "avr_intrcc" (Class::CallingConvention, ALWAYS);
    AvrSignalcc "avr_signalcc" (Class::CallingConvention, ALWAYS);
    Msp430Intrcc "msp430_intrcc" (Class::CallingConvention, ALWAYS);
    M68kRtdcc "m68k_rtdcc" (Class::CallingConvention, since(18));
    PtxKernel "ptx_kernel" (Class::CallingConvention, ALWAYS);
    PtxDevice "ptx_device" (Class::CallingConvention, ALWAYS);
    SpirKernel "spir_kernel" (Class::CallingConvention, ALWAYS);
    SpirFunc "spir_func" (Class::CallingConvention, ALWAYS);
    RiscvVectorCc "riscv_vector_cc" (Class::CallingConvention, since(19));
    RiscvVlsCc "riscv_vls_cc" (Class::CallingConvention, since(21));
    CheriotCompartmentcallcc "cheriot_compartmentcallcc" (Class::CallingConvention, since(22));
    CheriotCompartmentcalleecc "cheriot_compartmentcalleecc" (Class::CallingConvention, since(22));
    CheriotLibrarycallcc "cheriot_librarycallcc" (Class::CallingConvention, since(22));
    Nuw "nuw" (Class::Flag, ALWAYS);
    Nsw "nsw" (Class::Flag, ALWAYS);
    Nusw "nusw" (Class::Flag, since(19));
    Exact "exact" (Class::Flag, ALWAYS);
    Disjoint "disjoint" (Class::Flag, since(18));
    Nneg "nneg" (Class::Flag, since(18));
    Samesign "samesign" (Class::Flag, since(20));
    Inbounds "inbounds" (Class::Flag, ALWAYS);
    Inrange "inrange" (Class::Flag, ALWAYS);
    Atomic "atomic" (Class::Flag, ALWAYS);
    Volatile "volatile" (Class::Flag, ALWAYS);
    Elementwise "elementwise" (Class::Flag, since(23));
    Fast "fast" (Class::FastMath, ALWAYS);
    Nnan "nnan" (Class::FastMath, ALWAYS);
    Ninf "ninf" (Class::FastMath, ALWAYS);
    Nsz "nsz" (Class::FastMath, ALWAYS);
    Arcp "arcp" (Class::FastMath, ALWAYS);
    Contract "contract" (Class::FastMath, ALWAYS);
    Afn "afn" (Class::FastMath, ALWAYS);
    Reassoc "reassoc" (Class::FastMath, ALWAYS);
    Tail "tail" (Class::Tail, ALWAYS);
    Musttail "musttail" (Class::Tail, ALWAYS);
    Notail "notail" (Class::Tail, ALWAYS);
    Eq "eq" (Class::Predicate, ALWAYS);
    Ne "ne" (Class::Predicate, ALWAYS);
    Slt "slt" (Class::Predicate, ALWAYS);
    Sgt "sgt" (Class::Predicate, ALWAYS);
    Sle "sle" (Class::Predicate, ALWAYS);
    Sge "sge" (Class::Predicate, ALWAYS);
    Ult "ult" (Class::Predicate, ALWAYS);
    Ugt "ugt" (Class::Predicate, ALWAYS);
    Ule "ule" (Class::Predicate, ALWAYS);
    Uge "uge" (Class::Predicate, ALWAYS);
    Oeq "oeq" (Class::Predicate, ALWAYS);
    One "one" (Class::Predicate, ALWAYS);
    Olt "olt" (Class::Predicate, ALWAYS);
    Ogt "ogt" (Class::Predicate, ALWAYS);
    Ole "ole" (Class::Predicate, ALWAYS);
    Oge "oge" (Class::Predicate, ALWAYS);
    Ord "ord" (Class::Predicate, ALWAYS);
    Uno "uno" (Class::Predicate, ALWAYS);
    Ueq "ueq" (Class::Predicate, ALWAYS);
    Une "une" (Class::Predicate, ALWAYS);
    Unordered "unordered" (Class::Ordering, ALWAYS);
    Monotonic "monotonic" (Class::Ordering, ALWAYS);
    Acquire "acquire" (Class::Ordering, ALWAYS);
    Release "release" (Class::Ordering, ALWAYS);
    AcqRel "acq_rel" (Class::Ordering, ALWAYS);
    SeqCst "seq_cst" (Class::Ordering, ALWAYS);
    Singlethread "singlethread" (Class::Ordering, until(4));
    Syncscope "syncscope" (Class::Ordering, ALWAYS);
    Xchg "xchg" (Class::AtomicOperation, ALWAYS);
    Nand "nand" (Class::AtomicOperation, ALWAYS);
    Max "max" (Class::AtomicOperation, ALWAYS);
    Min "min" (Class::AtomicOperation, ALWAYS);
    Umax "umax" (Class::AtomicOperation, ALWAYS);
    Umin "umin" (Class::AtomicOperation, ALWAYS);
    Fmax "fmax" (Class::AtomicOperation, since(15));
    Fmin "fmin" (Class::AtomicOperation, since(15));
    Fmaximum "fmaximum" (Class::AtomicOperation, since(21));
    Fminimum "fminimum" (Class::AtomicOperation, since(21));
    Fmaximumnum "fmaximumnum" (Class::AtomicOperation, since(23));
    Fminimumnum "fminimumnum" (Class::AtomicOperation, since(23));
    UincWrap "uinc_wrap" (Class::AtomicOperation, since(16));
    UdecWrap "udec_wrap" (Class::AtomicOperation, since(16));
    UsubCond "usub_cond" (Class::AtomicOperation, since(20));
    UsubSat "usub_sat" (Class::AtomicOperation, since(20));
    Void "void" (Class::Type, ALWAYS);
    Half "half" (Class::Type, ALWAYS);
    Bfloat "bfloat" (Class::Type, ALWAYS);
    Float "float" (Class::Type, ALWAYS);
    Double "double" (Class::Type, ALWAYS);
    X86Fp80 "x86_fp80" (Class::Type, ALWAYS);
    Fp128 "fp128" (Class::Type, ALWAYS);
    PpcFp128 "ppc_fp128" (Class::Type, ALWAYS);
    X86Mmx "x86_mmx" (Class::Type, ALWAYS);
    X86Amx "x86_amx" (Class::Type, ALWAYS);
    Label "label" (Class::Type, ALWAYS);
    Metadata "metadata" (Class::Type, ALWAYS);
    Token "token" (Class::Type, ALWAYS);
    Ptr "ptr" (Class::Type, since(15));
    True "true" (Class::Constant, ALWAYS);
    False "false" (Class::Constant, ALWAYS);
    Null "null" (Class::Constant, ALWAYS);
    None "none" (Class::Constant, ALWAYS);
    Undef "undef" (Class::Constant, ALWAYS);
    Poison "poison" (Class::Constant, ALWAYS);
    Zeroinitializer "zeroinitializer" (Class::Constant, ALWAYS);
    Define "define" (Class::Syntax, ALWAYS);
    Declare "declare" (Class::Syntax, ALWAYS);
    Attributes "attributes" (Class::Syntax, ALWAYS);
    SourceFilename "source_filename" (Class::Syntax, ALWAYS);
    Target "target" (Class::Syntax, ALWAYS);
    Triple "triple" (Class::Syntax, ALWAYS);
    Datalayout "datalayout" (Class::Syntax, ALWAYS);
    Module "module" (Class::Syntax, ALWAYS);
    Asm "asm" (Class::Syntax, ALWAYS);
    Deplibs "deplibs" (Class::Syntax, until(12));
    Uselistorder "uselistorder" (Class::Syntax, ALWAYS);
    UselistorderBb "uselistorder_bb" (Class::Syntax, ALWAYS);
    Type "type" (Class::Syntax, ALWAYS);
    Opaque "opaque" (Class::Syntax, ALWAYS);
    Global "global" (Class::Syntax, ALWAYS);
    Constant "constant" (Class::Syntax, ALWAYS);
    Alias "alias" (Class::Syntax, ALWAYS);
    Ifunc "ifunc" (Class::Syntax, ALWAYS);
    Distinct "distinct" (Class::Syntax, ALWAYS);
    X "x" (Class::Syntax, ALWAYS);
    Vscale "vscale" (Class::Syntax, ALWAYS);
    C "c" (Class::Syntax, ALWAYS);
    Splat "splat" (Class::Syntax, since(18));
    Ptrauth "ptrauth" (Class::Syntax, since(19));
    Blockaddress "blockaddress" (Class::Syntax, ALWAYS);
    DsoLocalEquivalent "dso_local_equivalent" (Class::Syntax, ALWAYS);
    NoCfi "no_cfi" (Class::Syntax, ALWAYS);
    Sideeffect "sideeffect" (Class::Syntax, ALWAYS);
    Inteldialect "inteldialect" (Class::Syntax, ALWAYS);
    To "to" (Class::Syntax, ALWAYS);
    From "from" (Class::Syntax, ALWAYS);
    Within "within" (Class::Syntax, ALWAYS);
    Unwind "unwind" (Class::Syntax, ALWAYS);
    Caller "caller" (Class::Syntax, ALWAYS);
    Cleanup "cleanup" (Class::Syntax, ALWAYS);
    Catch "catch" (Class::Syntax, ALWAYS);
    Filter "filter" (Class::Syntax, ALWAYS);
    Any "any" (Class::Syntax, ALWAYS);
    Exactmatch "exactmatch" (Class::Syntax, ALWAYS);
    Largest "largest" (Class::Syntax, ALWAYS);
    Nodeduplicate "nodeduplicate" (Class::Syntax, ALWAYS);
    Noduplicates "noduplicates" (Class::Syntax, until(12));
    Samesize "samesize" (Class::Syntax, ALWAYS);
});
