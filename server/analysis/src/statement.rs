//! A function's statements, reduced to what they define and use.
//!
//! A large function has one [`Part`] in each of its chunks, so a keystroke lowers only one of them again.

mod packed;

use ll_syntax::{Element, Kind, Name, Node, Opcode, TextRange, Token, ast};

pub(crate) use self::packed::PackedPart;
use crate::imports::Imports;
use crate::operation::{Operand, Operation};
use crate::ty::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementKind {
    Param,
    Label,
    Instruction(Opcode),
    /// A debug record or a use-list order.
    Annotation,
    /// A line without a known opcode.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    pub kind: StatementKind,
    pub is_broken: bool,
    /// A check has found an error in the instruction itself, so its types are not to be trusted.
    pub(crate) is_faulty: bool,
    pub range: TextRange,
    /// The name as written. `%""` is none.
    pub name: Option<Name>,
    /// The name or, without one, the opcode or the parameter.
    pub focus: TextRange,
    pub ty: Type,
    /// Where its uses end in the part's list.
    uses_end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    /// A block that a terminator may go to.
    Successor,
    /// A phi's value; the next use is its block.
    IncomingValue,
    IncomingBlock,
    /// In metadata or a use-list order, where dominance does not matter.
    Mention,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Use {
    pub name: Name,
    pub range: TextRange,
    pub role: Role,
    /// The type that the user expects.
    pub ty: Type,
    /// Where that type is written or, for a phi's block, the whole entry.
    pub written: Option<TextRange>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Header {
    pub result: Type,
    pub result_range: Option<TextRange>,
    pub is_broken: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Part {
    pub header: Option<Header>,
    statements: Vec<Statement>,
    uses: Vec<Use>,
    /// The type that each `ret` is written with.
    pub returns: Vec<(TextRange, Type)>,
    pub has_body: bool,
    pub closing_brace: Option<TextRange>,
    /// The last number that is defined in the parts left out right before this one.
    pub skipped_number: Option<u32>,
}

impl Part {
    /// `has_error` is asked about each instruction that parsed.
    pub fn new(function: ast::Function, imports: &Imports, mut has_error: impl FnMut(&Operation) -> bool) -> Part {
        let brace = function.body().and_then(Node::last_child).filter(|last| last.kind() == Kind::RBrace);
        let has_body = function.body().is_some();
        let mut part = Part { has_body, closing_brace: brace.map(Element::range), ..Part::default() };
        if let Some(header) = function.header() {
            part.add_header(header, imports);
        }
        for node in function.statements() {
            match ast::Operation::cast(node).map(|syntax| Operation::new(syntax, imports)) {
                Some(Some(operation)) => {
                    part.add_instruction(&operation, imports);
                    if let Some(statement) = part.statements.last_mut().filter(|it| !it.is_broken) {
                        statement.is_faulty = has_error(&operation);
                    }
                }
                Some(None) => part.add_unknown(node),
                None if node.kind() == Kind::LabelDef => {
                    part.push(StatementKind::Label, node, node.defined_name(), node.range(), Type::LABEL);
                }
                None => {
                    part.add_mentions(node, imports);
                    part.push(StatementKind::Annotation, node, None, node.range(), Type::VOID);
                }
            }
        }
        part
    }

    pub fn statements(&self) -> impl ExactSizeIterator<Item = (&Statement, &[Use])> {
        let mut start = 0;
        self.statements.iter().map(move |statement| {
            let end = statement.uses_end as usize;
            (statement, &self.uses[std::mem::replace(&mut start, end)..end])
        })
    }

    fn push(&mut self, kind: StatementKind, node: Node, name: Option<Token>, unnamed_focus: TextRange, ty: Type) {
        self.statements.push(Statement {
            kind,
            is_broken: node.is_broken() || node.kind() == Kind::Error,
            is_faulty: false,
            range: node.range(),
            name: name.map(Token::name).filter(|name| !name.is_empty()),
            focus: name.map_or(unnamed_focus, Token::range),
            ty,
            uses_end: self.uses.len() as u32,
        });
    }

    fn add_header(&mut self, header: ast::Header, imports: &Imports) {
        let result_range = header.ty().map(ast::Type::range);
        self.header =
            Some(Header { result: imports.lower_child(*header), result_range, is_broken: header.is_broken() });
        for param in header.params() {
            let ty = imports.lower_child(*param);
            // `%a` alone reads as a type. If there is no such type, it is a parameter that lacks one.
            let lone_name =
                param.token(Kind::TypeName).filter(|name| ty == Type::Unknown && name.range() == param.range());
            self.push(StatementKind::Param, *param, param.defined_name().or(lone_name), param.range(), ty);
        }
        // The names after an error in the header are most likely its other parameters.
        if let Some(rest) = header.node(Kind::Error) {
            for name in rest.tokens().filter(|token| token.kind() == Kind::Local) {
                self.push(StatementKind::Param, rest, Some(name), name.range(), Type::Unknown);
            }
        }
    }

    fn add_unknown(&mut self, node: Node) {
        // A word alone on its line may be a label without its colon, and a label may follow stray text.
        let error = node.node(Kind::Error).filter(|error| error.range() == node.range());
        let lone_word = error.filter(|error| error.tokens().count() == 1).and_then(|error| error.token(Kind::Word));
        let label = error.filter(|error| error.last_child().is_some_and(|last| last.kind() == Kind::Colon));
        let with_sigil =
            || node.defined_name().filter(|_| node.node(Kind::Error).is_some_and(|it| it.to_string() == ":"));
        match lone_word.or_else(|| label?.token(Kind::Label)).or_else(with_sigil) {
            Some(word) => self.push(StatementKind::Label, node, Some(word), node.range(), Type::LABEL),
            None => self.push(StatementKind::Unknown, node, node.defined_name(), node.range(), Type::Unknown),
        }
    }

    fn add_instruction(&mut self, operation: &Operation, imports: &Imports) {
        let (node, opcode) = (*operation.syntax, operation.opcode);
        let is_broken = node.is_broken();
        let mut entries = operation.syntax.incoming().map(Node::range);
        for (index, operand) in operation.operands.iter().enumerate() {
            let role = match opcode {
                _ if is_broken => Role::Mention,
                Opcode::Phi if index % 2 == 0 => Role::IncomingValue,
                Opcode::Phi => Role::IncomingBlock,
                _ if operand.ty != Type::LABEL => Role::Value,
                _ if opcode.is_terminator() && !operation.is_argument(index) => Role::Successor,
                _ => Role::Mention,
            };
            self.add_operand(operand, role, imports);
            if role == Role::IncomingBlock
                && let (entry, Some(block)) = (entries.next(), self.uses.last_mut())
                && operand.range == block.range
            {
                block.written = entry;
            }
        }
        if opcode == Opcode::Ret && !is_broken {
            let returned = operation.operands.first().and_then(|value| Some((value.type_range?, value.ty.clone())));
            self.returns.extend(returned.or(operation.stated_range.map(|range| (range, Type::VOID))));
        }
        let is_plainly_void = || operation.result == Type::VOID && node.defined_name().is_none();
        let ty = if is_broken && !is_plainly_void() { Type::Unknown } else { operation.result.clone() };
        self.push(StatementKind::Instruction(opcode), node, node.defined_name(), operation.opcode_range, ty);
    }

    #[inline]
    fn add_operand(&mut self, operand: &Operand, role: Role, imports: &Imports) {
        match operand.value {
            Some(Element::Token(token)) if token.kind() == Kind::Local => {
                let (ty, written) = (operand.ty.clone(), operand.type_range);
                self.uses.push(Use { name: token.name(), range: token.range(), role, ty, written });
            }
            Some(Element::Node(node)) => self.add_mentions(node, imports),
            _ => {}
        }
    }

    fn add_mentions(&mut self, node: Node, imports: &Imports) {
        match ast::Operand::cast(node) {
            Some(operand) => self.add_operand(&Operand::new(operand, imports), Role::Mention, imports),
            None => node.nodes().for_each(|inner| self.add_mentions(inner, imports)),
        }
    }
}
