//! A short name for a world's rules, by which stored results find their world again.
//!
//! Only keys that differ from their defaults count, so a key that is added later changes no fingerprint.

use toml::Table;

use super::keys::{Model, defaults};
use super::print::inline;

const PARTS: [&str; 7] = ["field", "goal", "sheep", "dogs", "minds", "temperaments", "scenarios"];
/// Stored fingerprints measure these keys against the default model's, whatever their own model is.
const AGAINST_THE_DEFAULT_MODEL: &str = "fear_radius crowd_radius speed neighbours neighbour_share \
    inertia attraction repulsion flight noise graze_chance stiffness variance";

pub fn of(table: &Table) -> String {
    let mut defaults = defaults().clone();
    let model = Model::of(table);
    let own = model
        .defaults()
        .filter(|(key, _)| !AGAINST_THE_DEFAULT_MODEL.split(' ').any(|it| it == key));
    defaults["sheep"]
        .as_table_mut()
        .into_iter()
        .zip([own])
        .for_each(|(sheep, own)| sheep.extend(own));
    let mut changes = String::new();
    for part in PARTS {
        for (key, value) in table[part].as_table().into_iter().flatten() {
            if defaults[part].get(key) != Some(value) {
                changes += &format!("{part}.{key}={}\n", inline(value));
            }
        }
    }
    crate::io::fingerprint(changes.as_bytes())
}
