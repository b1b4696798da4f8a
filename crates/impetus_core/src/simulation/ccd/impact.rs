//! One impact from the queue: finds its contact, filters it, and computes the velocities after it.

use super::body_path::BodyPath;
use super::impulse::{ImpactBody, ImpactConstraint};
use super::inner_sphere::{inner_sphere_of, is_pressed};
use super::moving_pair::MovingPair;
use super::simultaneous::add_simultaneous_points;
use super::trajectory::Trajectory;
use crate::geometry::Roundness;
use crate::math::{DVec3, Pose, Vec3};
use crate::simulation::bounce::least_bounce_speed;
use crate::simulation::contact_filter::{
    Burial, SupportPlane, WorldContact, run_hooks, support_planes,
};
use crate::simulation::state::{Closeup, Contact, Part, ShapePair, Spot, State, common_velocity};
use crate::simulation::tuning::{
    FACE_ANGLE, FLUSH_PER_MARGIN, MAX_IMPACT_ENERGY_GAIN, ROLLING_FLUSH_ANGLE,
};
use crate::simulation::{BodyId, ColliderId, PartId};

/// An impact that was resolved at its own time within the last step, or an entry into a sensor.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    /// Seconds into the step.
    pub time: f32,
    pub parts: [PartId; 2],
    pub colliders: [ColliderId; 2],
    pub bodies: [BodyId; 2],
    /// Where each collider was hit.
    pub spots: [Spot; 2],
    /// Each body's centre of mass at that time.
    pub centers: [DVec3; 2],
    pub point: DVec3,
    /// From the first body to the second.
    pub normal: Vec3,
    pub approach_speed: f32,
    /// Along the normal, in N s. It is zero for a sensor.
    pub impulse: f32,
    /// Along the surface.
    pub friction_impulse: f32,
}

/// An impact, and what it does to the two bodies.
pub struct ImpactResult {
    pub impact: Impact,
    /// Each body's velocity and angular velocity after it.
    pub velocities: [(Vec3, Vec3); 2],
    pub bounces: bool,
    pub is_of_inner_sphere: bool,
}

