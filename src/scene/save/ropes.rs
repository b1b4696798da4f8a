//! Finds and writes the ropes that a file's rope entry can describe. Any other rope, such as one with a body hung on a
//! segment, is written as plain bodies and joints.

use std::collections::HashSet;

use bevy::prelude::*;

use super::names::Names;
use super::text::{Fields, Ron, color};
use crate::math::DVec3;
use crate::scene::body::Bodies;
use crate::scene::rope::SceneRope;
use crate::scene::{BodyColor, format};
use crate::simulation::{
    BodyDef, BodyId, BodyKind, Filter, JointDef, JointId, JointKind, Material, Simulation,
};
use crate::{PhysicsWorld, RopeWinch, SpawnedRope};

#[derive(Default)]
pub struct Ropes {
    /// Each entry, and the bodies that it is tied to. Their names are not filled in yet.
    entries: Vec<(format::Rope, [Option<BodyId>; 2])>,
    /// The bodies that the entries replace.
    pub bodies: HashSet<BodyId>,
    pub joints: HashSet<JointId>,
}

/// A rope's parts in the state that is shown, from its start on.
struct Strand {
    segments: Vec<BodyId>,
    /// The lead, and then the joint at the far end of each segment that has one.
    joints: Vec<JointId>,
}

struct Finder<'a> {
    world: &'a World,
    physics: &'a PhysicsWorld,
    simulation: &'a Simulation,
}

impl Ropes {
    pub fn of(world: &World, physics: &PhysicsWorld) -> Self {
        let mut ropes = Self::default();
        let Some(mut roots) = world.try_query::<(Entity, &SpawnedRope)>() else {
            return ropes;
        };
        let finder = Finder {
            world,
            physics,
            simulation: physics.shown(),
        };
        let mut roots = Vec::from_iter(roots.iter(world));
        roots.sort_by_key(|(_, rope)| physics.joint_id(rope.start_joint()));
        for (root, rope) in roots {
            let found = finder.strand(rope);
            let found = found.and_then(|strand| Some((finder.entry(root, rope, &strand)?, strand)));
            let Some((entry, strand)) = found else {
                continue;
            };
            let ties = finder.ends(&strand).map(|end| {
                let (body, _) = end?;
                let is_peg = finder.is_peg(body, root);
                ropes.bodies.extend(is_peg.then_some(body));
                (!is_peg).then_some(body)
            });
            ropes.entries.push((entry, ties));
            ropes.bodies.extend(strand.segments);
            ropes.joints.extend(strand.joints);
        }
        ropes
    }

    pub fn winches(&self) -> usize {
        self.entries.iter().flat_map(|(it, _)| it.winch).count()
    }

    pub fn spell(&self, names: &Names) -> Vec<Ron> {
        let named = |ties: &[Option<BodyId>; 2]| ties.map(|tie| names.get(tie?));
        let entries = self.entries.iter();
        entries.map(|(it, ties)| spell(it, named(ties))).collect()
    }
}

