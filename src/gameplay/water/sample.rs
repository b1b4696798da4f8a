//! [`Fluids`], which says where the surface is and how the fluid moves.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::math::DVec3;
use bevy::prelude::*;

use super::components::{Fluid, FluidClock};
use super::volume::{Cell, Volume};
use super::waves::Footprint;
use crate::{Viewpoint, WorldView};

/// A system parameter that finds the height and the velocity of [`Fluid`]s. It sees them as the last step left them, or
/// as history shows them. It asks the main world, unless a [`Viewpoint`] method chooses another.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// fn muffle(camera: Single<&Transform, With<Name>>, fluids: Fluids) {
///     if let Some(water) = fluids.at(camera.translation) {
///         println!("{} m under water", water.depth);
///     }
/// }
/// # App::new().add_systems(Update, muffle);
/// ```
#[derive(SystemParam)]
pub struct Fluids<'w, 's> {
    view: WorldView<'w, 's>,
    fluids: Query<'w, 's, (Entity, &'static Fluid, &'static FluidClock)>,
}

impl<'w, 's> Viewpoint<'w, 's> for Fluids<'w, 's> {
    fn view(&self) -> &WorldView<'w, 's> {
        &self.view
    }

    fn with_view(&self, view: WorldView<'w, 's>) -> Self {
        Self { view, ..*self }
    }
}

/// A fluid at one point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FluidSample {
    /// The entity with the [`Fluid`].
    pub entity: Entity,
    /// How far the point is under the surface, in metres. It is negative above it.
    pub depth: f32,
    /// The place on the surface that is straight above or below the point.
    pub surface: Vec3,
    /// The surface's normal there.
    pub normal: Vec3,
    /// The fluid's velocity at the point, or at the surface if the point is above it. In metres per second.
    pub velocity: Vec3,
}

/// The top of one convex part of a fluid. It is quicker than [`Fluids::surface_at`] for many points, as in a mesh.
pub struct FluidSurface<'a> {
    volume: Arc<Volume<'a>>,
    cell: usize,
    base: DVec3,
}

impl Fluids<'_, '_> {
    /// The fluid that a point is in. Where several overlap, it is the densest.
    pub fn at(&self, point: Vec3) -> Option<FluidSample> {
        self.columns(point).into_iter().find(|it| it.depth >= 0.0)
    }

    /// The fluid that a point is in, or else the nearest one straight below it.
    pub fn surface_at(&self, point: Vec3) -> Option<FluidSample> {
        let is_nearer = |a: &FluidSample, b: &FluidSample| a.depth < 0.0 && b.depth > a.depth;
        let all = self.columns(point).into_iter();
        all.reduce(|a, b| if is_nearer(&a, &b) { b } else { a })
    }

    /// The surfaces of the fluid on an entity, in any world. Most shapes have one. A part that lies under another has none.
    pub fn surfaces(&self, entity: Entity) -> Vec<FluidSurface<'_>> {
        let own = self.in_world_of(entity);
        let (volumes, base) = (own.volumes(self.fluids.get(entity).into_iter()), own.base());
        let all = volumes.into_iter().flat_map(|volume| {
            let volume = Arc::new(volume);
            (0..volume.cells.len()).map(move |cell| FluidSurface {
                volume: volume.clone(),
                cell,
                base,
            })
        });
        all.filter(FluidSurface::is_exposed).collect()
    }

    /// The entities that have a [`Fluid`], in this world.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        let is_here =
            |&it: &Entity| self.view.in_world_of(it).physics().id() == self.view.physics().id();
        self.fluids.iter().map(|it| it.0).filter(is_here)
    }

    fn volumes<'a>(
        &self,
        fluids: impl Iterator<Item = (Entity, &'a Fluid, &'a FluidClock)>,
    ) -> Vec<Volume<'a>> {
        let valid = fluids.filter(|it| it.1.check().is_ok() && it.2.check().is_ok());
        let volumes = valid.filter_map(|it| Volume::all_of(self.view.physics(), it).ok());
        let mut volumes = Vec::from_iter(volumes.flatten());
        Volume::sort(&mut volumes);
        volumes
    }

    /// A sample for each volume that the point is in or above.
    fn columns(&self, point: Vec3) -> Vec<FluidSample> {
        let (volumes, base) = (self.volumes(self.fluids.iter()), self.base());
        let place = base + point.as_dvec3();
        let samples = volumes.iter().filter_map(|volume| {
            let mut lowest = place;
            let mut found = None;
            // Rises through cells that stand on each other, to the one with the surface.
            let mut cells = Vec::from_iter(&volume.cells);
            cells.sort_by(|a, b| a.level.total_cmp(&b.level));
            for cell in cells {
                let sample = volume.sample(cell, base, point, 0.0);
                let top = place + volume.up * f64::from(sample.depth);
                let still = -cell.planes[cell.top].distance(lowest);
                if cell.holds(lowest + volume.up * still.min(0.0)) {
                    found = Some(sample);
                    lowest = if sample.depth > 0.0 { top } else { lowest };
                }
            }
            found
        });
        samples.collect()
    }
}

