//! A slow check of everything that the stages take for granted.

use std::collections::{BTreeMap, BTreeSet};

use super::State;
use super::graph::colour_bit;
use crate::math::WorldAabb;
use crate::simulation::{BodyId, PairId};

impl State {
    /// Names the first broken invariant.
    pub fn validate(&self) -> Result<(), String> {
        self.validate_indices()?;
        self.validate_bodies()?;
        self.validate_parts()?;
        self.validate_pairs()?;
        self.validate_joints()
    }

    fn validate_bodies(&self) -> Result<(), String> {
        for id in self.live_bodies.iter() {
            let body = &self.bodies[id];
            let vectors = [body.linear_velocity, body.angular_velocity];
            require!(
                body.frame.position.is_finite()
                    && body.cruise.as_ref().is_none_or(|it| it.is_finite())
                    && vectors.iter().all(|vector| vector.is_finite()),
                "{id:?} is not finite"
            );
            let length = body.frame.rotation.dot(body.frame.rotation);
            require!(
                (length - 1.0).abs() < 1e-3,
                "{id:?} has a rotation that is not unit"
            );
        }
        require!(
            (self.awake_bodies.intersection(&self.coasting_bodies).next()).is_none(),
            "a body is solved and coasts too"
        );
        for id in self.awake_ids() {
            require!(self.live_bodies.contains(id), "{id:?} is awake but gone");
            require!(!self.bodies[id].is_static(), "{id:?} is awake but static");
        }
        Ok(())
    }

    fn validate_parts(&self) -> Result<(), String> {
        for id in self.live_parts.iter() {
            let body = self.parts[id].body;
            let awake = self.awake_bodies.contains(body) || self.is_coasting(body);
            require!(
                self.awake_parts.contains(id) == awake,
                "{id:?} and its body differ on sleep"
            );
        }
        Ok(())
    }

    fn validate_pairs(&self) -> Result<(), String> {
        let ids: BTreeSet<PairId> = self
            .live_parts
            .iter()
            .flat_map(|part| self.pairs_of_part.of(part))
            .collect();
        let (mut seen, mut colours) = (BTreeSet::new(), BTreeMap::<BodyId, u64>::new());
        for id in ids {
            let pair = &self.pairs[id];
            let [a, b] = pair.parts;
            require!(
                seen.insert((a.min(b), a.max(b), pair.element)),
                "{id:?} is there twice"
            );
            require!(self.can_pair(a, b), "{id:?} cannot collide");
            let [first, second] = [a, b].map(|part| &self.bounds[part]);
            require!(
                first.paired.overlaps(&second.paired)
                    || [first.paired, second.paired].contains(&WorldAabb::EMPTY)
                    || !self.zones.move_together(first.zone, second.zone),
                "{id:?} is apart"
            );
            require!(
                pair.ignored == self.joint_forbids_contact(pair.bodies),
                "{id:?} is wrongly filtered"
            );
            require!(
                self.awake_pairs.contains(id) == self.may_move_apart(pair.bodies),
                "{id:?} and its bodies differ on sleep"
            );
            let touch = [pair.colour.is_some(), self.touching_pairs.contains(id)];
            require!(
                touch == [pair.point_count > 0; 2],
                "{id:?} touches only in part"
            );
            let Some(colour) = pair.colour else { continue };
            require!(
                self.sleep_together(pair.bodies),
                "{id:?} joins a sleeper to an awake body"
            );
            for body in pair
                .bodies
                .into_iter()
                .filter(|&body| self.bodies[body].is_dynamic())
            {
                let taken = colours.entry(body).or_default();
                require!(
                    *taken & colour_bit(colour) == 0,
                    "{body:?} has colour {colour} twice"
                );
                *taken |= colour_bit(colour);
            }
        }
        for id in self.live_bodies.iter() {
            require!(
                self.bodies[id].colours == colours.remove(&id).unwrap_or(0),
                "{id:?} holds stray colours"
            );
        }
        Ok(())
    }

    fn validate_joints(&self) -> Result<(), String> {
        for id in self.live_joints.iter() {
            require!(
                self.joint(id).only_filters() || self.sleep_together(self.joint(id).bodies),
                "{id:?} joins a sleeper to an awake body"
            );
        }
        for (id, wheel) in self.wheels.filled() {
            require!(
                (wheel.ground).is_none_or(|(_, ground)| self.sleep_together([ground, wheel.body])),
                "{id:?} joins a sleeper to an awake body"
            );
        }
        Ok(())
    }

    fn sleep_together(&self, [a, b]: [BodyId; 2]) -> bool {
        !(self.bodies[a].is_dynamic() && self.bodies[b].is_dynamic())
            || (self.is_idle(a), self.is_coasting(a)) == (self.is_idle(b), self.is_coasting(b))
    }
}
