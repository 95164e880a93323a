//! A picture in a GIF's 256 colours, with smooth edges.
//!
//! Shapes are drawn at twice the size in seven inks. Four dots can mix those in 210 ways, so every
//! mixture gets a colour of its own and nothing has to be quantised.

use std::convert::Infallible;

use embedded_graphics::pixelcolor::PixelColor;
use embedded_graphics::prelude::{DrawTarget, OriginDimensions, Pixel, Size};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ink {
    Black,
    Grass,
    Pen,
    Halo,
    Fence,
    White,
    Dog,
}

impl PixelColor for Ink {
    type Raw = ();
}

const INKS: [[u8; 3]; 7] = [
    [22, 26, 24],
    [93, 145, 78],
    [76, 124, 72],
    [140, 165, 82],
    [226, 196, 140],
    [250, 248, 240],
    [255, 122, 26],
];

/// The colour that no mixture has, for pixels that keep the last frame's.
pub const UNCHANGED: u8 = 255;

pub struct Canvas {
    /// In dots, which are half a pixel wide.
    size: Size,
    dots: Vec<Ink>,
    /// The side of the square of dots that each drawn point fills.
    pub nib: usize,
    pub palette: Vec<u8>,
    colour_of: Vec<u8>,
}

impl Canvas {
    /// A canvas of `size` dots, which must be even.
    pub fn new(size: Size) -> Self {
        let mut mixtures: Vec<[usize; 4]> = Vec::new();
        let mut colour_of = Vec::new();
        for code in 0..INKS.len().pow(4) {
            let mut inks = [0, 1, 2, 3].map(|dot| code / INKS.len().pow(dot) % INKS.len());
            inks.sort_unstable();
            let known = mixtures.iter().position(|mixture| *mixture == inks);
            colour_of.push(known.unwrap_or(mixtures.len()) as u8);
            mixtures.extend(known.is_none().then_some(inks));
        }
        let blend = |inks: &[usize; 4], channel: usize| {
            (inks.iter().map(|&ink| usize::from(INKS[ink][channel])).sum::<usize>() / 4) as u8
        };
        let mut palette: Vec<_> = mixtures
            .iter()
            .flat_map(|inks| [0, 1, 2].map(|channel| blend(inks, channel)))
            .collect();
        palette.resize(3 * 256, 0);
        let dots = vec![Ink::Black; (size.width * size.height) as usize];
        Self { size, dots, nib: 1, palette, colour_of }
    }

    /// Each pixel's index in the palette, row by row.
    pub fn pixels(&self) -> Vec<u8> {
        let width = self.size.width as usize;
        let rows = self.dots.chunks_exact(2 * width).flat_map(|rows| {
            (0..width)
                .step_by(2)
                .map(move |x| [rows[x], rows[x + 1], rows[width + x], rows[width + x + 1]])
        });
        rows.map(|dots| {
            self.colour_of[dots.iter().fold(0, |code, &ink| code * INKS.len() + ink as usize)]
        })
        .collect()
    }
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        self.size
    }
}

impl DrawTarget for Canvas {
    type Color = Ink;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Ink>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        let (width, height, nib) = (self.size.width as usize, self.size.height as usize, self.nib);
        for Pixel(at, ink) in pixels {
            if let (Ok(x), Ok(y)) = (usize::try_from(at.x), usize::try_from(at.y))
                && (x + 1) * nib <= width
                && (y + 1) * nib <= height
            {
                for row in y * nib..(y + 1) * nib {
                    self.dots[row * width + x * nib..][..nib].fill(ink);
                }
            }
        }
        Ok(())
    }
}
