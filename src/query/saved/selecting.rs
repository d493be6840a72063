//! The parameters that a file gets by using the selection, and what its decorator `selection` changes of them.

use super::Parameter;
use super::file::{by_name, scalars};
use crate::query::selection::Criterion;
use serde_norway::Value;

const KEYS: [&str; 4] = ["without", "requires", "needsOneOf", "affiliation"];

/// A parameter that the file has too keeps its own description, and is then both bound and selected by.
pub fn add_selection(parameters: &mut Vec<Parameter>, decorators: &Value) -> Result<(), String> {
    let wishes = &decorators["selection"];
    if let Some(unknown) = by_name(wishes).into_keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(format!("selection has no key {unknown:?}, only {}", KEYS.join(", ")));
    }
    let [without, required] = ["without", "requires"].map(|key| scalars(&wishes[key]));
    let is_shared = |name: &&String| Criterion::SHARED.iter().any(|(_, known, _)| known == name);
    if let Some(unknown) = without.iter().chain(&required).find(|name| !is_shared(name)) {
        return Err(format!("a selection has no parameter {unknown:?}"));
    }
    let [mut defaults, mut descriptions] = ["defaults", "parameters"].map(|key| by_name(&decorators[key]));
    let affiliation = scalars(&wishes["affiliation"]).pop();
    let of_text = affiliation.as_deref().map(|name| (Criterion::Affiliation, name, "A phrase of an affiliation."));
    for (criterion, name, description) in of_text.into_iter().chain(Criterion::SHARED) {
        if without.iter().any(|own| own == name) {
            continue;
        }
        let own = parameters.iter().position(|own| own.name == name).map(|at| parameters.remove(at));
        let default = defaults.remove(name).unwrap_or_else(|| criterion.default());
        let is_required = required.iter().any(|own| own == name) || own.as_ref().is_some_and(|own| own.required);
        parameters.push(Parameter {
            name: name.into(),
            required: is_required && default.is_empty(),
            kind: criterion.kind(),
            description: descriptions.remove(name).and_then(|mut texts| texts.pop()).or(Some(description.into())),
            default,
            choices: criterion.choices(),
            selects: Some(criterion),
            variables: own.map(|own| own.variables).unwrap_or_default(),
        });
    }
    Ok(())
}
