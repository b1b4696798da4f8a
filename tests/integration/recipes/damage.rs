use bevy::prelude::*;
use bevy_impetus::prelude::*;

/// A change of speed that does no harm, in m/s.
const HARMLESS: f32 = 5.0;

#[derive(Component)]
#[require(CollisionEventsEnabled)]
pub struct Health(pub f32);

pub fn take_damage(hit: On<CollisionStart>, mut bodies: Query<(&mut Health, &ComputedMass)>) {
    if let Ok((mut health, mass)) = bodies.get_mut(hit.entity) {
        health.0 -= 10.0 * (hit.impulse / mass.value() - HARMLESS).max(0.0);
    }
}
