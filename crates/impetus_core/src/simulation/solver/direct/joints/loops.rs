//! How a joint of a loop takes up [play](super::super::play).

use super::{DirectJoint, JointRow, Role};
use crate::math::lanes::Lanes;
use crate::simulation::six_axis::TWIST;
use crate::simulation::solver::direct::bodies::column;
use crate::simulation::solver::direct::curvature::JointLanes;
use crate::simulation::solver::direct::rows::{POSITION, VELOCITY};
use crate::simulation::solver::direct::system::System;
use crate::simulation::tuning::JOINT_SLOP;

impl DirectJoint {
    /// Whether it has taken up any play. The joints of a loop that is in line never do.
    #[inline(always)]
    pub fn is_in_play(&self, joint_rows: &[JointRow]) -> bool {
        self.play_radius.is_some()
            && joint_rows[self.joint_rows.clone()].iter().any(|row| {
                let slop = if row.coordinate < TWIST {
                    self.slop
                } else {
                    JOINT_SLOP
                };
                matches!(row.role, Role::Lock(play) if play.exceeds(slop))
            })
    }

    /// Gives each lock the play that the last solve showed it to need.
    pub fn update_play<L: Lanes>(
        &self,
        joint_rows: &mut [JointRow],
        joint_lanes: &[JointLanes<L>],
        system: &System,
        is_in_play: bool,
        substep: f32,
    ) {
        let Some(radius) = self.play_radius else {
            return;
        };
        let (batch, lane) = JointLanes::at(joint_lanes, self.place);
        let [first, second] = [0, 1].map(|side| {
            let body = self.ends.body(side);
            let parts = [
                column(&system.velocities[body], VELOCITY),
                column(&system.changes[body], VELOCITY),
                column(&system.changes[body], POSITION),
            ];
            let [linear, angular] = [0, 1].map(|k| parts[0][k] + parts[1][k] + parts[2][k]);
            let arm = batch.geometry.arms[side].lane(lane).as_dvec3();
            [linear + angular.cross(arm), angular]
        });
        let [slide, spin] = [0, 1].map(|k| first[k].distance(second[k]) as f32);
        let turn = (spin + slide / radius) * substep;
        // What a torn joint leaves unmet comes from linearising it, and will be gone once it is shut.
        let is_torn = (system.rows[self.joint_rows.clone()].iter())
            .any(|row| row.rhs[POSITION].abs() > row.clearance);
        for index in self.joint_rows.clone() {
            if let Role::Lock(play) = &mut joint_rows[index].role {
                let (row, change) = (
                    &system.rows[index],
                    system.change_of_rate(&system.rows[index]),
                );
                let rate = play.rate + (change[VELOCITY] - row.rhs[VELOCITY]) as f32;
                let error = (change[POSITION] - row.rhs[POSITION]) as f32 * substep;
                let size = if row.is_angular { 1.0 } else { radius };
                let rate = if is_in_play { rate } else { 0.0 };
                let unmet = if is_torn { [0.0; 2] } else { [rate, error] };
                play.update(unmet, size, turn, substep);
            }
        }
    }
}
