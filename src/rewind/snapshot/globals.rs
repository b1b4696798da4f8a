//! The part of a snapshot that belongs to no entity: the settings, and the world's own lists.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::Pending;
use super::extras::ExtraTypes;
use super::moving_bodies::Loads;
use crate::components::{AppliedLoads, ConstantLoads};
use crate::math::DVec3;
use crate::simulation::{BodyId, Settings};
use crate::sync::TimedForces;
use crate::world::{
    ActiveCollision, Clock, Gravity, KinematicTargets, Level, Loading, PhysicsSettings,
    PhysicsWorld, Scenery, SubstepCount, TimeToSleep,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Globals {
    pub steps: u64,
    /// What the saved components are relative to.
    pub origin: DVec3,
    /// The values in the resources, which may not have been synced into the simulation yet.
    pub settings: Settings,
    pub time_step: Duration,
    pub pending: Pending,
    pub loads: Loads,
    pub constant_loads: BTreeMap<BodyId, ConstantLoads>,
    pub kinematic_targets: KinematicTargets,
    /// Each entity whose collider was loading, and then its ancestors.
    pub loading: Vec<Vec<Entity>>,
    pub active_collisions: Vec<ActiveCollision>,
    #[serde(default)]
    pub level: Level,
    /// Release 0.1 stored none.
    #[serde(default)]
    pub scenery: Option<Scenery>,
    /// The names of the components that had been added to snapshots. Release 0.1 stored none.
    #[serde(default)]
    pub kinds: Option<Vec<Cow<'static, str>>>,
}

impl Globals {
    pub fn of(world: &World, pending: Pending, loads: Loads) -> Self {
        let physics = world.resource::<PhysicsWorld>();
        let (registry, step) = (&physics.registry, physics.live.state.settings().time_step);
        let gravity = world.resource::<Gravity>().0;
        let settings = world.resource::<PhysicsSettings>();
        Self {
            steps: physics.live.steps,
            origin: physics.origin,
            settings: Settings {
                substeps: world
                    .resource::<SubstepCount>()
                    .resolve(settings, physics.synced_substeps),
                time_to_sleep: world.resource::<TimeToSleep>().0,
                ..settings.for_simulation(step, gravity)
            },
            time_step: match world.resource::<Clock>() {
                Clock::Fixed => world.resource::<Time<Fixed>>().timestep(),
                Clock::Frame | Clock::Schedule => Duration::from_secs_f32(step),
            },
            pending,
            loads,
            constant_loads: registry.constant_loads.clone(),
            kinematic_targets: registry.kinematic_targets.clone(),
            loading: registry.loading.lineages().cloned().collect(),
            active_collisions: world
                .resource::<PhysicsWorld>()
                .active_collisions
                .current
                .clone(),
            level: registry.loading.level.clone(),
            scenery: Some(registry.scenery.clone()),
            kinds: Some(world.resource::<ExtraTypes>().names()),
        }
    }

    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        let loaded = self.constant_loads.keys().copied();
        loaded.chain(self.kinematic_targets.ids())
    }

    pub fn mapped(&self, mapper: &mut impl EntityMapper) -> Self {
        let mut new = self.clone();
        new.pending.map_entities(mapper);
        new.loading.map_entities(mapper);
        new.level.map_entities(mapper);
        new.active_collisions.map_entities(mapper);
        for (entity, _) in &mut new.loads {
            entity.map_entities(mapper);
        }
        new
    }

    /// It must come after every other write to the components.
    pub fn put(&self, world: &mut World) {
        self.put_settings(world);
        let mut physics = world.resource_mut::<PhysicsWorld>();
        physics.live.steps = self.steps;
        let registry = &mut physics.registry;
        registry.constant_loads.clone_from(&self.constant_loads);
        registry
            .kinematic_targets
            .clone_from(&self.kinematic_targets);
        registry.loading = Loading::from_iter(self.loading.iter().cloned());
        registry.loading.level.clone_from(&self.level);
        if let Some(scenery) = &self.scenery {
            registry.scenery.removed.clone_from(&scenery.removed);
        }
        (world
            .resource_mut::<PhysicsWorld>()
            .active_collisions
            .current)
            .clone_from(&self.active_collisions);
        self.pending.put(world);
        let timed = &mut world.resource_mut::<TimedForces>().into_inner().0;
        timed.extend(self.loads.iter().map(|it| it.0));
        timed.sort_unstable();
        timed.dedup();
        for (entity, saved) in &self.loads {
            if let Some(mut loads) = world.get_mut::<AppliedLoads>(*entity) {
                loads.clone_from(saved);
            }
        }
    }

    fn put_settings(&self, world: &mut World) {
        let gravity = Gravity(self.settings.gravity);
        world.resource_mut::<Gravity>().set_if_neq(gravity);
        world
            .resource_mut::<SubstepCount>()
            .set_if_neq(SubstepCount(self.settings.substeps));
        world
            .resource_mut::<TimeToSleep>()
            .set_if_neq(TimeToSleep(self.settings.time_to_sleep));
        let mut settings = world.resource_mut::<PhysicsSettings>();
        settings.set_if_neq(settings.with(self.settings));
        if *world.resource::<Clock>() == Clock::Fixed {
            let mut time = world.resource_mut::<Time<Fixed>>();
            time.set_timestep(self.time_step);
        }
    }
}
