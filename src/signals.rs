//! What Ctrl-C and SIGTERM do.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use sheepdog_agents::internal::stop_outside_dogs;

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
    ctrlc::set_handler(on_signal).context("cannot listen for Ctrl-C")?;
    Ok(stop)
}

/// Outside dogs are in process groups of their own, which Ctrl-C does not reach.
pub fn stop_outside_dogs_on_signal() -> Result<()> {
    let on_signal = || {
        stop_outside_dogs();
        std::process::exit(INTERRUPTED);
    };
    match ctrlc::set_handler(on_signal) {
        Err(ctrlc::Error::MultipleHandlers) => Ok(()),
        set => set.context("cannot listen for Ctrl-C"),
    }
}
