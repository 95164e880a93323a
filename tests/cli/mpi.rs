//! Training under Open MPI's `mpirun`, on this machine.

use std::process::{Command, Stdio};

use crate::Desk;
use crate::runs::wait_for;

const TRAIN: &str = "train --set ppo.shards=3 --no-comparison --threads 1";

/// Each of `folders` is one rank's working folder.
fn mpirun(desk: &Desk, folders: &[&str], words: &str) -> Command {
    let mut command = Command::new("mpirun");
    command.current_dir(desk.path("")).args(["--allow-run-as-root", "--oversubscribe"]);
    // All is on one machine, so the ranks talk through shared memory.
    command.args(["--mca", "pml", "ob1", "--mca", "btl", "self,vader"]);
    for (rank, folder) in folders.iter().enumerate() {
        std::fs::create_dir_all(desk.path(folder)).unwrap();
        command.args((rank > 0).then_some(":")).args(["-n", "1", "-wdir"]).arg(desk.path(folder));
        command.arg(env!("CARGO_BIN_EXE_sheepdog")).args(words.split_whitespace());
    }
    command
}

fn assert_same_dogs(desk: &Desk, first: &str, second: &str) {
    for dog in ["best.safetensors", "latest.safetensors"] {
        assert!(desk.bytes(&format!("{first}/{dog}")) == desk.bytes(&format!("{second}/{dog}")));
    }
}

#[test]
fn ranks_train_the_same_dog_as_one_process_and_need_no_shared_disk() {
    let (desk, train) = (Desk::new(), format!("{TRAIN} --config tiny.toml"));
    desk.run(&format!("{train} --out alone"));
    for folders in [&[".", "far"][..], &[".", "far", "far"]] {
        let output =
            mpirun(&desk, folders, &format!("{train} --out shared --force")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(String::from_utf8(output.stdout).unwrap().matches("Trained for").count(), 1);
        assert_same_dogs(&desk, "alone", "shared");
        assert_eq!(std::fs::read_dir(desk.path("far")).unwrap().count(), 0);
    }
    let output = mpirun(&desk, &["."; 4], &train).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        !output.status.success() && message.contains("4 ranks cannot share 3 shards"),
        "{message}"
    );
}

#[test]
fn killing_a_rank_ends_the_job_and_any_number_of_ranks_resumes_it() {
    let (desk, train) = (Desk::new(), format!("{TRAIN} --config tiny.toml --steps 8e4"));
    desk.run(&format!("{train} --out alone"));
    for (victim, heirs) in [("-n", &[][..]), ("-o", &["."; 3])] {
        let run = format!("run{victim}");
        let mut job = mpirun(&desk, &["."; 2], &format!("{train} --out {run}"));
        let mut job = job.stderr(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
        wait_for(&desk, &format!("{run}/checkpoints"));
        // The newest or the oldest of the launcher's children.
        let mut kill = Command::new("pkill");
        assert!(
            kill.args(["-KILL", victim, "-P", &job.id().to_string()]).status().unwrap().success()
        );
        assert!(!job.wait().unwrap().success());

        let resume = format!("{TRAIN} --resume --out {run}");
        let mut resume =
            if heirs.is_empty() { desk.command(&resume) } else { mpirun(&desk, heirs, &resume) };
        assert!(resume.output().unwrap().status.success());
        assert_same_dogs(&desk, "alone", &run);
    }
}
