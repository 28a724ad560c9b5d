//! Short facts that the text leaves out, shown between its tokens.

use ll_analysis::{Constant, Function, Instruction, Layouts, LocalKind, Operand, Snapshot, SourceMap, Type, Value};
use ll_syntax::{Element, ItemKind, Kind, Node, Opcode, Shape, TextRange, TextSize};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::Context;
use crate::text::shortened;

/// Some editors ask for a whole file at once.
const MAX_RANGE: TextSize = TextSize::new(1 << 20);
const MAX_LABEL: usize = 60;

/// Which kinds are shown. By default, only those for what cannot be read from the line at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HintKinds {
    pub numbers: bool,
    pub hex_floats: bool,
    pub types: bool,
    pub variables: bool,
    pub positions: bool,
    pub demangled: bool,
    pub offsets: bool,
}

impl Default for HintKinds {
    fn default() -> Self {
        HintKinds {
            numbers: true,
            hex_floats: true,
            types: false,
            variables: false,
            positions: false,
            demangled: false,
            offsets: false,
        }
    }
}

/// The label has its own blanks.
#[derive(Debug, PartialEq, Eq)]
pub struct Hint {
    pub offset: TextSize,
    pub label: String,
}

pub fn inlay_hints(snapshot: &Snapshot, range: TextRange, kinds: HintKinds, context: Context) -> Vec<Hint> {
    let range = TextRange::at(range.start(), range.len().min(MAX_RANGE));
    let mut hinter = Hinter { snapshot, range, kinds, layouts: context.layouts(snapshot).0, hints: Vec::new() };
    let first = snapshot.item_at(range.start()).filter(|item| item.range.start() < range.start());
    for item in first.into_iter().chain(snapshot.items_in(range)).filter(|item| item.kind == ItemKind::Define) {
        // The hints for variables and for the entry block depend on all uses.
        let needs_all = kinds.variables || snapshot.chunks_in(range).contains(&snapshot.chunks_in(item.range)[0]);
        if kinds.numbers || kinds.types || kinds.variables {
            snapshot.with_locals(&item, if needs_all { item.range } else { range }, None, |it| hinter.locals(it));
        }
    }
    for &chunk in snapshot.chunks_in(range) {
        snapshot.stop_if_stale();
        let tree = snapshot.tree(chunk);
        hinter.walk(&mut vec![tree.root()]);
    }
    hinter.hints.sort_by_key(|hint| hint.offset);
    hinter.hints
}

struct Hinter<'a> {
    snapshot: &'a Snapshot,
    range: TextRange,
    kinds: HintKinds,
    layouts: Layouts<'a>,
    hints: Vec<Hint>,
}

