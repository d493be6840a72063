//! Text as TeX that prints it, and that can run no command but those of plain mathematics.

use crate::model::tex::{ACCENTS, MATH, TEXT, as_unicode, command_name, find_formula};
use crate::model::text::{is_among, lowered};
use std::collections::BTreeSet;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Characters that LaTeX's default font encoding lacks, and the definition that borrows each from T1.
const ONLY_IN_T1: [(char, &str); 14] = [
    ('«', "guillemetleft"),
    ('»', "guillemetright"),
    ('‹', "guilsinglleft"),
    ('›', "guilsinglright"),
    ('„', "quotedblbase"),
    ('‚', "quotesinglbase"),
    ('þ', "th"),
    ('Þ', "TH"),
    ('ð', "dh"),
    ('Ð', "DH"),
    ('đ', "dj"),
    ('Đ', "DJ"),
    ('ŋ', "ng"),
    ('Ŋ', "NG"),
];

/// Gives pdfLaTeX a stand-in for a character that the document has not set up. XeLaTeX and LuaLaTeX print the character.
const STAND_IN: &str = r"\providecommand{\bibstandin}[2]{\expandafter\ifx\csname u8:\detokenize{#1}\endcsname\relax\expandafter\gdef\csname u8:\detokenize{#1}\endcsname{#2}\fi}";

/// The Greek letters for which TeX has no command, since Latin ones look the same.
const LIKE_LATIN: &str = "ΑΒΕΖΗΙΚΜΝΟΡΤΧο";

const OPERATORS: &str =
    "log ln lg exp sin cos tan max min lim sup inf det dim gcd deg ker arg Pr bmod ldots dots setminus";
const WITH_ONE_ARGUMENT: &str =
    "sqrt mathrm mathbf mathit mathsf mathtt mathcal hat bar tilde vec dot widehat widetilde overline";

/// Those of the AMS packages, and what stands for each where they are not loaded.
const FROM_PACKAGES: [(&str, &str); 5] = [
    ("mathbb", "mathbf"),
    ("mathfrak", "mathit"),
    ("boldsymbol", "mathbf"),
    ("operatorname", "mathrm"),
    ("text", "mathrm"),
];

/// Remembers what the text so far needs defined.
#[derive(Default)]
pub struct Typesetter {
    definitions: BTreeSet<String>,
    stand_ins: BTreeSet<char>,
}

impl Typesetter {
    pub fn text(&mut self, text: &str) -> String {
        let mut tex = String::new();
        let mut previous = ' ';
        for c in text.chars() {
            // TeX would make one sign of the two.
            if c == previous && "-',".contains(c) {
                tex.push_str("{}");
            }
            match c {
                '&' | '%' | '$' | '#' | '_' => tex.extend(['\\', c]),
                // Some languages of babel make a command of it and the next letter.
                '"' => tex.push_str("{\"}"),
                _ if c.is_control() => tex.push(' '),
                _ if c.is_ascii() && !"{}\\~^`<>|".contains(c) => tex.push(c),
                _ => tex.push_str(&self.character(c)),
            }
            previous = c;
        }
        tex
    }

    /// Braces keep styles from lowering the capitals, of which any may be a name's.
    pub fn title(&mut self, title: &str) -> String {
        let mut tex = String::new();
        let mut rest = title;
        let mut searched = 0;
        while let Some(formula) = find_formula(&rest[searched..]) {
            let (start, end) = (searched + formula.span.start, searched + formula.span.end);
            searched = end;
            if self.is_plain_mathematics(formula.body) && !rest[start..].starts_with("$$") {
                self.push_words(&mut tex, &rest[..start]);
                // The mark keeps our reader from making Unicode of it.
                let (opening, closing) =
                    if as_unicode(formula.body).is_some() { (r"{{\relax", "}}") } else { ("{", "}") };
                tex.extend([opening, &rest[start..end], closing]);
                rest = &rest[end..];
                searched = 0;
            }
        }
        self.push_words(&mut tex, rest);
        tex
    }

    fn push_words(&mut self, tex: &mut String, text: &str) {
        for (at, word) in text.split(' ').enumerate() {
            let has_capital = word.chars().skip(usize::from(tex.is_empty())).any(char::is_uppercase);
            if at > 0 {
                tex.push(' ');
            }
            tex.push_str(&if has_capital { self.group(word) } else { self.text(word) });
        }
    }

    /// The text in braces. Before a command they would make a special character of it all, but ours have their own.
    pub fn group(&mut self, text: &str) -> String {
        let tex = self.text(text);
        if tex.starts_with('\\') { format!("{{{{}}{tex}}}") } else { format!("{{{tex}}}") }
    }

