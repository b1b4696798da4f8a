//! Takes one picture of an exact step, and exits.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;

use super::framing::REFINEMENTS;
use super::playback::Playback;
use crate::PhysicsWorld;
use crate::debug::{DebugDraw, PhysicsDebugPlugin};
use crate::scene::SpawnedScene;

/// Frames for the camera to find the scene as it starts.
const FRAMING_FRAMES: u32 = 1 + REFINEMENTS;
/// Frames for meshes, shadows and pipelines to reach the renderer.
const SETTLING_FRAMES: u32 = 4;
/// How many frames to wait for the picture before giving up.
const PATIENCE: u32 = 600;

#[derive(Resource, Clone, Debug)]
pub(super) struct Shot {
    pub file: PathBuf,
    pub step: u32,
}

impl Plugin for Shot {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.clone())
            .insert_resource(Time::<Virtual>::from_max_delta(Duration::MAX))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO))
            .add_systems(
                Last,
                direct.run_if(
                    any_with_component::<SpawnedScene>.or_else(resource_exists::<Playback>),
                ),
            );
        if app.world().contains_resource::<Playback>() {
            // The debug plugin draws nothing here, but hides the bodies that do not exist yet in that step.
            app.add_plugins(PhysicsDebugPlugin)
                .world_mut()
                .resource_mut::<DebugDraw>()
                .enabled = false;
        }
    }
}

/// Holds the clock still except in one frame, which runs all the steps. A recording already has its steps.
fn direct(
    shot: Res<Shot>,
    fixed: Res<Time<Fixed>>,
    playback: Option<Res<Playback>>,
    mut clock: ResMut<TimeUpdateStrategy>,
    mut frame: Local<u32>,
    mut commands: Commands,
) {
    // Stop just short of the next step, so that whatever is interpolated shows this one too.
    let almost_a_step = fixed.timestep() - Duration::from_nanos(1);
    let leap = fixed.timestep() * shot.step + almost_a_step;
    let runs_all_steps = *frame == FRAMING_FRAMES && playback.is_none();
    *clock = TimeUpdateStrategy::ManualDuration(if runs_all_steps { leap } else { Duration::ZERO });
    if *frame == FRAMING_FRAMES + SETTLING_FRAMES {
        commands.spawn(Screenshot::primary_window()).observe(finish);
    } else if *frame == PATIENCE {
        error!("The renderer gave no picture");
        commands.write_message(AppExit::error());
    }
    *frame += 1;
}

fn finish(
    picture: On<ScreenshotCaptured>,
    (shot, physics): (Res<Shot>, Res<PhysicsWorld>),
    playback: Option<Res<Playback>>,
    mut exit: MessageWriter<AppExit>,
) {
    match save(&picture.image, &shot.file) {
        Ok(()) => {
            // A recording may not hold the step that was asked for.
            let step = playback.map_or(shot.step.into(), |_| physics.steps());
            info!("Saved step {step} as {}", shot.file.display());
            exit.write(AppExit::Success);
        }
        Err(cause) => {
            error!("{}: {cause}", shot.file.display());
            exit.write(AppExit::error());
        }
    }
}

fn save(image: &Image, file: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let picture = image.clone().try_into_dynamic()?.to_rgb8();
    picture.save(file)?;
    if is_blank(picture.as_raw(), picture.width() as usize) {
        return Err("the picture is blank".into());
    }
    Ok(())
}

/// A picture of nothing but sky is blank too: it has many colours, but no edges.
fn is_blank(rgb: &[u8], width: usize) -> bool {
    const CONTRAST: u8 = 12;
    const FEWEST_EDGES: usize = 100;
    let below = rgb.iter().skip(3 * width);
    let edges = rgb
        .iter()
        .zip(below)
        .filter(|(a, b)| a.abs_diff(**b) >= CONTRAST);
    edges.take(FEWEST_EDGES).count() < FEWEST_EDGES
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picture(shade: impl Fn(u8, u8) -> u8) -> Vec<u8> {
        let pixels = (0..200).flat_map(|y| (0..200).map(move |x| (x, y)));
        pixels.flat_map(|(x, y)| [shade(x, y); 3]).collect()
    }

    #[test]
    fn a_flat_colour_or_a_gradient_is_blank_and_a_box_on_it_is_not() {
        assert!(is_blank(&picture(|_, _| 40), 200));
        assert!(is_blank(&picture(|_, y| y), 200));
        let in_box = |x, y| (80..120).contains(&x) && (80..120).contains(&y);
        assert!(!is_blank(
            &picture(|x, y| if in_box(x, y) { 255 } else { y }),
            200
        ));
    }
}
