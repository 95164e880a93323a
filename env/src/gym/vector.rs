//! Many fields stepped together, so that one pass of the network serves them all.

use anyhow::{Context, Result, ensure};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use super::action::Action;
use super::game::Game;
use super::runner::{Rows, Runner, SavedRunner};
use super::settings::{EnvConfig, Episode, Restart};
use super::spec::FieldSpec;
use crate::game::field::Field;
use crate::observation::RowShape;
use crate::seed::{Purpose, generator};
use crate::survey::scene::{Scale, Scene};

/// Fields are handed to threads in blocks of about this many rows.
const BLOCK_ROWS: usize = 64;

/// The games in progress in a [`VecEnv`], with their random generators.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot(Vec<SavedRunner>);

/// Fields stepped in parallel, with one row per dog: field by field, then in order of id.
///
/// Its results do not depend on the number of threads. A field whose
/// game ends starts the next one **in the same step**: its rewards and flags belong to the old
/// game, its observations to the new one, and the old game's last are kept in
/// [`final_observations`](Self::final_observations).
///
/// ```
/// use sheepdog_env::{Action, EnvConfig, FieldSpec, VecEnv, World};
///
/// let world = World::named("flock")?;
/// let fields = vec![FieldSpec::new(&world, 1, 5..=50)?, FieldSpec::new(&world, 3, 20..=20)?];
/// let mut env = VecEnv::new(EnvConfig::for_world(&world), fields, 7)?;
/// assert_eq!(env.observations().nrows(), 4);
/// env.step(&[Action::spot([0, 0, 0]); 4])?;
/// assert!(env.rewards().iter().all(|reward| reward.is_finite()));
/// # anyhow::Ok(())
/// ```
pub struct VecEnv {
    config: EnvConfig,
    shape: RowShape,
    blocks: Vec<Block>,
    observations: Array2<f32>,
    final_observations: Array2<f32>,
    rewards: Array1<f32>,
    terminated: Array1<bool>,
    truncated: Array1<bool>,
}

/// Fields that one thread steps in turn, sharing one scene.
struct Block {
    runners: Vec<Runner>,
    scene: Scene,
    /// The rows of all blocks before this one.
    first_row: usize,
}

