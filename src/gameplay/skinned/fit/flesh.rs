//! The skin in its bind pose, shared out among the bones by its weights.
//!
//! A skin's inverse bind matrix takes a vertex into its joint's own space. So two joints of one skin give the child's
//! bind pose in its parent, whatever space the mesh is in:
//!
//! ```text
//! local = inverse_bind(parent) · inverse_bind(child)⁻¹
//! ```

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::super::skeleton::Skeleton;
use super::super::skin::Skin;
use crate::validation::POSITION;
use crate::{Placement, Pose, Rot};

pub struct Flesh {
    /// Each bone's bind pose, in metres.
    pub bones: Vec<Pose>,
    vertices: Vec<Option<Vertex>>,
    triangles: Vec<[usize; 3]>,
}

#[derive(Clone, Copy)]
struct Vertex {
    position: Vec3,
    /// Bones and their weights.
    influences: [(usize, f32); 4],
}

impl Flesh {
    /// A bone whose bind pose no skin gives keeps its present one, from `locals`.
    pub fn new(
        skeleton: &Skeleton,
        character: Placement,
        mut locals: Vec<Placement>,
        skins: &[Skin],
    ) -> Self {
        let indices = EntityHashMap::from_iter(skeleton.entities.iter().copied().zip(0..));
        let joints_of = |skin: &Skin| -> Vec<Option<(usize, Mat4)>> {
            let joints = skin.joints.iter().zip(&skin.inverse_binds);
            Vec::from_iter(joints.map(|(it, &bind)| Some((*indices.get(it)?, bind))))
        };
        // Where skins disagree, the first has the last word.
        for skin in skins.iter().rev() {
            let mut binds = vec![None; locals.len()];
            for (bone, bind) in joints_of(skin).into_iter().flatten() {
                binds[bone] = Some(bind);
            }
            for (index, (bone, local)) in skeleton.bones.iter().zip(&mut locals).enumerate() {
                let pair = bone.parent.and_then(|it| binds[it]).zip(binds[index]);
                let pose = pair.and_then(|(parent, own)| bind_pose(parent, own, local.signs));
                local.pose = pose.unwrap_or(local.pose);
            }
        }
        let placements = skeleton.compose(character, &locals);
        let mut flesh = Self {
            bones: placements.iter().map(|it| it.pose).collect(),
            vertices: Vec::new(),
            triangles: Vec::new(),
        };
        for skin in skins {
            flesh.add(skin, &joints_of(skin), &placements);
        }
        flesh
    }

    fn add(&mut self, skin: &Skin, joints: &[Option<(usize, Mat4)>], placements: &[Placement]) {
        let vertex = |((&position, slots), weights): ((&Vec3, &[u16; 4]), &[f32; 4])| {
            let (mut influences, mut sum, mut total) = ([(0, 0.0); 4], Vec3::ZERO, 0.0);
            for (slot, &weight) in weights.iter().enumerate().filter(|(_, it)| **it > 0.0) {
                let (bone, bind) = (*joints.get(usize::from(slots[slot]))?)?;
                let local = Mat3::from_mat4(bind) * position + bind.w_axis.truncate();
                sum += placements[bone].point_to_world(local) * weight;
                (influences[slot], total) = ((bone, weight), total + weight);
            }
            Some(Vertex {
                position: POSITION.check_each(sum / total).ok()?,
                influences,
            })
        };
        let (mesh, first) = (&*skin.mesh, self.vertices.len());
        let vertices = mesh.positions.iter().zip(&mesh.joints).zip(&mesh.weights);
        self.vertices.extend(vertices.map(vertex));
        let triangles = (mesh.triangles.iter()).map(|it| it.map(|it| first + it as usize));
        let count = self.vertices.len();
        self.triangles
            .extend(triangles.filter(|it| it.iter().all(|&it| it < count)));
    }

    /// The points of each group of bones. A vertex goes to the group that weighs most on it. An edge between two
    /// groups gives both the point at which their weights are equal, so that coarse meshes leave no gaps.
    pub fn share_out(&self, groups: &[Option<usize>], count: usize) -> Vec<Vec<Vec3>> {
        let weight = |vertex: &Vertex, group: Option<usize>| -> f32 {
            let own = vertex.influences.iter().filter(|it| groups[it.0] == group);
            own.map(|it| it.1).sum()
        };
        let label = |vertex: &Vertex| {
            let candidates = vertex.influences.map(|it| groups[it.0]).into_iter();
            let heaviest =
                candidates.max_by(|&a, &b| weight(vertex, a).total_cmp(&weight(vertex, b)));
            (*vertex, heaviest.flatten())
        };
        let labelled = Vec::from_iter(self.vertices.iter().map(|it| it.as_ref().map(label)));
        let mut clouds = vec![Vec::new(); count];
        for (vertex, group) in labelled.iter().flatten() {
            group.inspect(|&it| clouds[it].push(vertex.position));
        }
        for edge in (self.triangles.iter()).flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
            if let [Some((from, own)), Some((to, other))] = edge.map(|it| labelled[it])
                && own != other
            {
                let [lead, lag] = [from, to].map(|it| weight(&it, own) - weight(&it, other));
                let share = if lead > lag { lead / (lead - lag) } else { 0.5 };
                let border = from.position + (to.position - from.position) * share;
                for group in [own, other].into_iter().flatten() {
                    clouds[group].push(border);
                }
            }
        }
        clouds
    }
}

/// A joint's pose in its parent, given the axes that its own scale mirrors. `None` if the matrices give none.
fn bind_pose(parent: Mat4, own: Mat4, signs: Vec3) -> Option<Pose> {
    let linear = Mat3::from_mat4(parent) * Mat3::from_mat4(own).inverse();
    let position = parent.w_axis.truncate() - linear * own.w_axis.truncate();
    let [x, y, z] = [0, 1, 2].map(|axis| (linear.col(axis) * signs[axis]).try_normalize());
    let axes = Some(Mat3::from_cols(x?, y?, z?)).filter(|it| it.determinant() > 0.5)?;
    let rotation = Rot::from(Quat::from_mat3(&axes)).try_normalize()?;
    Some(Pose::new(POSITION.check_each(position).ok()?, rotation))
}
