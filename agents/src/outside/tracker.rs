//! One dog of a game that is played elsewhere, and seen through a real tracker.

use anyhow::{Context, Result, ensure};
use sheepdog_env::{
    Belief, Body, Configuration, Field, Instance, Point, Purpose, Sighting, World, generator,
};

use super::protocol::View;
use crate::{Intent, Player, Team};

/// Positions may be outside the walls by this part of the field's longer side, and by this many times the noise.
const OUTSIDE: f64 = 0.1;
const DEVIATIONS: f64 = 10.0;

/// One dog of a game that is played elsewhere.
pub struct Tracked {
    /// The rules, with the animals anywhere.
    rules: Field,
    /// From the first view on.
    belief: Option<Belief>,
    dog: usize,
    team: Team,
}

impl Tracked {
    /// `seed` fixes the dog's random choices. Fails unless `world` can serve [as a map](World::as_map).
    pub fn new(
        player: &Player,
        world: &World,
        configuration: Configuration,
        dog: usize,
        seed: u64,
    ) -> Result<Self> {
        let rules = Field::scattered(
            &world.as_map()?,
            configuration,
            &mut generator(seed, Purpose::World, &[]),
        );
        Ok(Self { rules, belief: None, dog, team: player.team(seed) })
    }

    /// A game with its rules.
    pub fn rules(&self) -> &Field {
        &self.rules
    }

    /// Its number, from 0.
    pub fn dog(&self) -> usize {
        self.dog
    }

    /// What it would believe after `view`. Nothing changes until that is handed to [`act`](Self::act).
    pub fn believe(&self, view: View) -> Result<Belief> {
        let first = || {
            let mut rules = self.rules.clone();
            let kinds: Vec<_> = view.kinds.iter().map(|kind| Some(kind.as_str())).collect();
            ensure!(
                kinds.is_empty() || rules.ask_for_kinds(&kinds)? == 0,
                "`kinds` are not those that the world allows"
            );
            Ok(Belief::new(&rules, self.dog))
        };
        let mut belief = self.belief.clone().map_or_else(first, Ok)?;
        belief.update(&sighting(view, belief.field(), self.dog)?).map(|()| belief)
    }

    /// Takes on `belief`, and moves.
    pub fn act(&mut self, belief: Belief) -> Result<Intent> {
        self.team.move_of(self.belief.insert(belief).field(), self.dog)
    }
}

/// What `dog`, which believes `field`, makes of a view.
fn sighting(
    View { dogs, sheep, stopped, buried, heard, .. }: View,
    field: &Field,
    dog: usize,
) -> Result<Sighting> {
    let mut sighting = Sighting::default();
    sighting.dogs = checked("dog", dogs, field, dog)?;
    sighting.sheep = checked("sheep", sheep, field, dog)?;
    if sighting.sheep.len() < field.sheep().len() {
        sighting.sheep = matched(sighting.sheep.into_iter().flatten().collect(), field);
    }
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

/// How far outside the walls a tracker may put an animal.
pub fn tolerance(instance: &Instance, body: &Body) -> f64 {
    let [low, high] = instance.barriers.walls.unwrap_or_default();
    OUTSIDE * (high.x - low.x).max(high.y - low.y) + DEVIATIONS * body.noise
}

/// A position far outside the field shows a wrong unit or origin, which no dog could cope with.
fn checked(
    animal: &str,
    mut positions: Vec<Option<Point>>,
    field: &Field,
    dog: usize,
) -> Result<Vec<Option<Point>>> {
    let barriers = &field.instance().barriers;
    let [low, high] = barriers.walls.unwrap_or_default();
    let margin = tolerance(field.instance(), field.body(dog));
    for (number, at) in
        (1..).zip(&mut positions).filter_map(|(number, at)| Some((number, at.as_mut()?)))
    {
        ensure!(
            barriers.confined(*at).distance(*at) <= margin,
            "{animal} {number} at ({:?}, {:?}) is far outside the field; x must be from {} to {} and y from {} to {}",
            at.x,
            at.y,
            low.x,
            high.x,
            low.y,
            high.y
        );
        // The 2013 simulator lets an animal stand on a fence, and counts it as across.
        if let Some(fence) = barriers.fences.iter().find(|fence| fence.touches(*at)) {
            *at = fence.reflected(field.geometry().goal.centre, *at);
        }
    }
    Ok(positions)
}

/// Gives numbers to a list that leaves sheep out: in turn, the position nearest to any sheep takes its number.
fn matched(positions: Vec<Point>, field: &Field) -> Vec<Option<Point>> {
    let expected = field.next_sheep();
    let mut numbered = vec![None; expected.len()];
    let nearest = |at: Point, numbered: &[Option<Point>]| {
        let distance = |sheep| {
            if field.is_missing(sheep) { f64::INFINITY } else { expected[sheep].distance(at) }
        };
        let free = (0..numbered.len()).filter(|&sheep| numbered[sheep].is_none());
        free.map(|sheep| (distance(sheep), sheep))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or_default()
    };
    let mut order: Vec<_> =
        positions.into_iter().map(|at| (nearest(at, &numbered).0, at)).collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, at) in order {
        let (_, sheep) = nearest(at, &numbered);
        numbered[sheep] = Some(at);
    }
    numbered
}
