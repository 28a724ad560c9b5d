//! From the syntax of instructions and values to the model. Broken text gives as much as it has.

use ll_syntax::{Element, Keyword, Kind, Name, Node, Opcode, Shape, TextRange, Token, ast};
use smol_str::{SmolStr, SmolStrBuilder};

use super::value::{InlineAsm, Special, WrappedMetadata};
use super::{AggregateKind, Attachment, Attribute, Flag, Instruction, Operand, SourceMap, Value};
use crate::imports::Imports;
use crate::metadata::Metadata;
use crate::ty::{Type, address_space, unsigned};

impl Instruction {
    /// There is none for any other node, or for a line without a known opcode.
    pub(crate) fn lower(node: Node, imports: &Imports, source: &mut SourceMap) -> Option<Instruction> {
        let mut instruction = Instruction::default();
        instruction.replace(node, imports, source).map(|()| instruction)
    }

    /// Lowers a node in the place of this one. A pass over a function so keeps the memory of the lists.
    pub(crate) fn replace(&mut self, node: Node, imports: &Imports, source: &mut SourceMap) -> Option<()> {
        let opcode = ast::Operation::cast(node)?.token(Kind::Opcode)?;
        (self.opcode, self.is_broken) = (opcode.word().opcode()?, node.is_broken());
        (self.span, self.opcode_span) = (source.add(node.range()), source.add(opcode.range()));
        (self.name, self.stated, self.stated_span, self.arguments, self.arguments_span) = Default::default();
        (self.indices, self.keywords, self.bundles) = Default::default();
        self.flags.clear();
        self.operands.clear();
        self.attributes.clear();
        self.attachments.clear();
        self.entry_spans.clear();
        for child in node.children() {
            match child {
                _ if let Some(ty) = ast::Type::cast(child) => {
                    (self.stated, self.stated_span) = (imports.lower(ty), Some(source.add(ty.range())));
                }
                Element::Token(token) => self.add_token(token, source),
                Element::Node(child) => self.add_node(child, imports, source),
            }
        }
        let may_have_space = self.opcode == Opcode::Alloca || self.opcode.shape() == Shape::Call;
        self.add_types(if may_have_space { address_space(node) } else { None }, imports);
        Some(())
    }

    #[inline]
    fn add_token(&mut self, token: Token, source: &mut SourceMap) {
        match token.kind() {
            Kind::Flag => self.flags.push(Flag::lower(token, source)),
            Kind::Int => self.indices.push((unsigned(token.text()), source.add(token.range()))),
            Kind::Word if token.text() != Keyword::To.text() => self.keywords.extend(token.word().keyword()),
            _ => {}
        }
    }

    #[inline]
    fn add_node(&mut self, node: Node, imports: &Imports, source: &mut SourceMap) {
        match node.kind() {
            Kind::Operand => self.operands.push(Operand::lower(ast::Operand(node), imports, source)),
            Kind::Definition => self.name = node.tokens().next().map(|name| (name.name(), source.add(name.range()))),
            Kind::Attribute | Kind::Attachment if source.is_for_uses => {}
            Kind::Attribute => self.attributes.push(Attribute::lower(ast::Attribute(node), source)),
            Kind::Attachment => self.attachments.extend(Attachment::lower(ast::Attachment(node), source)),
            Kind::ArgList | Kind::Bundle | Kind::Incoming => {
                let first = self.operands.len();
                self.operands.extend(node.operands().map(|operand| Operand::lower(operand, imports, source)));
                let added = first..self.operands.len();
                match node.kind() {
                    Kind::ArgList => (self.arguments, self.arguments_span) = (added, Some(source.add(node.range()))),
                    Kind::Bundle => self.bundles.push((string_in(node.token(Kind::String)), added)),
                    _ => self.entry_spans.push(source.add(node.range())),
                }
            }
            _ => {}
        }
    }
}

fn string_in(token: Option<Token>) -> SmolStr {
    token.map_or_else(SmolStr::default, |string| string.unquoted().into())
}

impl Flag {
    fn lower(token: Token, source: &mut SourceMap) -> Flag {
        Flag { word: token.word(), text: token.text().into(), span: source.add(token.range()) }
    }
}

impl Attribute {
    fn lower(syntax: ast::Attribute, source: &mut SourceMap) -> Attribute {
        let (mut text, mut is_in_gap) = (SmolStrBuilder::new(), false);
        syntax.walk(&mut |element| {
            if let Element::Token(token) = element {
                if !token.kind().is_trivia() {
                    text.push_str(token.text());
                } else if !is_in_gap {
                    text.push(' ');
                }
                is_in_gap = token.kind().is_trivia();
            }
            true
        });
        Attribute { word: syntax.word(), text: text.finish(), span: source.add(syntax.range()) }
    }
}

impl Attachment {
    fn lower(syntax: ast::Attachment, source: &mut SourceMap) -> Option<Attachment> {
        let node = syntax.last_child()?;
        let kind = syntax.name()?.text()[1..].into();
        Some(Attachment { kind, node: Metadata::of(node)?, node_span: source.add(node.range()) })
    }
}

