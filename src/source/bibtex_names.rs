//! The names in a BibTeX entry's `author` or `editor`.

use super::fields::Fields;
use super::warning::WarningKind;
use super::{people, tex};
use crate::model::name::{NameParts, is_suffix, without_homonym_number};
use crate::model::text::{plain, tidy};
use crate::model::{Byline, Contributor, Source};

/// The names under `role`, which have not been decoded.
pub fn byline(fields: &Fields<'_>, source: Source, role: &str) -> Byline {
    let mut byline = Byline::default();
    let list = tidy(fields.raw(role).unwrap_or_default());
    let words = split_outside_braces(&list, ' ');
    let names: Vec<_> = words.split(|word| word.eq_ignore_ascii_case("and")).map(|words| words.join(" ")).collect();
    let has_initials_last = people::has_initials_last(&names);
    for name in names.into_iter().filter(|name| !name.is_empty()) {
        if ["others", "{others}", "et al.", "et al", "{et al.}"].contains(&name.as_str()) {
            byline.truncated = true;
        } else if name.starts_with('{') && !name.starts_with("{\\") && tex::group_end(&name) == Some(name.len() - 1) {
            let whole = printed(&name);
            byline.people.extend(if whole.contains(' ') {
                Contributor::group(source, whole)
            } else {
                fields.person(source, NameParts::new("", &whole, ""))
            });
        } else if has_initials_last && people::trailing_initials(&name).is_some() {
            byline.people.extend(fields.person(source, people::with_trailing_initials(&printed(&name))));
        } else {
            let parts = name_parts(&name);
            if let Some(doubt) = doubt(&name, &parts) {
                fields.warnings.push(WarningKind::BadField, format!("{:?} is read as {doubt}", printed(&name)));
            }
            byline.people.extend(fields.person(source, parts));
        }
    }
    byline
}

/// How a name was read that may have been meant otherwise.
fn doubt(name: &str, parts: &NameParts) -> Option<&'static str> {
    let ends_in_initials = |part: &Option<String>| part.as_deref().and_then(people::trailing_initials).is_some();
    if parts.suffix.as_ref().is_some_and(|suffix| suffix.contains(' '))
        || (ends_in_initials(&parts.family) && ends_in_initials(&parts.given))
    {
        return Some("one name; BibTeX parts names by \"and\"");
    }
    people::trailing_initials(name).map(|_| "ending in its family name; if those are initials, put a comma before them")
}

fn printed(tex: &str) -> String {
    plain(&tex::decode(tex))
}

fn name_parts(name: &str) -> NameParts {
    let parts: Vec<_> = split_outside_braces(name, ',').into_iter().map(printed).collect();
    // BibLaTeX's extended form: family=Test, given=Ann, prefix=van.
    let labelled = |label: &str| parts.iter().find_map(|part| part.strip_prefix(label)).unwrap_or_default();
    match &parts[..] {
        _ if !labelled("family=").is_empty() => NameParts::new(
            labelled("given="),
            &[labelled("prefix="), labelled("family=")].join(" "),
            labelled("suffix="),
        ),
        [spoken, suffix] if is_suffix(suffix) && spoken.contains(' ') => {
            NameParts { suffix: Some(suffix.clone()), ..NameParts::guessed(spoken) }
        }
        [family, given] => NameParts::new(given, family, ""),
        [family, given, suffix] if is_suffix(suffix) && !is_suffix(given) => NameParts::new(given, family, suffix),
        [family, suffix, given @ ..] => NameParts::new(&given.join(", "), family, suffix),
        _ => {
            // Braces keep the words of a family name together.
            let words = split_outside_braces(name, ' ');
            match words.split_last() {
                Some((last, given)) if last.contains(' ') && last.starts_with('{') => {
                    NameParts::new(&printed(&given.join(" ")), &printed(last), "")
                }
                _ => NameParts::guessed(without_homonym_number(&printed(name))),
            }
        }
    }
}

fn split_outside_braces(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_separator = |c: char| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == separator && depth == 0
    };
    text.split(is_separator).collect()
}
