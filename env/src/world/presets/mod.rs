//! The worlds that ship.

/// Name, summary and file. Each changes the defaults.
pub const PRESETS: &[(&str, &str, &str)] = &[
    ("trials", "Sheepdog Trials: drive the sheep through a 2 m gate", include_str!("trials.toml")),
    (
        "flock",
        "The same field, with sheep that keep together and align",
        include_str!("flock.toml"),
    ),
    (
        "strombom",
        "Strömbom et al. 2014: bring a flock's centre across an open field",
        include_str!("strombom.toml"),
    ),
    (
        "lama",
        "Lama and di Bernardo 2024: gather diffusing sheep in a circle",
        include_str!("lama.toml"),
    ),
    (
        "farm",
        "Fill a pen with unlike, short-sighted robots, on a field drawn for each game",
        include_str!("farm.toml"),
    ),
    (
        "evacuation",
        "Guide RoboCup Rescue's civilians past fires to a refuge, and dig out the buried",
        include_str!("evacuation.toml"),
    ),
    (
        "containment",
        "di Bernardo's group's benchmark: gather sheep in a circle and hold them there",
        include_str!("containment.toml"),
    ),
    (
        "robotarium",
        "Two-wheeled robots gather and hold five others in Georgia Tech's arena",
        include_str!("robotarium.toml"),
    ),
    (
        "kubo",
        "The sheep of Kubo et al. 2022, which flee by an inverse square, in a smaller task",
        include_str!("kubo.toml"),
    ),
    (
        "pasture",
        "Sheep fitted to real drives by a border collie (Jadhav et al. 2024)",
        include_str!("pasture.toml"),
    ),
];
