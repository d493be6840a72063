//! A `PubmedArticle` or `PubmedBookArticle`, read into the tags of MEDLINE text.

use super::fields::Fields;
use super::warning::Warnings;
use super::{NotARecord, Read, pubmed};
use crate::model::text::plain;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// Elements that are one tag each, by the end of their path.
const TAGS: [(&str, &str); 21] = [
    ("MedlineCitation/PMID", "PMID"),
    ("BookDocument/PMID", "PMID"),
    ("ArticleTitle", "TI"),
    ("VernacularTitle", "TT"),
    ("BookTitle", "BTI"),
    ("CollectionTitle", "CTI"),
    ("Journal/Title", "JT"),
    ("ISOAbbreviation", "TA"),
    ("ISSN", "IS"),
    ("ISSNLinking", "IS"),
    ("Isbn", "ISBN"),
    ("Volume", "VI"),
    ("Issue", "IP"),
    ("Edition", "EN"),
    ("MedlinePgn", "PG"),
    ("PublisherName", "PB"),
    ("Language", "LA"),
    ("PublicationType", "PT"),
    ("DescriptorName", "MH"),
    ("Keyword", "OT"),
    ("Article/Affiliation", "AD"),
];

/// The types of `CommentsCorrections` that we read.
const LINKS: [(&str, &str); 5] = [
    ("RetractionIn", "RIN"),
    ("RetractionOf", "ROF"),
    ("PartialRetractionIn", "PRIN"),
    ("PartialRetractionOf", "PROF"),
    ("Cites", "CITES"),
];

/// PubMed nests about eight deep.
const MOST_DEPTH: usize = 20;

struct Element<'a> {
    start: BytesStart<'a>,
    /// With its markup and entities.
    content: &'a str,
}

impl<'a> Element<'a> {
    /// The elements at the top of this text.
    fn all(xml: &'a str) -> Result<Vec<Self>, NotARecord> {
        let mut reader = Reader::from_str(xml);
        let mut elements = Vec::new();
        loop {
            match reader.read_event()? {
                Event::Start(start) => {
                    let span = reader.read_to_end(start.name())?;
                    elements.push(Self { start, content: xml[span.start as usize..span.end as usize].trim() });
                }
                Event::Eof => return Ok(elements),
                _ => {}
            }
        }
    }

    fn name(&self) -> &str {
        str::from_utf8(self.start.name().into_inner()).unwrap_or_default()
    }

    fn attribute(&self, name: &str) -> String {
        let value = self.start.try_get_attribute(name).ok().flatten();
        value.map(|found| String::from_utf8_lossy(&found.value).into_owned()).unwrap_or_default()
    }
}

/// The content of the first of these elements with that name, or nothing.
fn content<'a>(elements: &[Element<'a>], name: &str) -> &'a str {
    elements.iter().find(|element| element.name() == name).map_or("", |element| element.content)
}

pub fn read(xml: &str, warnings: &Warnings) -> Read {
    let mut fields = Fields::new(Vec::new(), warnings);
    add_elements(&mut fields, "", xml, 0)?;
    pubmed::read(&fields)
}

fn add_elements(fields: &mut Fields<'_>, parent: &str, xml: &str, depth: usize) -> Result<(), NotARecord> {
    for element in Element::all(xml)? {
        let name = element.name();
        let is_here = |path: &str| path.split_once('/').map_or(path == name, |path| path == (parent, name));
        if let Some((_, tag)) = TAGS.iter().find(|(path, _)| is_here(path)) {
            fields.push(tag, element.content);
        } else if !add_compound(fields, &element)? && depth < MOST_DEPTH {
            add_elements(fields, name, element.content, depth + 1)?;
        }
    }
    Ok(())
}

