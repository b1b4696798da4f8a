//! A mesh for every collider.

use std::collections::HashMap;
use std::f32::consts::FRAC_PI_2;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

use crate::Collider;
use crate::gameplay::rope::RopePart;
use crate::geometry::{Convex, Solid};
use crate::gltf_physics::DrawnByGltf;

/// The side of the square that the chequered texture covers on a flat face, in metres.
const TEXTURE_SIZE: f32 = 2.0;
/// How many metres of a half-space's plane are shown each way.
const HALF_SPACE_EXTENT: f32 = 500.0;

/// Marks an entity whose mesh the viewer made, and may replace.
#[derive(Component)]
pub struct Generated;

/// Meshes by their shapes' `Debug` text. Only ids are kept, so that unused meshes are freed.
type Cache = HashMap<String, AssetId<Mesh>>;

pub fn give_meshes(
    mut commands: Commands,
    colliders: Populated<
        (Entity, &Collider),
        (
            Changed<Collider>,
            Without<RopePart>,
            Without<DrawnByGltf>,
            Without<crate::Fluid>,
            Or<(Without<Mesh3d>, With<Generated>)>,
        ),
    >,
    mut meshes: ResMut<Assets<Mesh>>,
    mut cache: Local<Cache>,
) {
    cache.retain(|_, id| meshes.contains(*id));
    for (entity, collider) in colliders.iter() {
        let key = format!("{:?}", collider.shape());
        let known = cache.get(&key).and_then(|id| meshes.get_strong_handle(*id));
        let mesh = known.or_else(|| Some(meshes.add(solid_mesh(collider.solid().ok()?)?)));
        if let Some(mesh) = mesh {
            cache.insert(key, mesh.id());
            commands
                .entity(entity)
                .try_insert((Mesh3d(mesh), Generated));
        } else {
            commands.entity(entity).try_remove::<Mesh3d>();
        }
    }
}

pub fn solid_mesh(solid: &Solid) -> Option<Mesh> {
    let mut parts = solid.parts.iter().map(|piece| {
        let mesh = match &piece.mesh {
            None => convex_mesh(&piece.shape),
            Some(mesh) if mesh.as_voxels().is_some() => {
                flat_shaded(mesh.triangles().into_iter().map(front_of))
            }
            Some(mesh) => two_sided(&mesh.triangles()),
        };
        mesh.rotated_by(piece.pose.rotation.into())
            .translated_by(piece.pose.position)
    });
    let first = parts.next()?;
    parts.try_fold(first, |mut whole, part| {
        whole.merge(&part).ok().map(|()| whole)
    })
}

fn convex_mesh(convex: &Convex) -> Mesh {
    match *convex {
        Convex::Sphere { radius } => Sphere::new(radius).mesh().uv(32, 16),
        Convex::Cuboid { half_size } => bevelled_box(half_size),
        Convex::Capsule {
            radius,
            half_length,
        } => Capsule3d {
            radius,
            half_length,
        }
        .mesh()
        .longitudes(20)
        .latitudes(10)
        .build(),
        Convex::Cylinder {
            radius,
            half_height,
        } => Cylinder {
            radius,
            half_height,
        }
        .into(),
        Convex::Cone {
            radius,
            half_height,
        } => Cone::new(radius, 2.0 * half_height).into(),
        Convex::RoundCuboid { half_size, border } => {
            rounded(border, |side| half_size * side.signum())
        }
        Convex::RoundCylinder {
            radius,
            half_height,
            border,
        } => rounded(border, |side| {
            (side.with_y(0.0).normalize() * radius).with_y(half_height * side.y.signum())
        }),
        Convex::Hull(ref hull) => flat_shaded(hull.polygons()),
        Convex::Triangle(corners) => two_sided(&[corners]),
        Convex::HalfSpace => {
            let corners = [Vec3::Z + Vec3::X, Vec3::X - Vec3::Z].map(|at| at * HALF_SPACE_EXTENT);
            let square = vec![corners[0], corners[1], -corners[0], -corners[1]];
            flat_shaded([(Vec3::Y, square)].into_iter())
        }
    }
}

