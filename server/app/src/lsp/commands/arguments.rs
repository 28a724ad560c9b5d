//! What the commands about a whole module take.

use std::path::{Path, PathBuf};

use anyhow::Result;
use ll_driver::{DocumentVersion, only_module};
use ll_syntax::TextSize;
use serde::Deserialize;
use tower_lsp_server::ls_types::{Position, Uri};

use crate::compile_settings::CompileSettings;
use crate::lsp::open_document::Revision;
use crate::lsp::session::Session;
use crate::lsp::settings::lenient;
use crate::lsp::sources::file_path;

/// What LLVM and a running program are told that a document is called. It is one part of a path.
pub fn file_name(uri: &Uri) -> String {
    let path = file_path(uri);
    path.as_deref().and_then(Path::file_name).map_or("untitled".into(), |name| name.to_string_lossy()).into_owned()
}

#[derive(Deserialize)]
pub struct ModuleArguments {
    pub uri: Uri,
    position: Option<Position>,
    pub output: Option<PathBuf>,
    #[serde(default, deserialize_with = "lenient")]
    pub options: CompileSettings,
}

impl ModuleArguments {
    /// The module at the position, with its offset, or else the document's only one.
    pub fn module(&self, session: &Session) -> Result<(Revision, Option<TextSize>)> {
        let revision = session.revision(&self.uri)?;
        if let Some(position) = self.position {
            return Ok(revision.at(position, session.abilities().unit).map(|(module, at)| (module, Some(at)))?);
        }
        let start = revision.read(|it| only_module(it, &file_name(&self.uri)).map(|it| it.range()))??;
        Ok((revision.within(start.start()), None))
    }
}
