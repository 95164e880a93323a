//! A network whose observation is a released one or a user's own, and so cannot be played by the runtime.

use anyhow::Result;
use sheepdog_env::{Action, Field, Observation, RowShape};
use sheepdog_runtime::learned::{Play, Sampler};

use crate::controllers::dog_generator;
use crate::network::batch::Batch;
use crate::network::distribution::Choice;
use crate::network::model::Network;
use crate::observing::Chooser;

/// One network serving a team. Each row of a batch is one dog's own view, so they share nothing.
pub struct Batched {
    network: Network,
    play: Play,
    seed: u64,
    samplers: Vec<Sampler>,
    shape: RowShape,
    is_plain: bool,
}

impl Batched {
    pub fn new(network: Network, observation: &dyn Observation, play: Play, seed: u64) -> Self {
        let (shape, is_plain) = (RowShape::new(observation, false), observation.extras().plain);
        Self { network, play, seed, samplers: Vec::new(), shape, is_plain }
    }
}

impl Chooser for Batched {
    fn look(&mut self, index: usize, dog: usize, (work, missing): (f32, usize)) {
        if index == self.samplers.len() {
            self.samplers.push(match self.is_plain {
                true => Sampler::portable(self.play, self.seed, dog),
                false => Sampler::new(self.play, dog_generator(self.seed, dog)),
            });
        }
        self.samplers[index].look(work, missing);
    }

    fn choose(&mut self, _: &Field, _: &[usize], rows: &[f32]) -> Result<Vec<Action>> {
        let batch = Batch::of_rows(self.shape, rows.chunks(self.shape.width()));
        let mut choice = Choice::PerRow(self.samplers.iter_mut().map(Sampler::random).collect());
        Ok(self
            .network
            .encode(&batch)
            .decide(&mut choice)
            .into_iter()
            .map(|(action, _)| action)
            .collect())
    }
}
