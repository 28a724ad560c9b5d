//! What all requests share: the client, the open documents and the chosen LLVM.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use ll_driver::toolchain;
use ll_ide::HintKinds;
use ll_llvm::Llvm;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, watch};
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::notification::Notification;
use tower_lsp_server::ls_types::{MessageType, Uri};

use super::abilities::Abilities;
use super::diagnostics;
use super::open_document::OpenDocument;
use super::reading::Reader;
use super::sources::{Sources, file_path};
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

enum StatusNotification {}

impl Notification for StatusNotification {
    type Params = Value;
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
    hints: Mutex<HintKinds>,
    compile_settings: Mutex<Value>,
    source_folders: Mutex<BTreeMap<PathBuf, PathBuf>>,
    /// `--llvm`, which wins over the setting.
    flag: Option<String>,
    /// The choice that `llvm` is or will be the result of.
    choice: Mutex<Option<Option<String>>>,
    busy: AtomicUsize,
}

impl Session {
    pub fn new(client: Client, flag: Option<String>) -> Arc<Session> {
        Arc::new(Session {
            client,
            abilities: OnceLock::new(),
            documents: Mutex::default(),
            llvm: watch::Sender::new(LlvmState::Starting),
            quick_checks: Arc::new(Semaphore::new(2)),
            slow_checks: Arc::new(Semaphore::new(1)),
            first_sweeps: Arc::new(Semaphore::new(2)),
            workspace: Arc::default(),
            hints: Mutex::default(),
            compile_settings: Mutex::default(),
            source_folders: Mutex::default(),
            flag,
            choice: Mutex::default(),
            busy: AtomicUsize::new(0),
        })
    }

    pub fn abilities(&self) -> Abilities {
        *self.abilities.get_or_init(|| Abilities::of(&Value::Null))
    }

    pub fn document(&self, uri: &Uri) -> Option<Arc<OpenDocument>> {
        self.documents.lock().get(uri).cloned()
    }

    pub fn reader(&self, uri: &Uri) -> Reader {
        let base = file_path(uri).and_then(|path| Some(path.parent()?.to_owned()));
        let sources = Sources { remapped: self.source_folders.lock().clone(), base };
        Reader { abilities: self.abilities(), llvm: self.llvm.borrow().ready(), sources, hints: *self.hints.lock() }
    }

    pub fn search(&self) -> Search {
        let open = self.documents.lock().values().map(OpenDocument::current).collect();
        Search { workspace: self.workspace.clone(), open, unit: self.abilities().unit }
    }

    /// `options` are a command's own.
    pub fn compile_options(&self, options: &Value) -> anyhow::Result<ll_llvm::CompileOptions> {
        ll_driver::compile::options::from_settings(&self.compile_settings.lock(), options)
    }

    /// Waits for an LLVM that is still starting.
    pub async fn started_llvm(&self) -> LlvmState {
        let mut states = self.llvm.subscribe();
        let state = states.wait_for(|state| !matches!(state, LlvmState::Starting)).await;
        state.map_or(LlvmState::Missing(None), |state| state.clone())
    }

    /// Takes the `ll-analyzer` section of the settings.
    pub async fn configure(self: &Arc<Self>, settings: &Value) {
        *self.source_folders.lock() = serde_json::from_value(settings["sourceFolders"].clone()).unwrap_or_default();
        *self.compile_settings.lock() = settings["compile"].clone();
        let hints = serde_json::from_value(settings["inlayHints"].clone()).unwrap_or_default();
        if std::mem::replace(&mut *self.hints.lock(), hints) != hints {
            self.refresh_hints();
        }
        self.choose_llvm(&settings["llvm"]).await;
    }

    fn refresh_hints(&self) {
        if self.abilities().refreshes_hints {
            let client = self.client.clone();
            tokio::spawn(async move { client.inlay_hint_refresh().await });
        }
    }

    async fn choose_llvm(self: &Arc<Self>, setting: &Value) {
        let setting = match setting {
            Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
            Value::Number(version) => Some(version.to_string()),
            _ => None,
        };
        let choice = self.flag.clone().or(setting).or_else(|| std::env::var(toolchain::VARIABLE).ok());
        if self.choice.lock().replace(choice.clone()).is_some_and(|old| old == choice) {
            return;
        }
        self.llvm.send_replace(LlvmState::Starting);
        let wanted = choice.clone();
        let started = tokio::task::spawn_blocking(move || toolchain::start(wanted.as_deref())).await;
        if self.choice.lock().as_ref() != Some(&choice) {
            return;
        }
        let state = match started.unwrap_or_else(|panic| Err(panic.to_string())) {
            Ok(Some(llvm)) => {
                tracing::info!("using LLVM {} from {}", llvm.version(), llvm.installation().library.display());
                LlvmState::Ready(Arc::new(llvm))
            }
            Ok(None) => LlvmState::Missing(None),
            Err(reason) => LlvmState::Missing(Some(reason)),
        };
        self.llvm.send_replace(state.clone());
        for open in self.documents.lock().values() {
            open.set_llvm(state.ready().map(|llvm| llvm.major()));
            diagnostics::start(self, open);
        }
        self.send_status();
        // Offsets depend on the data layout that LLVM has for the target.
        if self.hints.lock().offsets {
            self.refresh_hints();
        }
        if let LlvmState::Missing(Some(reason)) = state {
            let message = format!(
                "ll-analyzer works without LLVM's own checks and cannot compile: {reason}. The setting `ll-analyzer.llvm` takes a version or a path."
            );
            tracing::warn!("{message}");
            self.client.show_message(MessageType::WARNING, message).await;
        }
    }

    /// The status says that LLVM is busy until the guard is dropped.
    pub fn busy(self: &Arc<Self>) -> Busy {
        if self.busy.fetch_add(1, Ordering::Relaxed) == 0 {
            self.send_status();
        }
        Busy(self.clone())
    }

    fn send_status(self: &Arc<Self>) {
        if !self.abilities().status {
            return;
        }
        let state = self.llvm.borrow().clone();
        let llvm = state
            .ready()
            .map(|llvm| json!({ "version": llvm.version(), "library": llvm.installation().library.to_string_lossy() }));
        let problem = if let LlvmState::Missing(reason) = state { reason } else { None };
        let status = json!({ "llvm": llvm, "problem": problem, "busy": self.busy.load(Ordering::Relaxed) > 0 });
        let client = self.client.clone();
        tokio::spawn(async move { client.send_notification::<StatusNotification>(status).await });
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
