//! How sheep move. Every paper has its own sheep, so all that knows of a particular kind is one [`SheepModel`].
//!
//! Each of ours has a plain rule, and a fast kernel that gives the same bits.

pub mod brownian;
mod crowding;
pub mod forces;
pub mod strombom;
mod tiles;
pub mod trials;

use std::cell::RefCell;
use std::fmt::Debug;

use fearless_simd::Level;
pub use sheepdog_runtime::geometry::lanes;

use self::crowding::Crowding;
use self::forces::Forces;
use crate::geometry::barriers::Barriers;
use crate::geometry::point::Point;
use crate::io::Fault;
use crate::seed::Generator;

/// The most sheep in one field.
pub const MAX_SHEEP: usize = 10_000;

/// A kind of sheep. [`register_sheep`](crate::register_sheep) lets worlds name it, and fills it in from their keys.
///
/// A tick has two parts, each one call for the whole flock. A sheep's *drift* follows from what can be
/// seen, so dogs are shown a forecast of it. Its *step* adds noise, which is drawn only when the tick is played.
pub trait SheepModel: Debug + Send + Sync + 'static {
    /// Its keys in `[sheep]`, as TOML like `speed = { default = 1, positive = true, means = "Its step." }`.
    ///
    /// A number is from `least` (0, or above that if `positive`) to `most` (10⁹). With `fear = true` it is a
    /// distance that `dogs.fear` multiplies. Stored worlds rest on the defaults, so never change one.
    fn keys() -> &'static str
    where
        Self: Sized;

    /// Checks what spans several keys.
    fn check(&self) -> Result<(), Fault> {
        Ok(())
    }

    /// Writes each sheep's drift. Without [`forecast`](Self::forecast), that is its step before noise.
    fn drifts(&self, herd: Herd<'_>, drifts: &mut [Point]);

    /// The same by a plain rule, which tests and benchmarks compare a fast kernel with.
    fn plain_drifts(&self, herd: Herd<'_>, drifts: &mut [Point]) {
        self.drifts(herd, drifts);
    }

    /// Turns drifts into the steps that they give without noise.
    fn forecast(&self, _drifts: &mut [Point]) {}

    /// Turns drifts into the steps that are taken.
    fn step(&self, drifts: &mut [Point], _random: &mut Generator) {
        self.forecast(drifts);
    }

    /// Whether a step may differ from its forecast. If not, [`step`](Self::step) is never called.
    fn is_noisy(&self) -> bool {
        true
    }

    /// The numbers that each sheep keeps from tick to tick, as they start.
    fn first_state(&self) -> Vec<f64> {
        Vec::new()
    }

    /// Brings those up to date, sheep after sheep, once everyone has moved. Dogs keep their own copies in this way.
    fn update(&self, _herd: Herd<'_>, _states: &mut [f64]) {}

    /// The length in which dogs measure. A dog within about two of it drives a sheep hard.
    fn unit(&self) -> f64;

    /// The step of a sheep that a dog drives well.
    fn speed(&self) -> f64;

    /// The distances from a dog within which sheep react at all, and most.
    fn fear_radii(&self) -> [f64; 2] {
        [2.0 * self.unit(), 0.0]
    }

    /// The typical step of a sheep that is left alone.
    fn restlessness(&self) -> f64 {
        0.0
    }

    /// Whether a sheep keeps some of its speed when nothing pushes it. Hand-written dogs then allow for that.
    fn coasts(&self) -> bool {
        false
    }

    /// Whether sheep react to each other. Dogs are then rewarded for merging them.
    fn is_social(&self) -> bool {
        true
    }

    /// The same sheep in the model `forces`, if they can be written so. An exported script can play those.
    fn as_forces(&self) -> Option<Forces> {
        None
    }

    /// The distance within which sheep push each other away.
    fn crowd_radius(&self) -> f64 {
        0.0
    }
}

/// All that sheep react to.
#[derive(Clone, Copy)]
pub struct Herd<'a> {
    /// Where the sheep are.
    pub sheep: &'a [Point],
    /// Where they were a tick ago.
    pub earlier: &'a [Point],
    /// Their [states](SheepModel::first_state), end to end. They are absent in [`update`](SheepModel::update).
    pub states: &'a [f64],
    /// The walls, fences and obstacles, unless the model is being probed in the open.
    pub barriers: Option<&'a Barriers>,
    pub(crate) dogs: &'a [Point],
    /// By dog, or empty for 1.
    pub(crate) inverse_fear: &'a [f64],
    /// The instructions that kernels may use.
    pub(crate) level: Level,
}

impl Herd<'_> {
    /// Each dog's position, and what distances from it count for: less than 1 for a fierce one.
    #[inline(always)]
    pub fn threats(&self) -> impl Iterator<Item = (Point, f64)> {
        let inverse_fear = |dog: usize| self.inverse_fear.get(dog).copied().unwrap_or(1.0);
        self.dogs.iter().enumerate().map(move |(dog, &at)| (at, inverse_fear(dog)))
    }

    /// The direction of the last step of sheep number `sheep`, or zero.
    #[inline]
    pub fn heading(&self, sheep: usize) -> Point {
        (self.sheep[sheep] - self.earlier[sheep]).unit()
    }
}

/// Room to work out one tick of the largest flock.
pub struct Workspace {
    crowding: Crowding,
    pushes: Vec<Point>,
    squares: Vec<[f64; lanes::LANES]>,
}

thread_local! {
    // One workspace per thread stays in cache; one per field would not.
    static WORKSPACE: RefCell<Workspace> = RefCell::new(Workspace {
        crowding: Crowding::new(),
        pushes: Vec::with_capacity(MAX_SHEEP),
        squares: Vec::new(),
    });
}
