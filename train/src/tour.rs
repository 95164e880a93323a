//! Training on a family. Each field visits one world after another, and stays longer where the dog is behind.

use anyhow::{Context, Result, ensure};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use sheepdog_agents::baseline_of;
use sheepdog_env::{
    Family, Field, FieldSpec, Generator, Purpose, Task, TreeReward, VecEnv, World, generator,
};
use sheepdog_eval::{Evaluation, Trial};

/// A visit lasts so many steps, times the square of the dog's ticks over the baseline's within those limits.
const STAY: f64 = 3_000.0;
const BEHIND: [f64; 2] = [0.7, 1.3];
/// A game is cut off after so many times the baseline's ticks.
const ALLOWANCE: u32 = 4;

/// One field's stay in one world.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Visit {
    /// Draws the world.
    seed: u64,
    dogs: usize,
    /// The baseline's ticks in one game there.
    par: u32,
    steps: u32,
    /// The games that have ended, and their ticks.
    games: u32,
    ticks: u64,
}

/// The visits of one shard's fields.
pub struct Tour {
    family: Family,
    reward: TreeReward,
    pub visits: Vec<Visit>,
}

impl Tour {
    /// With a field for each of these numbers of `dogs`.
    pub fn start(
        family: &Family,
        reward: &TreeReward,
        dogs: impl Iterator<Item = usize>,
        random: &mut Generator,
    ) -> Result<(Self, Vec<FieldSpec>)> {
        let tour = Self { family: family.clone(), reward: reward.clone(), visits: Vec::new() };
        let (visits, fields) = dogs.map(|dogs| tour.visit(dogs, random)).collect::<Result<_>>()?;
        Ok((Self { visits, ..tour }, fields))
    }

    /// Counts a step of `env`, and moves on the fields whose stay is over.
    pub fn step(&mut self, env: &mut VecEnv, random: &mut Generator) -> Result<()> {
        let mut fields = Vec::new();
        for (field, ending) in env.endings().enumerate() {
            let visit = &mut self.visits[field];
            visit.steps += 1;
            let Some(game) = ending else { continue };
            (visit.games, visit.ticks) = (visit.games + 1, visit.ticks + u64::from(game.ticks));
            let behind = visit.ticks as f64 / f64::from(visit.games) / f64::from(visit.par);
            if f64::from(visit.steps) >= STAY * behind.clamp(BEHIND[0], BEHIND[1]).powi(2) {
                fields.resize(self.visits.len(), None);
                let (next, spec) = self.visit(self.visits[field].dogs, random)?;
                (self.visits[field], fields[field]) = (next, Some(spec));
            }
        }
        if fields.is_empty() { Ok(()) } else { env.replace(fields) }
    }

    /// Puts the fields of `env` back in the worlds of these `visits`.
    pub fn restore(&mut self, env: &mut VecEnv, visits: Vec<Visit>) -> Result<()> {
        ensure!(
            visits.len() == self.visits.len(),
            "it has another number of fields than its config"
        );
        let spec =
            |visit: &Visit| self.spec(&self.world(visit.seed, visit.dogs)?, visit.par).map(Some);
        env.replace(visits.iter().map(spec).collect::<Result<_>>()?)?;
        self.visits = visits;
        Ok(())
    }

    fn world(&self, seed: u64, dogs: usize) -> Result<World> {
        let world = self.family.draw(&mut generator(seed, Purpose::Training, &[]), Some(dogs));
        world.with_context(|| format!("no world for {dogs} dogs was drawn"))
    }

    fn visit(&self, dogs: usize, random: &mut Generator) -> Result<(Visit, FieldSpec)> {
        let seed = random.random();
        let world = self.world(seed, dogs)?;
        let trial = Trial::new("par", Field::scattered(&world, world.study().watch, random));
        let par = Evaluation::for_world(&world).play(&baseline_of(&world)?, &trial)?.ticks.max(1);
        Ok((Visit { seed, dogs, par, steps: 0, games: 0, ticks: 0 }, self.spec(&world, par)?))
    }

    fn spec(&self, world: &World, par: u32) -> Result<FieldSpec> {
        let sizes = world.study().watch;
        let mut spec = FieldSpec::new(world, sizes.dogs(), sizes.sheep()..=sizes.sheep())?;
        if let Task::Advanced { black } = sizes.task() {
            spec = spec.with_advanced(1.0, black..=black)?;
        }
        let limit = (ALLOWANCE * par + 2 * world.typical().hold())
            .clamp(world.max_ticks() / 8, world.max_ticks());
        Ok(spec.with_terms(limit, Some(self.reward.adapted(world))))
    }
}

/// Fields with about `rows` dogs in all, whose teams are as large as the family's tend to be. Their games are stand-ins.
pub fn teams(family: &Family, rows: usize) -> Result<Vec<FieldSpec>> {
    let (mut fields, mut taken) = (Vec::new(), 0);
    while taken < rows {
        let dogs = family
            .draw(&mut generator(0, Purpose::Training, &[fields.len() as u64]), None)?
            .study()
            .watch
            .dogs();
        fields.push(FieldSpec::new(&World::default(), dogs, 1..=1)?);
        taken += dogs;
    }
    Ok(fields)
}
