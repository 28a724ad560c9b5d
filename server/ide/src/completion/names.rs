//! The module's own names, those that fit the place first.

use ll_analysis::{Cfg, Function, GlobalKind, Local, LocalKind, Point, Type, demangle};
use ll_syntax::{ItemKind, Keyword, Kind, Name, Namespace, Opcode, Symbol, TextRange, TextSize, Word, ast};
use ll_transform::TextEdit;

use super::place::{Place, Slot};
use super::words::{operand_start, required_types, takes_type};
use super::{Completion, CompletionKind, List};
use crate::text::{shortened, start_of};

const ATTACHMENTS: &str = "dbg tbaa tbaa.struct prof range nonnull noundef align dereferenceable dereferenceable_or_null \
    invariant.load invariant.group alias.scope noalias nontemporal fpmath unpredictable callees llvm.loop llvm.access.group \
    annotation nosanitize srcloc type associated";
const LISTS: &str = "llvm.module.flags llvm.dbg.cu llvm.ident llvm.linker.options";
/// A module may have millions of numbered nodes, and the lowest that match are enough.
const MAX_NUMBERS: usize = 300;

/// The name as it is matched: without quotes.
fn bare(name: &Name) -> std::borrow::Cow<'_, str> {
    name.text().map_or_else(|| name.to_string().into(), Into::into)
}

pub(super) fn values(place: &Place, list: &mut List) {
    let unknown =
        || Slot { ty: Type::Unknown, is_callee: false, is_incoming: false, is_constant: place.function.is_none() };
    let starts_statement =
        place.starts_line && place.function.is_some() && place.previous().is_none_or(|it| it.0 != Kind::Comma);
    let slot = if starts_statement { None } else { place.slot.clone() };
    if let Some(slot) = slot.or_else(|| place.is_unknown.then(unknown)) {
        locals(place, list, &slot, false);
        globals(place, list, &slot);
        constants(place, list, &slot);
    } else if let Some((index, opcode)) = operand_start(place)
        && takes_type(place)
    {
        // A value brings its type along.
        let ty = match (opcode, index) {
            (Some(Opcode::Br | Opcode::Select), 0) => Type::BOOL,
            (Some(Opcode::Br), _) | (Some(Opcode::Switch), 1) => Type::LABEL,
            (Some(Opcode::Load | Opcode::GetElementPtr), 0) | (Some(Opcode::Store), 1) => Type::pointer(0),
            (Some(Opcode::Ret), _) => result_type(place).unwrap_or(Type::Unknown),
            _ => argument_type(place).unwrap_or(Type::Unknown),
        };
        locals(place, list, &Slot { ty, ..unknown() }, true);
    } else if place
        .trial("@g", |it| (!matches!(it.parent().kind(), Kind::Definition | Kind::Attribute)).then_some(()))
        .is_some()
    {
        globals(place, list, &unknown());
    } else if let Some(owner) = function_of_block_address(place) {
        let blocks = |function: &Function| {
            (1..function.blocks.len()).map(|block| function.block_name(block).clone()).collect::<Vec<_>>()
        };
        for name in place
            .snapshot
            .definition(&owner)
            .and_then(|item| place.snapshot.with_function(&item, blocks))
            .unwrap_or_default()
        {
            list.offer(&bare(&name), || Some(Completion::new(format!("%{name}"), CompletionKind::Label, 0)));
        }
    }
}

fn result_type(place: &Place) -> Option<Type> {
    let Type::Function(ty) = &place.snapshot.global(&place.function?)?.value_type else { return None };
    Some(place.imports().resolve(&ty.result))
}

/// What the callee takes as the argument that starts here.
fn argument_type(place: &Place) -> Option<Type> {
    place.trial("i1", |it| {
        let arguments = it.owner().filter(|owner| owner.kind() == Kind::ArgList)?;
        let callee = it.path[it.path.len() - 3].operands().next()?.value()?.token()?.symbol()?;
        let global = place.snapshot.global(&place.snapshot.definition(&callee)?)?;
        let Type::Function(ty) = &global.value_type else { return None };
        Some(place.imports().resolve(ty.params.get(arguments.operands().count() - 1)?))
    })
}

