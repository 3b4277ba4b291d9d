//! Holds Moot's rules. Nothing here reads a file, a clock or a socket.

pub mod codebook;
pub mod conformity;
pub mod digest;
pub mod evidence;
pub mod hesitation;
pub mod jury;
pub mod keys;
pub mod limits;
pub mod lineage;
pub mod message;
pub mod passages;
pub mod phrases;
pub mod problem;
pub mod rooms;
pub mod sample;
pub mod schema;
pub mod settings;
pub mod stats;
pub mod team;
pub mod templates;
pub mod text;
pub mod traces;
pub mod trial;
pub mod value;
pub mod yaml;

#[cfg(test)]
mod testing;
