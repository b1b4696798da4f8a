//! Cuts the most concave region in two, until none is too concave. Of a few likely planes, it takes
//! the one with the least
//!
//! ```text
//! cost = conflicts + volume weight · volume of the hulls + cover weight · cover + handicap
//! ```
//!
//! Each of the first three is what the cut leaves, as a share of what there was. Volume alone gains nothing from
//! the first cut of a ring or a cup, which is why CoACD searches a tree of later cuts. The other two
//! fall at once: the [`conflicts`](super::conflicts), and the cover, which is how far the surface
//! lies under its hull, along its normal.
//!
//! Cutting at notches is from Chazelle 1984, "Convex Partitions of
//! Polyhedra", and Lien and Amato 2007, "Approximate Convex Decomposition of Polyhedra".

use std::cmp::Reverse;

use glam::DVec3;

use super::concavity::{Gauge, MEASURED_CORNERS, THOROUGH};
use super::conflicts::Conflicts;
use super::field::Field;
use super::merge::Piece;
use super::plane::{Plane, area, mean, nearest_on_segment};
use super::polytope::Polytope;
use super::probes::{Hole, Probe};
use super::region::{Polygon, Region};
use super::sampling::{draw, rank, scatter, spread};
use super::shells::Kind;
use crate::geometry::MassProperties;

/// The cuts for each piece that is allowed. Merging undoes those that turn out needless.
const CUTS_PER_PIECE: usize = 2;
/// What the volume and the cover count for, beside the conflicts. Results change little if
/// either is halved.
const VOLUME_WEIGHT: f64 = 2.0;
const COVER_WEIGHT: f64 = 0.5;
/// The handicap of any plane but one along a face at a right-angled notch, so that boxes come out
/// as boxes.
const OBLIQUE: f64 = 0.25;
/// A plane is further handicapped by this times the share of the notches that it leaves.
const NOTCH_WEIGHT: f64 = 1.0;
/// The hulls are found for this many planes, which leave the fewest conflicts.
const TRIALS: usize = 10;
/// The points at which the surface is sampled, and the polygons that are searched for notches.
const SURFACE_SAMPLES: usize = 80;
const NOTCH_SAMPLES: usize = 200;
/// How many planes are tried along faces, and at notches.
const FACE_PLANES: usize = 4;
const NOTCH_PLANES: usize = 9;
/// The most corners of a hull in a trial.
const TRIAL_CORNERS: usize = 40;
/// The sine of the least bend that is a notch, and of one whose faces' planes are worth trying.
const SLIGHT: f64 = 0.01;
const SHARP: f64 = 0.5;

struct Leaf {
    region: Region,
    hull: Polytope,
    worst: Probe,
}

pub fn into_pieces(gauge: &Gauge, max_pieces: usize) -> Vec<Piece> {
    let leaf = |region: Region| {
        let hull = gauge.hull(&region.points, MEASURED_CORNERS)?;
        Some(Leaf {
            worst: gauge.worst(&hull, THOROUGH),
            region,
            hull,
        })
    };
    let mut leaves = Vec::from_iter(Region::all(gauge.field).into_iter().filter_map(leaf));
    for _ in 0..CUTS_PER_PIECE * max_pieces {
        let concavity = |&index: &usize| rank(leaves[index].worst.concavity);
        let worst = (0..leaves.len()).max_by_key(concavity);
        let Some(index) = worst.filter(|it| concavity(it) > rank(gauge.tolerance)) else {
            break;
        };
        if gauge.field.work.is_spent() {
            break;
        }
        if let Some(plane) = best_plane(gauge, &leaves[index]) {
            let halves = leaves.swap_remove(index).region.split(gauge.field, plane);
            leaves.extend(halves.into_iter().filter_map(leaf));
        } else {
            leaves[index].worst.concavity = 0.0;
        }
    }
    let is_sheet = |it: &Polygon| gauge.field.triangle(it.triangle).kind == Kind::Sheet;
    let piece = |Leaf { region, hull, .. }| Piece {
        has_sheet: region.polygons.iter().any(is_sheet),
        points: region.points,
        hull,
    };
    leaves.into_iter().map(piece).collect()
}

/// A point of the surface, with the way to the air.
#[derive(Clone, Copy)]
struct Sample {
    point: DVec3,
    outward: DVec3,
    cover: f64,
}

impl Sample {
    fn new(hull: &Polytope, point: DVec3, outward: DVec3) -> Self {
        Self {
            point,
            outward,
            cover: hull.exit(point, outward),
        }
    }
}

