//! People's names: their parts, and the keys by which they are compared.

use super::text::fold;

const SUFFIXES: [&str; 7] = ["Jr", "Sr", "II", "III", "IV", "2nd", "3rd"];

/// `Jr.` and its like. The initials `JR` are none.
pub fn is_suffix(word: &str) -> bool {
    SUFFIXES.contains(&word.trim_end_matches('.'))
}

/// The same for a word whose case is lost.
pub fn is_folded_suffix(word: &str) -> bool {
    SUFFIXES.iter().any(|suffix| suffix.eq_ignore_ascii_case(word))
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NameParts {
    pub given: Option<String>,
    pub family: Option<String>,
    pub suffix: Option<String>,
}

fn present(text: &str) -> Option<String> {
    Some(text.trim().trim_end_matches([';', ' '])).filter(|text| !text.is_empty()).map(str::to_owned)
}

impl NameParts {
    pub fn new(given: &str, family: &str, suffix: &str) -> Self {
        Self { given: present(given), family: present(family), suffix: present(suffix) }
    }

    /// From `Family, Given`, with a suffix before or after the given names.
    pub fn inverted(name: &str) -> Self {
        let mut parts = name.splitn(3, ',').map(str::trim);
        let [family, second, third] = std::array::from_fn(|_| parts.next().unwrap_or_default());
        if is_suffix(second) && !third.is_empty() {
            Self::new(third, family, second)
        } else {
            Self::new(second, family, third)
        }
    }

    /// From a name in its spoken order, as BibTeX would: the family name is the last word, or starts at `van` or its like.
    pub fn guessed(name: &str) -> Self {
        let mut words: Vec<_> = name.split(' ').collect();
        let suffix = if words.len() > 2 { words.pop_if(|word| is_suffix(word)) } else { None };
        let last = words.len() - 1;
        let start = (1..last).find(|&at| words[at].starts_with(char::is_lowercase)).unwrap_or(last);
        Self::new(&words[..start].join(" "), &words[start..].join(" "), suffix.unwrap_or_default())
    }

    /// In the spoken order.
    pub fn whole(&self) -> String {
        [&self.given, &self.family, &self.suffix].into_iter().flatten().cloned().collect::<Vec<_>>().join(" ")
    }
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
    key.rsplit(' ').find(|word| !is_folded_suffix(word)).unwrap_or(key)
}

/// The first initial and the surname of a [`name_key`]: `r grant`.
pub fn short_name_key(key: &str) -> String {
    match key.chars().next() {
        Some(initial) if key.contains(' ') => format!("{initial} {}", surname(key)),
        _ => key.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_ignore_case_accents_punctuation_and_homonym_numbers() {
        assert_eq!(name_key("Søren O'Brien-Müller 0002"), "soren obrien muller");
        assert_eq!(short_name_key(&name_key("Guy L. Testwood Jr.")), "g testwood");
    }

    #[test]
    fn a_suffix_is_found_wherever_it_stands() {
        let guy = NameParts::new("Guy L.", "van Test", "Jr.");
        assert_eq!(NameParts::inverted("van Test, Guy L., Jr."), guy);
        assert_eq!(NameParts::inverted("van Test, Jr., Guy L."), guy);
        assert_eq!(NameParts::guessed("Guy L. van Test Jr."), guy);
        assert_eq!(NameParts::inverted("Test, JR").whole(), "JR Test");
    }
}
