//! One starting position as an SVG picture, for checking a world file by eye.

use std::fmt::Write;

use anyhow::Result;
use sheepdog_env::{Field, Point, Shape};

use super::ground::{Drawn, Ground};
use crate::figure::escaped;

pub fn svg(field: &Field) -> Result<String> {
    let ground = Ground::of(field);
    let (corner, side) = ground.view;
    let (x, y, side) = (corner.x - 4.0, corner.y - 4.0, side + 8.0);
    let points = |Drawn(shape): &Drawn| {
        String::from_iter(shape.outline().iter().map(|at| format!("{:.3},{:.3} ", at.x, at.y)))
    };
    let whole = Drawn(Shape::around([Point::new(x, y), Point::new(x + side, y + side)]));
    let grass = points(ground.walls.as_ref().unwrap_or(&whole));
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='720' viewBox='{x} {y} {side} {side}' font-family='sans-serif' font-size='2.4'>\n\
         <clipPath id='field'><polygon points='{grass}'/></clipPath>\n<polygon points='{}' fill='#35512f'/>\n\
         <g clip-path='url(#field)'>\n<polygon points='{grass}' fill='#5d914e'/>\n",
        points(&whole)
    );
    let goal = std::slice::from_ref(&ground.goal);
    for (shapes, colour) in [
        (goal, "#47733f"),
        (&ground.then, "#518245"),
        (&ground.keep_out, "#b0566f"),
        (&ground.obstacles, "#b9a271"),
        (&ground.buildings, "#8a8f86"),
        (&ground.fires, "#e8442a"),
    ] {
        shapes.iter().try_for_each(|shape| {
            writeln!(svg, "<polygon points='{}' fill='{colour}'/>", points(shape))
        })?;
    }
    svg += "</g>\n<g fill='none' stroke='#e2c48c' stroke-width='0.4'>\n";
    ground.walls.iter().try_for_each(|_| writeln!(svg, "<polygon points='{grass}'/>"))?;
    ground
        .fences
        .iter()
        .try_for_each(|[a, b]| writeln!(svg, "<path d='M{} {}L{} {}'/>", a.x, a.y, b.x, b.y))?;
    svg += "</g>\n";
    let sheep = field.sheep().iter().map(|at| (at, ground.sheep_radius.max(0.6), "#faf8f0"));
    let dogs = field
        .dogs()
        .iter()
        .enumerate()
        .map(|(dog, at)| (at, ground.length(field.body(dog).radius).max(1.0), "#ff7a1a"));
    let walkers =
        field.walkers().map(|(at, radius)| (at, ground.length(radius).max(1.0), "#3a56c5"));
    for (at, radius, colour) in
        sheep.chain(dogs).map(|(&at, radius, colour)| (at, radius, colour)).chain(walkers)
    {
        let Point { x, y } = ground.point(at);
        writeln!(svg, "<circle cx='{x}' cy='{y}' r='{radius}' fill='{colour}'/>")?;
    }
    svg += "<g fill='#fff' stroke='#1b2a18' stroke-width='0.5' paint-order='stroke' text-anchor='middle'>\n";
    for (name, at) in &ground.labels {
        writeln!(svg, "<text x='{:.2}' y='{:.2}'>{}</text>", at.x, at.y, escaped(name))?;
    }
    // The longest round length that fits in a fifth of the picture.
    let room = side / 5.0 / ground.scale;
    let power = 10_f64.powi(room.log10().floor() as i32);
    let length =
        [5.0, 2.0].into_iter().map(|it| it * power).find(|&it| it <= room).unwrap_or(power);
    let (left, floor, bar) = (x + 2.0, y + side - 1.5, ground.length(length));
    writeln!(svg, "<rect class='scale' x='{left}' y='{floor}' width='{bar}' height='0.5'/>")?;
    writeln!(
        svg,
        "<text x='{}' y='{}' text-anchor='start'>{}{}</text>",
        left + bar + 1.0,
        floor + 0.8,
        length as f32,
        if ground.is_metric { " m" } else { "" }
    )?;
    if ground.has_north {
        writeln!(
            svg,
            "<path d='M{0} {1}l1.2 4h-2.4z'/><text x='{0}' y='{2}'>N</text>",
            x + side - 3.0,
            y + 1.0,
            y + 7.8
        )?;
    }
    Ok(svg + "</g>\n</svg>\n")
}
