//! Checks and spawns a file's ropes.

use bevy::prelude::*;

use super::body::{Bodies, BodyColor, MAX_BODIES, color, too_many};
use super::fault::{
    Checked, Fault, direction, each, exact_point, inside, number, optional, vector, within,
};
use super::format;
use super::insert::insert_some;
use super::joint::scaled_point;
use super::space::{Space, base_near};
use crate::gameplay::rope::{Knot, LENGTH, MASS, Posture, SEGMENTS, WINCH_LENGTH, WINCH_SPEED};
use crate::hierarchy::Placement;
use crate::math::{DVec3, Rot, WorldPose};
use crate::{Friction, Rope, RopeEnd, RopeWinch, validation};

/// A checked rope.
#[derive(Clone, Debug)]
pub struct SceneRope {
    /// Where its root is in the scene. Its ends and its posture are relative to this.
    base: DVec3,
    rope: Rope,
    /// For an end that is tied to a body, that body's index and the point in its frame.
    ties: [Option<(usize, Vec3)>; 2],
    posture: Option<Posture>,
    name: Option<Name>,
    winch: Option<RopeWinch>,
    color: Option<BodyColor>,
}

pub fn check_all(entries: &[format::Rope], bodies: &Bodies) -> Checked<Vec<SceneRope>> {
    let mut body_count = bodies.list.len();
    each("ropes", entries, |entry| {
        let checked = SceneRope::check(entry, bodies)?;
        body_count += checked.segment_count();
        if body_count > MAX_BODIES {
            return Err(Fault::of("segments", too_many()));
        }
        Ok(checked)
    })
}

impl SceneRope {
    pub fn check(entry: &format::Rope, bodies: &Bodies) -> Checked<Self> {
        let tie = |field, name: &Option<String>, anchor| {
            let index = optional(field, name.as_deref(), |it, name| bodies.find(it, name))?;
            Ok(index.map(|index| (index, bodies.list[index].pose.to_local_point(anchor))))
        };
        if entry.loose == Some(true) && entry.b.is_some() {
            return Err(Fault::of("loose", "give `b` or `loose`, not both"));
        }
        let base = base_near(exact_point("anchor_a", entry.anchor_a)?);
        let rope = rope(entry, base)?;
        Ok(Self {
            base,
            rope,
            posture: inside("posture", entry.posture.as_ref(), |it| {
                posture(it, &rope, base)
            })?,
            ties: [
                tie("a", &entry.a, entry.anchor_a)?,
                tie("b", &entry.b, entry.anchor_b)?,
            ],
            name: entry.name.clone().map(Name::new),
            winch: inside("winch", entry.winch, |winch| {
                Ok(RopeWinch::new(
                    number(WINCH_LENGTH)("length", winch.length)?,
                    number(WINCH_SPEED)("speed", winch.speed)?,
                ))
            })?,
            color: optional("color", entry.color.as_deref(), color)?,
        })
    }

    pub fn segment_count(&self) -> usize {
        self.rope.segments as usize
    }

    /// The rope for a scaled scene, given its bodies' rotations in the file. The slack scales in proportion.
    pub fn scaled(&self, scale: Placement, rotation_of: impl Fn(usize) -> Rot) -> Self {
        let mut new = self.clone();
        let span = match (self.rope.start, self.rope.end) {
            (RopeEnd::Point(start), RopeEnd::Point(end)) => end - start,
            _ => Vec3::ZERO,
        };
        let factor = (scale.stretch * span.normalize_or(Vec3::Y)).length();
        new.rope.length *= factor;
        new.rope.radius = self.rope.radius.map(|radius| radius * factor);

        for (index, anchor) in new.ties.iter_mut().flatten() {
            *anchor = scaled_point(scale, rotation_of(*index), *anchor);
        }
        if let Some(posture) = &mut new.posture {
            posture.lead *= factor;
        }
        if let Some(winch) = &mut new.winch {
            winch.length *= factor;
        }
        new
    }

