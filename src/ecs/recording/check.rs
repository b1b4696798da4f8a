//! Checks that a tape from a file can be replayed, and leads to its snapshot. Nothing is simulated:
//! a step changes what exists only by breaking joints, which the next commands then remove.

use crate::ecs::PhysicsSnapshot;
use crate::ecs::history::Tape;
use crate::simulation::{Command, Motion, State};

/// Colliders share shapes, so a few bytes could ask for any number of parts. A file may have this
/// many at a time, or one for each of its bytes.
const PARTS_ALLOWED: usize = 1 << 20;

pub fn check(tape: &Tape, end: &PhysicsSnapshot, bytes: usize) -> Result<(), String> {
    let first = end.steps().checked_sub(tape.steps.len() as u64);
    let first = first.ok_or("its steps are wrongly numbered")?;
    let (mut state, most_parts) = (tape.start.clone(), bytes.max(PARTS_ALLOWED));
    for (number, step) in (first + 1..).zip(&tape.steps) {
        apply(&mut state, &step.commands, most_parts)
            .and_then(|()| check_motions(&state, &step.motions))
            .map_err(|problem| format!("in step {number}, {problem}"))?;
    }
    apply(&mut state, &tape.pending, most_parts)?;
    if state.holds_the_same_as(end.state()) {
        Ok(())
    } else {
        Err("its steps do not lead to its last state".into())
    }
}

fn apply(state: &mut State, commands: &[Command], most_parts: usize) -> Result<(), String> {
    for command in commands {
        state.admit(command)?;
        state.apply(command);
        if state.part_count() > most_parts {
            return Err(format!("the colliders have more than {most_parts} parts"));
        }
    }
    Ok(())
}

fn check_motions(state: &State, motions: &[Motion]) -> Result<(), String> {
    if !motions.is_sorted_by(|a, b| a.id < b.id) {
        return Err("the bodies are out of order".into());
    }
    motions.iter().try_for_each(|it| state.admit_motion(it))
}
