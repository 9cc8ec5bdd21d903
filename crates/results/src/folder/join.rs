//! Joins the folders of the shards of one experiment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mutexlab_harness::names::in_words;
use mutexlab_harness::{BadInput, Error, bad_input, refuse};

use super::finished::read_finished;
use crate::results::Results;

/// Reads a whole experiment from its one folder, or from the folders of all its shards.
pub fn join_shards(folders: &[PathBuf]) -> Result<Results, Error> {
    let shards = folders.iter().map(|folder| Ok((folder.as_path(), read_finished(folder)?)));
    let shards = shards.collect::<Result<Vec<_>, Error>>()?;
    require_each_shard_once(&shards)?;
    let mut shards = shards.into_iter().map(|(_, shard)| shard);
    let mut whole = shards.next().ok_or_else(|| bad_input!("name a result folder"))?;
    for shard in shards {
        whole.manifest.add_machines(&shard.manifest);
        whole.summaries.extend(shard.summaries);
    }
    whole.manifest.shard = None;
    whole.summaries.sort_by_key(|summary| summary.setting);
    Ok(whole)
}

fn require_each_shard_once(shards: &[(&Path, Results)]) -> Result<(), BadInput> {
    let Some((first_folder, first)) = shards.first() else { return Ok(()) };
    let place = |results: &Results| results.manifest.shard.map_or((1, 1), |s| (s.number, s.count));
    let (first_name, (_, count)) = (first_folder.display(), place(first));
    let mut seen = BTreeMap::new();
    for (folder, shard) in shards {
        let (name, (number, of)) = (folder.display(), place(shard));
        if let Some(clash) = shard.manifest.clash_with(&first.manifest) {
            refuse!("{name} does not go with {first_name}: it holds {clash}; leave one out");
        }
        if of != count {
            refuse!(
                "{first_name} is from a split into {count} and {name} from a split into {of}, so \
                 they overlap; join the shards of one split"
            );
        }
        if let Some(earlier) = seen.insert(number, folder.display()) {
            let share = shard.manifest.share();
            refuse!("{earlier} and {name} overlap: both hold {share}; leave one out");
        }
    }
    if seen.len() < count {
        let missing = in_words((1..=count).filter(|number| !seen.contains_key(number)));
        refuse!(
            "the experiment has {count} shards and these lack {missing}; name all their folders"
        );
    }
    Ok(())
}
