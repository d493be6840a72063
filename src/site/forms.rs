//! Saved queries as forms: their fields, what was typed into each, and what is wrong with it.

use super::Visit;
use crate::failure::{Cause, Failure};
use crate::query::saved::{Arguments, Parameter, SavedQuery, ValueKind};
use serde_json::{Value as Json, json};

impl Visit {
    /// What a list of the queries shows of each.
    pub(super) fn catalogue(&self, _: &str) -> Result<Json, Failure> {
        let (queries, faults) = self.site.catalogue.all();
        let mut listed = Vec::new();
        for saved in queries {
            let names = |test: &dyn Fn(&Parameter) -> bool| -> Vec<_> {
                saved.parameters.iter().filter(|parameter| test(parameter)).map(|own| &own.name).collect()
            };
            listed.push(json!({
                "name": saved.name,
                "summary": saved.summary,
                "group": saved.tags.first(),
                "is_users": saved.is_users,
                "is_federated": saved.is_federated,
                "subjects": names(&|own| own.kind == ValueKind::Iri && is_prominent(&saved, own)),
                "selects_by": names(&|own| own.selects.is_some()),
            }));
        }
        Ok(json!({ "queries": listed, "faults": faults }))
    }

    /// A saved query's description, or its `error`.
    pub(super) fn saved(&self, name: &str) -> Result<Json, Failure> {
        let saved = match self.site.catalogue.get(name) {
            Ok(saved) => saved,
            Err(failure) => return Ok(json!({ "error": failure.message })),
        };
        let mut described = json!(*saved);
        for (at, parameter) in saved.parameters.iter().enumerate() {
            described["parameters"][at]["default"] = json!(parameter.defaults());
        }
        Ok(described)
    }

    /// The description, in which each parameter also has its `choices`, its `given` values and the `remarks` on them.
    /// `pairs` are the arguments that it takes, and `fault` says why it cannot run with them.
    pub(super) fn form(&self, name: &str, arguments: Arguments) -> Result<Json, Failure> {
        let mut form = self.saved(name)?;
        let Ok(saved) = self.site.catalogue.get(name) else { return Ok(form) };
        let mut pairs = Arguments::new();
        let mut warnings = Vec::new();
        for (name, value) in arguments.into_iter().filter(|(_, value)| !value.trim().is_empty()) {
            if saved.parameters.iter().any(|parameter| parameter.name == name) {
                pairs.push((name, value));
            } else if !saved.takes(&name) && !name.contains('-') {
                warnings.push(format!("the address has {name:?}, which is no field here, and was left out"));
            }
        }
        let earlier = self.evaluator.notes().clone();
        // What failed once may be in the binding.
        if self.request.failure.is_none() {
            match saved.bound(&self.evaluator, self.base(), &pairs) {
                Err(failure) if failure.cause == Cause::Internal => return Err(failure),
                outcome => form["fault"] = json!(outcome.err().map(|failure| failure.message)),
            }
        }
        let notes = self.evaluator.notes().clone();
        warnings.extend_from_slice(&notes.warnings[earlier.warnings.len()..]);
        for (at, parameter) in saved.parameters.iter().enumerate() {
            let field = &mut form["parameters"][at];
            let remarks = notes.remarks[earlier.remarks.len()..].iter().filter(|own| own.parameter == parameter.name);
            let mut remarks: Vec<_> = remarks.map(|remark| &remark.message).collect();
            remarks.dedup();
            field["remarks"] = json!(remarks);
            field["choices"] = json!(saved.choices(&self.evaluator, parameter)?);
            field["is_prominent"] = json!(is_prominent(&saved, parameter));
            field["given"] = json!(self.given(&pairs, &parameter.name, &parameter.kind)?);
        }
        form["pairs"] = json!(pairs);
        form["warnings"] = json!(warnings);
        Ok(form)
    }

    /// Each value of a parameter as its `text`; that of a thing which the graph names also with its `iri` and `label`.
    pub(super) fn given(&self, arguments: &Arguments, name: &str, kind: &ValueKind) -> Result<Vec<Json>, Failure> {
        let mut values = Vec::new();
        for (_, text) in arguments.iter().filter(|(given, _)| given == name) {
            let thing = if *kind == ValueKind::Iri { self.named_thing(text)? } else { None };
            let (iri, label) = thing.unzip();
            values.push(json!({ "text": text, "iri": iri, "label": label }));
        }
        Ok(values)
    }
}

/// Whether the query is about it, as against one of the many that only narrow its selection.
fn is_prominent(saved: &SavedQuery, parameter: &Parameter) -> bool {
    parameter.selects.is_none()
        || parameter.required
        || saved.declared.contains(&parameter.name)
        || saved.needs_one_of.contains(&parameter.name)
}
