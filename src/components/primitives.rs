//! Colliders from Bevy's primitive shapes.

use bevy::prelude::*;

use super::collider::Collider;
use crate::math::Rot;

/// A shape that a [`Collider`] can be made from. Bevy's primitives also convert with `Collider::from`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// assert_eq!(Cone::new(0.5, 2.0).collider(), Collider::cone(0.5, 2.0));
/// ```
pub trait IntoCollider<C = Collider> {
    /// A collider of the same shape.
    fn collider(&self) -> C;
}

macro_rules! colliders_from {
    ($($shape:ident: $Shape:ty => $collider:expr,)*) => {$(
        impl IntoCollider for $Shape {
            fn collider(&self) -> Collider {
                let $shape = self;
                $collider
            }
        }

        impl From<$Shape> for Collider {
            fn from(shape: $Shape) -> Self {
                shape.collider()
            }
        }
    )*};
}

colliders_from! {
    it: Sphere => Collider::sphere(it.radius),
    it: Cuboid => Collider::cuboid(it.size().x, it.size().y, it.size().z),
    it: Capsule3d => Collider::capsule(it.radius, 2.0 * it.half_length),
    it: Cylinder => Collider::cylinder(it.radius, 2.0 * it.half_height),
    it: Cone => Collider::cone(it.radius, it.height),
    it: Tetrahedron => Collider::convex_hull(it.vertices),
    it: Triangle3d => Collider::triangle(it.vertices[0], it.vertices[1], it.vertices[2]),
    it: Segment3d => Collider::segment(it.point1(), it.point2()),
    it: Polyline3d => polyline(&it.vertices),
    it: Plane3d => rectangle(it),
    it: InfinitePlane3d => Collider::half_space(*it.normal),
}

fn polyline(points: &[Vec3]) -> Collider {
    let links = points.windows(2).filter(|ends| ends[0] != ends[1]);
    let links = links.map(|ends| Collider::segment(ends[0], ends[1]));
    Collider::compound(links.map(|link| (Vec3::ZERO, Quat::IDENTITY, link)))
}

fn rectangle(plane: &Plane3d) -> Collider {
    let (turn, Vec2 { x, y: z }) = (Rot::from_arc(Vec3::Y, *plane.normal), plane.half_size);
    let corners = [(x, -z), (-x, -z), (-x, z), (x, z)].map(|(x, z)| turn * Vec3::new(x, 0.0, z));
    Collider::trimesh(corners.into(), vec![[0, 1, 2], [0, 2, 3]])
}
