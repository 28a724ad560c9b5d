//! From instructions to facts.

use ll_syntax::{Attribute, Keyword, Name, Opcode, Shape, Word, ast};

use super::{Action, Base, Extent, Fact, Facts, FormatCall, GlobalObject, Param, Pointer};
use crate::body::{Instruction, Operand, SourceMap, Value};
use crate::imports::Imports;
use crate::layout::{DataLayout, Layouts};
use crate::libc::CFunction;
use crate::promises::{Forbidden, Promises};
use crate::signature::GlobalKind;
use crate::ty::Type;

pub(crate) struct Collector<'a> {
    imports: &'a Imports,
    /// There are none for an uncommon target without a data layout.
    pub layouts: Option<Layouts<'a>>,
    pub facts: Facts,
    /// The index of the one that is being read.
    pub statement: u32,
}

fn has(operand: &Operand, wanted: Attribute) -> bool {
    operand.attributes.iter().any(|it| it.word == Word::Attribute(wanted))
}

impl<'a> Collector<'a> {
    pub fn new(imports: &'a Imports, llvm: Option<u32>) -> Self {
        let layouts = DataLayout::for_checks(imports, llvm).map(|rules| Layouts::of_chunk(imports, rules));
        Collector { imports, layouts, facts: Facts::default(), statement: 0 }
    }

    pub fn header(&mut self, header: ast::Header) {
        let result_start = header.ty().map(|ty| ty.range().start());
        for attribute in header.attributes() {
            if Some(attribute.range().start()) < result_start {
                self.facts.has_nonnull_result |= attribute.word() == Word::Attribute(Attribute::Nonnull);
            } else {
                self.facts.promises = Promises::and(self.facts.promises, self.imports.promises(attribute));
            }
        }
        for param in header.params() {
            let forbidden = param.attributes().find_map(|it| Forbidden::by(it.head()?.text())).unwrap_or_default();
            let is_copy = param
                .attributes()
                .any(|it| matches!(it.word(), Word::Attribute(Attribute::Byval | Attribute::Inalloca)));
            self.facts.params.push(Param { forbidden, is_copy });
        }
    }

    fn add(&mut self, action: Action) {
        self.facts.list.push(Fact { statement: self.statement, action, pointer: Pointer::default() });
    }

    /// Nothing, unless the operand may lead to a known object.
    #[inline]
    fn add_on(&mut self, action: Action, operand: &Operand, source: &SourceMap) {
        let pointer = self.pointer(operand, source);
        if pointer.base != Base::Unknown {
            self.facts.list.push(Fact { statement: self.statement, action, pointer });
        }
    }

    #[inline]
    fn pointer(&mut self, operand: &Operand, source: &SourceMap) -> Pointer {
        let (base, offset) = if operand.ty.is_pointer() { self.base(operand) } else { None }.unwrap_or_default();
        Pointer { range: source[operand.value_span], base, offset }
    }

    fn base(&mut self, operand: &Operand) -> Option<(Base, i32)> {
        match &operand.value {
            Value::Local(_) => Some((Base::Local, 0)),
            // In another address space, something may well be at zero.
            Value::Keyword(Keyword::Null) if matches!(operand.ty, Type::Pointer { space: 0, .. }) => {
                Some((Base::Null, 0))
            }
            Value::Global(name) => Some((self.global(name)?, 0)),
            Value::Expression(inner) if matches!(inner.opcode, Opcode::GetElementPtr | Opcode::BitCast) => {
                let (base, offset) = self.base(inner.operands.first()?)?;
                Some((base, offset.checked_add(self.offset(inner)?)?))
            }
            _ => None,
        }
    }

