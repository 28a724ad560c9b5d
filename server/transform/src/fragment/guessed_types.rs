//! Bodies for the types that a fragment lacks. Each has the fields that its uses reach, so the module is valid, but
//! sizes and offsets are right only by chance.

use std::collections::BTreeMap;

use ll_analysis::{AggregateKind, Imports, Operand, Type};
use ll_syntax::{Name, Symbol};

/// For a field of which nothing is known.
const FILLER: Type = Type::Int(64);
const MAX_FIELDS: u64 = 1 << 16;

/// One level into an aggregate.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Field(u64),
    Element,
}

#[derive(Clone)]
pub(super) enum Hint {
    /// A value of that part has this type.
    Exactly(Type),
    /// Memory there is read or written with this type, which may be that of its first field.
    Perhaps(Type),
}

#[derive(Default)]
struct Guess {
    hint: Option<Hint>,
    fields: BTreeMap<u64, Guess>,
    is_array: bool,
}

pub(super) struct GuessedTypes(BTreeMap<Name, Guess>);

impl Step {
    /// Only a constant `i32` can choose a field.
    pub fn of(index: &Operand) -> Step {
        index.value.index().filter(|_| *index.ty.scalar() == Type::Int(32)).map_or(Step::Element, Step::Field)
    }

    fn index(self) -> u64 {
        if let Step::Field(index @ ..MAX_FIELDS) = self { index } else { 0 }
    }
}

impl GuessedTypes {
    pub fn new(missing: &[Symbol]) -> GuessedTypes {
        GuessedTypes(missing.iter().map(|it| (it.name.clone(), Guess::default())).collect())
    }

    /// Records that `steps` lead into `ty`, and what is found there.
    pub fn add(&mut self, ty: &Type, mut steps: &[Step], hint: Option<Hint>, imports: &Imports) {
        let mut ty = ty.clone();
        while let Some((step, rest)) = steps.split_first() {
            let missing = if let Type::Named(name) = &ty { self.0.get_mut(name) } else { None };
            if let Some(guess) = missing {
                let Some(known) = guess.add(&mut steps, hint.clone()) else { return };
                ty = known;
            } else {
                let Some(element) = imports.element(&ty, Some(step.index())) else { return };
                (ty, steps) = (element, rest);
            }
        }
    }

    pub fn add_constant(&mut self, ty: &Type, kind: AggregateKind, elements: &[Operand]) {
        if let Type::Named(name) = ty
            && let Some(guess) = self.0.get_mut(name)
        {
            let fields = elements.iter().map(|it| it.ty.clone()).collect();
            guess.hint = Some(Hint::Exactly(Type::Struct { is_packed: kind == AggregateKind::PackedStruct, fields }));
        }
    }

    pub fn definitions(&self) -> String {
        let definition = |(name, guess): (&Name, &Guess)| {
            let body = match guess.to_type() {
                FILLER => Type::Struct { is_packed: false, fields: [FILLER].into() },
                body => body,
            };
            format!("%{name} = type {body} ; guessed from its uses\n")
        };
        self.0.iter().map(definition).collect()
    }
}

impl Guess {
    /// Takes steps until a part's type is known, and returns that type.
    fn add(&mut self, steps: &mut &[Step], hint: Option<Hint>) -> Option<Type> {
        if let Some(Hint::Exactly(known)) = &self.hint {
            return Some(known.clone());
        }
        let Some((step, rest)) = steps.split_first() else {
            self.hint = hint.or(self.hint.take());
            return None;
        };
        *steps = rest;
        self.is_array |= matches!(step, Step::Element);
        self.fields.entry(step.index()).or_default().add(steps, hint)
    }

    fn to_type(&self) -> Type {
        match (&self.hint, self.fields.last_key_value()) {
            (Some(Hint::Exactly(ty)), _) | (Some(Hint::Perhaps(ty)), None) if *ty != Type::Unknown => ty.clone(),
            (_, None) => FILLER,
            (_, Some((last, element))) if self.is_array => {
                Type::Array { length: last + 1, element: element.to_type().into() }
            }
            (_, Some((last, _))) => {
                let fields = (0..=*last).map(|index| self.fields.get(&index).map_or(FILLER, Guess::to_type));
                Type::Struct { is_packed: false, fields: fields.collect() }
            }
        }
    }
}
