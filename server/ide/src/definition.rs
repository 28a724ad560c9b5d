//! Go to definition.

use ll_analysis::Snapshot;
use ll_syntax::{ItemKind, TextRange, TextSize};

use crate::cursor::{Referent, referent_at};

#[derive(Debug, PartialEq, Eq)]
pub struct Definition {
    /// The name under the cursor.
    pub origin: TextRange,
    /// Each defining name. An unnamed value has its opcode or parameter, and an unlabelled block its first line's.
    pub targets: Vec<TextRange>,
}

pub fn definition(snapshot: &Snapshot, offset: TextSize) -> Option<Definition> {
    let (origin, referent) = referent_at(snapshot, offset)?;
    let targets = match referent {
        Referent::Local { function, key } => {
            vec![key.read(snapshot, &function, |it| Some(it.focus(key.find(it)?)))??]
        }
        Referent::Symbol(symbol) => {
            let mut items: Vec<_> = snapshot.definitions(&symbol).collect();
            // A needless prototype is not where anyone wants to go.
            if items.iter().any(|item| item.kind == ItemKind::Define) {
                items.retain(|item| item.kind != ItemKind::Declare);
            }
            items.iter().map(|item| item.name).collect()
        }
    };
    (!targets.is_empty()).then_some(Definition { origin, targets })
}

#[cfg(test)]
mod tests {
    use crate::fixture::fixtures;

    #[track_caller]
    fn check(text: &str) {
        for fixture in fixtures(text) {
            let targets = super::definition(&fixture.document, fixture.cursor).map(|it| it.targets);
            assert_eq!(targets.unwrap_or_default(), fixture.marked);
        }
    }

    #[test]
    fn module_level_names() {
        check("«@bump» = global i8 0\n@p = global ptr @\"\\62u¦mp\"");
        check("@g = global %a.b¦ zeroinitializer\n«%a.b» = type {}");
        check("«$f» = comdat any\ndefine void @f() com¦dat { ret void }");
        check("declare void @f() ¦#0\nattributes «#0» = { cold }\nattributes «#0» = { nounwind }");
        check("!a = !{!¦1}\n«!1» = !DIFile(filename: \"a\", directory: \"\")");
        check("«^0» = module: (path: \"a\")\n^1 = gv: (summaries: (alias: (module: ^¦0)))");
        check("declare void @f()\n@p = global ptr @¦f\ndefine void «@f»() { ret void }");
        check("@p = global ptr @¦gone");
    }

    #[test]
    fn hidden_numbers() {
        check("define i8 @f(i8, «i8») {\n  add i8 %0, %¦1\n  ret i8 %3\n}");
        check("define i8 @f(i8, i8) {\n  «add» i8 %0, %1\n  ret i8 %¦3\n}");
        check("define i8 @f() {\n  «br» label %1\n1:\n  %2 = phi i8 [ 0, %¦0 ]\n  ret i8 %2\n}");
        check("define i8 @f(i8 «%0») {\n  %\"0\" = add i8 1, 1\n  ret i8 %¦0\n}");
    }

    #[test]
    fn locals_stay_in_their_function() {
        check("define i8 @f(i8 %x) { ret i8 %x }\ndefine i8 @g(i8 «%x») { ret i8 %x¦ }");
        check("define i8 @f(i8 %x) { ret i8 %x }\ndefine i8 @g() { ret i8 %¦x }");
        check("%x = type i8\ndefine %x @g(%x «%x») { ret %x %¦x }");
    }

    #[test]
    fn blocks_of_other_functions() {
        check("@a = global ptr blockaddress(@f, %¦b)\ndefine void @f() {\n  br label %b\n«b»:\n  ret void\n}");
    }

    #[test]
    fn in_broken_lines() {
        check("define void @f() {\n  «%a» = ad i8 1, 2\n  %b = mull i8 %¦a,\n  ret void\n}");
    }
}
