//! Indices into the state's arrays. Work is ordered by them, so no result depends on anything else.

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl From<$name> for usize {
            #[inline]
            fn from(id: $name) -> usize {
                id.0 as usize
            }
        }

        impl From<usize> for $name {
            #[inline]
            fn from(index: usize) -> Self {
                Self(index as u32)
            }
        }
    };
}

id!(BodyId);
id!(ColliderId);
id!(JointId);
id!(WheelId);
id!(
    /// One convex piece of a collider.
    PartId
);
id!(
    /// Two parts whose bounds overlap.
    PairId
);
