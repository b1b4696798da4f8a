//! The coordinates of a batch of joints and their Jacobians, at the bodies' present poses. Both solvers use this.
//!
//! Each coordinate of the [six-axis joint](crate::simulation::six_axis) has a value `C`, which changes at the
//! rate `J v`:
//!
//! ```text
//! linear    J v = direction · (v₂ + ω₂ × arm₂ - v₁ - ω₁ × arm₁)
//! angular   J v = direction · (ω₂ - ω₁)
//! ```
//!
//! Unlike a contact, a joint is measured again after every substep. A chain whips round too fast for
//! Jacobians that are fixed for a step.

use std::f32::consts::TAU;

use super::colouring::Constraint;
use super::context::Context;
use super::solver_bodies::{Indices, MassFrame, Spatial};
use crate::math::Vec3;
use crate::math::lanes::{Lanes, Wide};
use crate::math::wide::{WideMat3, WideRot, WideVec3, atan2};
use crate::simulation::JointDef;
use crate::simulation::six_axis::{CONE, COORDINATES, RIM, SLIDE, SixAxis, TWIST};
use crate::simulation::tuning::MIN_BEND_SLOPE;

/// Stands in for a missing limit, and leaves room to be multiplied.
pub const NO_LIMIT: f32 = 1e12;

#[derive(Clone, Default)]
#[repr(C)]
pub struct JointGeometry<L: Lanes> {
    pub indices: [Indices; 2],
    /// Whether any lane locks each coordinate.
    pub any_locked: [bool; COORDINATES],
    /// Whether any lane needs the coordinate's value although it is not locked.
    pub any_free: [bool; COORDINATES],
    /// The joint's frame on each body, relative to its centre of mass and principal axes.
    pub anchors: [WideVec3<L>; 2],
    bases: [WideRot<L>; 2],
    /// From the first body's centre to the second's, when the step began.
    between: WideVec3<L>,
    /// One where a lane locks the coordinate, and zero where not.
    pub locked: [Wide<L>; 6],
    /// From each centre of mass to where the joint's force acts.
    pub arms: [WideVec3<L>; 2],
    /// `C`, in metres or radians.
    pub values: [Wide<L>; COORDINATES],
    pub directions: [WideVec3<L>; COORDINATES],
    /// One in a distance joint's lane, where the first coordinate is the distance between the anchors.
    radial: Wide<L>,
    /// One in a lane whose twist is measured.
    twists: Wide<L>,
    /// The rigid limits of each slide.
    travel: [[Wide<L>; 2]; 3],
}

impl<L: Lanes> JointGeometry<L> {
    #[inline(always)]
    pub fn clear(&mut self) {
        let (zero, vector) = (Wide::zero(), WideVec3::zero());
        (self.indices, self.any_locked, self.any_free) = Default::default();
        (self.anchors, self.between) = ([vector; 2], vector);
        self.bases = [WideRot {
            xyz: vector,
            w: zero,
        }; 2];
        (self.locked, self.radial) = ([zero; 6], zero);
        (self.twists, self.values[TWIST]) = (zero, zero);
        self.travel = [[(-NO_LIMIT).into(), NO_LIMIT.into()]; 3];
    }

    /// Loads one joint. `twist` is its twist angle after the last step, whole turns included.
    #[inline(always)]
    pub fn set(
        &mut self,
        lane: usize,
        constraint: &Constraint,
        (joint, axes): (&JointDef, &SixAxis),
        twist: f32,
        context: &Context,
    ) {
        let bodies = [0, 1].map(|side| &context.state.bodies[joint.bodies[side]]);
        for (side, body) in bodies.iter().enumerate() {
            let frame = body.origin * joint.frames[side];
            self.indices[side].set(lane, constraint.indices[side]);
            self.anchors[side].set(lane, frame.position);
            self.bases[side].set(lane, frame.rotation);
        }
        let between = bodies[0].frame.offset_to(bodies[1].frame.position);
        self.between.set(lane, between);
        for coordinate in 0..COORDINATES {
            if axes.is_locked(coordinate) {
                self.locked[coordinate].set(lane, 1.0);
                self.any_locked[coordinate] = true;
            }
            self.any_free[coordinate] |= axes.acts_on(coordinate);
        }
        // A hinge counts its turns even if nothing acts on them.
        if axes.acts_on(TWIST) || axes.counts_turns() {
            self.any_free[TWIST] = true;
            self.twists.set(lane, 1.0);
        }
        self.any_free[SLIDE] |= !axes.locked[SLIDE];
        let nearest = if axes.counts_turns() {
            twist
        } else {
            axes.expected_twist()
        };
        self.values[TWIST].set(lane, nearest);
        if axes.is_radial {
            self.radial.set(lane, 1.0);
        } else if !axes.locked[SLIDE] {
            for (i, travel) in self.travel.iter_mut().enumerate() {
                if let Some((lower, upper)) = axes.axes[i].limits
                    && axes.compliances[i] == 0.0
                {
                    travel[0].set(lane, lower);
                    travel[1].set(lane, upper);
                }
            }
        }
    }

