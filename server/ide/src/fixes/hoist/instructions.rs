//! Writes the instructions that compute one constant.

use ll_analysis::{AggregateKind, Constant, Imports, Instruction, Operand, Type, Value, signed};
use ll_syntax::{Keyword, Name, Opcode, Shape, Word};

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
        if !self.has_removed_expression(&operand.value) {
            return Some(operand.value.to_string());
        }
        // As an instruction, what LLVM folded might trap, or give poison because of a flag.
        if let Some(folded) = Constant::of(&operand.ty, &operand.value, self.imports) {
            return folded.spell(&operand.ty);
        }
        match &operand.value {
            Value::Expression(expression) => self.expression(expression),
            Value::Aggregate(kind, elements) => self.aggregate(&operand.ty, *kind, elements),
            _ => None,
        }
    }

    fn has_removed_expression(&self, value: &Value) -> bool {
        let versions =
            if let Value::Expression(expression) = value { expression.opcode.constant_versions() } else { None };
        versions.is_some_and(|it| !it.contains(self.llvm))
            || value.operands().iter().any(|inner| self.has_removed_expression(&inner.value))
    }

    fn expression(&mut self, expression: &Instruction) -> Option<String> {
        let opcode = expression.opcode;
        // An instruction with two operands of one type names it once.
        let names_type_once = matches!(opcode.shape(), Shape::Binary | Shape::Compare);
        if names_type_once && !matches!(&expression.operands[..], [a, b] if a.ty.agrees_with(&b.ty)) {
            return None;
        }
        self.may_trap |= opcode.is_integer_division() && !self.is_harmless_divisor(&expression.operands[1]);
        let mut operands = Vec::new();
        for (index, operand) in expression.operands.iter().enumerate() {
            let lines_before = self.lines.len();
            let value = self.value(operand)?;
            if opcode == Opcode::ShuffleVector && index == 2 && self.lines.len() > lines_before {
                return None;
            }
            operands.push(if names_type_once && index > 0 { value } else { format!("{} {value}", operand.ty) });
        }
        // Only a constant has `inrange`, which is a promise and computes nothing.
        let flags = expression.flags.iter().filter(|flag| flag.word != Word::Keyword(Keyword::Inrange));
        let flags: String = flags.flat_map(|flag| [" ", &flag.text]).collect();
        Some(self.add(opcode, &format!("{opcode}{flags} {}", expression.operand_list(operands))))
    }

    /// Zero is not, and neither is -1, by which the least number cannot be divided.
    fn is_harmless_divisor(&self, divisor: &Operand) -> bool {
        let width = divisor.ty.scalar().scalar_bits().unwrap_or(1);
        let is_harmless = |lane: &Constant| match lane {
            Constant::Bits(bits) => !matches!(i8::try_from(signed(bits, width)), Ok(0 | -1)),
            _ => false,
        };
        match Constant::of(&divisor.ty, &divisor.value, self.imports) {
            Some(Constant::Vector(lanes)) => lanes.iter().all(is_harmless),
            Some(number) => is_harmless(&number),
            None => false,
        }
    }

    /// Starts from the elements that stay constants, and inserts the others one by one.
    fn aggregate(&mut self, ty: &Type, kind: AggregateKind, elements: &[Operand]) -> Option<String> {
        let (mut constants, mut computed) = (Vec::new(), Vec::new());
        for (index, element) in elements.iter().enumerate() {
            let element_type = &element.ty;
            let lines_before = self.lines.len();
            let value = self.value(element)?;
            if self.lines.len() > lines_before {
                constants.push(format!("{element_type} {}", Keyword::Poison));
                computed.push((index, format!("{element_type} {value}")));
            } else {
                constants.push(format!("{element_type} {value}"));
            }
        }
        let opcode = if kind == AggregateKind::Vector { Opcode::InsertElement } else { Opcode::InsertValue };
        let [open, close] = kind.brackets();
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
