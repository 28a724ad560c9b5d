//! Ends the server when the editor's process is gone. The end of stdin is not enough: a wrapper script, or a child that
//! the editor has left behind, may hold the pipe open.

use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use crate::Status;

const INTERVAL: Duration = Duration::from_millis(500);

pub fn exit_with(process: u32) {
    let process = Pid::from_u32(process);
    // The editor's number means nothing to a server in a container or on another machine.
    let Some(mut system) = system_with(process) else {
        tracing::warn!("the editor's process {process} cannot be seen from here, so it is not watched");
        return;
    };
    std::thread::spawn(move || {
        while system.process(process).is_some_and(|it| it.status() != ProcessStatus::Zombie) {
            std::thread::sleep(INTERVAL);
            refresh(&mut system, process);
        }
        // Not through the main loop, which may be stuck writing to a pipe that nobody reads.
        super::commands::run::remove_temporary_files();
        std::process::exit(Status::HasErrors as i32);
    });
}

fn system_with(process: Pid) -> Option<System> {
    let mut system = System::new().ok()?;
    refresh(&mut system, process);
    system.process(process)?;
    Some(system)
}

fn refresh(system: &mut System, process: Pid) {
    let details = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), true, details);
}
