//! A comparison's main table for a paper, as LaTeX that needs no package, or as Markdown.

use std::path::Path;

use anyhow::Result;
use sheepdog_env::io::Output;

use super::table::{figure, percent};
use super::{Comparison, Estimate};
use crate::columns::{Column, column};

/// More configurations than this go on in a further table.
const MOST_CONFIGURATIONS: usize = 4;
/// Beyond ASCII, pdfLaTeX sets these with no package. Any other stops it, and so is given by its number.
const PLAIN: &str = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ\
    ĂăĆćČčĎďĚěĞğİıĽľŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž°µ×²³–—‘’“”…";
const GREEK: &str = "αβγδεζηθικλμνξοπρςστυφχψωΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ\
    άέήίόύώϊϋΆΈΉΊΌΎΏ";
const GREEK_IN_MATHS: &str = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho \
    varsigma sigma tau upsilon varphi chi psi omega A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P Sigma T \
    Upsilon Phi X Psi Omega acute\\alpha acute\\varepsilon acute\\eta acute\\iota acute{o} acute\\upsilon \
    acute\\omega ddot\\iota ddot\\upsilon acute{A} acute{E} acute{H} acute{I} acute{O} acute\\Upsilon acute\\Omega";

impl Comparison {
    /// Writes the table as LaTeX if the name of `file` ends in `.tex`, and else as Markdown.
    pub fn write_table(&self, file: impl AsRef<Path>) -> Result<()> {
        let is_latex = file.as_ref().extension().is_some_and(|it| it.eq_ignore_ascii_case("tex"));
        let (caption, tables) = (self.caption(), self.tables());
        let text = match is_latex {
            true => format!(
                "\\begin{{table}}\n\\centering\\small\\setlength{{\\tabcolsep}}{{3pt}}\n\\caption{{{}}}\n{}\\end{{table}}\n",
                latex(&caption),
                Vec::from_iter(tables.iter().map(|it| tabular(it))).join("\n\\medskip\n")
            ),
            false => format!(
                "{}\n\n{}",
                markdown(&caption),
                Vec::from_iter(tables.iter().map(|it| pipes(it))).join("\n")
            ),
        };
        Output::Table.write(file.as_ref(), text.as_bytes())
    }

    fn caption(&self) -> String {
        let (unit, layouts) =
            (self.clock().0, self.configurations.iter().map(|it| it.layouts).min().unwrap_or(0));
        let notes = String::from_iter(self.notes.iter().map(|note| format!(" {note}")));
        format!(
            "Mean {unit} ± half the 95% interval in {}, over {layouts} layouts of each configuration. A timeout counts as the limit. \
             The ratio is the geometric mean against {}, with its 95% interval.{notes}",
            self.title, self.rival
        )
    }

    fn tables(&self) -> Vec<Vec<Column>> {
        let (methods, tick) = (Vec::from_iter(0..self.methods.len()), self.clock().1);
        let names = column("dog", &self.methods, |it| {
            if it.runs.len() > 1 {
                format!("{} ({} runs)", it.name, it.runs.len())
            } else {
                it.name.clone()
            }
        });
        let time = |Estimate { value, interval }: Estimate| {
            let shown = figure(value * tick);
            let decimals = shown.split_once('.').map_or(0, |it| it.1.len());
            interval.map_or(shown.clone(), |[_, high]| {
                format!("{shown} ± {:.decimals$}", (high - value) * tick)
            })
        };
        let ratio = |Estimate { value, interval }| {
            interval.map_or(format!("{value:.2}"), |[low, high]| {
                format!("{value:.2} [{low:.2}, {high:.2}]")
            })
        };
        let times = self
            .configurations
            .iter()
            .map(|row| column(&row.name, &methods, |&it| time(row.methods[it].ticks)));
        let overall = [
            column("finished", &self.overall, |it| percent(it.finish_rate)),
            column("ratio", &self.overall, |it| it.ratio_to_rival.map_or("-".to_owned(), ratio)),
        ];
        let columns = Vec::from_iter(times.chain(overall));
        let width = columns.len().div_ceil(columns.len().div_ceil(MOST_CONFIGURATIONS + 1));
        columns.chunks(width).map(|some| [std::slice::from_ref(&names), some].concat()).collect()
    }
}

fn rows(columns: &[Column], escaped: fn(&str) -> String, between: &str) -> Vec<String> {
    (0..columns[0].len())
        .map(|row| Vec::from_iter(columns.iter().map(|it| escaped(&it[row]))).join(between))
        .collect()
}

fn tabular(columns: &[Column]) -> String {
    let rows = Vec::from_iter(
        rows(columns, latex, " & ").into_iter().map(|row| format!("{{}}{row} \\\\\n")),
    );
    format!(
        "\\begin{{tabular}}{{l{}}}\n\\hline\n{}\\hline\n{}\\hline\n\\end{{tabular}}\n",
        "r".repeat(columns.len() - 1),
        rows[0],
        rows[1..].concat()
    )
}

fn pipes(columns: &[Column]) -> String {
    let rows = Vec::from_iter(
        rows(columns, markdown, " | ").into_iter().map(|row| format!("| {row} |\n")),
    );
    format!("{}|---|{}\n{}", rows[0], "--:|".repeat(columns.len() - 1), rows[1..].concat())
}

fn latex(text: &str) -> String {
    let letter = |it: char| match it {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{it}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '<' | '>' | '|' => format!("${it}$"),
        '±' => "$\\pm$".to_owned(),
        _ if it.is_control() => "?".to_owned(),
        _ if it.is_ascii() || PLAIN.contains(it) => it.to_string(),
        _ => GREEK.chars().zip(GREEK_IN_MATHS.split(' ')).find(|pair| pair.0 == it).map_or_else(
            || format!("[U+{:04X}]", u32::from(it)),
            |(_, name)| if name.len() == 1 { name.to_owned() } else { format!("$\\{name}$") },
        ),
    };
    text.chars().map(letter).collect()
}

fn markdown(text: &str) -> String {
    let letter =
        |it: char| if "\\`*_[<>|&$~".contains(it) { format!("\\{it}") } else { it.to_string() };
    text.replace(char::is_control, "?").chars().map(letter).collect()
}
