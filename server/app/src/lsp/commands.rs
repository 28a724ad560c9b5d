//! The `workspace/executeCommand` commands. Each has a line in the list here and an arm in [`Command::run`].

mod arguments;
mod compile;
mod editing;
mod job;
mod llvm;
mod places;
pub mod run;
mod views;

use std::sync::Arc;

use anyhow::Result;
use serde::de::IgnoredAny;
use serde_json::{Value, to_value};
use tower_lsp_server::jsonrpc;
use tower_lsp_server::ls_types::ProgressToken;

use self::arguments::ModuleArguments;
pub use self::compile::Running;
use super::session::Session;
use super::{code_actions, requests};

/// Makes the enum, its parser and the list of names from one table.
macro_rules! commands {
    ($($name:expr => $variant:ident($argument:ty),)*) => {
        pub enum Command {
            $($variant($argument),)*
        }

        pub const NAMES: &[&str] = &[$($name),*];

        impl Command {
            pub fn parse(name: &str, argument: Value) -> jsonrpc::Result<Command> {
                match name {
                    $(_ if name == $name => requests::parse(argument).map(Command::$variant),)*
                    _ => Err(jsonrpc::Error::invalid_params(format!("there is no command `{name}`"))),
                }
            }
        }
    };
}

commands! {
    "ll-analyzer.compile" => Compile(ModuleArguments),
    "ll-analyzer.listLlvm" => ListLlvm(IgnoredAny),
    "ll-analyzer.source" => Source(places::PlaceArguments),
    "ll-analyzer.instructions" => Instructions(places::LineArguments),
    "ll-analyzer.assembly" => Assembly(views::Arguments),
    "ll-analyzer.optimize" => Optimize(views::Arguments),
    "ll-analyzer.cfg" => Cfg(views::Arguments),
    "ll-analyzer.extract" => Extract(views::Arguments),
    "ll-analyzer.prepareRun" => PrepareRun(ModuleArguments),
    "ll-analyzer.disassemble" => Disassemble(ModuleArguments),
    "ll-analyzer.refactor" => Refactor(editing::RefactorArguments),
    "ll-analyzer.previousDump" => PreviousDump(places::PlaceArguments),
    code_actions::APPLY_ACTION => ApplyAction(Box<code_actions::Chosen>),
}

impl Command {
    pub async fn run(self, session: &Arc<Session>, running: &Running, token: Option<ProgressToken>) -> Result<Value> {
        let answer = match self {
            Command::Compile(arguments) => to_value(compile::compile(session, running, arguments, token).await?),
            Command::ListLlvm(IgnoredAny) => to_value(llvm::list(session).await?),
            Command::Source(arguments) => to_value(places::source(session, arguments).await?),
            Command::Instructions(arguments) => to_value(places::instructions(session, arguments).await?),
            Command::Assembly(arguments) => to_value(views::assembly(session, arguments).await?),
            Command::Optimize(arguments) => to_value(views::optimize(session, arguments).await?),
            Command::Cfg(arguments) => to_value(views::cfg(session, arguments).await?),
            Command::Extract(arguments) => to_value(views::extract(session, arguments).await?),
            Command::PrepareRun(arguments) => to_value(run::prepare(session, arguments).await?),
            Command::Disassemble(arguments) => to_value(llvm::disassemble(session, arguments).await?),
            Command::Refactor(arguments) => to_value(editing::refactor(session, arguments).await?),
            Command::PreviousDump(arguments) => to_value(places::previous_dump(session, arguments).await?),
            Command::ApplyAction(chosen) => editing::apply_action(session, *chosen).await.map(to_value)?,
        };
        Ok(answer?)
    }
}
