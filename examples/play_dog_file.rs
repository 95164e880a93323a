//! Plays one game with a dog file.
//!
//! `cargo run --release --example play_dog_file [DOG_FILE]`

use anyhow::Result;
use sheepdog_agents::{LearnedDog, Play};
use sheepdog_env::{Configuration, Field, Purpose, Task, World, generator};

fn main() -> Result<()> {
    let file = std::env::args().nth(1).unwrap_or("checkpoints/champion.safetensors".into());
    let mut team = LearnedDog::load(file)?.player("dog", Play::default())?.team(0);
    let configuration = Configuration::new(Task::Advanced { black: 10 }, 3, 50)?;
    let mut field = Field::scattered(
        &World::default(),
        configuration,
        &mut generator(0, Purpose::Evaluation, &[]),
    );
    while !field.is_solved() && field.tick() < field.world().max_ticks() {
        field.step(team.moves(&field)?)?;
    }
    println!("{configuration}: a score of {} after {} ticks", field.score(), field.tick());
    Ok(())
}
