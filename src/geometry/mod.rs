//! Shapes and the questions that can be asked of them. Nothing here knows of bodies.
//!
//! A query on two shapes works in the frame of the first, and is handed the second's pose in it.

// CONTRACT: the simulation is being written against exactly these names and signatures.
use crate::math::{Aabb, Pose, Rot, Vec3};
use glam::Quat;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// What a collider looks like, in full sizes. Capsules and cylinders lie along Y.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ColliderShape {
    Sphere { radius: f32 },
    Cuboid { size: Vec3 },
    Capsule { radius: f32, length: f32 },
    Cylinder { radius: f32, height: f32 },
    ConvexHull { points: Vec<Vec3> },
    Compound { parts: Vec<(Vec3, Quat, ColliderShape)> },
}

/// Why a shape cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError { #[error("x")] Placeholder }

/// A checked shape: its convex parts, nested compounds flattened, and its mass at density 1.
/// It serialises as its `ColliderShape`, and is checked again when read.
#[derive(Debug, Serialize, Deserialize)]
pub struct Solid { pub shape: ColliderShape, #[serde(skip)] pub parts: Vec<(Pose, Convex)>, #[serde(skip)] pub mass: MassProperties }
impl Solid { pub fn new(_shape: &ColliderShape) -> Result<Self, ShapeError> { unimplemented!() } }

#[derive(Clone, Copy, Debug, Default)]
pub struct MassProperties {
    pub mass: f32,
    /// The centre of mass and the principal axes. The rotation is exactly the identity where the tensor is diagonal.
    pub frame: Pose,
    /// The principal moments, about the axes of `frame`.
    pub inertia: Vec3,
}

impl MassProperties {
    /// The same shape at `factor` times the density.
    pub fn scaled(self, _factor: f32) -> Self { unimplemented!() }
    /// The same solid, placed at `pose`.
    pub fn placed(self, _pose: Pose) -> Self { unimplemented!() }
    /// Several solids as one; a single solid comes back unchanged. `None` if there are none.
    pub fn combine(_solids: impl Iterator<Item = Self> + Clone) -> Option<Self> { unimplemented!() }
}

#[derive(Clone, Debug)]
pub enum Convex {
    Sphere { radius: f32 },
    Cuboid { half_size: Vec3 },
    Capsule { radius: f32, half_length: f32 },
    Cylinder { radius: f32, half_height: f32 },
    Hull(Arc<Hull>),
}
#[derive(Debug)]
pub struct Hull;
impl Hull {
    /// Each face's outward normal and its corners, counter-clockwise from outside.
    pub fn polygons(&self) -> impl Iterator<Item = (Vec3, Vec<Vec3>)> { std::iter::empty() }
}
impl Convex {
    pub fn aabb(&self, _pose: Pose) -> Aabb { unimplemented!() }
    /// Centre and radius of a large ball inside the shape.
    pub fn inner_ball(&self) -> (Vec3, f32) { unimplemented!() }
    /// The farthest that the shape reaches from a point of its frame.
    pub fn reach_from(&self, _point: Vec3) -> f32 { unimplemented!() }
    /// The most that the surface advances per radian of turn about a point: zero for a sphere about its centre.
    pub fn swing_about(&self, _point: Vec3) -> f32 { unimplemented!() }
}

/// What a pair's last query left for the next one to start from. Small: at most 32 bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct PairCache;

/// Which algorithms find the contacts of convex shapes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NarrowPhaseMethod {
    /// Closed forms where they pay, and GJK and EPA elsewhere.
    #[default]
    Fastest,
    /// GJK and EPA for every pair.
    GjkEpa,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ManifoldPoint {
    /// On the surface of the first shape; `on_a + normal * separation` is on the second.
    pub on_a: Vec3,
    /// Negative where the shapes overlap.
    pub separation: f32,
    /// Names the features that meet here, so that the point is known again next step.
    pub feature: u32,
}
#[derive(Clone, Copy, Debug, Default)]
pub struct Manifold {
    /// Unit, from the first shape to the second. With no points it is still an axis that parts them by `separation`.
    pub normal: Vec3,
    /// The gap along `normal`, so a lower bound on the distance. Valid with no points too.
    pub separation: f32,
    pub points: [ManifoldPoint; 4],
    pub count: usize,
}

/// The points at which two shapes are at most `margin` apart.
pub fn collide(_a: &Convex, _b: &Convex, _b_in_a: Pose, _margin: f32, _method: NarrowPhaseMethod, _cache: &mut PairCache) -> Manifold { unimplemented!() }

/// A shape's motion: its body's centre flies on a parabola while the body turns at a constant rate.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    /// The body's frame at time zero; it turns about this frame's origin.
    pub start: Pose,
    /// The shape's pose in the body's frame.
    pub local: Pose,
    pub velocity: Vec3,
    pub acceleration: Vec3,
    pub angular_velocity: Vec3,
}

/// The first time in `0..=duration` at which the signed distance has come down to between `target` and
/// `target + tolerance`; zero if it starts there or below. `target` may be negative. It never steps past
/// an impact: if the iterations run out, it gives the last safe time.
pub fn time_of_impact(_a: &Convex, _sweep_a: &Sweep, _b: &Convex, _sweep_b: &Sweep, _duration: f32, _target: f32, _tolerance: f32) -> Option<f32> { unimplemented!() }

#[derive(Clone, Copy, Debug)]
pub struct RayHit { pub distance: f32, pub normal: Vec3 }
/// In the shape's frame, with a unit direction. A ray that starts inside hits at distance zero.
pub fn cast_ray(_shape: &Convex, _origin: Vec3, _direction: Vec3, _max_distance: f32) -> Option<RayHit> { unimplemented!() }
