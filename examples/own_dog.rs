//! Writes a dog by hand, and evaluates it beside a baseline.
//!
//! `cargo run --release --example own_dog [WORLD]`

use anyhow::{Context, Result};
use sheepdog_agents::{Dog, Intent, Player, baseline};
use sheepdog_env::{Field, Frame, Generator, World};
use sheepdog_eval::{Comparison, Evaluation, Method, Suite};

/// Each dog takes one stray and keeps to it until it is home.
struct Loyal;

impl Dog for Loyal {
    /// The strays.
    type Shared = Vec<usize>;
    /// This dog's own.
    type Memory = Option<usize>;

    fn memory(&self, _: Generator) -> Option<usize> {
        None
    }

    fn survey(&self, field: &Field, strays: &mut Vec<usize>) {
        let is_stray = |&sheep: &usize| field.is_stray(sheep, field.next_sheep()[sheep]);
        *strays = (0..field.sheep().len()).filter(is_stray).collect();
    }

    fn decide(
        &self,
        field: &Field,
        strays: &Vec<usize>,
        dog: usize,
        own: &mut Option<usize>,
    ) -> Intent {
        let next = strays.get(dog * strays.len() / field.dogs().len()).copied();
        *own = own.filter(|sheep| strays.contains(sheep)).or(next);
        let Some(number) = *own else { return field.dogs()[dog].into() };
        let sheep = field.next_sheep()[number];
        let behind =
            sheep - Frame::on_its_way(field, number, sheep).forward() * (0.5 * field.unit());
        Intent::new(field.run_to_spot(dog, sheep, behind), *own)
    }
}

fn main() -> Result<()> {
    let players = [Player::new("loyal", Loyal), baseline("fetch").context("fetch is built in")?];
    let world = World::named(&std::env::args().nth(1).unwrap_or("trials".into()))?;
    let suite = Suite::named(&world, "quick", None, 0)?;
    let results = Evaluation::for_world(&world).run(&players, &suite, || {})?;
    let methods = [Method::single("loyal"), Method::baseline("fetch")];
    println!("{}", Comparison::new(&suite, &results, &methods)?);
    Ok(())
}
