//! What dogs that see the same would all work out, once for all of them.

pub mod cloud;
pub mod site;
pub mod tree;
