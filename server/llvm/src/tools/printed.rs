//! Reads and changes a module as `opt -S` prints it, for what a worker does through the C API.

use crate::machine::{Contents, Machine, ModuleTarget, PROCESSOR_ATTRIBUTES};
use crate::protocol::names_a_target;

/// The rest of a string that starts with `opening`.
pub(super) fn string_after<'a>(text: &'a str, opening: &str) -> Option<&'a str> {
    text.split_once(opening)?.1.split('"').next()
}

pub(super) fn directive<'a>(module: &'a str, key: &str) -> Option<&'a str> {
    string_after(module, &format!("target {key} = \""))
}

pub(super) fn target(module: &str) -> ModuleTarget {
    ModuleTarget {
        triple: directive(module, "triple").filter(|triple| names_a_target(triple)).map(str::to_owned),
        abi: string_after(module, "!\"target-abi\", !\"").filter(|abi| !abi.is_empty()).map(str::to_owned),
        code_model: string_after(module, "!\"Code Model\", i32 ").and_then(|rest| rest.split('}').next()?.parse().ok()),
    }
}

/// Only what `llc` does not see for itself.
pub(super) fn contents(module: &str) -> Contents {
    let mut contents = Contents::default();
    for instruction in module.lines().filter(|line| line.starts_with("  %")) {
        contents.has_landing_pads |= instruction.contains(" = landingpad ");
        contents.has_funclets |= instruction.contains(" = catchpad ") || instruction.contains(" = cleanuppad ");
    }
    contents
}

/// The printer puts all of a function's attributes in a group, on one line.
pub(super) fn with_processor(module: &str, machine: &Machine) -> String {
    let mut changed = String::with_capacity(module.len());
    for line in module.split_inclusive('\n') {
        if !line.starts_with("attributes #") {
            changed += line;
            continue;
        }
        let mut group = line.to_owned();
        for key in PROCESSOR_ATTRIBUTES {
            let opening = format!("\"{key}\"=\"");
            if let Some(own) = string_after(line, &opening) {
                group = group.replace(&format!("{opening}{own}"), &format!("{opening}{}", machine.attribute(key, own)));
            }
        }
        changed += &group;
    }
    changed
}
