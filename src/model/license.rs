//! The terms under which a work is offered, and their class.

use super::Date;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct License {
    pub address: Option<String>,
    pub class: &'static str,
    /// The version of the work that it covers, in Crossref's words: `vor`, `am`, `tdm` and so on.
    pub applies_to: Option<String>,
    pub start: Option<Date>,
}

const CREATIVE_COMMONS: [&str; 6] = ["cc-by", "cc-by-sa", "cc-by-nd", "cc-by-nc", "cc-by-nc-sa", "cc-by-nc-nd"];

impl License {
    pub fn at(address: String, applies_to: Option<String>, start: Option<Date>) -> Self {
        let class = match class(&address) {
            "other" if applies_to.as_deref() == Some("tdm") => "text-mining",
            class => class,
        };
        Self { address: Some(address), class, applies_to, start }
    }

    /// From a short name such as `cc-by` or `CC BY-NC 4.0`.
    pub fn named(name: &str) -> Self {
        Self { address: None, class: class(name), applies_to: None, start: None }
    }
}

/// For an address or a short name.
fn class(license: &str) -> &'static str {
    let license = license.to_ascii_lowercase();
    let words: Vec<_> = license.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let has = |word| words.contains(&word);
    let is_commons = has("creativecommons") || words.windows(2).any(|pair| matches!(pair, ["cc", "by" | "zero"]));
    if has("cc0")
        || (is_commons && (has("publicdomain") || has("zero")))
        || license.ends_with("public-domain")
        || license == "pd"
    {
        "public-domain"
    } else if is_commons && has("by") {
        let conditions: Vec<_> =
            ["cc", "by"].into_iter().chain(["nc", "sa", "nd"].into_iter().filter(|word| has(word))).collect();
        CREATIVE_COMMONS.into_iter().find(|known| *known == conditions.join("-")).unwrap_or("other")
    } else if has("tdm") || has("tdmrep") || has("mining") {
        "text-mining"
    } else {
        "other"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_its_class() {
        for (license, expected) in [
            ("http://creativecommons.org/licenses/by/4.0/legalcode", "cc-by"),
            ("https://creativecommons.org/licenses/by-nd-nc/1.0/", "cc-by-nc-nd"),
            ("https://openalex.org/licenses/cc-by-nc", "cc-by-nc"),
            ("CC BY-SA 4.0", "cc-by-sa"),
            ("https://creativecommons.org/publicdomain/zero/1.0/", "public-domain"),
            ("http://doi.wiley.com/10.1002/tdm_license_1.1", "text-mining"),
            ("http://iopscience.iop.org/info/page/text-and-data-mining", "text-mining"),
            ("http://www.elsevier.com/open-access/userlicense/1.0/", "other"),
        ] {
            assert_eq!(class(license), expected, "{license}");
        }
    }
}
