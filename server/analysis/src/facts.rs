//! What a function's instructions do with pointers and control, as far as the warnings need it.
//!
//! Instructions are not kept, and a large function spans chunks. So each chunk keeps these few numbers, and the
//! warnings join them for the whole function.

mod collect;
mod places;

use std::sync::Arc;

use ll_syntax::{Name, TextRange};

pub(crate) use self::collect::Collector;
pub(crate) use self::places::{Object, Place, PlacedFact, Places};
use crate::diagnostic::Diagnostic;
use crate::libc::CFunction;
use crate::promises::{Forbidden, Promises};
use crate::signature::Signature;
use crate::ty::Type;

/// Those of one part of a function. Statements are counted from the part's start.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Facts {
    /// Only the first part has these three.
    pub promises: Promises,
    pub has_nonnull_result: bool,
    pub params: Vec<Param>,
    pub list: Vec<Fact>,
    pub globals: Vec<GlobalObject>,
    pub formats: Vec<FormatCall>,
    /// What one instruction shows by itself, to be reported if it can run.
    pub warnings: Vec<(u32, Diagnostic)>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Param {
    pub forbidden: Forbidden,
    /// With `byval`, the function has a copy of its own.
    pub is_copy: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fact {
    pub statement: u32,
    pub action: Action,
    pub pointer: Pointer,
}

/// An operand. A constant `getelementptr` gives it an offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pointer {
    pub range: TextRange,
    pub base: Base,
    pub offset: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Base {
    #[default]
    Unknown,
    /// The statement's use at the pointer's range.
    Local,
    Null,
    /// An index in [`Facts::globals`].
    Global(u32),
}

/// Sizes and offsets beyond 32 bits count as unknown, which keeps a fact small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Alloca {
        extent: Extent,
        is_scalar: bool,
    },
    Malloc(Extent),
    /// The result is the pointer and so many bytes.
    Offset(Option<i32>),
    Read(Extent),
    Write(Extent),
    /// `llvm.lifetime.start` or `.end`, which neither read nor write.
    Lifetime,
    Free,
    /// An argument of a `tail` call.
    TailArgument,
    /// An argument that the C library reads up to its zero.
    CString,
    /// The pointer is the format of a call, by its index in [`Facts::formats`].
    Format(u32),
    Return,
    Unwind,
    RestoreStack,
    /// `setjmp`, after which control may come back on no edge.
    ReturnsTwice,
    /// A `br` on a constant, which goes only to the successor with this index.
    AlwaysTo(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extent {
    pub size: Option<u32>,
    pub alignment_log2: Option<u8>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct GlobalObject {
    pub name: Name,
    pub extent: Extent,
    pub signature: Arc<Signature>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct FormatCall {
    pub callee: CFunction,
    pub is_input: bool,
    pub pointer_bits: u32,
    pub long_bits: u32,
    /// Those after the format, each with its type and where that is written.
    pub arguments: Vec<(Type, TextRange, Pointer)>,
}

impl Extent {
    pub fn new(size: Option<u64>, alignment: Option<u64>) -> Extent {
        let alignment_log2 = alignment.and_then(u64::checked_ilog2).map(|log| log as u8);
        Extent { size: size.and_then(|size| size.try_into().ok()), alignment_log2 }
    }
}
