//! A trained network as a dog.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use burn::tensor::Device;
use sheepdog_env::{
    Generator, Observation, RowShape, Scene, Viewpoint, World, built_in_observation,
};

use crate::dog::{Intent, Pack, Player, Seen, dog_generator};
use crate::dog_file::{self, Header};
use crate::network::batch::Batch;
use crate::network::distribution::Choice;
use crate::network::model::Network;
use crate::network::spec::Sizes;
use crate::stall::Stall;
use sheepdog_env::io::{fingerprint, printable, read_limited, write_atomically};

const FILE_LIMIT_MB: u64 = 512;
/// The most dogs that go through the network together.
const TILE: usize = 16;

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

/// The contents of a dog file. Clones are cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct LearnedDog {
    header: Arc<Header>,
    weights: Arc<[f32]>,
}

impl LearnedDog {
    /// The name of the best dog's file in a run folder.
    pub const BEST_OF_RUN: &str = "best.safetensors";

    /// Reads a dog file, or the best dog of a run folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = if path.is_dir() { &path.join(Self::BEST_OF_RUN) } else { path };
        ensure!(
            !path.is_dir() || file.exists(),
            "{} is not a run folder: it has no {}",
            path.display(),
            Self::BEST_OF_RUN
        );
        Self::from_bytes(&read_limited(file, FILE_LIMIT_MB)?)
            .with_context(|| format!("{} is not a usable dog file", file.display()))
    }

    /// Reads a dog file from memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (header, weights) = dog_file::decode(bytes)?;
        Ok(Self::new(header, &weights))
    }

    /// Writes the dog file. Equal dogs give equal files.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), &dog_file::encode(&self.header, &self.weights)?)
    }

    /// The world that it trained in.
    pub fn world(&self) -> Result<World> {
        self.header
            .world
            .as_ref()
            .map_or_else(|| Ok(World::default()), |text| World::parse("the dog's world", text))
    }

    /// This dog as a player. Fails if it was trained on an observation that is not built in.
    pub fn player(&self, name: impl Into<String>, play: Play) -> Result<Player> {
        let wanted = &self.header.observation;
        let observation = built_in_observation(wanted).with_context(|| {
            format!(
                "the dog was trained on the observation `{wanted}`, which is not built in; \
                 play it from the program that defines it, or upgrade sheepdog"
            )
        })?;
        self.player_observing(name, play, observation)
    }

    /// This dog as a player, given the observation of your own that it was trained on.
    pub fn player_observing(
        &self,
        name: impl Into<String>,
        play: Play,
        observation: Arc<dyn Observation>,
    ) -> Result<Player> {
        let (spec, wanted) = (&self.header.network, &self.header.observation);
        ensure!(
            observation.name() == wanted
                && RowShape::new(&*observation, spec.row.state > 0) == spec.row,
            "the dog was trained on an observation `{wanted}` that differs from `{}`",
            observation.name()
        );
        let dog = self.clone();
        Ok(Player::from_packs(name.into(), move |seed, _| {
            let shape = RowShape::new(&*observation, false);
            LearnedPack {
                network: Network::new(&dog.header.network, &dog.weights, &Device::flex()),
                observation: Arc::clone(&observation),
                play,
                seed,
                scene: Scene::with_scale(dog.header.scale.unwrap_or_default()),
                ticks_left: 0,
                minds: Vec::new(),
                row: vec![0.0; shape.width()],
                batch: Batch::with_capacity(shape, 0),
            }
        }))
    }

    #[doc(hidden)]
    pub fn new(header: Header, weights: &[f32]) -> Self {
        Self { header: Arc::new(header), weights: weights.into() }
    }

    #[doc(hidden)]
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// A short name for its weights.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> String {
        fingerprint(&self.weights.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>())
    }

    #[doc(hidden)]
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }
}

