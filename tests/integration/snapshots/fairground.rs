//! A game that uses every feature. It remembers nothing but what a snapshot holds.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_impetus::prelude::*;

use super::holder;
use crate::support::*;

const FLOOR: u64 = 1;
const WIND: u64 = 2;
const GLASS: u64 = 3;
const LIFT: u64 = 4;
const WALKER: u64 = 5;
const MOTOR: u64 = 6;
const HOIST: u64 = 7;
const RAMP: u64 = 8;
const TURNTABLE: u64 = 9;
const ANVIL: u64 = 10;
const CRATES: u64 = 100;
const OTHERS: u64 = 200;
const BULLETS: u64 = 10_000;
const LITTER: u64 = 20_000;

/// The game's systems and its functions, but no bodies: all that a late joiner starts with.
pub fn empty() -> Rig {
    let mut rig = Rig::new();
    rig.add_systems(
        FixedUpdate,
        (
            (steer, shoot, meddle)
                .chain()
                .before(PhysicsSystems::Prepare),
            follow_through.after(PhysicsSystems::Writeback),
        ),
    )
    .add_systems(Update, litter)
    .add_observer(collect_coin);
    let wind = ForceField::new(|body| (Vec3::X - body.velocity) * 0.02 * body.mass);
    rig.spawn((PhysicsId(WIND), wind));
    let pane = ContactHook::new(|contact| {
        contact.keep = contact.was_kept || contact.relative_velocity.length() < 20.0;
    });
    rig.spawn((PhysicsId(GLASS), pane));
    rig
}

pub fn fairground() -> Rig {
    let mut rig = empty();
    let mut ids = (OTHERS..).map(PhysicsId);
    let mut id = move || ids.next().unwrap();
    let floor = rig.floor();
    rig.insert(floor, PhysicsId(FLOOR));
    pile(&mut rig);
    surfaces(&mut rig, &mut id);
    machines(&mut rig, floor, &mut id);
    people(&mut rig, &mut id);
    rig
}

fn pile(rig: &mut Rig) {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let shapes = [
        Collider::cuboid(0.9, 0.9, 0.9),
        Collider::cylinder(0.45, 0.9),
        Collider::convex_hull(corners.map(|it| 0.8 * it - 0.2)),
        Collider::capsule(0.3, 0.3),
        Collider::compound(corners.map(|it| (0.3 * it, Quat::IDENTITY, Collider::sphere(0.2)))),
    ];
    for index in 0..12 {
        let place = at((index % 3) as f32 - 1.0, 0.5 + (index / 3) as f32, 0.0);
        rig.spawn((
            (
                PhysicsId(CRATES + index),
                RigidBody::Dynamic,
                CollisionEventsEnabled,
            ),
            shapes[index.saturating_sub(4) as usize % shapes.len()].clone(),
            place.with_scale(Vec3::splat(if index == 6 { 0.8 } else { 1.0 })),
        ));
    }
    let glass = holder(rig.world_mut(), GLASS).unwrap();
    rig.insert(glass, (Collider::cuboid(3.0, 3.0, 0.05), at(0.0, 1.5, 3.0)));
}

fn surfaces(rig: &mut Rig, id: &mut impl FnMut() -> PhysicsId) {
    let heights = (0..6).map(|x| (0..6).map(|z| 0.15 * ((x * z + x) % 4) as f32).collect());
    let terrain = Collider::heightfield(heights.collect(), vec3(6.0, 1.0, 6.0));
    rig.spawn((PhysicsId(RAMP), terrain, at(-10.0, 0.2, 0.0)));
    let slab = Collider::cuboid(6.0, 0.2, 2.0);
    let belt = ContactHook::conveyor(Vec3::X);
    rig.spawn((id(), slab.clone(), belt, at(0.0, 0.1, -8.0)));
    rig.spawn((
        id(),
        slab,
        ContactHook::one_way(Dir3::Y),
        at(10.0, 2.0, -8.0),
    ));
    for step in 0..4 {
        let place = at(step as f32 - 1.0, 0.6, -8.0);
        rig.spawn((
            id(),
            Collider::sphere(0.2),
            Sensor,
            Name::new("coin"),
            place,
        ));
    }

    let rolling = rig.ball(0.4, vec3(-11.0, 2.0, 0.5), Vec3::X);
    rig.insert(
        rolling,
        (id(), RollingResistance(0.05), CollisionEventsEnabled),
    );
    let parcel = rig.cube(-2.5, 0.8, -8.0);
    rig.insert(
        parcel,
        (id(), LockedAxes::ROTATION_LOCKED, LinearDamping(0.1)),
    );
    let jumper = rig.ball(0.3, vec3(10.0, 0.5, -8.0), Vec3::Y * 8.0);
    rig.insert(
        jumper,
        (id(), Restitution::new(0.9), CollisionLayers::new(2, 1)),
    );
    let sleeper = rig.cube(20.0, 0.5, 20.0);
    rig.insert(sleeper, (PhysicsId(ANVIL), Mass(20.0)));
    let balloon = rig.ball(0.5, vec3(-20.0, 5.0, 20.0), Vec3::Z);
    let lift = (GravityScale(0.0), ConstantForce::new(0.0, 0.01, 0.0));
    rig.insert(
        balloon,
        (id(), lift, BodyIntegrator(Integrator::RungeKutta4)),
    );
}

