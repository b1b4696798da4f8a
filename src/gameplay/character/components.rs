//! A character's size, input and state.

use std::mem::{replace, take};

use bevy::ecs::entity::MapEntities;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::validation::{Checked, MAX_FORCE, MAX_SPEED, Quantity};
use crate::{
    AngularVelocity, Collider, LinearVelocity, PhysicsError, PhysicsProblem, Rewind, RigidBody,
};

/// The most walls and ceilings that a character lists.
const MOST_HITS: usize = 6;
const RADIUS: Quantity = Quantity::new("the character's radius", 1e-3, 1e3);
const MAX_SLOPE: Quantity = Quantity::new("the character's steepest slope", 0.0, 1.5);
const PUSH_FORCE: Quantity = Quantity::new("the character's push force", 0.0, MAX_FORCE);
const WALK: Quantity = Quantity::signed("the character's walking velocity", MAX_SPEED);
const JUMP: Quantity = Quantity::new("the character's jumping speed", 0.0, MAX_SPEED);
const VELOCITY: Quantity = Quantity::signed("the character's own velocity", MAX_SPEED);

/// Makes an entity a kinematic capsule that walks as its [`CharacterInput`] says, and tells of it in
/// its [`CharacterState`]. Insert it again to change it.
///
/// The capsule is centred on the entity, whose own Y axis is up for it. The [`Collider`] is added
/// and removed with this component. Unless the entity has a [`Mass`](crate::Mass), it gets one by its size: 80 kg
/// for a person. Writing its translation teleports it.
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
    /// In metres.
    pub radius: f32,
    /// With both caps, in metres: at least twice the radius. When it changes, the feet stay where they
    /// are, and the character grows only once it has room.
    pub height: f32,
    /// The steepest ground that it can stand on, in radians; 46 degrees by default, so that it can
    /// on 45.
    pub max_slope: f32,
    /// The highest step that it walks up, in metres; by default a sixth of its height.
    pub step_height: f32,
    /// The deepest drop that it walks down without leaving the ground, in metres; by default a sixth
    /// of its height.
    pub snap_distance: f32,
    /// The most force with which it pushes a dynamic body, in newtons; 500 by default.
    pub push_force: f32,
}

impl Default for CharacterController {
    /// A person of 1.8 m.
    fn default() -> Self {
        Self::new(0.3, 1.8)
    }
}

impl CharacterController {
    /// A capsule of this radius and whole height.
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
    // One that has its capsule already changes its size in the next step.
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

/// A kinematic body would go on for ever at its last velocity.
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

/// What a [`CharacterController`] is to do. Write it in any schedule.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct CharacterInput {
    /// The velocity to walk at, on the ground and in the air, in world axes and metres per second.
    /// Its upward part is ignored. It stands until it is changed.
    pub walk: Vec3,
    /// The speed at which to leave the ground, in metres per second. The next step sets it back to
    /// zero, and jumps only if the character is on the ground.
    pub jump: f32,
}

impl CharacterInput {
    /// Walks at this velocity.
    pub const fn walking(walk: Vec3) -> Self {
        Self { walk, jump: 0.0 }
    }
}

/// All that a [`CharacterController`] remembers from step to step.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct CharacterState {
    /// What it stands on.
    #[entities]
    pub ground: Option<CharacterGround>,
    /// Its velocity besides its walk. In the air that is from gravity, a jump, the ground that it left,
    /// and impacts. On the ground it is a skid, which friction ends. Write it to throw the character.
    pub velocity: Vec3,
    /// A dynamic body that was hardly moving when it was pushed in the last step.
    #[entities]
    pub(crate) pushed: Option<Entity>,
    /// The same, if it had been pushed in the step before too. It may be stepped on.
    #[entities]
    pub(crate) unyielding: Option<Entity>,
    pub(crate) has_bad_orders: bool,
    /// The level part of its velocity that is from forces and impacts, which it keeps when it lands.
    #[serde(default)]
    #[reflect(default)]
    pub(crate) skid: Vec3,
    #[serde(default)]
    #[reflect(default)]
    pub(crate) ground_load: GroundLoad,
    /// The radius and the height that it has room for.
    #[serde(default)]
    #[reflect(default)]
    pub(crate) size: Option<(f32, f32)>,
    /// Its own scale of those two in the last step.
    #[serde(default)]
    #[reflect(default)]
    pub(crate) scale: Option<(f32, f32)>,
    #[entities]
    #[serde(default)]
    #[reflect(default)]
    pub(crate) hits: [Option<CharacterHit>; MOST_HITS],
}

impl Rewind for CharacterState {}

impl CharacterState {
    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    /// The walls and ceilings that it touched in the last step, up to six.
    pub fn hits(&self) -> impl Iterator<Item = CharacterHit> + use<> {
        self.hits.into_iter().flatten()
    }

    /// Its height now, without scale. That is less than its controller's while it has no room to stand up.
    pub fn height(&self) -> f32 {
        self.size.map_or(0.0, |(_, height)| height)
    }

    pub(super) fn set_hits(&mut self, mut hits: impl Iterator<Item = CharacterHit>) {
        self.hits = std::array::from_fn(|_| hits.next());
    }

    /// The input for one step, and what is newly wrong with it. A bad number counts as zero.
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
    /// The point of the ground that bears it, in the world.
    pub point: Vec3,
    /// The ground's normal there. On the edge of a step it is that of the tread.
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
    /// On the collider, in the world.
    pub point: Vec3,
    /// Out of the collider.
    pub normal: Vec3,
    /// Whether it faces down.
    pub is_ceiling: bool,
}

/// What a character remembers of its last step on the ground.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_impetus"]
pub struct GroundLoad {
    /// In newtons.
    pub force: f32,
    /// How fast it rose with the ground, or in the air.
    pub speed: f32,
}
