//! Tracks of sheep whose numbers are known, as collars would log them.
#![allow(dead_code, reason = "each test file uses a part")]

use rand::RngExt;
use sheepdog_agents::baseline;
use sheepdog_env::*;
use sheepdog_eval::{Fit, Tracks};

/// A key, its true value and its bounds.
pub type Number = (&'static str, f64, [f64; 2]);

/// A world with `#` for each unknown, those numbers, and the sheep in a trial.
pub struct Flock {
    pub text: &'static str,
    pub numbers: &'static [Number],
    pub sheep: usize,
}

pub const SMALL: Flock = Flock {
    text: "inertia = #, noise = #, forces = [{ from = 'dogs', strength = #, decay = # }, \
           { from = 'sheep', strength = -0.03, power = -1, combine = 'mean' }]",
    numbers: &[
        ("inertia", 0.8, [0.3, 0.99]),
        ("noise", 0.08, [0.01, 0.5]),
        ("forces.0.strength", 0.5, [0.01, 2.0]),
        ("forces.0.decay", 6.0, [1.0, 40.0]),
    ],
    sheep: 5,
};

pub const ALIGNING: Flock = Flock {
    text: "inertia = #, noise = #, forces = [{ from = 'dogs', strength = #, decay = # }, \
           { from = 'sheep', strength = #, power = -1, combine = 'mean' }, { from = 'steps', strength = #, combine = 'mean' }]",
    numbers: &[
        ("inertia", 0.75, [0.5, 0.95]),
        ("noise", 0.12, [0.02, 0.4]),
        ("forces.0.strength", 0.3, [0.05, 1.0]),
        ("forces.0.decay", 6.0, [2.0, 15.0]),
        ("forces.1.strength", -0.05, [-0.15, -0.005]),
        ("forces.2.strength", 0.3, [0.05, 0.7]),
    ],
    sheep: 10,
};

#[derive(Clone, Copy)]
pub struct Row {
    pub trial: usize,
    pub tick: usize,
    pub role: &'static str,
    pub id: usize,
    pub at: Point,
}

impl Row {
    pub fn seconds(&self) -> f64 {
        self.tick as f64 / 2.0
    }

    pub fn clean(&self) -> String {
        format!(
            "{},{},{},{},{},{}",
            self.trial,
            self.seconds(),
            self.role,
            self.id,
            self.at.x,
            self.at.y
        )
    }
}

impl Flock {
    fn world(&self, numbers: impl Iterator<Item = String>) -> World {
        let keys = numbers.fold(self.text.to_owned(), |text, it| text.replacen('#', &it, 1));
        World::parse("known", &format!("base = 'pasture'\nsheep = {{ {keys} }}")).unwrap()
    }

    pub fn start(&self) -> World {
        self.world(self.numbers.iter().map(|it| format!("{{ between = {:?} }}", it.2)))
    }

    /// True values near its own, and trials of so many `ticks` with a fix on each.
    pub fn tracks(
        &self,
        trials: usize,
        ticks: usize,
        random: &mut Generator,
    ) -> (Vec<f64>, Vec<Row>) {
        let truth =
            Vec::from_iter(self.numbers.iter().map(|it| it.1 * random.random_range(0.87..1.13)));
        let (world, mut rows) = (self.world(truth.iter().map(f64::to_string)), Vec::new());
        for trial in 0..trials {
            let mut field = Field::scattered(
                &world,
                Configuration::new(Task::Basic, 1, self.sheep).unwrap(),
                random,
            );
            let mut team = baseline("snowball").unwrap().team(0);
            for tick in 0..ticks {
                for (role, all) in [("dog", field.dogs()), ("sheep", field.sheep())] {
                    rows.extend((1..).zip(all).map(|(id, &at)| Row { trial, tick, role, id, at }));
                }
                team.play(&mut field).unwrap();
            }
        }
        (truth, rows)
    }

    pub fn fit(&self, rows: &[Row]) -> Fit {
        let (file, start) = (tempfile::NamedTempFile::new().unwrap(), self.start());
        let rows = Vec::from_iter(rows.iter().map(Row::clean)).join("\n");
        std::fs::write(&file, format!("trial,seconds,role,id,x,y\n{rows}")).unwrap();
        Fit::new(&Tracks::read(&file, &start).unwrap(), &start).unwrap()
    }

    /// In the order of its own.
    pub fn found<'a>(&self, fit: &'a Fit) -> Vec<&'a sheepdog_eval::Fitted> {
        let find =
            |key: &str| fit.numbers.iter().find(|it| it.key == format!("sheep.{key}")).unwrap();
        self.numbers.iter().map(|it| find(it.0)).collect()
    }
}

/// A Gaussian error with `deviation` on each axis.
pub fn error(deviation: f64, random: &mut Generator) -> Point {
    let length = deviation * (-2.0 * random.random::<f64>().ln()).sqrt();
    Point::at_angle(random.random_range(0.0..std::f64::consts::TAU)) * length
}
