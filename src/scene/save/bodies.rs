//! Writes a body and its colliders.

use bevy::prelude::*;

use super::source::Source;
use super::text::{Fields, Ron, Spell, color, lines};
use crate::math::{Pose, Rot};
use crate::scene::Shuttle;
use crate::scene::properties::Properties;
use crate::simulation::{BodyDef, BodyId, BodyKind, ColliderDef, Filter, Hook, Material};
use crate::{
    AngularVelocity, ColliderShape, LinearVelocity, RigidBody, Sensor, SurfaceMaterial, Vehicle,
};

impl Source<'_> {
    pub(super) fn body(&self, id: BodyId) -> Ron {
        let simulation = self.physics.shown();
        let (body, usual) = (simulation.state.body(id), BodyDef::default());
        let colliders = simulation.colliders_of(id).map(|it| self.as_given(it));
        let colliders = Vec::from_iter(colliders);
        let mut colliders = Vec::from_iter(&colliders);
        colliders.reverse();
        let own = match colliders[..] {
            [only] if only.pose == Pose::IDENTITY => colliders.pop(),
            _ => None,
        };
        let (def, path) = (body.def, self.path(id));
        // The other properties are read from the simulation, which has them for a past frame too.
        let entity = self
            .physics
            .body_entity(id)
            .and_then(|it| self.world.get_entity(it).ok());
        let Properties {
            constant_force,
            constant_torque,
            local_force,
            local_torque,
            linear_acceleration,
            angular_acceleration,
            local_linear_acceleration,
            local_angular_acceleration,
            center_of_mass: _,
            angular_inertia: _,
            max_linear_speed: _,
            max_angular_speed: _,
            dominance: _,
            sleep_threshold: _,
            body_disabled: _,
            mass: _,
            gravity_scale: _,
            linear_damping: _,
            angular_damping: _,
            locked_axes: _,
            integrator: _,
            sleeping_disabled: _,
        } = entity.map(Properties::of).unwrap_or_default();
        let (linear_velocity, angular_velocity) = match (self.component(id), self.component(id)) {
            (Some(&LinearVelocity(linear)), Some(&AngularVelocity(angular))) if def.is_disabled => {
                (linear, angular)
            }
            _ => (body.linear_velocity, body.angular_velocity),
        };
        let inertia_rotation = def
            .inertia
            .map(|(_, axes)| axes)
            .filter(|&it| it != Rot::IDENTITY);
        let sleep_threshold = def.sleep_threshold.map(|speeds| {
            let [linear, angular] = speeds.map(|speed| speed.clamp(f32::MIN, f32::MAX).spell());
            Ron(format!("({linear}, {angular})"))
        });
        let mut fields = Fields::default();
        fields
            .optional("name", self.names.get(id))
            .unless("kind", self.kind(id), usual.kind)
            .optional("shape", own.map(|own| shape(&own.solid.shape)))
            .exact_pose(body.pose());
        if path.is_none() {
            fields.unless("linear_velocity", linear_velocity, Vec3::ZERO);
        }
        fields
            .unless("angular_velocity", angular_velocity, Vec3::ZERO)
            .optional("path", path)
            .optional("mass", def.mass)
            .optional("center_of_mass", def.center_of_mass)
            .optional("angular_inertia", def.inertia.map(|(moments, _)| moments))
            .optional("inertia_rotation", inertia_rotation);
        if let Some(own) = own {
            add_surface(&mut fields, own, def.mass.is_none(), self.fluid(own));
        }
        fields
            .optional("lock_translation", axes(def.locks.translation))
            .optional("lock_rotation", axes(def.locks.rotation))
            .unless("linear_damping", def.linear_damping, usual.linear_damping)
            .unless(
                "angular_damping",
                def.angular_damping,
                usual.angular_damping,
            )
            .unless("gravity_scale", def.gravity_scale, usual.gravity_scale)
            .optional("force", constant_force.map(|it| it.0))
            .optional("torque", constant_torque.map(|it| it.0))
            .optional("local_force", local_force.map(|it| it.0))
            .optional("local_torque", local_torque.map(|it| it.0))
            .optional("linear_acceleration", linear_acceleration.map(|it| it.0))
            .optional("angular_acceleration", angular_acceleration.map(|it| it.0))
            .optional(
                "local_linear_acceleration",
                local_linear_acceleration.map(|it| it.0),
            )
            .optional(
                "local_angular_acceleration",
                local_angular_acceleration.map(|it| it.0),
            )
            .unless("max_linear_speed", def.max_speeds[0], f32::INFINITY)
            .unless("max_angular_speed", def.max_speeds[1], f32::INFINITY)
            .optional(
                "dominance",
                (def.dominance != 0).then(|| Ron(def.dominance.to_string())),
            )
            .optional("sleep_threshold", sleep_threshold)
            .unless("disabled", def.is_disabled, usual.is_disabled)
            .unless("can_sleep", def.can_sleep, usual.can_sleep)
            .optional("integrator", def.integrator)
            .optional("color", self.component(id).map(color).as_deref())
            .optional("vehicle", self.vehicle(id));
        match (own, colliders.is_empty()) {
            (Some(_), _) => &mut fields,
            (None, true) => fields.add("colliders", Vec::<Ron>::new()),
            (None, false) => {
                let entries = colliders.into_iter().map(|it| collider(it, self.fluid(it)));
                fields.add("colliders", lines(entries, 2))
            }
        }
        .end()
    }

    /// Undoes the simulation's making a disabled body's colliders sensors.
    fn as_given(&self, collider: &ColliderDef) -> ColliderDef {
        let mut collider = collider.clone();
        if self
            .physics
            .shown()
            .state
            .body(collider.body)
            .def
            .is_disabled
        {
            let entity = Entity::try_from_bits(collider.tag);
            collider.filter.is_sensor =
                entity.is_some_and(|it| self.world.get::<Sensor>(it).is_some());
        }
        collider
    }

    fn component<C: Component>(&self, id: BodyId) -> Option<&C> {
        self.world.get(self.physics.body_entity(id)?)
    }

    /// A body's type. It prefers the component, since the simulation makes a body static while its collider loads.
    fn kind(&self, id: BodyId) -> BodyKind {
        let given = self
            .component::<RigidBody>(id)
            .filter(|_| self.physics.is_live());
        given.map_or(self.physics.shown().state.body(id).def.kind, |&it| {
            it.into()
        })
    }

    fn vehicle(&self, id: BodyId) -> Option<Ron> {
        let vehicle = self
            .component::<Vehicle>(id)
            .filter(|_| self.kind(id) == BodyKind::Dynamic)?;
        let (entity, own) = (
            self.physics.body_entity(id)?,
            self.component::<Transform>(id)?.scale,
        );
        let scale = self.physics.live_bodies().total_scale(entity, own)?;
        super::vehicles::vehicle(vehicle, *self.component(id)?, scale)
    }

    fn path(&self, id: BodyId) -> Option<Ron> {
        let state = &self.physics.shown().state;
        let body = state.body(id);
        let shuttle = self.component::<Shuttle>(id);
        let shuttle = shuttle.filter(|_| !(body.is_dynamic() || body.is_static()))?;
        let time = shuttle.time(self.physics.steps(), state.settings().time_step.into());
        let mut fields = Fields::default();
        fields
            .add("offset", shuttle.offset)
            .add("period", shuttle.period)
            .unless(
                "elapsed",
                time.rem_euclid(shuttle.period.into()) as f32,
                0.0,
            );
        Some(fields.end())
    }
}

