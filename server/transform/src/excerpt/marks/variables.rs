//! Makes each value a variable for a debugger. It gets a slot on the stack, since a register is soon used again.

use ll_analysis::{Cfg, Function, Layouts, Local, LocalKind, Type};
use ll_syntax::{Opcode, TextSize, escape};
use rustc_hash::FxHashMap;

use super::{Marker, Nodes};

pub(super) const DECLARATION: &str = "declare void @llvm.dbg.declare(metadata, metadata, metadata)\n";

pub(super) struct DebugTypes<'a> {
    layouts: Layouts<'a>,
    /// By the type's text.
    known: FxHashMap<String, Option<String>>,
}

impl<'a> DebugTypes<'a> {
    pub fn new(layouts: Layouts<'a>) -> Self {
        DebugTypes { layouts, known: FxHashMap::default() }
    }

    /// A type without a fixed size has no node.
    fn node(&mut self, ty: &Type, nodes: &mut Nodes) -> Option<String> {
        let text = ty.to_string();
        if !self.known.contains_key(&text) {
            let node = self.describe(ty, nodes).map(|text| nodes.add(&text));
            self.known.insert(text.clone(), node);
        }
        self.known[&text].clone()
    }

    fn describe(&mut self, ty: &Type, nodes: &mut Nodes) -> Option<String> {
        let layout = self.layouts.of(ty).filter(|it| !it.is_scalable)?;
        let (name, size) = (escape(ty.shortened(80).as_bytes()), layout.size * 8);
        let basic = |encoding| format!("!DIBasicType(name: \"{name}\", size: {size}, encoding: DW_ATE_{encoding})");
        let array = |element: String, length: u64| {
            format!(
                "!DICompositeType(tag: DW_TAG_array_type, baseType: {element}, size: {size}, elements: !{{!DISubrange(count: {length})}})"
            )
        };
        Some(match self.layouts.body(ty).clone() {
            Type::Int(1) => basic("boolean"),
            Type::Int(_) | Type::Byte(_) => basic("signed"),
            Type::Pointer { .. } => format!("!DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: {size})"),
            Type::Array { length, element } => array(self.node(&element, nodes)?, length),
            Type::Vector { length, element, .. } if element.scalar_bits().is_none_or(|bits| bits % 8 == 0) => {
                array(self.node(&element, nodes)?, length.into())
            }
            // Its lanes are bits.
            Type::Vector { .. } => basic("unsigned"),
            Type::Struct { fields, .. } => {
                let mut members = Vec::new();
                for (index, (field, offset)) in fields.iter().zip(layout.offsets.iter()).enumerate() {
                    let (base, size, offset) = (self.node(field, nodes)?, self.layouts.of(field)?.size * 8, offset * 8);
                    members.push(format!(
                        "!DIDerivedType(tag: DW_TAG_member, name: \"_{index}\", baseType: {base}, size: {size}, offset: {offset})"
                    ));
                }
                let members = members.join(", ");
                format!(
                    "!DICompositeType(tag: DW_TAG_structure_type, name: \"{name}\", size: {size}, elements: !{{{members}}})"
                )
            }
            other if other.is_float() => basic("float"),
            _ => return None,
        })
    }
}

impl Marker<'_> {
    pub(super) fn describe_variables(&mut self, function: &Function) {
        let first = function.statements.iter().find(|it| it.is_code()).filter(|_| self.types.is_some());
        let Some(entry) = first.map(|it| it.range().start()) else { return };
        let cfg = Cfg::new(function);
        let values = || function.locals.iter().filter(|it| it.kind != LocalKind::Block);
        // The slots come before any store to them.
        let stores: Vec<_> =
            values().filter_map(|value| self.describe_variable(function, &cfg, value, entry)).collect();
        stores.into_iter().for_each(|(offset, store)| self.insert(offset, store));
    }

    /// Returns the store that fills the slot, and its place.
    fn describe_variable(
        &mut self,
        function: &Function,
        cfg: &Cfg,
        value: &Local,
        entry: TextSize,
    ) -> Option<(TextSize, String)> {
        let (range, ty) = (function.statements[value.statement].range(), function.type_of(value));
        let place = if value.kind == LocalKind::Param { entry } else { place_after(function, cfg, value)? };
        // An `alloca` of one object shows what it holds.
        let contents = match function.statements[value.statement].opcode() {
            Some(Opcode::Alloca) => self.module.instruction_at(range.start()).filter(|(it, _)| it.operands.is_empty()),
            _ => None,
        };
        let shown = contents.as_ref().map_or(ty, |(alloca, _)| &alloca.stated);
        let node = self.types.as_mut()?.node(shown, &mut self.nodes)?;
        // A debugger would read `3` as a number.
        let name = value.name.text().map_or(format!("_{}", value.name), |text| escape(text.as_bytes()).to_string());
        let number =
            if value.kind == LocalKind::Param { format!("arg: {}, ", value.statement + 1) } else { String::new() };
        let (scope, file, line) = (&self.scope, &self.file, self.line(range.start()));
        let variable = self.nodes.add(&format!(
            "!DILocalVariable(name: \"{name}\", {number}scope: {scope}, file: {file}, line: {line}, type: {node})"
        ));
        let declare = |address: &str| {
            format!("call void @llvm.dbg.declare(metadata {address}, metadata {variable}, metadata !DIExpression())")
        };
        if contents.is_some() {
            self.add(place, range, &declare(&format!("{ty} %{}", value.name)));
            return None;
        }
        let has_typed_pointers = self.module.llvm().is_some_and(|major| major < 15);
        let slot = format!("%ll.value.{}", value.statement);
        let address = if has_typed_pointers { format!("{ty}* {slot}") } else { format!("ptr {slot}") };
        self.insert(entry, format!("{slot} = alloca {ty}\n"));
        self.add(entry, range, &declare(&address));
        // Without a line, the stores of the parameters are part of the prologue, which a breakpoint skips.
        let location = if value.kind == LocalKind::Param { String::new() } else { self.location(range.start()) };
        Some((place, format!("\nstore {ty} %{}, {address}{location}\n", value.name)))
    }
}

/// The first place where an instruction may use a result.
fn place_after(function: &Function, cfg: &Cfg, value: &Local) -> Option<TextSize> {
    let statement = &function.statements[value.statement];
    let block = match statement.opcode()? {
        Opcode::Phi => value.block,
        Opcode::Invoke => {
            let normal = *Cfg::successors(function, value.block).first()?;
            (cfg.predecessors(normal).count() == 1).then_some(normal)?
        }
        Opcode::CallBr => return None,
        // Nothing may stand between a `musttail` call and its `ret`, and the frame is gone by then.
        Opcode::Call if function.statements.get(value.statement + 1)?.opcode() == Some(Opcode::Ret) => return None,
        _ => return Some(statement.range().end()),
    };
    let mut code = function.statements[function.blocks[block].statements.clone()].iter().filter(|it| it.is_code());
    let first = code.find(|it| it.opcode() != Some(Opcode::Phi))?;
    match first.opcode()? {
        Opcode::CatchSwitch => None,
        Opcode::LandingPad | Opcode::CatchPad | Opcode::CleanupPad => Some(first.range().end()),
        _ => Some(first.range().start()),
    }
}