/// Returns whether the element is one that is read as a whole.
fn add_compound(fields: &mut Fields<'_>, element: &Element<'_>) -> Result<bool, NotARecord> {
    let children = || Element::all(element.content);
    let joined = |names: &[&str], joint: &str| -> Result<String, NotARecord> {
        let children = children()?;
        Ok(names.iter().map(|name| content(&children, name)).collect::<Vec<_>>().join(joint))
    };
    match element.name() {
        "PubDate" => fields.push("DP", joined(&["MedlineDate", "Year", "Month", "Day"], " ")?.trim()),
        "ContributionDate" => fields.push("CTDT", joined(&["Year", "Month", "Day"], " ")?.trim()),
        "DateRevised" => fields.push("LR", joined(&["Year", "Month", "Day"], "")?),
        "ArticleId" if element.attribute("IdType") == "doi" => {
            fields.push("AID", format!("{} [doi]", unescaped(element.content)))
        }
        "ELocationID" if element.attribute("EIdType") == "doi" && element.attribute("ValidYN") != "N" => {
            fields.push("LID", format!("{} [doi]", unescaped(element.content)));
        }
        "ELocationID" if element.attribute("EIdType") == "pii" => {
            fields.push("LID", format!("{} [pii]", element.content))
        }
        "Grant" => {
            let children = children()?;
            fields.push(
                "GRANT",
                format!("{}\t{}", plain(content(&children, "GrantID")), plain(content(&children, "Agency"))),
            );
        }
        name @ ("Abstract" | "OtherAbstract") => {
            let parts = children()?.into_iter().filter(|part| part.name() == "AbstractText");
            let labelled = parts.map(|part| match part.attribute("Label").as_str() {
                "" | "UNLABELLED" => part.content.to_owned(),
                label => format!("{label}: {}", part.content),
            });
            fields.push(if name == "Abstract" { "AB" } else { "OAB" }, labelled.collect::<Vec<_>>().join(" "));
        }
        "AuthorList" => add_people(fields, element)?,
        "CommentsCorrections" => {
            if let Some((_, tag)) = LINKS.iter().find(|(name, _)| *name == element.attribute("RefType")) {
                fields.push(tag, joined(&["RefSource", "PMID"], " PMID: ")?);
            }
        }
        "Reference" => {
            let children = children()?;
            let ids = Element::all(content(&children, "ArticleIdList"))?;
            let id = |scheme: &str| ids.iter().find(|id| id.attribute("IdType") == scheme).map_or("", |id| id.content);
            fields.push("CITES-DOI", unescaped(id("doi")));
            fields.push("CITES", format!("{} PMID: {}", content(&children, "Citation"), id("pubmed")));
        }
        "InvestigatorList" | "Sections" => {}
        _ => return Ok(false),
    }
    Ok(true)
}

fn unescaped(text: &str) -> String {
    html_escape::decode_html_entities(text).into_owned()
}

fn add_people(fields: &mut Fields<'_>, list: &Element<'_>) -> Result<(), NotARecord> {
    let tag = if list.attribute("Type") == "editors" { "FED" } else { "FAU" };
    if tag == "FAU" && list.attribute("CompleteYN") == "N" {
        fields.push("INCOMPLETE", "yes");
    }
    for author in Element::all(list.content)?.iter().filter(|author| author.attribute("ValidYN") != "N") {
        let parts = Element::all(author.content)?;
        let given = ["ForeName", "Initials"].iter().map(|name| content(&parts, name)).find(|name| !name.is_empty());
        match content(&parts, "CollectiveName") {
            "" => fields.push(
                tag,
                [content(&parts, "LastName"), given.unwrap_or_default(), content(&parts, "Suffix")].join(", "),
            ),
            group => fields.push(if tag == "FED" { "GROUP-ED" } else { "CN" }, group),
        }
        let mut details = Vec::new();
        for part in parts {
            details.extend(if part.name() == "AffiliationInfo" { Element::all(part.content)? } else { vec![part] });
        }
        for detail in details {
            match (detail.name(), detail.attribute("Source").as_str()) {
                ("Affiliation", _) => fields.push("AD", detail.content),
                ("Identifier", "ORCID") => fields.push("AUID", format!("ORCID: {}", detail.content)),
                ("Identifier", "ROR") => fields.push("ROR", detail.content),
                _ => {}
            }
        }
    }
    Ok(())
}
