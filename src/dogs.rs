//! What a `DOG` on the command line can be.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sheepdog_agents::{LearnedDog, OutsideDog, Play, Player, baseline, baseline_names};
use sheepdog_env::{World, io};
use sheepdog_train::metrics_file;

pub const CHAMPION: &str = "champion";
/// The one dog for any world.
pub const COLLIE: &str = "collie";
/// The shipped dogs. They are embedded here because a crate cannot package a file from outside its folder.
const CHAMPIONS: &[(&str, &[u8])] = &[
    (COLLIE, include_bytes!("../checkpoints/collie.safetensors")),
    (CHAMPION, include_bytes!("../checkpoints/champion.safetensors")),
    ("champion-flock", include_bytes!("../checkpoints/champion-flock.safetensors")),
    ("champion-strombom", include_bytes!("../checkpoints/champion-strombom.safetensors")),
    ("champion-lama", include_bytes!("../checkpoints/champion-lama.safetensors")),
    ("champion-farm", include_bytes!("../checkpoints/champion-farm.safetensors")),
    ("champion-evacuation", include_bytes!("../checkpoints/champion-evacuation.safetensors")),
    ("champion-kubo", include_bytes!("../checkpoints/champion-kubo.safetensors")),
    ("champion-pasture", include_bytes!("../checkpoints/champion-pasture.safetensors")),
    ("champion-containment", include_bytes!("../checkpoints/champion-containment.safetensors")),
    ("champion-robotarium", include_bytes!("../checkpoints/champion-robotarium.safetensors")),
];

const EXEC: &str = "exec:";
const JAVA: &str = "java:";
const TEAM: &str = "team:";
const SEARCH: &str = "search:";

/// The parts of `NAME=DOG`. A dog with no name of its own is its name.
pub fn name_and_dog(entry: &str) -> (&str, &str) {
    let is_name = |name: &str| !name.is_empty() && !name.contains([':', '/', '\\']);
    let named =
        entry.split_once('=').filter(|(name, _)| is_name(name) && !Path::new(entry).exists());
    named.unwrap_or((entry, entry))
}

/// The width and the dog of `search:DOG` or `search:WIDTH:DOG`.
fn searching(dog: &str) -> Option<(usize, &str)> {
    let rest = dog.strip_prefix(SEARCH)?;
    let with_width = rest.split_once(':').and_then(|(width, dog)| Some((width.parse().ok()?, dog)));
    Some(with_width.unwrap_or((LearnedDog::SEARCH_WIDTH, rest)))
}

/// The same dog without its search.
pub fn network_alone(dog: &str) -> &str {
    searching(dog).map_or(dog, |(_, dog)| dog)
}

/// The dogs of a `team:`, or else the one dog.
fn members(dog: &str) -> Vec<&str> {
    dog.strip_prefix(TEAM)
        .map_or_else(|| vec![dog], |list| list.split(',').map(str::trim).collect())
}

/// A dog with its networks in memory, so that no later change of files or of folder makes it another.
#[derive(Clone)]
pub struct Loaded {
    /// What the command line calls it. Built-in names come first; `./fetch` is a path.
    pub source: String,
    /// By the part of that which names each.
    pub networks: BTreeMap<String, LearnedDog>,
}

impl Loaded {
    pub fn new(dog: &str) -> Result<Self> {
        let is_whole = !dog.starts_with(TEAM)
            || members(dog).iter().all(|it| !it.is_empty() && !it.starts_with(TEAM));
        ensure!(is_whole, "{dog:?} is not a team; write it like team:champion,fetch");
        let with_network =
            members(dog).into_iter().filter(|it| baseline(it).is_none() && !is_outside(it));
        let networks = with_network.map(network_alone).map(|it| Ok((it.to_owned(), learned(it)?)));
        Ok(Self { source: dog.to_owned(), networks: networks.collect::<Result<_>>()? })
    }

    /// The player called `name`.
    pub fn player(
        &self,
        name: &str,
        play: Play,
        timed: &dyn Fn(OutsideDog) -> OutsideDog,
    ) -> Result<Player> {
        let member = |dog: &str| {
            if is_outside(dog) {
                // Each dog holds three pipes, and macOS starts with room for only 256.
                let _ = rlimit::increase_nofile_limit(u64::MAX);
            }
            if let Some(command) = dog.strip_prefix(EXEC) {
                Ok(timed(OutsideDog::command(command)?).player(name))
            } else if let Some(folder) = dog.strip_prefix(JAVA) {
                Ok(timed(OutsideDog::java(folder)?).player(name))
            } else if let Some((width, dog)) = searching(dog) {
                self.network(dog)?.searching(name, width)
            } else {
                baseline(dog)
                    .map_or_else(|| self.network(dog)?.player(name, play), |it| Ok(it.named(name)))
            }
        };
        match self.source.starts_with(TEAM) {
            true => Player::mixed(
                name,
                members(&self.source).into_iter().map(member).collect::<Result<_>>()?,
            ),
            false => member(&self.source),
        }
    }

