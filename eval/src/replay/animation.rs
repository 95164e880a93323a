//! A replay as a GIF.

use anyhow::Result;
use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_9X15_BOLD;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, PrimitiveStyle, Rectangle};
use embedded_graphics::text::{Alignment, Text};
use sheepdog_env::rules::{FENCE_X, FIELD_SIZE, GATE_HIGH, GATE_LOW, RUN_RADIUS};

use super::Replay;
use super::canvas::{Canvas, Ink, UNCHANGED};
use super::recording::{Recording, UNITS_PER_METRE};

/// Lengths are in the canvas's dots.
const DOTS_PER_METRE: f64 = 8.0;
const FIELD: i32 = (FIELD_SIZE * DOTS_PER_METRE) as i32;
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
        for (place, game) in replay.games.iter().enumerate() {
            draw_game(&mut canvas, corner(place % columns, place / columns), replay, game, tick);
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
    let dots = |metres: f64| (metres * DOTS_PER_METRE).round() as i32;
    let mut block = |from: Point, to: Point, ink| {
        let Ok(()) = canvas.fill_solid(&Rectangle::with_corners(origin + from, origin + to), ink);
    };
    let fence = dots(FENCE_X);
    block(Point::new(-MARGIN, -CAPTION), Point::new(FIELD + MARGIN, FIELD + MARGIN), Ink::Black);
    block(Point::zero(), Point::new(fence, FIELD - 1), Ink::Pen);
    block(Point::new(fence, 0), Point::new(FIELD - 1, FIELD - 1), Ink::Grass);
    block(Point::new(fence - 2, 0), Point::new(fence + 1, dots(GATE_LOW)), Ink::Fence);
    block(Point::new(fence - 2, dots(GATE_HIGH)), Point::new(fence + 1, FIELD - 1), Ink::Fence);

    let (dogs, sheep) = game.frames[tick].as_chunks().0.split_at(replay.dogs);
    let mut disc = |at: &[i16; 2], diameter: i32, ink| {
        let [x, y] = at.map(|units| dots(f64::from(units) / UNITS_PER_METRE));
        let circle = Circle::with_center(origin + Point::new(x, y), diameter as u32);
        let Ok(()) = circle.into_styled(PrimitiveStyle::with_fill(ink)).draw(canvas);
    };
    dogs.iter().for_each(|dog| disc(dog, dots(2.0 * RUN_RADIUS), Ink::Halo));
    for (number, sheep) in sheep[..replay.sheep].iter().enumerate().rev() {
        disc(sheep, 10, if number < replay.black.unwrap_or(0) { Ink::Black } else { Ink::White });
    }
    for dog in dogs {
        disc(dog, 17, Ink::Black);
        disc(dog, 13, Ink::Dog);
    }
    draw_caption(canvas, corner, game, tick);
}

fn draw_caption(canvas: &mut Canvas, corner: Point, game: &Recording, tick: usize) {
    let name: String =
        game.outcome.player.replace(char::is_control, "?").chars().take(NAME_LETTERS).collect();
    let (status, ink) = match (tick == game.outcome.ticks as usize, game.outcome.finished) {
        _ if game.outcome.forfeit.is_some() && tick + 1 == game.frames.len() => {
            ("forfeited".to_owned(), Ink::Dog)
        }
        (true, true) => (format!("done in {tick} ticks"), Ink::Dog),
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
