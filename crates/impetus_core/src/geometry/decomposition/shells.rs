//! Finds a mesh's shells, which are its connected parts, and tells solids from sheets.
//!
//! An edge is open if an odd number of faces meet there. Open edges that lie along each other are a
//! crack, and the rest run around holes. A shell is a solid if each of its holes has
//!
//! ```text
//! width = 4 · area / perimeter < limit · thickness of the shell
//! ```
//!
//! Its holes are then capped. The mouth of a pipe or a bucket is as wide as the shell is thick.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::plane::{area, bounds, crossing, farthest, mean, nearest_on_segment};
use super::sampling::{draw, rank};
use super::work::{PER_TRIANGLE, Work};
use crate::geometry::bvh::Bvh;

/// Open edges that are this near each other are a crack.
const CRACK: f64 = 5e-4;
/// A hole with up to this many edges is a few missing faces. One with more was probably meant.
const FEW_EDGES: usize = 8;
/// The limit for each of those two kinds.
const MISSING_FACES: f64 = 0.8;
const OPENING: f64 = 0.3;
/// A few faces that are missing from within a surface have no such limit, if they are under this
/// fraction of the shell's area.
const GAP_AREA: f64 = 0.2;
/// A face runs on into such a gap if it bends by under 45 degrees, whose cosine this is. At a
/// mouth, none does.
const STRAIGHT: f64 = 0.7;
/// The number of places at which a shell's thickness is measured.
const SOUNDINGS: usize = 9;

/// How a face counts when a ray tests for the inside of its shell.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Not at all.
    Sheet,
    /// By its winding, which is right even where a shell crosses itself.
    Wound,
    /// By parity, since its shell's windings disagree.
    Unwound,
}

pub struct Face {
    pub corners: [u32; 3],
    pub neighbours: [Option<u32>; 3],
    /// The index of its shell's first face.
    pub shell: u32,
    pub kind: Kind,
}

pub struct Shells {
    pub points: Vec<DVec3>,
    pub faces: Vec<Face>,
    pub rims: Vec<Vec<[DVec3; 2]>>,
}

#[derive(Clone, Copy)]
struct Edge {
    ends: [u32; 2],
    face: u32,
    side: u8,
}

impl Edge {
    fn key(&self) -> [u32; 2] {
        let [from, to] = self.ends;
        [from.min(to), from.max(to)]
    }
}

impl Shells {
    pub fn new(points: Vec<DVec3>, triangles: &[[u32; 3]], work: &Work) -> Self {
        let (faces, rims) = (distinct_faces(triangles), Vec::new());
        let mut shells = Self {
            points,
            faces,
            rims,
        };
        let mut sets = Sets::new(shells.faces.len());
        let (open, mut unwound) = shells.link(&mut sets);
        let open = shells.close_cracks(&open, &mut sets, &mut unwound, work);

        let mut members = vec![Vec::new(); shells.faces.len()];
        for (index, face) in (0..).zip(&mut shells.faces) {
            face.shell = sets.first(index);
            members[face.shell as usize].push(index);
        }
        let mut kinds = vec![Kind::Wound; members.len()];
        for face in unwound {
            kinds[sets.first(face) as usize] = Kind::Unwound;
        }
        let mut open_in = BTreeMap::<u32, Vec<Edge>>::new();
        for edge in open {
            open_in.entry(sets.first(edge.face)).or_default().push(edge);
        }
        for (shell, open) in open_in {
            if !shells.cap(shell, &members[shell as usize], &open) {
                kinds[shell as usize] = Kind::Sheet;
            }
        }
        for face in shells.faces.iter_mut().filter(|it| it.kind != Kind::Sheet) {
            face.kind = kinds[face.shell as usize];
        }
        shells
    }

    fn place<const N: usize>(&self, indices: [u32; N]) -> [DVec3; N] {
        indices.map(|index| self.points[index as usize])
    }

