//! Opcodes, flags, attributes, types and the other keywords.

use ll_analysis::predicates;
use ll_syntax::{Attribute, Class, Keyword, Kind, Node, Opcode, Shape, Versions, Word, ast};

use super::forms::{forms, plain};
use super::place::{Place, Reading};
use super::{Completion, CompletionKind, List};

const ITEMS: &[(&str, &str)] = &[
    ("define", "define ‹void› @‹name›(‹›) {\nentry:\n  ‹ret void›\n}"),
    ("declare", "declare ‹void› @‹name›(‹›)"),
    ("main", "define i32 @main(i32 %argc, ptr %argv) {\nentry:\n  ‹ret i32 0›\n}"),
    ("global", "@‹name› = global ‹i32› ‹0›"),
    ("constant", "@‹name› = private constant ‹i32› ‹0›"),
    ("type", "%‹name› = type { ‹i32, ptr› }"),
    ("attributes", "attributes #‹0› = { ‹nounwind› }"),
    ("target triple", "target triple = \"‹›\""),
    ("target datalayout", "target datalayout = \"‹›\""),
    ("source_filename", "source_filename = \"‹›\""),
    ("module asm", "module asm \"‹›\""),
];

/// What follows the words that take something.
const ARGUMENTS: &[(&[&str], &str)] = &[
    (&["align"], " ‹8›"),
    (&["byval", "byref", "sret", "inalloca", "elementtype", "preallocated"], "(‹i32›)"),
    (&["dereferenceable", "dereferenceable_or_null", "alignstack", "prefalign"], "(‹8›)"),
    (&["addrspace", "vscale_range"], "(‹1›)"),
    (&["allocsize"], "(‹0›)"),
    (&["allockind"], "(\"‹alloc›\")"),
    (&["memory", "captures"], "(‹none›)"),
    (&["denormal_fpenv"], "(‹preservesign›)"),
    (&["nofpclass"], "(‹nan›)"),
    (&["range"], "(‹i32› ‹0›, ‹1›)"),
    (&["initializes"], "((‹0›, ‹8›))"),
    (&["section", "partition", "gc", "code_model"], " \"‹›\""),
    (&["personality"], " ptr ‹@function›"),
    (&["syncscope"], "(\"‹singlethread›\")"),
    (&["blockaddress"], "(‹@function›, ‹%block›)"),
];

/// The words inside the parentheses of an attribute.
const INNER_WORDS: &[(&str, &str)] = &[
    ("memory", "none read write readwrite argmem: inaccessiblemem: errnomem: target_mem: target_mem0: target_mem1:"),
    ("denormal_fpenv", "ieee preservesign positivezero dynamic float:"),
    ("captures", "none address address_is_null provenance read_provenance ret:"),
    ("nofpclass", "all nan snan qnan inf ninf pinf norm nnorm pnorm sub nsub psub zero nzero pzero"),
    ("thread_local", "localdynamic initialexec localexec"),
    ("uwtable", "sync async"),
];

fn offer(place: &Place, list: &mut List, text: &'static str, kind: CompletionKind, rank: u8) {
    list.offer(text, || {
        let word = Word::of(text);
        if !place.knows(word) || !place.has(Versions::of_argument(text.trim_end_matches(':'))) {
            return None;
        }
        let arguments = ARGUMENTS.iter().find(|(words, _)| words.contains(&text));
        let template = arguments.map(|(_, arguments)| format!("{text}{arguments}"));
        Some(Completion { template, explanation: word.explanation(), ..Completion::new(text, kind, rank) })
    });
}

fn of_class(class: Class) -> impl Iterator<Item = Keyword> {
    Keyword::ALL.iter().copied().filter(move |it| it.class() == class)
}

pub(super) fn items(place: &Place, list: &mut List) {
    let is_unfinished = || place.trial("i1", |_| Some(())).is_some() || place.slot.is_some();
    if place.sigil().is_none() && place.starts_line && place.function.is_none() && !is_unfinished() {
        for (label, template) in ITEMS {
            list.offer(label, || Some(Completion::new(*label, CompletionKind::Keyword, 0).template(*template)));
        }
    }
}

/// Whether an instruction may start here, and if so whether a name stands before it.
fn instruction_start(place: &Place) -> Option<bool> {
    place.function?;
    match place.previous() {
        Some((Kind::Eq, _)) => Some(true),
        Some((Kind::Colon | Kind::LBrace, _)) => place.takes("store", Kind::Opcode).then_some(false),
        // A list that is still open goes on. Anything else that is unfinished is the fault of the line above.
        _ if place.starts_line
            && place.before.matches(['[', '(']).count() > place.before.matches([']', ')']).count() =>
        {
            (!place.takes("i1", Kind::SizedType) || place.before.contains(" call ")).then_some(false)
        }
        _ => place.starts_line.then_some(false),
    }
}

