//! What a team says of itself: what each robot is doing and why, and how these sheep differ from the briefing.

use serde::Serialize;

use crate::briefing::Setup;
use crate::geometry::point::Point;
use crate::tracker::Percept;

/// The reaches that are tried, from a quarter of the briefing's to four times that.
const REACHES: usize = 17;
/// What is left of earlier steps after each tick.
const KEPT: f64 = 0.9995;
/// It speaks once the briefing would have had this many full steps, times the blur.
const EVIDENCE: f64 = 10.0;
/// A ratio beyond this is worth a remark,
const NOTABLE: f64 = 1.35;
/// if it lowers the squared error by this part of the briefing's squared steps.
const GAIN: f64 = 0.06;

/// What a robot is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "`words` explains each")]
pub enum Doing {
    Herding,
    Waiting,
    Searching,
    StandingClear,
    GivingWay,
    Returning,
    Lost,
    Blind,
    Stuck,
    BrokenDown,
}

impl Doing {
    /// What, and why.
    pub fn words(self) -> Robot {
        let (doing, why) = match self {
            Self::Herding => ("herding", "a sheep is not where it belongs"),
            Self::Waiting => ("waiting", "its network chose to"),
            Self::Searching => ("searching", "a sheep is missing"),
            Self::StandingClear => ("standing clear", "no sheep needs herding"),
            Self::GivingWay => ("giving way", "it is close to something to avoid"),
            Self::Returning => ("returning", "it is outside the field or in an obstacle"),
            Self::Lost => ("stopped", "its own position is missing or far outside the field"),
            Self::Blind => ("stopped", "no sheep has been seen for a while"),
            Self::Stuck => ("stopped", "it does not move as it is told"),
            Self::BrokenDown => ("stopped", "it is said to have broken down"),
        };
        Robot { doing, why }
    }
}

/// One robot's part of a [`Report`].
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Robot {
    /// A word or two.
    pub doing: &'static str,
    /// A clause.
    pub why: &'static str,
}

/// A team's status.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// By dog.
    pub robots: Vec<Robot>,
    /// How these sheep differ from the briefing.
    pub sheep: Difference,
    /// The ticks in a row for which the goal has seemed to hold.
    pub held: u32,
    /// Whether that is long enough, and no goal is left.
    pub finished: bool,
}

/// Ratios to the briefing, once enough has been seen.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// Of the distance from which sheep flee.
    pub reach: Option<f64>,
    /// Of their speed when they do.
    pub speed: Option<f64>,
    /// Both in words.
    pub note: String,
}

/// Fits the sheep's steps to the briefing's table of pushes, stretched to each of several reaches.
#[derive(Clone, Debug, Default)]
pub(crate) struct Gauge {
    /// By reach: the sums of push times step, and of push squared.
    sums: [[f64; 2]; REACHES],
}

fn reach(at: usize) -> f64 {
    (at as f64 / 4.0 - 2.0).exp2()
}

impl Gauge {
    /// Takes in one tick, from the percept `before` to that of `now`.
    pub fn notice(&mut self, setup: &Setup, before: &Percept, now: &Percept) {
        let briefing = &*setup.briefing;
        // Sheep that coast end up faster than one push makes them.
        let strongest = briefing.pushes.iter().fold(0.0, |most: f64, &it| most.max(it));
        let scale = strongest.clamp(f64::MIN_POSITIVE, briefing.flight.speed).recip();
        self.sums.as_flattened_mut().iter_mut().for_each(|sum| *sum *= KEPT);
        for (from, to) in before.sheep.iter().zip(&now.sheep).filter_map(|(a, b)| a.zip(*b)) {
            // The error in the middle of a step has nothing in common with that in its length.
            let middle = (from + to) / 2.0;
            let offsets = (0..)
                .zip(&before.dogs)
                .filter_map(|(dog, at)| Some((middle - (*at)?) / setup.kind(dog).fierceness));
            let Some(away) = offsets.min_by(|a: &Point, b| a.dot(*a).total_cmp(&b.dot(*b))) else {
                return;
            };
            let (distance, step) =
                (away.length(), (to - from).dot(away.unit()) / briefing.flight.speed);
            for (at, sums) in self.sums.iter_mut().enumerate() {
                let push = briefing.push(distance / reach(at)) * scale;
                *sums = [sums[0] + push * step, sums[1] + push * push];
            }
        }
    }

    pub fn difference(&self, setup: &Setup) -> Difference {
        let flight = &setup.briefing.flight;
        let blur = 1.0
            + (flight.restlessness.powi(2) + setup.body(0).noise.powi(2)) / flight.speed.powi(2);
        if self.sums[REACHES / 2][1] < EVIDENCE * blur {
            return Difference {
                reach: None,
                speed: None,
                note: "too little has been seen of the sheep's flight".into(),
            };
        }
        let speed = |at: usize| (self.sums[at][0] / self.sums[at][1].max(1e-9)).clamp(0.1, 4.0);
        let error = |at: usize| speed(at) * (speed(at) * self.sums[at][1] - 2.0 * self.sums[at][0]);
        let best = (0..REACHES).fold(0, |best, at| if error(at) < error(best) { at } else { best });
        // At the edge of the reach, a longer and weaker flight looks like the briefing's.
        let [moment, square] = self.sums[REACHES / 2];
        let is_alike = square - 2.0 * moment - error(best) < GAIN * square;
        let (reach, speed) = (reach(best), speed(best));
        let is_close = [reach, speed].iter().all(|it| (NOTABLE.recip()..NOTABLE).contains(it));
        let note = match is_alike || is_close {
            true => "the sheep flee about as the briefing says".into(),
            false => format!(
                "the sheep flee from {reach:.1} times as far as the briefing says, and {speed:.1} times as fast"
            ),
        };
        Difference { reach: Some(reach), speed: Some(speed), note }
    }
}
