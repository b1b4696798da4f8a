//! Draws the state that is shown. The cost is bounded: of each kind of thing, only those nearest to
//! the camera are drawn. A `Vec3` point or a `Pose` is relative to the world's origin here.

mod bodies;
mod casters;
mod contacts;
mod fluids;
mod ghosts;
mod joints;
pub(super) mod loads;
pub(super) mod outline;
pub(super) mod palette;
pub(super) mod pen;
#[cfg(feature = "gltf")]
pub(super) mod ragdolls;
mod settings;
mod subject;
mod sweeps;
mod vehicles;

use bevy::prelude::*;

use self::pen::Pen;
use self::subject::{Pens, Subject};
use super::lens::Cameras;
use super::{DebugSelection, PhysicsGizmos, PhysicsOverlayGizmos};
use crate::{PhysicsHistory, PhysicsWorld};

pub use self::contacts::DrawnPoints;
pub use self::settings::DebugDraw;

#[allow(clippy::too_many_arguments, reason = "it is a system")]
pub(super) fn draw(
    physics: Res<PhysicsWorld>,
    history: Option<Res<PhysicsHistory>>,
    (settings, selection): (Res<DebugDraw>, Res<DebugSelection>),
    (cameras, casters, vehicles, water): (
        Cameras,
        casters::Casters,
        vehicles::Vehicles,
        fluids::Water,
    ),
    (mut scene, mut overlay): (Gizmos<PhysicsGizmos>, Gizmos<PhysicsOverlayGizmos>),
    #[cfg(feature = "gltf")] ragdolls: Query<&crate::SpawnedSkinnedRagdoll>,
    mut drawn: ResMut<DrawnPoints>,
    (mut load_scale, time): (ResMut<loads::LoadScale>, Res<Time<Real>>),
) {
    drawn.0.clear();
    if !settings.enabled {
        return;
    }
    let subject = &Subject {
        physics: &physics,
        origin: physics.origin(),
        simulation: physics.shown(),
        settings: &settings,
        selection: &selection,
        selected: selection.body_id(&physics),
        lens: cameras.main(),
    };
    let pens = &mut Pens {
        scene: Pen::new(&mut scene, cameras.stage()),
        overlay: Pen::new(&mut overlay, cameras.stage()),
    };
    bodies::draw(subject, pens);
    sweeps::draw(subject, pens);
    joints::draw(subject, &mut pens.overlay);
    vehicles::draw(subject, &vehicles, &mut pens.overlay);
    if settings.joint_loads {
        load_scale.follow(subject, time.elapsed());
        loads::draw(subject, &load_scale, &mut pens.overlay);
    }
    if settings.casters {
        casters::draw(subject, &casters, &mut pens.scene);
    }
    fluids::draw(subject, &water, pens);
    #[cfg(feature = "gltf")]
    ragdolls::draw(subject, ragdolls.iter(), &mut pens.overlay);
    if let Some(history) = history {
        ghosts::draw(subject, &history, &mut pens.overlay);
    }
    contacts::draw(subject, pens, &mut drawn);
}
