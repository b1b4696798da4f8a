//! Turns the structs of an older format into today's types.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use glam::{DVec3, Mat3, Quat, Vec3};

/// A stored value that stands for a `Today`.
pub trait Upgrade<Today> {
    fn upgrade(self) -> Today;
}

/// Declares stored structs that upgrade to today's field by field. The fields after a `+` are new in today's struct,
/// and are given with their values, or all at once after `..`.
/// A renamed field keeps its stored name through `#[serde(rename)]`. A struct that
/// has changed in another way needs its own `impl`.
macro_rules! structs {
    ($(
        $name:ident => $today:path { $($(#[$stored:meta])* $field:ident: $type:ty),* $(,)? }
        $(+ { $($new:ident: $value:expr),* $(,)? })?
        $(.. ($rest:expr))?
    )*) => {$(
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $($(#[$stored])* pub $field: $type,)*
        }

        impl Upgrade<$today> for $name {
            fn upgrade(self) -> $today {
                $today {
                    $($field: self.$field.upgrade(),)*
                    $($($new: $value,)*)?
                    $(..$rest)?
                }
            }
        }
    )*};
}

/// The same for enums, variant by variant. The names in round brackets are not stored.
macro_rules! enums {
    ($(
        $name:ident => $today:path {$(
            $variant:ident
            $(($($item:ident: $item_type:ty),*))?
            $({ $($field:ident: $type:ty),* })?
        ),* $(,)?}
    )*) => {$(
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub enum $name {
            $($variant $(($($item_type),*))? $({ $($field: $type),* })?,)*
        }

        impl Upgrade<$today> for $name {
            fn upgrade(self) -> $today {
                type Today = $today;
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        Today::$variant $(($($item.upgrade()),*))? $({ $($field: $field.upgrade()),* })?
                    }
                )*}
            }
        }
    )*};
}

/// Today's tuple structs of one field, each of which is stored as that field.
macro_rules! newtypes {
    ($($stored:ty => $($today:path),+;)*) => {$($(
        impl Upgrade<$today> for $stored {
            fn upgrade(self) -> $today {
                $today(self.upgrade())
            }
        }
    )+)*};
}

macro_rules! unchanged {
    ($($type:ty),*) => {$(
        impl Upgrade<$type> for $type {
            fn upgrade(self) -> Self {
                self
            }
        }
    )*};
}

unchanged!(bool, u8, u32, u64, f32, f64, Duration, Vec3, Quat, Mat3);

impl Upgrade<f64> for f32 {
    fn upgrade(self) -> f64 {
        self.into()
    }
}

impl Upgrade<DVec3> for Vec3 {
    fn upgrade(self) -> DVec3 {
        self.as_dvec3()
    }
}

impl<A: Upgrade<B>, B> Upgrade<Option<B>> for Option<A> {
    fn upgrade(self) -> Option<B> {
        self.map(A::upgrade)
    }
}

impl<A: Upgrade<B>, B> Upgrade<Box<B>> for Box<A> {
    fn upgrade(self) -> Box<B> {
        Box::new(A::upgrade(*self))
    }
}

impl<A: Upgrade<B>, B, const N: usize> Upgrade<[B; N]> for [A; N] {
    fn upgrade(self) -> [B; N] {
        self.map(A::upgrade)
    }
}

impl<A: Upgrade<B>, B> Upgrade<Vec<B>> for Vec<A> {
    fn upgrade(self) -> Vec<B> {
        self.into_iter().map(A::upgrade).collect()
    }
}

impl<A: Upgrade<B>, B> Upgrade<VecDeque<B>> for Vec<A> {
    fn upgrade(self) -> VecDeque<B> {
        Upgrade::<Vec<B>>::upgrade(self).into()
    }
}

impl<K: Upgrade<L>, L: Ord, A: Upgrade<B>, B> Upgrade<BTreeMap<L, B>> for BTreeMap<K, A> {
    fn upgrade(self) -> BTreeMap<L, B> {
        self.into_iter().map(Upgrade::upgrade).collect()
    }
}

impl<A: Upgrade<X>, B: Upgrade<Y>, X, Y> Upgrade<(X, Y)> for (A, B) {
    fn upgrade(self) -> (X, Y) {
        (self.0.upgrade(), self.1.upgrade())
    }
}

impl<A: Upgrade<X>, B: Upgrade<Y>, C: Upgrade<Z>, X, Y, Z> Upgrade<(X, Y, Z)> for (A, B, C) {
    fn upgrade(self) -> (X, Y, Z) {
        (self.0.upgrade(), self.1.upgrade(), self.2.upgrade())
    }
}