    /// The network that `dog` names, which is all or part of its source.
    pub fn network(&self, dog: &str) -> Result<LearnedDog> {
        self.networks.get(dog).cloned().map_or_else(|| learned(dog), Ok)
    }
}

/// The files that a dog is read from, as far as its name shows.
pub fn files(dog: &str) -> Vec<PathBuf> {
    members(dog).into_iter().map(network_alone).flat_map(files_of_one).collect()
}

fn files_of_one(dog: &str) -> Vec<PathBuf> {
    if let Some(command) = dog.strip_prefix(EXEC) {
        OutsideDog::command(command).map(|dog| dog.files()).unwrap_or_default()
    } else if let Some(folder) = dog.strip_prefix(JAVA) {
        java_sources(Path::new(folder))
    } else if is_built_in(dog) {
        Vec::new()
    } else {
        vec![dog.into()]
    }
}

fn java_sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let sources = entries.flat_map(|entry| match entry.path() {
        inner if entry.file_type().is_ok_and(|kind| kind.is_dir()) => java_sources(&inner),
        file => Vec::from_iter(file.extension().is_some_and(|it| it == "java").then_some(file)),
    });
    let mut sources: Vec<_> = sources.collect();
    sources.sort();
    sources
}

/// The logs of a run folder.
pub fn metrics_of(dog: &str) -> Option<PathBuf> {
    Some(metrics_file(Path::new(dog))).filter(|file| file.exists() && !is_built_in(dog))
}

/// A short name that changes when the dog's weights, command or sources do.
pub fn fingerprint(dog: &str) -> String {
    members(dog).into_iter().map(fingerprint_of_one).collect::<Vec<_>>().join(",")
}

fn fingerprint_of_one(dog: &str) -> String {
    if let Ok(learned) = learned(network_alone(dog)) {
        return searching(dog).map_or(String::new(), |(width, _)| format!("{width}:"))
            + &learned.fingerprint();
    }
    let contents = files(dog).into_iter().flat_map(|file| fs::read(file).unwrap_or_default());
    io::fingerprint(&dog.bytes().chain(contents).collect::<Vec<_>>())
}

/// Whether it, or any of its team, is another program.
pub fn is_outside(dog: &str) -> bool {
    members(dog).iter().any(|dog| dog.starts_with(EXEC) || dog.starts_with(JAVA))
}

pub fn learned(dog: &str) -> Result<LearnedDog> {
    if let Some((_, file)) = CHAMPIONS.iter().find(|(name, _)| *name == dog) {
        return LearnedDog::from_bytes(file);
    }
    ensure!(
        baseline(dog).is_none() && !is_outside(dog) && !dog.starts_with(TEAM),
        "{dog} has no network that sheepdog can read; name {COLLIE}, a dog file or a run folder"
    );
    ensure!(
        !dog.starts_with(SEARCH),
        "{dog} is a way to play a network; name the network alone, {}",
        network_alone(dog)
    );
    ensure!(
        Path::new(dog).exists(),
        "there is no dog file or run folder {dog:?}; the built-in dogs are {}",
        built_in().join(", ")
    );
    LearnedDog::load(dog)
}

/// The shipped dog that trained in `world`, or else collie. Only one dog has learned to dig sheep out.
pub fn champion_of(world: &World) -> &'static str {
    let digs = |world: &World| world.typical().rules.minds.buried > 0.0;
    let suits = |name: &&str| {
        learned(name)
            .and_then(|it| it.world())
            .is_ok_and(|own| own == *world || (digs(&own) && digs(world)))
    };
    CHAMPIONS[1..].iter().map(|it| it.0).find(suits).unwrap_or(COLLIE)
}

/// The world that the learned ones among `dogs` trained in, or the default one if there are none.
pub fn world_of<'a>(dogs: impl IntoIterator<Item = &'a Loaded>) -> Result<World> {
    let mut found: Option<(&str, World)> = None;
    for (dog, learned) in
        dogs.into_iter().flat_map(|dog| &dog.networks).filter(|it| !it.1.is_of_a_family())
    {
        let own = learned.world()?;
        let (first, world) = found.get_or_insert((dog, own.clone()));
        ensure!(
            *world == own,
            "{first} trained in {} and {dog} in {}; say where they play with --world",
            world.label(),
            own.label()
        );
    }
    Ok(found.map(|(_, world)| world).unwrap_or_default())
}

/// A name for a file or folder that cannot be taken for an option or another kind of dog.
pub fn path_to(path: &Path) -> String {
    let name = path.display().to_string();
    let is_taken = name.starts_with('-') || name.contains(':') || is_built_in(&name);
    if path.is_relative() && is_taken {
        Path::new(".").join(path).display().to_string()
    } else {
        name
    }
}

pub fn is_built_in(dog: &str) -> bool {
    built_in().iter().any(|name| name == dog)
}

fn built_in() -> Vec<String> {
    CHAMPIONS.iter().map(|(name, _)| name.to_string()).chain(baseline_names()).collect()
}
