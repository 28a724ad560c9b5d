//! The resolved module as JSON. It works on text with errors too: what is not known is null.

use ll_analysis::{
    Cfg, Constant, Function, GlobalKind, Imports, LocalKind, Operand, Operation, PlacedItem, Properties, Signature,
    Snapshot, Type,
};
use ll_syntax::{Element, ItemKind, Kind, Name, Node, TextSize, ast, unescape};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::Context;

/// The keys of the module's object, in order, and the items in each list.
pub const LISTS: [(&str, &[ItemKind]); 4] = [
    ("types", &[ItemKind::Type]),
    ("globals", &[ItemKind::Global]),
    ("functions", &[ItemKind::Define, ItemKind::Declare]),
    ("metadata", &[ItemKind::Metadata]),
];

/// Describes one item at a time, so that a large module need not be held as JSON.
pub struct Inspector<'a> {
    snapshot: &'a Snapshot,
    layouts: ll_analysis::Layouts<'a>,
}

fn decoded(text: &str) -> Value {
    String::from_utf8_lossy(&unescape(text)).into()
}

/// Without sigil, quotes or escapes.
fn name(name: &Name) -> Value {
    name.text().map_or_else(|| name.to_string().into(), decoded)
}

fn spelled(ty: &Type) -> Value {
    if *ty == Type::Unknown { Value::Null } else { ty.shortened(1 << 20).into() }
}

fn merged(mut object: Value, more: Value) -> Value {
    if let (Some(object), Value::Object(more)) = (object.as_object_mut(), more) {
        object.extend(more);
    }
    object
}

impl<'a> Inspector<'a> {
    pub fn new(snapshot: &'a Snapshot, context: Context) -> Self {
        Inspector { snapshot, layouts: context.layouts(snapshot).0 }
    }

    fn line(&self, offset: TextSize) -> usize {
        self.snapshot.text().byte_to_line(offset.into()) + 1
    }

    pub fn item(&mut self, item: &PlacedItem) -> Value {
        let snapshot = self.snapshot;
        let symbol = snapshot.symbol_of(item);
        let common =
            json!({ "name": symbol.as_ref().map(|symbol| name(&symbol.name)), "line": self.line(item.range.start()) });
        let details = match (snapshot.signature(item), symbol) {
            (Some(Signature::Type(body)), Some(symbol)) => {
                let layout = self.layouts.of(&Type::Named(symbol.name)).filter(|layout| !layout.is_scalable);
                let (size, alignment) = layout.as_ref().map(|it| (it.size, it.alignment)).unzip();
                let offsets = layout.map(|layout| layout.offsets.to_vec());
                json!({ "type": body.as_ref().map_or("opaque".into(), spelled), "size": size, "alignment": alignment, "offsets": offsets })
            }
            _ if item.kind == ItemKind::Metadata => {
                let text = snapshot.slice(item.range);
                let text = text.split_once('=').map_or("", |(_, node)| node.trim_start());
                json!({ "is_distinct": text.starts_with("distinct"), "text": text })
            }
            _ => self.global(item).unwrap_or_default(),
        };
        merged(common, details)
    }

    fn global(&self, item: &PlacedItem) -> Option<Value> {
        let (snapshot, start) = (self.snapshot, item.range.start());
        let (global, imports, tree) =
            (snapshot.signature(item)?.global()?, snapshot.imports_at(start), snapshot.tree_at(start));
        let node = tree.statement_at(start)?;
        let properties = Properties::of(snapshot, node);
        let ty = imports.resolve(&global.value_type);
        let space =
            if let Type::Pointer { space, .. } = imports.resolve(&global.pointer_type) { Some(space) } else { None };
        let common = json!({
            "kind": global_kind(global.kind), "type": spelled(&ty), "linkage": global.linkage.text(), "visibility": properties.visibility.text(),
            "storage_class": properties.storage_class.text(), "is_declaration": global.is_declaration, "address_space": space,
            "section": properties.section.as_deref().map(decoded), "alignment": properties.alignment, "attributes": properties.attributes,
            "demangled": snapshot.symbol_of(item).and_then(|symbol| ll_analysis::demangle(&symbol.name)),
        });
        let details = match ast::Header::cast(node) {
            Some(header) => {
                let body = snapshot.with_function(item, |function| self.function(item, header, function))?;
                merged(
                    body,
                    json!({ "calling_convention": global.calling_convention.as_str(), "return_attributes": properties.result_attributes }),
                )
            }
            None => {
                let initializer = node.operands().next().and_then(|value| Operand::at(&[node, *value], imports));
                json!({ "is_constant": global.kind == GlobalKind::Constant, "initializer": initializer.map(|it| self.operand(&it, imports, None)) })
            }
        };
        Some(merged(common, details))
    }

