//! One type for dogs of every kind, so that evaluations and replays need not know which they have.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Result, ensure};
use sheepdog_env::{Beliefs, Field, Point, Sighting};

use crate::briefed::Briefed;
use crate::controllers::{
    Briefing, Controller, Copies, Entrant, Fouls, Function, Mixed, Seen, Unplayable,
};
use crate::dog::{Dog, Intent};

type MakeTeam = dyn Fn(u64, Option<&Briefing>) -> Box<dyn Controller> + Send + Sync;

/// A named dog of any kind, ready to play any number of games. Clones are cheap.
#[derive(Clone)]
pub struct Player {
    pub(crate) name: String,
    pub(crate) make_team: Arc<MakeTeam>,
    pub(crate) briefing: Option<Briefing>,
    pub(crate) is_timed: bool,
    /// If it is the runtime's dog alone.
    pub(crate) briefed: Option<Briefed>,
}

impl Player {
    /// A player whose dogs all run `dog`.
    pub fn new(name: impl Into<String>, dog: impl Dog) -> Self {
        let dog = Arc::new(dog);
        Self::from_controllers(name.into(), move |seed, _| Copies::new(Arc::clone(&dog), seed))
    }

    /// A player whose dogs each do what `function` makes of the field as that dog has it, and the dog's number.
    pub fn from_function(
        name: impl Into<String>,
        function: impl Fn(&Field, usize) -> Result<Intent> + Send + Sync + 'static,
    ) -> Self {
        let function = Arc::new(function);
        Self::from_controllers(name.into(), move |_, _| Function(Arc::clone(&function)))
    }

    /// A team of strangers. Ids are dealt to `members` in turn: 1 to the first, 2 to the second, and so on round.
    pub fn mixed(name: impl Into<String>, members: Vec<Self>) -> Result<Self> {
        ensure!(!members.is_empty(), "a team needs at least one dog");
        let is_timed = members.iter().any(Self::is_timed);
        let team = Self::from_controllers(name.into(), move |seed, briefing| {
            Mixed(members.iter().map(|member| (member.make_team)(seed, briefing)).collect())
        });
        Ok(Self { is_timed, ..team })
    }

    pub(crate) fn from_controllers<P: Controller + 'static>(
        name: String,
        make_team: impl Fn(u64, Option<&Briefing>) -> P + Send + Sync + 'static,
    ) -> Self {
        let make_team: Arc<MakeTeam> =
            Arc::new(move |seed, briefing| Box::new(make_team(seed, briefing)));
        Self { name, make_team, briefing: None, is_timed: false, briefed: None }
    }

    /// The same player, whose outside dogs are told this of their tournament.
    pub fn briefed(&self, briefing: serde_json::Value) -> Self {
        Self { briefing: Some(Arc::new(briefing)), ..self.clone() }
    }

    /// An entrant of a competition, who forfeits its trials if it is [`Unplayable`].
    pub fn entrant(name: &str, player: Result<Self>) -> Result<Self> {
        let player = match player {
            Ok(player) => Ok(player),
            Err(error) => Err(error.downcast::<Unplayable>()?),
        };
        Ok(Self::from_controllers(name.to_owned(), move |seed, briefing| {
            Entrant(player.as_ref().map(|it| (it.make_team)(seed, briefing)).map_err(Clone::clone))
        }))
    }

    /// The same player, with the time for its moves shown beside its results and its rivals'.
    pub fn timed(self) -> Self {
        Self { is_timed: true, ..self }
    }

    /// Whether it is [`timed`](Self::timed), as a dog that searches is.
    pub fn is_timed(&self) -> bool {
        self.is_timed
    }

    /// The name that results give it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same player under another name.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Fresh dogs for one game. `seed` fixes any random choices that they make.
    pub fn team(&self, seed: u64) -> Team {
        let controller = (self.make_team)(seed, self.briefing.as_ref());
        Team {
            controller,
            beliefs: Beliefs::default(),
            dogs: Vec::new(),
            intents: Vec::new(),
            moves: Vec::new(),
        }
    }
}

/// A player's dogs in one game.
pub struct Team {
    controller: Box<dyn Controller>,
    beliefs: Beliefs,
    /// Those that it plays.
    dogs: Vec<usize>,
    intents: Vec<Intent>,
    moves: Vec<Point>,
}

impl Team {
    /// Lets outside dogs ask for their kinds, before the first tick. Returns how many were refused.
    pub fn choose_kinds(&mut self, field: &mut Field) -> Result<usize> {
        if field.instance().bodies.len() == 1 || field.tick() > 0 {
            return Ok(0);
        }
        let dogs = Vec::from_iter(0..field.dogs().len());
        let mut kinds = vec![None; dogs.len()];
        self.controller.ask_for_kinds(field, &dogs, &mut kinds)?;
        field.ask_for_kinds(&kinds.iter().map(Option::as_deref).collect::<Vec<_>>())
    }

    /// Each dog's next position, from what it perceives of `field`. Call it once a tick, with the same game each time.
    pub fn moves(&mut self, field: &Field) -> Result<&[Point]> {
        self.beliefs.update(field);
        let game = match self.beliefs.are_shared() {
            true => field.perceived(),
            false => Cow::Borrowed(self.beliefs.field(0, field)),
        };
        self.dogs.clear();
        self.dogs.extend(0..field.dogs().len());
        self.intents.resize(self.dogs.len(), Point::ZERO.into());
        self.controller.decide(
            Seen { game: &game, beliefs: &self.beliefs, sighting: None },
            &self.dogs,
            &mut self.intents,
        )?;
        self.moves.clear();
        self.moves.extend(self.intents.iter().map(|intent| intent.position));
        Ok(&self.moves)
    }

    /// Plays one tick of `field` with the dogs' moves and requests. Returns how many of those were illegal.
    pub fn play(&mut self, field: &mut Field) -> Result<usize> {
        self.moves(field)?;
        let requests =
            self.intents.iter().enumerate().filter_map(|(dog, it)| Some((dog, it.request?)));
        let refused =
            requests.filter(|&(dog, (sheep, place))| field.ask(dog, sheep, place).is_err()).count();
        Ok(refused + field.step(&self.moves)?)
    }

    /// The sheep that a dog's last move was aimed at, if it says.
    pub fn chosen_sheep(&self, dog: usize) -> Option<usize> {
        self.intents.get(dog)?.sheep
    }

    /// What a dog believed when it last moved, unless all dogs see everything.
    pub fn belief(&self, dog: usize) -> Option<&Field> {
        self.beliefs.own(dog)
    }

    /// The fouls of its outside dogs so far.
    pub fn fouls(&self) -> Fouls {
        self.controller.fouls()
    }

    /// The move of one dog, which believes `field`, and whose team-mates are played elsewhere.
    pub fn move_of(&mut self, field: &Field, dog: usize) -> Result<Intent> {
        self.move_after(None, field, dog)
    }

    /// The same, with the `sighting` that led to that belief.
    pub(crate) fn move_after(
        &mut self,
        sighting: Option<&Sighting>,
        field: &Field,
        dog: usize,
    ) -> Result<Intent> {
        self.intents.resize(field.dogs().len(), Point::ZERO.into());
        self.controller.decide(
            Seen { game: field, beliefs: &self.beliefs, sighting },
            &[dog],
            &mut self.intents,
        )?;
        Ok(self.intents[dog])
    }
}
