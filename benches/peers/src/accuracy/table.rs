//! The results, in Markdown.

use std::fmt::{self, Display, Formatter};

use super::column::Column;

#[derive(Clone, Copy)]
pub enum Cell {
    Error {
        error: f32,
        holds: bool,
    },
    /// Of a family of random scenes.
    Scenes {
        broken: u32,
        of: u32,
    },
    NoResult,
    NotRun,
}

impl Cell {
    /// How many scenes held, and how many were run.
    fn score(self) -> (u32, u32) {
        match self {
            Self::Error { holds, .. } => (holds.into(), 1),
            Self::Scenes { broken, of } => (of - broken, of),
            Self::NoResult => (0, 1),
            Self::NotRun => (0, 0),
        }
    }
}

impl Display for Cell {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let text = match *self {
            Self::Error { error, .. } => rounded(error),
            Self::Scenes { broken, of } => format!("{broken} of {of}"),
            Self::NoResult => "no result".into(),
            Self::NotRun => "-".into(),
        };
        let (held, run) = self.score();
        let bold = if held < run { "**" } else { "" };
        write!(out, "{bold}{text}{bold}")
    }
}

/// Three digits, or fewer where they would pass the third decimal.
fn rounded(value: f32) -> String {
    if value.abs() >= 1e6 {
        return format!("{value:.1e}");
    }
    let decimals = [1.0, 10.0, 100.0]
        .iter()
        .filter(|&&bound| value.abs() < bound)
        .count();
    let scale = 10_u32.pow(decimals as u32) as f32;
    // Adding zero turns -0 into 0.
    ((value * scale).round() / scale + 0.0).to_string()
}

pub struct Table<'a> {
    heading: &'a str,
    /// The headings before those of the engines.
    labels: &'a [&'a str],
    columns: &'a [Column],
    rows: Vec<(String, Vec<Cell>)>,
}

impl<'a> Table<'a> {
    pub fn new(heading: &'a str, labels: &'a [&'a str], columns: &'a [Column]) -> Self {
        Self {
            heading,
            labels,
            columns,
            rows: Vec::new(),
        }
    }

    pub fn push(&mut self, name: &str, notes: &[&str], cells: Vec<Cell>) {
        self.rows
            .push((format!("`{name}` | {}", notes.join(" | ")), cells));
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    fn total(&self, column: usize) -> String {
        let scores = self.rows.iter().map(|(_, cells)| cells[column].score());
        match scores.fold((0, 0), |sum, score| (sum.0 + score.0, sum.1 + score.1)) {
            (_, 0) => "-".into(),
            (held, run) => format!("{held} of {run}"),
        }
    }
}

impl Display for Table<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "## {}\n", self.heading)?;
        let headings = self.columns.iter().map(|column| &column.heading);
        row(out, &self.labels.join(" | "), headings)?;
        writeln!(
            out,
            "{}|",
            "| --- ".repeat(self.labels.len() + self.columns.len())
        )?;
        for (start, cells) in &self.rows {
            row(out, start, cells.iter())?;
        }
        let totals = (0..self.columns.len()).map(|column| self.total(column));
        row(
            out,
            &format!("held{}", " |".repeat(self.labels.len() - 1)),
            totals,
        )
    }
}

fn row(out: &mut Formatter, start: &str, cells: impl Iterator<Item = impl Display>) -> fmt::Result {
    write!(out, "| {start} |")?;
    for cell in cells {
        write!(out, " {cell} |")?;
    }
    writeln!(out)
}