    /// A part of a name, which styles abbreviate word by word.
    pub fn name(&mut self, part: &str) -> String {
        let mut tex = String::new();
        for word in part.split_inclusive([' ', '-']) {
            let first_letter = word.char_indices().find(|(_, c)| c.is_alphabetic());
            let (start, rest) = word.split_at(first_letter.map_or(word.len(), |(at, c)| at + c.len_utf8()));
            // TeX would make a dash of two hyphens.
            if tex.ends_with('-') && word == "-" {
                tex.push_str("{}");
            }
            for c in start.chars() {
                tex.push_str(&self.initial(c, first_letter.map_or('?', |(_, letter)| letter)));
            }
            tex.push_str(&self.text(rest));
        }
        let would_split = part.contains([',', '=']) || part.split(' ').any(|word| word.eq_ignore_ascii_case("and"));
        if would_split { format!("{{{tex}}}") } else { tex }
    }

    /// bibtex abbreviates a word to its first byte, unless that starts a command in braces. biber takes the first
    /// character that is left without the commands, which must not be a brace.
    fn initial(&mut self, c: char, first_letter: char) -> String {
        let tex = self.text(c.encode_utf8(&mut [0; 4]));
        let is_latin = c.is_alphabetic() && (('À'..'ɐ').contains(&c) || ('Ḁ'..'ἀ').contains(&c)) && tex.is_ascii();
        if is_latin || (c.is_ascii() && tex.len() == 1) {
            tex
        } else if c.is_alphabetic() && c != 'ʿ' {
            self.stand_ins.insert(c);
            format!(r"{{\relax{{}}{c}}}")
        } else {
            let unseen = if first_letter.is_ascii() { first_letter } else { '?' };
            format!(r"{{\vphantom{{{unseen}}}{tex}}}")
        }
    }

    fn character(&mut self, c: char) -> String {
        let command = command(c);
        if let Some((_, name)) = ONLY_IN_T1.iter().find(|(known, _)| *known == c) {
            self.definitions
                .insert(format!(r"\ProvideTextCommandDefault{{\{name}}}{{{{\fontencoding{{T1}}\selectfont\{name}}}}}"));
        }
        if c.nfd().any(|mark| mark == '\u{328}') || c == '\u{2DB}' {
            self.definitions.insert(r"\ProvideTextCommandDefault{\k}[1]{{\fontencoding{T1}\selectfont\k{#1}}}".into());
        }
        // biber turns an accented letter back into its character, and LaTeX knows those only up to here.
        let is_known = c < '\u{100}' || (command.is_some() && (c < '\u{180}' || c.nfd().count() == 1));
        if !is_known {
            self.stand_ins.insert(c);
        }
        command.map_or_else(|| c.to_string(), |command| format!("{{{command}}}"))
    }

