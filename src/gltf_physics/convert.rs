//! Checks the physics of one glTF scene, and builds all that its instances can share.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use gltf::Document;
use serde_json::Value;

use super::document::{List, other_physics};
use super::geometry::{Geometries, usable};
use super::joint::Joint;
use super::schema::{self, BODIES, Connection, Motion, Parsed, parse};
use super::surface::{self, Systems};
use crate::gltf_file::Tree;
use crate::validation::{self, Checked};
use crate::{Collider, ColliderShape, CollisionLayers, Friction, PhysicsProblem, Restitution};

/// The physics of a scene. Nodes are known by their indices in the file.
#[derive(Default)]
pub struct Blueprint {
    pub nodes: BTreeMap<usize, NodePhysics>,
    /// Errors and warnings, each with its node if it has one.
    pub problems: Vec<(Option<usize>, PhysicsProblem)>,
    pub has_meshes: bool,
}

#[derive(Default)]
pub struct NodePhysics {
    pub motion: Option<Motion>,
    pub collider: Option<Solid>,
    pub trigger: Option<(Collider, CollisionLayers)>,
    pub joint: Option<(Connection, Joint)>,
}

pub type Solid = (Collider, CollisionLayers, (Friction, Restitution));

impl Blueprint {
    /// What a file that cannot be read at all gives.
    pub fn refused(file: &str, cause: &str) -> Self {
        Self {
            problems: vec![(None, PhysicsProblem::Gltf(describe(file, cause)))],
            ..default()
        }
    }

    /// A part that is invalid is left out, and becomes one of the problems.
    pub fn new(file: &str, source: Source, scene: &gltf::Scene) -> Self {
        let Source {
            document,
            buffers,
            tree,
        } = source;
        let mut members = BTreeSet::new();
        for root in scene.nodes().map(|it| it.index()) {
            if tree.nodes[root].parent.is_some() || members.contains(&root) {
                return Self::refused(file, &format!("{} is in the scene twice", tree.label(root)));
            }
            members.extend(tree.below(root));
        }
        let filters = List::new(document, BODIES, "collisionFilters");
        let mut converter = Converter {
            file,
            source,
            geometries: Geometries::new(document, buffers, tree),
            filters,
            systems: Systems::new(filters),
            blueprint: Self {
                has_meshes: members.iter().any(|&it| tree.nodes[it].mesh.is_some()),
                ..default()
            },
            given: BTreeMap::new(),
            in_compounds: BTreeSet::new(),
            notes: Vec::new(),
        };
        for name in other_physics(document) {
            let cause = format!("{name} is not supported: export the file with {BODIES}");
            converter
                .blueprint
                .problems
                .extend(Self::refused(file, &cause).problems);
        }
        converter.convert(&members);
        converter.blueprint
    }
}

/// Control characters are replaced, since the cause may quote the file and is printed to a terminal.
fn describe(file: &str, cause: &str) -> String {
    format!("{file}: {cause}").replace(char::is_control, "\u{fffd}")
}

/// A whole file.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub document: &'a Document,
    pub buffers: &'a [Vec<u8>],
    pub tree: &'a Tree,
}

struct Converter<'a> {
    file: &'a str,
    source: Source<'a>,
    geometries: Geometries<'a>,
    filters: List<'a>,
    systems: Systems,
    blueprint: Blueprint,
    given: BTreeMap<usize, schema::Node>,
    /// The triggers that are parts of others.
    in_compounds: BTreeSet<usize>,
    /// Warnings about the part that is being converted.
    notes: Vec<String>,
}

