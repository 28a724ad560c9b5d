//! What a check reports.

use std::fmt;

use ll_syntax::{Keyword, Symbol, TextRange, TextSize};

use crate::checks::spelling::did_you_mean;
use crate::common_cause::Paste;
use crate::ty::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    /// Shown faded: code that has no effect.
    Hint,
}

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident,)*) => {
        /// The stable identifier of a kind of diagnostic. `docs/diagnostics.md` explains each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Code { $($variant,)* }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }

            pub fn severity(self) -> Severity {
                match self { $(Code::$variant => Severity::$severity,)* }
            }
        }
    };
}

codes! {
    Syntax "syntax" Error,
    NotIr "not-ir" Error,
    PastedText "pasted-text" Error,
    NestingLimit "nesting-limit" Error,
    UnknownKeyword "unknown-keyword" Error,
    InvalidFlag "invalid-flag" Error,
    ObsoleteSyntax "obsolete-syntax" Error,
    PointerToPtr "pointer-to-ptr" Error,
    RemovedConstantExpression "removed-constant-expression" Error,
    Fragment "fragment" Error,
    UndefinedValue "undefined-value" Error,
    UndefinedLabel "undefined-label" Error,
    UndefinedGlobal "undefined-global" Error,
    UndefinedType "undefined-type" Error,
    UndefinedMetadata "undefined-metadata" Error,
    UndefinedComdat "undefined-comdat" Error,
    UndefinedSummary "undefined-summary" Error,
    DuplicateName "duplicate-name" Error,
    DeclaredAndDefined "declared-and-defined" Error,
    Misnumbered "misnumbered" Error,
    NamedVoid "named-void" Error,
    TypeMismatch "type-mismatch" Error,
    InvalidOperand "invalid-operand" Error,
    InvalidCast "invalid-cast" Error,
    InvalidIndex "invalid-index" Error,
    ReturnType "return-type" Error,
    CallArguments "call-arguments" Error,
    ElementCount "element-count" Error,
    StringLength "string-length" Error,
    InexactFloat "inexact-float" Error,
    IncompleteType "incomplete-type" Error,
    MissingTerminator "missing-terminator" Error,
    PhiPosition "phi-position" Error,
    PhiEntries "phi-entries" Error,
    NotDominated "not-dominated" Error,
    InvalidAllow "invalid-allow" Error,
    SignatureMismatch "signature-mismatch" Warning,
    ObsoleteCall "obsolete-call" Warning,
    CallingConvention "calling-convention" Warning,
    LiteralOutOfRange "literal-out-of-range" Warning,
    CEscape "c-escape" Warning,
    UndefinedAttributeGroup "undefined-attribute-group" Warning,
    SuspectKeyword "suspect-keyword" Warning,
    MisspeltDirective "misspelt-directive" Warning,
    UnusedPrefix "unused-prefix" Warning,
    OutOfBounds "out-of-bounds" Warning,
    OverAligned "over-aligned" Warning,
    StoreToConstant "store-to-constant" Warning,
    NullAccess "null-access" Warning,
    UninitialisedRead "uninitialised-read" Warning,
    ReturnedLocal "returned-local" Warning,
    InvalidFree "invalid-free" Warning,
    TailCallLocal "tail-call-local" Warning,
    AllocaInLoop "alloca-in-loop" Warning,
    DivisionByZero "division-by-zero" Warning,
    OversizedShift "oversized-shift" Warning,
    LaneOutOfRange "lane-out-of-range" Warning,
    BranchOnUndef "branch-on-undef" Warning,
    PassingMismatch "passing-mismatch" Warning,
    UnpromotedArgument "unpromoted-argument" Warning,
    FormatMismatch "format-mismatch" Warning,
    UnterminatedString "unterminated-string" Warning,
    LibcDeclaration "libc-declaration" Warning,
    ContradictedAttribute "contradicted-attribute" Warning,
    DeclarationMismatch "declaration-mismatch" Warning,
    UnreachableBlock "unreachable-block" Hint,
    UnusedSymbol "unused-symbol" Hint,
    LlvmParse "llvm-parse" Error,
    LlvmVersion "llvm-version" Error,
    LlvmVerify "llvm-verify" Error,
    LlvmCodegen "llvm-codegen" Error,
    LlvmCrash "llvm-crash" Error,
    BrokenDebugInfo "broken-debug-info" Warning,
    UnknownIntrinsic "unknown-intrinsic" Warning,
}

impl Code {
    /// LLVM's codes come last.
    pub fn is_from_llvm(self) -> bool {
        self >= Code::LlvmParse
    }

    /// The error is a message for the user who has typed the name.
    pub fn named(name: &str) -> Result<Code, String> {
        let names = Code::ALL.iter().map(|code| code.name());
        let code = Code::ALL.iter().copied().find(|code| code.name() == name);
        code.ok_or_else(|| format!("there is no code `{name}`{}", did_you_mean(name, names)))
    }

    /// The code of a warning or hint, for a user who wants to silence it.
    pub fn to_allow(name: &str) -> Result<Code, String> {
        let code = Some(Code::named(name)?).filter(|code| code.severity() != Severity::Error);
        code.ok_or_else(|| format!("`{name}` is an error, and errors cannot be silenced"))
    }

    /// A module-level name that nothing defines.
    pub fn is_dangling_name(self) -> bool {
        use Code::*;
        matches!(self, UndefinedGlobal | UndefinedType | UndefinedMetadata | UndefinedComdat | UndefinedAttributeGroup)
    }

