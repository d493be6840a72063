//! The terms of the graph, and the prefixes that every query may use.

macro_rules! vocabulary {
    ($module:ident, $namespace:literal { $($constant:ident $name:literal),* $(,)? }) => {
        pub mod $module {
            use oxigraph::model::NamedNodeRef;
            pub const NAMESPACE: &str = $namespace;
            $(pub const $constant: NamedNodeRef<'static> = NamedNodeRef::new_unchecked(concat!($namespace, $name));)*
            #[cfg(test)]
            #[allow(dead_code, reason = "only some vocabularies have a definition to check against")]
            pub const ALL: &[NamedNodeRef<'static>] = &[$($constant),*];
        }
    };
}

pub use oxigraph::model::vocab::{rdf, rdfs, xsd};

vocabulary!(swrc, "http://swrc.ontoware.org/ontology#" {
    ARTICLE "Article", IN_PROCEEDINGS "InProceedings", IN_COLLECTION "InCollection", PROCEEDINGS "Proceedings",
    BOOK "Book", PHD_THESIS "PhDThesis", MASTER_THESIS "MasterThesis", THESIS "Thesis", TECHNICAL_REPORT "TechnicalReport",
    UNPUBLISHED "Unpublished", MISC "Misc", JOURNAL_CLASS "Journal", CONFERENCE "Conference", COLLECTION "Collection",
    EDITOR "editor", JOURNAL "journal", SERIES "series", VOLUME "volume", NUMBER "number", PAGES "pages",
    ISBN "isbn", ABSTRACT "abstract", EDITION "edition", ADDRESS "address", MONTH "month",
});

vocabulary!(dblp, "https://dblp.org/rdf/schema#" {
    ENTITY "Entity", PUBLICATION "Publication", ARTICLE "Article", INPROCEEDINGS "Inproceedings",
    INCOLLECTION "Incollection", EDITORSHIP "Editorship", BOOK "Book", INFORMAL "Informal", DATA "Data",
    REFERENCE "Reference", WITHDRAWN "Withdrawn", CREATOR "Creator", PERSON "Person", GROUP "Group",
    AMBIGUOUS_CREATOR "AmbiguousCreator", STREAM "Stream", JOURNAL "Journal", CONFERENCE "Conference",
    SERIES "Series", REPOSITORY "Repository", SIGNATURE "Signature", AUTHOR_SIGNATURE "AuthorSignature",
    EDITOR_SIGNATURE "EditorSignature",
    BIBTEX_TYPE "bibtexType", DOI "doi", ISBN "isbn", ISSN "issn", ISO4 "iso4", WIKIDATA "wikidata", TITLE "title",
    DOCUMENT_PAGE "documentPage", PRIMARY_DOCUMENT_PAGE "primaryDocumentPage", LISTED_ON_TOC_PAGE "listedOnTocPage",
    YEAR_OF_PUBLICATION "yearOfPublication", MONTH_OF_PUBLICATION "monthOfPublication", YEAR_OF_EVENT "yearOfEvent",
    AUTHORED_BY "authoredBy", EDITED_BY "editedBy", CREATED_BY "createdBy", NUMBER_OF_CREATORS "numberOfCreators",
    HAS_SIGNATURE "hasSignature", SIGNATURE_ORDINAL "signatureOrdinal", SIGNATURE_CREATOR "signatureCreator",
    SIGNATURE_DBLP_NAME "signatureDblpName", SIGNATURE_ORCID "signatureOrcid", SIGNATURE_PUBLICATION "signaturePublication",
    PRIMARY_CREATOR_NAME "primaryCreatorName", CREATOR_NAME "creatorName", ORCID "orcid",
    PUBLISHED_IN "publishedIn", PUBLISHED_IN_JOURNAL "publishedInJournal", PUBLISHED_IN_BOOK "publishedInBook",
    PUBLISHED_IN_SERIES "publishedInSeries", PUBLISHED_IN_SERIES_VOLUME "publishedInSeriesVolume",
    PUBLISHED_IN_JOURNAL_VOLUME "publishedInJournalVolume", PUBLISHED_IN_JOURNAL_VOLUME_ISSUE "publishedInJournalVolumeIssue",
    PUBLISHED_IN_STREAM "publishedInStream", PUBLISHED_AS_PART_OF "publishedAsPartOf", PAGINATION "pagination",
    PUBLISHED_BY "publishedBy", PUBLISHERS_ADDRESS "publishersAddress", THESIS_ACCEPTED_BY_SCHOOL "thesisAcceptedBySchool",
    IS_VERSION_OF "isVersionOf", STREAM_TITLE "streamTitle", PRIMARY_STREAM_TITLE "primaryStreamTitle",
});

vocabulary!(op, "https://w3id.org/offprint/ns#" {
    RECORD "Record", PREDICTION_CLASS "Prediction", FUNDER "Funder", INSTITUTION_CLASS "Institution", VOLUME "Volume",
    DOI "doi", YEAR "year", YEAR_PRINT "yearPrint", YEAR_ONLINE "yearOnline", BYLINE "byline",
    AUTHORS_TRUNCATED "authorsTruncated", AFFILIATION "affiliation", INSTITUTION "institution",
    NAME_KEY "nameKey", SHORT_NAME_KEY "shortNameKey", TITLE_KEY "titleKey", SOURCE_TYPE "sourceType",
    ARTICLE_NUMBER "articleNumber", PMID "pmid", FULL_TEXT "fullText", EVENT "event", VOLUME_OF "volumeOf", ACRONYM "acronym", SPONSOR "sponsor",
    REFERENCE_TEXT "referenceText", CITED_BY_COUNT "citedByCount", PREPRINT_OF "preprintOf",
    TOPIC "topic", FIELD "field", OPEN_ACCESS_STATUS "openAccessStatus", HAS_ABSTRACT "hasAbstract",
    RETRACTED "retracted", RETRACTION_SUSPECTED "retractionSuspected", NOTICE_NATURE "noticeNature",
    NOTICE_REASON "noticeReason", NOTICE_SOURCE "noticeSource", NOTICE_DATE "noticeDate", COUNTRY "country",
    REGISTER "Register", AS_OF "asOf", RECORD_COUNT "recordCount",
    ORGANISATION_KIND "organisationKind", CITY "city", STATUS "status", SUCCESSOR "successor",
    REFERENCE_CLASS "Reference", LICENSE_TERMS_CLASS "LicenseTerms",
    SOFTWARE "Software", POST "Post", COMPONENT "Component", GRANT "Grant", PEER_REVIEW "PeerReview", JOURNAL "Journal", ISSUE "Issue",
    ARXIV_ID "arxivId", SCOPUS_ID "scopusId", WOS_ID "wosId", LENS_ID "lensId", DEGREE "degree", ISSUED_BY "issuedBy",
    REFERENCE "reference", REFERENCE_TO "referenceTo", CITED_AS "citedAs", SUPPLEMENT_TO "supplementTo",
    CORRESPONDING "corresponding", CORRESPONDING_AUTHOR "correspondingAuthor", CORRESPONDING_INSTITUTION "correspondingInstitution",
    UNASSIGNED_AFFILIATION "unassignedAffiliation", LINEAGE "lineage", FWCI "fwci", CITATION_PERCENTILE "citationPercentile",
    LISTED_FEE "listedFee", LISTED_FEE_CURRENCY "listedFeeCurrency", LISTED_FEE_USD "listedFeeUsd",
    PAID_FEE "paidFee", PAID_FEE_CURRENCY "paidFeeCurrency", PAID_FEE_USD "paidFeeUsd",
    OPEN_ACCESS_LICENSE "openAccessLicense", OPEN_ACCESS_VERSION "openAccessVersion", LICENSE_CLASS "licenseClass",
    LICENSE_TERMS "licenseTerms", LICENSE_ADDRESS "licenseAddress", LICENSED_VERSION "licensedVersion", LICENSE_START "licenseStart",
    HAS_TOPIC "hasTopic", PRIMARY_TOPIC "primaryTopic", DEVELOPMENT_GOAL "developmentGoal", LEVEL "level", MESH_HEADING "meshHeading",
    SOURCE "source", SOURCE_ID "sourceId", SOURCE_VERSION "sourceVersion",
    ROUTE_CA_AFF "routeCaAff", ROUTE_CA_FUND "routeCaFund", ROUTE_CA_VENUE "routeCaVenue", ROUTE_ABOUT_CA "routeAboutCa",
    PREDICTION "prediction", METHOD "method", MODEL "model", MODEL_VERSION "modelVersion", VALIDATION_STATUS "validationStatus",
    PREDICTED_CATEGORY "predictedCategory", PREDICTED_DOMAIN "predictedDomain", PREDICTED_STUDY_DESIGN "predictedStudyDesign",
    PREDICTED_GENRE "predictedGenre", PREDICTED_TIER "predictedTier", CONFIDENCE "confidence", NOTE "note",
    PREDICTED_ABOUT_CA_SYSTEM "predictedAboutCaSystem", PREDICTED_ABOUT_CA_TOPIC "predictedAboutCaTopic",
    PROVISIONAL "provisional", MATURITY_GATE_PASSED "maturityGatePassed", DISAGREEMENT "disagreement",
    THRESHOLD_UNCERTAINTY "thresholdUncertainty", SCORE "score", SCORED_FACET "scoredFacet", SCORED_LABEL "scoredLabel",
    SET "Set", MEMBER "member", FUNDER_MEMBER "funderMember", STAY_CLASS "Stay", STAY "stay", STAY_OF "stayOf",
    FIRST_YEAR "firstYear", LAST_YEAR "lastYear", LEFT_OUT "leftOut",
    MATCH "match", SELECTED_WORK "SelectedWork", SELECTED_AUTHOR "selectedAuthor", HOME_INSTITUTION "homeInstitution",
});

vocabulary!(dc, "http://purl.org/dc/elements/1.1/" {
    TITLE "title", TYPE "type", IDENTIFIER "identifier", CREATOR "creator", PUBLISHER "publisher",
    SUBJECT "subject", LANGUAGE "language",
});
vocabulary!(dcterms, "http://purl.org/dc/terms/" {
    ISSUED "issued", PART_OF "partOf", REFERENCES "references", LICENSE "license", ALTERNATIVE "alternative",
    RELATION "relation",
});
vocabulary!(dcmitype, "http://purl.org/dc/dcmitype/" { TEXT "Text", COLLECTION "Collection", DATASET "Dataset" });
vocabulary!(foaf, "http://xmlns.com/foaf/0.1/" {
    DOCUMENT "Document", AGENT "Agent", ORGANIZATION "Organization", NAME "name", MAKER "maker", HOMEPAGE "homepage", PAGE "page",
});
vocabulary!(cito, "http://purl.org/spar/cito/" { CITES "cites", RETRACTS "retracts", CORRECTS "corrects" });
vocabulary!(schema, "https://schema.org/" {
    GRANT "Grant", EVENT "Event", DATE_PUBLISHED "datePublished", GIVEN_NAME "givenName", FAMILY_NAME "familyName",
    FUNDER "funder", FUNDING "funding", IDENTIFIER "identifier", NAME "name", LOCATION "location",
    START_DATE "startDate", END_DATE "endDate", URL "url", HONORIFIC_SUFFIX "honorificSuffix",
    PARENT_ORGANIZATION "parentOrganization",
});
vocabulary!(prov, "http://www.w3.org/ns/prov#" { WAS_DERIVED_FROM "wasDerivedFrom" });
vocabulary!(owl, "http://www.w3.org/2002/07/owl#" { SAME_AS "sameAs" });
vocabulary!(skos, "http://www.w3.org/2004/02/skos/core#" { CONCEPT "Concept", ALT_LABEL "altLabel", BROADER "broader" });
vocabulary!(bibtex, "http://purl.org/net/nknouf/ns/bibtex#" {
    ARTICLE "Article", INPROCEEDINGS "Inproceedings", INCOLLECTION "Incollection", PROCEEDINGS "Proceedings",
    BOOK "Book", PHDTHESIS "Phdthesis", MASTERSTHESIS "Mastersthesis", TECHREPORT "Techreport", MISC "Misc",
});
vocabulary!(datacite, "http://purl.org/spar/datacite/" {
    IDENTIFIER "Identifier", RESOURCE_IDENTIFIER "ResourceIdentifier", PERSONAL_IDENTIFIER "PersonalIdentifier",
    HAS_IDENTIFIER "hasIdentifier", USES_IDENTIFIER_SCHEME "usesIdentifierScheme", DOI "doi", ORCID "orcid", ISSN "issn",
    DBLP "dblp", DBLP_RECORD "dblp-record",
});
vocabulary!(litre, "http://purl.org/spar/literal/" { HAS_LITERAL_VALUE "hasLiteralValue" });
vocabulary!(text, "http://jena.apache.org/text#" { QUERY "query" });

pub const PREFIXES: [(&str, &str); 19] = [
    ("bibtex", bibtex::NAMESPACE),
    ("cito", cito::NAMESPACE),
    ("datacite", datacite::NAMESPACE),
    ("dblp", dblp::NAMESPACE),
    ("dc", dc::NAMESPACE),
    ("dcmitype", dcmitype::NAMESPACE),
    ("dcterms", dcterms::NAMESPACE),
    ("foaf", foaf::NAMESPACE),
    ("litre", litre::NAMESPACE),
    ("op", op::NAMESPACE),
    ("owl", owl::NAMESPACE),
    ("prov", prov::NAMESPACE),
    ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
    ("schema", schema::NAMESPACE),
    ("skos", skos::NAMESPACE),
    ("swrc", swrc::NAMESPACE),
    ("text", text::NAMESPACE),
    ("xsd", "http://www.w3.org/2001/XMLSchema#"),
];

/// The IRI of a name such as `dc:title`.
pub fn expand(name: &str) -> Option<String> {
    let (prefix, local) = name.split_once(':')?;
    let (_, namespace) = PREFIXES.into_iter().find(|&(known, _)| known == prefix)?;
    (!local.is_empty() && local.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_'))
        .then(|| [namespace, local].concat())
}

/// Whether an IRI is in one of the vocabularies that the graph is derived in.
pub fn is_ours(iri: &str) -> bool {
    PREFIXES.into_iter().any(|(_, namespace)| iri.starts_with(namespace))
}

/// The reverse of [`expand`].
pub fn abbreviate(iri: &str) -> Option<String> {
    PREFIXES.into_iter().find_map(|(prefix, namespace)| Some(format!("{prefix}:{}", iri.strip_prefix(namespace)?)))
}
