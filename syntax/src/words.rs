//! The vocabulary of LLVM IR: one table each for opcodes, attributes and other keywords.

use std::fmt;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Declares an enum of words, each with its spelling, a row of facts and an explanation. Each fact gets a method.
macro_rules! word_table {
    (
        $name:ident { $($(#[$doc:meta])* $visibility:vis $fact:ident: $type:ty,)* }
        $($variant:ident $text:literal ($($value:expr),*) $meaning:literal;)*
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant,)* }

        struct Facts { $($fact: $type,)* }

        const fn facts($($fact: $type),*) -> Facts {
            Facts { $($fact,)* }
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant,)*];
            const TEXTS: &[&str] = &[$($text,)*];
            const FACTS: &[Facts] = &[$(facts($($value),*),)*];

            pub fn text(self) -> &'static str {
                $name::TEXTS[self as usize]
            }

            /// A sentence or two of Markdown.
            pub fn explanation(self) -> &'static str {
                [$($meaning,)*][self as usize]
            }

            $($(#[$doc])* $visibility fn $fact(self) -> $type {
                $name::FACTS[self as usize].$fact
            })*
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.text())
            }
        }
    };
}

mod attribute;
mod inner;
mod keyword;
mod opcode;

pub use attribute::Attribute;
pub use keyword::{Class, Keyword};
pub use opcode::{Opcode, Shape};

/// The tables are complete up to this version. A word that is not in them may belong to a later one.
pub const NEWEST_KNOWN_LLVM: u32 = 23;

/// The major versions of LLVM that read something, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    pub first: u32,
    pub last: u32,
}

const ALWAYS: Versions = Versions { first: 0, last: u32::MAX };

const fn since(first: u32) -> Versions {
    Versions::since(first)
}

const fn until(last: u32) -> Versions {
    Versions::until(last)
}

impl Versions {
    pub const fn since(first: u32) -> Versions {
        Versions { first, ..ALWAYS }
    }

    pub const fn until(last: u32) -> Versions {
        Versions { last, ..ALWAYS }
    }

    pub fn contains(self, version: u32) -> bool {
        (self.first..=self.last).contains(&version)
    }
}

impl fmt::Display for Versions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.first, self.last) {
            (first, u32::MAX) => write!(f, "LLVM {first} or later"),
            (0, last) => write!(f, "LLVM {last} or earlier"),
            (first, last) => write!(f, "LLVM {first} to {last}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Opcode(Opcode),
    Attribute(Attribute),
    Keyword(Keyword),
    Unknown,
}

static WORDS: LazyLock<FxHashMap<&str, Word>> = LazyLock::new(|| {
    let opcodes = Opcode::ALL.iter().map(|&it| (it.text(), Word::Opcode(it)));
    let attributes = Attribute::ALL.iter().map(|&it| (it.text(), Word::Attribute(it)));
    let keywords = Keyword::ALL.iter().map(|&it| (it.text(), Word::Keyword(it)));
    opcodes.chain(attributes).chain(keywords).collect()
});

impl Word {
    #[inline]
    pub fn of(text: &str) -> Word {
        match WORDS.get(text) {
            Some(&word) => word,
            // `cc10` is `cc 10`.
            None if text.strip_prefix("cc").is_some_and(|n| n.parse::<u32>().is_ok()) => Word::Keyword(Keyword::Cc),
            None => Word::Unknown,
        }
    }

    pub fn keyword(self) -> Option<Keyword> {
        if let Word::Keyword(keyword) = self { Some(keyword) } else { None }
    }

    pub fn opcode(self) -> Option<Opcode> {
        if let Word::Opcode(opcode) = self { Some(opcode) } else { None }
    }

    pub fn class(self) -> Option<Class> {
        self.keyword().map(Keyword::class)
    }

    pub fn explanation(self) -> Option<&'static str> {
        match self {
            Word::Opcode(it) => Some(it.explanation()),
            Word::Attribute(it) => Some(it.explanation()),
            Word::Keyword(it) => Some(it.explanation()),
            Word::Unknown => None,
        }
    }

    pub fn versions(self) -> Versions {
        match self {
            Word::Opcode(it) => it.versions(),
            Word::Attribute(it) => it.versions(),
            Word::Keyword(it) => it.versions(),
            Word::Unknown => ALWAYS,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_is_explained() {
        for (text, word) in WORDS.iter() {
            assert!(word.explanation().is_some_and(|it| it.len() > 5 && it.ends_with('.')), "{text}");
        }
    }

    #[test]
    fn no_word_is_in_two_tables() {
        assert_eq!(WORDS.len(), Opcode::ALL.len() + Attribute::ALL.len() + Keyword::ALL.len());
    }
}
