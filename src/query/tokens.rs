//! SPARQL text as a list of tokens, for what has to be known about it before it parses.

use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// Comments, strings, IRIs, names of every kind, and any other character.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let quoted = r#"#[^\n]*|"""(?s:.*?)"""|'''(?s:.*?)'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|<[^<>\s]*>"#;
    Regex::new(&format!(r"{quoted}|[?$@]\w+|(?:[\p{{L}}_][\w.-]*)?:[\w:%-]*|\w+|\S")).expect("a valid pattern")
});

#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub text: &'t str,
    pub start: usize,
}

impl Token<'_> {
    pub fn is(self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    pub fn is_variable(self) -> bool {
        self.text.len() > 1 && self.text.starts_with(['?', '$'])
    }

    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// Without the comments.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let all = TOKEN.find_iter(text).map(|found| Token { text: found.as_str(), start: found.start() });
    all.filter(|token| !token.text.starts_with('#')).collect()
}

/// The text with other texts in the place of some tokens, which come in order.
pub fn replaced<'t>(text: &str, replacements: impl IntoIterator<Item = (Token<'t>, String)>) -> String {
    let mut result = String::new();
    let mut done = 0;
    for (token, replacement) in replacements {
        result += &text[done..token.start];
        result += &replacement;
        done = token.span().end;
    }
    result + &text[done..]
}
