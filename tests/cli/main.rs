//! End-to-end tests of the `sheepdog` binary.

mod bodies;
mod browser;
mod champion;
mod defaults;
mod evaluating;
mod export;
mod families;
mod guidance;
mod losses;
mod maps;
mod misreports;
mod mistakes;
#[cfg(feature = "mpi")]
mod mpi;
mod one_dog;
#[cfg(unix)]
mod outside;
mod overwriting;
mod paddocks;
mod release;
mod release_2;
mod release_3;
mod robots;
mod room;
mod runs;
mod search;
mod tournament;
mod tracks;
mod wording;
mod worlds;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A run of a second or so that saves often.
const TINY: &str = include_str!("../data/tiny.toml");

/// `SHEEPDOG` names another build to test, such as an earlier release.
fn binary() -> String {
    std::env::var("SHEEPDOG").unwrap_or(env!("CARGO_BIN_EXE_sheepdog").into())
}

/// An empty folder to run the binary in, with `tiny.toml`.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("tiny.toml", TINY);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// Copies a file of the repository here.
    fn fetch(&self, file: &str, name: &str) {
        self.write(name, fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap());
    }

    /// Copies a file of `tests/data/cases` here.
    fn fetch_case(&self, name: &str) {
        self.fetch(&format!("tests/data/cases/{name}"), name);
    }

    /// Copies a file or folder of the first release's data here.
    fn fetch_released(&self, name: &str) {
        self.fetch_tree(&format!("tests/data/release-1/{name}"), name);
    }

    /// Copies a file or folder of the repository here.
    fn fetch_tree(&self, from: &str, name: &str) {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(from);
        if source.is_file() {
            return self.write(name, fs::read(source).unwrap());
        }
        fs::create_dir_all(self.path(name)).unwrap();
        for entry in fs::read_dir(source).unwrap() {
            let own = entry.unwrap().file_name().into_string().unwrap();
            self.fetch_tree(&format!("{from}/{own}"), Path::new(name).join(&own).to_str().unwrap());
        }
    }

    /// Runs a shell's `script`, in which `$0` is the binary.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", script, &binary()]).current_dir(self.0.path());
        shell
    }

    /// The standard error of a command that must succeed.
    fn warnings(&self, words: &str) -> String {
        let Output { status, stderr, .. } = self.command(words).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(status.success(), "{words}: {stderr}");
        stderr
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(binary());
        command.current_dir(self.0.path()).args(words.split_whitespace());
        command
    }

    /// The standard output of a command that must succeed.
    fn run(&self, words: &str) -> String {
        let Output { status, stdout, stderr } = self.command(words).output().unwrap();
        assert!(status.success(), "{words}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    fn json(&self, words: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(words)).unwrap()
    }

    /// Checks that a command fails with one line, which holds `cause`.
    fn refuses(&self, words: &str, cause: &str) {
        let Output { status, stdout, stderr } = self.command(words).output().unwrap();
        let message = String::from_utf8(stderr).unwrap();
        assert_eq!(status.code(), Some(1), "{words}: {message}");
        assert!(stdout.is_empty() && message.lines().count() == 1, "{words}: {message}");
        assert!(message.starts_with("error: ") && message.contains(cause), "{words}: {message}");
    }
}
