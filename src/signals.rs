//! What Ctrl-C, SIGTERM and a hang-up do, so that a run is saved and no outside dog lives on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use sheepdog_agents::stop_outside_dogs;

/// The exit code of a process that a signal ended.
const INTERRUPTED: i32 = 130;

/// A flag that Ctrl-C and SIGTERM set. A second signal ends the process, which is safe too.
pub fn stop_flag() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&stop);
    let on_signal = move || {
        if flag.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED);
        }
    };
    listen(on_signal).context("cannot listen for Ctrl-C")?;
    Ok(stop)
}

/// Outside dogs are in process groups of their own, which Ctrl-C does not reach.
pub fn stop_outside_dogs_on_signal() -> Result<()> {
    let on_signal = || {
        stop_outside_dogs();
        std::process::exit(INTERRUPTED);
    };
    match listen(on_signal) {
        Err(ctrlc::Error::MultipleHandlers) => Ok(()),
        set => set.context("cannot listen for Ctrl-C"),
    }
}

/// A write beyond `ulimit -f` then fails like one to a full disk, and is cleared away.
pub fn fail_on_file_size_limit() {
    #[cfg(unix)]
    ignore(libc::SIGXFSZ);
}

/// A signal that the parent chose to ignore, as `nohup` does, stays ignored.
fn listen(on_signal: impl FnMut() + Send + 'static) -> Result<(), ctrlc::Error> {
    #[cfg(unix)]
    let ignored =
        [libc::SIGHUP, libc::SIGINT, libc::SIGTERM].map(|it| is_ignored(it).then_some(it));
    ctrlc::set_handler(on_signal)?;
    #[cfg(unix)]
    ignored.into_iter().flatten().for_each(ignore);
    Ok(())
}

#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action this only reads the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(unix)]
fn ignore(signal: libc::c_int) {
    // SAFETY: no handler is involved.
    unsafe { libc::signal(signal, libc::SIG_IGN) };
}
