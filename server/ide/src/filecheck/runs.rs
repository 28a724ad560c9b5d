//! The check prefixes that `RUN` lines pass to FileCheck.

use super::Line;

#[derive(Default)]
pub(super) struct Runs {
    /// For each call of FileCheck.
    pub prefixes: Vec<Vec<String>>,
    /// There are `RUN` lines, and no substitution hides a prefix.
    pub is_complete: bool,
}

impl Runs {
    pub fn of(lines: &[Line]) -> Runs {
        let commands = lines.iter().filter(|line| line.has_colon && matches!(line.word, "RUN" | "DEFINE" | "REDEFINE"));
        let script: String = commands
            .map(|line| {
                line.rest.trim_end().strip_suffix('\\').map_or(format!("{}\n", line.rest), |start| format!("{start} "))
            })
            .collect();
        let mut runs = Runs { prefixes: Vec::new(), is_complete: !script.is_empty() };
        let separators = ['\n', '|', ';', '&'];
        for command in script
            .split(separators)
            .filter(|it| it.to_ascii_lowercase().contains("filecheck") || it.contains("check-prefix"))
        {
            let mut words = command.split([' ', '\t', '=', '\'', '"']).filter(|word| !word.is_empty());
            let mut prefixes = Vec::new();
            while words.any(|word| word.starts_with('-') && word.trim_start_matches('-').starts_with("check-prefix")) {
                prefixes.extend(words.next().unwrap_or_default().split(',').map(str::to_owned));
            }
            runs.is_complete &= !prefixes.iter().any(|prefix| prefix.contains(['%', '$']));
            // With `%if`, the option may be there only sometimes.
            prefixes.extend((prefixes.is_empty() || command.contains("%if")).then(|| "CHECK".to_owned()));
            runs.prefixes.push(prefixes);
        }
        // Another checker, or a substitution for one, has prefixes of its own.
        let is_other_checker = |program: &str| program.contains("check") && !program.contains("filecheck");
        let script = script.to_ascii_lowercase();
        runs.is_complete &=
            !script.split(separators).filter_map(|it| it.split_whitespace().next()).any(is_other_checker);
        runs.prefixes.sort();
        runs.prefixes.dedup();
        runs
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.prefixes.iter().flatten().map(String::as_str)
    }

    pub fn knows(&self, prefix: &str) -> bool {
        self.all().any(|known| known == prefix)
    }
}
