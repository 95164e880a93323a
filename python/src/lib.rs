//! `sheepdog._native`: the Rust library, for the Python classes to wrap.

mod actions;
mod dog;
mod evaluation;
mod fields;
mod game;
#[cfg(feature = "learned")]
mod learned;
mod outputs;
mod runtime;
mod team;
#[cfg(not(feature = "learned"))]
mod unlearned;
mod world;

use pyo3::prelude::*;
use sheepdog_env::{Action, MAX_CANDIDATES, STATE_SIZE};

// Burn allocates for every tensor, which is slow with the system's allocator.
#[cfg(feature = "learned")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<dog::Dog>()?;
    module.add_class::<evaluation::Compared>()?;
    module.add_class::<evaluation::Suite>()?;
    module.add_class::<evaluation::Replay>()?;
    module.add_class::<fields::Fields>()?;
    module.add_class::<game::Game>()?;
    module.add_class::<team::Teacher>()?;
    module.add_class::<team::Team>()?;
    module.add_class::<world::World>()?;
    module.add_function(wrap_pyfunction!(actions::row_names, module)?)?;
    module.add_function(wrap_pyfunction!(actions::spot_choices, module)?)?;
    module.add_function(wrap_pyfunction!(outputs::check_output, module)?)?;
    module.add_function(wrap_pyfunction!(evaluation::fit, module)?)?;
    module.add_function(wrap_pyfunction!(outputs::write_figures, module)?)?;
    module.add_function(wrap_pyfunction!(outputs::write_output, module)?)?;
    module.add_function(wrap_pyfunction!(fields::bytes_needed, module)?)?;
    module.add_function(wrap_pyfunction!(evaluation::write_results, module)?)?;
    #[cfg(feature = "learned")]
    {
        module.add_function(wrap_pyfunction!(learned::main, module)?)?;
        module.add_function(wrap_pyfunction!(learned::network, module)?)?;
        module.add_function(wrap_pyfunction!(learned::train, module)?)?;
    }
    module.add("HAS_LEARNING", cfg!(feature = "learned"))?;
    module.add("SPOT_CHOICES", (MAX_CANDIDATES, Action::ANGLES.len(), Action::DISTANCES.len()))?;
    module.add("STATE_SIZE", STATE_SIZE)
}
