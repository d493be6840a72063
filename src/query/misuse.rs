//! Finding the variable that SELECT or BIND may not have where it stands. The parser names neither it nor its line.

use super::tokens::{Token, replaced, tokens};

pub struct Misuse {
    pub offset: usize,
    pub cause: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum VariableRole {
    Column,
    RepeatedColumn,
    Operand,
    Alias,
}

struct Suspect<'t> {
    token: Token<'t>,
    role: VariableRole,
}

/// For a text that does not parse. The culprit is the first variable that breaks it while all later ones are made harmless.
pub fn misuse(text: &str, parses: impl Fn(&str) -> bool) -> Option<Misuse> {
    let suspects = match suspects(&tokens(text)) {
        Ok(suspects) => suspects,
        Err(call) => {
            let cause = format!("{0} needs brackets and a name in SELECT, as in ({0}(…) AS ?name)", call.text);
            return Some(Misuse { offset: call.start, cause });
        }
    };
    let parses_with_first = |count: usize| {
        let harmless = suspects.iter().enumerate().skip(count).map(|(at, suspect)| {
            let stand_in = match suspect.role {
                VariableRole::Column | VariableRole::RepeatedColumn => format!("(0 AS ?offprint_{at})"),
                VariableRole::Operand => " 0".into(),
                VariableRole::Alias => format!("?offprint_{at}"),
            };
            (suspect.token, stand_in)
        });
        parses(&replaced(text, harmless))
    };
    if !parses_with_first(0) {
        return None;
    }
    let counts: Vec<usize> = (1..=suspects.len()).collect();
    let Suspect { token, role } = suspects.get(counts.partition_point(|&count| parses_with_first(count)))?;
    let name = token.text;
    let cause = match role {
        VariableRole::Alias => format!("{name} is in use already, so AS cannot give it a value; choose another name"),
        VariableRole::RepeatedColumn => format!("{name} stands twice in SELECT"),
        VariableRole::Column | VariableRole::Operand => {
            format!("{name} is not in GROUP BY; add it there, or put it in an aggregate such as SAMPLE({name})")
        }
    };
    Some(Misuse { offset: token.start, cause })
}

/// The error is a function that is called in SELECT outside any brackets.
fn suspects<'t>(tokens: &[Token<'t>]) -> Result<Vec<Suspect<'t>>, Token<'t>> {
    let mut suspects = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if token.is("SELECT") {
            suspects.extend(in_select(&tokens[at + 1..])?);
        } else if token.is("BIND") {
            suspects.extend(alias_of_bind(&tokens[at + 1..]).map(|token| Suspect { token, role: VariableRole::Alias }));
        }
    }
    suspects.sort_by_key(|suspect| suspect.token.start);
    suspects.dedup_by_key(|suspect| suspect.token.start);
    Ok(suspects)
}

fn in_select<'t>(tokens: &[Token<'t>]) -> Result<Vec<Suspect<'t>>, Token<'t>> {
    let mut suspects: Vec<Suspect<'t>> = Vec::new();
    let mut brackets = 0;
    let mut braces = 0;
    for (at, &token) in tokens.iter().enumerate() {
        let follows =
            |distance: usize, keyword: &str| at.checked_sub(distance).is_some_and(|before| tokens[before].is(keyword));
        let is_word = token.text.starts_with(char::is_alphabetic) && !token.is("DISTINCT") && !token.is("REDUCED");
        let is_call = is_word && tokens.get(at + 1).is_some_and(|next| next.is("("));
        match token.text {
            _ if brackets == 0 && (token.is("{") || token.is("WHERE") || token.is("FROM")) => break,
            "(" => brackets += 1,
            ")" => brackets -= 1,
            "{" => braces += 1,
            "}" => braces -= 1,
            _ if braces > 0 || follows(2, "BOUND") => {}
            name if token.is_variable() => {
                let is_listed = |other: &Suspect<'_>| other.token.text == name && other.role != VariableRole::Operand;
                let role = match () {
                    () if follows(1, "AS") => VariableRole::Alias,
                    () if brackets > 0 => VariableRole::Operand,
                    () if suspects.iter().any(is_listed) => VariableRole::RepeatedColumn,
                    () => VariableRole::Column,
                };
                suspects.push(Suspect { token, role });
            }
            _ if brackets == 0 && is_call => return Err(token),
            _ => {}
        }
    }
    Ok(suspects)
}

/// The variable before the bracket that closes the first token.
fn alias_of_bind<'t>(tokens: &[Token<'t>]) -> Option<Token<'t>> {
    let mut brackets = 0;
    let end = tokens.iter().position(|token| {
        brackets += i32::from(token.is("(")) - i32::from(token.is(")"));
        brackets == 0
    })?;
    let [.., keyword, alias] = tokens[..end] else { return None };
    (keyword.is("AS") && alias.is_variable()).then_some(alias)
}
