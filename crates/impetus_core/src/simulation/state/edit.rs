//! What each command does to the state. Whatever an edit may affect is woken.

use super::{Body, Bounds, Extent, JointSummary, Part, State};
use crate::geometry::{ElementId, MassProperties};
use crate::math::{Vec3, WorldPose};
use crate::simulation::{
    BodyDef, BodyId, BrokenJoint, ColliderDef, ColliderId, Command, JointDef, JointForces, JointId,
    Motion, PartId, Push, Settings,
};

impl State {
    pub fn apply(&mut self, command: &Command) {
        match *command {
            Command::Configure(settings) => self.configure(settings),
            Command::SetFields(ref fields) => {
                self.fields.clone_from(fields);
                self.wake_all();
            }
            Command::AddBody(id, def, pose) => self.add_body(id, def, pose),
            Command::EditBody(id, def) => self.edit_body(id, def),
            Command::RemoveBody(id) => self.remove_body(id),
            Command::Teleport(id, pose) => self.teleport(id, pose),
            Command::SetLinearVelocity(id, velocity) => {
                self.set_velocity(id, velocity, |body| &mut body.linear_velocity)
            }
            Command::SetAngularVelocity(id, velocity) => {
                self.set_velocity(id, velocity, |body| &mut body.angular_velocity)
            }
            Command::Push(id, push) => self.push(id, push),
            Command::Wake(id) => self.disturb(id),
            Command::Sleep(id) => self.request_sleep(id),
            Command::SetCollider(id, ref def) => self.set_collider(id, def),
            Command::RemoveCollider(id) => self.remove_collider(id),
            Command::Weigh(id) => self.update_mass(id),
            Command::SetJoint(id, ref def) => self.set_joint(id, def),
            Command::RemoveJoint(id) => self.remove_joint(id),
            Command::Touch(contact) => self.add_external_contact(contact),
            Command::SetWheels(id, ref wheels) => self.set_wheels(id, wheels),
        }
    }

    fn configure(&mut self, settings: Settings) {
        let old = std::mem::replace(&mut self.settings, settings);
        if settings.gravity != old.gravity || (old.sleeping && !settings.sleeping) {
            self.wake_all();
        }
    }

    fn request_sleep(&mut self, id: BodyId) {
        if self.is_coasting(id) {
            self.wake(id);
        }
        self.sleep_requests.push(id);
    }

    fn wake_all(&mut self) {
        for id in self.live_bodies.iter().collect::<Vec<_>>() {
            self.wake(id);
        }
    }

    fn add_body(&mut self, id: BodyId, def: BodyDef, pose: WorldPose) {
        let body = self.bodies.slot(id);
        *self.sleep_timers.slot(id) = Default::default();
        *body = Body {
            def,
            extent: Extent::OF_BALL,
            ..Body::default()
        };
        body.place(pose);
        body.set_mass(None);
        self.live_bodies.insert(id);
        self.own_integrators.set(id, def.integrator.is_some());
        self.wake(id);
    }

    fn edit_body(&mut self, id: BodyId, def: BodyDef) {
        // Every field is named, so that a new one does not compile until it is known whether the
        // state keeps anything that is derived from it. If so, `add_body` must set that too.
        let BodyDef {
            kind,
            integrator,
            // Applied below, by `obey_limits` and `update_mass`.
            locks: _,
            mass: _,
            center_of_mass: _,
            inertia: _,
            max_speeds: _,
            dominance: _,
            // Read from the definition where they are used.
            gravity_scale: _,
            linear_damping: _,
            angular_damping: _,
            can_sleep: _,
            sleep_threshold: _,
            is_disabled: _,
            tag: _,
        } = def;
        let old_kind = self.bodies[id].def.kind;
        if kind != old_kind {
            // The kind decides what the body pairs with and which colours it holds.
            self.disturb(id);
            self.unpair_body(id);
            self.heaped_bodies.remove(id);
            self.set_awake(id, false);
        }
        let body = &mut self.bodies[id];
        body.def = def;
        body.forget_rounding();
        if body.is_static() {
            body.stop();
        }
        self.own_integrators.set(id, integrator.is_some());
        if kind != old_kind {
            self.resplit_grids(id, old_kind);
        }
        self.wake(id);
        self.update_mass(id);
        self.bodies[id].obey_limits();
    }

