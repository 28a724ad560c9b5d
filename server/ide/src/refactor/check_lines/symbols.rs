//! Module-level names in checks.

use ll_analysis::{Edit, LocalKind};
use ll_syntax::{Name, Namespace, Symbol, TextRange, TextSize};
use rustc_hash::FxHashSet;

use super::mentions::{Form, Mention};
use super::{CheckLines, stems};
use crate::filecheck::{Output, WILDCARD};
use crate::refactor::assembly::Reading;
use crate::refactor::numbering::moved_global;
use crate::refactor::rename::in_use;

/// What code generation puts before a global's name, for its symbol, its section or a helper.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "_", ".", ".L", "L", "L_", "l_", "L..", "__imp_", "__imp__", ".refptr.", "__emutls_v.", "__emutls_t.", ".text.",
    ".data.", ".bss.", ".rodata.", ".tdata.", ".tbss.",
];
/// What a pass puts before a function's name, for a global that it makes for that function.
const HELPER_PREFIXES: &[&str] = &["", "llvm.amdgcn.kernel.", "__profc_", "__profd_", "__profn_"];

impl CheckLines<'_> {
    /// Every symbol that a check may mean.
    pub fn symbols(&self) -> FxHashSet<Symbol> {
        let symbol = |mention: &Mention| Some(self.symbol_in(mention)?.0);
        self.mentions.iter().filter_map(symbol).collect()
    }

    /// The symbol that a mention has the name of, and the range of that name.
    fn symbol_in(&self, mention: &Mention) -> Option<(Symbol, TextRange)> {
        let (namespace, prefixes) = match mention.form {
            Form::Symbol(namespace) => (namespace, &[][..]),
            Form::Percent => (Namespace::Type, &[][..]),
            Form::Label | Form::Word(_) => (Namespace::Global, PREFIXES),
            Form::Block | Form::AnyNumber => return None,
        };
        let whole = (Symbol::new(namespace, mention.name.clone()), mention.range);
        // Assembly has such a name without its first byte.
        if let (Form::Label | Form::Word(_), Some(text)) = (mention.form, mention.name.text())
            && let literal = Symbol::named(namespace, &format!("\\01{text}"))
            && self.snapshot.definition(&literal).is_some()
        {
            return Some((literal, mention.range));
        }
        let is_quoted = self.snapshot.text().byte(mention.range.start().into()) == b'"';
        if namespace != Namespace::Global || is_quoted {
            return Some(whole);
        }
        let Some(text) = mention.name.text() else { return Some(whole) };
        for prefix in HELPER_PREFIXES.iter().chain(prefixes) {
            let Some(rest) = text.strip_prefix(prefix) else { continue };
            // NVPTX names a function's parameters after it, and other targets a symbol's local alias.
            let rest = rest.rsplit_once("_param_").or_else(|| rest.rsplit_once("$local")).map_or(rest, |it| it.0);
            for stem in stems(rest) {
                let symbol = Symbol::named(namespace, stem);
                if self.snapshot.definition(&symbol).is_some() {
                    return Some((
                        symbol,
                        TextRange::at(mention.range.start() + TextSize::of(*prefix), TextSize::of(stem)),
                    ));
                }
            }
        }
        Some(whole)
    }

    /// Whether the function that a mention is about has a local of that name, which it may mean instead.
    fn local_named_by(&self, mention: &Mention) -> Option<LocalKind> {
        let item = self.snapshot.item_at(self.owners[mention.pattern]?)?;
        self.snapshot.with_locals(&item, item.name, Some(&mention.name), |it| Some(it.resolve(&mention.name)?.kind))?
    }

    pub fn rename_symbol(&self, old: &Symbol, new: &Symbol) -> Result<Vec<Edit>, String> {
        let mut edits = Vec::new();
        // LLVM gives its output new numbers, but keeps the order of unnamed globals.
        if old.name.text().is_none() && old.namespace != Namespace::Global && new.name.text().is_none() {
            return Ok(edits);
        }
        for mention in &self.mentions {
            let Some((symbol, range)) = self.symbol_in(mention) else { continue };
            let is_cut_short = symbol != *old && self.is_start_of(mention, &symbol, old);
            if symbol != *old && symbol != *new && !is_cut_short {
                if self.is_part_of(mention, &symbol, old) && !self.is_part_of(mention, &symbol, new) {
                    return Err(self.doubt(mention, old));
                }
                continue;
            }
            let is_ir = self.patterns[mention.pattern].output == Output::Ir;
            let is_clear = match mention.form {
                Form::Label if is_ir && self.local_named_by(mention) == Some(LocalKind::Block) => continue,
                Form::Label | Form::Word(_) if mention.name.text().is_none() => continue,
                Form::Label | Form::Word(_) if old.name.text().is_some_and(|it| it.starts_with("\\01")) => false,
                Form::Percent => {
                    self.local_named_by(mention).is_none() && old.name.text().is_some() == new.name.text().is_some()
                }
                Form::Word(reading) => reading == Reading::Symbol || self.is_heading_of(mention, old),
                _ => true,
            };
            if symbol == *new {
                return Err(in_use(self.snapshot, new, mention.range));
            } else if !is_clear {
                return Err(self.doubt(mention, old));
            }
            // A symbol's label is not quoted as a block's is.
            let as_word = Mention { name: mention.name.clone(), form: Form::Word(Reading::Symbol), ..*mention };
            let written = if mention.form == Form::Label { &as_word } else { mention };
            edits.push(Edit::Replace(range, self.spell(written, range, &new.name)?));
        }
        Ok(edits)
    }

    /// Whether a word is all of the first pattern for the function of its name.
    fn is_heading_of(&self, mention: &Mention, function: &Symbol) -> bool {
        let (index, pattern) = (mention.pattern, &self.patterns[mention.pattern]);
        let start = self.snapshot.definition(function).map(|item| item.range.start());
        let mut earlier = (0..index).rev().take_while(|&it| self.owners[it] == start);
        self.owners[index] == start
            && Some(pattern.text.trim()) == function.name.text()
            && earlier.all(|it| self.patterns[it].prefix != pattern.prefix)
    }

    /// A pattern matches a part of a line, so one that ends in `@test` also finds `@test_1`, if that is what it is for.
    fn is_start_of(&self, mention: &Mention, written: &Symbol, function: &Symbol) -> bool {
        let (Some(start), Some(name)) = (written.name.text(), function.name.text()) else { return false };
        let pattern = &self.patterns[mention.pattern];
        let after = &pattern.text[usize::from(mention.range.end() - pattern.start)..];
        (written.namespace, function.namespace) == (Namespace::Global, Namespace::Global)
            && name.starts_with(start)
            && (mention.form == Form::Symbol(Namespace::Global) || (pattern.is_label && mention.is_bare()))
            && (after.trim().is_empty() || after.starts_with(WILDCARD))
            && self.snapshot.definition(written).is_none()
            && self.owners[mention.pattern] == self.snapshot.definition(function).map(|item| item.range.start())
    }

    /// A pattern of one word may find a global by any part of its name, such as `push_back` in a mangled one.
    fn is_part_of(&self, mention: &Mention, written: &Symbol, global: &Symbol) -> bool {
        let (Some(part), Some(name)) = (written.name.text(), global.name.text()) else { return false };
        mention.form == Form::Word(Reading::Symbol)
            && global.namespace == Namespace::Global
            && self.is_whole_pattern(mention)
            && name.contains(part)
            && self.snapshot.definition(written).is_none()
    }

    /// Follows the unnamed globals to their new numbers, after those in `gone` have lost theirs.
    pub fn close_global_gaps(&self, gone: &[u32]) -> Vec<Edit> {
        let globals = self.mentions.iter().filter(|it| it.form == Form::Symbol(Namespace::Global));
        let moved =
            |it: &Mention| Some(Edit::Replace(it.range, Name::Number(moved_global(gone, &it.name)?).to_string()));
        globals.filter_map(moved).collect()
    }
}
