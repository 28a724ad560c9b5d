//! Names, compared as LLVM compares them: by their bytes, not their spelling.

use std::borrow::Cow;
use std::fmt::{self, Write};

use smol_str::SmolStr;

use crate::lexer::is_name_byte;

/// `%0` is a number and `%"0"` is text; `@"\62ump"` and `@bump` are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Name {
    Number(u32),
    /// The one canonical spelling of the bytes, as from [`escape`].
    Text(SmolStr),
}

impl Name {
    /// The name that a token spells, with or without a sigil.
    #[inline]
    pub fn from_token(token: &str) -> Name {
        match token.as_bytes() {
            [b'%' | b'@' | b'$' | b'!' | b'#' | b'^', ..] => Name::from_label(token[1..].trim_ascii_start()),
            _ => Name::from_label(token),
        }
    }

    /// The name that a label spells. A label has no sigil, and may start with `$`.
    #[inline]
    pub fn from_label(spelling: &str) -> Name {
        if spelling.starts_with(|c: char| c.is_ascii_digit())
            && let Ok(number) = spelling.parse()
        {
            return Name::Number(number);
        }
        let inner = spelling.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(spelling);
        if inner.bytes().all(|byte| byte != b'\\' && (b' '..=b'~').contains(&byte)) {
            return Name::Text(inner.into());
        }
        Name::Text(escape(&unescape(inner)).into())
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Name::Text(text) => Some(text),
            Name::Number(_) => None,
        }
    }

    /// LLVM reads `%""` as if no name were written.
    pub fn is_empty(&self) -> bool {
        self.text() == Some("")
    }
}

/// Spells the name as it is written after a sigil, in quotes if it needs them.
impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Name::Number(number) => write!(f, "{number}"),
            Name::Text(text) if text.starts_with(|c: char| !c.is_ascii_digit()) && text.bytes().all(is_name_byte) => {
                f.write_str(text)
            }
            Name::Text(text) => write!(f, "\"{text}\""),
        }
    }
}

/// The bytes that the text between two quotes stands for. A backslash that starts no escape stands for itself.
pub fn unescape(text: &str) -> Cow<'_, [u8]> {
    if !text.contains('\\') {
        return Cow::Borrowed(text.as_bytes());
    }
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|value| value as u8);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    loop {
        let (byte, length) = match *rest {
            [] => return Cow::Owned(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => digit(high).zip(digit(low)).map_or((b'\\', 1), |(h, l)| (h * 16 + l, 3)),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// Text to put between two quotes so that it stands for `bytes`. Readable characters stay as they are.
pub fn escape(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    let push_escaped = |text: &mut String, bytes: &[u8]| {
        bytes.iter().for_each(|byte| _ = write!(text, "\\{byte:02X}"));
    };
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_control() || matches!(c, '"' | '\\') {
                push_escaped(&mut text, c.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                text.push(c);
            }
        }
        push_escaped(&mut text, chunk.invalid());
    }
    text
}

/// The kinds of names that a whole module shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Namespace {
    Global,
    Type,
    Comdat,
    Metadata,
    AttributeGroup,
    Summary,
    /// `triple` and `datalayout`, which are looked up like any other definition.
    Target,
}

impl Namespace {
    pub const ALL: [Namespace; 7] = {
        use Namespace::*;
        [Global, Type, Comdat, Metadata, AttributeGroup, Summary, Target]
    };

    pub fn sigil(self) -> &'static str {
        ["@", "%", "$", "!", "#", "^", ""][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol {
    pub namespace: Namespace,
    pub name: Name,
}

impl Symbol {
    pub fn new(namespace: Namespace, name: Name) -> Symbol {
        Symbol { namespace, name }
    }

    pub fn global(name: &Name) -> Symbol {
        Symbol::new(Namespace::Global, name.clone())
    }

    pub fn named(namespace: Namespace, name: &str) -> Symbol {
        Symbol::new(namespace, Name::Text(name.into()))
    }

    pub fn is_debug_intrinsic(&self) -> bool {
        let name = self.name.text().and_then(|name| name.strip_prefix("llvm.dbg."));
        matches!(name, Some("value" | "declare" | "assign" | "label" | "addr"))
    }

    /// Whether this is a global in the `llvm.` namespace that LLVM keeps for itself.
    pub fn is_intrinsic(&self) -> bool {
        self.namespace == Namespace::Global && self.name.text().is_some_and(|text| text.starts_with("llvm."))
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.namespace, &self.name) {
            // Metadata names take escapes, but no quotes.
            (Namespace::Metadata, Name::Text(text)) => write!(f, "!{text}"),
            (namespace, name) => write!(f, "{}{name}", namespace.sigil()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_the_same_bytes_are_one_name() {
        for (a, b) in [(r#"@"\62ump""#, "@bump"), (r#"%"\\""#, r#"%"\5c""#), ("%\"é\"", r#"%"\C3\A9""#), ("%007", "%7")]
        {
            assert_eq!(Name::from_token(a), Name::from_token(b));
        }
        assert_ne!(Name::from_token("%\"0\""), Name::from_token("%0"));
    }

    #[test]
    fn a_name_is_printed_so_that_it_reads_back() {
        for spelling in ["a.b", "7", "\"7\"", "\"a b\"", r#""\22\FF\0A""#, "\"\""] {
            assert_eq!(Name::from_token(&format!("%{spelling}")).to_string(), spelling);
        }
    }

    #[test]
    fn a_backslash_without_two_digits_is_itself() {
        assert_eq!(&*unescape(r"a\n\0A\\\4"), b"a\\n\n\\\\4");
    }
}
