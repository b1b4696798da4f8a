//! A scene to which one velocity is added, and that is seen by someone who moves with it.

use super::*;
use crate::common::box_triangles;

/// Steps a second, and the velocity that is added.
pub const COURSES: [(f32, Vec3); 6] = [
    (60.0, Vec3::new(2000.0, 0.0, 0.0)),
    (30.0, Vec3::new(4001.3, -5203.7, 4574.9)),
    (240.0, Vec3::new(-3000.7, 7400.1, 500.3)),
    (30.0, Vec3::new(0.0, 50.0, 0.0)),
    (240.0, Vec3::new(-30.1, -0.3, 40.2)),
    (60.0, Vec3::new(900.1, -1700.9, -555.5)),
];

pub const SHIP: BodyId = BodyId(0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ship {
    Slab,
    Tiles,
    Mesh,
    /// A dynamic slab, which a force holds up with all that is on it.
    Held,
}

pub const SHIPS: [Ship; 4] = [Ship::Slab, Ship::Tiles, Ship::Mesh, Ship::Held];

pub struct Voyage {
    pub rig: Rig,
    pub velocity: Vec3,
    steps: u32,
    is_held: bool,
    /// Summed over the steps.
    pub work: Work,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub pairs: usize,
    pub new_boxes: usize,
    pub new_manifolds: usize,
    pub sweeps: usize,
    pub solved_bodies: usize,
}

impl Voyage {
    pub fn new(rig: Rig, (rate, velocity): (f32, Vec3)) -> Self {
        Self {
            rig: rig.with(|settings| settings.time_step = rate.recip()),
            velocity,
            steps: 0,
            is_held: false,
            work: Work::default(),
        }
    }

    /// With a deck of 24 by 24 m, whose top is at zero.
    pub fn aboard(rig: Rig, ship: Ship, course: (f32, Vec3)) -> Self {
        let slab = block(24.0, 1.0, 24.0);
        let tile = |i: i32| {
            let place = Vec3::new((i / 6) as f32, 0.0, (i % 6) as f32) * 4.0;
            let place = place - Vec3::new(10.0, 0.0, 10.0);
            (place, glam::Quat::IDENTITY, block(4.0, 1.0, 4.0).shape)
        };
        let (vertices, triangles) = box_triangles(Vec3::new(24.0, 1.0, 24.0));
        let deck = match ship {
            Ship::Slab => slab.kinematic(),
            Ship::Tiles => thing(ColliderShape::Compound {
                parts: (0..36).map(tile).collect(),
            })
            .kinematic(),
            Ship::Mesh => thing(ColliderShape::TriangleMesh {
                vertices,
                triangles,
            })
            .kinematic(),
            Ship::Held => slab.weighing(1e6),
        };
        let mut voyage = Self::new(rig, course);
        voyage.is_held = ship == Ship::Held;
        voyage.add(deck.at(0.0, -0.5, 0.0));
        voyage
    }

    /// Where the observer is.
    pub fn site(&self) -> DVec3 {
        let step = f64::from(self.rig.state().settings.time_step);
        self.velocity.as_dvec3() * step * f64::from(self.steps)
    }

    pub fn add(&mut self, thing: Thing) -> BodyId {
        let velocity = thing.velocity + self.velocity;
        self.rig.add_near(self.site(), thing.moving(velocity))
    }

    /// So many stacks of crates, in rows of six.
    pub fn add_stacks(&mut self, count: usize, height: usize) -> Vec<BodyId> {
        let crates = (0..count * height).map(|i| {
            let (stack, level) = (i / height, (i % height) as f32);
            let [x, z] = [stack / 6, stack % 6].map(|it| it as f32 * 0.9 - 2.3);
            self.add(block(0.5, 0.5, 0.5).at(x + 0.01 * level, 0.25 + 0.5 * level, z))
        });
        crates.collect()
    }

    pub fn position(&self, id: BodyId) -> Vec3 {
        self.rig[id].pose().relative_to(self.site()).position
    }

    pub fn velocity_of(&self, id: BodyId) -> Vec3 {
        self.rig[id].velocity_relative_to(self.velocity.as_dvec3())
    }

    pub fn step(&mut self) {
        if self.is_held {
            let mass: f32 = (self.rig.simulation.bodies())
                .map(|id| self.rig[id].mass)
                .sum();
            let force = -mass * self.rig.state().settings.gravity;
            let push = Push {
                force,
                ..Push::default()
            };
            self.rig.apply(Command::Push(SHIP, push));
        }
        let manifolds = |state: &State| {
            let touching = state.touching_pairs.iter();
            Vec::from_iter(touching.map(|id| (id, state.contacts[id].found_at)))
        };
        let old = manifolds(self.rig.state());
        self.rig.step();
        self.steps += 1;
        let (simulation, work) = (&self.rig.simulation, &mut self.work);
        let is_new = |new: &&(PairId, Pose)| {
            let found = old.binary_search_by_key(&new.0, |it| it.0);
            !found.is_ok_and(|index| old[index] == **new)
        };
        work.new_manifolds += manifolds(&simulation.state).iter().filter(is_new).count();
        work.pairs += simulation.counts().pairs;
        work.new_boxes += simulation.scratch.broad_phase.changed.len();
        work.sweeps += simulation.scratch.narrow_phase.fast_pairs.len();
        work.sweeps += simulation.scratch.solver.outcomes.iter().count();
        work.solved_bodies += simulation.scratch.islands.bodies.len();
    }

    pub fn run(&mut self, seconds: f32) {
        let steps = (seconds / self.rig.state().settings.time_step).round();
        (0..steps as u32).for_each(|_| self.step());
        self.rig.state().validate().unwrap();
    }
}

/// Plays a scene at rest and on a course, and returns both.
pub fn at_rest_and_under_way(
    (rate, velocity): (f32, Vec3),
    play: impl Fn((f32, Vec3)) -> Voyage,
) -> [Voyage; 2] {
    [Vec3::ZERO, velocity].map(|velocity| play((rate, velocity)))
}

/// The greatest distance between the two places of any body.
pub fn difference([a, b]: &[Voyage; 2]) -> f32 {
    let ids = a.rig.simulation.bodies();
    let distances = ids.map(|id| a.position(id).distance(b.position(id)));
    distances.fold(0.0, f32::max)
}
