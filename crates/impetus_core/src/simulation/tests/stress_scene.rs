//! The random stress scene: seeded bodies and edits, in which everything happens at once.

use super::*;
use crate::common::Dice;

/// Random bodies in a room, and random edits of them.
pub struct StressScene {
    pub rig: Rig,
    dice: Dice,
    /// Half the room's size.
    room: Vec3,
}

impl StressScene {
    pub fn new(seed: u64, count: usize, room: Vec3) -> Self {
        let mut scene = Self {
            rig: Rig::sleepy(),
            dice: Dice(seed),
            room,
        };
        scene.rig.add(floor());
        for _ in 0..count {
            let body = scene.any_thing();
            scene.rig.add(body);
        }
        scene
    }

    fn any_pose(&mut self) -> Pose {
        Pose::new(
            (self.dice.vector(1.0) + Vec3::Y) * self.room,
            Rot::from_scaled_axis(self.dice.vector(3.0)),
        )
    }

    fn any_thing(&mut self) -> Thing {
        let mut body = shapes(self.dice.between(0.2, 0.6))[self.dice.below(6)].clone();
        body.pose = self.any_pose();
        match self.dice.below(40) {
            0..=2 => body.fixed(),
            3 => body.kinematic().spinning(self.dice.vector(2.0)),
            4 => body.moving(self.dice.vector(80.0)).bouncy(0.9),
            5..=9 => body.moving(self.dice.vector(4.0)).bouncy(0.6),
            _ => body,
        }
    }

    /// Any but the floor.
    fn any_body(&mut self) -> BodyId {
        BodyId(1 + self.dice.below(self.rig.bodies as usize - 1) as u32)
    }

    /// Makes one random change. It reads nothing but the state, so equal runs get equal changes.
    pub fn edit(&mut self) {
        let (id, pose, new) = (self.any_body(), self.any_pose(), self.any_thing());
        let commands = match self.dice.below(9) {
            0 => vec![Command::Teleport(id, pose.into())],
            1 => vec![Command::EditBody(id, new.def)],
            2 => vec![new.collider(id), Command::Weigh(id)],
            3 => vec![Command::Push(
                id,
                Push {
                    impulse: self.dice.vector(1.0),
                    torque: self.dice.vector(1.0),
                    ..Push::default()
                },
            )],
            4 => vec![Command::Sleep(id)],
            5 => Vec::from_iter(
                self.rig
                    .state()
                    .joints_of_body
                    .first(id)
                    .map(Command::RemoveJoint),
            ),
            6 => {
                let joints = self
                    .rig
                    .state()
                    .joints_of_body
                    .of(id)
                    .map(Command::RemoveJoint);
                let removal = [
                    Command::RemoveCollider(ColliderId(id.0)),
                    Command::RemoveBody(id),
                ];
                joints
                    .chain(removal)
                    .chain(new.commands(id, Rig::SITE))
                    .collect()
            }
            _ => return self.join_to_a_neighbour(id),
        };
        commands
            .into_iter()
            .for_each(|command| self.rig.apply(command));
    }

    fn join_to_a_neighbour(&mut self, id: BodyId) {
        let state = self.rig.state();
        let Some(bodies) = state
            .pairs_of_body(id)
            .next()
            .map(|pair| state.pairs[pair].bodies)
        else {
            return;
        };
        let turns = [
            limited(-0.3, 0.3),
            JointAxis::default(),
            JointAxis::default(),
        ];
        let kind = [
            JointKind::Distance(limited(0.0, 0.5)),
            JointKind::Spherical {
                swing_limit: Some(0.6),
                cone_friction: 0.0,
                turns,
            },
            JointKind::Revolute(JointAxis {
                motor: Some(MotorDef {
                    velocity: 1.0,
                    target: None,
                    max_force: 1.0,
                }),
                ..JointAxis::default()
            }),
            JointKind::Prismatic(limited(-0.5, 0.5)),
            JointKind::Fixed(None),
        ][self.dice.below(5)];
        self.rig.join(bodies, self.rig.position(id), Vec3::Y, kind);
    }
}

#[test]
fn the_state_stays_valid_through_any_edits() {
    for seed in 0..8 {
        let mut scene = StressScene::new(seed, 40, Vec3::new(3.0, 1.0, 3.0));
        for _ in 0..250 {
            scene.edit();
            scene.rig.state().validate().unwrap();
            scene.rig.step();
            scene.rig.state().validate().unwrap();
            assert_eq!(scene.rig.simulation.diverged_bodies(), []);
        }
    }
}