    /// What has to come before the entries, if anything does.
    pub fn preamble(self) -> Option<String> {
        let mut lines: Vec<_> = self.definitions.into_iter().collect();
        if !self.stand_ins.is_empty() {
            lines.push(STAND_IN.to_owned());
        }
        lines.extend(self.stand_ins.into_iter().map(|c| format!(r"\bibstandin{{{c}}}{{{}}}", stand_in(c))));
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// Whether a formula has only commands that we know, and would compile. If so, the preamble gets what it needs.
    fn is_plain_mathematics(&mut self, formula: &str) -> bool {
        if formula.contains("^^") || after_items(formula, 0) != Some("") {
            return false;
        }
        for (command, stand_in) in FROM_PACKAGES {
            if formula.contains(&format!("\\{command}")) {
                self.definitions.insert(format!(r"\providecommand{{\{command}}}{{\{stand_in}}}"));
            }
        }
        true
    }
}

/// The command for a character, where there is one that both bibtex and biber pass on.
fn command(c: char) -> Option<String> {
    let parts: Vec<_> = c.nfd().collect();
    match (c, &parts[..]) {
        // In text, the default encoding has other signs in their places.
        ('<' | '>' | '|', _) => Some(format!(r"\ensuremath{{{c}}}")),
        ('−', _) => Some(r"\ensuremath{-}".into()),
        (_, [letter, mark]) if letter.is_ascii_alphabetic() => accented(&letter.to_string(), *mark),
        _ if let Some(name) = MATH.command(c) => Some(format!(r"\ensuremath{{\{name}}}")),
        _ if let Some(name) = TEXT.command(c) => Some(format!(r"\{name}")),
        _ => lowered(c).map(|low| format!(r"\textsuperscript{{{low}}}")),
    }
}

fn accented(letter: &str, mark: char) -> Option<String> {
    let (accent, _) = ACCENTS.iter().find(|(_, known)| *known == mark)?;
    Some(if accent.is_alphabetic() { format!(r"\{accent}{{{letter}}}") } else { format!(r"\{accent}{letter}") })
}

/// The nearest that LaTeX's own fonts have, or else the character's number.
fn stand_in(c: char) -> String {
    let mut tex = String::new();
    for part in c.nfkd() {
        match part {
            _ if is_combining_mark(part) => {
                let with_accent = accented(&tex, part).filter(|_| tex.len() == 1 && part != '\u{328}');
                tex = with_accent.unwrap_or(tex);
            }
            '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2064}' => {}
            '\u{2010}'..='\u{2015}' => tex.push('-'),
            _ if let Some((_, latin)) =
                LIKE_LATIN.chars().zip("ABEZHIKMNOPTXo".chars()).find(|(greek, _)| *greek == part) =>
            {
                tex.push(latin)
            }
            '⁄' | '∕' => tex.push('/'),
            'ʹ' | 'ʻ' | 'ʼ' => tex.push('\''),
            _ if part.is_ascii_alphanumeric() || " .,:;!?()+-=/*'".contains(part) => tex.push(part),
            _ => match command(part).filter(|_| ONLY_IN_T1.iter().all(|(known, _)| *known != part)) {
                Some(command) => tex.extend(["{", &command, "}"]),
                None => return format!("[U+{:04X}]", u32::from(c)),
            },
        }
    }
    if ('₀'..='ₜ').contains(&c) { format!(r"\textsubscript{{{tex}}}") } else { tex }
}

/// What follows the items that a formula starts with: nothing, or a closing brace. `None` where one is not plain.
fn after_items(mut formula: &str, depth: usize) -> Option<&str> {
    // The scripts of the last atom. TeX refuses a second of a kind.
    let mut scripts = String::new();
    loop {
        formula = formula.trim_start();
        formula = match formula.chars().next() {
            None | Some('}') => return Some(formula),
            Some('\'') if scripts.is_empty() => &formula[1..],
            Some(script @ ('^' | '_')) if !scripts.contains(script) => {
                scripts.push(script);
                let argument = formula[1..].trim_start();
                let name = command_name(argument.strip_prefix('\\').unwrap_or_default());
                let is_one_symbol = !argument.starts_with('\\')
                    || MATH.character(name).is_some_and(char::is_alphabetic)
                    || name.starts_with("math")
                    || is_among(name, "infty prime ast circ");
                after_atom(argument, depth).filter(|_| is_one_symbol)?
            }
            Some(_) => {
                scripts.clear();
                after_atom(formula, depth)?
            }
        };
    }
}

fn after_atom(formula: &str, depth: usize) -> Option<&str> {
    let Some(command) = formula.strip_prefix('\\') else {
        let is_sign = |c: char| c.is_ascii_alphanumeric() || "+-=<>()[],.;:!/|*?".contains(c);
        return formula.strip_prefix(is_sign).or_else(|| after_group(formula, depth));
    };
    let name = command_name(command);
    let rest = &command[name.len()..];
    match name {
        "" => rest.strip_prefix([',', ';', '!', '|', '%', '#']),
        "frac" => after_group(after_group(rest, depth)?, depth),
        // Its argument is text, in which a script or a symbol is an error.
        "text" => after_group(rest, depth).filter(|after| !rest[..rest.len() - after.len()].contains(['^', '_', '\\'])),
        _ if is_among(name, WITH_ONE_ARGUMENT) || FROM_PACKAGES.iter().any(|(known, _)| *known == name) => {
            after_group(rest, depth)
                .or_else(|| rest.strip_prefix(' ')?.strip_prefix(|c: char| c.is_ascii_alphanumeric()))
        }
        _ => (MATH.character(name).is_some() || is_among(name, OPERATORS)).then_some(rest),
    }
}

fn after_group(formula: &str, depth: usize) -> Option<&str> {
    let inner = formula.trim_start().strip_prefix('{').filter(|_| depth < 8)?;
    after_items(inner, depth + 1)?.strip_prefix('}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_keeps_its_capitals_and_its_plain_mathematics() {
        for (title, tex) in [
            ("Markov chains in Canada with R", "Markov chains in {Canada} with {R}"),
            (r"An $O(n^2 \log n)$ bound", r"An {$O(n^2 \log n)$} bound"),
            ("École α -- 5%", r"{\'E}cole {\ensuremath{\alpha}} -{}- 5\%"),
            ("From $5 to $10", r"From \$5 to \$10"),
        ] {
            assert_eq!(Typesetter::default().title(title), tex);
        }
    }

    #[test]
    fn no_other_command_and_no_broken_formula_gets_through() {
        for formula in [
            r"\input{x}",
            "^^5cinput",
            "a^b^c",
            "a^b'",
            "{a",
            "a}",
            r"\frac{1}",
            "a%",
            r"\text{a_b}",
            r"x^\frac{1}{2}",
            "a^",
        ] {
            assert!(!Typesetter::default().is_plain_mathematics(formula), "{formula}");
        }
    }
}
