//! Looking ahead, by stepping a copy of the state.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use crate::error::PhysicsError;
use crate::math::DVec3;
use crate::simulation::{Command, Motion, Simulation};
use crate::sync::check_load;
use crate::world::{BodyEdit, PhysicsWorld};

/// Where the bodies will be: the result of [`PhysicsWorld::predict`].
#[derive(Clone, Debug)]
pub struct Prediction {
    /// Every body before the first step.
    start: EntityHashMap<Motion>,
    /// The bodies that each step moved.
    steps: Vec<Vec<Motion>>,
    origin: DVec3,
    hash: u64,
}

/// What a body's components will hold after a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PredictedMotion {
    /// Its [`Position`](crate::Position).
    pub position: Vec3,
    /// Its [`ExactPosition`](crate::ExactPosition).
    pub exact_position: DVec3,
    /// Its [`Rotation`](crate::Rotation).
    pub rotation: Quat,
    /// Its [`LinearVelocity`](crate::LinearVelocity).
    pub linear_velocity: Vec3,
    /// Its [`AngularVelocity`](crate::AngularVelocity).
    pub angular_velocity: Vec3,
}

impl Prediction {
    /// A body's motion at the start, and then after each step. It is empty if the entity is not a body.
    pub fn path(&self, body: Entity) -> impl Iterator<Item = PredictedMotion> {
        self.start.get(&body).into_iter().flat_map(|&start| {
            let later = self.steps.iter().scan(start, |last, moved| {
                *last = *Motion::find(moved, last.id).unwrap_or(last);
                Some(*last)
            });
            std::iter::once(start)
                .chain(later)
                .map(|it| PredictedMotion::of(it, self.origin))
        })
    }

    /// What [`PhysicsWorld::hash`] will be after the last step.
    pub fn hash(&self) -> u64 {
        self.hash
    }
}

impl PredictedMotion {
    fn of(motion: Motion, origin: DVec3) -> Self {
        Self {
            position: (motion.pose.position - origin).as_vec3(),
            exact_position: motion.pose.position,
            rotation: motion.pose.rotation.into(),
            linear_velocity: motion.linear_velocity,
            angular_velocity: motion.angular_velocity,
        }
    }
}

impl PhysicsWorld {
    /// Copies the world, applies the `what_if` edits to the copy in order, and steps it. The live world is not
    /// changed, and no events are sent.
    ///
    /// If the game makes those edits and no others, the prediction comes true bit for bit. Constant forces, fields,
    /// hooks and motors act in the copy. No systems run, so a kinematic body or a character keeps its velocity, and
    /// a vehicle rolls on over the planes that its wheels stand on. The prediction starts from the state after the last step or [`sync_physics`](crate::sync_physics), and takes about
    /// as long as the steps would.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_impetus::prelude::*;
    /// # #[derive(Component)]
    /// # struct Held;
    /// fn aim(physics: Res<PhysicsWorld>, grenade: Single<Entity, With<Held>>) -> Result {
    ///     let throw = [BodyEdit::Kind(RigidBody::Dynamic), BodyEdit::LinearVelocity(vec3(8.0, 6.0, 0.0))];
    ///     let prediction = physics.predict(120, throw.map(|edit| (*grenade, edit)))?;
    ///     let arc: Vec<Vec3> = prediction.path(*grenade).map(|it| it.position).collect();
    ///     Ok(())
    /// }
    /// # App::new().add_systems(Update, aim);
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if an edit has a value that is out of range. An edit to an entity that is not a body is ignored.
    pub fn predict(
        &self,
        steps: usize,
        what_if: impl IntoIterator<Item = (Entity, BodyEdit)>,
    ) -> Result<Prediction, PhysicsError> {
        let mut copy = self.edited_copy(what_if)?;
        let bodies = self.registry.bodies.iter();
        let start = bodies
            .filter(|(_, record)| self.shows(record))
            .map(|(id, record)| (record.entity, copy.state.motion(id)))
            .collect();
        let steps = (0..steps).map(|_| {
            self.load_constantly(&mut copy);
            copy.step();
            copy.motions()
        });
        Ok(Prediction {
            start,
            steps: steps.collect(),
            origin: self.origin,
            hash: copy.state.hash(),
        })
    }

    fn edited_copy(
        &self,
        edits: impl IntoIterator<Item = (Entity, BodyEdit)>,
    ) -> Result<Simulation, PhysicsError> {
        let mut copy = Simulation {
            state: self.shown().state.clone(),
            execution: self.live.execution,
            ..default()
        };
        let mut made = EntityHashMap::<Vec<BodyEdit>>::new();
        for (entity, edit) in edits {
            let Some(id) = self.body_id(entity) else {
                continue;
            };
            let earlier = made.entry(entity).or_default();
            let commands = edit.commands(self, copy.state.body(id), id, earlier);
            let commands = commands.map_err(|problem| PhysicsError {
                entity: Some(entity),
                name: None,
                problem,
            })?;
            commands.iter().for_each(|command| copy.apply(command));
            earlier.push(edit);
        }
        Ok(copy)
    }

    fn load_constantly(&self, copy: &mut Simulation) {
        for command in copy.state.wheel_renewals() {
            copy.apply(&command);
        }
        let time_step = copy.state.settings().time_step;
        for (&id, loads) in &self.registry.constant_loads {
            if self.shows(&self.registry.bodies[id])
                && let push = loads.on(copy.state.body(id))
                && check_load(push, copy.state.body(id), time_step).is_ok()
            {
                copy.apply(&Command::Push(id, push));
            }
        }
    }
}
