//! Random grounds, checked against a flood fill that shares no code with the simulator.

use rand::RngExt;
use sheepdog_env::*;

const SIDE: f64 = 30.0;
/// Cells along each side.
const CELLS: usize = 150;
const STEP: f64 = SIDE / CELLS as f64;

#[derive(Default)]
struct Ground {
    rails: Vec<[Point; 2]>,
    circles: Vec<(Point, f64)>,
    boxes: Vec<[Point; 2]>,
}

impl Ground {
    fn clearance(&self, at: Point) -> f64 {
        let to_rail = |&[a, b]: &[Point; 2]| {
            at.distance(a + (b - a) * ((at - a).dot(b - a) / (b - a).dot(b - a)).clamp(0.0, 1.0))
        };
        let to_box = |&[a, b]: &[Point; 2]| {
            at.distance(Point::new(at.x.clamp(a.x, b.x), at.y.clamp(a.y, b.y)))
        };
        let to_circles = self.circles.iter().map(|&(centre, radius)| at.distance(centre) - radius);
        self.rails
            .iter()
            .map(to_rail)
            .chain(self.boxes.iter().map(to_box))
            .chain(to_circles)
            .fold(f64::INFINITY, f64::min)
    }

    /// By cell: the number of its connected part, if it is so clear that no step to a neighbour can cross anything.
    fn parts(&self) -> Vec<Option<usize>> {
        let is_clear: Vec<_> =
            (0..CELLS * CELLS).map(|cell| self.clearance(centre(cell)) > 0.51 * STEP).collect();
        let mut parts = vec![None; CELLS * CELLS];
        for first in 0..parts.len() {
            let mut open = vec![first];
            while let Some(cell) = open.pop() {
                if cell < parts.len() && is_clear[cell] && parts[cell].is_none() {
                    parts[cell] = Some(first);
                    open.extend([cell.wrapping_sub(CELLS), cell + CELLS]);
                    open.extend((cell % CELLS > 0).then(|| cell - 1));
                    open.extend((cell % CELLS + 1 < CELLS).then_some(cell + 1));
                }
            }
        }
        parts
    }
}

fn centre(cell: usize) -> Point {
    Point::new((cell % CELLS) as f64 + 0.5, (cell / CELLS) as f64 + 0.5) * STEP
}

/// A ground, its goal, and its world file, in which everything is moved by `offset`.
fn random_ground(random: &mut Generator, offset: Point) -> (Ground, Point, String) {
    let (mut ground, mut fences, mut obstacles) = (Ground::default(), Vec::new(), Vec::new());
    let pair = |at: Point| format!("{:?}, {:?}", at.x + offset.x, at.y + offset.y);
    let mut fence = |a: Point, b: Point, gate: f64| {
        let (middle, half) = ((a + b) / 2.0, (b - a).unit() * (gate / 2.0));
        ground.rails.extend(if gate > 0.0 {
            vec![[a, middle - half], [middle + half, b]]
        } else {
            vec![[a, b]]
        });
        fences.push(format!("{{ from = [{}], to = [{}], gate = {gate} }}", pair(a), pair(b)));
    };
    let mut any = |least: i32, most: i32| f64::from(random.random_range(least..=most));
    let corners =
        [(0.0, 0.0), (SIDE, 0.0), (SIDE, SIDE), (0.0, SIDE)].map(|(x, y)| Point::new(x, y));
    for side in (0..4).filter(|_| offset != Point::ZERO) {
        fence(corners[side], corners[(side + 1) % 4], 0.0);
    }
    // A fence right across, one that repeats or overlaps it, a pocket that may have a gate, and a loose one.
    let (top, bottom, gate) =
        (Point::new(any(8, 14), 0.0), Point::new(any(8, 14), SIDE), any(1, 5));
    let along = |part: f64| top + (bottom - top) * (part / SIDE);
    fence(top, bottom, gate);
    match any(0, 3) as u8 {
        0 => fence(bottom, top, gate),
        1 => fence(along(any(0, 10)), along(any(13, 17)), 0.0),
        2 => fence(top, bottom, any(1, 7)),
        _ => fence(along(any(12, 18)), Point::new(SIDE, any(0, 30)), any(0, 2)),
    }
    let pocket = [0; 3].map(|_| Point::new(any(12, 30), any(0, 30)));
    for side in (0..3).filter(|&side| pocket[side].distance(pocket[(side + 1) % 3]) > 2.0) {
        fence(pocket[side], pocket[(side + 1) % 3], if side == 0 { any(0, 1) } else { 0.0 });
    }
    fence(Point::new(any(0, 14), any(0, 30)), Point::new(any(15, 30), any(0, 30)), 0.0);
    let on_gate = along(15.0) + Point::new(any(-2, 2), any(-3, 3));
    for (at, radius) in
        [(on_gate, any(1, 4) / 2.0), (Point::new(any(18, 26), any(18, 26)), any(4, 14) / 2.0)]
    {
        ground.circles.push((at, radius));
        obstacles.push(format!("{{ circle = [{}, {radius}] }}", pair(at)));
    }
    let least = Point::new(any(0, 26), any(0, 4) / 2.0);
    let most = least + Point::new(any(1, 8), any(2, 28));
    ground.boxes.push([least, most]);
    obstacles.push(format!("{{ rectangle = [{}, {}] }}", pair(least), pair(most)));
    let goal = Point::new(4.0, any(4, 26));
    let whole = format!("{{ rectangle = [{}, {}] }}", pair(corners[0]), pair(corners[2]));
    let text = format!(
        "field = {{ size = {}, fences = [{}], obstacles = [{}] }}\ngoal.region = {{ circle = [{}, 3] }}\n\
         sheep.start = {{ rectangle = [{}, {}] }}\ndogs.start = {whole}",
        if offset == Point::ZERO { "[30, 30]" } else { "'open'" },
        fences.join(", "),
        obstacles.join(", "),
        pair(goal),
        pair(Point::new(15.0, 0.0)),
        pair(corners[2]),
    );
    (ground, goal, text)
}

