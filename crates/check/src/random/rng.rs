//! The generator of random schedules.

/// It gives the same numbers on every machine.
pub(super) type Rng = rand::rngs::Xoshiro256PlusPlus;
