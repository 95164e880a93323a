//! The processes of one game, kept in lock-step so that a slow machine changes no result.

use std::ffi::OsStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use rand::seq::SliceRandom;
use sheepdog_env::{Field, Generator, Place, Point, Purpose, Sighting, Task, generator};

use super::OutsideDog;
use super::process::{Failure, GRACE, Process, printable};
use super::protocol::{COURSE_VERSION, Message, Reply, Start, TaskName, View, WORLD_VERSION};
use crate::controllers::{Briefing, Controller, Forfeit, Fouls, Seen};
use crate::dog::Intent;

/// No dog may go here, so the field counts an illegal move.
const NOWHERE: Point = Point::new(f64::NAN, f64::NAN);
const ADVICE: &str = "Print anything that is not a reply to standard error.";

pub struct Processes {
    program: Arc<OutsideDog>,
    seed: u64,
    briefing: Option<Briefing>,
    shuffler: Generator,
    dogs: Vec<Remote>,
}

struct Remote {
    /// In the field, from 0.
    number: usize,
    /// The one that it asked for.
    kind: Option<String>,
    process: Process,
    fouls: Fouls,
    first_unreadable: Option<String>,
    /// Replies that an unreadable line stood in for, and that may still come.
    owed: u64,
    /// Where a late move was to go from and to. It is made on the next tick.
    late_move: Option<[Point; 2]>,
}

impl Processes {
    pub fn new(program: Arc<OutsideDog>, seed: u64, briefing: Option<Briefing>) -> Self {
        let shuffler = generator(seed, Purpose::Play, &[]);
        Self { program, seed, briefing, shuffler, dogs: Vec::new() }
    }

    /// One at a time, so that many slow starts do not add up to a hang.
    fn start_dogs(&mut self, field: &Field, dogs: &[usize]) -> Result<()> {
        let (task, black) = match field.task() {
            Task::Basic => (TaskName::Basic, 0),
            Task::Advanced { black } => (TaskName::Advanced, black),
        };
        let protocol = if field.world().is_default() { COURSE_VERSION } else { WORLD_VERSION };
        anyhow::ensure!(
            protocol == COURSE_VERSION || self.program.classes.is_none(),
            "a `java:` player knows only the world `trials`; use `exec:` and protocol 2 in others"
        );
        for (index, &dog) in dogs.iter().enumerate().skip(self.dogs.len()) {
            let start = Message::Start(Box::new(Start {
                protocol,
                world: (protocol == WORLD_VERSION).then(|| describe(field)).transpose()?,
                id: dog + 1,
                dogs: field.dogs().len(),
                sheep: field.sheep().len(),
                task,
                black,
                seed: self.seed,
                think_ms: self.program.think_time.map(|budget| budget.as_nanos() as f64 / 1e6),
                tournament: self.briefing.as_deref().cloned(),
            }));
            self.dogs.push(Remote {
                number: dog,
                kind: None,
                process: Process::start(&self.program.words, self.program.folder.as_deref())?,
                fouls: Fouls::default(),
                first_unreadable: None,
                owed: 0,
                late_move: None,
            });
            let greeted =
                self.dogs[index].greet(start.line()?.into(), protocol, self.program.patience);
            greeted.map_err(|failure| self.forfeit(index, "at the start", failure))?;
        }
        Ok(())
    }

    fn forfeit(&self, index: usize, when: &str, failure: Failure) -> Forfeit {
        let Remote { number, process, first_unreadable, .. } = &self.dogs[index];
        let what = match failure {
            Failure::Ended => match process.ending_by(Instant::now() + GRACE) {
                Some(ending) => format!("crashed or ended ({ending})"),
                None => "closed its standard output".to_owned(),
            },
            Failure::Hung => format!("hung (no reply in {:?})", self.program.patience),
            Failure::Flooded => "flooded its output".to_owned(),
            Failure::Protocol(version) => {
                format!("asked for another protocol than version {version}")
            }
        };
        let mut message = format!("dog {} {what} {when}.", number + 1);
        if let Some(line) = first_unreadable {
            message += &format!(" Its first unreadable line was `{line}`. {ADVICE}");
        }
        match process.last_words().join("\n") {
            words if words.is_empty() => message += " Its standard error was empty.",
            words => message += &format!(" Its standard error ended:\n{words}"),
        }
        Forfeit(message)
    }
}

