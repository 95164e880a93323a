//! How a game starts: drawn from its world, or with everyone placed. Both are checked here, so that a tick need not be.

use anyhow::{Context, Result, bail, ensure};
use rand::{Rng, RngExt};

use super::crew::Crew;
use super::field::Field;
use crate::geometry::RANGE;
use crate::geometry::barriers::Barriers;
use crate::geometry::point::Point;
use crate::seed::{Purpose, generator};
use crate::world::World;
use crate::world::configuration::{Configuration, Task};
use crate::world::instance::Instance;
use crate::world::starts::Crowd;

/// Draws of a world that are tried for one in which a layout's animals stand clear.
const PLACINGS: u64 = 100;
/// Draws of a flock that are tried for one that is not home already.
const FLOCKS: usize = 200;

impl Field {
    /// A game of `world` as it starts.
    pub fn scattered(world: &World, configuration: Configuration, random: &mut impl Rng) -> Self {
        let mut field = Self::empty(world, 0);
        field.scatter(world, configuration, random);
        field
    }

    /// A game of `world` with everyone where given. `seed` fixes its ranges and its noise.
    ///
    /// Fails if anyone is outside the field, on a fence or in an obstacle.
    pub fn new(
        world: &World,
        task: Task,
        dogs: Vec<Point>,
        sheep: Vec<Point>,
        seed: u64,
    ) -> Result<Self> {
        Configuration::new(task, dogs.len(), sheep.len())?;
        Self::fitted(world, task, &sheep, seed, |_| dogs.clone())
    }

    /// The same with `dogs` dogs at the world's own starts.
    pub fn with_sheep(
        world: &World,
        task: Task,
        dogs: usize,
        sheep: Vec<Point>,
        seed: u64,
    ) -> Result<Self> {
        Configuration::new(task, dogs, sheep.len())?;
        Self::fitted(world, task, &sheep, seed, |instance| {
            let (crew, random) =
                (Crew::dealt(instance, dogs), &mut generator(seed, Purpose::World, &[]));
            let mut crowd = Crowd::new(instance, dogs + sheep.len());
            sheep.iter().for_each(|&at| crowd.add(at, instance.rules.sheep.radius));
            (0..dogs)
                .map(|dog| instance.dog_start(crew.kind(dog), (dog, dogs), &mut crowd, random))
                .collect()
        })
    }

    /// The same game with other noise, in the sheep's steps, what dogs see, and breakdowns.
    pub fn with_noise(mut self, seed: u64) -> Self {
        if self.world.needs_seed() {
            let seed = generator(self.seed, Purpose::Noise, &[seed]).random();
            (self.noise_seed, self.random) = (Some(seed), generator(seed, Purpose::Noise, &[]));
        }
        self
    }

    /// Fails if a sheep that needs herding has no way over the goal's edge, or no dog has one to it.
    pub fn check_ways(&self) -> Result<()> {
        let (geometry, barriers) = (self.geometry(), &self.geometry().barriers);
        // From deep in a cusp no corner is in sight, but a step along its side leads out.
        let outlets = |at: Point| {
            let side = (barriers.nearest_with_walls(at).unwrap_or(at) - at).unit().perpendicular();
            let steps = [0.0, 1.0, -1.0, 4.0, -4.0, 16.0, -16.0]
                .map(|units| at + side * (units * geometry.unit));
            steps.into_iter().filter(move |&to| barriers.is_free(to) && barriers.is_clear(at, to))
        };
        let mut areas = Vec::new();
        // A dog may stand closer to a barrier than a sheep can.
        for dog in self
            .dogs
            .iter()
            .flat_map(|&dog| outlets(barriers.in_reach(geometry.outside_keep_out(dog))))
        {
            if !areas.iter().any(|area| geometry.is_in(area, dog)) {
                areas.push(geometry.area_of(dog));
            }
        }
        for (sheep, &at) in self.sheep.iter().enumerate() {
            let leaving = !self.task.must_cross(sheep);
            let is_reached = |to| {
                (0..self.dogs.len()).any(|dog| self.body(dog).flies)
                    || areas.iter().any(|area| geometry.is_in(area, to))
            };
            let has_way = |to| geometry.has_way(to, leaving) && is_reached(to);
            ensure!(
                geometry.goal.region.contains(at) != leaving
                    || has_way(geometry.outside_keep_out(at))
                    || outlets(at).any(has_way),
                "sheep {} at ({:?}, {:?}) is shut off from the goal or from the dogs; move it",
                sheep + 1,
                at.x,
                at.y
            );
        }
        Ok(())
    }