    /// It stands for many others, and LLVM would only repeat those.
    pub fn is_common_cause(self) -> bool {
        matches!(self, Code::NotIr | Code::PastedText | Code::Fragment)
    }

    /// Who has found the fault.
    pub fn source(self) -> &'static str {
        if self.is_from_llvm() { "llvm" } else { "ll-analyzer" }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["error", "warning", "hint"][*self as usize])
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub range: TextRange,
    pub message: String,
    /// Why this is a fault, or what to do about it.
    pub note: Option<String>,
    pub related: Vec<Related>,
    /// The fixes that were at hand when the fault was found. Costly ones are made on request.
    pub fixes: Vec<Fix>,
    /// Set where one code has several causes, and a fix is for only one of them.
    pub cause: Option<Cause>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    NumberingGap,
    /// Both `ptr` and typed pointers in one module.
    MixedPointers,
    /// A word that the chosen LLVM no longer has.
    RemovedWord(Keyword),
    OldDebugInfo,
    OldDataLayout,
    /// The diagnostic is on the type of an operand, which must be this one.
    WantedType(Type),
    Paste(Paste),
    /// An access may ask for this alignment at most.
    Alignment(u64),
    /// A call lacks what its callee has on the result, which is 0, or on a parameter.
    MissingAttribute(u32, ll_syntax::Attribute),
    /// The string of this constant lacks its zero.
    Unterminated(Symbol),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub range: TextRange,
    pub message: String,
    /// A definition in any chunk. A snapshot turns it into `range`, so that a check need not know the offset.
    pub(crate) symbol: Option<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
    /// The text can only have meant this, so the fix may be applied without asking.
    pub keeps_meaning: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    Replace(TextRange, String),
    /// New lines before the statement or item, indented like it.
    LineBefore(TextRange, String),
    /// A new instruction on a line after the statement.
    LineAfter(TextRange, String),
    /// Writes the list element in the range once more after it.
    Repeat(TextRange),
    /// Removes the range, and its lines if nothing else is on them.
    Delete(TextRange),
}

impl Edit {
    pub fn insert(offset: TextSize, text: String) -> Edit {
        Edit::Replace(TextRange::empty(offset), text)
    }

    pub fn range(&self) -> TextRange {
        let (Edit::Replace(range, _)
        | Edit::LineBefore(range, _)
        | Edit::LineAfter(range, _)
        | Edit::Repeat(range)
        | Edit::Delete(range)) = self;
        *range
    }
}

impl Fix {
    pub fn new(title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Fix {
        Fix { title: title.into(), edits: edits.into_iter().collect(), keeps_meaning: false }
    }

    /// A fix that is one replacement, and is named after it.
    pub fn change_to(range: TextRange, text: impl fmt::Display) -> Fix {
        Fix::new(format!("Change to `{text}`"), [Edit::Replace(range, text.to_string())])
    }

    pub fn keeping_meaning(self, keeps_meaning: bool) -> Fix {
        Fix { keeps_meaning, ..self }
    }
}

impl Diagnostic {
    pub fn new(code: Code, range: TextRange, message: impl Into<String>) -> Self {
        let message = message.into();
        Diagnostic { code, range, message, note: None, related: Vec::new(), fixes: Vec::new(), cause: None }
    }

    pub fn severity(&self) -> Severity {
        self.code.severity()
    }

    pub fn is_error(&self) -> bool {
        self.severity() == Severity::Error
    }

    /// An error that LLVM would find too, unlike one in a comment.
    pub fn is_error_in_ir(&self) -> bool {
        self.is_error() && self.code != Code::InvalidAllow
    }

    /// The message and the note, for a place that has room for only one text.
    pub fn full_message(&self, separator: &str) -> String {
        self.note.as_ref().map_or_else(|| self.message.clone(), |note| format!("{}{separator}{note}", self.message))
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        Diagnostic { note: Some(note.into()), ..self }
    }

    pub fn cause(self, cause: Cause) -> Self {
        Diagnostic { cause: Some(cause), ..self }
    }

    pub fn related(mut self, range: TextRange, message: impl Into<String>) -> Self {
        self.related.push(Related { range, message: message.into(), symbol: None });
        self
    }

    pub(crate) fn related_symbol(mut self, symbol: Symbol, message: impl Into<String>) -> Self {
        self.related.push(Related { range: self.range, message: message.into(), symbol: Some(symbol) });
        self
    }

    pub fn fix(mut self, fix: impl Into<Option<Fix>>) -> Self {
        self.fixes.extend(fix.into());
        self
    }

    /// Every range that the diagnostic holds.
    pub fn ranges_mut(&mut self) -> impl Iterator<Item = &mut TextRange> {
        let edits = self.fixes.iter_mut().flat_map(|fix| &mut fix.edits).map(|edit| match edit {
            Edit::Replace(range, _) | Edit::LineBefore(range, _) | Edit::LineAfter(range, _) => range,
            Edit::Repeat(range) | Edit::Delete(range) => range,
        });
        std::iter::once(&mut self.range).chain(self.related.iter_mut().map(|related| &mut related.range)).chain(edits)
    }

    pub(crate) fn shifted(mut self, shift: TextSize) -> Self {
        self.ranges_mut().for_each(|range| *range += shift);
        self
    }
}

/// `1 field`, `2 fields`
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
