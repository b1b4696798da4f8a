//! What the gizmos draw, without the inspector.

use bevy::camera::visibility::VisibilityPlugin;
use bevy::mesh::skinning::SkinnedMeshInverseBindposes;
use bevy::prelude::*;
use bevy_impetus::prelude::*;

use super::{BLUE, RED};
use crate::support::{DT, Rig, assert_close, assert_near, at};

const YELLOW: Srgba = Srgba::rgb(1.0, 0.9, 0.0);
const SELECTED: Srgba = Srgba::rgb(1.0, 0.5, 0.0);
const GHOST: Srgba = Srgba::rgb(0.6, 0.35, 0.95);
const TRAIL: Srgba = Srgba::rgb(0.85, 0.45, 0.1);
const LIMIT: Srgba = Srgba::rgb(0.95, 0.4, 0.1);
const SWEEP: Srgba = Srgba::rgb(1.0, 0.3, 0.55);

fn rig() -> Rig {
    let visibility = |app: &mut App| {
        app.init_asset::<Mesh>()
            .init_asset::<SkinnedMeshInverseBindposes>()
            .add_plugins(VisibilityPlugin);
    };
    super::rig((PhysicsDebugPlugin, crate::support::keep_history, visibility))
}

fn all_ends(rig: &Rig) -> Vec<Vec3> {
    rig.lines().into_iter().flat_map(|line| line.0).collect()
}

fn extremes(points: &[Vec3]) -> [Vec3; 2] {
    [Vec3::min, Vec3::max].map(|pick| {
        points
            .iter()
            .copied()
            .reduce(pick)
            .expect("nothing is drawn")
    })
}

fn is_visible(rig: &Rig, entity: Entity) -> bool {
    rig.get::<InheritedVisibility>(entity).get()
}

#[test]
fn a_resting_cube_has_a_red_cube_and_an_upward_arrow_at_each_lower_corner() {
    let mut rig = rig();
    rig.floor();
    rig.cube(2.0, 0.5, 0.0);
    rig.step(10);
    let (points, normals) = (rig.contact_points(), rig.ends(YELLOW));
    assert_eq!(points.len(), 4);
    for (x, z) in [(1.5, -0.5), (1.5, 0.5), (2.5, -0.5), (2.5, 0.5)] {
        let is_there = |point: Vec3| point.distance(vec3(x, 0.0, z)) < 0.005;
        assert!(points.iter().copied().any(is_there));
        let arrow = normals.chunks(2).find(|line| is_there(line[0])).unwrap();
        assert_near((arrow[1] - arrow[0]).normalize(), Vec3::Y, 1e-3);
    }
}

#[test]
fn every_normal_of_a_stack_points_up() {
    let mut rig = rig();
    rig.floor();
    [1.5, 0.5, 2.5]
        .into_iter()
        .for_each(|y| _ = rig.cube(0.0, y, 0.0));
    rig.step(10);
    // An arrow is a shaft and four barbs.
    let arrows = rig.ends(YELLOW);
    assert_eq!(arrows.len(), 12 * 10);
    assert!(arrows.chunks(10).all(|arrow| arrow[1].y > arrow[0].y));
}

#[test]
fn a_rolling_ball_has_its_contact_point_underneath() {
    let mut rig = rig();
    rig.floor();
    let rolling = (
        LinearVelocity(Vec3::X * 10.0),
        AngularVelocity(Vec3::Z * -20.0),
    );
    let ball = rig.spawn((
        RigidBody::Dynamic,
        Collider::sphere(0.5),
        at(0.0, 0.5, 0.0),
        rolling,
    ));
    rig.step(10);
    assert_near(
        rig.contact_points()[0],
        rig.position(ball).with_y(0.0),
        0.005,
    );
}

