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
        given.retain(|_, value| !is_blank(value));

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
        let number = |name| self.0.get(name).and_then(whole_number);
        Window {
            start: number("offset").unwrap_or(0).min(u32::MAX.into()) as usize,
            size: number("limit").unwrap_or(USUAL_ROWS).min(MOST_ROWS) as usize,
        }
    }

    /// Those of a saved query. A list repeats its name.
    pub fn parameters(&self) -> Result<Arguments, Failure> {
        let mut arguments = Arguments::new();
        for (name, given) in self.0.get("parameters").and_then(Value::as_object).into_iter().flatten() {
            let values = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
            // Passing over it would widen the question to all works.
            if values.is_empty() || values.iter().any(is_blank) {
                return Err(wrong(format!("the parameter {name} is empty; give it a value, or leave it out")));
            }
            for value in values {
                let text = match value {
                    Value::String(text) => text.clone(),
                    Value::Number(_) | Value::Bool(_) => {
                        whole_number(value).map_or(value.to_string(), |number| number.to_string())
                    }
                    _ => {
                        return Err(wrong(format!("the parameter {name} has to be text, a number or a list of those")));
                    }
                };
                arguments.push((name.clone(), text));
            }
        }
        Ok(arguments)
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// To JSON Schema, 20.0 is an integer too.
fn whole_number(value: &Value) -> Option<u64> {
    value.as_u64().or(value
        .as_f64()
        .filter(|number| number.fract() == 0.0 && (0.0..1e15).contains(number))
        .map(|number| number as u64))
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
        Some("integer") if whole_number(value).is_none_or(|number| number < least) => {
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
        let pairs = parameters(json!({"author": ["x", "y"], "from": 2020.0})).unwrap();
        assert_eq!(json!(pairs), json!([["author", "x"], ["author", "y"], ["from", "2020"]]));
        for wrong in [json!([]), json!([null]), json!(" "), json!({"id": "x"})] {
            assert!(parameters(json!({"author": wrong})).is_err());
        }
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
