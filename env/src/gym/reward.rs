//! What the dogs are paid.

use serde::{Deserialize, Serialize};

use super::scene::Scene;
use crate::{Field, Work};

/// A measure of the work left in a field, and how its fall is paid to the dogs.
pub trait Reward: Send + Sync {
    /// The work left. A solved field counts as 0, whatever this says.
    fn cost(&self, field: &Field, scene: &Scene) -> f64;

    /// Writes each dog's reward for the tick just played, over which the cost fell by `fall`.
    fn pay(&self, field: &Field, scene: &mut Scene, fall: f64, rewards: &mut [f32]);
}

/// The default reward: the shrinking of the strays' spanning tree, which teaches dogs to merge them.
///
/// Costs are in metres. Those per sheep fade as the flock grows, with w = min(1, 10 / sheep to move).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TreeReward {
    /// The reward for a fall of one metre per dog.
    pub scale: f64,
    /// What each tick costs each dog.
    pub tick: f64,
    /// The cost of a metre of the spanning tree.
    pub tree: f64,
    /// The cost of a square metre of the strays' convex hull, in a very large flock.
    pub area: f64,
    /// The cost of each metre between a stray and the gate, times w.
    pub distance: f64,
    /// The cost of a stray that has yet to cross, times the root of w.
    pub stray: f64,
    /// The cost of a white sheep that slipped through.
    pub white: f64,
    /// The cost of each metre that a white sheep at home is nearer the gate than 8.
    pub white_at_risk: f64,
    /// TEMP
    pub straggler: f64,
    /// TEMP
    pub softness: f64,
    /// TEMP
    pub own: f64,
    /// TEMP
    pub own_straggler: f64,
    /// TEMP
    pub flock: f64,
    /// TEMP
    pub company: f64,
}

impl Default for TreeReward {
    fn default() -> Self {
        Self {
            scale: 0.02,
            tick: 0.5,
            tree: 1.0,
            area: 0.0,
            distance: 0.2,
            stray: 0.6,
            white: 2.4,
            white_at_risk: 0.12,
            straggler: 0.0,
            softness: 6.0,
            own: 0.0,
            own_straggler: 0.0,
            flock: 10.0,
            company: 4.0,
        }
    }
}

impl TreeReward {
    fn price(&self, work: Work, sheep: f64, dogs: f64) -> f64 {
        let weight = (self.flock / sheep.max(1.0)).min(1.0);
        self.tree * f64::from(work.tree)
            + self.area * (sheep / dogs).powi(2)
                / ((sheep / dogs).powi(2) + crate::knob!("DENSE", 80.0).powi(2))
                * f64::from(work.area)
            + self.distance * weight * f64::from(work.to_gate)
            + self.stray * weight.sqrt() * f64::from(work.to_cross)
            + self.white * f64::from(work.slipped)
            + self.white_at_risk * f64::from(work.at_risk)
    }
}

impl Reward for TreeReward {
    fn cost(&self, field: &Field, scene: &Scene) -> f64 {
        let dogs = field.dogs().len() as f64;
        let mut cost = self.price(scene.work(), field.configuration().sheep_to_move() as f64, dogs);
        if self.straggler > 0.0 && dogs > 1.0 {
            let softness = self.softness as f32;
            let lates = scene
                .team
                .keepers
                .iter()
                .enumerate()
                .map(|(place, &(_, path))| scene.strays.site(place).to_gate + 0.5 * path);
            let sum: f32 = lates.map(|late| (late / softness).exp()).sum();
            cost += self.straggler * (dogs - 1.0) * f64::from(softness * sum.ln_1p());
        }
        cost
    }

    fn pay(&self, field: &Field, scene: &mut Scene, fall: f64, rewards: &mut [f32]) {
        let dogs = rewards.len() as f64;
        if rewards.len() == 1 || self.own == 0.0 {
            return rewards.fill((self.scale * (fall / dogs - self.tick)) as f32);
        }
        let sheep = field.configuration().sheep_to_move() as f64 / dogs;
        scene.work_done(field);
        for (dog, (reward, &done)) in rewards.iter_mut().zip(&scene.ledger.done).enumerate() {
            let site = scene.dogs.site(dog);
            let company = f64::from(scene.dogs.crowd(site, self.company as f32).count.max(1.0));
            let mut own = self.price(done, sheep, 1.0);
            if own > 0.0 {
                own /= company;
            }
            own *= (f64::from((site.to_gate + 5.0) / (scene.farthest + 5.0)))
                .min(1.0)
                .powf(self.own_straggler);
            *reward =
                (self.scale * (self.own * own + (1.0 - self.own) * fall / dogs - self.tick)) as f32;
        }
    }
}
