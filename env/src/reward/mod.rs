//! What dogs earn. Finishing is far too rare to learn from, so they are paid for the fall in a cost of the work left.

use serde::{Deserialize, Serialize};

use crate::game::field::Field;
use crate::game::minds::Deeds;
use crate::recipe::Recipe;
use crate::survey::scene::{Parts, Scene};
use crate::survey::work::Work;
use crate::world::World;

/// A measure of the work left in a field, and how its fall is shared out as rewards (potential-based shaping).
pub trait Reward: Send + Sync {
    /// The work left. A solved field counts as 0, whatever this says.
    fn cost(&self, field: &Field, scene: &Scene) -> f64;

    /// Writes each dog's reward for the tick just played, over which the cost fell by `fall`.
    fn pay(&self, field: &Field, scene: &mut Scene, fall: f64, rewards: &mut [f32]);

    /// The parts of a survey that it reads.
    fn needs(&self) -> Parts {
        Parts::ALL
    }

    /// What dog number `dog` gets besides, for its own `deeds` on that tick.
    fn for_deeds(&self, _field: &Field, _dog: usize, _deeds: Deeds) -> f64 {
        0.0
    }
}

/// The default reward: the shrinking of the strays' spanning tree, which teaches dogs to merge them.
///
/// A metre here is one [unit](Field::unit), and a tick one step. Costs per sheep fade as the flock
/// grows, with w = min(1, `small_flock` / sheep to move).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TreeReward {
    /// The reward for one metre.
    pub scale: f64,
    /// What each tick costs each dog.
    pub tick: f64,
    /// The cost of a metre of the spanning tree.
    pub tree: f64,
    /// The cost of a square metre of the strays' convex hull, with very many sheep for each dog.
    pub area: f64,
    /// The cost of each metre between a stray and the gate, times w.
    pub distance: f64,
    /// The cost of a stray that has yet to cross, times the root of w.
    pub stray: f64,
    /// The cost of a white sheep that slipped through.
    pub white: f64,
    /// The cost of each metre that a white sheep at home is nearer the gate than 8.
    pub white_at_risk: f64,
    /// The cost of each tick that the last stray still needs, for each dog after the first.
    pub straggler: f64,
    /// The reward of a large team's dog for each metre that it brings the rearmost strays in.
    pub haste: f64,
    /// The part of a dog's reward that is for its own work rather than the team's.
    pub own: f64,
    /// Costs per sheep are whole up to this many sheep.
    pub small_flock: f64,
    /// The cost of the square of each stray's distance to the gate, times w.
    pub square: f64,
    /// The reward for each metre that a short-sighted dog closes in on its place to search.
    pub search: f64,
    /// The part of the team, highest ids first, that gets all of that. The others get a tenth, and so learn to guard.
    pub searchers: f64,
    /// The reward for digging one sheep out.
    pub rescue: f64,
    /// The reward for each metre that a sheep walks towards the goal at the dog's request.
    pub guide: f64,
    /// The reward for each metre that a dog closes in on the point a metre behind the nearest stray.
    pub approach: f64,
    /// The cost of each metre that a dog travels.
    pub path: f64,
    /// The cost of a tick in which all sheep are afraid.
    pub fear: f64,
    /// The cost of the root of the number of sheep in keep-out areas. A tick with any there counts double.
    pub trespass: f64,
}

/// The weights of the first release, which a stored config that lacks a key means.
impl Default for TreeReward {
    fn default() -> Self {
        Self {
            scale: 0.02,
            tick: 0.5,
            tree: 1.0,
            area: 0.15,
            distance: 0.2,
            stray: 0.6,
            white: 2.4,
            white_at_risk: 0.12,
            straggler: 0.1,
            haste: 1.5,
            own: 0.35,
            small_flock: 10.0,
            square: 0.0,
            search: 0.0,
            searchers: 1.0,
            rescue: 0.0,
            guide: 0.0,
            approach: 0.0,
            path: 0.0,
            fear: 0.0,
            trespass: 0.0,
        }
    }
}

const GUARDS_SEARCH: f64 = 0.1;
/// The hull counts half at this many sheep for each dog.
const DENSE_FLOCK: f64 = 80.0;
/// Dogs this close together share the credit for their work, or they would all chase one group.
/// They share the blame too, or each would wait for another to take a risk.
const COMPANY: f32 = 4.0;
/// The reward for haste falls by a factor of e for each this many metres that a dog's strays are ahead.
const LEAD: f32 = 20.0;
/// It counts half when each dog's share of the tree is this part of the rearmost stray's way.
const LIGHT_LOAD: f32 = 1.0 / 3.0;

impl TreeReward {
    /// The weights that training uses in `world`.
    pub fn for_world(world: &World) -> Self {
        let settings = Recipe::new(&[world]).settings().into_iter();
        let weights = settings
            .filter_map(|it| Some((it.key.strip_prefix("reward.")?.to_owned(), it.value.into())));
        toml::Table::from_iter(weights).try_into().expect("the recipe is tested")
    }

    /// These weights, each times what the recipe makes of its usual value in `world`.
    pub fn adapted(&self, world: &World) -> Self {
        let mut weights = toml::Table::try_from(self).expect("they are numbers");
        for (own, usual) in
            Recipe::new(&[world]).settings().into_iter().zip(Recipe::new(&[]).settings())
        {
            if let Some(toml::Value::Float(weight)) =
                own.key.strip_prefix("reward.").and_then(|key| weights.get_mut(key))
            {
                *weight *= own.value / usual.value;
            }
        }
        weights.try_into().expect("they are numbers")
    }

