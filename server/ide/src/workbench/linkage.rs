//! Rewrites a function or a global for a module that lacks its other users, and perhaps its contents.

use ll_analysis::{GlobalKind, GlobalSignature, Type};
use ll_syntax::{Class, Keyword, Kind, Node, TextRange, Word, ast};

use super::symbols::{edited, removal};
use crate::TextEdit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Declared,
    /// Passes may read the contents, but not change or emit them.
    Borrowed,
    /// A definition that passes must leave fit for users that they cannot see.
    Exported,
    Unchanged,
}

/// Another definition may take its place at link time, so its contents say nothing.
pub(super) fn is_interposable(linkage: Keyword) -> bool {
    matches!(linkage, Keyword::Weak | Keyword::Linkonce | Keyword::Common)
}

/// The linkage, preemption, visibility and storage class of a header or a global, with the blank before them.
pub(super) fn prefix_range(node: Node) -> TextRange {
    let start = node.tokens().next().map_or(node.range().start(), |define_or_equals| define_or_equals.range().end());
    let is_prefix = |it: &ast::Attribute| {
        matches!(it.word().class(), Some(Class::Linkage | Class::Preemption | Class::Visibility | Class::Storage))
    };
    node.attributes().take_while(is_prefix).fold(TextRange::empty(start), |range, it| range.cover(it.range()))
}

/// The header of a function, or a whole variable, in another form.
pub(super) fn reform(text: &str, node: Node, global: &GlobalSignature, form: Form, keeps_comdat: bool) -> String {
    let is_function = global.kind == GlobalKind::Function;
    let mut edits = Vec::new();
    if form != Form::Unchanged {
        edits.push(TextEdit { range: prefix_range(node), text: prefix(node, global.linkage, form, is_function) });
    }
    let mut remove = |range| edits.push(removal(text, range));
    for attribute in node.attributes() {
        let is_dropped = match attribute.word().keyword() {
            Some(Keyword::Comdat) => matches!(form, Form::Declared | Form::Borrowed) || !keeps_comdat,
            Some(Keyword::Personality | Keyword::Prefix | Keyword::Prologue) => form == Form::Declared,
            _ => false,
        };
        is_dropped.then(|| remove(attribute.range()));
    }
    for attachment in node.attachments() {
        // A variable's debug info counts only if its compile unit lists it, and that list is cut.
        let is_debug_info = attachment.name().is_some_and(|name| name.text() == "!dbg");
        let is_dropped = if is_function { form == Form::Declared } else { is_debug_info };
        is_dropped.then(|| remove(attachment.range()));
    }
    if form == Form::Declared {
        let names =
            ast::Header::cast(node).into_iter().flat_map(ast::Header::params).filter_map(|it| it.defined_name());
        names.map(|name| name.range()).chain(node.operands().map(|value| value.range())).for_each(remove);
        let define = node.tokens().next().filter(|_| is_function);
        edits.extend(define.map(|define| TextEdit { range: define.range(), text: "declare".to_owned() }));
    }
    edited(text, edits)
}

/// What was local becomes hidden, as with `llvm-extract`, so code refers to it in the same way as before.
fn prefix(node: Node, linkage: Keyword, form: Form, is_function: bool) -> String {
    let written = |class| node.attribute_of_class(class).and_then(|it| it.word().keyword()).map(Keyword::text);
    let is_local = matches!(linkage, Keyword::Private | Keyword::Internal);
    let new_linkage = match (form, linkage.text()) {
        (Form::Declared, _) => (!is_function).then_some("external"),
        (Form::Borrowed, _) => Some("available_externally"),
        (_, "linkonce") => Some("weak"),
        (_, "linkonce_odr") => Some("weak_odr"),
        (_, "private" | "internal" | "available_externally" | "external") => None,
        (_, other) => Some(other),
    };
    let visibility = if is_local { Some("hidden") } else { written(Class::Visibility) };
    let storage = written(Class::Storage).filter(|&storage| (storage == "dllexport") == (form == Form::Exported));
    [new_linkage, written(Class::Preemption), visibility, storage]
        .into_iter()
        .flatten()
        .flat_map(|it| [" ", it])
        .collect()
}

/// An alias needs a definition to stand for, so it becomes a function or a variable of its own.
pub(super) fn declare_alias(node: Node, global: &GlobalSignature, has_program_space: bool) -> Option<String> {
    let (name, ty) = (node.defined_name()?.text(), node.ty()?.0);
    let space = match global.pointer_type {
        Type::Pointer { space, .. } if space != 0 || has_program_space => format!(" addrspace({space})"),
        _ => String::new(),
    };
    let signature = ty.node().filter(|ty| ty.kind() == Kind::FunctionType);
    let prefix = prefix(node, global.linkage, Form::Declared, signature.is_some());
    Some(match signature {
        Some(signature) => {
            let result = signature.ty()?.0;
            let params = signature.to_string().split_off(result.range().len().into());
            format!("declare{prefix} {result} {name}{}{space}", params.trim_start())
        }
        None => {
            let per_thread = node.attributes().find(|it| it.word() == Word::Keyword(Keyword::ThreadLocal));
            format!("{name} ={prefix}{}{space} global {ty}", per_thread.map_or(String::new(), |it| format!(" {}", *it)))
        }
    })
}
