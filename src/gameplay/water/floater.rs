//! A body that is near a fluid: its pieces, the fluid around each, and how stiff the forces on it can be.

use std::cell::Cell;

use bevy::math::{DAffine3, DMat3, DVec3};

use super::regions::{Neighbourhood, Region};
use super::spatial::{Matrix6, Vector6, outer};
use super::volume::Volume;
use super::waves::Footprint;
use crate::clipping::{Boundary, Clipped};
use crate::{BodyState, PlacedCollider, Pose};

/// Positions are measured from the centre of mass, in world axes.
pub struct Floater<'a> {
    pub body: BodyState,
    pub pieces: Vec<Piece<'a>>,
    /// Its velocity once the step's other impulses have acted.
    pub velocity: Vector6,
    /// Of all its pieces, in cubic metres.
    pub volume: f64,
    /// `n · shelter n` is the share of the faces with the normal `n` that the flow reaches.
    pub shelter: DMat3,
    /// How implicitly it is integrated, from 0 to 1.
    pub implicitness: f64,
    /// How many times a piece has been clipped to a region.
    pub clips: Cell<usize>,
}

pub struct Piece<'a> {
    pub boundary: &'a Boundary,
    pub pose: DAffine3,
    pub regions: Vec<Region<'a>>,
    collider: &'a PlacedCollider,
}

impl<'a> Floater<'a> {
    /// `volumes` are those that the body is near, in their order.
    pub fn new(
        body: BodyState,
        velocity: Vector6,
        colliders: &'a [PlacedCollider],
        volumes: &[&'a Volume<'a>],
        scratch: &mut Clipped,
    ) -> Self {
        let is_reached = |it: &&PlacedCollider| {
            !it.is_sensor() && volumes.iter().any(|volume| volume.collider.meets(it))
        };
        let pieces = colliders.iter().filter(is_reached).flat_map(|collider| {
            let pose = DAffine3::from(collider.pose_from_center);
            (collider.shape.boundaries().iter()).map(move |boundary| Piece {
                boundary,
                pose: pose * boundary.pose,
                regions: Vec::new(),
                collider,
            })
        });
        let pieces = Vec::from_iter(pieces);
        let mut floater = Self {
            volume: pieces.iter().map(|it| it.boundary.volume).sum(),
            shelter: shelter(
                &pieces,
                DAffine3::from(Pose::turned(body.pose.rotation)).matrix3,
            ),
            body,
            pieces,
            velocity,
            implicitness: 0.0,
            clips: Cell::new(0),
        };
        let stiffness = volumes.iter().map(|it| floater.stiffness_in(it));
        floater.implicitness = 1.0 - stiffness.fold(1.0, f64::max).recip();

        let (lead, origin) = (floater.lead(), body.exact_center_of_mass);
        let step = f64::from(body.time_step);
        let fall = f64::from(body.gravity.length()) * step;
        let travel = (velocity.speed_within(body.bounding_radius.into()) + fall) * step;
        for piece in &mut floater.pieces {
            let footprint = Footprint {
                center: origin + piece.center() + velocity.linear * lead,
                axes: piece.pose.matrix3,
                half_size: piece.boundary.half_size,
            };
            let neighbourhood = Neighbourhood {
                footprint,
                // The fluid may yet change the velocity.
                radius: 1.5 * footprint.half_size.length() + 2.0 * travel,
                origin,
            };
            let met = volumes
                .iter()
                .filter(|it| it.collider.meets(piece.collider));
            piece.regions = neighbourhood.regions(met.copied(), lead, scratch);
        }
        floater
    }

    /// How far into the step its forces are found, in seconds: from the middle to the end.
    pub fn lead(&self) -> f64 {
        0.5 * (1.0 + self.implicitness) * f64::from(self.body.time_step)
    }

    /// A bound on `(Δt D + Δt² K) / M`, however the body lies in the fluid. Explicit integration is stable below 2.
    fn stiffness_in(&self, volume: &Volume) -> f64 {
        let (body, fluid) = (&self.body, volume.fluid);
        let (step, gravity) = (f64::from(body.time_step), f64::from(body.gravity.length()));
        let density = f64::from(fluid.density);
        let mut relative = self.velocity;
        relative.linear -= volume.current_at(body.exact_center_of_mass);
        let orbits = volume.trains.iter();
        let speed = relative.speed_within(body.bounding_radius.into())
            + gravity * step * density * self.volume / f64::from(body.mass)
            + (orbits.map(|it| it.amplitude * (gravity * it.number).sqrt())).sum::<f64>();
        let inverse_mass = inverse_mass(body);
        let of_piece = |piece: &Piece| {
            let half = piece.boundary.half_size;
            let girth = 2.0 * (half.element_product() / half.max_element()).sqrt();
            let damping = 4.0 * f64::from(fluid.surface_damping) * (gravity * girth).sqrt();
            let per_area = density * (gravity * step + f64::from(fluid.drag) * speed + damping)
                + 8.0 * f64::from(fluid.viscosity) / girth;
            step * per_area * piece.mobility(inverse_mass)
        };
        self.pieces.iter().map(of_piece).sum()
    }
}

impl Piece<'_> {
    pub fn center(&self) -> DVec3 {
        self.pose.transform_point3(self.boundary.center)
    }

    /// The greatest acceleration that a unit of pressure on one side of its box gives that side.
    fn mobility(&self, inverse_mass: Matrix6) -> f64 {
        let (half, axes) = (self.boundary.half_size, self.pose.matrix3);
        let response = |load: Vector6| load.dot(inverse_mass * load);
        let of_side = |axis: usize| {
            let (normal, others) = (axes.col(axis), [(axis + 1) % 3, (axis + 2) % 3]);
            let rocking = others.map(|other| {
                let angular = (axes.col(other) * half[other]).cross(normal);
                let linear = DVec3::ZERO;
                response(Vector6 { linear, angular }) / 3.0
            });
            let most = response(Vector6::at(self.center(), normal)).max(rocking[0].max(rocking[1]));
            4.0 * half[others[0]] * half[others[1]] * most
        };
        (0..3).map(of_side).fold(0.0, f64::max)
    }
}

pub fn inverse_mass(body: &BodyState) -> Matrix6 {
    let [linear, angular] = body.inverse_mass_matrices();
    Matrix6::diagonal(linear.as_dmat3(), angular.as_dmat3())
}

/// Where faces hide each other, as the planks of a raft do, the flow meets no more than the body's outline. So along
/// each of the body's axes, their projected area is limited to that of the box around them all.
fn shelter(pieces: &[Piece], axes: DMat3) -> DMat3 {
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let direction = axes.col(axis);
        let (mut low, mut high, mut facing) = (f64::INFINITY, f64::NEG_INFINITY, 0.0);
        for piece in pieces {
            let middle = piece.center().dot(direction);
            let reach = piece.boundary.reach(&piece.pose, direction);
            (low, high) = (low.min(middle - reach), high.max(middle + reach));
            facing += (piece.boundary).area_facing(piece.pose.matrix3.transpose() * direction);
        }
        (direction, high - low, facing)
    });
    let share = |(direction, _, facing): (DVec3, f64, f64), outline: f64| {
        outer(direction, direction) * (outline / facing).min(1.0)
    };
    share(x, y.1 * z.1) + share(y, x.1 * z.1) + share(z, x.1 * y.1)
}
