//! A character's size, input and state.

use std::mem::{replace, take};

use bevy::ecs::entity::MapEntities;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::math::DVec3;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::validation::{Checked, MAX_FORCE, MAX_SPEED, Quantity};
use crate::{
    AngularVelocity, Collider, LinearVelocity, PhysicsError, PhysicsProblem, Rewind, RigidBody,
};

/// The maximum number of wall and ceiling hits that a character records.
const MOST_HITS: usize = 6;
const RADIUS: Quantity = Quantity::new("the character's radius", 1e-3, 1e3);
const MAX_SLOPE: Quantity = Quantity::new("the character's steepest slope", 0.0, 1.5);
const PUSH_FORCE: Quantity = Quantity::new("the character's push force", 0.0, MAX_FORCE);
const WALK: Quantity = Quantity::signed("the character's walking velocity", MAX_SPEED);
const JUMP: Quantity = Quantity::new("the character's jumping speed", 0.0, MAX_SPEED);
const VELOCITY: Quantity = Quantity::signed("the character's own velocity", MAX_SPEED);

/// Makes an entity a kinematic capsule that walks as its [`CharacterInput`] says, and reports the result in its
/// [`CharacterState`]. To change it, insert it again.
///
/// The capsule is centred on the entity, and its up direction is the entity's local Y axis. The [`Collider`] is added
/// and removed with this component. Unless the entity has a [`Mass`](crate::Mass), it gets one based on its size: 80
/// kg for a person. Writing its translation teleports it. It starts with the `LinearVelocity` that it is spawned with.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// fn setup(mut commands: Commands) {
///     commands.spawn((CharacterController::new(0.3, 1.8), Transform::from_xyz(0.0, 1.0, 0.0)));
/// }
///
/// fn hop_along(mut characters: Query<(&mut CharacterInput, &CharacterState)>) {
///     for (mut input, state) in &mut characters {
///         input.walk = Vec3::X * 3.0;
///         if state.is_grounded() {
///             input.jump = 5.0;
///         }
///     }
/// }
/// # App::new().add_systems(Startup, setup).add_systems(Update, hop_along);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(immutable, on_insert = embody, on_remove = disembody)]
#[require(RigidBody::Kinematic, CharacterInput, CharacterState)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct CharacterController {
    /// The capsule's radius, in metres.
    pub radius: f32,
    /// The total height including both caps, in metres. It must be at least twice the radius. When it changes, the
    /// feet stay where they are, and the character only grows once it has room.
    pub height: f32,
    /// The steepest slope that it can stand on, in radians. The default is 46 degrees, so that 45 is walkable.
    pub max_slope: f32,
    /// The highest step that it walks up, in metres; by default a sixth of its height.
    pub step_height: f32,
    /// The deepest drop that it walks down without leaving the ground, in metres; by default a sixth
    /// of its height.
    pub snap_distance: f32,
    /// The maximum force with which it pushes a dynamic body, in newtons; 500 by default.
    pub push_force: f32,
}

impl Default for CharacterController {
    /// A person of 1.8 m.
    fn default() -> Self {
        Self::new(0.3, 1.8)
    }
}

impl CharacterController {
    /// A capsule of this radius and total height.
    pub const fn new(radius: f32, height: f32) -> Self {
        Self {
            radius,
            height,
            max_slope: 46f32.to_radians(),
            step_height: height / 6.0,
            snap_distance: height / 6.0,
            push_force: 500.0,
        }
    }

    /// Replaces [`max_slope`](Self::max_slope).
    pub const fn with_max_slope(mut self, radians: f32) -> Self {
        self.max_slope = radians;
        self
    }

    /// Replaces [`step_height`](Self::step_height).
    pub const fn with_step_height(mut self, height: f32) -> Self {
        self.step_height = height;
        self
    }

    /// Replaces [`snap_distance`](Self::snap_distance).
    pub const fn with_snap_distance(mut self, distance: f32) -> Self {
        self.snap_distance = distance;
        self
    }

    /// Replaces [`push_force`](Self::push_force).
    pub const fn with_push_force(mut self, force: f32) -> Self {
        self.push_force = force;
        self
    }

    /// Its radius and its height.
    pub(super) fn size(&self) -> (f32, f32) {
        (self.radius, self.height)
    }

