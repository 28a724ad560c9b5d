//! Splits the verifier's output into messages. Each is a line of prose, then the things that it is about as LLVM
//! prints them, one on each line.

use ll_syntax::{Kind, Lexer};
use ll_transform::excerpt::{NODE_LIST, TAG};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub headline: String,
    pub(super) subjects: Vec<String>,
}

impl Message {
    pub fn mentions_metadata(&self) -> bool {
        self.subjects.is_empty() || self.subjects.iter().any(|subject| subject.starts_with(['!', '#', '<']))
    }

    pub fn names_a_global(&self) -> bool {
        self.subjects.iter().any(|subject| !subject.starts_with("  ") && subject.contains('@'))
    }

    /// Whether a run with all marks would tell no more of where this is.
    pub fn is_settled(&self) -> bool {
        let is_clear = |subject: &String| {
            if subject.starts_with("  ") { subject.contains(TAG) } else { !subject.starts_with(['!', '#']) }
        };
        self.subjects.iter().all(is_clear)
    }

    /// For a message from a run without marks, whose numbers mean nothing.
    pub fn without_nodes(&self) -> Message {
        let subjects = self.subjects.iter().filter(|subject| !subject.starts_with(['!', '#'])).cloned().collect();
        Message { headline: self.headline.clone(), subjects }
    }

    /// The numbers that the verifier has given the nodes, if this is the message that lists them.
    pub(super) fn node_list(&self) -> Option<&str> {
        self.subjects.first()?.strip_prefix(NODE_LIST)
    }
}

pub fn messages(output: &str) -> Vec<Message> {
    let mut messages: Vec<Message> = Vec::new();
    for line in output.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("; ")) {
        let line = without_types(line);
        match messages.last_mut() {
            _ if line.is_empty() => {}
            Some(message) if is_subject(line) => match message.subjects.last_mut() {
                // The later lines of a `switch`, `invoke` or `landingpad`.
                Some(subject) if line.starts_with("    ") || line.starts_with("  ]") => subject.push_str(line),
                _ => message.subjects.push(line.to_owned()),
            },
            _ => messages.push(Message { headline: printable(line), subjects: Vec::new() }),
        }
    }
    messages
}

/// A type is printed after a blank and without a line break, so whatever comes next is joined to it.
fn without_types(mut line: &str) -> &str {
    while let Some(rest) = line.strip_prefix(' ').filter(|rest| !rest.starts_with(' ')) {
        // A named struct is printed with its body.
        if let Some((_, body)) = rest.split_once(" = type").filter(|(name, _)| Lexer::new(name).count() == 1) {
            line = body.strip_prefix(" opaque").unwrap_or(body);
            continue;
        }
        let text = format!("%t = type {rest}");
        let parse = ll_syntax::parse(&text);
        let Some(ty) = parse.root().nodes().next().and_then(|node| node.ty()) else {
            // `ptrAttribute …` is one word to the lexer.
            let keywords = ll_syntax::Keyword::ALL.iter().filter(|it| it.class() == ll_syntax::Class::Type);
            return keywords.filter_map(|it| rest.strip_prefix(it.text())).min_by_key(|it| it.len()).unwrap_or(rest);
        };
        line = &rest[usize::from(ty.range().end()) - "%t = type ".len()..];
    }
    line
}

fn is_subject(line: &str) -> bool {
    let mut lexer = Lexer::new(line);
    let [first, second] = [lexer.significant(), lexer.significant()];
    match (first.kind, second.kind) {
        _ if line.starts_with("  ") || line.starts_with("<0x") || line.starts_with("#dbg_") => true,
        (Kind::MetadataId | Kind::MetadataName | Kind::Comdat, Kind::Eq) | (Kind::Bang, _) | (Kind::Int, Kind::Eof) => {
            true
        }
        (Kind::MetadataName, Kind::LParen) => first.end == second.start,
        // Anything else is a subject if it reads as a typed value or as attributes.
        _ if ll_syntax::parse(&format!("!0 = !{{{line}}}")).errors.is_empty() => true,
        (Kind::String, Kind::Eq | Kind::Eof) => true,
        (Kind::Word, Kind::LParen | Kind::Eof | Kind::Int) => {
            matches!(ll_syntax::Word::of(first.text(line)), ll_syntax::Word::Attribute(_))
                && line.ends_with(|c: char| c == ')' || !line.contains(' ') || c.is_ascii_digit())
        }
        _ => false,
    }
}

/// LLVM's messages quote the file's strings as they are, which may hold anything.
pub(super) fn printable(text: &str) -> String {
    let shown = text.trim().chars().take(500);
    shown.map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(output: &str, expected: &[(&str, usize)]) {
        let messages = super::messages(output);
        assert_eq!(messages.iter().map(|it| (it.headline.as_str(), it.subjects.len())).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn prose_is_told_from_subjects() {
        check(
            "!dbg attachment is wrong\n!7 = !{}\nptr @f\nlabel %0\nlabel needs a block\nnoinline is odd\nalign 4\n",
            &[("!dbg attachment is wrong", 3), ("label needs a block", 0), ("noinline is odd", 1)],
        );
    }

    #[test]
    fn a_printed_type_is_split_from_what_follows() {
        check(
            "First\n i7  store i7 0, ptr null\n ptrSecond\n %T = type { i8 }Third\n  invoke void @f()\n          to label %a\n",
            &[("First", 1), ("Second", 0), ("Third", 1)],
        );
    }
}
