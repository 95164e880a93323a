//! Compiling a player of the course's simulator together with the adapter that runs it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::leftovers::Scratch;
use super::process::printable;
use crate::controllers::Unplayable;
use sheepdog_env::io::read_limited;

const OUR_SOURCES: [(&str, &str); 3] = [
    ("sheepdog/sim/Adapter.java", include_str!("sheepdog/sim/Adapter.java")),
    ("sheepdog/sim/Player.java", include_str!("sheepdog/sim/Player.java")),
    ("sheepdog/sim/Point.java", include_str!("sheepdog/sim/Point.java")),
];
/// The virtual machine's own messages stay out of the protocol, and a hundred machines stay small.
const JAVA_OPTIONS: [&str; 3] =
    ["-XX:+DisplayVMOutputToStderr", "-XX:-UsePerfData", "-XX:+UseSerialGC"];
const SOURCE_LIMIT_MB: u64 = 64;
const DEEPEST_PACKAGE: usize = 8;
const MESSAGE_LINES: usize = 20;

/// The command that runs one dog, and the folder of the classes.
pub fn compile(folder: &Path) -> Result<(Vec<OsString>, Scratch)> {
    let main = folder.join("Player.java");
    ensure!(
        main.is_file(),
        "there is no {}; name the player's own folder, like java:sheepdog/rex",
        main.display()
    );
    let package = package_of(&source(&main)?);
    let scratch = Scratch::new().context("cannot make a temporary folder")?;
    let (sources, classes) = (scratch.path().join("sources"), scratch.path().join("classes"));
    let mut files = copy_sources(folder, &sources.join(package.join("/")), DEEPEST_PACKAGE)?;
    for (name, text) in OUR_SOURCES {
        files.push(sources.join(name));
        write(&sources.join(name), text)?;
    }
    fs::create_dir(&classes)?;

    // Like the course's simulator, find other players' classes from the root of the packages.
    let folder = std::path::absolute(folder)?;
    let root =
        folder.ancestors().nth(package.len()).filter(|_| folder.ends_with(package.join("/")));
    let compiler = Command::new("javac")
        .args(["-encoding", "UTF-8", "-nowarn", "-proc:none", "-sourcepath"])
        .arg(std::env::join_paths([sources.as_path()].into_iter().chain(root))?)
        .args([Path::new("-cp"), &classes, Path::new("-d"), &classes])
        .args(files)
        .stdin(Stdio::null())
        .output()
        .context("cannot run javac; install a JDK (8 or later), and add it to PATH")?;
    let complaints = String::from_utf8_lossy(&compiler.stderr).replace(
        &sources.join(package.join("/")).display().to_string(),
        &folder.display().to_string(),
    );
    let complaints: Vec<_> = complaints.lines().take(MESSAGE_LINES).map(printable).collect();
    ensure!(
        compiler.status.success(),
        Unplayable(format!("{} does not compile:\n{}", folder.display(), complaints.join("\n")))
    );

    let player = [package, vec!["Player".to_owned()]].concat().join(".");
    let mut words: Vec<OsString> = ["java"].iter().chain(&JAVA_OPTIONS).map(Into::into).collect();
    words.extend(["-cp".into(), classes.into(), "sheepdog.sim.Adapter".into(), player.into()]);
    Ok((words, scratch))
}

/// Copies the sources as plain UTF-8, and returns the copies of those right in `from`.
fn copy_sources(from: &Path, to: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let mut copies = Vec::new();
    for entry in fs::read_dir(from).with_context(|| format!("cannot read {}", from.display()))? {
        let entry = entry?;
        let (path, copy) = (entry.path(), to.join(entry.file_name()));
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            // Such as the `._Player.java` that macOS puts into archives.
        } else if entry.file_type()?.is_dir() && depth > 0 {
            copy_sources(&path, &copy, depth - 1)?;
        } else if path.extension().is_some_and(|extension| extension == "java") {
            write(&copy, &source(&path)?)?;
            copies.push(copy);
        }
    }
    Ok(copies)
}

/// Javac refuses a byte-order mark, and any letter of another encoding even in a comment.
fn source(file: &Path) -> Result<String> {
    let bytes = read_limited(file, SOURCE_LIMIT_MB)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace(char::REPLACEMENT_CHARACTER, "_"))
}

fn write(file: &Path, text: &str) -> Result<()> {
    let made = file.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::write(file, text))
        .with_context(|| format!("cannot write {}", file.display()))
}

/// The parts of the package that `source` declares.
fn package_of(source: &str) -> Vec<String> {
    let mut rest = source.trim_start();
    while let Some(end) = [("//", "\n"), ("/*", "*/")]
        .into_iter()
        .find_map(|(start, end)| rest.starts_with(start).then_some(end))
    {
        rest = rest[2..].split_once(end).map_or("", |(_, after)| after.trim_start());
    }
    let name = rest.strip_prefix("package").and_then(|rest| rest.split(';').next());
    let is_gap = |letter: char| !(letter.is_alphanumeric() || matches!(letter, '_' | '$'));
    name.unwrap_or("").split(is_gap).filter(|part| !part.is_empty()).map(str::to_owned).collect()
}