    /// Fails if two bodies overlap, or a body and a barrier.
    pub(super) fn check_room(&self) -> Result<()> {
        let instance = &self.instance;
        let dogs = self.dogs.iter().enumerate().map(|(dog, &at)| {
            ("dog", dog, at, self.body(dog).radius, instance.dog_barriers(self.crew.kind(dog)))
        });
        let sheep = self.sheep.iter().enumerate().map(|(it, &at)| {
            ("sheep", it, at, instance.rules.sheep.radius, instance.sheep_barriers())
        });
        let mut crowd = Crowd::new(instance, self.dogs.len() + self.sheep.len());
        for (animal, number, at, radius, barriers) in
            dogs.chain(sheep).take_while(|_| instance.has_bodies)
        {
            crowd.add(at, radius);
            let other =
                if crowd.is_full { "another body" } else { "a wall, a fence or an obstacle" };
            ensure!(
                !crowd.is_full && barriers.is_free(at),
                "{animal} {} at ({:?}, {:?}) is too close to {other}",
                number + 1,
                at.x,
                at.y
            );
        }
        Ok(())
    }

    /// Fails if this game, as it was drawn, had no room for all bodies, or has sheep to move and yet is over before it begins.
    pub fn check_unsolved(&self) -> Result<()> {
        self.check_room().with_context(|| format!("the starts of the world {} have no room for {}; widen `dogs.start` or `sheep.start`", self.world.name(), self.configuration()))?;
        ensure!(
            !self.is_gathered() || self.configuration().sheep_to_move() == 0,
            "in the world {}, games of {} are won before they begin; move `sheep.start` away from \
         `goal.region`, or ask more of the goal",
            self.world.name(),
            self.configuration()
        );
        Ok(())
    }

    fn fitted(
        world: &World,
        task: Task,
        sheep: &[Point],
        seed: u64,
        dogs: impl Fn(&Instance) -> Vec<Point>,
    ) -> Result<Self> {
        let attempt = |number: u64| {
            let mut field = Self::empty(world, seed.wrapping_add(number));
            let dogs = dogs(&field.instance);
            field.crew = Crew::dealt(&field.instance, dogs.len());
            field.states = field.instance.model.first_state().repeat(sheep.len());
            field.dogs.clone_from(&dogs);
            field.start_motions();
            let mut field = field.holding(task, dogs, sheep.to_vec(), sheep.to_vec())?;
            field.check_room()?;
            field.count_hold();
            field.wake();
            field.draw_nerves();
            field.place_walkers();
            field.foresee();
            Ok(field)
        };
        let others = 1..if world.is_drawn() { PLACINGS } else { 0 };
        attempt(0).or_else(|error| others.into_iter().find_map(|it| attempt(it).ok()).ok_or(error))
    }

    pub(crate) fn empty(world: &World, seed: u64) -> Self {
        let seed = if world.needs_seed() { seed } else { 0 };
        let (dogs, sheep, earlier_sheep, drifts, next_sheep, states) = Default::default();
        let (crew, knowledge, minds, noise_seed, tick) = Default::default();
        let (instance, random) = (world.instance(seed), generator(seed, Purpose::Noise, &[]));
        let (world, task) = (world.clone(), Task::Basic);
        Self {
            world,
            seed,
            noise_seed,
            random,
            task,
            dogs,
            sheep,
            earlier_sheep,
            tick,
            held_since: None,
            stage: 0,
            nerves: Vec::new(),
            walkers: Vec::new(),
            instance,
            drifts,
            next_sheep,
            states,
            crew,
            minds,
            knowledge,
        }
    }