    fn remove_body(&mut self, id: BodyId) {
        self.remove_wheels(id);
        self.live_bodies.remove(id);
        self.own_integrators.remove(id);
        self.heaped_bodies.remove(id);
        self.awake_bodies.remove(id);
        self.coasting_bodies.remove(id);
        self.pushes.retain(|&(body, _)| body != id);
        self.sleep_requests.retain(|&body| body != id);
    }

    fn teleport(&mut self, id: BodyId, pose: WorldPose) {
        self.disturb(id);
        self.unpair_body(id);
        self.remove_wheels(id);
        self.bodies[id].place(pose);
    }

    /// Sets a body's pose and velocity. Unlike a teleport it keeps the body's pairs, but has them
    /// tested again.
    pub fn set_motion(&mut self, motion: &Motion) {
        if self.bodies[motion.id].is_static() {
            return;
        }
        self.wake(motion.id);
        self.set_awake(motion.id, true);
        let body = &mut self.bodies[motion.id];
        body.move_origin_to(motion.pose);
        body.linear_velocity = motion.linear_velocity;
        body.forget_rounding();
        body.angular_velocity = motion.angular_velocity;
    }

    fn set_velocity(&mut self, id: BodyId, velocity: Vec3, field: impl Fn(&mut Body) -> &mut Vec3) {
        let body = &mut self.bodies[id];
        if body.is_static() {
            return;
        }
        let (linear, old) = (
            body.linear_velocity,
            std::mem::replace(field(body), velocity),
        );
        body.obey_limits();
        if body.linear_velocity != linear {
            body.forget_rounding();
        }
        if *field(body) != old {
            self.disturb(id);
        }
    }

    fn push(&mut self, id: BodyId, push: Push) {
        if self.bodies[id].is_dynamic() && push != Push::default() {
            let has_impulse = [push.impulse, push.angular_impulse] != [Vec3::ZERO; 2];
            if !push.lets_sleep || has_impulse && self.is_coasting(id) {
                self.wake(id);
            } else if self.is_asleep(id) {
                return;
            }
            self.pushes.push((id, push));
        }
    }

    fn set_collider(&mut self, id: ColliderId, def: &ColliderDef) {
        self.lift_wheels_from(id);
        let def = &*def.decomposed_for(self.bodies[def.body].def.kind);
        let is_in_place = |old: &ColliderDef| {
            (old.body, old.pose, old.filter, old.skin) == (def.body, def.pose, def.filter, def.skin)
                && old.hook.is_some() == def.hook.is_some()
        };
        let old = self.colliders.slot(id).clone().filter(is_in_place);
        if old
            .as_ref()
            .is_some_and(|old| old.solid.is_like(&def.solid))
        {
            self.set_material(id, def);
        } else if let Some(old) = old
            && self.edit_grid(id, &old, def).is_some()
        {
            if (old.material, &old.hook, &old.data) != (def.material, &def.hook, &def.data) {
                self.set_material(id, def);
            }
            // A kinematic grid that woke would wake all that lies on it.
            if !self.bodies[def.body].is_dynamic() {
                self.colliders[id] = Some(def.clone());
                return;
            }
        } else {
            self.remove_collider(id);
            self.colliders_of_body.insert([def.body], id);
            self.add_parts(id, def);
        }
        self.colliders[id] = Some(def.clone());
        self.wake(def.body);
    }

