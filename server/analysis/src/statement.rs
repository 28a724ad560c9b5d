//! A function's statements, reduced to what they define and use.
//!
//! A large function has one [`FunctionPart`] in each of its chunks, so a keystroke lowers only one of them again.

mod packed;

use std::sync::Arc;

use ll_syntax::{Element, Kind, Name, Node, Opcode, TextRange, Token, ast};

pub(crate) use self::packed::PackedPart;
use crate::body::{Instruction, Operand, SourceMap, Value};
use crate::checks::{self, Checker};
use crate::facts::Facts;
use crate::imports::Imports;
use crate::ty::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementKind {
    Param,
    Label,
    Instruction(Opcode),
    DebugRecord,
    UseListOrder,
    /// A line without a known opcode.
    Unknown,
}

impl StatementKind {
    /// It stands among the instructions, and is not one.
    pub fn is_annotation(self) -> bool {
        matches!(self, StatementKind::DebugRecord | StatementKind::UseListOrder)
    }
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

/// As much of a function as lies in one chunk, which is all of it for most functions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct FunctionPart {
    pub header: Option<Header>,
    statements: Vec<Statement>,
    uses: Vec<Use>,
    /// The type that each `ret` is written with.
    pub returns: Vec<(TextRange, Type)>,
    pub has_body: bool,
    pub closing_brace: Option<TextRange>,
    /// The last number that is defined in the parts left out right before this one.
    pub skipped_number: Option<u32>,
    /// Only a part that has been checked has these.
    pub facts: Option<Arc<Facts>>,
}

impl FunctionPart {
    /// With a checker, each instruction that parsed is checked on the way.
    pub fn new(function: ast::Function, imports: &Imports, mut checker: Option<&mut Checker>) -> FunctionPart {
        let brace = function.body().and_then(Node::last_child).filter(|last| last.kind() == Kind::RBrace);
        let has_body = function.body().is_some();
        let mut part = FunctionPart { has_body, closing_brace: brace.map(Element::range), ..FunctionPart::default() };
        // A statement has about forty bytes, and one use.
        let expected = usize::from(function.range().len()) / 40;
        (part.statements, part.uses) = (Vec::with_capacity(expected), Vec::with_capacity(expected));
        if let Some(header) = function.header() {
            part.add_header(header, imports);
            if let Some(checker) = &mut checker {
                checker.collector.header(header);
            }
        }
        let (mut instruction, mut source) = (Instruction::default(), SourceMap::default());
        source.is_for_uses = checker.is_none();
        for node in function.statements() {
            source.clear();
            match node.kind() {
                Kind::Instruction if instruction.replace(node, imports, &mut source).is_some() => {
                    let (checker, index) = (checker.as_mut().filter(|_| !instruction.is_broken), part.statements.len());
                    let is_faulty =
                        checker.is_some_and(|checker| checks::statement(checker, index, &instruction, &source));
                    part.add_instruction(&mut instruction, &source, is_faulty);
                }
                Kind::Instruction => part.add_unknown(node),
                Kind::LabelDef => part.push(StatementKind::Label, node, node.defined_name(), node.range(), Type::LABEL),
                _ => {
                    for operand in Operand::all_below(node, imports, &mut source) {
                        part.add_operand(&operand, Role::Mention, &source);
                    }
                    let is_order = node.kind() == Kind::UseListOrder;
                    let kind = if is_order { StatementKind::UseListOrder } else { StatementKind::DebugRecord };
                    part.push(kind, node, None, node.range(), Type::VOID);
                }
            }
        }
        part.facts = checker.map(|checker| Arc::new(checker.take_facts()));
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
        let with_sigil = || if node.node(Kind::Error)?.to_string() == ":" { node.defined_name() } else { None };
        match lone_word.or_else(|| label?.token(Kind::Label)).or_else(with_sigil) {
            Some(word) => self.push(StatementKind::Label, node, Some(word), node.range(), Type::LABEL),
            None => self.push(StatementKind::Unknown, node, node.defined_name(), node.range(), Type::Unknown),
        }
    }

    fn add_instruction(&mut self, instruction: &mut Instruction, source: &SourceMap, is_faulty: bool) {
        let (opcode, is_broken) = (instruction.opcode, instruction.is_broken);
        for (index, operand) in instruction.operands.iter().enumerate() {
            let role = match opcode {
                _ if is_broken => Role::Mention,
                Opcode::Phi if index % 2 == 0 => Role::IncomingValue,
                Opcode::Phi => Role::IncomingBlock,
                _ if operand.ty != Type::LABEL => Role::Value,
                _ if opcode.is_terminator() && !instruction.is_argument(index) => Role::Successor,
                _ => Role::Mention,
            };
            self.add_operand(operand, role, source);
            if let (Role::IncomingBlock, Value::Local(_), Some(block)) = (role, &operand.value, self.uses.last_mut()) {
                block.written = instruction.entry_spans.get(index / 2).map(|&entry| source[entry]);
            }
        }
        if opcode == Opcode::Ret && !is_broken {
            let returned = instruction.operands.first().and_then(|value| Some((value.type_span?, value.ty.clone())));
            let returned = returned.or(instruction.stated_span.map(|span| (span, Type::VOID)));
            self.returns.extend(returned.map(|(span, ty)| (source[span], ty)));
        }
        let is_plainly_void = instruction.result == Type::VOID && instruction.name.is_none();
        let (name, name_span) = instruction.name.take().unzip();
        self.statements.push(Statement {
            kind: StatementKind::Instruction(opcode),
            is_broken,
            is_faulty,
            range: source[instruction.span],
            name: name.filter(|name| !name.is_empty()),
            focus: source[name_span.unwrap_or(instruction.opcode_span)],
            ty: if is_broken && !is_plainly_void { Type::Unknown } else { std::mem::take(&mut instruction.result) },
            uses_end: self.uses.len() as u32,
        });
    }

    #[inline]
    fn add_operand(&mut self, operand: &Operand, role: Role, source: &SourceMap) {
        if let Value::Local(name) = &operand.value {
            let (range, written) = (source[operand.value_span], operand.type_span.map(|span| source[span]));
            self.uses.push(Use { name: name.clone(), range, role, ty: operand.ty.clone(), written });
        }
        for inner in operand.value.operands() {
            self.add_operand(inner, Role::Mention, source);
        }
    }
}
