//! Shortest paths over the gates and the corners of fences and obstacles: a visibility graph.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::{PI, TAU};
use std::sync::OnceLock;

use super::barriers::Barriers;
use super::gaps::ways_through;
use super::goal::Goal;
use super::point::Point;

/// In units. A corner that has no room at one clearance tries the next.
const CLEARANCES: [f64; 3] = [1.0, 0.25, super::gaps::NARROWEST];

/// A place where a way may turn.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// Where it is.
    pub at: Point,
    /// Away from the barrier that it leads round. For a gate, its fence's normal.
    pub outward: Point,
    /// The fence whose gate it is.
    pub gate: Option<usize>,
}

/// Nodes, linked where they see each other.
#[derive(Debug)]
pub struct Graph {
    /// Gates come first.
    pub nodes: Vec<Node>,
    /// For each node, those in straight reach, and how far they are.
    links: Vec<Vec<(usize, f64)>>,
    /// For each node, the distance to every other, worked out when first needed.
    distances: Vec<OnceLock<Vec<f64>>>,
}

/// The shortest way from each node to some of them.
#[derive(Debug)]
pub struct Paths {
    /// By node.
    pub lengths: Vec<f64>,
    /// The node after each, unless the way ends there.
    pub next: Vec<Option<usize>>,
}

impl Graph {
    /// The graph of the ways round `barriers` and into `goal`.
    pub fn around(barriers: &Barriers, goal: &Goal, unit: f64) -> Self {
        // Where barriers hide the nearest point of the goal's edge, these still lead over it.
        let openings = goal.openings.iter().filter(|_| !barriers.is_bare());
        let over = openings.flat_map(|&(at, out)| {
            [goal.core.nearest(at) - out * unit / 2.0, at + out * unit / 2.0]
        });
        let more = over.chain(ways_through(barriers, unit));
        let gates = barriers.fences.iter().enumerate().filter_map(|(index, fence)| {
            Some(Node { at: fence.gate()?.0, outward: fence.normal, gate: Some(index) })
        });
        let mut nodes: Vec<_> = gates.filter(|node| barriers.is_free(node.at)).collect();
        let corners = CLEARANCES.map(|clearance| {
            let of_fences = barriers
                .fences
                .iter()
                .filter(|_| !barriers.has_many_fences())
                .flat_map(|it| it.corners(clearance * unit + barriers.margin));
            let of_obstacles = barriers
                .obstacles
                .iter()
                .filter(|it| it.polygon_corners() == 0)
                .flat_map(|it| it.corners(clearance * unit + barriers.margin));
            of_fences.chain(of_obstacles).collect::<Vec<_>>()
        });
        for (index, &(tightest, outward)) in corners[CLEARANCES.len() - 1].iter().enumerate() {
            let has_room = |at: &Point| barriers.is_free(*at) && !barriers.separate(tightest, *at);
            let at = corners.iter().map(|each| each[index].0).find(has_room);
            nodes.extend(at.filter(|_| barriers.is_free(tightest)).map(|at| Node {
                at,
                outward,
                gate: None,
            }));
        }
        nodes.extend(outline_nodes(barriers, unit));
        let more = more.filter(|&at| barriers.is_free(at));
        nodes.extend(more.map(|at| Node { at, outward: Point::ZERO, gate: None }));

        let mut links = vec![Vec::new(); nodes.len()];
        for (first, a) in nodes.iter().enumerate() {
            for (second, b) in nodes[..first].iter().enumerate() {
                if !barriers.separate_but_for([a.gate, b.gate], a.at, b.at) {
                    links[first].push((second, a.at.distance(b.at)));
                    links[second].push((first, a.at.distance(b.at)));
                }
            }
        }
        Self { distances: nodes.iter().map(|_| OnceLock::new()).collect(), nodes, links }
    }