fn collider(def: &ColliderDef, fluid: Option<Ron>) -> Ron {
    let mut fields = Fields::default();
    fields.add("shape", shape(&def.solid.shape)).pose(def.pose);
    add_surface(&mut fields, def, true, fluid);
    fields.end()
}

fn add_surface(fields: &mut Fields, def: &ColliderDef, needs_density: bool, fluid: Option<Ron>) {
    let (material, usual) = (def.material, Material::default());
    let at_rest = material.static_friction.max(material.friction);
    if needs_density {
        fields.unless("density", def.density, 1.0);
    }
    fields
        .unless("friction", material.friction, usual.friction)
        .unless("static_friction", at_rest, material.friction)
        .unless(
            "friction_combine",
            material.friction_rule,
            usual.friction_rule,
        )
        .unless(
            "restitution",
            material.restitution.min(1.0),
            usual.restitution,
        )
        .unless(
            "restitution_combine",
            material.restitution_rule,
            usual.restitution_rule,
        )
        .unless(
            "rolling_resistance",
            material.rolling_resistance,
            usual.rolling_resistance,
        );
    let (filter, usual) = (def.filter, Filter::default());
    fields
        .unless(
            "layers",
            layers(filter.memberships),
            layers(usual.memberships),
        )
        .unless("collides_with", layers(filter.mask), layers(usual.mask))
        .unless("margin", def.skin, 0.0)
        .unless("collider_disabled", filter.is_disabled, usual.is_disabled)
        .unless("sensor", filter.is_sensor, fluid.is_some())
        .optional("fluid", fluid)
        .unless("events", filter.reports, usual.reports);
    match def.hook {
        Some(Hook::OneWay { up }) => _ = fields.add("one_way", up),
        Some(Hook::Conveyor { velocity }) => _ = fields.add("conveyor", velocity),
        Some(Hook::Custom(_)) | None => {}
    }
}

