//! Global states in a form that is small, and quick to step and to compare.
//!
//! A state is a [`Word`] for each process, which refers to the [`Tables`] of distinct local states.
//! A [`Memo`] takes steps on such states, and a [`Store`] is a set of them.

mod cluster;
mod faults;
mod memo;
mod store;
mod tables;
mod word;

pub(crate) use cluster::Packed;
pub(crate) use memo::{Memo, Pending, Receivers};
pub(crate) use store::Store;
pub(crate) use tables::{Addressed, REQUEST, Tables};
pub(crate) use word::{EXTRA_WORDS, Word, faults_word, timers_word};
