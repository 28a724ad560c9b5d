//! Gives an instruction the type that it wants, by a `load` or a cast before it.
//!
//! The new values have names, so no number moves.

use ll_analysis::{
    Cause, Code, Diagnostic, Edit, Fix, Function, GlobalKind, Instruction, Snapshot, SourceMap, Type, Value, converts,
};
use ll_syntax::{Name, Opcode, Symbol, TextRange};
use rustc_hash::FxHashSet;

/// The likelier of two comes first.
const CASTS: [Opcode; 13] = {
    use Opcode::*;
    [SExt, ZExt, Trunc, SiToFp, UiToFp, FpToSi, FpToUi, FpExt, FpTrunc, PtrToInt, IntToPtr, AddrSpaceCast, BitCast]
};

/// One instruction on the way from a value to the wanted type.
#[derive(Clone)]
enum Step {
    Load(Type),
    Cast(Opcode),
    IsNotZero,
}

/// A value that is used as another type than it has.
struct Mismatch<'a> {
    module: &'a Snapshot,
    function: &'a Function<'a>,
    value: Value,
    actual: Type,
    /// The type before the value, which is the wanted one unless the callee or the function says otherwise.
    written: Type,
    wanted: Type,
    /// A wrong use is reported once, so all like it are converted.
    users: Vec<TextRange>,
}

/// A forgotten `load` is likelier than a wrong written type, and that than a missing cast.
pub(super) fn loads_and_casts(module: &Snapshot, diagnostic: &Diagnostic) -> (Vec<Fix>, Vec<Fix>) {
    let fixes = || {
        if diagnostic.code != Code::TypeMismatch && !matches!(diagnostic.cause, Some(Cause::WantedType(_))) {
            return None;
        }
        module.with_function(&module.item_at(diagnostic.range.start())?, |function| {
            let mismatch = Mismatch::at(module, function, diagnostic)?;
            let fixes = |ways: Vec<Vec<Step>>| ways.iter().filter_map(|steps| mismatch.fix(steps)).collect();
            let mut casts = casts(&mismatch.actual, &mismatch.wanted);
            let loads = match mismatch.held_type() {
                Some(held) => mismatch.loads(held),
                None if mismatch.actual.is_pointer() && !mismatch.wanted.is_pointer() => {
                    casts.insert(0, vec![Step::Load(mismatch.wanted.clone())]);
                    Vec::new()
                }
                None => Vec::new(),
            };
            Some((fixes(loads), fixes(casts)))
        })?
    };
    fixes().unwrap_or_default()
}

fn casts(from: &Type, to: &Type) -> Vec<Vec<Step>> {
    if *to == Type::BOOL && (from.is_int() || from.is_pointer()) {
        return vec![vec![Step::IsNotZero]];
    }
    let mut opcodes: Vec<_> = CASTS.into_iter().filter(|&opcode| converts(opcode, from, to)).collect();
    if opcodes.len() > 1 {
        opcodes.retain(|&opcode| opcode != Opcode::BitCast);
    }
    // As a signed number, `true` is -1.
    if *from.scalar() == Type::BOOL {
        opcodes.reverse();
    }
    opcodes.into_iter().map(|opcode| vec![Step::Cast(opcode)]).collect()
}

