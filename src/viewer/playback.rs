//! Opens a recording, and plays its steps.

use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;

use crate::{PhysicsControl, PhysicsHistory, PhysicsRecording, PhysicsWorld};

pub(super) const CONTROLS: [(&str, &str); 2] = [
    ("Space", "Play the recording, or stop it"),
    ("R", "Open the recording again"),
];

#[derive(Resource, Clone)]
pub(super) struct Playback {
    pub recording: PhysicsRecording,
    /// The step to show at first. By default it is the last.
    pub opens_at: Option<u64>,
}

/// The recording is playing.
#[derive(Resource)]
struct Playing {
    /// The step that was last asked for.
    step: u64,
    /// The part of the next step that has passed.
    progress: f32,
}

impl Plugin for Playback {
    fn build(&self, app: &mut App) {
        let systems = (
            open.run_if(input_just_pressed(KeyCode::KeyR)),
            toggle.run_if(input_just_pressed(KeyCode::Space)),
            play,
        );
        app.insert_resource(self.clone())
            .add_systems(Startup, open)
            .add_systems(Update, systems.chain());
    }
}

fn open(world: &mut World) {
    world.resource_scope(|world, playback: Mut<Playback>| {
        let opened = match playback.recording.open(world) {
            Ok(opened) => opened,
            Err(error) => {
                error!("The recording cannot be opened: {error}");
                world.write_message(AppExit::from_code(2));
 return;
            }
        };
        if let Some(anomaly) = playback.recording.anomaly() {
            info!("It was recorded because {anomaly}");
        }
        if let Some(step) = opened.departs_at {
            warn!(
                "From step {step} on, this program does not simulate what was recorded: it lacks the \
                 game's hooks or fields, or is another release. Frames show the recorded motion, but \
                 their contacts, and steps from them, may differ."
            );
        }
        if let Some(step) = playback.opens_at {
            world.resource_mut::<PhysicsControl>().scrub_to(step);
        }
    });
}

/// Starts or stops playback. From the newest step, it starts again at the first.
fn toggle(
    (physics, history): (Res<PhysicsWorld>, If<Res<PhysicsHistory>>),
    playing: Option<Res<Playing>>,
    mut control: ResMut<PhysicsControl>,
    mut commands: Commands,
) {
    let Some(steps) = history.steps().filter(|_| playing.is_none()) else {
        return commands.remove_resource::<Playing>();
    };
    let step = Some(physics.steps()).filter(|step| step < steps.end());
    let (step, progress) = (step.unwrap_or(*steps.start()), 0.0);
    control.scrub_to(step);
    commands.insert_resource(Playing { step, progress });
}

fn play(
    mut playing: If<ResMut<Playing>>,
    (physics, time): (Res<PhysicsWorld>, Res<Time>),
    mut control: ResMut<PhysicsControl>,
    mut commands: Commands,
) {
    // What was asked for in this frame is shown in the next.
    if playing.is_added() {
        return;
    }
    // At the end, or when the debugger has taken over.
    if physics.is_live() || physics.steps() != playing.step {
        return commands.remove_resource::<Playing>();
    }
    let time_step = physics.shown().state.settings().time_step;
    let steps = playing.progress + time.delta_secs() * control.speed() / time_step;
    (playing.step, playing.progress) = (playing.step + steps as u64, steps.fract());
    if steps >= 1.0 {
        control.scrub_to(playing.step);
    }
}
