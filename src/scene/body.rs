//! Checks a file's bodies, and lays out its grids.

use std::collections::HashMap;
use std::f32::consts::PI;

use bevy::color::{ColorToPacked, Srgba};
use bevy::prelude::{Component, Name, Reflect, ReflectComponent};
use serde::{Deserialize, Serialize};

use super::collider::ChildCollider;
use super::error::nearest;
use super::fault::{
    Checked, Fault, each, exact_point, inside, not_negative, number, optional, point, positive,
    vector,
};
use super::format::{self, Axis, Grid, Kind, Path};
use super::properties::Properties;
use super::shape::{Colliders, exact_pose, unit_rotation};
use super::surface::Surface;
use crate::math::{DVec3, Vec3, WorldPose};
use crate::{
    AngularDamping, AngularInertia, BodyIntegrator, CenterOfMass, Collider, ColliderDensity,
    ConstantAngularAcceleration, ConstantForce, ConstantLinearAcceleration,
    ConstantLocalAngularAcceleration, ConstantLocalForce, ConstantLocalLinearAcceleration,
    ConstantLocalTorque, ConstantTorque, Dominance, GravityScale, LinearDamping, LockedAxes, Mass,
    MaxAngularSpeed, MaxLinearSpeed, RigidBody, RigidBodyDisabled, SleepThreshold,
    SleepingDisabled, Vehicle, VehicleInput, validation,
};

/// The maximum number of bodies in a scene, including those in grids.
pub const MAX_BODIES: usize = 1_000_000;
/// The maximum number of convex pieces and meshes. A grid of compounds multiplies them.
const MAX_PIECES: usize = 4_000_000;
/// The longest name, in bytes. A grid copies its name for each body.
pub const MAX_NAME_LENGTH: usize = 256;

/// The colour that a scene file gives a body, as sRGB bytes. The physics ignores it.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq, Hash)]
#[type_path = "bevy_impetus::scene"]
pub struct BodyColor(pub [u8; 3]);

/// A checked body, in the scene's space.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub name: Option<Name>,
    pub kind: RigidBody,
    pub collider: Option<Collider>,
    pub children: Vec<ChildCollider>,
    pub pose: WorldPose,
    /// The index of its parent, which is an earlier body.
    pub parent: Option<usize>,
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
    pub density: Option<ColliderDensity>,
    pub surface: Surface,
    pub properties: Properties,
    pub color: Option<BodyColor>,
    pub path: Option<Path>,
    pub vehicle: Option<Box<(Vehicle, VehicleInput)>>,
}

impl Body {
    /// Has the convex pieces of a dynamic body's meshes ready for when it is spawned.
    pub fn decompose_meshes(&self) {
        if self.kind == RigidBody::Dynamic {
            let colliders = self.children.iter().map(|child| &child.collider);
            colliders
                .chain(&self.collider)
                .for_each(|it| drop(it.decomposed()));
        }
    }

    fn piece_count(&self) -> usize {
        let colliders = self.children.iter().map(|child| &child.collider);
        let solids = colliders.chain(&self.collider).flat_map(Collider::solid);
        let wheels = self.vehicle.as_ref().map_or(0, |it| it.0.wheels.len());
        solids.map(|solid| solid.parts.len()).sum::<usize>() + wheels
    }
}

/// The bodies checked so far.
#[derive(Default)]
pub struct Bodies {
    pub list: Vec<Body>,
    index_by_name: HashMap<String, usize>,
    colliders: Colliders,
    piece_count: usize,
}

impl Bodies {
    /// Adds one entry of the file: a body, or a grid of them.
    pub fn add(&mut self, entry: &format::Body) -> Checked<()> {
        let body = check(entry, &mut self.colliders)?;
        let room = MAX_BODIES - self.list.len();
        let offsets = inside("grid", entry.grid, |grid| offsets(grid, room))?;
        let copies = offsets.as_ref().map_or(1, ExactSizeIterator::len);
        let pieces = body.piece_count().saturating_mul(copies);
        self.piece_count = self.piece_count.saturating_add(pieces);
        if self.piece_count > MAX_PIECES {
            let cause = format!(
                "a scene may have at most {MAX_PIECES} shapes, with the parts of compounds"
            );
            return Err(Fault::of("grid", cause));
        }
        let Some(offsets) = offsets else {
            return self.push(entry.name.clone(), body);
        };
        for (offset, number) in offsets.zip(1..) {
            let position = exact_point("grid", body.pose.position + offset)?;
            let name = entry.name.as_ref().map(|name| format!("{name} {number}"));
            self.push(
                name,
                Body {
                    pose: WorldPose {
                        position,
                        ..body.pose
                    },
                    ..body.clone()
                },
            )?;
        }
        Ok(())
    }

