//! A rigid body: its pose, velocity and mass.

use std::mem::offset_of;

use serde::{Deserialize, Serialize};

use super::Cruise;
use super::sleep_timer::SleepTimer;
use super::solver_memory::{AddedInertia, StrainHistory};
use crate::geometry::{MassProperties, VAST};
use crate::math::lanes::prefetch;
use crate::math::{FinePose, Mat3, Pose, Rot, Vec3, WorldPose};
use crate::simulation::tuning::{
    LOCKED_INERTIA_RATIO, MAX_LEVERAGE, SLEEP_RADIUS, SLEEP_RADIUS_PER_BOUNDING_RADIUS,
};
use crate::simulation::{AxisLocks, BodyDef, BodyKind, Settings};

/// A rigid body. It takes seven cache lines, and each stage's fields are together in few of them.
#[derive(Clone, Default, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Body {
    /// The centre of mass and the principal axes.
    pub frame: WorldPose,
    /// Its displacement in the last step.
    pub displacement: Displacement,
    /// Its displacement in this step if it hits nothing.
    pub predicted: Displacement,
    /// Of the centre of mass.
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
    /// Only while it is solved relative to a reference velocity.
    pub cruise: Option<Box<Cruise>>,
    /// Zero unless the body is dynamic.
    pub inverse_mass: f32,
    pub inverse_inertia: Vec3,
    /// From the forces and torques of this step, without gravity.
    pub linear_acceleration: Vec3,
    pub angular_acceleration: Vec3,
    /// An axis of rotational symmetry, in `frame`, or zero if it has none.
    pub symmetry: Vec3,
    pub extent: Extent,
    #[serde(skip)]
    pub def: BodyDef,
    pub strain_history: StrainHistory,
    /// `frame` before the last step.
    pub previous: WorldPose,
    /// A bit for each graph colour that its contacts have taken.
    pub colours: u64,
    pub mass: f32,
    /// Principal moments.
    pub inertia: Vec3,
    /// The body's origin, in `frame`.
    pub origin: Pose,
    pub has_joints: bool,
    pub added_inertia: AddedInertia,
    /// The [residues](crate::math::FinePose) of `previous` and `frame`, if it [turns finely](Self::turns_finely).
    pub(super) residues: Option<Box<[Vec3; 2]>>,
}

/// A body's motion over one step.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[repr(C)]
pub struct Displacement {
    /// The translation of the centre of mass.
    pub shift: Vec3,
    /// The angle of rotation, less any spin about an axis of symmetry. Times a part's rotation
    /// radius, it bounds how far rotation moves that part's surface.
    pub angle: f32,
    /// The rotation vector, in world axes.
    pub turn: Vec3,
}

/// How large a body or a part is, seen from the body's centre of mass.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Extent {
    /// The distance to its farthest point.
    pub bounding_radius: f32,
    /// The most that its surface advances per radian of rotation. It is zero for a centred sphere.
    pub rotation_radius: f32,
    /// The radius of a ball that fits in it, or in its thinnest part.
    pub inner_radius: f32,
}

impl Extent {
    /// Stands in for a body with no colliders.
    pub const OF_BALL: Self = Self {
        bounding_radius: 0.5,
        rotation_radius: 0.0,
        inner_radius: 0.5,
    };

    pub fn union(self, other: Self) -> Self {
        Self {
            bounding_radius: self.bounding_radius.max(other.bounding_radius),
            rotation_radius: self.rotation_radius.max(other.rotation_radius),
            inner_radius: self.inner_radius.min(other.inner_radius),
        }
    }
}

impl Body {
    /// The displacement for this translation and rotation vector. A wheel's spin does not move its
    /// surface.
    #[inline]
    pub fn displacement_by(&self, shift: Vec3, turn: Vec3) -> Displacement {
        let angle = if self.symmetry == Vec3::ZERO {
            turn.length()
        } else {
            turn.cross(self.frame.rotation * self.symmetry).length()
        };
        Displacement { shift, angle, turn }
    }

