//! What a function relies on in the rest of its module. Only the function goes back into the document, so passes must
//! have left all of this as it was.

use std::collections::BTreeMap;

use ll_analysis::{GlobalSignature, PlacedItem, ReferenceKind, Snapshot};
use ll_syntax::{ItemKind, Kind, Symbol};

use crate::subset::is_local;

pub(super) struct Surroundings {
    /// The function's own is among them.
    globals: BTreeMap<Symbol, GlobalSignature>,
    /// Each `blockaddress` of another function.
    foreign_blocks: Vec<String>,
    has_debug_info: bool,
}

impl Surroundings {
    pub fn of(module: &Snapshot, function: &PlacedItem) -> Surroundings {
        let items = module.items_where(|kind| matches!(kind, ItemKind::Define | ItemKind::Declare | ItemKind::Global));
        let globals =
            items.filter_map(|item| Some((module.symbol_of(&item)?, module.global(&item)?.clone()))).collect();
        let (own, mut foreign_blocks) = (module.symbol_of(function), Vec::new());
        for reference in module.references_of(function).all {
            if let ReferenceKind::BlockAddress(range) = reference.kind
                && Some(reference.symbol) != own
            {
                foreign_blocks.push(module.slice(range).into_owned());
            }
        }
        Surroundings { globals, foreign_blocks, has_debug_info: has_debug_info(module, function) }
    }

    /// Why the function that the passes have left in `self` cannot take the place of `function`, if it cannot.
    pub fn check(&self, before: &Surroundings, snapshot: &Snapshot, function: &PlacedItem) -> Result<(), String> {
        let addresses = snapshot.symbol_of(function).map(|it| snapshot.block_addresses_of(&it)).unwrap_or_default();
        if addresses.iter().any(|address| !function.range.contains_range(address.range)) {
            return Err("a `blockaddress` outside the function names one of its blocks".to_owned());
        }
        if !self.foreign_blocks.is_empty() && self.foreign_blocks != before.foreign_blocks {
            return Err("the result has a `blockaddress` of a function that the passes may have changed".to_owned());
        }
        if !before.has_debug_info && has_debug_info(snapshot, function) {
            let cause = "it is invalid, or the module lacks the flag \"Debug Info Version\"";
            return Err(format!("LLVM drops the function's debug info, because {cause}"));
        }
        for (symbol, new) in &self.globals {
            let Some(old) = before.globals.get(symbol) else {
                if matches!(symbol.name.text(), Some("llvm.global_ctors" | "llvm.global_dtors")) {
                    return Err(format!("the passes add code to `{symbol}`, outside the function"));
                }
                continue;
            };
            if is_local(new.linkage) && !is_local(old.linkage) {
                return Err(format!("the passes take `{symbol}` to have no other users"));
            }
            if new.value_type != old.value_type || new.calling_convention != old.calling_convention {
                return Err(format!(
                    "the passes change the type of `{symbol}`, which the rest of the module relies on"
                ));
            }
        }
        Ok(())
    }
}

fn has_debug_info(module: &Snapshot, function: &PlacedItem) -> bool {
    let mut found = false;
    module.parse_alone(function.range).root().for_each_token(|token| {
        found |= token.kind() == Kind::AttachmentKind && token.text() == "!dbg";
    });
    found
}
