//! A beam search over a team's own moves: the policy proposes, cloned games play, and the critic ranks.
//!
//! The best third of the games are kept and copied three times. In one copy every dog takes its likeliest action,
//! and in the others all draw theirs. All play three steps, and are ranked by the reward so far plus the critic's
//! value. A team with few sheep for each dog is also charged the time to fetch its last stray, which the critic
//! underrates. The team then plays the first step of the best game.

use std::collections::VecDeque;
use std::iter::repeat_n;
use std::sync::Arc;

use sheepdog_env::{
    Action, Game, Generator, Observation, Reward, RowShape, Scale, Scene, TreeReward,
};

use crate::network::batch::Batch;
use crate::network::distribution::Choice;
use crate::network::model::Network;

/// About this many rows go through the network together.
const PASS_ROWS: usize = 128;
/// Each line that is kept gets this many children.
const CHILDREN: usize = 3;
/// Lines whose scores are this many metres of work apart, or fewer, count as one.
const LIKENESS: f64 = 0.05;
/// The last stray counts for half where the tree, for each dog, is this part of that stray's trip.
const LIGHT_LOAD: f32 = 0.33;

/// What a search needs of a learned dog.
pub struct Guide {
    pub network: Network,
    pub observation: Arc<dyn Observation>,
    /// With the global state, if the critic reads that.
    pub shape: RowShape,
    /// The one whose sum the critic predicts.
    pub reward: TreeReward,
    pub scale: Scale,
    pub scene: Scene,
}

/// One way in which the game may go on.
#[derive(Clone)]
pub struct Line {
    pub game: Game,
    /// The team's actions on the way here, the earliest first.
    pub actions: VecDeque<Arc<[Action]>>,
    /// What each dog sees here.
    rows: Vec<f32>,
    /// The part of its score that needs no critic.
    potential: f64,
    /// Whether the dogs draw their actions, rather than taking the likeliest.
    explores: bool,
}

impl Line {
    pub fn new(game: Game, guide: &mut Guide) -> Self {
        let rows = vec![0.0; game.field.dogs().len() * guide.shape.width()];
        let mut line =
            Self { game, actions: VecDeque::new(), rows, potential: 0.0, explores: false };
        line.observe(guide);
        line
    }

    /// The same line, with every dog drawing its actions.
    pub fn exploring(self) -> Self {
        Self { explores: true, ..self }
    }

    fn dogs(&self) -> usize {
        self.game.field.dogs().len()
    }

    fn step(&mut self, actions: Arc<[Action]>, guide: &mut Guide) {
        self.game.step(&actions, guide.scene.repeat(&self.game.field));
        self.actions.push_back(actions);
        self.observe(guide);
    }

    fn observe(&mut self, Guide { observation, shape, reward, scene, .. }: &mut Guide) {
        scene.survey(&self.game.field);
        let cost = reward.cost(&self.game.field, scene) / self.dogs() as f64;
        self.potential = -reward.scale * (cost + f64::from(delay(scene, self.dogs())));
        self.game.observe(scene, &**observation, *shape, &mut self.rows);
    }
}

/// The steps that a team with little to do must wait for its last stray. The critic underrates them,
/// since each dog was rewarded mostly for its own work.
fn delay(scene: &Scene, dogs: usize) -> f32 {
    if dogs == 1 {
        return 0.0;
    }
    let longest = scene.errands().fold(0.0, f32::max);
    let soft_maximum =
        longest + scene.errands().map(|steps| (steps - longest).exp()).sum::<f32>().max(1.0).ln();
    let load = scene.work().tree / dogs as f32 / (LIGHT_LOAD * longest.max(1.0));
    soft_maximum / (1.0 + load * load)
}

/// Plays one more step of every line.
pub fn extend(lines: &mut [Line], guide: &mut Guide, random: &mut Generator) {
    let dogs = lines[0].dogs();
    for lines in lines.chunks_mut(PASS_ROWS.div_ceil(dogs)) {
        let explores: Vec<_> =
            lines.iter().flat_map(|line| repeat_n(line.explores, dogs)).collect();
        let batch = batch(lines, guide.shape);
        let decisions = guide.network.encode(&batch).decide(&mut Choice::Marked(&explores, random));
        for (line, own) in lines.iter_mut().zip(decisions.chunks(dogs)) {
            line.step(own.iter().map(|&(action, _)| action).collect(), guide);
        }
    }
}

/// The lines from best to worst, without duplicates.
///
/// Rewards are potential-based, so those of a line add up to its last potential and a constant.
pub fn ranked(lines: Vec<Line>, guide: &Guide) -> Vec<Line> {
    let dogs = lines[0].dogs();
    let passes = lines.chunks(PASS_ROWS.div_ceil(dogs));
    let values: Vec<_> = passes
        .flat_map(|lines| guide.network.encode(&batch(lines, guide.shape)).values())
        .collect();
    let means = values.chunks(dogs).map(|own| f64::from(own.iter().sum::<f32>()) / dogs as f64);
    let mut scored: Vec<_> =
        lines.into_iter().zip(means).map(|(line, value)| (line.potential + value, line)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.dedup_by(|a, b| (a.0 - b.0).abs() <= LIKENESS * guide.reward.scale);
    scored.into_iter().map(|(_, line)| line).collect()
}

/// `width` children of the first of the `ranked` lines. In one child of each, all dogs take their likeliest actions.
pub fn children(ranked: &[Line], width: usize) -> Vec<Line> {
    let parents = width.div_ceil(CHILDREN).min(ranked.len());
    let child =
        |index: usize| Line { explores: index >= parents, ..ranked[index % parents].clone() };
    (0..width).map(child).collect()
}

fn batch(lines: &[Line], shape: RowShape) -> Batch<'_> {
    Batch::of_rows(shape, lines.iter().flat_map(|line| line.rows.chunks(shape.width())))
}
