//! Noticing that a game has stopped getting anywhere, so that a dog can try something else.

/// Enough to run across the whole field.
const PATIENCE: u32 = 60;
/// The least fall in the work left that counts as progress, in units.
const PROGRESS: f32 = 0.5;

/// The game is deterministic, so a dog that always takes its likeliest action can circle for ever.
/// This depends on the sheep alone, as one dog believes them to be.
#[derive(Clone, Debug, Default)]
pub struct Stall {
    least_work: Option<f32>,
    least_missing: usize,
    ticks_since: u32,
}

impl Stall {
    /// Looks at one more decision, and says whether the `work` left has long been at no new low. So many sheep are `missing`.
    pub fn update(&mut self, work: f32, missing: usize) -> bool {
        // Sheep that leave the goal again are a new task.
        if work == 0.0 && missing == 0 {
            *self = Self::default();
            return false;
        }
        // Finding sheep adds to the work that a dog knows of, and is progress too.
        let has_found = missing < self.least_missing;
        if has_found || self.least_work.is_none_or(|least| work < least - PROGRESS) {
            let least_missing =
                if has_found || self.least_work.is_none() { missing } else { self.least_missing };
            *self = Self { least_work: Some(work), least_missing, ticks_since: 0 };
        }
        self.ticks_since = self.ticks_since.saturating_add(1);
        self.ticks_since > PATIENCE
    }
}
