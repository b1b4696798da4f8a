//! Buoyancy and drag, from the part of a body that is in each region of fluid.
//!
//! Buoyancy is Archimedes' principle, in a fluid that the waves accelerate. It acts at the centroid of the submerged
//! volume V. Drag is summed over the wetted surface. A patch has the area A and the normal n, and moves through the
//! fluid at u:
//!
//! ```text
//! buoyancy         ρ V (acceleration - g)           times the body's gravity scale
//! form drag        -½ ρ max(u · n, 0)² A n          Newton's sine-squared law
//! skin friction    -½ ρ c |u| u A                   for the part of u along the surface
//! viscous drag     -1.5 μ u A / r                   Stokes' law, for the sphere of the same area
//! surface damping  -ρ s (u · n) A n                 and a little along the surface
//! ```
//!
//! The speed s gives bobbing the damping ratio ζ. With the waterplane's area W, that takes `2 ζ ρ √(g V W)` in all.

use std::f64::consts::PI;

use bevy::math::{DAffine3, DMat3, DQuat, DVec3};
use bevy::prelude::Entity;

use super::floater::{Floater, Piece};
use super::regions::Region;
use super::spatial::{Matrix6, Moments, Resistance, Vector6, outer};
use crate::clipping::{Clipped, Patch};

/// The coefficient of a turbulent boundary layer on a boat's hull.
const SKIN_FRICTION: f64 = 0.004;
/// The surface damping along a surface, as a share of that across it. It is what stops a floating ball from spinning.
const SLIDING_DAMPING: f64 = 0.05;
/// The share rises to this as the sliding dies away, or a log would creep on for a minute before it slept.
const CREEP_DAMPING: f64 = 0.5;
/// The Froude number `u / √(g r)` at which it is halfway there. For a crate that is 5 mm/s.
const CREEP: f64 = 2e-3;

/// What the fluid does to a body at one pose and velocity.
#[derive(Clone)]
pub struct Load {
    pub buoyancy: Vector6,
    pub drag: Vector6,
    /// How much force is lost per unit of velocity: `D + lead · K`. It is zero for a body that is integrated explicitly.
    pub resistance: Matrix6,
    /// How far the centre of mass has moved. The moments below are about it.
    pub shift: DVec3,
    pub volume: f64,
    /// The mass of the fluid that is displaced, its first moment, and its momentum.
    pub mass: f64,
    pub moment: DVec3,
    pub momentum: DVec3,
    /// Weighted by density.
    pub waterplane: Moments,
    /// The fluid that holds the most, its up, and that volume.
    pub deepest: Option<(Entity, DVec3, f64)>,
}

/// The sums that a [`Load`] is made from.
struct Sums<'a> {
    floater: &'a Floater<'a>,
    velocity: Vector6,
    shelter: DMat3,
    load: Load,
    springs: Resistance,
    dampers: Resistance,
    /// The surface damping for `√(g V W) / plan = 1`, where the plan is the wetted area seen from above and below.
    damping: Vector6,
    surface_dampers: Resistance,
    plan: f64,
    waterplane_area: f64,
    /// Each fluid, its up, and the volume that it holds.
    held: Vec<(Entity, DVec3, f64)>,
}

impl Load {
    /// With the body where this velocity takes it in [`Floater::lead`].
    pub fn on(floater: &Floater, velocity: Vector6, scratch: &mut Clipped) -> Self {
        let lead = floater.lead();
        let (turn, shift) = (rotation(velocity.angular * lead), velocity.linear * lead);
        let mut sums = Sums {
            floater,
            velocity,
            shelter: turn * floater.shelter * turn.transpose(),
            load: Self {
                buoyancy: Vector6::default(),
                drag: Vector6::default(),
                resistance: Matrix6::default(),
                shift,
                volume: 0.0,
                mass: 0.0,
                moment: DVec3::ZERO,
                momentum: DVec3::ZERO,
                waterplane: Moments::ZERO,
                deepest: None,
            },
            springs: Resistance::ZERO,
            dampers: Resistance::ZERO,
            damping: Vector6::default(),
            surface_dampers: Resistance::ZERO,
            plan: 0.0,
            waterplane_area: 0.0,
            held: Vec::new(),
        };
        for piece in &floater.pieces {
            let pose = DAffine3::from_mat3_translation(turn, shift) * piece.pose;
            floater.clips.update(|it| it + piece.regions.len());
            for region in &piece.regions {
                (piece.boundary).clip(pose, region.planes[0].normal, &region.planes, scratch);
                if scratch.volume > 0.0 {
                    sums.add_region(piece, region, scratch);
                }
            }
        }
        sums.finish()
    }

    pub fn total(&self) -> Vector6 {
        self.buoyancy + self.drag
    }
}

