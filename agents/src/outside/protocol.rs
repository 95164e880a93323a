//! The messages between a field and a dog, one JSON object a line.

use std::io::{self, BufRead, Read};

use serde::{Deserialize, Serialize};
use sheepdog_env::Point;

/// The protocol of the course's game. Keys may be added without changing these numbers.
pub const COURSE_VERSION: u32 = 1;
/// The protocol of any other world, whose start message describes it.
pub const WORLD_VERSION: u32 = 2;

/// From the field to a dog.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
#[expect(clippy::large_enum_variant, reason = "all messages but the first are views")]
pub enum Message {
    Start(Box<Start>),
    View(View),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Start {
    pub protocol: u32,
    /// From 1.
    pub id: usize,
    pub dogs: usize,
    pub sheep: usize,
    pub task: TaskName,
    #[serde(default)]
    pub black: usize,
    #[serde(default)]
    pub seed: u64,
    pub think_ms: Option<f64>,
    /// The keys of a world file, with the values drawn for this game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub world: Option<serde_json::Value>,
    /// Last, since the Java adapter takes the first match of each other key.
    pub tournament: Option<serde_json::Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TaskName {
    Basic,
    Advanced,
}

/// What a dog is shown on one tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct View {
    /// The ticks played so far.
    pub tick: u32,
    /// Null for one that is out of sight.
    pub dogs: Vec<Option<Point>>,
    /// The same.
    pub sheep: Vec<Option<Point>>,
    /// By dog, in radians from x towards y, if any has wheels. Null for one without, or out of sight.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headings: Vec<Option<f64>>,
    /// The x, y and radius of each walker in sight.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub avoid: Vec<[f64; 3]>,
    /// How many goals have been reached and held, once any has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<usize>,
    /// The ids of the dogs in sight that have broken down.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stopped: Vec<usize>,
    /// By dog, in a world with kinds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kinds: Vec<String>,
    /// The ids of the sheep that are seen to be buried.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub buried: Vec<u32>,
    /// Messages of the last tick.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub heard: Vec<String>,
}

/// From a dog to the field. Numbers are floats because many languages write `5.0` for 5.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Reply {
    Move {
        tick: f64,
        /// Null where the dog has no move to give, which is an illegal move. It may not be left out.
        #[serde(rename = "move", deserialize_with = "Option::deserialize")]
        position: Option<Point>,
        /// A request. Anything else there is a foul, and the move still counts.
        say: Option<serde_json::Value>,
    },
    Ready {
        protocol: f64,
        /// The kind that it asks for.
        kind: Option<String>,
    },
}

impl Message {
    pub fn line(&self) -> serde_json::Result<Vec<u8>> {
        let mut line = serde_json::to_vec(self)?;
        line.push(b'\n');
        Ok(line)
    }
}

impl Reply {
    pub fn parse(line: &str) -> Option<Self> {
        // Serde would also read a struct from an array.
        line.starts_with('{').then(|| serde_json::from_str(line).ok())?
    }
}

/// The next line that is not blank, trimmed, or `None` at the end.
///
/// Fails with `InvalidData` once `limit` bytes have held no such line.
pub fn read_line(input: &mut impl BufRead, limit: u64) -> io::Result<Option<String>> {
    let (mut input, mut bytes) = (input.take(limit), Vec::new());
    loop {
        bytes.clear();
        let read = input.read_until(b'\n', &mut bytes)?;
        if input.limit() == 0 {
            let message = format!("a line is longer than the limit of {} KB", limit >> 10);
            return Err(io::Error::new(io::ErrorKind::InvalidData, message));
        }
        let text = String::from_utf8_lossy(&bytes);
        match text.trim_start_matches('\u{feff}').trim() {
            "" if read == 0 => return Ok(None),
            "" => {}
            line => return Ok(Some(line.to_owned())),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn replies_are_read_as_other_languages_write_them() {
        let mut input =
            &b"\xef\xbb\xbf\r\n\n {\"move\": [1, 2.5e0], \"tick\": 3.0, \"x\": 1}\r\n"[..];
        let line = read_line(&mut input, 1024).unwrap().unwrap();
        let position = Some(Point::new(1.0, 2.5));
        assert_eq!(Reply::parse(&line), Some(Reply::Move { tick: 3.0, position, say: None }));
        assert_eq!(read_line(&mut input, 1024).unwrap(), None);

        for unreadable in [r#"{"tick":0}"#, r#"{"tick":0,"move":[1]}"#, "[0,[1,2]]", "NaN"] {
            assert_eq!(Reply::parse(unreadable), None, "{unreadable}");
        }
        assert!(read_line(&mut &[b'\n'; 2000][..], 1024).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn positions_cross_the_wire_bit_for_bit(x in 0.0..100.0, y in 0.0..1e-3) {
            let at = Point::new(x, y);
            let line = Message::View(View { tick: 0, dogs: vec![Some(at)], ..View::default() }).line()?;
            let Message::View(view) = serde_json::from_slice(&line)? else { unreachable!() };
            prop_assert_eq!(view.dogs[0], Some(at));
            let reply = serde_json::json!({ "tick": 0, "move": at }).to_string();
            prop_assert_eq!(Reply::parse(&reply), Some(Reply::Move { tick: 0.0, position: Some(at), say: None }));
        }
    }
}
