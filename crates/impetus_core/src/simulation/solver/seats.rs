//! The bodies' motion as constraints see it: one row of eight floats for each seat, gathered into
//! lanes and scattered back.

use super::restraint::Restraint;
use super::schedule::NOBODY;
use crate::math::lanes::{LANES, Lanes, Row, Wide};
use crate::math::wide::{WideRot, WideTensor, WideVec3};
use crate::math::{Rot, Vec3};
use crate::simulation::state::Body;
use crate::simulation::workers::Shared;

/// The seats of one side of a bundle's constraints.
pub type Side = [u32; LANES];

/// A velocity and an angular velocity, or a shift and a turn.
#[derive(Clone, Copy, Default)]
pub struct Motion<L: Lanes> {
    pub linear: WideVec3<L>,
    pub angular: WideVec3<L>,
}

/// How bodies are turned, and how they give way to an impulse.
#[derive(Clone, Copy, Default)]
pub struct Attitude<L: Lanes> {
    pub rotation: WideRot<L>,
    pub inverse_mass: Wide<L>,
    /// About the principal axes.
    pub inverse_inertia: WideVec3<L>,
}

#[derive(Clone, Copy)]
pub struct Rows<'a>(Shared<'a, Row>);

impl<'a> Rows<'a> {
    #[allow(unsafe_code)]
    pub(super) fn shared_by_colour(rows: &'a mut [Row]) -> Self {
        // SAFETY: a job that writes rows runs either the bundles of bodies or those of one colour, and
        // no two of those share a seat but `NOBODY`'s, which `scatter` leaves alone.
        Self(unsafe { Shared::new(rows) })
    }

    #[inline(always)]
    pub fn gather<L: Lanes>(&self, side: &Side) -> [Wide<L>; LANES] {
        let mut rows = [Wide::zero(); LANES];
        for (row, &seat) in rows.iter_mut().zip(side) {
            *row = Wide::load(&self.0.get(seat as usize).0);
        }
        Wide::transpose(rows)
    }

    #[inline(always)]
    pub fn scatter<L: Lanes>(&self, side: &Side, fields: [Wide<L>; LANES]) {
        for (row, &seat) in Wide::transpose(fields).iter().zip(side) {
            if seat != NOBODY {
                self.0.set(seat as usize, row.to_row());
            }
        }
    }
}

impl<L: Lanes> Motion<L> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self {
            linear: WideVec3::zero(),
            angular: WideVec3::zero(),
        }
    }

    #[inline(always)]
    pub fn gather(rows: &Rows, side: &Side) -> Self {
        let [x, y, z, _, about_x, about_y, about_z, _] = rows.gather(side);
        Self {
            linear: WideVec3::new(x, y, z),
            angular: WideVec3::new(about_x, about_y, about_z),
        }
    }

    #[inline(always)]
    pub fn scatter(self, rows: &Rows, side: &Side) {
        let (Self { linear, angular }, zero) = (self, Wide::zero());
        rows.scatter(
            side,
            [
                linear.x, linear.y, linear.z, zero, angular.x, angular.y, angular.z, zero,
            ],
        );
    }

    /// This, and `factor` times the change from `from` to `to`.
    #[inline(always)]
    pub fn plus_change(self, from: Self, to: Self, factor: f32) -> Self {
        Self {
            linear: self.linear + (to.linear - from.linear) * factor,
            angular: self.angular + (to.angular - from.angular) * factor,
        }
    }

    /// Of the point at `arm` from the centre.
    #[inline(always)]
    pub fn at(&self, arm: WideVec3<L>) -> WideVec3<L> {
        self.linear + self.angular.cross(arm)
    }
}

/// The two vectors of one seat's [`Motion`].
#[inline]
pub fn motion_in(Row([x, y, z, _, about_x, about_y, about_z, _]): Row) -> (Vec3, Vec3) {
    (Vec3::new(x, y, z), Vec3::new(about_x, about_y, about_z))
}

impl<L: Lanes> Attitude<L> {
    #[inline(always)]
    pub fn zero() -> Self {
        let (xyz, w) = (WideVec3::zero(), Wide::zero());
        Self {
            rotation: WideRot { xyz, w },
            inverse_mass: w,
            inverse_inertia: xyz,
        }
    }

    #[inline(always)]
    pub fn gather(rows: &Rows, side: &Side) -> Self {
        let [x, y, z, w, inverse_mass, about_x, about_y, about_z] = rows.gather(side);
        let rotation = WideRot {
            xyz: WideVec3::new(x, y, z),
            w,
        };
        Self {
            rotation,
            inverse_mass,
            inverse_inertia: WideVec3::new(about_x, about_y, about_z),
        }
    }

    #[inline(always)]
    pub fn scatter(self, rows: &Rows, side: &Side) {
        let (WideRot { xyz, w }, inertia) = (self.rotation, self.inverse_inertia);
        rows.scatter(
            side,
            [
                xyz.x,
                xyz.y,
                xyz.z,
                w,
                self.inverse_mass,
                inertia.x,
                inertia.y,
                inertia.z,
            ],
        );
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, body: &Body) {
        self.rotation.set(lane, body.frame.rotation);
        self.inverse_mass.set(lane, body.inverse_mass);
        self.inverse_inertia.set(lane, body.inverse_inertia);
    }

    #[inline(always)]
    pub fn give(&self, restraint: &Restraint<L>) -> Give<L> {
        let mass = self.inverse_mass;
        restraint.stiffen(Give {
            linear: WideVec3::new(mass, mass, mass),
            angular: WideTensor::from_principal(self.rotation.axes(), self.inverse_inertia),
        })
    }
}

/// The rotation of one seat's [`Attitude`].
#[inline]
pub fn rotation_in(Row([x, y, z, w, ..]): Row) -> Rot {
    Rot {
        xyz: Vec3::new(x, y, z),
        w,
    }
}

/// Inverse mass and inverse inertia, in world axes.
#[derive(Clone, Copy, Default)]
pub struct Give<L: Lanes> {
    pub linear: WideVec3<L>,
    pub angular: WideTensor<L>,
}