    pub fn push(&mut self, name: Option<String>, mut body: Body) -> Checked<()> {
        if self.list.len() == MAX_BODIES {
            return Err(Fault::new(too_many()));
        }
        if let Some(name) = name {
            if name.len() > MAX_NAME_LENGTH {
                return Err(Fault::of(
                    "name",
                    format!("a name may have {MAX_NAME_LENGTH} bytes"),
                ));
            }
            if self
                .index_by_name
                .insert(name.clone(), self.list.len())
                .is_some()
            {
                return Err(Fault::of(
                    "name",
                    format!("another body is already named {name:?}"),
                ));
            }
            body.name = Some(Name::new(name));
        }
        self.list.push(body);
        Ok(())
    }

    /// The index of the body that a joint's `field` names.
    pub fn find(&self, field: &'static str, name: &str) -> Checked<usize> {
        self.index_by_name.get(name).copied().ok_or_else(|| {
            let names = self.list.iter().filter_map(|body| body.name.as_deref());
            let hint = nearest(name, names).map(|near| format!("; did you mean {near:?}?"));
            Fault::of(
                field,
                format!("no body is named {name:?}{}", hint.unwrap_or_default()),
            )
        })
    }
}

fn check(body: &format::Body, colliders: &mut Colliders) -> Checked<Body> {
    if body.mass.is_some() && body.density.is_some() {
        return Err(Fault::of("mass", "give `mass` or `density`, not both"));
    }
    if body.shape.is_none() && body.colliders.is_none() {
        return Err(Fault::missing("shape"));
    }
    let density = optional("density", body.density, number(validation::DENSITY))?;
    let collider = body
        .shape
        .as_ref()
        .map(|it| colliders.weighing(it, density))
        .transpose()?;
    let children = body.colliders.as_deref().unwrap_or_default();
    let children = each("colliders", children, |it| {
        ChildCollider::check(it, density, colliders)
    })?;
    match &collider {
        Some(own) => super::fluid::check_shape(body, own)?,
        None => {
            (children.iter()).try_for_each(|it| super::fluid::check_shape(body, &it.collider))?
        }
    }
    let pose = exact_pose(body.position, body.rotation)?;
    let linear_velocity = optional(
        "linear_velocity",
        body.linear_velocity,
        vector(validation::LINEAR_VELOCITY),
    )?
    .unwrap_or_default();
    let angular_velocity = optional(
        "angular_velocity",
        body.angular_velocity,
        vector(validation::ANGULAR_VELOCITY),
    )?
    .unwrap_or_default();
    let mass = optional("mass", body.mass, number(validation::MASS))?.map(Mass);
    let surface = Surface::check(body)?;
    Ok(Body {
        name: None,
        kind: match body.kind.unwrap_or_default() {
            Kind::Dynamic => RigidBody::Dynamic,
            Kind::Static => RigidBody::Static,
            Kind::Kinematic => RigidBody::Kinematic,
        },
        collider,
        children,
        pose,
        parent: None,
        linear_velocity,
        angular_velocity,
        density: density.map(ColliderDensity),
        surface,
        properties: Properties {
            mass,
            locked_axes: locked_axes(body),
            integrator: body.integrator.map(BodyIntegrator),
            linear_damping: optional(
                "linear_damping",
                body.linear_damping,
                number(validation::LINEAR_DAMPING),
            )?
            .map(LinearDamping),
            angular_damping: optional(
                "angular_damping",
                body.angular_damping,
                number(validation::ANGULAR_DAMPING),
            )?
            .map(AngularDamping),
            gravity_scale: optional(
                "gravity_scale",
                body.gravity_scale,
                number(validation::GRAVITY_SCALE),
            )?
            .map(GravityScale),
            constant_force: optional("force", body.force, vector(validation::CONSTANT_FORCE))?
                .map(ConstantForce),
            constant_torque: optional("torque", body.torque, vector(validation::CONSTANT_TORQUE))?
                .map(ConstantTorque),
            sleeping_disabled: (body.can_sleep == Some(false)).then_some(SleepingDisabled),
            body_disabled: (body.disabled == Some(true)).then_some(RigidBodyDisabled),
            center_of_mass: optional(
                "center_of_mass",
                body.center_of_mass,
                vector(validation::CENTER_OF_MASS),
            )?
            .map(CenterOfMass),
            angular_inertia: angular_inertia(body)?,
            max_linear_speed: optional(
                "max_linear_speed",
                body.max_linear_speed,
                number(validation::MAX_LINEAR_SPEED),
            )?
            .map(MaxLinearSpeed),
            max_angular_speed: optional(
                "max_angular_speed",
                body.max_angular_speed,
                number(validation::MAX_ANGULAR_SPEED),
            )?
            .map(MaxAngularSpeed),
            dominance: body.dominance.map(Dominance),
            sleep_threshold: optional("sleep_threshold", body.sleep_threshold, sleep_threshold)?,
            local_force: optional(
                "local_force",
                body.local_force,
                vector(validation::CONSTANT_FORCE),
            )?
            .map(ConstantLocalForce),
            local_torque: optional(
                "local_torque",
                body.local_torque,
                vector(validation::CONSTANT_TORQUE),
            )?
            .map(ConstantLocalTorque),
            linear_acceleration: optional(
                "linear_acceleration",
                body.linear_acceleration,
                vector(validation::CONSTANT_ACCELERATION),
            )?
            .map(ConstantLinearAcceleration),
            angular_acceleration: optional(
                "angular_acceleration",
                body.angular_acceleration,
                vector(validation::CONSTANT_ACCELERATION),
            )?
            .map(ConstantAngularAcceleration),
            local_linear_acceleration: optional(
                "local_linear_acceleration",
                body.local_linear_acceleration,
                vector(validation::CONSTANT_ACCELERATION),
            )?
            .map(ConstantLocalLinearAcceleration),
            local_angular_acceleration: optional(
                "local_angular_acceleration",
                body.local_angular_acceleration,
                vector(validation::CONSTANT_ACCELERATION),
            )?
            .map(ConstantLocalAngularAcceleration),
        },
        color: optional("color", body.color.as_deref(), color)?,
        path: inside("path", body.path, |given| path(given, body))?,
        vehicle: inside("vehicle", body.vehicle.as_deref(), |it| {
            super::vehicle::check(it, body.kind.unwrap_or_default()).map(Box::new)
        })?,
    })
}

