//! Bodies, holds and polygons over random worlds, checked by arithmetic that shares no code with the simulator.

use rand::RngExt;
use sheepdog_env::*;

const ROUNDING: f64 = 1e-7;

fn to_segment(at: Point, [a, b]: [Point; 2]) -> f64 {
    at.distance(a + (b - a) * ((at - a).dot(b - a) / (b - a).dot(b - a)).clamp(0.0, 1.0))
}

fn sides(corners: &[Point]) -> Vec<[Point; 2]> {
    (0..corners.len()).map(|it| [corners[it], corners[(it + 1) % corners.len()]]).collect()
}

/// By the winding of its outline about the point.
fn is_inside(corners: &[Point], at: Point) -> bool {
    let turns =
        sides(corners).into_iter().map(|[a, b]| (a - at).cross(b - at).atan2((a - at).dot(b - at)));
    turns.sum::<f64>().abs() > 3.0
}

fn cross(path: [Point; 2], side: [Point; 2]) -> bool {
    let straddles =
        |[a, b]: [Point; 2], [c, d]: [Point; 2]| (b - a).cross(c - a) * (b - a).cross(d - a) < 0.0;
    straddles(path, side) && straddles(side, path)
}

/// Concave, with its corners between two radii.
fn star(random: &mut Generator, centre: Point, [least, most]: [f64; 2]) -> Vec<Point> {
    let count = random.random_range(5..24);
    let corner = |it| {
        centre
            + Point::at_angle(f64::from(it) * std::f64::consts::TAU / f64::from(count))
                * random.random_range(least..most)
    };
    (0..count).map(corner).collect()
}

fn polygon(corners: &[Point]) -> String {
    format!("{{ polygon = {:?} }}", Vec::from_iter(corners.iter().map(|at| [at.x, at.y])))
}

/// Rams the nearest sheep, or another dog, or runs anywhere, with no care at all.
fn reckless(field: &Field, random: &mut Generator) -> Vec<Point> {
    let all = [field.dogs(), field.sheep()].concat();
    let aim = |(dog, &at): (usize, &Point)| {
        let step = match random.random_range(0..4) {
            0 => Point::at_angle(random.random_range(0.0..7.0)),
            _ => (all[(dog + 1 + field.tick() as usize / 40) % all.len()] - at).unit(),
        };
        at + step * (field.speed(dog) * 0.999)
    };
    field.dogs().iter().enumerate().map(aim).collect()
}

fn robots(random: &mut Generator) -> World {
    let model = ["trials", "strombom", "brownian", "forces"][random.random_range(0..4)];
    let mut either = |text: &'static str| if random.random() { text } else { "" };
    let keys = [
        "turn = { between = [0.1, 1.5] }",
        "acceleration = { between = [0.03, 0.5] }",
        "delay = { between = [0, 5] }",
    ]
    .map(&mut either)
    .join("\n");
    let fear = if model == "strombom" { "fear_radius = 8" } else { "" };
    let text = format!(
        "[field]\norigin = [-10, 5]\nsize = [20, 16]\nobstacles = [{{ circle = [3, 15, 1.5] }}]\n\
         fences = [{{ from = [-4, 5], to = [-4, 21], gate = 5 }}]\n[goal]\nregion = {{ rectangle = [-10, 5, -4, 21] }}\nhold = 20\n\
         [sheep]\nmodel = '{model}'\n{fear}\nstart = {{ rectangle = [-2, 6, 9, 20] }}\nradius = {{ between = [0.1, 0.5] }}\n\
         clearance = {{ between = [0, 0.5] }}\nmax_speed = {{ between = [0.1, 1] }}\n\
         [dogs]\nstart = {{ line = [10, 5, 10, 21] }}\nspeed = {{ between = [0.2, 2] }}\nradius = {{ between = [0.1, 0.6] }}\n{keys}\n\
         kinds = [{{ name = 'small', radius = 0.05, most = 1 }}]"
    );
    World::parse("robots", &text).unwrap()
}