    /// Measures every coordinate that is in use. Returns the bodies' mass frames.
    #[inline(always)]
    pub fn update(&mut self, context: &Context) -> [MassFrame<L>; 2] {
        let a = MassFrame::gather(&context.mass_frames, &self.indices[0]);
        let b = MassFrame::gather(&context.mass_frames, &self.indices[1]);
        let shift = Spatial::<L>::gather(&context.displacements, &self.indices[1]).linear
            - Spatial::gather(&context.displacements, &self.indices[0]).linear;
        self.arms = [
            a.rotation.rotate(self.anchors[0]),
            b.rotation.rotate(self.anchors[1]),
        ];
        let gap = (self.between + (self.arms[1] - self.arms[0])) + shift;
        // A point constraint uses the world's axes, which do not spin with the first body.
        for (i, value) in [gap.x, gap.y, gap.z].into_iter().enumerate() {
            (self.values[i], self.directions[i]) = (value, WideVec3::splat(Vec3::AXES[i]));
        }
        if self.any_free.contains(&true) || self.any_locked[TWIST + 1] {
            let first_frame = a.rotation * self.bases[0];
            let axes = first_frame.axes();
            // The second frame's rotation relative to the first.
            let turn = first_frame.inverse() * (b.rotation * self.bases[1]);
            if self.any_free[SLIDE] {
                self.measure_slides(gap, &axes);
            }
            if self.any_free[TWIST] {
                self.measure_twist(&axes, turn);
            }
            if self.any_free[TWIST + 1..].contains(&true) {
                self.measure_swing(&axes, turn);
            }
            if self.any_locked[TWIST + 1] {
                self.measure_locked_turns(&axes, turn);
            }
        }
        [a, b]
    }

    /// The linear coordinates of sliders, sprung welds and distance joints.
    #[inline(always)]
    fn measure_slides(&mut self, gap: WideVec3<L>, axes: &WideMat3<L>) {
        let (slides, is_radial) = (self.locked[SLIDE].le(0.0), self.radial.gt(0.0));
        let mut rail = WideVec3::zero();
        for (i, axis) in axes.0.into_iter().enumerate() {
            let mut along = gap.dot(axis);
            self.values[i] = slides.select(along, self.values[i]);
            self.directions[i] = WideVec3::select(slides, axis, self.directions[i]);
            along = along.max(self.travel[i][0]).min(self.travel[i][1]);
            rail += axis * (self.locked[i].gt(0.0) | is_radial).select(0.0, along);
        }
        // A slider's first body pushes where the second one now is on its rail. The rest of the gap is left
        // out: in a torn slider it would be a lever too long for any substep.
        self.arms[0] = WideVec3::select(slides, self.arms[0] + rail, self.arms[0]);
        let distance = gap.length();
        self.values[SLIDE] = is_radial.select(distance, self.values[SLIDE]);
        self.directions[SLIDE] = WideVec3::select(
            is_radial & distance.gt(1e-9),
            gap * distance.recip_or_zero(),
            self.directions[SLIDE],
        );
    }