fn angular_inertia(body: &format::Body) -> Checked<Option<AngularInertia>> {
    let axes = optional("inertia_rotation", body.inertia_rotation, unit_rotation)?;
    let Some(moments) = body.angular_inertia else {
        return match axes {
            Some(_) => Err(Fault::of(
                "inertia_rotation",
                "`inertia_rotation` needs `angular_inertia`",
            )),
            None => Ok(None),
        };
    };
    let moments = validation::moments(moments).map_err(|it| Fault::of("angular_inertia", it))?;
    Ok(Some(AngularInertia::new_with_local_frame(
        moments,
        axes.unwrap_or_default().into(),
    )))
}

fn sleep_threshold(field: &'static str, (linear, angular): (f32, f32)) -> Checked<SleepThreshold> {
    let speed = number(validation::SLEEP_THRESHOLD);
    Ok(SleepThreshold {
        linear: speed(field, linear)?,
        angular: speed(field, angular)?,
    })
}

fn locked_axes(body: &format::Body) -> Option<LockedAxes> {
    let [translation, rotation] = [&body.lock_translation, &body.lock_rotation].map(|axes| {
        [Axis::X, Axis::Y, Axis::Z].map(|axis| axes.iter().flatten().any(|&it| it == axis))
    });
    Some(LockedAxes {
        translation,
        rotation,
    })
    .filter(|&locked| locked != LockedAxes::new())
}

pub fn color(field: &'static str, text: &str) -> Checked<BodyColor> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    // Bevy also reads short forms, an alpha and a sign, none of which a scene file may have.
    let is_six_digits = digits.len() == 6 && !digits.starts_with('+');
    match Srgba::hex(text) {
        Ok(color) if is_six_digits => Ok(BodyColor(color.to_u8_array_no_alpha())),
        _ => Err(Fault::of(
            field,
            format!("a colour looks like \"#e8604c\", but this is {text:?}"),
        )),
    }
}

fn path(path: Path, body: &format::Body) -> Checked<Path> {
    if body.kind != Some(Kind::Kinematic) {
        return Err(Fault::new(
            "only a body of `kind: Kinematic` can follow a `path`",
        ));
    }
    if body.linear_velocity.is_some() {
        return Err(Fault::new("give `path` or `linear_velocity`, not both"));
    }
    let top_speed = point("offset", path.offset)? * PI / positive("period", path.period)?;
    vector(validation::LINEAR_VELOCITY)("period", top_speed)?;
    optional("elapsed", path.elapsed, not_negative)?;
    Ok(path)
}

/// Each copy's offset from the first: along X first, then Z, then Y, so that layers build upwards.
fn offsets(grid: Grid, room: usize) -> Checked<impl ExactSizeIterator<Item = DVec3>> {
    let spacing = exact_point("spacing", grid.spacing)?;
    let [x, y, z] = grid.count;
    let total = x.saturating_mul(y).saturating_mul(z);
    if total == 0 {
        return Err(Fault::of("count", "each `count` must be at least 1"));
    }
    if total as usize > room {
        return Err(Fault::of("count", too_many()));
    }
    let cell = move |index: u32| [index % x, index / (x * z), index / x % z].map(f64::from);
    Ok((0..total).map(move |index| DVec3::from(cell(index)) * spacing))
}

pub fn too_many() -> String {
    format!("a scene may have at most {MAX_BODIES} bodies")
}
