//! Turns a constant expression that LLVM no longer has into instructions before its user.

mod instructions;

use ll_analysis::{
    Code, Diagnostic, Edit, Fix, Function, Imports, Instruction, LocalKind, Operand, Snapshot, SourceMap, Value,
};
use ll_syntax::{Attribute, Name, Opcode, Shape, Symbol, TextRange, TextSize, Word, ast};
use rustc_hash::{FxHashMap, FxHashSet};

use self::instructions::Hoister;

/// The fix for each of the diagnostics that has one, by the diagnostic's start. They are in the order of the text, so
/// that each function and each instruction is read once, however many expressions it has.
pub(super) fn fixes(module: &Snapshot, diagnostics: &[&Diagnostic]) -> FxHashMap<TextSize, Fix> {
    let is_unfolded = |it: &&&Diagnostic| it.code == Code::RemovedConstantExpression && it.fixes.is_empty();
    let offsets: Vec<_> = diagnostics.iter().filter(is_unfolded).map(|it| it.range.start()).collect();
    let mut fixes = FxHashMap::default();
    let mut rest = &offsets[..];
    while let Some(item) = rest.first().and_then(|&offset| module.item_at(offset)) {
        let wanted = take_until(&mut rest, item.range.end());
        module.with_function(&item, |function| {
            let undefined = function.uses().map(|(_, used)| &used.name).filter(|it| function.resolve(it).is_none());
            let (instructions, source) = module.instructions_in(TextRange::new(wanted[0], wanted[wanted.len() - 1]));
            let scope = Scope { module, function, source: &source, undefined: undefined.collect() };
            scope.add_fixes(&instructions, wanted, &mut fixes);
        });
    }
    fixes
}

/// Splits off the offsets up to `end`.
fn take_until<'a>(offsets: &mut &'a [TextSize], end: TextSize) -> &'a [TextSize] {
    let (taken, rest) = offsets.split_at(offsets.partition_point(|&offset| offset <= end));
    *offsets = rest;
    taken
}

struct Scope<'a> {
    module: &'a Snapshot,
    function: &'a Function<'a>,
    source: &'a SourceMap,
    /// Names that are used and not defined. A new value must not capture them.
    undefined: FxHashSet<&'a Name>,
}