pub(super) fn opcodes(place: &Place, list: &mut List) {
    let is_after_tail = place.previous().is_some_and(|(_, text)| Word::of(text).class() == Some(Class::Tail));
    let Some(is_named) = instruction_start(place).or(is_after_tail.then_some(true)) else { return };
    if place.allows('#') && !is_named && place.snapshot.llvm().is_none_or(|llvm| llvm >= 19) {
        for (name, value) in [("dbg_value", "‹i32› ‹%value›"), ("dbg_declare", "ptr ‹%address›")] {
            let template = format!("#{name}({value}, ‹!variable›, !DIExpression(), ‹!location›)");
            list.offer(name, || {
                Some(Completion::new(format!("#{name}"), CompletionKind::Keyword, 3).template(template))
            });
        }
    }
    if place.sigil().is_some() {
        return;
    }
    for &opcode in
        Opcode::ALL.iter().filter(|&&it| place.knows(Word::Opcode(it)) && (!is_after_tail || it == Opcode::Call))
    {
        let may_be_void = opcode.shape() == Shape::Call;
        let is_void = matches!(opcode, Opcode::Store | Opcode::Fence)
            || (opcode.is_terminator() && !may_be_void && opcode != Opcode::CatchSwitch);
        if is_named && is_void {
            continue;
        }
        for (index, form) in forms(opcode).iter().enumerate() {
            // The second form goes by its first word.
            let label = if index == 0 {
                opcode.to_string()
            } else {
                format!("{opcode} {}", plain(form).split(' ').next().unwrap_or_default())
            };
            let form = if is_named { form.replace("‹void›", "‹i32›") } else { (*form).to_owned() };
            let form = form.replace("‹arguments›", "‹›");
            let item = Completion::new(label, CompletionKind::Opcode, u8::from(!is_named && !is_void && !may_be_void));
            let item = item.detail(plain(&form)).template(format!("{opcode} {form}").trim_end());
            let is_offered = index == 0 || opcode != Opcode::Alloca;
            list.offer(opcode.text(), || {
                is_offered.then(|| Completion { explanation: Some(opcode.explanation()), ..item })
            });
        }
    }
    if !is_after_tail {
        of_class(Class::Tail).for_each(|it| offer(place, list, it.text(), CompletionKind::Keyword, 2));
    }
}

pub(super) fn flags(place: &Place, list: &mut List) {
    let written = |it: Reading| {
        if it.token.kind() != Kind::Flag {
            return None;
        }
        let operation = ast::Operation::cast(it.parent())?;
        let earlier = operation.flags().filter(|flag| flag.range() != it.token.range());
        Some((operation.opcode()?, earlier.map(|flag| flag.text().to_owned()).collect::<Vec<_>>()))
    };
    if !place.wants_words() || place.starts_line {
        return;
    }
    if let Some((opcode, earlier)) = place.trial("nuw", written) {
        let last_words: Vec<_> = match opcode {
            Opcode::AtomicRmw => of_class(Class::AtomicOperation)
                .map(Keyword::text)
                .chain(["add", "sub", "and", "or", "xor", "fadd", "fsub"])
                .collect(),
            _ => predicates(opcode).iter().map(|it| it.text()).collect(),
        };
        // A predicate or an operation ends the flags.
        if !earlier.iter().any(|it| last_words.contains(&it.as_str())) {
            last_words.iter().for_each(|word| offer(place, list, word, CompletionKind::Keyword, 0));
            let unused = opcode
                .flags()
                .iter()
                .filter(|&&it| place.has(opcode.flag_versions(it)))
                .filter(|&&it| it != Keyword::Inrange && !earlier.iter().any(|other| other == it.text()));
            unused.for_each(|flag| offer(place, list, flag.text(), CompletionKind::Keyword, 2));
        }
    }
    if let Some((opcode, earlier)) = place.trial("seq_cst", written) {
        use Keyword::*;
        let count = earlier.iter().filter(|it| Word::of(it).class() == Some(Class::Ordering)).count();
        let orderings: &[Keyword] = match (opcode, count) {
            (Opcode::Load | Opcode::Store, _) if !earlier.iter().any(|it| it == "atomic") => &[],
            (Opcode::Load, 0) => &[Unordered, Monotonic, Acquire, SeqCst, Syncscope],
            (Opcode::Store, 0) => &[Unordered, Monotonic, Release, SeqCst, Syncscope],
            (Opcode::Fence, 0) => &[Acquire, Release, AcqRel, SeqCst, Syncscope],
            (Opcode::CmpXchg, 1) => &[Monotonic, Acquire, SeqCst],
            (_, 0) => &[Monotonic, Acquire, Release, AcqRel, SeqCst, Syncscope],
            _ => &[],
        };
        orderings.iter().for_each(|it| offer(place, list, it.text(), CompletionKind::Keyword, 0));
    }
}