/// The keys of a world file for this game, with every kind spelt out.
fn describe(field: &Field) -> Result<serde_json::Value> {
    let instance = field.instance();
    let mut world = serde_json::to_value(&instance.rules)?;
    world["name"] = field.world().name().into();
    world["max_ticks"] = field.world().max_ticks().into();
    world["dogs"]["kinds"] = serde_json::to_value(&instance.bodies[1..])?;
    // JSON has no infinity, and a key that is left out means that.
    for part in ["sheep", "dogs"] {
        world[part].as_object_mut().into_iter().for_each(|keys| keys.retain(|_, it| !it.is_null()));
    }
    Ok(world)
}

fn view(
    game: &Field,
    Sighting { dogs, sheep, avoid, headings, stopped, buried, heard, .. }: Sighting,
) -> Result<Arc<[u8]>> {
    let with_kinds = 0..if game.instance().bodies.len() > 1 { dogs.len() } else { 0 };
    let kinds = with_kinds.map(|dog| game.kind(dog).to_owned()).collect();
    let stopped = stopped.into_iter().map(|dog| dog + 1).collect();
    let buried = buried.into_iter().map(|sheep| game.id_of_sheep(sheep)).collect();
    let heard = heard.iter().map(ToString::to_string).collect();
    Ok(Message::View(View {
        tick: game.tick(),
        dogs,
        sheep,
        headings,
        avoid: avoid.into_iter().map(|(at, radius)| [at.x, at.y, radius]).collect(),
        goal: Some(game.stage()).filter(|&it| it > 0),
        stopped,
        kinds,
        buried,
        heard,
    })
    .line()?
    .into())
}

impl Controller for Processes {
    fn ask_for_kinds(
        &mut self,
        game: &Field,
        dogs: &[usize],
        out: &mut [Option<String>],
    ) -> Result<()> {
        self.start_dogs(game, dogs)?;
        self.dogs.iter().for_each(|remote| out[remote.number].clone_from(&remote.kind));
        Ok(())
    }

    fn decide(&mut self, seen: Seen<'_>, dogs: &[usize], out: &mut [Intent]) -> Result<()> {
        self.start_dogs(seen.game, dogs)?;
        let (game, tick) = (seen.game, seen.game.tick());
        let shared = seen.is_shared().then(|| view(game, Sighting::of(game, 0))).transpose()?;
        let mut order = Vec::from_iter(0..dogs.len());
        order.shuffle(&mut self.shuffler);

        // Under a budget dogs think in turn, so that none is late for want of a core.
        let at_once = if self.program.think_time.is_some() { 1 } else { order.len() };
        let when = format!("on tick {tick}");
        for turn in order.chunks(at_once) {
            for &index in turn {
                let own =
                    || view(game, seen.beliefs.sighting(dogs[index]).cloned().unwrap_or_default());
                let sent = self.dogs[index].process.send(shared.clone().map_or_else(own, Ok)?);
                sent.map_err(|failure| self.forfeit(index, &when, failure))?;
            }
            for &index in turn {
                let dog = dogs[index];
                let answer = self.dogs[index].next_move(seen.by(dog), &self.program);
                out[dog] = answer.map_err(|failure| self.forfeit(index, &when, failure))?;
            }
        }
        Ok(())
    }

