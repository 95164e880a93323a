//! Keeping a run folder to one trainer, since two would overwrite each other's state.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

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
        // Some cluster file systems have no locks, and there the token alone stops the earlier trainer.
        let is_taken = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        ensure!(
            !is_taken,
            "another trainer is using {}; stop it, or choose another folder",
            folder.display()
        );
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
