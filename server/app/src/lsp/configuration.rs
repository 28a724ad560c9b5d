//! Gets the settings from the client, and acts on each change.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ll_driver::toolchain;
use parking_lot::Mutex;
use tower_lsp_server::ls_types::{ConfigurationItem, MessageType};

use super::diagnostics;
use super::session::{LlvmState, Session};
use super::settings::{SECTION, Settings};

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
        session.llvm.send_replace(LlvmState::Starting);
        let wanted = choice.clone();
        let started =
            tokio::task::spawn_blocking(move || toolchain::start(wanted.as_deref()).map_err(|error| error.to_string()))
                .await;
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
        session.llvm.send_replace(state.clone());
        for open in session.documents.lock().values() {
            open.set_llvm(state.ready().map(|llvm| llvm.major()));
            diagnostics::start(session, open);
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
}

fn refresh_hints(session: &Session) {
    if session.abilities().refreshes_hints {
        let client = session.client.clone();
        tokio::spawn(async move { client.inlay_hint_refresh().await });
    }
}
