//! The places where LLVM once read a type from a pointer, and now needs it written.

use ll_analysis::{Edit, Imports, Instruction, Snapshot, SourceMap, Type, Value};
use ll_syntax::{Attribute, Kind, Name, Node, Shape, TextRange, Word, ast};
use rustc_hash::FxHashMap;

use super::opaque;

const TYPED_ATTRIBUTES: [Attribute; 5] =
    [Attribute::Byval, Attribute::Sret, Attribute::Inalloca, Attribute::Preallocated, Attribute::Byref];

/// The intrinsics that need `elementtype`, and on which argument.
const ELEMENT_TYPES: &[(&str, usize)] = &[
    ("llvm.preserve.array.access.index", 0),
    ("llvm.preserve.struct.access.index", 0),
    ("llvm.aarch64.ldxr", 0),
    ("llvm.aarch64.ldaxr", 0),
    ("llvm.aarch64.stxr", 1),
    ("llvm.aarch64.stlxr", 1),
    ("llvm.arm.ldrex", 0),
    ("llvm.arm.ldaex", 0),
    ("llvm.arm.strex", 1),
    ("llvm.arm.stlex", 1),
    ("llvm.experimental.gc.statepoint", 2),
];

/// `call void ()* %f()` calls a `void ()` in LLVM 3.6, and returns a pointer to one since. Only the callee can tell.
pub(in crate::fixes) struct TwoReadings;

pub(in crate::fixes) struct NeededTypes<'a> {
    snapshot: &'a Snapshot,
    /// The range of the last function that was asked about, and the types of its locals.
    locals: Option<(TextRange, FxHashMap<Name, Type>)>,
}

