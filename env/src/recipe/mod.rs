//! The one recipe of training. Its numbers follow smoothly from what is measured of a world, and from the run's length.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::world::World;
use crate::world::rules::GoalRule;

/// The weights suit sheep that are driven at least this many units in a step.
const SLOW_PUSH: f64 = 0.25;
/// Sheep are half restless if their own steps are this part of a driven one's.
const RESTLESS: f64 = 0.4;
/// They are half cohesive if mates draw them with this part of a dog's push.
const COHESIVE: f64 = 0.25;
/// The usual field is this many units across.
const SPAN: f64 = 64.0;
/// The dog-steps of a wholly short run, of a usual one and of a wholly long one.
const LENGTHS: [f64; 3] = [3.5e5, 4e6, 1.4e8];
/// From this many, a broad study has all its fields.
const AMPLE: f64 = 9e6;

/// One key of `recipe.toml`.
#[derive(Deserialize)]
struct Rule {
    usual: f64,
    /// The value is a whole multiple of this.
    step: Option<f64>,
    /// The product is taken from this, so that no factor can carry the value past it.
    below: Option<f64>,
    /// By measure.
    #[serde(flatten)]
    factors: BTreeMap<String, f64>,
}

static RULES: LazyLock<BTreeMap<String, Rule>> =
    LazyLock::new(|| toml::from_str(include_str!("recipe.toml")).expect("the recipe is tested"));

/// What the recipe gives one key.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setting {
    /// Like `ppo.gamma`.
    pub key: &'static str,
    /// Its value.
    pub value: f64,
    /// How that came about, like `0.04 × 2^0.5 (slow)`.
    pub origin: String,
}

/// The measures of one run, by name. `recipe.toml` says what each means.
#[derive(Clone, Debug)]
pub struct Recipe(BTreeMap<&'static str, f64>);

impl Recipe {
    /// For a run of the usual length, with the mean of each measure over `worlds`.
    pub fn new(worlds: &[&World]) -> Self {
        let mut measures = BTreeMap::new();
        for (name, measure) in worlds.iter().flat_map(|world| measures_of(world)) {
            *measures.entry(name).or_default() += measure / worlds.len() as f64;
        }
        Self(measures)
    }

    /// The same for a run of so many `steps`, whose dog has trained for `earlier` ones.
    pub fn with_length(mut self, steps: u64, earlier: u64) -> Self {
        let way =
            |end: f64| ((steps as f64 / LENGTHS[1]).ln() / (end / LENGTHS[1]).ln()).clamp(0.0, 1.0);
        let (short, tuned) =
            (way(LENGTHS[0]), earlier as f64 / (earlier as f64 + steps as f64).max(1.0));
        let ample = self.0.get("broad").map_or(0.0, |broad| broad * way(AMPLE));
        self.0.extend([
            ("short", short),
            ("long", way(LENGTHS[2])),
            ("tuned", tuned),
            ("young", short * (1.0 - tuned)),
            ("ample", ample),
        ]);
        self
    }

    /// The same for a dog that picks raw velocities, if it `is_raw`.
    pub fn with_raw_velocities(mut self, is_raw: bool) -> Self {
        self.0.insert("raw", is_raw.into());
        self
    }

    /// What it gives each of its keys.
    pub fn settings(&self) -> Vec<Setting> {
        let setting = |(key, rule): (&'static String, &Rule)| {
            let (mut value, mut origin) = (rule.usual, rule.usual.to_string());
            for (name, factor) in &rule.factors {
                let measure = self.0.get(name.as_str()).copied().unwrap_or(0.0);
                value *= factor.powf(measure);
                if measure.abs() >= 0.005 {
                    origin += &format!(" × {factor}^{measure:.2} ({name})");
                }
            }
            if let Some(limit) = rule.below {
                (value, origin) = (limit - value, format!("{limit} − {origin}"));
            }
            let short = || format!("{value:.3e}").parse().unwrap_or(value);
            Setting {
                key,
                value: rule.step.map_or_else(short, |step| (value / step).round().max(1.0) * step),
                origin,
            }
        };
        RULES.iter().map(setting).collect()
    }
}

fn measures_of(world: &World) -> [(&'static str, f64); 11] {
    let instance = world.typical();
    let ([least, most], flight, ticks) =
        (instance.geometry.bounds, instance.flight, instance.decision_ticks());
    let half_at = |amount: f64, half: f64| amount.powi(2) / (amount.powi(2) + half * half);
    let restless = half_at(instance.model.restlessness() / flight.speed, RESTLESS);
    let (centre, across) =
        (f64::from(instance.rules.goal.rule == GoalRule::Centre), least.distance(most));
    [
        ("slow", (SLOW_PUSH * flight.unit / (flight.speed * ticks)).max(1.0).log2()),
        ("span", (across / flight.unit / SPAN).log2()),
        ("ticks", ticks.log2()),
        ("restless", restless * (1.0 - centre)),
        ("guarding", restless * half_at(across / 2.0, instance.bodies[0].sight)),
        ("cohesive", half_at(instance.cohesion(), COHESIVE)),
        ("clumsy", instance.clumsiness()),
        ("centre", centre),
        ("minds", instance.has_minds.into()),
        ("blind", half_at(across / 2.0, instance.bodies[0].sight)),
        ("broad", ((world.study().quick.len() as f64 - 3.0) / 3.0).clamp(0.0, 1.0)),
    ]
}
