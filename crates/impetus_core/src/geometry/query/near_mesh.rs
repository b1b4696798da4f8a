//! A vast triangle mesh as a query sees it: with the origin moved to the query, and with
//! [stand-ins](crate::geometry::stand_in) for its triangles.

use crate::geometry::stand_in::trimmed_triangle;
use crate::geometry::{Convex, ElementId, ElementMesh, Focus, Site};
use crate::math::{Aabb, DVec3, Vec3, WorldAabb};

/// Its frame has the mesh's axes, and its origin is the centre of the focus.
pub struct NearMesh<'a> {
    pub mesh: &'a ElementMesh,
    pub focus: Focus,
}

impl NearMesh<'_> {
    fn element(&self, id: ElementId) -> (Convex, Site) {
        match self.mesh.element(id) {
            (Convex::Triangle(corners), site) => (
                Convex::Triangle(trimmed_triangle(&corners, self.focus).0),
                site,
            ),
            (cuboid, site) => {
                let origin = (site.origin.as_dvec3() - self.focus.center).as_vec3();
                (cuboid, Site { origin, ..site })
            }
        }
    }

    /// Visits the elements that may reach into a box. Rounding keeps order, so it loses none.
    #[inline(never)]
    pub(super) fn each_piece_in(&self, bounds: Aabb, visit: &mut impl FnMut(&Convex, Site)) {
        let bounds = WorldAabb::at(self.focus.center, bounds).relative_to(DVec3::ZERO);
        self.mesh.elements_along(bounds, Vec3::ZERO, |id| {
            let (piece, site) = self.element(id);
            visit(&piece, site);
        });
    }

    /// The result of `ask` with the least distance, over all the elements.
    #[inline(never)]
    pub(super) fn first<T>(
        &self,
        distance_of_box: &impl Fn(&Aabb) -> Option<f32>,
        max_distance: f32,
        ask: &mut impl FnMut(&Convex, Site, f32) -> Option<(f32, T)>,
    ) -> Option<T> {
        let near =
            |bounds: &Aabb| WorldAabb::at(-self.focus.center, *bounds).enclosure_from(DVec3::ZERO);
        let mut first = None;
        self.mesh.search(
            |it| distance_of_box(&near(it)),
            max_distance,
            |id, limit| {
                let (piece, site) = self.element(id);
                if let Some((distance, answer)) = ask(&piece, site, *limit) {
                    (*limit, first) = (distance, Some(answer));
                }
            },
        );
        first
    }
}
