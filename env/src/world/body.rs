//! What a dog can do and sense, and the kinds of dog that a world offers.

use serde::{Deserialize, Serialize};

use super::limits::LARGEST;
use super::rules::{Fault, Start, check_shape, require};

/// The name of a dog that is of no listed kind.
pub const STANDARD: &str = "standard";
const MAX_KINDS: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DogRules {
    pub start: Start,
    pub speed: f64,
    pub fear: f64,
    pub sight: f64,
    pub noise: f64,
    pub failure: f64,
    pub hearing: f64,
    pub voice: f64,
    pub kinds: Vec<Kind>,
}

/// A kind's changes to the standard dog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kind {
    name: String,
    most: Option<f64>,
    start: Option<Start>,
    speed: Option<f64>,
    fear: Option<f64>,
    sight: Option<f64>,
    noise: Option<f64>,
    failure: Option<f64>,
    hearing: Option<f64>,
    voice: Option<f64>,
}

/// One kind of dog, with every key filled in.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Body {
    pub name: String,
    /// How many of it a team may field.
    pub most: usize,
    pub start: Start,
    pub speed: f64,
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

    pub fn is_short_sighted(&self) -> bool {
        self.sight < Self::NO_LIMIT
    }

    /// Whether it knows where everyone is.
    pub fn sees_all(&self) -> bool {
        !self.is_short_sighted() && self.noise == 0.0
    }
}

impl DogRules {
    /// The standard dog, then each kind.
    pub fn bodies(&self) -> Vec<Body> {
        let Self { start, speed, fear, sight, noise, failure, .. } = *self;
        let [hearing, voice] = [self.hearing, self.voice].map(|it| it.min(LARGEST));
        let (name, most) = (STANDARD.to_owned(), crate::rules::MAX_DOGS);
        let standard = Body {
            name,
            most,
            start,
            speed,
            fear,
            sight: sight.min(LARGEST),
            noise,
            failure,
            hearing,
            voice,
        };
        let of_kind = |kind: &Kind| Body {
            name: kind.name.clone(),
            most: kind.most.map_or(most, |most| most.round() as usize),
            start: kind.start.unwrap_or(start),
            speed: kind.speed.unwrap_or(speed),
            fear: kind.fear.unwrap_or(fear),
            sight: kind.sight.unwrap_or(sight).min(LARGEST),
            noise: kind.noise.unwrap_or(noise),
            failure: kind.failure.unwrap_or(failure),
            hearing: kind.hearing.unwrap_or(hearing).min(LARGEST),
            voice: kind.voice.unwrap_or(voice).min(LARGEST),
        };
        std::iter::once(standard).chain(self.kinds.iter().map(of_kind)).collect()
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        check_shape("dogs.start", self.start.shape(), true)?;
        let too_many = format!("may have at most {MAX_KINDS} entries");
        require("dogs.kinds", self.kinds.len() <= MAX_KINDS, &too_many)?;
        for (index, Kind { name, start, .. }) in self.kinds.iter().enumerate() {
            let key = |part| format!("dogs.kinds.{index}.{part}");
            let is_plain = !name.trim().is_empty() && !name.contains(char::is_control);
            require(
                &key("name"),
                is_plain && name.len() <= 64,
                "must be 1 to 64 bytes on one line",
            )?;
            let is_new = name != STANDARD && self.kinds[..index].iter().all(|it| it.name != *name);
            require(
                &key("name"),
                is_new,
                "is taken; give each kind its own, other than \"standard\"",
            )?;
            start.iter().try_for_each(|start| check_shape(&key("start"), start.shape(), true))?;
        }
        Ok(())
    }
}
