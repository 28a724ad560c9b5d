//! Line marks: debug info that describes the `.ll` text itself, so that LLVM carries its lines into the machine code.
//! The checks of a sanitizer, and a debugger's variables, are added in the same walk.

mod poison;
mod slots;
mod variables;

use std::fmt::Write;

use ll_analysis::{DataLayout, Function, Layouts, Local, PlacedItem, Snapshot};
use ll_syntax::{ItemKind, Kind, Namespace, Symbol, TextRange, TextSize, ast, escape};

pub use self::slots::slot_line;
use self::variables::DebugTypes;
use super::Draft;
use crate::TextEdit;

/// Far above the numbers of a module's own nodes.
const FIRST_NODE: u32 = 4_000_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sanitizer {
    Address,
    Poison,
    /// For a program with code that is not checked. Nobody sees what that writes, so all memory counts as initialised.
    PoisonOnly,
}

impl Sanitizer {
    fn finds_poison(self) -> bool {
        self != Sanitizer::Address
    }
}

pub struct Marks<'a> {
    /// What the debug info calls the file.
    pub file: &'a str,
    pub folder: &'a str,
    pub sanitizer: Option<Sanitizer>,
    /// With this data layout, each value is a variable that a debugger can show. That changes the code.
    pub variables: Option<&'a str>,
}

impl Draft {
    /// `removals` take out the module's own debug info.
    pub fn with_line_marks(mut self, module: &Snapshot, removals: Vec<TextEdit>, marks: &Marks) -> Draft {
        removals.into_iter().for_each(|edit| self.patch(edit.range, edit.text));
        if module.module_flag("Debug Info Version").is_none() {
            self.append_debug_version();
        }
        let mut nodes = Nodes { text: String::new(), next: FIRST_NODE };
        let (name, folder) = (escape(marks.file.as_bytes()), escape(marks.folder.as_bytes()));
        let file = nodes.add(&format!("!DIFile(filename: \"{name}\", directory: \"{folder}\")"));
        let unit = nodes
            .add(&format!("distinct !DICompileUnit(language: DW_LANG_C99, file: {file}, emissionKind: FullDebug)"));
        let types = marks.variables.map(|layout| DebugTypes::new(Layouts::new(module, DataLayout::new(layout))));
        let mut marker = Marker { module, draft: self, nodes, file, unit, scope: String::new(), types };
        for item in module.items_where(|kind| kind == ItemKind::Define) {
            module.with_function(&item, |function| marker.function(&item, function, marks.sanitizer));
        }
        if marks.sanitizer.is_some_and(Sanitizer::finds_poison) {
            marker.define_poison_helpers();
        }
        if marks.sanitizer == Some(Sanitizer::PoisonOnly) {
            marker.trust_the_heap();
        }
        if marks.variables.is_some() {
            marker.draft.suffix += variables::DECLARATION;
        }
        let Marker { mut draft, nodes, unit, .. } = marker;
        draft.suffix += &format!("\n!llvm.dbg.cu = !{{{unit}}}\n{}", nodes.text);
        draft
    }
}

struct Nodes {
    text: String,
    next: u32,
}

impl Nodes {
    /// Returns the node's name.
    fn add(&mut self, node: &str) -> String {
        self.next += 1;
        _ = writeln!(self.text, "!{} = {node}", self.next);
        format!("!{}", self.next)
    }
}

struct Marker<'a> {
    module: &'a Snapshot,
    draft: Draft,
    nodes: Nodes,
    file: String,
    unit: String,
    /// That of the function that is being marked.
    scope: String,
    types: Option<DebugTypes<'a>>,
}

impl Marker<'_> {
    fn function(&mut self, item: &PlacedItem, function: &Function, sanitizer: Option<Sanitizer>) {
        if self.header(item, sanitizer).is_none() {
            return;
        }
        for statement in function.statements.iter().filter(|it| it.is_code()).map(|it| it.range()) {
            if !self.draft.is_patched(statement.start()) {
                self.insert(statement.end(), self.location(statement.start()));
            }
        }
        match sanitizer {
            Some(Sanitizer::PoisonOnly) => self.trust_slots(function),
            Some(_) => self.name_slots(function),
            None => {}
        }
        if sanitizer.is_some_and(Sanitizer::finds_poison) {
            self.check_poison(function);
        }
        self.describe_variables(function);
    }

    fn header(&mut self, item: &PlacedItem, sanitizer: Option<Sanitizer>) -> Option<()> {
        let tree = self.module.tree_at(item.name.start());
        let header = ast::Header::cast(tree.statement_at(item.name.start())?)?;
        let name = escape(self.module.symbol_of(item)?.name.to_string().trim_matches('"').as_bytes());
        let (line, file, unit) = (self.line(item.name.start()), &self.file, &self.unit);
        self.scope = self.nodes.add(&format!(
            "distinct !DISubprogram(name: \"{name}\", file: {file}, line: {line}, scopeLine: {line}, \
             type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition, unit: {unit})"
        ));
        // The grammar wants these words between the parameters and the attributes.
        let comes_first = |it: &ast::Attribute| {
            it.head().is_some_and(|word| matches!(word.text(), "unnamed_addr" | "local_unnamed_addr" | "addrspace"))
        };
        let ends = header.attributes().filter(comes_first).map(|it| it.range().end());
        let place = ends.chain([header.node(Kind::ParamList)?.range().end()]).max()?;
        // A backtrace needs unwind tables, and the sanitizers' quick one needs frame pointers.
        let attributes = match sanitizer {
            None => " uwtable ",
            Some(Sanitizer::Address) => " uwtable sanitize_address \"frame-pointer\"=\"all\" ",
            Some(_) => " uwtable sanitize_memory \"frame-pointer\"=\"all\" ",
        };
        self.insert(place, attributes.to_owned());
        self.insert(header.range().end(), format!(" !dbg {} ", self.scope));
        Some(())
    }

    fn line(&self, offset: TextSize) -> usize {
        self.module.text().byte_to_line(offset.into()) + 1
    }

    fn location(&self, offset: TextSize) -> String {
        let line = self.line(offset);
        // In bytes. Where it is too large for LLVM, it is left open.
        let column = u16::try_from(usize::from(offset) - self.module.text().line_to_byte(line - 1) + 1).unwrap_or(0);
        format!(", !dbg !DILocation(line: {line}, column: {column}, scope: {})", self.scope)
    }

    fn insert(&mut self, offset: TextSize, text: String) {
        self.draft.insertions.push((offset, text));
    }

    /// Adds an instruction at `offset` that counts as part of `statement`.
    fn add(&mut self, offset: TextSize, statement: TextRange, instruction: &str) {
        self.insert(offset, format!("\n{instruction}{}\n", self.location(statement.start())));
    }

    /// Gives a result another name, so that a later instruction can have its own. Returns the start of that instruction.
    fn take_name(&mut self, function: &Function, result: &Local, new: &str) -> String {
        let statement = &function.statements[result.statement];
        if result.is_implicit {
            let start = TextRange::new(statement.range().start(), statement.focus().end());
            self.draft
                .patch(start, format!("{new} = {}", self.module.slice(start).rsplit('=').next().unwrap_or_default()));
        } else {
            self.draft.patch(statement.focus(), new);
        }
        format!("%{} = ", result.name)
    }

    fn declare_unless_there(&mut self, name: &str, declaration: &str) {
        if self.module.definition(&Symbol::named(Namespace::Global, name)).is_none() {
            self.draft.suffix += declaration;
        }
    }
}
