//! One starting position as an SVG picture, for checking a world file by eye.

use std::fmt::Write;

use anyhow::Result;
use sheepdog_env::{Field, Point, Shape};

use super::ground::{Drawn, Ground};

pub fn svg(field: &Field) -> Result<String> {
    let ground = Ground::of(field);
    let (corner, side) = ground.view;
    let (x, y, side) = (corner.x - 1.5, corner.y - 1.5, side + 3.0);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='720' viewBox='{x} {y} {side} {side}'>\n"
    );
    let mut draw = |Drawn(shape): Drawn, style: &str| {
        let points: String =
            shape.outline().iter().map(|at| format!("{:.3},{:.3} ", at.x, at.y)).collect();
        writeln!(svg, "<polygon points='{points}' {style}/>")
    };
    let whole = Drawn(Shape::around([Point::new(x, y), Point::new(x + side, y + side)]));
    draw(ground.walls.unwrap_or(whole), "fill='#5d914e'")?;
    draw(ground.goal, "fill='#47733f'")?;
    for (shapes, colour) in
        [(&ground.obstacles, "#e2c48c"), (&ground.buildings, "#8a8f86"), (&ground.fires, "#e8442a")]
    {
        shapes.iter().try_for_each(|&shape| draw(shape, &format!("fill='{colour}'")))?;
    }
    // A wide frame hides whatever reaches beyond the walls.
    if let Some([least, most]) = ground.walls.map(|walls| walls.0.bounds()) {
        let frame =
            Drawn(Shape::around([least - Point::new(side, side), most + Point::new(side, side)]));
        draw(frame, &format!("fill='none' stroke='#35512f' stroke-width='{}'", 2.0 * side))?;
        draw(
            Drawn(Shape::around([least, most])),
            "fill='none' stroke='#e2c48c' stroke-width='0.4'",
        )?;
    }
    for (animals, radius, colour) in
        [(field.sheep(), 0.6, "#faf8f0"), (field.dogs(), 1.0, "#ff7a1a")]
    {
        for Point { x, y } in animals.iter().map(|&at| ground.point(at)) {
            writeln!(svg, "<circle cx='{x}' cy='{y}' r='{radius}' fill='{colour}'/>")?;
        }
    }
    for [a, b] in &ground.fences {
        writeln!(
            svg,
            "<path d='M{} {}L{} {}' stroke='#e2c48c' stroke-width='0.4'/>",
            a.x, a.y, b.x, b.y
        )?;
    }
    Ok(svg + "</svg>\n")
}
