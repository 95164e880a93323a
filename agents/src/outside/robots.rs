//! Any player as the brain of real robots.

use std::sync::Arc;

use anyhow::Result;
use sheepdog_env::{Configuration, Point, Scale, Shape, Sighting, Task, World};
use sheepdog_runtime::briefing::Briefing;
use sheepdog_runtime::team::{Brain, Team};
use sheepdog_runtime::tracker::Percept;

use super::tracker::{Believer, rules};
use crate::Player;

/// The dogs of a game that is seen through a real tracker.
pub type Robots = Team;

impl Player {
    /// So many `dogs`, which look for so many `sheep` if that is given. Fails unless `world` can serve [as a map](World::as_map).
    pub fn robots(
        &self,
        world: &World,
        dogs: usize,
        [sheep, black]: [Option<usize>; 2],
        seed: u64,
    ) -> Result<Robots> {
        let (world, task) = (world.as_map()?, Task::with_black(black));
        let game = rules(
            &world,
            Configuration::new(task, dogs, sheep.unwrap_or(black.unwrap_or(1).max(1)))?,
            seed,
        )?;
        let brain: Box<dyn Brain + Send> = match &self.briefed {
            Some(briefed) => Box::new(briefed.on_robots(&game, seed)),
            None => Box::new(Believers {
                player: self.clone(),
                world,
                task,
                seed,
                sheep: 0,
                dogs: Vec::new(),
                goal: None,
            }),
        };
        Ok(Team::new(game.setup(Scale::default()), brain, sheep))
    }
}

/// Each keeps its own belief, as it would in a process of its own. They start afresh when the flock grows.
struct Believers {
    player: Player,
    world: World,
    task: Task,
    seed: u64,
    sheep: usize,
    dogs: Vec<Believer>,
    /// Unless it is still the world's.
    goal: Option<Shape>,
}

impl Brain for Believers {
    fn moves(&mut self, percept: &Percept) -> Result<Vec<Point>> {
        let (dogs, sheep) = (percept.dogs.len(), percept.sheep.len());
        if sheep != self.sheep {
            let game = rules(&self.world, Configuration::new(self.task, dogs, sheep)?, self.seed)?;
            (self.sheep, self.dogs) = (
                sheep,
                (0..dogs).map(|dog| Believer::new(&self.player, &game, dog, self.seed)).collect(),
            );
            self.tell_goal();
        }
        let mut sighting = Sighting::default();
        sighting.avoid.clone_from(&percept.avoid);
        (sighting.dogs, sighting.sheep, sighting.stopped) =
            (percept.dogs.clone(), percept.sheep.clone(), percept.stopped.clone());
        let each = self.dogs.iter_mut().zip(&percept.dogs);
        each.map(|(dog, seen)| {
            seen.map_or(Ok(Point::ZERO), |_| Ok(dog.act(sighting.clone())?.position()))
        })
        .collect()
    }

    fn set_goal(&mut self, _: &Arc<Briefing>, region: &Shape) {
        self.goal = Some(region.clone());
        self.tell_goal();
    }
}

impl Believers {
    fn tell_goal(&mut self) {
        if let Some(region) = &self.goal {
            self.dogs.iter_mut().for_each(|dog| dog.belief.set_goal(region));
        }
    }
}
