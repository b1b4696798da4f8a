//! Tells each joint's range of motion from the figure's build, since bones' names and axes follow no standard.
//!
//! Limbs come in pairs, and the pair nearest to the root is the legs. The second joint of a limb is a hinge. It bends
//! further the way that it is bent already. If it is straight, a knee bends backwards and an elbow forwards. Forwards
//! is where an upright figure's feet point, or where a four-legged one's trunk does.

use bevy::prelude::*;

use super::super::range::Range;
use super::super::settings::BoneLimits;
use crate::{Pose, Rot};

/// Swing and twist each way, in degrees.
const TRUNK: [f32; 2] = [25.0, 20.0];
const END: [f32; 2] = [40.0, 30.0];
const HIP: [f32; 2] = [60.0, 30.0];
const SHOULDER: [f32; 2] = [95.0, 60.0];
/// How far a hinge bends from straight.
const FLEXION: f32 = 140f32.to_radians();
/// A limb that is bent by this much shows its hinge. A slighter bend counts only if nothing shows the way forwards.
const CLEAR_BEND: f32 = 25f32.to_radians();
const SLIGHT_BEND: f32 = 10f32.to_radians();

/// A part in the bind pose.
pub struct Link {
    pub parent: Option<usize>,
    pub pose: Pose,
    pub center: Vec3,
    pub volume: f32,
}

/// A joint in the bind pose, in the figure's axes.
pub struct Articulation {
    /// The hinge's axis, or the bone's direction.
    pub axis: Vec3,
    /// The middle of the cone.
    pub neutral: Vec3,
    pub range: Range,
}

pub struct Anatomy<'a> {
    links: &'a [Link],
    children: Vec<Vec<usize>>,
    /// Of each part and all below it.
    volumes: Vec<f32>,
    /// The first parts of the legs.
    legs: Option<[usize; 2]>,
    forward: Option<Vec3>,
    is_upright: bool,
}

impl<'a> Anatomy<'a> {
    pub fn new(links: &'a [Link]) -> Self {
        let mut anatomy = Self {
            links,
            children: vec![Vec::new(); links.len()],
            volumes: links.iter().map(|it| it.volume).collect(),
            legs: None,
            forward: None,
            is_upright: false,
        };
        for (index, link) in links.iter().enumerate().rev() {
            if let Some(parent) = link.parent {
                anatomy.children[parent].push(index);
                anatomy.volumes[parent] += anatomy.volumes[index];
            }
        }
        let pairs = (0..links.len()).filter_map(|it| Some([it, anatomy.twin(it)?]));
        anatomy.legs = pairs.min_by_key(|pair| anatomy.lineage(pair[0]).count());
        anatomy.face();
        anatomy
    }

