//! Keeps the bodies' [wheels](crate::simulation::wheel), and which body each stands on.

use arrayvec::ArrayVec;

use super::State;
use crate::simulation::{BodyId, ColliderId, Command, MAX_WHEELS, Wheel, WheelConstraint, WheelId};

impl State {
    /// A body's wheels, in the order in which they were given.
    pub fn wheels_of(&self, body: BodyId) -> impl Iterator<Item = &Wheel> {
        self.wheels_of_body.of(body).map(|id| self.wheel(id))
    }

    #[inline]
    pub(in crate::simulation) fn wheel(&self, id: WheelId) -> &Wheel {
        self.wheels[id]
            .as_ref()
            .expect("only live wheels are listed")
    }

    /// A body's wheels, and then those that stand on it.
    pub fn wheels_meeting(&self, body: BodyId) -> impl Iterator<Item = &Wheel> {
        (self.wheels_of(body)).chain(self.wheels_on_body.of(body).map(|id| self.wheel(id)))
    }

    /// The commands that let every wheel roll on over its plane for one more step.
    pub fn wheel_renewals(&self) -> Vec<Command> {
        let is_due = |&(id, wheel): &(WheelId, &Wheel)| {
            wheel.is_spent && self.wheels_of_body.first(wheel.body) == Some(id)
        };
        let renewal = |(_, &Wheel { body, .. })| {
            let wheels = self.wheels_of(body);
            Command::SetWheels(
                body,
                wheels
                    .map(|it| (it.ground.map(|it| it.0), it.constraint))
                    .collect(),
            )
        };
        self.wheels.filled().filter(is_due).map(renewal).collect()
    }

    /// What all the suspensions' springs and anti-roll bars hold, in joules.
    pub fn suspension_energy(&self) -> f64 {
        let energy = |(_, wheel): (WheelId, &Wheel)| {
            let (suspension, own) = (
                wheel.constraint.suspension,
                wheel.constraint.motion.compression,
            );
            let partner = wheel
                .partner
                .map_or(own, |it| self.wheel(it).constraint.motion.compression);
            // Each end of a bar counts half of it.
            let bar = suspension
                .anti_roll
                .map_or(0.0, |(_, it)| 0.5 * it * (own - partner) * (own - partner));
            0.5 * f64::from(suspension.stiffness * own * own + bar)
        };
        self.wheels.filled().map(energy).sum()
    }

    pub(super) fn are_wheels_valid(
        &self,
        body: BodyId,
        wheels: &[(Option<ColliderId>, WheelConstraint)],
    ) -> bool {
        let is_ground = |id| self.collider(id).is_some_and(|it| it.body != body);
        self.has_body(body)
            && wheels.len() <= MAX_WHEELS
            && (wheels.iter())
                .all(|(ground, it)| ground.is_none_or(is_ground) && it.is_valid(wheels.len()))
    }

    pub(super) fn set_wheels(
        &mut self,
        body: BodyId,
        wheels: &[(Option<ColliderId>, WheelConstraint)],
    ) {
        // Waking follows the lists of wheels, so it comes before they are half made.
        self.rouse(body);
        for ground in wheels.iter().filter_map(|it| it.0) {
            if let Some(ground) = self.collider(ground).map(|it| it.body) {
                self.rouse(ground);
            }
        }
        self.list_wheels(body, wheels);
    }

    /// Gives stored wheels back to a rebuilt state. Unlike the command, it lets a parked vehicle sleep on.
    pub fn restore_wheels(
        &mut self,
        body: BodyId,
        wheels: &[(Option<ColliderId>, WheelConstraint)],
    ) -> Result<(), String> {
        require!(
            self.are_wheels_valid(body, wheels),
            "the wheels of {body:?} are not valid"
        );
        let mut grounds = wheels.iter().filter_map(|it| self.collider(it.0?));
        if self.is_asleep(body) && !grounds.any(|it| self.awake_bodies.contains(it.body)) {
            self.list_wheels(body, wheels);
        } else {
            self.set_wheels(body, wheels);
        }
        Ok(())
    }