    fn global(&mut self, name: &Name) -> Option<Base> {
        const RECENT: usize = 8;
        let globals = &self.facts.globals;
        if let Some(back) = globals.iter().rev().take(RECENT).position(|it| it.name == *name) {
            return Some(Base::Global((globals.len() - 1 - back) as u32));
        }
        let signature = self.imports.shared_global(name)?.clone();
        let global = signature.global().filter(|it| !matches!(it.kind, GlobalKind::Alias | GlobalKind::IFunc))?;
        // An empty one is only a mark for an address, such as the start of a section.
        let layout =
            self.layouts.as_mut().and_then(|it| it.of(&global.value_type)).filter(|it| it.size > 0 && !it.is_scalable);
        let extent = match layout {
            Some(layout) if global.is_final() => Extent::new(Some(layout.size), global.alignment),
            _ => Extent::default(),
        };
        self.facts.globals.push(GlobalObject { name: name.clone(), extent, signature });
        Some(Base::Global(self.facts.globals.len() as u32 - 1))
    }

    /// That of a `getelementptr` whose indices are all constant, or of a cast.
    fn offset(&mut self, instruction: &Instruction) -> Option<i32> {
        if instruction.operands.iter().skip(1).any(|index| matches!(index.value, Value::Local(_))) {
            return None;
        }
        let address = self.layouts.as_mut()?.address(instruction, self.imports)?;
        address.terms.is_empty().then_some(address.offset)?.try_into().ok()
    }

    #[inline]
    fn access(&mut self, instruction: &Instruction, ty: &Type) -> Extent {
        let size = self.layouts.as_mut().and_then(|layouts| layouts.accessed_size(ty));
        Extent::new(size, instruction.alignment().map(|(alignment, _)| alignment))
    }

    pub fn instruction(&mut self, instruction: &Instruction, source: &SourceMap) {
        use Opcode::*;
        let is_undefined = |it: &Operand| matches!(it.value, Value::Keyword(Keyword::Poison | Keyword::Undef));
        match (instruction.opcode, &instruction.operands[..]) {
            // Optimisers mark dead code by storing poison, and a volatile access to null is a crash on purpose.
            (Store, [value, _]) if is_undefined(value) => {}
            (Load | Store, [.., pointer])
                if pointer.value == Value::Keyword(Keyword::Null) && instruction.has_flag(Keyword::Volatile) => {}
            (Load, [pointer]) => {
                let extent = self.access(instruction, &instruction.stated);
                self.add_on(Action::Read(extent), pointer, source);
            }
            (Store, [value, pointer]) | (AtomicRmw | CmpXchg, [pointer, value, ..]) => {
                let extent = self.access(instruction, &value.ty);
                self.add_on(Action::Write(extent), pointer, source);
            }
            (GetElementPtr | BitCast, [pointer, ..]) if instruction.result.is_pointer() => {
                let offset = self.offset(instruction);
                self.add_on(Action::Offset(offset), pointer, source);
            }
            (Alloca, count) => self.alloca(instruction, count.first()),
            (Ret, value) => {
                let pointer = value.first().map(|value| self.pointer(value, source)).unwrap_or_default();
                self.facts.list.push(Fact { statement: self.statement, action: Action::Return, pointer });
            }
            (Resume, _) => self.add(Action::Unwind),
            (Br, [Operand { value: Value::Keyword(truth @ (Keyword::True | Keyword::False)), .. }, ..]) => {
                self.add(Action::AlwaysTo(u8::from(*truth == Keyword::False)));
            }
            (opcode, [callee, ..]) if opcode.shape() == Shape::Call => self.call(instruction, callee, source),
            _ => {}
        }
    }

    fn alloca(&mut self, alloca: &Instruction, count: Option<&Operand>) {
        // The call that takes such a slot releases it.
        if alloca.flags.iter().any(|flag| matches!(flag.word, Word::Attribute(_))) {
            return;
        }
        let layout = self.layouts.as_mut().and_then(|it| it.of(&alloca.stated)).filter(|it| !it.is_scalable);
        let count = count.map_or(Some(1), |count| u64::try_from(count.integer(self.imports)?).ok());
        let size = layout.as_ref().zip(count).and_then(|(layout, count)| layout.size.checked_mul(count));
        // Without `align` it gets what the target prefers, which is not more than this.
        let implied = layout.map(|it| it.alignment.max(it.size.next_power_of_two().clamp(4, 8)));
        let extent = Extent::new(size.filter(|&size| size > 0), alloca.alignment().map(|(it, _)| it).or(implied));
        let is_scalar = count == Some(1) && (alloca.stated.is_pointer() || alloca.stated.scalar_bits().is_some());
        self.add(Action::Alloca { extent, is_scalar });
    }

