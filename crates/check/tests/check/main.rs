//! The checker and the scenario language.

mod catalogue;
mod counts;
mod faults;
mod flawed;
mod floods;
mod inconclusive;
mod locks;
mod mistakes;
mod misuse;
mod scenarios;
mod servers;
mod support;
