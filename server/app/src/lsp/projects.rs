//! Keeps each open document's project file in force.
//!
//! The server looks for changes itself: the file may be above the workspace, and many editors watch no files.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tower_lsp_server::ls_types::{MessageType, Uri};

use super::configuration::take_llvm;
use super::session::Session;
use super::sources::file_path;
use crate::project::{Project, Projects};

const INTERVAL: Duration = Duration::from_secs(1);

/// A document without a file has an empty project.
pub fn find(projects: &mut Projects, uri: &Uri) -> Result<Arc<Project>> {
    file_path(uri).map_or_else(|| Ok(Arc::default()), |path| projects.of(&path))
}

/// While a file is wrong, what it said last stays in force, and the user is told once.
pub async fn watch(session: Arc<Session>) {
    let mut told = HashSet::new();
    loop {
        tokio::time::sleep(INTERVAL).await;
        let documents: Vec<_> = session.documents.lock().values().cloned().collect();
        let read_all = move || {
            let mut projects = Projects::default();
            documents.into_iter().map(|document| (find(&mut projects, &document.uri), document)).collect::<Vec<_>>()
        };
        let mut problems = HashSet::new();
        for (found, document) in tokio::task::spawn_blocking(read_all).await.unwrap_or_default() {
            let is_open = session.document(&document.uri).is_some_and(|open| Arc::ptr_eq(&open, &document));
            match found {
                Ok(project) if is_open && project != document.project() => {
                    document.set_project(project);
                    take_llvm(&session, &document);
                }
                Ok(_) => {}
                Err(error) => _ = problems.insert(format!("{error:#}")),
            }
        }
        for problem in problems.difference(&told) {
            session.client.show_message(MessageType::ERROR, format!("ll-analyzer: {problem}")).await;
        }
        told = problems;
    }
}
