//! Checks a file's shapes and poses, and builds each distinct shape once.

use std::collections::HashMap;

use glam::UVec2;

use super::fault::{Checked, Fault, Key, each, exact_point, number, optional, point, signed};
use super::format::{Part, Rotation, Shape};
use crate::math::{DVec3, Pose, Rot, Vec3, WorldPose};
use crate::{Collider, ColliderShape, ShapeError, SurfaceMaterial, Voxels, validation};

/// The colliders built so far, keyed by their shapes' `Debug` text. Floats cannot be keys, and that text is exact.
#[derive(Default)]
pub struct Colliders(HashMap<String, Collider>);

impl Colliders {
    /// The collider for a `shape` field, if its mass at this density is in range.
    pub fn weighing(&mut self, shape: &Shape, density: Option<f32>) -> Checked<Collider> {
        let collider = self.get(shape)?;
        // An empty grid weighs nothing.
        if let Some(solid) = collider.solid().ok().filter(|it| !it.parts.is_empty()) {
            number(validation::COLLIDER_MASS)("shape", solid.mass.mass * density.unwrap_or(1.0))?;
        }
        Ok(collider)
    }

    fn get(&mut self, shape: &Shape) -> Checked<Collider> {
        let key = format!("{shape:?}");
        if let Some(collider) = self.0.get(&key) {
            return Ok(collider.clone());
        }
        let collider = build(shape)?;
        self.0.insert(key, collider.clone());
        Ok(collider)
    }
}

fn build(shape: &Shape) -> Checked<Collider> {
    let collider = Collider::from(convert(shape)?);
    let Some(error) = collider.error() else {
        return Ok(collider);
    };
    // Blame the part that is at fault, if one is.
    if let Shape::Compound { parts } = shape {
        each("parts", parts, |part| build(&part.shape)).map_err(in_shape)?;
    }
    let item = |field, index| {
        in_shape(
            Fault::new(error)
                .within(Key::Index(index))
                .within(Key::Field(field)),
        )
    };
    Err(match *error {
        ShapeError::BadVertex { index } => item("vertices", index),
        ShapeError::BadIndex { triangle, .. } => item("triangles", triangle),
        ShapeError::BadHeight { row, .. } => item("heights", row),
        ShapeError::BadHole { index, .. } => item("holes", index),
        ShapeError::BadMaterial { index, .. } => item("materials", index),
        ShapeError::BadMaterialIndex { place, .. } => item("material_indices", place),
        _ => Fault::of("shape", error),
    })
}

fn convert(shape: &Shape) -> Checked<ColliderShape> {
    Ok(match *shape {
        Shape::Sphere { radius } => ColliderShape::Sphere { radius },
        Shape::Cuboid { size } => ColliderShape::Cuboid { size },
        Shape::Capsule { radius, length } => ColliderShape::Capsule { radius, length },
        Shape::Cylinder { radius, height } => ColliderShape::Cylinder { radius, height },
        Shape::Cone { radius, height } => ColliderShape::Cone { radius, height },
        Shape::RoundCuboid {
            size,
            border_radius,
        } => ColliderShape::RoundCuboid {
            size,
            border_radius,
        },
        Shape::RoundCylinder {
            radius,
            height,
            border_radius,
        } => ColliderShape::RoundCylinder {
            radius,
            height,
            border_radius,
        },
        Shape::CapsuleEndpoints { radius, a, b } => {
            ColliderShape::CapsuleEndpoints { radius, a, b }
        }
        Shape::Segment { a, b } => ColliderShape::Segment { a, b },
        Shape::Triangle { a, b, c } => ColliderShape::Triangle { a, b, c },
        Shape::ConvexHull { ref points } => ColliderShape::ConvexHull {
            points: points.clone(),
        },
        Shape::Compound { ref parts } => {
            let placed = |part: &Part| {
                let pose = pose(part.position, part.rotation)?;
                Ok((pose.position, pose.rotation.into(), convert(&part.shape)?))
            };
            ColliderShape::Compound {
                parts: each("parts", parts, placed).map_err(in_shape)?,
            }
        }
        Shape::TriangleMesh {
            ref vertices,
            ref triangles,
            ref pieces,
            ref materials,
            ref material_indices,
        } => {
            let (vertices, triangles) = (vertices.clone(), triangles.clone());
            let mesh = detailed(
                ColliderShape::TriangleMesh {
                    vertices,
                    triangles,
                },
                materials,
                material_indices,
                &None,
            );
            decomposed(mesh, pieces)
        }
        Shape::HeightField {
            ref heights,
            scale,
            ref holes,
            ref pieces,
            ref materials,
            ref material_indices,
        } => {
            let heights = heights.clone();
            let field = detailed(
                ColliderShape::HeightField { heights, scale },
                materials,
                material_indices,
                holes,
            );
            decomposed(field, pieces)
        }
        Shape::Voxels {
            voxel_size,
            ref cells,
            ref boxes,
        } => {
            let cells = cells.iter().flatten().map(|&cell| [cell; 2]);
            let boxes = boxes.iter().flatten().copied();
            ColliderShape::Voxels(Voxels::from_boxes(voxel_size, cells.chain(boxes)))
        }
        Shape::HalfSpace { outward_normal } => ColliderShape::HalfSpace { outward_normal },
    })
}

fn detailed(
    plain: ColliderShape,
    materials: &Option<Vec<SurfaceMaterial>>,
    indices: &Option<Vec<u32>>,
    holes: &Option<Vec<UVec2>>,
) -> ColliderShape {
    if materials.is_none() && indices.is_none() && holes.is_none() {
        return plain;
    }
    plain
        .with_materials(
            materials.clone().unwrap_or_default(),
            indices.clone().unwrap_or_default(),
        )
        .with_holes(holes.clone().unwrap_or_default())
}

fn decomposed(shape: ColliderShape, pieces: &Option<Vec<Vec<Vec3>>>) -> ColliderShape {
    match pieces.clone() {
        Some(pieces) => ColliderShape::Decomposed {
            shape: Box::new(shape),
            pieces,
        },
        None => shape,
    }
}

fn in_shape(fault: Fault) -> Fault {
    fault.within(Key::Field("shape"))
}

/// From the `position` and `rotation` fields of a body, a ragdoll or a bone.
pub fn exact_pose(position: Option<DVec3>, rotation: Option<Rotation>) -> Checked<WorldPose> {
    let position = optional("position", position, exact_point)?.unwrap_or_default();
    Ok(WorldPose::new(position, pose(None, rotation)?.rotation))
}

/// The same for a part, a collider or a joint's frame.
pub fn pose(position: Option<Vec3>, rotation: Option<Rotation>) -> Checked<Pose> {
    Ok(Pose::new(
        optional("position", position, point)?.unwrap_or_default(),
        optional("rotation", rotation, unit_rotation)?.unwrap_or_default(),
    ))
}

pub fn unit_rotation(field: &'static str, rotation: Rotation) -> Checked<Rot> {
    match rotation {
        Rotation::Degrees(x, y, z) => {
            let turn = |axis: Vec3, degrees: f32| {
                let radians = (signed(field, degrees)? % 360.0).to_radians();
                Ok(Rot::from_scaled_axis(axis * radians))
            };
            Ok((turn(Vec3::X, x)? * turn(Vec3::Y, y)? * turn(Vec3::Z, z)?).normalize())
        }
        Rotation::Quat(x, y, z, w) => Rot {
            xyz: Vec3::new(x, y, z),
            w,
        }
        .try_normalize()
        .ok_or_else(|| Fault::of(field, "the quaternion must be finite and not zero")),
    }
}
