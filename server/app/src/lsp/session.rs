//! What all requests share: the client, the open documents and the chosen LLVM.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::Context;
use ll_llvm::{CompileOptions, Llvm};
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
use crate::compile_settings::CompileSettings;

#[derive(Clone)]
pub enum LlvmState {
    Starting,
    Ready(Arc<Llvm>),
    /// With the reason, unless the user has chosen `none`.
    Missing(Option<String>),
}

impl LlvmState {
    /// Runs `start` on another thread.
    pub async fn start(start: impl FnOnce() -> anyhow::Result<Option<Llvm>> + Send + 'static) -> LlvmState {
        match tokio::task::spawn_blocking(start).await.unwrap_or_else(|panic| Err(panic.into())) {
            Ok(Some(llvm)) => {
                tracing::info!("using LLVM {} from {}", llvm.version(), llvm.installation().library.display());
                LlvmState::Ready(Arc::new(llvm))
            }
            Ok(None) => LlvmState::Missing(None),
            Err(reason) => LlvmState::Missing(Some(reason.to_string())),
        }
    }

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
    /// The LLVM that the user has chosen, or else the newest.
    pub llvm: watch::Sender<LlvmState>,
    /// The settings are known, and choose no LLVM.
    pub is_llvm_left_to_projects: AtomicBool,
    /// Those that project files have asked for, by major version.
    project_llvms: Mutex<HashMap<u32, watch::Sender<LlvmState>>>,
    /// The status tells of the LLVM of the document that was last worked on.
    version_in_status: Mutex<Option<u32>>,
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
            is_llvm_left_to_projects: AtomicBool::new(false),
            project_llvms: Mutex::default(),
            version_in_status: Mutex::default(),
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
        let llvm = self.llvm_of(uri).borrow().ready();
        let settings = self.settings.lock();
        let sources = SourceFinder { remapped: settings.source_folders.clone().unwrap_or_default(), base };
        Reader { abilities: self.abilities(), llvm, sources, hints: settings.hints() }
    }

    pub fn search(&self) -> Search {
        let open = self.documents.lock().values().map(OpenDocument::current).collect();
        Search { workspace: self.workspace.clone(), open, unit: self.abilities().unit }
    }

    /// Each key of a command's `own` options wins over the settings, and those over the project's.
    pub fn compile_options(&self, uri: &Uri, own: CompileSettings) -> anyhow::Result<CompileOptions> {
        let of_project = self.document(uri).map(|it| it.project().compile.clone()).unwrap_or_default();
        own.or(self.settings.lock().compile.clone().unwrap_or_default().if_set_or(of_project)).options()
    }

    /// The LLVM that a document's project asks for, unless the user has chosen one.
    pub fn project_version(&self, uri: &Uri) -> Option<u32> {
        self.document(uri)?.project().llvm.filter(|_| self.is_llvm_left_to_projects.load(Ordering::Relaxed))
    }

    /// Returns whether it is new, and so has to be started.
    pub fn add_project_llvm(&self, version: u32) -> bool {
        let mut llvms = self.project_llvms.lock();
        !llvms.contains_key(&version) && llvms.insert(version, watch::Sender::new(LlvmState::Starting)).is_none()
    }

    pub fn set_project_llvm(&self, version: u32, state: LlvmState) {
        self.project_llvms.lock()[&version].send_replace(state);
    }

    pub fn llvm_of(&self, uri: &Uri) -> watch::Receiver<LlvmState> {
        self.llvm_with(self.project_version(uri))
    }

    fn llvm_with(&self, project_version: Option<u32>) -> watch::Receiver<LlvmState> {
        let llvms = self.project_llvms.lock();
        project_version.and_then(|version| llvms.get(&version)).unwrap_or(&self.llvm).subscribe()
    }

    /// Waits for an LLVM that is still starting.
    pub async fn started_llvm(&self, uri: Option<&Uri>) -> LlvmState {
        let has_started = |state: &LlvmState| !matches!(state, LlvmState::Starting);
        // Only then is it known whether projects have a say.
        _ = self.llvm.subscribe().wait_for(has_started).await;
        let mut states = self.llvm_with(uri.and_then(|uri| self.project_version(uri)));
        states.wait_for(has_started).await.map_or(LlvmState::Missing(None), |state| state.clone())
    }

    pub fn show_llvm_of(self: &Arc<Self>, uri: &Uri) {
        let version = self.project_version(uri);
        if std::mem::replace(&mut *self.version_in_status.lock(), version) != version {
            self.send_status();
        }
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
        let state = self.llvm_with(*self.version_in_status.lock()).borrow().clone();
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