fn machines(rig: &mut Rig, floor: Entity, id: &mut impl FnMut() -> PhysicsId) {
    let deck = Collider::cuboid(3.0, 0.2, 3.0);
    rig.spawn((
        PhysicsId(LIFT),
        RigidBody::Kinematic,
        deck.clone(),
        at(10.0, 0.5, 0.0),
    ));
    let passenger = rig.cube(10.0, 1.2, 0.0);
    rig.insert(passenger, id());

    // A static post and a loose ball, both in the frame of a body that turns.
    let spin = (RigidBody::Kinematic, AngularVelocity(Vec3::Y));
    let table = rig.spawn((PhysicsId(TURNTABLE), spin, at(-10.0, 0.1, 10.0)));
    rig.spawn((deck, ChildOf(table)));
    let post = (RigidBody::Static, Collider::cylinder(0.1, 1.0));
    rig.spawn((post, at(1.0, 0.6, 0.0), ChildOf(table)));
    let rider = rig.ball(0.3, vec3(0.5, 1.0, 0.3), Vec3::ZERO);
    rig.insert(rider, ChildOf(table));

    let links = [0.0, 1.2, 2.4, 3.6, 4.8].map(|x| rig.cube(x, 6.0, 12.0));
    links.into_iter().for_each(|link| rig.insert(link, id()));
    let between = |x: f32| vec3(x - 0.6, 6.0, 12.0);
    let hinge = RevoluteJoint::new(floor, links[0]).with_anchor(between(0.0));
    rig.spawn((
        PhysicsId(MOTOR),
        hinge.with_motor(JointMotor::new(1.0, 300.0)),
    ));
    rig.spawn(SphericalJoint::new(links[0], links[1]).with_anchor(between(1.2)));
    let slide = PrismaticJoint::new(links[1], links[2]).with_anchor(between(2.4));
    rig.spawn(slide.with_limits(0.0, 0.5));
    rig.spawn(DistanceJoint::new(links[2], links[3]));
    let weld = FixedJoint::new(links[3], links[4]).with_anchor(between(4.8));
    rig.spawn((id(), weld.with_break_force(25.0)));

    for (root, x) in [(PhysicsId(HOIST), 20.0), (id(), 24.0)] {
        let load = rig.ball(0.3, vec3(x + 0.5, 2.0, -10.0), Vec3::ZERO);
        rig.insert(load, (id(), Mass(5.0)));
        let rope = Rope::new(vec3(x, 4.3, -10.0), RopeEnd::Body(load, Vec3::Y * 0.3), 2.1);
        let root = (root, RopeWinch::new(1.0, 1.5));
        (rope.with_segments(6)).spawn(&mut rig.world_mut().commands(), root);
    }
    rig.world_mut().flush();
}

fn people(rig: &mut Rig, id: &mut impl FnMut() -> PhysicsId) {
    rig.spawn((
        PhysicsId(WALKER),
        CharacterController::default(),
        at(0.0, 1.0, 20.0),
    ));
    let obstacle = rig.cube(2.0, 0.5, 20.0);
    rig.insert(obstacle, id());
    let ragdoll = Ragdoll::default()
        .nested()
        .with_linear_velocity(Vec3::NEG_X * 3.0);
    ragdoll.spawn(&mut rig.world_mut().commands(), (id(), at(-6.0, 1.5, 0.0)));
    rig.world_mut().flush();
}

fn now(world: &World) -> u64 {
    world.resource::<PhysicsWorld>().steps()
}

fn with(world: &mut World, id: u64, change: impl FnOnce(&mut EntityWorldMut)) {
    if let Some(entity) = holder(world, id) {
        change(&mut world.entity_mut(entity));
    }
}

