//! What a model said about a work, which is never a fact about it.

use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Prediction {
    /// MetaCan's pipeline: `classifier`, `baseline`, `direct` or `screen`.
    pub method: String,
    pub model: String,
    pub version: Option<String>,
    /// The validation status, in the source's words.
    pub status: Option<String>,
    pub labels: Vec<(Aspect, String)>,
    /// Each with a facet and a label of [`SCORE_LABELS`].
    pub scores: Vec<(String, String, f64)>,
    pub measures: Vec<(Aspect, f64)>,
    pub verdicts: Vec<(Aspect, bool)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Aspect {
    Category,
    Domain,
    StudyDesign,
    Genre,
    Tier,
    Confidence,
    Note,
    AboutCaSystem,
    AboutCaTopic,
    Provisional,
    MaturityGatePassed,
    Disagreement,
    ThresholdUncertainty,
}

/// The labels of each facet, in the order of MetaCan's score vectors.
pub const SCORE_LABELS: [(&str, &[&str]); 6] = [
    (
        "category",
        &[
            "metaresearch",
            "metaepi_narrow",
            "metaepi_broad",
            "bibliometrics",
            "sts",
            "scholarly_communication",
            "open_science",
            "research_integrity",
            "insufficient_payload",
        ],
    ),
    ("domain", &["not_metaresearch", "methods", "reporting", "reproducibility", "evaluation", "incentives"]),
    (
        "study_design",
        &[
            "randomized_trial",
            "nonrandomized_trial",
            "observational",
            "systematic_review",
            "meta_analysis",
            "case_report",
            "qualitative",
            "simulation_or_modeling",
            "bench_or_experimental",
            "theoretical_or_conceptual",
            "not_applicable",
            "design_other",
        ],
    ),
    (
        "genre",
        &["empirical", "review", "methods", "commentary", "editorial", "protocol", "dataset", "software", "other"],
    ),
    ("about_ca", &["system", "topic"]),
    ("baseline", &["screening"]),
];
