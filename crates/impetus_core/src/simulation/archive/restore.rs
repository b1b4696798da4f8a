//! Converts a state to its stored form, and checks that form on the way back.

use serde_bytes::ByteBuf;

use super::container::reader;
use super::{ShapeTable, StoredBody, StoredState};
use crate::simulation::state::JointSummary;
use crate::simulation::storage::Versioned;
use crate::simulation::{BodyId, ColliderDef, ColliderId, Command, JointId, Simulation, State};

/// It includes a checksum of the sources, since two commits of one version may give different
/// results.
const RELEASE: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("SOURCE_CHECKSUM"));

impl State {
    /// Whether it continues bit for bit like the state that was stored. It does not if another
    /// release stored it.
    pub fn is_exact(&self) -> bool {
        !self.was_rebuilt
    }
}

impl StoredState {
    /// The stored form of a state. Its shapes are added to `shapes`.
    pub fn of(state: &State, shapes: &mut ShapeTable) -> Self {
        let bodies = state.bodies.slots().iter().zip((0..).map(BodyId));
        let bodies = bodies.map(|(body, id)| {
            state.live_bodies.contains(id).then(|| StoredBody {
                def: body.def,
                pose: body.pose(),
                linear_velocity: body.linear_velocity,
                angular_velocity: body.angular_velocity,
                is_asleep: state.is_asleep(id),
            })
        });
        let colliders = state.colliders.slots().iter();
        let colliders = colliders.map(|def| Some(shapes.store_collider(def.as_ref()?)));
        let joints = state.live_joints.iter();
        let mut exact = Vec::new();
        State::serialize(state, &mut rmp_serde::Serializer::new(&mut exact))
            .expect("a state can be written to memory");
        Self {
            settings: state.settings,
            fields: state.fields.clone(),
            bodies: bodies.collect(),
            colliders: colliders.collect(),
            joints: state.joints.slots().to_vec(),
            twists: Vec::from_iter(joints.map(|id| (id, state.joint_forces[id].twist))),
            touches: state.touches.clone(),
            pushes: state.pushes.clone(),
            sleep_requests: state.sleep_requests.clone(),
            release: RELEASE.into(),
            exact: ByteBuf::from(exact),
        }
    }

    /// The exact copy if this release can use it, or else a state rebuilt from the definitions.
    pub fn into_state(self, shapes: &ShapeTable) -> Result<State, String> {
        let load = |def: &Option<_>| {
            def.as_ref()
                .map(|def| shapes.load_collider(def))
                .transpose()
        };
        let colliders: Vec<_> = self.colliders.iter().map(load).collect::<Result<_, _>>()?;
        let at_rest = self.at_rest(&colliders)?;
        self.exact_copy(colliders).or_else(|reason| {
            let state = self.set_going(at_rest)?;
            log::warn!("a stored physics state will not go on bit for bit: {reason}");
            Ok(state)
        })
    }

    fn bodies(&self) -> impl Iterator<Item = (BodyId, &StoredBody)> {
        filled(&self.bodies)
    }

    /// A state with everything in place, awake and still. Building it also checks every definition.
    fn at_rest(&self, colliders: &[Option<ColliderDef>]) -> Result<State, String> {
        let colliders = || filled::<ColliderId, _>(colliders);
        let joints = filled::<JointId, _>(&self.joints);
        // Colliders share solids, so a few bytes could otherwise ask for any number of parts.
        let kind_of = |body: BodyId| Some(self.bodies.get(usize::from(body))?.as_ref()?.def.kind);
        let parts =
            colliders().map(|(_, def)| def.part_count(kind_of(def.body).unwrap_or_default()));
        require!(
            parts.fold(0, usize::saturating_add) <= self.exact.len(),
            "the colliders have more parts than were stored"
        );
        let mut state = State {
            bodies: Versioned::from_iter(self.bodies.iter().map(|_| Default::default())),
            sleep_timers: Versioned::from_iter(self.bodies.iter().map(|_| Default::default())),
            colliders: Versioned::from_iter(self.colliders.iter().map(|_| None)),
            joints: Versioned::from_iter(self.joints.iter().map(|_| None)),
            was_rebuilt: true,
            ..State::default()
        };
        let bodies = self.bodies();
        let commands = ([Command::Configure(self.settings)].into_iter())
            .chain(bodies.map(|(id, body)| Command::AddBody(id, body.def, body.pose)))
            .chain(colliders().map(|(id, def)| Command::SetCollider(id, def.clone())))
            .chain(self.bodies().map(|(id, _)| Command::Weigh(id)))
            .chain(joints.map(|(id, def)| Command::SetJoint(id, Box::new(def.clone()))));
        apply_checked(&mut state, commands)?;
        for &(id, twist) in &self.twists {
            require!(
                state.has_joint(id) && twist.is_finite(),
                "{id:?} cannot have a twist of {twist}"
            );
            state.joint_forces[id].twist = twist;
        }
        Ok(state)
    }

