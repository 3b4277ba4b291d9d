//! The stated limits. Input past one is refused by name.

pub const ITEMS: u64 = 10_000_000;
pub const ITEM_BYTES: usize = 1_000_000;
pub const VARIABLES: usize = 200;
pub const CATEGORIES: usize = 1_000;
pub const MEMBERS: usize = 26;
pub const STEPS: usize = 10_000;
pub const CALLS_AT_ONCE: usize = 256;
