//! Rewrites a function or a global for a module that lacks its other users, and perhaps its contents.

use ll_analysis::{GlobalKind, GlobalSignature, PlacedItem, References, Snapshot, Type};
use ll_syntax::{Class, Keyword, Kind, Node, TextRange, TextSize, ast};

use crate::TextEdit;
use crate::stand_in;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Whole,
    /// A constant as it is written, but for its debug info.
    Copied,
    /// A definition that passes must leave fit for users that they cannot see.
    Exported,
    /// A definition from which passes infer nothing, and which gives way to the real one when the two are linked.
    Weak,
    /// Passes may inline or read the contents, but infer nothing from them, and nothing is emitted.
    Borrowed,
    Declared,
    /// Only for a verdict on its users: a function with an empty body, or a variable with little more than its type.
    StandIn,
}

/// What holds for all the items of a subset.
#[derive(Default)]
pub(crate) struct Style {
    /// A comdat that has another global's name cannot be emitted for COFF without that global.
    pub keeps_foreign_comdats: bool,
    /// For each function that is rewritten, with a blank before each.
    pub function_attributes: String,
}

/// Another definition may take its place at link time, so its contents say nothing.
pub(crate) fn is_interposable(linkage: Keyword) -> bool {
    matches!(linkage, Keyword::Weak | Keyword::Linkonce | Keyword::Common)
}

pub(crate) fn is_local(linkage: Keyword) -> bool {
    matches!(linkage, Keyword::Private | Keyword::Internal)
}

/// The edits that give an item a form, and the references of as much of the item as had to be read.
pub(super) fn reform(snapshot: &Snapshot, item: &PlacedItem, form: Form, style: &Style) -> (Vec<TextEdit>, References) {
    let whole = || (Vec::new(), snapshot.references_of(item));
    if form == Form::Whole {
        return whole();
    }
    let Some(global) = snapshot.global(item) else { return whole() };
    let is_function = global.kind == GlobalKind::Function;
    let tree = if is_function || form == Form::StandIn {
        snapshot.parse_header(item)
    } else {
        snapshot.parse_alone(item.range)
    };
    let Some(node) = tree.item() else { return whole() };
    let rewriter = Rewriter { snapshot, item, node, global, style };
    let edits = match (form, global.kind) {
        (Form::Copied, _) => Some(rewriter.debug_info().map(|range| removal(snapshot, range)).collect()),
        (Form::StandIn, _) => rewriter.stand_in(),
        (Form::Declared, GlobalKind::Alias | GlobalKind::IFunc) => rewriter.declare_alias(),
        _ => Some(rewriter.relink(form)),
    };
    let keeps_body = is_function && !matches!(form, Form::Declared | Form::StandIn);
    match edits {
        Some(edits) if keeps_body => (edits, snapshot.references_of(item)),
        Some(edits) => (edits, References::of(node)),
        None => whole(),
    }
}

struct Rewriter<'a> {
    snapshot: &'a Snapshot,
    item: &'a PlacedItem,
    /// A function's header, or a variable, alias or ifunc.
    node: Node<'a>,
    global: &'a GlobalSignature,
    style: &'a Style,
}

