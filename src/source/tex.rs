//! TeX as bibliographies hold it, made text. A formula stays TeX, unless Unicode loses nothing of it.

use crate::model::tex::{ACCENTS, MATH, TEXT, as_unicode, command_name, formula_at_start};
use crate::model::text::{is_among, superscript};

/// Arguments within arguments, beyond which their commands are ignored.
const MOST_DEPTH: usize = 16;

/// Commands that print nothing themselves. Any other that has an argument is taken for one of them.
const SWITCHES: &str = "relax protect em it bf sc rm sf tt sl itshape bfseries scshape upshape normalfont small xspace";

/// Line breaks stay, and accents come after their letters, for `text::tidy` to compose.
pub fn decode(tex: &str) -> String {
    let mut text = String::with_capacity(tex.len());
    decode_into(&mut text, tex, 0);
    text
}

fn decode_into(text: &mut String, mut tex: &str, depth: usize) {
    while let Some(at) = tex.find(['\\', '$', '{', '}', '~', '-', '`', '\'']) {
        text.push_str(&tex[..at]);
        tex = &tex[at..];
        if let Some(formula) = formula_at_start(tex) {
            let unicode = as_unicode(formula.body).filter(|_| !tex.starts_with("$$"));
            text.push_str(unicode.as_deref().unwrap_or(&tex[formula.span.clone()]));
            tex = &tex[formula.span.end..];
        } else if let Some(command) = tex.strip_prefix('\\') {
            tex = decode_command(text, command, depth);
        } else {
            let ligatures = [("---", "—"), ("--", "–"), ("``", "“"), ("''", "”"), ("~", " "), ("{", ""), ("}", "")];
            let (typed, printed) =
                ligatures.into_iter().find(|(typed, _)| tex.starts_with(typed)).unwrap_or((&tex[..1], &tex[..1]));
            text.push_str(printed);
            tex = &tex[typed.len()..];
        }
    }
    text.push_str(tex);
}

/// `tex` is what follows a backslash. Returns what follows the command.
fn decode_command<'a>(text: &mut String, tex: &'a str, depth: usize) -> &'a str {
    let Some(first) = tex.chars().next() else { return tex };
    let name = if first.is_ascii_alphabetic() { command_name(tex) } else { &tex[..first.len_utf8()] };
    let rest = &tex[name.len()..];
    // TeX passes over the spaces after a command's name.
    let after_name = rest.trim_start_matches(' ');
    let decoded_argument = || {
        let (argument, later) = split_argument(after_name);
        let mut decoded = String::new();
        decode_into(&mut decoded, argument, depth + 1);
        (decoded, later)
    };
    if let Some(character) = TEXT.character(name).or_else(|| MATH.character(name)) {
        text.push(character);
        return after_name;
    }
    let accent = ACCENTS.iter().find(|(command, _)| *command == first).filter(|_| name.len() == 1);
    match name {
        _ if depth >= MOST_DEPTH => rest,
        _ if let Some((_, mark)) = accent => {
            let (letters, later) = decoded_argument();
            match letters.as_str() {
                "" => text.push(first),
                "ı" => text.extend(['i', *mark]),
                "ȷ" => text.extend(['j', *mark]),
                _ => text.extend(letters.chars().chain([*mark])),
            }
            later
        }
        "ensuremath" | "textsuperscript" => {
            let (inner, later) = decoded_argument();
            let printed = if name == "ensuremath" { Some(inner.replace('-', "−")) } else { superscript(&inner) };
            text.push_str(&printed.unwrap_or(inner));
            later
        }
        // Our export marks a formula so where the record itself has it as TeX.
        "relax" if let Some(formula) = formula_at_start(rest) => {
            text.push_str(&rest[formula.span.clone()]);
            &rest[formula.span.end..]
        }
        "url" => {
            let (address, later) = split_argument(after_name);
            text.push_str(address);
            later
        }
        "href" | "noopsort" | "vphantom" | "hspace" | "label" => split_argument(after_name).1,
        "TeX" | "LaTeX" | "BibTeX" => {
            text.push_str(name);
            rest
        }
        "\\" | " " | "," | ";" | ":" | "\n" => {
            text.push(' ');
            rest
        }
        "-" | "/" | "!" | "@" => rest,
        _ if !first.is_ascii_alphabetic() => {
            text.push(first);
            rest
        }
        _ if rest.starts_with('{') || is_among(name, SWITCHES) => after_name,
        // It may be a path or somebody's own macro, and says more than nothing.
        _ => {
            text.extend(["\\", name]);
            rest
        }
    }
}

/// A group's content, a command or one character; and what follows it.
fn split_argument(tex: &str) -> (&str, &str) {
    match tex.chars().next() {
        Some('{') => {
            let end = group_end(tex).unwrap_or(tex.len());
            (&tex[1..end], tex.get(end + 1..).unwrap_or_default())
        }
        Some('\\') => {
            let (command, rest) = tex.split_at(1 + command_name(&tex[1..]).len());
            (command, rest.strip_prefix(' ').unwrap_or(rest))
        }
        Some('}') | None => ("", tex),
        Some(character) => tex.split_at(character.len_utf8()),
    }
}

/// Where the brace that `tex` starts with is closed. Like BibTeX, it counts a brace after a backslash too.
pub fn group_end(tex: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for at in memchr::memchr2_iter(b'{', b'}', tex.as_bytes()) {
        depth = if tex.as_bytes()[at] == b'{' { depth + 1 } else { depth.checked_sub(1)? };
        if depth == 0 {
            return Some(at);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::text::tidy;

    #[test]
    fn tex_becomes_the_text_that_it_prints() {
        for (tex, printed) in [
            (r#"{\"O}zt\"urk, Mart\'\i n, {\v{S}}ime\v cek, Gau\ss{} {\o}l"#, "Öztürk, Martín, Šimeček, Gauß øl"),
            (r"Nguy{\~{\^e}}n and \c{c}a", "Nguyễn and ça"),
            (r"{The {DNA}} of \emph{E.~coli} {\it in vivo}", "The DNA of E. coli in vivo"),
            (r"R\&D: 5\% --- ``a--b'' a-{}-b {\textless}i{\textgreater}", "R&D: 5% — “a–b” a--b <i>"),
            (r"{$\alpha$}-helix in CO$_2$, {{\relax$\beta$}}", r"α-helix in CO2, $\beta$"),
            (r"{$O(n^{2})$} for \$5, {\ensuremath{\alpha}}, x\textsuperscript{2}", "$O(n^{2})$ for $5, α, x²"),
            (
                r"\url{http://example.org/~a_b} \href{x}{here} \LaTeX{} \mine",
                r"http://example.org/~a_b here LaTeX \mine",
            ),
        ] {
            assert_eq!(tidy(&decode(tex)), printed);
        }
    }
}
