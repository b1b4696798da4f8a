//! One collider full of fluid, as convex cells at their exact places.

use bevy::math::{DAffine3, DVec3};
use bevy::prelude::*;

use super::components::{Fluid, FluidClock};
use super::waves::{Flow, Footprint, Train};
use crate::clipping::{Boundary, ClipPlane};
use crate::validation::Checked;
use crate::{PhysicsProblem, PhysicsWorld, PlacedCollider, Pose};

pub struct Volume<'a> {
    /// The entity with the [`Fluid`].
    pub entity: Entity,
    pub fluid: &'a Fluid,
    pub collider: PlacedCollider,
    /// Against gravity, or the collider's Y if there is none.
    pub up: DVec3,
    pub cells: Vec<Cell>,
    pub trains: Vec<Train>,
    /// How far the highest possible crest is above still water.
    pub crest: f64,
    /// The plane of the highest cell's top.
    pub surface: ClipPlane,
    pose: DAffine3,
    gravity: DVec3,
    /// The least and the greatest corner of a box around it, crests included.
    bounds: [DVec3; 2],
}

pub struct Cell {
    pub planes: Vec<ClipPlane>,
    /// The index of the plane that is its surface, which is also that of the face.
    pub top: usize,
    /// Only the highest cells do.
    pub has_waves: bool,
    /// Its frame in the world.
    pub pose: DAffine3,
    /// The height of the middle of its top.
    pub level: f64,
}

impl Cell {
    /// Cells that are within this many metres count as level with each other, or as touching.
    pub const TOLERANCE: f64 = 1e-3;

    fn new(boundary: &Boundary, collider: DAffine3, up: DVec3) -> Option<Self> {
        let pose = collider * boundary.pose;
        let planes = Vec::from_iter(boundary.faces().map(|(local, corners)| {
            let normal = pose.matrix3 * local;
            let offset = local.dot(corners[0]) + normal.dot(pose.translation);
            ClipPlane { normal, offset }
        }));
        let lean = |index: &usize| planes[*index].normal.dot(up);
        let top = (0..planes.len()).max_by(|a, b| lean(a).total_cmp(&lean(b)))?;
        let corners = boundary.faces().nth(top)?.1;
        let middle = corners.iter().sum::<DVec3>() / corners.len() as f64;
        Some(Self {
            planes,
            top,
            has_waves: false,
            pose,
            level: up.dot(pose.transform_point3(middle)),
        })
    }

    /// Its planes, measured from `origin`. The top follows a flow that was found at `center`, in world space.
    pub fn planes_under(
        &self,
        flow: &Flow,
        center: DVec3,
        origin: DVec3,
    ) -> impl Iterator<Item = ClipPlane> {
        self.planes.iter().enumerate().map(move |(index, plane)| {
            let (mut normal, mut offset) = (plane.normal, -plane.distance(origin));
            if self.has_waves && index == self.top {
                let (tilted, length) = (normal - flow.slope).normalize_and_length();
                offset = (offset + flow.height - flow.slope.dot(center - origin)) / length;
                normal = tilted;
            }
            ClipPlane { normal, offset }
        })
    }
}

