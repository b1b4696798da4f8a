//! The bodies' motion as constraints see it: one row of eight floats for each solver body, gathered
//! into lanes and scattered back.

use crate::math::lanes::{LANES, Lanes, Mask, Row, Wide};
use crate::math::wide::{WideRot, WideTensor, WideVec3};
use crate::math::{Rot, Vec3};
use crate::simulation::state::Body;
use crate::simulation::tuning::SLENDER_INERTIA_RATIO;
use crate::simulation::workers::Shared;

/// The dummy body, for whatever stands still and has no inverse mass. It is read by many, and never written.
pub const DUMMY: u32 = 0;

/// The solver bodies on one side of a batch's constraints.
pub type Indices = [u32; LANES];

/// A velocity and an angular velocity, or a shift and a turn.
#[derive(Clone, Copy, Default)]
pub struct Spatial<L: Lanes> {
    pub linear: WideVec3<L>,
    pub angular: WideVec3<L>,
}

/// How bodies are turned, and their inverse mass.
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
    /// # Safety
    /// Within one job, a solver body that one thread writes is neither read nor written by another.
    #[allow(unsafe_code)]
    pub unsafe fn new(rows: &'a mut [Row]) -> Self {
        // SAFETY: the caller makes the same promise.
        Self(unsafe { Shared::new(rows) })
    }

    #[inline(always)]
    pub fn get(&self, solver_index: usize) -> Row {
        self.0.get(solver_index)
    }

    #[inline(always)]
    pub fn set(&self, solver_index: usize, row: Row) {
        self.0.set(solver_index, row);
    }

    #[inline(always)]
    pub fn gather<L: Lanes>(&self, side: &Indices) -> [Wide<L>; LANES] {
        let mut rows = [Wide::zero(); LANES];
        for (row, &solver_index) in rows.iter_mut().zip(side) {
            *row = Wide::load(&self.0.get(solver_index as usize).0);
        }
        Wide::transpose(rows)
    }

    #[inline(always)]
    pub fn scatter<L: Lanes>(&self, side: &Indices, fields: [Wide<L>; LANES]) {
        for (row, &solver_index) in Wide::transpose(fields).iter().zip(side) {
            if solver_index != DUMMY {
                self.0.set(solver_index as usize, row.to_row());
            }
        }
    }
}

impl<L: Lanes> Spatial<L> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self {
            linear: WideVec3::zero(),
            angular: WideVec3::zero(),
        }
    }

    #[inline(always)]
    pub fn gather(rows: &Rows, side: &Indices) -> Self {
        let [x, y, z, _, about_x, about_y, about_z, _] = rows.gather(side);
        Self {
            linear: WideVec3::new(x, y, z),
            angular: WideVec3::new(about_x, about_y, about_z),
        }
    }

    #[inline(always)]
    pub fn scatter(self, rows: &Rows, side: &Indices) {
        let (Self { linear, angular }, zero) = (self, Wide::zero());
        rows.scatter(
            side,
            [
                linear.x, linear.y, linear.z, zero, angular.x, angular.y, angular.z, zero,
            ],
        );
    }

    /// Of the point at `arm` from the centre.
    #[inline(always)]
    pub fn at(&self, arm: WideVec3<L>) -> WideVec3<L> {
        self.linear + self.angular.cross(arm)
    }
}

#[inline]
pub fn row_of(linear: Vec3, angular: Vec3) -> Row {
    Row([
        linear.x, linear.y, linear.z, 0.0, angular.x, angular.y, angular.z, 0.0,
    ])
}

/// The two vectors of one body's [`Spatial`].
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
    pub fn gather(rows: &Rows, side: &Indices) -> Self {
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
    pub fn scatter(self, rows: &Rows, side: &Indices) {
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

    /// Whether it spins far more readily about one axis than about another.
    #[inline(always)]
    pub fn is_slender(&self) -> Mask<L> {
        let WideVec3 { x, y, z } = self.inverse_inertia;
        x.max(y).max(z).gt(x.min(y).min(z) * SLENDER_INERTIA_RATIO)
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, body: &Body) {
        self.rotation.set(lane, body.frame.rotation);
        self.inverse_mass.set(lane, body.inverse_mass);
        self.inverse_inertia.set(lane, body.inverse_inertia);
    }

    #[inline(always)]
    pub fn world_inverse_mass(&self) -> InverseMass<L> {
        let mass = self.inverse_mass;
        InverseMass {
            linear: WideVec3::new(mass, mass, mass),
            angular: WideTensor::from_principal(self.rotation.axes(), self.inverse_inertia),
        }
    }
}

/// The rotation of one body's [`Attitude`], or its swing.
#[inline]
pub fn rotation_in(Row([x, y, z, w, ..]): Row) -> Rot {
    Rot {
        xyz: Vec3::new(x, y, z),
        w,
    }
}

/// Inverse mass and inverse inertia, in world axes.
#[derive(Clone, Copy, Default)]
pub struct InverseMass<L: Lanes> {
    pub linear: WideVec3<L>,
    pub angular: WideTensor<L>,
}
