//! The instructions, and the constant expressions that share their names.

use super::{ALWAYS, Keyword as K, Versions, since, until};

/// How the operands of an instruction are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// So many typed values.
    Operands(u8),
    /// So many typed values, then field numbers.
    Indexed(u8),
    /// So many typed values, then orderings.
    Atomic(u8),
    Binary,
    Compare,
    Cast,
    Alloca,
    Load,
    GetElementPtr,
    Phi,
    Call,
    VaArg,
    Return,
    Branch,
    Switch,
    IndirectBranch,
    LandingPad,
    CatchSwitch,
    Pad,
    PadReturn,
}

const WRAP: &[K] = &[K::Nuw, K::Nsw];
const EXACT: &[K] = &[K::Exact];
const MEMORY: &[K] = &[K::Atomic, K::Volatile];
const FAST: &[K] = &[K::Fast, K::Nnan, K::Ninf, K::Nsz, K::Arcp, K::Contract, K::Afn, K::Reassoc];

impl Opcode {
    pub fn shape(self) -> Shape {
        self.facts().0
    }

    pub fn flags(self) -> &'static [K] {
        self.facts().1
    }

    pub fn versions(self) -> Versions {
        self.facts().2
    }

    /// The versions that have this opcode as a constant expression, if any does.
    pub fn constant_versions(self) -> Option<Versions> {
        self.facts().3
    }

    /// The table lists the terminators first.
    pub fn is_terminator(self) -> bool {
        self as u8 <= Opcode::Unreachable as u8
    }

    pub fn takes_floats(self) -> bool {
        use Opcode::*;
        matches!(self, FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp)
    }
}

