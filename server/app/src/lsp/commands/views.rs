//! The views of the function at a position: its graph, its own module, its assembly and its IR after some passes.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ll_analysis::PlacedItem;
use ll_driver::compile::{Compilation, needs_callees};
use ll_driver::judge::{self, Outcome, Source};
use ll_ide::workbench::{self, Graph, Listing};
use ll_llvm::{CompileOptions, Control, Emit, Failure, TargetOptions};
use ll_transform::excerpt::Draft;
use ll_transform::{Purpose, Standalone, Transplant};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tower_lsp_server::ls_types::{Position, Range, Uri, WorkspaceEdit};

use super::build::{Builder, with_builder};
use super::{file_name, not_open};
use crate::lsp::open_document::Revision;
use crate::lsp::reading::Reader;
use crate::lsp::session::Session;

/// Bounds the number of workers, however fast the cursor moves.
static TURNS: Semaphore = Semaphore::const_new(2);

/// A line of a macro may have thousands of instructions, and as many lines of assembly.
const MAX_IR_RANGES: usize = 32;

#[derive(Deserialize)]
pub struct ViewArguments {
    uri: Uri,
    position: Position,
    #[serde(default)]
    options: Value,
    #[serde(default)]
    passes: String,
    #[serde(default)]
    apply: bool,
}

/// The function that a view is of.
struct Subject<'a> {
    reader: &'a Reader,
    module: Revision,
    function: PlacedItem,
}

/// Answers for the function at a position, with its name and range added, or with null if none is there.
fn answer(
    reader: &Reader,
    revision: &Revision,
    position: Position,
    view: impl Fn(&Subject) -> Result<Value>,
) -> Result<Value> {
    revision.answer(|revision| {
        let (module, offset) = revision.at(position, reader.abilities.unit)?;
        let Some(function) = module.read(|it| workbench::function_at(it, offset))? else { return Ok(Ok(Value::Null)) };
        let (name, range) =
            reader.read(&module, |it, lines| (workbench::function_name(it, &function), lines.range(function.range)))?;
        match view(&Subject { reader, module, function }) {
            Err(error) if matches!(error.downcast_ref(), Some(Failure::Cancelled)) => Err(Failure::Cancelled),
            result => Ok(result.map(|mut value| {
                (value["function"], value["range"]) = (name.into(), json!(range));
                value
            })),
        }
    })?
}

async fn without_llvm(
    session: &Session,
    arguments: ViewArguments,
    view: fn(&Subject) -> Result<Value>,
) -> Result<Value> {
    let ViewArguments { uri, position, .. } = arguments;
    let (revision, reader) = (session.document(&uri).ok_or_else(|| not_open(&uri))?.current(), session.reader(&uri));
    tokio::task::spawn_blocking(move || answer(&reader, &revision, position, view)).await?
}

async fn with_llvm(
    session: &Arc<Session>,
    arguments: ViewArguments,
    view: impl Fn(&Subject, &Builder, CompileOptions, Control) -> Result<Value> + Send + 'static,
) -> Result<Value> {
    let ViewArguments { uri, position, options, .. } = arguments;
    let (revision, reader) = (session.document(&uri).ok_or_else(|| not_open(&uri))?.current(), session.reader(&uri));
    let options = session.compile_options(&options)?;
    let _turn = TURNS.acquire().await?;
    with_builder(session, &revision.clone(), Arc::default(), move |builder| {
        answer(&reader, &revision, position, |subject| {
            let is_cancelled = &|| builder.is_cancelled() || subject.module.is_stale();
            view(subject, builder, options.clone(), Control { is_cancelled, is_background: false })
        })
    })
    .await
}

pub async fn cfg(session: &Session, arguments: ViewArguments) -> Result<Value> {
    without_llvm(session, arguments, |subject| {
        Ok(subject.reader.read(&subject.module, |snapshot, lines| {
            let graph = Graph::new(snapshot, &subject.function);
            let blocks = graph.blocks.iter().map(|it| {
                json!({ "name": it.name, "range": lines.range(it.range), "lines": it.lines, "moreLines": it.more_lines,
                        "reachable": it.is_reachable, "loopHeader": it.is_loop_header })
            });
            let edges = graph.edges.iter().map(
                |it| json!({ "from": it.from, "to": it.to, "label": it.label, "share": it.share, "back": it.is_back }),
            );
            json!({ "dot": graph.dot(), "blocks": Value::from_iter(blocks), "edges": Value::from_iter(edges) })
        })?)
    })
    .await
}

pub async fn extract(session: &Session, arguments: ViewArguments) -> Result<Value> {
    without_llvm(session, arguments, |subject| {
        let standalone = subject.module.read(|it| Standalone::new(it, &subject.function, Purpose::Reproducer))?;
        Ok(json!({ "text": standalone.text }))
    })
    .await
}