/// The `@f` of `blockaddress(@f, `, if the cursor is where its block goes.
fn function_of_block_address(place: &Place) -> Option<Symbol> {
    place.trial("%b", |it| match it.token.kind() {
        Kind::ForeignLabel => it.parent().token(Kind::Global)?.symbol(),
        _ => None,
    })
}

fn locals(place: &Place, list: &mut List, slot: &Slot, with_type: bool) {
    let Some(item) = place.function else { return };
    if !place.allows('%') || slot.is_constant {
        return;
    }
    place.snapshot.with_function(&item, |function| {
        let here =
            function.statements.partition_point(|it| it.range().start() < place.word_range.start()).saturating_sub(1);
        let block = function.blocks.partition_point(|it| it.statements.start <= here).checked_sub(1)?;
        let cfg = Cfg::new(function);
        let mut predecessors: Vec<_> = if slot.is_incoming { cfg.predecessors(block).collect() } else { Vec::new() };
        predecessors.sort_unstable();
        let listed = |local: &Local| {
            function.statements[here].uses.iter().any(|it| {
                it.name == local.name && it.range.end() + function.statements[here].shift < place.word_range.start()
            })
        };
        let is_available = |local: &Local| match local.kind {
            LocalKind::Param => true,
            _ if slot.is_incoming => predecessors
                .iter()
                .take(64)
                .any(|&from| cfg.dominates(cfg.definition_point(function, local), cfg.exit(from, block))),
            // While the function is being written, its blocks may not be joined up yet.
            _ if local.block == block || !cfg.is_reachable(Point::new(block)) => local.statement < here,
            _ => cfg.dominates(cfg.definition_point(function, local), Point::new(block)),
        };
        for local in function.locals.iter().filter(|it| (it.kind == LocalKind::Block) == (slot.ty == Type::LABEL)) {
            list.offer(&bare(&local.name), || {
                let (ty, label) = (function.type_of(local), format!("%{}", local.name));
                let (kind, rank) = match local.kind {
                    LocalKind::Block if slot.is_incoming && predecessors.binary_search(&local.block).is_ok() => {
                        (CompletionKind::Label, u8::from(listed(local)))
                    }
                    // A branch to this block may not be written yet.
                    LocalKind::Block if slot.is_incoming => {
                        if function.blocks[local.block].terminator.is_some() && !predecessors.is_empty() {
                            return None;
                        }
                        (CompletionKind::Label, 3)
                    }
                    LocalKind::Block if local.block == 0 => return None,
                    LocalKind::Block => (CompletionKind::Label, 0),
                    LocalKind::Result if local.statement == here && !slot.is_incoming => return None,
                    _ if !ty.agrees_with(&slot.ty) => (CompletionKind::Value, 9),
                    _ if !is_available(local) => (CompletionKind::Value, 8),
                    _ => (
                        CompletionKind::Value,
                        if slot.is_callee || (with_type && slot.ty == Type::Unknown) { 3 } else { 0 },
                    ),
                };
                let mut item = Completion::new(label, kind, rank).detail(ty.shortened(60));
                item.rank.1 = local.statement.abs_diff(here) as u32;
                let typed = (with_type && *ty != Type::Unknown).then(|| format!("{ty} {}", item.label));
                Some(Completion { template: typed, ..item })
            });
        }
        Some(())
    });
}

fn globals(place: &Place, list: &mut List, slot: &Slot) {
    let is_address = slot.ty == Type::Unknown || slot.ty.is_pointer();
    if !place.allows('@') || !(is_address || place.sigil().is_some()) {
        return;
    }
    let result =
        if slot.is_callee { place.trial("poison", |it| Some(place.imports().lower_child(it.owner()?))) } else { None };
    for name in names_in(place, Namespace::Global) {
        list.offer(&bare(&name), || {
            let symbol = Symbol::global(&name);
            let global = place.snapshot.global(&place.snapshot.definition(&symbol)?);
            let kind = match global.map(|it| it.kind) {
                Some(GlobalKind::Function | GlobalKind::IFunc) => CompletionKind::Function,
                Some(GlobalKind::Constant) => CompletionKind::Constant,
                _ => CompletionKind::Global,
            };
            let rank = match (global.map(|it| &it.value_type), &result) {
                (Some(ty @ Type::Function(function)), Some(result)) => {
                    u8::from(!function.result.agrees_with(result) && !ty.agrees_with(result))
                }
                (_, Some(_)) => 8,
                // An intrinsic has no address.
                _ if symbol.is_intrinsic() => return None,
                _ => 2,
            };
            Some(Completion::new(symbol.to_string(), kind, rank))
        });
    }
}

