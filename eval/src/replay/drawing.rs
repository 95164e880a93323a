//! One starting position as an SVG picture.

use std::fmt::Write;

use anyhow::Result;
use sheepdog_env::Field;
use sheepdog_env::internal::Shape;

use super::ground::Ground;

pub fn svg(field: &Field) -> Result<String> {
    let ground = Ground::of(field);
    let (corner, side) = ground.view;
    let (x, y, side) = (corner.x - 1.5, corner.y - 1.5, side + 3.0);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='720' viewBox='{x} {y} {side} {side}'>\n"
    );
    let mut draw = |shape: Shape, style: &str| match shape {
        Shape::Rectangle([x, y, right, bottom]) => {
            writeln!(
                svg,
                "<rect x='{x}' y='{y}' width='{}' height='{}' {style}/>",
                right - x,
                bottom - y
            )
        }
        Shape::Circle([x, y, radius]) => {
            writeln!(svg, "<circle cx='{x}' cy='{y}' r='{radius}' {style}/>")
        }
    };
    let whole = Shape::Rectangle([x, y, x + side, y + side]);
    draw(whole, "fill='#35512f'")?;
    draw(ground.walls.unwrap_or(whole), "fill='#5d914e'")?;
    draw(ground.goal, "fill='#47733f'")?;
    ground
        .walls
        .map_or(Ok(()), |walls| draw(walls, "fill='none' stroke='#e2c48c' stroke-width='0.4'"))?;
    ground.obstacles.iter().try_for_each(|&obstacle| draw(obstacle, "fill='#e2c48c'"))?;
    ground.buildings.iter().try_for_each(|&building| draw(building, "fill='#8a8f86'"))?;
    ground.fires.iter().try_for_each(|&fire| draw(fire, "fill='#e8442a'"))?;
    for (animals, radius, style) in
        [(field.sheep(), 0.6, "fill='#faf8f0'"), (field.dogs(), 1.0, "fill='#ff7a1a'")]
    {
        for at in animals.iter().map(|&at| ground.point(at)) {
            draw(Shape::Circle([at.x, at.y, radius]), style)?;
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
