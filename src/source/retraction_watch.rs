//! A row of Retraction Watch's table.

use super::fields::Fields;
use super::{Finding, NotARecord, Read, values};
use crate::model::{Date, Id, ListedNotice, Nature, Notice, NoticeRow, RegisterEntry, Scheme};
use xxhash_rust::xxh3::xxh3_64;

pub fn recognises(row: &Fields<'_>) -> bool {
    row.has("originalpaperdoi") && row.has("retractionnature")
}

pub fn read(row: &Fields<'_>) -> Read {
    // The rest describe the paper, and are left out on purpose.
    row.expect_unread();
    let nature = row.raw("retractionnature").and_then(Nature::listed);
    let nature = nature.ok_or(NotARecord::Unidentified { format: "Retraction Watch", field: "RetractionNature" })?;
    let date = row.parsed("retractiondate", "a date with the month first", month_first);
    let paper = identifiers(row, "originalpaperdoi", "originalpaperpubmedid");
    let mut published_as = identifiers(row, "retractiondoi", "retractionpubmedid");
    published_as.retain(|id| !paper.contains(id));
    let reason = row.text("reason").map(|reasons| values::reasons(&reasons)).filter(|reason| !reason.is_empty());
    let number = row.raw("record_id").and_then(values::whole_number).map(|number| number.to_string());
    let number = number.unwrap_or_else(|| {
        let names: Vec<_> = paper.iter().chain(&published_as).map(Id::as_str).collect();
        let said = [&names.join(" "), nature.name(), row.raw("retractiondate").unwrap_or_default()].join("\n");
        format!("{:016x}", xxh3_64(said.as_bytes()))
    });
    let listed = ListedNotice { notice: Notice { nature, date }, reason };
    Ok(Finding {
        id: Some(Id::minted(Scheme::Register, &number)),
        entry: Some(RegisterEntry::Notice(NoticeRow { paper, published_as, listed })),
        ..Finding::default()
    })
}

/// A missing DOI is `unavailable`, and a missing PubMed id `0`.
fn identifiers(row: &Fields<'_>, doi: &str, pmid: &str) -> Vec<Id> {
    let is_given =
        |column| row.raw(column).is_some_and(|text| text != "0" && !text.eq_ignore_ascii_case("unavailable"));
    let mut ids = Vec::new();
    if is_given(doi) {
        ids.extend(row.doi(doi));
    }
    if is_given(pmid) {
        ids.extend(row.id(pmid, |text| Id::spelt(Scheme::Pmid, text)));
    }
    ids
}

/// `5/22/2020 0:00`, `5/22/20` as a spreadsheet saves that, or ISO 8601 as a workbook gives it.
fn month_first(text: &str) -> Option<Date> {
    let day = text.split_whitespace().next()?;
    let parts: Vec<_> = day.split('/').map(|part| part.parse().ok()).collect();
    match parts[..] {
        [month, day, Some(year)] => {
            let century = match year {
                0..50 => 2000,
                50..100 => 1900,
                _ => 0,
            };
            Date::new(century + year, month, day).filter(|date| date.day().is_some())
        }
        _ => Date::parse(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_month_comes_first() {
        let read = |text| month_first(text).map(|date| date.to_string());
        assert_eq!(read("5/2/2020 0:00").as_deref(), Some("2020-05-02"));
        assert_eq!(read("2020-05-02T00:00:00").as_deref(), Some("2020-05-02"));
        assert_eq!(read("5/2/20 0:00").as_deref(), Some("2020-05-02"));
        assert_eq!(read("22/5/2020"), None);
    }
}
