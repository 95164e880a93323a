//! A CSV as a spreadsheet may have saved it: any usual delimiter, and perhaps a title on top.

use anyhow::{Context, Result, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};

const DELIMITERS: &[u8] = b",;\t|";
const MOST_TITLE_LINES: usize = 100;

/// A header, and the rows under it that are not blank.
pub struct Table {
    header: Vec<String>,
    rows: Vec<StringRecord>,
}

/// One row of a [`Table`].
pub struct Row<'a> {
    header: &'a [String],
    cells: &'a StringRecord,
}

impl Table {
    /// The table under the first line that has all the `required` columns.
    pub fn parse(file: &str, text: &str, required: &[&str]) -> Result<Self> {
        let has_all =
            |line: &[String]| required.iter().all(|name| line.iter().any(|it| it == name));
        Self::under(file, text, &required.join(","), has_all)
    }

    /// The table under the first line that `is_header`. Messages call its columns `wanted`.
    pub fn under(
        file: &str,
        text: &str,
        wanted: &str,
        is_header: impl Fn(&[String]) -> bool,
    ) -> Result<Self> {
        let headed = DELIMITERS.iter().find_map(|&delimiter| {
            let mut reader = ReaderBuilder::new();
            reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
            let mut records = reader.from_reader(text.as_bytes()).into_records();
            let mut lines = records.by_ref().take(MOST_TITLE_LINES).flatten().map(column_names);
            let header = lines.find(|line| is_header(line))?;
            Some((header, records))
        });
        let (header, records) = headed
            .with_context(|| format!("{file} has no header line with the columns {wanted}"))?;
        let mut rows = Vec::new();
        for record in records {
            let cells = record.with_context(|| format!("{file} is not a readable CSV"))?;
            let line = Row { header: &header, cells: &cells }.line();
            let fits = cells.iter().skip(header.len()).all(str::is_empty);
            ensure!(fits, "{file}, line {line}: it has more cells than the header");
            // Files that were joined end to end repeat their header.
            let is_header = cells.get(0).is_some_and(|it| it.eq_ignore_ascii_case(&header[0]))
                && column_names(cells.clone()) == header;
            rows.extend(
                Some(cells).filter(|cells| !is_header && cells.iter().any(|cell| !cell.is_empty())),
            );
        }
        Ok(Self { header, rows })
    }

    /// The names of its columns, in lower case.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.header.iter().map(String::as_str).filter(|name| !name.is_empty())
    }

    /// Its rows.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows.iter().map(|cells| Row { header: &self.header, cells })
    }
}

impl<'a> Row<'a> {
    /// Its line in the file.
    pub fn line(&self) -> u64 {
        self.cells.position().map_or(0, csv::Position::line)
    }

    /// The cell in `column`, which is empty if there is no such column.
    pub fn get(&self, column: &str) -> &'a str {
        let index = self.header.iter().position(|name| name == column);
        index.and_then(|index| self.cells.get(index)).unwrap_or("")
    }

    /// A measurement, with a decimal point or a decimal comma.
    pub fn number(&self, column: &str) -> Option<f64> {
        self.get(column).replace(',', ".").parse().ok()
    }
}

fn column_names(line: StringRecord) -> Vec<String> {
    line.iter().map(|cell| cell.trim_matches('"').trim().replace(' ', "_").to_lowercase()).collect()
}

/// A spreadsheet runs a cell that starts with one of these; the last is the escape itself.
const FORMULA_STARTS: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];

/// `text` as a CSV cell that a spreadsheet shows rather than runs.
pub fn as_text(text: &str) -> String {
    if text.starts_with(FORMULA_STARTS) { format!("'{text}") } else { text.to_owned() }
}

pub fn from_text(cell: &str) -> String {
    cell.strip_prefix('\'')
        .filter(|rest| rest.starts_with(FORMULA_STARTS))
        .unwrap_or(cell)
        .to_owned()
}
