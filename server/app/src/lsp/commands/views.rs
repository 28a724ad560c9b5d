//! The views of the function at a position: its graph, its own module, its assembly and its IR after some passes.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use ll_analysis::{PlacedItem, SourcePosition};
use ll_driver::DocumentVersion;
use ll_driver::build::{Request, build};
use ll_driver::passes::Pipeline;
use ll_ide::workbench::{self, Graph, Listing};
use ll_llvm::{CompileOptions, Control, Emit};
use ll_syntax::Symbol;
use ll_transform::{Purpose, Standalone};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use tower_lsp_server::ls_types::{Location, Position, Range, Uri, WorkspaceEdit};

use super::arguments::file_name;
use super::job::{Job, output_of};
use crate::compile_settings::CompileSettings;
use crate::lsp::open_document::Revision;
use crate::lsp::reading::Reader;
use crate::lsp::session::Session;
use crate::lsp::settings::lenient;

/// Bounds the number of workers, however fast the cursor moves.
static TURNS: Semaphore = Semaphore::const_new(2);

/// A line of a macro may have thousands of instructions, and as many lines of assembly.
const MAX_IR_RANGES: usize = 32;

#[derive(Deserialize)]
pub struct Arguments {
    uri: Uri,
    position: Position,
    #[serde(default, deserialize_with = "lenient")]
    options: CompileSettings,
    #[serde(default)]
    passes: String,
    #[serde(default)]
    apply: bool,
}

#[derive(Serialize)]
pub struct View<T> {
    function: String,
    range: Range,
    #[serde(flatten)]
    content: T,
}

/// There is no view where there is no function.
type Answer<T> = Result<Option<View<T>>>;

/// The function that a view is of.
struct Subject<'a> {
    reader: &'a Reader,
    module: Revision,
    function: PlacedItem,
}

fn view_at<T>(reader: &Reader, text: &Revision, position: Position, view: impl Fn(&Subject) -> Result<T>) -> Answer<T> {
    let (module, offset) = text.at(position, reader.abilities.unit)?;
    let Some(function) = module.read(|it| workbench::function_at(it, offset))? else { return Ok(None) };
    let (name, range) =
        reader.read(&module, |it, lines| (workbench::function_name(it, &function), lines.range(function.range)))?;
    Ok(Some(View { function: name, range, content: view(&Subject { reader, module, function })? }))
}

async fn with_llvm<T: Send + 'static>(
    session: &Arc<Session>,
    arguments: Arguments,
    view: impl Fn(&Subject, &Job, CompileOptions, Control) -> Result<T> + Send + 'static,
) -> Answer<T> {
    let Arguments { uri, position, options, .. } = arguments;
    let (revision, reader) = (session.revision(&uri)?, session.reader(&uri));
    let options = session.compile_options(&uri, options)?;
    let _turn = TURNS.acquire().await?;
    let work = move |job: &Job| {
        let view = |subject: &Subject| {
            let is_cancelled = &|| job.is_cancelled() || subject.module.is_stale();
            view(subject, job, options.clone(), Control { is_cancelled, is_background: false })
        };
        revision.answer(|revision| view_at(&reader, revision, position, view))
    };
    Job::run(session, &uri, Arc::default(), work).await
}

#[derive(Serialize)]
pub struct Cfg {
    dot: String,
    blocks: Vec<PlacedBlock>,
    edges: Vec<workbench::Edge>,
}

#[derive(Serialize)]
struct PlacedBlock {
    range: Range,
    #[serde(flatten)]
    block: workbench::Block,
}

pub async fn cfg(session: &Session, Arguments { uri, position, .. }: Arguments) -> Answer<Cfg> {
    let view = |subject: &Subject| {
        Ok(subject.reader.read(&subject.module, |snapshot, lines| {
            let graph = Graph::new(snapshot, &subject.function);
            let place = |block: workbench::Block| PlacedBlock { range: lines.range(block.range), block };
            Cfg { dot: graph.dot(), blocks: graph.blocks.into_iter().map(place).collect(), edges: graph.edges }
        })?)
    };
    session.command(&uri, move |reader, revision| view_at(reader, revision, position, view)).await
}

