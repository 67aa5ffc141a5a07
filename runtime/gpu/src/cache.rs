//! A map of bounded size that forgets what has not been used for longest.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

/// The hash is quick enough for every call.
type Map<K, V> = HashMap<Box<[K]>, V, foldhash::fast::FixedState>;

/// Entries are in two generations. When the young one is full, it takes the place of the old.
pub(super) struct Cache<K, V, const CAPACITY: usize> {
    young: Map<K, V>,
    old: Map<K, V>,
}

impl<K, V, const CAPACITY: usize> Default for Cache<K, V, CAPACITY> {
    fn default() -> Self {
        Cache { young: Map::default(), old: Map::default() }
    }
}

impl<K: Eq + Hash, V: Clone, const CAPACITY: usize> Cache<K, V, CAPACITY> {
    pub fn len(&self) -> usize {
        self.young.len() + self.old.len()
    }

    #[inline]
    pub fn get(&mut self, key: &[K]) -> Option<V> {
        if let Some(value) = self.young.get(key) {
            return Some(value.clone());
        }
        let (key, value) = self.old.remove_entry(key)?;
        self.insert(key, value.clone());
        Some(value)
    }

    pub fn insert(&mut self, key: Box<[K]>, value: V) {
        if self.young.len() >= CAPACITY / 2 {
            self.old = std::mem::take(&mut self.young);
        }
        self.young.insert(key, value);
    }
}

/// A key made of all the bytes that values would feed to a hasher, so unequal values give unequal keys.
#[derive(Default)]
pub(super) struct Key(pub SmallVec<[u8; 256]>);

impl Hasher for Key {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    #[inline]
    fn write_u8(&mut self, byte: u8) {
        self.0.push(byte);
    }

    fn finish(&self) -> u64 {
        unreachable!("a key is looked up by its bytes")
    }
}

#[test]
fn only_entries_in_use_outlive_many_others() {
    let mut cache = Cache::<u32, u32, 8>::default();
    for number in 0..1000 {
        cache.insert([number].into(), number + 1);
        assert_eq!(cache.get(&[0]), Some(1));
        assert!(cache.len() <= 8);
    }
    assert_eq!([1, 999].map(|number| cache.get(&[number])), [None, Some(1000)]);
}
