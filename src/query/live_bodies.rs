//! Reading bodies from the simulation itself, as a controller must within a step.

use std::collections::BTreeSet;

use bevy::math::DVec3;
use bevy::prelude::*;

use super::body_state::BodyState;
use crate::components::{Collider, RigidBody};
use crate::math::is_in_world;
use crate::simulation::{BodyId, Sample};
use crate::world::PhysicsWorld;

/// The bodies of the live simulation, for a controller such as a character's or a vehicle's.
///
/// Components are read before a step and updated after it. A system that runs between
/// [`Prepare`](crate::PhysicsSystems::Prepare) and [`Integrate`](crate::PhysicsSystems::Integrate) can use this to
/// read each body's state at the start of the step, including all the game's changes. To act on the bodies, use
/// [`StepCommands`](crate::StepCommands).
#[derive(Clone, Copy, Debug)]
pub struct LiveBodies<'a> {
    pub(super) physics: &'a PhysicsWorld,
    base: DVec3,
    velocity: Vec3,
}

impl PhysicsWorld {
    /// The live bodies, even while history shows another state. Their points are relative to the origin.
    pub fn live_bodies(&self) -> LiveBodies<'_> {
        LiveBodies {
            physics: self,
            base: self.origin(),
            velocity: Vec3::ZERO,
        }
    }

    /// An entity's body in the state that is shown, even if the entity has been despawned since. It
    /// searches every body, and leaves out kinematic targets.
    pub fn find_shown_body(&self, entity: Entity) -> Option<BodyState> {
        let state = &self.shown().state;
        let id = state
            .body_ids()
            .find(|&id| state.body(id).def.tag == entity.to_bits())?;
        Some(BodyState::new(
            (entity, self.id()),
            state,
            id,
            self.origin(),
        ))
    }
}

