//! The kinds of dog that a world offers.

pub use sheepdog_runtime::body::Body;

use super::configuration::MAX_DOGS;
use super::rules::check_start;
use crate::io::{Fault, require, typed};

/// The name of a dog that is of no listed kind.
pub const STANDARD: &str = "standard";
const MAX_KINDS: usize = 32;
/// The most ticks that a dog may need to stop.
const MOST_BRAKING: f64 = 500.0;

/// The standard dog of the table `dogs`, then each of its kinds, which change that.
pub(super) fn bodies(dogs: &toml::Table) -> Result<Vec<Body>, Fault> {
    let mut standard = dogs.clone();
    let kinds: Vec<toml::Table> =
        typed("dogs.kinds", standard.remove("kinds").unwrap_or(0.into()))?;
    require(
        "dogs.kinds",
        kinds.len() <= MAX_KINDS,
        &format!("may have at most {MAX_KINDS} entries"),
    )?;
    standard.insert("most".to_owned(), (MAX_DOGS as f64).into());
    let named = toml::Table::from_iter([("name".to_owned(), STANDARD.into())]);
    let paths = (0..).map(|index| format!("dogs.kinds.{index}."));
    let mut bodies: Vec<Body> = Vec::new();
    for (path, changes) in [("dogs.".to_owned(), named)].into_iter().chain(paths.zip(kinds)) {
        let mut body: Body = typed(
            &path,
            toml::Table::from_iter(standard.clone().into_iter().chain(changes)).into(),
        )?;
        for range in [
            &mut body.sight,
            &mut body.hearing,
            &mut body.voice,
            &mut body.turn,
            &mut body.acceleration,
            &mut body.battery,
        ] {
            *range = range.min(Body::NO_LIMIT);
        }
        if body.has_wheels() && body.lookahead == 0.0 {
            body.lookahead = body.speed / body.turn / 2.0;
        }
        let too_low = format!(
            "must be at least 1/{MOST_BRAKING} of the dog's speed; it is a change of its step in one tick"
        );
        require(
            &format!("{path}acceleration"),
            body.speed <= MOST_BRAKING * body.acceleration,
            &too_low,
        )?;
        let (key, name) = (format!("{path}name"), &body.name);
        let is_plain = !name.trim().is_empty() && !name.contains(char::is_control);
        require(&key, is_plain && name.len() <= 64, "must be 1 to 64 bytes on one line")?;
        require(
            &key,
            bodies.iter().all(|it| it.name != *name),
            "is taken; give each kind its own, other than \"standard\"",
        )?;
        check_start(&format!("{path}start"), &body.start)?;
        bodies.push(body);
    }
    Ok(bodies)
}