impl Rewriter<'_> {
    /// Replaces the rest of the item.
    fn replace_from(&self, start: TextSize, text: &str) -> TextEdit {
        TextEdit { range: TextRange::new(start, self.item.range.end()), text: text.to_owned() }
    }

    fn stand_in(&self) -> Option<Vec<TextEdit>> {
        match self.global.kind {
            _ if self.global.value_type == Type::Unknown => None,
            GlobalKind::Function => {
                let (range, empty) = stand_in::body(self.snapshot, self.item)?;
                Some(vec![TextEdit { range, text: empty.to_owned() }])
            }
            GlobalKind::Variable | GlobalKind::Constant => {
                let ty = self.node.ty()?.range();
                let before_type = TextRange::new(self.item.name.end(), ty.start());
                let declaration =
                    TextEdit { range: before_type, text: stand_in::variable_start(self.node, "external") };
                Some(vec![declaration, self.replace_from(ty.end(), "")])
            }
            _ => None,
        }
    }

    fn relink(&self, form: Form) -> Vec<TextEdit> {
        let (node, is_function) = (self.node, self.global.kind == GlobalKind::Function);
        let mut edits = vec![TextEdit { range: prefix_range(node), text: self.prefix(form, is_function) }];
        let mut removed = Vec::new();
        for attribute in node.attributes() {
            let is_dropped = match attribute.word().keyword() {
                Some(Keyword::Comdat) => !self.keeps_comdat(attribute, form),
                Some(Keyword::Personality | Keyword::Prefix | Keyword::Prologue) => form == Form::Declared,
                _ => false,
            };
            if is_dropped {
                removed.push(attribute.range());
            }
        }
        if !is_function {
            removed.extend(self.debug_info());
        } else if form == Form::Declared {
            removed.extend(node.attachments().map(|attachment| attachment.range()));
        }
        if form == Form::Declared {
            let params = ast::Header::cast(node).into_iter().flat_map(ast::Header::params);
            removed.extend(params.filter_map(|param| Some(param.defined_name()?.range())));
            removed.extend(node.operands().map(|initialiser| initialiser.range()));
        }
        if form == Form::Declared && is_function {
            edits.extend(node.tokens().next().map(|it| TextEdit { range: it.range(), text: "declare".to_owned() }));
            edits.push(self.replace_from(self.item.range.start() + self.global.header_length, ""));
        }
        edits.extend(removed.into_iter().map(|range| removal(self.snapshot, range)));
        edits.extend(self.added_attributes());
        edits
    }

    /// A variable's debug info counts only if its compile unit lists it, and that list is cut.
    fn debug_info(&self) -> impl Iterator<Item = TextRange> {
        let attachments = self.node.attachments().filter(|it| it.name().is_some_and(|name| name.text() == "!dbg"));
        attachments.map(|attachment| attachment.range())
    }

    fn keeps_comdat(&self, comdat: ast::Attribute, form: Form) -> bool {
        let own_name = self.node.defined_name().map(|name| name.name());
        let is_foreign = comdat.token(Kind::Comdat).is_some_and(|named| Some(named.name()) != own_name);
        matches!(form, Form::Exported | Form::Weak) && (!is_foreign || self.style.keeps_foreign_comdats)
    }

    /// A function's attributes follow its parameters and what it says of its address.
    fn added_attributes(&self) -> Option<TextEdit> {
        let mut end = self.node.node(Kind::ParamList)?.range().end();
        for keyword in [Keyword::UnnamedAddr, Keyword::LocalUnnamedAddr, Keyword::Addrspace] {
            end = self.node.attribute(keyword).map_or(end, |attribute| attribute.range().end().max(end));
        }
        Some(TextEdit { range: TextRange::empty(end), text: self.style.function_attributes.clone() })
    }

    /// What was local becomes hidden, as with `llvm-extract`, so code refers to it in the same way as before.
    fn prefix(&self, form: Form, is_function: bool) -> String {
        let written = |class| self.node.attribute_of_class(class).and_then(|it| it.word().keyword()).map(Keyword::text);
        let linkage = match (form, self.global.linkage) {
            (Form::Declared, _) if is_function => None,
            (Form::Declared, _) => Some("external"),
            (Form::Borrowed, _) => Some("available_externally"),
            (_, Keyword::Linkonce | Keyword::Weak) => Some("weak"),
            (_, Keyword::Common) => Some("common"),
            (Form::Weak, _) | (_, Keyword::LinkonceOdr | Keyword::AvailableExternally) => Some("weak_odr"),
            (_, Keyword::Private | Keyword::Internal | Keyword::External) => None,
            (_, other) => Some(other.text()),
        };
        let visibility = if is_local(self.global.linkage) { Some("hidden") } else { written(Class::Visibility) };
        let is_emitted = matches!(form, Form::Exported | Form::Weak);
        let storage = written(Class::Storage).filter(|&storage| (storage == "dllexport") == is_emitted);
        let words = [linkage, written(Class::Preemption), visibility, storage];
        words.into_iter().flatten().flat_map(|word| [" ", word]).collect()
    }

    /// An alias needs a definition to stand for, so it becomes a function or a variable of its own. `unnamed_addr`
    /// keeps LLVM from taking its address to differ from every other, and `align 1` from guessing its alignment.
    fn declare_alias(&self) -> Option<Vec<TextEdit>> {
        let ty = self.node.ty()?.0;
        let has_program_space = self.snapshot.target("datalayout").is_some_and(|layout| layout.contains('P'));
        let space = match self.global.pointer_type {
            Type::Pointer { space, .. } if space != 0 || has_program_space => format!(" addrspace({space})"),
            _ => String::new(),
        };
        let Some(signature) = ty.node().filter(|ty| ty.kind() == Kind::FunctionType) else {
            let (prefix, per_thread) =
                (self.prefix(Form::Declared, false), stand_in::written(self.node, Keyword::ThreadLocal));
            let range = TextRange::new(self.item.name.end(), ty.range().start());
            let declaration = TextEdit { range, text: format!(" ={prefix}{per_thread} unnamed_addr{space} global ") };
            return Some(vec![declaration, self.replace_from(ty.range().end(), ", align 1")]);
        };
        let before_type = TextRange::new(self.item.range.start(), ty.range().start());
        let after_result =
            TextRange::new(signature.ty()?.range().end(), signature.token(Kind::LParen)?.range().start());
        Some(vec![
            TextEdit { range: before_type, text: format!("declare{} ", self.prefix(Form::Declared, true)) },
            TextEdit { range: after_result, text: format!(" {}", self.snapshot.slice(self.item.name)) },
            self.replace_from(ty.range().end(), &format!(" unnamed_addr{space}{}", self.style.function_attributes)),
        ])
    }
}

/// The linkage, preemption, visibility and storage class of a header or a global, with the blank before them.
pub(crate) fn prefix_range(node: Node) -> TextRange {
    let start = node.tokens().next().map_or(node.range().start(), |define_or_equals| define_or_equals.range().end());
    let is_prefix = |it: &ast::Attribute| {
        matches!(it.word().class(), Some(Class::Linkage | Class::Preemption | Class::Visibility | Class::Storage))
    };
    node.attributes().take_while(is_prefix).fold(TextRange::empty(start), |range, it| range.cover(it.range()))
}

/// Removes a part of an item, with the blanks and the comma that lead up to it.
pub(crate) fn removal(snapshot: &Snapshot, range: TextRange) -> TextEdit {
    let before = || snapshot.text().bytes_at(range.start().into()).reversed();
    let white_space = before().take_while(u8::is_ascii_whitespace).count();
    let length = match before().nth(white_space) {
        Some(b',') => white_space + 1,
        _ => before().take_while(|byte| matches!(byte, b' ' | b'\t')).count(),
    };
    TextEdit { range: range.cover_offset(range.start() - TextSize::new(length as u32)), text: String::new() }
}
