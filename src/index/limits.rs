//! What the index can hold.

use super::{FIRST_INLINE, TermId};
use std::io;

/// The ids between these and the inline integers are for a query's own terms.
const MOST_TERMS: usize = FIRST_INLINE as usize / 2 - 1;

/// The id of the last of that many different terms.
pub fn last_id(terms: usize) -> io::Result<TermId> {
    if terms > MOST_TERMS {
        return Err(exceeded(MOST_TERMS, "different terms"));
    }
    Ok(terms as TermId)
}

/// A build gives a term a number in each sorted run that has it, and numbers must not look like inline integers.
pub fn check_number(number: TermId) -> io::Result<()> {
    if number >= FIRST_INLINE {
        return Err(exceeded(
            FIRST_INLINE as usize,
            "terms while it is built, which counts a common term several times",
        ));
    }
    Ok(())
}

/// Where a key's values start is kept in 32 bits.
pub fn check_pairs(pairs: usize) -> io::Result<()> {
    if pairs > u32::MAX as usize {
        return Err(exceeded(u32::MAX as usize, "triples with one predicate in one graph"));
    }
    Ok(())
}

fn exceeded(limit: usize, what: &str) -> io::Error {
    io::Error::other(format!("the read index can hold at most {limit} {what}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_limit_admits_the_number_that_its_refusal_names_and_no_more() {
        assert_eq!(last_id(1_073_741_823).unwrap(), (1 << 30) - 1);
        assert!(last_id(1_073_741_824).unwrap_err().to_string().contains("at most 1073741823 different terms"));
        assert!(check_number(2_147_483_647).is_ok());
        assert!(check_number(2_147_483_648).unwrap_err().to_string().contains("at most 2147483648 terms"));
        assert!(check_pairs(4_294_967_295).is_ok());
        assert!(check_pairs(4_294_967_296).unwrap_err().to_string().contains("at most 4294967295 triples"));
    }
}
