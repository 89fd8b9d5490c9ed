//! Numbers ids in the order in which they first appear.

use indexmap::IndexSet;
use std::hash::Hash;

/// The position of an id among the distinct ones, which it joins if it is new.
pub fn intern<T: Hash + Eq>(ids: &mut IndexSet<T>, id: T) -> usize {
    let (position, _) = ids.insert_full(id);
    position
}