impl Operand {
    #[inline]
    pub(crate) fn lower(syntax: ast::Operand, imports: &Imports, source: &mut SourceMap) -> Operand {
        let (written_type, value) = syntax.parts();
        let ty = written_type.map_or(Type::Unknown, |ty| imports.lower(ty));
        let value_range = value.map_or(TextRange::empty(syntax.range().end()), Element::range);
        // Most operands are a type, a blank and a value, and need no search for attributes.
        let is_plain = written_type.is_none_or(|ty| value_range.start() - ty.range().end() <= 1.into());
        let mut attributes = Vec::new();
        if !is_plain && !source.is_for_uses {
            attributes.extend(syntax.attributes().map(|attribute| Attribute::lower(attribute, source)));
        }
        Operand {
            value: value.map_or(Value::Missing, |value| Value::lower(value, imports, source)),
            ty,
            attributes,
            span: source.add(syntax.range()),
            type_span: written_type.map(|ty| source.add(ty.range())),
            value_span: source.add(value_range),
        }
    }

    /// A variable's initialiser, whose type is written apart from it, or what an alias or an ifunc names.
    pub(crate) fn of_global(global: ast::GlobalDef, imports: &Imports, source: &mut SourceMap) -> Option<Operand> {
        let operand = Operand::lower(global.value()?, imports, source);
        if !matches!(global.keyword(), Some(Keyword::Global | Keyword::Constant)) {
            return Some(operand);
        }
        let ty = global.ty()?;
        Some(Operand { ty: imports.lower(ty), type_span: Some(source.add(ty.range())), ..operand })
    }

    /// The operand that is last in a path from the root, with the type that its place gives it.
    pub fn at(path: &[Node], imports: &Imports) -> Option<Operand> {
        let source = &mut SourceMap::default();
        let position = path.iter().rposition(|node| node.kind() == Kind::Operand)?;
        let own = Operand::lower(ast::Operand(path[position]), imports, source);
        let owner = *path[..position].iter().rfind(|node| node.kind() != Kind::Incoming)?;
        if own.type_span.is_some() {
            return Some(own);
        }
        if ast::Operation::cast(owner).is_none() {
            return Some(Operand { ty: imports.lower_child(owner), ..own });
        }
        let operands = Instruction::lower(owner, imports, source)?.operands;
        operands.into_iter().find(|operand| source[operand.span] == source[own.span])
    }

    /// The outermost operands below a node.
    pub(crate) fn all_below(node: Node, imports: &Imports, source: &mut SourceMap) -> Vec<Operand> {
        match ast::Operand::cast(node) {
            Some(operand) => vec![Operand::lower(operand, imports, source)],
            None => node.nodes().flat_map(|inner| Operand::all_below(inner, imports, source)).collect(),
        }
    }
}

impl AggregateKind {
    pub(crate) fn of(node: Node) -> Option<AggregateKind> {
        match node.kind() {
            Kind::ArrayValue => Some(AggregateKind::Array),
            Kind::VectorValue => Some(AggregateKind::Vector),
            Kind::StructValue if node.token(Kind::LAngle).is_some() => Some(AggregateKind::PackedStruct),
            Kind::StructValue => Some(AggregateKind::Struct),
            _ => None,
        }
    }
}

impl Value {
    #[inline]
    fn lower(element: Element, imports: &Imports, source: &mut SourceMap) -> Value {
        let value = match element {
            Element::Node(node) => Value::lower_compound(node, imports, source),
            Element::Token(token) => match token.kind() {
                Kind::Local => Some(Value::Local(token.name())),
                Kind::Global => Some(Value::Global(token.name())),
                Kind::Int => Some(Value::Int(token.text().into())),
                Kind::Float => Some(Value::Float(token.text().into())),
                Kind::ConstantKeyword => token.word().keyword().map(Value::Keyword),
                _ => Value::wrapping(element, Vec::new()),
            },
        };
        value.unwrap_or(Value::Missing)
    }

    fn lower_compound(node: Node, imports: &Imports, source: &mut SourceMap) -> Option<Value> {
        let name = |kind| node.token(kind).map(Token::name);
        Some(match node.kind() {
            _ if let Some(kind) = AggregateKind::of(node) => {
                Value::Aggregate(kind, node.operands().map(|it| Operand::lower(it, imports, source)).collect())
            }
            Kind::StringValue => Value::String(node.token(Kind::String)?.unquoted().into()),
            Kind::ConstantExpr => Value::Expression(Box::new(Instruction::lower(node, imports, source)?)),
            Kind::BlockAddress => {
                let names: [Name; 2] = [name(Kind::Global)?, name(Kind::ForeignLabel)?];
                Value::BlockAddress(Box::new(names))
            }
            Kind::SpecialValue => Value::Special(Box::new(Special {
                head: Flag::lower(node.token(Kind::Word)?, source),
                function: name(Kind::Global),
                operands: Operand::all_below(node, imports, source),
            })),
            Kind::InlineAsm => {
                let mut strings = node.tokens().filter(|token| token.kind() == Kind::String);
                let flags = node.tokens().filter(|token| token.kind() == Kind::Flag);
                Value::InlineAsm(Box::new(InlineAsm {
                    flags: flags.map(|flag| Flag::lower(flag, source)).collect(),
                    template: string_in(strings.next()),
                    constraints: string_in(strings.next()),
                }))
            }
            _ => Value::wrapping(Element::Node(node), Operand::all_below(node, imports, source))?,
        })
    }

    fn wrapping(metadata: Element, operands: Vec<Operand>) -> Option<Value> {
        Some(Value::Metadata(Box::new(WrappedMetadata { metadata: Metadata::of(metadata)?, operands })))
    }
}
