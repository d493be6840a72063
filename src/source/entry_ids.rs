//! The identifiers that an entry of somebody's library has outside their own fields.

use super::Finding;
use crate::model::iri::web_address;
use crate::model::{Field, Id, Kind, ListField, Scheme};
use regex::Regex;
use std::sync::LazyLock;

impl Finding {
    /// Takes the address of an entry, which may identify it. One that is not on the web, or has a password, is private.
    pub fn add_address(&mut self, text: &str) {
        let Some(address) = web_address(text) else { return };
        let mut parts = address.splitn(4, '/').skip(2);
        let (host, path) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        if host.starts_with("localhost") || host.contains('@') {
            return;
        }
        let is_a_librarys_proxy =
            ["doi-org.", "doi.org.", "dx-doi-org.", "dx.doi.org."].iter().any(|start| host.starts_with(start));
        let address = if is_a_librarys_proxy { format!("https://doi.org/{path}") } else { address };
        let on_dblp = || Id::dblp_key(&address).filter(|_| address.contains("dblp."));
        let in_openalex = || Id::openalex(Scheme::OpenAlexWork, &address);
        let schemes = [Scheme::Pmid, Scheme::Arxiv, Scheme::ScopusWork, Scheme::WosWork, Scheme::Lens];
        if let Some(doi) = Id::doi(&address) {
            self.doi.get_or_insert(doi);
        } else if let Some(id) =
            schemes.iter().find_map(|scheme| Id::spelt(*scheme, &address)).or_else(on_dblp).or_else(in_openalex)
        {
            self.others.insert(id);
        } else {
            self.facts.add(ListField::DocumentPage, [address]);
        }
    }

    /// Google Scholar, dblp and Zotero write a paper on arXiv as an article in a journal of that name, or of no kind.
    pub fn note_arxiv_preprint(&mut self) {
        let container = self.facts.get(Field::Container).unwrap_or_default();
        let in_container =
            container.split(' ').filter(|word| word.contains(':')).find_map(|word| Id::spelt(Scheme::Arxiv, word));
        let in_volume = self
            .facts
            .get(Field::Volume)
            .filter(|_| container == "CoRR")
            .and_then(|volume| Id::spelt(Scheme::Arxiv, volume));
        let is_on_arxiv = self.others.iter().any(|id| id.scheme() == Scheme::Arxiv);
        let is_unplaced = self.facts.kind == Some(Kind::Other) && container.is_empty();
        if in_container.is_some() || (is_on_arxiv && is_unplaced) {
            self.facts.set(Field::Container, Some("arXiv".into()));
        } else if in_volume.is_none() {
            return;
        }
        self.facts.kind = Some(Kind::Preprint);
        self.others.extend(in_container.or(in_volume));
    }

    /// Takes the identifiers that Zotero keeps in its Extra field, and nothing else of a note.
    pub fn add_labelled_ids(&mut self, note: &str) {
        static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?im)^\s*(?:(PMID|DOI|arXiv):\s*|(?:Web of Science ID:\s*)?(WOS):)(\S+)(?: \[\S+\])?\s*$")
                .expect("a valid pattern")
        });
        for found in LABELLED.captures_iter(note) {
            let value = &found[3];
            match found.get(1).map(|label| label.as_str().to_lowercase()).as_deref() {
                Some("doi") => self.doi = self.doi.take().or(Id::doi(value)),
                Some("pmid") => self.others.extend(Id::spelt(Scheme::Pmid, value)),
                Some(_) => self.others.extend(Id::spelt(Scheme::Arxiv, value)),
                None => self.others.extend(Id::spelt(Scheme::WosWork, &format!("WOS:{value}"))),
            }
        }
    }
}
