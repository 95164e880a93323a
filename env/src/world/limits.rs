//! The range of each single number in a world.

/// Keeps the rounding of a position far below any step.
pub const LARGEST: f64 = 1e9;
const SMALLEST: f64 = 1e-9;

/// What the number at `key` should have been, if `number` is not that.
pub fn wanted(key: &str, number: f64) -> Option<String> {
    let name = key.rsplit('.').next().unwrap_or(key);
    let (least, most) = match (key, name) {
        ("max_ticks", _) if number.fract() != 0.0 => return Some("a whole number".into()),
        ("max_ticks", _) => (1.0, 1e7),
        _ if key.starts_with("temperaments.") => (0.0, LARGEST),
        (_, "hearing" | "voice") if key.starts_with("dogs.") => (0.0, f64::INFINITY),
        ("minds.sight", _) => (0.0, LARGEST),
        (_, "sight") => (SMALLEST, f64::INFINITY),
        (_, "most") => (0.0, crate::rules::MAX_DOGS as f64),
        (_, "neighbours") => (1.0, f64::INFINITY),
        (_, "graze_chance" | "failure" | "chance" | "knows_way" | "housed" | "buried") => {
            (0.0, 1.0)
        }
        (_, "share" | "neighbour_share") => (SMALLEST, 1.0),
        (_, "speed" | "run_speed" | "run_radius" | "walk_radius" | "fear_radius") => {
            (SMALLEST, LARGEST)
        }
        (_, "reach" | "fear" | "flight" | "stiffness" | "radius") => (SMALLEST, LARGEST),
        _ if name.starts_with(|first: char| first.is_ascii_digit()) => (-LARGEST, LARGEST),
        _ => (0.0, LARGEST),
    };
    (!(least..=most).contains(&number)).then(|| match (least, most) {
        (SMALLEST, f64::INFINITY) => "above 0".to_owned(),
        (SMALLEST, _) => format!("above 0 and at most {most}"),
        _ => format!("from {least} to {most}"),
    })
}
