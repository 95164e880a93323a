//! Some dogs of one game, without their network: from percepts to rows, and from actions to moves.
//!
//! Training and play both go through this, so a dog plays exactly as it trained.

use std::sync::Arc;

use crate::action::Action;
use crate::body::Body;
use crate::briefing::{Briefing, Setup};
use crate::candidates::{Candidate, Candidates, Outlook};
use crate::geometry::point::Point;
use crate::pilot::{Others, Pilot};
use crate::report::Doing;
use crate::survey::Survey;
use crate::tracker::{Percept, Status, Tracker};

/// What an action means on each tick until the next.
#[derive(Clone, Copy, Debug)]
enum Plan {
    Wait,
    /// Keep running at this offset from the sheep, wherever that goes.
    Follow {
        sheep: usize,
        offset: Point,
    },
    Step(Point),
    /// Run to wherever the place to search is.
    Search,
    /// There was nothing to pick.
    StandClear,
}

/// What one dog remembers.
#[derive(Clone, Debug)]
pub struct Dog {
    /// Its number in the game, from 0.
    pub number: usize,
    /// The sheep that it last picked.
    pub picked: Option<usize>,
    /// The sheep that its last action asks to go to its next stop.
    pub request: Option<usize>,
    /// What it was last offered.
    pub candidates: Candidates,
    plan: Plan,
}

/// Its methods name a dog by its index among [`dogs`](Self::dogs).
#[derive(Clone, Debug)]
pub struct Pack {
    /// What they were told.
    pub setup: Setup,
    /// Those that it plays.
    pub dogs: Vec<Dog>,
    /// One for all if they see the same, and else one each.
    pub trackers: Vec<Tracker>,
    percept: Percept,
}

impl Pack {
    /// For the dogs of these `numbers`, which have seen nothing yet.
    pub fn new(setup: Setup, numbers: impl Iterator<Item = usize>, see_the_same: bool) -> Self {
        let dog = |number| Dog {
            number,
            picked: None,
            request: None,
            candidates: Candidates::new(),
            plan: Plan::Wait,
        };
        let dogs = Vec::from_iter(numbers.map(dog));
        let owners = dogs.iter().take(if see_the_same { 1 } else { dogs.len() });
        let trackers =
            owners.map(|dog| Tracker::new(if see_the_same { 0 } else { dog.number })).collect();
        Self { setup, dogs, trackers, percept: Percept::default() }
    }

    /// The picture that a dog has.
    #[inline]
    pub fn tracker(&self, index: usize) -> &Tracker {
        &self.trackers[index.min(self.trackers.len() - 1)]
    }

    /// Takes on the goal of `briefing`, and keeps what it knows. Says whether that is another.
    pub fn brief(&mut self, briefing: &Arc<Briefing>) -> bool {
        let is_new = !Arc::ptr_eq(briefing, &self.setup.briefing);
        if is_new {
            self.setup.briefing = briefing.clone();
            self.trackers.iter_mut().for_each(|it| it.take_goal(&self.setup, it.sheep.len()));
        }
        is_new
    }

    /// What a dog's last action means.
    pub fn doing(&self, index: usize) -> Doing {
        match self.dogs[index].plan {
            Plan::Wait => Doing::Waiting,
            Plan::Follow { .. } | Plan::Step(_) => Doing::Herding,
            Plan::Search => Doing::Searching,
            Plan::StandClear => Doing::StandingClear,
        }
    }

    /// Takes in one tick. `perceive` writes what the dog of a number perceives.
    pub fn see(&mut self, mut perceive: impl FnMut(usize, &mut Percept)) {
        for tracker in &mut self.trackers {
            perceive(tracker.owner, &mut self.percept);
            tracker.see(&self.setup, &self.percept);
        }
    }

    /// Writes a dog's features and slots into `row`, and returns how many slots it filled.
    ///
    /// The dogs must take their turns in order and with one `survey`, which is then that of the dog's picture.
    pub fn observe(
        &mut self,
        index: usize,
        survey: &mut Survey,
        with_minds: bool,
        row: &mut [f32],
    ) -> usize {
        let (setup, dog) = (&self.setup, &mut self.dogs[index]);
        if let Some(tracker) = self.trackers.get(index) {
            survey.survey(setup, tracker);
        }
        let tracker = self.trackers.get(index).unwrap_or(&self.trackers[0]);
        let outlook = Outlook { setup, tracker, survey, dog: dog.number };
        outlook.choose(dog.picked, &mut dog.candidates);
        outlook.describe(&dog.candidates, with_minds, row)
    }