    pub(super) fn usual_mass(&self) -> f32 {
        let person = Self::default();
        let width = self.radius / person.radius;
        80.0 * width * width * (self.height / person.height)
    }

    pub(super) fn check(&self) -> Checked<()> {
        let radius = RADIUS.check(self.radius)?;
        let height =
            Quantity::new("the character's height", 2.0 * radius, 1e4).check(self.height)?;
        Quantity::new("the character's step height", 0.0, height).check(self.step_height)?;
        Quantity::new("the character's snap distance", 0.0, 1e4).check(self.snap_distance)?;
        MAX_SLOPE.check(self.max_slope)?;
        PUSH_FORCE.check(self.push_force)?;
        Ok(())
    }
}

fn embody(mut world: DeferredWorld, context: HookContext) {
    let entity = context.entity;
    let Some(controller) = world.get::<CharacterController>(entity).copied() else {
        return;
    };
    if let Err(problem) = controller.check() {
        world
            .commands()
            .queue(move |world: &mut World| PhysicsError::report(world, entity, problem));
        return disembody(world, context);
    }
    // A character that already has a capsule is resized in the next step.
    let has_collider = world.get::<Collider>(entity).is_some();
    let Some(mut state) = world.get_mut::<CharacterState>(entity) else {
        return;
    };
    let is_new = state.size.is_none() || !has_collider;
    let size = *state.size.get_or_insert(controller.size());
    if is_new {
        world.commands().entity(entity).try_insert(capsule(size));
    }
}

pub(super) fn capsule((radius, height): (f32, f32)) -> Collider {
    Collider::capsule(radius, height - 2.0 * radius)
}

/// Removes the collider and zeroes the velocities, or the kinematic body would keep moving for ever.
fn disembody(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut state) = world.get_mut::<CharacterState>(context.entity) {
        state.size = None;
    }
    world
        .commands()
        .entity(context.entity)
        .try_remove::<Collider>()
        .try_insert((LinearVelocity::ZERO, AngularVelocity::ZERO));
}

/// The input of a [`CharacterController`]. You can write it in any schedule.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct CharacterInput {
    /// The velocity to walk at, on the ground and in the air, in world axes and metres per second. Its vertical part
    /// is ignored. It stays in effect until you change it.
    pub walk: Vec3,
    /// The jump speed, in metres per second. The next step resets it to zero, and jumps only if the character is on
    /// the ground.
    pub jump: f32,
}

impl CharacterInput {
    /// Walks at this velocity.
    pub const fn walking(walk: Vec3) -> Self {
        Self { walk, jump: 0.0 }
    }
}

/// The state that a [`CharacterController`] keeps from step to step.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct CharacterState {
    /// What it stands on.
    #[entities]
    pub ground: Option<CharacterGround>,
    /// Its velocity, not counting its walk. In the air, this comes from gravity, jumps, impacts and the ground that it
    /// left. On the ground it is a skid, which friction slows. Write it to launch the character.
    pub velocity: Vec3,
    /// A dynamic body that was hardly moving when it was pushed in the last step.
    #[entities]
    pub(crate) pushed: Option<Entity>,
    /// The `pushed` body, if it also hardly moved in the step before. The character may step onto it.
    #[entities]
    pub(crate) unyielding: Option<Entity>,
    pub(crate) has_bad_orders: bool,
    /// The horizontal part of its velocity that comes from forces and impacts. It keeps this when it lands.
    #[serde(default)]
    #[reflect(default)]
    pub(crate) skid: Vec3,
    #[serde(default)]
    #[reflect(default)]
    pub(crate) ground_load: GroundLoad,
    /// Its current radius and height, which lag behind the controller's until there is room.
    #[serde(default)]
    #[reflect(default)]
    pub(crate) size: Option<(f32, f32)>,
    /// The scale factors of its radius and height in the last step, from its own `Transform`.
    #[serde(default)]
    #[reflect(default)]
    pub(crate) scale: Option<(f32, f32)>,
    #[entities]
    #[serde(default)]
    #[reflect(default)]
    pub(crate) hits: [Option<CharacterHit>; MOST_HITS],
    #[entities]
    #[serde(default)]
    #[reflect(default)]
    pub(crate) carrier: Option<Carrier>,
    /// How far a change of height lifts its centre, as the next step begins.
    #[serde(default)]
    #[reflect(default)]
    pub(crate) rise: f32,
    #[serde(default)]
    #[reflect(default)]
    pub(crate) has_stepped: bool,
}

