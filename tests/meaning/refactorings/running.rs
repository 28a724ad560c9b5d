//! Runs real programs before and after each refactoring. A compiler's output is tidy, so most refactorings first get
//! something planted for them to do.

use fastrand::Rng;
use ll_ide::refactor::{self, Action};
use ll_syntax::{Kind, TextSize};
use rayon::prelude::*;

use super::{document, offset_of, places_of, refactored, renamed};
use crate::meaning::programs::{Program, UNOPTIMISED, behaviour, programs};
use crate::support::Folder;

type Refactoring = fn(&str, &mut Rng) -> String;

const REFACTORINGS: &[(&str, Refactoring)] = &[
    ("renumber", |text, _| changed(&with_gaps(text), Action::Renumber)),
    ("name values", |text, _| changed(text, Action::NameValues)),
    ("remove unused", |text, _| changed(&with_unused_items(text), Action::RemoveUnused)),
    ("remove declarations", |text, _| changed(&with_unused_items(text), Action::RemoveUnusedDeclarations)),
    ("remove attributes", |text, _| changed(&with_unused_items(text), Action::RemoveUnusedAttributes)),
    ("remove metadata", |text, _| changed(&with_unused_items(text), Action::RemoveUnusedMetadata)),
    ("merge metadata", |text, random| changed(&with_copied_nodes(text, random), Action::MergeMetadata)),
    ("strip debug info", |text, _| refactored(text, Action::StripDebugInfo).unwrap()),
    ("convert pointers", |text, _| changed(&with_typed_pointers(text), Action::OpaquePointers)),
    ("rename globals", rename_globals),
    ("rename locals", rename_locals),
    ("insert instructions", insert_instructions),
    ("number and delete values", number_and_delete_values),
    ("delete an unreachable block", delete_unreachable_block),
    ("change headers", change_headers),
];

#[track_caller]
fn changed(text: &str, action: Action) -> String {
    let result = refactored(text, action).unwrap();
    assert!(result != text, "{action:?} has found nothing to do");
    result
}

/// Applies the first code action whose title starts so.
fn assisted(text: &str, offset: TextSize, title: &str) -> Option<String> {
    let assists = refactor::assists(&document(text), offset, &|it| it.starts_with(title));
    Some(ll_ide::apply(text, &assists.into_iter().find_map(|it| it.edits)?))
}

/// Replaces the tokens for which there is a new text.
fn with_tokens(text: &str, mut replace: impl FnMut(Kind, &str) -> Option<String>) -> String {
    let edit =
        |it: ll_syntax::Lexeme| Some(ll_ide::TextEdit { range: it.range(), text: replace(it.kind, it.text(text))? });
    ll_ide::apply(text, &ll_syntax::tokens(text).filter_map(edit).collect::<Vec<_>>())
}

/// Triples the numbers after those of the parameters and the entry block.
fn with_gaps(text: &str) -> String {
    let mut entry = 0;
    let with_gaps = |line: &str| {
        if line.starts_with("define") {
            let is_number =
                |it: &ll_syntax::Lexeme| it.kind == Kind::Local && it.text(line)[1..].parse::<u32>().is_ok();
            entry = ll_syntax::tokens(line).filter(is_number).count();
        }
        with_tokens(line, |kind, token| {
            let digits = token.trim_matches(['%', ':']);
            let number = digits.parse::<usize>().ok().filter(|&number| number > entry)?;
            matches!(kind, Kind::Local | Kind::Label).then(|| token.replace(digits, &(3 * number).to_string()))
        })
    };
    text.split_inclusive('\n').map(with_gaps).collect()
}

fn with_unused_items(text: &str) -> String {
    format!(
        "{text}\n@spare.variable = external global i8\ndeclare void @spare.function() #900\n\
         attributes #900 = {{ cold }}\nattributes #901 = {{ hot }}\n!900000 = !{{!900000, !0}}\n"
    )
}

