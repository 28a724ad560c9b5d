//! Declares a missing function from a call to it.

use ll_analysis::{Code, Diagnostic, Document, Edit, Fix, Options, Snapshot, Type, Value};
use ll_syntax::{Symbol, TextRange, TextSize};

/// A call to a function that has no declaration, or what stands for one when LLVM is asked about an intrinsic.
#[derive(Debug, PartialEq, Eq)]
pub struct Call {
    pub callee: Symbol,
    /// The `declare` that the call implies.
    pub declaration: String,
    /// The named types in it, as definitions.
    pub types: String,
    callee_range: TextRange,
    end_of_caller: TextSize,
}

impl Call {
    fn at(snapshot: &Snapshot, offset: TextSize) -> Option<Call> {
        let (call, source) = snapshot.instruction_at(offset)?;
        let Value::Global(name) = call.callee()? else { return None };
        let (callee, callee_range) = (Symbol::global(name), source[call.operands[0].value_span]);
        if call.is_broken || !callee_range.contains_inclusive(offset) || snapshot.definition(&callee).is_some() {
            return None;
        }
        let ty = call.callee_type();
        if std::iter::once(&ty.result).chain(&ty.params).any(|ty| *ty == Type::Unknown) {
            return None;
        }
        let types = Type::Function(ty.clone()).named_types();
        Some(Call {
            declaration: call.declaration(&callee),
            types: types.iter().map(|name| format!("%{name} = type opaque\n")).collect(),
            callee,
            callee_range,
            end_of_caller: snapshot.item_at(offset)?.range.end(),
        })
    }

    /// From the intrinsic's declaration, or else from the call at `offset`.
    pub(crate) fn of_intrinsic(snapshot: &Snapshot, callee: &Symbol, offset: TextSize) -> Option<Call> {
        let Some(item) = snapshot.definition(callee) else { return Call::at(snapshot, offset) };
        let Type::Function(ty) = &snapshot.global(&item)?.value_type else { return None };
        let declaration = format!("declare {} {callee}{}", ty.result, ty.param_list());
        let (callee_range, end_of_caller) = (item.name, item.range.end());
        Some(Call { callee: callee.clone(), declaration, types: String::new(), callee_range, end_of_caller })
    }

    /// Adds `declaration`, and calls the function by the name that it has there.
    pub fn declare(&self, snapshot: &Snapshot, declaration: &str) -> Option<Fix> {
        let (declared, ty) = name_and_type(declaration)?;
        // LLVM gives an intrinsic's true declaration, also for a call with other arguments.
        if !ty.agrees_with(&name_and_type(&self.declaration)?.1) {
            return None;
        }
        let rename = (declared != self.callee).then(|| Edit::Replace(self.callee_range, declared.to_string()));
        if snapshot.definition(&declared).is_some() {
            return Some(Fix::new(format!("Change to `{declared}`"), rename));
        }
        let add = Edit::insert(self.end_of_caller, format!("\n\n{declaration}"));
        Some(Fix::new(format!("Add `{declaration}`"), rename.into_iter().chain([add])))
    }
}

fn name_and_type(declaration: &str) -> Option<(Symbol, Type)> {
    let document = Document::new(declaration, Options::default());
    let item = document.items_in(document.range()).next()?;
    Some((document.symbol_of(&item)?, document.global(&item)?.value_type.clone()))
}

pub(super) fn fix(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    if diagnostic.code != Code::UndefinedGlobal {
        return None;
    }
    let call = Call::at(snapshot, diagnostic.range.start())?;
    // Only LLVM knows an intrinsic's declaration.
    if call.callee.is_intrinsic() { None } else { call.declare(snapshot, &call.declaration) }
}

pub fn undeclared_intrinsic_at(snapshot: &Snapshot, offset: TextSize) -> Option<Call> {
    Call::at(snapshot, offset).filter(|call| call.callee.is_intrinsic())
}
