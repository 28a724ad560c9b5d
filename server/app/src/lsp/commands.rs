//! The `workspace/executeCommand` commands. Each has a line in the list here.

mod arguments;
mod compile;
mod editing;
mod job;
mod llvm;
mod places;
pub mod run;
mod views;

use std::sync::Arc;

use serde_json::Value;
use tower_lsp_server::jsonrpc;
use tower_lsp_server::ls_types::ExecuteCommandParams;

pub use self::compile::Running;
use super::code_actions::APPLY_ACTION;
use super::requests::parse;
use super::session::Session;

/// Makes the list of names and the dispatch from one table. Each line has a command's name and the call that answers it.
macro_rules! commands {
    (|$session:ident, $running:ident, $token:ident, $argument:ident| $($name:expr => $call:expr,)*) => {
        pub const NAMES: &[&str] = &[$($name),*];

        /// The outer error is that there is no such command, or that its argument is wrong.
        pub async fn execute(
            $session: &Arc<Session>,
            $running: &Running,
            params: ExecuteCommandParams,
        ) -> jsonrpc::Result<anyhow::Result<Value>> {
            let $token = params.work_done_progress_params.work_done_token;
            let $argument = params.arguments.into_iter().next().unwrap_or_default();
            match params.command {
                $(name if name == $name => Ok($call.await.and_then(|answer| Ok(serde_json::to_value(answer)?))),)*
                name => Err(jsonrpc::Error::invalid_params(format!("there is no command `{name}`"))),
            }
        }
    };
}

commands! {
    |session, running, token, argument|
    "ll-analyzer.compile" => compile::compile(session, running, parse(argument)?, token),
    "ll-analyzer.listLlvm" => llvm::list(session),
    "ll-analyzer.source" => places::source(session, parse(argument)?),
    "ll-analyzer.instructions" => places::instructions(session, parse(argument)?),
    "ll-analyzer.assembly" => views::assembly(session, parse(argument)?),
    "ll-analyzer.optimize" => views::optimize(session, parse(argument)?),
    "ll-analyzer.cfg" => views::cfg(session, parse(argument)?),
    "ll-analyzer.extract" => views::extract(session, parse(argument)?),
    "ll-analyzer.prepareRun" => run::prepare(session, parse(argument)?),
    "ll-analyzer.disassemble" => llvm::disassemble(session, parse(argument)?),
    "ll-analyzer.refactor" => editing::refactor(session, parse(argument)?),
    "ll-analyzer.previousDump" => places::previous_dump(session, parse(argument)?),
    APPLY_ACTION => editing::apply_action(session, parse(argument)?),
}
