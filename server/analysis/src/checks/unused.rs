//! Code without effect: private symbols that nothing uses, and blocks that nothing reaches.

use ll_syntax::{Keyword, Namespace, Symbol};
use rustc_hash::FxHashSet;

use crate::cfg::{Cfg, Point};
use crate::db::{Chunk, Db, Module};
use crate::diagnostic::{Code, Diagnostic};
use crate::function::Function;
use crate::imports::uses;
use crate::snapshot::Snapshot;
use crate::symbols::Site;

/// Apart from the chunk's other uses, so that only a change to these makes the module's list be built again.
#[salsa::tracked(returns(ref))]
fn used_globals(db: &dyn Db, chunk: Chunk) -> Vec<Site> {
    let table = chunk.module(db).symbols(db);
    let globals = uses(db, chunk).others.iter().filter(|symbol| symbol.namespace == Namespace::Global);
    globals.flat_map(|symbol: &Symbol| table.all(symbol)).copied().collect()
}

#[salsa::tracked(returns(ref))]
fn unused_sites(db: &dyn Db, module: Module) -> Vec<Site> {
    let (table, chunks) = (module.symbols(db), module.chunks(db));
    let used: FxHashSet<Site> = chunks.iter().flat_map(|&chunk| used_globals(db, chunk)).copied().collect();
    let private = chunks.iter().flat_map(|&chunk| {
        let signatures = table.signatures_in(chunk).iter();
        let is_private = |linkage| matches!(linkage, Keyword::Private | Keyword::Internal);
        signatures
            .filter(move |(_, it)| it.global().is_some_and(|it| is_private(it.linkage)))
            .map(move |&(item, _)| Site { chunk, item })
    });
    private.filter(|site| !used.contains(site)).collect()
}

pub(crate) fn check(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let unused = |&site| {
        let item = snapshot.place(site);
        let message = format!("`{}` is private to the module and never used", snapshot.symbol_of(&item)?);
        Some(Diagnostic::new(Code::UnusedSymbol, item.name, message))
    };
    unused_sites(&snapshot.db, snapshot.module).iter().filter_map(unused).collect()
}

pub(super) fn unreachable_blocks(function: &Function, cfg: &Cfg, diagnostics: &mut Vec<Diagnostic>) {
    if cfg.is_open.contains(&true) {
        return;
    }
    for (index, block) in function.blocks.iter().enumerate().filter(|(index, _)| !cfg.is_reachable(Point::new(*index)))
    {
        let (first, last) =
            (&function.statements[block.statements.start], &function.statements[block.statements.end - 1]);
        let local = &function.locals[block.local];
        let message = format!("block `%{}` is never reached", function.block_name(index));
        let diagnostic = Diagnostic::new(Code::UnreachableBlock, first.range().cover(last.range()), message);
        diagnostics.push(match local.is_implicit {
            true => diagnostic.note("code after a terminator starts a new block without a label"),
            false => diagnostic,
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn unused_code_gets_hints() {
        check(
            "
@used = private global i8 0
@spare = internal global ptr @used
;^^^^^ unused-symbol
@public = global i8 0
define void @f() {
  ret void
  ret void
; ^^^^^^^^ unreachable-block: after a terminator
}",
        );
    }
}
