//! Puts a failure of code generation on what has caused it.
//!
//! LLVM gives such a failure no position, and most often stops at the first. So the module is halved down to a
//! few functions, each of those is compiled alone, and one that fails is cut down by bisection to the instruction.

mod cure;
mod fault;
mod reduction;

use ll_analysis::{Diagnostic, Document, PlacedItem, Snapshot};
use ll_llvm::{CompileOptions, Compiled, Control, Emit, Llvm, Optimization};
use ll_syntax::{Keyword, Symbol, TextRange, TextSize};
use ll_transform::excerpt::Draft;
use ll_transform::{Purpose, Standalone};

use self::cure::{Cure, Cures};
pub use self::fault::Fault;
use self::reduction::{Reduction, instruction_ranges};
use super::{Code, Compilation};
use crate::verdict::codegen_error;
use crate::{DocumentVersion, Error, Result};

/// Each failing function costs LLVM several crashes.
const MAX_FAILURES: usize = 100;
/// This many functions are sooner compiled one by one than together with the rest of a large module.
const SMALL_GROUP: usize = 16;

/// The errors of a compilation that has failed with `faults`. It is of `function`, or else of the whole module. There
/// are none if nothing in the text can be shown to be at fault.
pub fn errors(
    llvm: &Llvm,
    compilation: &Compilation,
    module: &impl DocumentVersion,
    function: Option<&PlacedItem>,
    faults: &[Fault],
    control: Control,
) -> Result<Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let mut unplaced: Vec<&Fault> = faults.iter().collect();
    if compilation.generates_code() && !faults.is_empty() {
        // The search leaves out the passes, but `-O0` also chooses another instruction selector.
        let optimization = compilation.options.optimization.filter(|&level| level == Optimization::O0);
        let options = CompileOptions { optimization, passes: None, ..compilation.options.clone() };
        let compiler = Compiler { llvm, name: &compilation.name, options, control };
        let culprits = if compilation.runs_passes() {
            culprits_after_passes(&compiler, compilation, module, function, faults)?
        } else {
            Search::new(&compiler, module, faults).run(function)?
        };
        unplaced.retain(|fault| !culprits.iter().any(|culprit| culprit.fault.is_like(fault)));
        errors =
            module.read(|snapshot| culprits.iter().filter_map(|culprit| culprit.diagnostic(snapshot)).collect())?;
        if let Some(last) = errors.get_mut(MAX_FAILURES - 1) {
            last.note = Some(format!("the search for failing functions ends after {MAX_FAILURES}"));
        }
    }
    for fault in unplaced {
        let place = function.map(|function| function.name);
        errors.extend(module.read(|snapshot| codegen_error(snapshot, &fault.report, None, place))?);
    }
    errors.sort_by_key(|error| (error.range.start(), error.message.clone()));
    errors.dedup();
    Ok(errors)
}

/// A fault, and the text that causes it.
struct Culprit {
    fault: Fault,
    range: TextRange,
    cure: Option<Cure>,
}

impl Culprit {
    fn diagnostic(&self, snapshot: &Snapshot) -> Option<Diagnostic> {
        let mut error = codegen_error(snapshot, &self.fault.report, Some(self.range), None)?;
        if let Some(cure) = &self.cure {
            error.message += &format!("; it compiles with `{}`", cure.option());
            error.note = Some(cure.other_ways());
        }
        Some(error)
    }
}

/// Generates code for trial texts, all with the same options.
#[derive(Clone)]
struct Compiler<'a> {
    llvm: &'a Llvm,
    name: &'a str,
    options: CompileOptions,
    control: Control<'a>,
}

/// How a trial has ended.
enum Trial {
    Compiled,
    Failed(Vec<Fault>),
    /// LLVM has not got as far as code generation, so the trial tells nothing.
    Rejected,
}

impl Trial {
    fn has(&self, fault: &Fault) -> bool {
        matches!(self, Trial::Failed(faults) if faults.iter().any(|other| other.is_like(fault)))
    }
}

