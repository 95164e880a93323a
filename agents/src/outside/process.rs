//! One dog's process. A thread serves each of its pipes, so that it can block nothing here.

use std::ffi::OsString;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::leftovers::Group;
use super::protocol::read_line;
use crate::controllers::Unplayable;

const LINE_LIMIT: u64 = 64 << 10;
/// Lines that a dog may have written before anyone asked for them.
const MOST_AHEAD: usize = 1_000;
/// Messages that a dog may have answered without reading them.
const MOST_UNREAD: usize = 64;
const TAIL_BYTES: usize = 2 << 10;
const TAIL_LINES: usize = 20;
/// How long a process gets to end by itself.
pub const GRACE: Duration = Duration::from_millis(500);

/// Why a dog cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Ended,
    Hung,
    Flooded,
    /// With the version that it should have spoken.
    Protocol(u32),
}

pub struct Process {
    group: Group,
    /// Dropped to close its standard input.
    input: Option<SyncSender<Arc<[u8]>>>,
    lines: Receiver<(String, Instant)>,
    /// Disconnects when its standard error closes.
    errors_closed: Receiver<()>,
    shared: Arc<Shared>,
}

struct Shared {
    /// When the latest message went into the pipe.
    delivered: Mutex<Instant>,
    flooded: AtomicBool,
    tail: Mutex<Vec<u8>>,
}

impl Process {
    pub fn start(words: &[OsString], folder: Option<&Path>) -> Result<Self> {
        let (program, arguments) = words.split_first().context("the command is empty")?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(folder.unwrap_or(Path::new(".")));
        Self::connect(command).map_err(|error| {
            let mend = match error.kind() {
                io::ErrorKind::NotFound => "check its path, or add its folder to PATH",
                io::ErrorKind::PermissionDenied => "make it executable, or name its interpreter",
                _ => "check the command, or run fewer dogs at once with --threads",
            };
            let message = format!("cannot start {program:?}: {error}; {mend}");
            match error.kind() {
                io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied => {
                    Unplayable(message).into()
                }
                _ => anyhow::anyhow!(message),
            }
        })
    }

    fn connect(command: Command) -> io::Result<Self> {
        let (group, stdin, stdout, stderr) = Group::start(command)?;
        let shared = Arc::new(Shared {
            delivered: Mutex::new(Instant::now()),
            flooded: AtomicBool::new(false),
            tail: Mutex::default(),
        });
        let (input, messages) = mpsc::sync_channel(MOST_UNREAD);
        let (output, lines) = mpsc::sync_channel(MOST_AHEAD);
        let (errors_open, errors_closed) = mpsc::channel();
        spawn(&shared, move |shared| shared.write_messages(stdin, &messages))?;
        spawn(&shared, move |shared| shared.read_lines(stdout, &output))?;
        spawn(&shared, move |shared| {
            shared.keep_tail(stderr);
            drop(errors_open);
        })?;
        Ok(Self { group, input: Some(input), lines, errors_closed, shared })
    }

    pub fn send(&self, line: Arc<[u8]>) -> Result<(), Failure> {
        *lock(&self.shared.delivered) = Instant::now();
        match self.input.as_ref().map(|input| input.try_send(line)) {
            Some(Err(TrySendError::Full(_))) => Err(Failure::Flooded),
            // If it has ended, that shows when its reply is due.
            _ => Ok(()),
        }
    }

    /// Its next line, and how long after the latest message that came.
    pub fn receive(&self, patience: Duration) -> Result<(String, Duration), Failure> {
        let waited = lock(&self.shared.delivered).elapsed();
        let received = self.lines.recv_timeout(patience.saturating_sub(waited));
        match received {
            _ if self.shared.flooded.load(Ordering::Acquire) => Err(Failure::Flooded),
            Ok((line, came)) => Ok((line, came.duration_since(*lock(&self.shared.delivered)))),
            Err(RecvTimeoutError::Timeout) => Err(Failure::Hung),
            Err(RecvTimeoutError::Disconnected) => Err(Failure::Ended),
        }
    }

    /// Closes its standard input, which tells it that the game is over.
    pub fn hang_up(&mut self) {
        self.input = None;
    }

    /// How it ended, if it does by `deadline`.
    pub fn ending_by(&self, deadline: Instant) -> Option<String> {
        self.group.status_by(deadline).map(|status| status.to_string())
    }

    /// Kills it, and returns the last lines of its standard error.
    pub fn last_words(&self) -> Vec<String> {
        self.group.kill();
        let _ = self.errors_closed.recv_timeout(GRACE);
        let tail = String::from_utf8_lossy(&lock(&self.shared.tail)).into_owned();
        let lines = tail.lines().rev().filter(|line| !line.trim().is_empty());
        let mut last: Vec<_> = lines.take(TAIL_LINES).map(printable).collect();
        last.reverse();
        last
    }
}

impl Shared {
    fn write_messages(&self, mut stdin: ChildStdin, messages: &Receiver<Arc<[u8]>>) {
        for message in messages {
            *lock(&self.delivered) = Instant::now();
            if stdin.write_all(&message).is_err() {
                return;
            }
        }
    }

    fn read_lines(&self, stdout: ChildStdout, lines: &SyncSender<(String, Instant)>) {
        let mut stdout = BufReader::new(stdout);
        let flooded = loop {
            match read_line(&mut stdout, LINE_LIMIT) {
                Ok(Some(line)) if lines.try_send((line.clone(), Instant::now())).is_ok() => {}
                Ok(line) => break line.is_some(),
                Err(error) => break error.kind() == io::ErrorKind::InvalidData,
            }
        };
        self.flooded.store(flooded, Ordering::Release);
    }

    fn keep_tail(&self, mut stderr: ChildStderr) {
        let mut chunk = [0; 8 << 10];
        while let Ok(read @ 1..) = stderr.read(&mut chunk) {
            let mut tail = lock(&self.tail);
            tail.extend_from_slice(&chunk[..read]);
            let excess = tail.len().saturating_sub(TAIL_BYTES);
            tail.drain(..excess);
        }
    }
}

/// A dog's words must not steer the terminal.
pub fn printable(line: &str) -> String {
    sheepdog_env::io::printable(&line.trim_end().replace('\t', "    "))
}

fn spawn(shared: &Arc<Shared>, work: impl FnOnce(&Shared) + Send + 'static) -> io::Result<()> {
    let shared = Arc::clone(shared);
    std::thread::Builder::new().stack_size(256 << 10).spawn(move || work(&shared)).map(drop)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