impl Rewind for CharacterState {
    fn follow_origin(&mut self, origin: DVec3) {
        if let Some(ground) = &mut self.ground {
            ground.point = (ground.exact_point - origin).as_vec3();
        }
        for hit in self.hits.iter_mut().flatten() {
            hit.point = (hit.exact_point - origin).as_vec3();
        }
    }
}

impl CharacterState {
    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    /// The walls and ceilings that it touched in the last step, up to six.
    pub fn hits(&self) -> impl Iterator<Item = CharacterHit> + use<> {
        self.hits.into_iter().flatten()
    }

    /// Its current height, without scale. This is less than the controller's height while it has no room to stand up.
    pub fn height(&self) -> f32 {
        self.size.map_or(0.0, |(_, height)| height)
    }

    pub(super) fn set_hits(&mut self, mut hits: impl Iterator<Item = CharacterHit>) {
        self.hits = std::array::from_fn(|_| hits.next());
    }

    /// Takes the input for one step, and returns any problem with it that is not yet reported. An invalid value counts
    /// as zero.
    pub(super) fn take_input(
        &mut self,
        input: &mut Mut<CharacterInput>,
    ) -> (CharacterInput, Option<PhysicsProblem>) {
        let jump = if input.jump == 0.0 {
            0.0
        } else {
            take(&mut input.jump)
        };
        let mut problem = None;
        let checked_input = CharacterInput {
            walk: or_zero(WALK.check_each(input.walk), &mut problem),
            jump: or_zero(JUMP.check(jump), &mut problem),
        };
        self.velocity = or_zero(VELOCITY.check_each(self.velocity), &mut problem);
        let was_reported = replace(&mut self.has_bad_orders, problem.is_some());
        (checked_input, problem.filter(|_| !was_reported))
    }
}

fn or_zero<T: Default>(checked: Checked<T>, first_problem: &mut Option<PhysicsProblem>) -> T {
    checked.unwrap_or_else(|problem| {
        first_problem.get_or_insert(problem);
        T::default()
    })
}

/// What a character stands on.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, MapEntities, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct CharacterGround {
    /// The collider's entity.
    #[entities]
    pub entity: Entity,
    /// The entity of its body.
    #[entities]
    pub body: Entity,
    /// The point on the ground that supports the character, relative to the world's origin.
    pub point: Vec3,
    /// The same, exactly.
    #[serde(default)]
    #[reflect(default)]
    pub exact_point: DVec3,
    /// The ground's normal there. On the edge of a step, this is the normal of the step's top.
    pub normal: Vec3,
}

/// A wall or a ceiling that a character has touched. A slope that is too steep counts as a wall.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, MapEntities, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct CharacterHit {
    /// The collider's entity.
    #[entities]
    pub entity: Entity,
    /// The entity of its body.
    #[entities]
    pub body: Entity,
    /// The contact point on the collider, relative to the world's origin.
    pub point: Vec3,
    /// The same, exactly.
    #[serde(default)]
    #[reflect(default)]
    pub exact_point: DVec3,
    /// The normal pointing out of the collider.
    pub normal: Vec3,
    /// Whether it faces down.
    pub is_ceiling: bool,
}

/// A fast body that a character travels with, such as a train or a ship.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, MapEntities, Serialize, Deserialize)]
#[type_path = "bevy_impetus"]
pub struct Carrier {
    #[entities]
    pub body: Entity,
    /// At the character's place.
    pub velocity: Vec3,
    /// Over the last step.
    pub acceleration: Vec3,
    /// Where its velocity alone will take its centre of mass in this step.
    pub expected: DVec3,
    /// How much further its forces took it in the last step.
    pub overshoot: Vec3,
}

/// What a character remembers of its last step on the ground.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_impetus"]
pub struct GroundLoad {
    /// The force that it put on the ground, in newtons.
    pub force: f32,
    /// Its upward speed relative to any [`Carrier`], whether it was moving with the ground or in the air.
    pub speed: f32,
}
