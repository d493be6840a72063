//! A CSL style by its name or from its XML, made ready for a list of references.

use crate::failure::{Cause, Failure, suggestion};
use hayagriva::archive::ArchivedStyle;
use hayagriva::citationberg::taxonomy::{NumberVariable, Variable};
use hayagriva::citationberg::{IndependentStyle, LayoutRenderingElement, Name, NamesChild, SortKey, Style};

/// Hayagriva tells alike citations apart by adding names to them, and then cuts the references to those names too. With
/// every name in a citation, only the works of the same authors and year are alike, and get letters.
const WHOLE_CITATIONS: &str = r#"<style xmlns="http://purl.org/net/xbiblio/csl" class="in-text" version="1.0">
<info><title/><id/></info>
<citation><layout>
  <names variable="author">
    <name initialize-with="." delimiter=", "/>
    <substitute><names variable="editor"/><text variable="title"/></substitute>
  </names>
  <date variable="issued"><date-part name="year"/></date>
</layout></citation></style>"#;

fn wrong(fault: impl ToString) -> Failure {
    Cause::Usage.because(fault)
}

pub fn read_style(given: &str) -> Result<IndependentStyle, Failure> {
    let style = if given.trim_start().starts_with('<') {
        Style::from_xml(given).map_err(|error| wrong(format!("the style is no CSL: {error}")))?
    } else {
        shipped(given)?.get()
    };
    let mut style = match style {
        Style::Independent(style) => style,
        Style::Dependent(journal) => match ArchivedStyle::by_id(&journal.parent_link.href).map(ArchivedStyle::get) {
            Some(Style::Independent(parent)) => {
                IndependentStyle { default_locale: journal.default_locale.or(parent.default_locale.clone()), ..parent }
            }
            _ => return Err(wrong(format!("the style only refers to {}; give that one", journal.parent_link.href))),
        },
    };
    let list =
        style.bibliography.as_mut().ok_or_else(|| wrong("the style has citations, but no list of references"))?;
    spell_out_names(&mut list.layout.elements);
    for definition in &mut style.macros {
        spell_out_names(&mut definition.children);
    }
    let has_letters = style.citation.disambiguate_add_year_suffix;
    style.citation =
        IndependentStyle::from_xml(WHOLE_CITATIONS).map_err(|error| Cause::Internal.because(error))?.citation;
    style.citation.disambiguate_add_year_suffix = has_letters;
    if !has_letters {
        style.citation.layout.elements.clear();
    }
    Ok(style)
}

fn shipped(given: &str) -> Result<ArchivedStyle, Failure> {
    let name = given.trim().to_lowercase();
    let by_id = || ArchivedStyle::by_id(&format!("http://www.zotero.org/styles/{name}"));
    ArchivedStyle::by_name(&name).or_else(by_id).ok_or_else(|| {
        let names = ArchivedStyle::all().iter().flat_map(|style| style.names()).copied();
        let usual = "apa, ieee, mla, chicago-author-date, harvard-cite-them-right, vancouver and nature";
        wrong(format!("{given:?} is none of the shipped styles; {usual} are among them{}", suggestion(&name, names)))
    })
}

/// CSL implies a `name` within each `names`. Hayagriva takes one without it for empty, and Vancouver loses its authors.
fn spell_out_names(elements: &mut [LayoutRenderingElement]) {
    for element in elements {
        match element {
            LayoutRenderingElement::Names(names) if !names.children.is_empty() && names.name().is_none() => {
                names.children.insert(0, NamesChild::Name(Name::default()));
            }
            LayoutRenderingElement::Group(group) => spell_out_names(&mut group.children),
            LayoutRenderingElement::Choose(choice) => {
                for branch in [&mut choice.if_].into_iter().chain(&mut choice.else_if) {
                    spell_out_names(&mut branch.children);
                }
                if let Some(otherwise) = &mut choice.otherwise {
                    spell_out_names(&mut otherwise.children);
                }
            }
            _ => {}
        }
    }
}

/// Whether the style has an order of its own, and not that of the citations.
pub fn is_sorted(style: &IndependentStyle) -> bool {
    let first_key = style.bibliography.as_ref().and_then(|list| list.sort.as_ref()?.keys.first());
    let number = Variable::Number(NumberVariable::CitationNumber);
    first_key.is_some_and(|key| !matches!(key, SortKey::Variable { variable, .. } if *variable == number))
}

/// Whether a dash stands for the authors of the reference before.
pub fn has_dashes(style: &IndependentStyle) -> bool {
    style.bibliography.as_ref().is_some_and(|list| list.subsequent_author_substitute.is_some())
}
