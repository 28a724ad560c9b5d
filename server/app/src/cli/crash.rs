//! `ll-analyzer report-crash`, which a crashing program starts and waits for.

use std::fs;

use anyhow::{Context, Result};
use ll_driver::program::crash::{self, Crash, Frame, Image, Modules};
use ll_llvm::worker::jit::watcher;
use serde::{Deserialize, Serialize};

use super::Status;
use super::linking::Text;
use super::report::{self, Source};

const MAX_CALLERS: usize = 40;

/// What the compiler hands to the launcher, and the launcher keeps for a report.
#[derive(Default, Serialize, Deserialize)]
pub struct Compiled {
    pub modules: Vec<Text>,
    pub objects: Vec<Vec<u8>>,
    pub has_status: bool,
    /// For `cc`. There are some only if the program has a sanitizer.
    pub sanitizer_options: Vec<std::ffi::OsString>,
}

pub fn report() -> Result<Status> {
    let (session, log) = (fs::read(watcher::SESSION)?, fs::read(watcher::LOG)?);
    let log = String::from_utf8_lossy(&log);
    let start = session.iter().position(|&byte| byte == 0).context("no program is running")? + 1;
    // The JIT has added the addresses of its sections.
    let (compiled, addresses) = postcard::take_from_bytes::<Compiled>(&session[start..])?;
    let addresses: Vec<_> = addresses.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
    let open = |module: &Text| (module.name.clone(), ll_driver::open(&module.text, None).snapshot());
    let modules: Vec<_> = compiled.modules.iter().map(open).collect();
    let modules = Modules(&modules);
    let text = match image(&compiled, &addresses).and_then(|image| crash::explain(&log, &image, &modules)) {
        Some(crash) => render(&crash, &modules, !compiled.sanitizer_options.is_empty()),
        None => log.into_owned(),
    };
    report::write_to_stderr(&text)?;
    Ok(Status::Success)
}

fn image(compiled: &Compiled, addresses: &[u64]) -> Option<Image> {
    let program = fs::read_to_string("/proc/self/status").ok()?;
    let program = program.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim();
    let maps = String::from_utf8_lossy(&fs::read(format!("/proc/{program}/maps")).ok()?).into_owned();
    if !addresses.is_empty() {
        return Image::of_object(compiled.objects.first()?, addresses, &maps);
    }
    let executable = format!("/proc/{program}/exe");
    Image::of_executable(&fs::read(&executable).ok()?, fs::read_link(&executable).ok()?.to_str()?, &maps)
}

fn render(crash: &Crash, modules: &Modules, has_sanitizer: bool) -> String {
    let fault = crash.frames.first().map(|frame| (None, frame));
    let origins = crash.origins.iter().map(|(label, frame)| (Some(label.as_str()), frame));
    let (mut places, mut others) = (Vec::new(), String::new());
    for (label, frame) in fault.into_iter().chain(origins) {
        match modules.statement(frame) {
            Some((snapshot, range)) => places.push((Source { name: &frame.file, snapshot }, range, label)),
            None => others += &format!("{} {}\n", label.unwrap_or("at"), describe(frame)),
        }
    }
    let mut text = report::places(&crash.headline, &places) + &others;
    // A recursion has the same few callers over and over.
    let mut callers: Vec<(&Frame, usize)> = Vec::new();
    for frame in crash.frames.iter().skip(1) {
        match callers.iter_mut().find(|(known, _)| *known == frame) {
            Some((_, times)) => *times += 1,
            None => callers.push((frame, 1)),
        }
    }
    for (frame, times) in callers.iter().take(MAX_CALLERS) {
        let times = if *times > 1 { format!(", {times} times or more") } else { String::new() };
        text += &format!("called from {}{times}\n", describe(frame));
    }
    if crash.is_signal && !has_sanitizer {
        text += &report::note("`run --sanitize address` or `--sanitize poison` may find an earlier cause");
    }
    text
}

fn describe(frame: &Frame) -> String {
    let line = if frame.line > 0 { format!(":{}", frame.line) } else { String::new() };
    let function = frame.function.as_ref().map(|name| format!(" in `@{}`", name.escape_debug())).unwrap_or_default();
    format!("{}{line}{function}", frame.file)
}