impl<'a> Mismatch<'a> {
    fn at(module: &'a Snapshot, function: &'a Function, diagnostic: &Diagnostic) -> Option<Mismatch<'a>> {
        let (user, source) = module.instruction_at(diagnostic.range.start())?;
        let is_at = |span| source[span] == diagnostic.range;
        let operand = user.operands.iter().find(|it| is_at(it.value_span) || it.type_span.is_some_and(is_at))?;
        let (value, written) = (operand.value.clone(), operand.ty.clone());
        let actual = match &value {
            Value::Local(name) => function.type_of(function.resolve(name)?).clone(),
            Value::Global(name) => module
                .imports_at(diagnostic.range.start())
                .resolve(&module.global(&module.definition(&Symbol::global(name))?)?.pointer_type),
            _ => return None,
        };
        let mut users = vec![source[user.span]];
        let wanted = match (&diagnostic.cause, &value) {
            (Some(Cause::WantedType(wanted)), _) => wanted.clone(),
            (_, Value::Local(name)) => {
                let alike = function.uses().filter(|(_, used)| used.name == *name && used.ty == written);
                users = alike.map(|(user, _)| function.statements[user].range()).collect();
                users.dedup();
                written.clone()
            }
            _ => written.clone(),
        };
        let is_value = |ty: &Type| !matches!(*ty, Type::Unknown | Type::LABEL | Type::VOID);
        (is_value(&actual) && is_value(&wanted) && actual != wanted).then_some(Mismatch {
            module,
            function,
            value,
            actual,
            written,
            wanted,
            users,
        })
    }

    /// What the value is the address of, if it is an `alloca` or a variable.
    fn held_type(&self) -> Option<Type> {
        match &self.value {
            Value::Local(name) => {
                let (definition, _) =
                    self.module.instruction_at(self.function.focus(self.function.resolve(name)?).start())?;
                (definition.opcode == Opcode::Alloca).then_some(definition.stated)
            }
            Value::Global(name) => {
                let global = self.module.global(&self.module.definition(&Symbol::global(name))?)?;
                matches!(global.kind, GlobalKind::Variable | GlobalKind::Constant).then(|| global.value_type.clone())
            }
            _ => None,
        }
    }

    /// Loading the wanted type would read too little or too much of a slot that holds another.
    fn loads(&self, held: Type) -> Vec<Vec<Step>> {
        if held == self.wanted {
            return vec![vec![Step::Load(held)]];
        }
        casts(&held, &self.wanted).into_iter().map(|cast| [vec![Step::Load(held.clone())], cast].concat()).collect()
    }

    fn fix(&self, steps: &[Step]) -> Option<Fix> {
        let mut taken: FxHashSet<_> = self.function.uses().map(|(_, used)| used.name.clone()).collect();
        let mut edits = Vec::new();
        for user in &self.users {
            let (user, source) = self.module.instruction_at(user.start())?;
            let is_wrong =
                |index: &usize| user.operands[*index].value == self.value && user.operands[*index].ty == self.written;
            let (mut result, mut lines_before) = (String::new(), None);
            for index in (0..user.operands.len()).filter(is_wrong) {
                let place = self.place_for(&user, index, &source)?;
                if lines_before.replace(place) != Some(place) {
                    let lines;
                    (lines, result) = self.lines(steps, &mut taken);
                    edits.push(Edit::LineBefore(place, lines));
                }
                let operand = &user.operands[index];
                edits.push(Edit::Replace(source[operand.value_span], result.clone()));
                if self.written != self.wanted {
                    edits.push(Edit::Replace(source[operand.type_span?], self.wanted.to_string()));
                }
            }
        }
        let name = |step: &Step| match step {
            Step::Load(_) => "`load`".to_owned(),
            Step::Cast(opcode) => format!("`{opcode}`"),
            Step::IsNotZero => "`icmp ne`".to_owned(),
        };
        Some(Fix::new(format!("Insert {}", steps.iter().map(name).collect::<Vec<_>>().join(" and ")), edits))
    }

    /// A phi's value is computed at the end of the block that it comes from.
    fn place_for(&self, user: &Instruction, operand: usize, source: &SourceMap) -> Option<TextRange> {
        if user.opcode != Opcode::Phi {
            return Some(source[user.span]);
        }
        let Value::Local(from) = &user.operands.get(operand + 1)?.value else { return None };
        Some(
            self.function.statements[self.function.blocks.get(self.function.resolve(from)?.block)?.terminator?].range(),
        )
    }

    /// The instructions, and the name of their result.
    fn lines(&self, steps: &[Step], taken: &mut FxHashSet<Name>) -> (String, String) {
        let (mut lines, mut ty, mut value) = (Vec::new(), &self.actual, self.value.to_string());
        for step in steps {
            let zero = if ty.is_pointer() { "null" } else { "0" };
            let (suffix, text, result) = match step {
                Step::Load(held) => ("value", format!("load {held}, {ty} {value}"), held),
                Step::Cast(opcode) => {
                    (opcode.text(), format!("{opcode} {ty} {value} to {}", self.wanted), &self.wanted)
                }
                Step::IsNotZero => ("bool", format!("icmp ne {ty} {value}, {zero}"), &self.wanted),
            };
            (ty, value) = (result, format!("%{}", self.fresh_name(suffix, taken)));
            lines.push(format!("{value} = {text}"));
        }
        (lines.join("\n"), value)
    }

    fn fresh_name(&self, suffix: &str, taken: &mut FxHashSet<Name>) -> Name {
        let stem = match &self.value {
            Value::Local(Name::Text(name)) | Value::Global(Name::Text(name)) => format!("{name}.{suffix}"),
            _ => suffix.to_owned(),
        };
        let names = (1..)
            .map(|count| Name::Text(if count == 1 { stem.as_str().into() } else { format!("{stem}{count}").into() }));
        let mut free = names.filter(|name| self.function.resolve(name).is_none() && taken.insert(name.clone()));
        free.next().expect("the names do not end")
    }
}
