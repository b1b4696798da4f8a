//! x

mod batch;
mod friction;
mod inputs;
mod prepare;
mod restitution;
mod rolling;
mod solve;
mod store;
mod turning;

pub use self::batch::ContactBatch;
pub use self::inputs::prefetch_contacts;
pub use self::turning::TurningBatch;
