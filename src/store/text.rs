//! A generation's text index, which is built again from the read index if it is missing or damaged.

use super::{Generation, Result, ScratchFolder, is_read_only, locked};
use crate::fulltext::{self, TEXT_FOLDER, TextIndex};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::sync::Arc;

impl Generation {
    /// What `read` finds in the text index as it is. An error means that it is missing or damaged.
    pub fn read_text<T>(&self, read: impl Fn(&TextIndex) -> io::Result<T>) -> io::Result<T> {
        let held = locked(&self.text).clone();
        if let Some(found) = held.and_then(|text| read(&text).ok()) {
            return Ok(found);
        }
        // Another process may have built it again.
        let text = Arc::new(TextIndex::open(&self.path.join(TEXT_FOLDER))?);
        *locked(&self.text) = Some(text.clone());
        read(&text)
    }

    pub fn has_sound_text(&self) -> bool {
        TextIndex::open(&self.path.join(TEXT_FOLDER)).and_then(|text| text.check_whole()).is_ok()
    }

    /// Builds the text index again, unless all of it is sound. Where nothing can be written, only this process gets it.
    pub fn mend_text(&self) -> Result<()> {
        if self.has_sound_text() {
            return Ok(());
        }
        let index = self.sound_index()?;
        let lock = match File::create(self.path.join("text.lock")) {
            Err(error) if is_read_only(&error) => {
                // Its files stay mapped after they are deleted.
                let scratch = ScratchFolder::new()?;
                fulltext::write_whole(scratch.path(), &index)?;
                index.check()?;
                *locked(&self.text) = Some(Arc::new(TextIndex::open(scratch.path())?));
                return Ok(());
            }
            other => other?,
        };
        lock.lock()?;
        if self.has_sound_text() {
            return Ok(());
        }
        let (unfinished, folder) = (self.path.join("text.new"), self.path.join(TEXT_FOLDER));
        for old in [&unfinished, &folder] {
            fs::remove_dir_all(old)
                .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
        }
        fulltext::write_whole(&unfinished, &index)?;
        index.check()?;
        Ok(fs::rename(unfinished, folder)?)
    }
}
