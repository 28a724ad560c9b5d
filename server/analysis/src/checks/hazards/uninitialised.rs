//! A `load` from a slot that no path has written to, whose value is then used.

use ll_syntax::{Opcode, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Found;
use crate::cfg::{Cfg, Point};
use crate::diagnostic::Code;
use crate::facts::{Action, Object, PlacedFact, Places};
use crate::function::{Function, LocalKind};
use crate::statement::Role;

/// The searches of one function visit each block this often at most, and then give up.
const VISITS_PER_BLOCK: usize = 32;

pub(super) fn check(places: &Places, cfg: &Cfg, found: &mut Found) {
    let function = places.function;
    let slot_read = |fact: &PlacedFact| match (fact.action, fact.place?.object) {
        (Action::Read(_), Object::Slot { statement, .. })
            if function.statements[fact.statement].opcode() == Some(Opcode::Load) =>
        {
            Some(statement)
        }
        _ => None,
    };
    if !places.facts.iter().any(|fact| slot_read(fact).is_some()) {
        return;
    }
    // A broken line may be the store, or the branch that leads from it.
    let is_in_doubt = cfg.is_open.contains(&true) || function.statements.iter().any(|it| it.statement.is_broken);
    if is_in_doubt || places.facts.iter().any(|fact| fact.action == Action::ReturnsTwice) {
        return;
    }
    let writers = possible_writers(places);
    let mut search = Search { function, cfg, steps_left: VISITS_PER_BLOCK * function.blocks.len() };
    let is_unwritten = |fact: &&PlacedFact| {
        slot_read(fact)
            .is_some_and(|slot| !search.may_come_before(writers.get(&slot).map_or(&[], Vec::as_slice), fact.statement))
    };
    let unwritten: FxHashMap<_, _> =
        places.facts.iter().filter(is_unwritten).map(|fact| (fact.statement, fact)).collect();
    if unwritten.is_empty() {
        return;
    }
    let mut reported = FxHashSet::default();
    for (user, used) in function.uses().filter(|(_, used)| used.role != Role::Mention) {
        let load = function
            .resolve(&used.name)
            .filter(|it| it.kind == LocalKind::Result)
            .and_then(|it| unwritten.get(&it.statement));
        let Some((load, place)) = load.and_then(|load| Some((load, load.place?))) else { continue };
        let is_whole_variable = matches!((place.object, load.action), (Object::Slot { is_scalar: true, extent, .. }, Action::Read(read)) if extent.size == read.size);
        let user = &function.statements[user];
        if user.opcode().is_some_and(|opcode| needs_a_value(opcode, is_whole_variable))
            && reported.insert(load.statement)
        {
            let message = format!("this reads {} before anything has been stored in it", places.name(place.object));
            let warning = places.warning(Code::UninitialisedRead, load.range, place.object, message);
            found.push((load.statement, warning.related(used.range + user.shift, "the value is used here")));
        }
    }
}

/// Compilers copy and pass on the padding of structs, and set a bit field by masking the old bits.
fn needs_a_value(user: Opcode, is_whole_variable: bool) -> bool {
    match (user, user.shape()) {
        (Opcode::And, _) => false,
        (_, Shape::Return | Shape::Call | Shape::Cast) => is_whole_variable,
        (_, shape) => matches!(
            shape,
            Shape::Binary | Shape::Compare | Shape::Branch | Shape::Switch | Shape::Load | Shape::GetElementPtr
        ),
    }
}

/// For each slot, the statements that write to it or let its address out of sight, in order.
fn possible_writers(places: &Places) -> FxHashMap<usize, Vec<usize>> {
    let mut lifetimes = places.facts.iter().filter(|fact| fact.action == Action::Lifetime).peekable();
    let mut writers = FxHashMap::<_, Vec<_>>::default();
    for (index, placed) in places.function.statements.iter().enumerate() {
        let is_lifetime = lifetimes.next_if(|fact| fact.statement == index).is_some();
        let is_followed = matches!(placed.opcode(), Some(Opcode::GetElementPtr | Opcode::BitCast))
            && places.result_of(index).is_some();
        if is_lifetime || is_followed || placed.opcode() == Some(Opcode::Load) {
            continue;
        }
        for used in placed.uses.iter().filter(|used| used.role != Role::Mention && used.ty.is_pointer()) {
            if let Some(Object::Slot { statement, .. }) = places.of_local(&used.name).map(|place| place.object) {
                writers.entry(statement).or_default().push(index);
            }
        }
    }
    writers
}

struct Search<'a> {
    function: &'a Function<'a>,
    cfg: &'a Cfg,
    steps_left: usize,
}

impl Search<'_> {
    /// Whether any of the writers may run before the load.
    fn may_come_before(&mut self, writers: &[usize], load: usize) -> bool {
        let Some(&first) = writers.first() else { return false };
        let (function, own) = (self.function, self.function.block_of(load));
        // Most slots are written once at their start.
        if first < load && self.cfg.dominates(Point::new(function.block_of(first)), Point::new(own)) {
            return true;
        }
        let has_writer = |range: std::ops::Range<usize>| {
            writers.get(writers.partition_point(|&it| it < range.start)).is_some_and(|it| range.contains(it))
        };
        if has_writer(function.blocks[own].statements.start..load) {
            return true;
        }
        let (mut pending, mut seen) =
            (std::collections::VecDeque::from_iter(self.cfg.predecessors(own)), FxHashSet::default());
        while let Some(block) = pending.pop_front() {
            self.steps_left = self.steps_left.saturating_sub(1);
            if self.steps_left == 0 || has_writer(function.blocks[block].statements.clone()) {
                return true;
            }
            pending.extend(self.cfg.predecessors(block).filter(|&from| seen.insert(from)));
        }
        false
    }
}
