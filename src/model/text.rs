//! Text as sources deposit it, made plain; and the keys by which texts are compared.

use regex::Regex;
use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"<(/?)([A-Za-z][\w.-]*:)?([A-Za-z][\w.-]*)(?:\s+[\w:.-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>]+))*\s*(/?)>"#,
    )
    .expect("a valid pattern")
});

/// Elements that part their text from their neighbours'.
const BLOCKS: [&str; 16] = [
    "p",
    "br",
    "break",
    "div",
    "sec",
    "title",
    "li",
    "list-item",
    "td",
    "th",
    "tr",
    "h1",
    "h2",
    "h3",
    "h4",
    "disp-formula",
];

/// Text without markup, entities, control characters or stray spaces, in NFC.
pub fn plain(text: &str) -> String {
    let mut text = Cow::Borrowed(text);
    // Some publishers escape twice, and a few three times.
    for _ in 0..3 {
        match html_escape::decode_html_entities(text.as_ref()) {
            Cow::Owned(decoded) => text = decoded.into(),
            Cow::Borrowed(_) => break,
        }
    }
    if text.contains('<') {
        text = without_markup(&text).into();
    }
    tidy(&text)
}

/// Text in NFC with single spaces.
pub fn tidy(text: &str) -> String {
    let is_gap = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}');
    let spaced = join_words(text.split(is_gap), text.len());
    if spaced.is_ascii() { spaced } else { spaced.nfc().collect() }
}

fn join_words<'a>(words: impl Iterator<Item = &'a str>, capacity: usize) -> String {
    let mut joined = String::with_capacity(capacity);
    for word in words.filter(|word| !word.is_empty()) {
        if !joined.is_empty() {
            joined.push(' ');
        }
        joined.push_str(word);
    }
    joined
}

/// Drops tags but not look-alikes: `List<T>` stays, since nothing closes it.
fn without_markup(text: &str) -> String {
    let text = text.replace("<![CDATA[", "").replace("]]>", "");
    let tags: Vec<_> = TAG.captures_iter(&text).collect();
    let closed: HashSet<_> = tags.iter().filter(|tag| &tag[1] == "/").map(|tag| tag[3].to_ascii_lowercase()).collect();
    let (mut kept, mut from, mut hiding) = (String::new(), 0, false);
    for tag in &tags {
        let name = tag[3].to_ascii_lowercase();
        let is_markup = closed.contains(&name) || tag.get(2).is_some() || &tag[4] == "/" || name == "p" || name == "br";
        if !is_markup {
            continue;
        }
        let span = tag.get_match();
        if !hiding {
            kept.push_str(&text[from..span.start()]);
        }
        from = span.end();
        // These repeat, in TeX, the MathML beside them.
        if closed.contains("math") && closed.contains(&name) && (name == "annotation" || name == "tex-math") {
            hiding = tag[1].is_empty() && tag[4].is_empty();
        }
        if BLOCKS.contains(&name.as_str()) {
            kept.push(' ');
        }
    }
    kept + &text[from..]
}

/// Lower-case words without accents or punctuation.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut push = |c: char| match c {
        '\'' | '\u{2019}' => {}
        'ß' => folded.push_str("ss"),
        'æ' => folded.push_str("ae"),
        'œ' => folded.push_str("oe"),
        'þ' => folded.push_str("th"),
        'ø' => folded.push('o'),
        'ł' => folded.push('l'),
        'đ' | 'ð' => folded.push('d'),
        'ı' => folded.push('i'),
        'ς' => folded.push('σ'),
        c if c.is_alphanumeric() => folded.push(c),
        _ => folded.push(' '),
    };
    if text.is_ascii() {
        text.chars().for_each(|c| push(c.to_ascii_lowercase()));
    } else {
        text.nfkd().flat_map(char::to_lowercase).filter(|&c| !is_combining_mark(c)).for_each(push);
    }
    join_words(folded.split(' '), folded.len())
}

/// A name without dblp's homonym number, the `0001` of `Wei Wang 0001`.
pub fn without_homonym_number(name: &str) -> &str {
    match name.rsplit_once(' ') {
        Some((rest, number))
            if number.len() == 4 && number.starts_with('0') && number.bytes().all(|b| b.is_ascii_digit()) =>
        {
            rest
        }
        _ => name,
    }
}

pub fn name_key(name: &str) -> String {
    fold(without_homonym_number(name))
}

/// The last word of a [`name_key`], passing over `Jr.` and its like.
pub fn surname(key: &str) -> &str {
    key.rsplit(' ').find(|word| !["jr", "sr", "ii", "iii", "iv"].contains(word)).unwrap_or(key)
}

/// The first initial and the surname of a [`name_key`]: `r grant`.
pub fn short_name_key(key: &str) -> String {
    match key.chars().next() {
        Some(initial) if key.contains(' ') => format!("{initial} {}", surname(key)),
        _ => key.to_owned(),
    }
}

/// Text that a spreadsheet will not take for a formula.
pub fn defused(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes_and_look_alikes_stay() {
        for (deposited, expected) in [
            ("Fast <i>k</i>-means &amp; n < 5", "Fast k-means & n < 5"),
            ("<jats:p>One.</jats:p><jats:p>Two.</jats:p>", "One. Two."),
            ("&amp;lt;i&amp;gt;E. coli&amp;lt;/i&amp;gt;", "E. coli"),
            ("List<T> where a<b and c>d", "List<T> where a<b and c>d"),
            ("<math><mi>x</mi><annotation encoding=\"TeX\">$x$</annotation></math> rays", "x rays"),
            (" Zoe\u{308}\n\tand\u{0} R&D ", "Zoë and R&D"),
        ] {
            assert_eq!(plain(deposited), expected);
        }
    }

    #[test]
    fn keys_ignore_case_accents_punctuation_and_homonym_numbers() {
        assert_eq!(name_key("Søren O'Brien-Müller 0002"), "soren obrien muller");
        assert_eq!(short_name_key(&name_key("Guy L. Steele Jr.")), "g steele");
    }
}
