//! Dogs that are other programs. The ill-behaved ones are shell scripts, so these run on Unix only.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::Desk;
use crate::runs::wait_until;

const SHEEPDOG: &str = env!("CARGO_BIN_EXE_sheepdog");
const GREETS: &str = r#"echo $$ >>pids; read start; echo '{"protocol":1}'"#;

impl Desk {
    fn eval(&self, dogs: &[&str], options: &str) -> Command {
        let mut command = self.command(&format!("eval --no-baselines --csv results.csv {options}"));
        command.args(dogs);
        command
    }

    /// Each dog's figures in the first configuration.
    fn figures(&self, dogs: &[&str], options: &str) -> Vec<Value> {
        let output = self.eval(dogs, options).arg("--json").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let all: Value = serde_json::from_slice(&output.stdout).unwrap();
        all["configurations"][0]["methods"].as_array().unwrap().clone()
    }

    /// The figures of a script, whose processes must all be gone afterwards.
    fn script(&self, script: &str, options: &str) -> Value {
        self.write("my dog.sh", script);
        let options = format!("--sheep 2 --trials 2 {options}");
        let figures = self.figures(&["exec:sh 'my dog.sh'", "snowball"], &options);
        self.assert_none_left();
        figures[0].clone()
    }

    fn assert_none_left(&self) {
        let pids = self.text("pids").split_whitespace().collect::<Vec<_>>().join(",");
        wait_until("the end of all processes", 30, || {
            let states = Command::new("ps").args(["-o", "stat=", "-p", &pids]).output().unwrap();
            // A killed orphan stays a zombie until the system reaps it.
            String::from_utf8(states.stdout)
                .unwrap()
                .split_whitespace()
                .all(|state| state.starts_with('Z'))
        });
        fs::remove_file(self.path("pids")).unwrap();
    }

    /// Checks that the two dogs of the last evaluation did alike in every trial.
    fn assert_same_rows(&self) {
        let text = self.text("results.csv");
        let rows: Vec<Vec<_>> =
            text.lines().skip(1).map(|row| row.split(',').skip(2).collect()).collect();
        // A search's network comes last, as a third dog.
        let trials =
            text.lines().filter(|row| row.contains(",exec:") || row.contains(",java:")).count();
        let (first, second) = (&rows[..trials], &rows[trials..2 * trials]);
        assert!(first == second && first[0][0] == "true", "{text}");
    }
}

/// A dog that runs `each_tick`, which must reply to the tick `$tick`.
fn looping(each_tick: &str) -> String {
    format!("{GREETS}; tick=0; while read view; do {each_tick}; tick=$((tick + 1)); done")
}

/// Runs along y = 50 at 1 m a tick, if every move is made.
const RUNS: &str = r#"echo "$view" >>views; echo "{\"tick\":$tick,\"move\":[$((tick + 1)),50]}""#;

#[test]
fn our_dogs_play_alike_from_outside() {
    let desk = Desk::new();
    for (dog, options) in [
        ("champion", "--dogs 1 --sheep 12"),
        ("champion", "--dogs 3 --sheep 40 --black 9"),
        ("champion", "--dogs 19 --sheep 60"),
        ("search:6:champion", "--dogs 3 --sheep 12 --black 5"),
        ("search:4:champion-strombom", "--dogs 1 --sheep 10 --world strombom"),
        ("planner", "--dogs 3 --sheep 20"),
        ("swarm", "--dogs 3 --sheep 20 --black 4"),
        ("champion-strombom", "--dogs 1 --sheep 20 --world strombom"),
        ("champion-farm", "--dogs 4 --sheep 12 --world farm --set world.dogs.failure=0.004"),
        ("champion-evacuation", "--dogs 3 --sheep 25 --world evacuation"),
        ("rescuer", "--dogs 3 --sheep 25 --world evacuation"),
        ("patrol", "--dogs 3 --sheep 3 --world lama --set world.dogs.sight=30"),
        ("planner", "--dogs 3 --sheep 9 --set world.dogs.failure=0.01"),
        ("lama2024", "--dogs 3 --sheep 4 --world lama"),
        (
            "champion-flock",
            "--dogs 2 --sheep 9 --world flock --set world.field.scattered_obstacles.count=4",
        ),
    ] {
        desk.figures(
            &[dog, &format!("exec:'{SHEEPDOG}' play {dog}")],
            &format!("{options} --trials 2"),
        );
        desk.assert_same_rows();
    }
}

#[test]
fn an_outside_dog_asks_for_a_kind_and_is_told_only_what_it_sees() {
    let desk = Desk::new();
    let script = r#"echo $$ >>pids; read start; echo "$start" >start; echo '{"protocol":2,"kind":"lookout"}'
        read view; echo "$view" >view; echo '{"tick":0,"move":null}'"#;
    let figures = desk.script(script, "--dogs 3 --max-ticks 1 --threads 1 --world farm --set world.dogs.sight=1 --set world.dogs.kinds.2.sight=1");
    // In each of two trials: three moves that are null, and two requests for a kind that is used up.
    assert_eq!(figures["illegal_moves"], 10);
    let [start, view] = ["start", "view"].map(|file| desk.text(file).parse::<Value>().unwrap());
    assert_eq!(start["world"]["dogs"]["kinds"][2]["most"], 1);
    assert_eq!(view["kinds"], serde_json::json!(["lookout", "standard", "standard"]));
    assert_eq!(view["sheep"], serde_json::json!([null, null]));
}

