//! The four integrators, against closed forms.

use std::f32::consts::TAU;

use super::*;

const ORDERS: [f32; 4] = [1.0, 1.0, 2.0, 4.0];

fn rig(integrator: Integrator, substeps: u32) -> Rig {
    Rig::weightless()
        .with(|settings| (settings.integrator, settings.substeps) = (integrator, substeps))
}

fn add_field(rig: &mut Rig, force: impl Fn(Sample) -> Vec3 + Send + Sync + 'static) {
    rig.apply(Command::SetFields(vec![Field::new(force)]));
}

/// A 2 kg bob on a spring 3 m long, held a metre out along X.
fn add_spring(rig: &mut Rig, bob: Thing, frequency: f32, anchor: Vec3) -> BodyId {
    let bodies = [
        rig.add(ball(0.01).at(-3.0, 0.0, 0.0).fixed()),
        rig.add(bob.at(1.0, 0.0, 0.0).weighing(2.0)),
    ];
    let spring = Some(SpringDef {
        target: 3.0,
        rate: SpringRate::Frequency {
            frequency,
            damping_ratio: 0.0,
        },
    });
    let kind = JointKind::Distance(JointAxis {
        spring,
        ..JointAxis::default()
    });
    rig.join_at(
        bodies,
        [Pose::IDENTITY, Pose::new(anchor, Rot::IDENTITY)],
        kind,
    );
    bodies[1]
}

/// Over what it starts with.
fn energy(rig: &Rig, bob: BodyId, frequency: f32) -> f32 {
    let velocity = rig[bob].linear_velocity / (TAU * frequency);
    rig.position(bob).length_squared() + velocity.length_squared()
}

/// Halving the substep must divide the error by two to the power of the order.
fn assert_orders(error: impl Fn(Rig) -> f32) {
    for (&integrator, order) in Integrator::ALL.iter().zip(ORDERS) {
        // The fourth order would be lost in rounding at the others' substeps.
        let substeps = if order == 4.0 { 1 } else { 16 };
        let [coarse, fine] =
            [substeps, 2 * substeps].map(|substeps| error(rig(integrator, substeps)));
        let measured = libm::log2f(coarse / fine);
        assert!(
            (measured - order).abs() < 0.15,
            "{integrator:?} has order {measured}"
        );
    }
}

#[test]
fn the_orders_on_a_spring_are_one_one_two_and_four() {
    assert_orders(|mut rig| {
        let bob = add_spring(&mut rig, ball(0.1), 4.0, Vec3::ZERO);
        rig.run(19.0 * STEP);
        let (sine, cosine) = libm::sincosf(TAU * 4.0 * 19.0 * STEP);
        libm::hypotf(
            rig.position(bob).x - cosine,
            rig[bob].linear_velocity.x / (TAU * 4.0) + sine,
        )
    });
}

#[test]
fn a_field_of_place_and_of_velocity_is_asked_at_the_states_that_each_order_needs() {
    // A pull to the origin and a push across the motion share the work of a circle.
    const RATE: f32 = 20.0;
    assert_orders(|mut rig| {
        let body = rig.add(ball(0.1).at(1.0, 0.0, 0.0).moving(Vec3::Y * RATE));
        add_field(&mut rig, |at| {
            0.5 * at.mass * RATE * (Vec3::Z.cross(at.velocity) - at.position.as_vec3() * RATE)
        });
        rig.run(19.0 * STEP);
        let (sine, cosine) = libm::sincosf(RATE * 19.0 * STEP);
        rig.position(body).distance(Vec3::new(cosine, sine, 0.0))
    });
}

#[test]
fn explicit_euler_multiplies_a_springs_energy_in_each_substep() {
    let mut rig = rig(Integrator::ExplicitEuler, 4);
    let bob = add_spring(&mut rig, ball(0.1), 2.0, Vec3::ZERO);
    rig.run(2.0);
    let phase = TAU * 2.0 * STEP / 4.0;
    assert_close(
        energy(&rig, bob, 2.0) / libm::powf(1.0 + phase * phase, 480.0),
        1.0,
        1e-3,
    );
}

#[test]
fn semi_implicit_euler_and_verlet_keep_a_springs_energy_within_their_bounds() {
    let phase = TAU * 0.5 * STEP / 4.0;
    for (integrator, bound) in [
        (Integrator::SemiImplicitEuler, 0.5 * phase),
        (Integrator::VelocityVerlet, 0.25 * phase * phase),
    ] {
        let mut rig = rig(integrator, 4);
        let bob = add_spring(&mut rig, ball(0.1), 0.5, Vec3::ZERO);
        let error = rig.most(100.0, |rig| (energy(rig, bob, 0.5) - 1.0).abs());
        assert!(
            error < 1.1 * bound + 1e-4,
            "{integrator:?} is off by {error}"
        );
    }
}

#[test]
fn each_body_falls_as_its_own_integrator_says() {
    let mut rig = Rig::new();
    let leads = [-1.0, 1.0, 0.0, 0.0];
    let bodies = [0, 1, 2, 3].map(|index| {
        let integrator = Integrator::ALL[index];
        let mut body = ball(0.1).at(rig.bodies as f32, 0.0, 0.0);
        body.def.integrator = Some(integrator);
        rig.add(body)
    });
    rig.run(1.0);
    for (body, lead) in bodies.into_iter().zip(leads) {
        assert_close(
            rig.position(body).y,
            -0.5 * G * (1.0 + lead * STEP / 4.0),
            1e-4,
        );
    }
}

#[test]
fn a_spring_off_the_centre_turns_its_body_as_the_solver_does() {
    let [solved, others @ ..] = [
        Integrator::SemiImplicitEuler,
        Integrator::VelocityVerlet,
        Integrator::RungeKutta4,
    ]
    .map(|integrator| {
        let mut rig = rig(integrator, 64);
        let bob = add_spring(
            &mut rig,
            block(1.0, 2.0, 3.0),
            0.3,
            Vec3::new(0.0, 0.3, 0.2),
        );
        rig.run(1.0);
        rig.pose(bob) * Vec3::ONE
    });
    assert!(solved.distance(Vec3::new(2.0, 1.0, 1.0)) > 0.5);
    others
        .into_iter()
        .for_each(|other| assert_near(other, solved, 0.005));
}

#[test]
fn a_body_lands_and_rests_under_any_integrator_and_feels_a_field_there() {
    for &integrator in Integrator::ALL {
        let mut rig = Rig::new().with(|settings| settings.integrator = integrator);
        rig.add(floor());
        let body = rig.add(block(2.0, 0.5, 2.0).at(0.0, 3.0, 0.0));
        add_field(&mut rig, |_| Vec3::NAN);
        rig.run(2.0);
        assert_near(rig.position(body), Vec3::Y * 0.25, 0.005);
        add_field(&mut rig, |at| Vec3::X * at.mass * 0.7 * G);
        rig.run(1.0);
        assert_close(rig[body].linear_velocity.x, 0.2 * G, 0.01);
    }
}
