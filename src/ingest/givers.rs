//! Which files gave a record, so that `load --replace` can drop those that no file gives any more.

use crate::store::{Giver, Head, Result, WritableLedger};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

/// What a load with `--replace` has seen.
#[derive(Default)]
pub struct Replacement {
    /// The serial number of each record, with each file that gave it.
    given: FxHashSet<(u64, Giver)>,
    /// Files and folders that were not read whole. What they seem to lack may be what could not be read.
    pub doubtful: Vec<PathBuf>,
}

impl Replacement {
    pub fn note(&mut self, serial: u64, giver: Giver) {
        self.given.insert((serial, giver));
    }

    pub fn doubt(&mut self, file: &Path) {
        if self.doubtful.last().is_none_or(|last| last != file) {
            self.doubtful.push(file.to_owned());
        }
    }

    /// Makes the files at and under `roots` the givers of only what they gave now. Returns the records left with none.
    pub fn apply(&self, ledger: &mut WritableLedger<'_>, roots: &[PathBuf]) -> Result<Vec<Head>> {
        let doubtful: FxHashSet<_> = self.doubtful.iter().map(PathBuf::as_path).collect();
        let mut replaced = FxHashSet::default();
        for root in roots {
            let files = ledger.read().files_under(root)?.into_iter();
            replaced.extend(
                files.filter(|file| !file.ancestors().any(|path| doubtful.contains(path))).map(|file| Giver::of(&file)),
            );
        }
        let has_left =
            |head: &Head, giver: &Giver| replaced.contains(giver) && !self.given.contains(&(head.serial, *giver));
        let mut abandoned = Vec::new();
        for head in ledger.read().heads_where(|head| head.givers.iter().any(|giver| has_left(head, giver)))? {
            let givers: Vec<_> = head.givers.iter().copied().filter(|giver| !has_left(&head, giver)).collect();
            if givers.is_empty() {
                abandoned.push(head);
            } else {
                ledger.put_head(&Head { givers, ..head })?;
            }
        }
        Ok(abandoned)
    }
}
