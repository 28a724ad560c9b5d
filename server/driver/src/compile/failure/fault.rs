//! One thing that LLVM has said when it could not compile a module.

use ll_llvm::{Compiled, Failure};

use crate::{Error, Result};

#[derive(Clone)]
pub struct Fault {
    /// A headline, and perhaps more lines.
    pub(super) report: String,
    /// LLVM has stopped here, so there may be more faults behind this one.
    pub(super) is_fatal: bool,
    /// What stays the same when the code around the fault changes.
    pub(super) gist: String,
}

impl Fault {
    /// There are none in a success, a refusal, or a failure that lies with the machine and not with the module.
    pub fn all_in(outcome: &Result<(Compiled, Vec<u8>)>) -> Vec<Fault> {
        match outcome {
            Ok((Compiled::Failed(reports), _)) => reports.iter().map(|report| Fault::new(report, false)).collect(),
            Err(Error::Llvm(crash @ Failure::Crashed { stderr, .. })) if crash.is_caused_by_input() => {
                vec![Fault::new(&format!("{crash}\n{stderr}"), true)]
            }
            _ => Vec::new(),
        }
    }

    fn new(report: &str, is_fatal: bool) -> Fault {
        let (headline, rest) = report.split_once('\n').unwrap_or((report, ""));
        let headline = without_node_addresses(headline);
        let mut gist = headline.replace(|c: char| c.is_ascii_digit(), "");
        if headline.starts_with("<inline asm>") {
            gist += rest.split_whitespace().next().unwrap_or_default();
        }
        Fault { report: format!("{headline}\n{rest}"), is_fatal, gist }
    }

    pub(super) fn is_like(&self, other: &Fault) -> bool {
        self.gist == other.gist
    }

    /// The `fsqrt` of `Cannot select: f32 = fsqrt`.
    pub(super) fn unselected_operation(&self) -> Option<&str> {
        Some(self.headline().split_once("Cannot select: ")?.1.split_once(" = ")?.1)
    }

    pub fn headline(&self) -> &str {
        self.report.lines().next().unwrap_or_default()
    }
}

/// `Cannot select: 0x5f0: f32 = fsqrt 0x5e8, a.c:1:2` becomes `Cannot select: f32 = fsqrt`.
fn without_node_addresses(headline: &str) -> String {
    let node = || {
        let (before, node) = headline.split_once("Cannot select: ")?;
        let (result, operation) = node.split_once(": ")?.1.split_once(" = ")?;
        Some(format!("{before}Cannot select: {result} = {}", operation.split([' ', '<', ',']).next()?))
    };
    node().unwrap_or_else(|| headline.to_owned())
}
