//! Text without its HTML, JATS or MathML, spaced as it was printed.
//!
//! Publishers' systems strip the spaces around an inline element, or add line breaks there. Which it was shows only in
//! the words: `of<i>Poa</i>in` lost two spaces, and `H<sub>2</sub>O` none.

use super::text::{is_among, superscript};
use regex::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"<(/?)([A-Za-z][\w.-]*:)?([A-Za-z][\w.-]*)(?:\s+[\w:.-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>]+))*\s*(/?)>"#,
    )
    .expect("a valid pattern")
});

/// The start of a chemical formula's rest, such as the `SO` of H2SO4. Symbols that are also words are left out.
static FORMULA: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?:[OHNCSPF]|Cl|Br|Se|Te|Si|Al|Fe|Cu|Mn|Ni|Co|Ti|Zn|Mg|Ca|Sr|Ba|Ga|Ge|Sb|Sn|Mo|Cr|Li|Na|Pb|Bi)+(?:\W|$)",
    )
    .expect("a valid pattern")
});

/// Elements that part their text from their neighbours'.
const BLOCKS: &str = "p br break div sec title li list-item td th tr h1 h2 h3 h4 disp-formula";

/// Short words that are seldom part of another.
const FUNCTION_WORDS: &str = "a an and are as at by for from in into is of on or the to via vs with";

/// What may follow a symbol or an italic word without a space.
const ENDINGS: &str = "s es st nd rd th ed ing like";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Plain,
    Italic,
    /// Bold, small capitals and the like, which often mark a part of a word.
    Marked,
    Subscript,
    Superscript,
    Math,
    /// The edge of a block.
    Break,
}

/// A stretch of text in one style.
struct Stretch {
    style: Style,
    text: String,
}

struct OpenElement {
    name: String,
    /// Of its text.
    style: Style,
    children: usize,
    is_exponent: bool,
    /// It repeats, in TeX, the MathML beside it.
    is_hidden: bool,
}

impl OpenElement {
    fn within(parent: Option<&mut Self>, name: String, has_math: bool) -> Self {
        let style = match name.as_str() {
            _ if parent.as_ref().is_some_and(|parent| parent.style == Style::Math) => Style::Math,
            "math" => Style::Math,
            "sub" | "inf" => Style::Subscript,
            "sup" => Style::Superscript,
            _ if let Some(parent) = parent.as_ref().filter(|parent| parent.style != Style::Plain) => parent.style,
            "i" | "em" | "italic" | "emph" => Style::Italic,
            name if is_among(name, BLOCKS) || name == "inline-formula" || name == "alternatives" => Style::Plain,
            _ => Style::Marked,
        };
        let is_hidden = has_math && (name == "annotation" || name == "tex-math");
        let mut element = Self { name, style, children: 0, is_exponent: false, is_hidden };
        if let Some(parent) = parent {
            parent.children += 1;
            let is_raised = matches!((parent.name.as_str(), parent.children), ("msup", 2) | ("msubsup", 3));
            element.is_exponent = parent.is_exponent || is_raised;
            element.is_hidden |= parent.is_hidden;
        }
        element
    }
}

/// Drops tags but not look-alikes: `List<T>` stays, since nothing closes it.
pub fn without_markup(text: &str) -> String {
    let runs = runs(&text.replace("<![CDATA[", "").replace("]]>", ""));
    let mut joined = String::new();
    let mut left: Option<&Stretch> = None;
    let mut gap = String::new();
    let mut is_prefix = false;
    for (at, run) in runs.iter().enumerate() {
        if run.style == Style::Break {
            joined.push(' ');
            left = None;
            continue;
        }
        let body = run.text.trim();
        gap.push_str(&run.text[..run.text.len() - run.text.trim_start().len()]);
        if body.is_empty() {
            continue;
        }
        let is_bound = is_prefix;
        is_prefix = run.style == Style::Superscript && is_mass_number(&joined, body, runs.get(at + 1));
        let is_parted = left.is_some_and(|left| match gap.as_str() {
            "" => !is_bound && (is_prefix || has_lost_a_space(&joined, left, run)),
            gap if gap.contains('\n') => !is_bound && (is_prefix || is_a_space_when_indented(left, run)),
            _ => true,
        });
        if is_parted {
            joined.push(' ');
        }
        match run.style {
            Style::Superscript => push_exponent(&mut joined, body),
            _ => joined.push_str(body),
        }
        left = Some(run);
        run.text[run.text.trim_end().len()..].clone_into(&mut gap);
    }
    joined
}

