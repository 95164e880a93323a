//! What only the released observations ask of a survey.

pub mod around;
pub mod candidates;
pub mod plain;
pub mod team;
