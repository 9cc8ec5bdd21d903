//! What the programs of runs on processes have printed: the folder `output` of a result folder.

use std::path::Path;

use mutexlab_harness::Error;

use crate::commands::output;
use crate::experiment::Experiment;

const FOLDER: &str = "output";
const PREFIX: &str = "setting";

/// Has each case keep its logs there.
pub fn keep_in(results: &Path, experiment: &mut Experiment) {
    for (index, case) in experiment.cases.iter_mut().enumerate() {
        case.algorithm.keep_output(results.join(FOLDER).join(format!("{PREFIX}{index}")));
    }
}

/// Removes the logs of results that are being replaced, and no file of anyone else's.
pub fn remove(results: &Path) -> Result<(), Error> {
    let folder = results.join(FOLDER);
    let is_log = |name: &str| name.starts_with(PREFIX) && name.ends_with(".log");
    output::remove_own(&folder, is_log)
        .map_err(|error| Error::unwritable(&folder, error, "mend that, and try again"))
}
