//! Labels worked out from the stored judgements: a person's own, the reference, the pooled label and rulings.

pub mod derived;
pub mod judged_items;
pub mod person;
pub mod preview;
pub mod reference;

pub mod takes;
pub mod traces;