#[derive(Serialize)]
pub struct Extracted {
    text: String,
}

pub async fn extract(session: &Session, Arguments { uri, position, .. }: Arguments) -> Answer<Extracted> {
    let view = |subject: &Subject| {
        let standalone = subject.module.read(|it| Standalone::new(it, &subject.function, Purpose::Reproducer))?;
        Ok(Extracted { text: standalone.text })
    };
    session.command(&uri, move |reader, revision| view_at(reader, revision, position, view)).await
}

#[derive(Serialize)]
pub struct Assembly {
    text: String,
    lines: Vec<AssemblyLine>,
}

#[derive(Serialize)]
struct AssemblyLine {
    line: usize,
    source: Option<Location>,
    label: String,
    ir: Vec<Range>,
}

pub async fn assembly(session: &Arc<Session>, arguments: Arguments) -> Answer<Assembly> {
    let name = file_name(&arguments.uri);
    with_llvm(session, arguments, move |Subject { reader, module, function }, job, options, control| {
        let options = CompileOptions { emit: Emit::Assembly, ..options };
        let (request, guessed) = module.read(|it| Request::for_view(it, &name, *function, options))?;
        let built = build(request, module, &job.llvm, control)?;
        job.show_codegen_errors(&built, module, Some(*function));
        let listing = Listing::new(&String::from_utf8_lossy(&output_of(built, module)?));
        let ranges: HashMap<_, Vec<Range>> = reader.read(module, |snapshot, lines| {
            let found = workbench::instructions_by_position(snapshot, function).into_iter();
            found.map(|(at, all)| (at, all.iter().take(MAX_IR_RANGES).map(|&it| lines.range(it)).collect())).collect()
        })?;
        // Finding a file reads the disk.
        let mut locations = HashMap::new();
        let lines = listing.positions.iter().map(|(line, at)| {
            let key = (&at.file.folder, &at.file.name, at.line, at.column);
            AssemblyLine {
                line: *line,
                source: locations.entry(key).or_insert_with(|| reader.sources.location(at)).clone(),
                label: SourcePosition { column: 0, ..at.clone() }.to_string(),
                ir: ranges.get(&(at.line, at.column)).cloned().unwrap_or_default(),
            }
        });
        Ok(Assembly { lines: lines.collect(), text: listing.text + &note_on(&guessed) })
    })
    .await
}

/// A last line for the view of a fragment.
fn note_on(guessed_types: &[Symbol]) -> String {
    let names: Vec<_> = guessed_types.iter().map(Symbol::to_string).collect();
    if names.is_empty() {
        String::new()
    } else {
        format!("\n; Sizes and offsets are guessed for {}\n", names.join(", "))
    }
}

#[derive(Serialize)]
pub struct Optimized {
    before: String,
    after: String,
    #[serde(skip)]
    edit: Option<WorkspaceEdit>,
}

pub async fn optimize(session: &Arc<Session>, arguments: Arguments) -> Answer<Optimized> {
    let (uri, passes, applies) = (arguments.uri.clone(), arguments.passes.trim().to_owned(), arguments.apply);
    ensure!(!passes.is_empty(), "name the passes to run, such as `instcombine` or `default<O2>`");
    let name = file_name(&uri);
    let view = with_llvm(session, arguments, move |Subject { reader, module, function }, job, options, control| {
        let (function, target) = (*function, options.target);
        let pipeline = Pipeline { module, function, name: &name, passes: &passes, target, llvm: &job.llvm, control };
        let change = pipeline.run()?;
        let mut view = Optimized { before: change.before.text(), after: change.after.text(), edit: None };
        if applies && view.before != view.after {
            let edits = pipeline.edits(&change)?;
            view.edit = Some(module.read(|it| module.workspace_edit(it, reader.abilities, edits))?);
        }
        Ok(view)
    });
    if !applies {
        return view.await;
    }
    let apply = async {
        let mut view = view.await?;
        if let Some(edit) = view.as_mut().and_then(|view| view.content.edit.take()) {
            session.apply_edit(edit).await?;
        }
        Ok(view)
    };
    session.editing(&uri, apply).await
}
