//! The types, variables, comdats and declarations that a fragment lacks, as its uses describe them.

use std::collections::BTreeMap;

use ll_analysis::{Document, Imports, Instruction, Operand, Options, Snapshot, Type, Value};
use ll_syntax::{ItemKind, Name, Namespace, Opcode, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::guessed_types::{GuessedTypes, Hint, Step};

pub(super) struct Additions {
    /// The text for above the first definition, and for below the last function.
    pub before: String,
    pub after: String,
    pub guessed_types: Vec<Symbol>,
}

/// What the uses of a missing global tell.
#[derive(Default)]
struct Global {
    declaration: Option<String>,
    value_type: Option<Type>,
    address_space: u32,
    is_thread_local: bool,
    is_used_in_code: bool,
}

struct Reader {
    globals: BTreeMap<Name, Global>,
    types: GuessedTypes,
}

impl Additions {
    pub fn new(fragment: &Snapshot, missing: &FxHashSet<Symbol>) -> Additions {
        let mut missing: Vec<_> = missing.iter().collect();
        missing.sort();
        let of_kind = |namespace| missing.iter().copied().filter(move |it| it.namespace == namespace);
        // The model has no name for a type that is not defined.
        let opaque: String = of_kind(Namespace::Type).map(|ty| format!("{ty} = type opaque\n")).collect();
        let text = opaque + fragment.slice(fragment.range()).trim_start_matches('\u{FEFF}');
        let module = Document::new(&text, Options { llvm: fragment.llvm(), ..Options::default() });
        // A `%name` in a broken line may be a value, and the calls to debug intrinsics are dropped.
        let is_needed = |symbol: &&Symbol| match symbol.namespace {
            Namespace::Type => {
                fragment.references(symbol).iter().any(|used| is_in_whole_statement(fragment, used.start()))
            }
            _ => !symbol.is_debug_intrinsic(),
        };
        let guessed_types: Vec<_> = of_kind(Namespace::Type).filter(is_needed).cloned().collect();
        let globals = of_kind(Namespace::Global).filter(is_needed).map(|it| (it.name.clone(), Global::default()));
        let mut reader = Reader { globals: globals.collect(), types: GuessedTypes::new(&guessed_types) };
        reader.read(&module);

        let mut paragraphs = [reader.types.definitions(), String::new(), String::new()];
        paragraphs[1].extend(of_kind(Namespace::Comdat).map(|comdat| format!("{comdat} = comdat any\n")));
        let mut after = String::new();
        for (name, global) in reader.globals {
            let symbol = Symbol::global(&name);
            let is_in_function = |used: &ll_syntax::TextRange| {
                module.item_at(used.start()).is_some_and(|it| it.kind == ItemKind::Define)
            };
            match global.declaration {
                Some(declaration) => after += &format!("\n{declaration}"),
                // A personality, which only the header names.
                None if !global.is_used_in_code && module.references(&symbol).iter().any(is_in_function) => {
                    after += &format!("\ndeclare i32 {symbol}(...)");
                }
                None => {
                    let per_thread = if global.is_thread_local { " thread_local" } else { "" };
                    let space = if global.address_space == 0 {
                        String::new()
                    } else {
                        format!(" addrspace({})", global.address_space)
                    };
                    let ty = global.value_type.unwrap_or(Type::Int(8));
                    paragraphs[2] += &format!("{symbol} = external{per_thread}{space} global {ty}\n");
                }
            }
        }
        let before = paragraphs.iter().filter(|it| !it.is_empty()).flat_map(|it| [it, "\n"]).collect();
        Additions { before, after: if after.is_empty() { after } else { format!("\n{after}") }, guessed_types }
    }
}

fn is_in_whole_statement(module: &Snapshot, offset: ll_syntax::TextSize) -> bool {
    module.tree_at(offset).statement_at(offset).is_some_and(|statement| !statement.is_broken())
}

/// The pointer that an instruction reads or writes through, and the type of what is there.
fn access(instruction: &Instruction) -> Option<(&Value, &Type)> {
    match (instruction.opcode, &instruction.operands[..]) {
        (Opcode::Load, [pointer]) => Some((&pointer.value, &instruction.stated)),
        (Opcode::Store, [value, pointer]) | (Opcode::AtomicRmw | Opcode::CmpXchg, [pointer, value, ..]) => {
            Some((&pointer.value, &value.ty))
        }
        _ => None,
    }
}

impl Reader {
    fn read(&mut self, module: &Snapshot) {
        for item in module.items_where(|kind| matches!(kind, ItemKind::Global | ItemKind::Define)) {
            let (start, tree) = (item.range.start(), module.tree_at(item.range.start()));
            if let Some((initializer, _)) = tree.statement_at(start).and_then(|node| module.initializer(node)) {
                self.operand(&initializer, module.imports_at(start));
            }
            let (instructions, source) = module.instructions_in(item.range);
            let (mut used_as, mut points_to) = (FxHashMap::default(), FxHashMap::default());
            for instruction in &instructions {
                for operand in &instruction.operands {
                    if let Value::Local(name) = &operand.value {
                        used_as.entry(name).or_insert(Hint::Exactly(operand.ty.clone()));
                    }
                }
                if let Some((Value::Local(pointer), ty)) = access(instruction) {
                    points_to.entry(pointer).or_insert(Hint::Perhaps(ty.clone()));
                }
            }
            // Values come first, since they leave no choice.
            let (addresses, others): (Vec<_>, Vec<_>) =
                instructions.iter().partition(|it| it.opcode == Opcode::GetElementPtr);
            for instruction in others.into_iter().chain(addresses) {
                let hints = if instruction.opcode == Opcode::GetElementPtr { &points_to } else { &used_as };
                let hint = instruction.name.as_ref().and_then(|(name, _)| hints.get(name)).cloned();
                self.instruction(instruction, hint, module.imports_at(source[instruction.span].start()));
            }
        }
    }

    fn global(&mut self, value: &Value) -> Option<&mut Global> {
        if let Value::Global(name) = value { self.globals.get_mut(name) } else { None }
    }

    /// `hint` is what the users of its result say.
    fn instruction(&mut self, instruction: &Instruction, hint: Option<Hint>, imports: &Imports) {
        let fields =
            || instruction.indices.iter().map(|(index, _)| Step::Field(index.unwrap_or(0))).collect::<Vec<_>>();
        match (instruction.opcode, &instruction.operands[..]) {
            (Opcode::ExtractValue, [aggregate]) => self.types.add(&aggregate.ty, &fields(), hint, imports),
            (Opcode::InsertValue, [aggregate, part]) => {
                self.types.add(&aggregate.ty, &fields(), Some(Hint::Exactly(part.ty.clone())), imports)
            }
            (Opcode::GetElementPtr, [base, _, steps @ ..]) => {
                self.types.add(&instruction.stated, &steps.iter().map(Step::of).collect::<Vec<_>>(), hint, imports);
                if let Some(global) = self.global(&base.value).filter(|_| !steps.is_empty()) {
                    global.value_type = Some(instruction.stated.clone());
                }
            }
            _ => {}
        }
        if let Some((pointer, ty)) = access(instruction)
            && let Some(global) = self.global(pointer)
        {
            global.value_type.get_or_insert(ty.clone());
        }
        if let Some(callee @ Value::Global(name)) = instruction.callee() {
            if let Some(global) = self.global(callee).filter(|_| !instruction.is_broken) {
                global.declaration.get_or_insert_with(|| instruction.declaration(&Symbol::global(name)));
            }
            if name.text().is_some_and(|name| name.starts_with("llvm.threadlocal.address"))
                && let Some(global) = instruction.arguments().first().and_then(|it| self.global(&it.value))
            {
                global.is_thread_local = true;
            }
        }
        instruction.operands.iter().for_each(|operand| self.operand(operand, imports));
    }

    fn operand(&mut self, operand: &Operand, imports: &Imports) {
        if let Some(global) = self.global(&operand.value) {
            global.is_used_in_code = true;
            if let Type::Pointer { space, pointee } = &operand.ty {
                global.address_space = *space;
                match (pointee.as_deref(), &operand.value) {
                    (Some(Type::Function(ty)), name) => {
                        _ = global.declaration.get_or_insert(format!("declare {} {name}{}", ty.result, ty.param_list()))
                    }
                    (Some(pointee), _) => global.value_type = Some(pointee.clone()),
                    (None, _) => {}
                }
            }
        }
        match &operand.value {
            Value::Expression(expression) => return self.instruction(expression, None, imports),
            Value::Aggregate(kind, elements) => self.types.add_constant(&operand.ty, *kind, elements),
            _ => {}
        }
        operand.value.operands().iter().for_each(|inner| self.operand(inner, imports));
    }
}
