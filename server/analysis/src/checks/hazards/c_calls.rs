//! The C library: its declarations, its strings, and the arguments that C promotes.

use ll_syntax::{Attribute, Keyword, Node, Symbol, Word, ast};

use super::accesses;
use crate::body::{Instruction, SourceMap, Value};
use crate::checks::Checker;
use crate::diagnostic::{Cause, Code, Diagnostic, Edit, Fix, count};
use crate::facts::{Action, Extent, Object, Place, PlacedFact, Places};
use crate::libc::CFunction;
use crate::ty::{FunctionType, Type};

const DOUBLE: Type = Type::Keyword(Keyword::Double);

pub(super) fn string(places: &Places, fact: &PlacedFact) -> Option<Diagnostic> {
    if fact.action == Action::CString { unterminated(places, fact.range, fact.place?) } else { None }
}

pub(super) fn unterminated(places: &Places, range: ll_syntax::TextRange, place: Place) -> Option<Diagnostic> {
    let (Object::Global(global), false) = (place.object, place.bytes()?.contains(&0)) else { return None };
    if place.bytes()?.is_empty() {
        return accesses::outside(places, range, place, Extent::new(Some(1), None));
    }
    let message = format!("{} has no zero byte at its end, so the C library reads past it", places.name(place.object));
    Some(
        places
            .warning(Code::UnterminatedString, range, place.object, message)
            .cause(Cause::Unterminated(Symbol::global(&global.name))),
    )
}

pub(super) fn promotion(checker: &Checker, call: &Instruction, source: &SourceMap) -> Option<Diagnostic> {
    let Type::Function(written) = &call.stated else { return None };
    let Value::Global(name) = call.callee()? else { return None };
    let (fixed, rest) = call.arguments().split_at_checked(written.params.len())?;
    let (argument, promoted) = rest.iter().find_map(|argument| match argument.ty {
        // With an extension it is passed as an `int` is, and with `inreg` it stands for a struct.
        _ if argument.attributes.iter().any(|it| it.is_about_passing()) => None,
        Type::Keyword(Keyword::Float) => Some((argument, DOUBLE)),
        Type::Int(..32) => Some((argument, Type::Int(32))),
        _ => None,
    })?;
    // Clang marks its arguments `noundef`, and passes a struct of one `float` or `char` as that.
    let is_from_c = fixed.iter().flat_map(|it| &it.attributes).any(|it| it.word == Word::Attribute(Attribute::Noundef));
    let is_c_name = name.text().is_some_and(|name| !name.contains('.')) && call.calling_convention().is_none();
    let is_external = checker.imports.global(name)?.is_declaration && checker.imports.has_usual_c();
    if checker.imports.c_function(name).is_none() && (is_from_c || fixed.is_empty() || !is_c_name || !is_external) {
        return None;
    }
    let message = format!(
        "C passes {} to a variadic function as {}, and `@{name}` reads that",
        argument.ty.brief(),
        promoted.brief()
    );
    let range = source[argument.type_span?];
    let retype = matches!(argument.value, Value::Int(_) | Value::Float(_)).then(|| Fix::change_to(range, &promoted));
    Some(Diagnostic::new(Code::UnpromotedArgument, range, message).cause(Cause::WantedType(promoted)).fix(retype))
}

pub(in crate::checks) fn declaration(checker: &mut Checker, item: Node) {
    let warning = ast::Function(item).header().and_then(|header| wrong_shape(checker, header));
    checker.diagnostics.extend(warning);
}

fn wrong_shape(checker: &Checker, header: ast::Header) -> Option<Diagnostic> {
    let name = header.defined_name()?;
    let function =
        CFunction::named(&name.name()).filter(|_| !header.is_definition() && checker.imports.has_usual_c())?;
    let pointer_bits = checker.collector.layouts.as_ref()?.pointer_bits() as u32;
    let params: Vec<_> = header.params().map(|param| checker.imports.lower_child(*param)).collect();
    let (result, is_variadic) = (checker.imports.lower_child(*header), header.is_variadic());
    // Without parameters it is a name only, which each call gives a type.
    if params.is_empty() && (is_variadic || result == Type::VOID)
        || params.contains(&Type::Unknown)
        || result == Type::Unknown
    {
        return None;
    }
    let long_bits = if checker.imports.triple.contains("windows") { 32 } else { pointer_bits };
    let in_c = |letter: u8| match letter {
        b'v' => Type::VOID,
        b'i' | b'c' => Type::Int(32),
        b'l' => Type::Int(long_bits),
        b'z' => Type::Int(pointer_bits),
        b'f' => Type::Keyword(Keyword::Float),
        b'd' => DOUBLE,
        _ => Type::pointer(0),
    };
    // An integer or a pointer goes in the low bits of a register, so the receiver may take fewer than it is given.
    let bits = |ty: &Type| if ty.is_pointer() { Some(pointer_bits) } else { ty.scalar_bits().filter(|_| ty.is_int()) };
    let arrives = |sent: &Type, taken: &Type| {
        sent == taken || bits(sent).zip(bits(taken)).is_some_and(|(sent, taken)| sent >= taken)
    };
    let wanted = FunctionType {
        result: in_c(function.result),
        params: function.params.iter().map(|&it| in_c(it)).collect(),
        is_variadic: function.is_variadic,
    };
    let is_wrong = |index: &usize| {
        !arrives(
            &params[*index],
            &if function.params[*index] == b'c' { Type::Int(8) } else { wanted.params[*index].clone() },
        )
    };
    // Half of a pointer is no use.
    let is_result_whole =
        arrives(&wanted.result, &result) && (!wanted.result.is_pointer() || arrives(&result, &wanted.result));
    let reason = if function.is_variadic && !is_variadic {
        "it is variadic".to_owned()
    } else if params.len() < wanted.params.len() || (params.len() > wanted.params.len() && !is_variadic) {
        format!("it takes {}, not {}", count(wanted.params.len(), "argument"), params.len())
    } else if let Some(index) = (0..wanted.params.len()).find(is_wrong) {
        format!("argument {} is {}, not {}", index + 1, wanted.params[index].brief(), params[index].brief())
    } else if result != Type::VOID && wanted.result != Type::VOID && !is_result_whole {
        format!("it returns {}, not {}", wanted.result.brief(), result.brief())
    } else {
        return None;
    };
    let right = format!("{} {}{}", wanted.result, name.text(), wanted.param_list());
    let range = header.ty()?.range().cover(header.node(ll_syntax::Kind::ParamList)?.range());
    let warning = Diagnostic::new(
        Code::LibcDeclaration,
        name.range(),
        format!("this is not the C library's `{}`: {reason}", function.name),
    );
    Some(
        warning
            .note(format!("it is `declare {right}`"))
            .fix(Fix::new(format!("Declare `{right}`"), [Edit::Replace(range, right)])),
    )
}