impl Converter<'_> {
    fn convert(&mut self, members: &BTreeSet<usize>) {
        let Source { document, tree, .. } = self.source;
        for node in document.nodes().filter(|it| members.contains(&it.index())) {
            let (index, value) = (node.index(), node.extension_value(BODIES));
            // A scale of zero is the draft's way to switch a node off.
            let value = value.filter(|_| tree.placement(index, None).stretch != Mat3::ZERO);
            let given = self.part(index, BODIES, value, |it, value| {
                parse(value, &mut it.notes)
            });
            self.given.extend(given.map(|given| (index, given)));
        }
        // A compound trigger must come before its parts.
        let mut nodes = Vec::from_iter(self.given.clone());
        nodes.sort_by_cached_key(|&(node, _)| tree.lineage(node).count());
        for (node, given) in &nodes {
            let (node, trigger) = (*node, given.trigger.as_ref());
            let motion = self.part(node, "motion", given.motion.as_ref(), Self::motion);
            let collider = given.collider.as_ref();
            let collider = self.part(node, "collider", collider, |it, value| {
                it.collider(node, value)
            });
            let trigger = trigger.filter(|_| !self.in_compounds.contains(&node));
            let physics = NodePhysics {
                // Without its collider, the body would fall through the floor.
                motion: motion.filter(|_| collider.is_some() || given.collider.is_none()),
                collider,
                trigger: self.part(node, "trigger", trigger, |it, value| {
                    it.trigger(node, value)
                }),
                joint: None,
            };
            self.blueprint.nodes.insert(node, physics);
        }
        for (node, given) in nodes {
            let joint = self.part(node, "joint", given.joint.as_ref(), |it, value| {
                it.joint(node, value, members)
            });
            self.blueprint.nodes.entry(node).or_default().joint = joint.flatten();
        }
    }

    /// Converts one part of a node, and records its error or its warnings.
    fn part<T>(
        &mut self,
        node: usize,
        name: &str,
        value: Option<&Value>,
        convert: impl FnOnce(&mut Self, &Value) -> Parsed<T>,
    ) -> Option<T> {
        let converted = convert(self, value?);
        let label = self.source.tree.label(node);
        let text = |cause: &String| describe(self.file, &format!("{label}: {name}: {cause}"));
        let warnings = self
            .notes
            .drain(..)
            .map(|it| PhysicsProblem::GltfApproximated(text(&it)));
        let error = converted
            .as_ref()
            .err()
            .map(|it| PhysicsProblem::Gltf(text(it)));
        let problems = warnings.chain(error).map(|problem| (Some(node), problem));
        self.blueprint.problems.extend(problems);
        converted.ok()
    }

    fn motion(&mut self, value: &Value) -> Parsed<Motion> {
        let mut motion: Motion = parse(value, &mut self.notes)?;
        check_motion(&motion).map_err(|problem| problem.to_string())?;
        // Zero stands for infinity.
        if motion.mass == Some(0.0) && !motion.is_kinematic {
            motion.is_kinematic = motion.inertia_diagonal == Some(Vec3::ZERO);
            if !motion.is_kinematic && motion.linear_velocity != Vec3::ZERO {
                return Err("an infinite mass that has a linear velocity must be kinematic".into());
            }
        }
        Ok(motion)
    }

    fn collider(&mut self, node: usize, value: &Value) -> Parsed<Solid> {
        let given: schema::Collider = parse(value, &mut self.notes)?;
        let materials = List::new(self.source.document, BODIES, "physicsMaterials");
        let material = given.physics_material.map(|index| {
            materials.read(index, &mut self.notes, |it, _| {
                surface::material(&it).map_err(|problem| problem.to_string())
            })
        });
        Ok((
            self.geometries.get(given.geometry, node, &mut self.notes)?,
            self.layers(given.collision_filter)?,
            material.transpose()?.unwrap_or_default(),
        ))
    }

    fn layers(&mut self, filter: Option<usize>) -> Parsed<CollisionLayers> {
        let read = |index| {
            self.filters
                .read(index, &mut self.notes, |it, _| self.systems.layers(it))
        };
        Ok(filter.map(read).transpose()?.unwrap_or_default())
    }

    /// A compound trigger is one sensor, so that a body enters it once however many of its parts it touches.
    fn trigger(&mut self, root: usize, value: &Value) -> Parsed<(Collider, CollisionLayers)> {
        let tree = self.source.tree;
        let (mut pending, mut parts, mut layers) = (vec![(root, value.clone())], Vec::new(), None);
        while let Some((node, value)) = pending.pop() {
            let given: schema::Trigger = parse(&value, &mut self.notes)?;
            if given.collision_filter.is_some() {
                let own = self.layers(given.collision_filter)?;
                if *layers.get_or_insert(own) != own {
                    self.notes.push(format!(
                        "the filter of {} is ignored: a compound has only one",
                        tree.label(node)
                    ));
                }
            }
            let members = match (given.geometry, given.nodes) {
                (Some(geometry), None) => {
                    let collider = self.geometries.get(geometry, node, &mut self.notes)?;
                    if node == root {
                        return Ok((collider, layers.unwrap_or_default()));
                    }
                    parts.push(self.compound_part(&collider, node, root)?);
                    continue;
                }
                (None, Some(members)) => members,
                _ => return Err("it needs exactly one of `geometry` and `nodes`".into()),
            };
            for member in members {
                let is_below = tree
                    .lineage(tree.check(member)?)
                    .skip(1)
                    .any(|it| it == node);
                let trigger = self.given.get(&member).and_then(|it| it.trigger.clone());
                let Some(trigger) = trigger.filter(|_| is_below) else {
                    return Err(format!("{} is not a trigger below it", tree.label(member)));
                };
                if !self.in_compounds.insert(member) {
                    return Err(format!(
                        "{} is a part of a compound twice",
                        tree.label(member)
                    ));
                }
                pending.push((member, trigger));
            }
        }
        Ok((
            usable(Collider::compound(parts))?,
            layers.unwrap_or_default(),
        ))
    }

    fn compound_part(
        &mut self,
        part: &Collider,
        node: usize,
        root: usize,
    ) -> Parsed<(Vec3, Quat, ColliderShape)> {
        self.geometries.budget.spend(match part.shape() {
            ColliderShape::ConvexHull { points } => points.len(),
            ColliderShape::TriangleMesh { triangles, .. } => 3 * triangles.len(),
            _ => 1,
        })?;
        let place = self.source.tree.placement(node, Some(root));
        Ok((
            place.pose.position,
            place.pose.rotation.into(),
            part.shape().mapped(place.stretch),
        ))
    }

    /// `None` if the joint could have no effect.
    fn joint(
        &mut self,
        node: usize,
        value: &Value,
        members: &BTreeSet<usize>,
    ) -> Parsed<Option<(Connection, Joint)>> {
        let Source { document, tree, .. } = self.source;
        let given: Connection = parse(value, &mut self.notes)?;
        let other = tree.check(given.connected_node)?;
        if !members.contains(&other) {
            return Err(format!("{} is not in the scene", tree.label(other)));
        }
        let joints = List::new(document, BODIES, "physicsJoints");
        let joint = joints.read(given.joint, &mut self.notes, Joint::new)?;
        let moves = |node: &usize| {
            self.blueprint
                .nodes
                .get(node)
                .is_some_and(|it| it.motion.is_some())
        };
        if tree.lineage(node).find(moves) == tree.lineage(other).find(moves) {
            self.notes
                .push("it does nothing, since its two ends cannot move apart".into());
            return Ok(None);
        }
        Ok(Some((given, joint)))
    }
}

fn check_motion(motion: &Motion) -> Checked<()> {
    let mass = motion.mass.filter(|&mass| mass != 0.0);
    validation::MASS.check(mass.unwrap_or(1.0))?;
    validation::LINEAR_VELOCITY.check_each(motion.linear_velocity)?;
    validation::ANGULAR_VELOCITY.check_each(motion.angular_velocity)?;
    validation::GRAVITY_SCALE.check(motion.gravity_factor.unwrap_or(1.0))?;
    validation::POSITION.check_each(motion.center_of_mass.unwrap_or_default())?;
    let moment = validation::Quantity::new("a moment of inertia", 0.0, f32::MAX);
    moment.check_each(motion.inertia_diagonal.unwrap_or_default())?;
    let axes = motion.inertia_orientation.unwrap_or_default();
    validation::rotation("the inertia's orientation", axes).map(drop)
}
