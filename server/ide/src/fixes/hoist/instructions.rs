//! Writes the instructions that compute one constant.

use ll_analysis::{Constant, Imports, Operand, Operation, Type, signed};
use ll_syntax::{Element, Keyword, Kind, Name, Node, Opcode, Shape, ast};

pub(super) struct Hoister<'a> {
    imports: &'a Imports,
    llvm: u32,
    /// The constant's line and column. In the new names, they keep two fixes in one function apart.
    place: String,
    is_free: &'a dyn Fn(&Name) -> bool,
    next_suffix: usize,
    pub lines: Vec<String>,
    /// One of the instructions is a division that may be undefined.
    pub may_trap: bool,
}

impl<'a> Hoister<'a> {
    pub fn new(imports: &'a Imports, llvm: u32, place: String, is_free: &'a dyn Fn(&Name) -> bool) -> Self {
        Hoister { imports, llvm, place, is_free, next_suffix: 0, lines: Vec::new(), may_trap: false }
    }

    /// What stands for the operand's value from now on: a constant, or the name of the last instruction added.
    pub fn value(&mut self, operand: &Operand) -> Option<String> {
        let value = operand.value?;
        let Some(node) = value.node().filter(|&node| self.has_removed_expression(node)) else {
            return Some(on_one_line(value));
        };
        // As an instruction, what LLVM folded might trap, or give poison because of a flag.
        if let Some(folded) = Constant::of(&operand.ty, value, self.imports) {
            return folded.spell(&operand.ty);
        }
        match node.kind() {
            Kind::ConstantExpr => self.expression(&Operation::new(ast::Operation(node), self.imports)?),
            Kind::ArrayValue | Kind::StructValue | Kind::VectorValue => self.aggregate(&operand.ty, node),
            _ => None,
        }
    }

    fn has_removed_expression(&self, node: Node) -> bool {
        let versions = ast::Operation::cast(node).and_then(|it| it.opcode()?.constant_versions());
        versions.is_some_and(|it| !it.contains(self.llvm)) || node.nodes().any(|it| self.has_removed_expression(it))
    }

    fn expression(&mut self, expression: &Operation) -> Option<String> {
        let opcode = expression.opcode;
        // An instruction with two operands of one type names it once.
        let names_type_once = matches!(opcode.shape(), Shape::Binary | Shape::Compare);
        if names_type_once && !matches!(&expression.operands[..], [a, b] if a.ty.agrees_with(&b.ty)) {
            return None;
        }
        self.may_trap |= opcode.is_integer_division() && !self.is_harmless_divisor(&expression.operands[1]);
        let (mut words, mut operands) = (Vec::<String>::new(), expression.operands.iter().enumerate());
        for child in expression.syntax.children().filter(|child| !child.kind().is_trivia()) {
            match child.kind() {
                Kind::Operand => {
                    let (index, operand) = operands.next()?;
                    let lines_before = self.lines.len();
                    let value = self.value(operand)?;
                    if opcode == Opcode::ShuffleVector && index == 2 && self.lines.len() > lines_before {
                        return None;
                    }
                    if !names_type_once || index == 0 {
                        words.push(on_one_line(child.node()?.ty()?.0));
                    }
                    words.push(value);
                }
                // Only a constant has `inrange`, which is a promise and computes nothing.
                Kind::LParen | Kind::RParen | Kind::Attribute => {}
                Kind::Flag if child.token()?.text() == Keyword::Inrange.text() => {}
                Kind::Comma => words.last_mut()?.push(','),
                _ => words.push(on_one_line(child)),
            }
        }
        Some(self.add(opcode, &words.join(" ")))
    }

    /// Zero is not, and neither is -1, by which the least number cannot be divided.
    fn is_harmless_divisor(&self, divisor: &Operand) -> bool {
        let width = divisor.ty.scalar().scalar_bits().unwrap_or(1);
        let is_harmless = |lane: &Constant| match lane {
            Constant::Bits(bits) => !matches!(i8::try_from(signed(bits, width)), Ok(0 | -1)),
            _ => false,
        };
        match divisor.value.and_then(|value| Constant::of(&divisor.ty, value, self.imports)) {
            Some(Constant::Vector(lanes)) => lanes.iter().all(is_harmless),
            Some(number) => is_harmless(&number),
            None => false,
        }
    }

    /// Starts from the elements that stay constants, and inserts the others one by one.
    fn aggregate(&mut self, ty: &Type, node: Node) -> Option<String> {
        let (mut constants, mut computed) = (Vec::new(), Vec::new());
        for (index, syntax) in node.operands().enumerate() {
            let element_type = on_one_line(syntax.ty()?.0);
            let lines_before = self.lines.len();
            let value = self.value(&Operand::new(syntax, self.imports))?;
            if self.lines.len() > lines_before {
                constants.push(format!("{element_type} {}", Keyword::Poison));
                computed.push((index, format!("{element_type} {value}")));
            } else {
                constants.push(format!("{element_type} {value}"));
            }
        }
        let (opcode, open, close) = match node.kind() {
            Kind::VectorValue => (Opcode::InsertElement, "<", ">"),
            Kind::ArrayValue => (Opcode::InsertValue, "[", "]"),
            _ if node.token(Kind::LAngle).is_some() => (Opcode::InsertValue, "<{ ", " }>"),
            _ => (Opcode::InsertValue, "{ ", " }"),
        };
        let index_type = if opcode == Opcode::InsertElement { "i32 " } else { "" };
        let mut so_far = format!("{open}{}{close}", constants.join(", "));
        for (index, element) in computed {
            so_far = self.add(opcode, &format!("{opcode} {ty} {so_far}, {element}, {index_type}{index}"));
        }
        Some(so_far)
    }

    /// Returns the name of the result.
    fn add(&mut self, opcode: Opcode, instruction: &str) -> String {
        loop {
            let name = Name::Text(format!("{opcode}.{}.{}", self.place, self.next_suffix).into());
            self.next_suffix += 1;
            if (self.is_free)(&name) {
                self.lines.push(format!("%{name} = {instruction}"));
                return format!("%{name}");
            }
        }
    }
}

/// The text without its comments and line breaks. The comments stay where the constant was.
fn on_one_line(element: Element) -> String {
    let Element::Node(node) = element else { return element.to_string() };
    let mut text = String::new();
    node.walk(&mut |inner| {
        match inner.token() {
            Some(token) if !token.kind().is_trivia() => text.push_str(token.text()),
            Some(_) if !text.ends_with(' ') => text.push(' '),
            _ => {}
        }
        true
    });
    text
}
