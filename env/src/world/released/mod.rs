//! How released dogs measure and move in a world. Its games also keep their units by this, so that a seed gives the layout that it gave.

use sheepdog_runtime::flight::BULKY;

use super::body::Body;
use super::briefing::MOST_REPEAT;
use super::instance::Instance;
use super::rules::Rules;

#[derive(Clone, Copy, Debug)]
pub struct Manner {
    action_repeat: u32,
    /// Above 0 with bodies, a hold, drones, polygons or sheep of forces. Those dogs then go round sheep and keep apart.
    pub physicality: f64,
}

impl Manner {
    /// It keeps the action repeat that is `known`.
    pub fn new(
        rules: &Rules,
        bodies: &[Body],
        [unit, sheep_speed]: [f64; 2],
        is_intricate: bool,
        known: Option<Self>,
    ) -> Self {
        let (fastest, sheep_margin) =
            (bodies[0].speed.max(sheep_speed), rules.sheep.radius + rules.sheep.clearance);
        let clumsiness = |body: &Body| {
            let size = (body.radius + sheep_margin) / (BULKY * unit);
            size.max(body.lag()).max(f64::from(body.has_wheels())).min(1.0)
        };
        let clumsiness = bodies.iter().map(clumsiness).fold(0.0, f64::max);
        let own = unit / fastest / (1.0 + clumsiness);
        let on_maps = (0.75 * unit / sheep_speed).min(4.0 * unit / fastest);
        let freedom = if bodies[0].flies { 1.0 } else { 1.0 - clumsiness };
        let longer = if is_intricate { freedom * (on_maps - own).max(0.0) } else { 0.0 };
        let action_repeat = (own + longer).round().clamp(1.0, MOST_REPEAT) as u32;
        let needs_pilot = is_intricate
            || bodies.iter().any(|it| it.flies)
            || rules.goal.hold >= 0.5
            || rules.sheep.model["model"].as_str() == Some("forces");
        Self {
            action_repeat: known.map_or(action_repeat, |it| it.action_repeat),
            physicality: if needs_pilot { 1.0 } else { clumsiness },
        }
    }

    pub fn is_physical(self) -> bool {
        self.physicality > 0.0
    }

    /// Whether the unit, the sheep's speed, their range of fear and their pushes are the same in all games.
    pub fn measures_by_typical_sheep(self) -> bool {
        self.is_physical()
    }
}

impl Instance {
    /// The ticks for which a dog of a released observation keeps to a decision.
    pub fn action_repeat(&self) -> u32 {
        self.manner.action_repeat
    }
}