#[test]
fn bodies_never_overlap_nor_pass_their_limits_and_a_saved_game_goes_on_alike() {
    let fence = [[(-4.0, 5.0), (-4.0, 10.5)], [(-4.0, 15.5), (-4.0, 21.0)]]
        .map(|ends| ends.map(|(x, y)| Point::new(x, y)));
    let (mut travelled, mut touches) = (0.0, 0);
    for seed in 0..60 {
        let random = &mut generator(seed, Purpose::Statistics, &[]);
        let mut field = Field::scattered(
            &robots(random),
            Configuration::new(Task::Basic, 5, 12).unwrap(),
            random,
        );
        let (sheep, mut steps, mut copy) =
            (field.instance().rules.sheep.clone(), vec![Point::ZERO; 5], None::<Field>);
        for tick in 0..300 {
            let (before, moves) = (field.clone(), reckless(&field, random));
            field.step(&moves).unwrap();
            for (dog, last) in steps.iter_mut().enumerate() {
                let (body, step) = (field.body(dog), field.dogs()[dog] - before.dogs()[dog]);
                assert!(
                    step.length() <= body.speed + ROUNDING
                        && step.distance(*last) <= body.acceleration + ROUNDING,
                    "{seed}"
                );
                assert!(tick >= body.delay || step == Point::ZERO);
                if let Some(heading) = before.heading(dog) {
                    let (ahead, turn) = (
                        Point::at_angle(heading).dot(step),
                        Point::at_angle(heading).cross(step) / body.lookahead,
                    );
                    assert!(
                        ahead.abs() / body.speed + turn.abs() / body.turn <= 1.0 + ROUNDING,
                        "{seed}"
                    );
                    assert!(
                        Point::at_angle(heading + turn)
                            .distance(Point::at_angle(field.heading(dog).unwrap()))
                            < ROUNDING
                    );
                }
                (*last, travelled) = (step, travelled + step.length());
            }
            assert!(
                field
                    .sheep()
                    .iter()
                    .zip(before.sheep())
                    .all(|(now, before)| now.distance(*before) <= sheep.max_speed + ROUNDING)
            );
            let dogs =
                field.dogs().iter().enumerate().map(|(dog, &at)| (at, field.body(dog).radius, 0.0));
            let all = Vec::from_iter(
                dogs.chain(field.sheep().iter().map(|&at| (at, sheep.radius, sheep.clearance))),
            );
            for (number, &(at, radius, clearance)) in all.iter().enumerate() {
                let walls = [
                    at.x + 10.0,
                    10.0 - at.x,
                    at.y - 5.0,
                    21.0 - at.y,
                    at.distance(Point::new(3.0, 15.0)) - 1.5,
                ];
                assert!(
                    walls
                        .into_iter()
                        .chain(fence.map(|rail| to_segment(at, rail)))
                        .all(|gap| gap >= radius + clearance - ROUNDING),
                    "{seed}"
                );
                for gap in all[..number].iter().map(|other| other.0.distance(at) - other.1 - radius)
                {
                    assert!(gap >= -1e-4, "{seed}: {gap}");
                    touches += usize::from(gap < 0.01);
                }
            }
            copy.iter_mut().for_each(|copy| drop(copy.step(&moves)));
            if tick == 100 {
                copy = Some(serde_json::from_str(&serde_json::to_string(&field).unwrap()).unwrap());
            }
        }
        assert!(copy == Some(field), "{seed}");
    }
    assert!(travelled > 10_000.0 && touches > 1_000, "{travelled} {touches}");
}

#[test]
fn a_hold_counts_ticks_in_a_row_and_a_result_is_when_it_began() {
    let world = World::parse(
        "held",
        "field.fences = []\ngoal.hold = 8\nsheep.walk_speed = 0\ndogs.speed = 9",
    )
    .unwrap();
    let at = |x| Point::new(x, 50.0);
    let mut field = Field::new(&world, Task::Basic, vec![at(51.5)], vec![at(50.5)], 0).unwrap();
    // In at tick 1, pushed out at tick 3, and in again at tick 5.
    let mut held = Vec::new();
    for dog in [55.0, 48.5, 55.0, 51.5].into_iter().chain([55.0; 8]) {
        assert!(!field.is_solved());
        assert_eq!(field.step(&[at(dog)]).unwrap(), 0);
        held.push(field.held_ticks());
    }
    assert_eq!(held, [1, 2, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8]);
    assert!(field.is_solved() && field.settling_tick() == 5);
}

#[test]
fn a_drone_flies_over_fences_and_frightens_nobody_once_it_has_landed() {
    let world = World::parse("drones", "dogs = { flies = true, battery = 2 }").unwrap();
    let mut field = Field::new(
        &world,
        Task::Basic,
        vec![Point::new(49.0, 20.0)],
        vec![Point::new(53.0, 20.0)],
        0,
    )
    .unwrap();
    assert_eq!(field.step(&[Point::new(51.0, 20.0)]).unwrap(), 0);
    field.step(&[Point::new(52.0, 20.0)]).unwrap();
    let resting = field.sheep()[0];
    field.step(&[Point::new(53.0, 20.0)]).unwrap();
    assert!(
        field.has_stopped(0)
            && field.dogs()[0].x == 52.0
            && field.sheep()[0] == resting
            && resting.x > 53.0
    );
}

/// The length of the shortest way to the goal's circle, by Bellman and Ford over points just off every corner.
fn shortest(polygons: &[Vec<Point>], from: Point, goal: f64) -> (f64, usize) {
    let is_free = |at: &Point| {
        is_inside(&polygons[0], *at) && !polygons[1..].iter().any(|it| is_inside(it, *at))
    };
    let beside = |&corner: &Point| {
        (0..8).map(move |it| corner + Point::at_angle(f64::from(it) * 0.785) * 0.01)
    };
    let nodes = Vec::from_iter(
        [from]
            .into_iter()
            .chain(polygons.iter().flatten().flat_map(|it| beside(it).filter(is_free).step_by(2))),
    );
    let all = Vec::from_iter(polygons.iter().flat_map(|it| sides(it)));
    let sees = |a: Point, b: Point| !all.iter().any(|&side| cross([a, b], side));
    let mut best = Vec::from_iter(nodes.iter().map(|&at| {
        (if sees(at, at.unit() * goal) { at.length() - goal } else { f64::INFINITY }, 0)
    }));
    for _ in 0..5 {
        for (a, b) in (0..nodes.len()).flat_map(|a| (0..nodes.len()).map(move |b| (a, b))) {
            let length = nodes[a].distance(nodes[b]) + best[b].0;
            if length < best[a].0 - 1e-9 && sees(nodes[a], nodes[b]) {
                best[a] = (length, best[b].1 + 1);
            }
        }
    }
    best[0]
}