#[test]
fn a_malformed_request_is_a_foul_and_a_sound_one_is_heard() {
    let desk = Desk::new();
    let fouls = |say: &str| {
        let script = format!(
            r#"echo $$ >>pids; read start; echo '{{"protocol":2}}'
            for tick in 0 1; do read view; echo "$view" >view; echo '{{"tick":'$tick',"move":[2,50],"say":{say}}}'; done"#
        );
        let figures = desk.script(&script, "--dogs 1 --max-ticks 2 --threads 1 --world evacuation");
        ["unreadable_replies", "illegal_moves"].map(|kind| figures[kind].as_u64().unwrap())
    };
    let sound = r#""(request :sender (agent :id 1) :receiver (agent :id 3) :content (do :subject (agent :id 3) :action (move) :destination (refuge :id 1)))""#;
    assert_eq!(fouls(sound), [0, 0]);
    assert!(desk.text("view").contains(&format!("\"heard\":[{sound}]")));
    let [no_sheep, forged, nowhere] =
        [(":id 3", ":id 4"), ("agent :id 1", "agent :id 2"), ("refuge :id 1", "building :id 99")]
            .map(|(old, new)| sound.replace(old, new));
    for bad in [&no_sheep, &forged, &nowhere, r#""(request""#, "7"] {
        assert_eq!(fouls(bad), [4, 0], "{bad}");
    }
}

#[test]
fn a_slow_dog_is_waited_for_and_under_a_budget_moves_a_tick_late() {
    let (desk, options) = (Desk::new(), "--dogs 1 --max-ticks 3 --threads 1");
    let last_x = || {
        let view: Value = serde_json::from_str(desk.text("views").lines().last().unwrap()).unwrap();
        view["dogs"][0][0].as_f64().unwrap()
    };
    let slow = looping(&format!("sleep 0.05; {RUNS}"));
    assert_eq!((&desk.script(&slow, options)["late_moves"], last_x()), (&0.into(), 2.0));
    let late = desk.script(&slow, &format!("{options} --think-ms 20"));
    assert_eq!((&late["late_moves"], last_x()), (&6.into(), 1.0));
    assert_eq!(desk.script(&slow, &format!("{options} --think-ms 9000"))["late_moves"], 0);
    assert!(
        desk.run("eval fetch --no-baselines --trials 1 --think-ms 20")
            .contains("depend on the machine")
    );
}

