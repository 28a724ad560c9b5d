//! A `main` that calls any function with scalar arguments, and prints its result.

use std::ffi::OsString;

use ll_analysis::{Snapshot, Type};
use ll_ide::refactor;
use ll_llvm::Llvm;
use ll_syntax::{Keyword, Namespace, Symbol, escape};

use crate::{Error, Result, open};

/// The text with such a `main` at its end, so that every line stays where it is.
pub fn with_main(mut text: String, name: &str, arguments: &[OsString], llvm: &Llvm) -> Result<String> {
    let refusal = |reason: String| Error::Refused(format!("cannot call `{name}`: {reason}"));
    let mut module = open(&text, Some(llvm));
    let mut name = name;
    if let Some(main) = module.definition(&Symbol::named(Namespace::Global, "main")) {
        let edits = refactor::rename(&module, main.name.start(), "main.own").map_err(|it| refusal(it.to_string()))?;
        text = ll_transform::apply(&text, &edits);
        module = open(&text, Some(llvm));
        name = if name == "main" { "main.own" } else { name };
    }
    Ok(text + &main_calling(&module, name, arguments).map_err(refusal)?)
}

fn main_calling(module: &Snapshot, name: &str, arguments: &[OsString]) -> Result<String, String> {
    let function = ll_ide::workbench::function_named(module, name)?;
    let Some((global, Type::Function(ty))) = module.global(&function).map(|it| (it, &it.value_type)) else {
        return Err("its header has an error".to_owned());
    };
    if arguments.len() != ty.params.len() {
        return Err(format!("it takes `{}`; give one argument for each after `--`", ty.param_list()));
    }
    let mut passed = Vec::new();
    for (position, (param, argument)) in (1..).zip(ty.params.iter().zip(arguments)) {
        let word = argument.to_string_lossy();
        let value =
            literal(param, &word).ok_or_else(|| format!("`{word}` is no value of the type {}", param.brief()))?;
        let attributes = global.attributes.iter().filter(|it| it.0 == position && it.1.is_about_passing());
        passed.push(format!("{param} {}{value}", attributes.map(|it| format!("{} ", it.1)).collect::<String>()));
    }
    let result = &ty.result;
    let (symbol, convention) = (Symbol::named(Namespace::Global, name), &global.calling_convention);
    let call =
        format!("call {convention} {result} {}{symbol}({})", ty.param_list().to_string() + " ", passed.join(", "));
    let (format, wide, conversion) = match result {
        Type::Keyword(Keyword::Void) => return Ok(format!("\ndefine i32 @main() {{\n  {call}\n  ret i32 0\n}}\n")),
        Type::Int(1) => ("%lld", "i64", "zext"),
        Type::Int(..64) => ("%lld", "i64", "sext"),
        Type::Int(64) => ("%lld", "i64", "bitcast"),
        Type::Pointer { .. } => ("%#llx", "i64", "ptrtoint"),
        Type::Keyword(Keyword::Double) => ("%.17g", "double", "bitcast"),
        Type::Keyword(Keyword::Float) => ("%.9g", "double", "fpext"),
        other => return Err(format!("a result of the type {} cannot be printed", other.brief())),
    };
    // The module may have a `printf` of its own, with any type.
    let (array, format) =
        (format!("[{} x i8]", format.len() + 2), escape(format!("{format}\n\0").as_bytes()).to_string());
    let pointer = if module.llvm().is_some_and(|major| major < 15) { format!("{array}*") } else { "ptr".to_owned() };
    Ok(format!(
        r#"
@entry.format = private constant {array} c"{format}"
declare i32 @"\01printf"({pointer}, ...)
define i32 @main() {{
  %result = {call}
  %wide = {conversion} {result} %result to {wide}
  call i32 ({pointer}, ...) @"\01printf"({pointer} @entry.format, {wide} %wide)
  ret i32 0
}}
"#
    ))
}

fn literal(ty: &Type, word: &str) -> Option<String> {
    match ty {
        Type::Int(1) if matches!(word, "true" | "false") => Some(word.to_owned()),
        Type::Int(bits @ ..=64) => {
            let value =
                word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| i128::from_str_radix(digits, 16)).ok()?;
            (-(1 << (bits - 1))..1 << bits).contains(&value).then(|| value.to_string())
        }
        Type::Keyword(Keyword::Double) => Some(format!("0x{:016X}", word.parse::<f64>().ok()?.to_bits())),
        Type::Keyword(Keyword::Float) => Some(format!("0x{:016X}", f64::from(word.parse::<f32>().ok()?).to_bits())),
        Type::Pointer { .. } => (word == "null").then(|| word.to_owned()),
        _ => None,
    }
}
