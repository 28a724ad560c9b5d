//! The resolved module as JSON. It works on text with errors too: what is not known is null.

use ll_analysis::{
    AggregateKind, Cfg, Constant, Function, GlobalKind, Imports, Instruction, LocalKind, Operand, PlacedItem,
    Properties, Signature, Snapshot, SourceMap, Type, Value as IrValue,
};
use ll_syntax::{ItemKind, Keyword, Name, TextSize, ast, unescape};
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
        let (global, imports, tree) = (snapshot.global(item)?, snapshot.imports_at(start), snapshot.tree_at(start));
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
                let body = snapshot.with_function(item, |function| self.function(header, function))?;
                merged(
                    body,
                    json!({ "calling_convention": global.calling_convention.as_str(), "return_attributes": properties.result_attributes }),
                )
            }
            None => {
                let initializer = snapshot.initializer(node).map(|(it, source)| self.operand(&it, &source, None));
                json!({ "is_constant": global.kind == GlobalKind::Constant, "initializer": initializer })
            }
        };
        Some(merged(common, details))
    }

    fn function(&self, header: ast::Header, function: &Function) -> Value {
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
        let (body, source) = self.snapshot.body(function);
        let cfg = Cfg::new(function);
        let names =
            |blocks: Vec<usize>| blocks.into_iter().map(|block| name(function.block_name(block))).collect::<Vec<_>>();
        let blocks = function.blocks.iter().enumerate().map(|(index, block)| {
            let statements = block.statements.clone().filter(|&at| function.statements[at].is_code());
            let described = statements.map(|at| {
                let placed = &function.statements[at];
                let own = json!({ "name": results.get(&at).map_or("".into(), |it| name(it)), "type": spelled(&placed.statement.ty), "line": self.line(placed.range().start()) });
                let unknown = || json!({ "opcode": null, "operands": [] });
                merged(own, body.instruction(at).map_or_else(unknown, |it| self.instruction(it, &source, function)))
            });
            let mut predecessors: Vec<_> = cfg.predecessors(index).collect();
            predecessors.sort_unstable();
            json!({ "name": name(function.block_name(index)), "instructions": described.collect::<Vec<_>>(), "predecessors": names(predecessors), "successors": names(Cfg::successors(function, index)) })
        });
        json!({ "blocks": blocks.collect::<Vec<_>>(), "arguments": arguments.collect::<Vec<_>>(), "is_variadic": header.is_variadic() })
    }

    fn instruction(&self, instruction: &Instruction, source: &SourceMap, function: &Function) -> Value {
        let mut operands: Vec<_> =
            instruction.operands.iter().map(|it| self.operand(it, source, Some(function))).collect();
        let attachments = instruction
            .attachments
            .iter()
            .map(|it| (it.kind.to_string(), self.snapshot.slice(source[it.node_span]).into()));
        let mut details = json!({
            "opcode": instruction.opcode.text(),
            "flags": instruction.flags.iter().map(|flag| flag.text.as_str()).collect::<Vec<_>>(),
            "attributes": instruction.own_attributes(self.snapshot, source),
            "metadata": attachments.collect::<serde_json::Map<_, _>>(),
        });
        if instruction.opcode == ll_syntax::Opcode::Phi {
            details["incoming_blocks"] =
                operands.iter_mut().skip(1).step_by(2).map(|block| block["name"].take()).collect();
            operands = operands.into_iter().step_by(2).collect();
        }
        merged(details, json!({ "operands": operands }))
    }

    fn operand(&self, operand: &Operand, source: &SourceMap, function: Option<&Function>) -> Value {
        let range = source[operand.value_span];
        let imports = self.snapshot.imports_at(range.start());
        let (kind, ty) = (operand_kind(operand, imports, function), spelled(&operand.ty));
        match &operand.value {
            IrValue::Missing => json!({ "kind": null, "type": ty }),
            IrValue::Local(referent) | IrValue::Global(referent) => {
                json!({ "kind": kind, "type": ty, "name": name(referent) })
            }
            _ => {
                json!({ "kind": kind, "type": ty, "name": "", "text": self.snapshot.slice(range), "value": constant(operand, imports) })
            }
        }
    }
}

/// The kinds are named as in LLVM's C API.
fn operand_kind(operand: &Operand, imports: &Imports, function: Option<&Function>) -> Option<&'static str> {
    Some(match &operand.value {
        _ if operand.ty == Type::Keyword(Keyword::Metadata) => "metadata_as_value",
        IrValue::Local(name) => match function?.resolve(name)?.kind {
            LocalKind::Param => "argument",
            LocalKind::Block => "basic_block",
            LocalKind::Result => "instruction",
        },
        IrValue::Global(name) => match imports.global(name) {
            Some(global) => global_kind(global.kind),
            None if name.text()?.starts_with("llvm.") => "function",
            None => return None,
        },
        IrValue::Keyword(Keyword::Undef) => "undef_value",
        IrValue::Keyword(Keyword::Poison) => "poison_value",
        IrValue::Keyword(Keyword::None) => "constant_token_none",
        IrValue::Int(_) | IrValue::Float(_) | IrValue::Keyword(_) => match &operand.ty {
            ty if ty.is_int() => "constant_int",
            ty if ty.is_float() => "constant_fp",
            ty if ty.is_pointer() => "constant_pointer_null",
            _ => "constant_aggregate_zero",
        },
        IrValue::String(_) => "constant_data_array",
        IrValue::Aggregate(AggregateKind::Array, _) => "constant_array",
        IrValue::Aggregate(AggregateKind::Vector, _) => "constant_vector",
        IrValue::Aggregate(..) => "constant_struct",
        IrValue::BlockAddress(_) => "block_address",
        IrValue::InlineAsm(_) => "inline_asm",
        IrValue::Special(_) if operand.ty.lanes().is_some() => "constant_vector",
        _ => "constant_expr",
    })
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
fn constant(operand: &Operand, imports: &Imports) -> Option<Value> {
    let ty = &operand.ty;
    let text = match &operand.value {
        IrValue::String(text) => return Some(decoded(text)),
        IrValue::Aggregate(_, elements) => return Some(elements.iter().map(|it| constant(it, imports)).collect()),
        value => match (Constant::of(ty, value, imports)?, ty) {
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
