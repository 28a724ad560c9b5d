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
const MEMORY: &[K] = &[K::Atomic, K::Volatile, K::Elementwise];
const FAST: &[K] = &[K::Fast, K::Nnan, K::Ninf, K::Nsz, K::Arcp, K::Contract, K::Afn, K::Reassoc];
const FAST_OR_NNEG: &[K] = &[K::Fast, K::Nnan, K::Ninf, K::Nsz, K::Arcp, K::Contract, K::Afn, K::Reassoc, K::Nneg];

#[expect(clippy::derivable_impls, reason = "a macro declares the enum")]
impl Default for Opcode {
    fn default() -> Opcode {
        Opcode::Unreachable
    }
}

impl Opcode {
    /// The table lists the terminators first.
    pub fn is_terminator(self) -> bool {
        self as u8 <= Opcode::Unreachable as u8
    }

    pub fn is_integer_division(self) -> bool {
        matches!(self, Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem)
    }

    pub fn takes_floats(self) -> bool {
        use Opcode::*;
        matches!(self, FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp)
    }
}

// Operands, flags, versions as an instruction, versions as a constant expression.
word_table! {
    Opcode {
        pub shape: Shape,
        pub flags: &'static [K],
        pub versions: Versions,
        /// The versions that have this opcode as a constant expression, if any does.
        pub constant_versions: Option<Versions>,
    }

    Ret "ret" (Shape::Return, &[], ALWAYS, None)
        "Leaves the function, with a value unless it returns `void`.";
    Br "br" (Shape::Branch, &[], ALWAYS, None)
        "Goes to a block, or to the first of two if the condition is true and otherwise to the second.";
    Switch "switch" (Shape::Switch, &[], ALWAYS, None)
        "Goes to the block whose case equals the value, or else to the default.";
    IndirectBr "indirectbr" (Shape::IndirectBranch, &[], ALWAYS, None)
        "Goes to a computed `blockaddress`, which must be one of the listed blocks.";
    Invoke "invoke" (Shape::Call, &[], ALWAYS, None)
        "Calls a function, then goes to the first block if it returns and to the second if it unwinds.";
    CallBr "callbr" (Shape::Call, &[], ALWAYS, None)
        "Calls inline assembly that may jump to one of the listed blocks, like `asm goto`.";
    Resume "resume" (Shape::Operands(1), &[], ALWAYS, None)
        "Goes on unwinding with the exception that a `landingpad` gave.";
    CatchSwitch "catchswitch" (Shape::CatchSwitch, &[], ALWAYS, None)
        "Offers the current exception to a list of `catchpad` handlers.";
    CatchRet "catchret" (Shape::PadReturn, &[], ALWAYS, None)
        "Ends the handler that a `catchpad` began, and goes back to normal code.";
    CleanupRet "cleanupret" (Shape::PadReturn, &[], ALWAYS, None)
        "Ends the cleanup that a `cleanuppad` began, and goes on unwinding.";
    Unreachable "unreachable" (Shape::Operands(0), &[], ALWAYS, None)
        "Promises that control never gets here.";
    FNeg "fneg" (Shape::Operands(1), FAST, ALWAYS, Some(until(15)))
        "Flips the sign bit of a floating-point number.";
    Add "add" (Shape::Binary, WRAP, ALWAYS, Some(ALWAYS))
        "Adds integers, wrapping on overflow.";
    Sub "sub" (Shape::Binary, WRAP, ALWAYS, Some(ALWAYS))
        "Subtracts integers, wrapping on overflow.";
    Mul "mul" (Shape::Binary, WRAP, ALWAYS, Some(until(20)))
        "Multiplies integers, keeping the low bits.";
    Shl "shl" (Shape::Binary, WRAP, ALWAYS, Some(until(18)))
        "Shifts left. A shift by the type's width or more gives poison.";
    UDiv "udiv" (Shape::Binary, EXACT, ALWAYS, Some(until(14)))
        "Divides as unsigned. Dividing by zero is undefined behaviour.";
    SDiv "sdiv" (Shape::Binary, EXACT, ALWAYS, Some(until(14)))
        "Divides as signed, rounding toward zero. Dividing by zero, or the minimum by -1, is undefined behaviour.";
    URem "urem" (Shape::Binary, &[], ALWAYS, Some(until(14)))
        "The remainder of unsigned division.";
    SRem "srem" (Shape::Binary, &[], ALWAYS, Some(until(14)))
        "The remainder of signed division, with the sign of the first operand.";
    LShr "lshr" (Shape::Binary, EXACT, ALWAYS, Some(until(17)))
        "Shifts right, filling with zeros.";
    AShr "ashr" (Shape::Binary, EXACT, ALWAYS, Some(until(17)))
        "Shifts right, filling with copies of the sign bit.";
    And "and" (Shape::Binary, &[], ALWAYS, Some(until(17)))
        "Bitwise and.";
    Or "or" (Shape::Binary, &[K::Disjoint], ALWAYS, Some(until(17)))
        "Bitwise or.";
    Xor "xor" (Shape::Binary, &[], ALWAYS, Some(ALWAYS))
        "Bitwise exclusive or. With -1 it flips every bit.";
    FAdd "fadd" (Shape::Binary, FAST, ALWAYS, Some(until(14)))
        "Adds floating-point numbers.";
    FSub "fsub" (Shape::Binary, FAST, ALWAYS, Some(until(14)))
        "Subtracts floating-point numbers.";
    FMul "fmul" (Shape::Binary, FAST, ALWAYS, Some(until(14)))
        "Multiplies floating-point numbers.";
    FDiv "fdiv" (Shape::Binary, FAST, ALWAYS, Some(until(14)))
        "Divides floating-point numbers.";
    FRem "frem" (Shape::Binary, FAST, ALWAYS, Some(until(14)))
        "The floating-point remainder, like C's `fmod`.";
    ExtractElement "extractelement" (Shape::Operands(2), &[], ALWAYS, Some(ALWAYS))
        "Reads one lane of a vector.";
    InsertElement "insertelement" (Shape::Operands(3), &[], ALWAYS, Some(ALWAYS))
        "A copy of a vector with one lane replaced.";
    ShuffleVector "shufflevector" (Shape::Operands(3), &[], ALWAYS, Some(ALWAYS))
        "Builds a vector from the lanes of two others, picked by a constant mask.";
    ExtractValue "extractvalue" (Shape::Indexed(1), &[], ALWAYS, Some(until(14)))
        "Reads one field of a struct or array value.";
    InsertValue "insertvalue" (Shape::Indexed(2), &[], ALWAYS, Some(until(14)))
        "A copy of a struct or array value with one field replaced.";
    Alloca "alloca" (Shape::Alloca, &[], ALWAYS, None)
        "Reserves stack memory until the function returns, and gives its address.";
    Load "load" (Shape::Load, MEMORY, ALWAYS, None)
        "Reads a value from memory.";
    Store "store" (Shape::Atomic(2), MEMORY, ALWAYS, None)
        "Writes a value to memory. The value comes first, then the address.";
    Fence "fence" (Shape::Atomic(0), &[], ALWAYS, None)
        "Orders the memory accesses before it against those after it.";
    CmpXchg "cmpxchg" (Shape::Atomic(3), &[K::Weak, K::Volatile], ALWAYS, None)
        "Atomically stores the new value if memory holds the expected one. Gives the old value, and whether it stored.";
    AtomicRmw "atomicrmw" (Shape::Atomic(2), &[K::Volatile, K::Elementwise], ALWAYS, None)
        "Atomically combines memory with a value, and gives what memory held before.";
    GetElementPtr "getelementptr" (Shape::GetElementPtr, &[K::Inbounds, K::Nusw, K::Nuw, K::Inrange], ALWAYS, Some(ALWAYS))
        "Computes an address without reading memory. The first index steps over whole objects, and each later one goes a level into the type.";
    Trunc "trunc" (Shape::Cast, WRAP, ALWAYS, Some(ALWAYS))
        "Keeps the low bits of an integer.";
    ZExt "zext" (Shape::Cast, &[K::Nneg], ALWAYS, Some(until(17)))
        "Widens an integer with zeros.";
    SExt "sext" (Shape::Cast, &[], ALWAYS, Some(until(17)))
        "Widens an integer with copies of its sign bit.";
    FpTrunc "fptrunc" (Shape::Cast, FAST, ALWAYS, Some(until(17)))
        "Rounds to a narrower floating-point type.";
    FpExt "fpext" (Shape::Cast, FAST, ALWAYS, Some(until(17)))
        "Converts to a wider floating-point type.";
    FpToUi "fptoui" (Shape::Cast, &[], ALWAYS, Some(until(17)))
        "Converts to an unsigned integer, toward zero. Gives poison if it does not fit.";
    FpToSi "fptosi" (Shape::Cast, &[], ALWAYS, Some(until(17)))
        "Converts to a signed integer, toward zero. Gives poison if it does not fit.";
    UiToFp "uitofp" (Shape::Cast, FAST_OR_NNEG, ALWAYS, Some(until(17)))
        "Converts an unsigned integer to floating point.";
    SiToFp "sitofp" (Shape::Cast, FAST, ALWAYS, Some(until(17)))
        "Converts a signed integer to floating point.";
    PtrToInt "ptrtoint" (Shape::Cast, &[], ALWAYS, Some(ALWAYS))
        "The bits of a pointer as an integer. This exposes the pointer's provenance.";
    PtrToAddr "ptrtoaddr" (Shape::Cast, &[], since(22), Some(ALWAYS))
        "The address of a pointer as an integer, without exposing its provenance.";
    IntToPtr "inttoptr" (Shape::Cast, &[], ALWAYS, Some(ALWAYS))
        "Makes a pointer from an integer.";
    BitCast "bitcast" (Shape::Cast, &[], ALWAYS, Some(ALWAYS))
        "Reads the same bits as another type.";
    AddrSpaceCast "addrspacecast" (Shape::Cast, &[], ALWAYS, Some(ALWAYS))
        "Converts a pointer to another address space, which may change its bits.";
    ICmp "icmp" (Shape::Compare, &[K::Samesign], ALWAYS, Some(until(18)))
        "Compares integers or pointers.";
    FCmp "fcmp" (Shape::Compare, FAST, ALWAYS, Some(until(18)))
        "Compares floating-point numbers.";
    Phi "phi" (Shape::Phi, FAST, ALWAYS, None)
        "Takes the value listed for the block that control has just come from.";
    Select "select" (Shape::Operands(3), FAST, ALWAYS, Some(until(16)))
        "The first value if the condition is true, and otherwise the second, without a branch.";
    Freeze "freeze" (Shape::Operands(1), &[], ALWAYS, None)
        "Turns poison or undef into some fixed value, and leaves any other as it is.";
    Call "call" (Shape::Call, FAST, ALWAYS, None)
        "Calls a function.";
    VaArg "va_arg" (Shape::VaArg, &[], ALWAYS, None)
        "Reads the next variadic argument from a `va_list`.";
    LandingPad "landingpad" (Shape::LandingPad, &[], ALWAYS, None)
        "Starts the block that an `invoke` unwinds to, says which exceptions it wants, and gives the one in flight.";
    CatchPad "catchpad" (Shape::Pad, &[], ALWAYS, None)
        "Starts one handler of a `catchswitch`.";
    CleanupPad "cleanuppad" (Shape::Pad, &[], ALWAYS, None)
        "Starts cleanup code that runs during unwinding.";
}
