//! What a function's instructions say: opcodes, flags, types, operands, attributes and attachments.
//!
//! A [`Function`] has the names, the blocks and the uses of each local, and numbers its statements. A [`Body`] has the
//! contents of those statements, under the same numbers. Ranges are in a separate [`SourceMap`], so a body that has
//! only moved compares equal. Bodies are lowered on demand and none is kept, since they take many times the text's size.

mod instruction;
mod lower;
mod typing;
mod value;

use ll_syntax::{Node, TextRange, TextSize, ast};

pub use self::instruction::{Attachment, Attribute, Flag, Instruction};
pub use self::value::{AggregateKind, Operand, Value};
use crate::function::Function;
use crate::snapshot::Snapshot;

/// A place in the text. Only the [`SourceMap`] that was made with it knows where.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span(u32);

#[derive(Debug, Default)]
pub struct SourceMap {
    ranges: Vec<TextRange>,
    /// Only the uses of locals are wanted, so lowering leaves out attributes and attachments.
    pub(crate) is_for_uses: bool,
}

impl SourceMap {
    #[inline]
    fn add(&mut self, range: TextRange) -> Span {
        self.ranges.push(range);
        Span(self.ranges.len() as u32 - 1)
    }

    /// Forgets every span, and keeps the memory for the next instruction.
    pub(crate) fn clear(&mut self) {
        self.ranges.clear();
    }
}

impl std::ops::Index<Span> for SourceMap {
    type Output = TextRange;

    #[inline]
    fn index(&self, span: Span) -> &TextRange {
        &self.ranges[span.0 as usize]
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Body {
    /// One for each statement of the function. Parameters, labels, records and lines without an opcode have none.
    instructions: Vec<Option<Instruction>>,
}

impl Body {
    /// `statement` is an index in [`Function::statements`].
    pub fn instruction(&self, statement: usize) -> Option<&Instruction> {
        self.instructions[statement].as_ref()
    }
}

impl Snapshot {
    pub fn body(&self, function: &Function) -> (Body, SourceMap) {
        let whole = function.statements.iter().map(|it| it.range()).reduce(TextRange::cover).unwrap_or_default();
        let (lowered, source) = self.instructions_in(whole);
        let mut instructions = vec![None; function.statements.len()];
        for instruction in lowered {
            let range = source[instruction.span];
            if let Ok(index) = function.statements.binary_search_by_key(&range.start(), |it| it.range().start()) {
                instructions[index] = Some(instruction);
            }
        }
        (Body { instructions }, source)
    }

    /// The instructions that touch a range, in any function, in the order of the text.
    pub fn instructions_in(&self, range: TextRange) -> (Vec<Instruction>, SourceMap) {
        let (mut instructions, mut source) = (Vec::new(), SourceMap::default());
        let is_touched = |node: &Node| node.range().intersect(range).is_some();
        for &chunk in self.chunks_in(range) {
            self.stop_if_stale();
            let (tree, imports) = (self.tree(chunk), crate::imports::imports(&self.db, chunk));
            let functions = tree.root().nodes().filter(is_touched).filter_map(ast::Function::cast);
            for statement in functions.flat_map(ast::Function::statements).filter(is_touched) {
                instructions.extend(Instruction::lower(statement, imports, &mut source));
            }
        }
        (instructions, source)
    }

    pub fn instruction_at(&self, offset: TextSize) -> Option<(Instruction, SourceMap)> {
        self.lower(self.tree_at(offset).statement_at(offset)?)
    }

    /// A variable's initialiser, or what an alias or an ifunc names.
    pub fn initializer(&self, global: Node) -> Option<(Operand, SourceMap)> {
        let mut source = SourceMap::default();
        let imports = self.imports_at(global.range().start());
        Some((Operand::of_global(ast::GlobalDef::cast(global)?, imports, &mut source)?, source))
    }

    /// The instruction or constant expression that a node of one of this module's trees stands for.
    pub fn lower(&self, node: Node) -> Option<(Instruction, SourceMap)> {
        let mut source = SourceMap::default();
        Some((Instruction::lower(node, self.imports_at(node.range().start()), &mut source)?, source))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Document, Metadata, Options};

    fn body_of(text: &str) -> (Body, SourceMap) {
        let document = Document::new(text, Options::default());
        let item = document.item_at(TextSize::new(text.find("@f").unwrap() as u32)).unwrap();
        document.with_function(&item, |function| document.body(function)).unwrap()
    }

    const FUNCTION: &str = "define i8 @f(i8 %x) {\n  %y = tail call i8 @g(i8 signext %x, [1 x i8] [i8 7]) cold, !a !0\n  \
                            ret i8 %y\n}";

    #[test]
    fn an_instruction_has_all_that_is_written() {
        let (body, source) = body_of(FUNCTION);
        assert_eq!(body.instruction(0), None);
        let call = body.instruction(1).unwrap();
        assert_eq!(call.callee(), Some(&Value::Global(ll_syntax::Name::from_token("@g"))));
        assert_eq!((&*call.flags[0].text, &*call.attributes[0].text), ("tail", "cold"));
        assert_eq!(call.attachment("a"), Some(&Metadata::Numbered(0)));
        assert_eq!(call.arguments()[0].attributes[0].text, "signext");
        assert_eq!(call.arguments()[1].to_string(), "[1 x i8] [i8 7]");
        assert_eq!(&FUNCTION[source[call.arguments()[0].value_span]], "%x");
    }

    #[test]
    fn a_body_that_has_only_moved_is_equal() {
        let moved = format!("@g = global i8 0\n{}", FUNCTION.replace(", ", " , ; why\n"));
        assert_eq!(body_of(&moved).0, body_of(FUNCTION).0);
        for (old, new) in [("i8 7", "i8 8"), ("signext", "zeroext"), ("tail", "notail"), ("!0", "!1"), ("@g", "@h")] {
            assert_ne!(body_of(&FUNCTION.replace(old, new)).0, body_of(FUNCTION).0, "{new}");
        }
    }
}
