//! Gets the settings from the client, and acts on each change.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ll_driver::toolchain;
use parking_lot::Mutex;
use tower_lsp_server::ls_types::{ConfigurationItem, MessageType};

use super::diagnostics;
use super::open_document::OpenDocument;
use super::session::{LlvmState, Session};
use super::settings::{SECTION, Settings};
use crate::project::Project;

#[derive(Default)]
pub struct Configuration {
    /// `--llvm`, which wins over the setting.
    flag: Option<String>,
    /// From the initialisation options.
    pub initial: Mutex<Settings>,
    changes: AtomicU64,
    /// The choice that the session's LLVM is or will be the result of.
    choice: Mutex<Option<Option<String>>>,
}

impl Configuration {
    pub fn new(flag: Option<String>) -> Configuration {
        Configuration { flag, ..Configuration::default() }
    }

    /// For each key, what the client has pushed wins over its configuration, and that over the initialisation options.
    pub async fn update(&self, session: &Arc<Session>, mut pushed: Settings) {
        let change = self.changes.fetch_add(1, Ordering::Relaxed) + 1;
        // Asking takes a round trip, during which later requests would see the old settings.
        if session.abilities().configuration && pushed == Settings::default() {
            let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
            let answers = session.client.configuration(vec![item]).await.unwrap_or_default();
            // Newer settings have overtaken the answer.
            if change != self.changes.load(Ordering::Relaxed) {
                return;
            }
            pushed = answers.first().map(Settings::of).unwrap_or_default();
        }
        let settings = pushed.or(self.initial.lock().clone());
        let old = std::mem::replace(&mut *session.settings.lock(), settings.clone());
        if old.hints() != settings.hints() {
            refresh_hints(session);
        }
        let choice = self.flag.clone().or(settings.llvm.and_then(|word| word.0));
        self.choose_llvm(session, choice.or_else(|| std::env::var(toolchain::VARIABLE).ok())).await;
    }

    async fn choose_llvm(&self, session: &Arc<Session>, choice: Option<String>) {
        if self.choice.lock().replace(choice.clone()).is_some_and(|old| old == choice) {
            return;
        }
        session.is_llvm_left_to_projects.store(choice.as_deref().is_none_or(str::is_empty), Ordering::Relaxed);
        session.llvm.send_replace(LlvmState::Starting);
        let wanted = choice.clone();
        let state = LlvmState::start(move || Ok(toolchain::start(wanted.as_deref())?)).await;
        if self.choice.lock().as_ref() == Some(&choice) {
            session.llvm.send_replace(state.clone());
            llvm_started(session, state, None).await;
        }
    }
}

/// `version` is that which a project has asked for. Without one, this is the session's own LLVM.
pub async fn llvm_started(session: &Arc<Session>, state: LlvmState, version: Option<u32>) {
    let documents: Vec<_> = session.documents.lock().values().cloned().collect();
    for document in documents.iter().filter(|it| version.is_none() || session.project_version(&it.uri) == version) {
        take_llvm(session, document);
    }
    session.send_status();
    // Offsets depend on the data layout that LLVM has for the target.
    if session.settings.lock().hints().offsets {
        refresh_hints(session);
    }
    if let LlvmState::Missing(Some(reason)) = state {
        let message = format!(
            "ll-analyzer works without LLVM's own checks and cannot compile: {reason}. The setting `ll-analyzer.llvm` takes a version or a path."
        );
        tracing::warn!("{message}");
        session.client.show_message(MessageType::WARNING, message).await;
    }
}

fn refresh_hints(session: &Session) {
    if session.abilities().refreshes_hints {
        let client = session.client.clone();
        tokio::spawn(async move { client.inlay_hint_refresh().await });
    }
}

/// Checks a document anew with the LLVM that is meant for it, which is started if no other document has it.
pub fn take_llvm(session: &Arc<Session>, document: &Arc<OpenDocument>) {
    if let Some(version) = session.project_version(&document.uri)
        && session.add_project_llvm(version)
    {
        tokio::spawn(start_llvm(session.clone(), version, document.project()));
    }
    document.set_llvm(session.llvm_of(&document.uri).borrow().ready().map(|llvm| llvm.major()));
    diagnostics::start(session, document);
}

async fn start_llvm(session: Arc<Session>, version: u32, project: Arc<Project>) {
    let state = LlvmState::start(move || project.start_llvm(None)).await;
    session.set_project_llvm(version, state.clone());
    llvm_started(&session, state, Some(version)).await;
}
