//! Comparing and hashing values whose type is erased.

use std::any::Any;
use std::hash::{Hash, Hasher};

/// `Eq` and `Hash` in a form that a trait object can have.
pub(super) trait Value: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn feed(&self, hasher: &mut dyn Hasher);
}

impl<T: Any + Eq + Hash + Send + Sync> Value for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn feed(&self, mut hasher: &mut dyn Hasher) {
        self.hash(&mut hasher);
    }
}
