//! How skinned ragdolls are drawn and listed.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use egui_kittest::kittest::Queryable;

use crate::support::{Rig, assert_near};

const ANIMATED: Srgba = Srgba::rgb(0.0, 0.7, 0.85);
const POWERED: Srgba = Srgba::rgb(0.3, 0.9, 0.1);
const LIMP: Srgba = Srgba::rgb(1.0, 0.55, 0.15);

/// A figure with a powered left arm and a limp right leg.
fn figure(rig: &mut Rig) -> SpawnedSkinnedRagdoll {
    let text = r#"(skinned_ragdolls: [(
        file: "assets/figure.glb", bones: [(name: "LeftArm", mode: Powered), (name: "RightUpLeg", mode: Limp)],
    )])"#;
    let root = rig.spawn(());
    text.parse::<PhysicsScene>()
        .unwrap()
        .spawn(rig.world_mut(), root);
    rig.step(5);
    let character = rig.the::<SkinnedRagdoll>();
    rig.get::<SpawnedSkinnedRagdoll>(character).clone()
}

#[test]
fn bodies_have_the_colours_of_their_modes_and_the_animation_is_white() {
    let mut rig = super::rig(PhysicsDebugPlugin);
    figure(&mut rig);
    assert_eq!(rig.ends(POWERED), []);
    rig.draw().ragdolls = true;
    rig.step(1);
    let middle = |color| rig.ends(color).iter().sum::<Vec3>() / rig.ends(color).len() as f32;
    assert_near(middle(POWERED), vec3(0.55, 1.45, 0.0), 0.15);
    assert_near(middle(LIMP), vec3(-0.1, 0.4, 0.0), 0.15);
    assert_near(middle(ANIMATED), vec3(-0.1, 1.1, 0.0), 0.2);
    let elbow = vec3(0.47, 1.45, 0.0);
    assert!(
        rig.ends(Srgba::WHITE)
            .iter()
            .any(|it| it.distance(elbow) < 1e-4)
    );
}

#[test]
fn the_body_panel_lists_each_bone_and_a_click_selects_one() {
    let mut rig = super::rig(PhysicsInspectorPlugin);
    let ragdoll = figure(&mut rig);
    rig.control().pause();
    rig.select(ragdoll.root_part().body);
    let mut screen = super::panels::open(rig);
    let count = |mode| screen.query_all_by_label(mode).count();
    assert_eq!(["animated", "powered", "limp"].map(count), [10, 3, 3]);
    screen.get_by_label("Spine1").click();
    screen.run_steps(4);
    assert_eq!(
        screen.state().selected(),
        ragdoll.part("Spine1").map(|it| it.body)
    );
}
