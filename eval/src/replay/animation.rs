//! A replay as a GIF, for places that cannot show a web page.

use anyhow::Result;
use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_9X15_BOLD;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, Line, PrimitiveStyle, Rectangle};
use embedded_graphics::text::{Alignment, Text};

use super::Replay;
use super::canvas::{Canvas, Ink, UNCHANGED};
use super::ground::Drawn;
use super::minds::BURIED;
use super::recording::{Known, Recording, position};
use crate::columns::Names;

/// Lengths are in the canvas's dots.
const FIELD: i32 = 800;
/// The drawing library squares a diameter in 32 bits.
const LARGEST_CIRCLE: u32 = 20_000;
const MARGIN: i32 = 16;
const CAPTION: i32 = 52;
const NAME_LETTERS: usize = 22;
const MOST_COLUMNS: usize = 3;
const MOST_FRAMES: usize = 300;
/// In hundredths of a second.
const FRAME_DELAY: u16 = 5;
const LAST_DELAY: u16 = 250;

pub fn encode(replay: &Replay) -> Result<Vec<u8>> {
    let columns = replay.games.len().min(MOST_COLUMNS);
    let corner = |column: usize, row: usize| {
        Point::new(
            MARGIN + column as i32 * (FIELD + MARGIN),
            row as i32 * (CAPTION + FIELD + MARGIN),
        )
    };
    let far = corner(columns, replay.games.len().div_ceil(columns));
    let mut canvas = Canvas::new(Size::new(far.x as u32, far.y as u32));
    let (width, height) = (far.x as u16 / 2, far.y as u16 / 2);
    let mut gif = gif::Encoder::new(Vec::new(), width, height, &canvas.palette)?;
    gif.set_repeat(gif::Repeat::Infinite)?;

    let last = replay.games.iter().map(|game| game.frames.len() - 1).max().unwrap_or(0);
    let mut shown = vec![UNCHANGED; usize::from(width) * usize::from(height)];
    for tick in (0..last).step_by(last.div_ceil(MOST_FRAMES).max(1)).chain([last]) {
        for (index, game) in replay.games.iter().enumerate() {
            draw_game(&mut canvas, corner(index % columns, index / columns), replay, game, tick);
        }
        let pixels = canvas.pixels();
        let changes =
            pixels.iter().zip(&shown).map(|(&new, &old)| if new == old { UNCHANGED } else { new });
        let mut frame = gif::Frame::from_indexed_pixels(
            width,
            height,
            changes.collect::<Vec<_>>(),
            Some(UNCHANGED),
        );
        frame.delay = if tick == last { LAST_DELAY } else { FRAME_DELAY };
        gif.write_frame(&frame)?;
        shown = pixels;
    }
    Ok(gif.into_inner()?)
}