impl FluidSurface<'_> {
    /// The corners of the still surface, relative to the query's base and counter-clockwise from above. Those of a half-space are farther
    /// away than any position.
    pub fn outline(&self) -> Vec<DVec3> {
        self.corners().map(|it| it - self.base).collect()
    }

    fn corners(&self) -> impl Iterator<Item = DVec3> {
        let cell = &self.volume.cells[self.cell];
        let boundary = &self.volume.collider.shape.convex_cells()[self.cell];
        let corners = boundary.faces().nth(cell.top).into_iter();
        corners
            .flat_map(|it| it.1)
            .map(|&it| cell.pose.transform_point3(it))
    }

    /// The normal of the still surface.
    pub fn normal(&self) -> DVec3 {
        let cell = &self.volume.cells[self.cell];
        cell.planes[cell.top].normal
    }

    /// The length of its shortest wave, if it has any.
    pub fn shortest_wave(&self) -> Option<f32> {
        let trains = self.volume.trains.iter();
        let trains = trains.filter(|_| self.volume.cells[self.cell].has_waves);
        trains
            .map(|it| (std::f64::consts::TAU / it.number) as f32)
            .reduce(f32::min)
    }

    /// The fluid above or below a point, as if the surface had no edges. The waves are averaged over a square of side
    /// `blur`, which keeps those that are too short for a mesh from showing as noise.
    pub fn sample(&self, point: Vec3, blur: f32) -> FluidSample {
        (self.volume).sample(&self.volume.cells[self.cell], self.base, point, blur)
    }

    fn is_exposed(&self) -> bool {
        let (outline, cells) = (Vec::from_iter(self.corners()), &self.volume.cells);
        let middle = outline.iter().sum::<DVec3>() / outline.len() as f64;
        let covers = |cell: &Cell| {
            cell.holds(middle) && cell.planes[cell.top].distance(middle) < -Cell::TOLERANCE
        };
        !cells.iter().any(covers)
    }
}

impl Cell {
    /// Whether a point is behind all its planes but the top.
    fn holds(&self, point: DVec3) -> bool {
        let mut planes = self.planes.iter().enumerate();
        planes.all(|(index, it)| index == self.top || it.distance(point) <= Self::TOLERANCE)
    }
}

impl Volume<'_> {
    fn sample(&self, cell: &Cell, base: DVec3, point: Vec3, blur: f32) -> FluidSample {
        let place = base + point.as_dvec3();
        let flow = self.flow(&Footprint::square(place, self.up, blur.into()), 0.0);
        let mut planes = cell.planes_under(&flow, place, place);
        let top = planes.nth(cell.top).unwrap_or(self.surface);
        let depth = top.offset / top.normal.dot(self.up);
        FluidSample {
            entity: self.entity,
            depth: depth as f32,
            surface: (point.as_dvec3() + self.up * depth).as_vec3(),
            normal: top.normal.as_vec3(),
            velocity: flow.velocity.as_vec3(),
        }
    }
}
