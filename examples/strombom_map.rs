//! Strömbom et al.'s map of success over the flock's size N and each sheep's neighbours n, for
//! their controller and for a learned dog.
//!
//! `cargo run --release --example strombom_map [DOG_FILE] [GAMES]`

use anyhow::Result;
use rayon::prelude::*;
use sheepdog_agents::{LearnedDog, Play, Player, baseline_of};
use sheepdog_env::{Configuration, Point, Task, World};
use sheepdog_eval::Suite;

const SIZES: [usize; 4] = [20, 50, 100, 150];
const SHARES: [f64; 7] = [1.0, 0.6, 0.5, 0.4, 0.3, 0.15, 0.05];
const SEED: u64 = 101;

/// How many games finish, how many of those with the flock in one piece, and their mean ticks.
fn cell(player: &Player, suite: &Suite) -> Result<String> {
    let games = suite.trials().par_iter().enumerate().map(|(number, trial)| {
        let (mut field, mut team) = (trial.field().clone(), player.team(number as u64));
        while !field.is_solved() && field.tick() < field.world().max_ticks() {
            field.step(team.moves(&field)?)?;
        }
        Ok(field)
    });
    let mut finished = games.collect::<Result<Vec<_>>>()?;
    finished.retain(|field| field.is_solved());
    let whole = finished.iter().filter(|field| is_in_one_piece(field.sheep())).count();
    let ticks = finished.iter().map(|field| field.tick() as usize).sum::<usize>();
    Ok(match finished.len() {
        0 => "0".to_owned(),
        count => format!("{count} ({whole}) in {}", ticks / count),
    })
}

/// The controller's own test of a collected flock.
fn is_in_one_piece(sheep: &[Point]) -> bool {
    let (centre, radius) = (Point::mean(sheep), 2.0 * (sheep.len() as f64).powf(2.0 / 3.0));
    sheep.iter().all(|at| at.distance(centre) <= radius)
}

fn main() -> Result<()> {
    let file =
        std::env::args().nth(1).unwrap_or("checkpoints/champion-strombom.safetensors".into());
    let games = std::env::args().nth(2).map_or(Ok(50), |games| games.parse())?;
    let preset = World::named("strombom")?;
    let players = [baseline_of(&preset)?, LearnedDog::load(file)?.player("dog", Play::default())?];

    println!("Of {games} games: finished (in one piece) in mean ticks.\n");
    let headings = players
        .iter()
        .flat_map(|player| SIZES.map(|size| format!("{}, N = {size}", player.name())));
    println!(
        "| n / N | {} |\n{}|",
        headings.collect::<Vec<_>>().join(" | "),
        "|---".repeat(1 + 2 * SIZES.len())
    );
    for share in SHARES {
        let world = preset.with(&format!("sheep.neighbour_share={share}"))?;
        print!("| {share} |");
        for player in &players {
            for size in SIZES {
                let configuration = Configuration::new(Task::Basic, 1, size)?;
                print!(
                    " {} |",
                    cell(player, &Suite::generated(&world, &[configuration], Some(games), SEED)?)?
                );
            }
        }
        println!();
    }
    Ok(())
}
