//! Makes a module ready to run. Its object is the one that `compile` writes for this machine.

pub mod crash;
pub mod entry;
pub mod needs;
pub mod sanitizer;

use ll_analysis::{PlacedItem, Snapshot, Type};
use ll_llvm::{Control, Llvm, TargetOptions};
use ll_syntax::{ItemKind, Keyword, TextRange};

use crate::compile::own_triple;
use crate::{Error, Result, only_module, open};

pub struct Runnable {
    /// With a `main` that the linker can see.
    pub module: Snapshot,
    pub target: TargetOptions,
    /// If it defines `main`, whether that returns an integer.
    pub has_status: Option<bool>,
}

impl Runnable {
    /// Only one of several modules need define `main`.
    pub fn new(name: &str, mut text: String, llvm: &Llvm, is_alone: bool) -> Result<Runnable> {
        let cannot_run = |reason| Error::Refused(format!("cannot run `{name}`: {reason}"));
        let mut module = only_module(&open(&text, Some(llvm)), name)?;
        let main = match ll_ide::workbench::function_named(&module, "main") {
            Err(reason) if is_alone => return Err(cannot_run(reason)),
            main => main.ok(),
        };
        let has_status = main.map(|main| returns_an_integer(&module, &main));
        if let Some(linkage) = main.and_then(|main| hiding_linkage(&module, &main)) {
            // Spaces keep each position in a message true.
            text.replace_range(std::ops::Range::<usize>::from(linkage), &" ".repeat(linkage.len().into()));
            module = only_module(&open(&text, Some(llvm)), name)?;
        }
        let target = this_machine(llvm, &module).map_err(|error| cannot_run(error.to_string()))?;
        Ok(Runnable { module, target, has_status })
    }
}

fn returns_an_integer(module: &Snapshot, function: &PlacedItem) -> bool {
    match module.global(function).map(|it| &it.value_type) {
        Some(Type::Function(ty)) => matches!(ty.result, Type::Int(_)),
        _ => false,
    }
}

/// The word that would keep a function from the linker, or let a pass remove it.
fn hiding_linkage(module: &Snapshot, function: &PlacedItem) -> Option<TextRange> {
    use Keyword::{AvailableExternally, Internal, Linkonce, LinkonceOdr, Private};
    let linkage = module.global(function)?.linkage;
    if !matches!(linkage, Internal | Private | Linkonce | LinkonceOdr | AvailableExternally) {
        return None;
    }
    let header = module.slice(TextRange::new(function.range.start(), function.name.start()));
    // It follows `define`.
    Some(ll_syntax::tokens(&header).nth(1)?.range() + function.range.start())
}

fn this_machine(llvm: &Llvm, module: &Snapshot) -> Result<TargetOptions> {
    let host = llvm.target(&TargetOptions::default(), Control::FOREGROUND)?.map_err(Error::Refused)?.triple;
    if let Some(own) = own_triple(module)
        && architecture(&own) != architecture(&host)
    {
        return Err(Error::Refused(format!("it is for `{own}`, and this is `{host}`")));
    }
    // Only where it is needed: this processor may fuse a multiplication and an addition, which changes results.
    let cpu = needs_unnamed_features(module).then(|| "native".to_owned());
    Ok(TargetOptions { triple: Some(host), cpu, ..TargetOptions::default() })
}

/// Whether the module declares a target's own intrinsics, and does not say which features it is for.
fn needs_unnamed_features(module: &Snapshot) -> bool {
    let is_of_a_target = |declaration: PlacedItem| {
        let name = module.slice(declaration.name);
        ["llvm.x86.", "llvm.aarch64."].iter().any(|prefix| name.trim_start_matches(['@', '"']).starts_with(prefix))
    };
    let names_features = |group: PlacedItem| module.slice(group.range).contains("\"target-features\"");
    module.items_where(|kind| kind == ItemKind::Declare).any(is_of_a_target)
        && !module.items_where(|kind| kind == ItemKind::AttributeGroup).any(names_features)
}

fn architecture(triple: &str) -> &str {
    match triple.split('-').next().unwrap_or_default() {
        "amd64" => "x86_64",
        "arm64" => "aarch64",
        other => other,
    }
}