type Work = fn(&mut Runner, &EnvConfig, &mut Scene, Rows<'_>);

impl VecEnv {
    /// One field for each spec, already reset with `seed`.
    pub fn new(mut config: EnvConfig, fields: Vec<FieldSpec>, seed: u64) -> Result<Self> {
        ensure!(!fields.is_empty(), "an environment needs at least one field");
        ensure!(config.max_ticks > 0, "max_ticks must be at least 1");
        ensure!(config.max_steps > 0, "a game must be allowed at least 1 step");
        config.scale = config.scale.for_observation(&*config.observation);
        let shape = RowShape::new(&*config.observation, config.with_state);
        let rows = fields.iter().map(FieldSpec::dogs).sum();
        let mut env = Self {
            config,
            shape,
            blocks: Vec::new(),
            observations: Array2::zeros((rows, shape.width())),
            final_observations: Array2::zeros((rows, shape.width())),
            rewards: Array1::zeros(rows),
            terminated: Array1::default(rows),
            truncated: Array1::default(rows),
        };
        env.start(seeded(fields, env.config.scale, seed));
        Ok(env)
    }

    /// Starts a new game in every field. The seed fixes these games and all that follow them.
    pub fn reset(&mut self, seed: u64) {
        let fields = self.runners().map(|runner| runner.spec.clone()).collect();
        self.start(seeded(fields, self.config.scale, seed));
    }

    /// Starts a new game in some fields, whose rewards and flags are cleared. It takes one entry for each field.
    pub fn restart(&mut self, fields: &[Restart]) -> Result<()> {
        self.check_one_each("entries", fields.len())?;
        for (runner, &how) in
            self.blocks.iter_mut().flat_map(|block| &mut block.runners).zip(fields)
        {
            if let Restart::Seed(seed) = how {
                *runner = seeded(vec![runner.spec.clone()], self.config.scale, seed).remove(0);
            }
            runner.restart = how;
        }
        self.for_each_field(&[], Runner::restart);
        Ok(())
    }

    /// Starts a game of another spec, with as many dogs, in each field that is given one.
    pub fn replace(&mut self, fields: Vec<Option<FieldSpec>>) -> Result<()> {
        self.check_one_each("entries", fields.len())?;
        let fits = |(runner, spec): (&Runner, &Option<FieldSpec>)| {
            spec.as_ref().is_none_or(|it| it.dogs() == runner.spec.dogs())
        };
        ensure!(self.runners().zip(&fields).all(fits), "a field keeps its number of dogs");
        for (runner, spec) in
            self.blocks.iter_mut().flat_map(|block| &mut block.runners).zip(fields)
        {
            if let Some(spec) = spec {
                (runner.spec, runner.restart) = (spec, Restart::Next);
            }
        }
        self.for_each_field(&[], Runner::restart);
        Ok(())
    }

    /// For each field, the game that the last step ended there.
    pub fn endings(&self) -> impl Iterator<Item = Option<Episode>> {
        self.runners().map(|runner| runner.ended)
    }

    /// The games in progress, with their dogs.
    pub fn games(&self) -> impl Iterator<Item = &Game> {
        self.runners().map(|runner| &runner.game)
    }

    /// Starts these games, one in each field. The games after them are drawn as usual.
    pub fn place(&mut self, games: Vec<Field>) -> Result<()> {
        self.check_one_each("layouts", games.len())?;
        let saved = self.runners().zip(games).map(|(runner, game)| runner.save().starting(game));
        self.restore(Snapshot(saved.collect()))
    }

    fn check_one_each(&self, things: &str, count: usize) -> Result<()> {
        let fields = self.runners().count();
        ensure!(count == fields, "{count} {things} were given for {fields} fields; give one each");
        Ok(())
    }

    /// Plays one step in every field: one tick, or a world's action repeat. Fails, and plays nothing, unless each row has a valid action.
    pub fn step(&mut self, actions: &[Action]) -> Result<()> {
        ensure!(
            actions.len() == self.rows(),
            "{} actions were given for {} dogs; give one for each row",
            actions.len(),
            self.rows()
        );
        let may_ask = self.config.observation.extras().requests;
        for (row, action) in actions.iter().enumerate() {
            action.check(may_ask).with_context(|| format!("the action in row {row} is invalid"))?;
        }
        self.for_each_field(actions, Runner::step);
        Ok(())
    }

    /// The number of dogs in all fields.
    pub fn rows(&self) -> usize {
        self.rewards.len()
    }

    /// The layout of an observation.
    pub fn shape(&self) -> RowShape {
        self.shape
    }

    /// What each dog sees now: `[rows, shape.width()]`.
    pub fn observations(&self) -> ArrayView2<'_, f32> {
        self.observations.view()
    }

    /// What each dog saw as its game ended. Only rows just terminated or truncated are meaningful.
    pub fn final_observations(&self) -> ArrayView2<'_, f32> {
        self.final_observations.view()
    }

    /// Each dog's reward for the last step.
    pub fn rewards(&self) -> ArrayView1<'_, f32> {
        self.rewards.view()
    }

    /// Whether the last step reached the goal, after which there is nothing to bootstrap from.
    pub fn terminated(&self) -> ArrayView1<'_, bool> {
        self.terminated.view()
    }

    /// Whether the last step reached the time limit without reaching the goal.
    pub fn truncated(&self) -> ArrayView1<'_, bool> {
        self.truncated.view()
    }

    /// For each row, whether its dog has broken down or has no stray to pick, so that its next action does nothing.
    pub fn stopped(&self) -> impl Iterator<Item = bool> {
        self.runners().flat_map(|runner| runner.game.idle())
    }

    /// The games that the last step ended, in field order.
    pub fn episodes(&self) -> impl Iterator<Item = Episode> {
        self.runners().filter_map(|runner| runner.ended)
    }

    /// For each field, the ticks, success and reward of its last game. Until one has ended, the game
    /// in progress counts as timed out.
    pub fn latest_games(&self) -> impl Iterator<Item = (u32, bool, f64)> {
        self.runners().map(|runner| runner.latest_game(&self.config))
    }

    /// The games in progress.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.runners().map(|runner| &runner.game.field)
    }

    /// Saves the games in progress.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.runners().map(Runner::save).collect())
    }

    /// Carries on, bit for bit, from a snapshot of an environment with the same fields.
    pub fn restore(&mut self, snapshot: Snapshot) -> Result<()> {
        self.check_one_each("saved games", snapshot.0.len())?;
        let specs = self.runners().map(|runner| runner.spec.clone());
        let runners = specs
            .zip(snapshot.0)
            .map(|(spec, saved)| Runner::restored(spec, self.config.scale, saved));
        self.start(runners.collect::<Result<_>>()?);
        Ok(())
    }

    fn runners(&self) -> impl Iterator<Item = &Runner> {
        self.blocks.iter().flat_map(|block| &block.runners)
    }

    fn start(&mut self, runners: Vec<Runner>) {
        self.blocks.clear();
        let (mut row, mut runners) = (0, runners.into_iter().peekable());
        while runners.peek().is_some() {
            let (first_row, mut block) = (row, Vec::new());
            let (mut dogs, mut sheep) = (0, 0);
            while let Some(runner) = runners.next_if(|_| row - first_row < BLOCK_ROWS) {
                row += runner.spec.dogs();
                (dogs, sheep) = (dogs.max(runner.spec.dogs()), sheep.max(runner.spec.most_sheep()));
                block.push(runner);
            }
            let scene = Scene::with_capacity(self.config.scale, dogs, sheep);
            self.blocks.push(Block { runners: block, scene, first_row });
        }
        self.rewards.fill(0.0);
        self.terminated.fill(false);
        self.truncated.fill(false);
        self.for_each_field(&[], Runner::show);
    }

    fn for_each_field(&mut self, actions: &[Action], work: Work) {
        const CONTIGUOUS: &str = "the buffers are made in standard layout";
        let rows = Rows {
            shape: self.shape,
            actions,
            observations: self.observations.as_slice_mut().expect(CONTIGUOUS),
            final_observations: self.final_observations.as_slice_mut().expect(CONTIGUOUS),
            rewards: self.rewards.as_slice_mut().expect(CONTIGUOUS),
            terminated: self.terminated.as_slice_mut().expect(CONTIGUOUS),
            truncated: self.truncated.as_slice_mut().expect(CONTIGUOUS),
        };
        in_parallel(&mut self.blocks, rows, &self.config, work);
    }
}

fn seeded(fields: Vec<FieldSpec>, scale: Scale, seed: u64) -> Vec<Runner> {
    let start =
        |(number, spec)| Runner::new(spec, scale, generator(seed, Purpose::Training, &[number]));
    (0..).zip(fields).map(start).collect()
}

/// Halves the blocks and their rows until each is a job. Blocks differ in size, so rayon's chunked
/// iterators cannot do the splitting.
fn in_parallel(blocks: &mut [Block], mut rows: Rows<'_>, config: &EnvConfig, work: Work) {
    if let [block] = blocks {
        for runner in &mut block.runners {
            work(runner, config, &mut block.scene, rows.take(runner.spec.dogs()));
        }
        return;
    }
    let (front, back) = blocks.split_at_mut(blocks.len() / 2);
    let front_rows = rows.take(back[0].first_row - front[0].first_row);
    rayon::join(
        || in_parallel(front, front_rows, config, work),
        || in_parallel(back, rows, config, work),
    );
}
