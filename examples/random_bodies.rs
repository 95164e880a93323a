//! Plays the baselines in seeded random worlds with bodies, and fails unless the best of each finishes 98% of all games.
//!
//! A world whose check finds a trap is played twice: as it is, and with the clearance that the check gives. The second counts.
//!
//! `cargo run --release --example random_bodies [WORLDS] [FIRST_SEED]`

use anyhow::{Context, Result, ensure};
use rand::RngExt;
use rayon::prelude::*;
use sheepdog_agents::{Player, baselines};
use sheepdog_env::{Field, Purpose, World, generator};
use sheepdog_eval::Suite;

const GAMES: usize = 4;
const LEAST_SHARE: f64 = 0.98;

fn random_world(seed: u64) -> Result<World> {
    let mut random = generator(seed, Purpose::World, &[]);
    let mut draw =
        |least: f64, most: f64| (100.0 * random.random_range(least..most)).round() / 100.0;
    let mut keys = vec![
        "max_ticks = 6000".to_owned(),
        "sheep.start.rectangle = [16, 2, 38, 28]".to_owned(),
        "dogs.start.rectangle = [16, 1, 38, 9]".to_owned(),
    ];
    let (left, right) = (draw(14.0, 20.0), draw(17.0, 24.0));
    keys.push(match draw(0.0, 3.0) {
        ..1.0 => "field.size = [40, 30]".to_owned(),
        ..2.0 => format!("field.boundary.polygon = [[0, 0], [40, 0], [40, {right}], [0, {left}]]"),
        _ => format!(
            "field.boundary.polygon = [[0, 0], [40, 0], [40, 30], [24, 30], [24, {right}], [0, {left}]]"
        ),
    });
    let fence = format!("{{ from = [13, -6], to = [13, 21], gate = {} }}", draw(4.0, 7.0));
    keys.push(format!("field.fences = [{}]", if draw(0.0, 1.0) < 0.4 { &fence } else { "" }));
    let (run, radius) = (draw(0.15, 0.4), draw(0.1, 0.45));
    let (speed, pond) = (run * draw(1.7, 4.0), [draw(20.0, 34.0), draw(7.0, 11.0), draw(0.5, 2.5)]);
    keys.push(format!("sheep.run_speed = {run}\nsheep.walk_speed = {}", run / 10.0));
    keys.push("sheep.walk_radius = 5\nsheep.run_radius = 2.5".to_owned());
    keys.push(format!("dogs.radius = {radius}\ndogs.speed = {speed}"));
    keys.push(match draw(0.0, 1.0) {
        ..0.5 => "goal.region.rectangle = [2, 3, 11, 12]".to_owned(),
        _ => "goal.region.circle = [6.5, 7.5, 4.5]".to_owned(),
    });
    let sometimes = [
        (0.4, format!("field.obstacles = [{{ circle = {pond:?} }}]")),
        (0.3, format!("goal.hold = {}", draw(10.0, 60.0).round())),
        (0.6, format!("sheep.radius = {}", draw(0.05, 0.35))),
        (0.7, format!("sheep.clearance = {}", radius * draw(0.5, 4.0))),
        (0.4, format!("dogs.acceleration = {}", speed * draw(0.12, 0.6))),
        (0.4, format!("dogs.delay = {}", draw(1.0, 3.0).round())),
        (0.3, format!("dogs.turn = {}", draw(0.4, 1.2))),
        (0.2, format!("dogs.noise = {}", draw(0.01, 0.04))),
    ];
    keys.extend(sometimes.into_iter().filter(|it| draw(0.0, 1.0) < it.0).map(|it| it.1));
    let game = format!("basic-d{}-s{}", draw(1.0, 3.0).round(), draw(2.0, 10.0).round());
    keys.push(format!("study = {{ quick = [{game:?}], paper = [], watch = {game:?} }}"));
    World::parse(&format!("random-{seed}"), &keys.join("\n"))
}

fn finishes(player: &Player, mut field: Field) -> Result<bool> {
    let mut team = player.team(0);
    while !field.is_solved() && field.tick() < field.world().max_ticks() {
        team.play(&mut field)?;
    }
    Ok(field.is_solved())
}

/// The most games that one baseline finishes.
fn best_finished(world: &World) -> Result<usize> {
    let (suite, mut best) = (Suite::named(world, "quick", Some(GAMES), 0)?, 0);
    for player in baselines(world) {
        let games = suite.trials().iter().map(|trial| finishes(&player, trial.field().clone()));
        best = best.max(games.map(|it| it.map(usize::from)).sum::<Result<_>>()?);
        if best == GAMES {
            break;
        }
    }
    Ok(best)
}

/// The games finished, and those finished without the check's advice if it had any.
fn play(seed: u64) -> Result<(usize, Option<usize>)> {
    let world = random_world(seed)?;
    let finished = best_finished(&world)?;
    let Some(trap) = world.typical().trap() else { return Ok((finished, None)) };
    let advised = world.with(trap.split('`').nth(1).context("the check names no clearance")?)?;
    ensure!(advised.typical().trap().is_none(), "the advice for world {seed} leaves a trap");
    Ok((best_finished(&advised)?, Some(finished)))
}

fn main() -> Result<()> {
    let number =
        |at: usize, usual: u64| std::env::args().nth(at).map_or(Ok(usual), |it| it.parse());
    let (worlds, first) = (number(1, 200)?, number(2, 0)?);
    let results: Vec<_> =
        (first..first + worlds).into_par_iter().map(play).collect::<Result<_>>()?;
    for (seed, (finished, _)) in (first..).zip(&results).filter(|it| it.1.0 < GAMES) {
        println!("World {seed}: {finished} of {GAMES} games.");
    }
    let share = |all: &[usize]| all.iter().sum::<usize>() as f64 / (GAMES * all.len()) as f64;
    let trapped = Vec::from_iter(results.iter().filter_map(|it| it.1));
    let finished = share(&Vec::from_iter(results.iter().map(|it| it.0)));
    println!(
        "{} of {worlds} worlds have a trap, and {:.1}% of their games finish as they are.",
        trapped.len(),
        100.0 * share(&trapped)
    );
    println!("With the advised clearance in those, {:.1}% of all games finish.", 100.0 * finished);
    ensure!(finished >= LEAST_SHARE, "that is below {}%", 100.0 * LEAST_SHARE);
    Ok(())
}
