//! LLVM's assembly for a module of one function, cut down to its code and the data that the code names.

use ll_analysis::{PlacedItem, Snapshot, SourceFile, SourcePosition};
use ll_syntax::TextRange;
use rustc_hash::{FxHashMap, FxHashSet};

/// Directives that say nothing of what the code does. One that ends in `_` stands for all that start with it.
const NOISE: &str = ".addrsig .addrsig_sym .align .amdgpu_ .amdhsa_ .attribute .balign .cantunwind .cfi_ .code .cv_ \
                     .def .end .end_ .endef .ent .file .fmask .fnend .fnstart .frame .global .globl .hidden .loc .mask \
                     .option .p2align .pad .prefalign .private_extern .protected .save .scl .section .seh_ .set .setfp \
                     .size .text .thumb_func .type .weak .weak_";
/// Comments that come from instructions which emit nothing.
const NOISY_COMMENTS: &[&str] = &["DEBUG_VALUE:", "DEBUG_LABEL:", " kill: ", " implicit-def: ", "-- Begin function"];
/// Of a longer table, the rest is left out.
const MAX_DATA_LINES: usize = 256;

pub struct Listing {
    pub text: String,
    /// The source position of each instruction that has one, by its line in `text`.
    pub positions: Vec<(usize, SourcePosition)>,
}

impl Listing {
    /// `assembly` has LLVM's comments. Where they mark no function, as for a target without assembly, it stays whole.
    pub fn new(assembly: &str) -> Listing {
        let lines: Vec<_> = assembly.lines().collect();
        let is_code = code_lines(&lines);
        if !is_code.contains(&true) {
            return Listing { text: assembly.to_owned(), positions: Vec::new() };
        }
        let code = || lines.iter().zip(&is_code).filter(|(line, is_code)| **is_code && !is_noise(line)).map(|it| *it.0);
        let mut used: FxHashSet<_> = code().filter(|line| label(line).is_none()).flat_map(names).collect();
        let data = used_data(&lines, &is_code, &mut used);

        let (mut shown, mut positions, mut locator) = (Vec::new(), Vec::new(), Locator::default());
        // PTX lists its files after the code.
        lines.iter().filter(|line| line.starts_with("\t.file")).for_each(|line| locator.read(line));
        for (&line, &is_code) in lines.iter().zip(&is_code) {
            locator.read(line);
            let is_idle_label = label(line).is_some_and(|label| is_temporary(label) && !used.contains(label));
            if is_code && !is_noise(line) && !is_idle_label {
                let is_instruction =
                    line.starts_with('\t') && line.trim_start().starts_with(|c: char| c.is_alphabetic() || c == '@');
                if is_instruction && let Some(position) = &locator.position {
                    positions.push((shown.len(), position.clone()));
                }
                shown.push(line);
            }
        }
        for table in data {
            shown.push("");
            shown.extend(table.iter().take(MAX_DATA_LINES));
            if table.len() > MAX_DATA_LINES {
                shown.push("\t…");
            }
        }
        Listing { text: shown.iter().flat_map(|line| [line.trim_end(), "\n"]).collect(), positions }
    }
}

/// For each line, whether it is part of a function. Jump and exception tables come after its end label.
fn code_lines(lines: &[&str]) -> Vec<bool> {
    let is_code = |is_inside: &mut bool, line: &&str| {
        // In PTX the brace that closes the function follows that label.
        let is_ptx = line.starts_with('$');
        let is_end =
            line.ends_with("-- End function") || (!is_ptx && label(line).is_some_and(|it| it.contains("func_end")));
        *is_inside = (*is_inside || line.contains("-- Begin function ")) && !is_end;
        Some(*is_inside)
    };
    let mut is_code: Vec<_> = lines.iter().scan(false, is_code).collect();
    // With debug info, it even follows the comment.
    for index in 1..lines.len() {
        is_code[index] |= lines[index] == "}" && lines[index - 1].ends_with("-- End function");
    }
    is_code
}

/// The labelled data that `used` leads to, in the order of the text. Adds the names in it to `used`.
fn used_data<'a>(lines: &'a [&'a str], is_code: &[bool], used: &mut FxHashSet<&'a str>) -> Vec<&'a [&'a str]> {
    let outside = (0..lines.len()).filter(|&index| !is_code[index]);
    let mut starts: FxHashMap<_, _> = outside.filter_map(|index| Some((label(lines[index])?, index))).collect();
    let (mut pending, mut tables) = (Vec::from_iter(used.iter().copied()), Vec::new());
    while let Some(name) = pending.pop() {
        let Some(start) = starts.remove(name) else { continue };
        let is_data = |line: &&&str| line.starts_with("\t.") && !is_noise(line);
        let table = &lines[start..=start + lines[start + 1..].iter().take_while(is_data).count()];
        pending.extend(table[1..].iter().flat_map(|line| names(line)).filter(|name| used.insert(name)));
        if table.len() > 1 {
            tables.push((start, table));
        }
    }
    tables.sort_by_key(|(start, _)| *start);
    tables.into_iter().map(|(_, table)| table).collect()
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '$')
}

fn label(line: &str) -> Option<&str> {
    line.split_once(':').map(|(name, _)| name).filter(|name| !name.is_empty() && name.chars().all(is_name_part))
}

