//! Closeups: how a small part sees a vast one.
//!
//! A vast part reaches so far from its body's centre that `f32` cannot place its surface. So the
//! body's frame is moved to a *pivot* beside the small part, and the shape is replaced by a
//! [stand-in](crate::geometry::stand_in). Both are placed in `f64`. From there on the pair is like
//! any other, except that its contact names the pivot.

use super::{Body, Contact, ContactPoint, Pair, Part, State};
use crate::geometry::{Fit, Focus, VAST};
use crate::math::{DVec3, FinePose, Pose, Vec3, WorldPose};

/// A vast part, near one place.
pub struct Closeup {
    /// Its pose is relative to `frame`.
    pub part: Part,
    /// The body's frame, moved to the pivot.
    pub frame: WorldPose,
    /// In the body's own frame.
    pub pivot: Vec3,
    pub fit: Fit,
}

impl Closeup {
    /// `None` if the second part will do as it is. `travel` gives how far beyond its shape the first
    /// may reach.
    #[inline(always)]
    pub fn of(
        [small, vast]: [&Part; 2],
        small_frame: WorldPose,
        vast_frame: impl FnOnce() -> FinePose,
        travel: impl FnOnce() -> f32,
    ) -> Option<Self> {
        if !vast.is_vast() {
            return None;
        }
        let frame = vast_frame();
        (vast.needs_closeup(frame.pose, small_frame.position))
            .then(|| Self::new([small, vast], small_frame, &frame, travel()))
    }

    #[inline(never)]
    fn new(
        [small, vast]: [&Part; 2],
        small_frame: WorldPose,
        frame: &FinePose,
        travel: f32,
    ) -> Self {
        let center = frame.to_local_point(small.pose_in(small_frame) * small.shape.inner_ball().0);
        let stand_in = vast.shape.stand_in(Focus {
            center: vast.to_own_point(center),
            size: small.size,
            travel: travel + small.skin + vast.skin,
        });
        let pivot = center.as_vec3();
        let position = (vast.to_body_point(stand_in.origin) - pivot.as_dvec3()).as_vec3();
        Self {
            part: Part {
                shape: stand_in.shape,
                local: Pose::new(position, vast.local.rotation * stand_in.rotation),
                centered: false,
                ..vast.clone()
            },
            frame: WorldPose::new(frame.point(pivot.into()), frame.pose.rotation),
            pivot,
            fit: stand_in.fit,
        }
    }

    /// The part and the frame to use: those of the closeup if there is one, and else the given ones.
    #[inline(always)]
    pub fn or<'a>(
        closeup: &'a Option<Self>,
        part: &'a Part,
        frame: WorldPose,
    ) -> (&'a Part, WorldPose) {
        closeup
            .as_ref()
            .map_or((part, frame), |it| (&it.part, it.frame))
    }

    #[inline(always)]
    pub fn pivot_of(closeup: &Option<Self>) -> Option<Vec3> {
        closeup.as_ref().map(|it| it.pivot)
    }
}

impl Part {
    /// For a vast part on a body at `frame`: whether any coordinate is large at a place in the world.
    #[inline]
    pub fn needs_closeup(&self, frame: WorldPose, place: DVec3) -> bool {
        let is_large = match &self.mesh {
            Some(mesh) => mesh.has_vast_elements(),
            None => self.shape.is_vast(),
        };
        let offsets = frame.offset_to(place).abs().max(self.local.position.abs());
        is_large || offsets.max_element() > 0.5 * VAST
    }

    /// A point of its body's frame in its own.
    #[inline]
    pub fn to_own_point(&self, point: DVec3) -> DVec3 {
        self.local.rotation.inverse()
            * (point - self.local.position.as_dvec3() - self.residue.as_dvec3())
    }

    /// The reverse of [`Self::to_own_point`].
    #[inline]
    pub fn to_body_point(&self, point: DVec3) -> DVec3 {
        self.local.position.as_dvec3() + self.residue.as_dvec3() + self.local.rotation * point
    }
}

impl State {
    /// The closeup of a pair's second part, where its bodies are now. `shapes` are the pair's.
    #[inline(always)]
    pub(in crate::simulation) fn closeup_of(
        &self,
        pair: &Pair,
        shapes: [&Part; 2],
    ) -> Option<Closeup> {
        let [a, b] = self.bodies_of(pair);
        Closeup::of(shapes, a.frame, || b.fine_frame(), || pair.margin)
    }

    /// Calls `visit` with one side of a pair as a convex shape, and the frame that its pose is relative to.
    #[inline(always)]
    pub(in crate::simulation) fn with_side<T>(
        &self,
        pair: &Pair,
        side: usize,
        visit: impl FnOnce(&Part, WorldPose) -> T,
    ) -> T {
        let shapes = &pair.shape_pair().shapes(&self.parts);
        let closeup = if side == 1 {
            self.closeup_of(pair, [&shapes[0], &shapes[1]])
        } else {
            None
        };
        let (part, frame) = Closeup::or(
            &closeup,
            &shapes[side],
            self.bodies[pair.bodies[side]].frame,
        );
        visit(part, frame)
    }
}

impl Contact {
    /// The frame that the second anchors are in, given that of the second body.
    #[inline(always)]
    pub fn second_frame(&self, body: &Body) -> WorldPose {
        match self.pivot {
            None => body.frame,
            Some(pivot) => body.fine_frame().moved_to(pivot),
        }
    }

    /// The frame that one side's anchors are in.
    #[inline(always)]
    pub fn frame_of(&self, side: usize, [a, b]: [&Body; 2]) -> WorldPose {
        if side == 0 {
            a.frame
        } else {
            self.second_frame(b)
        }
    }

    /// The second frame before the last step.
    #[inline]
    pub fn previous_second_frame(&self, body: &Body) -> WorldPose {
        (self.pivot).map_or(body.previous, |it| body.fine_previous().moved_to(it))
    }

    /// A point's anchors from the two centres of mass. That will do for a lever, but not for a gap.
    #[inline(always)]
    pub fn arms(&self, point: &ContactPoint) -> [Vec3; 2] {
        let [first, second] = point.anchors;
        [first, self.pivot.map_or(second, |pivot| pivot + second)]
    }

    /// Moves its pivot, and keeps its points where they are.
    #[inline(always)]
    pub fn move_pivot(&mut self, pivot: Option<Vec3>) {
        if self.pivot.is_some() || pivot.is_some() {
            let shift = self.pivot.unwrap_or_default() - pivot.unwrap_or_default();
            self.points.iter_mut().for_each(|it| it.anchors[1] += shift);
            (self.found_at.position, self.pivot) = (self.found_at.position + shift, pivot);
        }
    }
}
