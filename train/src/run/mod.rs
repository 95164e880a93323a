//! What a run keeps on disk, so that it can be stopped at any moment and carried on.

mod claim;
mod folder;
mod metrics;
mod state;
mod tensorboard;

pub use folder::{RunFolder, baseline_of_run, live_file, metrics_file};
pub use metrics::{Figures, Metrics};
pub use state::{Best, State, Status};
