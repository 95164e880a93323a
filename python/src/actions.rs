//! Observations by name, and actions as rows of numbers. Python has checked their shape and range.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use numpy::ndarray::ArrayView1;
use pyo3::prelude::*;
use sheepdog_env::{
    Action, ActionKind, Field, MAX_CANDIDATES, Observation, RowShape, Scale, World, observation_for,
};

use crate::runtime::python_error;

pub fn observation(name: &str, world: &World) -> Result<Arc<dyn Observation>> {
    observation_for(name, world.typical().has_minds).with_context(|| {
        format!(
            "there is no observation {name:?}; use one of {}",
            sheepdog_env::built_in_observations()
        )
    })
}

#[pyfunction]
pub fn row_names(
    name: &str,
    world: &crate::world::World,
    with_state: bool,
) -> PyResult<Vec<String>> {
    let observation = observation(name, &world.0).map_err(python_error)?;
    Ok(RowShape::new(&*observation, with_state).names(&*observation))
}

#[pyfunction]
pub fn spot_choices(name: &str, world: &crate::world::World) -> PyResult<(usize, usize, usize)> {
    let requests = observation(name, &world.0).map_err(python_error)?.extras().requests;
    Ok((MAX_CANDIDATES, Action::ANGLES.len(), Action::distance_count(requests)))
}

/// The scale of the arguments `unit` and `action_repeat`.
pub fn scale(world: &World, (unit, repeat): (f64, u32)) -> Result<Scale> {
    let scale = Scale::new(world, unit, repeat);
    let is_near = unit >= 0.0 && (1e-3..=1e3).contains(&scale.unit_factor);
    ensure!(is_near, "unit must be within 1,000 times the world's own, not {unit}");
    ensure!(repeat <= 1_000, "action_repeat must be at most 1,000, not {repeat}");
    Ok(scale)
}

/// The units that a dog can run in one step.
pub fn stride(field: &Field, dog: usize, scale: Scale) -> f32 {
    (field.speed(dog) * f64::from(scale.repeat(field)) / scale.unit_in(field.instance())) as f32
}

/// Three columns are a spot or a velocity; two are a raw move, as parts of the dog's stride.
pub fn from_row(row: ArrayView1<'_, f32>, is_velocity: bool, stride: f32) -> Action {
    match row.len() {
        3 => Action::chosen(
            if is_velocity { ActionKind::Velocity } else { ActionKind::Spot },
            [0, 1, 2].map(|at| row[at] as u8),
        ),
        _ => Action::Move { dx: row[0] * stride, dy: row[1] * stride },
    }
}

pub fn to_row(action: Action, stride: f32) -> Vec<f32> {
    match action {
        Action::Spot { .. } | Action::Velocity { .. } => {
            action.choices().into_iter().flatten().map(f32::from).collect()
        }
        Action::Move { dx, dy } => {
            let longest = stride.max(dx.abs()).max(dy.abs());
            vec![dx / longest, dy / longest]
        }
    }
}