fn constants(place: &Place, list: &mut List, slot: &Slot) {
    use Keyword::{False, Null, Poison, True, Undef, Zeroinitializer};
    let words: &[Keyword] = match &slot.ty {
        _ if place.sigil().is_some() || slot.is_callee => &[],
        &Type::LABEL => &[],
        &Type::TOKEN => &[Keyword::None],
        &Type::BOOL => &[True, False, Poison, Undef],
        Type::Pointer { .. } => &[Null, Poison, Undef, Zeroinitializer],
        _ => &[Poison, Undef, Zeroinitializer],
    };
    let expressions: &[(&str, &str)] = match &slot.ty {
        _ if words.is_empty() => &[],
        Type::Pointer { .. } => &[
            ("getelementptr", " (‹i8›, ptr ‹@base›, i64 ‹0›)"),
            ("inttoptr", " (i64 ‹0› to ptr)"),
            ("addrspacecast", " (ptr ‹@global› to ptr addrspace(‹1›))"),
            ("bitcast", " (‹i8* @global› to ‹i32*›)"),
        ],
        Type::Int(_) => &[("ptrtoint", " (ptr ‹@global› to ‹i64›)")],
        Type::Array { element, .. } if matches!(**element, Type::Int(8) | Type::Byte(8)) => &[("c", "\"‹›\"")],
        _ => &[],
    };
    for (word, rest) in expressions {
        list.offer(word, || Some(Completion::new(*word, CompletionKind::Opcode, 6).template(format!("{word}{rest}"))));
    }
    if slot.ty.is_float() && !words.is_empty() && place.has(ll_syntax::Versions::NEW_FLOAT_LITERALS) {
        for literal in ["+inf", "-inf", "+qnan"] {
            list.offer(literal, || Some(Completion::new(literal, CompletionKind::Constant, 2)));
        }
    }
    for word in words.iter().filter(|&&word| place.knows(Word::Keyword(word))) {
        let item = Completion::new(word.text(), CompletionKind::Constant, 1);
        list.offer(word.text(), || Some(Completion { explanation: Some(word.explanation()), ..item }));
    }
}

/// The named ones, and the lowest numbered ones that start with what is typed.
fn names_in<'a>(place: &'a Place, namespace: Namespace) -> impl Iterator<Item = Name> + 'a {
    let typed = place.typed().parse::<u64>().ok();
    let numbers: Box<dyn Iterator<Item = u64>> = match typed {
        _ if place.typed().is_empty() => Box::new(0..),
        None => Box::new(std::iter::empty()),
        Some(typed) => Box::new((0..4).flat_map(move |digits| {
            let scale = 10u64.pow(digits);
            typed.saturating_mul(scale)..typed.saturating_add(1).saturating_mul(scale)
        })),
    };
    let numbers = numbers.take(4 * MAX_NUMBERS).filter_map(|number| Some(Name::Number(number.try_into().ok()?)));
    let defined =
        numbers.filter(move |name| place.snapshot.definition(&Symbol::new(namespace, name.clone())).is_some());
    place.snapshot.names(namespace).map(|name| Name::Text(name.into())).chain(defined.take(MAX_NUMBERS))
}