    /// Joins the faces at each edge. Returns the open edges, and faces at which windings disagree.
    fn link(&mut self, sets: &mut Sets) -> (Vec<Edge>, Vec<u32>) {
        let mut edges = Vec::with_capacity(3 * self.faces.len());
        for (face, Face { corners, .. }) in (0..).zip(&self.faces) {
            edges.extend((0..3).map(|side| Edge {
                ends: [side, (side + 1) % 3].map(|corner| corners[usize::from(corner)]),
                face,
                side,
            }));
        }
        edges.sort_unstable_by_key(|edge| (edge.key(), edge.face));
        let fans = || edges.chunk_by(|a, b| a.key() == b.key());
        for fan in fans() {
            fan.iter().for_each(|it| sets.join(fan[0].face, it.face));
            if let [a, b] = fan {
                self.faces[a.face as usize].neighbours[usize::from(a.side)] = Some(b.face);
                self.faces[b.face as usize].neighbours[usize::from(b.side)] = Some(a.face);
            }
        }

        // A two-sided face among others is a partition or a fin, and bounds nothing. If a whole
        // shell is two-sided, it is as good as one-sided.
        let mut has_one_sided = vec![false; self.faces.len()];
        for (index, face) in (0..).zip(&self.faces) {
            has_one_sided[sets.first(index) as usize] |= face.kind != Kind::Sheet;
        }
        for (index, face) in (0..).zip(&mut self.faces) {
            if !has_one_sided[sets.first(index) as usize] {
                face.kind = Kind::Wound;
            }
        }

        let (mut open, mut unwound) = (Vec::new(), Vec::new());
        for fan in fans() {
            let bounds = |edge: &&Edge| self.faces[edge.face as usize].kind != Kind::Sheet;
            let turn = |edge: &Edge| if edge.ends == edge.key() { 1 } else { -1 };
            let net: i64 = fan.iter().filter(bounds).map(turn).sum();
            if net % 2 != 0 {
                let is_surplus = |edge: &&Edge| turn(edge) == net.signum();
                open.extend(fan.iter().filter(bounds).find(is_surplus));
            }
            if net.abs() > 1 {
                unwound.push(fan[0].face);
            }
        }
        (open, unwound)
    }

    /// Joins the faces on both sides of each crack, and returns the edges that are still open.
    fn close_cracks(
        &self,
        open: &[Edge],
        sets: &mut Sets,
        unwound: &mut Vec<u32>,
        work: &Work,
    ) -> Vec<Edge> {
        /// The cosine of the widest angle between the two sides of a crack.
        const PARALLEL: f64 = 0.98;

        let boxed = |edge: &Edge| bounds(&self.place(edge.ends)).grown(CRACK as f32);
        let tree = Bvh::new((0..).zip(open.iter().map(boxed)).collect());
        let is_open = |edge: &Edge| {
            if work.is_spent() {
                return true;
            }
            let [from, to] = self.place(edge.ends);
            let (middle, along) = (from.midpoint(to), (to - from).normalize_or_zero());
            let (spot, mut is_open) = (bounds(&[middle]), true);
            let passes = |bounds: &_| {
                work.spend(1);
                spot.overlaps(bounds)
            };
            tree.each(passes, |other| {
                work.spend(PER_TRIANGLE);
                let other = open[other as usize];
                let [from, to] = self.place(other.ends);
                let (gap, span) = (nearest_on_segment(middle, from, to) - middle, to - from);
                // An edge that only carries on where this one ends is not beside it.
                if other.face != edge.face
                    && gap.length() < CRACK
                    && (middle - from).dot(span) >= 0.0
                    && (middle - to).dot(span) <= 0.0
                    && along.dot(span).abs() > PARALLEL * span.length()
                {
                    sets.join(edge.face, other.face);
                    unwound.push(edge.face);
                    is_open = false;
                }
            });
            is_open
        };
        open.iter().copied().filter(is_open).collect()
    }

    /// The cosine of the bend from an edge's face to the triangle from that edge to `apex`.
    fn straightness(&self, edge: &Edge, apex: DVec3) -> f64 {
        let [from, to] = self.place(edge.ends);
        let face = area(&self.place(self.faces[edge.face as usize].corners));
        let cap = area(&[to, from, apex]);
        face.normalize_or_zero().dot(cap.normalize_or_zero())
    }

    /// The point from which a hole's cap fans out. A small cap follows the faces around it.
    fn apex(&self, hole: &[Edge]) -> DVec3 {
        let rim = Vec::from_iter(hole.iter().flat_map(|edge| self.place(edge.ends)));
        if hole.len() > FEW_EDGES {
            return mean(&rim);
        }
        let straightness = |apex| hole.iter().map(|it| self.straightness(it, apex)).sum();
        farthest(&rim, straightness).0
    }

    /// Caps a shell's holes if that makes it a solid. Otherwise it notes them as rims.
    fn cap(&mut self, shell: u32, members: &[u32], open: &[Edge]) -> bool {
        let placed = |&face: &u32| self.place(self.faces[face as usize].corners);
        let mut triangles = Vec::from_iter(members.iter().map(placed));
        let areas = Vec::from_iter(triangles.iter().map(|it| area(it).length()));
        let whole: f64 = areas.iter().sum();

        let (holes, stray) = holes(open);
        let rim = |hole: &Vec<Edge>| Vec::from_iter(hole.iter().map(|it| self.place(it.ends)));
        let rims = Vec::from_iter(holes.iter().map(rim));
        // Edges that make no loop have no area to go by. They count as the rim of a square.
        let lengths = stray
            .iter()
            .map(|it| self.place(it.ends))
            .map(|[a, b]| a.distance(b));
        let mut needed = CRACK.max(lengths.sum::<f64>() / 4.0 / MISSING_FACES);
        for (hole, rim) in holes.iter().zip(&rims) {
            let apex = self.apex(hole);
            let fan = rim.iter().map(|&[from, to]| [to, from, apex]);
            let covered: f64 = fan.clone().map(|it| area(&it).length()).sum();
            let perimeter: f64 = rim.iter().map(|&[from, to]| from.distance(to)).sum();
            triangles.extend(fan);
            let is_few = hole.len() <= FEW_EDGES;
            let runs_on = |edge| self.straightness(edge, apex) > STRAIGHT;
            let is_gap = hole.len() == 3 || hole.iter().any(runs_on);
            if !(is_few && is_gap && covered < GAP_AREA * whole) {
                let limit = if is_few { MISSING_FACES } else { OPENING };
                needed = needed.max(4.0 * covered / perimeter / limit);
            }
        }
        if members.len() < 3 || thickness(&triangles, &areas) <= needed {
            self.rims.extend(rims);
            return false;
        }
        for hole in &holes {
            let apex = self.points.len() as u32;
            self.points.push(self.apex(hole));
            self.faces.extend(hole.iter().map(|edge| Face {
                corners: [edge.ends[1], edge.ends[0], apex],
                neighbours: [None; 3],
                shell,
                kind: Kind::Wound,
            }));
        }
        true
    }
}

