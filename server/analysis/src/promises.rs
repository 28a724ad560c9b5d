//! What a function's attributes promise of its body.

use ll_syntax::{Attribute, Kind, Word, ast};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Promises {
    pub never_returns: bool,
    pub never_unwinds: bool,
    pub may_access_null: bool,
    /// Through the pointer arguments, and in globals.
    pub arguments: Forbidden,
    pub globals: Forbidden,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Forbidden {
    pub reading: bool,
    pub writing: bool,
}

impl Forbidden {
    const ALL: Forbidden = Forbidden { reading: true, writing: true };

    /// For the words of `memory(…)`, and for the attributes that came before it.
    pub(crate) fn by(word: &str) -> Option<Forbidden> {
        Some(match word {
            "none" | "readnone" => Forbidden::ALL,
            "read" | "readonly" => Forbidden { reading: false, writing: true },
            "write" | "writeonly" => Forbidden { reading: true, writing: false },
            "readwrite" => Forbidden::default(),
            _ => return None,
        })
    }

    fn and(self, other: Forbidden) -> Forbidden {
        Forbidden { reading: self.reading || other.reading, writing: self.writing || other.writing }
    }
}

impl Promises {
    pub(crate) fn of(attribute: ast::Attribute) -> Promises {
        let none = Promises::default();
        let head = attribute.head().map_or("", |head| head.text());
        match attribute.word() {
            Word::Attribute(Attribute::Noreturn) => Promises { never_returns: true, ..none },
            Word::Attribute(Attribute::Nounwind) => Promises { never_unwinds: true, ..none },
            Word::Attribute(Attribute::Memory) => Promises::of_memory(attribute),
            _ if head.contains("pointer") && head.contains("valid") => Promises { may_access_null: true, ..none },
            _ if head.ends_with("argmemonly") => Promises { globals: Forbidden::ALL, ..none },
            _ => Forbidden::by(head).map_or(none, |forbidden| Promises {
                arguments: forbidden,
                globals: forbidden,
                ..none
            }),
        }
    }

    /// `memory(read, argmem: readwrite)`
    fn of_memory(attribute: ast::Attribute) -> Promises {
        let (mut location, mut default, mut arguments, mut errno) = (None, Forbidden::ALL, None, Forbidden::ALL);
        for token in attribute.tokens() {
            match Forbidden::by(token.text()).map(|forbidden| (location.take(), forbidden)) {
                Some((None, forbidden)) => default = forbidden,
                Some((Some("argmem"), forbidden)) => arguments = Some(forbidden),
                Some((Some("errnomem"), forbidden)) => errno = forbidden,
                None if matches!(token.kind(), Kind::FieldName | Kind::Word)
                    && token.text().contains("mem")
                    && token.text() != "memory" =>
                {
                    location = Some(token.text())
                }
                _ => {}
            }
        }
        // Any global may be `errno`.
        let globals =
            Forbidden { reading: default.reading && errno.reading, writing: default.writing && errno.writing };
        Promises { arguments: arguments.unwrap_or(default), globals, ..Promises::default() }
    }

    pub(crate) fn and(self, other: Promises) -> Promises {
        Promises {
            never_returns: self.never_returns || other.never_returns,
            never_unwinds: self.never_unwinds || other.never_unwinds,
            may_access_null: self.may_access_null || other.may_access_null,
            arguments: self.arguments.and(other.arguments),
            globals: self.globals.and(other.globals),
        }
    }
}
