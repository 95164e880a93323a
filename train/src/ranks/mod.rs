//! The processes that share one run. All run the same loop, each on its own part of the shards.

#[cfg(feature = "mpi")]
mod mpi;

use std::ops::Range;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What Open MPI's and MPICH's launchers and Slurm's `srun` set to the number of processes.
const SIZE_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];
/// The user's word that this process trains by itself. No launcher overwrites it.
const ALONE_VARIABLE: &str = "SHEEPDOG_ALONE";
const RANK_VARIABLES: [&str; 3] = ["PMIX_RANK", "PMI_RANK", "SLURM_PROCID"];

/// This process among those of a job. Every rank must make the same exchanges in the same order.
#[derive(Clone, Copy, Debug)]
pub struct Ranks {
    rank: usize,
    count: usize,
}

impl Ranks {
    /// The only process.
    pub const ALONE: Self = Self { rank: 0, count: 1 };

    /// Calls `work` as one rank of the MPI job that started this process, or else alone.
    pub fn join<T>(work: impl FnOnce(Self) -> Result<T>) -> Result<T> {
        let Some(launched) = launched(|name| std::env::var(name).ok()) else {
            return work(Self::ALONE);
        };
        #[cfg(feature = "mpi")]
        if launched > 1 || std::env::var_os("PMIX_RANK").is_some() {
            return mpi::join(|ranks| ranks.check_all_joined(launched).and_then(|()| work(ranks)));
        }
        Self::ALONE.check_all_joined(launched)?;
        work(Self::ALONE)
    }

    /// Processes that do not know of each other would each train the same dog.
    fn check_all_joined(self, launched: usize) -> Result<()> {
        let cause = match cfg!(feature = "mpi") {
            true => {
                "MPI does not connect them; use `srun --mpi=pmix`, or the mpirun that it was built with"
            }
            false => {
                "this sheepdog was built without MPI; build it with \
                `cargo install --locked --path . --features mpi`, or start one process"
            }
        };
        anyhow::ensure!(
            self.count >= launched,
            "{launched} processes were launched, but {cause} \
             (for separate runs under srun, set {ALONE_VARIABLE}=1)"
        );
        Ok(())
    }

    /// Whether this is rank 0, which alone reads and writes files.
    pub fn leads(self) -> bool {
        self.rank == 0
    }

    pub(crate) fn count(self) -> usize {
        self.count
    }

    /// This rank's part of `items` things. The parts follow one another in the order of the ranks.
    pub(crate) fn part(self, items: usize) -> Range<usize> {
        items * self.rank / self.count..items * (self.rank + 1) / self.count
    }

    /// Every rank's items, in the order of the ranks.
    pub(crate) fn gather<T: Serialize + DeserializeOwned>(self, own: Vec<T>) -> Result<Vec<T>> {
        #[cfg(feature = "mpi")]
        if self.count > 1 {
            return mpi::gather(&own);
        }
        Ok(own)
    }

    /// The same for long vectors, which are sent as they lie in memory.
    pub(crate) fn gather_floats(self, own: Vec<Vec<f32>>) -> Result<Vec<Vec<f32>>> {
        #[cfg(feature = "mpi")]
        if self.count > 1 {
            return mpi::gather_floats(&own);
        }
        Ok(own)
    }

    /// What rank 0 makes.
    pub(crate) fn of_leader<T: Serialize + DeserializeOwned>(
        self,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let own = self.leads().then(make).transpose()?;
        self.gather(Vec::from_iter(own))?.pop().context("rank 0 sent nothing")
    }

    /// Whether it holds on any rank.
    pub(crate) fn any(self, holds: bool) -> Result<bool> {
        Ok(self.gather(vec![holds])?.contains(&true))
    }
}

/// How many processes a launcher started, as far as its variables tell, unless this one is to keep to itself.
fn launched(variable: impl Fn(&str) -> Option<String>) -> Option<usize> {
    let number = |name: &str| variable(name)?.parse::<usize>().ok();
    // A batch script has SLURM_NTASKS too, but no step.
    let of_step = || number("SLURM_STEP_ID").and(number("SLURM_NTASKS"));
    let by_rank = || RANK_VARIABLES.into_iter().find_map(number).map(|rank| rank.saturating_add(1));
    let count = SIZE_VARIABLES.into_iter().find_map(number).or_else(of_step).or_else(by_rank);
    (number(ALONE_VARIABLE) != Some(1)).then_some(count.unwrap_or(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launched_with(variables: &[(&str, &str)]) -> usize {
        launched(|name| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned()))
            .unwrap_or(0)
    }

    #[test]
    fn a_process_that_is_told_to_keep_to_itself_does_whatever_srun_sets() {
        let of_srun = [("PMI_SIZE", "4"), ("SLURM_STEP_NUM_TASKS", "4"), ("PMIX_RANK", "2")];
        assert_eq!(launched_with(&of_srun), 4);
        assert_eq!(launched_with(&[&of_srun[..], &[("SHEEPDOG_ALONE", "1")]].concat()), 0);
    }

    #[test]
    fn srun_counts_as_a_launcher_and_a_batch_script_does_not() {
        assert_eq!(launched_with(&[("SLURM_STEP_NUM_TASKS", "4"), ("SLURM_PROCID", "0")]), 4);
        assert_eq!(launched_with(&[("SLURM_NTASKS", "4"), ("SLURM_STEP_ID", "0")]), 4);
        assert_eq!(launched_with(&[("SLURM_NTASKS", "4"), ("SLURM_PROCID", "0")]), 1);
        assert_eq!(launched_with(&[("PMIX_RANK", "2")]), 3);
    }

    #[test]
    fn a_world_smaller_than_the_launch_is_refused() {
        assert!(Ranks::ALONE.check_all_joined(4).is_err());
        assert!(Ranks { rank: 1, count: 4 }.check_all_joined(4).is_ok());
    }
}
