//! What the engine asks of a convex shape.
//!
//! A shape is a convex *core*, inflated by a *convex radius* (van den Bergen 2003, "Collision
//! Detection in Interactive 3D Environments", where it is called the margin):
//!
//! ```text
//! shape            = core ⊕ ball(convex radius)
//! support point    s(d) = the point p of the core with the greatest p · d
//! support distance h(d) = s(d) · d
//! ```
//!
//! A sphere's core is a point and a capsule's is a segment. Queries work on the cores, and subtract
//! the radii at the end, so a shallow overlap of rounded shapes needs only GJK.

use glam::Vec4;

use crate::geometry::ray::Ray;
use crate::geometry::{ColliderShape, MassProperties, ShapeError};
use crate::math::{Aabb, Pose, Vec3};

/// The most vertices that [`ConvexShape::support_feature`] may give.
pub const MAX_FACE_VERTICES: usize = 32;

/// The plane of one flat face of a core: the points with `normal · p = offset`.
#[derive(Clone, Copy)]
pub struct FacePlane {
    /// The face's number in its shape.
    pub index: u32,
    /// Unit and outward.
    pub normal: Vec3,
    pub offset: f32,
}

/// Which rotations leave a shape where it is, and so how it rolls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Roundness {
    /// It rests on flat faces, and does not roll.
    Faceted,
    /// It rests on flat faces, and rolls from one to the next on edges of this radius.
    Edges { radius: f32 },
    /// It is symmetric about its Y axis, and rolls about that axis on this radius.
    Axial { radius: f32 },
    /// It rolls in any direction, and touches a convex shape at one point.
    Spherical { radius: f32 },
}

/// A convex shape, in its own frame. A method has a default only if that is right for any shape.
pub trait ConvexShape {
    /// Whether the shape is of finite size.
    fn is_bounded(&self) -> bool;

    /// Whether it has an inside.
    fn has_volume(&self) -> bool;

    /// Whether the core has a curved surface, on which GJK never finds the normal exactly.
    fn has_curved_core(&self) -> bool;

    /// From 0 to 3. The narrow phase runs pairs of like groups together, which helps the branch
    /// predictor. The shapes with the most closed forms have a group each, and the rest share 3.
    #[inline]
    fn narrow_phase_group(&self) -> u8 {
        3
    }

    /// How far the surface lies outside the core.
    fn convex_radius(&self) -> f32;

    fn roundness(&self) -> Roundness;

    /// At density 1.
    fn mass(&self) -> MassProperties;

    /// The tightest box around the shape at `pose`.
    fn aabb(&self, pose: Pose) -> Aabb;

    /// About half the shape's longest side. Tolerances are fractions of it.
    fn extent(&self) -> f32;

    /// The centre and radius of a large ball inside the shape.
    fn inner_ball(&self) -> (Vec3, f32);

    /// The bounding radius of the core about a point. It is also the most that the surface advances
    /// per radian of rotation about that point: zero for a sphere about its centre.
    fn core_radius_about(&self, point: Vec3) -> f32;

    /// The support point of the core, and an id by which a later query can find it again.
    fn support(&self, direction: Vec3) -> (Vec3, u16);

    /// The support point with this id. Every id must give some point of the core, so that a stale
    /// or truncated one is only a poor first guess.
    fn support_by_id(&self, id: u16) -> Vec3;

    /// The support distance of the core, times the length of `direction`.
    fn core_support_distance(&self, direction: Vec3) -> f32;

    /// The flat face with this number, if there is one.
    fn face(&self, index: usize) -> Option<FacePlane>;

    /// The face that is most nearly normal to a unit direction, unless the shape shows an edge or a
    /// curved surface there. Also the core's support distance, which the same search finds.
    fn support_face(&self, direction: Vec3) -> (Option<FacePlane>, f32);

    /// The polygon, segment or point of the core that a manifold is clipped from: `face`, or if
    /// that is `None`, the edge or point farthest along `direction`.
    ///
    /// It calls `add` for each vertex, counter-clockwise from outside, with its position (the fourth
    /// lane is spare), its number, and the number of the edge that leaves it. An infinite plane has
    /// no vertices. It returns the radius of a round side, or of a face that is a disc about the Y
    /// axis, and otherwise zero.
    fn support_feature(
        &self,
        face: Option<FacePlane>,
        direction: Vec3,
        add: impl FnMut(Vec4, u32, u32),
    ) -> f32;

    /// Whether a point projects onto a face, at least `inset` from its edges.
    fn face_contains(&self, face: FacePlane, point: Vec3, inset: f32) -> bool;

    /// The sine of half the angle of a face's sharpest corner, or a little less. One if it has none.
    fn face_bluntness(&self, face: FacePlane) -> f32;

    /// The angle from a unit direction to the nearest normal of a face or a smooth surface, in
    /// radians. It need be exact only when it is small.
    fn angle_to_a_face(&self, direction: Vec3) -> f32;

    /// Visits the outward normal and the centre of each flat face of finite size. The centre is on
    /// the surface, not on the core.
    fn each_face(&self, visit: impl FnMut(Vec3, Vec3));

    /// The vertices of a polyhedron, perhaps repeated. Other shapes have none.
    fn vertices(&self) -> Vec<Vec3>;

    /// The part of a ray that is inside the shape.
    fn clip_ray(&self, ray: Ray) -> Option<Ray>;

    /// The outward normal of the surface nearest to a point, and the signed distance to it, if
    /// there is a closed form. Without one, GJK and EPA find them.
    #[inline(always)]
    fn point_distance(&self, _point: Vec3) -> Option<(Vec3, f32)> {
        None
    }
}

/// A convex shape that a game describes by a few sizes, as a variant of [`ColliderShape`].
pub trait Primitive: ConvexShape {
    /// The fields of that variant. They may not have been checked yet.
    type Sizes: Copy;

    fn check(sizes: Self::Sizes) -> Result<(), ShapeError>;

    /// The shape scaled along its axes by positive factors. `None` if it would be of another kind.
    fn scaled(sizes: Self::Sizes, factors: Vec3) -> Option<ColliderShape>;

    /// What [`Self::scaled`] gave, mirrored along Y. Most shapes are their own mirror images.
    fn upside_down(shape: ColliderShape) -> ColliderShape {
        shape
    }

    /// Points whose hull approximates it, for any other linear map. `None` if a size is not positive.
    fn hull_points(sizes: Self::Sizes) -> Option<Vec<Vec3>>;
}
