//! The places in a module that the rows work on. They are found by the layout that LLVM's printer gives a module, and
//! without ll-analyzer's parser, so that they can tell whether its answers are right.

use std::collections::HashMap;
use std::path::Path;

pub struct Module<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    pub lines: Vec<&'a str>,
    pub functions: Vec<Function<'a>>,
    /// Lines that another instruction may be put before. A large function has its share of them.
    pub instructions: Vec<usize>,
    /// The lines that call a defined function, each with the index of that function.
    pub calls: Vec<(usize, usize)>,
    /// The lines of named structs that have fields.
    pub structs: Vec<usize>,
    /// The lines of numbered nodes that are not `distinct`.
    pub nodes: Vec<usize>,
}

pub struct Function<'a> {
    /// With its `@`, and any quotes.
    pub name: &'a str,
    pub first_line: usize,
    pub last_line: usize,
}

impl Function<'_> {
    pub fn bare_name(&self) -> &str {
        self.name[1..].trim_matches('"')
    }
}

/// The global that a header defines or a line calls.
fn function_name(line: &str) -> Option<&str> {
    let rest = &line[line.find('@')?..];
    let quoted = rest.strip_prefix("@\"").map_or(Some(0), |name| Some(name.find('"')? + 2))?;
    Some(&rest[..quoted + rest[quoted..].find('(')?])
}

impl<'a> Module<'a> {
    pub fn new(path: &'a Path, text: &'a str) -> Self {
        let lines: Vec<_> = text.lines().collect();
        let lines_where = |is_wanted: fn(&str) -> bool| (0..lines.len()).filter(|&at| is_wanted(lines[at])).collect();
        let headers: Vec<_> = lines_where(|line| line.starts_with("define ") && line.ends_with('{'));
        let function = |first_line: usize| {
            let last_line = first_line + lines[first_line..].iter().position(|line| *line == "}")?;
            Some(Function { name: function_name(lines[first_line])?, first_line, last_line })
        };
        let functions: Vec<_> = headers.into_iter().filter_map(function).collect();
        let defined: HashMap<_, _> = functions.iter().map(|function| function.name).zip(0..).collect();
        let calls: Vec<_> = lines_where(|line| line.starts_with("  ") && line.contains(" call "));
        let calls = calls.into_iter().filter_map(|at| Some((at, *defined.get(function_name(lines[at])?)?))).collect();
        Module {
            instructions: lines_where(|line| {
                line.starts_with("  %") && [" = load ", " = add ", " = call "].iter().any(|it| line.contains(it))
            }),
            structs: lines_where(|line| line.starts_with('%') && line.contains(" = type { ")),
            nodes: lines_where(|line| {
                line.strip_prefix('!').is_some_and(|it| it.starts_with(char::is_numeric) && it.contains(" = !"))
            }),
            path,
            text,
            lines,
            functions,
            calls,
        }
    }

    pub fn function_at(&self, line: usize) -> Option<&Function<'a>> {
        self.functions[..self.functions.partition_point(|function| function.first_line <= line)].last()
    }

    /// Where a function's name starts on a line that defines or calls it.
    pub fn name_column(&self, line: usize) -> usize {
        self.lines[line].find('@').unwrap_or_default()
    }
}

/// However few turns are taken, they are spread evenly over the list.
pub fn pick<T>(list: &[T], turn: usize) -> Option<&T> {
    const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;
    list.get((((turn + 1) as f64 * GOLDEN_RATIO).fract() * list.len() as f64) as usize)
}