    /// Swing-twist decomposition: `turn` is a twist about X, followed by a swing of X.
    #[inline(always)]
    fn measure_twist(&mut self, axes: &WideMat3<L>, turn: WideRot<L>) {
        let (twist, swung) = (atan2(turn.xyz.x, turn.w) * 2.0, turn.axes().0[0]);
        let nearest = twist + ((self.values[TWIST] - twist) * TAU.recip()).round() * TAU;
        self.values[TWIST] = self.twists.gt(0.0).select(nearest, self.values[TWIST]);
        // Twist has no meaning once X points backwards, and its rate grows without bound near there.
        let halfway = WideVec3::new(swung.x + 1.0, swung.y, swung.z)
            * (swung.x + 1.0).max(0.05).recip_or_zero();
        self.directions[TWIST] = axes.mul(halfway);
    }

    /// The swing's two coordinates are its angle times its axis. The cone's is the angle alone.
    #[inline(always)]
    fn measure_swing(&mut self, axes: &WideMat3<L>, turn: WideRot<L>) {
        let swung = turn.axes().0[0];
        let sine = (swung.y * swung.y + swung.z * swung.z).sqrt();
        let (angle, is_swung) = (atan2(sine, swung.x), sine.gt(1e-6));
        let y = is_swung.select(-swung.z * sine.recip_or_zero(), 1.0);
        let z = is_swung.select(swung.y * sine.recip_or_zero(), 0.0);
        let axis = WideVec3::new(Wide::zero(), y, z);
        let (out, round) = (axes.mul(axis), axes.mul(swung.cross(axis)));
        (self.values[CONE], self.directions[CONE]) = (angle, out);
        (self.values[RIM], self.directions[RIM]) = (Wide::zero(), round);
        // This too grows without bound as X comes to point backwards.
        let round = round * is_swung.select(angle * sine.recip_or_zero(), 1.0).min(10.0);
        (self.values[TWIST + 1], self.directions[TWIST + 1]) = (angle * y, out * y - round * z);
        (self.values[TWIST + 2], self.directions[TWIST + 2]) = (angle * z, out * z + round * y);
    }

    /// A locked rotation's error is twice one component of the relative quaternion, which is the angle when
    /// small.
    #[inline(always)]
    fn measure_locked_turns(&mut self, axes: &WideMat3<L>, turn: WideRot<L>) {
        // Near half a turn the error's slope goes to zero, and correcting it would take an endless spin.
        let twisted = turn.xyz.x - turn.xyz.x * self.locked[TWIST];
        let is_flat = (turn.w * turn.w + twisted * twisted).lt(MIN_BEND_SLOPE * MIN_BEND_SLOPE);
        let slope = is_flat.select(
            turn.w.lt(0.0).select(-MIN_BEND_SLOPE, MIN_BEND_SLOPE),
            turn.w,
        );
        for (i, part) in [turn.xyz.x, turn.xyz.y, turn.xyz.z].into_iter().enumerate() {
            let (unit, is_locked) = (
                WideVec3::splat(Vec3::AXES[i]),
                self.locked[TWIST + i].gt(0.0),
            );
            let direction = axes.mul(unit * slope + turn.xyz.cross(unit));
            self.values[TWIST + i] = is_locked.select(part * 2.0, self.values[TWIST + i]);
            self.directions[TWIST + i] =
                WideVec3::select(is_locked, direction, self.directions[TWIST + i]);
        }
    }

    #[inline(always)]
    pub fn velocities(&self, context: &Context) -> [Spatial<L>; 2] {
        [
            Spatial::gather(&context.velocities, &self.indices[0]),
            Spatial::gather(&context.velocities, &self.indices[1]),
        ]
    }

    /// `J v` of each coordinate that has a value.
    #[inline(always)]
    pub fn rates(&self, [a, b]: [Spatial<L>; 2]) -> [Wide<L>; RIM] {
        let (along, about) = (
            b.at(self.arms[1]) - a.at(self.arms[0]),
            b.angular - a.angular,
        );
        let mut rates = [Wide::zero(); RIM];
        for (i, rate) in rates.iter_mut().enumerate() {
            if i < TWIST || self.any_locked[i] || self.any_free[i] {
                *rate = self.directions[i].dot(if i < TWIST { along } else { about });
            }
        }
        rates
    }
}