/// Each face once. One that is there in both windings is marked as a sheet.
fn distinct_faces(triangles: &[[u32; 3]]) -> Vec<Face> {
    let has_three = |&&[a, b, c]: &&[u32; 3]| a != b && b != c && c != a;
    let sorted = triangles.iter().filter(has_three).map(|&[a, b, c]| {
        let mut corners = [a, b, c];
        corners.sort_unstable();
        (corners, (a > b) ^ (b > c) ^ (a > c))
    });
    let mut sorted = Vec::from_iter(sorted);
    sorted.sort_unstable();
    sorted.dedup();
    let face = |copies: &[([u32; 3], bool)]| {
        let ([a, b, c], is_reversed) = copies[0];
        Face {
            corners: if is_reversed { [a, c, b] } else { [a, b, c] },
            neighbours: [None; 3],
            shell: 0,
            kind: [Kind::Wound, Kind::Sheet][copies.len() - 1],
        }
    };
    sorted.chunk_by(|a, b| a.0 == b.0).map(face).collect()
}

/// Follows open edges into loops that pass no vertex twice. Also returns the edges left over.
fn holes(open: &[Edge]) -> (Vec<Vec<Edge>>, Vec<Edge>) {
    let from_both_ends = |(index, edge): (usize, &Edge)| edge.ends.map(|end| (end, index));
    let mut unused = BTreeSet::from_iter(open.iter().enumerate().flat_map(from_both_ends));
    let (mut holes, mut stray) = (Vec::new(), Vec::new());
    while let Some(&(mut at, _)) = unused.first() {
        // Each step's edge and the vertex that it left, and the step that left each vertex.
        let (mut path, mut steps) = (Vec::new(), BTreeMap::new());
        loop {
            if let Some(&(_, index)) = unused.range((at, 0)..=(at, usize::MAX)).next() {
                let edge = open[index];
                for end in edge.ends {
                    unused.remove(&(end, index));
                }
                steps.insert(at, path.len());
                path.push((edge, at));
                at = edge.ends[usize::from(edge.ends[0] == at)];
                if let Some(&start) = steps.get(&at) {
                    let hole = path.drain(start..).map(|(edge, from)| {
                        steps.remove(&from);
                        edge
                    });
                    holes.push(hole.collect());
                }
            } else if let Some((edge, from)) = path.pop() {
                steps.remove(&from);
                stray.push(edge);
                at = from;
            } else {
                break;
            }
        }
    }
    (holes, stray)
}

/// The median distance from a closed shell's faces to its far side. `areas` are those of the first
/// few triangles, from which it is measured.
fn thickness(triangles: &[[DVec3; 3]], areas: &[f64]) -> f64 {
    let sound = |index: usize| {
        // Off centre, so that the line misses the edges of a symmetric mesh.
        let [a, b, c] = triangles[index];
        let origin = 0.29 * a + 0.34 * b + 0.37 * c;
        let normal = area(&triangles[index]).normalize_or_zero();
        let hits = triangles
            .iter()
            .filter_map(|it| crossing(origin, normal, it));
        let (ahead, behind): (Vec<f64>, _) =
            (hits.filter(|hit| hit.abs() > 0.1 * CRACK)).partition(|&distance| distance > 0.0);
        let inside = if ahead.len() % 2 == 1 { ahead } else { behind };
        inside.into_iter().map(f64::abs).reduce(f64::min)
    };
    let drawn = draw(areas, SOUNDINGS).into_iter();
    let mut soundings = Vec::from_iter(drawn.map(|index| sound(index).unwrap_or(0.0)));
    soundings.sort_by_key(|&it| rank(it));
    soundings.get(soundings.len() / 2).copied().unwrap_or(0.0)
}

/// Disjoint sets, each known by its first member.
struct Sets(Vec<u32>);

impl Sets {
    fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    fn first(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let above = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = above;
            member = above;
        }
        member
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.first(a), self.first(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