/// The words that may stand in the place of an attribute, which is a child of `owner`.
fn attribute_words(owner: Node, attribute: Node) -> Vec<&'static str> {
    use Keyword::*;
    let attributes =
        |fits: fn(Attribute) -> bool| Attribute::ALL.iter().filter(|&&it| fits(it)).map(|it| it.text()).collect();
    let classes = |classes: &[Class]| {
        // Each comes once, and in this order.
        let next =
            classes.iter().rposition(|&class| owner.attribute_of_class(class).is_some()).map_or(0, |last| last + 1);
        classes[next..].iter().flat_map(|&class| of_class(class)).map(Keyword::text).collect()
    };
    let keywords = |keywords: &[Keyword]| keywords.iter().map(|it| it.text()).collect::<Vec<_>>();
    let is_before_type = owner.ty().is_none_or(|ty| attribute.range().start() < ty.range().start());
    let has_comma = owner.tokens().any(|it| it.kind() == Kind::Comma);
    let prefix = [Class::Linkage, Class::Preemption, Class::Visibility, Class::Storage, Class::CallingConvention];
    let opcode = ast::Operation::cast(owner).and_then(ast::Operation::opcode);
    let is_call = opcode.is_some_and(|it| it.shape() == Shape::Call);
    match owner.kind() {
        Kind::PointerType => vec![vec!["addrspace"]],
        Kind::Param | Kind::Operand => vec![attributes(Attribute::fits_parameter)],
        Kind::AttributeGroup => vec![attributes(Attribute::fits_function)],
        Kind::Header if is_before_type => vec![classes(&prefix), attributes(Attribute::fits_result)],
        Kind::Header => vec![
            attributes(Attribute::fits_function),
            keywords(&[UnnamedAddr, LocalUnnamedAddr, Addrspace, Section, Comdat, Gc, Personality, Prefix, Prologue]),
            keywords(&[Prefalign]),
        ],
        Kind::GlobalDef if is_before_type => vec![
            classes(&prefix[..4]),
            keywords(&[ThreadLocal, UnnamedAddr, LocalUnnamedAddr, Addrspace, ExternallyInitialized]),
        ],
        Kind::GlobalDef if has_comma => vec![
            vec!["align"],
            keywords(&[Section, Partition, Comdat, CodeModel, NoSanitizeAddress, NoSanitizeHwaddress]),
        ],
        Kind::Instruction if is_call && is_before_type => {
            vec![classes(&prefix[4..]), attributes(Attribute::fits_result)]
        }
        Kind::Instruction if is_call && !has_comma => vec![attributes(Attribute::fits_function)],
        Kind::Instruction if opcode == Some(Opcode::Alloca) => vec![vec!["align", "addrspace"]],
        Kind::Instruction if opcode.is_some_and(|it| matches!(it.shape(), Shape::Load | Shape::Atomic(1..))) => {
            vec![vec!["align"]]
        }
        _ => Vec::new(),
    }
    .concat()
}

pub(super) fn attributes(place: &Place, list: &mut List) {
    let words = |it: Reading| {
        let attribute = ast::Attribute::cast(it.parent())?;
        let head = attribute.head()?;
        if head.range() != it.token.range() {
            return Some(INNER_WORDS.iter().find(|(name, _)| *name == head.text())?.1.split(' ').collect());
        }
        let owner = it.owner()?;
        let mut words = attribute_words(owner, *attribute);
        words.retain(|word| {
            !owner
                .attributes()
                .any(|other| other.range() != attribute.range() && other.head().is_some_and(|it| it.text() == *word))
        });
        Some(words)
    };
    // At the start of a line, a new statement or item is far more likely than more of the last.
    if place.wants_words()
        && (!place.starts_line || place.before.trim_start().starts_with("attributes") && !place.before.contains('}'))
    {
        let all = ["align", "addrspace"].into_iter().filter_map(|sample| place.trial(sample, words));
        for word in all.flatten() {
            let is_rare = Word::of(word).class() == Some(Class::CallingConvention)
                && !matches!(word, "fastcc" | "ccc" | "coldcc");
            offer(place, list, word, CompletionKind::Attribute, if is_rare { 7 } else { 5 });
        }
    }
}

