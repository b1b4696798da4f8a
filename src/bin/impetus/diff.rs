//! `impetus diff`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use bevy_impetus::PhysicsRecording;

use crate::Failure;

#[derive(clap::Args)]
pub struct Flags {
    /// A recording
    first: PathBuf,
    /// Another, of the same steps
    second: PathBuf,
}

pub fn diff(flags: &Flags) -> Result<ExitCode, Failure> {
    let first = PhysicsRecording::read(&flags.first)?;
    let second = PhysicsRecording::read(&flags.second)?;
    let held = [&first, &second].map(|recording| match recording.steps() {
        Some(steps) => format!("steps {} to {}", steps.start(), steps.end()),
        None => "no steps".into(),
    });
    let holdings = format!("the first holds {}, and the second {}", held[0], held[1]);
    let Some(common) = first.steps_in_common(&second) else {
        return Err(Failure::NothingInCommon(holdings));
    };
    let (from, to) = common.into_inner();
    let difference = first.first_difference(&second);
    let verdict = match &difference {
        Some(it) if it.step == from && from > 1 => {
            format!(
                "they part at {it}\nthat is the first step in common, so it may have begun earlier"
            )
        }
        Some(it) => format!("they part at {it}"),
        None if held[0] == held[1] => format!("they agree from step {from} to step {to}"),
        None => format!("they agree from step {from} to step {to}; {holdings}"),
    };
    // The verdict is the exit status, so it must outlive a closed pipe.
    let _ = writeln!(io::stdout(), "{verdict}");
    Ok(ExitCode::from(u8::from(difference.is_some())))
}