/// Gives each node that is not `distinct` a copy, which takes half of its uses.
fn with_copied_nodes(text: &str, random: &mut Rng) -> String {
    let nodes = text.lines().filter_map(|line| line.split_once(" = "));
    let is_shared = |(name, node): &(&str, &str)| {
        name.starts_with('!') && name[1..].parse::<u32>().is_ok() && node.starts_with('!')
    };
    let nodes: std::collections::BTreeMap<_, _> = nodes.filter(is_shared).collect();
    let copy_of = |name: &str| format!("!{}", 900_000 + name[1..].parse::<u32>().unwrap());
    let mut result = String::new();
    for line in text.split_inclusive('\n') {
        let (definition, uses) = line.split_at(line.find(" = ").unwrap_or(0));
        result += definition;
        result += &with_tokens(uses, |_, name| (nodes.contains_key(name) && random.bool()).then(|| copy_of(name)));
    }
    result.extend(nodes.iter().map(|(name, node)| format!("{} = {node}\n", copy_of(name))));
    result
}

/// Leaves the types of loads, and of arguments in memory, to their pointers, as LLVM 3.6 did.
fn with_typed_pointers(text: &str) -> String {
    let mut result = String::new();
    for line in text.split_inclusive('\n') {
        let mut line = line.to_owned();
        for ty in ["i8", "i16", "i32", "i64", "ptr"] {
            let pointee = if ty == "ptr" { "i8*" } else { ty };
            line = line.replace(&format!("load {ty}, ptr "), &format!("load {pointee}* "));
        }
        for attribute in [" byval(", " sret("] {
            while let Some((before, rest)) = line.split_once(attribute) {
                let ((start, between), (ty, after)) =
                    (before.rsplit_once("ptr").unwrap(), rest.split_once(')').unwrap());
                line = format!("{start}{ty}*{between}{}{after}", attribute.trim_end_matches('('));
            }
        }
        result += &with_tokens(&line, |_, token| (token == "ptr").then(|| "i8*".to_owned()));
    }
    result
}

/// Renames some of what the module defines, and all that its assembly names.
fn rename_globals(text: &str, random: &mut Rng) -> String {
    let is_definition =
        |line: &&str| line.starts_with("define") || (line.starts_with('@') && !line.contains("= external"));
    let name_in = |line| ll_syntax::tokens(line).find(|it| it.kind == Kind::Global).map(|it| it.text(line));
    let defined = text.lines().filter(is_definition).filter_map(name_in);
    let mut names = random.choose_multiple(defined.filter(|name| *name != "@main" && !name.starts_with("@llvm.")), 20);
    names.extend(["@from_assembly", "@through_assembly"].into_iter().filter(|name| text.contains(name)));
    names.sort_unstable();
    names.dedup();
    let mut text = text.to_owned();
    for (index, name) in names.into_iter().enumerate() {
        let place = ll_syntax::tokens(&text).find(|it| it.text(&text) == name).unwrap().start;
        text = renamed(&text, place.into(), &format!("global_{index}")).unwrap_or_else(|it| panic!("{name}: {it}"));
    }
    text
}

/// These are values, blocks, types, comdats, attribute groups and nodes.
fn rename_locals(text: &str, random: &mut Rng) -> String {
    let mut text = text.to_owned();
    for index in 0..20 {
        let (kinds, name) = match index % 4 {
            0 => (&[Kind::GroupId, Kind::MetadataId][..], format!("{}", 900_000 + index)),
            _ => (&[Kind::Local, Kind::Label, Kind::Comdat][..], format!("name {index}")),
        };
        text = renamed(&text, random.choice(places_of(&text, kinds)).unwrap(), &name).unwrap();
    }
    text
}

fn insert_instructions(text: &str, random: &mut Rng) -> String {
    let mut result = text.to_owned();
    for _ in 0..20 {
        let place = random.choice(places_of(&result, &[Kind::Local])).unwrap();
        result = assisted(&result, place, "Insert a numbered instruction").unwrap_or(result);
    }
    assert!(result != text);
    result
}