/// The impact of two shapes at `time`, or `None` if it is filtered out. With `sphere`, an inner
/// sphere of that radius stands in for the first shape. Those of the pairs `beside` that touch by
/// then add their points.
pub fn compute_impact(
    state: &State,
    shape_pair: ShapePair,
    beside: &[ShapePair],
    sphere: Option<f32>,
    paths: [BodyPath; 2],
    time: f32,
) -> Option<ImpactResult> {
    let shapes = shape_pair.shapes(&state.parts);
    let parts @ [a, b] = [&*shapes[0], &*shapes[1]];
    let whole = MovingPair::at(
        time,
        parts,
        paths.map(|body_path| body_path.trajectory),
        &state.settings,
    );
    let sphere = sphere.map(|radius| inner_sphere_of(a, radius));
    let moving = MovingPair {
        parts: [sphere.as_ref().unwrap_or(a), b],
        ..whole
    };
    let (manifold, mut contact) = moving.contact(moving.touch_distance());
    let mut constraint = constraint_at(state, &moving, &contact, manifold.count);

    let trajectories = paths.map(|body_path| body_path.trajectory.advanced_to(time));
    let is_sensor = a.filter.is_sensor || b.filter.is_sensor;
    if !is_sensor
        && let Some(normal) =
            normal_over_internal_edge(state, shape_pair, &whole, paths, constraint.normal)
 // An inner sphere that hits a piece side on has not met an internal edge.
 && (sphere.is_none() || normal.dot(constraint.normal) > FACE_ANGLE)
    {
        constraint.normal = normal;
        move_points_under_round_part(&mut constraint, moving.parts, trajectories);
        let matters = match sphere {
            Some(ref sphere) => moving.closing_ahead(normal) > 0.1 * sphere.size,
            None => is_hard(state, &moving, &constraint, &contact),
        };
        matters.then_some(())?;
    } else if !is_sensor
        && Burial::of(state, shape_pair, &contact, manifold.count)
            .is_some_and(|it| sphere.is_none() || it.holds_center(parts))
    {
        return None;
    }
    if !is_sensor && sphere.is_none() {
        add_simultaneous_points(state, &mut constraint, shape_pair, beside, &moving);
    }
    let centers = trajectories.map(|trajectory| trajectory.frame.position);
    let arms = constraint.arms[..constraint.point_count]
        .iter()
        .map(|arms| arms[0]);
    let mut impact = Impact {
        time,
        parts: shape_pair.parts,
        colliders: [a.collider, b.collider],
        bodies: [a.body, b.body],
        spots: [(0, None), (1, shape_pair.element)].map(|(side, element)| {
            state.spot_on(
                shape_pair.parts[side],
                element,
                contact.arms(&contact.points[0])[side],
            )
        }),
        centers,
        point: centers[0] + (arms.sum::<Vec3>() / constraint.point_count.max(1) as f32).as_dvec3(),
        normal: constraint.normal,
        approach_speed: constraint.approach(),
        impulse: 0.0,
        friction_impulse: 0.0,
    };
    if !is_sensor && (a.has_hook || b.has_hook || state.is_loaded_externally(impact.colliders)) {
        let sight = WorldContact {
            parts,
            frames: trajectories.map(|trajectory| trajectory.frame),
            point: impact.point,
            normal: impact.normal,
            depth: -whole.contact(0.0).0.separation,
            was_kept: is_pressed(state, shape_pair),
        };
        run_hooks(state, &sight, &mut contact.mixed_material).then_some(())?;
    }
    let bounces = bounces(state, &moving, &constraint, &contact);
    if !bounces {
        contact.mixed_material.restitution = 0.0;
    }
    let energy = |constraint: &ImpactConstraint| -> f64 {
        let of_side = |side: usize| {
            let body = &state.bodies[impact.bodies[side]];
            constraint.bodies[side].energy(body, trajectories[side].frame.rotation)
        };
        of_side(0) + of_side(1)
    };
    let most_energy = if constraint.is_passive(contact.mixed_material) {
        MAX_IMPACT_ENERGY_GAIN * energy(&constraint)
    } else {
        f64::MAX
    };
    if !is_sensor {
        (impact.impulse, impact.friction_impulse) = constraint.resolve(contact.mixed_material);
    }
    // Rounding can make a needle's inertia negative in some direction, and then the impulses diverge.
    (constraint.is_finite() && energy(&constraint) <= most_energy).then(|| ImpactResult {
        impact,
        velocities: constraint
            .bodies
            .map(|it| (it.velocity + constraint.reference, it.angular_velocity)),
        bounces,
        is_of_inner_sphere: sphere.is_some(),
    })
}

/// Whether touching parts approach fast enough to bounce, or to penetrate too deeply within a step.
pub fn is_hard(
    state: &State,
    moving: &MovingPair,
    constraint: &ImpactConstraint,
    contact: &Contact,
) -> bool {
    constraint.approach() * state.settings.time_step > moving.allowed_penetration()
        || bounces(state, moving, constraint, contact)
}

/// Whether the impact is fast enough for restitution to apply.
fn bounces(
    state: &State,
    moving: &MovingPair,
    constraint: &ImpactConstraint,
    contact: &Contact,
) -> bool {
    let [a, b] = moving.parts;
    let (bodies, margin) = ([a.body, b.body], a.margin().min(b.margin()));
    contact.mixed_material.restitution > 0.0
        && constraint.approach() > least_bounce_speed(state, bodies, constraint.normal, margin, 0.0)
}

