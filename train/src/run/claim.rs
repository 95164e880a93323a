//! Keeping a run folder to one trainer.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};

pub const LOCK: &str = ".sheepdog-lock";
pub const OWNER: &str = ".sheepdog-owner";

/// A lock keeps other trainers out. A token shows whether the folder is still the one that was locked.
pub struct Claim {
    folder: PathBuf,
    token: String,
    /// The system releases it however the process ends.
    _lock: File,
}

impl Claim {
    pub fn new(folder: &Path) -> Result<Self> {
        let unwritable =
            || format!("cannot write to the folder {}; choose another", folder.display());
        fs::create_dir_all(folder).with_context(unwritable)?;
        let lock = File::options().read(true).create(true).append(true).open(folder.join(LOCK));
        let lock = lock.with_context(unwritable)?;
        check_lock(folder, lock.try_lock())?;
        let token = format!("{} {:?}", std::process::id(), SystemTime::now());
        fs::write(folder.join(OWNER), &token).with_context(unwritable)?;
        Ok(Self { folder: folder.to_owned(), token, _lock: lock })
    }

    pub fn check(&self) -> Result<()> {
        ensure!(
            fs::read_to_string(self.folder.join(OWNER)).is_ok_and(|token| token == self.token),
            "{} was deleted, moved or taken by another trainer",
            self.folder.display()
        );
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.check().is_ok() {
            let _ = fs::remove_file(self.folder.join(OWNER));
        }
    }
}

fn check_lock(folder: &Path, locked: Result<(), TryLockError>) -> Result<()> {
    let folder = folder.display();
    match locked {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            bail!("another trainer is using {folder}; stop it, or choose another folder")
        }
        Err(TryLockError::Error(error)) => {
            log::warn!(
                "{folder} cannot be locked ({error}); a second trainer there would stop this one"
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_system_without_locks_is_used_and_a_locked_folder_is_not() {
        let unsupported = TryLockError::Error(std::io::ErrorKind::Unsupported.into());
        assert!(check_lock(Path::new("run"), Err(unsupported)).is_ok());
        assert!(check_lock(Path::new("run"), Err(TryLockError::WouldBlock)).is_err());
    }
}
