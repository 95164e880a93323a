//! A trained network as a dog, so that it plays wherever a hand-written one does.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use burn::tensor::Device;
use sheepdog_env::io::{fingerprint, printable, read_limited, write_atomically};
use sheepdog_env::{
    Action, MAX_CANDIDATES, Observation, RowShape, Scene, TreeReward, V5, World, observation_for,
};
use sheepdog_runtime::features;
use sheepdog_runtime::policy::{Dense, Policy};

use crate::Play;
use crate::briefed::Briefed;
use crate::dog_file::{self, Header};
use crate::network::batch::Batch;
use crate::network::distribution::Choice;
use crate::network::model::{Network, angle_blend};
use crate::network::spec::{Layer, Role, Sizes};
use crate::observing::Observing;
use crate::player::Player;
use crate::released::Batched;
use crate::search::{Guide, Search};

const FILE_LIMIT_MB: u64 = 512;

/// The contents of a dog file. Clones are cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct LearnedDog {
    header: Arc<Header>,
    weights: Arc<[f32]>,
}

impl LearnedDog {
    /// The name of the best dog's file in a run folder.
    pub const BEST_OF_RUN: &str = "best.safetensors";
    /// The width of `search:DOG`.
    pub const SEARCH_WIDTH: usize = 32;
    const SEARCH_WIDTHS: std::ops::RangeInclusive<usize> = 4..=4_096;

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
        let what = match file.extension().is_some_and(|it| it.eq_ignore_ascii_case("onnx")) {
            true => {
                "is an ONNX model, which only other programs play; name the dog that it was exported from"
            }
            false => "is not a usable dog file",
        };
        Self::from_bytes(&read_limited(file, FILE_LIMIT_MB)?)
            .with_context(|| format!("{} {what}", file.display()))
    }

    /// Reads a dog file from memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (header, weights) = dog_file::decode(bytes)?;
        Ok(Self::new(header, &weights))
    }

    /// Writes the dog file. Equal dogs give equal files.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), &self.to_bytes()?)
    }

    /// The contents of its dog file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        dog_file::encode(&self.header, &self.weights)
    }

    /// Whether it trained on a family, and so is at home in no one world.
    pub fn is_of_a_family(&self) -> bool {
        self.header.origin.config.parse::<toml::Table>().is_ok_and(|it| it.contains_key("family"))
    }

    /// The world that it trained in, or the default one if that was a family.
    pub fn world(&self) -> Result<World> {
        self.header
            .world
            .as_ref()
            .map_or_else(|| Ok(World::default()), |text| World::stored("the dog's world", text))
    }

    /// This dog as a player. Fails if it was trained on an observation that is not built in.
    pub fn player(&self, name: impl Into<String>, play: Play) -> Result<Player> {
        self.player_observing(name, play, self.observation()?)
    }

    /// This dog with a beam search over its own moves, which plays `width` games side by side.
    ///
    /// Its time for a move is about `width` times the network's. It plays only where all dogs see everything.
    pub fn searching(&self, name: impl Into<String>, width: usize) -> Result<Player> {
        let widths = Self::SEARCH_WIDTHS;
        ensure!(
            widths.contains(&width),
            "a search plays {} to {} games side by side, not {width}",
            widths.start(),
            widths.end()
        );
        let (dog, observation, shape) =
            (self.clone(), self.observation()?, self.header.network.row);
        self.check_observation(&*observation)?;
        let config: toml::Table = self.header.origin.config.parse().unwrap_or_default();
        let reward =
            config.get("reward").and_then(|keys| keys.clone().try_into::<TreeReward>().ok());
        let (reward, scale) = (
            reward.unwrap_or_default(),
            self.header.scale.unwrap_or_default().for_observation(&*observation),
        );
        let player = Player::from_controllers(name.into(), move |seed, _| {
            let (network, reward, scene) =
                (dog.network(), reward.clone(), Scene::with_scale(scale));
            let guide = Guide {
                network,
                observation: Arc::clone(&observation),
                shape,
                reward,
                scale,
                scene,
            };
            Observing::new(Search::new(guide, width, seed), Arc::clone(&observation), scale)
        });
        Ok(player.timed())
    }

    /// The built-in observation that it was trained on.
    pub fn observation(&self) -> Result<Arc<dyn Observation>> {
        let wanted = &self.header.observation;
        observation_for(wanted, self.has_minds()).with_context(|| {
            format!(
                "the dog was trained on the observation `{wanted}`, which is not built in; \
                 play it from the program that defines it, or upgrade sheepdog"
            )
        })
    }

    fn check_observation(&self, observation: &dyn Observation) -> Result<()> {
        let (row, wanted) = (self.header.network.row, &self.header.observation);
        ensure!(
            observation.name() == wanted && RowShape::new(observation, row.state > 0) == row,
            "the dog was trained on an observation `{wanted}` that differs from `{}`",
            observation.name()
        );
        Ok(())
    }

    /// This dog as a player, given the observation of your own that it was trained on.
    pub fn player_observing(
        &self,
        name: impl Into<String>,
        play: Play,
        observation: Arc<dyn Observation>,
    ) -> Result<Player> {
        self.check_observation(&*observation)?;
        let (dog, scale) = (self.clone(), self.header.scale.unwrap_or_default());
        if observation.name() == V5 {
            return Ok(Briefed { policy: Arc::new(self.policy()), play, scale }.player(name.into()));
        }
        Ok(Player::from_controllers(name.into(), move |seed, _| {
            Observing::new(
                Batched::new(dog.network(), &*observation, play, seed),
                Arc::clone(&observation),
                scale,
            )
        }))
    }

    /// Whether its rows are wider than those of `v5` among sheep without minds.
    fn has_minds(&self) -> bool {
        self.header.network.row.dog > features::sizes(false)[0]
    }

    /// Its network without the critic, and with the angles' blend folded into the last layer.
    pub(crate) fn policy(&self) -> Policy {
        let (spec, layers) = (&self.header.network, self.header.network.layers());
        let dense = |layer: &Layer| {
            let (outputs, mut weights) =
                (layer.outputs, self.weights[layer.weight.start..layer.bias.end].to_vec());
            weights.resize((layer.inputs + 1) * outputs, 0.0);
            if layer.role == Role::Action && spec.action.picks() {
                let blend = angle_blend(spec.requests);
                let blended = |row: &[f32], to: usize| {
                    row.iter().zip(blend[to..].iter().step_by(outputs)).map(|(a, b)| a * b).sum()
                };
                weights = weights
                    .chunks(outputs)
                    .flat_map(|row| (0..outputs).map(move |to| blended(row, to)))
                    .collect();
            }
            Dense { outputs, weights }
        };
        let stack =
            |role| Vec::from_iter(layers.iter().filter(|layer| layer.role == role).map(dense));
        Policy {
            kind: spec.action,
            with_minds: self.has_minds(),
            sheep: stack(Role::Sheep),
            context: stack(Role::Context),
            query: stack(Role::Query).pop(),
            head: stack(Role::Head),
            action: stack(Role::Action).remove(0),
        }
    }

    /// For each of `rows`: the likeliest action, and the logits of the slots followed by the outputs for the likeliest slot.
    ///
    /// An empty slot's logit is minus infinity.
    pub fn outputs<'a>(
        &self,
        rows: impl Iterator<Item = &'a [f32]>,
    ) -> Result<Vec<(Action, Vec<f32>)>> {
        let mut shape = self.header.network.row;
        shape.state = 0;
        let rows: Vec<_> = rows.collect();
        for (index, row) in rows.iter().enumerate() {
            let (name, width) = (&self.header.observation, shape.width());
            ensure!(
                row.len() == width,
                "the dog takes rows of the observation `{name}`, with {width} numbers and not {}",
                row.len()
            );
            ensure!(
                row[shape.dog] != 0.0 && row.iter().all(|it| it.is_finite()),
                "row {index} is not an observation: it must be finite, with its first slot filled"
            );
        }
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let (network, batch) = (self.network(), Batch::of_rows(shape, rows.into_iter()));
        let mut encoding = network.encode(&batch);
        let (actions, _): (Vec<_>, Vec<_>) =
            encoding.decide(&mut Choice::Greedy).into_iter().unzip();
        let logits = encoding.logits(&actions).into_iter().map(|[mut slots, rest]| {
            slots.resize(MAX_CANDIDATES, f32::NEG_INFINITY);
            [slots, rest].concat()
        });
        Ok(actions.into_iter().zip(logits).collect())
    }

    fn network(&self) -> Network {
        Network::new(&self.header.network, &self.weights, &Device::flex())
    }

    /// A dog with `weights` as [`NetworkSpec::layers`](crate::network::NetworkSpec::layers) lays them out.
    pub fn new(header: Header, weights: &[f32]) -> Self {
        Self { header: Arc::new(header), weights: weights.into() }
    }

    /// All that its file says besides the weights.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// A short name for its weights.
    pub fn fingerprint(&self) -> String {
        fingerprint(&self.weights.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>())
    }

    /// All its weights, layer after layer.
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