/// Whether a dog gets from `from` to `to` by legal moves, which shows a way too narrow for the flood.
fn can_walk(world: &World, from: Point, to: Point) -> bool {
    let mut field = Field::new(world, Task::Basic, vec![from], vec![from], 0).unwrap();
    (0..300).any(|_| {
        assert_eq!(field.step(&[field.run_towards(0, to)]).unwrap(), 0);
        field.dogs()[0].distance(to) < 1e-3
    })
}

#[test]
fn every_sheep_starts_with_a_way_to_the_goal_and_no_ground_with_room_is_refused() {
    let (mut refused, mut with_pockets) = (0, 0);
    for seed in 0..300 {
        let random = &mut generator(seed, Purpose::Statistics, &[]);
        let offset =
            [Point::ZERO, Point::new(-40.0, 7.5), Point::new(5e5, 4_649_776.0)][seed as usize % 3];
        let (ground, goal, text) = random_ground(random, offset);
        let parts = ground.parts();
        let mut in_goal: Vec<_> = (0..parts.len())
            .filter(|&cell| parts[cell].is_some() && centre(cell).distance(goal) < 3.0)
            .collect();
        in_goal.sort_by_key(|&cell| parts[cell]);
        in_goal.dedup_by_key(|cell| parts[*cell]);
        let has_way = |cell: usize| {
            parts[cell].is_some() && in_goal.iter().any(|&it| parts[it] == parts[cell])
        };
        let starts =
            (0..parts.len()).filter(|&cell| centre(cell).x > 15.0 && parts[cell].is_some());
        let room = starts.clone().filter(|&cell| has_way(cell)).count();
        let world = match World::parse("ground", &text) {
            Ok(world) => world,
            Err(error) => {
                assert!(room < parts.len() / 200, "seed {seed}: {error}\n{text}");
                refused += 1;
                continue;
            }
        };
        with_pockets += usize::from(starts.count() > room + parts.len() / 100);
        let field =
            Field::scattered(&world, Configuration::new(Task::Basic, 2, 40).unwrap(), random);
        field.check_ways().unwrap();
        for &at in field.sheep().iter().chain(field.dogs()) {
            let [column, row] =
                [at.x - offset.x, at.y - offset.y].map(|it| ((it / STEP) as usize).min(CELLS - 1));
            let cell = row * CELLS + column;
            let is_flooded = has_way(cell) && ground.clearance(centre(cell)) > STEP;
            let mut ends = in_goal.iter().map(|&cell| centre(cell) + offset);
            assert!(
                is_flooded || ends.any(|end| can_walk(&world, at, end)),
                "seed {seed}: {at:?}\n{text}"
            );
        }
    }
    assert!(refused > 20 && with_pockets > 50, "{refused} refused, {with_pockets} with pockets");
}
