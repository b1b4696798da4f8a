//! Solver bodies: the little that constraints need of a body, packed for SIMD.
//!
//! Each quantity of a body is one row of eight floats. A batch *gathers* the rows of its bodies and
//! transposes them, so that each register holds one number of them all. It *scatters* them back the same way.

use crate::math::lanes::{FIELDS, Lanes, MAX_LANES, Mask, Row, Rows, Wide};
use crate::math::wide::{WideRot, WideTensor, WideVec3};
use crate::math::{Rot, Vec3};
use crate::simulation::state::Body;
use crate::simulation::tuning::SLENDER_INERTIA_RATIO;
use crate::simulation::workers::Shared;

/// The solver body that stands in for all static bodies. It has no velocity and no inverse mass. Many
/// threads read it, and none writes it.
pub const DUMMY_BODY: u32 = 0;

/// For each lane of a batch, the solver body on one side of its constraint.
#[derive(Clone, Copy, Default)]
pub struct Indices {
    lanes: [u32; MAX_LANES],
    /// No lane is above this, so one bounds check serves them all.
    highest: u32,
}

impl Indices {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, solver_index: u32) {
        (self.lanes[lane], self.highest) = (solver_index, self.highest.max(solver_index));
    }

    /// Gives the other lanes the dummy.
    #[inline(always)]
    pub fn keep<L: Lanes>(&mut self, kept: Mask<L>) {
        let bits = kept.bits();
        for (lane, solver_index) in self.lanes.iter_mut().enumerate() {
            if bits >> lane & 1 == 0 {
                *solver_index = DUMMY_BODY;
            }
        }
    }

    /// Whether any lane has a body other than the dummy.
    #[inline(always)]
    pub fn any_moves(&self) -> bool {
        self.highest != DUMMY_BODY
    }
}

/// A spatial vector: linear and angular velocity, or a translation and a rotation vector.
#[derive(Clone, Copy, Default)]
pub struct Spatial<L: Lanes> {
    pub linear: WideVec3<L>,
    pub angular: WideVec3<L>,
}

/// The rotation of a body's principal axes, with its inverse mass and inertia.
#[derive(Clone, Copy, Default)]
pub struct MassFrame<L: Lanes> {
    pub rotation: WideRot<L>,
    pub inverse_mass: Wide<L>,
    /// About the principal axes.
    pub inverse_inertia: WideVec3<L>,
}

/// One quantity of all solver bodies of a group. Threads share it without locks.
#[derive(Clone, Copy)]
pub struct BodyTable<'a>(Shared<'a, Row>);

impl<'a> BodyTable<'a> {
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

    #[allow(unsafe_code)]
    #[inline(always)]
    pub fn gather<L: Lanes>(&self, side: &Indices) -> [Wide<L>; FIELDS] {
        assert!(self.0.has(side.highest as usize));
        let mut rows = Rows::default();
        for (row, &solver_index) in rows.iter_mut().zip(&side.lanes[..L::COUNT]) {
            // SAFETY: it is at most the highest.
            *row = unsafe { self.0.get_unchecked(solver_index as usize) };
        }
        Wide::from_rows(&rows)
    }

    #[allow(unsafe_code)]
    #[inline(always)]
    pub fn scatter<L: Lanes>(&self, side: &Indices, fields: [Wide<L>; FIELDS]) {
        // A copy, which the compiler need not read again after each write.
        let table = self.0;
        assert!(table.has(side.highest as usize));
        for (&row, &solver_index) in Wide::to_rows(fields).iter().zip(&side.lanes[..L::COUNT]) {
            if solver_index != DUMMY_BODY {
                // SAFETY: it is at most the highest.
                unsafe { table.set_unchecked(solver_index as usize, row) };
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
    pub fn gather(rows: &BodyTable, side: &Indices) -> Self {
        let [x, y, z, _, about_x, about_y, about_z, _] = rows.gather(side);
        Self {
            linear: WideVec3::new(x, y, z),
            angular: WideVec3::new(about_x, about_y, about_z),
        }
    }

    #[inline(always)]
    pub fn scatter(self, rows: &BodyTable, side: &Indices) {
        let (Self { linear, angular }, zero) = (self, Wide::zero());
        rows.scatter(
            side,
            [
                linear.x, linear.y, linear.z, zero, angular.x, angular.y, angular.z, zero,
            ],
        );
    }

    /// `v + ω × arm`: the motion of the point at `arm` from the centre of mass.
    #[inline(always)]
    pub fn at(&self, arm: WideVec3<L>) -> WideVec3<L> {
        self.linear + self.angular.cross(arm)
    }
}

/// One body's [`Spatial`], as a row.
#[inline]
pub fn pack_spatial(linear: Vec3, angular: Vec3) -> Row {
    Row([
        linear.x, linear.y, linear.z, 0.0, angular.x, angular.y, angular.z, 0.0,
    ])
}

/// The two vectors of one body's [`Spatial`].
#[inline]
pub fn unpack_spatial(Row([x, y, z, _, about_x, about_y, about_z, _]): Row) -> (Vec3, Vec3) {
    (Vec3::new(x, y, z), Vec3::new(about_x, about_y, about_z))
}

impl<L: Lanes> MassFrame<L> {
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
    pub fn gather(rows: &BodyTable, side: &Indices) -> Self {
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
    pub fn scatter(self, rows: &BodyTable, side: &Indices) {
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

    /// Whether its moments of inertia differ greatly, as a rod's do.
    #[inline(always)]
    pub fn is_slender(&self) -> Mask<L> {
        let WideVec3 { x, y, z } = self.inverse_inertia;
        x.max(y).max(z).gt(x.min(y).min(z) * SLENDER_INERTIA_RATIO)
    }

    /// `M⁻¹`, with the inertia tensor `R I⁻¹ Rᵀ`.
    #[inline(always)]
    pub fn world_inverse_mass(&self) -> InverseMass<L> {
        let mass = self.inverse_mass;
        InverseMass {
            linear: WideVec3::new(mass, mass, mass),
            angular: WideTensor::from_principal(self.rotation.axes().0, self.inverse_inertia),
        }
    }
}

/// One body's [`MassFrame`], as a row.
#[inline]
pub fn pack_mass_frame(body: &Body) -> Row {
    let (Rot { xyz, w }, Vec3 { x, y, z }) = (body.frame.rotation, body.inverse_inertia);
    Row([xyz.x, xyz.y, xyz.z, w, body.inverse_mass, x, y, z])
}

/// How far a small rotation vector moves the end of an arm. The difference of two rotated arms would be
/// all rounding if the arm is vast.
#[inline]
pub fn swing_of(arm: Vec3, turn: Vec3) -> Vec3 {
    turn.cross(arm + 0.5 * turn.cross(arm))
}

/// The rotation of one body's [`MassFrame`], or its swing.
#[inline]
pub fn unpack_rotation(Row([x, y, z, w, ..]): Row) -> Rot {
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