impl<'a> Volume<'a> {
    /// One for each collider that a valid fluid fills.
    pub fn all_of(
        physics: &PhysicsWorld,
        (entity, fluid, clock): (Entity, &'a Fluid, &FluidClock),
    ) -> Checked<Vec<Self>> {
        let colliders = match physics.placed_collider(entity) {
            Some(own) => vec![own],
            None => physics.placed_colliders(entity),
        };
        if colliders.iter().any(|it| it.shape.is_flat()) {
            return Err(PhysicsProblem::FlatFluid);
        }
        let (gravity, seconds) = (physics.gravity().as_dvec3(), clock.seconds(physics));
        let enabled = colliders.into_iter().filter(|it| it.layers().is_some());
        let volumes = enabled.filter_map(|it| Self::new(entity, fluid, it, gravity, seconds));
        Ok(volumes.collect())
    }

    /// Puts them in the order in which they claim a place that they share: the densest first.
    pub fn sort(volumes: &mut [Self]) {
        volumes.sort_by(|a, b| {
            (b.fluid.density.total_cmp(&a.fluid.density))
                .then(a.collider.index().cmp(&b.collider.index()))
                // A collider's own fluid comes before its body's.
                .then((a.entity == a.collider.body).cmp(&(b.entity == b.collider.body)))
        });
    }

    fn new(
        entity: Entity,
        fluid: &'a Fluid,
        collider: PlacedCollider,
        gravity: DVec3,
        seconds: f64,
    ) -> Option<Self> {
        let turn = DAffine3::from(Pose::turned(collider.exact_pose.rotation));
        let pose = DAffine3::from_translation(collider.exact_pose.position) * turn;
        let up = (-gravity).normalize_or(pose.matrix3.y_axis);
        let train = |wave| Train::new(wave, pose.matrix3, up, gravity.length(), seconds);
        let trains = Vec::from_iter(fluid.waves.iter().filter_map(train));
        let crest = trains.iter().map(|it| it.amplitude).sum::<f64>();

        let (mut cells, mut bounds) = (Vec::new(), [DVec3::INFINITY, DVec3::NEG_INFINITY]);
        for boundary in collider.shape.convex_cells() {
            let cell = Cell::new(boundary, pose, up)?;
            let center = cell.pose.transform_point3(boundary.center);
            let reach = DVec3::from(DVec3::AXES.map(|axis| boundary.reach(&cell.pose, axis)));
            let reach = reach + crest * up.abs();
            bounds = [bounds[0].min(center - reach), bounds[1].max(center + reach)];
            cells.push(cell);
        }
        let highest = cells.iter().max_by(|a, b| a.level.total_cmp(&b.level))?;
        let (level, surface) = (highest.level, highest.planes[highest.top]);
        for cell in &mut cells {
            cell.has_waves = crest > 0.0 && cell.level > level - Cell::TOLERANCE;
        }
        Some(Self {
            entity,
            fluid,
            collider,
            up,
            cells,
            trains,
            crest,
            surface,
            pose,
            gravity,
            bounds,
        })
    }

    /// Whether a sphere meets the box around it.
    pub fn is_near(&self, center: DVec3, radius: f32) -> bool {
        let radius = f64::from(radius);
        center.distance_squared(center.clamp(self.bounds[0], self.bounds[1])) <= radius * radius
    }

    /// A body's gravity, as a multiple of the fluid's own.
    pub fn scale_of(&self, gravity: DVec3) -> f64 {
        gravity.dot(self.gravity) / self.gravity.length_squared().max(f64::MIN_POSITIVE)
    }

    /// Its velocity at a point, without the waves.
    pub fn current_at(&self, point: DVec3) -> DVec3 {
        let spin = self.collider.angular_velocity.as_dvec3();
        self.pose.matrix3 * self.fluid.current.as_dvec3()
            + self.collider.linear_velocity.as_dvec3()
            + spin.cross(point - self.pose.translation)
    }

    /// Its motion across a footprint, `lead` seconds from now.
    pub fn flow(&self, footprint: &Footprint, lead: f64) -> Flow {
        let depth = -self.surface.distance(footprint.center);
        let directions = [self.up, self.current_at(footprint.center)];
        Flow::new(&self.trains, directions, footprint, depth, lead)
    }

    /// A hash of all that a body at rest in it depends on, by the FNV-1a method.
    pub fn fingerprint(&self) -> u64 {
        let Fluid {
            density,
            drag,
            surface_damping,
            viscosity,
            current,
            ref waves,
        } = *self.fluid;
        let waves = waves.iter().flat_map(|it| {
            let Vec3 { x, y, z } = it.direction;
            [it.amplitude, it.wavelength, it.phase, x, y, z]
        });
        let numbers = [density, drag, surface_damping, viscosity].into_iter();
        let numbers = numbers.chain(current.to_array()).chain(waves);
        let planes = self.cells.iter().flat_map(|cell| &cell.planes);
        let planes = planes.flat_map(|it| it.normal.extend(it.offset).to_array());
        let layers = self.collider.layers().into_iter().flatten();
        let all = (numbers.map(f64::from).chain(planes)).chain(layers.map(f64::from));
        // The rotation carries a change of sign, in the highest bit, into the others.
        all.fold(0xcbf2_9ce4_8422_2325, |hash: u64, number| {
            ((hash ^ number.to_bits()).rotate_left(29)).wrapping_mul(0x100_0000_01b3)
        })
    }
}
