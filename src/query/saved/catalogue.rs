//! The shipped queries, and those in the user's folder as it is now.

use super::SavedQuery;
use crate::failure::{Cause, Failure, suggestion};
use crate::input;
use rust_embed::Embed;
use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Embed)]
#[folder = "queries"]
struct Shipped;

type ParsedQuery = Result<Arc<SavedQuery>, String>;

#[derive(Default)]
pub struct Catalogue {
    folder: Option<PathBuf>,
    /// By name, with the text that each was parsed from.
    parsed: Mutex<HashMap<String, (String, ParsedQuery)>>,
}

enum Location {
    Shipped(String),
    File(PathBuf),
}

fn query_name(path: &Path) -> Option<String> {
    let is_query = path
        .extension()
        .is_some_and(|suffix| suffix.eq_ignore_ascii_case("rq") || suffix.eq_ignore_ascii_case("sparql"));
    path.file_stem()?.to_str().filter(|name| is_query && !name.starts_with('.')).map(str::to_owned)
}

impl Catalogue {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, ..Self::default() }
    }

    /// A file of the user's takes the place of a shipped one of that name.
    fn locations(&self) -> BTreeMap<String, Location> {
        let shipped = Shipped::iter()
            .filter_map(|file| Some((query_name(Path::new(&*file))?, Location::Shipped(file.into_owned()))));
        let files = self.folder.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        shipped.chain(files.filter_map(|path| Some((query_name(&path)?, Location::File(path))))).collect()
    }

    fn parse(&self, name: &str, location: &Location) -> ParsedQuery {
        let (text, place) = match location {
            Location::Shipped(file) => {
                (input::decode_all(&*Shipped::get(file).map(|file| file.data).unwrap_or_default(), None), file.clone())
            }
            Location::File(path) => {
                (File::open(path).and_then(|file| input::decode_all(file, None)), path.display().to_string())
            }
        };
        let text = text.map_err(|error| format!("{place}: {error}"))?;
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        if parsed.get(name).is_none_or(|(known, _)| *known != text) {
            let is_users = matches!(location, Location::File(_));
            let query = SavedQuery::parse(name, &text).map_err(|fault| format!("{place}: {fault}"));
            let query = query.map(|query| Arc::new(SavedQuery { is_users, ..query }));
            parsed.insert(name.into(), (text, query));
        }
        parsed[name].1.clone()
    }

    /// A file that lies beside the user's queries, if there is one of that name.
    pub fn own_file(&self, name: &str) -> std::io::Result<Option<String>> {
        let path = self.folder.as_ref().map(|folder| folder.join(name)).filter(|path| path.exists());
        path.map(|path| input::decode_all(File::open(path)?, None)).transpose()
    }

    pub fn has(&self, name: &str) -> bool {
        self.locations().contains_key(name)
    }

    pub fn get(&self, name: &str) -> Result<Arc<SavedQuery>, Failure> {
        let locations = self.locations();
        let unknown = || {
            Cause::NotFound.because(format!(
                "there is no saved query {name:?}{}",
                suggestion(name, locations.keys().map(String::as_str))
            ))
        };
        self.parse(name, locations.get(name).ok_or_else(unknown)?).map_err(|fault| Cause::Internal.because(fault))
    }

    /// The usable queries by name, but those behind the site's pages; and what is wrong with or ignored in any file.
    pub fn all(&self) -> (Vec<Arc<SavedQuery>>, Vec<String>) {
        let (mut queries, mut faults) = (Vec::new(), Vec::new());
        for (name, location) in self.locations() {
            if matches!(&location, Location::Shipped(file) if file.starts_with("site/")) {
                continue;
            }
            match self.parse(&name, &location) {
                Ok(query) => {
                    faults.extend(
                        query
                            .unsupported
                            .iter()
                            .map(|key| format!("{name}: the decorator `{key}` is unsupported, and has no effect")),
                    );
                    queries.push(query);
                }
                Err(fault) => faults.push(fault),
            }
        }
        (queries, faults)
    }
}
