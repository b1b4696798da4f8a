//! Chooses the bones that get bodies. The rest are merged into their parents:
//!
//! - small ends, such as fingers, toes and the face;
//! - twist bones, which lie along another bone;
//! - bones that carry no skin;
//! - short links, such as a collar bone, the neck and every other vertebra.
//!
//! Lengths are shares of the figure's size, so the choice is the same at any scale.

use bevy::prelude::*;

use super::super::layout::Bone;
use super::super::settings::BoneRole;
use super::bulk::Bulk;
use super::flesh::Flesh;

/// An end that is shorter is merged: a hand is a ninth of a person's height, and a finger a twentieth.
const SHORTEST_END: f32 = 0.09;
/// So is one of up to twice that length, if it has less than this share of the volume.
const THIN_END: f32 = 0.003;
/// An end with this share of the volume is kept, however short.
const BULKY_END: f32 = 0.02;
/// An end is inside its parent if their centres are nearer than this share of the parent's length.
const SUNKEN: f32 = 0.4;
/// A bone whose skin spans less carries none to speak of.
const LEAST_SKIN: f32 = 0.02;
/// A shorter bone is a link. One that leaves a fork, as a collar bone does, may be a little longer.
const LONGEST_LINK: f32 = 0.08;
const LONGEST_LINK_AT_FORK: f32 = 0.11;
/// Beyond this many bodies, the smallest are merged.
const MAX_PARTS: usize = 32;

pub struct Segments {
    /// Each part's bone, and the part that it hangs from. Parents come first.
    pub parts: Vec<(usize, Option<usize>)>,
    /// The part that each bone belongs to.
    pub owners: Vec<Option<usize>>,
    pub size: f32,
}

struct Choice<'a> {
    bones: &'a [Bone],
    roles: &'a [Option<BoneRole>],
    origins: Vec<Vec3>,
    /// Each bone's own skin, and that of it and all below it.
    own: Vec<Bulk>,
    below: Vec<Bulk>,
    size: f32,
    volume: f32,
    kept: Vec<bool>,
}

/// `None` if no bone can have a body. A bone below one that is left out must have that role too.
pub fn choose(bones: &[Bone], roles: &[Option<BoneRole>], flesh: &Flesh) -> Option<Segments> {
    let is_in = |bone: &usize| roles[*bone] != Some(BoneRole::LeftOut);
    let groups = Vec::from_iter((0..bones.len()).map(|it| Some(it).filter(is_in)));
    let clouds = flesh.share_out(&groups, bones.len());
    let own = Vec::from_iter(clouds.iter().map(|it| Bulk::of(it)));
    let (mut below, mut whole) = (own.clone(), Bulk::default());
    for (index, bone) in bones.iter().enumerate().rev() {
        let bulk = below[index].clone();
        bone.parent
            .map_or(&mut whole, |it| &mut below[it])
            .add(&bulk);
    }
    let size = Some(whole.diameter()).filter(|it| it.is_normal())?;
    let mut choice = Choice {
        bones,
        roles,
        origins: flesh.bones.iter().map(|it| it.position).collect(),
        own,
        below,
        size,
        volume: whole.volume.max(f32::MIN_POSITIVE),
        kept: vec![false; bones.len()],
    };
    choice.keep_those_with_skin();
    choice.merge_links();
    choice.merge_smallest();
    let parts = choice.join()?;
    let part_of = |bone| parts.iter().position(|it| it.0 == bone);
    let owner = |bone: Option<usize>| choice.lineage(bone?).find_map(part_of);
    Some(Segments {
        owners: groups.into_iter().map(owner).collect(),
        parts,
        size,
    })
}

