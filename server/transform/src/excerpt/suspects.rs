//! Some verifier messages name nothing. Their cause is found by bisection: the first suspect that, with all later
//! ones replaced by stand-ins, still makes the verifier say it.

use ll_analysis::{Metadata, PlacedItem, PlacedStatement, Snapshot};
use ll_syntax::{ItemKind, Name, Opcode, TextRange};

use super::Draft;
use crate::stand_in;

#[derive(Clone)]
pub struct Suspect {
    /// Where to report the message.
    pub place: TextRange,
    pub item: PlacedItem,
    replaced: TextRange,
    stand_in: String,
    /// A numbered node must be kept in use, or the verifier will not look at it.
    node: Option<u32>,
}

impl Draft {
    /// Bisection blames the last of the suspects that a fault needs, so what is used comes before its user: nodes, then
    /// lists, then globals and functions without their bodies, and then the bodies.
    pub fn suspects(&self, snapshot: &Snapshot) -> Vec<Suspect> {
        let is_suspect = |item: &PlacedItem| {
            matches!(item.kind, ItemKind::Metadata | ItemKind::Global | ItemKind::Declare | ItemKind::Define)
                && !self.is_patched(item.range.start())
        };
        let suspect = |item: PlacedItem| {
            let name = snapshot.symbol_of(&item)?.name;
            let node =
                if let (ItemKind::Metadata, Name::Number(number)) = (item.kind, name) { Some(number) } else { None };
            let stand_in = stand_in::item(snapshot, &item)?;
            Some(Suspect { place: item.name, item, replaced: item.range, stand_in, node })
        };
        let mut suspects: Vec<_> = self.items(snapshot).filter(is_suspect).filter_map(suspect).collect();
        suspects.sort_by_key(|suspect| (suspect.node.is_none(), suspect.item.kind != ItemKind::Metadata));
        let body = |suspect: &Suspect| {
            let (replaced, empty) = stand_in::body(snapshot, &suspect.item)?;
            Some(Suspect { replaced, stand_in: empty.to_owned(), ..suspect.clone() })
        };
        let bodies: Vec<_> = suspects.iter().filter_map(body).collect();
        suspects.extend(bodies);
        suspects
    }

    /// The draft with only a share of its functions' bodies. The others are empty.
    pub fn with_first_bodies(&self, snapshot: &Snapshot, share: f64) -> Draft {
        let mut draft = self.clone();
        let functions: Vec<_> = self.items(snapshot).filter(|it| share < 1.0 && it.kind == ItemKind::Define).collect();
        let emptied = functions.get((functions.len() as f64 * share).ceil() as usize..).unwrap_or_default();
        emptied.iter().filter_map(|it| stand_in::body(snapshot, it)).for_each(|(body, empty)| draft.patch(body, empty));
        if let Some(first) = emptied.first() {
            draft.hide_block_addresses(snapshot, |function| function.range.start() >= first.range.start());
        }
        draft
    }

    /// The draft with all suspects but the first `kept` replaced.
    pub fn with_suspects(&self, snapshot: &Snapshot, suspects: &[Suspect], kept: usize) -> Draft {
        let mut draft = self.clone();
        // A repair stays, since the suspect's own stand-in may have the type that was at fault.
        for suspect in suspects[kept..].iter().filter(|it| !self.is_replaced(it.replaced)) {
            draft.patch(suspect.replaced, suspect.stand_in.clone());
        }
        let is_emptied =
            |function: &PlacedItem| suspects[kept..].iter().any(|it| it.replaced.end() == function.range.end());
        draft.hide_block_addresses(snapshot, is_emptied);
        if self.suffix.is_empty() {
            draft.append_node_list("!ll-analyzer.kept", suspects[..kept].iter().filter_map(|suspect| suspect.node));
            draft.append_debug_version();
        }
        draft
    }
}

impl Suspect {
    /// The parts that may be at fault in turn: a body's instructions, or the nodes of a named list.
    pub fn parts(&self, snapshot: &Snapshot) -> Vec<Suspect> {
        let part = |place, replaced, stand_in| Suspect { place, item: self.item, replaced, stand_in, node: None };
        if self.item.kind == ItemKind::Metadata && self.node.is_none() {
            let Some((list, source)) = snapshot.whole_node_of(&self.item) else { return Vec::new() };
            let (mut parts, mut previous_end) = (Vec::new(), None);
            for (entry, place) in list.values().zip(&source.operands) {
                let with_comma = place.range.cover_offset(previous_end.unwrap_or(place.range.start()));
                previous_end = Some(place.range.end());
                if let Metadata::Numbered(number) = *entry
                    && let Some(definition) = snapshot.metadata_definition(number)
                {
                    parts.push(part(definition.name, with_comma, String::new()));
                }
            }
            return parts;
        }
        if self.replaced == self.item.range {
            return Vec::new();
        }
        let instructions = snapshot.with_function(&self.item, |function| {
            let instruction = |(index, placed): (usize, &PlacedStatement)| {
                let opcode = placed.opcode()?;
                let stand_in = match opcode.is_terminator() {
                    true => stand_in::terminator(function, index),
                    false => stand_in::instruction(function, index, |_| placed.statement.ty.clone()),
                };
                Some((opcode, part(placed.range(), placed.range(), stand_in?)))
            };
            let mut parts: Vec<_> = function.statements.iter().enumerate().filter_map(instruction).collect();
            // Each `ret` first: without it, a fault of a tail call would turn into another.
            parts.sort_by_key(|(opcode, _)| *opcode != Opcode::Ret);
            parts.into_iter().map(|(_, part)| part).collect()
        });
        instructions.unwrap_or_default()
    }
}
