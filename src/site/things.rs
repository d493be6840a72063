//! What a page can know of one thing beyond its triples.

use super::Visit;
use crate::export::{self, AnswerFormat};
use crate::failure::Failure;
use crate::ingest;
use crate::model::Id;
use crate::sparql::replay::Rows;
use crate::{query, term};
use oxigraph::model::{NamedNode, Variable};
use serde_json::{Value as Json, json};
use std::sync::Arc;

impl Visit {
    /// The graph's IRI for an identifier, or nothing.
    pub(super) fn resolve(&self, text: &str) -> Result<Json, Failure> {
        Ok(json!(query::resolve(&self.evaluator, text, self.base())?.map(NamedNode::into_string)))
    }

    /// The IRI and the label of what an identifier stands for, if it has a label.
    pub(super) fn named_thing(&self, text: &str) -> Result<Option<(String, String)>, Failure> {
        let Some(iri) = query::resolve(&self.evaluator, text, self.base())? else { return Ok(None) };
        let thing = [iri.clone().into()];
        let labels = self.evaluator.run("SELECT ?label { ?thing rdfs:label ?label }", &[("thing", &thing)])?;
        let label = query::collect(labels)?.rows.concat().pop().flatten();
        Ok(label.map(|label| (iri.into_string(), term::text(&label).into_owned())))
    }

    pub(super) fn minted_name(&self, iri: &str) -> Result<Json, Failure> {
        let found = query::minted_name(iri, self.base());
        Ok(json!(found.map(|minted| json!({ "name": minted.name, "class": minted.class.as_str() }))))
    }

    /// The `links` that made a thing what it is, and for a work what each source `said`.
    pub(super) fn provenance(&self, iri: &str) -> Result<Json, Failure> {
        let (view, guesses) = self.site.links.view(&self.snapshot)?;
        let work = ingest::find_work(view.ledger, iri, self.base()).ok();
        let said = work.as_ref().map(|work| ingest::show(&view, work)).transpose()?;
        let id = work.or_else(|| Id::candidates(iri, self.base()).into_iter().next());
        let links = id.map(|id| ingest::links_of(&view, &guesses, &id)).transpose()?;
        Ok(json!({ "said": said, "links": links.unwrap_or_default() }))
    }

    pub(super) fn bibtex(&self, iri: &str) -> Result<Json, Failure> {
        Ok(json!(String::from_utf8_lossy(&self.exported(iri, AnswerFormat::BibTex)?).trim_end()))
    }

    /// A work as an item of CSL-JSON.
    pub(super) fn citation(&self, iri: &str) -> Result<Json, Failure> {
        let items: Json = serde_json::from_slice(&self.exported(iri, AnswerFormat::CslJson)?).unwrap_or_default();
        Ok(items[0].clone())
    }

    fn exported(&self, iri: &str, format: AnswerFormat) -> Result<Vec<u8>, Failure> {
        let work = Rows {
            variables: vec![Variable::new_unchecked("work")],
            rows: vec![vec![NamedNode::new(iri).ok().map(Into::into)]],
        };
        let mut bytes = Vec::new();
        export::write(Arc::new(work).solutions().into(), format, None, &self.evaluator, &mut bytes)?;
        Ok(bytes)
    }
}