    fn function(&self, item: &PlacedItem, header: ast::Header, function: &Function) -> Value {
        let params = function.locals.iter().filter(|local| local.kind == LocalKind::Param).zip(header.params());
        let arguments = params.map(|(local, param)| {
            json!({ "name": name(&local.name), "type": spelled(function.type_of(local)), "attributes": Properties::of(self.snapshot, *param).attributes })
        });

        let results: FxHashMap<_, _> = function
            .locals
            .iter()
            .filter(|it| it.kind == LocalKind::Result)
            .map(|it| (it.statement, &it.name))
            .collect();
        let mut instructions = FxHashMap::default();
        for &chunk in self.snapshot.chunks_in(item.range) {
            let tree = self.snapshot.tree(chunk);
            let parts =
                tree.root().nodes().filter(|node| node.range().intersect(item.range).is_some_and(|it| !it.is_empty()));
            for syntax in parts
                .filter_map(ast::Function::cast)
                .flat_map(ast::Function::statements)
                .filter_map(ast::Operation::cast)
            {
                instructions.insert(syntax.range().start(), self.instruction(syntax, function));
            }
        }
        let cfg = Cfg::new(function);
        let names =
            |blocks: Vec<usize>| blocks.into_iter().map(|block| name(function.block_name(block))).collect::<Vec<_>>();
        let blocks = function.blocks.iter().enumerate().map(|(index, block)| {
            let statements = block.statements.clone().filter(|&at| function.statements[at].is_code());
            let described = statements.filter_map(|at| {
                let placed = &function.statements[at];
                let own = json!({ "name": results.get(&at).map_or("".into(), |it| name(it)), "type": spelled(&placed.statement.ty), "line": self.line(placed.range().start()) });
                Some(merged(own, instructions.remove(&placed.range().start())?))
            });
            let mut predecessors: Vec<_> = cfg.predecessors(index).collect();
            predecessors.sort_unstable();
            json!({ "name": name(function.block_name(index)), "instructions": described.collect::<Vec<_>>(), "predecessors": names(predecessors), "successors": names(Cfg::successors(function, index)) })
        });
        json!({ "blocks": blocks.collect::<Vec<_>>(), "arguments": arguments.collect::<Vec<_>>(), "is_variadic": header.is_variadic() })
    }

    fn instruction(&self, syntax: ast::Operation, function: &Function) -> Value {
        let imports = self.snapshot.imports_at(syntax.range().start());
        let Some(operation) = Operation::new(syntax, imports) else { return json!({ "opcode": null, "operands": [] }) };
        let mut operands: Vec<_> =
            operation.operands.iter().map(|it| self.operand(it, imports, Some(function))).collect();
        let attachments = syntax
            .attachments()
            .filter_map(|it| Some((it.name()?.text()[1..].to_owned(), it.last_child()?.to_string().into())));
        let mut details = json!({
            "opcode": operation.opcode.text(), "flags": syntax.flags().map(|flag| flag.text()).collect::<Vec<_>>(),
            "attributes": Properties::of(self.snapshot, *syntax).attributes, "metadata": attachments.collect::<serde_json::Map<_, _>>(),
        });
        if operation.opcode == ll_syntax::Opcode::Phi {
            details["incoming_blocks"] =
                operands.iter_mut().skip(1).step_by(2).map(|block| block["name"].take()).collect();
            operands = operands.into_iter().step_by(2).collect();
        }
        merged(details, json!({ "operands": operands }))
    }

