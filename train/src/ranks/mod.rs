//! The processes that share one run. All run the same loop, each on its own part of the shards.

#[cfg(feature = "mpi")]
mod mpi;

use std::ops::Range;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What Open MPI's and MPICH's launchers set to the number of processes.
const SIZE_VARIABLES: [&str; 2] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"];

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
        let size = SIZE_VARIABLES.iter().find_map(|name| std::env::var(name).ok());
        let has_company = size.is_some_and(|size| size != "1");
        // Slurm's `srun --mpi=pmix` gives no size.
        #[cfg(feature = "mpi")]
        if has_company || std::env::var_os("PMIX_RANK").is_some() {
            return mpi::join(work);
        }
        anyhow::ensure!(
            !has_company,
            "this sheepdog was built without MPI; build it with \
             `cargo install --locked --path . --features mpi`, or run it without mpirun"
        );
        work(Self::ALONE)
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
