//! Lets MemorySanitizer carry poison. Where an instruction breaks its rule, its result is mixed with memory that has just
//! been marked as uninitialised, so a report comes only if the value does harm, and has that line as its origin.

use ll_analysis::{Function, Instruction, LocalKind, Operand, SourceMap, Type, Value};
use ll_syntax::{Keyword, Opcode, Word};

use super::Marker;

/// A result of more bits than the helpers' buffers have is not checked.
const MAX_BITS: u32 = 512 * 8;

/// The callback for destructors marks memory as uninitialised, and records the stack.
const HELPERS: &str = r#"
@ll.clean = internal constant [512 x i8] zeroinitializer, align 64
@ll.dirty = internal thread_local global [512 x i8] zeroinitializer, align 64
define internal ptr @ll.zeros(i1 %is_poison) alwaysinline sanitize_memory {
  br i1 %is_poison, label %dirty, label %clean
dirty:
  call void @__sanitizer_dtor_callback(ptr @ll.dirty, i64 512) cold nomerge
  ret ptr @ll.dirty
clean:
  ret ptr @ll.clean
}
define internal void @ll.require(i1 noundef %holds) noinline nomerge uwtable sanitize_memory {
  br i1 %holds, label %fine, label %broken
broken:
  call void @llvm.trap()
  br label %fine
fine:
  ret void
}
"#;

const POISON_FLAGS: &[Keyword] = {
    use Keyword::*;
    &[Nsw, Nuw, Exact, Disjoint, Nneg, Samesign]
};

impl Marker<'_> {
    pub(super) fn define_poison_helpers(&mut self) {
        self.draft.suffix += HELPERS;
        self.declare_unless_there("llvm.trap", "declare void @llvm.trap()\n");
        self.declare_unless_there("__sanitizer_dtor_callback", "declare void @__sanitizer_dtor_callback(ptr, i64)\n");
    }

    /// The watcher chooses the runtime's options by this symbol.
    pub(super) fn trust_the_heap(&mut self) {
        self.draft.suffix += "@ll_analyzer_trusts_memory = weak constant i8 0\n";
        self.declare_unless_there("__msan_unpoison", "declare void @__msan_unpoison(ptr, i64)\n");
        self.declare_unless_there("llvm.donothing", "declare void @llvm.donothing()\n");
    }

    pub(super) fn trust_slots(&mut self, function: &Function) {
        let (body, source) = self.module.body(function);
        // A lifetime marker would make the slot uninitialised again.
        for (index, statement) in function.statements.iter().enumerate() {
            if body.instruction(index).and_then(callee_name).is_some_and(|name| name.starts_with("llvm.lifetime.")) {
                self.draft.patch(statement.range(), "call void @llvm.donothing()");
            }
        }
        for slot in function.locals.iter().filter(|it| it.kind == LocalKind::Result) {
            let Some(alloca) = body.instruction(slot.statement).filter(|it| it.opcode == Opcode::Alloca) else {
                continue;
            };
            let count = alloca.operands.first().map_or("i32 1".into(), |it| self.module.slice(source[it.span]));
            let (range, index) = (function.statements[slot.statement].range(), slot.statement);
            for line in [
                format!("%ll.end.{index} = getelementptr {}, ptr null, {count}", alloca.stated),
                format!("%ll.size.{index} = ptrtoint ptr %ll.end.{index} to i64"),
                format!("call void @__msan_unpoison(ptr %{}, i64 %ll.size.{index})", slot.name),
            ] {
                self.add(range.end(), range, &line);
            }
        }
    }

    pub(super) fn check_poison(&mut self, function: &Function) {
        let (body, source) = self.module.body(function);
        for (index, statement) in function.statements.iter().enumerate() {
            let condition = match body.instruction(index) {
                Some(it) if it.opcode == Opcode::Unreachable => "false".into(),
                Some(it) if is_assumption(it) => self.module.slice(source[it.arguments()[0].value_span]),
                _ => continue,
            };
            self.add(
                statement.range().start(),
                statement.range(),
                &format!("call void @ll.require(i1 noundef {condition})"),
            );
        }
        for result in function.locals.iter().filter(|it| it.kind == LocalKind::Result) {
            let Some(instruction) = body.instruction(result.statement).filter(|it| fits(&it.result)) else { continue };
            let mut code = Code { marker: self, source: &source, statement: result.statement, lines: Vec::new() };
            let Some(last) = code.poisoned(instruction) else { continue };
            let (raw, mut lines) = (code.raw(), code.lines);
            lines.push(self.take_name(function, result, &raw) + &last);
            // With its flags, the optimiser would take the test for false.
            for flag in
                instruction.flags.iter().filter(|it| POISON_FLAGS.iter().any(|&word| it.word == Word::Keyword(word)))
            {
                self.draft.patch(source[flag.span], "");
            }
            let range = function.statements[result.statement].range();
            lines.iter().for_each(|line| self.add(range.end(), range, line));
        }
    }
}