pub async fn assembly(session: &Arc<Session>, arguments: ViewArguments) -> Result<Value> {
    with_llvm(session, arguments, |subject, builder, options, control| {
        let Subject { reader, module, function } = subject;
        let options = CompileOptions { emit: Emit::Assembly, ..options };
        let purpose = Purpose::Code { with_callees: needs_callees(&builder.llvm, &options, control)? };
        let listing = Listing::new(&subject.build(builder, purpose, options, control)?.1);
        let ranges: HashMap<_, Vec<Range>> = reader.read(module, |snapshot, lines| {
            let found = workbench::instructions_by_position(snapshot, function).into_iter();
            found.map(|(at, all)| (at, all.iter().take(MAX_IR_RANGES).map(|&it| lines.range(it)).collect())).collect()
        })?;
        // Finding a file reads the disk.
        let mut locations = HashMap::new();
        let lines = listing.positions.iter().map(|(line, at)| {
            let key = (&at.file.folder, &at.file.name, at.line, at.column);
            let source = locations.entry(key).or_insert_with(|| json!(reader.sources.location(at))).clone();
            let label = ll_analysis::SourcePosition { column: 0, ..at.clone() }.to_string();
            let ir = ranges.get(&(at.line, at.column)).map_or(&[][..], Vec::as_slice);
            json!({ "line": line, "source": source, "label": label, "ir": ir })
        });
        Ok(json!({ "text": listing.text, "lines": Value::from_iter(lines) }))
    })
    .await
}

pub async fn optimize(session: &Arc<Session>, arguments: ViewArguments) -> Result<Value> {
    let (passes, applies) = (arguments.passes.trim().to_owned(), arguments.apply);
    ensure!(!passes.is_empty(), "name the passes to run, such as `instcombine` or `default<O2>`");
    let (sender, edits) = std::sync::mpsc::channel();
    let view = with_llvm(session, arguments, move |subject, builder, options, control| {
        let run = |passes, target| {
            let options =
                CompileOptions { target, emit: Emit::Text, optimization: None, passes, keeps_processors: true };
            let purpose = Purpose::Passes { with_callees: needs_callees(&builder.llvm, &options, control)? };
            let (standalone, printed) = subject.build(builder, purpose, options, control)?;
            let result = subject.module.read(|it| Transplant::new(it, &subject.function, &standalone, &printed))?;
            result.context("the passes have removed or renamed the function")
        };
        let target = own_target(options.target);
        let after = run(Some(passes.clone()), target.clone())?;
        // The original goes through LLVM too, so that the two differ only in what the passes have done.
        let before = run(None, target.clone())?;
        if applies && after.text() != before.text() {
            if target.is_chosen() {
                ensure!(
                    after.text() == run(Some(passes.clone()), TargetOptions::default())?.text(),
                    "cannot apply the result: it holds only for the settings `compile.cpu` and `compile.features`; \
                     clear them, or give the function its own \"target-cpu\""
                );
            }
            _ = sender.send(subject.edit(builder, &before, &after, control).context("cannot apply the result")?);
        }
        Ok(json!({ "before": before.text(), "after": after.text() }))
    })
    .await?;
    if let Some(edit) = edits.try_iter().last() {
        session.apply_edit(edit).await?;
    }
    Ok(view)
}

/// The result of passes may go into the text, so it is for the module's own target. A processor that was chosen for
/// another target means nothing there.
fn own_target(settings: TargetOptions) -> TargetOptions {
    if settings.triple.is_some() { TargetOptions::default() } else { settings }
}

impl Subject<'_> {
    /// The function's own module, and the text that LLVM has made of it.
    fn build(
        &self,
        builder: &Builder,
        purpose: Purpose,
        options: CompileOptions,
        control: Control,
    ) -> Result<(Standalone, String)> {
        let (standalone, compilation) = self.module.read(|snapshot| {
            let standalone = Standalone::new(snapshot, &self.function, purpose);
            let compilation =
                Compilation::of_function(snapshot, file_name(&self.module.document.uri), &standalone, options);
            (standalone, compilation)
        })?;
        let bytes = builder.run(compilation, &self.module, Some(&self.function), control)?;
        Ok((standalone, String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// The passes have seen only part of the module, so LLVM judges the whole of it as it would be.
    fn edit(
        &self,
        builder: &Builder,
        before: &Transplant,
        result: &Transplant,
        control: Control,
    ) -> Result<WorkspaceEdit> {
        let edit = self.module.read(|snapshot| {
            let edits = result.edits(snapshot, &self.function, before).map_err(|reason| anyhow!(reason));
            edits.map(|edits| self.module.workspace_edit(snapshot, self.reader.abilities, edits))
        })??;
        let fault = |change: &dyn Fn(Draft) -> Draft| -> Result<_> {
            let excerpt = self.module.read(|it| change(Draft::module(it)).finish(it))?;
            Ok(match judge::first_run(&builder.llvm, &excerpt, control)? {
                Outcome::Parsed(findings) => findings.all.lines().next().map(str::to_owned),
                Outcome::ParseError { message, .. } | Outcome::Died(message) => Some(message),
            })
        };
        match fault(&|draft| draft.with_replacement(self.function.range, result.text()))? {
            Some(message) if fault(&|draft| draft)?.is_none() => bail!("it would break the module: {message}"),
            _ => Ok(edit),
        }
    }
}