/// Words such as `to`, `unwind` and `global`, which the grammar asks for by name.
pub(super) fn syntax(place: &Place, list: &mut List) {
    let is_asked_for = |it: Reading| {
        let starts_item = it.path.get(1).is_some_and(|item| item.range().start() == it.token.range().start());
        let is_by_shape = matches!(
            it.parent().kind(),
            Kind::Attribute
                | Kind::Field
                | Kind::MetadataNode
                | Kind::AttributeGroup
                | Kind::SummaryDef
                | Kind::SummaryGroup
                | Kind::UseListOrder
                | Kind::TargetType
        );
        let is_selection = matches!(it.token.text(), "any" | "exactmatch" | "largest" | "nodeduplicate" | "samesize");
        let is_after_comdat = it.parent().kind() == Kind::ComdatDef && it.parent().tokens().count() > 2;
        (!starts_item && !is_by_shape && is_after_comdat == is_selection).then_some(it.parent().kind())
    };
    if !place.wants_words() {
        return;
    }
    for keyword in of_class(Class::Syntax).chain([Keyword::Comdat]) {
        if super::closeness(place.typed(), keyword.text()).is_none() {
            continue;
        }
        let sample = if matches!(keyword, Keyword::Splat | Keyword::Ptrauth) {
            format!("{keyword} (")
        } else {
            keyword.to_string()
        };
        match place.trial(&sample, is_asked_for) {
            Some(Kind::InlineAsm) if keyword != Keyword::Asm => {
                offer(place, list, keyword.text(), CompletionKind::Keyword, 0)
            }
            Some(Kind::SpecialValue | Kind::BlockAddress | Kind::InlineAsm | Kind::StringValue) => {
                let fits = |slot: &super::place::Slot| match keyword {
                    Keyword::Asm => slot.is_callee,
                    Keyword::Splat => slot.ty.lanes().is_some(),
                    Keyword::C => false,
                    _ => slot.ty.is_pointer() && !slot.is_callee,
                };
                if place.slot.as_ref().is_some_and(fits) {
                    offer(place, list, keyword.text(), CompletionKind::Keyword, 6);
                }
            }
            Some(_) => {
                offer(place, list, keyword.text(), CompletionKind::Keyword, if place.starts_line { 2 } else { 0 })
            }
            None => {}
        }
    }
}

/// The operand that a type here would start: its index, and the instruction's opcode.
pub(super) fn operand_start(place: &Place) -> Option<(usize, Option<Opcode>)> {
    place.trial("i1", |it| {
        if it.parent().kind() != Kind::Operand {
            return None;
        }
        let owner = it.owner()?;
        let opcode = if owner.kind() == Kind::Instruction { it.opcode() } else { None };
        Some((owner.operands().count() - 1, opcode))
    })
}

pub(super) fn takes_type(place: &Place) -> bool {
    let is_loose = |it: &Reading| {
        let head = ast::Attribute::cast(it.parent()).and_then(ast::Attribute::head);
        head.is_some_and(|head| !matches!(head.word(), Word::Attribute(attribute) if attribute.takes_type()))
    };
    let is_taken = place.trial("i1", |it| {
        (!is_loose(&it)
            && !matches!(it.parent().kind(), Kind::SummaryGroup)
            && it.owner().is_none_or(|it| !matches!(it.kind(), Kind::Field | Kind::MetadataNode)))
        .then_some(())
    });
    is_taken.is_some() && instruction_start(place).is_none()
}

/// The only types that the operand here can have, if those are few.
pub(super) fn required_types(place: &Place) -> &'static [&'static str] {
    use Opcode::*;
    match operand_start(place) {
        Some((0, Some(Br))) => &["label", "i1"],
        Some((1.., Some(Br | IndirectBr | Invoke | CallBr))) | Some((_, Some(CatchSwitch | CatchRet | CleanupRet))) => {
            &["label"]
        }
        Some((index, Some(Switch))) if index % 2 == 1 => &["label"],
        _ => &[],
    }
}

pub(super) fn types(place: &Place, list: &mut List) {
    if place.sigil().is_some() || !takes_type(place) {
        return;
    }
    let required = required_types(place);
    let likely: &[&str] = match operand_start(place) {
        _ if !required.is_empty() => required,
        Some((_, Some(opcode))) if opcode.takes_floats() => &["double", "float"],
        Some((_, Some(opcode))) if opcode.shape() == Shape::Binary => &["i32", "i64", "i8", "i16", "i1"],
        _ => &["i32", "i64", "ptr", "i8", "i1", "void", "double", "float", "i16"],
    };
    for (word, order) in likely.iter().zip(0..) {
        let item =
            Completion { explanation: Word::of(word).explanation(), ..Completion::new(*word, CompletionKind::Type, 1) };
        list.offer(word, || Some(Completion { rank: (1, order), ..item }));
    }
    if !required.is_empty() {
        return;
    }
    let others = of_class(Class::Type).map(Keyword::text).chain(["i1", "i8", "i16", "i32", "i64", "i128"]);
    let bytes: &[&str] = if place.has(Versions::BYTE_TYPE) { &["b8", "b16", "b32", "b64"] } else { &[] };
    others.chain(bytes.iter().copied()).for_each(|word| offer(place, list, word, CompletionKind::Type, 4));
}
