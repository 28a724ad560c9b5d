//! The process that has libLLVM loaded. It does one job at a time, and exits when its stdin closes, so it never
//! outlives its parent.

mod check;
mod compile;
mod constructors;
mod inspect;
mod intrinsics;
pub mod jit;
mod library;
mod llc;
mod names;
mod target;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use inkwell::context::Context;
use serde::Serialize;

use self::library::exit;
use crate::failure::MIB_OF_MEMORY;
pub use crate::protocol::WORKER_ARGUMENT as ARGUMENT;
use crate::protocol::{self, END_OF_JOB, Job, Request};

/// LLVM recurses along chains of metadata and constants. Pages that are not touched cost nothing, but they count
/// against a `ulimit`, so the first size that is granted is used.
const STACK_SIZES: [usize; 3] = [512 << 20, 64 << 20, 8 << 20];

static MEMORY_LIMIT: AtomicUsize = AtomicUsize::new(usize::MAX);

pub fn main(library: OsString) -> ! {
    let start = |stack_size| {
        let ((sender, requests), library) = (mpsc::channel(), library.clone());
        let work = move || {
            _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| serve(&library, &requests)));
            exit()
        };
        thread::Builder::new().stack_size(stack_size).spawn(work).ok()?;
        Some(sender)
    };
    match STACK_SIZES.into_iter().find_map(start) {
        Some(sender) => {
            let mut stdin = io::stdin().lock();
            while protocol::receive(&mut stdin).is_ok_and(|request| sender.send(request).is_ok()) {}
        }
        None => eprintln!("the system has no room for another thread"),
    }
    exit()
}

fn serve(library: &OsString, requests: &mpsc::Receiver<(Request, Vec<u8>)>) -> io::Result<()> {
    let mut replies = Replies::open();
    let loaded = library::load(library);
    replies.send(&loaded, &[])?;
    let Ok(loaded) = loaded else { return Ok(()) };
    check::configure(loaded.major);
    let watchdog = thread::spawn(watch_memory);

    for (request, text) in requests {
        MEMORY_LIMIT.store(request.memory_limit, Ordering::Relaxed);
        watchdog.thread().unpark();
        if request.is_background {
            lower_priority();
        }
        // The context is freed after the reply, which takes a while for a large module.
        let context = Context::create();
        match &request.job {
            Job::Check => {
                let (verdict, _module) = check::check(&context, text, &request.name);
                replies.send(&verdict, &[])
            }
            Job::Target(options) => replies.send(&target::describe(options), &[]),
            Job::Compile(options) => {
                let (outcome, bytes) = compile::compile(&context, text, &request.name, options, loaded.major);
                replies.send(&outcome, &bytes)
            }
            Job::ActAsLlc(run) => {
                let (outcome, bytes) = llc::generate_code(&context, &text, &request.name, run).unzip();
                replies.send(&outcome, &bytes.unwrap_or_default())
            }
            Job::DeclareIntrinsic(name) => replies.send(&intrinsics::declaration(&context, text, name), &[]),
            Job::ListIntrinsics => replies.send(&intrinsics::names(), &[]),
            Job::Disassemble => match check::disassemble(&context, &text, &request.name) {
                Ok(text) => replies.send(&Ok::<(), String>(()), &text),
                Err(reason) => replies.send(&Err::<(), _>(reason), &[]),
            },
            Job::PrintNames(list) => {
                names::print(list);
                replies.send(&(), &[])
            }
        }?;
        MEMORY_LIMIT.store(usize::MAX, Ordering::Relaxed);
    }
    Ok(())
}

struct Replies(BufWriter<Box<dyn Write>>);

impl Replies {
    /// Some passes print to stdout, which must not garble a reply.
    #[cfg(unix)]
    fn open() -> Replies {
        use std::os::fd::FromRawFd;
        // SAFETY: the standard streams are open, and the copy is owned by the file alone.
        let pipe = unsafe {
            let copy = libc::dup(libc::STDOUT_FILENO);
            libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO);
            // LLVM's aborts are expected, and should not fill the folder with core files.
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            std::fs::File::from_raw_fd(copy)
        };
        Replies(BufWriter::new(Box::new(pipe)))
    }

    #[cfg(not(unix))]
    fn open() -> Replies {
        Replies(BufWriter::new(Box::new(io::stdout())))
    }

    fn send(&mut self, value: &impl Serialize, bytes: &[u8]) -> io::Result<()> {
        io::stderr().write_all(END_OF_JOB.as_bytes())?;
        protocol::send(&mut self.0, value, bytes.len(), std::iter::once(bytes))
    }
}

fn watch_memory() {
    loop {
        match MEMORY_LIMIT.load(Ordering::Relaxed) {
            usize::MAX => thread::park(),
            limit if memory_stats::memory_stats().is_some_and(|used| used.physical_mem > limit) => {
                eprintln!("\nit needs more than the limit of {} {MIB_OF_MEMORY}", limit >> 20);
                exit();
            }
            _ => thread::sleep(Duration::from_millis(50)),
        }
    }
}

fn lower_priority() {
    #[cfg(unix)]
    // SAFETY: `nice` has no preconditions.
    unsafe {
        libc::nice(19);
    }
}