/// Plants a copy of a result and a value that nothing uses, gives them numbers, and deletes them.
fn number_and_delete_values(text: &str, random: &mut Rng) -> String {
    let (start, _) = random.choice(text.match_indices(" = load i32, ").collect::<Vec<_>>()).unwrap();
    let (before, after) = text.split_at(start);
    let ((above, result), (load, below)) = (before.rsplit_once("\n  ").unwrap(), after.split_once('\n').unwrap());
    let mut text =
        format!("{above}\n  %spare = add i7 1, 1\n  %loaded{load}\n  {result} = add i32 %loaded, 0\n{below}");
    text = assisted(&text, offset_of(&text, "%spare"), "Give `%spare` a number").unwrap();
    text = assisted(&text, offset_of(&text, "add i7"), "Delete `%").unwrap();
    let title = format!("Replace `{result}` with `%loaded`");
    assisted(&text, offset_of(&text, "add i32 %loaded"), &title).unwrap()
}

/// Plants a block above a block that has no phi, and lets it lead there.
fn delete_unreachable_block(text: &str, random: &mut Rng) -> String {
    let is_plain = |block: &&str| {
        let first_instruction = block.lines().skip(1).find(|line| !line.contains("#dbg_")).unwrap_or_default();
        block.starts_with(char::is_numeric)
            && !first_instruction.contains(" phi ")
            && !first_instruction.contains("landingpad")
    };
    let block = random.choice(text.split("\n\n").filter(is_plain).collect::<Vec<_>>()).unwrap();
    let (above, below) = text.split_at(text.substr_range(block).unwrap().start);
    let label = block.split(':').next().unwrap();
    let text = format!("{above}dead:\n  %spare = add i7 1, 1\n  br label %{label}\n\n{below}");
    let text = assisted(&text, offset_of(&text, "%spare"), "Give `%spare` a number").unwrap();
    assisted(&text, offset_of(&text, "add i7"), "Delete the unreachable block").unwrap()
}

/// Only the changes that a program of one module cannot notice.
fn change_headers(text: &str, random: &mut Rng) -> String {
    let titles = [
        "Add the attribute `optnone`",
        "Add the attribute `cold`",
        "Change the visibility",
        "Change the linkage to `weak_odr`",
    ];
    let mut result = text.to_owned();
    for title in titles.repeat(3) {
        let (start, _) = random.choice(result.match_indices("\ndefine ").collect::<Vec<_>>()).unwrap();
        result = assisted(&result, (start as u32 + 1).into(), title).unwrap_or(result);
    }
    assert!(result != text);
    result
}

/// What each `; preds` comment lists, in any order.
fn predecessors(text: &str) -> Vec<Vec<&str>> {
    let lists = text.lines().filter_map(|line| line.split_once("; preds = "));
    let mut lists: Vec<Vec<_>> = lists.map(|(_, list)| list.split(", ").collect()).collect();
    lists.iter_mut().for_each(|list| list.sort_unstable());
    lists
}

fn check_each_refactoring(options: &[&str]) {
    let check = |(seed, Program { name, text }): (usize, &Program)| {
        let (expected, mut random) = (behaviour(text), Rng::with_seed(seed as u64));
        // Taking out what was planted gives the same text again, which need not be built twice.
        let mut tried = vec![text.trim_end().to_owned()];
        for (title, refactor) in REFACTORINGS {
            let result = refactor(text, &mut random).trim_end().to_owned();
            if tried.contains(&result) {
                continue;
            }
            let printed = Folder::with(&[("a.ll", &result)]).run_program("opt-22", &["-S", "a.ll"]);
            assert_eq!(printed.stderr, "", "{title} in {name}");
            assert!(predecessors(&result) == predecessors(&printed.stdout), "`; preds` after {title} in {name}");
            assert_eq!(behaviour(&result), expected, "{title} in {name}");
            tried.push(result);
        }
    };
    programs(options).par_iter().enumerate().for_each(check);
}

#[test]
#[ignore = "needs clang-22, llvm-22, lld and csmith"]
fn unoptimised_programs_do_what_they_did() {
    check_each_refactoring(UNOPTIMISED);
}

#[test]
#[ignore = "needs clang-22, llvm-22, lld and csmith"]
fn optimised_programs_do_what_they_did() {
    check_each_refactoring(&["-O2", "-fno-builtin"]);
}

#[test]
#[ignore = "needs clang-22, llvm-22, lld and csmith"]
fn programs_with_debug_info_do_what_they_did() {
    check_each_refactoring(&["-O1", "-fno-builtin", "-g"]);
}