    /// The kinds are named as in LLVM's C API.
    fn operand(&self, operand: &Operand, imports: &Imports, function: Option<&Function>) -> Value {
        let Some(value) = operand.value else { return json!({ "kind": null, "type": spelled(&operand.ty) }) };
        let word = value.token().map_or("", |token| token.text());
        let referent =
            value.token().filter(|token| matches!(token.kind(), Kind::Local | Kind::Global)).map(|token| token.name());
        let kind = match (value.kind(), word, &referent) {
            _ if operand.ty == Type::Keyword(ll_syntax::Keyword::Metadata) => Some("metadata_as_value"),
            (Kind::Local, _, Some(name)) => {
                function.and_then(|function| function.resolve(name)).map(|local| match local.kind {
                    LocalKind::Param => "argument",
                    LocalKind::Block => "basic_block",
                    LocalKind::Result => "instruction",
                })
            }
            (Kind::Global, _, Some(name)) => imports
                .global(name)
                .map(|global| global_kind(global.kind))
                .or(word.contains("llvm.").then_some("function")),
            (_, "undef", _) => Some("undef_value"),
            (_, "poison", _) => Some("poison_value"),
            (_, "none", _) => Some("constant_token_none"),
            (Kind::Int | Kind::Float | Kind::ConstantKeyword, ..) => Some(match &operand.ty {
                ty if ty.is_int() => "constant_int",
                ty if ty.is_float() => "constant_fp",
                ty if ty.is_pointer() => "constant_pointer_null",
                _ => "constant_aggregate_zero",
            }),
            (Kind::StringValue, ..) => Some("constant_data_array"),
            (Kind::ArrayValue, ..) => Some("constant_array"),
            (Kind::StructValue, ..) => Some("constant_struct"),
            (Kind::VectorValue, ..) => Some("constant_vector"),
            (Kind::BlockAddress, ..) => Some("block_address"),
            (Kind::InlineAsm, ..) => Some("inline_asm"),
            _ => Some(if operand.ty.lanes().is_some() && value.kind() == Kind::SpecialValue {
                "constant_vector"
            } else {
                "constant_expr"
            }),
        };
        let described =
            json!({ "kind": kind, "type": spelled(&operand.ty), "name": referent.as_ref().map_or("".into(), name) });
        if referent.is_some() {
            described
        } else {
            merged(described, json!({ "text": value.to_string(), "value": constant(&operand.ty, value, imports) }))
        }
    }
}

fn global_kind(kind: GlobalKind) -> &'static str {
    match kind {
        GlobalKind::Function => "function",
        GlobalKind::Variable | GlobalKind::Constant => "global_variable",
        GlobalKind::Alias => "global_alias",
        GlobalKind::IFunc => "global_ifunc",
    }
}

/// A number where JSON can hold it, and otherwise its decimal text.
fn constant(ty: &Type, value: Element, imports: &Imports) -> Option<Value> {
    let elements = |node: Node| {
        node.operands().map(|it| Operand::new(it, imports)).map(|it| constant(&it.ty, it.value?, imports)).collect()
    };
    let text = match (value.kind(), value.node()) {
        (Kind::StringValue, Some(node)) => return Some(decoded(node.token(Kind::String)?.unquoted())),
        (Kind::ArrayValue | Kind::StructValue | Kind::VectorValue, Some(node)) => return Some(elements(node)),
        _ => match (Constant::of(ty, value, imports)?, ty) {
            (Constant::Bits(bits), Type::Int(1)) => bits.to_string(),
            (Constant::Bits(bits), Type::Int(width)) => ll_analysis::signed(&bits, *width).to_string(),
            (constant, _) => constant.decimal(ty)?,
        },
    };
    let number = if ty.is_int() {
        text.parse::<i64>().ok().map(Into::into)
    } else {
        text.parse().ok().and_then(serde_json::Number::from_f64)
    };
    Some(number.map_or(text.into(), Value::Number))
}
