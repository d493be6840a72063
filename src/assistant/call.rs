//! Which tools there are, and reading the arguments of a call.

use crate::failure::{Cause, Failure, suggestion};
use crate::query::Window;
use crate::query::saved::Arguments;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::sync::LazyLock;

const USUAL_ROWS: u64 = 20;
const MOST_ROWS: u64 = 500;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolCall {
    pub tool: String,
    /// A JSON object.
    pub arguments: String,
}

/// Each as the protocol lists it.
pub fn tools() -> &'static [Value] {
    static TOOLS: LazyLock<Vec<Value>> = LazyLock::new(|| {
        let mut tools: Vec<Value> = serde_norway::from_str(include_str!("tools.yaml")).expect("a list of tools");
        for tool in &mut tools {
            let annotations = &mut tool["annotations"];
            annotations["readOnlyHint"] = true.into();
            annotations["openWorldHint"] = (annotations["openWorldHint"] == true).into();
        }
        tools
    });
    &TOOLS
}

fn wrong(message: String) -> Failure {
    Cause::Usage.because(message)
}

/// Arguments that fit their tool's schema.
pub struct ToolInput(Map<String, Value>);

impl ToolInput {
    pub fn checked(call: &ToolCall) -> Result<Self, Failure> {
        let name = call.tool.as_str();
        let tool = tools().iter().find(|tool| tool["name"] == name);
        let schema = &tool.ok_or_else(|| wrong(format!("there is no tool {name:?}")))?["inputSchema"];
        let mut given: Map<String, Value> =
            serde_json::from_str(&call.arguments).map_err(|error| wrong(error.to_string()))?;
        // Some clients send every argument, and leave the unwanted ones empty.
        given.retain(|_, value| !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty()));

        let known: Vec<_> =
            schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
        for (argument, value) in &given {
            if !known.contains(&argument.as_str()) {
                let nearest = suggestion(argument, known.iter().copied());
                return Err(wrong(format!("{name} takes {}, and no {argument:?}{nearest}", known.join(", "))));
            }
            check(value, &schema["properties"][argument])
                .map_err(|expected| wrong(format!("the argument {argument} has to be {expected}")))?;
        }
        for required in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            if !given.contains_key(required) {
                let about = schema["properties"][required]["description"].as_str().unwrap_or_default();
                return Err(wrong(format!("{name} needs the argument {required}: {about}")));
            }
        }
        Ok(Self(given))
    }

    /// Empty if it was left out.
    pub fn text(&self, name: &str) -> &str {
        self.0.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    /// A limit above the greatest is lowered, since the answer says which rows it has.
    pub fn window(&self) -> Window {
        let number = |name| self.0.get(name).and_then(Value::as_u64);
        Window {
            start: number("offset").unwrap_or(0).min(u32::MAX.into()) as usize,
            size: number("limit").unwrap_or(USUAL_ROWS).min(MOST_ROWS) as usize,
        }
    }

    /// Those of a saved query. A list repeats its name.
    pub fn parameters(&self) -> Result<Arguments, Failure> {
        let mut arguments = Arguments::new();
        for (name, given) in self.0.get("parameters").and_then(Value::as_object).into_iter().flatten() {
            // Leaving it out would widen the question to all works.
            if given.as_array().is_some_and(Vec::is_empty) {
                return Err(wrong(format!("the parameter {name} is an empty list; give it a value, or leave it out")));
            }
            for value in given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice) {
                match value {
                    Value::Null => {}
                    Value::String(text) => arguments.push((name.clone(), text.clone())),
                    Value::Number(_) | Value::Bool(_) => arguments.push((name.clone(), value.to_string())),
                    Value::Array(_) | Value::Object(_) => {
                        return Err(wrong(format!("the parameter {name} has to be text, a number or a list of those")));
                    }
                }
            }
        }
        Ok(arguments)
    }
}

/// The error says what was expected.
fn check(value: &Value, schema: &Value) -> Result<(), String> {
    if let Some(choices) = schema["enum"].as_array().filter(|choices| !choices.contains(value)) {
        return Err(format!("one of {}", Value::from(choices.clone())));
    }
    let least = schema["minimum"].as_u64().unwrap_or_default();
    match schema["type"].as_str() {
        Some("string") if !value.is_string() => Err("a string".into()),
        Some("object") if !value.is_object() => Err("an object of names and values".into()),
        Some("integer") if value.as_u64().is_none_or(|number| number < least) => {
            Err(format!("an integer from {least}"))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn input(tool: &str, arguments: Value) -> Result<ToolInput, String> {
        ToolInput::checked(&ToolCall { tool: tool.into(), arguments: arguments.to_string() })
            .map_err(|error| error.message)
    }

    #[test]
    fn a_wrong_argument_is_named_with_what_would_be_right() {
        for (arguments, message) in [
            (json!({"querry": "a"}), "and no \"querry\"; did you mean query?"),
            (json!({"query": " "}), "look_up needs the argument query: A name"),
            (json!({"query": 1}), "query has to be a string"),
            (json!({"query": "a", "limit": 0}), "limit has to be an integer from 1"),
            (json!({"query": "a", "offset": -1}), "offset has to be an integer from 0"),
            (json!({"query": "a", "kind": "work"}), "kind has to be one of [\"person\","),
        ] {
            let refusal = input("look_up", arguments).err().unwrap();
            assert!(refusal.contains(message), "{refusal}");
        }
    }

    #[test]
    fn a_list_repeats_its_parameter_and_an_empty_one_is_refused() {
        let parameters = |given| input("run_query", json!({"name": "a", "parameters": given})).unwrap().parameters();
        let pairs = parameters(json!({"author": ["x", "y"], "from": 2020, "to": null})).unwrap();
        assert_eq!(json!(pairs), json!([["author", "x"], ["author", "y"], ["from", "2020"]]));
        assert!(parameters(json!({"author": []})).is_err() && parameters(json!({"author": {"id": "x"}})).is_err());
    }

    #[test]
    fn the_schema_states_the_limits_that_apply() {
        let limit = &tools()[0]["inputSchema"]["properties"]["limit"];
        let window = |arguments| input("search", arguments).unwrap().window().size;
        assert_eq!(limit["maximum"], window(json!({"query": "a", "limit": 100_000})));
        let usual = window(json!({"query": "a", "limit": null}));
        assert!(limit["description"].as_str().unwrap().contains(&format!("{usual} by default")));
    }
}
