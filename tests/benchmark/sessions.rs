//! Runs the rows of the server. The first start as soon as the file is open, while background work still goes on.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::editor::{Editor, Place, position, uri};
use crate::module::Module;
use crate::table::{Table, Target, sample};
use crate::trials::{self, Answer, Row, Site, Trial};
use crate::{Bench, commands};

/// Between two samples. Nobody types faster.
const PAUSE: Duration = Duration::from_millis(15);
/// For the server to finish its checks and return what it no longer needs.
const REST: Duration = Duration::from_secs(3);
const OPEN_FILES: usize = 200;
/// The server shows no more diagnostics than this.
const MAX_SHOWN: usize = 1000;

pub fn edit_module(bench: &Bench, module: &Module, t: Duration, own_t: Duration, table: &mut Table) -> Result<()> {
    let names = trials::WHILE_TYPING.iter().chain(trials::ON_DEMAND).map(|row| row.name);
    if !names.chain([trials::OPEN.name, "Memory"]).any(|name| bench.wants(name)) {
        return Ok(());
    }
    let start = |product| Ok(Session { bench, module, uri: uri(module.path), editor: Editor::start(product)? });
    let mut sessions = bench.products().into_iter().map(start).collect::<Result<Vec<_>>>()?;
    let is_alone = sessions.len() == 1;
    let open = |session: &mut Session, _| {
        let opened = session.editor.open(&session.uri, module.text)?;
        let Some(trial) = session.trial(&trials::OPEN, 0) else { return Ok(Duration::ZERO) };
        let time = session.answer(&trial.answer)? - opened;
        // The background work of one server would slow the other.
        if !is_alone {
            std::thread::sleep(3 * own_t);
        }
        Ok(time)
    };
    let time = sample(&mut sessions, 1, Duration::ZERO, open);
    if sessions[0].trial(&trials::OPEN, 0).is_some() {
        // Only opening may take longer for a larger file.
        let (base_name, base) = if own_t > t { ("`llvm-as`", own_t) } else { ("T", t) };
        table.times(trials::OPEN.name, Target { base_name, base, divisors: trials::OPEN.divisors }, time);
    }
    trials::WHILE_TYPING.iter().for_each(|row| measure(&mut sessions, row, t, table));
    if bench.wants("Memory") {
        report_memory(sessions.iter().map(|session| &session.editor), module.text.len(), table);
    }
    trials::ON_DEMAND.iter().for_each(|row| measure(&mut sessions, row, t, table));
    Ok(())
}

fn measure(sessions: &mut [Session], row: &Row, t: Duration, table: &mut Table) {
    let Session { bench, module, .. } = sessions[0];
    if !bench.wants(row.name) {
        return;
    }
    // Each row has places of its own, so that none gains from the work of another.
    let first = row.name.bytes().map(usize::from).sum::<usize>();
    let trials = (first..first + 2 * bench.options.samples).filter_map(|turn| sessions[0].trial(row, turn));
    let trials: Vec<_> = trials.take(bench.options.samples).collect();
    if trials.is_empty() {
        return;
    }
    let times = sample(sessions, trials.len(), bench.time_for_a_row(), |session, turn| session.run(&trials[turn]));
    let target = match row.is_against_llc {
        false => Target { base_name: "T", base: t, divisors: row.divisors },
        true if bench.wants(commands::COMPILE) => match commands::llc(bench, module.path) {
            Ok(llc) => Target { base_name: "`llc`", base: llc.percentile(50), divisors: row.divisors },
            Err(_) => Target::NONE,
        },
        true => Target::NONE,
    };
    table.times(row.name, target, times);
}

fn report_memory<'a>(editors: impl Iterator<Item = &'a Editor>, text_size: usize, table: &mut Table) {
    std::thread::sleep(REST);
    let (now, peak): (Vec<_>, Vec<_>) = editors.filter_map(Editor::memory).map(|[now, peak]| (now, peak)).unzip();
    if !now.is_empty() {
        table.memory("Memory of the server", &now, 3, text_size);
        table.memory("Memory at its peak", &peak, 5, text_size);
    }
}

struct Session<'a> {
    bench: &'a Bench,
    module: &'a Module<'a>,
    uri: String,
    editor: Editor,
}