/// What the dog is and how it was trained, for people to read.
impl fmt::Display for LearnedDog {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Header { format, observation, action_version, network, origin, .. } = &*self.header;
        let Sizes { sheep, context, head, critic } = &network.sizes;
        let action = format!("{:?}", network.action).to_lowercase();
        let lines = [
            ("format", format.to_string()),
            ("world", self.world().map_or_else(|error| error.to_string(), |world| world.label())),
            ("observation", observation.clone()),
            ("action", format!("{action}, version {action_version}")),
            (
                "network",
                format!("sheep {sheep:?}, context {context}, head {head:?}, critic {critic:?}"),
            ),
            ("weights", self.weights.len().to_string()),
            ("trained by", origin.program.clone()),
            ("seed", origin.seed.to_string()),
            ("dog-steps", origin.steps.to_string()),
            (
                "started from",
                match origin.earlier_steps {
                    0 => "random weights".to_owned(),
                    steps => format!("a dog of {steps} dog-steps"),
                },
            ),
        ];
        let text = lines.map(|(label, value)| format!("{label:<14}{value}\n")).concat()
            + "\n"
            + &origin.config;
        // The file may be anybody's, and must not steer the terminal.
        out.write_str(&printable(&text))
    }
}

/// One network serving a team. Each row of a batch is one dog's own view, so they share nothing.
struct LearnedPack {
    network: Network,
    observation: Arc<dyn Observation>,
    play: Play,
    seed: u64,
    scene: Scene,
    /// Of the step in progress.
    ticks_left: u32,
    minds: Vec<Mind>,
    row: Vec<f32>,
    batch: Batch,
}

/// What one dog keeps.
struct Mind {
    viewpoint: Viewpoint,
    stall: Stall,
    random: Generator,
}

impl Pack for LearnedPack {
    fn decide(&mut self, seen: Seen<'_>, dogs: &[usize], out: &mut [Intent]) -> Result<()> {
        for &dog in dogs.iter().skip(self.minds.len()) {
            let (viewpoint, random) = (Viewpoint::new(dog), dog_generator(self.seed, dog));
            self.minds.push(Mind { viewpoint, stall: Stall::default(), random });
        }
        if self.ticks_left > 0 {
            self.ticks_left -= 1;
            for (&dog, Mind { viewpoint, .. }) in dogs.iter().zip(&self.minds) {
                out[dog] = Intent::new(viewpoint.carry_on(seen.by(dog)), viewpoint.picked());
            }
            return Ok(());
        }
        self.ticks_left = self.scene.repeat(seen.game) - 1;
        if seen.is_shared() {
            self.scene.survey(seen.game);
        }
        // The tile depends on the number of dogs alone, which each of them knows.
        let team = seen.game.dogs().len();
        let tile = team.div_ceil(team.div_ceil(TILE));
        for (dogs, minds) in dogs.chunks(tile).zip(self.minds.chunks_mut(tile)) {
            self.batch.clear();
            let mut generators = Vec::with_capacity(tile);
            for (&dog, Mind { viewpoint, stall, random }) in dogs.iter().zip(minds.iter_mut()) {
                if !seen.is_shared() {
                    self.scene.survey(seen.by(dog));
                }
                viewpoint.observe(seen.by(dog), &self.scene, &*self.observation, &mut self.row);
                self.batch.push(&self.row);
                let samples = match self.play {
                    Play::Restless => stall.update(&self.scene),
                    Play::Greedy => false,
                    Play::Sampled => true,
                };
                generators.push(samples.then_some(random));
            }
            let input = self.batch.tile(tile, &Device::flex());
            let decisions = self.network.decide(&input, &mut Choice::PerRow(generators), false);
            for ((&dog, Mind { viewpoint, .. }), decision) in dogs.iter().zip(minds).zip(decisions)
            {
                let intent =
                    Intent::new(viewpoint.act(seen.by(dog), decision.action)?, viewpoint.picked());
                out[dog] = viewpoint
                    .request()
                    .map_or(intent, |(sheep, place)| intent.asking(sheep, place));
            }
        }
        Ok(())
    }
}
