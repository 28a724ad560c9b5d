//! What all requests share: the client, the open documents and the chosen LLVM.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::Context;
use ll_llvm::Llvm;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{Semaphore, watch};
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::Uri;
use tower_lsp_server::ls_types::notification::Notification;

use super::abilities::Abilities;
use super::open_document::{OpenDocument, Revision};
use super::reading::Reader;
use super::settings::Settings;
use super::sources::{SourceFinder, file_path};
use super::uris;
use super::workspace::{Search, Workspace};

#[derive(Clone)]
pub enum LlvmState {
    Starting,
    Ready(Arc<Llvm>),
    /// With the reason, unless the user has chosen `none`.
    Missing(Option<String>),
}

impl LlvmState {
    pub fn ready(&self) -> Option<Arc<Llvm>> {
        if let LlvmState::Ready(llvm) = self { Some(llvm.clone()) } else { None }
    }
}

#[derive(Serialize, Deserialize)]
struct Status {
    llvm: Option<LlvmInUse>,
    problem: Option<String>,
    busy: bool,
}

#[derive(Serialize, Deserialize)]
struct LlvmInUse {
    version: String,
    library: String,
}

impl Notification for Status {
    type Params = Status;
    const METHOD: &'static str = "ll-analyzer/status";
}

pub struct Session {
    pub client: Client,
    pub abilities: OnceLock<Abilities>,
    pub documents: Mutex<HashMap<Uri, Arc<OpenDocument>>>,
    pub llvm: watch::Sender<LlvmState>,
    /// These bound the number of workers, however many documents are open.
    pub quick_checks: Arc<Semaphore>,
    pub slow_checks: Arc<Semaphore>,
    /// This bounds the number of threads when many are opened at once.
    pub first_sweeps: Arc<Semaphore>,
    pub workspace: Arc<Workspace>,
    pub settings: Mutex<Settings>,
    busy: AtomicUsize,
}

impl Session {
    pub fn new(client: Client) -> Arc<Session> {
        Arc::new(Session {
            client,
            abilities: OnceLock::new(),
            documents: Mutex::default(),
            llvm: watch::Sender::new(LlvmState::Starting),
            quick_checks: Arc::new(Semaphore::new(2)),
            slow_checks: Arc::new(Semaphore::new(1)),
            first_sweeps: Arc::new(Semaphore::new(2)),
            workspace: Arc::default(),
            settings: Mutex::default(),
            busy: AtomicUsize::new(0),
        })
    }

    pub fn abilities(&self) -> Abilities {
        *self.abilities.get_or_init(|| Abilities::of(&Value::Null))
    }

    pub fn document(&self, uri: &Uri) -> Option<Arc<OpenDocument>> {
        self.documents.lock().get(uri).cloned()
    }

    /// The current version of a document that must be open.
    pub fn revision(&self, uri: &Uri) -> anyhow::Result<Revision> {
        Ok(self.document(uri).with_context(|| format!("`{}` is not open", uris::as_spelt(uri)))?.current())
    }

    pub fn reader(&self, uri: &Uri) -> Reader {
        let base = file_path(uri).and_then(|path| Some(path.parent()?.to_owned()));
        let settings = self.settings.lock();
        let sources = SourceFinder { remapped: settings.source_folders.clone().unwrap_or_default(), base };
        Reader { abilities: self.abilities(), llvm: self.llvm.borrow().ready(), sources, hints: settings.hints() }
    }

    pub fn search(&self) -> Search {
        let open = self.documents.lock().values().map(OpenDocument::current).collect();
        Search { workspace: self.workspace.clone(), open, unit: self.abilities().unit }
    }

    /// Waits for an LLVM that is still starting.
    pub async fn started_llvm(&self) -> LlvmState {
        let mut states = self.llvm.subscribe();
        let state = states.wait_for(|state| !matches!(state, LlvmState::Starting)).await;
        state.map_or(LlvmState::Missing(None), |state| state.clone())
    }

    /// The status says that LLVM is busy until the guard is dropped.
    pub fn busy(self: &Arc<Self>) -> Busy {
        if self.busy.fetch_add(1, Ordering::Relaxed) == 0 {
            self.send_status();
        }
        Busy(self.clone())
    }

    pub fn send_status(self: &Arc<Self>) {
        if !self.abilities().status {
            return;
        }
        let state = self.llvm.borrow().clone();
        let llvm = state.ready().map(|llvm| LlvmInUse {
            version: llvm.version().to_owned(),
            library: llvm.installation().library.display().to_string(),
        });
        let problem = if let LlvmState::Missing(reason) = state { reason } else { None };
        let status = Status { llvm, problem, busy: self.busy.load(Ordering::Relaxed) > 0 };
        let client = self.client.clone();
        tokio::spawn(async move { client.send_notification::<Status>(status).await });
    }
}

pub struct Busy(Arc<Session>);

impl Drop for Busy {
    fn drop(&mut self) {
        if self.0.busy.fetch_sub(1, Ordering::Relaxed) == 1 {
            self.0.send_status();
        }
    }
}