    /// Adds sleep, velocities, forces and touches to a rebuilt state.
    fn set_going(&self, at_rest: State) -> Result<State, String> {
        let mut state = self.with_sleepers(at_rest);
        state.fields.clone_from(&self.fields);
        let velocities = self.bodies().flat_map(|(id, body)| {
            [
                Command::SetLinearVelocity(id, body.linear_velocity),
                Command::SetAngularVelocity(id, body.angular_velocity),
            ]
        });
        let commands = velocities
            .chain(self.pushes.iter().map(|&(id, it)| Command::Push(id, it)))
            .chain(self.sleep_requests.iter().copied().map(Command::Sleep));
        apply_checked(&mut state, commands)?;
        state.touches.clone_from(&self.touches);
        state.validate()?;
        Ok(state)
    }

    /// Puts the sleepers to sleep, after finding their contacts, since waking spreads along
    /// contacts. The other bodies are kept out of that search: a hook must first see their contacts
    /// with their real velocities.
    fn with_sleepers(&self, mut state: State) -> State {
        let movable = self.bodies().filter(|&(id, _)| !state.body(id).is_static());
        let (sleepers, others): (Vec<_>, Vec<_>) = movable.partition(|(_, body)| body.is_asleep);
        if sleepers.is_empty() {
            return state;
        }
        others.iter().for_each(|&(id, _)| state.put_to_sleep(id));
        let mut simulation = Simulation {
            state,
            ..Simulation::default()
        };
        simulation.execution.threads = Some(1);
        simulation.integrate();
        simulation.broad_phase();
        simulation.narrow_phase();
        simulation.ccd();
        let mut state = simulation.state;
        (sleepers.iter().chain(&others)).for_each(|&(id, _)| state.put_to_sleep(id));
        others.iter().for_each(|&(id, _)| state.wake(id));
        state
    }

    fn exact_copy(&self, colliders: Vec<Option<ColliderDef>>) -> Result<State, String> {
        let release = &self.release;
        require!(release == RELEASE, "release {release} stored it");
        let copy = State::deserialize(&mut reader(&self.exact));
        let mut state = State {
            settings: self.settings,
            fields: self.fields.clone(),
            colliders: Versioned::from_iter(colliders),
            joints: self.joints.iter().cloned().collect(),
            joint_summaries: (self.joints.iter())
                .map(|it| it.as_ref().map(JointSummary::of).unwrap_or_default())
                .collect(),
            ..copy.map_err(|error| error.to_string())?
        };
        require!(
            state.bodies.slots().len() == self.bodies.len()
                && state.live_bodies.is(self.bodies().map(|(id, _)| id)),
            "its copy has other bodies"
        );
        for (id, body) in self.bodies() {
            state.bodies[id].def = body.def;
        }
        state.reshape_parts();
        state.validate()?;
        Ok(state)
    }
}

fn filled<I: From<usize>, T>(slots: &[Option<T>]) -> impl Iterator<Item = (I, &T)> {
    let slots = slots.iter().enumerate();
    slots.filter_map(|(index, slot)| Some((I::from(index), slot.as_ref()?)))
}

fn apply_checked(state: &mut State, commands: impl Iterator<Item = Command>) -> Result<(), String> {
    for command in commands {
        state.check_command(&command)?;
        state.apply(&command);
    }
    Ok(())
}

impl State {
    /// Gives each part its shape, from its collider. Validation later rejects a part that has none.
    fn reshape_parts(&mut self) {
        for (part, id) in self.parts.slots_mut().iter_mut().zip(0_usize..) {
            let def = self.colliders.get(part.collider).and_then(Option::as_ref);
            let piece = def.and_then(|def| def.solid.parts.get(part.index as usize));
            if let Some(piece) = piece.filter(|_| self.live_parts.contains(id.into())) {
                part.reshape(piece);
            }
        }
    }
}