fn steer(
    physics: Res<PhysicsWorld>,
    mut lifts: Query<(&PhysicsId, &mut Transform)>,
    mut walkers: Query<&mut CharacterInput>,
    mut winches: Query<(&SpawnedRope, &mut RopeWinch)>,
    mut hinges: Query<(&PhysicsId, &mut RevoluteJoint)>,
) {
    let step = physics.steps();
    let to_and_fro = if step % 160 < 80 { 1.0 } else { -1.0 };
    for (_, mut lift) in lifts.iter_mut().filter(|(id, _)| id.0 == LIFT) {
        lift.translation.y += 0.02 * to_and_fro;
    }
    for mut input in walkers.iter_mut().filter(|_| step.is_multiple_of(40)) {
        input.walk = Vec3::X * 2.0 * to_and_fro;
        input.jump = if step % 120 == 40 { 4.0 } else { 0.0 };
    }
    for (rope, mut winch) in &mut winches {
        if (rope.length() - winch.length).abs() < 0.001 {
            winch.length = 3.5 - winch.length;
        }
    }
    for (_, mut hinge) in hinges.iter_mut().filter(|_| step.is_multiple_of(50)) {
        hinge.angle.motor = Some(JointMotor::new(2.0 * to_and_fro, 300.0));
    }
}

fn shoot(world: &mut World) {
    let step = now(world);
    if step % 13 == 5 {
        let aim = vec3((step % 5) as f32 - 2.0, (step % 3) as f32 * 3.0, -70.0);
        world.spawn((
            (
                PhysicsId(BULLETS + step),
                RigidBody::Dynamic,
                CollisionEventsEnabled,
            ),
            (Collider::sphere(0.1), Mass(0.05), Restitution::new(0.8)),
            (at(0.0, 0.6, 6.0), LinearVelocity(aim)),
        ));
    }
    if let Some(old) = step
        .checked_sub(45)
        .and_then(|it| holder(world, BULLETS + it))
    {
        world.despawn(old);
    }
}

fn meddle(world: &mut World) {
    let step = now(world);
    let (target, amount) = (CRATES + step % 12, (step % 7) as f32);
    match step % 97 {
        10 => with(world, target, |it| {
            _ = it.insert(Friction::new(0.1 * amount))
        }),
        20 => with(world, target, |it| _ = it.insert(Mass(1.0 + amount))),
        30 => with(world, target, |it| _ = it.insert(Collider::sphere(0.4))),
        40 => with(world, CRATES, |it| _ = it.insert(Disabled)),
        50 => with(world, CRATES, |it| _ = it.remove::<Disabled>()),
        55 => with(world, CRATES + 6, |it| {
            _ = it.insert(Restitution::new(0.1 * amount))
        }),
        60 => world.resource_mut::<Gravity>().y = -9.0 - 0.2 * amount,
        70 => with(world, CRATES + 1, |it| _ = it.insert(RigidBody::Static)),
        80 => with(world, CRATES + 1, |it| _ = it.insert(RigidBody::Dynamic)),
        90 => with(world, target, |it| {
            _ = it.insert(Position(vec3(0.0, 4.0, 0.0)))
        }),
        _ => {}
    }
}

/// What is done after a step is still to be taken in when a snapshot is saved.
fn follow_through(physics: Res<PhysicsWorld>, mut bodies: Query<(&PhysicsId, Forces)>) {
    let step = physics.steps();
    for (id, mut body) in &mut bodies {
        if id.0 == CRATES + step % 24 {
            body.apply_force_at_point(Vec3::Z, Vec3::Y);
        } else if id.0 == ANVIL && step.is_multiple_of(110) {
            body.apply_linear_impulse(Vec3::Y * 40.0);
        }
    }
}

fn litter(world: &mut World) {
    let step = now(world);
    match step % 31 {
        3 => {
            let body = (
                PhysicsId(LITTER + step),
                RigidBody::Dynamic,
                at(-10.0, 2.0, 1.0),
            );
            let lobe = |x| (Collider::sphere(0.2), at(x, 0.0, 0.0));
            world.spawn((body, children![lobe(-0.2), lobe(0.3)]));
        }
        9 => with(world, RAMP, |it| {
            it.get_mut::<Transform>().unwrap().translation.x += 0.01
        }),
        12 => with(world, CRATES + 2, |it| {
            it.get_mut::<LinearVelocity>().unwrap().y = 2.0
        }),
        _ => {}
    }
    if let Some(old) = step
        .checked_sub(70)
        .and_then(|it| holder(world, LITTER + it))
    {
        world.despawn(old);
    }
}

fn collect_coin(start: On<CollisionStart>, names: Query<&Name>, mut commands: Commands) {
    if names
        .get(start.entity)
        .is_ok_and(|name| name.as_str() == "coin")
    {
        commands.entity(start.entity).try_despawn();
    }
}