impl Hinter<'_> {
    fn add(&mut self, offset: TextSize, label: String) {
        if self.range.contains_inclusive(offset) {
            self.hints.push(Hint { offset, label: shortened(label, MAX_LABEL) });
        }
    }

    fn locals(&mut self, function: &Function) {
        let range = self.range;
        let shown = || {
            function
                .locals
                .iter()
                .filter(|local| function.statements[local.statement].range().intersect(range).is_some())
        };
        let is_shown =
            |name: &_| function.resolve(name).is_some_and(|it| function.focus(it).intersect(range).is_some());
        let named: FxHashMap<_, _> = if self.kinds.variables {
            self.snapshot.source_variables(function, is_shown)
        } else {
            FxHashMap::default()
        };
        for local in shown() {
            let (placed, ty) = (&function.statements[local.statement], function.type_of(local));
            let (start, end) = (placed.range().start(), placed.range().end());
            let is_hidden = |opcode: Opcode| {
                matches!(opcode.shape(), Shape::Compare)
                    || matches!(
                        opcode,
                        Opcode::ExtractValue | Opcode::ExtractElement | Opcode::ShuffleVector | Opcode::CmpXchg
                    )
                    || (opcode == Opcode::GetElementPtr && *ty != Type::pointer(0))
            };
            let has_type = self.kinds.types
                && local.kind == LocalKind::Result
                && *ty != Type::Unknown
                && placed.opcode().is_some_and(is_hidden);
            let ty = if has_type { format!(": {}", ty.shortened(MAX_LABEL)) } else { String::new() };
            match (local.kind, local.is_implicit && self.kinds.numbers) {
                (LocalKind::Param, true) => self.add(end, format!(" %{}", local.name)),
                // The entry block's number matters only where something has a number or names it.
                (LocalKind::Block, true)
                    if local.block > 0
                        || function.locals.iter().any(|it| !it.is_implicit && it.name.text().is_none())
                        || function.uses().any(|(_, it)| it.name == local.name) =>
                {
                    self.add(start, format!("{}: ", local.name));
                }
                (LocalKind::Result, true) => self.add(start, format!("%{}{ty} = ", local.name)),
                _ if has_type && !local.is_implicit => self.add(placed.focus().end(), ty),
                _ => {}
            }
            if local.kind != LocalKind::Block
                && let Some(variable) = named.get(&local.name)
            {
                let name = variable.node.name.as_deref().unwrap_or_default();
                let offset = if local.is_implicit { end } else { placed.focus().end() };
                self.add(offset, format!(" ({}{name})", if variable.is_address { "&" } else { "" }));
            }
        }
    }

    fn walk<'t>(&mut self, path: &mut Vec<Node<'t>>) {
        let Some(&parent) = path.last() else { return };
        let range = self.range;
        for child in parent.children().filter(|child| child.range().intersect(range).is_some()) {
            match child {
                Element::Node(node) => {
                    path.push(node);
                    self.walk(path);
                    path.pop();
                    let has_hints = self.kinds.offsets || self.kinds.demangled || self.kinds.positions;
                    if has_hints && let Some((instruction, source)) = self.snapshot.lower(node) {
                        self.instruction(&instruction, &source);
                    }
                }
                Element::Token(token)
                    if self.kinds.hex_floats && token.kind() == Kind::Float && token.text().contains("0x") =>
                {
                    let imports = self.snapshot.imports_at(token.range().start());
                    let decimal = Operand::at(path, imports)
                        .and_then(|it| Constant::of(&it.ty, &it.value, imports)?.decimal(&it.ty));
                    if let Some(decimal) = decimal {
                        self.add(token.range().end(), format!(" = {decimal}"));
                    }
                }
                Element::Token(_) => {}
            }
        }
    }

    fn instruction(&mut self, instruction: &Instruction, source: &SourceMap) {
        let (snapshot, range) = (self.snapshot, source[instruction.span]);
        // For one constant step over bytes, the offset is there to read.
        let is_plain = instruction.stated == Type::Int(8) && instruction.operands.len() == 2;
        if self.kinds.offsets
            && instruction.opcode == Opcode::GetElementPtr
            && !is_plain
            && let Some(address) = self.layouts.address(instruction, snapshot.imports_at(range.start()))
            && let Some(last) = instruction.operands.last()
        {
            self.add(source[last.span].end(), format!(" (offset {address})"));
        }
        if self.kinds.demangled
            && let Some(Value::Global(callee)) = instruction.callee()
            && let Some(name) = ll_analysis::demangle(callee)
        {
            self.add(source[instruction.operands[0].span].start(), format!("{} ", shortened(name, MAX_LABEL - 2)));
        }
        if self.kinds.positions
            && let Some(location) = instruction.attachment("dbg").and_then(|it| snapshot.debug_node(it))
            && let Some(position) = snapshot.source_position(&location)
            && position.line > 0
        {
            self.add(range.end(), format!(" {position}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each hint stands in the text between `⟦` and `⟧`.
    #[track_caller]
    fn check(kinds: HintKinds, expected: &str) {
        let text: String = expected.split(['⟦', '⟧']).step_by(2).collect();
        for fixture in crate::fixture::fixtures(&text) {
            let mut shown = text.clone();
            for hint in inlay_hints(&fixture.document, TextRange::up_to(fixture.document.end()), kinds, Context::NONE)
                .iter()
                .rev()
            {
                shown.insert_str(hint.offset.into(), &format!("⟦{}⟧", hint.label));
            }
            assert_eq!(shown, expected);
        }
    }

    #[test]
    fn the_default_is_quiet() {
        check(
            HintKinds::default(),
            "define float @f(i8⟦ %0⟧, i8 %a) {
  ⟦1: ⟧⟦%2 = ⟧icmp eq i8 %0, 1
  %3 = fadd float 0.5, 0x3FC99999A0000000⟦ = 0.2⟧
  ret float %3
}
define void @g() {
  ret void
}",
        );
    }

    #[test]
    fn every_other_kind() {
        check(
            HintKinds {
                numbers: false,
                hex_floats: false,
                types: true,
                variables: true,
                positions: true,
                demangled: true,
                offsets: true,
            },
            "define void @f(ptr %p⟦ (list)⟧, i8) {
    #dbg_value(ptr %p, !0, !DIExpression(), !1)
  %c⟦: i1⟧ = icmp eq i8 %0, 1, !dbg !1⟦ a.c:3:4⟧
  %q = getelementptr { i8, [2 x i16] }, ptr %p, i32 0, i32 1, i8 %0⟦ (offset 2 + 2 × %0)⟧
  call void ⟦g() ⟧@_Z1gv()
  ret void
}
!0 = !DILocalVariable(name: \"list\")
!1 = !DILocation(line: 3, column: 4, scope: !DISubprogram(file: !DIFile(filename: \"a.c\")))",
        );
    }
}