fn runs(text: &str) -> Vec<Stretch> {
    let tags: Vec<_> = TAG.captures_iter(text).collect();
    let closed: HashSet<_> = tags.iter().filter(|tag| &tag[1] == "/").map(|tag| tag[3].to_ascii_lowercase()).collect();
    let mut runs = Vec::new();
    let mut open: Vec<OpenElement> = Vec::new();
    let mut from = 0;
    for tag in &tags {
        let name = tag[3].to_ascii_lowercase();
        let is_empty = &tag[4] == "/";
        if !(closed.contains(&name) || tag.get(2).is_some() || is_empty || name == "p" || name == "br") {
            continue;
        }
        push_text(&mut runs, open.last(), &text[from..tag.get_match().start()]);
        from = tag.get_match().end();
        if is_among(&name, BLOCKS) {
            runs.push(Stretch { style: Style::Break, text: String::new() });
        } else if &tag[1] == "/" {
            // Elements that were left open end with it. Looking only so far up keeps the work linear.
            let depth = open.iter().rev().take(8).position(|element| element.name == name);
            open.truncate(open.len() - depth.map_or(0, |depth| depth + 1));
        } else if !is_empty && closed.contains(&name) {
            let element = OpenElement::within(open.last_mut(), name, closed.contains("math"));
            open.push(element);
        }
    }
    push_text(&mut runs, open.last(), &text[from..]);
    runs
}

fn push_text(runs: &mut Vec<Stretch>, element: Option<&OpenElement>, text: &str) {
    let style = element.map_or(Style::Plain, |element| element.style);
    if text.is_empty()
        || element.is_some_and(|element| element.is_hidden)
        || (style == Style::Math && text.trim().is_empty())
    {
        return;
    }
    let raised = element.filter(|element| element.is_exponent).and_then(|_| superscript(text.trim()));
    let text = raised.as_deref().unwrap_or(text);
    match runs.last_mut() {
        Some(last) if last.style == style => last.text.push_str(text),
        _ => runs.push(Stretch { style, text: text.to_owned() }),
    }
}

/// Where Unicode cannot raise it, a caret keeps `10<sup>2.5</sup>` from reading as another number.
fn push_exponent(joined: &mut String, exponent: &str) {
    if let Some(raised) = superscript(exponent) {
        return joined.push_str(&raised);
    }
    let is_ordinal = is_among(&exponent.to_lowercase(), "st nd rd th e er o a");
    if joined.ends_with(|c: char| c.is_ascii_digit()) && !is_ordinal && exponent.contains(char::is_alphanumeric) {
        joined.push('^');
    }
    joined.push_str(exponent);
}

fn last_word(text: &str) -> &str {
    let letters = text.char_indices().rev().take(40).take_while(|(_, c)| c.is_alphabetic());
    letters.last().map_or("", |(start, _)| &text[start..])
}

fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default()
}

/// A word of the running text, as opposed to a symbol or a part of a name.
fn is_ordinary_word(word: &str) -> bool {
    is_among(word, FUNCTION_WORDS) || (word.len() > 3 && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()))
}

/// The 18 of `with ¹⁸F`, which belongs to what follows it.
fn is_mass_number(before: &str, exponent: &str, next: Option<&Stretch>) -> bool {
    let symbol = first_word(next.map_or("", |next| next.text.trim_start()));
    let is_element = symbol.len() <= 2 && symbol.starts_with(|c: char| c.is_ascii_uppercase());
    let is_attached = next.is_some_and(|next| !next.text.starts_with(' '));
    is_element
        && is_attached
        && exponent.starts_with(|c: char| c.is_ascii_digit())
        && is_ordinary_word(last_word(before))
}

/// For two runs with a line break between them, which an XML printer puts around every element.
fn is_a_space_when_indented(left: &Stretch, right: &Stretch) -> bool {
    let (before, after) = (left.text.trim_end(), right.text.trim_start());
    let is_dash_between_words =
        after.starts_with("- ") || after.starts_with("– ") || before.ends_with(" -") || before.ends_with(" –");
    let clings = after.starts_with([',', '.', ';', ':', ')', ']', '?', '!', '/', '-', '‐', '–', '’', '%'])
        || before.ends_with(['(', '[', '/', '-', '‐', '–'])
        || matches!(right.style, Style::Subscript | Style::Superscript)
        || (left.style == Style::Subscript && FORMULA.is_match(after));
    is_dash_between_words || !clings
}

