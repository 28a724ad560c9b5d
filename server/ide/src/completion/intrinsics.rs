//! The intrinsics of the loaded LLVM, each with the declaration that a call needs.

use ll_analysis::{Edit, Snapshot, Type};
use ll_syntax::{Kind, TextRange, TextSize, ast};

use super::names::call_template;
use super::place::Place;
use super::{Completion, CompletionKind, Completions, closeness};

/// LLVM is asked about each that is listed.
const MAX_INTRINSICS: usize = 24;

/// The parameters that overloaded intrinsics commonly have, where `T` is the result or its first field.
const COMMON_PARAMS: &[&str] = &["T, T", "T, i1", "T", "T, T, T", "T, i32", "", "i32", "ptr", "double", "<4 x T>"];
const COMMON_VOID_PARAMS: &[&str] =
    &["ptr, ptr, i64, i1", "ptr, i8, i64, i1", "ptr", "i64, ptr", "ptr, ptr", "ptr, i32, i32, i32"];

/// A call whose callee is being typed.
#[derive(Debug)]
pub struct IntrinsicCall {
    typed: String,
    result: Type,
    /// The types of the arguments, if those are written already.
    arguments: Option<String>,
    end_of_caller: TextSize,
    /// Set if the caller lacks its closing brace, so that no declaration can follow it.
    start_of_caller: Option<TextSize>,
}

impl IntrinsicCall {
    pub(super) fn at(place: &Place) -> Option<IntrinsicCall> {
        let caller = place.function?;
        if !place.allows('@') || !place.slot.as_ref()?.is_callee {
            return None;
        }
        let rest = TextRange::new(
            place.word_range.end(),
            crate::line_range(place.snapshot.text(), place.word_range.end()).end(),
        );
        let rest = crate::text::start_of(place.snapshot, rest, 4 << 10);
        let rest = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "._".contains(c));
        let (result, arguments) = place.trial(&format!("@f{rest}"), |it| {
            let call = ast::Operation::cast(it.owner()?)?;
            let types = |list: ll_syntax::Node| {
                list.operands().filter_map(|it| Some(it.ty()?.0.to_string())).collect::<Vec<_>>()
            };
            Some((place.imports().lower_child(*call), call.arguments().map(|list| types(list).join(", "))))
        })?;
        let result = if let Type::Function(function) = result { function.result.clone() } else { result };
        let is_closed = place.snapshot.text().byte(usize::from(caller.range.end()) - 1) == b'}';
        let start_of_caller = (!is_closed).then(|| caller.range.start());
        let (typed, end_of_caller) = (place.typed().to_owned(), caller.range.end());
        Some(IntrinsicCall { typed, result, arguments, end_of_caller, start_of_caller })
    }

    /// The best matches among all the intrinsics, and whether there are more.
    pub fn choose<'a>(&self, all: impl FnOnce() -> &'a [String]) -> (Vec<&'a str>, bool) {
        // Until `llvm.` is typed, the module's own functions are far more likely.
        let least = if self.typed.starts_with("llvm.") { 2 } else { 0 };
        let stem = self.typed.strip_prefix("llvm.").unwrap_or(&self.typed);
        let is_wanted = self.typed.starts_with("llvm") || stem.len() >= 3;
        let score = |name: &'a String| {
            let own = name.strip_prefix("llvm.")?;
            // Past an overloaded name come its types.
            let is_past = stem.strip_prefix(own).is_some_and(|rest| rest.starts_with('.'));
            let score =
                if is_past || self.typed == "llvm" { 0 } else { closeness(stem, own).filter(|&it| it <= least)? };
            Some((score, own.matches('.').count(), name.len(), name.as_str()))
        };
        let mut found: Vec<_> = is_wanted.then(all).into_iter().flatten().filter_map(score).collect();
        found.sort_unstable();
        (found.iter().take(MAX_INTRINSICS).map(|it| it.3).collect(), found.len() > MAX_INTRINSICS || !is_wanted)
    }

    /// LLVM's declaration of an intrinsic. `ask` gives what LLVM makes of ours, which only an overloaded one needs.
    pub fn declare(&self, name: &str, ask: impl Fn(String) -> Option<String>) -> Option<String> {
        // LLVM adds the types to the name only if they fit.
        let fits = |declaration: &String| declaration.contains(&format!("@{name}."));
        ask(String::new()).or_else(|| self.guesses(name).into_iter().filter_map(&ask).find(fits))
    }

    /// The likeliest first.
    fn guesses(&self, name: &str) -> Vec<String> {
        let first = if let Type::Struct { fields, .. } = &self.result { fields.first() } else { None };
        let operand = first.unwrap_or(&self.result).to_string();
        let common = if self.result == Type::VOID { COMMON_VOID_PARAMS } else { COMMON_PARAMS };
        let lists = self.arguments.iter().cloned().chain(common.iter().map(|list| list.replace('T', &operand)));
        lists.map(|list| format!("declare {} @{name}({list})", self.result)).collect()
    }

    /// An item for an intrinsic, which LLVM declares like this if one of the guesses has fitted.
    fn item(&self, snapshot: &Snapshot, name: &str, declaration: Option<&str>) -> Option<Completion> {
        let Some(declaration) = declaration else {
            return Some(Completion::new(format!("@{name}"), CompletionKind::Function, 4));
        };
        let tree = ll_syntax::parse(declaration);
        let header = ast::Header::cast(tree.root().nodes().next()?.node(Kind::Header)?)?;
        let symbol = header.defined_name()?.symbol().filter(|symbol| snapshot.definition(symbol).is_none())?;
        let edit = match self.start_of_caller {
            Some(start) => Edit::insert(start, format!("{declaration}\n\n")),
            None => Edit::insert(self.end_of_caller, format!("\n\n{declaration}")),
        };
        let params = header.params().filter_map(|param| Some(param.ty()?.0));
        let template = self.arguments.is_none().then(|| call_template(&symbol.to_string(), params));
        let item = Completion::new(symbol.to_string(), CompletionKind::Function, 4).detail(declaration);
        Some(Completion { template, other_edits: crate::text_edits(snapshot, &[edit]), ..item })
    }
}

impl Completions {
    /// Adds the chosen intrinsics after the names that start with what is typed.
    pub fn add_intrinsics(&mut self, snapshot: &Snapshot, chosen: &[(&str, Option<String>)], has_more: bool) {
        let Some(call) = &self.intrinsic_call else { return };
        let items = chosen.iter().filter_map(|(name, declaration)| call.item(snapshot, name, declaration.as_deref()));
        let at =
            self.items.iter().position(|it| closeness(&call.typed, &it.label) == Some(2)).unwrap_or(self.items.len());
        self.items.splice(at..at, items);
        self.is_incomplete |= has_more;
    }
}
