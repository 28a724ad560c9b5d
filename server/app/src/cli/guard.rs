//! `ll-analyzer guard`, which sees to it that a program run from an editor leaves no process behind.
//!
//! The editor starts it beside the program's terminal, and closes its stdin to stop the program. An editor that quits or
//! crashes closes it too. A signal to the terminal would not do: a process can ignore it, or leave the terminal.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;

use anyhow::Result;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::{RUN_VARIABLE, Status};

#[derive(clap::Args)]
pub struct Arguments {
    /// The value of LL_ANALYZER_RUN in the program's environment
    run: String,

    /// The first process of the program's terminal, which is spared unless it has that value too
    #[arg(value_parser = clap::value_parser!(u32).range(2..))]
    terminal: u32,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    _ = io::copy(&mut io::stdin(), &mut io::sink());
    let (mark, terminal) =
        (OsString::from(format!("{RUN_VARIABLE}={}", arguments.run)), Pid::from_u32(arguments.terminal));
    let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    let (mut system, mut killed) = (System::new()?, HashSet::new());
    // A process may start another before it is killed, so this goes on until it finds no new one.
    loop {
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        let count = killed.len();
        for process in processes_of_run(&system, &mark, terminal) {
            if killed.insert((process.pid(), process.start_time())) {
                process.kill();
            }
        }
        if killed.len() == count {
            return Ok(Status::Success);
        }
    }
}

/// A process can clear its environment, leave its session, or outlive its parent. It is found unless it does all three.
fn processes_of_run<'a>(system: &'a System, mark: &OsString, terminal: Pid) -> Vec<&'a Process> {
    // On Windows a session is a user's whole login.
    let is_in_terminal = |it: &Process| cfg!(unix) && it.pid() != terminal && it.session_id() == Some(terminal);
    let (mut found, mut others): (Vec<_>, Vec<_>) =
        system.processes().values().partition(|it| it.environ().contains(mark) || is_in_terminal(it));
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        // Windows keeps the number of a parent that has ended, and may give it to a new process.
        let is_child = |it: &mut &Process| it.parent() == Some(parent.pid()) && it.start_time() >= parent.start_time();
        found.extend(others.extract_if(.., is_child));
        next += 1;
    }
    found
}