impl Compiler<'_> {
    fn run(&self, compilation: &Compilation) -> Result<Trial> {
        if (self.control.is_cancelled)() {
            return Err(Error::Cancelled);
        }
        let outcome = compilation.run(self.llvm, self.control);
        let faults = Fault::all_in(&outcome);
        match outcome {
            _ if !faults.is_empty() => Ok(Trial::Failed(faults)),
            Ok((Compiled::Done { .. }, _)) => Ok(Trial::Compiled),
            Err(Error::Cancelled) => Err(Error::Cancelled),
            _ => Ok(Trial::Rejected),
        }
    }

    fn try_draft(&self, module: &impl DocumentVersion, draft: impl FnOnce(&Snapshot) -> Draft) -> Result<Trial> {
        let prepare = |it: &Snapshot| Compilation::of_draft(it, self.name.to_owned(), draft(it), self.options.clone());
        self.run(&module.read(prepare)?)
    }

    /// The first part that brings the fault about, when all the parts after it are left out.
    fn bisect(&self, module: &impl DocumentVersion, reduction: &Reduction, fault: &Fault) -> Result<Option<usize>> {
        let fails =
            |kept| -> Result<bool> { Ok(self.try_draft(module, |it| reduction.keeping(it, 0..kept))?.has(fault)) };
        // It fails with `high` parts kept, and with fewer than `low` it does not.
        let (mut low, mut high) = (0, reduction.len() + 1);
        while low < high {
            let kept = low.midpoint(high);
            if fails(kept)? { high = kept } else { low = kept + 1 }
        }
        Ok((1..=reduction.len()).contains(&high).then(|| high - 1))
    }

    fn open(&self, text: &str) -> Document {
        crate::open(text, Some(self.llvm))
    }
}

/// The search through a module whose text is what code generation has seen.
struct Search<'a, V> {
    compiler: &'a Compiler<'a>,
    module: &'a V,
    /// Those of the compilation that has failed.
    reported: &'a [Fault],
    cures: Cures,
    in_functions: Vec<Culprit>,
    outside_functions: Vec<Culprit>,
}

impl<'a, V: DocumentVersion> Search<'a, V> {
    fn new(compiler: &'a Compiler, module: &'a V, reported: &'a [Fault]) -> Self {
        let (in_functions, outside_functions) = Default::default();
        Search { compiler, module, reported, cures: Cures::default(), in_functions, outside_functions }
    }

    fn run(mut self, only: Option<&PlacedItem>) -> Result<Vec<Culprit>> {
        let functions = match only {
            Some(function) => vec![*function],
            None => self.module.read(emitted_functions)?,
        };
        let mut can_halve = true;
        if functions.len() > SMALL_GROUP {
            let without_bodies = self.try_bodies(&[])?;
            can_halve = matches!(without_bodies, Trial::Compiled);
            for fault in self.reported.iter().filter(|fault| without_bodies.has(fault)) {
                self.search_outside_functions(fault)?;
            }
        }
        self.search_group(&functions, can_halve)?;
        for fault in self.reported {
            if !self.in_functions.iter().any(|culprit| culprit.fault.is_like(fault)) {
                self.search_outside_functions(fault)?;
            }
        }
        self.in_functions.append(&mut self.outside_functions);
        Ok(self.in_functions)
    }

    fn search_group(&mut self, functions: &[PlacedItem], can_halve: bool) -> Result<()> {
        if can_halve && functions.len() > SMALL_GROUP {
            let (first, second) = functions.split_at(functions.len() / 2);
            for half in [first, second] {
                if !self.is_finished() && !matches!(self.try_bodies(half)?, Trial::Compiled) {
                    self.search_group(half, can_halve)?;
                }
            }
            return Ok(());
        }
        for function in functions {
            if self.is_finished() {
                break;
            }
            self.search_function(function)?;
        }
        Ok(())
    }