fn callee_name(call: &Instruction) -> Option<&str> {
    if let Value::Global(name) = call.callee()? { name.text() } else { None }
}

fn is_assumption(call: &Instruction) -> bool {
    callee_name(call) == Some("llvm.assume")
        && call.arguments().first().is_some_and(|it| it.value != Value::Keyword(Keyword::True))
}

fn is_poison_without_flags(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Shl | LShr | AShr | FpToSi | FpToUi | ExtractElement | InsertElement)
}

fn fits(ty: &Type) -> bool {
    let (lanes, is_scalable) = ty.lanes().unwrap_or((1, false));
    !is_scalable && ty.scalar().scalar_bits().is_some_and(|bits| bits.saturating_mul(lanes) <= MAX_BITS)
}

/// The scalar, or a vector of it with as many lanes as `like` has.
fn shaped(like: &Type, scalar: Type) -> Type {
    match like.lanes() {
        Some((length, is_scalable)) => Type::Vector { length, is_scalable, element: scalar.into() },
        None => scalar,
    }
}

fn constant(ty: &Type, value: i64) -> String {
    match ty.lanes() {
        Some((length, _)) => format!("<{}>", vec![format!("{} {value}", ty.scalar()); length as usize].join(", ")),
        None => value.to_string(),
    }
}

/// The instructions that follow one of the user's.
struct Code<'a, 'm> {
    marker: &'a Marker<'m>,
    source: &'a SourceMap,
    statement: usize,
    lines: Vec<String>,
}

impl Code<'_, '_> {
    /// What the user's instruction gives without its flags.
    fn raw(&self) -> String {
        format!("%ll.raw.{}", self.statement)
    }

    fn text(&self, operand: &Operand) -> String {
        self.marker.module.slice(self.source[operand.value_span]).into_owned()
    }

    /// Returns the result's name.
    fn emit(&mut self, instruction: String) -> String {
        let name = format!("%ll.step.{}.{}", self.statement, self.lines.len());
        self.lines.push(format!("{name} = {instruction}"));
        name
    }

    fn differs(&mut self, ty: &Type, instruction: String, expected: &str) -> String {
        let value = self.emit(instruction);
        self.emit(format!("icmp ne {ty} {value}, {expected}"))
    }

    /// The last instruction, which gives the result. There is none if the user's cannot give poison.
    fn poisoned(&mut self, instruction: &Instruction) -> Option<String> {
        let (ty, raw) = (&instruction.result, self.raw());
        let is_per_lane = instruction.opcode != Opcode::InsertElement && ty.lanes().is_some();
        let truth = if is_per_lane { shaped(ty, Type::BOOL) } else { Type::BOOL };
        let mut violations = self.violations(instruction)?.into_iter();
        let first = violations.next()?;
        // A later test may itself be poison where an earlier one holds.
        let any = violations.fold(first, |a, b| self.emit(format!("select {truth} {a}, {truth} {a}, {truth} {b}")));
        // An operand that is poison already reaches the result through `raw`.
        let broken = self.emit(format!("freeze {truth} {any}"));
        let in_any_lane = match truth.lanes() {
            Some((length, _)) => {
                self.differs(&Type::Int(length), format!("bitcast {truth} {broken} to i{length}"), "0")
            }
            None => broken.clone(),
        };
        let zeros = self.emit(format!("call ptr @ll.zeros(i1 {in_any_lane})"));
        let zero = self.emit(format!("load {ty}, ptr {zeros}, align 64"));
        // Where they are defined, the bits stay as they are, for a `freeze` or a mask that makes the poison harmless.
        let marked = if ty.scalar().is_int() && !is_poison_without_flags(instruction.opcode) {
            self.emit(format!("xor {ty} {raw}, {zero}"))
        } else {
            zero
        };
        Some(format!("select {truth} {broken}, {ty} {marked}, {ty} {raw}"))
    }