    fn list_wheels(&mut self, body: BodyId, wheels: &[(Option<ColliderId>, WheelConstraint)]) {
        if self.wheels_of_body.of(body).count() != wheels.len() {
            self.remove_wheels(body);
            for _ in wheels {
                let id = self.wheel_ids.allocate();
                *self.wheels.slot(id) = None;
                self.wheels_of_body.insert([body], id);
            }
        }
        let ids = ArrayVec::<_, MAX_WHEELS>::from_iter(self.wheels_of_body.of(body));
        for (&id, &(ground, constraint)) in ids.iter().zip(wheels) {
            let ground = ground.and_then(|id| Some((id, self.collider(id)?.body)));
            if ground != self.wheels[id].as_ref().and_then(|it| it.ground) {
                self.lift_wheel(id);
                if let Some((_, ground)) = ground {
                    self.wheels_on_body.insert([ground], id);
                }
            }
            let bar = constraint.suspension.anti_roll;
            self.wheels[id] = Some(Wheel {
                body,
                ground,
                constraint,
                partner: bar.and_then(|(index, _)| ids.get(usize::from(index)).copied()),
                is_spent: false,
            });
        }
    }

    /// Wakes a dynamic body, but does not keep one that is awake from falling asleep.
    fn rouse(&mut self, id: BodyId) {
        if self.bodies[id].is_dynamic() && self.is_idle(id) {
            self.wake(id);
        }
    }

    pub(super) fn remove_wheels(&mut self, body: BodyId) {
        while let Some(id) = self.wheels_of_body.first(body) {
            self.lift_wheel(id);
            self.wheels_of_body.remove([body], id);
            self.wheels[id] = None;
            self.wheel_ids.free(id);
        }
    }

    fn lift_wheel(&mut self, id: WheelId) {
        if let Some((_, ground)) = self.wheels[id].as_mut().and_then(|it| it.ground.take()) {
            self.wheels_on_body.remove([ground], id);
        }
    }

    /// For a collider that changes or goes: takes the wheels off it, and wakes their bodies.
    pub(super) fn lift_wheels_from(&mut self, collider: ColliderId) {
        let Some(ground) = self.collider(collider).map(|it| it.body) else {
            return;
        };
        let is_on_it = |&id: &WheelId| self.wheel(id).ground == Some((collider, ground));
        for id in Vec::from_iter(self.wheels_on_body.of(ground).filter(is_on_it)) {
            self.wake(self.wheel(id).body);
            self.lift_wheel(id);
        }
    }

    /// The bodies that stand on this one by their wheels, and those that it stands on.
    pub(super) fn wheel_neighbours(&self, id: BodyId) -> impl Iterator<Item = BodyId> {
        let grounds = self.wheels_of(id).filter_map(|it| Some(it.ground?.1));
        grounds.chain(self.wheels_on_body.of(id).map(|it| self.wheel(it).body))
    }

    /// Before a step.
    pub(in crate::simulation) fn remove_spent_wheels(&mut self) {
        for id in (0..self.wheels.slots().len()).map(WheelId::from) {
            if let Some(wheel) = self.wheels[id].as_ref().filter(|it| it.is_spent) {
                self.remove_wheels(wheel.body);
            }
        }
    }

    /// After a step: advances the wheels that the solver did not see, since they are in the air.
    pub(in crate::simulation) fn spend_wheels(&mut self) {
        for id in (0..self.wheels.slots().len()).map(WheelId::from) {
            let partner = self.wheels[id].as_ref().and_then(|it| it.partner);
            let partner = partner.map_or(0.0, |it| self.wheel(it).constraint.motion.compression);
            let Some(wheel) = &mut self.wheels[id] else {
                continue;
            };
            let is_dynamic = self.bodies[wheel.body].is_dynamic();
            wheel.is_spent = !is_dynamic || self.awake_bodies.contains(wheel.body);
            if wheel.is_spent && wheel.ground.is_none() {
                wheel.constraint.hang(self.settings.time_step, partner);
            }
        }
    }

    pub(super) fn check_wheel_ids(&self) -> Result<(), String> {
        let used = self.wheel_ids.used_among(self.wheels.slots().len());
        let wheels = || self.wheels.filled();
        let grounds = wheels().filter_map(|(id, it)| Some((id, [it.ground?.1])));
        require!(
            used.is_some_and(|used| used.is(wheels().map(|(id, _)| id)))
                && (self.wheels_of_body).hold_exactly(wheels().map(|(id, it)| (id, [it.body])))
                && self.wheels_on_body.hold_exactly(grounds),
            "the wheels are wrongly listed"
        );
        for (id, wheel) in wheels() {
            let is_own = |other| self.wheels_of_body.of(wheel.body).any(|it| it == other);
            let is_ground = |(collider, body)| {
                body != wheel.body && self.collider(collider).is_some_and(|it| it.body == body)
            };
            require!(
                self.has_body(wheel.body)
                    && wheel.partner.is_none_or(is_own)
                    && wheel.ground.is_none_or(is_ground)
                    && wheel.constraint.is_valid(MAX_WHEELS),
                "{id:?} names what is not there, or has a bad number"
            );
        }
        Ok(())
    }
}
