//! What a dog can do and sense, and the kinds of dog that a world offers.
//!
//! Each field is the key of that name in `[dogs]`.
#![expect(missing_docs, reason = "keys.toml explains each key once")]

use serde::{Deserialize, Serialize};

use super::configuration::MAX_DOGS;
use super::keys::LARGEST;
use super::rules::Start;
use crate::io::{Fault, require, typed};

/// The name of a dog that is of no listed kind.
pub const STANDARD: &str = "standard";
const MAX_KINDS: usize = 32;
/// The most ticks that a dog may need to stop.
const MOST_BRAKING: f64 = 500.0;

/// One kind of dog, with every key filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Body {
    pub name: String,
    /// How many of it a team may field.
    #[serde(deserialize_with = "rounded")]
    pub most: usize,
    pub start: Start,
    pub speed: f64,
    pub radius: f64,
    pub turn: f64,
    pub lookahead: f64,
    pub acceleration: f64,
    #[serde(deserialize_with = "rounded")]
    pub delay: usize,
    pub flies: bool,
    pub battery: f64,
    pub fear: f64,
    pub sight: f64,
    pub noise: f64,
    pub failure: f64,
    pub hearing: f64,
    pub voice: f64,
}

impl Body {
    /// Stands for an infinite range, which JSON cannot hold.
    pub const NO_LIMIT: f64 = LARGEST;

    pub fn has_wheels(&self) -> bool {
        self.turn < Self::NO_LIMIT
    }

    /// The distance at which it touches another dog. One that flies touches none that walks.
    pub fn contact(&self, other: &Self) -> f64 {
        if self.flies == other.flies { self.radius + other.radius } else { 0.0 }
    }

    /// Whether it has no size, and is at once wherever it asks to be.
    pub fn is_point(&self) -> bool {
        self.radius == 0.0 && !self.has_wheels() && self.lag() == 0.0
    }

    /// The ticks at full speed for which it runs on after it is told to stop.
    pub fn lag(&self) -> f64 {
        self.delay as f64
            + if self.acceleration < Self::NO_LIMIT {
                self.speed / self.acceleration / 2.0
            } else {
                0.0
            }
    }

    pub fn is_short_sighted(&self) -> bool {
        self.sight < Self::NO_LIMIT
    }

    /// Whether it knows where everyone is.
    pub fn sees_all(&self) -> bool {
        !self.is_short_sighted() && self.noise == 0.0
    }
}

fn rounded<'de, D: serde::Deserializer<'de>>(number: D) -> Result<usize, D::Error> {
    f64::deserialize(number).map(|it| it.round() as usize)
}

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
        body.start.check(&format!("{path}start"))?;
        bodies.push(body);
    }
    Ok(bodies)
}
