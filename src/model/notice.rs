//! Notices that retract a work or undo that, and what they add up to.

use super::Date;
use serde::{Deserialize, Serialize};

/// The graver comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Nature {
    Retraction,
    Removal,
    Withdrawal,
    PartialRetraction,
    Reinstatement,
    Concern,
    Correction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Notice {
    pub nature: Nature,
    pub date: Option<Date>,
}

impl Nature {
    pub fn name(self) -> &'static str {
        match self {
            Self::Retraction => "Retraction",
            Self::Removal => "Removal",
            Self::Withdrawal => "Withdrawal",
            Self::PartialRetraction => "Partial retraction",
            Self::Reinstatement => "Reinstatement",
            Self::Concern => "Expression of concern",
            Self::Correction => "Correction",
        }
    }

    /// One that bears on whether a work stands.
    pub fn named(name: &str) -> Option<Self> {
        Self::listed(name).filter(|nature| !nature.is_mild())
    }

    /// In any case, and with any separator.
    pub fn listed(name: &str) -> Option<Self> {
        use Nature::*;
        let all = [Retraction, Removal, Withdrawal, PartialRetraction, Reinstatement, Concern, Correction];
        all.into_iter().find(|nature| nature.name().eq_ignore_ascii_case(&name.trim().replace(['_', '-'], " ")))
    }

    /// Whether the work stands all the same.
    pub fn is_mild(self) -> bool {
        matches!(self, Self::Concern | Self::Correction)
    }

    pub fn retracts(self) -> bool {
        matches!(self, Self::Retraction | Self::Removal)
    }
}

impl Notice {
    /// The gravest that no reinstatement has undone; else the reinstatement. One undoes all that is not known to be later.
    pub fn in_force(notices: &[Self]) -> Option<Self> {
        let is_reinstatement = |notice: &&Self| notice.nature == Nature::Reinstatement;
        let reinstatement = notices.iter().filter(is_reinstatement).max().copied();
        let stands = |notice: &&Self| match reinstatement {
            Some(undoing) => notice.date.zip(undoing.date).is_some_and(|(date, undone)| date.is_after(undone)),
            None => true,
        };
        let standing =
            notices.iter().filter(stands).min_by_key(|notice| (notice.nature, notice.date.is_none(), notice.date));
        standing.copied().filter(|notice| !notice.nature.is_mild()).or(reinstatement).or(standing.copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_force(notices: &[(Nature, &str)]) -> Option<Nature> {
        let notices: Vec<_> =
            notices.iter().map(|&(nature, date)| Notice { nature, date: Date::parse(date) }).collect();
        Notice::in_force(&notices).map(|notice| notice.nature)
    }

    #[test]
    fn a_reinstatement_undoes_only_what_came_before_it() {
        use Nature::{Concern, Correction, Reinstatement, Removal, Retraction, Withdrawal};
        assert_eq!(in_force(&[(Retraction, "2022"), (Reinstatement, "2023")]), Some(Reinstatement));
        assert_eq!(in_force(&[(Retraction, "2023-05"), (Reinstatement, "2023")]), Some(Reinstatement));
        assert_eq!(in_force(&[(Retraction, ""), (Reinstatement, "")]), Some(Reinstatement));
        assert_eq!(in_force(&[(Retraction, "2021"), (Reinstatement, "2022"), (Removal, "2023")]), Some(Removal));
        assert_eq!(in_force(&[(Withdrawal, "2024"), (Retraction, "2020")]), Some(Retraction));
        assert_eq!(
            in_force(&[(Retraction, "2020"), (Reinstatement, "2021"), (Correction, "2022")]),
            Some(Reinstatement)
        );
        assert_eq!(in_force(&[(Correction, "2020"), (Concern, "2021")]), Some(Concern));
    }
}
