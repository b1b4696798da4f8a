//! The columns of the tables: each is an engine at a rate.

use std::{num::NonZeroU16, path::Path, str::FromStr};

use crate::{Result, engine::Engine};

const OURS: &str = "ours";

/// An entry of `--engines`.
#[derive(Clone)]
pub struct Choice {
    name: String,
    heading: String,
    rate: Option<u32>,
}

impl FromStr for Choice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, rate) = match text.split_once('@') {
            Some((name, rate)) => (name, Some(parse_rate(rate)?)),
            None => (text, None),
        };
        let heading = match (name, name.strip_prefix("box3d:").map(NonZeroU16::from_str)) {
            (OURS, _) => "Ours".into(),
            ("box3d", _) => "Box3D".into(),
            ("rapier", _) => "Rapier".into(),
            ("avian", _) => "Avian".into(),
            (_, Some(Ok(substeps))) => format!("Box3D with {substeps} substeps"),
            _ => {
                return Err("the engines are ours, box3d, box3d:SUBSTEPS, rapier and avian".into());
            }
        };
        Ok(Self {
            name: name.into(),
            heading,
            rate,
        })
    }
}

/// Some cases count in steps, and mean something else at another rate.
pub fn parse_rate(text: &str) -> Result<u32, String> {
    match text.parse() {
        Ok(rate @ (60 | 64)) => Ok(rate),
        _ => Err("the rate must be 60 or 64".into()),
    }
}

pub struct Column {
    pub heading: String,
    pub engine: Engine,
    /// Steps a second.
    pub rate: u32,
}

/// Leaves out a column that repeats another.
pub fn columns(choices: &[Choice], usual_rate: u32, impetus: Option<&Path>) -> Result<Vec<Column>> {
    let wants_ours = choices.iter().any(|choice| choice.name == OURS);
    let ours = wants_ours.then(|| Engine::ours(impetus)).transpose()?;
    let mut columns = Vec::<Column>::new();
    for choice in choices {
        let rate = choice.rate.unwrap_or(usual_rate);
        let mut heading = choice.heading.clone();
        if rate != 60 {
            heading += &format!(" at {rate} Hz");
        }
        let engine = match &ours {
            Some(ours) if choice.name == OURS => ours.clone(),
            _ => Engine::peer(&choice.name)?,
        };
        if columns.iter().all(|column| column.heading != heading) {
            columns.push(Column {
                heading,
                engine,
                rate,
            });
        }
    }
    Ok(columns)
}