    /// Keeps the collider's contacts, and with them their forces.
    fn set_material(&mut self, id: ColliderId, def: &ColliderDef) {
        let mut touched = Vec::new();
        for part in self.parts_of_collider.of(id) {
            self.parts[part].material = def.material;
            for pair in self.pairs_of_part.of(part) {
                if let Some(contact) = self.contacts.get_mut(pair) {
                    (contact.reuse_within, self.pairs[pair].reuse_left) = (0.0, 0.0);
                }
                // A hook may now keep a contact that it dropped.
                if self.touching_pairs.contains(pair) || self.pairs[pair].is_hooked {
                    touched.extend(self.pairs[pair].bodies);
                }
            }
        }
        touched.retain(|&body| self.bodies[body].is_dynamic());
        touched.into_iter().for_each(|body| self.wake(body));
    }

    fn remove_collider(&mut self, id: ColliderId) {
        self.lift_wheels_from(id);
        let Some(def) = self.colliders[id].take() else {
            return;
        };
        self.remove_parts(id);
        self.colliders_of_body.remove([def.body], id);
        self.wake(def.body);
    }

    pub(super) fn add_parts(&mut self, collider: ColliderId, def: &ColliderDef) {
        let is_split = def.splits_grids(self.bodies[def.body].def.kind);
        for (index, piece) in def.solid.parts.iter().enumerate() {
            match piece
                .mesh
                .as_ref()
                .filter(|_| is_split && piece.voxels().is_some())
            {
                Some(grid) => (grid.elements().into_iter())
                    .for_each(|id| self.add_part(collider, def, index, Some(id))),
                None => self.add_part(collider, def, index, None),
            }
        }
        if is_split {
            self.add_pieces(collider, def);
        }
    }

    pub(super) fn remove_parts(&mut self, collider: ColliderId) {
        while let Some(part) = self.parts_of_collider.first(collider) {
            self.remove_part(part);
        }
    }

    pub(super) fn add_part(
        &mut self,
        collider: ColliderId,
        def: &ColliderDef,
        index: usize,
        voxel_box: Option<ElementId>,
    ) {
        let part = Part {
            voxel_box,
            skin: def.skin,
            material: def.material,
            filter: def.filter,
            has_hook: def.hook.is_some(),
            body: def.body,
            collider,
            index: index as u32,
            ..Part::default()
        };
        self.insert_part(part, def);
    }

    /// Gives a part its shape and its place, and lists it.
    pub(super) fn insert_part(&mut self, new: Part, def: &ColliderDef) {
        let (id, collider) = (self.part_ids.allocate(), new.collider);
        let part = self.parts.slot(id);
        *part = new;
        let pose = part.reshape(&def.solid.parts[part.index as usize]);
        part.place_by([self.bodies[def.body].origin, def.pose, pose]);
        *self.bounds.slot(id) = Bounds::default();
        self.parts_of_body.insert([def.body], id);
        self.parts_of_collider.insert([collider], id);
        self.live_parts.insert(id);
        self.changed_parts.insert(id);
        if self.awake_bodies.contains(def.body) || self.is_coasting(def.body) {
            self.awake_parts.insert(id);
        }
    }

    pub(super) fn remove_part(&mut self, id: PartId) {
        self.unpair_part(id);
        let part = std::mem::take(&mut self.parts[id]);
        self.parts_of_body.remove([part.body], id);
        self.parts_of_collider.remove([part.collider], id);
        self.live_parts.remove(id);
        self.awake_parts.remove(id);
        self.part_ids.free(id);
    }

