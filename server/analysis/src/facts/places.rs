//! Joins the facts of a function's parts, and follows each pointer to the object that it is certain to point into.

use ll_syntax::TextRange;

use super::{Action, Base, Extent, Facts, GlobalObject, Pointer};
use crate::diagnostic::{Code, Diagnostic};
use crate::function::{Function, LocalKind};
use crate::signature::GlobalKind;

#[derive(Clone, Copy)]
pub(crate) enum Object<'a> {
    /// Each with the index of the statement that defines it.
    Slot {
        statement: usize,
        extent: Extent,
        is_scalar: bool,
    },
    Heap {
        statement: usize,
        extent: Extent,
    },
    Param {
        statement: usize,
    },
    Global(&'a GlobalObject),
    Null,
}

#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub object: Object<'a>,
    pub offset: Option<i32>,
}

pub(crate) struct PlacedFact<'a> {
    pub statement: usize,
    pub action: Action,
    /// That of the pointer.
    pub range: TextRange,
    pub place: Option<Place<'a>>,
    pub part: &'a Facts,
}

pub(crate) struct Places<'a> {
    pub function: &'a Function<'a>,
    /// Those of the first part, which has the header.
    pub header: &'a Facts,
    /// In the order of the text. An access through an unknown pointer is left out.
    pub facts: Vec<PlacedFact<'a>>,
    /// Where each statement's result points, as an index in `places`.
    results: Vec<Option<std::num::NonZeroU32>>,
    places: Vec<Place<'a>>,
}

impl<'a> Places<'a> {
    pub fn new(function: &'a Function<'a>) -> Option<Places<'a>> {
        let header = function.parts.first()?.1.facts.as_deref()?;
        let mut places = Places {
            function,
            header,
            facts: Vec::new(),
            results: vec![None; function.statements.len()],
            places: Vec::new(),
        };
        for (statement, _) in header.params.iter().enumerate().filter(|(_, param)| !param.is_copy) {
            places.define(statement, Place { object: Object::Param { statement }, offset: Some(0) });
        }
        let mut first = 0;
        for &(shift, part) in &function.parts {
            let facts = part.facts.as_deref()?;
            for fact in &facts.list {
                let statement = first + fact.statement as usize;
                let place = places.find(statement, fact.pointer, facts);
                let start = |object| Place { object, offset: Some(0) };
                match (fact.action, place) {
                    (Action::Alloca { extent, is_scalar }, _) => {
                        places.define(statement, start(Object::Slot { statement, extent, is_scalar }))
                    }
                    (Action::Malloc(extent), _) => places.define(statement, start(Object::Heap { statement, extent })),
                    (Action::Offset(more), Some(place)) => {
                        places.define(statement, place.moved(more));
                        continue;
                    }
                    (Action::Offset(_) | Action::Read(_) | Action::Write(_), None) => continue,
                    _ => {}
                }
                places.facts.push(PlacedFact {
                    statement,
                    action: fact.action,
                    range: fact.pointer.range + shift,
                    place,
                    part: facts,
                });
            }
            first += part.statements().len();
        }
        Some(places)
    }

    fn define(&mut self, statement: usize, place: Place<'a>) {
        self.places.push(place);
        self.results[statement] = (self.places.len() as u32).try_into().ok();
    }

    pub fn result_of(&self, statement: usize) -> Option<Place<'a>> {
        Some(self.places[self.results[statement]?.get() as usize - 1])
    }

    #[inline]
    pub fn of_local(&self, name: &ll_syntax::Name) -> Option<Place<'a>> {
        let local = self.function.resolve(name).filter(|it| it.kind != LocalKind::Block && !it.is_ambiguous)?;
        self.result_of(local.statement)
    }

    /// `part` has the statement.
    #[inline]
    pub fn find(&self, statement: usize, pointer: Pointer, part: &'a Facts) -> Option<Place<'a>> {
        let object = match pointer.base {
            Base::Unknown => return None,
            Base::Local => {
                return self.of_local(
                    &self.function.statements[statement].uses.iter().find(|it| it.range == pointer.range)?.name,
                );
            }
            Base::Null => Object::Null,
            Base::Global(index) => Object::Global(&part.globals[index as usize]),
        };
        Some(Place { object, offset: Some(pointer.offset) })
    }

    /// In backquotes.
    pub fn name(&self, object: Object) -> String {
        match object {
            Object::Slot { statement, .. } | Object::Heap { statement, .. } | Object::Param { statement } => {
                let locals =
                    &self.function.locals[..self.function.locals.partition_point(|it| it.statement <= statement)];
                locals.last().map_or(String::new(), |local| format!("`%{}`", local.name))
            }
            Object::Global(global) => format!("`@{}`", global.name),
            Object::Null => "`null`".to_owned(),
        }
    }

    /// With the object's definition as a related place.
    pub fn warning(&self, code: Code, range: TextRange, object: Object, message: String) -> Diagnostic {
        let diagnostic = Diagnostic::new(code, range, message);
        match object {
            Object::Slot { statement, .. } | Object::Heap { statement, .. } | Object::Param { statement } => {
                diagnostic.related(self.function.statements[statement].focus(), "defined here")
            }
            Object::Global(global) => {
                diagnostic.related_symbol(ll_syntax::Symbol::global(&global.name), "defined here")
            }
            Object::Null => diagnostic,
        }
    }
}

impl<'a> Place<'a> {
    fn moved(self, bytes: Option<i32>) -> Self {
        Place { offset: self.offset.zip(bytes).and_then(|(offset, bytes)| offset.checked_add(bytes)), ..self }
    }

    pub fn extent(self) -> Extent {
        match self.object {
            Object::Slot { extent, .. } | Object::Heap { extent, .. } => extent,
            Object::Global(global) => global.extent,
            Object::Param { .. } | Object::Null => Extent::default(),
        }
    }

    /// A constant, or the code of a function.
    pub fn is_read_only(self) -> bool {
        matches!(self.object, Object::Global(it) if it.signature.global().is_some_and(|it| it.kind != GlobalKind::Variable))
    }

    /// The bytes of a constant string, from here on.
    pub fn bytes(self) -> Option<&'a [u8]> {
        let Object::Global(object) = self.object else { return None };
        object.signature.global().filter(|it| it.is_final())?.bytes.as_ref()?.get(usize::try_from(self.offset?).ok()?..)
    }
}
