//! What the columns of a sheet of members are, by their headings.

use crate::model::Thing;
use crate::model::text::{fold, is_among};

/// Words that a heading may have beside those that tell its meaning.
const FILLERS: &str = "the of s id ids identifier url link number no date year profile page if any optional yyyy 1 2 3";
const OF_PEOPLE: &str = "author person staff member researcher employee faculty scientist academic pi full display";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    /// `None` for any kind of thing.
    Identifier(Option<Thing>),
    /// A person's, or whatever the sheet lists.
    Name,
    Given,
    Middle,
    Family,
    /// The name of an organisation or a venue, which beside a person or a work only describes that.
    Body,
    Start,
    End,
    Years,
}

/// Each with the headings that mean it, parted by bars.
const HEADINGS: [(Heading, &str); 13] = [
    (Heading::Identifier(Some(Thing::Work)), "doi|dois|pmid|pubmed|arxiv|eid|dblp key|work"),
    (
        Heading::Identifier(Some(Thing::Person)),
        "orcid|orcids|pid|dblp|dblp pid|openalex|scopus|researcherid|orcid pid|orcid or pid|orcid dblp|orcid or dblp",
    ),
    (Heading::Identifier(Some(Thing::Organisation)), "ror|funder doi"),
    (Heading::Identifier(Some(Thing::Venue)), "issn|issns|eissn|issn l|e issn|stream"),
    (Heading::Identifier(None), "iri|uri"),
    (Heading::Name, "name|names|fullname|people|authors|members|who|nombre|nom complet|naam|姓名|氏名"),
    (
        Heading::Given,
        "first name|firstname|first names|given name|given names|givenname|given|forename|forenames|vorname|prenom",
    ),
    (Heading::Middle, "middle name|middle names|middle initial|middle"),
    (Heading::Family, "last name|lastname|family name|familyname|family|surname|nachname|nom|apellido|apellidos"),
    (
        Heading::Body,
        "institution|organisation|organization|funder|journal|venue|institution name|funder name|journal name",
    ),
    (
        Heading::Start,
        "from|start|started|since|joined|join|joining|hired|hire|appointed|appointment|begin|arrived|arrival|von|seit|eintritt|debut",
    ),
    (
        Heading::End,
        "to|end|ended|until|till|left|leave|leaving|departed|departure|termination|terminated|retired|retirement|separation|exit|bis|austritt|fin",
    ),
    (Heading::Years, "years|period|tenure|dates|active|years active|years there|from to|employed|zeitraum"),
];

/// `None` for a column that says nothing of who is meant, such as "Supervisor's ORCID".
pub fn heading(cell: &str) -> Option<Heading> {
    let folded = fold(&spaced(cell.get(..cell.find('(').unwrap_or(cell.len())).filter(|name| name.len() < 60)?));
    let words: Vec<_> = folded.split(' ').collect();
    let telling: Vec<_> =
        words.iter().copied().filter(|word| !is_among(word, FILLERS) && !is_among(word, OF_PEOPLE)).collect();
    let has = |wanted: &str| words.iter().any(|word| is_among(word, wanted));
    match &telling.join(" ")[..] {
        "" if has("id ids identifier url link") => Some(Heading::Identifier(None)),
        "" if has(OF_PEOPLE) && !has("number no") => Some(Heading::Name),
        "" => None,
        "first" => Some(if has("year date") { Heading::Start } else { Heading::Given }),
        "last" => Some(if has("year date") { Heading::End } else { Heading::Family }),
        "last name first name" | "surname first name" | "name surname" => Some(Heading::Name),
        telling => {
            let bare = ["employment ", "contract ", "valid ", "active ", "employed ", "affiliated "]
                .iter()
                .find_map(|start| telling.strip_prefix(start));
            let means = |names: &str| names.split('|').any(|name| name == telling || Some(name) == bare);
            HEADINGS.iter().find(|(_, names)| means(names)).map(|(heading, _)| *heading)
        }
    }
}

/// Whether a heading of names could as well be somebody's post, or stand over a part of a list.
pub fn is_vague(cell: &str) -> bool {
    heading(cell) == Some(Heading::Name) && fold(cell).split(' ').all(|word| is_among(word, OF_PEOPLE))
}

/// "StartYear" is two words. "ORCID iD" and "OpenAlex" are none the worse for it.
fn spaced(heading: &str) -> String {
    let mut spaced = heading.to_owned();
    for word in ["Year", "Date", "Name"] {
        spaced = spaced.replace(word, &format!(" {word}"));
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_is_known_in_its_usual_wordings() {
        for (cells, expected) in [
            ("Name|Full name|Staff member|AUTHOR|author_name|Name (Last, First)", Some(Heading::Name)),
            (
                "ORCID iD|orcid_id|dblp PID|Scopus Author ID|ORCID (if any)",
                Some(Heading::Identifier(Some(Thing::Person))),
            ),
            ("From|Start date|StartYear|First year|Year joined|Employed from", Some(Heading::Start)),
            ("To|End 2|Termination Date|End year|Left|Last year|Date of leaving", Some(Heading::End)),
            ("Surname|Last Name|last|FamilyName", Some(Heading::Family)),
            ("Supervisor's ORCID|Group name|Year|Staff no.|E-mail|Title|", None),
        ] {
            for cell in cells.split('|') {
                assert_eq!(heading(cell), expected, "{cell}");
            }
        }
    }
}