/// For two runs with nothing between them. `before` is all the text so far.
fn has_lost_a_space(before: &str, left: &Stretch, right: &Stretch) -> bool {
    // Scripts without spaces lose none.
    let is_unspaced = |c: char| ('\u{2E80}'..'\u{1D400}').contains(&c);
    if before.ends_with(is_unspaced) || right.text.starts_with(is_unspaced) {
        return false;
    }
    starts_a_word(before, right) || ends_a_word(before, left, right)
}

fn is_phrase(run: &Stretch) -> bool {
    run.style == Style::Italic && run.text.trim().chars().count() > 3
}

/// Whether `right` is an element that starts a word of its own.
fn starts_a_word(before: &str, right: &Stretch) -> bool {
    let after = right.text.as_str();
    let last = last_word(before);
    match right.style {
        Style::Plain | Style::Subscript | Style::Superscript | Style::Break => false,
        _ if !after.starts_with(char::is_alphanumeric) => false,
        _ if before.ends_with([',', ';', ':']) => is_phrase(right) || right.style == Style::Math,
        _ if before.ends_with(['.', ')']) => is_phrase(right),
        Style::Marked => last.len() > 1 && is_among(last, FUNCTION_WORDS) && after.starts_with(char::is_uppercase),
        _ => is_ordinary_word(last) || (is_phrase(right) && last.len() > 1 && after.starts_with(char::is_uppercase)),
    }
}

/// Whether `left` is an element with which a word ends.
fn ends_a_word(before: &str, left: &Stretch, right: &Stretch) -> bool {
    if right.style != Style::Plain || !before.ends_with(|c: char| c.is_alphanumeric() || ".)+⁺⁻".contains(c)) {
        return false;
    }
    let after = right.text.as_str();
    let next = first_word(after);
    let is_capitalised =
        next.len() > 2 && next.starts_with(char::is_uppercase) && next.chars().skip(1).all(char::is_lowercase);
    let is_word = next.len() > 1 && !is_among(next, ENDINGS) && (is_ordinary_word(next) || is_capitalised);
    match left.style {
        Style::Plain | Style::Break => false,
        Style::Marked => is_word && left.text.len() > 3 && is_among(next, FUNCTION_WORDS),
        Style::Italic if is_phrase(left) => after.starts_with('(') || (!next.is_empty() && !is_among(next, ENDINGS)),
        Style::Italic => {
            is_word && (is_capitalised || is_among(next, FUNCTION_WORDS) || left.text.chars().count() == 1)
        }
        Style::Subscript | Style::Superscript | Style::Math => is_word,
    }
}

#[cfg(test)]
mod tests {
    use crate::model::text::plain;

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
    fn words_are_spaced_as_they_were_printed() {
        for (deposited, expected) in [
            ("Growth of<i>Poa annua</i>in sand", "Growth of Poa annua in sand"),
            ("the<mml:math><mml:mi>Z</mml:mi></mml:math>boson", "the Z boson"),
            ("CO\n  <sub>2</sub>\n  by\n  <i>Poa</i>\n  , a grass", "CO2 by Poa, a grass"),
            ("H\n  <sub>2</sub>\n  O in clams (\n  <i>Tridacna</i>\n  )", "H2O in clams (Tridacna)"),
            ("An ant,<i>Melophorus bagoti</i>Lubbock", "An ant, Melophorus bagoti Lubbock"),
            ("of<i>β</i>-cells and AT<sub>1</sub>Receptors", "of β-cells and AT1 Receptors"),
            ("H<sub>2</sub>O, Cu<sub>2</sub>Se, 1<i>H</i>-indole", "H2O, Cu2Se, 1H-indole"),
            ("p<i>K</i>a, <i>Eco</i>RI, the <i>n</i>th", "pKa, EcoRI, the nth"),
            ("<scp>T</scp>reebase and <b>Bayes</b>ian pro<b>T</b>eins", "Treebase and Bayesian proTeins"),
            ("10<sup>6</sup> cells, 10<sup>2.5</sup>, 1<sup>st</sup>", "10⁶ cells, 10^2.5, 1st"),
            ("imaging with<sup>18</sup>F and Ca<sup>2+</sup>ions", "imaging with ¹⁸F and Ca²⁺ ions"),
            ("with<math>\n <msup><mi>L</mi>\n <mn>1</mn></msup></math>Data", "with L¹ Data"),
        ] {
            assert_eq!(plain(deposited), expected);
        }
    }
}
