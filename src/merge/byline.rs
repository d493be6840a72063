//! Aligning author lists by position and name.

use crate::model::name::{name_key, short_name_key, surname};
use crate::model::{Byline, Contributor};
use rustc_hash::FxHashMap;

/// The best complete, ordered list, with what the other lists know about its people.
pub fn merge(mut bylines: Vec<Byline>) -> Byline {
    bylines.retain(|byline| !byline.people.is_empty());
    // A list that passes for whole is not, if a better source names more people.
    let is_short = |at: usize| bylines[..at].iter().any(|better| better.people.len() > bylines[at].people.len());
    let Some(base) = (0..bylines.len()).min_by_key(|&at| (is_short(at), bylines[at].truncated, bylines[at].unordered))
    else {
        return Byline::default();
    };
    let mut merged = bylines.remove(base);
    for other in bylines {
        let partners = align(&merged, &other);
        for (person, partner) in other.people.into_iter().zip(partners) {
            if let Some(position) = partner {
                absorb(&mut merged.people[position], person);
            }
        }
    }
    merged
}

/// What two names have to share.
#[derive(Clone, Copy)]
enum Looseness {
    Words,
    InitialAndSurname,
    Surname,
}

impl Looseness {
    fn loosen(self, key: &str) -> String {
        match self {
            Self::Words => sorted_words(key),
            Self::InitialAndSurname => short_name_key(key),
            Self::Surname => surname(key).to_owned(),
        }
    }
}

/// Of the people in either list who have one loosened key, and no partner yet.
#[derive(Default)]
struct FreePositions {
    ours: Vec<usize>,
    theirs: Vec<usize>,
}

/// For each of `other`, the position of that person in `base`.
fn align(base: &Byline, other: &Byline) -> Vec<Option<usize>> {
    let keys = |byline: &Byline| byline.people.iter().map(|person| name_key(person.name())).collect::<Vec<_>>();
    let (base_keys, other_keys) = (keys(base), keys(other));
    let ordered = !base.unordered && !other.unordered;
    let mut partners = vec![None; other_keys.len()];
    let mut taken = vec![false; base_keys.len()];
    for looseness in [Looseness::Words, Looseness::InitialAndSurname, Looseness::Surname] {
        let mut free: FxHashMap<String, FreePositions> = FxHashMap::default();
        for (i, key) in base_keys.iter().enumerate().filter(|&(i, _)| !taken[i]) {
            free.entry(looseness.loosen(key)).or_default().ours.push(i);
        }
        for (j, key) in other_keys.iter().enumerate().filter(|&(j, _)| partners[j].is_none()) {
            free.entry(looseness.loosen(key)).or_default().theirs.push(j);
        }
        for (_, FreePositions { ours, theirs }) in free.into_iter().filter(|(key, _)| !key.is_empty()) {
            let alone = ours.len() == 1 && theirs.len() == 1;
            for j in theirs {
                let in_place = ordered && ours.binary_search(&j).is_ok();
                let partner = match looseness {
                    Looseness::Words | Looseness::InitialAndSurname if in_place => Some(j),
                    Looseness::Words if alone => Some(ours[0]),
                    Looseness::InitialAndSurname if alone && given_names_agree(&base_keys[ours[0]], &other_keys[j]) => {
                        Some(ours[0])
                    }
                    // "Bill" and "William": the surname, the position and the list's length vouch for it.
                    Looseness::Surname if alone && in_place && base_keys.len() == other_keys.len() => Some(j),
                    _ => None,
                };
                if let Some(i) = partner {
                    partners[j] = Some(i);
                    taken[i] = true;
                }
            }
        }
    }
    partners
}

/// The same for "Wei Wang" and "Wang, Wei".
fn sorted_words(key: &str) -> String {
    let mut words: Vec<_> = key.split(' ').collect();
    words.sort_unstable();
    words.join(" ")
}

fn given_names_agree(a: &str, b: &str) -> bool {
    a.split(' ').zip(b.split(' ')).next().is_some_and(|(a, b)| a.starts_with(b) || b.starts_with(a))
}

/// Whether `other` spells out what an export has cut to initials. A registry's name stands as it is.
fn is_fuller(other: &Contributor, person: &Contributor) -> bool {
    let has_initials_only =
        |person: &Contributor| person.given.as_ref().map(|given| !given.contains(char::is_lowercase));
    !person.names[0].0.is_registry()
        && has_initials_only(person) == Some(true)
        && has_initials_only(other) == Some(false)
}

fn absorb(person: &mut Contributor, mut other: Contributor) {
    if is_fuller(&other, person) {
        person.names.clear();
        (person.given, person.family) = (other.given.clone(), other.family.clone());
        person.suffix = other.suffix.clone();
    }
    // Somebody's "Test, A." must not stand as the parts of a registry's "Ann Test".
    let is_registry = other.names[0].0.is_registry();
    if person.given.is_none()
        && person.family.is_none()
        && (is_registry || name_key(person.name()) == name_key(other.name()))
    {
        person.given = other.given;
        person.family = other.family;
        person.suffix = other.suffix;
    }
    person.is_group |= other.is_group && (is_registry || person.ids.is_empty());
    person.is_corresponding |= other.is_corresponding;
    person.names.append(&mut other.names);
    person.names.sort_by_key(|(source, _)| *source);
    // Of two ORCIDs for one authorship, the better source's counts.
    other.ids.retain(|id| person.ids.iter().all(|own| own.scheme() != id.scheme()));
    person.ids.append(&mut other.ids);
    if person.affiliations.is_empty() {
        person.affiliations = other.affiliations;
    }
    person.institutions.append(&mut other.institutions);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Source;
    use crate::model::name::NameParts;

    fn aligned(base: &[&str], other: &[&str]) -> Vec<Option<usize>> {
        let byline =
            |names: &[&str]| names.iter().filter_map(|&name| Contributor::named(Source::Dblp, name.into())).collect();
        align(&byline(base), &byline(other))
    }

    #[test]
    fn an_exports_initials_give_way_to_a_whole_name_and_a_registrys_do_not() {
        let name = |first| {
            let byline = |source, name| Contributor::parted(source, NameParts::inverted(name)).into_iter().collect();
            merge(vec![byline(first, "Test, A."), byline(Source::Wos, "Test, Ann")]).people[0].name().to_owned()
        };
        assert_eq!([name(Source::Scopus), name(Source::Crossref)], ["Ann Test", "A. Test"]);
    }

    #[test]
    fn names_align_before_positions_do() {
        assert_eq!(aligned(&["Xia Test", "Xun Test 0001"], &["Xun Test", "Xia Test"]), [Some(1), Some(0)]);
        assert_eq!(aligned(&["Wei Test", "Wei Test"], &["W. Test", "Test, Wei"]), [Some(0), Some(1)]);
        assert_eq!(aligned(&["William Test", "Ann Other"], &["Bill Test", "Someone Else"]), [Some(0), None]);
        assert_eq!(aligned(&["Ann Other", "Xia Test"], &["Xun Test"]), [None]);
    }
}
