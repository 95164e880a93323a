//! `fetch`: bring in one sheep at a time, at a run.

use sheepdog_env::{Field, Generator};

use super::drive::Driver;
use super::roster::{Roster, best_by};
use crate::{Dog, Intent};

/// How far behind its sheep a dog stands.
const STAND_OFF: f64 = 0.3;

pub struct Fetch;

#[derive(Default)]
pub struct Errands {
    roster: Roster,
    /// The sheep that each dog is fetching. Every dog can keep this list from positions alone.
    targets: Vec<Option<usize>>,
}

impl Dog for Fetch {
    type Shared = Errands;
    type Memory = Generator;

    fn memory(&self, random: Generator) -> Generator {
        random
    }

    /// Sheep farthest out are taken first, since the last one home sets the time.
    fn survey(&self, field: &Field, Errands { roster, targets }: &mut Errands) {
        roster.survey(field);
        targets.resize(field.dogs().len(), None);
        if !field.instance().dogs_see_all() {
            // Each dog's list would differ from the others', so each keeps to the sheep that it is the closest to.
            for (dog, target) in targets.iter_mut().enumerate() {
                let is_kept = |&sheep: &usize| {
                    roster.strays.iter().any(|it| (it.sheep, it.keeper) == (sheep, dog))
                };
                *target =
                    target.filter(is_kept).or_else(|| Some(roster.unattended(field, dog)?.sheep));
            }
            return;
        }
        let mut claimed = vec![false; field.sheep().len()];
        for (dog, target) in targets.iter_mut().enumerate() {
            target.take_if(|&mut sheep| {
                !field.is_at_work(dog) || roster.strays.iter().all(|stray| stray.sheep != sheep)
            });
            target.inspect(|&sheep| claimed[sheep] = true);
        }
        while targets.contains(&None) {
            let unclaimed = roster.strays.iter().filter(|stray| !claimed[stray.sheep]);
            let Some(stray) = best_by(unclaimed, |stray| stray.to_gate) else { break };
            let free = field.dogs_at_work().filter(|&dog| targets[dog].is_none());
            let Some(dog) = best_by(free, |&dog| -roster.dogs[dog].path_to(stray.place)) else {
                break;
            };
            (targets[dog], claimed[stray.sheep]) = (Some(stray.sheep), true);
        }
    }

    fn decide(
        &self,
        field: &Field,
        errands: &Errands,
        dog: usize,
        random: &mut Generator,
    ) -> Intent {
        let Errands { roster, targets } = errands;
        let stray =
            targets[dog].and_then(|sheep| roster.strays.iter().find(|stray| stray.sheep == sheep));
        Driver { field, roster, dog, random }.bring_in(stray, STAND_OFF)
    }
}