    /// The displacement by `shift` and to `rotation`, by rotations whose sum is `turn`.
    #[inline]
    pub fn displacement_to(&self, rotation: Rot, shift: Vec3, turn: Vec3) -> Displacement {
        let mut travel = self.displacement_by(shift, turn);
        if self.symmetry != Vec3::ZERO {
            // Under a fast spin, rotations that cancel in the sum can still have moved the axis.
            let [from, to] = [self.frame.rotation, rotation].map(|it| it * self.symmetry);
            travel.angle = travel.angle.max(from.distance(to));
        }
        travel
    }

    /// `frame`, precise enough to place a point on a planet.
    #[inline]
    pub fn fine_frame(&self) -> FinePose {
        FinePose {
            pose: self.frame,
            residue: self.residues.as_ref().map_or(Vec3::ZERO, |it| it[1]),
        }
    }

    /// The same for `previous`.
    #[inline]
    pub fn fine_previous(&self) -> FinePose {
        FinePose {
            pose: self.previous,
            residue: self.residues.as_ref().map_or(Vec3::ZERO, |it| it[0]),
        }
    }

    /// Whether its rotation is kept beyond `f32`. An hour of a planet's spin would otherwise be off
    /// by a tenth, and its mountains would shake.
    #[inline]
    pub fn turns_finely(&self) -> bool {
        self.extent.bounding_radius > VAST && self.def.kind == BodyKind::Kinematic
    }

    /// Does the last step's rotation again, finely.
    #[cold]
    pub(in crate::simulation) fn turn_finely(&mut self, time_step: f32) {
        let residues = self.residues.get_or_insert_default();
        let turn = self.angular_velocity.as_dvec3() * f64::from(time_step);
        let previous = FinePose {
            pose: self.previous,
            residue: residues[1],
        };
        let FinePose { pose, residue } = previous.turned(turn);
        (self.frame.rotation, **residues) = (pose.rotation, [previous.residue, residue]);
    }

    /// Prefetches the poses and velocities of the body so many `places` later in the table.
    #[inline(always)]
    pub fn prefetch_motion_ahead(&self, places: usize) {
        let later = std::ptr::from_ref(self).wrapping_add(places);
        let fetch = |from, to: usize| prefetch(later.wrapping_byte_add(from), to - from);
        fetch(0, offset_of!(Self, cruise));
        fetch(offset_of!(Self, def), offset_of!(Self, def.dominance));
        fetch(offset_of!(Self, previous), offset_of!(Self, has_joints));
    }

    /// The pose of the origin.
    #[inline(always)]
    pub fn pose(&self) -> WorldPose {
        if self.origin == Pose::IDENTITY {
            return self.frame;
        }
        if self.is_far_off_center() {
            let position = self.fine_frame().moved_to(self.origin.position).position;
            return WorldPose::new(position, self.frame.rotation * self.origin.rotation);
        }
        self.frame * self.origin
    }

    #[inline]
    pub fn is_dynamic(&self) -> bool {
        self.def.kind == BodyKind::Dynamic
    }

    #[inline]
    pub fn is_static(&self) -> bool {
        self.def.kind == BodyKind::Static
    }

    /// Whether it is kinematic and moves, however slowly.
    #[inline]
    pub fn is_driven(&self) -> bool {
        self.def.kind == BodyKind::Kinematic
            && (self.linear_velocity != Vec3::ZERO || self.angular_velocity != Vec3::ZERO)
    }

    /// Whether it is kinematic, and moves relative to another body's reference velocity.
    #[inline]
    pub fn drives(&self, other: &Self) -> bool {
        self.def.kind == BodyKind::Kinematic
            && (self.exact_velocity() != other.reference() || self.angular_velocity != Vec3::ZERO)
    }

    /// Its acceleration from gravity and this step's forces.
    #[inline]
    pub fn acceleration(&self, gravity: Vec3) -> Vec3 {
        match self.def.kind {
            BodyKind::Dynamic => {
                (gravity * self.def.gravity_scale + self.linear_acceleration)
                    * self.def.locks.free_translation()
            }
            BodyKind::Static | BodyKind::Kinematic => Vec3::ZERO,
        }
    }

