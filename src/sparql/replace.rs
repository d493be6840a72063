//! REGEX's flags and REPLACE, as XPath defines them. Oxigraph reads a replacement by the rules of Rust's `regex` crate.

use regex::bytes::{Captures, NoExpand, Regex, RegexBuilder};

/// Oxigraph's, so that both engines refuse the same patterns.
const SIZE_LIMIT: usize = 1_000_000;

/// It searches bytes, so that stored text need not be checked for UTF-8 first.
pub fn regex(pattern: &str, flags: &str) -> Option<Regex> {
    let mut builder = RegexBuilder::new(&if flags.contains('q') { regex::escape(pattern) } else { pattern.to_owned() });
    builder
        .size_limit(SIZE_LIMIT)
        .case_insensitive(flags.contains('i'))
        .dot_matches_new_line(flags.contains('s'))
        .multi_line(flags.contains('m'))
        .ignore_whitespace(flags.contains('x') && !flags.contains('q'));
    builder.build().ok().filter(|_| flags.chars().all(|flag| "ismxq".contains(flag)))
}

pub struct Replacer {
    pattern: Regex,
    parts: Vec<ReplacementPart>,
}

enum ReplacementPart {
    Text(String),
    Group(usize),
}

impl Replacer {
    /// `None` for what XPath calls an error: a pattern that matches the empty text, or a stray `$` or `\`.
    pub fn new(pattern: &str, replacement: &str, flags: &str) -> Option<Self> {
        let pattern = regex(pattern, flags).filter(|pattern| !pattern.is_match(b""))?;
        if flags.contains('q') {
            return Some(Self { pattern, parts: vec![ReplacementPart::Text(replacement.into())] });
        }
        let mut parts = Vec::new();
        let mut text = String::new();
        let mut characters = replacement.chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '\\' => text.push(characters.next().filter(|escaped| matches!(escaped, '\\' | '$'))?),
                '$' => {
                    let mut group = characters.next()?.to_digit(10)? as usize;
                    // A further digit counts only if it still names a group, or keeps the number below ten.
                    while let Some(digit) = characters.peek().and_then(|next| next.to_digit(10))
                        && group * 10 + (digit as usize) < pattern.captures_len().max(10)
                    {
                        group = group * 10 + digit as usize;
                        characters.next();
                    }
                    parts.extend([ReplacementPart::Text(std::mem::take(&mut text)), ReplacementPart::Group(group)]);
                }
                other => text.push(other),
            }
        }
        parts.push(ReplacementPart::Text(text));
        Some(Self { pattern, parts })
    }

    pub fn apply(&self, subject: &str) -> String {
        let expanded = |groups: &Captures<'_>| {
            let mut expanded = Vec::new();
            for part in &self.parts {
                expanded.extend_from_slice(match part {
                    ReplacementPart::Text(text) => text.as_bytes(),
                    ReplacementPart::Group(number) => groups.get(*number).map_or(&[], |group| group.as_bytes()),
                });
            }
            expanded
        };
        let replaced = match &self.parts[..] {
            [ReplacementPart::Text(text)] => self.pattern.replace_all(subject.as_bytes(), NoExpand(text.as_bytes())),
            _ => self.pattern.replace_all(subject.as_bytes(), expanded),
        };
        String::from_utf8_lossy(&replaced).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replacement_is_read_as_xpath_says() {
        for (pattern, replacement, flags, result) in [
            (r"(\d+)-(\d+)", "$1_$2", "", Some("1_2")),
            (r"(\d+)-(\d+)", "$21$3$0", "", Some("211-2")),
            ("-", r"\$\\", "", Some(r"1$\2")),
            ("-", r"$1\", "q", Some(r"1$1\2")),
            ("-", "$", "", None),
            ("-", r"\n", "", None),
            ("x*", "y", "", None),
        ] {
            let replaced = Replacer::new(pattern, replacement, flags).map(|replacer| replacer.apply("1-2"));
            assert_eq!(replaced.as_deref(), result, "{pattern} by {replacement}");
        }
    }
}
