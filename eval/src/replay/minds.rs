//! The sheep's temperaments, states and messages in one recorded game.

use serde::Serialize;
use sheepdog_env::{Field, Message, Place};

use super::packing::packed;

/// Later messages are left out, or a browser could not hold the game.
const MOST_MESSAGES: usize = 50_000;
/// The state of a sheep that cannot move.
pub const BURIED: i16 = 0;

#[derive(Serialize)]
pub struct Minds {
    /// By sheep.
    temperaments: Vec<String>,
    state_names: Vec<String>,
    /// By tick and sheep: an index into those names.
    #[serde(serialize_with = "packed")]
    pub states: Vec<Vec<i16>>,
    pub messages: Vec<Said>,
}

/// Dogs and then sheep are counted from 0.
#[derive(Serialize)]
pub struct Said {
    pub tick: u32,
    kind: &'static str,
    pub from: usize,
    pub to: Option<usize>,
    text: String,
}

impl Minds {
    pub fn of(field: &Field) -> Self {
        let temperament = |sheep| field.temperament(sheep).unwrap_or("none").to_owned();
        let temperaments = (0..field.sheep().len()).map(temperament).collect();
        Self {
            temperaments,
            state_names: vec!["buried".to_owned()],
            states: Vec::new(),
            messages: Vec::new(),
        }
    }

    pub fn note(&mut self, field: &Field) {
        let state = |sheep| {
            let name = if field.is_buried(sheep) {
                "buried"
            } else {
                field.activity(sheep).unwrap_or("idle")
            };
            let known = self.state_names.iter().position(|known| known == name);
            self.state_names.extend(known.is_none().then(|| name.to_owned()));
            known.unwrap_or(self.state_names.len() - 1) as i16
        };
        self.states.push((0..field.sheep().len()).map(state).collect());
        let said = |message: &Message| {
            let (sender, receiver) = message.parties();
            let place = |place: Place| match place {
                Place::Building(id) => format!("building {id}"),
                Place::Point(at) => format!("({:.0}, {:.0})", at.x, at.y),
                _ => "the refuge".to_owned(),
            };
            let [sheep, other] = [sender, receiver.unwrap_or(0)]
                .map(|id| field.sheep_with_id(id).map_or(0, |it| it + 1));
            let (kind, text) = match *message {
                Message::Request { destination, .. } => (
                    "request",
                    format!("dog {sender} asks sheep {other} to go to {}.", place(destination)),
                ),
                Message::Report { receiver, location, .. } => (
                    "report",
                    format!("sheep {sheep} tells dog {receiver} of a cry at {}.", place(location)),
                ),
                _ => ("cry", format!("sheep {sheep} cries for help.")),
            };
            let (from, to) = (sender as usize - 1, receiver.map(|id| id as usize - 1));
            Said { tick: field.tick(), kind, from, to, text }
        };
        let room = MOST_MESSAGES - self.messages.len();
        self.messages.extend(field.messages().iter().take(room).map(said));
    }
}
