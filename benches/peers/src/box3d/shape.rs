//! Box3D's shapes. A compound is several shapes on one body.

use std::ptr::{self, NonNull};

use bevy::math::{Isometry3d, Vec3};
use boxddd_sys::ffi::*;

use super::{Box3d, transform, vector};
use crate::{
    Result,
    scene::{Body, Convex, Shape},
};

/// Box3D's cylinder is a prism, and this is the most sides that it allows.
const CYLINDER_SIDES: i32 = 32;

impl Box3d {
    pub(super) fn attach(&mut self, id: b3BodyId, body: &Body, shape: &Shape) -> Result<()> {
        // SAFETY: it only returns a value.
        let mut def = unsafe { b3DefaultShapeDef() };
        def.density = 1.0;
        def.baseMaterial.friction = body.friction;
        def.baseMaterial.restitution = body.restitution;
        def.filter.categoryBits = body.layers.into();
        def.filter.maskBits = body.collides_with.into();
        let shapes = match shape {
            Shape::Convex(only) => vec![create_convex(id, &def, Isometry3d::IDENTITY, only)?],
            Shape::Compound(parts) => parts
                .iter()
                .map(|(place, part)| create_convex(id, &def, *place, part))
                .collect::<Result<_>>()?,
            Shape::Mesh {
                vertices,
                triangles,
            } => {
                let mesh = Mesh::new(vertices, triangles)?;
                // SAFETY: the body is live, and `self` keeps the mesh for as long as the world.
                let shape =
                    unsafe { b3CreateMeshShape(id, &def, mesh.0.as_ptr(), vector(Vec3::ONE)) };
                self.meshes.push(mesh);
                vec![shape]
            }
        };
        // SAFETY: the body and its shapes are live.
        unsafe {
            // At a density of 1 the mass is the volume.
            let density = body.weight.density(|| b3Body_GetMass(id));
            for shape in shapes {
                b3Shape_SetDensity(shape, density, true);
            }
        }
        Ok(())
    }
}

fn create_convex(
    body: b3BodyId,
    def: &b3ShapeDef,
    place: Isometry3d,
    shape: &Convex,
) -> Result<b3ShapeId> {
    let at_height = |y: f32| vector(place * (Vec3::Y * y));
    // SAFETY: the body is live, the definition starts from the default, and Box3D copies the
    // geometry. A box hull begins with its hull data, and `count` points lie at their pointer.
    unsafe {
        let hull = match *shape {
            Convex::Sphere { radius } => {
                let center = at_height(0.0);
                return Ok(b3CreateSphereShape(body, def, &b3Sphere { center, radius }));
            }
            Convex::Capsule { radius, length } => {
                let [center1, center2] = [-length / 2.0, length / 2.0].map(at_height);
                return Ok(b3CreateCapsuleShape(
                    body,
                    def,
                    &b3Capsule {
                        center1,
                        center2,
                        radius,
                    },
                ));
            }
            Convex::Cuboid { size } => {
                let half = size / 2.0;
                let hull = b3MakeTransformedBoxHull(half.x, half.y, half.z, transform(place));
                return Ok(b3CreateHullShape(body, def, ptr::from_ref(&hull).cast()));
            }
            Convex::Cylinder { radius, height } => {
                b3CreateCylinder(height, radius, -height / 2.0, CYLINDER_SIDES)
            }
            Convex::Hull { ref points } => {
                let points = vectors(points);
                let count = points.len().try_into()?;
                b3CreateHull(points.as_ptr(), count, count)
            }
        };
        if hull.is_null() {
            return Err("Box3D refuses a hull".into());
        }
        let shape =
            b3CreateTransformedHullShape(body, def, hull, transform(place), vector(Vec3::ONE));
        b3DestroyHull(hull);
        Ok(shape)
    }
}

/// Owns a mesh that Box3D allocated.
pub(super) struct Mesh(NonNull<b3MeshData>);

impl Mesh {
    fn new(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self> {
        let mut vertices = vectors(vertices);
        let mut indices: Vec<_> = triangles
            .as_flattened()
            .iter()
            .map(|&index| index as i32)
            .collect();
        let def = b3MeshDef {
            vertices: vertices.as_mut_ptr(),
            indices: indices.as_mut_ptr(),
            materialIndices: ptr::null_mut(),
            weldTolerance: 0.0,
            vertexCount: vertices.len().try_into()?,
            triangleCount: triangles.len().try_into()?,
            weldVertices: false,
            useMedianSplit: false,
            identifyEdges: true,
        };
        // SAFETY: the counts are those of the arrays, which Box3D copies, and the scene has checked
        // that every index names a vertex. The two null pointers are optional.
        let mesh = unsafe { b3CreateMesh(&def, ptr::null_mut(), 0) };
        Ok(Self(NonNull::new(mesh).ok_or("Box3D refuses a mesh")?))
    }
}

impl Drop for Mesh {
    fn drop(&mut self) {
        // SAFETY: the mesh came from `b3CreateMesh`, and the world that pointed to it is gone.
        unsafe { b3DestroyMesh(self.0.as_ptr()) }
    }
}

fn vectors(points: &[Vec3]) -> Vec<b3Vec3> {
    points.iter().copied().map(vector).collect()
}
