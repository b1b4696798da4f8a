//! `peers accuracy`: measures the engines on scenes whose outcome physics dictates, and prints tables.

mod case;
mod column;
mod laws;
mod loads;
mod measure;
mod mishaps;
mod table;
mod trial;
mod truth;

use std::{
    fs,
    io::{self, Write},
    num::NonZeroU32,
    path::PathBuf,
    time::Duration,
};

use clap::Args;

use self::{
    case::Case,
    column::{Choice, Column, parse_rate},
    laws::Family,
    table::{Cell, Table},
    trial::{Failure, Trial},
};
use crate::{Result, draft::Draft};

/// Each table's name for `--only`, its heading and its cases.
const GROUPS: [(&str, &str, &[Case]); 3] = [
    ("truth", "Textbook scenes", truth::CASES),
    ("mishaps", "Everyday mishaps", mishaps::CASES),
    ("loads", "Machines and heavy loads", loads::CASES),
];
const LAWS: &str = "laws";

#[derive(Args)]
pub struct Accuracy {
    /// Only these cases, families of random scenes, or tables: truth, mishaps, loads, laws
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// The columns. `@64` gives one a rate of its own, and `box3d:8` is Box3D with 8 substeps
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "ours,ours@64,box3d,rapier,avian"
    )]
    engines: Vec<Choice>,
    /// How many random scenes each family has
    #[arg(long, default_value = "20")]
    seeds: NonZeroU32,
    /// 60, or 64 as in Bevy
    #[arg(long, default_value = "60", value_parser = parse_rate)]
    steps_per_second: u32,
    /// After how many seconds a run is stopped, and fails
    #[arg(long, value_name = "SECONDS", default_value = "300")]
    timeout: NonZeroU32,
    /// The `impetus` command [default: built from this checkout]
    #[arg(long)]
    impetus: Option<PathBuf>,
    /// Where the scene files are written
    #[arg(long, default_value = "target/scenes/accuracy")]
    folder: PathBuf,
}

impl Accuracy {
    pub fn execute(&self) -> Result<()> {
        if let Some(name) = self.only.iter().find(|name| !is_known(name)) {
            return Err(format!("no case, family or table is called {name:?}").into());
        }
        fs::create_dir_all(&self.folder)
            .map_err(|error| format!("{}: {error}", self.folder.display()))?;
        let columns = column::columns(
            &self.engines,
            self.steps_per_second,
            self.impetus.as_deref(),
        )?;
        for column in &columns {
            self.check_that_it_runs(column)?;
        }
        let mut tables = Vec::new();
        for (group, heading, cases) in GROUPS {
            let mut table = Table::new(heading, &["Scene", "Error", "Limit"], &columns);
            for case in cases.iter().filter(|case| self.wants(group, case.name)) {
                let cells = columns.iter().map(|column| self.measure(case, column));
                table.push(
                    case.name,
                    &[case.unit, &case.limit.to_string()],
                    cells.collect(),
                );
            }
            tables.push(table);
        }
        let mut table = Table::new(
            "Random scenes that break a law",
            &["Family", "Scene"],
            &columns,
        );
        for family in laws::FAMILIES
            .iter()
            .filter(|family| self.wants(LAWS, family.name))
        {
            let cells = columns.iter().map(|column| self.count(family, column));
            table.push(family.name, &[family.about], cells.collect());
        }
        tables.push(table);
        // Printed together, the tables are not broken up by the progress.
        for table in tables.iter().filter(|table| !table.is_empty()) {
            write!(io::stdout(), "\n{table}")?;
        }
        Ok(())
    }

    fn wants(&self, group: &str, name: &str) -> bool {
        self.only.is_empty()
            || self
                .only
                .iter()
                .any(|wanted| wanted == group || wanted == name)
    }

    fn trial<'a>(&'a self, name: &str, column: &'a Column) -> Trial<'a> {
        let timeout = Duration::from_secs(self.timeout.get().into());
        Trial::new(column, &self.folder, name, timeout)
    }

    /// A wrong path or a bad build would otherwise pass for an engine that fails every case.
    fn check_that_it_runs(&self, column: &Column) -> Result<()> {
        match self.trial("empty", column).steps(&Draft::default(), 1, 1) {
            Ok(_) => Ok(()),
            Err(failure) => Err(format!("{} does not run: {failure}", column.heading).into()),
        }
    }

    fn measure(&self, case: &Case, column: &Column) -> Cell {
        let result = (case.measure)(&self.trial(case.name, column));
        let (cell, remark) = match result {
            Ok(error) if error.is_finite() => {
                let holds = error <= case.limit;
                let verdict = if holds { "holds" } else { "over the limit" };
                (
                    Cell::Error { error, holds },
                    format!("{error} {}, {verdict}", case.unit),
                )
            }
            Ok(_) => (Cell::NoResult, "the error is not finite".into()),
            Err(failure @ Failure::Unreadable(_)) => (Cell::NotRun, failure.to_string()),
            Err(failure) => (Cell::NoResult, failure.to_string()),
        };
        eprintln!("{}, {}: {remark}", case.name, column.heading);
        cell
    }

    fn count(&self, family: &Family, column: &Column) -> Cell {
        let (mut broken, of) = (0, self.seeds.get());
        for seed in 0..of {
            let name = format!("{}_{seed}", family.name);
            let Err(failure) = family.check(&self.trial(&name, column), seed) else {
                continue;
            };
            eprintln!("{name}, {}: {failure}", column.heading);
            if let Failure::Unreadable(_) = failure {
                return Cell::NotRun;
            }
            broken += 1;
        }
        eprintln!(
            "{}, {}: {broken} of {of} break a law",
            family.name, column.heading
        );
        Cell::Scenes { broken, of }
    }
}

fn is_known(name: &str) -> bool {
    let in_group = |&(group, _, cases): &(&str, &str, &[Case])| {
        group == name || cases.iter().any(|case| case.name == name)
    };
    name == LAWS
        || GROUPS.iter().any(in_group)
        || laws::FAMILIES.iter().any(|family| family.name == name)
}
