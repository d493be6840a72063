//! The last characters by which a mistyped ORCID, ISSN, ISBN or ROR id shows.

const ELEVEN: &[u8; 11] = b"0123456789X";

/// Digits without separators; the last may be an X.
pub fn orcid_is_sound(digits: &str) -> bool {
    let Some((check, body)) = digits.as_bytes().split_last() else { return false };
    let total = body.iter().fold(0, |sum, digit| (sum + usize::from(digit - b'0')) * 2 % 11);
    ELEVEN[(12 - total) % 11] == *check
}

/// The rule of ISSNs and of ISBNs of ten digits: weighted by their distance from the end, they add up to a multiple of 11.
pub fn is_multiple_of_eleven(digits: &str) -> bool {
    let values = digits.bytes().rev().filter_map(|digit| ELEVEN.iter().position(|known| *known == digit));
    values.zip(1..).map(|(value, weight)| value * weight).sum::<usize>() % 11 == 0
}

/// An ISBN's digits, if their check digit is right.
pub fn isbn(text: &str) -> Option<String> {
    let digits = text.rsplit([':', '/']).next()?.trim().trim_start_matches("ISBN");
    let digits = digits.replace(['-', ' ', '\u{2010}', '\u{2013}'], "").to_ascii_uppercase();
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_sound = match digits.len() {
        10 => is_number(digits.strip_suffix('X').unwrap_or(&digits)) && is_multiple_of_eleven(&digits),
        13 if is_number(&digits) => {
            let weighted = digits.bytes().zip([1, 3].into_iter().cycle());
            weighted.map(|(digit, weight)| u32::from(digit - b'0') * weight).sum::<u32>() % 10 == 0
        }
        _ => false,
    };
    is_sound.then_some(digits)
}

/// Seven characters of Crockford's base 32, and two digits by ISO 7064's MOD 97-10.
pub fn ror_is_sound(id: &str) -> bool {
    let Some((body, check)) = id.split_at_checked(7) else { return false };
    let mut number = 0;
    for character in body.chars() {
        let Some(value) = "0123456789abcdefghjkmnpqrstvwxyz".find(character) else { return false };
        number = number * 32 + value as u64;
    }
    check.parse() == Ok(98 - number * 100 % 97)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_wrong_digit_shows() {
        assert!(is_multiple_of_eleven("2434-561X") && !is_multiple_of_eleven("1234-5678"));
        assert!(ror_is_sound("05dxps055") && ror_is_sound("02y72wh86") && !ror_is_sound("05dxps056"));
        assert_eq!(isbn("urn:isbn:978-0-306-40615-7").as_deref(), Some("9780306406157"));
        assert_eq!(isbn("ISBN 0-8044-2957-x").as_deref(), Some("080442957X"));
        assert_eq!([isbn("9780306406150"), isbn("0306406153")], [None, None]);
    }
}