impl Choice<'_> {
    fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&it| self.bones[it].parent)
    }

    fn kept_bones(&self) -> impl Iterator<Item = usize> {
        (0..self.bones.len()).filter(|&it| self.kept[it])
    }

    fn kept_parent(&self, bone: usize) -> Option<usize> {
        self.lineage(bone).skip(1).find(|&it| self.kept[it])
    }

    /// The bone's children that are more than small ends.
    fn limbs(&self, bone: usize) -> impl Iterator<Item = usize> {
        (bone..self.bones.len())
            .filter(move |&it| self.bones[it].parent == Some(bone) && !self.is_small(it))
    }

    fn is_small(&self, bone: usize) -> bool {
        let length = self.below[bone].diameter() / (SHORTEST_END * self.size);
        let share = self.below[bone].volume / self.volume;
        share < BULKY_END && (length < 1.0 || (length < 2.0 && share < THIN_END))
    }

    /// One in a chain can be told only by its name. One beside the chain has its skin between its parent's ends.
    fn is_twist(&self, bone: usize) -> bool {
        let Bone { name, parent } = &self.bones[bone];
        let (Some(parent), Some(center)) = (*parent, self.below[bone].center()) else {
            return false;
        };
        let lies_along = |sibling: usize| {
            let [along, to] = [self.origins[sibling], center].map(|it| it - self.origins[parent]);
            let share = to.dot(along) / along.length_squared();
            (0.0..1.0).contains(&share) && to.distance(along * share) < 0.25 * along.length()
        };
        let words = ["twist", "Twist", "_roll", "Roll"];
        words.iter().any(|word| name.contains(word))
            || (self.limbs(bone).next().is_none()
                && self.limbs(parent).any(|it| it != bone && lies_along(it)))
    }

    /// An end that does not stick out of its parent, such as a jaw.
    fn is_sunken(&self, bone: usize) -> bool {
        let parent = self.bones[bone].parent.map(|it| &self.own[it]);
        let centers = parent.and_then(Bulk::center).zip(self.below[bone].center());
        let reach = SUNKEN * parent.map_or(0.0, Bulk::diameter);
        self.limbs(bone).next().is_none() && centers.is_some_and(|(a, b)| a.distance(b) < reach)
    }

    fn keep_those_with_skin(&mut self) {
        let mut merged = self.own.clone();
        for bone in (0..self.bones.len()).rev() {
            let has_skin = merged[bone].diameter() >= LEAST_SKIN * self.size;
            self.kept[bone] = match self.roles[bone] {
                Some(role) => role == BoneRole::Body,
                None => {
                    has_skin
                        && !(self.is_small(bone) || self.is_twist(bone) || self.is_sunken(bone))
                }
            };
            if let Some(parent) = self.bones[bone].parent.filter(|_| !self.kept[bone]) {
                let bulk = merged[bone].clone();
                merged[parent].add(&bulk);
            }
        }
        // A root on the ground has only stray vertices and props, and the hips must not hang from it.
        for bone in 0..self.bones.len() {
            if self.roles[bone].is_none()
                && self.kept_parent(bone).is_none()
                && self.own[bone].volume < THIN_END * self.volume
                && self.limbs(bone).any(|it| self.below[it].volume > 0.0)
            {
                self.kept[bone] = false;
            }
        }
        self.own = merged;
    }

    fn merge_links(&mut self) {
        let mut children = vec![Vec::new(); self.bones.len()];
        let links = Vec::from_iter(self.kept_bones().map(|it| (it, self.kept_parent(it))));
        for &(bone, parent) in &links {
            parent.inspect(|&it| children[it].push(bone));
        }
        for (bone, parent) in links {
            let distance = |a: usize, b: usize| self.origins[a].distance(self.origins[b]);
            let length = |bone: usize| {
                let ends = children[bone].iter().map(|&it| distance(bone, it));
                ends.reduce(f32::max).unwrap_or(self.below[bone].diameter()) / self.size
            };
            let (Some(parent), Some(owner)) = (parent, self.kept_parent(bone)) else {
                continue;
            };
            let is_link = match children[bone][..] {
                [] => false,
                [next] if children[parent].len() > 1 => {
                    length(bone) < (0.75 * length(next)).clamp(LONGEST_LINK, LONGEST_LINK_AT_FORK)
                }
                _ => length(bone).max(distance(bone, owner) / self.size) < LONGEST_LINK,
            };
            self.kept[bone] = !is_link || self.roles[bone].is_some();
        }
    }

    fn merge_smallest(&mut self) {
        for _ in MAX_PARTS..self.kept_bones().count() {
            let free = self.kept_bones().filter(|&it| self.roles[it].is_none());
            let smallest = (free.filter_map(|it| Some((it, self.kept_parent(it)?))))
                .min_by(|a, b| self.own[a.0].volume.total_cmp(&self.own[b.0].volume));
            if let Some((bone, parent)) = smallest {
                let bulk = self.own[bone].clone();
                self.own[parent].add(&bulk);
                self.kept[bone] = false;
            }
        }
    }

    /// Makes one tree of the kept bones. A rig may have several, as when its feet are children of its root for inverse
    /// kinematics. The bulkiest comes first, and each other hangs from the nearest skin.
    fn join(&self) -> Option<Vec<(usize, Option<usize>)>> {
        let mut tops =
            Vec::from_iter((self.kept_bones()).filter(|&it| self.kept_parent(it).is_none()));
        tops.sort_by(|&a, &b| self.below[b].volume.total_cmp(&self.below[a].volume));
        let (mut parts, mut next) = (
            Vec::<(usize, Option<usize>)>::new(),
            Some((*tops.first()?, None)),
        );
        while let Some((top, holder)) = next {
            tops.retain(|&it| it != top);
            for bone in (self.kept_bones()).filter(|&it| self.lineage(it).any(|it| it == top)) {
                let parent = self.kept_parent(bone);
                let parent = parts.iter().position(|it| Some(it.0) == parent);
                parts.push((bone, parent.or(holder)));
            }
            let gap = |&(top, part): &(usize, usize)| {
                let skin = self.own[parts[part].0].extremes.iter();
                skin.fold(f32::MAX, |least, it| {
                    least.min(it.distance(self.origins[top]))
                })
            };
            let pairs = (tops.iter()).flat_map(|&top| (0..parts.len()).map(move |it| (top, it)));
            let nearest = pairs.min_by(|a, b| gap(a).total_cmp(&gap(b)));
            next = nearest.map(|(top, part)| (top, Some(part)));
        }
        Some(parts)
    }
}
