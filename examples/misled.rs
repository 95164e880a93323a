//! How dogs do when they are told half or twice the sheep's reach or speed: `cargo run --release --example misled [DOG]`.

use anyhow::Result;
use rayon::prelude::*;
use sheepdog_agents::{Play, Player, RobotFrame, baseline};
use sheepdog_env::{Field, Purpose, World, generator};

const GAMES: u64 = 10;

/// A key of the sheep, and its value in a preset.
type Keys = &'static [(&'static str, f64)];

/// Each world's keys of reach, and of speed.
const WORLDS: [(&str, &str, [Keys; 2]); 4] = [
    (
        "trials",
        "basic-d2-s10",
        [&[("run_radius", 2.0), ("walk_radius", 10.0)], &[("run_speed", 1.0), ("walk_speed", 0.1)]],
    ),
    ("strombom", "basic-d1-s20", [&[("fear_radius", 45.0)], &[("speed", 1.0)]]),
    ("containment", "basic-d2-s7", [&[("fear_radius", 2.5)], &[("stiffness", 0.15)]]),
    (
        "robotarium",
        "basic-d3-s5",
        [&[("fear_radius", 0.45)], &[("stiffness", 0.01), ("max_speed", 0.0033)]],
    ),
];

fn main() -> Result<()> {
    let name = std::env::args().nth(1).unwrap_or("collie".into());
    let mut players = vec![sheepdog::dogs::learned(&name)?.player(&name, Play::default())?];
    players.extend(["swarm", "tree", "snowball", "fetch"].into_iter().filter_map(baseline));
    println!(
        "world, told: games finished of {GAMES}, and mean ticks over those of the best baseline that is told the same"
    );
    for (preset, sizes, kinds) in WORLDS {
        let truth = World::named(preset)?;
        for (keys, what) in kinds.into_iter().zip(["reach", "speed"]) {
            for factor in [0.5, 2.0] {
                let told = keys.iter().try_fold(truth.clone(), |world, (key, value)| {
                    world.with(&format!("sheep.{key}={}", value * factor))
                })?;
                let games = |player| {
                    (0..GAMES)
                        .into_par_iter()
                        .map(|game| play(player, &truth, &told, sizes, game))
                        .collect()
                };
                let all: Vec<Vec<u32>> = players.iter().map(games).collect::<Result<_>>()?;
                let total = |ticks: &Vec<u32>| f64::from(ticks.iter().sum::<u32>());
                let finished = all[0].iter().filter(|&&ticks| ticks < truth.max_ticks()).count();
                let ratio =
                    total(&all[0]) / all[1..].iter().map(total).fold(f64::INFINITY, f64::min);
                println!("{preset}, {factor} times the {what}: {finished}, {ratio:.2}");
            }
        }
    }
    Ok(())
}

/// The dogs get positions alone, as robots would.
fn play(player: &Player, truth: &World, told: &World, sizes: &str, game: u64) -> Result<u32> {
    let mut field =
        Field::scattered(truth, sizes.parse()?, &mut generator(101, Purpose::Evaluation, &[game]));
    let mut robots = player.robots(told, field.dogs().len(), [None; 2], game)?;
    while !field.is_solved() && field.tick() < truth.max_ticks() {
        let [dogs, sheep] =
            [field.dogs(), field.sheep()].map(|all| Vec::from_iter(all.iter().copied().map(Some)));
        let moves = robots.act(&dogs, RobotFrame { sheep: &sheep, ..RobotFrame::default() })?;
        field.step(&Vec::from_iter(moves.into_iter().flatten()))?;
    }
    Ok(field.settling_tick())
}