#[test]
fn the_faces_that_touch_are_blue_and_no_others() {
    let mut rig = rig();
    rig.spawn((
        RigidBody::Static,
        Collider::cuboid(4.0, 1.0, 6.0),
        at(0.0, -0.5, 0.0),
    ));
    let cube = rig.cube(0.0, 0.5, 0.0);
    // On its side, so that the face is not the one that is lowest in its own frame.
    rig.get_mut::<Transform>(cube)
        .rotate_z(std::f32::consts::FRAC_PI_2);
    rig.select(cube);
    rig.step(10);
    let blue = rig.ends(BLUE);
    let [low, high] = extremes(&blue);
    assert_near(low, vec3(-2.0, 0.0, -3.0), 0.005);
    assert_near(high, vec3(2.0, 0.0, 3.0), 0.005);
    assert!(
        blue.iter()
            .any(|end| end.distance(vec3(0.5, 0.0, 0.5)) < 0.005)
    );
}

#[test]
fn outlines_span_their_colliders() {
    let tips = [Vec3::X, Vec3::Y * 2.0, Vec3::Z * 3.0];
    for (collider, half_size) in [
        (Collider::sphere(2.0), Vec3::splat(2.0)),
        (Collider::cuboid(1.0, 2.0, 3.0), vec3(0.5, 1.0, 1.5)),
        (Collider::capsule(0.5, 2.0), vec3(0.5, 1.5, 0.5)),
        (Collider::cylinder(0.5, 2.0), vec3(0.5, 1.0, 0.5)),
        (
            Collider::convex_hull(tips.into_iter().flat_map(|tip| [tip, -tip])),
            vec3(1.0, 2.0, 3.0),
        ),
    ] {
        let mut rig = rig();
        rig.draw().colliders = true;
        rig.spawn((
            at(1.0, 0.0, 0.0),
            children![(RigidBody::Static, collider, at(0.0, 2.0, 0.0))],
        ));
        rig.step(1);
        let [low, high] = extremes(&all_ends(&rig));
        assert_near(low, vec3(1.0, 2.0, 0.0) - half_size, 1e-3);
        assert_near(high, vec3(1.0, 2.0, 0.0) + half_size, 1e-3);
    }
}

#[test]
fn only_as_many_as_the_limit_are_drawn_and_those_are_the_nearest() {
    let mut rig = rig();
    rig.floor();
    (0..40).for_each(|row| _ = rig.cube(0.0, 0.5, -2.0 * row as f32));
    rig.draw().limit = 3;
    rig.step(2);
    let points = rig.contact_points();
    assert_eq!(points.len(), 3 * 4);
    assert_close(extremes(&points)[0].z, -4.5, 0.01);
}

#[test]
fn a_hinge_shows_the_arc_between_its_limits_and_endless_limits_draw_finite_lines() {
    let mut rig = rig();
    rig.insert_resource(Gravity::ZERO);
    let [post, door, drawer] = [0.0, 2.0, 4.0].map(|x| rig.cube(x, 0.0, 0.0));
    let hinge = RevoluteJoint::new(post, door)
        .with_anchor(Vec3::X)
        .with_hinge_axis(Vec3::Z);
    rig.spawn(hinge.with_angle_limits(-0.25, 0.75));
    rig.draw().joints = true;
    rig.step(2);
    let spokes: Vec<_> = rig
        .ends(LIMIT)
        .iter()
        .filter_map(|end| (end - Vec3::X).try_normalize())
        .collect();
    assert!(spokes.iter().all(|spoke| spoke.z.abs() < 1e-3));
    let angles = spokes
        .iter()
        .flat_map(|a| spokes.iter().map(|b| a.angle_between(*b)));
    assert_close(angles.fold(0.0, f32::max), 1.0, 0.01);

    rig.spawn(PrismaticJoint::new(door, drawer).with_limits(-2.0, f32::INFINITY));
    rig.spawn(RevoluteJoint::new(post, drawer).with_angle_limits(f32::NEG_INFINITY, 1.0));
    rig.step(1);
    assert!(all_ends(&rig).iter().all(|end| end.length() < 1e4));
}

