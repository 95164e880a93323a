//! A config with a comment on each line that says where its value came from.

use sheepdog_env::io::{Origins, joined, printable};

/// `config` is TOML with one key on each line. The keys of the world get no comment.
pub fn explained(config: &str, origins: &Origins) -> String {
    let (mut table, mut entries, mut text) = (String::new(), Vec::new(), String::new());
    for line in config.lines() {
        if let Some(list) = line.strip_prefix("[[").and_then(|it| it.strip_suffix("]]")) {
            table = format!("{list}.{}", entries.iter().filter(|&&it| it == list).count());
            entries.push(list);
        } else if let Some(name) = line.strip_prefix('[') {
            table = name.trim_end_matches(']').to_owned();
        }
        let key = line
            .split_once(" = ")
            .filter(|_| !table.starts_with("world") && !table.starts_with("family"))
            .map(|it| joined(&table, it.0));
        let origin = key.map(|key| origins.of(&key).unwrap_or("the default"));
        text += &origin.map_or(format!("{line}\n"), |it| {
            format!("{line:<27} # {}\n", printable(it).replace('\n', " "))
        });
    }
    text
}
