//! Finds the option that LLVM does not know in what it has said, and the known names near it.

use crate::protocol::{Names, TargetOptions};

const MAX_SUGGESTIONS: usize = 3;

/// An option that is refused.
pub(crate) struct UnknownOption {
    pub message: String,
    pub name: String,
    /// Where to look for what was meant.
    pub among: Names,
}

impl UnknownOption {
    /// LLVM only mentions a processor or feature that it does not know, and goes on without it.
    pub fn processor_or_feature(stderr: &str, options: &TargetOptions) -> Option<UnknownOption> {
        let mut given = options.cpu.iter().chain(&options.features).flat_map(|list| list.split(','));
        given.find_map(|name| {
            let what = match name {
                // For these it prints its lists, and goes on too.
                "help" => "processor",
                "+help" | "+cpuhelp" => "feature",
                _ => stderr.split_once(&format!("'{name}' is not a recognized "))?.1.split(' ').next()?,
            };
            let triple = options.triple.clone();
            Some(UnknownOption {
                message: format!("`{name}` is not a {what} of this target"),
                name: name.trim_start_matches(['+', '-']).to_owned(),
                among: if what == "feature" { Names::Features(triple) } else { Names::Processors(triple) },
            })
        })
    }

    pub fn target(message: &str, triple: &str) -> UnknownOption {
        let name = triple.split('-').next().unwrap_or_default().to_owned();
        UnknownOption { message: message.to_owned(), name, among: Names::Targets }
    }

    /// From `unknown pass name 'x'` or `unknown function pass 'x' in pipeline '…'`.
    pub fn pass(message: &str) -> Option<UnknownOption> {
        let (_, quoted) =
            message.strip_prefix("unknown ")?.split_once('\'').filter(|(what, _)| what.contains("pass"))?;
        let name = quoted.split(['\'', '<', '(']).next()?.to_owned();
        Some(UnknownOption { message: message.to_owned(), name, among: Names::Passes })
    }

    /// `listing` is what LLVM prints for [`UnknownOption::among`].
    pub fn explain(self, listing: &str) -> String {
        let known = names_in(listing, &self.among);
        let near: Vec<_> = nearest(&self.name, &known).iter().map(|name| format!("`{name}`")).collect();
        match near.split_last() {
            None => self.message,
            Some((only, [])) => format!("{}; did you mean {only}?", self.message),
            Some((last, others)) => format!("{}; did you mean {} or {last}?", self.message, others.join(", ")),
        }
    }
}

/// Each of LLVM's lists has a heading, and then one indented name on each line.
pub(crate) fn names_in(listing: &str, among: &Names) -> Vec<String> {
    let (mut heading, mut names) = ("", Vec::new());
    for line in listing.lines().filter(|line| !line.trim().is_empty()) {
        if line.ends_with(':') {
            heading = line;
            continue;
        }
        let is_wanted = match among {
            Names::Targets => heading.contains("Targets"),
            Names::Processors(_) => heading.contains("CPUs"),
            Names::Features(_) => heading.contains("features"),
            Names::Passes => heading.contains("passes") && !heading.starts_with("Machine"),
        };
        if !is_wanted || !line.starts_with("  ") {
            continue;
        }
        let name = line.trim_start().split([' ', '<']).next().unwrap_or_default();
        names.push(match (among, name) {
            // These two backends are not named as in a triple.
            (Names::Targets, "x86-64") => "x86_64".to_owned(),
            (Names::Targets, "x86") => "i686".to_owned(),
            _ => name.to_owned(),
        });
    }
    // The standard pipelines are not in the list of passes.
    if let Names::Passes = among {
        names.push("default<O2>".to_owned());
    }
    names
}

fn nearest<'a>(word: &str, known: &'a [String]) -> Vec<&'a str> {
    let lowercase = word.to_lowercase();
    let distance = |name: &str| {
        let name = name.to_lowercase();
        let edits = strsim::osa_distance(&lowercase, name.split('<').next().unwrap_or_default());
        let is_part = lowercase.len() > 1 && name.contains(&lowercase);
        (edits <= (word.len() / 3).max(1) || is_part).then_some(edits)
    };
    let others = known.iter().filter(|name| *name != word);
    let mut near: Vec<_> = others.filter_map(|name| Some((distance(name)?, name.as_str()))).collect();
    near.sort_unstable();
    near.dedup();
    near.into_iter().take(MAX_SUGGESTIONS).map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_passes_are_suggested_for_a_pass() {
        let listing = "Function passes:\n  sroa\n  gvn<pre;no-pre>\n  gvn-sink\nFunction analyses:\n  gvn-info\n";
        let explain = |message| UnknownOption::pass(message).unwrap().explain(listing);
        assert_eq!(explain("unknown pass name 'gv'"), "unknown pass name 'gv'; did you mean `gvn` or `gvn-sink`?");
        assert!(explain("unknown function pass 'sora' in pipeline 'sora'").ends_with("did you mean `sroa`?"));
        assert!(explain("unknown pass name 'O2'").ends_with("did you mean `default<O2>`?"));
        assert_eq!(explain("unknown pass name 'zzz'"), "unknown pass name 'zzz'");
    }
}
