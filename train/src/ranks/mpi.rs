//! The one collective that training needs: everybody gets everybody's items.

use std::mem::ManuallyDrop;

use anyhow::{Context, Result, ensure};
use mpi::Threading;
use mpi::datatype::PartitionMut;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Equivalence};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Ranks;

pub fn join<T>(work: impl FnOnce(Ranks) -> Result<T>) -> Result<T> {
    // Exchanges come from rayon's threads, one at a time.
    let (universe, threading) = mpi::initialize_with_threading(Threading::Serialized)
        .context("MPI can be started only once in a process")?;
    // Leaving MPI in good order waits for all ranks. One that fails must just exit, so that the
    // launcher ends the job.
    let universe = ManuallyDrop::new(universe);
    ensure!(threading >= Threading::Serialized, "this MPI has no thread support; use Open MPI");
    let world = universe.world();
    let ranks = Ranks { rank: world.rank() as usize, count: world.size() as usize };
    let programs = ranks.gather(vec![crate::PROGRAM.to_owned()])?;
    ensure!(
        programs.iter().all(|program| program == crate::PROGRAM),
        "the ranks run different versions of sheepdog; install the same on every machine"
    );
    let done = work(ranks)?;
    drop(ManuallyDrop::into_inner(universe));
    Ok(done)
}

pub fn gather<T: Serialize + DeserializeOwned>(own: &[T]) -> Result<Vec<T>> {
    let (all, starts) = joined(&postcard::to_stdvec(own)?)?;
    let mut items = Vec::new();
    for start in starts {
        items.extend(postcard::from_bytes::<Vec<T>>(&all[start as usize..])?);
    }
    Ok(items)
}

pub fn gather_floats(own: &[Vec<f32>]) -> Result<Vec<Vec<f32>>> {
    let lengths = gather(&Vec::from_iter(own.iter().map(Vec::len)))?;
    let mut rest = &joined(&own.concat())?.0[..];
    Ok(lengths
        .into_iter()
        .map(|length| rest.split_off(..length).unwrap_or_default().to_vec())
        .collect())
}

/// Every rank's numbers end to end, and where each rank's start.
fn joined<T: Equivalence + Clone + Default>(own: &[T]) -> Result<(Vec<T>, Vec<i32>)> {
    let world = SimpleCommunicator::world();
    let mut lengths = vec![0_u64; world.size() as usize];
    world.all_gather_into(&(own.len() as u64), &mut lengths[..]);
    let total = i32::try_from(lengths.iter().sum::<u64>()).ok().context(
        "the ranks have more than MPI's 2 GB to exchange; lower `env.rows` or `ppo.shards`",
    )?;

    let lengths: Vec<_> = lengths.into_iter().map(|length| length as i32).collect();
    let next_start = |end: &mut i32, length: &i32| Some(std::mem::replace(end, *end + length));
    let starts: Vec<_> = lengths.iter().scan(0, next_start).collect();
    let mut all = vec![T::default(); total as usize];
    world.all_gather_varcount_into(
        own,
        &mut PartitionMut::new(&mut all[..], &lengths[..], &starts[..]),
    );
    Ok((all, starts))
}
