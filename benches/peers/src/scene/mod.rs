//! A scene, checked and put in terms that every engine shares.

mod file;
mod joint;
mod shape;

use std::{collections::HashMap, path::Path};

use bevy::math::{EulerRot, Isometry3d, Quat, Vec3};
use ron::extensions::Extensions;

use crate::Result;
pub use file::{Kind, Vehicle};
pub use joint::{Constraint, Joint};
pub use shape::{Convex, Shape};

pub struct Scene {
    pub gravity: Vec3,
    pub step_seconds: f64,
    pub sleeping: bool,
    /// Each distinct shape once, so that an engine can share it among bodies.
    pub shapes: Vec<Shape>,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
}

pub struct Body {
    pub name: Option<String>,
    pub kind: Kind,
    /// An index into [`Scene::shapes`].
    pub shape: usize,
    pub pose: Isometry3d,
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
    pub weight: Weight,
    pub friction: f32,
    pub restitution: f32,
    /// A bit for each layer that it is in.
    pub layers: u32,
    /// A bit for each layer that it meets. Two bodies collide if each meets the other.
    pub collides_with: u32,
    pub vehicle: Option<Vehicle>,
}

#[derive(Clone, Copy)]
pub enum Weight {
    Density(f32),
    Mass(f32),
}

impl Weight {
    /// Every engine gets a density, so that the inertia scales with the mass.
    pub fn density(self, volume: impl FnOnce() -> f32) -> f32 {
        match self {
            Self::Density(density) => density,
            Self::Mass(mass) => mass / volume(),
        }
    }
}

impl Scene {
    pub fn load(path: &Path) -> Result<Self> {
        let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        let file: file::Scene = options.from_str(&std::fs::read_to_string(path)?)?;
        require(file.version == 1, "only version 1 is known")?;
        require(
            (1e-3..=1e6).contains(&file.steps_per_second),
            "steps_per_second must be from 0.001 to 1000000",
        )?;
        let mut scene = Self {
            gravity: finite(file.gravity)?,
            step_seconds: file.steps_per_second.recip(),
            sleeping: file.sleeping,
            shapes: Vec::new(),
            bodies: Vec::new(),
            joints: Vec::new(),
        };
        let mut known_shapes = HashMap::new();
        for (index, body) in file.bodies.iter().enumerate() {
            scene
                .add_body(body, &mut known_shapes)
                .map_err(|error| format!("bodies[{index}]: {error}"))?;
        }
        scene.joints = joint::resolve(&file.joints, &scene.bodies)?;
        Ok(scene)
    }

    /// For an engine that is not given vehicles.
    pub fn without_vehicles(&self) -> Result<&Self> {
        require(
            self.bodies.iter().all(|it| it.vehicle.is_none()),
            "only Rapier is given vehicles",
        )?;
        Ok(self)
    }

    fn add_body(&mut self, body: &file::Body, known: &mut HashMap<String, usize>) -> Result<()> {
        let shape = *known
            .entry(format!("{:?}", body.shape))
            .or_insert(self.shapes.len());
        if shape == self.shapes.len() {
            self.shapes.push(Shape::new(&body.shape)?);
        }
        let is_mesh = matches!(self.shapes[shape], Shape::Mesh { .. });
        require(
            !is_mesh || body.kind == Kind::Static,
            "a mesh must be static",
        )?;
        let weight = match (body.density, body.mass) {
            (Some(_), Some(_)) => return Err("give a density or a mass, not both".into()),
            (None, Some(mass)) => Weight::Mass(positive(mass, "mass")?),
            (density, None) => Weight::Density(positive(density.unwrap_or(1.0), "density")?),
        };
        self.bodies.push(Body {
            name: body.name.clone(),
            kind: body.kind,
            shape,
            pose: pose(body.position, body.rotation)?,
            linear_velocity: finite(body.linear_velocity)?,
            angular_velocity: finite(body.angular_velocity)?,
            // The weight of a body that forces do not move is idle, and a mesh has no volume.
            weight: if body.kind == Kind::Dynamic {
                weight
            } else {
                Weight::Density(1.0)
            },
            friction: not_negative(body.friction.unwrap_or(0.5), "friction")?,
            restitution: not_negative(body.restitution, "restitution")?,
            layers: body.layers.as_deref().map_or(Ok(1), bits)?,
            collides_with: body.collides_with.as_deref().map_or(Ok(u32::MAX), bits)?,
            vehicle: body.vehicle.clone(),
        });
        Ok(())
    }
}

fn pose(position: file::Triple, rotation: Option<file::Rotation>) -> Result<Isometry3d> {
    let rotation = match rotation {
        None => Quat::IDENTITY,
        Some(file::Rotation::Degrees(x, y, z)) => Quat::from_euler(
            EulerRot::XYZ,
            x.to_radians(),
            y.to_radians(),
            z.to_radians(),
        ),
        Some(file::Rotation::Quat(x, y, z, w)) => Quat::from_xyzw(x, y, z, w).normalize(),
    };
    require(
        rotation.is_normalized(),
        "the rotation is zero or not finite",
    )?;
    Ok(Isometry3d::new(finite(position)?, rotation))
}

fn bits(layers: &[u32]) -> Result<u32> {
    require(
        layers.iter().all(|&layer| layer < u32::BITS),
        "a layer must be from 0 to 31",
    )?;
    Ok(layers.iter().fold(0, |bits, layer| bits | 1 << layer))
}

fn require(holds: bool, complaint: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(complaint.into()) }
}

fn finite(triple: file::Triple) -> Result<Vec3> {
    let vector = Vec3::from(triple);
    require(vector.is_finite(), "a vector is not finite")?;
    Ok(vector)
}

fn not_negative(value: f32, field: &str) -> Result<f32> {
    if value.is_finite() && value >= 0.0 {
        Ok(value)
    } else {
        Err(format!("{field} cannot be {value}").into())
    }
}

fn positive(value: f32, field: &str) -> Result<f32> {
    if value == 0.0 {
        return Err(format!("{field} cannot be 0").into());
    }
    not_negative(value, field)
}