/// A reflex edge, or the edge of a sheet.
struct Notch {
    sample: Sample,
    /// Its length times its bend.
    strength: f64,
    /// The normals of the planes through it that remove it, each with its handicap.
    cuts: Vec<(DVec3, f64)>,
}

impl Notch {
    fn is_removed(&self, plane: &Plane, margin: f64) -> bool {
        let is_along = |(normal, _): &(DVec3, f64)| {
            normal.cross(plane.normal).length() < SLIGHT * normal.length()
        };
        plane.height(self.sample.point).abs() < margin && self.cuts.iter().any(is_along)
    }
}

fn best_plane(gauge: &Gauge, leaf: &Leaf) -> Option<Plane> {
    let Leaf { region, hull, .. } = leaf;
    let (field, margin) = (gauge.field, gauge.field.surface.precision);
    let areas = Vec::from_iter(region.polygons.iter().map(|it| area(&it.corners).length()));
    let (mut points, mut samples) = (Vec::new(), Vec::new());
    for (step, polygon) in draw(&areas, SURFACE_SAMPLES).into_iter().enumerate() {
        let Polygon { corners, triangle } = &region.polygons[polygon];
        let (point, normal) = (
            somewhere_in(corners, step),
            field.triangle(*triangle).normal,
        );
        let signs = field.air(*triangle).signs().iter();
        samples.extend(signs.map(|&sign| Sample::new(hull, point, sign * normal)));
        points.push(point);
    }
    samples.retain(|sample| sample.cover > 2.0 * margin);
    samples.sort_by_key(|sample| Reverse(rank(sample.cover)));
    let conflicts = match &leaf.worst.hole {
        Some(hole) => Conflicts::among(field, &gauge.walls(hull, hole), margin),
        None => Conflicts::among(field, &points, 0.25 * gauge.tolerance),
    };

    let planes = candidates(field, leaf, &mut samples).into_iter();
    let mut planes =
        Vec::from_iter(planes.map(|(it, handicap)| (conflicts.left_by(it, margin) + handicap, it)));
    planes.sort_by_key(|&(conflict, _)| rank(conflict));
    let per_volume = VOLUME_WEIGHT / hull.volume();
    let per_cover = COVER_WEIGHT / samples.iter().fold(margin, |sum, it| sum + it.cover);
    let cost = |(mut cost, plane): (f64, Plane)| {
        let sides = region.try_split(field, plane, &hull.corners);
        for (points, wall) in sides.iter().zip(plane.both_ways()) {
            let hull = gauge.hull(points, TRIAL_CORNERS)?;
            let behind = samples.iter().filter(|it| wall.height(it.point) < -margin);
            let cover: f64 = behind.map(|it| hull.exit(it.point, it.outward)).sum();
            field.work.spend(samples.len() * hull.planes.len() / 8);
            cost += per_volume * hull.volume() + per_cover * cover;
        }
        Some((rank(cost), plane))
    };
    let affordable = planes.into_iter().take_while(|_| !field.work.is_spent());
    let costed = affordable.filter_map(cost).take(TRIALS);
    costed.min_by_key(|&(cost, _)| cost).map(|(_, plane)| plane)
}

fn somewhere_in(polygon: &[DVec3], step: usize) -> DVec3 {
    let random = scatter(step);
    let side = (random.x * polygon.len() as f64) as usize;
    let on_edge = polygon[side].lerp(polygon[(side + 1) % polygon.len()], random.y);
    mean(polygon).lerp(on_edge, random.z.sqrt())
}

