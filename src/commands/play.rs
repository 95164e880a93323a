//! `sheepdog play`, which lets another simulator or a robot use a dog.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use sheepdog_agents::serve;

use super::options::Choosing;
use crate::dogs;
use crate::terminal::note;

#[derive(clap::Args)]
pub struct Args {
    /// A built-in name, a dog file, a run folder or search:DOG
    #[arg(value_name = "DOG")]
    dog: String,
    #[command(flatten)]
    choosing: Choosing,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let (name, dog) = dogs::name_and_dog(&self.dog);
        let player = self.choosing.player(name, dog, &|dog| dog)?;
        if io::stdin().is_terminal() {
            note("Waiting for a simulator's messages. To see the dog play, use `sheepdog watch`.");
        }
        serve(&player, io::stdin().lock(), out)
    }
}
