//! The filters by which templates turn IRIs into addresses.

use crate::vocab;
use minijinja::Environment;

pub fn register(environment: &mut Environment<'static>, root: &str, base: &str) {
    let (root, base) = (root.to_owned(), base.to_owned());
    environment.add_filter("href", move |iri: &str| format!("{root}{}", address(iri, &base)));
    // Any other scheme could run a script or open a program.
    environment.add_test("web", |iri: &str| iri.starts_with("https://") || iri.starts_with("http://"));
    environment.add_filter("curie", |iri: &str| vocab::abbreviate(iri).unwrap_or_else(|| iri.into()));
}

/// The Linked Data address of a thing, relative to the site's root.
fn address(iri: &str, base: &str) -> String {
    let routes = [("doi/", "https://doi.org/10."), ("id/", base)];
    let own = routes.into_iter().find_map(|(route, namespace)| {
        let path = iri.starts_with(namespace).then(|| &iri[namespace.trim_end_matches("10.").len()..])?;
        // Browsers and proxies rewrite such paths.
        let is_stable =
            !path.contains(['#', '?', '\\']) && path.split('/').all(|segment| !["", ".", ".."].contains(&segment));
        is_stable.then(|| [route, path].concat())
    });
    own.unwrap_or_else(|| {
        format!("resource?iri={}", form_urlencoded::byte_serialize(iri.as_bytes()).collect::<String>())
    })
}