#[test]
fn a_bullets_sweep_bends_at_the_wall() {
    let mut rig = rig();
    rig.insert_resource(Gravity::ZERO);
    rig.draw().sweeps = true;
    let bouncy = Restitution::new(1.0);
    rig.spawn((
        RigidBody::Static,
        Collider::cuboid(0.2, 9.0, 9.0),
        at(2.1, 0.0, 0.0),
        bouncy,
    ));
    rig.spawn((
        RigidBody::Dynamic,
        Collider::sphere(0.1),
        LinearVelocity(Vec3::X * 3.0 / DT),
        bouncy,
    ));
    rig.step(1);
    // Out to 1.9 m, and the other 1.1 m back.
    let path = rig.ends(SWEEP);
    for (end, x) in path.iter().zip([0.0, 1.9, 1.9, 0.8]) {
        assert_near(*end, Vec3::X * x, 0.01);
    }
    assert!(path.len() > 4);
    assert_near(rig.contact_points()[0], Vec3::X * 2.0, 0.01);
}

#[test]
fn the_sweep_axis_lies_along_a_row_of_bodies() {
    for axis in Vec3::AXES {
        let mut rig = rig();
        rig.insert_resource(Gravity::ZERO);
        rig.draw().sweep_axis = true;
        for Vec3 { x, y, z } in (0..10).map(|place| axis * 3.0 * place as f32) {
            rig.cube(x, y, z);
        }
        rig.step(2);
        let [from, to] = rig.lines()[0].0;
        assert_near((to - from).normalize(), axis, 1e-4);
    }
}

#[test]
fn bodies_that_touch_share_an_islands_colour_until_they_sleep() {
    let mut rig = rig();
    rig.floor();
    for (x, y) in [(0.0, 0.5), (0.0, 1.5), (5.0, 0.5)] {
        rig.cube(x, y, 0.0);
    }
    let mut draw = rig.draw();
    (draw.all_contacts, draw.islands, draw.sleep) = (false, true, true);
    let colors = |rig: &Rig| Vec::from_iter(rig.lines().chunks(12).map(|cube| cube[0].1));
    rig.step(5);
    let awake = colors(&rig);
    assert!(awake[0] == awake[1] && awake[1] != awake[2]);
    rig.run_for(2.0);
    let asleep = colors(&rig);
    assert!(
        asleep.len() == 3
            && asleep
                .iter()
                .all(|color| *color == asleep[0] && !awake.contains(color))
    );
}

#[test]
fn wireframe_hides_the_selected_body_and_what_it_touches_and_then_gives_them_back() {
    let mut rig = rig();
    let floor = rig.floor();
    let [lower, upper, apart] =
        [(0.0, 0.5), (0.0, 1.5), (5.0, 0.5)].map(|(x, y)| rig.cube(x, y, 0.0));
    for body in [floor, lower, upper, apart] {
        rig.insert(body, Visibility::Inherited);
    }
    let mesh = rig.spawn((Visibility::Inherited, ChildOf(upper)));
    rig.select(upper);
    rig.draw().wireframe = true;
    rig.step(5);
    let all = [floor, lower, upper, mesh, apart];
    assert_eq!(
        all.map(|it| is_visible(&rig, it)),
        [true, false, false, false, true]
    );

    rig.select(apart);
    rig.step(2);
    assert!(is_visible(&rig, floor) && !is_visible(&rig, apart));

    rig.insert(lower, Visibility::Hidden);
    rig.draw().wireframe = false;
    rig.step(2);
    assert_eq!(
        all.map(|it| is_visible(&rig, it)),
        [true, false, true, true, true]
    );
}

