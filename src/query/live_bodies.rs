//! Reading bodies from the simulation itself, as a controller must within a step.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::body_state::BodyState;
use crate::components::Collider;
use crate::simulation::{BodyId, Sample};
use crate::validation;
use crate::world::PhysicsWorld;

/// The bodies of the live simulation, for a controller such as a character's or a vehicle's.
///
/// Components are read before a step and updated after it. A system that runs between
/// [`Prepare`](crate::PhysicsSystems::Prepare) and [`Integrate`](crate::PhysicsSystems::Integrate) can use this to
/// read each body's state at the start of the step, including all the game's changes. To act on the bodies, use
/// [`StepCommands`](crate::StepCommands).
#[derive(Clone, Copy, Debug)]
pub struct LiveBodies<'a>(pub(super) &'a PhysicsWorld);

impl PhysicsWorld {
    /// The live bodies, even while history shows another state.
    pub fn live_bodies(&self) -> LiveBodies<'_> {
        LiveBodies(self)
    }

    /// An entity's body in the state that is shown, even if the entity has been despawned since. It
    /// searches every body, and leaves out kinematic targets.
    pub fn find_shown_body(&self, entity: Entity) -> Option<BodyState> {
        let state = &self.shown().state;
        let id = state
            .body_ids()
            .find(|&id| state.body(id).def.tag == entity.to_bits())?;
        Some(BodyState::new(entity, state, id))
    }
}

impl LiveBodies<'_> {
    /// `None` unless the entity is simulated as a body.
    pub fn get(self, body: Entity) -> Option<BodyState> {
        let id = self.0.registry.body(body)?;
        let mut state = BodyState::new(body, &self.0.live.state, id);
        if let Some(target) = self.0.registry.kinematic_targets.get(id) {
            state.target_position = target.destination(state.pose).position;
            state.has_target_rotation = target.is_turning();
        }
        Some(state)
    }

    /// The entity of the body that a collider belongs to.
    pub fn owner_of(self, collider: Entity) -> Option<Entity> {
        let registry = &self.0.registry;
        Some(
            registry
                .bodies
                .get(registry.body_of_part(collider)?)?
                .entity,
        )
    }

    /// The dynamic bodies that have a point moving farther than this distance in the step.
    pub fn going_farther_than(self, distance: f32) -> Vec<BodyState> {
        let state = &self.0.live.state;
        let fast = state.awake_ids().filter(|&id| {
            let body = state.body(id);
            let speed = body.linear_velocity.length()
                + body.angular_velocity.length() * body.extent.bounding_radius;
            body.is_dynamic() && speed * state.settings().time_step > distance
        });
        fast.filter_map(|id| self.get(self.0.registry.bodies[id].entity))
            .collect()
    }

    /// Given the scale of a body's `Transform`, returns its own collider at world size, and its total scale along its
    /// local axes.
    pub fn scaled_collider(self, body: Entity, scale: Vec3) -> Option<(Collider, Vec3)> {
        let (registry, handles) = (&self.0.registry, self.0.registry.handles(body));
        let solid = registry.colliders[handles.collider?].data.solid.clone();
        let stretch = registry.bodies[handles.body?].data.placement().stretch;
        let inherited = Vec3::AXES.map(|axis| (stretch * axis).length());
        Some((
            Collider::of_solid(solid),
            scale.abs() * Vec3::from(inherited),
        ))
    }

    /// The force and the impulse that the game and its [`ForceField`](crate::ForceField)s apply to a kinematic body in
    /// this step. The simulation ignores them, so the body's controller must apply them.
    pub fn kinematic_loads(self, body: &BodyState) -> (Vec3, Vec3) {
        let push = self
            .id_of(body)
            .and_then(|id| self.0.kinematic_loads.get(&id));
        let push = push.copied().unwrap_or_default();
        let sample = Sample {
            tag: body.entity.to_bits(),
            position: body.center_of_mass,
            velocity: body.linear_velocity,
            mass: body.mass,
        };
        (
            push.force + self.0.live.state.force_of_fields(sample),
            push.impulse,
        )
    }

    /// Whether any joint is attached to the body.
    pub fn has_joints(self, body: &BodyState) -> bool {
        self.id_of(body)
            .is_some_and(|id| self.0.live.joints_of(id).next().is_some())
    }

    /// Whether a joint connects the two.
    pub fn are_jointed(self, a: &BodyState, b: &BodyState) -> bool {
        let live = &self.0.live;
        self.id_of(a).zip(self.id_of(b)).is_some_and(|(a, b)| {
            live.joints_of(a)
                .any(|joint| live.joint(joint).bodies.contains(&b))
        })
    }

    /// Whether the mass of a body, plus that of all dynamic bodies connected to it by joints, exceeds `mass`.
    pub fn outweighs(self, body: &BodyState, mut mass: f32) -> bool {
        let live = &self.0.live;
        let mut pending = Vec::from_iter(self.id_of(body));
        let mut found = BTreeSet::from([body.id]);
        while mass >= 0.0
            && let Some(id) = pending.pop()
        {
            mass -= live.state.body(id).mass;
            let jointed = live
                .joints_of(id)
                .flat_map(|joint| live.joint(joint).bodies);
            pending
                .extend(jointed.filter(|&it| live.state.body(it).is_dynamic() && found.insert(it)));
        }
        mass < 0.0
    }

    /// Whether a body falling from this point might pass through scenery that is still
    /// [loading](crate::ColliderLoading).
    pub fn lacks_ground(self, body: &BodyState, from: Vec3) -> bool {
        validation::POSITION.check_each(from).is_ok()
            && self.0.lacks_ground(body.entity, from, body.gravity)
    }

    /// `None` if the body has been removed since its state was read.
    pub(super) fn id_of(self, body: &BodyState) -> Option<BodyId> {
        let record = self.0.registry.bodies.get(body.id)?;
        (record.entity == body.entity).then_some(body.id)
    }
}