#[test]
fn rubbish_and_illegal_moves_are_counted_apart_and_play_goes_on() {
    let (desk, options) = (Desk::new(), "--dogs 1 --max-ticks 5");
    let fouls = |script: &str| {
        let figures = desk.script(script, options);
        assert_eq!(figures["forfeits"], serde_json::json!([]));
        ["unreadable_replies", "illegal_moves"].map(|kind| figures[kind].as_u64().unwrap())
    };
    assert_eq!(fouls(&looping(r"printf 'woof \377\n'")), [10, 0]);
    assert_eq!(fouls(&looping(r#"echo "{\"tick\":$tick,\"move\":[70,70]}""#)), [0, 10]);
    // One stray line costs one tick, and the reply that it displaced is passed over.
    assert_eq!(fouls(&looping(&format!("[ $tick = 0 ] && echo woof; {RUNS}"))), [2, 0]);
}

#[test]
fn a_dog_that_crashes_hangs_or_floods_forfeits_and_leaves_no_process() {
    let desk = Desk::new();
    for (deed, cause) in [
        ("exit 3", "crashed or ended (exit status: 3) on tick 0"),
        ("sleep 600 & echo $! >>pids; wait", "hung"),
        ("yes", "flooded"),
        ("cat /dev/zero", "flooded"),
        ("yes my last words >&2", "hung"),
    ] {
        let script = format!("{GREETS}; echo my last words >&2; {deed}");
        let patience = if cause == "hung" { 1 } else { 30 };
        let figures = desk.script(&script, &format!("--dogs 2 --hang-seconds {patience}"));
        let reason = figures["forfeits"][1]["reason"].as_str().unwrap();
        assert!(reason.contains(cause) && reason.contains("my last words"), "{deed}: {reason}");
        assert_eq!(figures["ticks"]["value"], 10_000.0);
    }
    let silent = desk.script("echo $$ >>pids; exec sleep 600", "--dogs 1 --hang-seconds 1");
    assert!(silent["forfeits"][0]["reason"].as_str().unwrap().contains("at the start"));
    let merged =
        desk.run("eval snowball --no-baselines --dogs 1 --sheep 2 --trials 2 --merge results.csv");
    assert!(merged.contains("forfeited basic-d1-s2/00: dog 1 hung"), "{merged}");
}

#[test]
fn a_signal_leaves_no_process() {
    let desk = Desk::new();
    desk.write("dog.sh", "sleep 600 & echo $$ $! >new; mv new pids; wait");
    let mut eval =
        desk.eval(&["exec:sh dog.sh"], "--dogs 1 --sheep 1 --trials 1 --hang-seconds 600");
    let mut eval = eval.stdout(Stdio::null()).spawn().unwrap();
    wait_until("pids", 30, || desk.path("pids").exists());
    assert!(Command::new("kill").arg(eval.id().to_string()).status().unwrap().success());
    assert_eq!(eval.wait().unwrap().code(), Some(130));
    desk.assert_none_left();
}

#[test]
fn a_tournament_briefs_outside_dogs_on_the_results_so_far() {
    let desk = Desk::new();
    desk.write("dog.sh", r#"read -r start; printf '%s\n' "$start" >start.json"#);
    desk.write("league", "(Tournament t (Layouts 1 basic-d1-s1) (Round 1 (Group A (NTeams 3))))");
    let output =
        desk.command("tournament league fetch tree").arg("rex=exec:sh dog.sh").output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("rex forfeited basic-d1-s1/00"));
    let start: Value = serde_json::from_str(&desk.text("start.json")).unwrap();
    assert_eq!(start["tournament"]["opponent"], "fetch");
    assert!(
        start["tournament"]["file"]
            .as_str()
            .unwrap()
            .contains("(Result 1 0) (Fouls (Forfeits 0 1))")
    );
}

#[test]
fn a_dog_that_cannot_start_is_an_error() {
    let desk = Desk::new();
    desk.refuses("eval exec:./nowhere --no-baselines", "cannot start \"./nowhere\"");
    desk.refuses("eval exec:'open", "quote that is not closed");
    desk.refuses("eval java:nowhere", "there is no nowhere/Player.java");
}

#[test]
#[ignore = "needs Python"]
fn the_example_dog_herds_without_a_foul() {
    let desk = Desk::new();
    desk.fetch("examples/dog.py", "dog.py");
    for options in ["--dogs 1 --sheep 5", "--dogs 3 --sheep 20 --black 5"] {
        let figures = &desk.figures(&["exec:python3 dog.py"], &format!("{options} --trials 3"))[0];
        assert_eq!((&figures["finish_rate"], &figures["illegal_moves"]), (&1.0.into(), &0.into()));
    }
}

#[test]
#[ignore = "needs a JDK"]
fn java_players_run_through_the_adapter_whatever_they_print_or_throw() {
    let desk = Desk::new();
    desk.run("export champion --format java --out sheepdog/rex");
    let exported =
        &desk.figures(&["java:sheepdog/rex"], "--dogs 2 --sheep 20 --black 6 --trials 1")[0];
    assert_eq!((&exported["finish_rate"], &exported["illegal_moves"]), (&1.0.into(), &0.into()));

    fs::create_dir(desk.path("handed in")).unwrap();
    let source = b"/* caf\xe9 */ package sheepdog.g1;\r\nimport sheepdog.sim.Point;\r\n
        public class Player extends sheepdog.sim.Player {
            int tick;
            public void init(int black, boolean mode) { System.out.print(\"hello\"); }
            public Point move(Point[] dogs, Point[] sheep) {
                System.out.println(\"{}\");
                if (tick++ % 2 == 0) throw new IllegalStateException();
                return new Point(dogs[id - 1]);
            }
        }";
    desk.write("handed in/Player.java", source);
    let noisy =
        &desk.figures(&["java:handed in"], "--dogs 2 --sheep 3 --trials 1 --max-ticks 6")[0];
    assert_eq!((&noisy["illegal_moves"], &noisy["unreadable_replies"]), (&6.into(), &0.into()));
}

#[test]
fn the_first_unreadable_reply_is_quoted_once_with_the_mend() {
    let desk = Desk::new();
    desk.write("dog.sh", looping(&format!("echo thinking hard; {RUNS}")));
    let options = "--dogs 2 --sheep 1 --trials 3 --max-ticks 4";
    let said = desk.eval(&["exec:sh dog.sh"], options).output().unwrap().stderr;
    let said = String::from_utf8(said).unwrap();
    assert_eq!(said.matches("`thinking hard`").count(), 1, "{said}");
    assert!(said.contains("to standard error"), "{said}");
}

#[test]
#[ignore = "needs Python"]
fn the_example_dog_plays_in_every_preset() {
    let desk = Desk::new();
    desk.fetch("examples/dog.py", "dog.py");
    for (world, _) in sheepdog_env::World::presets() {
        let words = format!(
            "eval --no-baselines --world {world} --dogs 2 --sheep 3 --trials 2 --max-ticks 3000 --json"
        );
        let output = desk.command(&words).arg("exec:python3 dog.py").output().unwrap();
        let results: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let dog = &results["configurations"][0]["methods"][0];
        assert_eq!(dog["forfeits"], serde_json::json!([]), "{world}");
        assert!(
            dog["finish_rate"] == 1.0 || !["trials", "lama"].contains(&world),
            "{world}: {dog}"
        );
    }
}
