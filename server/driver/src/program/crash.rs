//! What has gone wrong in a running program, in lines of its IR.

mod lines;
mod log;

use std::path::Path;

use ll_analysis::{Instruction, Snapshot, count};
use ll_syntax::{Namespace, Opcode, Shape, Symbol, TextRange, TextSize};
use ll_transform::excerpt::slot_line;

pub use self::lines::{Frame, Image, anchors};
use self::log::{Log, Signal};

/// An access this near the stack pointer fails only if the stack is full.
const NEAR_STACK: u64 = 64 << 10;
const FIRST_PAGE: u64 = 4096;

pub struct Crash {
    pub headline: String,
    /// The innermost first, without those in libraries.
    pub frames: Vec<Frame>,
    /// Where the object or the poison has come from, each with a label.
    pub origins: Vec<(String, Frame)>,
    /// A sanitizer might tell more.
    pub is_signal: bool,
}

/// The program's modules, by the names that their line marks have.
pub struct Modules<'a>(pub &'a [(String, Snapshot)]);

impl Modules<'_> {
    /// The module of a frame, and the statement on its line.
    pub fn statement(&self, frame: &Frame) -> Option<(&Snapshot, TextRange)> {
        let (_, module) = self.0.iter().find(|(name, _)| Path::new(name) == Path::new(&frame.file))?;
        let start = module.text().try_line_to_byte(frame.line.checked_sub(1)?).ok()?;
        let line = ll_ide::line_range(module.text(), TextSize::new(start as u32));
        let (instructions, source) = module.instructions_in(line);
        let place = line.start() + TextSize::new(frame.column.saturating_sub(1));
        let mut ranges = instructions.iter().map(|it| source[it.span]).filter(|it| line.contains(it.start()));
        Some((module, ranges.find(|it| it.start() >= place).unwrap_or(line)))
    }

    fn instruction(&self, frame: &Frame) -> Option<Instruction> {
        let (module, range) = self.statement(frame)?;
        Some(module.instruction_at(range.start())?.0)
    }

    fn global(&self, name: &str) -> Option<Frame> {
        self.0.iter().find_map(|(file, module)| {
            let item = module.definition(&Symbol::named(Namespace::Global, name))?;
            let line = module.text().byte_to_line(item.name.start().into()) + 1;
            module.global(&item).filter(|it| !it.is_declaration).map(|_| Frame {
                file: file.clone(),
                line,
                column: 0,
                function: None,
            })
        })
    }
}

/// There is none if the log is not understood, as when a sanitizer could not start.
pub fn explain(log: &str, image: &Image, modules: &Modules) -> Option<Crash> {
    let log = Log::parse(log)?;
    let mut stacks = log.stacks.iter().map(|(heading, addresses)| (*heading, image.frames(addresses)));
    let (_, frames) = stacks.next()?;
    let at_fault = frames.first().and_then(|frame| modules.instruction(frame));
    let headline = match &log.signal {
        Some(signal) => of_signal(signal, at_fault.as_ref(), image),
        None => of_sanitizer(&log, at_fault.as_ref()),
    };
    let (mut origins, mut owner) = (Vec::new(), None);
    for (heading, frames) in stacks {
        let Some(frame) = frames.into_iter().next() else { continue };
        let label = match heading {
            _ if heading.contains("freed by") => "it was freed here".to_owned(),
            _ if heading.contains("allocated by") || heading.contains("heap") => "it was allocated here".to_owned(),
            _ if heading.contains("marked as uninit") => broken_rule(modules.instruction(&frame).as_ref()),
            _ if heading.contains("frame") => {
                owner = Some(frame);
                continue;
            }
            _ => continue,
        };
        origins.push((label, frame));
    }
    if let Some((line, owner)) = log.slot.and_then(slot_line).zip(owner.or(frames.first().cloned())) {
        let label = if log.is_of_poison() { "nothing had been stored in this slot" } else { "it is this slot" };
        origins.push((label.to_owned(), Frame { line, column: 0, ..owner }));
    }
    origins.extend(log.global.and_then(|name| Some(("it is this global".to_owned(), modules.global(name)?))));
    Some(Crash { headline, frames, origins, is_signal: log.signal.is_some() })
}

fn is_call(instruction: Option<&Instruction>) -> bool {
    instruction.is_some_and(|it| it.opcode.shape() == Shape::Call)
}