/// A globe whose patches are moved apart, each to the point of the core that `support` gives for its middle. The strips
/// between them are the flat faces and the straight edges.
fn rounded(border: f32, support: impl Fn(Vec3) -> Vec3) -> Mesh {
    /// How many patches make a quarter turn.
    const PATCHES: u32 = 8;

    let toward = |latitude: f32, longitude: f32| {
        let [(y, across), (z, x)] =
            [latitude, longitude].map(|it| ops::sin_cos(it * FRAC_PI_2 / PATCHES as f32));
        Vec3::new(across * x, y, across * z)
    };
    // Each patch has its own two edges, so each angle comes twice.
    let angles =
        |count: u32| (0..2 * count).map(|it| (it.div_ceil(2) as f32, (it / 2) as f32 + 0.5));
    let (columns, south) = (8 * PATCHES, -(PATCHES as f32));
    let mut points = vec![];
    for (latitude, middle) in angles(2 * PATCHES) {
        points.extend(angles(4 * PATCHES).map(|(longitude, between)| {
            let normal = toward(south + latitude, longitude);
            (
                support(toward(south + middle, between)) + normal * border,
                normal,
            )
        }));
    }
    let top = points.len() as u32 - columns;
    let quads = (0..top).flat_map(|at| {
        let next = at - at % columns + (at + 1) % columns;
        [at, at + columns, next, next, at + columns, next + columns]
    });
    let caps = (2..columns).flat_map(|at| [0, at - 1, at, top, top + at, top + at - 1]);
    let (positions, normals): (Vec<_>, _) = points.into_iter().unzip();
    let uvs = positions
        .iter()
        .map(|at| (at.xz() + at.y) / TEXTURE_SIZE)
        .collect();
    mesh_of(positions, normals, uvs, quads.chain(caps).collect())
}

fn two_sided(triangles: &[[Vec3; 3]]) -> Mesh {
    let sides = triangles
        .iter()
        .flat_map(|&[a, b, c]| [[a, b, c], [a, c, b]]);
    flat_shaded(sides.map(front_of))
}

fn front_of([a, b, c]: [Vec3; 3]) -> (Vec3, Vec<Vec3>) {
    ((b - a).cross(c - a).normalize_or(Vec3::Y), vec![a, b, c])
}