    /// Compiles the module with all other functions empty.
    fn try_bodies(&self, functions: &[PlacedItem]) -> Result<Trial> {
        self.compiler.try_draft(self.module, |snapshot| {
            let mut draft = Draft::module(snapshot).with_first_bodies(snapshot, 0.0);
            for function in functions {
                draft = draft.with_replacement(function.range, snapshot.slice(function.range).to_string());
            }
            draft
        })
    }

    /// Unless LLVM has crashed, it has reported all that there is.
    fn is_finished(&self) -> bool {
        let count = self.in_functions.len() + self.outside_functions.len();
        let has_all = count >= self.reported.len() && !self.has_crashed();
        has_all || count >= MAX_FAILURES || self.outside_functions.iter().any(|culprit| culprit.fault.is_fatal)
    }

    fn has_crashed(&self) -> bool {
        self.reported.iter().any(|fault| fault.is_fatal)
    }

    fn search_function(&mut self, function: &PlacedItem) -> Result<()> {
        let Compiler { name, options, .. } = self.compiler;
        let (compilation, symbol) = self.module.read(|it| {
            let standalone = Standalone::new(it, function, Purpose::Code { with_callees: false });
            (Compilation::of_function(it, name.to_string(), &standalone, options.clone()), it.symbol_of(function))
        })?;
        let Trial::Failed(faults) = self.compiler.run(&compilation)? else { return Ok(()) };
        let alone = self.compiler.open(&compilation.function_text().unwrap_or_default());
        let Some(copy) = function_in(&alone, symbol.as_ref()) else { return Ok(()) };
        let reduction = Reduction::of_function(&alone, &copy);

        for (index, fault) in faults.iter().enumerate() {
            let is_repeated = faults[..index].iter().any(|earlier| earlier.is_like(fault));
            if is_repeated || !self.is_real(function, fault)? {
                continue;
            }
            let (range, kept) = match self.compiler.bisect(&*alone, &reduction, fault)? {
                Some(part) => {
                    let number = instruction_number(&alone, &copy, reduction.place(part).start());
                    let range = self.module.read(|it| instruction_or_name(it, function, number))?;
                    // What comes before it may have needs of its own.
                    let by_itself = self.compiler.try_draft(&*alone, |it| reduction.keeping(it, part..part + 1))?;
                    (range, if by_itself.has(fault) { part..part + 1 } else { 0..part + 1 })
                }
                None if self.search_outside_functions(fault)? => continue,
                None => (self.module.read(|it| named_instruction(it, function, fault))?, 0..reduction.len()),
            };
            let example = reduction.keeping(&alone, kept);
            let text = self.module.read(|it| it.slice(range).to_string())?;
            let cure = self.cures.find(self.compiler, &alone, &example, fault, &text)?;
            self.in_functions.push(Culprit { fault: fault.clone(), range, cure });
        }
        Ok(())
    }

    /// Inline assembly may fail only for being apart from its module, as when it uses a label of another function.
    fn is_real(&self, function: &PlacedItem, fault: &Fault) -> Result<bool> {
        if self.reported.iter().any(|reported| reported.is_like(fault)) {
            return Ok(true);
        }
        if !self.has_crashed() || fault.is_fatal {
            return Ok(self.has_crashed());
        }
        Ok(self.try_bodies(&[*function])?.has(fault))
    }

    /// Returns whether the cause is a flag, a variable or the module's assembly.
    fn search_outside_functions(&mut self, fault: &Fault) -> Result<bool> {
        if self.outside_functions.iter().any(|culprit| culprit.fault.is_like(fault)) {
            return Ok(true);
        }
        let reduction = self.module.read(Reduction::of_module)?;
        let Some(part) = self.compiler.bisect(self.module, &reduction, fault)? else { return Ok(false) };
        self.outside_functions.push(Culprit { fault: fault.clone(), range: reduction.place(part), cure: None });
        Ok(true)
    }
}

