//! Every process and scratch folder of outside dogs, so that a signal leaves none behind.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

const POLL: Duration = Duration::from_millis(2);

struct Leftovers {
    groups: BTreeMap<u64, Box<dyn ChildWrapper>>,
    started: u64,
    folders: Vec<PathBuf>,
}

fn leftovers() -> MutexGuard<'static, Leftovers> {
    static ALL: Mutex<Leftovers> =
        Mutex::new(Leftovers { groups: BTreeMap::new(), started: 0, folders: Vec::new() });
    ALL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends all outside dogs, just before the program exits. Any game with one then waits for ever, so
/// that none is recorded as a forfeit.
pub fn stop_outside_dogs() {
    let mut all = leftovers();
    for group in all.groups.values_mut() {
        let _ = group.start_kill();
    }
    for folder in &all.folders {
        let _ = std::fs::remove_dir_all(folder);
    }
    std::mem::forget(all);
}

/// A process and all that it starts. Dropping it kills them.
pub struct Group(u64);

impl Group {
    pub fn start(mut command: Command) -> io::Result<(Self, ChildStdin, ChildStdout, ChildStderr)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);

        let mut all = leftovers();
        let mut child = command.spawn()?;
        let pipes = (child.stdin().take(), child.stdout().take(), child.stderr().take());
        let (Some(input), Some(output), Some(errors)) = pipes else {
            unreachable!("all three were piped above");
        };
        all.started += 1;
        let key = all.started;
        all.groups.insert(key, child);
        Ok((Self(key), input, output, errors))
    }

    /// How the first process ended, if it does by `deadline`.
    pub fn status_by(&self, deadline: Instant) -> Option<ExitStatus> {
        loop {
            let status = leftovers().groups.get_mut(&self.0)?.try_wait().ok()?;
            if status.is_some() || Instant::now() >= deadline {
                return status;
            }
            std::thread::sleep(POLL);
        }
    }

    pub fn kill(&self) {
        let mut all = leftovers();
        if let Some(mut group) = all.groups.remove(&self.0) {
            // It fails if all have ended already.
            let _ = group.start_kill();
            // A process that left its group would make the wait below endless.
            let _ = group.inner_mut().start_kill();
            drop(all);
            let _ = group.wait();
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A temporary folder.
#[derive(Debug)]
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let mut all = leftovers();
        let folder = tempfile::Builder::new().prefix("sheepdog-").tempdir()?;
        all.folders.push(folder.path().to_owned());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        leftovers().folders.retain(|folder| folder != self.0.path());
    }
}