    fn call(&mut self, call: &Instruction, callee: &Operand, source: &SourceMap) {
        let name = match &callee.value {
            Value::Global(name) => Some(name),
            Value::Keyword(Keyword::Null) => {
                return self.add_on(Action::Read(Extent::new(Some(1), None)), callee, source);
            }
            _ => None,
        };
        let (text, arguments) = (name.and_then(Name::text).unwrap_or_default(), call.arguments());
        let operation = text.strip_prefix("llvm.").map(|rest| rest.split('.').next().unwrap_or_default());
        let function = name.filter(|_| operation.is_none()).and_then(|name| self.imports.c_function(name));
        let is_tail = call.has_flag(Keyword::Tail) || call.has_flag(Keyword::Musttail);
        match (operation.or(function.map(|it| it.name)), arguments) {
            (Some("memcpy" | "memmove" | "memset"), [target, from, length, ..]) => {
                // With a length of zero, any pointer will do.
                if let Some(size @ 1..) = length.integer(self.imports) {
                    let extent = Extent::new(Some(size as u64), None);
                    self.add_on(Action::Write(extent), target, source);
                    self.add_on(Action::Read(extent), from, source);
                }
            }
            (Some("lifetime"), _) => return self.add(Action::Lifetime),
            (Some("stackrestore"), _) => return self.add(Action::RestoreStack),
            (Some("malloc" | "calloc" | "_Znwm" | "_Znam"), sizes) if function.is_some() => {
                let size = sizes
                    .iter()
                    .try_fold(1u64, |size, it| size.checked_mul(it.integer(self.imports)?.try_into().ok()?));
                self.add(Action::Malloc(Extent::new(size, None)));
            }
            _ if text.contains("setjmp") || matches!(text, "vfork" | "getcontext") => self.add(Action::ReturnsTwice),
            _ if operation.is_some() => return,
            _ if matches!(text, "__cxa_throw" | "__cxa_rethrow" | "_Unwind_Resume") && call.opcode == Opcode::Call => {
                self.add(Action::Unwind)
            }
            _ => {}
        }
        if let Some(function) = function {
            self.c_arguments(function, arguments, source);
        }
        for argument in arguments.iter().filter(|it| is_tail && matches!(it.value, Value::Local(_))) {
            if !has(argument, Attribute::Byval) && !has(argument, Attribute::Readnone) {
                self.add_on(Action::TailArgument, argument, source);
            }
        }
    }

    fn c_arguments(&mut self, callee: CFunction, arguments: &[Operand], source: &SourceMap) {
        for (letter, argument) in callee.params.iter().zip(arguments) {
            match letter {
                b's' => self.add_on(Action::CString, argument, source),
                b'F' => self.add_on(Action::Free, argument, source),
                b'O' | b'I' if let Some(pointer_bits) = self.layouts.as_ref().map(|it| it.pointer_bits() as u32) => {
                    let long_bits = if self.imports.triple.contains("windows") { 32 } else { pointer_bits };
                    let describe = |it: &Operand| {
                        (it.ty.clone(), source[it.type_span.unwrap_or(it.span)], self.pointer(it, source))
                    };
                    let rest = arguments[callee.params.len()..].iter().map(describe).collect();
                    self.add_on(Action::CString, argument, source);
                    self.add_on(Action::Format(self.facts.formats.len() as u32), argument, source);
                    self.facts.formats.push(FormatCall {
                        callee,
                        is_input: *letter == b'I',
                        pointer_bits,
                        long_bits,
                        arguments: rest,
                    });
                }
                _ => {}
            }
        }
    }
}
