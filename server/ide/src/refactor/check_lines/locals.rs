//! A function's values and blocks in its checks.

use ll_analysis::{Edit, Function, Local, LocalKind, PlacedItem};
use ll_syntax::{Name, Namespace, Symbol, TextRange, TextSize};
use rustc_hash::FxHashMap;

use super::mentions::{Form, Mention};
use super::{CheckLines, stems};
use crate::filecheck::{Output, WILDCARD};
use crate::refactor::numbering::{Numbering, index_of};
use crate::refactor::rename::line_of;

impl CheckLines<'_> {
    /// What a function's checks have that may be the name of a local.
    pub fn locals_of(&self, function: &PlacedItem) -> impl Iterator<Item = &Mention> {
        let own = self.by_function.get(&function.range.start()).into_iter().flatten().map(|&it| &self.mentions[it]);
        own.filter(|mention| match mention.form {
            Form::Percent | Form::Block | Form::AnyNumber => true,
            Form::Label | Form::Word(_) => self.patterns[mention.pattern].output == Output::Ir,
            Form::Symbol(_) => false,
        })
    }

    /// LLVM prints the label of an entry block only if it is a name, and a check may count on the lines.
    pub fn may_count_lines(&self, function: &PlacedItem) -> bool {
        self.by_function.contains_key(&function.range.start())
    }

    /// The edits for new names: in the function, and in its checks.
    pub fn rename_locals(&self, item: &PlacedItem, numbering: &Numbering) -> Result<Vec<Edit>, String> {
        let (function, mut done) = (numbering.function, numbering.apply());
        let is_changed = |local: &Local| done.names[index_of(function, local)].as_ref() != Some(&local.name);
        let names_a_number = function.locals.iter().any(|it| it.name.text().is_none() && is_changed(it));
        if let Some(entry) = function.blocks.first().map(|block| block.local)
            && let Some(new) = &done.names[entry]
            && new.text().is_some() != function.locals[entry].name.text().is_some()
            && self.may_count_lines(item)
        {
            return Err("the function's checks may depend on whether LLVM prints the entry block's label".to_owned());
        }
        let mut statements = None;
        for mention in self.locals_of(item) {
            let is_number = mention.form == Form::AnyNumber || mention.name.text().is_none();
            let found = self.local_in(function, mention);
            if is_number && names_a_number && mention.form != Form::Block {
                // Parameters are numbered first, so no pass changes their numbers.
                let statements = statements.get_or_insert_with(|| statements_by_name(numbering));
                let is_same = |local: &Local| {
                    local.kind == LocalKind::Param || self.repeats(function, statements, mention, local)
                };
                if !found.is_some_and(|(local, _)| is_same(local)) {
                    let line = line_of(self.snapshot, mention.range);
                    return Err(format!(
                        "the check on line {line} expects a number that this may change; capture it first"
                    ));
                }
            }
            let Some((local, range)) = found.filter(|(local, _)| is_changed(local)) else { continue };
            let Some(new) = &done.names[index_of(function, local)] else { continue };
            let is_also_type = self.snapshot.definition(&Symbol::new(Namespace::Type, local.name.clone())).is_some();
            let is_common_word = mention.is_bare() && !self.patterns[mention.pattern].is_label && is_word(&local.name);
            // Nobody knows which number the output will have for it.
            let loses_name = !is_number && new.text().is_none();
            if (is_also_type && mention.form == Form::Percent) || is_common_word || loses_name {
                return Err(self.doubt(mention, format_args!("%{}", local.name)));
            }
            done.edits.push(Edit::Replace(range, self.spell(mention, range, new)?));
        }
        Ok(done.edits)
    }

    /// The local that a mention has the name of, and the range of that name.
    fn local_in<'f>(&self, function: &'f Function, mention: &Mention) -> Option<(&'f Local, TextRange)> {
        let is_quoted = self.snapshot.text().byte(mention.range.start().into()) == b'"';
        let (local, range) = match (mention.form, mention.name.text()) {
            (Form::AnyNumber, _) | (Form::Block, None) => return None,
            (_, Some(text)) if !is_quoted => stems(text).find_map(|stem| {
                let local = function.resolve(&Name::Text(stem.into()))?;
                Some((local, TextRange::at(mention.range.start(), TextSize::of(stem))))
            })?,
            _ => (function.resolve(&mention.name)?, mention.range),
        };
        let is_global = || self.snapshot.definition(&Symbol::global(&mention.name)).is_some();
        let is_type = || self.snapshot.definition(&Symbol::new(Namespace::Type, mention.name.clone())).is_some();
        let fits = match mention.form {
            Form::Percent => range == mention.range || !is_type(),
            Form::Word(_) => (local.kind == LocalKind::Block || self.is_whole_pattern(mention)) && !is_global(),
            _ => local.kind == LocalKind::Block,
        };
        fits.then_some((local, range))
    }

    /// Whether a check repeats the code that has a number, which shows that the output has that number too.
    fn repeats(
        &self,
        function: &Function,
        statements: &FxHashMap<Name, Vec<usize>>,
        mention: &Mention,
        local: &Local,
    ) -> bool {
        let is_repeated = |pattern: usize, statement: usize| {
            let (Some(pattern), Some(placed)) = (self.patterns.get(pattern), function.statements.get(statement)) else {
                return false;
            };
            let without_blanks = |text: &str| text.split_whitespace().collect::<String>();
            let code = without_blanks(&self.snapshot.slice(placed.range()));
            // LLVM adds an alignment where none is written.
            let expected = pattern.text.split(", align").next().unwrap_or_default();
            expected.split(WILDCARD).all(|part| code.contains(&without_blanks(part)))
        };
        if mention.form == Form::Label {
            return is_repeated(mention.pattern + 1, local.statement + usize::from(!local.is_implicit));
        }
        let users = statements.get(&local.name).into_iter().flatten().take(MAX_COMPARED);
        std::iter::once(&local.statement).chain(users).any(|&statement| is_repeated(mention.pattern, statement))
    }
}

/// With how many of a number's uses a check is compared.
const MAX_COMPARED: usize = 64;

fn statements_by_name(numbering: &Numbering) -> FxHashMap<Name, Vec<usize>> {
    let mut statements = FxHashMap::<_, Vec<_>>::default();
    numbering.uses.iter().for_each(|it| statements.entry(it.name.clone()).or_default().push(it.statement));
    statements
}

fn is_word(name: &Name) -> bool {
    name.text().is_some_and(|text| text.bytes().all(|byte| byte.is_ascii_lowercase()))
}
