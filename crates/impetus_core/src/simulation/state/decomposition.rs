//! Moving meshes in the state.
//!
//! Two surfaces have no inside to be pushed out of, so triangles cannot collide with triangles. A
//! dynamic mesh therefore has a part for each piece of its convex decomposition, beside the part for
//! the whole. The pieces meet other meshes, and vast shapes. Other convex shapes and queries still
//! meet the true triangles.

use std::borrow::Cow;

use super::{MeshRole, Part, State};
use crate::geometry::Obstacle;
use crate::math::{DVec3, WorldPose};
use crate::simulation::{BodyKind, ColliderDef, ColliderId, Filter, Material};

impl Part {
    #[inline]
    pub fn is_piece(&self) -> bool {
        matches!(self.role, MeshRole::Piece(_))
    }

    /// Whether it has a say in queries and drawings.
    #[inline]
    pub fn is_visible(&self) -> bool {
        !(self.is_piece() || self.filter.is_disabled)
    }

    /// Whether these are the forms in which their two shapes collide.
    #[inline]
    pub fn is_counterpart_of(&self, other: &Self) -> bool {
        let needs_pieces = |part: &Self| {
            part.mesh.is_some() || part.is_piece() || part.is_vast() && part.shape.is_bounded()
        };
        let suits = |own: &Self, other: &Self| {
            own.role == MeshRole::Unsplit || own.is_piece() == needs_pieces(other)
        };
        suits(self, other) && suits(other, self)
    }
}

impl Filter {
    /// Whether a mesh or a grid with this filter is split into convex parts on a body of this kind:
    /// whether it can meet a static mesh.
    pub fn splits_meshes(&self, kind: BodyKind) -> bool {
        kind == BodyKind::Dynamic || kind == BodyKind::Kinematic && self.is_sensor
    }
}

impl ColliderDef {
    /// With the decomposition that it needs on a body of this kind. If that is not yet known, it is
    /// computed now.
    pub(super) fn decomposed_for(&self, kind: BodyKind) -> Cow<'_, Self> {
        if !(self.solid.lacks_pieces() && self.filter.splits_meshes(kind)) {
            return Cow::Borrowed(self);
        }
        match self.solid.decomposed() {
            Ok(solid) => Cow::Owned(Self {
                solid,
                ..self.clone()
            }),
            Err(error) => {
                log::error!("a moving mesh will collide as its convex hull: {error}");
                Cow::Borrowed(self)
            }
        }
    }
}

impl State {
    /// Adds the pieces of those meshes of a new collider that have them.
    pub(super) fn add_pieces(&mut self, collider: ColliderId, def: &ColliderDef) {
        let hulls_of = |part: &Part| def.solid.parts[part.index as usize].hulls().len() as u16;
        let parts = self.parts_of_collider.of(collider);
        for whole in Vec::from_iter(parts.filter(|&id| hulls_of(&self.parts[id]) > 0)) {
            self.parts[whole].role = MeshRole::Whole;
            for piece in 0..hulls_of(&self.parts[whole]) {
                let part = Part {
                    role: MeshRole::Piece(piece),
                    ..self.parts[whole].clone()
                };
                self.insert_part(part, def);
            }
        }
    }

    /// The material of a part's nearest triangle to a point of the world, with its body at `frame`.
    pub(in crate::simulation) fn material_near(
        &self,
        part: &Part,
        frame: WorldPose,
        point: DVec3,
    ) -> Material {
        let mesh = self.mesh_of(part).filter(|(mesh, _)| mesh.has_materials());
        let own = mesh.and_then(|(mesh, local)| {
            let point = (frame * local).to_local_point(point);
            mesh.material_of(Obstacle::Mesh(mesh).element_nearest(point)?)
        });
        own.map_or(part.material, |own| part.material.overridden_by(own))
    }
}