fn end_of(start: Place, text: &str) -> Place {
    match text.rsplit_once('\n') {
        Some((_, last)) => (start.0 + text.matches('\n').count(), last.len()),
        None => (start.0, start.1 + text.len()),
    }
}

impl Session<'_> {
    /// There is none if the module has no place for it.
    fn trial(&self, row: &Row, turn: usize) -> Option<Trial> {
        (row.trial)(&Site { module: self.module, uri: &self.uri, scratch: self.bench.scratch.path(), turn })
    }

    /// Makes the edit, waits for the answer, and takes the edit back.
    fn run(&mut self, trial: &Trial) -> Result<Duration> {
        let Trial { at, removed, inserted, answer } = trial;
        let start = self.editor.change(&self.uri, *at, end_of(*at, removed), inserted)?;
        let arrival = self.answer(answer);
        self.editor.change(&self.uri, *at, end_of(*at, inserted), removed)?;
        self.editor.catch_up()?;
        std::thread::sleep(PAUSE);
        Ok(arrival? - start)
    }

    fn answer(&mut self, answer: &Answer) -> Result<Instant> {
        match answer {
            Answer::Response { method, params, then, expected } => {
                let (mut arrival, mut result) = self.editor.request(method, params.clone())?;
                if let Some(method) = then {
                    (arrival, result) = self.editor.request(method, json!({ "item": result[0] }))?;
                }
                let text = result.to_string();
                ensure!(text.contains(expected), "`{expected}` is not in {text:.200}");
                Ok(arrival)
            }
            Answer::Diagnostic { source, lines } => {
                let version = self.editor.version;
                let is_right = |it: &Value| {
                    let line = it["range"]["start"]["line"].as_u64().unwrap_or_default() as usize;
                    it["source"] == *source && it["severity"] == 1 && lines.contains(&line)
                };
                // Behind a full list of earlier errors, no other is due.
                let is_full = |all: &[Value]| all.iter().filter(|it| it["severity"] == 1).count() == MAX_SHOWN;
                let is_wanted = |message: &Value| {
                    let all = message["params"]["diagnostics"].as_array().map_or(&[][..], Vec::as_slice);
                    message["params"]["version"] == version && (all.iter().any(is_right) || is_full(all))
                };
                Ok(self.editor.wait_for(is_wanted)?.0)
            }
        }
    }
}

pub fn open_many(bench: &Bench, files: &[PathBuf], table: &mut Table) -> Result<()> {
    let read = |path: &PathBuf| Some((uri(path), std::fs::read_to_string(path).ok()?));
    let texts: Vec<_> = files.iter().filter_map(read).take(OPEN_FILES).collect();
    let name = format!("Opening {} files to diagnostics for all", texts.len());
    if !bench.wants(&name) {
        return Ok(());
    }
    let mut editors = bench.products().into_iter().map(Editor::start).collect::<Result<Vec<_>>>()?;
    let open = |editor: &mut Editor, _| {
        let start = Instant::now();
        texts.iter().try_for_each(|(uri, text)| editor.open(uri, text).map(drop))?;
        let mut waiting: HashSet<_> = texts.iter().map(|(uri, _)| uri.as_str()).collect();
        let is_last = |it: &Value| waiting.remove(it["params"]["uri"].as_str().unwrap_or("")) && waiting.is_empty();
        Ok(editor.wait_for(is_last)?.0 - start)
    };
    table.times(&name, Target::NONE, sample(&mut editors, 1, Duration::ZERO, open));

    let hover = |editor: &mut Editor, turn: usize| {
        let (uri, _) = &texts[turn % texts.len()];
        let start = editor.change(uri, (0, 0), (0, 0), &format!("@bench.{turn} = global i8 0\n"))?;
        let params = json!({ "textDocument": { "uri": uri }, "position": position((0, 1)) });
        let (arrival, result) = editor.request("textDocument/hover", params)?;
        ensure!(result.to_string().contains(&format!("@bench.{turn}")), "the hover is {result:.200}");
        std::thread::sleep(PAUSE);
        Ok(arrival - start)
    };
    let times = sample(&mut editors, bench.options.samples, bench.time_for_a_row(), hover);
    table.times("Keystroke in one of them to hover", Target::NONE, times);
    report_memory(editors.iter(), texts.iter().map(|(_, text)| text.len()).sum(), table);
    Ok(())
}
