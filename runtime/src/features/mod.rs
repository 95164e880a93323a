//! The observation `v5`: numbers for a dog, and for each of its candidates. One that does not apply is 0.
//!
//! Dog files depend on every one of them, so once released they never change.

mod dog;
mod minds;
pub mod numbers;
mod sheep;

use self::numbers::Named;
use crate::candidates::{Candidate, Outlook};
use crate::survey::around::Around;

/// The names of a dog's numbers and of a candidate's. Only sheep `with_minds` add to them.
pub fn names(with_minds: bool) -> [Vec<String>; 2] {
    let [dog, sheep] = if with_minds { minds::names() } else { Default::default() };
    [[dog::names(), dog].concat(), [sheep::names(), sheep].concat()]
}

/// How many there are of each.
pub const fn sizes(with_minds: bool) -> [usize; 2] {
    let more = if with_minds { minds::SIZES } else { [0; 2] };
    [dog::SIZE + more[0], sheep::SIZE + more[1]]
}

fn names_of<T: Named>(prefix: &str) -> Vec<String> {
    let mut names = Vec::new();
    T::add_names(prefix, &mut names);
    names
}

impl Outlook<'_> {
    /// Writes the dog's numbers into `row`, and then a 1 and its numbers for each candidate. Returns how many slots it filled,
    /// which is at least one.
    pub(crate) fn describe(
        self,
        candidates: &[Candidate],
        with_minds: bool,
        row: &mut [f32],
    ) -> usize {
        let [of_dog, of_sheep] = sizes(with_minds);
        let (own, slots) = row.split_at_mut(of_dog);
        dog::describe(self, candidates.first(), &mut own[..dog::SIZE]);
        minds::describe_dog(self, &mut own[dog::SIZE..]);
        if candidates.is_empty() {
            slots[..=of_sheep].fill(0.0);
            slots[0] = 1.0;
            return 1;
        }
        let around = Around::of(self.survey, self.dog, candidates);
        for (slot, (candidate, out)) in
            candidates.iter().zip(slots.chunks_exact_mut(1 + of_sheep)).enumerate()
        {
            out[0] = 1.0;
            let (usual, more) = out[1..].split_at_mut(sheep::SIZE);
            sheep::describe(self, candidate, (&around, slot), usual);
            minds::describe_sheep(self, candidate, more);
        }
        candidates.len()
    }
}
