//! Turns the module's typed pointers into `ptr`. A type that only a pointer has told is first written where LLVM now
//! looks for it.

mod intrinsic_names;
mod needed_types;

use ll_analysis::{Cause, Diagnostic, Edit, Fix, Snapshot, Type};
use ll_syntax::{Element, Keyword, Kind, Node, TextSize};

pub(super) use self::needed_types::NeededTypes;
use crate::refactor::keeping_comments;

/// LLVM 15 takes either kind of pointer, but not both in one module.
pub(super) fn fix(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    (diagnostic.cause == Some(Cause::MixedPointers)).then(|| convert(snapshot))
}

/// Later versions read typed pointers as `ptr` and say nothing, so the fix is also offered on any of them.
pub fn opaque_pointers_at(snapshot: &Snapshot, offset: TextSize) -> Option<Fix> {
    let tree = snapshot.tree_at(offset);
    let is_on_one = tree.root().descend(offset)?.0.iter().any(|node| node.kind() == Kind::TypedPointerType);
    (is_on_one && snapshot.llvm().is_none_or(|llvm| Keyword::Ptr.versions().contains(llvm))).then(|| convert(snapshot))
}

/// A statement with an error, or with two readings, keeps its pointers, since their types may yet be needed.
pub(crate) fn convert(snapshot: &Snapshot) -> Fix {
    let (mut edits, mut is_complete) = (intrinsic_names::remangle(snapshot), true);
    let mut needed_types = NeededTypes::new(snapshot);
    for &chunk in snapshot.chunks() {
        snapshot.stop_if_stale();
        snapshot.tree(chunk).root().walk(&mut |element| {
            let Element::Node(statement) = element else { return false };
            if matches!(statement.kind(), Kind::Function | Kind::Body) && !is_broken_declaration(statement) {
                return true;
            }
            let pointers = typed_pointers(statement);
            if statement.is_broken() || statement.kind() == Kind::Error {
                statement.for_each_token(|token| is_complete &= token.kind() != Kind::Star);
                return false;
            }
            match needed_types.in_statement(statement) {
                Ok(moves) => {
                    edits.extend(pointers.into_iter().flat_map(|pointer| to_ptr(snapshot, pointer, &moves)));
                    edits.extend(moves);
                }
                Err(needed_types::TwoReadings) => is_complete = false,
            }
            false
        });
    }
    Fix::new("Turn all typed pointers into `ptr`", keeping_comments(snapshot, edits)).keeping_meaning(is_complete)
}

fn is_broken_declaration(node: Node) -> bool {
    node.kind() == Kind::Function && node.is_broken()
}

/// The outermost ones below a node.
fn typed_pointers(node: Node) -> Vec<Node> {
    let mut found = Vec::new();
    node.walk(&mut |element| match element.node() {
        Some(pointer) if pointer.kind() == Kind::TypedPointerType => {
            found.push(pointer);
            false
        }
        _ => true,
    });
    found
}

/// Nothing, if one of the `moves` has rewritten the pointer.
fn to_ptr(snapshot: &Snapshot, pointer: Node, moves: &[Edit]) -> Vec<Edit> {
    let range = pointer.range();
    if moves.iter().any(|it| it.range() == range) {
        return Vec::new();
    }
    let space = pointer.attribute(Keyword::Addrspace).map_or(String::new(), |space| format!(" {}", *space));
    // A star or a bracket needs no blank beside it, and a word does.
    let blank_at = |offset: Option<usize>| {
        let is_glued = offset
            .and_then(|it| snapshot.text().get_byte(it))
            .is_some_and(|it| it.is_ascii_alphanumeric() || it == b'-');
        if is_glued { " " } else { "" }
    };
    let (before, after) = (blank_at(usize::from(range.start()).checked_sub(1)), blank_at(Some(range.end().into())));
    let text = format!("{before}ptr{space}{after}");
    let mut has_comment = false;
    pointer.walk(&mut |element| {
        has_comment |= element.kind() == Kind::Comment;
        true
    });
    if has_comment {
        return vec![Edit::insert(range.start(), text + " "), Edit::Delete(range)];
    }
    vec![Edit::Replace(range, text)]
}

/// The type as it is written afterwards.
fn opaque(ty: &Type) -> Type {
    if let Type::Pointer { space, .. } = ty { Type::pointer(*space) } else { ty.map_parts(opaque) }
}

#[cfg(test)]
mod tests {
    use crate::fixture::fixtures;

    /// Tells whether the conversion is complete.
    #[track_caller]
    fn check(before: &str, after: &str) -> bool {
        let convert = |fixture: crate::fixture::Fixture| {
            let fix = super::convert(&fixture.document);
            assert_eq!(crate::apply(before, &crate::text_edits(&fixture.document, &fix.edits)), after);
            fix.keeps_meaning
        };
        fixtures(before).map(convert) == [true; 2]
    }

    #[test]
    fn types_that_are_still_needed_are_written_first() {
        assert!(check(
            "@g = global i32 0\n@a = alias i32* @g\ndeclare i32 @printf(i8*, ...)\n\
             define void @f({ i8* }* byval %s, i32** %p) {\n %q = load i32** %p\n %r = getelementptr i32* %q, i64 1\n\
             call i32 (i8*, ...)* @printf(i8* null)\n call i8 asm \"\", \"=r,r,=*m\"(i32* %q, i32* %r)\n ret void\n}",
            "@g = global i32 0\n@a = alias i32, ptr @g\ndeclare i32 @printf(ptr, ...)\n\
             define void @f(ptr byval({ ptr }) %s, ptr %p) {\n %q = load ptr, ptr %p\n %r = getelementptr i32, ptr %q, i64 1\n\
             call i32 (ptr, ...) @printf(ptr null)\n call i8 asm \"\", \"=r,r,=*m\"(ptr %q, ptr elementtype(i32) %r)\n ret void\n}",
        ));
    }

    #[test]
    fn a_type_may_be_behind_a_name() {
        assert!(check(
            "%P = type i32*\n%F = type void (i8)\ndeclare void @g(i8)\n\
             define void @f(%P byval %p) {\n call %F* @g(i8 0)\n ret void\n}",
            "%P = type ptr\n%F = type void (i8)\ndeclare void @g(i8)\n\
             define void @f(%P byval(i32) %p) {\n call void (i8) @g(i8 0)\n ret void\n}",
        ));
    }

    #[test]
    fn intrinsics_get_their_new_names() {
        assert!(check(
            "declare i32 @llvm.arm.ldrex.p0i8(i8*)\ndeclare i32 @llvm.arm.ldrex.p0i16(i16*)\n\
             define void @f() {\n %v = call i32 @llvm.arm.ldrex.p0i16(i16* null)\n ret void\n}",
            "declare i32 @llvm.arm.ldrex.p0(ptr)\n\
             define void @f() {\n %v = call i32 @llvm.arm.ldrex.p0(ptr elementtype(i16) null)\n ret void\n}",
        ));
    }

    #[test]
    fn a_statement_in_doubt_keeps_its_types() {
        for line in ["%v = lod i32* %p", "call void ()* @undefined()"] {
            let text = |ty: &str| format!("define void @f({ty} %p) {{\n {line}\n ret void\n}}");
            assert!(!check(&text("i32*"), &text("ptr")));
        }
    }
}
