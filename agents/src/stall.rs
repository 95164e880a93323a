//! Noticing that a game has stopped getting anywhere.

use sheepdog_env::Scene;

/// Enough to run across the whole field.
const PATIENCE: u32 = 60;
/// The least fall in the work left that counts as progress, in metres.
const PROGRESS: f32 = 0.5;

/// The game is deterministic, so a dog that always takes its likeliest action can circle for ever.
/// This depends on the sheep alone, and so every dog works out the same.
#[derive(Default)]
pub struct Stall {
    least_work: Option<f32>,
    ticks_since: u32,
}

impl Stall {
    /// Looks at one more tick, and says whether the work left has long been at no new low.
    pub fn update(&mut self, scene: &Scene) -> bool {
        let work = scene.work().tree + scene.strays().len() as f32;
        if self.least_work.is_none_or(|least| work < least - PROGRESS) {
            *self = Self { least_work: Some(work), ticks_since: 0 };
        }
        self.ticks_since = self.ticks_since.saturating_add(1);
        self.ticks_since > PATIENCE
    }
}
