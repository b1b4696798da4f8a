//! Naming layers, and sets of them.

use bevy_impetus::prelude::*;

use crate::support::{Rig, assert_close};

#[derive(PhysicsLayer, Clone, Copy, Debug, Default)]
enum Layer {
    Player,
    Enemy = 40,
    #[default]
    Level,
    Ghost,
}

#[test]
fn the_default_variant_is_the_first_layer_and_the_rest_keep_their_order() {
    let layers = [Layer::Level, Layer::Player, Layer::Enemy, Layer::Ghost];
    assert_eq!(layers.map(|layer| layer.to_bits()), [1, 2, 4, 8]);
    assert_eq!(Layer::all_bits(), 0b1111);
    assert_eq!(CollisionLayers::default().memberships, Layer::default());
}

#[test]
fn an_enum_may_fill_all_the_layers_and_needs_no_default() {
    #[derive(PhysicsLayer)]
    #[expect(dead_code, reason = "only the ends are looked at")]
    #[rustfmt::skip]
    enum Full {
        A0, A1, A2, A3, A4, A5, A6, A7, B0, B1, B2, B3, B4, B5, B6, B7,
        C0, C1, C2, C3, C4, C5, C6, C7, D0, D1, D2, D3, D4, D5, D6, D7,
    }
    assert_eq!([Full::A0.to_bits(), Full::D7.to_bits()], [1, 1 << 31]);
    assert_eq!(Full::all_bits(), u32::MAX);
}

#[test]
fn a_type_that_implements_the_one_method_is_still_a_layer() {
    struct Team(u32);
    impl PhysicsLayer for Team {
        fn to_bits(&self) -> u32 {
            1 << self.0
        }
    }
    let team: &dyn PhysicsLayer = &Team(3);
    assert_eq!(LayerMask::from(Team(3)), team.to_bits());
    assert_eq!(Team::all_bits(), u32::MAX);
}

#[test]
fn masks_behave_as_sets() {
    let mut mask = LayerMask::NONE;
    mask.add([Layer::Player, Layer::Enemy]);
    assert_eq!(mask, 0b0110);
    assert!(mask.has_all(Layer::Enemy) && !mask.has_all([Layer::Enemy, Layer::Ghost]));
    mask.remove([Layer::Player, Layer::Ghost]);
    assert_eq!(mask, Layer::Enemy);
    mask ^= 0b0101;
    assert!(matches!(mask, LayerMask::DEFAULT));
    mask |= Layer::Ghost;
    assert_eq!(mask, [Layer::Level, Layer::Ghost]);
    mask &= !LayerMask::DEFAULT;
    assert_eq!(mask ^ Layer::Ghost, LayerMask::NONE);
    assert!(LayerMask::NONE < mask);
}

#[test]
fn a_filter_tests_a_collider_as_a_query_would() {
    let mut rig = Rig::new();
    let [kept, excluded] = [(); 2].map(|()| rig.spawn(()));
    let filter = SpatialQueryFilter::from_mask(Layer::Enemy).with_excluded_entities([excluded]);
    assert!(filter.test(kept, CollisionLayers::ALL_MEMBERSHIPS));
    assert!(!filter.test(excluded, CollisionLayers::ALL_MEMBERSHIPS));
    assert!(!filter.test(kept, CollisionLayers::DEFAULT));
    assert!(!filter.test(kept, CollisionLayers::ALL_FILTERS));
}

#[test]
fn derived_layers_decide_what_collides() {
    let mut rig = Rig::new();
    rig.floor();
    let [player, ghost] = [0.0, 3.0].map(|x| rig.cube(x, 0.5, 0.0));
    rig.insert(player, CollisionLayers::new(Layer::Player, Layer::Level));
    rig.insert(ghost, CollisionLayers::new(Layer::Ghost, Layer::Enemy));
    rig.run_for(1.0);
    assert_close(rig.position(player).y, 0.5, 0.01);
    assert!(rig.position(ghost).y < -4.0);
}
