//! How a state is stored: as an outline that every release can read, and an exact copy.
//!
//! The outline holds what a game would call the world: settings, bodies, colliders and joints. The
//! copy adds the caches, pairs and free lists, whose layout and meaning may change with any release.
//! So only the release that wrote a copy uses it. Another builds the state anew from the outline.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_bytes::ByteBuf;

use super::State;
use crate::math::{Pose, Vec3};
use crate::simulation::storage::Table;
use crate::simulation::{
    BodyDef, BodyId, ColliderDef, ColliderId, Command, Field, JointDef, JointId, Push, Settings,
    archive,
};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
struct Outline {
    settings: Settings,
    fields: Vec<Field>,
    bodies: Table<BodyId, Option<StoredBody>>,
    colliders: Table<ColliderId, Option<ColliderDef>>,
    joints: Table<JointId, Option<JointDef>>,
    /// Whole turns included, which the poses do not tell.
    twists: Vec<(JointId, f32)>,
    pushes: Vec<(BodyId, Push)>,
    /// The release that wrote `exact`.
    release: String,
    exact: ByteBuf,
}

#[derive(Serialize, Deserialize)]
struct StoredBody {
    def: BodyDef,
    pose: Pose,
    linear_velocity: Vec3,
    angular_velocity: Vec3,
    is_asleep: bool,
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Outline::of(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let outline = Outline::deserialize(deserializer)?;
        let rebuilt = outline.rebuild().map_err(de::Error::custom)?;
        Ok(outline.exact_copy().unwrap_or_else(|reason| {
            log::warn!("a stored physics state will not go on bit for bit: {reason}");
            rebuilt
        }))
    }
}

impl State {
    /// Whether it goes on bit for bit as the state that was stored. It does not if another release stored it.
    pub fn is_exact(&self) -> bool {
        !self.was_rebuilt
    }
}

impl Outline {
    fn of(state: &State) -> Self {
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
        let joints = state.live_joints.iter();
        let mut exact = Vec::new();
        State::serialize(state, &mut rmp_serde::Serializer::new(&mut exact))
            .expect("a state can be written to memory");
        Self {
            settings: state.settings,
            fields: state.fields.clone(),
            bodies: bodies.collect(),
            colliders: state.colliders.clone(),
            joints: state.joints.clone(),
            twists: Vec::from_iter(joints.map(|id| (id, state.joint_forces[id].twist))),
            pushes: state.pushes.clone(),
            release: RELEASE.into(),
            exact: ByteBuf::from(exact),
        }
    }

    /// This also checks every definition.
    fn rebuild(&self) -> Result<State, String> {
        // Colliders share solids, so a few bytes could otherwise ask for any number of parts.
        let parts = self
            .colliders
            .filled()
            .map(|(_, def)| def.solid.parts.len());
        require!(
            parts.fold(0, usize::saturating_add) <= self.exact.len(),
            "the colliders have more parts than were stored"
        );
        let mut state = State {
            bodies: Table::from_iter(self.bodies.slots().iter().map(|_| Default::default())),
            colliders: Table::from_iter(self.colliders.slots().iter().map(|_| None)),
            joints: Table::from_iter(self.joints.slots().iter().map(|_| None)),
            was_rebuilt: true,
            ..State::default()
        };
        for command in self.commands() {
            state.admit(&command)?;
            state.apply(&command);
        }
        for &(id, twist) in &self.twists {
            require!(
                state.has_joint(id) && twist.is_finite(),
                "{id:?} cannot have a twist of {twist}"
            );
            state.joint_forces[id].twist = twist;
        }
        Ok(state)
    }

    fn commands(&self) -> impl Iterator<Item = Command> {
        let (bodies, colliders) = (self.bodies.filled(), self.colliders.filled());
        let (joints, pushes) = (self.joints.filled(), self.pushes.iter());
        let motion = self.bodies.filled().flat_map(|(id, body)| {
            let velocities = [
                Command::SetLinearVelocity(id, body.linear_velocity),
                Command::SetAngularVelocity(id, body.angular_velocity),
            ];
            let sleep = body.is_asleep.then_some(Command::Sleep(id));
            velocities.into_iter().chain(sleep)
        });
        let world = [
            Command::Configure(self.settings),
            Command::SetFields(self.fields.clone()),
        ];
        (world.into_iter())
            .chain(bodies.map(|(id, body)| Command::AddBody(id, body.def, body.pose)))
            .chain(colliders.map(|(id, def)| Command::SetCollider(id, def.clone())))
            .chain(self.bodies.filled().map(|(id, _)| Command::Weigh(id)))
            .chain(joints.map(|(id, &def)| Command::SetJoint(id, Box::new(def))))
            .chain(motion)
            .chain(pushes.map(|&(id, push)| Command::Push(id, push)))
    }

    fn exact_copy(self) -> Result<State, String> {
        let release = &self.release;
        require!(release == RELEASE, "release {release} stored it");
        let copy = State::deserialize(&mut archive::reader(&self.exact));
        let mut state = State {
            settings: self.settings,
            fields: self.fields,
            colliders: self.colliders,
            joints: self.joints,
            ..copy.map_err(|error| error.to_string())?
        };
        require!(
            state.bodies.slots().len() == self.bodies.slots().len()
                && state.live_bodies.is(self.bodies.filled().map(|(id, _)| id)),
            "its copy has other bodies"
        );
        for (id, body) in self.bodies.filled() {
            state.bodies[id].def = body.def;
        }
        state.reshape_parts();
        state.validate()?;
        Ok(state)
    }
}

impl State {
    /// Gives each part the shape of its piece of its collider. Validation finds one that has no piece.
    fn reshape_parts(&mut self) {
        for (part, id) in self.parts.slots_mut().iter_mut().zip(0_usize..) {
            let def = self.colliders.get(part.collider).and_then(Option::as_ref);
            let piece = def.and_then(|def| def.solid.parts.get(part.index as usize));
            if let Some(piece) = piece.filter(|_| self.live_parts.contains(id.into())) {
                (part.shape, part.mesh) = (piece.shape.clone(), piece.mesh.clone());
            }
        }
    }
}
