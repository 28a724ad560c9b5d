//! Pass dumps: what is worth reporting in one, and what a pass has changed.

use ll_analysis::{Code, Content, Diagnostic, Section, SectionKind, Snapshot};
use ll_syntax::{ItemKind, Name, Namespace, Symbol, TextSize};

/// Drops the diagnostics that are about what a dump leaves out, and tells whether it leaves anything out.
pub fn drop_fragment_errors(module: &Snapshot, diagnostics: &mut Vec<Diagnostic>) -> bool {
    match module.content() {
        Content::Module | Content::Other => false,
        Content::Blocks => {
            diagnostics.clear();
            true
        }
        Content::Functions => {
            let is_fragment = diagnostics.iter().any(|it| it.code.is_dangling_name() && it.is_error());
            diagnostics.retain(|it| !it.code.is_dangling_name() && it.code != Code::UnusedSymbol);
            is_fragment
        }
    }
}

#[derive(Debug, PartialEq, Eq, serde::Serialize)]
pub struct Dump {
    pub title: String,
    pub text: String,
}

/// The function at an offset as an earlier dump has it, and as it is there. The error is a message for the user.
pub fn with_previous(snapshot: &Snapshot, offset: TextSize) -> Result<[Dump; 2], String> {
    let section = snapshot
        .section_at(offset)
        .filter(|it| it.kind == SectionKind::Dump)
        .ok_or("the cursor is not in a pass dump")?;
    let module = snapshot.module_at(offset);
    let function = module
        .item_before(offset)
        .into_iter()
        .chain(module.items_where(|_| true))
        .find(|it| it.kind == ItemKind::Define);
    let function = function.ok_or("this dump has no function")?;
    let title = |section: &Section| snapshot.slice(section.title).into_owned();
    let earlier =
        snapshot.sections().iter().rev().skip_while(|it| *it != section).skip(1).inspect(|_| snapshot.stop_if_stale());
    let whole = |section: &Section| Dump {
        title: title(section),
        text: snapshot.slice(section.range).trim().to_owned() + "\n",
    };

    if module.content() == Content::Blocks {
        // The title ends in `on loop %l in function f`.
        let subject = |section: &Section| Some(title(section).split_once(" on ")?.1.to_owned());
        let same_loop = earlier
            .clone()
            .find(|it| subject(it) == subject(section) && it.content(snapshot.text()) == Content::Blocks);
        let name = subject(section).and_then(|it| Some(Name::from_label(it.rsplit_once(" in function ")?.1)));
        let of_function = || function_in(snapshot, earlier, &Symbol::new(Namespace::Global, name?));
        return Ok([
            same_loop.map(whole).or_else(of_function).ok_or("this is the first dump of the loop")?,
            whole(section),
        ]);
    }
    let symbol = module.symbol_of(&function).ok_or("this function has no name")?;
    let before =
        function_in(snapshot, earlier, &symbol).ok_or_else(|| format!("this is the first dump of `{symbol}`"))?;
    Ok([before, Dump { title: title(section), text: module.slice(function.range).into_owned() + "\n" }])
}

fn function_in<'a>(snapshot: &Snapshot, sections: impl Iterator<Item = &'a Section>, symbol: &Symbol) -> Option<Dump> {
    let name = symbol.to_string();
    sections.filter(|section| snapshot.slice(section.range).contains(&name)).find_map(|section| {
        let module = snapshot.module_at(section.heading.start());
        let function = module.definitions(symbol).find(|item| item.kind == ItemKind::Define)?;
        Some(Dump {
            title: snapshot.slice(section.title).into_owned(),
            text: module.slice(function.range).into_owned() + "\n",
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::fixtures;

    fn dump(pass: &str, function: &str, body: &str) -> String {
        format!(
            "; *** IR Dump After {pass} on {function} ***\ndefine void @{function}() #0 {{\n  {body}\n  ret void\n}}\n"
        )
    }

    #[test]
    fn the_previous_dump_is_of_the_same_function() {
        let text = [dump("A", "f", "; a"), dump("B", "g", "call void @f()"), dump("C", "f", "¦; c")].concat();
        let [fixture, _] = fixtures(&text);
        let [before, after] = with_previous(&fixture.document, fixture.cursor).unwrap();
        assert_eq!((&*before.title, &*after.title), ("After A on f", "After C on f"));
        assert_eq!(before.text, after.text.replace("; c", "; a"));
        assert_eq!(with_previous(&fixture.document, 5.into()).unwrap_err(), "this is the first dump of `@f`");
    }

    #[test]
    fn only_faults_in_what_is_there_are_reported() {
        let text = dump("A", "f", "¦%p = alloca %T, !dbg !7\n  call void @g(ptr «%gone»)") + "a.c:1:2: warning: why\n";
        let [fixture, _] = fixtures(&text);
        let module = fixture.document.module_at(fixture.cursor);
        let mut found = module.diagnostics();
        assert!(drop_fragment_errors(&module, &mut found));
        assert_eq!(found.iter().map(|it| it.range).collect::<Vec<_>>(), fixture.marked);
    }

    #[test]
    fn names_resolve_among_the_blocks_of_a_loop() {
        let text = "; *** IR Dump After L on loop %3 in function é ***\n; Preheader:\n  br label %3\n; Loop:\n3:\n  «%4» = add i8 %0, 1\n  br i1 %¦4, label %3, label %9\n";
        let [fixture, _] = fixtures(text);
        let module = fixture.document.module_at(fixture.cursor);
        assert_eq!(crate::definition(&module, fixture.cursor).unwrap().targets, fixture.marked);
    }
}
