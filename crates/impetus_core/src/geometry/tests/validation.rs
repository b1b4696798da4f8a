use glam::Quat;

use super::*;
use crate::geometry::{ColliderShape, ShapeError, Solid};

const BALL: ColliderShape = ColliderShape::Sphere { radius: 1.0 };

fn error(shape: ColliderShape) -> ShapeError {
    Solid::new(&shape).unwrap_err()
}

fn wrapped(shape: ColliderShape) -> ColliderShape {
    ColliderShape::Compound {
        parts: vec![(Vec3::ZERO, Quat::IDENTITY, shape)],
    }
}

#[test]
fn every_size_must_be_positive_and_finite() {
    for bad in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        for shape in [
            ColliderShape::Sphere { radius: bad },
            ColliderShape::Cuboid {
                size: Vec3::new(1.0, 1.0, bad),
            },
            ColliderShape::Capsule {
                radius: bad,
                length: 1.0,
            },
            ColliderShape::Cylinder {
                radius: bad,
                height: 1.0,
            },
            ColliderShape::Cylinder {
                radius: 1.0,
                height: bad,
            },
        ] {
            assert!(matches!(error(shape), ShapeError::BadSize { .. }));
        }
        assert_eq!(
            Solid::new(&ColliderShape::Capsule {
                radius: 1.0,
                length: bad
            })
            .is_ok(),
            bad == 0.0
        );
    }
}

#[test]
fn mass_and_inertia_must_fit_an_f32() {
    assert_eq!(
        error(ColliderShape::Sphere { radius: 1e-9 }),
        ShapeError::TooSmall
    );
    assert_eq!(
        error(ColliderShape::Cuboid {
            size: Vec3::splat(1e9)
        }),
        ShapeError::TooLarge
    );
    let far = [-1e30, 1e30].map(|x| (Vec3::X * x, Quat::IDENTITY, BALL));
    assert_eq!(
        error(ColliderShape::Compound { parts: far.into() }),
        ShapeError::TooLarge
    );
}

#[test]
fn degenerate_hulls_are_told_apart() {
    let of = |points: Vec<Vec3>| error(ColliderShape::ConvexHull { points });
    let tetrahedron = |size: f32| {
        [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]
            .map(|point| point * size)
            .to_vec()
    };
    let mut random = Dice(21);
    assert_eq!(of(Vec::new()), ShapeError::TooFewPoints { count: 0 });
    assert_eq!(of(tetrahedron(1e-23)), ShapeError::TooSmall);
    assert_eq!(of(tetrahedron(3e38)), ShapeError::TooLarge);
    assert_eq!(
        of([tetrahedron(1.0), vec![Vec3::NAN]].concat()),
        ShapeError::BadPoint { index: 4 }
    );
    assert_eq!(of(vec![Vec3::ONE; 50]), ShapeError::FlatHull);
    for _ in 0..200 {
        let pose = random.pose(10.0);
        assert_eq!(
            of((0..10).map(|i| pose * (Vec3::X * i as f32)).collect()),
            ShapeError::FlatHull
        );
        assert_eq!(
            of((0..20)
                .map(|_| pose * random.vector(1.0).with_y(0.0))
                .collect()),
            ShapeError::FlatHull
        );
    }
}

#[test]
fn a_compound_names_the_part_at_fault() {
    assert_eq!(
        error(ColliderShape::Compound { parts: Vec::new() }),
        ShapeError::EmptyCompound
    );
    assert_eq!(
        error((0..100).fold(BALL, |inner, _| wrapped(inner))),
        ShapeError::NestedTooDeeply
    );
    for (position, rotation) in [
        (Vec3::NAN, Quat::IDENTITY),
        (Vec3::ZERO, Quat::NAN),
        (Vec3::ZERO, Quat::from_array([0.0; 4])),
    ] {
        let parts = vec![
            (Vec3::ZERO, Quat::IDENTITY, BALL),
            (position, rotation, BALL),
        ];
        let expected = ShapeError::InPart {
            index: 1,
            error: Box::new(ShapeError::BadPose),
        };
        assert_eq!(error(ColliderShape::Compound { parts }), expected);
    }
    assert_eq!(
        error(wrapped(ColliderShape::Sphere { radius: -2.0 })).to_string(),
        "part 0 of the compound: the sphere's radius must be positive and finite, but is -2"
    );
}

#[test]
fn a_solid_is_saved_as_its_shape() {
    let text = ron::to_string(&Solid::new(&wrapped(BALL)).unwrap()).unwrap();
    assert_eq!(text, ron::to_string(&wrapped(BALL)).unwrap());
}