/// Passes inline and remove code, so the search is in their output. A tag on each instruction leads back from there.
fn culprits_after_passes(
    compiler: &Compiler,
    compilation: &Compilation,
    module: &impl DocumentVersion,
    function: Option<&PlacedItem>,
    faults: &[Fault],
) -> Result<Vec<Culprit>> {
    let tagged = |snapshot: &Snapshot| {
        let mut draft = Draft::module(snapshot);
        for function in snapshot.functions() {
            draft.tag(snapshot, &function, function.range);
        }
        let options = CompileOptions { emit: Emit::Text, ..compilation.options.clone() };
        Compilation::of_draft(snapshot, compiler.name.to_owned(), draft, options).with_target_layout()
    };
    let alone = compilation.function_text().map(|text| compiler.open(&text));
    let passes = match &alone {
        Some(alone) => tagged(alone),
        None => module.read(tagged)?,
    };
    let Ok((Compiled::Done { .. }, text)) = passes.run(compiler.llvm, compiler.control) else { return Ok(Vec::new()) };
    let optimized = compiler.open(&String::from_utf8_lossy(&text));

    let mut culprits = Vec::new();
    for culprit in Search::new(compiler, &*optimized, faults).run(None)? {
        let origin = Draft::tagged_offset(&optimized.slice(culprit.range));
        let range = module.read(|module| {
            let (text, offset) = match origin {
                Some(origin) => (alone.as_deref().unwrap_or(module), origin),
                None => (&*optimized, culprit.range.start()),
            };
            let item = text.item_at(offset)?;
            let own = text.symbol_of(&item).and_then(|symbol| module.definition(&symbol));
            let own = if alone.is_none() && origin.is_some() { item } else { own.or(function.copied())? };
            Some(instruction_or_name(module, &own, origin.and_then(|it| instruction_number(text, &item, it))))
        })?;
        culprits.extend(range.map(|range| Culprit { range, ..culprit }));
    }
    Ok(culprits)
}

impl Compilation {
    fn runs_passes(&self) -> bool {
        self.options.optimization.is_some() || self.options.passes.is_some()
    }

    /// The module of one function, complete with its target.
    fn function_text(&self) -> Option<String> {
        let Code::Function(text) = &self.code else { return None };
        Some(self.own.directives() + text)
    }
}

fn emitted_functions(snapshot: &Snapshot) -> Vec<PlacedItem> {
    let is_emitted = |function: &PlacedItem| {
        let global = snapshot.global(function);
        global.is_some_and(|global| global.linkage != Keyword::AvailableExternally)
    };
    snapshot.functions().filter(is_emitted).collect()
}

/// A function in its standalone module, where one without a name has been given one.
fn function_in(alone: &Snapshot, symbol: Option<&Symbol>) -> Option<PlacedItem> {
    let named = symbol.and_then(|symbol| alone.definition(symbol));
    named.or_else(|| alone.functions().next())
}

/// Instructions are counted to find the same one in a copy of their function.
fn instruction_number(snapshot: &Snapshot, function: &PlacedItem, offset: TextSize) -> Option<usize> {
    instruction_ranges(snapshot, function).iter().position(|range| range.contains(offset))
}

fn instruction_or_name(snapshot: &Snapshot, item: &PlacedItem, number: Option<usize>) -> TextRange {
    number.and_then(|number| instruction_ranges(snapshot, item).get(number).copied()).unwrap_or(item.name)
}

/// Bisection cannot leave out a terminator or a pad, but the fault may name one. Otherwise it is the function's.
fn named_instruction(snapshot: &Snapshot, function: &PlacedItem, fault: &Fault) -> TextRange {
    let opcode = fault.unselected_operation();
    let is_named = |range: &TextRange| snapshot.slice(*range).split_whitespace().take(3).any(|it| Some(it) == opcode);
    instruction_ranges(snapshot, function).into_iter().find(is_named).unwrap_or(function.name)
}