    fn lineage(&self, part: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(part), |&it| self.links[it].parent)
    }

    fn origin(&self, part: usize) -> Vec3 {
        self.links[part].pose.position
    }

    fn only_child(&self, part: usize) -> Option<usize> {
        <[usize; 1]>::try_from(&self.children[part][..])
            .ok()
            .map(|[it]| it)
    }

    /// From a part's joint to the next, or else through its middle.
    fn span(&self, part: usize) -> Vec3 {
        let to_next = self
            .only_child(part)
            .map(|it| self.origin(it) - self.origin(part));
        to_next.unwrap_or(2.0 * (self.links[part].center - self.origin(part)))
    }

    fn direction(&self, part: usize) -> Vec3 {
        (self.span(part)).normalize_or(self.links[part].pose.rotation * Vec3::Y)
    }

    /// A sibling of the same length and bulk, as far from their parent.
    fn twin(&self, part: usize) -> Option<usize> {
        let parent = self.links[part].parent?;
        let reach = |it| self.span(it).length() + self.origin(it).distance(self.origin(parent));
        let is_near = |a: f32, b: f32, ratio: f32| a.max(b) <= ratio * a.min(b);
        self.children[parent].iter().copied().find(|&other| {
            other != part
                && is_near(reach(part), reach(other), 1.1)
                && is_near(self.volumes[part], self.volumes[other], 1.5)
        })
    }

    /// The first part of the limb that a part is in, and how many joints below the hip or the shoulder it is. That is
    /// -1 for a collar bone.
    fn place_in_limb(&self, part: usize) -> Option<(usize, isize)> {
        let paired = self
            .lineage(part)
            .zip(0..)
            .filter(|it| self.twin(it.0).is_some());
        let (first, depth) = paired.last()?;
        let is_collar = self.only_child(first).is_some_and(|next| {
            !self.children[next].is_empty()
                && self.span(first).length() < 0.7 * self.span(next).length()
        });
        Some((first, depth - isize::from(is_collar)))
    }

    fn face(&mut self) {
        let Some(legs @ [left, right]) = self.legs else {
            return;
        };
        let hips = self.origin(left).midpoint(self.origin(right));
        let (mut trunk, mut down, mut toes) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);
        for (part, link) in self.links.iter().enumerate() {
            let moment = (link.center - hips) * link.volume;
            match self.place_in_limb(part).filter(|it| legs.contains(&it.0)) {
                Some((_, 2)) => toes += self.direction(part),
                Some(_) => down += moment,
                None => trunk += moment,
            }
        }
        let [trunk, down] = [trunk, down].map(Vec3::normalize_or_zero);
        self.is_upright = trunk.dot(down) < -0.7;
        let ahead = if self.is_upright { 0.5 * toes } else { trunk };
        let across = (self.origin(left) - self.origin(right)).normalize_or_zero();
        let normal = across.cross(down).normalize_or_zero();
        let lean = ahead.dot(normal);
        self.forward = (lean.abs() > 0.25).then(|| normal * lean.signum());
    }

    pub fn articulation(&self, part: usize, limits: Option<BoneLimits>) -> Articulation {
        let direction = self.direction(part);
        let ball = |neutral: Vec3, [swing, twist]: [f32; 2]| Articulation {
            axis: direction,
            neutral,
            range: Range::ball(swing, twist),
        };
        let usual = |neutral, degrees: [f32; 2]| ball(neutral, degrees.map(f32::to_radians));
        let place = self.place_in_limb(part);
        let is_leg = place.is_some_and(|it| self.legs.is_some_and(|legs| legs.contains(&it.0)));
        let is_trunk =
            |&it: &usize| self.children[it].len() > 1 && self.lineage(it).any(|it| it == part);
        match (limits, place, self.forward.filter(|_| self.is_upright)) {
            (Some(BoneLimits::Ball { swing, twist }), ..) => ball(direction, [swing, twist]),
            (Some(BoneLimits::Hinge { axis, min, max }), ..) => {
                hinge(self.links[part].pose.rotation * axis.normalize(), min, max)
            }
            (_, Some((_, 0)), Some(forward)) if is_leg => {
                usual((direction + 0.7 * forward).normalize_or(direction), HIP)
            }
            (_, Some((first, 0)), Some(forward)) => {
                let other = self.twin(first).map_or(Vec3::ZERO, |it| self.origin(it));
                let outward = (self.origin(first) - other).normalize_or(direction);
                let neutral = direction + outward + forward;
                usual(neutral.normalize_or(direction), SHOULDER)
            }
            (_, Some((_, 0)), None) => usual(direction, HIP),
            (_, Some((_, 1)), _) => self.knee(part, is_leg).unwrap_or(usual(direction, HIP)),
            (_, Some((_, -1)), _) => usual(direction, TRUNK),
            _ if (part..self.links.len()).any(|it| is_trunk(&it)) => usual(direction, TRUNK),
            _ => usual(direction, END),
        }
    }

    /// A knee or an elbow, if its axis can be told.
    fn knee(&self, part: usize, is_leg: bool) -> Option<Articulation> {
        let [upper, lower] = [self.links[part].parent?, part].map(|it| self.direction(it));
        let bent = upper.cross(lower);
        let bend = libm::atan2f(bent.length(), upper.dot(lower));
        let way = self.forward.map(|it| if is_leg { -it } else { it });
        let axis = match way.map(|it| lower.cross(it)).filter(|it| it.length() > 0.5) {
            Some(axis) if bend < CLEAR_BEND => axis,
            _ => Some(bent).filter(|_| bend > SLIGHT_BEND)?,
        };
        let axis = axis.try_normalize()?;
        let bend = libm::atan2f(bent.dot(axis), upper.dot(lower));
        Some(hinge(axis, (-bend).min(0.0), (FLEXION - bend).max(0.0)))
    }
}

fn hinge(axis: Vec3, min: f32, max: f32) -> Articulation {
    Articulation {
        axis,
        neutral: axis,
        range: Range::hinge(min, max),
    }
}

impl Articulation {
    /// The joint's axes on two bodies that have these rotations in the bind pose.
    pub fn bases(&self, [parent, own]: [Rot; 2]) -> [Rot; 2] {
        let basis = Rot::from_arc(Vec3::X, self.axis);
        let lean = Rot::from_arc(self.axis, self.neutral);
        [parent.inverse() * lean * basis, own.inverse() * basis].map(Rot::normalize)
    }
}
