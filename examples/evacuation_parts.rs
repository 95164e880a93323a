//! Measures what obedient sheep, volunteers and the dogs each do for an evacuation, on the same layouts.
//!
//! `cargo run --release --example evacuation_parts [GAMES]`

use anyhow::{Context, Result};
use rayon::prelude::*;
use sheepdog_agents::{Player, baseline};
use sheepdog_env::{Field, World};
use sheepdog_eval::Suite;

/// The game's ticks, the mean tick at which its buried sheep were freed, and whether it finished.
fn play(player: Option<&Player>, mut field: Field) -> Result<[f64; 3]> {
    let (mut team, still) = (player.map(|it| it.team(0)), field.dogs().to_vec());
    let buried =
        |field: &Field| (0..field.sheep().len()).filter(|&it| field.is_buried(it)).count() as f64;
    let (at_first, mut waited) = (buried(&field), 0.0);
    while !field.is_solved() && field.tick() < field.world().max_ticks() {
        waited += buried(&field);
        match &mut team {
            Some(team) => team.play(&mut field)?,
            None => field.step(&still)?,
        };
    }
    Ok([field.tick().into(), waited / at_first.max(1.0), field.is_solved().into()])
}

fn interval(values: impl Iterator<Item = f64> + Clone) -> String {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    let variance = values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    format!("{mean:.0} ± {:.0}", 1.96 * (variance / count).sqrt())
}

fn main() -> Result<()> {
    let games = std::env::args().nth(1).map_or(Ok(100), |games| games.parse())?;
    let rescuer = baseline("rescuer").context("rescuer is built in")?;
    println!(
        "| Sheep | Dogs | Ticks | Ticks until a buried sheep is free | Finished |\n|---|---|---|---|---|"
    );
    for (only, player, buried) in [
        ("selfish", Some(&rescuer), true),
        ("obedient", Some(&rescuer), true),
        ("volunteer", Some(&rescuer), true),
        ("", Some(&rescuer), true),
        ("", None, true),
        ("", Some(&rescuer), false),
        ("", None, false),
    ] {
        let mut world = World::named("evacuation")?;
        // A range of one value still takes its draw, so that the layouts stay the same.
        for other in
            ["selfish", "obedient", "volunteer"].into_iter().filter(|it| !it.starts_with(only))
        {
            world = world.with(&format!("temperaments.{other}.share={{between=[0,0]}}"))?;
        }
        if !buried {
            world = world.with("minds.buried={between=[0,0]}")?;
        }
        let suite = Suite::generated(&world, &["basic-d3-s50".parse()?], Some(games), 101)?;
        let results = suite.trials().par_iter().map(|trial| play(player, trial.field().clone()));
        let results = results.collect::<Result<Vec<_>>>()?;
        let column = |at: usize| results.iter().map(move |figures| figures[at]);
        println!(
            "| {}{} | {} | {} | {} | {} of {games} |",
            if only.is_empty() { "mixed" } else { only },
            if buried { "" } else { ", none buried" },
            if player.is_some() { "`rescuer`" } else { "standing still" },
            interval(column(0)),
            interval(column(1)),
            column(2).sum::<f64>(),
        );
    }
    Ok(())
}
