//! The `check` command, and the calls that stand for it in a program.

mod command;
mod library;