/// An immediate operand has a `$` before its name, and some targets have one in their labels.
fn names(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c| !is_name_part(c)).flat_map(|word| [word, word.trim_start_matches('$')])
}

fn is_temporary(label: &str) -> bool {
    let stem = label.trim_start_matches(['.', '$', 'L', '_']).trim_end_matches(|c: char| c.is_ascii_digit());
    (matches!(stem, "tmp" | "func_begin" | "func_end") && label.starts_with(['.', '$', 'L']))
        || label.ends_with("$local")
}

fn is_noise(line: &str) -> bool {
    let Some(first) = line.split_whitespace().next() else { return true };
    match first.starts_with('.') {
        true => NOISE.split(' ').any(|noise| first == noise || (noise.ends_with('_') && first.starts_with(noise))),
        false => !first.starts_with(char::is_alphabetic) && NOISY_COMMENTS.iter().any(|words| line.contains(words)),
    }
}

/// Follows the directives of the line table, for DWARF and for CodeView.
#[derive(Default)]
struct Locator {
    files: FxHashMap<u32, SourceFile>,
    position: Option<SourcePosition>,
}

impl Locator {
    fn read(&mut self, line: &str) {
        let mut words = line.split_whitespace();
        let directive = words.next().unwrap_or_default();
        let mut numbers = words.map_while(|word| word.trim_end_matches(',').parse::<u32>().ok());
        match directive {
            ".file" | ".cv_file" => {
                let (folder, name) = match &strings(line)[..] {
                    [folder, name, ..] if directive == ".file" => (folder.clone(), name.clone()),
                    [name, ..] => (String::new(), name.clone()),
                    [] => return,
                };
                self.files.extend(numbers.next().map(|number| (number, SourceFile { folder, name })));
            }
            ".loc" | ".cv_loc" => {
                let mut numbers = numbers.skip(usize::from(directive == ".cv_loc"));
                let file = numbers.next().and_then(|number| self.files.get(&number)).cloned();
                let (line, column) = (numbers.next().filter(|&line| line > 0), numbers.next().unwrap_or(0));
                self.position =
                    file.zip(line).map(|(file, line)| SourcePosition { file, line, column, function: None });
            }
            _ => {}
        }
    }
}

/// The quoted strings of a directive. A byte that is not ASCII is in octal.
fn strings(line: &str) -> Vec<String> {
    let (mut strings, mut current, mut rest) = (Vec::new(), None::<Vec<u8>>, line.as_bytes());
    while !rest.is_empty() {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4),
            [b'\\', escaped, ..] => (escaped, 2),
            _ => (rest[0], 1),
        };
        match (&mut current, byte == b'"' && length == 1) {
            (None, is_quote) => current = is_quote.then(Vec::new),
            (Some(bytes), false) => bytes.push(byte),
            (Some(_), true) => strings.extend(current.take().map(|it| String::from_utf8_lossy(&it).into_owned())),
        }
        rest = &rest[length..];
    }
    strings
}

/// A function's instructions, by the line and column of their debug location.
pub fn instructions_by_position(snapshot: &Snapshot, function: &PlacedItem) -> FxHashMap<(u32, u32), Vec<TextRange>> {
    let mut found = FxHashMap::<_, Vec<_>>::default();
    for &chunk in snapshot.chunks_in(function.range) {
        for (instruction, location) in snapshot.located_instructions(chunk) {
            if function.range.contains_range(instruction)
                && let Some(position) = snapshot.debug_node(&location).and_then(|it| it.line_and_column())
            {
                found.entry(position).or_default().push(instruction);
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    #[test]
    fn code_and_the_data_that_it_names_are_kept() {
        let listing = Listing::new(
            "\t.file\t\"a.c\"
\t.file\t1 \"/src\" \"caf\\303\\251.c\" md5 0x01
\t.globl\tf      # -- Begin function f
\t.p2align\t4
f:      # @f
.Lfunc_begin0:
\t.cfi_startproc
\t#DEBUG_VALUE: f:x <- $edi
\t.loc\t1 3 7 prologue_end
\tleaq\t.LJTI0_0(%rip), %rax
.Ltmp0:
.LBB0_1:
\t.loc\t1 0 7
\tmovl\t$.L.str, %eax
.Lfunc_end0:
\t.size\tf, .Lfunc_end0-f
\t.section\t.rodata
.LJTI0_0:
\t.long\t.LBB0_1-.LJTI0_0
      # -- End function
.L.str:
\t.asciz\t\"hi\"
\t.size\t.L.str, 3
\t.section\t.debug_str
.Linfo_string0:
\t.asciz\t\"f\"
",
        );
        expect![[r#"
            f:      # @f
            	leaq	.LJTI0_0(%rip), %rax
            .LBB0_1:
            	movl	$.L.str, %eax

            .LJTI0_0:
            	.long	.LBB0_1-.LJTI0_0

            .L.str:
            	.asciz	"hi"
        "#]]
        .assert_eq(&listing.text);
        let positions: Vec<_> = listing.positions.iter().map(|(line, it)| (*line, it.to_string())).collect();
        assert_eq!(positions, [(1, "café.c:3:7".to_owned())]);
    }
}
