//! Debug records, and the intrinsics that came before them, which tie values to source variables.

use ll_syntax::{Kind, Name, Node, TextRange, ast};
use rustc_hash::FxHashMap;

use super::{DebugKind, DebugNode};
use crate::function::Function;
use crate::metadata::Metadata;
use crate::snapshot::Snapshot;
use crate::statement::Role;

pub struct SourceVariable {
    /// It has a name.
    pub node: DebugNode,
    /// The value is the variable's address.
    pub is_address: bool,
}

/// `#dbg_value(i32 %x, !1, !DIExpression(), !2)`, or a call to `@llvm.dbg.value`.
struct Record<'a> {
    /// Such as `value`, `declare` or `assign`.
    kind: String,
    arguments: Vec<ll_syntax::Element<'a>>,
}

impl<'a> Record<'a> {
    fn of(statement: Node<'a>) -> Option<Record<'a>> {
        if statement.kind() == Kind::DebugRecord {
            let kind = statement.token(Kind::Word)?.text().strip_prefix("dbg_")?.to_owned();
            return Some(Record { kind, arguments: statement.record_arguments().collect() });
        }
        let call = ast::Operation::cast(statement)?;
        let callee = call.operands().next()?.value()?.token()?.name();
        let kind = callee.text()?.strip_prefix("llvm.dbg.")?.to_owned();
        Some(Record { kind, arguments: call.arguments()?.operands().filter_map(ast::Operand::value).collect() })
    }
}

impl Snapshot {
    /// For each wanted local that has one, the first variable that it is the whole of, or the address of.
    pub fn source_variables<'a>(
        &self,
        function: &Function<'a>,
        is_wanted: impl Fn(&Name) -> bool,
    ) -> FxHashMap<&'a Name, SourceVariable> {
        let mut found = FxHashMap::default();
        for (index, used) in function.uses() {
            if used.role != Role::Mention || found.contains_key(&used.name) || !is_wanted(&used.name) {
                continue;
            }
            let user = &function.statements[index];
            if let Some(variable) = self.variable_in(user.range(), used.range + user.shift) {
                found.insert(&used.name, variable);
            }
        }
        found
    }

    /// `local` is the range of a name in the statement.
    fn variable_in(&self, statement: TextRange, local: TextRange) -> Option<SourceVariable> {
        let tree = self.tree_at(statement.start());
        let record = Record::of(tree.statement_at(statement.start())?)?;
        let (value, variable, expression, is_address) = match (record.kind.as_str(), &record.arguments[..]) {
            // An assignment names the address too, with an expression of its own.
            ("assign", [_, variable, _, _, address, expression, ..]) if address.range().contains_range(local) => {
                (address, variable, expression, true)
            }
            // Up to LLVM 5, an offset came before the variable.
            ("value", [value, offset, variable, expression]) if offset.kind() == Kind::Int => {
                (value, variable, expression, false)
            }
            (kind, [value, variable, expression, ..]) => {
                (value, variable, expression, matches!(kind, "declare" | "addr"))
            }
            _ => return None,
        };
        // In a `!DIArgList`, or with an operation, the value is only part of the variable, or leads to it.
        let is_whole_value = value.kind() == Kind::Operand && value.range().end() == local.end();
        let is_plain = matches!(
            self.debug_node(&Metadata::of(*expression)?)?.kind,
            DebugKind::Expression { has_operations: false }
        );
        let node = self.debug_node(&Metadata::of(*variable)?)?;
        let is_named_local = matches!(node.kind, DebugKind::Variable { is_local: true, .. }) && node.name.is_some();
        (is_whole_value && is_plain && is_named_local).then_some(SourceVariable { node, is_address })
    }
}