    /// The quantities that the keys of the cost multiply, with all their factors, so that the cost is the sum of the products.
    pub fn terms(&self, field: &Field, scene: &Scene) -> [(&'static str, f64); 9] {
        let (work, [weight, density]) = (scene.work(), self.factors(field));
        [
            ("tree", work.tree.into()),
            ("area", density * f64::from(work.area)),
            ("distance", weight * f64::from(work.to_gate)),
            ("square", weight * f64::from(work.squares)),
            ("stray", weight.sqrt() * f64::from(work.to_cross)),
            ("white", work.slipped.into()),
            ("white_at_risk", work.at_risk.into()),
            ("straggler", stragglers(field, scene)),
            ("trespass", trespass(field)),
        ]
    }

    /// What a sheep's own costs count for, and what the hull does.
    fn factors(&self, field: &Field) -> [f64; 2] {
        let sheep = field.configuration().sheep_to_move().max(1) as f64;
        let density = 1.0 / (1.0 + (DENSE_FLOCK * field.dogs().len() as f64 / sheep).powi(2));
        [(self.small_flock / sheep).min(1.0), density]
    }

    fn price(&self, work: Work, field: &Field) -> f64 {
        let [weight, density] = self.factors(field);
        self.tree * f64::from(work.tree)
            + self.area * density * f64::from(work.area)
            + self.distance * weight * f64::from(work.to_gate)
            + self.square * weight * f64::from(work.squares)
            + self.stray * weight.sqrt() * f64::from(work.to_cross)
            + self.white * f64::from(work.slipped)
            + self.white_at_risk * f64::from(work.at_risk)
    }
}

fn stragglers(field: &Field, scene: &Scene) -> f64 {
    let dogs = field.dogs().len() as f64;
    if dogs > 1.0 { (dogs - 1.0) * scene.last_stray_ticks() } else { 0.0 }
}

fn trespass(field: &Field) -> f64 {
    let areas = field.instance().rules.field.keep_out.iter();
    (areas.flat_map(|area| field.sheep().iter().filter(|&&at| area.encloses(at))).count() as f64)
        .sqrt()
}

impl Reward for TreeReward {
    fn for_deeds(&self, field: &Field, dog: usize, deeds: Deeds) -> f64 {
        let Deeds { searched, dug, led, approached, travelled } = deeds;
        let is_searcher = (dog as f64 + 0.5) >= (1.0 - self.searchers) * field.dogs().len() as f64;
        let search = self.search * if is_searcher { 1.0 } else { GUARDS_SEARCH };
        let own =
            search * searched + self.rescue * dug + self.guide * led + self.approach * approached
                - self.path * travelled;
        self.scale * (own - if self.fear > 0.0 { self.fear * field.share_afraid() } else { 0.0 })
    }

    fn needs(&self) -> Parts {
        let [tree, haste, area, errands] =
            [self.tree, self.haste, self.area, self.straggler].map(|it| it != 0.0);
        Parts { tree: tree || haste, area, errands, duties: false }
    }

    fn cost(&self, field: &Field, scene: &Scene) -> f64 {
        let stragglers = if self.straggler == 0.0 { 0.0 } else { stragglers(field, scene) };
        self.price(scene.work(), field)
            + self.straggler * stragglers
            + self.trespass * trespass(field)
    }

    fn pay(&self, field: &Field, scene: &mut Scene, fall: f64, rewards: &mut [f32]) {
        // The ticks of a hold are no dog's fault.
        let tick = if field.held_ticks() > 0 { 0.0 } else { self.tick };
        // A charge that grew with the trespassers would drown what the other fields teach.
        let tick = if self.trespass * trespass(field) > 0.0 { 2.0 * tick } else { tick };
        let dogs = rewards.len() as f64;
        if (self.own == 0.0 && (dogs == 1.0 || self.haste == 0.0))
            || (dogs == 1.0 && scene.is_exact(field))
        {
            return rewards.fill((self.scale * (fall / dogs - tick)) as f32);
        }
        for (own, &done) in rewards.iter_mut().zip(scene.work_done(field)) {
            *own = self.price(done, field) as f32;
        }
        // With few strays for each dog, the game lasts as long as the rearmost one's way home.
        let rears = &scene.credit.rears;
        let rearmost = rears.iter().map(|rear| rear.to_gate).fold(1.0, f32::max);
        let load = scene.work().tree / dogs as f32 / (LIGHT_LOAD * rearmost);
        let haste = self.haste / f64::from(1.0 + load * load);
        for (dog, (reward, rear)) in rewards.iter_mut().zip(rears).enumerate() {
            let company = scene.dogs.crowd(scene.dog_sites[dog], COMPANY).count.max(1.0);
            let own = f64::from(*reward / company);
            let urgency = ((rear.to_gate - rearmost) / LEAD).exp() / company.sqrt();
            // The rear jumps when a sheep crosses the gate, and no sheep runs faster than this.
            let brought_in = rear.fall.clamp(-scene.speeds.sheep, scene.speeds.sheep);
            let shared = self.own * own + (1.0 - self.own) * fall / dogs - tick;
            *reward = (self.scale * (shared + haste * f64::from(urgency * brought_in))) as f32;
        }
    }
}
