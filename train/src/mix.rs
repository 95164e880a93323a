//! From the task mix to fields, by a rule and not by chance, so that a resumed run has the same ones.

use anyhow::Result;
use sheepdog_env::{FieldSpec, GOLDEN, World};

use crate::config::{Games, MixEntry};

/// Fields with about `rows` dogs in all, each entry of `mix` getting its share of them.
pub fn fields(world: &World, mix: &[MixEntry], rows: usize) -> Result<Vec<FieldSpec>> {
    let shares: f64 = mix.iter().map(|entry| entry.share).sum();
    let mut fields = Vec::new();
    for MixEntry { share, games } in mix {
        let world = games.world(world)?;
        let mut left = ((rows as f64 * share / shares).round() as usize).max(games.dogs[0]);
        for number in 0.. {
            if left < games.dogs[0] {
                break;
            }
            let dogs = nth_team(games, number).min(left);
            fields.push(field(&world, games, dogs)?);
            left -= dogs;
        }
    }
    Ok(fields)
}

/// Deals fields to `shards` hands of about equal rows, each with its part of every entry.
///
/// There are fewer hands if there are fewer fields.
pub fn deal(mut fields: Vec<FieldSpec>, shards: usize) -> Vec<Vec<FieldSpec>> {
    let mut hands = vec![(0, Vec::new()); shards.min(fields.len())];
    fields.sort_by_key(|field| std::cmp::Reverse(field.dogs()));
    for field in fields {
        if let Some((rows, hand)) = hands.iter_mut().min_by_key(|(rows, _)| *rows) {
            *rows += field.dogs();
            hand.push(field);
        }
    }
    hands.into_iter().map(|(_, hand)| hand).collect()
}

/// `count` fields, each entry of `mix` getting its share of them whatever its number of dogs.
pub fn sample(world: &World, mix: &[MixEntry], count: usize) -> Result<Vec<FieldSpec>> {
    let shares: f64 = mix.iter().map(|entry| entry.share).sum();
    let (mut fields, mut passed) = (Vec::new(), 0.0);
    for MixEntry { share, games } in mix {
        let world = games.world(world)?;
        passed += share;
        let so_far = (count as f64 * passed / shares).round() as usize;
        for number in 0..so_far - fields.len() {
            fields.push(field(&world, games, nth_team(games, number))?);
        }
    }
    Ok(fields)
}

fn nth_team(games: &Games, number: usize) -> usize {
    let [least, most] = games.dogs;
    let span = (most + 1) as f64 / least as f64;
    let fraction = (0.5 + number as f64 * GOLDEN).fract();
    ((least as f64 * span.powf(fraction)) as usize).clamp(least, most)
}

/// A field of these games with a team of `dogs`.
pub fn field(world: &World, games: &Games, dogs: usize) -> Result<FieldSpec> {
    FieldSpec::new(world, dogs, games.sheep[0]..=games.sheep[1])?
        .with_advanced(games.advanced, games.black[0]..=games.black[1])
}
