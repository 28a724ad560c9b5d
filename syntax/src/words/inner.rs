//! The versions of what has no row in a table, such as a word inside an attribute or a debug node.

use super::{ALWAYS, Class, Keyword, Opcode, Versions, since};

impl Opcode {
    /// An opcode may have got a flag later than the word came.
    pub fn flag_versions(self, flag: Keyword) -> Versions {
        match (self, flag) {
            (Opcode::Trunc | Opcode::GetElementPtr, Keyword::Nuw | Keyword::Nsw) => since(19),
            (Opcode::UiToFp, Keyword::Nneg) => since(19),
            (Opcode::FpTrunc | Opcode::FpExt, _) if flag.class() == Class::FastMath => since(20),
            (Opcode::UiToFp | Opcode::SiToFp, _) if flag.class() == Class::FastMath => since(23),
            (Opcode::Load | Opcode::Store, Keyword::Elementwise) => since(24),
            _ => flag.versions(),
        }
    }
}

impl Versions {
    pub const BYTE_TYPE: Versions = since(23);
    /// Those that round a decimal to its type, and read `f0x3F800000`, `0x1.8p1` and `+inf`.
    pub const NEW_FLOAT_LITERALS: Versions = since(23);

    /// For a word between the parentheses of an attribute.
    pub fn of_argument(word: &str) -> Versions {
        match word {
            "errnomem" => since(21),
            "target_mem0" | "target_mem1" => since(22),
            "target_mem" => since(23),
            _ => ALWAYS,
        }
    }

    /// `class` has no `!`.
    pub fn of_debug_node(class: &str) -> Versions {
        match class {
            "DIAssignID" => since(16),
            "DISubrangeType" | "DIFixedPointType" => since(21),
            _ => ALWAYS,
        }
    }

    pub fn of_debug_field(class: &str, field: &str) -> Versions {
        match (class, field) {
            (_, "targetFuncName") => since(15),
            _ if field.starts_with("ptrAuth") => since(19),
            (_, "num_extra_inhabitants" | "specification") => since(20),
            (_, "enumKind" | "bitStride" | "atomGroup" | "atomRank" | "keyInstructions") => since(21),
            ("DILabel", "column" | "isArtificial" | "coroSuspendIdx") => since(21),
            (_, "dataSize" | "sourceLanguageName" | "sourceLanguageVersion") => since(22),
            ("DIBasicType" | "DIFixedPointType", "scope" | "file" | "line") | (_, "dialect") => since(23),
            _ => ALWAYS,
        }
    }
}
