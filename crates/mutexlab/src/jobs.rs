//! How many things run at once.

use std::num::NonZeroUsize;

use mutexlab_harness::{BadInput, bad_input};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The cores that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// What `--jobs` asks for, or else every core.
pub fn count(flag: Option<NonZeroUsize>) -> usize {
    flag.map_or_else(cores, NonZeroUsize::get)
}

pub fn pool(jobs: usize) -> Result<ThreadPool, BadInput> {
    let pool = ThreadPoolBuilder::new().num_threads(jobs).build();
    pool.map_err(|error| bad_input!("cannot start {jobs} jobs: {error}; lower --jobs"))
}
