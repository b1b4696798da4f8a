//! The check of a command that was read from bytes, and so cannot be trusted as others are.

use super::State;
use crate::math::Pose;
use crate::simulation::{
    BodyDef, BodyId, ColliderDef, Command, JointAxis, JointDef, JointKind, MAX_SUBSTEPS, Motion,
    Push, Settings, SpringDef, SpringRate,
};

impl State {
    /// Says why a command cannot be applied, if it cannot. Ids are handed out lowest first, so a new
    /// one makes an array longer by one at most.
    pub fn admit(&self, command: &Command) -> Result<(), String> {
        let has = |id: BodyId| self.has_body(id);
        let fits = |id: u32, slots: usize| (id as usize) <= slots;
        let (colliders, joints) = (&self.colliders, &self.joints);
        let is_sound = match *command {
            Command::Configure(settings) => settings.is_sound(),
            Command::SetFields(_) => true,
            Command::AddBody(id, def, pose) => {
                fits(id.0, self.bodies.slots().len())
                    && !has(id)
                    && def.is_sound()
                    && is_rigid(pose)
            }
            Command::EditBody(id, def) => has(id) && def.is_sound(),
            Command::RemoveBody(id) => {
                has(id) && !self.has_joints(id) && self.colliders_of_body.first(id).is_none()
            }
            Command::Teleport(id, pose) => has(id) && is_rigid(pose),
            Command::SetLinearVelocity(id, velocity)
            | Command::SetAngularVelocity(id, velocity) => has(id) && velocity.is_finite(),
            Command::Push(id, push) => has(id) && push.is_sound(),
            Command::Wake(id) | Command::Sleep(id) | Command::Weigh(id) => has(id),
            Command::SetCollider(id, ref def) => {
                fits(id.0, colliders.slots().len()) && has(def.body) && def.is_sound()
            }
            Command::RemoveCollider(id) => colliders.get(id).is_some(),
            Command::SetJoint(id, ref def) => {
                fits(id.0, joints.slots().len())
                    && def.bodies.into_iter().all(has)
                    && def.is_sound()
            }
            Command::RemoveJoint(id) => joints.get(id).is_some(),
            Command::Touch(it) => {
                it.colliders.iter().all(|&id| self.collider(id).is_some())
                    && (it.point + it.load.unwrap_or_default()).is_finite()
            }
        };
        require!(is_sound, "{}", refusal(command));
        Ok(())
    }

    /// The same for a motion that a step is said to have ended with.
    pub fn admit_motion(&self, motion: &Motion) -> Result<(), String> {
        let (id, velocities) = (motion.id, [motion.linear_velocity, motion.angular_velocity]);
        require!(
            self.has_body(id)
                && is_rigid(motion.pose)
                && velocities.iter().all(|it| it.is_finite()),
            "{id:?} is not there, or moves by a bad number"
        );
        Ok(())
    }

    /// Whether the same ids are in use in both, and are connected in the same way.
    pub fn holds_the_same_as(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|state| {
            let colliders = state.colliders.filled().map(|(id, def)| (id, def.body));
            let joints = state.joints.filled().map(|(id, def)| (id, def.bodies));
            (
                Vec::from_iter(state.live_bodies.iter()),
                Vec::from_iter(colliders),
                Vec::from_iter(joints),
            )
        });
        own == others
    }
}

fn refusal(command: &Command) -> String {
    match command {
        // Its shape may have a million vertices.
        Command::SetCollider(id, _) => format!("{id:?} lacks its body, or has a bad number"),
        _ => format!("{command:?} names what is not there, or has a bad number"),
    }
}

fn is_rigid(Pose { position, rotation }: Pose) -> bool {
    position.is_finite() && (rotation.dot(rotation) - 1.0).abs() < 1e-3
}

fn are_sizes(numbers: &[f32]) -> bool {
    let is_size = |number| (0.0..f32::INFINITY).contains(number);
    numbers.iter().all(is_size)
}

fn is_positive(number: f32) -> bool {
    number > 0.0 && number.is_normal()
}

impl Settings {
    fn is_sound(&self) -> bool {
        is_positive(self.time_step)
            && self.time_step <= 1.0
            && self.gravity.is_finite()
            && (1..=MAX_SUBSTEPS).contains(&self.substeps)
    }
}

impl BodyDef {
    fn is_sound(&self) -> bool {
        self.mass.is_none_or(is_positive)
            && self.gravity_scale.is_finite()
            && are_sizes(&[self.linear_damping, self.angular_damping])
    }
}

impl Push {
    fn is_sound(&self) -> bool {
        let vectors = [self.force, self.torque, self.impulse, self.angular_impulse];
        vectors.iter().all(|vector| vector.is_finite())
    }
}

impl ColliderDef {
    fn is_sound(&self) -> bool {
        let material = &self.material;
        is_rigid(self.pose)
            && is_positive(self.density)
            && are_sizes(&[material.friction, material.static_friction])
            && are_sizes(&[material.restitution, material.rolling_resistance])
    }
}

impl JointDef {
    fn is_sound(&self) -> bool {
        let kind_is_sound = match self.kind {
            JointKind::Distance(axis) | JointKind::Revolute(axis) | JointKind::Prismatic(axis) => {
                axis.is_sound()
            }
            JointKind::Spherical {
                swing_limit,
                cone_friction,
                turns,
            } => {
                are_sizes(&[swing_limit.unwrap_or(0.0), cone_friction])
                    && turns.iter().all(JointAxis::is_sound)
            }
            JointKind::Fixed(spring) => spring.is_none_or(SpringDef::is_sound),
        };
        kind_is_sound && self.bodies[0] != self.bodies[1] && self.frames.into_iter().all(is_rigid)
    }
}

impl JointAxis {
    fn is_sound(&self) -> bool {
        self.limits
            .is_none_or(|(lower, upper)| are_sizes(&[upper - lower]))
            && (self.motor).is_none_or(|it| {
                it.velocity.is_finite()
                    && it.target.is_none_or(f32::is_finite)
                    && are_sizes(&[it.max_force])
            })
            && self.spring.is_none_or(SpringDef::is_sound)
    }
}

impl SpringDef {
    fn is_sound(self) -> bool {
        let rate_is_sound = match self.rate {
            SpringRate::Frequency {
                frequency,
                damping_ratio,
            } => is_positive(frequency) && are_sizes(&[damping_ratio]),
            SpringRate::Stiffness { stiffness, damping } => are_sizes(&[stiffness, damping]),
        };
        self.target.is_finite() && rate_is_sound
    }
}
