//! A view of a rowan tree that knows its offsets. Unlike rowan's cursors it is `Copy` and never allocates, which is
//! what lets a check walk millions of tokens.

use std::fmt;

use rowan::{GreenNodeData, GreenTokenData, NodeOrToken, TextRange, TextSize};

use crate::{Kind, Name, Symbol, Word};

#[derive(Clone, Copy)]
pub struct Node<'a> {
    green: &'a GreenNodeData,
    offset: TextSize,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    green: &'a GreenTokenData,
    offset: TextSize,
}

#[derive(Clone, Copy)]
pub enum Element<'a> {
    Node(Node<'a>),
    Token(Token<'a>),
}

impl<'a> Node<'a> {
    pub(crate) fn new(green: &'a GreenNodeData, offset: TextSize) -> Self {
        Node { green, offset }
    }

    /// The same tree, as if it stood further on in the text.
    pub fn shifted(self, shift: TextSize) -> Self {
        Node { green: self.green, offset: self.offset + shift }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        Kind::from_raw(self.green.kind())
    }

    #[inline]
    pub fn range(self) -> TextRange {
        TextRange::at(self.offset, self.green.text_len())
    }

    /// All children, trivia too.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Element<'a>> + Clone {
        let mut next = self.offset;
        self.green.children().map(move |child| {
            let offset = next;
            next += child.text_len();
            Element::new(child, offset)
        })
    }

    #[inline]
    pub fn last_child(self) -> Option<Element<'a>> {
        let child = self.green.children().next_back()?;
        Some(Element::new(child, self.range().end() - child.text_len()))
    }

    #[inline]
    pub(crate) fn ends_with(self, kind: Kind) -> bool {
        self.green.children().next_back().is_some_and(|child| child.kind() == kind.to_raw())
    }

    #[inline]
    pub fn nodes(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.children().filter_map(Element::node)
    }

    /// The child tokens that are not trivia.
    #[inline]
    pub fn tokens(self) -> impl Iterator<Item = Token<'a>> + Clone {
        self.children().filter_map(Element::token).filter(|token| !token.kind().is_trivia())
    }

    #[inline]
    pub fn node(self, kind: Kind) -> Option<Node<'a>> {
        self.nodes().find(|node| node.kind() == kind)
    }

    #[inline]
    pub fn token(self, kind: Kind) -> Option<Token<'a>> {
        self.tokens().find(|token| token.kind() == kind)
    }

    /// Visits everything below this node in source order, and enters the nodes for which `visit` returns true.
    pub fn walk(self, visit: &mut impl FnMut(Element<'a>) -> bool) {
        for child in self.children() {
            if visit(child)
                && let Element::Node(node) = child
            {
                node.walk(visit);
            }
        }
    }

    /// Visits every token below this node that is not trivia.
    pub fn for_each_token(self, mut visit: impl FnMut(Token<'a>)) {
        self.walk(&mut |element| {
            if let Element::Token(token) = element
                && !token.kind().is_trivia()
            {
                visit(token);
            }
            true
        });
    }

    /// The token that holds the byte at `offset`, and the nodes around it, outermost first.
    pub fn descend(self, offset: TextSize) -> Option<(Vec<Node<'a>>, Token<'a>)> {
        let mut path = vec![self];
        loop {
            match path.last()?.children().find(|child| child.range().contains(offset))? {
                Element::Node(node) => path.push(node),
                Element::Token(token) => return Some((path, token)),
            }
        }
    }
}

impl<'a> Token<'a> {
    #[inline]
    pub fn kind(self) -> Kind {
        Kind::from_raw(self.green.kind())
    }

    #[inline]
    pub fn range(self) -> TextRange {
        TextRange::at(self.offset, self.green.text_len())
    }

    #[inline]
    pub fn text(self) -> &'a str {
        self.green.text()
    }

    #[inline]
    pub fn word(self) -> Word {
        Word::of(self.text())
    }

    #[inline]
    pub fn name(self) -> Name {
        if self.kind() == Kind::Label { Name::from_label(self.text()) } else { Name::from_token(self.text()) }
    }

    /// The module-level symbol that this token names.
    #[inline]
    pub fn symbol(self) -> Option<Symbol> {
        Some(Symbol::new(self.kind().namespace()?, self.name()))
    }

    /// The text of a string between its quotes, with escapes as written.
    pub fn unquoted(self) -> &'a str {
        self.text().trim_matches('"')
    }
}

impl<'a> Element<'a> {
    #[inline]
    fn new(green: NodeOrToken<&'a GreenNodeData, &'a GreenTokenData>, offset: TextSize) -> Self {
        match green {
            NodeOrToken::Node(green) => Element::Node(Node { green, offset }),
            NodeOrToken::Token(green) => Element::Token(Token { green, offset }),
        }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self {
            Element::Node(node) => node.kind(),
            Element::Token(token) => token.kind(),
        }
    }

    #[inline]
    pub fn range(self) -> TextRange {
        match self {
            Element::Node(node) => node.range(),
            Element::Token(token) => token.range(),
        }
    }

    #[inline]
    pub fn node(self) -> Option<Node<'a>> {
        if let Element::Node(node) = self { Some(node) } else { None }
    }

    #[inline]
    pub fn token(self) -> Option<Token<'a>> {
        if let Element::Token(token) = self { Some(token) } else { None }
    }
}

/// The source text.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.green.fmt(f)
    }
}

impl fmt::Display for Element<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Element::Node(node) => node.fmt(f),
            Element::Token(token) => f.write_str(token.text()),
        }
    }
}

/// The structure on one line, without trivia.
impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}⟨", self.kind())?;
        for (index, child) in self.children().filter(|child| !child.kind().is_trivia()).enumerate() {
            f.write_str(if index == 0 { "" } else { " " })?;
            match child {
                Element::Node(node) => write!(f, "{node:?}")?,
                Element::Token(token) => f.write_str(token.text())?,
            }
        }
        f.write_str("⟩")
    }
}
