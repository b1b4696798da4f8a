//! Parts, which are the shapes that collide, and their fat AABBs.

use std::ops::Mul;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Extent, ZoneId};
use crate::geometry::{Convex, ElementId, ElementMesh, Obstacle, Piece, Roundness, VAST};
use crate::math::{Aabb, DVec3, Pose, Rot, Vec3, WorldAabb, WorldPose};
use crate::simulation::tuning::{
    CONTACT_MARGIN, CONTACT_MARGIN_PER_RADIUS, FLUSH_ANGLE, ROLLING_FLUSH_ANGLE,
};
use crate::simulation::{BodyId, ColliderId, Filter, Material, MixedMaterial};

/// What a part is of a [decomposed](super::decomposition) mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MeshRole {
    /// It is not of one.
    #[default]
    Unsplit,
    /// The triangles.
    Whole,
    /// The convex piece with this index.
    Piece(u16),
}

/// One convex piece of a collider, or one mesh. A compound has many, each with its own AABB and
/// pairs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    /// For a mesh, a box around it.
    #[serde(skip, default = "no_shape")]
    pub shape: Convex,
    #[serde(skip)]
    pub mesh: Option<Arc<ElementMesh>>,
    /// Its pose in the body's frame.
    pub local: Pose,
    /// If it is vast, what rounding took from the position of `local`.
    pub residue: Vec3,
    /// Whether `local` is the identity, as it is for a lone primitive.
    pub centered: bool,
    pub extent: Extent,
    /// Its bounding radius about its own centre.
    pub size: f32,
    /// How far outside its shape it collides.
    pub skin: f32,
    pub material: Material,
    pub filter: Filter,
    /// Whether the contact filter must see its contacts: it has a hook, or is a convex piece that
    /// takes its material from the nearest triangle.
    pub has_hook: bool,
    /// Whether it is a mesh, a box of a grid or a compound's piece, so that hits on it name a place.
    pub has_name: bool,
    pub body: BodyId,
    pub collider: ColliderId,
    /// Its index among the collider's parts.
    pub index: u32,
    /// If that is a grid of voxels which is [split](super::voxels), the box of it that this is.
    pub voxel_box: Option<ElementId>,
    pub role: MeshRole,
}

fn no_shape() -> Convex {
    Convex::Sphere { radius: 0.0 }
}

impl Default for Part {
    fn default() -> Self {
        Self {
            shape: no_shape(),
            mesh: None,
            local: Pose::IDENTITY,
            residue: Vec3::ZERO,
            centered: true,
            extent: Extent::default(),
            size: 0.0,
            skin: 0.0,
            material: Material::default(),
            filter: Filter::default(),
            has_hook: false,
            has_name: false,
            body: BodyId::default(),
            collider: ColliderId::default(),
            index: 0,
            voxel_box: None,
            role: MeshRole::Unsplit,
        }
    }
}

impl Part {
    /// Takes its shape from its collider's piece. Returns its pose in the collider's frame.
    pub fn reshape(&mut self, piece: &Piece) -> Pose {
        self.has_name = piece.part.is_some() || piece.mesh.is_some();
        if let MeshRole::Piece(index) = self.role
            && let Some(hull) = piece.hulls().get(usize::from(index))
        {
            (self.shape, self.mesh) = (hull.clone(), None);
            self.has_hook |= piece.mesh.as_ref().is_some_and(|it| it.has_materials());
            return piece.pose;
        }
        let of_box = piece.mesh.as_ref().zip(self.voxel_box);
        let Some((mesh, id)) = of_box.filter(|_| piece.voxels().is_some()) else {
            (self.shape, self.mesh) = (piece.shape.clone(), piece.mesh.clone());
            return piece.pose;
        };
        let (shape, site) = mesh.element(id);
        (self.shape, self.mesh) = (shape, None);
        site.within(piece.pose)
    }

    /// Sets its pose in the body's frame, and the radii that depend on that.
    pub fn place(&mut self, local: Pose) {
        let center_of_mass = local.to_local_point(Vec3::ZERO);
        let (middle, inner_radius) = self.shape.inner_ball();
        self.local = local;
        self.centered = local == Pose::IDENTITY;
        self.size = self.shape.bounding_radius_about(middle);
        self.extent = Extent {
            bounding_radius: self.shape.bounding_radius_about(center_of_mass) + self.skin,
            rotation_radius: self.shape.core_radius_about(center_of_mass),
            inner_radius: inner_radius + self.skin,
        };
    }

    /// The same, given the body's origin in its frame, the collider's pose there, and its own in that.
    pub fn place_by(&mut self, poses @ [origin, collider, own]: [Pose; 3]) {
        self.place(origin * collider * own);
        let outwards = |point, pose: &Pose| pose.position.as_dvec3() + pose.rotation * point;
        self.residue = if self.is_vast() {
            let exact: DVec3 = poses.iter().rev().fold(DVec3::ZERO, outwards);
            (exact - self.local.position.as_dvec3()).as_vec3()
        } else {
            Vec3::ZERO
        };
    }

    /// Its pose, with its body at `frame`.
    #[inline]
    pub fn pose_in<P: Mul<Pose, Output = P>>(&self, frame: P) -> P {
        if self.centered {
            frame
        } else {
            frame * self.local
        }
    }