#[test]
fn nobody_leaves_a_polygon_or_enters_one_and_ways_are_the_shortest() {
    let mut turns = 0;
    for seed in 0..25 {
        let random = &mut generator(seed, Purpose::Statistics, &[]);
        let mut polygons = vec![star(random, Point::ZERO, [35.0, 90.0])];
        polygons.extend(
            (0..3).map(|it| star(random, Point::at_angle(f64::from(it) * 2.1) * 18.0, [3.0, 9.0])),
        );
        let text = format!(
            "field = {{ boundary = {0}, fences = [], obstacles = [{1}] }}\ngoal.region = {{ circle = [0, 0, 4] }}\n\
             sheep.start = {0}\ndogs.start = {0}",
            polygon(&polygons[0]),
            Vec::from_iter(polygons[1..].iter().map(|it| polygon(it))).join(", ")
        );
        let mut field = Field::scattered(
            &World::parse("star", &text).unwrap(),
            Configuration::new(Task::Basic, 3, 6).unwrap(),
            random,
        );
        for &at in field.sheep().iter().filter(|at| at.length() > 4.0) {
            let ((least, corners), way) =
                (shortest(&polygons, at, 4.0), field.instance().sheep_map().way(at, false));
            // A way keeps up to a unit from each corner.
            assert!(
                (least - 0.1..=least + 2.5 * corners as f64 + 0.1).contains(&way.length),
                "{seed}: {least} {}",
                way.length
            );
            turns += corners;
        }
        for _ in 0..400 {
            let (before, wild) = ([field.dogs(), field.sheep()].concat(), reckless(&field, random));
            // Two dogs push sheep outwards, against the boundary.
            let outwards = |dog: usize| {
                field.run_to_spot(
                    dog,
                    field.sheep()[dog],
                    field.sheep()[dog] - field.sheep()[dog].unit(),
                )
            };
            assert!(field.step(&[outwards(0), outwards(1), wild[2]]).unwrap() <= 1);
            for (from, to) in before.into_iter().zip([field.dogs(), field.sheep()].concat()) {
                assert!(
                    is_inside(&polygons[0], to)
                        && !polygons[1..].iter().any(|it| is_inside(it, to)),
                    "{seed}"
                );
                assert!(
                    !polygons.iter().flat_map(|it| sides(it)).any(|side| cross([from, to], side)),
                    "{seed}"
                );
            }
        }
    }
    assert!(turns > 30, "{turns}");
    let bow = World::parse(
        "bow",
        "field.obstacles = [{ polygon = [[60, 0], [70, 10], [70, 0], [60, 10]] }]",
    )
    .unwrap_err()
    .to_string();
    assert!(bow.contains("line 1") && bow.contains("itself at (65.00, 5.00)"), "{bow}");
}

#[test]
fn lengths_on_a_map_are_those_of_the_ellipsoid() {
    let anchor = Anchor::new(Point::new(10.0, 60.0)).unwrap();
    // At 60° a degree is 55,800 m along the parallel and 111,412 m along the meridian.
    let [east, north] =
        [Point::new(10.09, 60.0), Point::new(10.0, 60.045)].map(|it| anchor.metres(it));
    assert!(
        (east.x / (0.09 * 55_800.0) - 1.0).abs() < 1e-4
            && (north.y / (0.045 * 111_412.0) - 1.0).abs() < 1e-4
    );
    let at = Point::new(-4_000.0, 3_000.0);
    assert!(anchor.metres(anchor.degrees(at)).distance(at) < 1e-6);
}

#[test]
fn dogs_are_not_told_which_sheep_were_drawn_and_the_ways_are_built_once() {
    let boundary = "field.boundary = { polygon = [[-20, -20], [90, -20], [90, 50], [-20, 40]] }";
    let world = World::parse("fenced", &format!("base = 'pasture'\n{boundary}")).unwrap();
    let (typical, at) = (world.typical(), |x| vec![Point::new(x, 0.0)]);
    for seed in 0..5 {
        let field = Field::new(&world, Task::Basic, at(65.0), at(60.0), seed).unwrap();
        let drawn = field.instance();
        assert_ne!(drawn.model.unit(), typical.model.unit());
        assert!(std::sync::Arc::ptr_eq(&drawn.geometry, &typical.geometry));
        assert_eq!(drawn.pushes(), typical.pushes());
        let told = |it: &Instance| (it.sheep_speed(), it.fear_radius(), it.action_repeat());
        assert_eq!(told(drawn), told(typical));
    }
}
