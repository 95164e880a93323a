//! Measures what each kind of dog spends its time on in `farm`, with the kinds dealt to the ids in every rotation.
//!
//! `cargo run --release --example roles [DOG_FILE] [GAMES]`

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use sheepdog_agents::{LearnedDog, Play, Player, Team, baseline};
use sheepdog_env::{Field, Point, World};
use sheepdog_eval::Suite;

const KINDS: [&str; 4] = ["fast", "strong", "lookout", "standard"];
const HEADINGS: &str =
    "| Dog | Kind | Time searching, % | Time driving, % | Sheep driven at once | Sheep penned, % |";

/// Sums over one dog's ticks at work in one game.
#[derive(Clone, Default)]
struct Activity {
    ticks: f64,
    searching: f64,
    driving: f64,
    driven: f64,
    penned: f64,
}

fn note_tick(field: &Field, team: &Team, activities: &mut [Activity]) {
    let closest = |at: Point| {
        field
            .dogs_at_work()
            .min_by(|&a, &b| field.dogs()[a].distance(at).total_cmp(&field.dogs()[b].distance(at)))
    };
    let mut driven = [0.0; KINDS.len()];
    for (sheep, (&now, &next)) in field.sheep().iter().zip(field.next_sheep()).enumerate() {
        // Only a running sheep takes a step this long.
        if let Some(dog) =
            closest(now).filter(|_| now.distance(next) > 0.5 && field.is_stray(sheep, now))
        {
            driven[dog] += 1.0;
            activities[dog].penned += f64::from(!field.is_stray(sheep, next));
        }
    }
    for dog in field.dogs_at_work() {
        let has_place = team.belief(dog).and_then(Field::place_to_search).is_some();
        let activity = &mut activities[dog];
        activity.ticks += 1.0;
        activity.searching += f64::from(has_place && team.chosen_sheep(dog).is_none());
        activity.driving += f64::from(driven[dog] > 0.0);
        activity.driven += driven[dog];
    }
}

fn report(player: &Player, suite: &Suite) -> Result<()> {
    let mut figures: BTreeMap<usize, Vec<[f64; 4]>> = BTreeMap::new();
    for (number, trial) in suite.trials().iter().enumerate() {
        let (mut field, mut team) = (trial.field().clone(), player.team(0));
        let kind_of = |dog: usize| (dog + number) % KINDS.len();
        field.ask_for_kinds(&[0, 1, 2, 3].map(|dog| Some(KINDS[kind_of(dog)])))?;
        let mut activities = vec![Activity::default(); KINDS.len()];
        while !field.is_solved() && field.tick() < field.world().max_ticks() {
            let moves = team.moves(&field)?.to_vec();
            note_tick(&field, &team, &mut activities);
            field.step(&moves)?;
        }
        let all_penned: f64 = activities.iter().map(|it| it.penned).sum();
        for (dog, it) in activities.iter().enumerate() {
            let shares = [it.searching / it.ticks, it.driving / it.ticks, it.penned / all_penned]
                .map(|share| 100.0 * share);
            figures.entry(kind_of(dog)).or_default().push([
                shares[0],
                shares[1],
                it.driven / it.driving.max(1.0),
                shares[2],
            ]);
        }
    }
    for (kind, games) in figures {
        let count = games.len() as f64;
        let cells = [0, 1, 2, 3].map(|column| {
            let mean = games.iter().map(|game| game[column]).sum::<f64>() / count;
            let variance =
                games.iter().map(|game| (game[column] - mean).powi(2)).sum::<f64>() / (count - 1.0);
            format!("{mean:.1} ± {:.1}", 1.96 * (variance / count).sqrt())
        });
        println!("| `{}` | {} | {} |", player.name(), KINDS[kind], cells.join(" | "));
    }
    Ok(())
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let file = arguments.next().unwrap_or("checkpoints/champion-farm.safetensors".into());
    let games = arguments.next().map_or(Ok(160), |games| games.parse())?;
    let suite =
        Suite::generated(&World::named("farm")?, &["basic-d4-s40".parse()?], Some(games), 101)?;
    println!("{HEADINGS}\n|---|---|---|---|---|---|");
    report(&LearnedDog::load(file)?.player("learned", Play::default())?, &suite)?;
    report(&baseline("patrol").context("patrol is built in")?, &suite)
}