    /// The inverse inertia tensor in world axes, with the principal axes at `rotation`.
    pub fn inverse_inertia_at(&self, rotation: Rot) -> Mat3 {
        let axes = rotation.to_mat3();
        let tensor = axes * Mat3::from_diagonal(self.inverse_inertia) * axes.transpose();
        self.locks().constrain_inverse_inertia(tensor)
    }

    /// The inverse mass along each world axis, which is zero along a locked one.
    pub fn inverse_masses(&self) -> Vec3 {
        self.def.locks.free_translation() * self.inverse_mass
    }

    #[inline]
    pub fn locks(&self) -> AxisLocks {
        if self.is_dynamic() {
            self.def.locks
        } else {
            AxisLocks::default()
        }
    }

    /// One about each principal axis that it can turn about, and zero about each that its inertia locks.
    #[inline]
    pub fn free_principal_axes(&self) -> Vec3 {
        match self.def.inertia {
            Some((moments, _)) if self.is_dynamic() => Vec3::from(moments.cmpgt(Vec3::ZERO)),
            _ => Vec3::ONE,
        }
    }

    #[inline]
    pub fn has_speed_limit(&self) -> bool {
        self.def.max_speeds != [f32::INFINITY; 2] && self.is_dynamic()
    }

    /// A linear and an angular velocity, shortened to its greatest speeds.
    #[inline]
    pub fn limited(&self, linear: Vec3, angular: Vec3) -> (Vec3, Vec3) {
        if !self.has_speed_limit() {
            return (linear, angular);
        }
        let [speed, spin] = self.def.max_speeds;
        (
            linear.clamp_length_max(speed),
            angular.clamp_length_max(spin),
        )
    }

    /// Whether both are dynamic, and a contact between them moves only the other. If both have joints, those
    /// may lead from one to the other, and the pair would then push itself along for ever.
    #[inline]
    pub fn dominates(&self, other: &Self) -> bool {
        self.def.dominance > other.def.dominance
            && self.is_dynamic()
            && other.is_dynamic()
            && !(self.has_joints && other.has_joints)
    }

    /// Whether [`Self::obey_locks`] may have anything to do.
    #[inline]
    pub fn has_locks(&self) -> bool {
        self.def.locks.any() || self.def.inertia.is_some()
    }

    /// Zeroes the velocities along locked axes.
    pub fn obey_locks(&mut self) {
        let (free, axes) = (self.free_principal_axes(), self.frame.rotation);
        if free != Vec3::ONE {
            self.angular_velocity = axes * (free * (axes.inverse() * self.angular_velocity));
        }
        self.linear_velocity *= self.locks().free_translation();
        self.angular_velocity *= self.locks().free_rotation();
    }

    /// The same, and keeps them within the greatest speeds.
    pub fn obey_limits(&mut self) {
        self.obey_locks();
        (self.linear_velocity, self.angular_velocity) =
            self.limited(self.linear_velocity, self.angular_velocity);
    }

    /// Puts the origin at `pose`.
    pub fn place(&mut self, pose: WorldPose) {
        self.move_origin_to(pose);
        (self.previous, self.residues) = (self.frame, None);
    }

    /// The same, but `previous` stays.
    pub(super) fn move_origin_to(&mut self, pose: WorldPose) {
        self.frame = pose * self.origin.inverse();
        if let Some(residues) = &mut self.residues {
            residues[1] = Vec3::ZERO;
        }
        if self.is_far_off_center() {
            self.frame.position =
                pose.position - self.frame.rotation * self.origin.position.as_dvec3();
        }
    }

    /// Whether its origin is too far from its centre of mass to be rotated about it in `f32`.
    #[inline]
    fn is_far_off_center(&self) -> bool {
        self.origin.position.length_squared() > 0.25 * VAST * VAST
    }