impl LiveBodies<'_> {
    /// Makes all points relative to this exact place.
    #[must_use]
    pub fn around(self, base: DVec3) -> Self {
        Self { base, ..self }
    }

    /// Makes all velocities relative to this one.
    #[must_use]
    pub fn moving_at(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    /// `None` unless the entity is simulated as a body in this world.
    pub fn get(self, body: Entity) -> Option<BodyState> {
        let (physics, id) = (self.physics, self.physics.registry.body(body)?);
        let mut state = BodyState::new((body, physics.id()), &physics.live.state, id, self.base);
        if let Some(target) = physics.registry.kinematic_targets.get(id) {
            state.exact_target_position = target.destination(state.exact_pose()).position;
            state.target_position = (state.exact_target_position - self.base).as_vec3();
            state.has_target_rotation = target.is_turning();
        }
        Some(state.moving_at(self.velocity))
    }

    /// The same, but `None` for a static body, which is quicker to tell.
    pub fn get_movable(self, body: Entity) -> Option<BodyState> {
        let id = self.physics.registry.body(body)?;
        (!self.physics.live.state.body(id).is_static()).then(|| self.get(body))?
    }

    /// The entity of the body that a collider belongs to.
    pub fn owner_of(self, collider: Entity) -> Option<Entity> {
        let registry = &self.physics.registry;
        Some(
            registry
                .bodies
                .get(registry.body_of_part(collider)?)?
                .entity,
        )
    }

    /// The dynamic bodies that have a point moving farther than this distance in the step.
    pub fn going_farther_than(self, distance: f32) -> Vec<BodyState> {
        let state = &self.physics.live.state;
        let fast = state.awake_ids().filter(|&id| {
            let body = state.body(id);
            let speed = body.linear_velocity.distance(self.velocity)
                + body.angular_velocity.length() * body.extent.bounding_radius;
            body.is_dynamic() && speed * state.settings().time_step > distance
        });
        fast.filter_map(|id| self.get(self.physics.registry.bodies[id].entity))
            .collect()
    }

    /// Given the scale of a body's `Transform`, returns its own collider at world size, and its total scale along its
    /// local axes.
    pub fn scaled_collider(self, body: Entity, scale: Vec3) -> Option<(Collider, Vec3)> {
        let (registry, handles) = (&self.physics.registry, self.physics.registry.handles(body));
        let solid = registry.colliders[handles.collider?].data.solid.clone();
        Some((
            Collider::of_solid(solid),
            self.total_scale(body, scale)?.abs(),
        ))
    }

    /// Given the scale of a body's `Transform`, multiplies it by the size of its ancestors' along its local axes.
    pub fn total_scale(self, body: Entity, scale: Vec3) -> Option<Vec3> {
        let registry = &self.physics.registry;
        let stretch = registry.bodies[registry.body(body)?]
            .data
            .placement()
            .axes
            .stretch;
        Some(scale * Vec3::from(Vec3::AXES.map(|axis| (stretch * axis).length())))
    }

    /// The force and the impulse that the game and its [`ForceField`](crate::ForceField)s apply to a kinematic body in
    /// this step. The simulation ignores them, so the body's controller must apply them.
    pub fn kinematic_loads(self, body: &BodyState) -> (Vec3, Vec3) {
        let push = self
            .id_of(body)
            .and_then(|id| self.physics.kinematic_loads.get(&id));
        let push = push.copied().unwrap_or_default();
        let sample = Sample {
            tag: body.entity.to_bits(),
            position: body.exact_center_of_mass,
            velocity: body.linear_velocity + body.frame_velocity(),
            mass: body.mass,
        };
        (
            push.force + self.physics.live.state.force_of_fields(sample),
            push.impulse,
        )
    }

    /// Whether any joint is attached to the body.
    pub fn has_joints(self, body: &BodyState) -> bool {
        self.id_of(body)
            .is_some_and(|id| self.physics.live.joints_of(id).next().is_some())
    }

    /// Whether a joint connects the two.
    pub fn are_jointed(self, a: &BodyState, b: &BodyState) -> bool {
        let live = &self.physics.live;
        self.id_of(a).zip(self.id_of(b)).is_some_and(|(a, b)| {
            live.joints_of(a)
                .any(|joint| live.joint(joint).bodies.contains(&b))
        })
    }

    /// Whether the mass of a body, plus that of all dynamic bodies connected to it by joints, exceeds `mass`.
    pub fn outweighs(self, body: &BodyState, mass: f32) -> bool {
        self.exceeds(body, mass, false)
    }

    fn exceeds(self, body: &BodyState, mut mass: f32, counts_anchors: bool) -> bool {
        let live = &self.physics.live;
        let mut pending = Vec::from_iter(self.id_of(body));
        let mut found = BTreeSet::from([body.id]);
        while mass >= 0.0
            && let Some(id) = pending.pop()
        {
            let own = live.state.body(id);
            mass -= if own.is_dynamic() || id == body.id {
                own.mass
            } else {
                f32::INFINITY
            };
            let jointed = live
                .joints_of(id)
                .flat_map(|joint| live.joint(joint).bodies);
            let counts = |&it: &BodyId| counts_anchors || live.state.body(it).is_dynamic();
            pending.extend(jointed.filter(counts).filter(|&it| found.insert(it)));
        }
        mass < 0.0
    }

    /// Whether it is dynamic, and joints tie it to nothing that is not, nor to more than this mass in all.
    pub fn is_loose_and_under(self, body: &BodyState, mass: f32) -> bool {
        body.kind == RigidBody::Dynamic && !self.exceeds(body, mass, true)
    }

    /// Whether a body falling from this point might pass through scenery that is still
    /// [loading](crate::ColliderLoading).
    pub fn lacks_ground(self, body: &BodyState, from: Vec3) -> bool {
        let from = self.base + from.as_dvec3();
        is_in_world(from) && self.physics.lacks_ground(body.entity, from, body.gravity)
    }

    /// `None` if the body has been removed since its state was read.
    pub(super) fn id_of(self, body: &BodyState) -> Option<BodyId> {
        let record = self.physics.registry.bodies.get(body.id)?;
        (record.entity == body.entity).then_some(body.id)
    }
}