    /// A test for each rule, which is true where it is broken.
    fn violations(&mut self, instruction: &Instruction) -> Option<Vec<String>> {
        use Opcode::*;
        let (first, last) = (instruction.operands.first()?, instruction.operands.last()?);
        let (opcode, ty, result) = (instruction.opcode, &first.ty, &instruction.result);
        let has = |flag| instruction.has_flag(flag);
        if !fits(ty) || !(is_poison_without_flags(opcode) || POISON_FLAGS.iter().any(|&flag| has(flag))) {
            return None;
        }
        let (a, b, raw, bits) = (self.text(first), self.text(last), self.raw(), ty.scalar().scalar_bits()?);
        let wraps = [(Keyword::Nsw, "sext", "ashr"), (Keyword::Nuw, "zext", "lshr")].into_iter().filter(|it| has(it.0));
        let mut all = Vec::new();
        let is_small_constant =
            |limit: u32| matches!(last.value, Value::Int(_)) && b.parse().is_ok_and(|it: u32| it < limit);
        if matches!(opcode, Shl | LShr | AShr) && !is_small_constant(bits) {
            all.push(self.emit(format!("icmp ugt {ty} {b}, {}", constant(ty, i64::from(bits) - 1))));
        }
        match opcode {
            Add | Sub | Mul => {
                let wide = shaped(ty, Type::Int(2 * bits));
                for (_, extend, _) in wraps {
                    let [a, b, raw] = [&a, &b, &raw].map(|it| self.emit(format!("{extend} {ty} {it} to {wide}")));
                    all.push(self.differs(&wide, format!("{opcode} {wide} {a}, {b}"), &raw));
                }
            }
            Shl => all.extend(wraps.map(|(_, _, back)| self.differs(ty, format!("{back} {ty} {raw}, {b}"), &a))),
            Trunc => {
                all.extend(wraps.map(|(_, back, _)| self.differs(ty, format!("{back} {result} {raw} to {ty}"), &a)))
            }
            LShr | AShr if has(Keyword::Exact) => all.push(self.differs(ty, format!("shl {ty} {raw}, {b}"), &a)),
            UDiv | SDiv => all.push(self.differs(ty, format!("mul {ty} {raw}, {b}"), &a)),
            Or => all.push(self.differs(ty, format!("and {ty} {a}, {b}"), "zeroinitializer")),
            ZExt | UiToFp => all.push(self.emit(format!("icmp slt {ty} {a}, zeroinitializer"))),
            ICmp => {
                let signs = self.emit(format!("xor {ty} {a}, {b}"));
                all.push(self.emit(format!("icmp slt {ty} {signs}, zeroinitializer")));
            }
            FpToSi | FpToUi => all.extend(self.out_of_range(opcode == FpToSi, &a, ty, result)?),
            ExtractElement | InsertElement => {
                let ((length, _), index) = (ty.lanes()?, &last.ty);
                if !is_small_constant(length) && u64::from(length) >> index.scalar_bits()?.min(63) == 0 {
                    all.push(self.emit(format!("icmp uge {index} {b}, {length}")));
                }
            }
            _ => {}
        }
        Some(all)
    }

    /// Whether a float is too small or too large for an integer type, or no number.
    fn out_of_range(&mut self, is_signed: bool, value: &str, ty: &Type, int: &Type) -> Option<[String; 2]> {
        let top_bit = constant(int, i64::from(int.scalar().scalar_bits()?) - 1);
        let top_bit = self.emit(format!("shl {int} {}, {top_bit}", constant(int, 1)));
        let half = self.emit(format!("uitofp {int} {top_bit} to {ty}"));
        let minus_one = self.emit(format!("sitofp {int} {} to {ty}", constant(int, -1)));
        let (above_least, limit) = match is_signed {
            true => (self.emit(format!("fadd {ty} {value}, {half}")), half),
            false => (value.to_owned(), self.emit(format!("fadd {ty} {half}, {half}"))),
        };
        Some(
            [format!("fcmp ule {ty} {above_least}, {minus_one}"), format!("fcmp uge {ty} {value}, {limit}")]
                .map(|it| self.emit(it)),
        )
    }
}