/// The bevel catches the light, which tells boxes apart where they lie flush.
fn bevelled_box(half_size: Vec3) -> Mesh {
    let bevel = (0.08 * half_size.min_element()).min(0.02);
    let signs =
        |index: u32| Vec3::from([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
    // Each corner of the box gives a point on each of its three faces.
    let points: Vec<(Vec3, Vec3)> = (0..8)
        .flat_map(|corner| Vec3::AXES.map(|axis| (signs(corner), axis)))
        .map(|(sign, axis)| (sign * axis, sign * (half_size - bevel * (1.0 - axis))))
        .collect();
    // The 6 faces, 12 edges and 8 corners face the 26 neighbours of a cell in a grid.
    let facings = (0..27).map(|cell| ivec3(cell % 3, cell / 3 % 3, cell / 9).as_vec3() - 1.0);
    flat_shaded(
        facings
            .filter(|facing| *facing != Vec3::ZERO)
            .map(|facing| {
                let on_it = |(face, point): &&(Vec3, Vec3)| {
                    face.dot(facing) > 0.0 && (*point * facing).min_element() >= 0.0
                };
                let corners = points
                    .iter()
                    .filter(on_it)
                    .map(|(_, point)| *point)
                    .collect();
                (
                    facing.normalize(),
                    counter_clockwise(corners, facing.normalize()),
                )
            }),
    )
}

fn counter_clockwise(mut corners: Vec<Vec3>, normal: Vec3) -> Vec<Vec3> {
    let centre = corners.iter().sum::<Vec3>() / corners.len() as f32;
    let across = normal.any_orthonormal_vector();
    let angle = |corner: &Vec3| {
        let spoke = *corner - centre;
        ops::atan2(spoke.dot(normal.cross(across)), spoke.dot(across))
    };
    corners.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
    corners
}

/// Builds a mesh from each convex polygon's normal and corners.
fn flat_shaded(polygons: impl Iterator<Item = (Vec3, Vec<Vec3>)>) -> Mesh {
    let (mut positions, mut normals, mut uvs, mut indices) = (vec![], vec![], vec![], vec![]);
    for (normal, corners) in polygons {
        let (first, count) = (positions.len() as u32, corners.len() as u32);
        indices.extend((2..count).flat_map(|next| [first, first + next - 1, first + next]));
        // Project along the nearest axis, so that the pattern continues across a mesh's triangles.
        let axis = normal.abs().max_position();
        let (u, v) = (Vec3::AXES[(axis + 1) % 3], Vec3::AXES[(axis + 2) % 3]);
        uvs.extend(
            corners
                .iter()
                .map(|corner| vec2(corner.dot(u), corner.dot(v)) / TEXTURE_SIZE),
        );
        normals.extend(corners.iter().map(|_| normal));
        positions.extend(corners);
    }
    mesh_of(positions, normals, uvs, indices)
}

pub(super) fn mesh_of(
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    indices: Vec<u32>,
) -> Mesh {
    Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::default(),
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
    .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
    .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
    .with_inserted_indices(Indices::U32(indices))
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use super::*;

    /// By the divergence theorem, which holds only for a closed mesh that faces outwards.
    fn volume(collider: &Collider) -> f32 {
        let mesh = solid_mesh(collider.solid().unwrap()).unwrap();
        let cones = mesh.triangles().unwrap().map(
            |Triangle3d {
                 vertices: [a, b, c],
             }| a.dot(b.cross(c)),
        );
        cones.sum::<f32>() / 6.0
    }

    #[test]
    fn meshes_enclose_their_shapes_volumes() {
        let apart = [
            (Vec3::X * 3.0, Collider::cuboid(1.0, 1.0, 1.0)),
            (Vec3::Y, Collider::sphere(0.5)),
        ];
        let cases = [
            (Collider::cuboid(1.0, 2.0, 3.0), 6.0),
            (Collider::cylinder(1.0, 2.0), 2.0 * PI),
            (Collider::cone(1.0, 3.0), PI),
            (
                Collider::voxels(vec3(1.0, 2.0, 0.5), &[IVec3::ZERO, IVec3::NEG_X, IVec3::Y]),
                3.0,
            ),
            (
                Collider::round_cuboid(1.0, 1.0, 1.0, 0.5),
                4.0 + 0.75 * PI + PI / 6.0,
            ),
            (
                Collider::round_cylinder(1.0, 2.0, 1.0),
                PI * (34.0 / 3.0 + PI),
            ),
            (Collider::capsule(0.5, 2.0), PI / 2.0 + PI / 6.0),
            (
                Collider::convex_hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]),
                1.0 / 6.0,
            ),
            (
                Collider::compound(apart.map(|(at, part)| (at, Quat::IDENTITY, part))),
                1.0 + PI / 6.0,
            ),
        ];
        for (collider, exact) in cases {
            let share = volume(&collider) / exact;
            assert!(
                (0.97..1.0001).contains(&share),
                "{share} of {:?}",
                collider.shape()
            );
        }
    }

    #[test]
    fn equal_shapes_share_a_mesh() {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, AssetPlugin::default()))
            .init_asset::<Mesh>()
            .add_systems(Update, give_meshes);
        let balls =
            [1.0, 1.0, 2.0].map(|radius| app.world_mut().spawn(Collider::sphere(radius)).id());
        app.update();
        let [first, twin, larger] = balls.map(|ball| app.world().get::<Mesh3d>(ball).unwrap());
        assert_eq!(first, twin);
        assert_ne!(first, larger);
    }
}