#[test]
fn a_past_frame_is_drawn_with_its_own_contacts_and_bodies() {
    let mut rig = rig();
    rig.floor();
    let (falling, doomed) = (rig.cube(0.0, 2.0, 0.0), rig.cube(5.0, 50.0, 0.0));
    rig.select(falling);
    rig.step(10);
    let heights = [falling, doomed].map(|body| rig.position(body).y);
    rig.step(50);
    rig.entity(doomed).despawn();
    let newcomer = rig.cube(-5.0, 0.5, 0.0);
    rig.insert(newcomer, Visibility::Inherited);
    rig.step(10);
    assert_eq!(rig.contact_points().len(), 8);

    rig.control().scrub_to(10);
    rig.step(1);
    assert!(rig.ends(RED).is_empty());
    assert_close(extremes(&rig.ends(SELECTED))[0].y, heights[0] - 0.5, 1e-4);
    assert_near(
        extremes(&all_ends(&rig))[1],
        vec3(5.5, heights[1] + 0.5, 0.5),
        1e-4,
    );
    assert!(!is_visible(&rig, newcomer));

    rig.control().resume();
    rig.step(2);
    assert!(is_visible(&rig, newcomer));
}

#[test]
fn a_ghost_follows_the_recorded_run_beside_a_speculative_one() {
    let mut rig = rig();
    rig.insert_resource(Gravity::ZERO);
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.insert(cube, LinearVelocity(Vec3::X * 0.1 / DT));
    rig.step(40);
    rig.control().scrub_to(10);
    rig.step(1);
    assert!(rig.ends(GHOST).is_empty());

    rig.control()
        .edit(cube, BodyEdit::LinearVelocity(Vec3::Y * 0.1 / DT));
    (0..10).for_each(|_| rig.control().step());
    rig.step(1);
    let ghost = rig.ends(GHOST);
    let (outline, path) = ghost.split_at(24);
    assert_near(extremes(outline)[0], vec3(1.5, -0.5, -0.5), 1e-3);
    assert_near(extremes(path)[1], vec3(4.0, 0.0, 0.0), 1e-3);
}

#[test]
fn the_selected_body_has_a_trail_through_the_recorded_steps() {
    let mut rig = rig();
    rig.insert_resource(Gravity::ZERO);
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.insert(cube, LinearVelocity(Vec3::X * 0.1 / DT));
    rig.select(cube);
    rig.step(150);
    let [oldest, newest] = extremes(&rig.ends(TRAIL));
    assert_near(oldest, Vec3::X * 3.1, 1e-3);
    assert_near(newest, Vec3::X * 15.0, 1e-3);
}

/// Level, with a cell for each square metre.
fn field(side: usize) -> Collider {
    let heights = vec![vec![0.0; side + 1]; side + 1];
    Collider::heightfield(heights, vec3(side as f32, 1.0, side as f32))
}

#[test]
fn the_triangle_that_a_ball_rests_on_is_blue() {
    let mut rig = rig();
    let corners = [(0.0, 0.0), (0.0, 4.0), (4.0, 0.0), (4.0, 4.0)].map(|(x, z)| vec3(x, 0.0, z));
    let ground = Collider::trimesh(corners.to_vec(), vec![[0, 1, 2], [1, 3, 2]]);
    rig.spawn((RigidBody::Static, ground));
    let ball = rig.spawn((RigidBody::Dynamic, Collider::sphere(0.5), at(3.0, 0.5, 3.0)));
    rig.select(ball);
    rig.step(10);
    let blue = rig.ends(BLUE);
    let is_drawn = |corner: Vec3| blue.iter().any(|end| end.distance(corner) < 1e-3);
    assert_eq!(corners.map(is_drawn), [false, true, true, true]);
}

#[test]
fn a_small_mesh_is_outlined_whole_and_a_large_one_where_the_camera_looks() {
    let outlined = |side| {
        let mut rig = rig();
        rig.draw().colliders = true;
        rig.spawn((RigidBody::Static, field(side), at(30.0, 0.0, 0.0)));
        rig.step(1);
        (rig.lines().len() / 3, extremes(&all_ends(&rig)))
    };
    let whole = [vec3(25.0, 0.0, -5.0), vec3(35.0, 0.0, 5.0)];
    assert_eq!(outlined(10), (200, whole));

    let (triangles, [low, high]) = outlined(200);
    assert!((6_000..=12_000).contains(&triangles), "{triangles}");
    assert_near(low.midpoint(high), Vec3::Z * -2.0, 1.0);
}