// Operands, flags, versions as an instruction, versions as a constant expression.
word_table!(Opcode: (Shape, &'static [K], Versions, Option<Versions>) {
    Ret "ret" (Shape::Return, &[], ALWAYS, None);
    Br "br" (Shape::Branch, &[], ALWAYS, None);
    Switch "switch" (Shape::Switch, &[], ALWAYS, None);
    IndirectBr "indirectbr" (Shape::IndirectBranch, &[], ALWAYS, None);
    Invoke "invoke" (Shape::Call, &[], ALWAYS, None);
    CallBr "callbr" (Shape::Call, &[], ALWAYS, None);
    Resume "resume" (Shape::Operands(1), &[], ALWAYS, None);
    CatchSwitch "catchswitch" (Shape::CatchSwitch, &[], ALWAYS, None);
    CatchRet "catchret" (Shape::PadReturn, &[], ALWAYS, None);
    CleanupRet "cleanupret" (Shape::PadReturn, &[], ALWAYS, None);
    Unreachable "unreachable" (Shape::Operands(0), &[], ALWAYS, None);
    FNeg "fneg" (Shape::Operands(1), FAST, ALWAYS, Some(until(15)));
    Add "add" (Shape::Binary, WRAP, ALWAYS, Some(ALWAYS));
    Sub "sub" (Shape::Binary, WRAP, ALWAYS, Some(ALWAYS));
    Mul "mul" (Shape::Binary, WRAP, ALWAYS, Some(until(20)));
    Shl "shl" (Shape::Binary, WRAP, ALWAYS, Some(until(18)));
    UDiv "udiv" (Shape::Binary, EXACT, ALWAYS, Some(until(14)));
    SDiv "sdiv" (Shape::Binary, EXACT, ALWAYS, Some(until(14)));
    URem "urem" (Shape::Binary, &[], ALWAYS, Some(until(14)));
    SRem "srem" (Shape::Binary, &[], ALWAYS, Some(until(14)));
    LShr "lshr" (Shape::Binary, EXACT, ALWAYS, Some(until(17)));
    AShr "ashr" (Shape::Binary, EXACT, ALWAYS, Some(until(17)));
    And "and" (Shape::Binary, &[], ALWAYS, Some(until(17)));
    Or "or" (Shape::Binary, &[K::Disjoint], ALWAYS, Some(until(17)));
    Xor "xor" (Shape::Binary, &[], ALWAYS, Some(ALWAYS));
    FAdd "fadd" (Shape::Binary, FAST, ALWAYS, Some(until(14)));
    FSub "fsub" (Shape::Binary, FAST, ALWAYS, Some(until(14)));
    FMul "fmul" (Shape::Binary, FAST, ALWAYS, Some(until(14)));
    FDiv "fdiv" (Shape::Binary, FAST, ALWAYS, Some(until(14)));
    FRem "frem" (Shape::Binary, FAST, ALWAYS, Some(until(14)));
    ExtractElement "extractelement" (Shape::Operands(2), &[], ALWAYS, Some(ALWAYS));
    InsertElement "insertelement" (Shape::Operands(3), &[], ALWAYS, Some(ALWAYS));
    ShuffleVector "shufflevector" (Shape::Operands(3), &[], ALWAYS, Some(ALWAYS));
    ExtractValue "extractvalue" (Shape::Indexed(1), &[], ALWAYS, Some(until(14)));
    InsertValue "insertvalue" (Shape::Indexed(2), &[], ALWAYS, Some(until(14)));
    Alloca "alloca" (Shape::Alloca, &[], ALWAYS, None);
    Load "load" (Shape::Load, MEMORY, ALWAYS, None);
    Store "store" (Shape::Atomic(2), MEMORY, ALWAYS, None);
    Fence "fence" (Shape::Atomic(0), &[], ALWAYS, None);
    CmpXchg "cmpxchg" (Shape::Atomic(3), &[K::Weak, K::Volatile], ALWAYS, None);
    AtomicRmw "atomicrmw" (Shape::Atomic(2), &[K::Volatile, K::Elementwise], ALWAYS, None);
    GetElementPtr "getelementptr" (Shape::GetElementPtr, &[K::Inbounds, K::Nusw, K::Nuw, K::Inrange], ALWAYS, Some(ALWAYS));
    Trunc "trunc" (Shape::Cast, WRAP, ALWAYS, Some(ALWAYS));
    ZExt "zext" (Shape::Cast, &[K::Nneg], ALWAYS, Some(until(17)));
    SExt "sext" (Shape::Cast, &[], ALWAYS, Some(until(17)));
    FpTrunc "fptrunc" (Shape::Cast, FAST, ALWAYS, Some(until(17)));
    FpExt "fpext" (Shape::Cast, FAST, ALWAYS, Some(until(17)));
    FpToUi "fptoui" (Shape::Cast, &[], ALWAYS, Some(until(17)));
    FpToSi "fptosi" (Shape::Cast, &[], ALWAYS, Some(until(17)));
    UiToFp "uitofp" (Shape::Cast, &[K::Nneg], ALWAYS, Some(until(17)));
    SiToFp "sitofp" (Shape::Cast, &[], ALWAYS, Some(until(17)));
    PtrToInt "ptrtoint" (Shape::Cast, &[], ALWAYS, Some(ALWAYS));
    PtrToAddr "ptrtoaddr" (Shape::Cast, &[], since(22), Some(ALWAYS));
    IntToPtr "inttoptr" (Shape::Cast, &[], ALWAYS, Some(ALWAYS));
    BitCast "bitcast" (Shape::Cast, &[], ALWAYS, Some(ALWAYS));
    AddrSpaceCast "addrspacecast" (Shape::Cast, &[], ALWAYS, Some(ALWAYS));
    ICmp "icmp" (Shape::Compare, &[K::Samesign], ALWAYS, Some(until(18)));
    FCmp "fcmp" (Shape::Compare, FAST, ALWAYS, Some(until(18)));
    Phi "phi" (Shape::Phi, FAST, ALWAYS, None);
    Select "select" (Shape::Operands(3), FAST, ALWAYS, Some(until(16)));
    Freeze "freeze" (Shape::Operands(1), &[], ALWAYS, None);
    Call "call" (Shape::Call, FAST, ALWAYS, None);
    VaArg "va_arg" (Shape::VaArg, &[], ALWAYS, None);
    LandingPad "landingpad" (Shape::LandingPad, &[], ALWAYS, None);
    CatchPad "catchpad" (Shape::Pad, &[], ALWAYS, None);
    CleanupPad "cleanuppad" (Shape::Pad, &[], ALWAYS, None);
});
