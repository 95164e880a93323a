//! A view of the whole field at one fixed size, for centralised critics.

use crate::game::field::Field;
use crate::geometry::point::Point;
use crate::world::configuration::Task;

const CELLS_PER_SIDE: usize = 6;
const CELLS: usize = CELLS_PER_SIDE * CELLS_PER_SIDE;
const SUMMARY: usize = 4;

/// The numbers in a [`global_state`].
pub const STATE_SIZE: usize = SUMMARY + 3 * CELLS;

/// The whole field, the same for every dog.
///
/// It starts with the task (1 if advanced), ln(dogs) / 3, ln(1 + strays) / 3 and the farthest
/// stray's distance to the gate / 50. Three 6 by 6 maps follow, row by row from y = 0: strays, other
/// sheep and dogs. A cell with n animals holds 2n / (n + 3).
pub fn global_state(field: &Field) -> [f32; STATE_SIZE] {
    let mut maps = [[0.0_f32; CELLS]; 3];
    let [strays, others, dogs] = &mut maps;
    let cell = |position| cell(field.geometry().bounds, position);
    let mut farthest = 0.0_f64;
    for (sheep, &position) in field.next_sheep().iter().enumerate() {
        if field.is_stray(sheep, position) {
            strays[cell(position)] += 1.0;
            farthest = farthest.max(field.leg(sheep, position).length(position) / field.unit());
        } else {
            others[cell(position)] += 1.0;
        }
    }
    for &position in field.dogs() {
        dogs[cell(position)] += 1.0;
    }

    let mut state = [0.0; STATE_SIZE];
    state[..SUMMARY].copy_from_slice(&[
        f32::from(u8::from(field.task() != Task::Basic)),
        (field.dogs().len() as f32).ln() / 3.0,
        strays.iter().sum::<f32>().ln_1p() / 3.0,
        farthest as f32 / 50.0,
    ]);
    for (out, count) in state[SUMMARY..].iter_mut().zip(maps.as_flattened()) {
        *out = 2.0 * count / (count + 3.0);
    }
    state
}

pub fn names() -> impl Iterator<Item = String> {
    let of_map = |map| {
        (0..CELLS)
            .map(move |cell| format!("{map}.{}.{}", cell / CELLS_PER_SIDE, cell % CELLS_PER_SIDE))
    };
    let summary: [_; SUMMARY] = ["advanced", "team_size", "stray_count", "farthest"];
    summary
        .map(String::from)
        .into_iter()
        .chain(["strays", "others", "dogs"].into_iter().flat_map(of_map))
}

fn cell([least, most]: [Point; 2], position: Point) -> usize {
    let (at, size) = (position - least, most - least);
    let index = |part: f64| ((part * CELLS_PER_SIDE as f64) as usize).min(CELLS_PER_SIDE - 1);
    index(at.y / size.y) * CELLS_PER_SIDE + index(at.x / size.x)
}
