//! What faults do to the plain algorithms, and the recovering ones held to their claims.
//!
//! Unless a test says otherwise, a critical section lasts 5 ms and five nodes are saturated.

mod interleavings;
mod outages;
mod random_faults;
mod verdicts;
mod worked_examples;
