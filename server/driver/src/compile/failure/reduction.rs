//! A text with only some of the parts that may be at fault, for bisection.

use std::ops::Range;

use ll_analysis::{Function, LocalKind, PlacedItem, Snapshot, Type};
use ll_syntax::{ItemKind, Keyword, Opcode, TextRange};
use ll_transform::excerpt::Draft;
use ll_transform::stand_in;

pub struct Reduction {
    base: Draft,
    parts: Vec<Part>,
}

struct Part {
    range: TextRange,
    /// Where to report it.
    place: TextRange,
    /// What stands in its place when it is left out.
    stand_in: String,
    /// An instruction that uses its result, without which LLVM would not generate it once its users are left out.
    anchor: Option<String>,
}

impl Reduction {
    /// The parts are instructions, and the blocks and their edges stay.
    pub fn of_function(snapshot: &Snapshot, function: &PlacedItem) -> Reduction {
        let parts = snapshot.with_function(function, |function| instructions(snapshot, function));
        Reduction { base: Draft::module(snapshot), parts: parts.unwrap_or_default() }
    }

    /// The parts are what is outside of functions, all of which are empty.
    pub fn of_module(snapshot: &Snapshot) -> Reduction {
        let items =
            snapshot.items_where(|kind| matches!(kind, ItemKind::Global | ItemKind::Metadata | ItemKind::Other));
        let parts = items.filter_map(|item| item_part(snapshot, &item)).collect();
        Reduction { base: Draft::module(snapshot).with_first_bodies(snapshot, 0.0), parts }
    }

    pub fn len(&self) -> usize {
        self.parts.len()
    }

    pub fn place(&self, part: usize) -> TextRange {
        self.parts[part].place
    }

    pub fn keeping(&self, snapshot: &Snapshot, kept: Range<usize>) -> Draft {
        let mut draft = self.base.clone();
        for (index, part) in self.parts.iter().enumerate() {
            if !kept.contains(&index) {
                draft = draft.with_replacement(part.range, part.stand_in.clone());
            } else if let Some(anchor) = &part.anchor {
                draft = draft.with_replacement(part.range, format!("{}\n  {anchor}", snapshot.slice(part.range)));
            }
        }
        draft
    }
}

pub fn instruction_ranges(snapshot: &Snapshot, function: &PlacedItem) -> Vec<TextRange> {
    let ranges =
        |function: &Function| function.statements.iter().filter(|it| it.is_code()).map(|it| it.range()).collect();
    snapshot.with_function(function, ranges).unwrap_or_default()
}

fn instructions(snapshot: &Snapshot, function: &Function) -> Vec<Part> {
    let mut results = vec![None; function.statements.len()];
    for local in function.locals.iter().filter(|local| local.kind == LocalKind::Result) {
        results[local.statement] = Some(&local.name);
    }
    let mut parts = Vec::new();
    let mut follows_tail_call = false;
    let (body, _) = snapshot.body(function);
    for (index, (placed, result)) in function.statements.iter().zip(results).enumerate() {
        let Some(opcode) = placed.opcode() else { continue };
        let (range, ty) = (placed.range(), &placed.statement.ty);
        // Nothing may come between a `musttail` call and its `ret`.
        let is_tail_call = body.instruction(index).is_some_and(|it| it.has_flag(Keyword::Musttail));
        let is_tied = std::mem::replace(&mut follows_tail_call, is_tail_call);
        let (stand_in, anchor) = match result {
            _ if is_tied => continue,
            _ if opcode == Opcode::Ret => ("unreachable".to_owned(), None),
            _ if stand_in::is_structural(opcode) || matches!(*ty, Type::Unknown | Type::TOKEN) => continue,
            None => (String::new(), None),
            Some(name) => {
                let anchor = format!("store volatile {ty} %{name}, {} null", pointer_to(snapshot, ty));
                (format!("%{name} = freeze {ty} undef"), (!is_tail_call).then_some(anchor))
            }
        };
        parts.push(Part { range, place: range, stand_in, anchor });
    }
    parts
}

fn pointer_to(snapshot: &Snapshot, ty: &Type) -> String {
    let pointee = ty.to_string();
    let has_opaque_pointers = snapshot.llvm().is_some_and(|major| major >= 16) || pointee.starts_with("ptr");
    if has_opaque_pointers { "ptr".to_owned() } else { pointee + "*" }
}

fn item_part(snapshot: &Snapshot, item: &PlacedItem) -> Option<Part> {
    let name = snapshot.slice(item.name);
    let removed = |place| Some(Part { range: item.range, place, stand_in: String::new(), anchor: None });
    match item.kind {
        ItemKind::Other if snapshot.slice(item.range).starts_with("module") => removed(item.range),
        ItemKind::Metadata if name == "!llvm.module.flags" => removed(item.name),
        ItemKind::Global if name.starts_with("@llvm.") => removed(item.name),
        ItemKind::Global if !snapshot.global(item)?.is_declaration => {
            Some(Part { range: item.range, place: item.name, stand_in: stand_in::item(snapshot, item)?, anchor: None })
        }
        _ => None,
    }
}
