//! Dogs whose choices come from a network.

use std::sync::Arc;

use rand_pcg::Pcg64Mcg;

use crate::action::MAX_CANDIDATES;
use crate::briefing::Briefing;
use crate::features;
use crate::pack::Pack;
use crate::policy::Policy;
use crate::stall::Stall;
use crate::survey::Survey;
use crate::tracker::{Percept, Status};

/// How a learned dog turns its network's outputs into an action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Play {
    /// The likeliest action, but one drawn at random while the last 60 steps have brought no progress.
    #[default]
    Restless,
    /// Always the likeliest action. The game is deterministic, so this can loop for ever.
    Greedy,
    /// An action drawn at random, as in training.
    Sampled,
}

/// Whether and how one dog draws its actions.
pub struct Sampler {
    play: Play,
    stall: Stall,
    random: Pcg64Mcg,
    samples: bool,
}

impl Sampler {
    /// For a dog whose draws come from `random`.
    pub fn new(play: Play, random: Pcg64Mcg) -> Self {
        Self { play, stall: Stall::default(), random, samples: false }
    }

    /// For dog number `dog`, with a generator that `dog.py` can set up in a line.
    pub fn portable(play: Play, seed: u64, dog: usize) -> Self {
        let state = u128::from(seed) << 32 | (dog as u128 + 1);
        Self::new(
            play,
            Pcg64Mcg::new(state.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645)),
        )
    }

    /// Takes in the `work` left before a decision, and how many sheep are `missing`.
    pub fn look(&mut self, work: f32, missing: usize) {
        self.samples = self.play == Play::Sampled
            || (self.play == Play::Restless && self.stall.update(work, missing));
    }

    /// Its generator, if that decision is to be drawn.
    pub fn random(&mut self) -> Option<&mut Pcg64Mcg> {
        self.samples.then_some(&mut self.random)
    }
}

/// A pack with a network.
pub struct Learned {
    /// Its dogs, which say where they go.
    pub pack: Pack,
    policy: Arc<Policy>,
    samplers: Vec<Sampler>,
    survey: Survey,
    row: Vec<f32>,
}

impl Learned {
    /// `seed` fixes its random choices.
    pub fn new(pack: Pack, policy: Arc<Policy>, play: Play, seed: u64) -> Self {
        let samplers =
            pack.dogs.iter().map(|dog| Sampler::portable(play, seed, dog.number)).collect();
        let [of_dog, of_sheep] = features::sizes(policy.with_minds);
        Self {
            pack,
            policy,
            samplers,
            survey: Survey::default(),
            row: vec![0.0; of_dog + MAX_CANDIDATES * (1 + of_sheep)],
        }
    }

    /// As [`Pack::brief`].
    pub fn brief(&mut self, briefing: &Arc<Briefing>) {
        if self.pack.brief(briefing) {
            self.samplers.iter_mut().for_each(|it| it.stall = Stall::default());
        }
    }

    /// Takes in one tick, as [`Pack::see`] does, and decides if that is due.
    pub fn see(&mut self, perceive: impl FnMut(usize, &mut Percept)) {
        self.pack.see(perceive);
        self.pack.dogs.iter_mut().for_each(|dog| dog.request = None);
        if !self.pack.tracker(0).tick.is_multiple_of(self.pack.setup.repeat) {
            return;
        }
        let [of_dog, of_sheep] = features::sizes(self.policy.with_minds);
        for (index, sampler) in self.samplers.iter_mut().enumerate() {
            let filled =
                self.pack.observe(index, &mut self.survey, self.policy.with_minds, &mut self.row);
            // A dog that the tracker has lost keeps its plan for when it is found.
            if self.pack.tracker(index).status[self.pack.dogs[index].number] == Status::Working {
                sampler.look(self.survey.work(), self.survey.missing);
                let (dog, slots) = self.row.split_at(of_dog);
                let slots = Vec::from_iter(slots.chunks(1 + of_sheep).take(filled));
                let random =
                    sampler.random().filter(|_| !self.pack.dogs[index].candidates.is_empty());
                self.pack.act(index, self.policy.decide(dog, &slots, random));
            }
        }
    }
}
