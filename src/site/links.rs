//! The filters by which templates make addresses.

use super::functions::{pairs, values_of};
use crate::vocab;
use minijinja::value::Serde;
use minijinja::{Environment, Error, Value};
use percent_encoding::{CONTROLS, utf8_percent_encode};

pub fn register(environment: &mut Environment<'static>, root: &str, base: &str) {
    let (root, base) = (root.to_owned(), base.to_owned());
    environment.add_filter("href", move |iri: &str, from: Option<&str>| {
        format!("{}{}", from.unwrap_or(&root), address(iri, &base))
    });
    // Any other scheme could run a script or open a program.
    environment.add_test("web", |iri: &str| iri.starts_with("https://") || iri.starts_with("http://"));
    environment.add_filter("curie", |iri: &str| vocab::abbreviate(iri).unwrap_or_else(|| iri.into()));
    environment.add_filter("replacing", replacing);
    environment.add_filter("asking", |address: &str, arguments: Value| Ok(asking(address, &pairs(&arguments)?)));
}

/// The Linked Data address of a thing, relative to the site's root.
fn address(iri: &str, base: &str) -> String {
    let routes = [("doi/", "https://doi.org/10."), ("id/", base)];
    let own = routes.into_iter().find_map(|(route, namespace)| {
        let path = iri.starts_with(namespace).then(|| &iri[namespace.trim_end_matches("10.").len()..])?;
        // Browsers and proxies rewrite such paths.
        let is_stable =
            !path.contains(['#', '?', '\\']) && path.split('/').all(|segment| !["", ".", ".."].contains(&segment));
        is_stable.then(|| format!("{route}{}", utf8_percent_encode(path, CONTROLS)))
    });
    own.unwrap_or_else(|| asking("resource", &[("iri".into(), iri.into())]))
}

/// The pairs, with these values in the place of all that have their names.
fn replacing(arguments: Value, changes: Value) -> Result<Value, Error> {
    let mut arguments = pairs(&arguments)?;
    for name in changes.try_iter()? {
        let values = values_of(&changes.get_item(&name)?);
        let name = name.to_string();
        arguments.retain(|(given, _)| *given != name);
        arguments.extend(values.into_iter().map(|value| (name.clone(), value)));
    }
    Ok(Value::from(Serde(arguments)))
}

/// An address with further arguments, of which the empty ones are left out.
fn asking(address: &str, arguments: &[(String, String)]) -> String {
    let filled = arguments.iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(filled).finish();
    match address {
        // An empty link would keep the arguments that the page has now.
        "" => format!("?{query}"),
        _ if query.is_empty() => address.into(),
        _ => format!("{address}{}{query}", if address.contains('?') { '&' } else { '?' }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thing_has_a_path_of_its_own_only_where_that_reaches_the_server_unchanged() {
        for (iri, expected) in [
            ("https://doi.org/10.5555/a%3Cb", "doi/10.5555/a%3Cb"),
            ("http://example.org/id/person/Zoë", "id/person/Zo%C3%AB"),
            ("https://doi.org/10.5555/a/../b", "resource?iri=https%3A%2F%2Fdoi.org%2F10.5555%2Fa%2F..%2Fb"),
            ("urn:a&b", "resource?iri=urn%3Aa%26b"),
        ] {
            assert_eq!(address(iri, "http://example.org/id/"), expected);
        }
    }

    #[test]
    fn arguments_join_those_that_an_address_has() {
        let arguments = [("q".into(), "a&b c".into()), ("to".into(), String::new())];
        assert_eq!(asking("resource?iri=x", &arguments), "resource?iri=x&q=a%26b+c");
        assert_eq!(asking("report", &arguments[1..]), "report");
        assert_eq!(asking("", &[]), "?");
    }
}
