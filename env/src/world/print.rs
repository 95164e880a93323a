//! A world as a file that reads back the same, for users to start from and for dog files and runs to store.

use std::fmt;

use toml::{Table, Value};

use super::keys::{Model, common};
use super::{PRESETS, World};

/// A rule reads best in this order. Other keys follow in the alphabet's.
const RULE_KEYS: [&str; 5] = ["state", "when", "chance", "action", "next"];

const PREAMBLE: &str =
    "# Lengths are in any one unit, and times in ticks. A number of the field, the goal,
# the sheep or the dogs may be { between = [a, b] }, drawn anew for each game.

# The preset or file that this file changes. A file needs only the keys that differ.
";

/// Every key with its meaning, as a world file.
impl fmt::Display for World {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{PREAMBLE}base = {:?}\n# What results call this world.", PRESETS[0].0)?;
        writeln!(out, "name = {}", Value::from(self.name().replace(char::is_control, "?")))?;
        let (table, model, mut section) = (&self.0.table, Model::of(&self.0.table), "");
        let (first, rest) = common().split_at(
            common().iter().rposition(|it| it.name.starts_with("sheep.")).map_or(0, |at| at + 1),
        );
        for key in first.iter().chain(&model.keys).chain(rest) {
            match key.name.split_once('.') {
                Some((part, name)) => {
                    if std::mem::replace(&mut section, part) != part {
                        writeln!(out, "\n[{part}]")?;
                    }
                    writeln!(out, "# {}\n{name} = {}", key.means, inline(&table[part][name]))?;
                }
                None if table[&key.name].is_table() => {
                    writeln!(out, "\n[{}]\n# {}", key.name, key.means)?;
                    for (name, value) in table[&key.name].as_table().into_iter().flatten() {
                        let lines = |rules: &Vec<Value>| {
                            rules
                                .iter()
                                .map(|it| format!("    {},\n", inline(it)))
                                .collect::<String>()
                        };
                        writeln!(
                            out,
                            "{name} = {}",
                            value.as_array().map_or_else(
                                || inline(value),
                                |rules| format!("[\n{}]", lines(rules))
                            )
                        )?;
                    }
                }
                None => {
                    writeln!(out, "# {}\n{} = {}", key.means, key.name, inline(&table[&key.name]))?
                }
            }
        }
        Ok(())
    }
}

impl World {
    /// The same file without comments.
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
