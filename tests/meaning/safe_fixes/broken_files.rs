//! Gives valid files faults that `--fix` mends, damages them at random beside those, and runs `--fix`.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use ll_syntax::{Kind, Lexer};
use serde_json::Value;

use crate::corpus;
use crate::meaning::case;
use crate::support::Folder;

/// One line of a file, at each step.
struct Line {
    /// With the damage only. The errors that this has are not the fault of any fix.
    damaged: String,
    /// With the mendable fault too.
    broken: String,
    /// The part of `broken` that no fix has a reason to touch.
    protected: String,
}

/// The line with a fault that has a safe fix, and what of it must stay. Such a fix has no business on any other line.
fn with_mendable_fault(line: &str, random: &mut Rng) -> Option<(String, String)> {
    let (code, comment) = line.split_at(line.find(';').unwrap_or(line.len()));
    if code.contains('"') || code.contains("metadata") || code.trim_start().starts_with(['!', '#', '^']) {
        return None;
    }
    let replace = |old: &str, new: &str| code.contains(old).then(|| code.replacen(old, new, 1));
    let changed = match random.u8(..7) {
        _ if code.starts_with("declare ") && code.contains(')') && !code.contains("@llvm.") => {
            return Some((format!("{code}\n{line}"), line.to_owned()));
        }
        0 => replace("ptr %", "ptr* %"),
        1 => replace("ptr null", "ptr 0"),
        2 => replace("load i32, ptr %", "load i32* %"),
        3 => replace(", ", ",\u{A0}"),
        4 => replace("i32 1,", "i32 udiv (i32 7, i32 5),"),
        5 => replace("store i32 0,", "store i32 and (i32 ptrtoint (ptr inttoptr (i32 8 to ptr) to i32), i32 1),"),
        _ => replace("double 1.0,", "double 1,"),
    }?;
    Some((changed + comment, comment.to_owned()))
}

/// No safe fix undoes any of these.
fn with_damage(line: &str, random: &mut Rng) -> String {
    let mut words: Vec<_> = line.split(' ').map(str::to_owned).collect();
    let first = words.iter().position(|word| !word.is_empty()).unwrap_or(0);
    let any = random.usize(first..words.len());
    match random.u8(..7) {
        0 | 1 => words[first] = words[first].chars().rev().collect(),
        // Without their first type, these two are in the syntax of LLVM 3.6, which has a safe fix.
        2 if !line.contains("load ") && !line.contains("getelementptr ") => words[any].clear(),
        3 => words[any] = words[any].chars().rev().collect(),
        4 => words.insert(any, ["oops", "(", "}", "{", "?", ","][random.usize(..6)].to_owned()),
        5 => words.truncate(any),
        _ => words.insert(first, "some stray words\n".to_owned()),
    }
    words.join(" ")
}

fn broken(text: &str, random: &mut Rng) -> Vec<Line> {
    let damage_rate = random.f32() * 0.1;
    let mut follows_a_fault = false;
    let mut break_line = |line: &str| {
        let same = |text: String| Line { damaged: text.clone(), broken: text.clone(), protected: text };
        if line.trim().is_empty() || line.trim_start().starts_with(';') {
            return same(line.to_owned());
        }
        let rate = if std::mem::take(&mut follows_a_fault) { 4.0 * damage_rate } else { damage_rate };
        if random.f32() < rate {
            return same(with_damage(line, random));
        }
        let Some((broken, protected)) = with_mendable_fault(line, random) else { return same(line.to_owned()) };
        follows_a_fault = true;
        Line { damaged: line.to_owned(), broken, protected }
    };
    text.lines().map(&mut break_line).collect()
}

/// With the comments. Renumbering may change the numbers of locals and labels, so those are left out.
fn tokens(text: &str) -> Vec<&str> {
    let all = Lexer::new(text).take_while(|token| token.kind != Kind::Eof).map(|token| token.text(text).trim());
    let is_local_number = |token: &str| {
        let digits = token.strip_prefix('%').or(token.strip_suffix(':'));
        digits.is_some_and(|digits| digits.parse::<u32>().is_ok())
    };
    all.filter(|token| !token.is_empty() && !is_local_number(token) && !token.starts_with("; preds")).collect()
}