    /// Takes its colliders' mass properties, which are given relative to the origin, and applies its
    /// definition's overrides. The origin stays where it is.
    pub fn set_mass(&mut self, colliders: Option<MassProperties>) {
        const BALL: MassProperties = MassProperties {
            mass: 1.0,
            frame: Pose::IDENTITY,
            inertia: Vec3::splat(0.1),
        };
        let mut solid = colliders.unwrap_or(BALL);
        self.mass = self.def.mass.unwrap_or(solid.mass);
        self.inertia = solid.inertia / solid.mass * self.mass;
        if !self.is_static() {
            solid.frame.position = self.def.center_of_mass.unwrap_or(solid.frame.position);
            if let Some((moments, axes)) = self.def.inertia {
                let locked = LOCKED_INERTIA_RATIO * moments.max(self.inertia).max_element();
                self.inertia =
                    Vec3::select(moments.cmpgt(Vec3::ZERO), moments, Vec3::splat(locked));
                solid.frame.rotation = axes;
            }
        }
        // A kinematic body needs no principal axes, and turning a vast shape to them would round it.
        if self.def.kind == BodyKind::Kinematic
            && solid.inertia.max_element() > 0.1 * VAST * VAST * solid.mass
        {
            solid.frame.rotation = Rot::IDENTITY;
        }
        (self.inverse_mass, self.inverse_inertia) = match self.def.kind {
            BodyKind::Dynamic => (self.mass.recip(), self.inertia.recip()),
            BodyKind::Static | BodyKind::Kinematic => (0.0, Vec3::ZERO),
        };
        if solid.frame.inverse() != self.origin {
            let pose = self.pose();
            self.origin = solid.frame.inverse();
            self.place(pose);
        }
    }

    /// Raises moments that were given, or that go with a given centre of mass, to what its shape needs.
    /// `reach` is how far the shape extends along each principal axis.
    pub fn raise_inertia_for(&mut self, reach: Vec3) {
        let Vec3 { x, y, z } = reach * reach;
        let (levers, free) = (Vec3::new(y + z, x + z, x + y), self.free_principal_axes());
        let stiffest = (self.inertia * free).max_element() / (x + y + z);
        let least = levers * self.mass.max(stiffest / MAX_LEVERAGE) / MAX_LEVERAGE;
        if self.is_dynamic() && least.cmpgt(self.inertia).any() {
            self.inertia = self.inertia.max(least);
            self.inverse_inertia = self.inertia.recip();
        }
    }

    pub fn stop(&mut self) {
        (self.linear_velocity, self.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
        (self.displacement, self.predicted) = (Displacement::default(), Displacement::default());
        (self.previous, self.cruise) = (self.frame, None);
        if let Some(residues) = &mut self.residues {
            residues[0] = residues[1];
        }
    }

    #[inline]
    pub fn sleep_radius(&self) -> f32 {
        SLEEP_RADIUS.min(SLEEP_RADIUS_PER_BOUNDING_RADIUS * self.extent.bounding_radius)
    }

    /// To be called once the body has taken a step, before its reference velocity is added.
    #[inline]
    pub fn advance_sleep_timer(&self, timer: &mut SleepTimer, settings: &Settings) {
        if !settings.sleeping || !self.def.can_sleep || self.is_driven() {
            return timer.reset();
        }
        if let Some([speed, spin]) = self.def.sleep_threshold {
            let is_slow =
                self.linear_velocity.length() <= speed && self.angular_velocity.length() <= spin;
            return timer.advance_by_speed(is_slow, settings.time_step);
        }
        // The squared distance from each principal axis to its outside. For the ends of a rod this
        // is exact. Mass properties that were given say nothing of the shape.
        let arms = if self.def.inertia.is_some() || self.def.center_of_mass.is_some() {
            Vec3::splat(self.extent.bounding_radius * self.extent.bounding_radius)
        } else {
            3.0 * self.inverse_mass * self.inertia
        };
        let radius = self.sleep_radius();
        let spin = self.frame.rotation.inverse() * self.angular_velocity;
        let speed = self.linear_velocity.length() + arms.dot(spin * spin).sqrt();
        let poses = [self.previous, self.frame];
        timer.advance(poses, speed, arms, radius, settings);
    }
}