impl Finder<'_> {
    /// `None` if the rope is cut, or has a joint attached that is not its own.
    fn strand(&self, rope: &SpawnedRope) -> Option<Strand> {
        let segments = rope.segments().map(|it| self.physics.body_id(it));
        let segments = segments.collect::<Option<Vec<_>>>()?;
        let mut joints = vec![self.physics.joint_id(rope.start_joint())?];
        for (index, &segment) in segments.iter().enumerate() {
            let before = *joints.get(index)?;
            let all = || self.simulation.joints_of(segment);
            let after = all().find(|&it| it != before);
            let is_link = self.simulation.joint(before).bodies[1] == segment
                && after.is_none_or(|it| is_free_ball(self.simulation.joint(it), segment));
            (is_link && all().count() <= 2).then_some(())?;
            joints.extend(after);
        }
        let is_plain = |&id: &JointId| {
            let joint = self.simulation.joint(id);
            !joint.collide && joint.break_force.or(joint.break_torque).is_none()
        };
        joints
            .iter()
            .all(is_plain)
            .then_some(Strand { segments, joints })
    }

    /// For each end that is tied, the body and the anchor point in world space.
    fn ends(&self, strand: &Strand) -> [Option<(BodyId, DVec3)>; 2] {
        [(0, 0), (strand.segments.len(), 1)].map(|(index, side)| {
            let joint = self.simulation.joint(*strand.joints.get(index)?);
            let (body, anchor) = (joint.bodies[side], joint.frames[side].position);
            Some((body, self.simulation.state.body(body).pose() * anchor))
        })
    }

    /// Whether the rope made this body to stand for a fixed point, and nothing else uses it.
    fn is_peg(&self, body: BodyId, root: Entity) -> bool {
        let parent = (self.physics.body_entity(body)).and_then(|it| self.world.get(it));
        parent == Some(&ChildOf(root))
            && self.simulation.state.body(body).def.kind == BodyKind::Static
            && self.simulation.colliders_of(body).next().is_none()
            && self.simulation.joints_of(body).count() == 1
    }

    /// A segment's mass and friction. `None` if anything else about it has been customised.
    fn matter(&self, segment: BodyId) -> Option<[f32; 2]> {
        let def = self.simulation.state.body(segment).def;
        let mut colliders = self.simulation.colliders_of(segment);
        let capsule = colliders.next().filter(|_| colliders.next().is_none())?;
        let (
            BodyDef {
                mass,
                angular_damping,
                tag,
                ..
            },
            friction,
        ) = (def, capsule.material.friction);
        let is_plain =
            def == BodyDef {
                mass,
                angular_damping,
                tag,
                ..default()
            } && capsule.material
                == Material {
                    friction,
                    static_friction: friction,
                    ..default()
                }
                && capsule.filter == Filter::default()
                && capsule.hook.is_none();
        Some([mass?, friction]).filter(|_| is_plain)
    }

    /// The rope's entry, if it describes the rope completely and would load.
    fn entry(&self, root: Entity, rope: &SpawnedRope, strand: &Strand) -> Option<format::Rope> {
        let matter @ [mass, friction] = self.matter(strand.segments[0])?;
        let mut segments = strand.segments.iter();
        segments
            .all(|&it| self.matter(it) == Some(matter))
            .then_some(())?;
        let (count, posture) = (strand.segments.len() as f32, self.posture(rope, strand)?);
        let [start, end] = self.ends(strand).map(|end| Some(end?.1));
        let winch = self.world.get::<RopeWinch>(root);
        let entry = format::Rope {
            name: self.world.get::<Name>(root).map(String::from),
            a: None,
            b: None,
            anchor_a: start?,
            anchor_b: end.or(posture.points.last().copied())?,
            length: Some(posture.lead + count * rope.segment_length()),
            mass: Some(count * mass),
            segments: None,
            radius: Some(rope.radius()),
            friction: Some(friction),
            sag: None,
            loose: end.is_none().then_some(true),
            posture: Some(posture),
            winch: winch.map(|&RopeWinch { length, speed }| format::Winch { length, speed }),
            color: self.world.get::<BodyColor>(root).map(color),
        };
        SceneRope::check(&entry, &Bodies::default())
            .ok()
            .map(|_| entry)
    }

    fn posture(&self, rope: &SpawnedRope, strand: &Strand) -> Option<format::Posture> {
        let lead = match self.simulation.joint(strand.joints[0]).kind {
            JointKind::Distance(_) if self.physics.is_live() => rope.lead_length(),
            // In a past state, the length comes from the simulated joint's upper limit.
            JointKind::Distance(length) => length.limits?.1,
            _ => return None,
        };
        let knots = rope.points().skip(1).map(|(segment, local)| {
            let body = self.simulation.state.body(self.physics.body_id(segment)?);
            let point = body.pose() * local;
            let swing = body.angular_velocity.cross(body.frame.offset_to(point));
            Some((point, body.linear_velocity + swing))
        });
        let (points, velocities): (_, Vec<_>) = knots.collect::<Option<_>>()?;
        let moves = velocities.iter().any(|&it| it != Vec3::ZERO);
        Some(format::Posture {
            lead,
            points,
            velocities: moves.then_some(velocities),
        })
    }
}

fn is_free_ball(joint: &JointDef, first_body: BodyId) -> bool {
    let free = JointKind::Spherical {
        swing_limit: None,
        cone_friction: 0.0,
        turns: default(),
    };
    joint.bodies[0] == first_body
        && joint.kind == free
        && joint.compliance.is_rigid()
        && joint.damping == [0.0; 2]
}

fn spell(entry: &format::Rope, [a, b]: [Option<&str>; 2]) -> Ron {
    let winch = entry.winch.map(|it| {
        Fields::default()
            .add("length", it.length)
            .add("speed", it.speed)
            .end()
    });
    let posture = entry.posture.as_ref().map(|it| {
        Fields::default()
            .add("lead", it.lead)
            .add("points", &it.points)
            .optional("velocities", it.velocities.as_ref())
            .end()
    });
    let usual_friction = Material::default().friction;
    Fields::default()
        .optional("name", entry.name.as_deref())
        .optional("a", a)
        .add("anchor_a", entry.anchor_a)
        .optional("b", b)
        .add("anchor_b", entry.anchor_b)
        .optional("length", entry.length)
        .optional("mass", entry.mass)
        .optional("radius", entry.radius)
        .optional(
            "friction",
            entry.friction.filter(|&it| it != usual_friction),
        )
        .optional("loose", entry.loose)
        .optional("winch", winch)
        .optional("color", entry.color.as_deref())
        .optional("posture", posture)
        .end()
}
