//! What a `DOG` on the command line can be.

use std::fs;
use std::mem::discriminant;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sheepdog_agents::internal::specialists;
use sheepdog_agents::{LearnedDog, OutsideDog, Play, Player, baseline, baselines};
use sheepdog_env::{World, io};
use sheepdog_train::metrics_file;

pub const CHAMPION: &str = "champion";
/// The shipped dogs. They are embedded here because a crate cannot package a file from outside its folder.
const CHAMPIONS: &[(&str, &[u8])] = &[
    (CHAMPION, include_bytes!("../checkpoints/champion.safetensors")),
    ("champion-flock", include_bytes!("../checkpoints/champion-flock.safetensors")),
    ("champion-strombom", include_bytes!("../checkpoints/champion-strombom.safetensors")),
    ("champion-lama", include_bytes!("../checkpoints/champion-lama.safetensors")),
    ("champion-farm", include_bytes!("../checkpoints/champion-farm.safetensors")),
    ("champion-evacuation", include_bytes!("../checkpoints/champion-evacuation.safetensors")),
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

/// The player called `name`. Built-in names come first; `./fetch` is a path.
pub fn player(
    name: &str,
    dog: &str,
    play: Play,
    timed: &dyn Fn(OutsideDog) -> OutsideDog,
) -> Result<Player> {
    if dog.starts_with(TEAM) {
        let is_whole = members(dog).iter().all(|it| !it.is_empty() && !it.starts_with(TEAM));
        ensure!(is_whole, "{dog:?} is not a team; write it like team:champion,fetch");
        let members = members(dog).into_iter().map(|member| player(member, member, play, timed));
        return Player::mixed(name, members.collect::<Result<_>>()?);
    }
    if let Some((width, dog)) = searching(dog) {
        return learned(dog)?.searching(name, width);
    }
    if is_outside(dog) {
        // Each dog holds three pipes, and macOS starts with room for only 256.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
    }
    if let Some(command) = dog.strip_prefix(EXEC) {
        Ok(timed(OutsideDog::command(command)?).player(name))
    } else if let Some(folder) = dog.strip_prefix(JAVA) {
        Ok(timed(OutsideDog::java(folder)?).player(name))
    } else {
        baseline(dog).map_or_else(|| learned(dog)?.player(name, play), |dog| Ok(dog.named(name)))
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
        "{dog} has no network that sheepdog can read; name {CHAMPION}, a dog file or a run folder"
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

/// The shipped dog of `world`, or of the preset that it was made from.
pub fn champion_of(world: &World) -> &'static str {
    let worlds =
        CHAMPIONS.iter().filter_map(|&(name, _)| Some((name, learned(name).ok()?.world().ok()?)));
    let likeness = |own: &World| {
        let is_same_model =
            discriminant(&own.typical().model) == discriminant(&world.typical().model);
        let flaws = [own, world].map(|it| (it.typical().dogs_see_all(), it.typical().has_minds));
        (
            own == world,
            is_same_model,
            flaws[0] == flaws[1],
            own.study().quick == world.study().quick,
        )
    };
    worlds.rev().max_by_key(|(_, own)| likeness(own)).map_or(CHAMPION, |(name, _)| name)
}

/// The world that the learned ones among `dogs` trained in, if there are any.
pub fn world_of<'a>(dogs: impl IntoIterator<Item = &'a str>) -> Result<Option<World>> {
    let mut found: Option<(&str, World)> = None;
    for (dog, learned) in dogs
        .into_iter()
        .flat_map(members)
        .filter_map(|dog| Some((dog, learned(network_alone(dog)).ok()?)))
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
    Ok(found.map(|(_, world)| world))
}

pub fn is_built_in(dog: &str) -> bool {
    built_in().iter().any(|name| name == dog)
}

fn built_in() -> Vec<String> {
    let baselines = baselines().into_iter().chain(specialists());
    CHAMPIONS
        .iter()
        .map(|(name, _)| name.to_string())
        .chain(baselines.map(|it| it.name().to_owned()))
        .collect()
}
