//! Numbers and tables as people read, write and save them.

pub mod figure;
pub mod file;
pub mod layout;
pub mod number;
pub mod sheet;
pub mod table;
