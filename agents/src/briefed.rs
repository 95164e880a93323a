//! The runtime's learned dog, as a player.

use std::sync::Arc;

use anyhow::Result;
use sheepdog_env::{Field, Scale, Seen};
use sheepdog_runtime::learned::{Learned, Play};
use sheepdog_runtime::pack::Pack;
use sheepdog_runtime::policy::Policy;

use crate::controllers::Controller;
use crate::{Intent, Player};

/// A network of the observation `v5`, and how it is played.
#[derive(Clone)]
pub(crate) struct Briefed {
    pub policy: Arc<Policy>,
    pub play: Play,
    pub scale: Scale,
}

impl Briefed {
    #[cfg_attr(not(feature = "learned"), expect(dead_code))]
    pub fn player(self, name: String) -> Player {
        let briefed = self.clone();
        let player = Player::from_controllers(name, move |seed, _| Playing {
            briefed: briefed.clone(),
            seed,
            dogs: None,
        });
        Player { briefed: Some(self), ..player }
    }

    /// All dogs of `game`, for frames that come from one tracker.
    pub fn on_robots(&self, game: &Field, seed: u64) -> Learned {
        let setup = game.setup(self.scale);
        let see_the_same = setup.briefing.kinds.iter().all(|kind| kind.search.is_none());
        Learned::new(
            Pack::new(setup, 0..game.dogs().len(), see_the_same),
            self.policy.clone(),
            self.play,
            seed,
        )
    }
}

struct Playing {
    briefed: Briefed,
    seed: u64,
    /// From the first tick on.
    dogs: Option<Learned>,
}

impl Controller for Playing {
    fn decide(&mut self, seen: Seen<'_>, dogs: &[usize], out: &mut [Intent]) -> Result<()> {
        let Briefed { policy, play, scale } = &self.briefed;
        let first = || {
            Learned::new(
                seen.game.pack(*scale, dogs.iter().copied()),
                policy.clone(),
                *play,
                self.seed,
            )
        };
        let learned = self.dogs.get_or_insert_with(first);
        learned.brief(seen.game.briefing());
        learned.see(|dog, percept| seen.perceive(dog, percept));
        for (index, dog) in learned.pack.dogs.iter().enumerate() {
            let (position, request) =
                (learned.pack.next_position(index), seen.game.request_of(&learned.pack, index));
            out[dog.number] = Intent { position, sheep: dog.picked, request };
        }
        Ok(())
    }
}
