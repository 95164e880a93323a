//! Steps a thousand fields of both tasks, with every dog driving its nearest stray.
//!
//! `cargo run --release --example vector_env`

use anyhow::Result;
use sheepdog_env::{Action, EnvConfig, FieldSpec, VecEnv, World};

fn main() -> Result<()> {
    let spec = |field: usize| {
        FieldSpec::new(&World::default(), 1 + field % 3, 1..=8)?.with_advanced(0.5, 1..=4)
    };
    let mut env = VecEnv::new(
        EnvConfig::for_world(&World::default()),
        (0..1_000).map(spec).collect::<Result<_>>()?,
        0,
    )?;
    println!("Observations have the shape {:?}.", env.observations().shape());

    let actions = vec![Action::spot([0, 0, 0]); env.rows()];
    let mut finished = 0;
    for _ in 0..300 {
        env.step(&actions)?;
        finished += env.episodes().filter(|game| game.finished).count();
    }
    println!("{finished} games finished in 300 steps.");
    Ok(())
}
