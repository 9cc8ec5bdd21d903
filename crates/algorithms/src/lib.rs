//! The distributed mutual exclusion algorithms that ship with mutexlab.
//!
//! To add one, write its file and give it a line in the list below. Commands, tests, benchmarks and
//! reports all take their algorithms from [`visit_all`].

use mutexlab_core::MutexAlgorithm;

pub mod support;

/// A checksum of this crate's source, by which saved results tell whether an algorithm has changed.
pub const SOURCE_CHECKSUM: &str = env!("SOURCE_CHECKSUM");

/// The sets in which the algorithms are offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    /// The algorithms that `compare` runs when none is named.
    Core,
    /// The others that courses and papers compare against.
    Wider,
    /// Those that survive some faults.
    Recovering,
}

/// Code to be run for each algorithm, with its type in hand.
pub trait Visitor {
    /// Called once for each algorithm, in the order of the list.
    fn visit<A: MutexAlgorithm>(&mut self, shelf: Shelf);
}

macro_rules! catalogue {
    ($($shelf:ident $module:ident::$algorithm:ident,)*) => {
        $(
            pub mod $module;
            pub use $module::$algorithm;
        )*

        /// Shows `visitor` every built-in algorithm.
        pub fn visit_all(visitor: &mut impl Visitor) {
            $(visitor.visit::<$algorithm>(Shelf::$shelf);)*
        }
    };
}

catalogue! {
    Core central::Central,
    Core token_ring::TokenRing,
    Core ricart_agrawala::RicartAgrawala,
    Core ricart_agrawala_token::RicartAgrawalaToken,
    Core ricart_agrawala_ring::RicartAgrawalaRing,
    Core suzuki_kasami::SuzukiKasami,
    Core raymond::Raymond,
    Wider lamport::Lamport,
    Wider carvalho_roucairol::CarvalhoRoucairol,
    Wider maekawa::Maekawa,
    Wider agrawal_el_abbadi::AgrawalElAbbadi,
    Wider naimi_trehel::NaimiTrehel,
    Wider neilsen_mizuno::NeilsenMizuno,
    Wider naimi_raymond::NaimiRaymond,
    Recovering central_failover::CentralFailover,
    Recovering central_lease::CentralLease,
    Recovering token_ring_recovering::TokenRingRecovering,
    Recovering ricart_agrawala_ack::RicartAgrawalaAck,
    Recovering ricart_agrawala_group::RicartAgrawalaGroup,
    Recovering raymond_recovering::RaymondRecovering,
}
