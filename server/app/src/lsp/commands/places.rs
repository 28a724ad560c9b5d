//! The commands that lead from one place to another: IR to source, source to IR, and a dump to the one before.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use ll_driver::DocumentVersion;
use ll_ide::dumps::{Dump, with_previous};
use serde::{Deserialize, Serialize};
use tower_lsp_server::ls_types::{Location, Position, Uri};

use crate::lsp::open_document::Revision;
use crate::lsp::reading::Reader;
use crate::lsp::session::Session;

#[derive(Deserialize)]
pub struct PlaceArguments {
    uri: Uri,
    position: Position,
}

#[derive(Deserialize)]
pub struct LineArguments {
    uri: Uri,
    file: Option<PathBuf>,
    line: u32,
}

#[derive(Serialize)]
pub struct Dumps {
    before: Dump,
    after: Dump,
}

pub async fn source(session: &Session, PlaceArguments { uri, position }: PlaceArguments) -> Result<Location> {
    let find = move |reader: &Reader, revision: &Revision| {
        let (module, offset) = revision.at(position, reader.abilities.unit)?;
        reader.source(&module, offset)?
    };
    session.command(&uri, find).await
}

pub async fn instructions(
    session: &Session,
    LineArguments { uri, file, line }: LineArguments,
) -> Result<Vec<Location>> {
    session.command(&uri, move |reader, revision| Ok(reader.instructions(revision, file.as_ref(), line)?)).await
}

pub async fn previous_dump(session: &Session, PlaceArguments { uri, position }: PlaceArguments) -> Result<Dumps> {
    let find = move |reader: &Reader, revision: &Revision| {
        let (_, offset) = revision.at(position, reader.abilities.unit)?;
        let [before, after] = revision.read(|it| with_previous(it, offset))?.map_err(|reason| anyhow!(reason))?;
        Ok(Dumps { before, after })
    };
    session.command(&uri, find).await
}