/// Types, comdats, attribute groups and metadata.
pub(super) fn symbols(place: &Place, list: &mut List) {
    let is_use = |sample, kind| {
        place
            .trial(sample, |it| (it.token.kind() == kind && it.parent().kind() != Kind::Definition).then_some(()))
            .is_some()
    };
    let in_comdat = |it: super::place::Reading| {
        (ast::Attribute::cast(it.parent())?.word() == Word::Keyword(Keyword::Comdat)).then_some(())
    };
    for (namespace, kind, rank) in [
        (Namespace::Type, CompletionKind::Type, 2),
        (Namespace::Comdat, CompletionKind::Global, 0),
        (Namespace::AttributeGroup, CompletionKind::Attribute, 1),
        (Namespace::Metadata, CompletionKind::Metadata, 2),
    ] {
        let fits = namespace.sigil().chars().all(|sigil| place.allows(sigil))
            && match namespace {
                Namespace::Type => takes_type(place) && required_types(place).is_empty(),
                Namespace::Comdat => place.trial("$c", in_comdat).is_some(),
                Namespace::AttributeGroup => !place.starts_line && is_use("#0", Kind::GroupId),
                _ => {
                    is_use("!0", Kind::MetadataId)
                        && (place.sigil().is_some() || !super::debug_nodes::wants_word(place))
                }
            };
        for name in fits.then(|| names_in(place, namespace)).into_iter().flatten() {
            let symbol = Symbol::new(namespace, name);
            let is_list = namespace == Namespace::Metadata && symbol.name.text().is_some();
            list.offer(&bare(&symbol.name), || {
                let mut item = Completion::new(symbol.to_string(), kind, rank);
                item.rank.1 = if let Name::Number(number) = symbol.name { number } else { 0 };
                (!is_list).then_some(item)
            });
        }
    }
    let is_entry = |it: super::place::Reading| (it.parent().kind() == Kind::MetadataTuple).then_some(());
    if place.wants_words() && place.trial("null", is_entry).is_some() {
        list.offer("null", || Some(Completion::new("null", CompletionKind::Constant, 3)));
    }
    let is_after_header =
        || !place.starts_line && (place.sigil().is_some() || place.previous().is_some_and(|it| it.0 == Kind::Comma));
    let words = match () {
        _ if !place.allows('!') => "",
        _ if is_after_header() && place.takes("!dbg", Kind::AttachmentKind) => ATTACHMENTS,
        _ if place.sigil().is_some() && place.starts_line && place.function.is_none() => LISTS,
        _ => "",
    };
    for word in words.split_whitespace() {
        list.offer(word, || Some(Completion::new(format!("!{word}"), CompletionKind::Field, 6)));
    }
}

/// Adds what is too costly to find for the items that are cut.
pub(super) fn describe(place: &Place, item: &mut Completion) -> Option<()> {
    let namespace = match item.kind {
        CompletionKind::Value | CompletionKind::Label | CompletionKind::Field | CompletionKind::Keyword => return None,
        _ => Namespace::ALL.into_iter().find(|it| !it.sigil().is_empty() && item.label.starts_with(it.sigil()))?,
    };
    let symbol = Symbol::new(namespace, Name::from_token(&item.label));
    let definition = place.snapshot.definition(&symbol)?;
    let ty = place.snapshot.global(&definition).map(|it| &it.value_type);
    item.detail = Some(match ty {
        Some(ty) => demangle(&symbol.name).map_or_else(|| ty.shortened(100), |name| shortened(name, 200)),
        None => shortened(start_of(place.snapshot, definition.range, 400).split_once('=')?.1.trim(), 100),
    });
    if let (Some(Type::Function(ty)), true) = (ty, definition.kind != ItemKind::Global && place.starts_call()) {
        item.template = Some(call_template(&item.label, ty.params.iter()));
    }
    if let Some(whole @ Type::Function(ty)) = ty
        && ty.is_variadic
        && let Some(written) = type_of_call(place).filter(|written| place.snapshot.slice(*written) != whole.to_string())
    {
        item.other_edits.push(TextEdit { range: written, text: whole.to_string() });
    }
    Some(())
}

/// Where the type is written of the call whose callee is being typed.
fn type_of_call(place: &Place) -> Option<TextRange> {
    place.slot.as_ref().filter(|slot| slot.is_callee)?;
    let written = place.trial("@f", |it| Some(it.owner()?.ty()?.range()))?;
    (written + place.word_range.start()).checked_sub(TextSize::of(&place.before))
}

/// `@f(i32 ‹›, ptr ‹›)`
pub(super) fn call_template(callee: &str, params: impl Iterator<Item = impl std::fmt::Display>) -> String {
    format!("{callee}({})", params.map(|ty| format!("{ty} ‹›")).collect::<Vec<_>>().join(", "))
}
