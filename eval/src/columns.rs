//! Columns of text for a terminal, which go on in a further block where a table would be too wide.

use std::collections::{BTreeSet, HashMap};

use unicode_width::UnicodeWidthStr;

pub const GAP: usize = 2;

/// A heading, then its cells.
pub type Column = Vec<String>;

/// A user's name for something, with no control characters, and cut at the front if it is too wide.
pub fn name(text: &str, room: usize) -> String {
    let text = text.replace(char::is_control, "?");
    if text.width() <= room {
        return text;
    }
    let tails = text.char_indices().rev().map(|(start, _)| &text[start..]);
    format!("…{}", tails.take_while(|tail| tail.width() < room).last().unwrap_or_default())
}

/// Names that are shown together, cut so that no two become the same.
pub struct Names<'a>(HashMap<&'a str, String>);

impl<'a> Names<'a> {
    /// Names that end alike are cut at both ends. Only if that is not enough do they take more than `room`.
    pub fn new(all: impl IntoIterator<Item = &'a str>, room: usize) -> Self {
        let (mut alike, mut names) = (HashMap::<_, BTreeSet<_>>::new(), HashMap::new());
        for text in all {
            alike.entry(name(text, room)).or_default().insert(text);
        }
        for texts in alike.values() {
            let first = texts.first().copied().unwrap_or_default();
            let mut tails = first.char_indices().map(|(start, _)| &first[start..]);
            let common = tails.find(|tail| texts.iter().all(|it| it.ends_with(tail))).unwrap_or("");
            let front = |text: &str| {
                format!("{}…", name(&text[..text.len() - common.len()], room.max(1) - 1))
            };
            let cut = |text| if texts.len() == 1 { name(text, room) } else { front(text) };
            names.extend(texts.iter().map(|&text| (text, cut(text))));
        }
        let mut counts = HashMap::<_, usize>::new();
        names.values().for_each(|cut| *counts.entry(cut.clone()).or_default() += 1);
        for (text, cut) in names.iter_mut().filter(|it| counts[it.1] > 1) {
            *cut = name(text, usize::MAX);
        }
        Self(names)
    }

    /// One of them, as it is to be shown.
    pub fn of(&self, text: &str) -> String {
        self.0[text].clone()
    }
}

pub fn column<T>(heading: &str, items: &[T], cell: impl Fn(&T) -> String) -> Column {
    std::iter::once(heading.to_owned()).chain(items.iter().map(cell)).collect()
}

pub fn width(column: &Column) -> usize {
    column.iter().map(|cell| cell.width()).max().unwrap_or(0)
}

/// The first `names` columns are aligned left, and the rest right.
pub fn render(columns: &[Column], names: usize) -> String {
    let widths: Vec<_> = columns.iter().map(width).collect();
    let line = |row: usize| {
        let cells = columns.iter().zip(&widths).enumerate().map(|(at, (column, width))| {
            let (cell, padding) = (&column[row], " ".repeat(width - column[row].width()));
            if at < names { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
        });
        cells.collect::<Vec<_>>().join(&" ".repeat(GAP)).trim_end().to_owned() + "\n"
    };
    (0..columns[0].len()).map(line).collect()
}

/// Somebody's lines of text, with no control characters, and all but the first indented.
pub fn indented(text: &str) -> String {
    text.lines().map(|line| name(line, usize::MAX)).collect::<Vec<_>>().join("\n    ")
}

/// `columns` beside the `fixed` ones. Those that do not fit in `room` go into a further block.
pub fn side_by_side(
    fixed: &[Column],
    columns: impl Iterator<Item = Column>,
    room: usize,
) -> String {
    let mut blocks = vec![fixed.to_vec()];
    for next in columns {
        let fits = |block: &Vec<Column>| {
            block.iter().chain([&next]).map(|each| width(each) + GAP).sum::<usize>() <= room + GAP
        };
        let mut block = blocks.pop_if(|block| fits(block)).unwrap_or_else(|| fixed.to_vec());
        block.push(next);
        blocks.push(block);
    }
    blocks.iter().map(|block| render(block, 1)).collect::<Vec<_>>().join("\n")
}