fn draw_game(canvas: &mut Canvas, corner: Point, replay: &Replay, game: &Recording, tick: usize) {
    let tick = tick.min(game.frames.len() - 1);
    let origin = corner + Point::new(0, CAPTION);
    let around = Rectangle::with_corners(
        corner - Point::new(MARGIN, 0),
        origin + Point::new(FIELD + MARGIN, FIELD + MARGIN),
    );
    let Ok(()) = canvas.fill_solid(&around, Ink::Black);
    let (ground, panel) = (&replay.ground, Rectangle::new(origin, Size::new_equal(FIELD as u32)));
    let dots = |length: f64| (length / ground.view.1 * f64::from(FIELD)).round() as i32;
    let dot = |at: sheepdog_env::Point| {
        origin + Point::new(dots(at.x - ground.view.0.x), dots(at.y - ground.view.0.y))
    };
    let area = |Drawn(shape): &Drawn| {
        Rectangle::with_corners(dot(shape.bounds()[0]), dot(shape.bounds()[1]))
    };
    let grass = ground.walls.as_ref().map_or(panel, area).intersection(&panel);
    let boundary = ground
        .walls
        .iter()
        .filter(|it| it.0.outline().len() != 4 || !it.0.contains(it.0.bounds()[1]))
        .map(|it| (it, Ink::Grass));
    let Ok(()) = canvas
        .fill_solid(&grass, if boundary.clone().count() > 0 { Ink::Black } else { Ink::Grass });
    let inked = [
        (&ground.keep_out, Ink::Black),
        (&ground.buildings, Ink::Halo),
        (&ground.obstacles, Ink::Fence),
        (&ground.fires, Ink::Dog),
    ];
    let obstacles =
        inked.into_iter().flat_map(|(shapes, ink)| shapes.iter().map(move |shape| (shape, ink)));
    for (shape, ink) in boundary
        .chain([(ground.goal_at(game.stages.partition_point(|&it| it as usize <= tick)), Ink::Pen)])
        .chain(obstacles)
    {
        let step = ground.view.1 / f64::from(FIELD);
        let is_inside = |dot: &Point| {
            shape.0.contains(
                ground.view.0
                    + sheepdog_env::Point::new(
                        (dot.x - origin.x).into(),
                        (dot.y - origin.y).into(),
                    ) * step,
            )
        };
        let Ok(()) = canvas.draw_iter(
            area(shape).intersection(&grass).points().filter(is_inside).map(|dot| Pixel(dot, ink)),
        );
    }
    for &[from, to] in &ground.fences {
        let rail =
            Line::new(dot(from), dot(to)).into_styled(PrimitiveStyle::with_stroke(Ink::Fence, 4));
        let Ok(()) = rail.draw(&mut canvas.clipped(&grass));
    }

    let (dogs, sheep) = game.frames[tick].as_chunks().0.split_at(replay.dogs);
    let mut circle = |at: &[i16; 2], diameter: i32, style| {
        let circle = Circle::with_center(dot(position(at)), (diameter as u32).min(LARGEST_CIRCLE));
        let Ok(()) = circle.into_styled(style).draw(&mut canvas.clipped(&panel.offset(MARGIN / 2)));
    };
    let (disc, ring) = (PrimitiveStyle::with_fill, |ink| PrimitiveStyle::with_stroke(ink, 2));
    let is_heard = |animal: usize| game.unheard.get(tick).is_none_or(|it| it[animal] == 0);
    let heard_dogs =
        dogs.iter().zip(&game.bodies).enumerate().filter(|it| is_heard(it.0)).map(|it| it.1);
    for (dog, body) in heard_dogs.clone() {
        circle(dog, dots(2.0 * ground.fear[1] * body.fierceness).min(FIELD / 4), disc(Ink::Halo));
    }
    for (number, sheep) in
        sheep[..replay.sheep].iter().enumerate().rev().filter(|it| is_heard(replay.dogs + it.0))
    {
        circle(
            sheep,
            dots(2.0 * ground.sheep_radius).max(10),
            disc(if number < replay.black.unwrap_or(0) { Ink::Black } else { Ink::White }),
        );
    }
    for walker in game.walks.get(tick).into_iter().flat_map(|it| it.as_chunks().0) {
        circle(walker, dots(2.0 * ground.walker_radius).max(14), disc(Ink::Fence));
        circle(walker, dots(2.0 * ground.walker_radius).max(14), ring(Ink::White));
    }
    if let Some(minds) = &game.minds {
        for (sheep, _) in
            sheep.iter().zip(&minds.states[tick]).filter(|(_, state)| **state == BURIED)
        {
            circle(sheep, 6, disc(Ink::Black));
        }
        let animals = game.frames[tick].as_chunks().0;
        for said in minds.messages.iter().filter(|said| said.tick as usize == tick) {
            circle(&animals[said.to.unwrap_or(said.from)], 24, ring(Ink::White));
        }
    }
    if let Some((dog, belief)) = replay.seen_by.zip(game.beliefs.get(tick)) {
        game.bodies[dog]
            .sight
            .inspect(|sight| circle(&dogs[dog], dots(2.0 * sight), ring(Ink::White)));
        let (positions, known) = belief.split_at(2 * (replay.sheep + 1));
        for (number, (at, &known)) in positions.as_chunks().0.iter().zip(known).enumerate() {
            if known != Known::Not as i16 {
                circle(at, if number == replay.sheep { 36 } else { 16 }, ring(Ink::Dog));
            }
        }
    }
    for (dog, body) in heard_dogs {
        let has_stopped = body.stopped_at.is_some_and(|stopped| stopped as usize <= tick);
        let diameter = dots(2.0 * body.radius).max(17);
        circle(dog, diameter, disc(Ink::Black));
        circle(dog, diameter - 4, if has_stopped { ring(Ink::Dog) } else { disc(Ink::Dog) });
    }
    for (dog, kind) in
        dogs.iter().zip(&game.bodies).filter_map(|(dog, body)| Some((dog, body.kind.as_ref()?)))
    {
        let (at, style) = (
            dot(position(dog)) + Point::new(12, -8),
            MonoTextStyle::new(&FONT_9X15_BOLD, Ink::White),
        );
        let Ok(_) = Text::new(kind, at, style).draw(&mut canvas.clipped(&panel));
    }
    if let Some([held, headings @ ..]) = game.poses.get(tick).map(Vec::as_slice) {
        for ((dog, body), &heading) in
            dogs.iter().zip(&game.bodies).zip(headings).filter(|it| it.0.1.has_wheels)
        {
            let nose = position(dog)
                + sheepdog_env::Point::at_angle(f64::from(heading) / 100.0) * body.radius.max(1.0);
            let Ok(()) = Line::new(dot(position(dog)), dot(nose))
                .into_styled(PrimitiveStyle::with_stroke(Ink::Black, 4))
                .draw(canvas);
        }
        let Ok(()) = canvas.fill_solid(
            &Rectangle::new(origin, Size::new((FIELD * i32::from(*held) / 10_000) as u32, 8)),
            Ink::Dog,
        );
    }
    draw_caption(canvas, corner, game, tick, replay);
}

fn draw_caption(
    canvas: &mut Canvas,
    corner: Point,
    game: &Recording,
    tick: usize,
    replay: &Replay,
) {
    let end =
        game.outcome.ticks + if game.outcome.finished { replay.hold.saturating_sub(1) } else { 0 };
    let names = Names::new(replay.outcomes().map(|it| it.player.as_str()), NAME_LETTERS);
    // The font has only ASCII.
    let name = names.of(&game.outcome.player).replace('…', "~");
    let (status, ink) = match (tick == end as usize && !replay.is_recorded, game.outcome.finished) {
        _ if game.outcome.forfeit.is_some() && tick + 1 == game.frames.len() => {
            ("forfeited".to_owned(), Ink::Dog)
        }
        (true, true) if end > game.outcome.ticks => {
            (format!("held from {}", game.outcome.ticks), Ink::Dog)
        }
        (true, true) => (format!("done in {} ticks", game.outcome.ticks), Ink::Dog),
        (true, false) => ("timed out".to_owned(), Ink::Dog),
        (false, _) => (format!("tick {tick}"), Ink::White),
    };
    canvas.nib = 2;
    let left = (corner + Point::new(0, CAPTION - MARGIN)) / 2;
    let right = left + Point::new(FIELD / 2, 0);
    for (text, at, ink, side) in
        [(name, left, Ink::White, Alignment::Left), (status, right, ink, Alignment::Right)]
    {
        let Ok(_) = Text::with_alignment(&text, at, MonoTextStyle::new(&FONT_9X15_BOLD, ink), side)
            .draw(canvas);
    }
    canvas.nib = 1;
}