    fn fouls(&self) -> Fouls {
        self.dogs.iter().map(|dog| dog.fouls).sum()
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        if let Some(line) = self.dogs.iter().find_map(|dog| dog.first_unreadable.as_ref()) {
            let command = self.program.words.join(OsStr::new(" "));
            self.program.warning.call_once(|| {
                log::warn!(
                    "`{}` sent `{line}`, which is not the reply that was due. {ADVICE}",
                    command.display()
                );
            });
        }
        self.dogs.iter_mut().for_each(|dog| dog.process.hang_up());
        let deadline = Instant::now() + GRACE;
        for dog in self.dogs.drain(..) {
            dog.process.ending_by(deadline);
        }
    }
}

impl Remote {
    fn greet(
        &mut self,
        start: Arc<[u8]>,
        protocol: u32,
        patience: Duration,
    ) -> Result<(), Failure> {
        self.process.send(start)?;
        let version = |reply| match reply {
            Reply::Ready { protocol, kind } => Some((protocol, kind)),
            Reply::Move { .. } => None,
        };
        let Some(((version, kind), _)) = self.reply(patience, version)? else { return Ok(()) };
        self.kind = kind;
        if version == f64::from(protocol) { Ok(()) } else { Err(Failure::Protocol(protocol)) }
    }

    fn next_move(&mut self, field: &Field, terms: &OutsideDog) -> Result<Intent, Failure> {
        let (now, here) = (field.tick(), field.dogs()[self.number]);
        let wanted = |reply| match reply {
            Reply::Move { tick, position, say } if tick == f64::from(now) => {
                Some((position.unwrap_or(NOWHERE), say))
            }
            _ => None,
        };
        let (mut position, overdue) = (here, self.late_move.take());
        let mut request = None;
        if let Some(((wanted, say), took)) = self.reply(terms.patience, wanted)? {
            // The first protocol ignores keys that it does not know.
            if let Some(say) = say.filter(|_| !field.world().is_default()) {
                request = say.as_str().and_then(|text| self.request(text, field));
                self.fouls.unreadable_replies += u64::from(request.is_none());
            }
            if terms.think_time.is_some_and(|budget| took > budget) {
                self.fouls.late_moves += 1;
                (self.late_move, request) = (Some([here, wanted]), None);
            } else {
                position = wanted;
            }
        }
        let position = match overdue {
            None => position,
            Some([from, to]) if from == here => to,
            // The same step from here, and never a last bit longer.
            Some([from, to]) => here + (to - from) * (1.0 - 1e-12),
        };
        Ok(request
            .into_iter()
            .fold(position.into(), |intent: Intent, (sheep, place)| intent.asking(sheep, place)))
    }

    /// The sheep and the place, if `text` is a request of this dog's own to a sheep.
    fn request(&self, text: &str, field: &Field) -> Option<(usize, Place)> {
        let Ok(sheepdog_env::Message::Request { sender, receiver, destination }) = text.parse()
        else {
            return None;
        };
        let is_sound =
            sender as usize == self.number + 1 && field.instance().minds.has(destination);
        field.sheep_with_id(receiver).filter(|_| is_sound).map(|sheep| (sheep, destination))
    }

    /// What `accept` makes of the reply that is due, and the time it took. `None` is a foul.
    fn reply<T>(
        &mut self,
        patience: Duration,
        accept: impl Fn(Reply) -> Option<T>,
    ) -> Result<Option<(T, Duration)>, Failure> {
        loop {
            let (line, took) = self.process.receive(patience)?;
            match Reply::parse(&line).map(&accept) {
                Some(Some(answer)) => {
                    self.owed = 0;
                    return Ok(Some((answer, took)));
                }
                Some(None) if self.owed > 0 => self.owed -= 1,
                _ => {
                    self.owed += 1;
                    self.fouls.unreadable_replies += 1;
                    let start = || printable(&line).chars().take(80).collect();
                    self.first_unreadable.get_or_insert_with(start);
                    return Ok(None);
                }
            }
        }
    }
}
