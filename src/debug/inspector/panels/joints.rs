//! The selected body's joints: the state of each, and its limits, motor and spring.

use bevy_egui::egui::{Button, Grid, Ui};

use super::context::PanelData;
use super::style;
use crate::simulation::{
    BodyId, Compliance, GeneralJoint, JointAxis, JointDef, JointId, JointKind, MotorDef, SpringDef,
    SpringRate,
};
use crate::validation::{MAX_DISTANCE, MAX_FORCE, MAX_SPEED};

/// A static body may anchor thousands.
const MOST_JOINTS: usize = 16;

/// How the values of a slide or a turn are written.
struct Units {
    coordinate: fn(f32) -> String,
    force: &'static str,
    stiffness: &'static str,
    damping: &'static str,
}

const SLIDE: Units = Units {
    coordinate: |metres| format!("{metres:.3} m"),
    force: "N",
    stiffness: "N/m",
    damping: "N·s/m",
};

const TURN: Units = Units {
    coordinate: |radians| format!("{:.1}°", radians.to_degrees()),
    force: "N·m",
    stiffness: "N·m/rad",
    damping: "N·m·s/rad",
};

/// Titles and their values.
#[derive(Default)]
struct Rows(Vec<(&'static str, Vec<String>)>);

pub fn show(ui: &mut Ui, data: &mut PanelData, id: BodyId) {
    let mut joints: Vec<_> = data.physics.shown().joints_of(id).collect();
    joints.sort_unstable();
    for &joint in joints.iter().take(MOST_JOINTS) {
        ui.separator();
        ui.push_id(joint, |ui| self::joint(ui, data, joint, id));
    }
    if joints.len() > MOST_JOINTS {
        ui.weak(format!(
            "and {} more",
            style::grouped(joints.len() - MOST_JOINTS)
        ));
    }
}

fn joint(ui: &mut Ui, data: &mut PanelData, id: JointId, own: BodyId) {
    let simulation = data.physics.shown();
    let (joint, reading) = (
        simulation.joint(id).clone(),
        simulation.state.joint_reading(id),
    );
    let other = joint.bodies[usize::from(joint.bodies[0] == own)];
    let (kind, coordinate) = match joint.kind {
        JointKind::Distance(_) => ("Distance", Some(("Length", SLIDE))),
        JointKind::Spherical { .. } => ("Spherical", Some(("Twist", TURN))),
        JointKind::Revolute(_) => ("Revolute", Some(("Angle", TURN))),
        JointKind::Prismatic(_) => ("Prismatic", Some(("Travel", SLIDE))),
        JointKind::Fixed(_) => ("Fixed", None),
        JointKind::General(_) => ("Six-axis", None),
        JointKind::Gear { .. } => ("Gear", None),
        JointKind::RackAndPinion { .. } => ("Rack and pinion", None),
        JointKind::Pulley { .. } => ("Pulley", Some(("Length", SLIDE))),
        JointKind::Custom => ("Custom", None),
    };
    ui.horizontal(|ui| {
        ui.label(format!("{kind} joint to"));
        let link = ui.add(Button::new(data.name_of(other)).truncate());
        data.link_to_body(&link, other);
    });

    let mut rows = Rows::default();
    if let Some((title, units)) = coordinate {
        rows.add(title, [(units.coordinate)(reading.coordinate)]);
    }
    let angular_error = format!("{:.2}°", reading.angular_error.to_degrees());
    rows.add(
        "Error",
        [style::millimetres(reading.linear_error), angular_error],
    );
    let amounts = |force, torque| [style::amount(force, "N"), style::amount(torque, "N·m")];
    rows.add(
        "Force",
        amounts(reading.force.length(), reading.torque.length()),
    );
    if joint.can_break() {
        let strength = [(joint.break_force, "N"), (joint.break_torque, "N·m")];
        rows.add(
            "Breaks at",
            strength.map(|(most, unit)| most.map_or(String::new(), |it| style::amount(it, unit))),
        );
    }
    rows.drives(joint.kind);
    if joint.kind == JointKind::Custom {
        for row in data
            .physics
            .shown()
            .state
            .coupled_rows(id, |body| body.frame)
            .as_slice()
        {
            rows.add("Row", [format!("{:.4}", row.value())]);
        }
    }
    rows.softness(&joint);
    Grid::new("reading").min_col_width(70.0).show(ui, |ui| {
        for (title, values) in rows.0 {
            ui.weak(title);
            values.into_iter().for_each(|value| _ = ui.label(value));
            ui.end_row();
        }
    });
}

impl Rows {
    fn add<const N: usize>(&mut self, title: &'static str, values: [String; N]) {
        self.0.push((title, values.into()));
    }

    fn softness(&mut self, joint: &JointDef) {
        let Compliance {
            point,
            angle,
            limit,
            swing,
        } = joint.compliance;
        for (what, compliance) in [
            ("point", point),
            ("angle", angle),
            ("limit", limit),
            ("swing", swing),
        ] {
            if compliance > 0.0 {
                self.add("Compliance", [what.into(), format!("{compliance:.2e}")]);
            }
        }
        if joint.damping != [0.0; 2] {
            self.add(
                "Damped at",
                joint.damping.map(|rate| style::amount(rate, "/s")),
            );
        }
    }

    fn six_axes(&mut self, joint: GeneralJoint) {
        let slides = ["Along X", "Along Y", "Along Z"]
            .into_iter()
            .zip(joint.linear);
        let turns = ["About X", "About Y", "About Z"]
            .into_iter()
            .zip(joint.angular);
        let axes = slides
            .map(|it| (it, &SLIDE))
            .chain(turns.map(|it| (it, &TURN)));
        for ((title, axis), units) in axes {
            self.add(
                title,
                [if axis.is_locked() { "locked" } else { "free" }.into()],
            );
            if !axis.is_locked() {
                self.freedom(axis, units);
            }
        }
        if let Some(limit) = joint.swing_limit {
            self.add("Cone", [(TURN.coordinate)(limit)]);
        }
    }

    fn drives(&mut self, kind: JointKind) {
        match kind {
            JointKind::General(joint) => self.six_axes(joint),
            JointKind::Gear { ratio } => self.add("Ratio", [ratio.to_string()]),
            JointKind::RackAndPinion { radius } => self.add("Radius", [(SLIDE.coordinate)(radius)]),
            JointKind::Pulley { ratio, length, .. } => {
                self.add("Ratio", [ratio.to_string()]);
                self.freedom(length, &SLIDE);
            }
            JointKind::Custom => {}
            JointKind::Distance(slide) | JointKind::Prismatic(slide) => self.freedom(slide, &SLIDE),
            JointKind::Revolute(turn) => self.freedom(turn, &TURN),
            JointKind::Fixed(spring) => spring.into_iter().for_each(|it| self.rate(it, &SLIDE)),
            JointKind::Spherical {
                swing_limit,
                cone_friction,
                turns,
            } => {
                if let Some(limit) = swing_limit {
                    self.add(
                        "Cone",
                        [
                            (TURN.coordinate)(limit),
                            format!("friction {cone_friction}"),
                        ],
                    );
                }
                for (title, turn) in ["On the twist", "On swing Y", "On swing Z"]
                    .into_iter()
                    .zip(turns)
                {
                    if turn != JointAxis::default() {
                        self.add(title, []);
                        self.freedom(turn, &TURN);
                    }
                }
            }
        }
    }

    fn freedom(&mut self, freedom: JointAxis, units: &Units) {
        if let Some((lower, upper)) = freedom.limits {
            let limit = |it: f32| {
                if it.abs() < MAX_DISTANCE {
                    (units.coordinate)(it)
                } else {
                    "none".into()
                }
            };
            self.add("Limits", [lower, upper].map(limit));
        }
        if let Some(motor) = freedom.motor {
            self.motor(motor, units);
        }
        if let Some(spring) = freedom.spring {
            self.rate(spring, units);
            self.add("Rests at", [(units.coordinate)(spring.target)]);
        }
    }

    fn motor(&mut self, motor: MotorDef, units: &Units) {
        let speed = format!("{}/s", (units.coordinate)(motor.velocity));
        let force = if motor.max_force < MAX_FORCE {
            style::amount(motor.max_force, units.force)
        } else {
            "any force".into()
        };
        match motor.target {
            Some(target) => {
                self.add("Motor to", [(units.coordinate)(target), force]);
                if motor.velocity.abs() < MAX_SPEED {
                    self.add("Top speed", [speed]);
                }
            }
            None if motor.velocity == 0.0 => self.add("Friction", [force]),
            None => self.add("Motor at", [speed, force]),
        }
    }

    fn rate(&mut self, spring: SpringDef, units: &Units) {
        match spring.rate {
            SpringRate::Frequency {
                frequency,
                damping_ratio,
            } => {
                self.add(
                    "Spring",
                    [
                        style::amount(frequency, "Hz"),
                        format!("damping ratio {damping_ratio:.2}"),
                    ],
                );
            }
            SpringRate::Stiffness { stiffness, damping } => {
                self.add("Spring", [style::amount(stiffness, units.stiffness)]);
                self.add("Damping", [style::amount(damping, units.damping)]);
            }
        }
    }
}