impl Scope<'_> {
    fn add_fixes(&self, instructions: &[Instruction], mut wanted: &[TextSize], fixes: &mut FxHashMap<TextSize, Fix>) {
        for user in instructions {
            self.module.stop_if_stale();
            let range = self.source[user.span];
            take_until(&mut wanted, range.start());
            let here = take_until(&mut wanted, range.end());
            if !here.is_empty() && !user.is_broken {
                self.add_fixes_of_instruction(user, self.module.imports_at(range.start()), here, fixes);
            }
        }
    }

    fn add_fixes_of_instruction(
        &self,
        user: &Instruction,
        imports: &Imports,
        mut wanted: &[TextSize],
        fixes: &mut FxHashMap<TextSize, Fix>,
    ) {
        let (constant_only, twins) = (self.constant_only(user), twin_entries(user));
        for (index, operand) in user.operands.iter().enumerate() {
            // The expressions around the removed one stop being constants too, so the whole operand moves.
            let here = take_until(&mut wanted, self.source[operand.span].end());
            if here.is_empty() || constant_only[index] {
                continue;
            }
            let fix = match user.opcode {
                Opcode::Phi => self.hoist_from_phi(user, index, &twins, imports),
                _ => self.hoist(operand, self.source[user.span], &[operand], imports),
            };
            // One diagnostic of the operand is enough to carry the fix.
            fixes.extend(fix.map(|fix| (here[0], fix)));
        }
    }

    /// For each operand, whether only a constant may stand there.
    fn constant_only(&self, user: &Instruction) -> Vec<bool> {
        // A constraint such as `i` asks for a constant, and only code generation would tell.
        let has_constant_constraint = matches!(user.callee(), Some(Value::InlineAsm(asm))
            if !asm.constraints.split(',').all(takes_a_register_or_memory));
        let immediate = user.callee().and_then(|callee| self.immediate_parameters(callee)).unwrap_or_default();
        let is_constant_only = |index: usize| match user.opcode.shape() {
            Shape::LandingPad | Shape::Pad => true,
            Shape::Switch => index > 0,
            Shape::Call => has_constant_constraint || (index > 0 && immediate.get(index - 1) == Some(&true)),
            _ => user.opcode == Opcode::ShuffleVector && index == 2,
        };
        (0..user.operands.len()).map(is_constant_only).collect()
    }

    /// For each parameter of an intrinsic, whether its declaration says `immarg`.
    fn immediate_parameters(&self, callee: &Value) -> Option<Vec<bool>> {
        let Value::Global(name) = callee else { return None };
        let intrinsic = Symbol::global(name);
        if !intrinsic.is_intrinsic() {
            return None;
        }
        let start = self.module.definition(&intrinsic)?.range.start();
        let tree = self.module.tree_at(start);
        let header = ast::Header::cast(tree.statement_at(start)?)?;
        let is_immediate = |it: ast::Attribute| it.word() == Word::Attribute(Attribute::Immarg);
        Some(header.params().map(|param| param.attributes().any(is_immediate)).collect())
    }

    /// A phi's value is computed at the end of the block that it comes from.
    fn hoist_from_phi(&self, phi: &Instruction, index: usize, twins: &Twins, imports: &Imports) -> Option<Fix> {
        let Value::Local(from) = &phi.operands.get(index + 1)?.value else { return None };
        let block = self.function.resolve(from).filter(|it| it.kind == LocalKind::Block && !it.is_ambiguous)?;
        let terminator = &self.function.statements[self.function.blocks[block.block].terminator?];
        let operand = &phi.operands[index];
        let same: Vec<_> =
            twins.get(&(from.clone(), operand.value.to_string()))?.iter().map(|&twin| &phi.operands[twin]).collect();
        // Nothing but phis may come before a `catchswitch`.
        if terminator.opcode() == Some(Opcode::CatchSwitch) {
            return None;
        }
        let fix = self.hoist(operand, terminator.range(), &same, imports)?;
        // What may trap must not run on the way to another block.
        let has_one_successor = terminator.opcode() == Some(Opcode::Br) && terminator.uses.len() == 1;
        (fix.keeps_meaning || has_one_successor).then_some(fix)
    }

    fn hoist(&self, operand: &Operand, before: TextRange, replaced: &[&Operand], imports: &Imports) -> Option<Fix> {
        let start = self.source[operand.value_span].start();
        let line = self.module.text().byte_to_line(start.into()) + 1;
        let column = u32::from(start - crate::line_range(self.module.text(), start).start()) + 1;
        let is_free = |name: &Name| self.function.resolve(name).is_none() && !self.undefined.contains(name);
        let mut hoister = Hoister::new(imports, self.module.llvm()?, format!("{line}.{column}"), &is_free);
        let name = hoister.value(operand)?;
        if hoister.lines.is_empty() {
            return None;
        }
        let mut edits = vec![Edit::LineBefore(before, hoister.lines.join("\n"))];
        for operand in replaced {
            edits.push(Edit::Replace(self.source[operand.value_span], name.clone()));
        }
        // LLVM may have folded a division away, or evaluated it only where its value was needed.
        Some(Fix::new("Hoist the expression into instructions", edits).keeping_meaning(!hoister.may_trap))
    }
}

fn takes_a_register_or_memory(constraint: &str) -> bool {
    let is_output_or_clobber = constraint.starts_with(['=', '~', '!']);
    let is_tied_or_named = constraint.starts_with(|c: char| c.is_ascii_digit() || c == '{');
    is_output_or_clobber || is_tied_or_named || constraint.is_empty() || constraint.contains(['r', 'm'])
}

/// Two edges from one block must carry one value, so their entries share the new name.
type Twins = FxHashMap<(Name, String), Vec<usize>>;

fn twin_entries(user: &Instruction) -> Twins {
    let mut twins = Twins::default();
    if user.opcode != Opcode::Phi {
        return twins;
    }
    for (index, [value, block]) in user.operands.as_chunks().0.iter().enumerate() {
        if let Value::Local(from) = &block.value {
            twins.entry((from.clone(), value.value.to_string())).or_default().push(2 * index);
        }
    }
    twins
}