/// If the impact is on an internal edge, the normal to use instead. That is so if the piece that
/// was hit is flush with a plane that the body has just landed or slid on.
fn normal_over_internal_edge(
    state: &State,
    shape_pair: ShapePair,
    moving: &MovingPair,
    paths: [BodyPath; 2],
    normal: Vec3,
) -> Option<Vec3> {
    let ([a, b], closeup) = (moving.trajectories, moving.closeup(0.0));
    let (second, frame) = Closeup::or(&closeup, moving.parts[1], b.frame);
    let (parts, frames) = ([moving.parts[0], second], [a.frame, frame]);
    let piece = (0..2).find(|&side| !state.bodies[parts[side].body].is_dynamic())?;
    let (mover, sign) = (1 - piece, [1.0, -1.0][piece]);
    let tolerance = FLUSH_PER_MARGIN * parts[mover].margin();
    let frame = frames[piece];
    // The last impact's plane is of that time, and the contacts' planes are of the step's end.
    let [own, other] = [mover, piece].map(|side| &state.bodies[parts[side].body]);
    let (common, now) = (common_velocity(own, other), moving.time());
    let brought_from = |time: f32, plane: SupportPlane| SupportPlane {
        point: plane.point + common.as_dvec3() * f64::from(now - time),
        ..plane
    };
    let last = (paths[mover].support).map(|it| brought_from(paths[mover].trajectory.since, it));
    let held = support_planes(state, shape_pair.parts[mover]);
    let mut planes =
        (last.into_iter()).chain(held.map(|it| brought_from(state.settings.time_step, it)));
    let plane = planes.find(|plane| {
        // Triangles have two sides, so a plane that presses the body onto one may be flush with it
        // too. Planes that face the other way are therefore skipped.
        plane.normal.dot(normal * sign) > -0.5
            && plane.normal.distance(normal * sign) > ROLLING_FLUSH_ANGLE
            && plane.is_flush_with(parts[piece], frame, tolerance)
    })?;
    Some(plane.normal * sign)
}

/// Moves the points from an internal edge to directly under a round part. Farther ahead its rim is
/// moving down, which would count as an approach.
fn move_points_under_round_part(
    constraint: &mut ImpactConstraint,
    parts: [&Part; 2],
    trajectories: [Trajectory; 2],
) {
    for side in (0..2).filter(|&side| !parts[side].is_vast()) {
        let (frame, normal) = (trajectories[side].frame, constraint.normal);
        let pose = parts[side].pose_in(Pose::turned(frame.rotation));
        let across = normal.cross(pose.rotation * Vec3::Y);
        for arms in &mut constraint.arms[..constraint.point_count] {
            let arm = arms[side] - pose.position;
            let ahead = match parts[side].shape.roundness() {
                Roundness::Spherical { .. } => arm.reject_from_normalized(normal),
                Roundness::Axial { .. } if across.length() > FACE_ANGLE => arm.project_onto(across),
                Roundness::Axial { .. } | Roundness::Edges { .. } | Roundness::Faceted => {
                    Vec3::ZERO
                }
            };
            *arms = arms.map(|arm| arm - ahead);
        }
    }
}

/// The impact's constraint, with the bodies' true velocities at that time rather than their
/// trajectories'.
pub fn constraint_at(
    state: &State,
    moving: &MovingPair,
    contact: &Contact,
    point_count: usize,
) -> ImpactConstraint {
    // Semi-implicit Euler updates the velocity before the position, so a trajectory is half a
    // substep ahead of the true velocity.
    let lead = 0.5 * state.settings.substep() - (state.settings.time_step - moving.time());
    let [a, b] = moving.parts.map(|part| &state.bodies[part.body]);
    let reference = common_velocity(a, b);
    let bodies = [0, 1].map(|side| {
        let (body, trajectory) = (
            &state.bodies[moving.parts[side].body],
            &moving.trajectories[side],
        );
        // The stored angular velocity is that of the step's end, so it is taken back to now.
        let (own, early) = (
            body.frame.rotation.inverse() * body.angular_velocity,
            moving.time() - state.settings.time_step,
        );
        let spin = trajectory.frame.rotation * trajectory.spin_after(body, own, early);
        let other = &state.bodies[moving.parts[1 - side].body];
        let yields = f32::from(!body.dominates(other));
        ImpactBody {
            velocity: (body.linear_velocity - reference) + trajectory.acceleration * lead,
            angular_velocity: spin * body.locks().free_rotation(),
            inverse_mass: body.inverse_masses() * yields,
            inverse_inertia: body.inverse_inertia_at(trajectory.frame.rotation) * yields,
        }
    });
    let [a, b] = moving
        .trajectories
        .map(|trajectory| trajectory.frame.rotation);
    let arms = contact
        .points
        .map(|point| contact.arms(&point))
        .map(|arms| [a * arms[0], b * arms[1]]);
    ImpactConstraint {
        reference,
        bodies,
        normal: b * contact.normal,
        arms,
        point_count,
    }
}