/// The errors in each file of a folder. Digits are left out of the messages, for the same reason.
fn errors(folder: &Folder, arguments: &[&str]) -> BTreeMap<String, BTreeSet<String>> {
    let output = folder.run(&[&["check", "--format", "json", "."], arguments].concat());
    assert!(matches!(output.status, 0 | 1), "{}", output.stderr);
    let mut errors = BTreeMap::<_, BTreeSet<_>>::new();
    for error in output.json().iter().filter(|it| it["severity"] == "error") {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let message = text(&error["message"]).replace(|c: char| c.is_ascii_digit(), "");
        let name = text(&error["file"]).rsplit('/').next().unwrap().to_owned();
        errors.entry(name).or_default().insert(format!("{}: {message}", text(&error["code"])));
    }
    errors
}

/// Returns how many of the files `--fix` has changed.
fn assert_nothing_is_lost(texts: &[String], options: &[&str]) -> usize {
    let [only_damaged, plainly_spaced, to_fix] = [(); 3].map(|()| Folder::with(&[]));
    let mut files = Vec::new();
    for (seed, text) in (0..).zip(texts) {
        let (name, lines) = (format!("{seed}.ll"), broken(text, &mut Rng::with_seed(seed)));
        let joined = |part: fn(&Line) -> &str| lines.iter().map(|line| format!("{}\n", part(line))).collect::<String>();
        only_damaged.write(&name, joined(|line| &line.damaged));
        // A special space is reported in place of the other errors.
        plainly_spaced.write(&name, joined(|line| &line.broken).replace('\u{A0}', " "));
        to_fix.write(&name, joined(|line| &line.broken));
        files.push((name, joined(|line| &line.broken), joined(|line| &line.protected)));
    }
    let known = [&only_damaged, &plainly_spaced, &to_fix].map(|folder| errors(folder, options));
    let left = errors(&to_fix, &[&["--fix"], options].concat());

    let (mut failures, mut changed) = (Vec::new(), 0);
    for (name, before, protected) in &files {
        let after = String::from_utf8(to_fix.read(name)).unwrap();
        changed += usize::from(after != *before);
        let mut remaining = tokens(&after).into_iter();
        let lost = tokens(protected).into_iter().find(|token| !remaining.any(|it| it == *token));
        let is_new = |error: &&String| !known.iter().any(|it| it.get(name).is_some_and(|all| all.contains(*error)));
        let new_errors: Vec<_> = left.get(name).into_iter().flatten().filter(is_new).collect();
        if lost.is_some() || !new_errors.is_empty() {
            failures
                .push(format!("{name} has lost {lost:?} and gained {new_errors:?}:\n{before}\n-- after --\n{after}"));
        }
    }
    failures.sort_by_key(String::len);
    assert!(failures.is_empty(), "{} files fail:\n{:.60000}", failures.len(), failures.join("\n=====\n"));
    changed
}

#[test]
fn one_small_module_broken_in_many_ways_loses_nothing() {
    let text =
        case("fix-deletes-a-function.ll").replacen("declare i32 @puts(ptr)\n", "", 1).replace("defien", "define")
            + "declare void @use(ptr, i32, double, ptr)
@count = global i32 1, align 4 ; a comment
define i32 @f(ptr %p, i1 %c) {
  %1 = load i32, ptr %p ; another
  store i32 0, ptr %p
  br i1 %c, label %2, label %done
2:
  call void @use(ptr null, i32 1, double 1.0, ptr %p)
  br label %done
done:
  %3 = phi i32 [ %1, %0 ], [ 1, %2 ]
  ret i32 %3
}
";
    assert_eq!(assert_nothing_is_lost(&vec![text; 150], &["--llvm", "23"]), 150);
}

#[test]
#[ignore = "needs the public inputs, and LLVM 22"]
fn broken_corpus_files_lose_nothing() {
    let valid = corpus::manifest().into_iter().filter(|entry| entry.verdict == "ok" && !entry.is_container);
    let texts: Vec<_> =
        valid.map(|entry| corpus::read(&entry.path)).filter(|text| text.len() < 8000).step_by(2).collect();
    let changed = assert_nothing_is_lost(&texts, &["--llvm", "22"]);
    assert_eq!((changed, texts.len()), (876, 1453));
}
