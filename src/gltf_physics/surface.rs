//! Materials and collision filters.

use std::collections::BTreeMap;

use super::document::List;
use super::schema::{Combine, Filter, Material, Parsed};
use crate::validation::{Checked, FRICTION, RESTITUTION, STATIC_FRICTION};
use crate::{CoefficientCombine, CollisionLayers, Friction, LayerMask, Restitution};

/// The draft's default for both coefficients of a material.
const DEFAULT_FRICTION: f32 = 0.6;

pub fn material(given: &Material) -> Checked<(Friction, Restitution)> {
    let sliding = FRICTION.check(given.dynamic_friction.unwrap_or(DEFAULT_FRICTION))?;
    let sticking = STATIC_FRICTION.check(given.static_friction.unwrap_or(DEFAULT_FRICTION))?;
    Ok((
        Friction::new(sliding)
            .with_static_coefficient(sticking)
            .with_combine_rule(rule(given.friction_combine)),
        Restitution::new(RESTITUTION.check(given.restitution)?)
            .with_combine_rule(rule(given.restitution_combine)),
    ))
}

/// In glTF, `average` beats `minimum`, which beats `maximum`, which beats `multiply`. Any of them beats no rule.
fn rule(given: Option<Combine>) -> CoefficientCombine {
    match given {
        Some(Combine::Average) => CoefficientCombine::AverageFirst,
        Some(Combine::Minimum) => CoefficientCombine::MinFirst,
        Some(Combine::Maximum) => CoefficientCombine::Max,
        Some(Combine::Multiply) => CoefficientCombine::Multiply,
        None => CoefficientCombine::Average,
    }
}

/// The layer of each of a file's collision systems. There is none for those that came too late.
pub struct Systems(BTreeMap<String, Option<u32>>);

impl Systems {
    /// Blender's `System_N` is layer N, so that files agree with each other and with the game. Other names take the
    /// free layers from the last one down, in alphabetical order.
    pub fn new(filters: List) -> Self {
        let lists = filters.items.iter().filter_map(|it| it.as_object());
        let lists = lists.flatten().filter(|(key, _)| key.ends_with("Systems"));
        let names = lists.filter_map(|(_, list)| list.as_array()).flatten();
        let numbered = |name: &str| (0..u32::BITS).find(|layer| name == format!("System_{layer}"));
        let mut layers = BTreeMap::new();
        for name in names.filter_map(|it| it.as_str()) {
            layers
                .entry(name.to_owned())
                .or_insert_with(|| numbered(name));
        }
        let taken = Vec::from_iter(layers.values().flatten().copied());
        let mut free = (0..u32::BITS).rev().filter(|layer| !taken.contains(layer));
        for layer in layers.values_mut().filter(|it| it.is_none()) {
            *layer = free.next();
        }
        Self(layers)
    }

    pub fn layers(&self, filter: Filter) -> Parsed<CollisionLayers> {
        let memberships = self.mask(filter.collision_systems, LayerMask::DEFAULT)?;
        let allowed = self.mask(filter.collide_with_systems, LayerMask::ALL)?;
        let forbidden = self.mask(filter.not_collide_with_systems, LayerMask::NONE)?;
        Ok(CollisionLayers::new(memberships, allowed & !forbidden))
    }

    fn mask(&self, names: Option<Vec<String>>, default: LayerMask) -> Parsed<LayerMask> {
        let Some(names) = names else {
            return Ok(default);
        };
        names
            .iter()
            .try_fold(LayerMask::NONE, |mask, name| match self.0.get(name) {
                Some(&Some(layer)) => Ok(mask | LayerMask(1 << layer)),
                _ => Err(format!(
                    "there is no layer left for {name:?}: a file may have 32 systems"
                )),
            })
    }
}