    /// The pairs of nodes that are linked.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let all = self
            .links
            .iter()
            .enumerate()
            .flat_map(|(node, links)| links.iter().map(move |link| [node, link.0]));
        all.filter(|[a, b]| a < b)
    }

    /// The nodes to which there is a way from `point`.
    pub fn reached_from(&self, barriers: &Barriers, point: Point) -> Vec<usize> {
        let (mut is_reached, mut open) = (vec![false; self.nodes.len()], Vec::new());
        for (first, node) in self.nodes.iter().enumerate() {
            if !is_reached[first] && !barriers.separate_but_for([node.gate, None], point, node.at) {
                open.push(first);
            }
            while let Some(next) = open.pop() {
                if !std::mem::replace(&mut is_reached[next], true) {
                    open.extend(self.links[next].iter().map(|&(other, _)| other));
                }
            }
        }
        (0..is_reached.len()).filter(|&node| is_reached[node]).collect()
    }

    /// Dijkstra's algorithm, given what remains at each node where a way may end, and infinity elsewhere.
    pub fn paths(&self, mut lengths: Vec<f64>) -> Paths {
        let (mut next, mut open) = (vec![None; lengths.len()], Vec::from_iter(0..lengths.len()));
        while let Some((at, _)) = open.iter().enumerate().min_by_key(|it| lengths[*it.1].to_bits())
        {
            let node = open.swap_remove(at);
            for &(other, link) in &self.links[node] {
                let length = lengths[node] + link;
                if length < lengths[other] {
                    (lengths[other], next[other]) = (length, Some(node));
                }
            }
        }
        Paths { lengths, next }
    }

    fn distance(&self, from: usize, to: usize) -> f64 {
        let start = |node| if node == from { 0.0 } else { f64::INFINITY };
        self.distances[from]
            .get_or_init(|| self.paths((0..self.nodes.len()).map(start).collect()).lengths)[to]
    }

    /// The first node on the shortest way between two points that are out of straight reach.
    /// Nodes within `reached` of the start are passed over.
    pub fn first_turn(
        &self,
        barriers: &Barriers,
        from: Point,
        to: Point,
        reached: f64,
    ) -> Option<Point> {
        // Few nodes are ever needed, so they are not all sorted. The bits of a length sort as it does.
        let bound = |(node, it): (usize, &Node)| {
            Reverse(((from.distance(it.at) + it.at.distance(to)).to_bits(), node))
        };
        let mut order: BinaryHeap<_> = self.nodes.iter().enumerate().map(bound).collect();
        let (mut firsts, mut lasts, mut best) = (Vec::new(), Vec::new(), (f64::INFINITY, None));
        while let Some(Reverse((least, node))) = order.pop()
            && f64::from_bits(least) < best.0
        {
            let at = self.nodes[node].at;
            let is_first = from.distance(at) > reached && barriers.is_clear(from, at);
            let is_last = barriers.is_clear(at, to);
            firsts.extend(is_first.then_some(node));
            lasts.extend(is_last.then_some(node));
            let starting = lasts.iter().filter(|_| is_first).map(|&last| (node, last));
            for (first, last) in
                starting.chain(firsts.iter().filter(|_| is_last).map(|&it| (it, node)))
            {
                let (start, end) = (self.nodes[first].at, self.nodes[last].at);
                if from.distance(start) + start.distance(end) + end.distance(to) > best.0 {
                    continue;
                }
                let length = from.distance(start) + self.distance(first, last) + end.distance(to);
                if length < best.0 {
                    best = (length, Some(start));
                }
            }
        }
        best.1
    }
}

/// Each corner of a polygon, and of the lines that many fences make, gets the widest clearance at which nothing else is nearer, so that no gap is closed.
fn outline_nodes(barriers: &Barriers, unit: f64) -> Vec<Node> {
    let obstacles =
        barriers.obstacles.iter().filter(|it| it.polygon_corners() > 0).map(|it| (it, 1.0));
    let polygons = obstacles
        .chain(barriers.boundary.iter().map(|it| (it, -1.0)))
        .filter_map(|(it, side)| Some((it.to_polygon()?, side)));
    let clearances = [1.0, 0.5, 0.25, 0.1, 0.03, 0.01].map(|it| it * unit);
    let of_polygons = polygons
        .map(|(polygon, side)| clearances.map(|it| polygon.detours(it + barriers.margin, side)));
    let of_fences = barriers
        .has_many_fences()
        .then(|| clearances.map(|it| round_posts(barriers, it + barriers.margin)));
    let mut nodes = Vec::new();
    for detours in of_polygons.chain(of_fences) {
        for (corner, &(tightest, outward)) in detours[clearances.len() - 1]
            .iter()
            .enumerate()
            .filter(|(_, it)| barriers.is_free(it.0))
        {
            let has_room = |&(at, clearance): &(Point, f64)| {
                let mut is_alone = true;
                barriers.sides_near(at, 0.9 * clearance, |_, _| is_alone = false);
                is_alone && barriers.is_clear(tightest, at) && barriers.in_walls(at)
            };
            let at = detours
                .iter()
                .map(|each| each[corner].0)
                .zip(clearances)
                .find(has_room)
                .map_or(tightest, |it| it.0);
            nodes.push(Node { at, outward, gate: None });
        }
    }
    nodes
}

/// Points that lead round each post at `clearance`, with their directions from it. Where rails meet, only the outer side needs any.
fn round_posts(barriers: &Barriers, clearance: f64) -> Vec<(Point, Point)> {
    let rails = barriers.fences.iter().flat_map(|it| it.rails());
    let ends = rails.flat_map(|[a, b]| [(a, b - a), (b, a - b)]);
    let mut ends = Vec::from_iter(ends.map(|(post, along)| (post, along.y.atan2(along.x))));
    ends.sort_by(|a, b| {
        a.0.x.total_cmp(&b.0.x).then(a.0.y.total_cmp(&b.0.y)).then(a.1.total_cmp(&b.1))
    });
    let mut points = Vec::new();
    for rails in ends.chunk_by(|a, b| a.0 == b.0) {
        let next = rails[1..].iter().map(|it| it.1).chain([rails[0].1 + TAU]);
        for (&(post, angle), next) in rails.iter().zip(next) {
            // A way turns by this much round the post, and by at most a right angle at each point.
            let turn = next - angle - PI;
            let count = (turn / (PI / 2.0) - 1e-9).ceil();
            points.extend((0..count as usize).map(|number| {
                let out = Point::at_angle(angle + PI / 2.0 + turn * (number as f64 + 0.5) / count);
                (post + out * (clearance / (turn / count / 2.0).cos()), out)
            }));
        }
    }
    points
}
