//! The types that a line may have left out, from what is known of the names in it.

use ll_analysis::{PlacedItem, Snapshot, Type};
use ll_syntax::{Class, Kind, Name, Opcode, Symbol, TextRange, Word};
use rustc_hash::FxHashMap;

const MAX_TYPES: usize = 6;

#[derive(Default)]
pub(super) struct LikelyTypes {
    /// By the name as it is written.
    of_values: FxHashMap<String, Type>,
    of_callees: FxHashMap<String, Type>,
    /// For a place without a name, the likeliest first.
    others: Vec<Type>,
}

impl LikelyTypes {
    pub fn new(module: &Snapshot, item: &PlacedItem, statement: TextRange) -> LikelyTypes {
        let (mut types, text) = (LikelyTypes::default(), module.slice(statement));
        let words =
            |kind| ll_syntax::tokens(&text).filter(move |token| token.kind == kind).map(|token| token.text(&text));
        let imports = module.imports_at(statement.start());
        module.with_function(item, |function| {
            for word in words(Kind::Local) {
                let name = Name::from_token(word);
                let Some(local) = function.resolve(&name) else { continue };
                let mut ty = function.type_of(local).clone();
                let start = function.focus(local).start();
                // What this line defines has only the types that its users expect.
                if statement.contains(start) {
                    ty = function.uses().find(|(_, used)| used.name == name).map_or(ty, |(_, used)| used.ty.clone());
                } else if let Some((definition, _)) =
                    module.instruction_at(start).filter(|(it, _)| it.opcode == Opcode::Alloca)
                {
                    types.others.push(definition.stated);
                }
                types.others.push(ty.clone());
                types.of_values.insert(word.to_owned(), ty);
            }
        });
        for word in words(Kind::Global) {
            let symbol = Symbol::global(&Name::from_token(word));
            let Some(global) = module.definition(&symbol).and_then(|it| module.global(&it)) else { continue };
            types.of_values.insert(word.to_owned(), imports.resolve(&global.pointer_type));
            if let Type::Function(function) = &global.value_type {
                let written = if function.is_variadic { &global.value_type } else { &function.result };
                types.of_callees.insert(word.to_owned(), written.clone());
                types.others.splice(0..0, function.params.iter().cloned());
            } else {
                types.others.insert(0, global.value_type.clone());
            }
        }
        if let Some(Type::Function(function)) =
            module.global(item).map(|it| &it.value_type).filter(|_| text.starts_with("ret"))
        {
            types.others.insert(0, function.result.clone());
        }
        // A header that lacks its result has it in each `ret`.
        if text.starts_with("define") {
            let (instructions, _) = module.instructions_in(item.range);
            let returned = instructions.into_iter().find(|it| it.opcode == Opcode::Ret);
            types
                .others
                .splice(0..0, returned.map(|it| it.operands.first().map_or(Type::VOID, |value| value.ty.clone())));
        }
        // The struct that a `getelementptr` indexes is most often one that the function has indexed before.
        if text.contains("getelementptr") {
            let (earlier, _) = module.instructions_in(TextRange::new(item.range.start(), statement.start()));
            let indexed = earlier.into_iter().rev().filter(|it| it.opcode == Opcode::GetElementPtr);
            types.others.extend(indexed.map(|it| it.stated).take(MAX_TYPES));
        }
        types.others.extend([Type::Int(32), Type::Int(64), Type::pointer(0), Type::Int(8), Type::VOID]);
        for ty in std::mem::take(&mut types.others) {
            if !matches!(ty, Type::Unknown | Type::LABEL) && !types.others.contains(&ty) {
                types.others.push(ty);
            }
        }
        types
    }

    pub fn anywhere(&self) -> impl Iterator<Item = &Type> {
        self.others.iter().take(MAX_TYPES)
    }

    /// The types that may stand before a token.
    pub fn before(&self, kind: Kind, text: &str, is_callee: bool) -> Vec<Type> {
        let known = if is_callee { self.of_callees.get(text) } else { self.of_values.get(text) };
        let those = |fits: fn(&Type) -> bool| {
            self.others.iter().filter(|ty| fits(ty)).take(MAX_TYPES).cloned().collect::<Vec<_>>()
        };
        match (kind, text) {
            _ if let Some(ty) = known.filter(|ty| **ty != Type::Unknown) => vec![ty.clone()],
            (Kind::Local | Kind::Global, _) => those(|_| true),
            (Kind::Int, _) => those(Type::is_int),
            (Kind::Float, _) => [those(Type::is_float), vec![Type::Keyword(ll_syntax::Keyword::Double)]].concat(),
            (Kind::Word, "true" | "false") => vec![Type::BOOL],
            (Kind::Word, "null" | "getelementptr" | "inttoptr") => vec![Type::pointer(0)],
            (Kind::Word, _) if Word::of(text).class() == Some(Class::Constant) => those(|ty| *ty != Type::VOID),
            // The attributes of an argument or a parameter come after its type.
            (Kind::Word, _) if matches!(Word::of(text), Word::Attribute(_)) => those(|ty| *ty != Type::VOID),
            _ => Vec::new(),
        }
    }
}