fn of_signal(signal: &Signal, instruction: Option<&Instruction>, image: &Image) -> String {
    let callee = instruction.and_then(Instruction::callee).map(ToString::to_string).unwrap_or_default();
    let what = match (signal.name, signal.address) {
        (_, _) if instruction.is_some_and(|it| it.opcode == Opcode::Unreachable) => {
            "`unreachable` was reached".to_owned()
        }
        ("SIGILL" | "SIGTRAP", _) if callee == "@llvm.assume" => "this assumption is false".to_owned(),
        ("SIGSEGV", Some(at)) if at.abs_diff(signal.stack) < NEAR_STACK || !image.is_writable(signal.stack) => {
            "stack overflow".to_owned()
        }
        ("SIGSEGV", Some(at)) if at < FIRST_PAGE => {
            format!("segmentation fault: a null pointer was used, at address {at:#x}")
        }
        ("SIGSEGV", Some(at)) => format!("segmentation fault at address {at:#x}"),
        ("SIGSEGV", None) => "segmentation fault".to_owned(),
        ("SIGFPE", Some(_)) => "division by zero, or one that overflows".to_owned(),
        ("SIGABRT", _) => "the program has aborted".to_owned(),
        ("SIGILL" | "SIGTRAP", Some(_)) => "a trap, or an instruction that this processor lacks".to_owned(),
        ("SIGBUS", Some(at)) => format!("bus error at address {at:#x}"),
        _ => "a fatal signal".to_owned(),
    };
    format!("{what} ({})", signal.name)
}

fn of_sanitizer(log: &Log, instruction: Option<&Instruction>) -> String {
    if log.is_of_poison() {
        let role = match instruction.map(|it| it.opcode) {
            Some(Opcode::Br | Opcode::Switch | Opcode::IndirectBr) => "decides this branch",
            Some(Opcode::Load | Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg) => "is used as an address",
            Some(Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem) => "is used as a divisor",
            Some(Opcode::Ret) => "is returned where it must be defined",
            _ if is_call(instruction) => "is passed where it must be defined",
            _ => "is used",
        };
        return format!("a value that is poison or uninitialised {role}");
    }
    let what = match log.kind {
        "heap-buffer-overflow" => "outside a block of the heap",
        "stack-buffer-overflow" | "stack-buffer-underflow" | "dynamic-stack-buffer-overflow" => "outside an `alloca`",
        "global-buffer-overflow" => "outside a global",
        "heap-use-after-free" => "in memory that has been freed",
        "stack-use-after-return" => "in an `alloca` whose function has returned",
        "stack-use-after-scope" => "in an `alloca` outside its lifetime",
        "double-free" => return "this memory is freed a second time".to_owned(),
        "free" => return "this frees what `malloc` has not given".to_owned(),
        other => return other.replace('-', " "),
    };
    let access =
        log.access.map_or("an access".to_owned(), |(verb, size)| format!("a {verb} of {}", count(size, "byte")));
    let position = log.position.map(|it| format!(": {it}")).unwrap_or_default();
    format!("{access} {what}{position} ({})", log.kind)
}

fn broken_rule(instruction: Option<&Instruction>) -> String {
    let Some(instruction) = instruction else { return "the poison comes from here".to_owned() };
    let mut rules = Vec::new();
    match instruction.opcode {
        Opcode::Shl | Opcode::LShr | Opcode::AShr => rules.push("the shift is by the width or more"),
        Opcode::FpToSi | Opcode::FpToUi => rules.push("the number does not fit the integer"),
        Opcode::ExtractElement | Opcode::InsertElement => rules.push("the index is past the last lane"),
        _ => {}
    }
    rules.extend(instruction.flags.iter().filter_map(|flag| match &*flag.text {
        "nsw" => Some("it overflows as signed, which `nsw` rules out"),
        "nuw" => Some("it overflows as unsigned, which `nuw` rules out"),
        "exact" => Some("something is left over, which `exact` rules out"),
        "disjoint" => Some("the operands share a bit, which `disjoint` rules out"),
        "nneg" => Some("the operand is negative, which `nneg` rules out"),
        "samesign" => Some("the signs differ, which `samesign` rules out"),
        _ => None,
    }));
    format!("the poison comes from here: {}", rules.join(", or "))
}
