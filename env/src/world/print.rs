//! A world as a file that reads back the same.

use std::fmt;

use toml::{Table, Value};

use super::draft::OPEN_TABLES;
use super::{PRESETS, World};

/// Each line is a key and what it means, in the order in which they are printed.
const KEYS: &str = include_str!("keys.txt");
/// The temperaments and scenarios follow it.
const LAST_FIXED_KEY: &str = "minds.reach";
const SCRIPT_MEANINGS: [&str; 2] = [
    "NAME = { share = 1, scenarios = [...] }. The first scenario that proposes a move gets it.",
    "NAME = [rules], each with a state and any of when, chance, action and next. See docs/temperaments.md.",
];
/// A rule reads best in this order. Other keys follow in the alphabet's.
const RULE_KEYS: [&str; 5] = ["state", "when", "chance", "action", "next"];

/// Every key with its meaning, as a world file.
impl fmt::Display for World {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "# Lengths are in any one unit, and times in ticks. A number of the field, the goal,"
        )?;
        writeln!(
            out,
            "# the sheep or the dogs may be {{ between = [a, b] }}, drawn anew for each game.\n"
        )?;
        writeln!(
            out,
            "# The preset or file that this file changes. A file needs only the keys that differ."
        )?;
        writeln!(out, "base = {:?}\n# What results call this world.", PRESETS[0].0)?;
        writeln!(out, "name = {}", Value::from(self.name().replace(char::is_control, "?")))?;
        let mut section = "";
        for (key, meaning) in KEYS.lines().filter_map(|line| line.split_once(": ")) {
            let (part, name) = key.split_once('.').unwrap_or(("", key));
            let table = &self.0.table;
            let Some(value) = table.get(part).map_or(table.get(name), |it| it.get(name)) else {
                continue;
            };
            if std::mem::replace(&mut section, part) != part {
                writeln!(out, "\n[{part}]")?;
            }
            writeln!(out, "# {meaning}\n{name} = {}", inline(value))?;
            if key == LAST_FIXED_KEY {
                self.write_script(out)?;
            }
        }
        Ok(())
    }
}

impl World {
    fn write_script(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (part, meaning) in OPEN_TABLES.into_iter().zip(SCRIPT_MEANINGS) {
            writeln!(out, "\n[{part}]\n# {meaning}")?;
            for (name, value) in self.0.table[part].as_table().into_iter().flatten() {
                let Some(rules) = value.as_array() else {
                    writeln!(out, "{name} = {}", inline(value))?;
                    continue;
                };
                let lines: String =
                    rules.iter().map(|rule| format!("    {},\n", inline(rule))).collect();
                writeln!(out, "{name} = [\n{lines}]")?;
            }
        }
        Ok(())
    }

    /// The same file without comments.
    #[doc(hidden)]
    pub fn to_toml(&self) -> String {
        let text = self.to_string();
        text.lines()
            .filter(|line| !line.starts_with('#'))
            .collect::<Vec<_>>()
            .join("\n")
            .trim()
            .to_owned()
            + "\n"
    }
}

/// The TOML of a value, on one line.
pub fn inline(value: &Value) -> String {
    let entries = |table: &Table| {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| {
            RULE_KEYS.iter().position(|it| it == key).unwrap_or(RULE_KEYS.len())
        });
        entries.into_iter().map(|(key, it)| format!("{key} = {}", inline(it))).collect::<Vec<_>>()
    };
    match value {
        Value::Float(number) => number.to_string(),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Value::Table(table) => format!("{{ {} }}", entries(table).join(", ")),
        other => other.to_string(),
    }
}