    /// Its rotation, with its body's frame at `rotation`.
    #[inline]
    pub fn rotation_in(&self, rotation: Rot) -> Rot {
        if self.centered {
            rotation
        } else {
            rotation * self.local.rotation
        }
    }

    /// What queries test against: its mesh, or else its convex shape.
    #[inline]
    pub fn obstacle(&self) -> Obstacle<'_> {
        Obstacle::new(&self.shape, self.mesh.as_deref())
    }

    /// Its shape, or a mesh's hull.
    pub fn solid_shape(&self) -> Convex {
        self.mesh
            .as_ref()
            .map_or_else(|| self.shape.clone(), |mesh| mesh.hull())
    }

    /// The radius that it rolls on, if it is round.
    #[inline]
    pub fn rolling_radius(&self) -> Option<f32> {
        self.shape.rolling_radius()
    }

    /// Whether it reaches too far from its body's centre for `f32`, and may need a
    /// [closeup](super::closeup).
    #[inline(always)]
    pub fn is_vast(&self) -> bool {
        self.extent.bounding_radius > VAST
    }

    /// How far `f32` may misplace its surface, in metres. A half-space's size is not a coordinate.
    #[inline]
    pub fn rounding(&self) -> f32 {
        if self.is_vast() && self.shape.is_bounded() {
            8.0 * f32::EPSILON * self.extent.bounding_radius
        } else {
            0.0
        }
    }

    /// Its axis of rotational symmetry in the body's frame, if that passes through the centre of
    /// mass.
    pub fn symmetry(&self) -> Option<Vec3> {
        const ROUNDING: f32 = 1e-6;
        let is_round = matches!(self.shape.roundness(), Roundness::Axial { .. });
        let axis = self.local.rotation * Vec3::Y;
        let is_on_axis = self.local.position.cross(axis).length() <= ROUNDING * self.size;
        (is_round && is_on_axis).then_some(axis)
    }

    /// Two of its contact normals count as the same if they are within this angle.
    #[inline]
    pub fn flush_angle(&self) -> f32 {
        match self.rolling_radius() {
            Some(_) => ROLLING_FLUSH_ANGLE,
            None => FLUSH_ANGLE,
        }
    }

    /// Its material, or that of one element of its mesh.
    #[inline]
    pub fn material_of(&self, element: Option<ElementId>) -> Material {
        let own = self
            .mesh
            .as_ref()
            .zip(element)
            .and_then(|(mesh, id)| mesh.material_of(id));
        own.map_or(self.material, |own| self.material.overridden_by(own))
    }

    /// Mixes the two parts' materials. `self` is the smaller part.
    #[inline(always)]
    pub fn mixed_with(&self, other: &Self) -> MixedMaterial {
        let radius = self.rolling_radius().or(other.rolling_radius());
        self.material
            .mixed_with(&other.material, radius.unwrap_or(0.0))
    }

    /// Its speculative distance. A pair's is the smaller of its parts'.
    #[inline]
    pub fn margin(&self) -> f32 {
        CONTACT_MARGIN.min(CONTACT_MARGIN_PER_RADIUS * self.size)
    }

    /// The AABB of its shape, with its body at `frame`.
    #[inline]
    pub fn tight_bounds(&self, frame: WorldPose) -> WorldAabb {
        let pose = self.pose_in(Pose::turned(frame.rotation));
        WorldAabb::at(frame.position, self.shape.aabb(pose).grown(self.rounding()))
    }

    /// An AABB that covers the part and its margin, with its body still at `frame`.
    pub fn resting_bounds(&self, frame: WorldPose) -> WorldAabb {
        WorldAabb::at(frame.position, self.turning_bounds(frame.rotation, 0.0))
    }

    /// An AABB that covers the part and its margin while its body's frame turns from `rotation` by
    /// up to `angle`. It is relative to the centre of mass.
    #[inline(always)]
    pub fn turning_bounds(&self, rotation: Rot, angle: f32) -> Aabb {
        let Extent {
            bounding_radius,
            rotation_radius,
            ..
        } = self.extent;
        let bounds = if rotation_radius * angle < bounding_radius {
            self.shape
                .aabb(self.pose_in(Pose::turned(rotation)))
                .grown(rotation_radius * angle + self.skin)
        } else {
            Aabb::from_center(Vec3::ZERO, Vec3::splat(bounding_radius))
        };
        let bounds = bounds.grown(self.margin());
        if self.is_vast() {
            self.with_rounding(bounds)
        } else {
            bounds
        }
    }

    #[cold]
    fn with_rounding(&self, bounds: Aabb) -> Aabb {
        bounds.grown(self.rounding())
    }
}

/// A part's fat AABB. Two parts are a pair while these overlap, unless one is a projectile that
/// misses the other.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Bounds {
    pub current: WorldAabb,
    /// The box that the part's pairs were found with. A pair is new if these do not overlap, so the
    /// broad phase needs no table of known pairs. It is empty for a new part or a projectile.
    pub paired: WorldAabb,
    /// Both boxes move with this zone.
    pub zone: ZoneId,
}

impl Default for Bounds {
    fn default() -> Self {
        Self {
            current: WorldAabb::EMPTY,
            paired: WorldAabb::EMPTY,
            zone: ZoneId::HOME,
        }
    }
}
