//! Where the sheep of a belief will go by their own rule, and how sure that is.

use crate::game::crew::Status;
use crate::game::field::Field;
use crate::geometry::point::Point;
use crate::sheep::Herd;

/// The unforeseen steps of a sheep, as a part of a driven one's: left alone, and beside a dog.
const CALM_ERROR: f64 = 0.02;
const DRIVEN_ERROR: f64 = 0.15;
/// A dog within this many units may be driving a sheep.
const DRIVING: f64 = 3.0;

/// The animals that the forecast is made for.
#[derive(Clone, Debug, Default)]
pub struct Nearby {
    dogs: Vec<Point>,
    inverse_fear: Vec<f64>,
    numbers: Vec<usize>,
    sheep: Vec<Point>,
    earlier: Vec<Point>,
    states: Vec<f64>,
    steps: Vec<Point>,
}

impl Nearby {
    /// Plays the sheep's rule without noise on the animals within sight. The others stay as they are.
    pub fn foresee(&mut self, field: &mut Field, own: usize) {
        self.gather(field, own);
        let Self { dogs, inverse_fear, numbers, sheep, earlier, states, steps } = self;
        let (model, geometry) = (&field.instance.model, &field.instance.geometry);
        if !sheep.is_empty() {
            let herd = Herd {
                dogs,
                inverse_fear,
                sheep,
                earlier,
                states: &[],
                barriers: Some(&field.instance.barriers),
                level: field.instance.level,
            };
            if field.tick > 0 && !states.is_empty() {
                model.update(herd, states);
                let size = states.len() / sheep.len();
                for (state, &number) in states.chunks(size).zip(&*numbers) {
                    field.states[number * size..][..size].copy_from_slice(state);
                }
            }
            model.drifts(Herd { states, ..herd }, steps);
            model.forecast(steps);
        }
        let is_exact = field.instance.bodies[field.crew.kind(own)].noise == 0.0;
        for ((&number, &at), &step) in numbers.iter().zip(&*sheep).zip(&*steps) {
            let step = match field.knowledge.habits.get(number) {
                Some(habit) if habit.is_buried => continue,
                Some(habit) => step + habit.drift,
                None => step,
            };
            field.next_sheep[number] = field.instance.sheep_move(at, step);
            if is_exact {
                continue;
            }
            let squares = dogs.iter().map(|&dog| (dog - at).dot(dog - at));
            let to_dog = squares.fold(f64::INFINITY, f64::min).sqrt();
            if to_dog < DRIVING * geometry.unit {
                // A step away from a dog magnifies the error across it, and not the one along it.
                let across = 1.0 + step.length() / to_dog.max(geometry.unit / 2.0);
                let variance = &mut field.knowledge.tracks[number].variance;
                *variance = *variance * (1.0 + across * across) / 2.0
                    + (DRIVEN_ERROR * model.speed()).powi(2);
                *variance = variance.min((DRIVING * geometry.unit).powi(2));
            }
        }
        let drift = field.instance.restlessness().max(CALM_ERROR * model.speed()).powi(2);
        // Dogs that see everything train without beliefs, and so with no doubt about a sheep in sight.
        let first_doubt = u32::from(field.instance.dogs_see_all());
        for track in
            field.knowledge.tracks.iter_mut().filter(|track| track.age >= Some(first_doubt))
        {
            track.variance += drift;
        }
    }

    fn gather(&mut self, field: &Field, dog: usize) {
        let (here, sight) = (field.dogs[dog], field.body(dog).sight);
        let mates = (0..field.dogs.len()).filter(|&it| field.crew.status[it] != Status::Unseen);
        refill(&mut self.dogs, mates.clone().map(|mate| field.dogs[mate]));
        refill(
            &mut self.inverse_fear,
            mates.filter_map(|mate| field.crew.inverse_fear.get(mate).copied()),
        );
        let is_near = |at: Point| (at - here).dot(at - here) <= sight * sight;
        let is_followed = |&sheep: &usize| {
            field.last_seen(sheep).is_some_and(|age| age == 0 || is_near(field.sheep[sheep]))
        };
        refill(&mut self.numbers, (0..field.sheep.len()).filter(is_followed));
        refill(&mut self.sheep, self.numbers.iter().map(|&sheep| field.sheep[sheep]));
        refill(&mut self.earlier, self.numbers.iter().map(|&sheep| field.earlier_sheep[sheep]));
        let size = field.states.len() / field.sheep.len();
        refill(
            &mut self.states,
            self.numbers.iter().flat_map(|&sheep| &field.states[sheep * size..][..size]).copied(),
        );
        self.steps.resize(self.numbers.len(), Point::ZERO);
    }
}

fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}