    /// Recomputes the mass, centre of mass and inertia, and places the parts relative to the new
    /// centre.
    fn update_mass(&mut self, id: BodyId) {
        // A level may have many thousands of colliders on one static body, whose mass nothing reads.
        let is_static = self.bodies[id].is_static();
        let colliders = self.colliders_of_body.of(id).take_while(|_| !is_static);
        let solids = colliders
            .filter_map(|collider| self.colliders[collider].as_ref())
            .filter(|def| !def.filter.is_sensor && !def.solid.parts.is_empty());
        let mass = MassProperties::combine(
            solids.map(|def| def.solid.mass.scaled(def.density).placed(def.pose)),
        );
        let old_origin = self.bodies[id].origin;
        self.bodies[id].set_mass(mass);
        let origin = self.bodies[id].origin;
        if origin != old_origin {
            // Each edit of a grid moves the centre of mass, and must not cost it its contacts.
            let keeps_pairs = self.has_grid(id);
            if !keeps_pairs {
                self.unpair_body(id);
            }
            for part in self.parts_of_body.of(id) {
                let part = &mut self.parts[part];
                if let Some(def) = &self.colliders[part.collider] {
                    let pose = part.reshape(&def.solid.parts[part.index as usize]);
                    part.place_by([origin, def.pose, pose]);
                }
            }
            if keeps_pairs {
                self.reframe_pairs(id, origin * old_origin.inverse());
            }
        }
        let extents = self
            .parts_of_body
            .of(id)
            .take_while(|_| !is_static)
            .map(|part| &self.parts[part])
            .filter(|part| !part.filter.is_sensor)
            .map(|part| part.extent);
        self.bodies[id].extent = extents.reduce(Extent::union).unwrap_or(Extent::OF_BALL);
        let def = &self.bodies[id].def;
        if !is_static && (def.inertia.is_some() || def.center_of_mass.is_some()) {
            let parts = self.parts_of_body.of(id).map(|part| &self.parts[part]);
            let solid = parts.filter(|part| !part.filter.is_sensor && part.shape.is_bounded());
            let boxes = solid.map(|part| part.shape.aabb(part.local));
            if let Some(reach) = boxes.map(|it| it.max.max(-it.min)).reduce(Vec3::max) {
                self.bodies[id].raise_inertia_for(reach);
            }
        }
        if !is_static {
            self.update_pair_masses(id);
        }
        let mut parts = self.parts_of_body.of(id);
        let only = parts.next().filter(|_| parts.next().is_none());
        let symmetry = only.and_then(|part| self.parts[part].symmetry());
        // A spin about an axis that is not a principal one does not stay about it.
        let is_principal = |axis: &Vec3| {
            self.bodies[id].def.inertia.is_none() || axis.abs().max_element() > 1.0 - f32::EPSILON
        };
        let symmetry = symmetry.filter(is_principal);
        self.bodies[id].symmetry = symmetry.unwrap_or(Vec3::ZERO);
    }

    fn set_joint(&mut self, id: JointId, def: &JointDef) {
        let old = self.joints.slot(id).as_ref();
        if old.is_none_or(|old| old.frames != def.frames) {
            *self.spring_masses.slot(id) = None;
        }
        if !old.is_some_and(|old| old.bodies == def.bodies && old.kind.is_like(&def.kind)) {
            self.remove_joint(id);
            self.joints_of_body.insert(def.bodies, id);
            self.live_joints.insert(id);
            *self.joint_forces.slot(id) = JointForces::new(&def.kind);
        }
        self.joints[id] = Some(def.clone());
        *self.joint_summaries.slot(id) = JointSummary::of(def);
        self.rejoin(def.bodies);
    }

    /// Removes those of these joints that the last step overloaded.
    pub(in crate::simulation) fn break_joints(
        &mut self,
        joints: impl Iterator<Item = JointId>,
        broken: &mut Vec<BrokenJoint>,
    ) {
        broken.clear();
        for id in joints {
            let forces = &self.joint_forces[id];
            let load @ [force, torque] = [forces.force, forces.torque].map(Vec3::length);
            if self.joint(id).breaks_under(load) {
                self.remove_joint(id);
                broken.push(BrokenJoint { id, force, torque });
            }
        }
    }

    fn remove_joint(&mut self, id: JointId) {
        if let Some(joint) = self.joints[id].take() {
            self.joints_of_body.remove(joint.bodies, id);
            self.live_joints.remove(id);
            self.spring_masses[id] = None;
            self.rejoin(joint.bodies);
        }
    }
}
