//! What faults do to the plain algorithms, and the recovering ones held to their claims.
//!
//! Unless a test says otherwise, the delay T is 1 ms, a stay is 5 ms, and five nodes are saturated.

mod dice;
mod figures;
mod interleavings;
mod oracle;
mod properties;
mod replay;
mod rig;
mod scripted;
mod storms;
mod verdicts;
mod worked_examples;