impl<'a> NeededTypes<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        NeededTypes { snapshot, locals: None }
    }

    /// The edits that write the types which an item, a header or an instruction needs.
    pub fn in_statement(&mut self, statement: Node) -> Result<Vec<Edit>, TwoReadings> {
        let imports = self.snapshot.imports_at(statement.range().start());
        let mut nodes = vec![statement];
        statement.walk(&mut |element| {
            nodes.extend(element.node());
            true
        });
        let mut edits = Vec::new();
        for node in nodes {
            match node.kind() {
                Kind::Param | Kind::Operand => edits.extend(attribute_types(node, imports)),
                Kind::GlobalDef => edits.extend(alias_type(ast::GlobalDef(node), self.snapshot)),
                Kind::Instruction | Kind::ConstantExpr => {
                    let Some((instruction, source)) = self.snapshot.lower(node) else { continue };
                    match instruction.opcode.shape() {
                        Shape::Load | Shape::GetElementPtr => edits.extend(accessed_type(&instruction, &source)),
                        Shape::Call => {
                            edits.extend(self.callee_type(&instruction, &source, imports)?);
                            edits.extend(element_types(&instruction, &source));
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        Ok(edits)
    }

    /// `call i32 (i8*, ...)* @printf(…)`
    fn callee_type(
        &mut self,
        call: &Instruction,
        source: &SourceMap,
        imports: &Imports,
    ) -> Result<Option<Edit>, TwoReadings> {
        let pointed_to = pointee(&call.stated).map(|ty| imports.resolve(ty));
        let (Some(Type::Function(function)), Some(range)) = (&pointed_to, call.stated_span.map(|span| source[span]))
        else {
            return Ok(None);
        };
        let arguments = call.arguments().len();
        if arguments < function.params.len() || (arguments > function.params.len() && !function.is_variadic) {
            return Ok(None);
        }
        let callee = match call.callee() {
            Some(Value::Global(name)) => imports.global(name).map(|global| global.value_type.clone()),
            Some(Value::Local(name)) => match self.type_of(name, range) {
                Some(Type::Pointer { pointee: None, .. }) => return Ok(None),
                ty => ty.as_ref().and_then(pointee).cloned(),
            },
            Some(Value::Expression(cast)) => pointee(&cast.result).cloned(),
            _ => return Ok(None),
        };
        let Some(Type::Function(callee)) = callee.map(|ty| imports.resolve(&ty)) else { return Err(TwoReadings) };
        if callee.result == call.stated {
            Ok(None)
        } else if callee == *function {
            Ok(Some(Edit::Replace(range, opaque(&Type::Function(callee)).to_string())))
        } else if callee.result.is_pointer() && !function.result.is_pointer() {
            Ok(None)
        } else {
            Err(TwoReadings)
        }
    }

    fn type_of(&mut self, local: &Name, used: TextRange) -> Option<Type> {
        if !self.locals.as_ref().is_some_and(|(function, _)| function.contains_range(used)) {
            let item = self.snapshot.item_at(used.start())?;
            let types = self.snapshot.with_function(&item, |function| {
                function.locals.iter().map(|it| (it.name.clone(), function.type_of(it).clone())).collect()
            })?;
            self.locals = Some((item.range, types));
        }
        self.locals.as_ref()?.1.get(local).cloned()
    }
}

fn pointee(ty: &Type) -> Option<&Type> {
    if let Type::Pointer { pointee, .. } = ty { pointee.as_deref() } else { None }
}

/// `%T* byval`
fn attribute_types(node: Node, imports: &Imports) -> Vec<Edit> {
    let mut edits = Vec::new();
    for attribute in node.attributes().filter(|it| it.token(Kind::LParen).is_none()) {
        if TYPED_ATTRIBUTES.iter().any(|&typed| attribute.word() == Word::Attribute(typed))
            && let Some(ty) = pointee(&imports.lower_child(node))
        {
            edits.push(Edit::insert(attribute.range().end(), format!("({})", opaque(ty))));
        }
    }
    edits
}

/// `@a = alias i32* @g`
fn alias_type(alias: ast::GlobalDef, snapshot: &Snapshot) -> Option<Edit> {
    use ll_syntax::Keyword::{Alias, Ifunc};
    let aliasee = alias.value()?;
    let has_two_types = alias.token(Kind::Comma).is_some_and(|comma| comma.range().end() <= aliasee.range().start());
    if !matches!(alias.keyword()?, Alias | Ifunc) || has_two_types {
        return None;
    }
    let (start, ty) = match alias.ty() {
        Some(ty) => (ty.range().start(), snapshot.imports_at(ty.range().start()).lower(ty)),
        None => (aliasee.range().start(), snapshot.lower(aliasee.value()?.node()?)?.0.result),
    };
    Some(Edit::insert(start, format!("{}, ", opaque(pointee(&ty)?))))
}

/// `load i32* %p` and `getelementptr i32* %p, …`
fn accessed_type(operation: &Instruction, source: &SourceMap) -> Option<Edit> {
    let pointer = operation.operands.first()?;
    if operation.stated_span.is_some() {
        return None;
    }
    Some(Edit::insert(source[pointer.type_span?].start(), format!("{}, ", opaque(pointee(&pointer.ty)?))))
}

/// For the arguments that inline assembly or an intrinsic reads or writes through.
fn element_types(call: &Instruction, source: &SourceMap) -> Vec<Edit> {
    let indices = match call.callee() {
        Some(Value::InlineAsm(assembly)) => indirect_arguments(&assembly.constraints),
        Some(Value::Global(name)) => {
            let is_of = |family: &str| {
                name.text()
                    .and_then(|it| it.strip_prefix(family))
                    .is_some_and(|it| it.is_empty() || it.starts_with('.'))
            };
            ELEMENT_TYPES.iter().filter(|(family, _)| is_of(family)).map(|(_, index)| *index).collect()
        }
        _ => return Vec::new(),
    };
    let with_type = |index: usize| {
        let argument = call.arguments().get(index)?;
        if argument.attributes.iter().any(|it| it.word == Word::Attribute(Attribute::Elementtype)) {
            return None;
        }
        Some(Edit::insert(
            source[argument.type_span?].end(),
            format!(" elementtype({})", opaque(pointee(&argument.ty)?)),
        ))
    };
    indices.into_iter().filter_map(with_type).collect()
}

/// The indices of the arguments whose constraints have `*`. A direct output, a clobber and a label take no argument.
fn indirect_arguments(constraints: &str) -> Vec<usize> {
    let is_indirect = |constraint: &str| constraint.trim_start_matches('=').starts_with('*');
    let arguments = constraints.split(',').filter(|it| is_indirect(it) || !it.starts_with(['=', '~', '!']));
    arguments.enumerate().filter(|(_, constraint)| is_indirect(constraint)).map(|(index, _)| index).collect()
}