impl Sums<'_> {
    fn add_region(&mut self, piece: &Piece, region: &Region, clipped: &Clipped) {
        let (load, volume) = (&mut self.load, region.volume);
        let density = f64::from(volume.fluid.density);
        let held = region.sign * clipped.volume;
        let mass = density * held;
        let arm = clipped.moment / clipped.volume - load.shift;
        let gravity = self.floater.body.gravity.as_dvec3();
        let lift = region.flow.acceleration * volume.scale_of(gravity) - gravity;
        load.buoyancy += Vector6::at(arm, lift * mass);
        load.volume += held;
        load.mass += mass;
        load.moment += arm * mass;
        load.momentum += region.flow.velocity * mass;
        match self.held.iter_mut().find(|it| it.0 == volume.entity) {
            Some(known) => known.2 += held,
            None => self.held.push((volume.entity, volume.up, held)),
        }
        let stiffness = density * lift.dot(volume.up).max(0.0);
        let radius = (piece.boundary.area / (4.0 * PI)).sqrt();
        for &patch in &clipped.patches {
            let area = region.sign * patch.area;
            let patch = &Patch { area, ..patch };
            let arm = patch.point - self.load.shift;
            match patch.cut {
                None => self.add_drag(region, patch, radius),
                Some(0) => {
                    self.waterplane_area += patch.area;
                    self.load.waterplane.add(arm, density * patch.area);
                    if self.floater.implicitness > 0.0 {
                        (self.springs).add_along(arm, patch.normal, stiffness * patch.area);
                    }
                }
                Some(_) => {}
            }
        }
    }

    fn add_drag(&mut self, region: &Region, patch: &Patch, radius: f64) {
        let (fluid, up, flow) = (region.volume.fluid, region.volume.up, &region.flow);
        let (arm, normal) = (patch.point - self.load.shift, patch.normal);
        let (step, implicitness) = (
            f64::from(self.floater.body.time_step),
            self.floater.implicitness,
        );
        // The flow was found at the lead, and a body's velocity is for half a step before its pose.
        let stream = flow.velocity - flow.acceleration * (0.5 * step)
            + up * flow.shear.dot(patch.point - region.center);
        let velocity = self.velocity.linear + self.velocity.angular.cross(arm) - stream;
        let speed = velocity.dot(normal);
        let (across, along) = (normal * speed, velocity - normal * speed);

        let area = patch.area * normal.dot(self.shelter * normal);
        let mass = f64::from(fluid.density) * area;
        let form = 0.5 * mass * f64::from(fluid.drag) * speed.max(0.0);
        let skin = 0.5 * mass * f64::from(fluid.drag) * SKIN_FRICTION * along.length();
        let viscous = 1.5 * f64::from(fluid.viscosity) * area / radius;
        let damping = 2.0 * f64::from(fluid.surface_damping) * mass;
        let creep = CREEP * (f64::from(self.floater.body.gravity.length()) * radius).sqrt();
        let stillness = creep / (creep + along.length()).max(f64::MIN_POSITIVE);
        let sliding = SLIDING_DAMPING + (CREEP_DAMPING - SLIDING_DAMPING) * stillness;
        // A patch that has only just entered was dry for some of the step. Without this, the drag on a flat bottom
        // would jump as it touched the surface.
        let surface = region.planes[0];
        let descent = -velocity.dot(surface.normal) * step * implicitness;
        let depth = (-surface.distance(patch.point)).max(0.0);
        let share = if depth < descent {
            depth / descent
        } else {
            1.0
        };

        let drag = across * form + along * skin + velocity * viscous;
        self.load.drag += Vector6::at(arm, drag * -share);
        self.damping += Vector6::at(arm, (across + along * sliding) * (-damping * share));
        self.plan += area * normal.dot(up).abs();
        if implicitness > 0.0 {
            self.dampers.add_along(arm, normal, 2.0 * form);
            self.dampers.add_every_way(arm, 2.0 * skin + viscous);
            let sliding = damping * sliding;
            (self.surface_dampers).add_along(arm, normal, damping - sliding);
            self.surface_dampers.add_every_way(arm, sliding);
        }
    }

    fn finish(mut self) -> Load {
        let held = self.held.iter().copied().filter(|_| self.load.mass > 0.0);
        self.load.deepest = held.reduce(|a, b| if b.2 > a.2 { b } else { a });
        let gravity = self.floater.body.gravity.as_dvec3();
        let area = self.waterplane_area.max(0.0);
        // What lies deeper than the waterplane is wide makes no waves.
        let volume = self.load.volume.min(area * area.sqrt());
        let speed = match self.plan > 0.0 {
            true => (gravity.length() * volume * area).sqrt() / self.plan.max(area),
            false => 0.0,
        };
        self.load.drag += self.damping * speed;
        if self.floater.implicitness > 0.0 {
            // Buoyancy that acts above the centre of mass holds the body upright, like a pendulum's string.
            let righting = (-self.load.moment.dot(gravity)).max(0.0);
            (self.springs).add_tilting(gravity.normalize_or_zero(), righting);
            self.load.resistance = self.dampers.matrix()
                + self.surface_dampers.matrix() * speed
                + self.springs.matrix() * self.floater.lead();
        }
        self.load
    }
}

impl Load {
    /// `GM = I / V - BG`, with the lesser second moment I of the waterplane.
    pub fn metacentric_height(&self, up: DVec3) -> f64 {
        let Moments {
            weight,
            first,
            mut second,
        } = self.waterplane;
        if weight > 0.0 {
            second -= outer(first / weight, first);
        }
        let (u, v) = up.any_orthonormal_pair();
        let (uu, vv, uv) = (u.dot(second * u), v.dot(second * v), u.dot(second * v));
        let least = uu.midpoint(vv) - libm::hypot(0.5 * (uu - vv), uv);
        (least + self.moment.dot(up)) / self.mass
    }
}

fn rotation(turn: DVec3) -> DMat3 {
    let (sine, cosine) = libm::sincos(0.5 * turn.length());
    let quaternion = (turn.normalize_or_zero() * sine).extend(cosine);
    DMat3::from_quat(DQuat::from_vec4(quaternion))
}
