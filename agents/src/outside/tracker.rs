//! One dog of a game that is played elsewhere, and seen through a real tracker.

use anyhow::{Context, Result, ensure};
use sheepdog_env::{Belief, Configuration, Field, Purpose, Scale, Sighting, World, generator};
use sheepdog_runtime::matcher::Matcher;

use super::protocol::View;
use crate::{Intent, Player, Team};

/// A game with the rules of `world`, and its animals anywhere. Fails unless that can serve [as a map](World::as_map).
pub fn rules(world: &World, configuration: Configuration, seed: u64) -> Result<Field> {
    Ok(Field::scattered(&world.as_map()?, configuration, &mut generator(seed, Purpose::World, &[])))
}

/// One dog that moves by its belief.
pub struct Believer {
    pub belief: Belief,
    dog: usize,
    team: Team,
}

impl Believer {
    pub fn new(player: &Player, rules: &Field, dog: usize, seed: u64) -> Self {
        Self { belief: Belief::new(rules, dog), dog, team: player.team(seed) }
    }

    pub fn act(&mut self, mut sighting: Sighting) -> Result<Intent> {
        let field = self.belief.field();
        for at in sighting.dogs.iter_mut().chain(&mut sighting.sheep).flatten() {
            // The 2013 simulator lets an animal stand on a fence, and counts it as across.
            if let Some(fence) =
                field.instance().barriers.fences.iter().find(|fence| fence.touches(*at))
            {
                *at = fence.reflected(field.geometry().goal.centre, *at);
            }
        }
        self.belief.update(&sighting)?;
        self.team.move_after(Some(&sighting), self.belief.field(), self.dog)
    }
}

/// One dog of a game that is played elsewhere.
pub struct Tracked {
    player: Player,
    seed: u64,
    pub rules: Field,
    /// Its number, from 0.
    pub dog: usize,
    /// From the first view on.
    state: Option<(Matcher, Believer)>,
}

impl Tracked {
    /// `seed` fixes the dog's random choices.
    pub fn new(
        player: &Player,
        world: &World,
        configuration: Configuration,
        dog: usize,
        seed: u64,
    ) -> Result<Self> {
        Ok(Self {
            player: player.clone(),
            seed,
            rules: rules(world, configuration, seed)?,
            dog,
            state: None,
        })
    }

    /// Its move after `view`. One that is refused changes nothing.
    pub fn act(&mut self, view: View) -> Result<Intent> {
        let (is_first, mut rules) = (self.state.is_none(), self.rules.clone());
        let kinds: Vec<_> =
            view.kinds.iter().filter(|_| is_first).map(|kind| Some(kind.as_str())).collect();
        ensure!(
            kinds.is_empty() || rules.ask_for_kinds(&kinds)? == 0,
            "`kinds` are not those that the world allows"
        );
        let (mut sighting, setup) = (sighting(view, &rules)?, rules.setup(Scale::default()));
        for (animal, all) in [("dog", &mut sighting.dogs), ("sheep", &mut sighting.sheep)] {
            let mut admitted = all.clone();
            setup.briefing.admit(animal, &mut admitted, is_first)?;
            // A belief's filter takes a noisy sighting as it is, even beyond a wall.
            all.iter_mut().zip(admitted).for_each(|(at, admitted)| *at = admitted.and(*at));
        }
        ensure!(
            sighting.dogs[self.dog].is_some(),
            "dog {} must be given its own position",
            self.dog + 1
        );
        let (matcher, believer) = self.state.get_or_insert_with(|| {
            let matcher = Matcher::new(
                &setup.briefing.flight,
                setup.body(self.dog),
                Some(rules.sheep().len()),
                setup.black,
            );
            (matcher, Believer::new(&self.player, &rules, self.dog, self.seed))
        });
        sighting.sheep = matcher.number(&sighting.sheep);
        believer.act(sighting)
    }
}

/// What a view of a game with the rules of `field` says.
fn sighting(
    View { dogs, sheep, avoid, goal, stopped, buried, heard, .. }: View,
    field: &Field,
) -> Result<Sighting> {
    ensure!(
        dogs.len() == field.dogs().len(),
        "{} dogs were given for a game of {}",
        dogs.len(),
        field.dogs().len()
    );
    let mut sighting = Sighting::default();
    (sighting.dogs, sighting.sheep, sighting.stage) = (dogs, sheep, goal.unwrap_or(0));
    sighting.avoid =
        avoid.into_iter().map(|[x, y, radius]| ([x, y].into(), radius.abs())).collect();
    let ids = 1..=field.dogs().len();
    ensure!(
        stopped.iter().all(|id| ids.contains(id)),
        "`stopped` must hold ids from 1 to {}",
        ids.end()
    );
    sighting.stopped = stopped.into_iter().map(|id| id - 1).collect();
    let sheep = |id| {
        field
            .sheep_with_id(id)
            .with_context(|| format!("`buried` holds {id}, which is no sheep's id"))
    };
    sighting.buried = buried.into_iter().map(sheep).collect::<Result<_>>()?;
    sighting.heard =
        heard.iter().map(|text| text.parse().context("`heard`")).collect::<Result<_>>()?;
    Ok(sighting)
}