    /// Spawns the rope and returns its root. `bodies` are the entities of the scene's bodies.
    pub fn spawn(&self, world: &mut World, space: &Space, bodies: &[Entity]) -> Entity {
        let mut root =
            world.spawn(space.child(WorldPose::new(self.base, Rot::IDENTITY), Vec3::ONE));
        insert_some(&mut root, self.name.clone());
        insert_some(&mut root, self.winch);
        insert_some(&mut root, self.color);
        let root = root.id();
        let mut rope = self.rope;
        for (end, tie) in [&mut rope.start, &mut rope.end].into_iter().zip(self.ties) {
            *end = tie.map_or(*end, |(index, anchor)| RopeEnd::Body(bodies[index], anchor));
        }
        rope.spawn_under(world, root, self.posture.as_ref());
        root
    }
}

fn rope(entry: &format::Rope, base: DVec3) -> Checked<Rope> {
    let start = (entry.anchor_a - base).as_vec3();
    let end = (exact_point("anchor_b", entry.anchor_b)? - base).as_vec3();
    let posture = entry.posture.as_ref();
    let least = posture.map_or(start.distance(end), format::Posture::length);
    let length = number(LENGTH)("length", entry.length.unwrap_or(least))?;
    let mut rope = Rope::new(start, end, length);
    rope.mass = optional("mass", entry.mass, number(MASS))?.unwrap_or(rope.mass);
    let between_points = posture.map(|it| it.points.len().saturating_sub(1) as u32);
    rope.segments = entry.segments.or(between_points).unwrap_or(rope.segments);
    number(SEGMENTS)("segments", rope.segments as f32)?;
    match posture {
        Some(_) if entry.sag.is_some() => {
            return Err(Fault::of("sag", "give `sag` or `posture`, not both"));
        }
        Some(posture) => {
            // At most two segments' length.
            let most = 2.0 * length / (rope.segments as f32 + 2.0);
            inside("posture", Some(posture.lead), |it| {
                within("lead", it, 0.0..=most)
            })?;
            rope = rope.after_lead(posture.lead);
            number(LENGTH)("length", rope.length)?;
        }
        None => rope
            .check_reach(least)
            .map_err(|problem| Fault::of("length", problem))?,
    }
    rope.radius = optional("radius", entry.radius, number(rope.radius_range()))?;
    let friction = optional("friction", entry.friction, number(validation::FRICTION))?;
    rope.friction = friction.map_or(rope.friction, Friction::new);
    rope.sag = optional("sag", entry.sag, direction)?;
    rope.loose = entry.loose.unwrap_or(false);
    Ok(rope)
}

impl format::Posture {
    fn length(&self) -> f32 {
        let links = self.points.windows(2).map(|ends| ends[0].distance(ends[1]));
        self.lead + links.sum::<f64>() as f32
    }
}

fn posture(given: &format::Posture, rope: &Rope, base: DVec3) -> Checked<Posture> {
    let (count, segment) = (given.points.len(), rope.segment_length());
    if count != rope.segments as usize + 1 {
        return Err(Fault::of(
            "points",
            "give one more point than there are `segments`",
        ));
    }
    let at_rest = vec![Vec3::ZERO; count];
    let velocities = given.velocities.as_ref().unwrap_or(&at_rest);
    if velocities.len() != count {
        return Err(Fault::of("velocities", "give one velocity for each point"));
    }
    let mut knots = Vec::<Knot>::with_capacity(count);
    for (&position, &velocity) in given.points.iter().zip(velocities) {
        let knot = Knot {
            position: (exact_point("points", position)? - base).as_vec3(),
            velocity: vector(validation::LINEAR_VELOCITY)("velocities", velocity)?,
        };
        if let Some(last) = knots.last() {
            let gap = last.position.distance(knot.position);
            if (gap - segment).abs() > 0.5 * segment {
                let cause = format!(
                    "{position} is {gap} m from the point before, but a segment is {segment} m long"
                );
                return Err(Fault::of("points", cause));
            }
            let spin = last.velocity.distance(velocity) / segment;
            number(validation::ANGULAR_VELOCITY)("velocities", spin)?;
        }
        knots.push(knot);
    }
    Ok(Posture {
        lead: given.lead,
        knots,
    })
}
