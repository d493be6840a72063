//! TeX's names for characters, and the mathematics within a title. Reading and writing BibTeX share them.

use super::text::superscript;
use std::ops::Range;

/// Each accent's command, and the combining character that it stands for.
pub const ACCENTS: [(char, char); 14] = [
    ('`', '\u{300}'),
    ('\'', '\u{301}'),
    ('^', '\u{302}'),
    ('~', '\u{303}'),
    ('=', '\u{304}'),
    ('u', '\u{306}'),
    ('.', '\u{307}'),
    ('"', '\u{308}'),
    ('r', '\u{30A}'),
    ('H', '\u{30B}'),
    ('v', '\u{30C}'),
    ('d', '\u{323}'),
    ('c', '\u{327}'),
    ('k', '\u{328}'),
];

/// Commands, each followed by its character. Of two for one character, we write the first.
pub struct Symbols(&'static str);

/// Those that work in text.
pub const TEXT: Symbols = Symbols(
    r#"ss ß o ø O Ø l ł L Ł ae æ AE Æ oe œ OE Œ aa å AA Å i ı j ȷ th þ TH Þ dh ð DH Ð dj đ DJ Đ ng ŋ NG Ŋ
    textendash – textemdash — textquoteleft ‘ textquoteright ’ textquotedblleft “ textquotedblright ” textellipsis …
    quotedblbase „ quotesinglbase ‚ guillemetleft « guillemetright » guillemotleft « guillemotright » guilsinglleft ‹
    guilsinglright › textexclamdown ¡ textquestiondown ¿ textdegree ° textmu µ texttrademark ™ textregistered ®
    textcopyright © texteuro € textsterling £ textsection § textparagraph ¶ textdagger † textdaggerdbl ‡ textbullet •
    textperiodcentered · textperthousand ‰ textbackslash \ textbraceleft { textbraceright } textasciitilde ~
    textasciicircum ^ textasciigrave ` textless < textgreater > textbar | textquotedbl " textquotesingle '
    textunderscore _ textdollar $ textpm ± texttimes × textminus − ldots … dots … pounds £ copyright © euro € S § P ¶"#,
);

/// Those that work only in mathematics.
pub const MATH: Symbols = Symbols(
    "alpha α beta β gamma γ delta δ varepsilon ε epsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι kappa κ lambda λ mu μ
    nu ν xi ξ pi π varpi ϖ rho ρ varrho ϱ sigma σ varsigma ς tau τ upsilon υ varphi φ phi φ chi χ psi ψ omega ω Gamma Γ
    Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω leq ≤ le ≤ geq ≥ ge ≥ neq ≠ ne ≠ approx ≈
    sim ∼ simeq ≃ cong ≅ equiv ≡ propto ∝ ll ≪ gg ≫ pm ± mp ∓ times × div ÷ cdot ⋅ circ ∘ ast ∗ star ⋆ oplus ⊕ otimes ⊗
    odot ⊙ infty ∞ partial ∂ nabla ∇ surd √ sum ∑ prod ∏ int ∫ in ∈ notin ∉ subset ⊂ subseteq ⊆ supset ⊃ cup ∪ cap ∩
    wedge ∧ vee ∨ neg ¬ forall ∀ exists ∃ emptyset ∅ perp ⊥ parallel ∥ mid ∣ rightarrow → to → leftarrow ←
    leftrightarrow ↔ Rightarrow ⇒ Leftrightarrow ⇔ uparrow ↑ downarrow ↓ langle ⟨ rangle ⟩ prime ′ ell ℓ hbar ℏ aleph ℵ
    cdots ⋯ lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉",
);

impl Symbols {
    fn pairs(&self) -> impl Iterator<Item = (&'static str, char)> {
        let mut words = self.0.split_ascii_whitespace();
        std::iter::from_fn(move || Some((words.next()?, words.next()?.chars().next()?)))
    }

    pub fn character(&self, command: &str) -> Option<char> {
        self.pairs().find(|(name, _)| *name == command).map(|(_, character)| character)
    }

    pub fn command(&self, character: char) -> Option<&'static str> {
        self.pairs().find(|(_, known)| *known == character).map(|(name, _)| name)
    }
}

/// The letters that `text` starts with, which after a backslash name a command.
pub fn command_name(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len())]
}

/// A formula within a text.
pub struct Mathematics<'a> {
    /// With its delimiters.
    pub span: Range<usize>,
    pub body: &'a str,
}

/// No title has a longer one. The limit keeps a text full of dollars from taking quadratic time.
const LONGEST_FORMULA: usize = 400;

/// The formula that `text` starts with. In "$5 or $10" the dollars are money: as in pandoc, a formula neither
/// starts nor ends with a space, and no digit follows it.
pub fn formula_at_start(text: &str) -> Option<Mathematics<'_>> {
    let delimiters = [("$$", "$$"), ("$", "$"), (r"\(", r"\)")];
    let (opening, closing) = delimiters.into_iter().find(|(opening, _)| text.starts_with(opening))?;
    let rest = &text[opening.len()..];
    let body = &rest[..rest[..rest.floor_char_boundary(LONGEST_FORMULA)].find(closing)?];
    let end = opening.len() + body.len() + closing.len();
    let is_money = opening == "$" && (body.trim() != body || text[end..].starts_with(|c: char| c.is_ascii_digit()));
    (!is_money && !body.trim().is_empty() && !body.ends_with('\\')).then_some(Mathematics { span: 0..end, body })
}

/// The first formula of a text.
pub fn find_formula(text: &str) -> Option<Mathematics<'_>> {
    text.match_indices(['$', '\\']).find_map(|(start, _)| {
        let formula = formula_at_start(&text[start..])?;
        Some(Mathematics { span: start..start + formula.span.end, ..formula })
    })
}

/// A title without displayed formulas, which no title means. Each is Unicode where that loses nothing, or else inline.
pub fn without_displays(title: &str) -> String {
    let mut simple = String::new();
    let mut rest = title;
    while let Some(Mathematics { span, body }) = find_formula(rest) {
        let whole = &rest[span.clone()];
        simple.push_str(&rest[..span.start]);
        rest = &rest[span.end..];
        if whole.starts_with("$$") {
            let unicode = as_unicode(body);
            rest = without_repetition(rest, unicode.as_deref().unwrap_or(body));
            simple.push_str(&unicode.unwrap_or_else(|| format!("${}$", body.trim())));
        } else {
            simple.push_str(whole);
        }
    }
    simple + rest
}

/// Springer deposits a formula and then its plain text, each followed by a space: `$$k$$ k -means`.
fn without_repetition<'a>(after: &'a str, formula: &str) -> &'a str {
    let mut rest = after;
    for wanted in formula.chars().filter(|c| !" {}_^".contains(*c)) {
        let Some(later) = rest.trim_start().strip_prefix(wanted) else { return after };
        rest = later;
    }
    match rest.strip_prefix(' ') {
        Some(attached) if attached.starts_with(['-', ',', '.', ':', ')']) => attached,
        _ if rest.starts_with(char::is_alphanumeric) => after,
        _ => rest,
    }
}

/// For a formula of nothing but symbols, digits and a numeric index or exponent.
pub fn as_unicode(formula: &str) -> Option<String> {
    let mut unicode = String::new();
    let mut rest = formula.trim();
    if matches!(rest, r"^\circ" | r"^{\circ}") {
        return Some("°".into());
    }
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        match first {
            '\\' => {
                let name = command_name(rest);
                unicode.push(MATH.character(name)?);
                rest = rest[name.len()..].trim_start();
            }
            '_' | '^' => {
                let (script, later) = match rest.strip_prefix('{') {
                    Some(group) => group.split_once('}')?,
                    None => rest.split_at_checked(1)?,
                };
                let raised = superscript(script)?;
                unicode.push_str(if first == '^' { &raised } else { script });
                rest = later;
            }
            '{' | '}' => {}
            '0'..='9' | '<' | '>' | '=' | '+' | '.' | ' ' => unicode.push(first),
            _ => return None,
        }
    }
    Some(unicode).filter(|unicode| !unicode.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simple_formulas_become_unicode_and_money_stays() {
        for (title, simple) in [
            (r"The $$\alpha$$-helix in CO$$_2$$ at 10$$^{-3}$$", "The α-helix in CO2 at 10⁻³"),
            (r"An $O(n \log n)$ bound", r"An $O(n \log n)$ bound"),
            ("Fast $$k$$ k -means", "Fast $k$-means"),
            (r"On $$\lambda $$ λ calculi", "On λ calculi"),
            ("A $$k$$ kernel", "A $k$ kernel"),
            ("From $5-$10, or $2 and $ 3", "From $5-$10, or $2 and $ 3"),
        ] {
            assert_eq!(without_displays(title), simple);
            assert_eq!(without_displays(simple), simple);
        }
    }
}
