//! What sheep and dogs say, in the syntax that Noda proposed for RoboCup Rescue's civilians.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::geometry::point::Point;
use crate::io::tokens::{Symbol, Token, tokens};
use crate::io::whole;

const MOST_BYTES: usize = 4_096;
const MOST_DEPTH: usize = 8;

/// Somewhere that a message can name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Place {
    /// The goal, whose id is 1.
    Refuge(u32),
    /// One of the world's buildings, counted from 1.
    Building(u32),
    /// A point of the field.
    Point(Point),
}

/// A message between agents. In a game of D dogs, they have the ids 1 to D, and the sheep those from D + 1 on.
///
/// It prints as, and is parsed from, an S-expression.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the syntax's own keywords")]
pub enum Message {
    /// A sheep calls for help.
    Cry { sender: u32, receiver: Option<u32> },
    /// A dog asks a sheep to go somewhere.
    Request { sender: u32, receiver: u32, destination: Place },
    /// A sheep tells a dog where, and on which tick, it heard a cry.
    Report { sender: u32, receiver: u32, location: Place, time: u32 },
}

impl Message {
    /// The ids of its sender and receiver.
    pub fn parties(self) -> (u32, Option<u32>) {
        match self {
            Self::Cry { sender, receiver } => (sender, receiver),
            Self::Request { sender, receiver, .. } | Self::Report { sender, receiver, .. } => {
                (sender, Some(receiver))
            }
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refuge(id) => write!(out, "(refuge :id {id})"),
            Self::Building(id) => write!(out, "(building :id {id})"),
            Self::Point(Point { x, y }) => write!(out, "(point :x {x:?} :y {y:?})"),
        }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sender, receiver) = self.parties();
        let agent = |id| format!("(agent :id {id})");
        let (sender, to) = (agent(sender), receiver.map(agent).unwrap_or_default());
        let (head, content) = match self {
            Self::Cry { .. } => ("request", format!(":action (help) :object {sender}")),
            Self::Request { destination, .. } => {
                ("request", format!(":subject {to} :action (move) :destination {destination}"))
            }
            Self::Report { location, time, .. } => (
                "inform",
                format!(
                    ":subject {sender} :action (hear) :content (help) :location {location} :time {time}"
                ),
            ),
        };
        let to = if to.is_empty() { to } else { format!(" :receiver {to}") };
        write!(out, "({head} :sender {sender}{to} :content (do {content}))")
    }
}

impl FromStr for Message {
    type Err = Error;

    /// Keywords may come in any order.
    fn from_str(text: &str) -> Result<Self> {
        ensure!(text.len() <= MOST_BYTES, "a message may have {MOST_BYTES} bytes");
        let mut tokens = tokens(text)?.into_iter();
        let mut whole = Term::read(&mut tokens, MOST_DEPTH)?;
        ensure!(tokens.next().is_none(), "something follows the message's last bracket");
        let (sender, mut content) = (whole.take("sender")?.id("agent")?, whole.take("content")?);
        let receiver = whole.take("receiver").ok().map(|it| it.id("agent")).transpose()?;
        let addressee = || receiver.context("the message needs a :receiver");
        let action = content.take("action")?;
        let (message, party, expected) = match (&*whole.head, &*action.head) {
            ("request", "help") => (Self::Cry { sender, receiver }, "object", sender),
            ("request", "move") => {
                let (receiver, destination) = (addressee()?, content.take("destination")?.place()?);
                (Self::Request { sender, receiver, destination }, "subject", receiver)
            }
            ("inform", "hear") => {
                content.take("content")?.end("help")?;
                let (location, time) =
                    (content.take("location")?.place()?, content.take("time")?.count()?);
                (Self::Report { sender, receiver: addressee()?, location, time }, "subject", sender)
            }
            (head, action) => {
                bail!("there is no message ({head:.40} ...) with the action ({action:.40})")
            }
        };
        ensure!(
            content.take(party)?.id("agent")? == expected,
            "the :{party} must be agent {expected}"
        );
        let (outer, inner) = (whole.head.clone(), action.head.clone());
        action.end(&inner).and(content.end("do")).and(whole.end(&outer)).map(|()| message)
    }
}

/// A bare word, or `(head :keyword term ...)`.
struct Term {
    head: String,
    is_bare: bool,
    parts: Vec<(String, Term)>,
}

impl Term {
    fn read(tokens: &mut impl Iterator<Item = Token>, depth: usize) -> Result<Self> {
        ensure!(depth > 0, "a message may be nested {MOST_DEPTH} deep");
        let mut next =
            || tokens.next().map(|token| token.symbol).context("the message ends too soon");
        let head = match next()? {
            Symbol::Word(head) => return Ok(Self { head, is_bare: true, parts: Vec::new() }),
            Symbol::Open => next()?,
            Symbol::Close => Symbol::Close,
        };
        let Symbol::Word(head) = head else {
            bail!("a bracket stands where a name or a value should")
        };
        let mut parts = Vec::new();
        loop {
            match tokens.next().context("a bracket is left open")?.symbol {
                Symbol::Close => return Ok(Self { head, is_bare: false, parts }),
                Symbol::Word(key) if key.starts_with(':') => {
                    parts.push((key, Self::read(tokens, depth - 1)?))
                }
                _ => bail!("({head:.40} ...) must hold pairs of a :keyword and a value"),
            }
        }
    }

    fn take(&mut self, keyword: &str) -> Result<Self> {
        let index = self.parts.iter().position(|(key, _)| key[1..] == *keyword);
        let index = index.with_context(|| format!("({:.40} ...) needs :{keyword}", self.head))?;
        Ok(self.parts.remove(index).1)
    }

    /// Checks its head, and that all its parts were taken.
    fn end(self, head: &str) -> Result<()> {
        ensure!(
            self.head == head && !self.is_bare,
            "{:.40} stands where ({head} ...) should",
            self.head
        );
        self.parts
            .first()
            .map_or(Ok(()), |(key, _)| bail!("({head} ...) has no place for {key:.40}"))
    }

    fn number(self) -> Result<f64> {
        let number = self.head.parse().ok().filter(|it: &f64| it.is_finite() && self.is_bare);
        number.with_context(|| format!("{:.40} is not a number", self.head))
    }

    fn count(self) -> Result<u32> {
        let number = self.number()?;
        whole(number).with_context(|| format!("{number} is not a whole number in range"))
    }

    fn id(mut self, head: &str) -> Result<u32> {
        let id = self.take("id")?.count()?;
        self.end(head).map(|()| id)
    }

    fn place(mut self) -> Result<Place> {
        match &*self.head {
            "refuge" => self.id("refuge").map(Place::Refuge),
            "building" => self.id("building").map(Place::Building),
            _ => {
                let point = Point::new(self.take("x")?.number()?, self.take("y")?.number()?);
                self.end("point").map(|()| Place::Point(point))
            }
        }
    }
}