pub(super) fn layers(mask: u32) -> Vec<u32> {
    (0..32).filter(|layer| mask >> layer & 1 == 1).collect()
}

fn axes(locked: [bool; 3]) -> Option<Vec<Ron>> {
    let names = ["X", "Y", "Z"].into_iter().zip(locked);
    let names = names.filter(|&(_, is_locked)| is_locked);
    let names: Vec<_> = names.map(|(name, _)| Ron(name.into())).collect();
    (!names.is_empty()).then_some(names)
}

fn material(material: &SurfaceMaterial) -> Ron {
    Fields::default()
        .optional("friction", material.friction)
        .optional("static_friction", material.static_friction)
        .optional("friction_combine", material.friction_combine)
        .optional("restitution", material.restitution)
        .optional("restitution_combine", material.restitution_combine)
        .optional("rolling_resistance", material.rolling_resistance)
        .end()
}

pub(super) fn shape(given: &ColliderShape) -> Ron {
    shape_with(given, &mut Fields::default())
}

// The enum is non-exhaustive, so only this lint can point out a new shape that is missing here.
#[deny(clippy::wildcard_enum_match_arm)]
fn shape_with(given: &ColliderShape, fields: &mut Fields) -> Ron {
    use ColliderShape::*;
    match given {
        Sphere { radius } => fields.add("radius", radius).after("Sphere"),
        Cuboid { size } => fields.add("size", size).after("Cuboid"),
        Capsule { radius, length } => fields
            .add("radius", radius)
            .add("length", length)
            .after("Capsule"),
        Cylinder { radius, height } => fields
            .add("radius", radius)
            .add("height", height)
            .after("Cylinder"),
        Cone { radius, height } => fields
            .add("radius", radius)
            .add("height", height)
            .after("Cone"),
        RoundCuboid {
            size,
            border_radius,
        } => fields
            .add("size", size)
            .add("border_radius", border_radius)
            .after("RoundCuboid"),
        RoundCylinder {
            radius,
            height,
            border_radius,
        } => fields
            .add("radius", radius)
            .add("height", height)
            .add("border_radius", border_radius)
            .after("RoundCylinder"),
        CapsuleEndpoints { radius, a, b } => fields
            .add("radius", radius)
            .add("a", a)
            .add("b", b)
            .after("CapsuleEndpoints"),
        Segment { a, b } => fields.add("a", a).add("b", b).after("Segment"),
        Triangle { a, b, c } => fields.add("a", a).add("b", b).add("c", c).after("Triangle"),
        ConvexHull { points } => fields.add("points", points).after("ConvexHull"),
        TriangleMesh {
            vertices,
            triangles,
        } => fields
            .add("vertices", vertices)
            .add("triangles", triangles)
            .after("TriangleMesh"),
        HeightField { heights, scale } => fields
            .add("heights", heights)
            .add("scale", scale)
            .after("HeightField"),
        Detailed {
            shape,
            materials,
            material_indices,
            holes,
        } => {
            if !materials.is_empty() {
                fields
                    .add("materials", Vec::from_iter(materials.iter().map(material)))
                    .add("material_indices", material_indices);
            }
            let holes = Vec::from_iter(holes.iter().map(UVec2::to_array));
            shape_with(shape, fields.unless("holes", holes, Vec::new()))
        }
        Decomposed { shape, pieces } => shape_with(shape, fields.add("pieces", pieces)),
        Voxels(grid) => {
            // A mirrored grid is written with the cells that it has come to cover.
            let upright = crate::Voxels::new(grid.voxel_size());
            let cell = |cell| {
                let IVec3 { x, y, z } = upright.cell_at(grid.center_of(cell));
                Ron(format!("({x}, {y}, {z})"))
            };
            let boxes = Vec::from_iter(grid.boxes().map(|corners| corners.map(cell)));
            fields
                .add("voxel_size", grid.voxel_size())
                .add("boxes", boxes)
                .after("Voxels")
        }
        HalfSpace { outward_normal } => fields
            .add("outward_normal", outward_normal)
            .after("HalfSpace"),
        Compound { parts } => {
            let part = |(position, rotation, part): &(Vec3, Quat, ColliderShape)| {
                let pose = Pose::new(*position, (*rotation).into());
                Fields::default().add("shape", shape(part)).pose(pose).end()
            };
            let parts: Vec<_> = parts.iter().map(part).collect();
            fields.add("parts", parts).after("Compound")
        }
        _ => unreachable!("every shape of the core is listed above"),
    }
}
