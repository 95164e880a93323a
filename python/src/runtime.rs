//! Threads, Ctrl-C, errors and warnings, as Python expects them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use anyhow::Result;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// An exception of Python's own comes back as it was raised.
pub fn python_error(error: anyhow::Error) -> PyErr {
    let message = format!("{error:#}");
    match error.downcast::<PyErr>() {
        Ok(raised) => raised,
        Err(error) if error.is::<std::io::Error>() => PyOSError::new_err(message),
        Err(_) => PyValueError::new_err(message),
    }
}

/// The threads of this process. Rayon's own pool would not survive a fork.
pub fn pool(threads: Option<usize>) -> Result<Arc<ThreadPool>> {
    static SHARED: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let build = || ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build().map(Arc::new);
    if threads.is_some() {
        return Ok(build()?);
    }
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) = shared.as_ref().filter(|(process, _)| *process == std::process::id()) {
        return Ok(Arc::clone(pool));
    }
    let pool = build()?;
    // A parent's pool has no threads here to tell that it is over.
    std::mem::forget(shared.replace((std::process::id(), Arc::clone(&pool))));
    Ok(pool)
}

/// Does `work` in the pool, without the GIL.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    let pool = pool(None).map_err(python_error)?;
    py.detach(|| pool.install(work)).map_err(python_error)
}

/// The same for long work. Ctrl-C sets `stop`, and is raised once the work has ended.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    stop: &AtomicBool,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    show_warnings();
    let pool = pool(threads).map_err(python_error)?;
    py.detach(|| {
        let (done, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let worker = scope.spawn(|| (pool.install(work), drop(done)).0);
            let mut signal = Ok(());
            while ended.recv_timeout(SIGNAL_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                signal = signal.and(Python::attach(|py| py.check_signals()));
                stop.fetch_or(signal.is_err(), Ordering::Relaxed);
            }
            let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            signal.and(result.map_err(python_error))
        })
    })
}

/// Passes the library's warnings to Python's logger `sheepdog`. The command shows them itself.
pub fn show_warnings() {
    if log::set_logger(&Warnings).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

struct Warnings;

impl log::Log for Warnings {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("sheepdog")
    }

    fn log(&self, record: &log::Record<'_>) {
        let warn = |py: Python<'_>| {
            let logger = py.import("logging")?.call_method1("getLogger", ("sheepdog",))?;
            logger.call_method1("warning", ("%s", record.args().to_string())).map(drop)
        };
        if self.enabled(record.metadata()) {
            Python::attach(|py| warn(py).unwrap_or_else(|error| error.write_unraisable(py, None)));
        }
    }

    fn flush(&self) {}
}
