//! Attributes of arguments that a call and its callee do not agree on.

use ll_syntax::{Attribute, Keyword, Symbol, Word};

use crate::body::{Instruction, SourceMap, Value};
use crate::checks::Checker;
use crate::diagnostic::{Cause, Code, Diagnostic, Edit, Fix};
use crate::signature::{GlobalKind, GlobalSignature};
use crate::ty::Type;

/// A function that is called by its name, and with as many arguments as it has parameters.
fn callee<'a>(checker: &Checker<'a>, call: &Instruction) -> Option<(Symbol, &'a GlobalSignature, usize)> {
    let Value::Global(name) = call.callee()? else { return None };
    let global = checker.imports.global(name).filter(|it| it.kind == GlobalKind::Function)?;
    let Type::Function(ty) = &global.value_type else { return None };
    let given = call.arguments().len();
    (given == ty.params.len() || (given > ty.params.len() && ty.is_variadic))
        .then(|| (Symbol::global(name), global, ty.params.len()))
}

pub(super) fn check(checker: &Checker, call: &Instruction, source: &SourceMap) -> Option<Diagnostic> {
    let (symbol, callee, params) = callee(checker, call).filter(|(symbol, ..)| !symbol.is_intrinsic())?;
    let subject = |position| if position == 0 { "the result".to_owned() } else { format!("argument {position}") };
    let warn = |range, message: String| {
        let warning =
            Diagnostic::new(Code::PassingMismatch, range, message).related_symbol(symbol.clone(), "the callee");
        warning.note("it changes how the value is passed, so both sides must have it")
    };
    let arguments = call.arguments()[..params].iter().map(|it| (&it.attributes, it.type_span));
    for (position, (written, type_span)) in
        (0..).zip(std::iter::once((&call.attributes, call.stated_span)).chain(arguments))
    {
        let declared = || {
            callee.attributes.iter().filter(move |(at, it)| *at == position && it.is_about_passing()).map(|(_, it)| *it)
        };
        // A caller that does not ask for an extended result does without it.
        let is_needed = |it: &Attribute| position > 0 || *it == Attribute::Inreg;
        if let Some(missing) =
            declared().filter(is_needed).find(|it| written.iter().all(|own| own.word != Word::Attribute(*it)))
        {
            let message = format!("`{symbol}` has `{missing}` on {}, but this call does not", subject(position));
            return Some(warn(source[type_span?], message).cause(Cause::MissingAttribute(position, missing)));
        }
        if let Some(extra) =
            written.iter().find(|own| own.is_about_passing() && declared().all(|it| own.word != Word::Attribute(it)))
        {
            let message = format!("this call has `{}` on {}, but `{symbol}` does not", extra.text, subject(position));
            return Some(
                warn(source[extra.span], message)
                    .fix(Fix::new(format!("Remove `{}`", extra.text), [Edit::Delete(source[extra.span])])),
            );
        }
    }
    None
}

pub(super) fn null_argument(checker: &Checker, call: &Instruction, source: &SourceMap) -> Option<Diagnostic> {
    let mut nulls = (1..).zip(call.arguments()).filter(|(_, it)| matches!(it.value, Value::Keyword(Keyword::Null)));
    let (position, argument) = nulls.find(|(position, argument)| {
        let at_call = |wanted| argument.attributes.iter().any(|it| it.word == Word::Attribute(wanted));
        let at_callee =
            |wanted| callee(checker, call).is_some_and(|(_, it, _)| it.attributes.contains(&(*position, wanted)));
        match at_call(Attribute::Nonnull) {
            // Mere poison, spelt out, is how LDC passes what the callee does not read.
            true => at_call(Attribute::Noundef) || at_callee(Attribute::Noundef),
            false => at_callee(Attribute::Nonnull),
        }
    })?;
    let message = format!("argument {position} is `nonnull`, so this `null` becomes poison");
    Some(Diagnostic::new(Code::ContradictedAttribute, source[argument.value_span], message))
}
