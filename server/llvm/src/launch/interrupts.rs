//! Puts off the signals that would end this process, while it has a temporary file or a half-written one.

use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The signal that has been put off, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);
/// How many guards there are, on all threads.
static GUARDS: Mutex<usize> = Mutex::new(0);

/// While there is one, an interrupt waits. It ends the process when the last is dropped. A thread takes one at a time.
#[must_use]
pub struct DeferredInterrupts(());

impl DeferredInterrupts {
    pub fn begin() -> DeferredInterrupts {
        let mut guards = lock();
        if PENDING.load(Ordering::SeqCst) != 0 {
            // Another thread is about to end the process, and new work would keep it from that.
            drop(guards);
            loop {
                std::thread::park();
            }
        }
        if *guards == 0 {
            system::catch();
        }
        *guards += 1;
        DeferredInterrupts(())
    }
}

impl Drop for DeferredInterrupts {
    fn drop(&mut self) {
        let mut guards = lock();
        *guards -= 1;
        if *guards == 0 {
            system::release();
        }
    }
}

fn lock() -> MutexGuard<'static, usize> {
    GUARDS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
mod system {
    use std::sync::atomic::Ordering;

    use libc::{c_int, sighandler_t};

    use super::PENDING;

    const SIGNALS: [c_int; 6] =
        [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGXCPU, libc::SIGXFSZ];

    extern "C" fn remember(signal: c_int) {
        PENDING.store(signal, Ordering::SeqCst);
    }

    pub fn catch() {
        replace_handler(libc::SIG_DFL, remember as *const () as sighandler_t);
    }

    pub fn release() {
        replace_handler(remember as *const () as sighandler_t, libc::SIG_DFL);
        let signal = PENDING.swap(0, Ordering::SeqCst);
        if signal != 0 {
            // SAFETY: `raise` has no preconditions.
            unsafe { libc::raise(signal) };
        }
    }

    /// Any other handler stays, so a signal that `nohup` has set to be ignored still is.
    fn replace_handler(old: sighandler_t, new: sighandler_t) {
        for signal in SIGNALS {
            // SAFETY: zeros are a valid `sigaction`, and the handler only stores to an atomic.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                libc::sigaction(signal, std::ptr::null(), &mut action);
                if action.sa_sigaction == old {
                    libc::signal(signal, new);
                }
            }
        }
    }
}

#[cfg(not(unix))]
mod system {
    pub fn catch() {}
    pub fn release() {}
}