    /// Takes on a valid `action` for what the dog last observed.
    pub fn act(&mut self, index: usize, action: Action) {
        let (setup, here) = (&self.setup, self.tracker(index).dogs[self.dogs[index].number]);
        let dog = &mut self.dogs[index];
        let (kind, slot) =
            (setup.kind(dog.number), action.choices().map_or(0, |it| usize::from(it[0])));
        dog.request = None;
        let Some(&Candidate { sheep, known, forward, sideways, .. }) =
            dog.candidates.get(slot).or(dog.candidates.first())
        else {
            return dog.plan = Plan::StandClear;
        };
        dog.picked = sheep.filter(|_| action.choices().is_some());
        dog.plan = match (action, sheep) {
            (Action::Spot { .. }, None) => Plan::Search,
            (Action::Spot { angle, distance, request, .. }, Some(sheep)) => {
                let (flight, turn) = (&setup.briefing.flight, Action::turn(angle));
                let behind =
                    (sideways * turn.y - forward * turn.x) * (setup.unit * kind.fierceness);
                dog.request = request.then_some(sheep);
                let units = Action::distances(flight.bulk(flight.contact(&kind.body)))
                    [usize::from(distance)];
                units.map_or(Plan::Wait, |units| Plan::Follow { sheep, offset: behind * units })
            }
            (Action::Velocity { angle, speed, .. }, _) => {
                let (ahead, turn) = ((known.at - here).direction(), Action::turn(angle));
                let aside = ahead.perpendicular() * -forward.cross(sideways);
                Plan::Step(
                    (ahead * turn.x + aside * turn.y)
                        * (Action::SPEEDS[usize::from(speed)] * kind.body.speed),
                )
            }
            (Action::Move { dx, dy }, _) => Plan::Step(
                Point::new(dx.into(), dy.into()) * (setup.unit / f64::from(setup.repeat)),
            ),
        };
    }

    /// Where a dog asks to be after this tick.
    pub fn next_position(&self, index: usize) -> Point {
        let (setup, tracker, Dog { number, plan, .. }) =
            (&self.setup, self.tracker(index), &self.dogs[index]);
        let (here, kind) = (tracker.dogs[*number], setup.kind(*number));
        let mut pilot = Pilot::new(
            here,
            &kind.body,
            &kind.map,
            &setup.briefing.flight,
            Pictured(setup, tracker, *number),
        );
        pilot.lag += tracker.lateness;
        match *plan {
            _ if tracker.status[*number] != Status::Working => here,
            Plan::Follow { sheep, offset } if tracker.knows(sheep) => {
                let at = tracker.next[sheep];
                pilot.run_to_spot(at, at + offset)
            }
            Plan::Wait | Plan::Follow { .. } => here,
            Plan::Step(step) => pilot.step(step),
            Plan::Search => pilot.run_towards(tracker.place.map_or(here, |it| it.at)),
            Plan::StandClear => pilot.stand_clear(kind.fierceness),
        }
    }
}

/// All of a picture but one dog.
struct Pictured<'a>(&'a Setup, &'a Tracker, usize);

impl Others for Pictured<'_> {
    #[inline]
    fn mates(&self) -> impl Iterator<Item = (Point, &Body)> {
        let Self(setup, tracker, dog) = *self;
        // A mate that a tracker has lost is told to stop, and so is still where it was.
        let sees_far = !setup.body(dog).is_short_sighted();
        let is_there = move |&mate: &usize| {
            mate != dog && (sees_far || tracker.status[mate] != Status::Unseen)
        };
        let has_size = setup.briefing.kinds.iter().any(|it| it.body.radius > 0.0);
        (0..if has_size { tracker.dogs.len() } else { 0 })
            .filter(is_there)
            .map(move |mate| (tracker.dogs[mate], setup.body(mate)))
    }

    #[inline]
    fn people(&self) -> impl Iterator<Item = (Point, f64)> {
        self.1.avoid.iter().copied()
    }

    #[inline]
    fn sheep(&self) -> impl Iterator<Item = [Point; 2]> {
        let Tracker { sheep, earlier, tracks, .. } = self.1;
        sheep
            .iter()
            .zip(earlier)
            .zip(tracks)
            .filter(|it| it.1.age.is_some())
            .map(|((&at, &earlier), _)| [at, earlier])
    }
}