/// The planes to try, with their handicaps. The notches that they pass through are added to the samples.
fn candidates(field: &Field, leaf: &Leaf, samples: &mut Vec<Sample>) -> Vec<(Plane, f64)> {
    let Leaf {
        region,
        hull,
        worst,
    } = leaf;
    let mut planes = Planes {
        all: Vec::new(),
        worst,
        margin: field.surface.precision,
    };
    let faces = samples.clone();
    let nearest = field.nearest(worst.point, f64::INFINITY).triangle;
    let beside = region.polygons.iter().filter(|it| it.triangle == nearest);
    let searched = beside.chain(spread(&region.polygons, NOTCH_SAMPLES));
    let mut notches = Vec::from_iter(searched.flat_map(|it| notches(field, hull, it)));
    // First the most marked, and then those nearest to the worst point.
    notches.sort_by_key(|it| Reverse(rank(it.strength * it.sample.cover)));
    for limit in [NOTCH_PLANES * 2 / 3, NOTCH_PLANES] {
        for notch in &notches {
            let before = planes.all.len();
            if before < limit {
                for &(normal, handicap) in &notch.cuts {
                    planes.add(notch.sample.point, normal, handicap);
                }
                samples.extend((planes.all.len() > before).then_some(notch.sample));
            }
        }
        notches.sort_by_key(|it| rank(it.sample.point.distance(worst.point)));
    }
    let limit = planes.all.len() + FACE_PLANES;
    for face in spread(&faces, 4 * FACE_PLANES) {
        if planes.all.len() < limit {
            planes.add(face.point, face.outward, OBLIQUE);
        }
    }

    let frame = MassProperties::of_surface(hull.corners[0], hull.triangles.iter().copied()).frame;
    let axes = frame.rotation.to_mat3();
    for axis in [axes.x_axis, axes.y_axis, axes.z_axis] {
        planes.add(frame.position.as_dvec3(), axis.as_dvec3(), OBLIQUE);
        planes.add(worst.point, axis.as_dvec3(), OBLIQUE);
    }
    if let Some(Hole { wall, across, axis }) = worst.hole {
        planes.add(wall, across, OBLIQUE);
        planes.add(wall, across.cross(axis), OBLIQUE);
    }
    let all: f64 = notches.iter().map(|it| it.strength).sum();
    for (plane, handicap) in &mut planes.all {
        let removed = notches
            .iter()
            .filter(|it| it.is_removed(plane, planes.margin));
        let removed: f64 = removed.map(|it| it.strength).sum();
        *handicap += NOTCH_WEIGHT * (1.0 - removed / (all + planes.margin));
    }
    planes.all
}

struct Planes<'a> {
    all: Vec<(Plane, f64)>,
    worst: &'a Probe,
    margin: f64,
}

impl Planes<'_> {
    /// Unless it is there already, or misses the hole that is to be opened.
    fn add(&mut self, point: DVec3, normal: DVec3, handicap: f64) {
        let Some(normal) = normal.try_normalize() else {
            return;
        };
        let plane = Plane::through(point, normal);
        let is_same = |(other, _): &(Plane, f64)| {
            other.normal.cross(normal).length() < SLIGHT && other.height(point).abs() < self.margin
        };
        let misses = |hole: Hole| {
            plane.height(hole.wall).abs() > 1.1 * hole.across.length()
                || normal.dot(hole.axis).abs() > SHARP
        };
        if !self.all.iter().any(is_same) && !self.worst.hole.is_some_and(misses) {
            self.all.push((plane, handicap));
        }
    }
}

/// The notches along a polygon's edges that lie under the hull.
fn notches(field: &Field, hull: &Polytope, polygon: &Polygon) -> Vec<Notch> {
    let (triangle, margin) = (field.triangle(polygon.triangle), field.surface.precision);
    let notch = |side: usize| {
        let (from, to) = (triangle.corners[side], triangle.corners[(side + 1) % 3]);
        let is_on = |it: &&DVec3| nearest_on_segment(**it, from, to).distance(**it) < margin;
        let mut on_edge = polygon.corners.iter().filter(is_on);
        let (&start, &end) = (on_edge.next()?, on_edge.next_back()?);
        let (along, normal) = ((to - from).normalize_or_zero(), triangle.normal);
        let away = along.cross(normal);
        let (outward, bend, cuts) = match triangle.neighbours[side] {
            None => (away, 1.0, vec![(away, OBLIQUE)]),
            Some(other) => {
                let beyond = mean(&field.triangle(other).corners) - from;
                let beyond = beyond.reject_from_normalized(along).try_normalize()?;
                let (rise, bend) = (beyond.dot(normal), beyond.distance(away));
                if bend < SLIGHT || !field.air(polygon.triangle).signs().contains(&rise.signum()) {
                    return None;
                }
                let (faces, mitre) = ([normal, along.cross(beyond)], beyond + away);
                let cuts = if beyond.dot(away).abs() < SLIGHT {
                    faces.map(|it| (it, 0.0)).to_vec()
                } else if bend > SHARP {
                    [mitre, faces[0], faces[1]].map(|it| (it, OBLIQUE)).to_vec()
                } else {
                    vec![(mitre, OBLIQUE)]
                };
                ((beyond - away).normalize(), bend, cuts)
            }
        };
        field.work.spend(hull.planes.len() / 4);
        let sample = Sample::new(hull, start.midpoint(end), outward);
        (sample.cover > 2.0 * margin).then(|| Notch {
            sample,
            strength: bend * start.distance(end),
            cuts,
        })
    };
    (0..3).filter_map(notch).collect()
}