    pub(super) fn holding(
        self,
        task: Task,
        dogs: Vec<Point>,
        sheep: Vec<Point>,
        earlier_sheep: Vec<Point>,
    ) -> Result<Self> {
        Configuration::new(task, dogs.len(), sheep.len())?;
        ensure!(earlier_sheep.len() == sheep.len(), "the number of sheep has changed");
        ensure!(
            self.states.len() == self.instance.model.first_state().len() * sheep.len(),
            "the sheep's states are of another model"
        );
        ensure!(
            [0, sheep.len()].contains(&self.nerves.len()),
            "the sheep's nerves are of another flock"
        );
        self.crew.check(&self.instance, dogs.len())?;
        self.check_positions("dog", &dogs, |dog| self.instance.barriers_for(self.body(dog)))?;
        self.check_positions("sheep", &sheep, |_| &self.instance.barriers)?;
        let mut field = Self { task, dogs, sheep, earlier_sheep, ..self };
        field.minds.iter().try_for_each(|minds| minds.check(&field))?;
        field.foresee();
        Ok(field)
    }

    /// Starts a new game in this field's memory.
    pub(crate) fn scatter(
        &mut self,
        world: &World,
        configuration: Configuration,
        random: &mut impl Rng,
    ) {
        self.seed = if world.is_drawn() { random.random() } else { 0 };
        (self.world, self.instance) = (world.clone(), world.instance(self.seed));
        (self.task, self.tick, self.stage, self.noise_seed) = (configuration.task, 0, 0, None);
        let (dogs, sheep) = (configuration.dogs(), configuration.sheep());
        self.crew = Crew::dealt(&self.instance, dogs);
        self.dogs.clear();
        let mut crowd = Crowd::new(&self.instance, dogs);
        self.dogs.extend((0..dogs).map(|dog| {
            self.instance.dog_start(self.crew.kind(dog), (dog, dogs), &mut crowd, random)
        }));
        for _ in 0..FLOCKS {
            let mut crowd = Crowd::new(&self.instance, dogs + sheep);
            (0..dogs).for_each(|dog| crowd.add(self.dogs[dog], self.body(dog).radius));
            self.sheep.clear();
            self.sheep.extend(
                (0..sheep).map(|it| {
                    self.instance.sheep_start(&self.dogs, (it, sheep), &mut crowd, random)
                }),
            );
            self.house(random);
            if !self.is_gathered() || configuration.sheep_to_move() == 0 {
                break;
            }
        }
        self.held_since = None;
        self.count_hold();
        self.start_motions();
        self.earlier_sheep.clone_from(&self.sheep);
        self.states = self.instance.model.first_state().repeat(sheep);
        // Drawn last, so that worlds that differ only in their dogs' flaws have the same layouts.
        if world.needs_seed() && !world.is_drawn() {
            self.seed = random.random();
        }
        self.random = generator(self.seed, Purpose::Noise, &[]);
        self.wake();
        self.draw_nerves();
        self.place_walkers();
        self.foresee();
    }

    /// Makes room for later games of up to `sheep` sheep.
    pub(crate) fn reserve(&mut self, sheep: usize) {
        let more = sheep.saturating_sub(self.sheep.len());
        for each in [&mut self.sheep, &mut self.earlier_sheep, &mut self.next_sheep] {
            each.reserve_exact(more);
        }
    }

    fn check_positions<'a>(
        &self,
        animal: &str,
        positions: &[Point],
        barriers: impl Fn(usize) -> &'a Barriers,
    ) -> Result<()> {
        let is_fine = |it: usize| {
            barriers(it).is_free(positions[it]) && self.geometry().is_in_range(positions[it])
        };
        let Some(first) = (0..positions.len()).find(|&it| !is_fine(it)) else { return Ok(()) };
        let (number, at, barriers) = (first + 1, positions[first], barriers(first));
        let trouble = match barriers.walls {
            Some([low, high]) if !barriers.in_walls(at) => {
                format!(
                    "outside the field; x must be from {} to {} and y from {} to {}",
                    low.x, high.x, low.y, high.y
                )
            }
            _ if !barriers.in_walls(at) => "not finite".to_owned(),
            _ if !barriers.in_field(at) => "outside the field's boundary".to_owned(),
            _ if barriers.is_free(at) => {
                format!("over {RANGE} units from the goal; check its unit of length")
            }
            _ if barriers.obstacles.iter().any(|it| it.contains(at)) => {
                "inside an obstacle".to_owned()
            }
            _ => "on a fence; move it to one side".to_owned(),
        };
        bail!("{animal} {number} at ({:?}, {:?}) is {trouble}", at.x, at.y)
    }
}
