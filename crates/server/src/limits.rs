//! How large and how frequent requests may be. `docs/sharing.md` states these.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::locked;

pub const BODY_BYTES: usize = 64_000;
pub const HOST_BODY_BYTES: usize = 16_000_000;
pub const HEADER_BYTES: usize = 16_384;
/// For a handshake, a request's headers or its body, and for an idle connection.
pub const PATIENCE: Duration = Duration::from_secs(10);
pub const CONNECTIONS: usize = 900;
/// A whole room may be behind one address.
const CONNECTIONS_AN_ADDRESS: usize = 400;
const WAITS_A_BROWSER: usize = 8;
/// Beyond this many keys, those whose allowance is full again are forgotten.
const KEYS_KEPT: usize = 10_000;

pub struct Limits {
    pub by_address: Rate<IpAddr>,
    pub by_browser: Rate<String>,
    /// Its lock is held over a whole attempt, so that many at once cannot all slip in before the first is counted.
    pub wrong_codes: Mutex<Rate<IpAddr>>,
    pub connections: Slots<IpAddr>,
    pub waits: Slots<String>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            by_address: Rate::new(500.0, 1_000.0),
            by_browser: Rate::new(20.0, 60.0),
            wrong_codes: Rate::new(1.0 / 12.0, 10.0).into(),
            connections: Slots::new(CONNECTIONS_AN_ADDRESS),
            waits: Slots::new(WAITS_A_BROWSER),
        }
    }
}

/// An allowance for each key that fills up again at an even pace.
pub struct Rate<K> {
    per_second: f64,
    most: f64,
    left: Mutex<HashMap<K, (f64, Instant)>>,
}

impl<K: Eq + Hash> Rate<K> {
    fn new(per_second: f64, most: f64) -> Self {
        Self { per_second, most, left: Mutex::default() }
    }

    /// Needs one to be left, and takes `cost`. Otherwise gives the seconds until one is.
    pub fn take(&self, key: K, cost: f64) -> Result<(), u64> {
        let (now, mut all) = (Instant::now(), locked(&self.left));
        let refilled =
            |(left, since): &(f64, Instant)| (left + self.per_second * (now - *since).as_secs_f64()).min(self.most);
        if all.len() >= KEYS_KEPT && all.len() == all.capacity() {
            all.retain(|_, allowance| refilled(allowance) < self.most);
        }
        let allowance = all.entry(key).or_insert((self.most, now));
        let left = refilled(allowance);
        if left < 1.0 {
            return Err(((1.0 - left) / self.per_second).ceil() as u64);
        }
        *allowance = (left - cost, now);
        Ok(())
    }
}

/// So many at once for each key.
pub struct Slots<K> {
    most: usize,
    taken: Arc<Mutex<HashMap<K, usize>>>,
}

pub struct Slot<K: Eq + Hash> {
    key: K,
    taken: Arc<Mutex<HashMap<K, usize>>>,
}

impl<K: Eq + Hash + Clone> Slots<K> {
    fn new(most: usize) -> Self {
        Self { most, taken: Arc::default() }
    }

    pub fn take(&self, key: K) -> Option<Slot<K>> {
        let mut all = locked(&self.taken);
        let taken = all.entry(key.clone()).or_default();
        (*taken < self.most).then(|| {
            *taken += 1;
            Slot { key, taken: self.taken.clone() }
        })
    }
}

impl<K: Eq + Hash> Drop for Slot<K> {
    fn drop(&mut self) {
        let mut all = locked(&self.taken);
        if all.get_mut(&self.key).is_some_and(|taken| std::mem::replace(taken, *taken - 1) == 1) {
            all.remove(&self.key);
        }
    }
}
