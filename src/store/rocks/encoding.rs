//! A term as oxigraph spells it in a key: a byte for its type, then its value or the hash of its text.

use crate::term;
use crate::vocab::xsd;
use oxigraph::model::{BaseDirection, BlankNodeRef, LiteralRef, TermRef};
use oxsdatatypes::{
    Boolean, Date, DateTime, DayTimeDuration, Decimal, Double, Duration, Float, GDay, GMonth, GMonthDay, GYear,
    GYearMonth, Integer, Time, YearMonthDuration,
};
use siphasher::sip128::SipHasher24;
use std::io;

pub const VERSION_KEY: &[u8] = b"oxversion";
pub const VERSION: u64 = 2;

pub type TextHash = [u8; 16];

/// Is told each text that a key has only the hash of.
pub type Texts<'a> = dyn Fn(TextHash, &[u8]) -> io::Result<()> + Sync + 'a;

// Where a type has texts, the next byte up stands for a hashed one.
const IRI: u8 = 1;
const NUMBERED_BLANK: u8 = 8;
const BLANK: u8 = 9;
const STRING: u8 = 16;
const TAGGED: u8 = 20;
const TYPED: u8 = 24;
const TRUE: u8 = 28;
const FALSE: u8 = 29;
const TRIPLE: u8 = 49;
const TAGGED_LEFT_TO_RIGHT: u8 = 56;
const TAGGED_RIGHT_TO_LEFT: u8 = 60;

#[derive(Default)]
pub struct KeyEncoder {
    key: Vec<u8>,
}

impl KeyEncoder {
    /// The key of a canonical term that [`term::encode`] gave.
    pub fn encode(&mut self, encoded: &[u8], texts: &Texts<'_>) -> io::Result<&[u8]> {
        self.key.clear();
        match encoded {
            // Nearly all are one of these, which need not be decoded.
            [term::IRI, iri @ ..] => self.iri(iri, texts)?,
            [term::STRING, text @ ..] => self.with_text(STRING, text, texts)?,
            _ => {
                let term = term::decode(encoded).ok_or_else(|| io::Error::other("a term cannot be read"))?;
                self.term(term.as_ref(), texts)?;
            }
        }
        Ok(&self.key)
    }

    fn term(&mut self, term: TermRef<'_>, texts: &Texts<'_>) -> io::Result<()> {
        match term {
            TermRef::NamedNode(node) => self.iri(node.as_str().as_bytes(), texts),
            TermRef::BlankNode(node) => self.blank(node, texts),
            TermRef::Literal(literal) => self.literal(literal, texts),
            TermRef::Triple(triple) => {
                self.key.push(TRIPLE);
                self.term(triple.subject.as_ref().into(), texts)?;
                self.term(triple.predicate.as_ref().into(), texts)?;
                self.term(triple.object.as_ref(), texts)
            }
        }
    }

    fn iri(&mut self, iri: &[u8], texts: &Texts<'_>) -> io::Result<()> {
        self.key.push(IRI);
        self.hashed(iri, texts)
    }

    fn blank(&mut self, node: BlankNodeRef<'_>, texts: &Texts<'_>) -> io::Result<()> {
        let Some(number) = node.unique_id() else { return self.with_text(BLANK, node.as_str().as_bytes(), texts) };
        self.key.push(NUMBERED_BLANK);
        self.key.extend(number.to_be_bytes());
        Ok(())
    }

    fn literal(&mut self, literal: LiteralRef<'_>, texts: &Texts<'_>) -> io::Result<()> {
        let value = literal.value().as_bytes();
        if let Some(language) = literal.language() {
            let first = match literal.direction() {
                None => TAGGED,
                Some(BaseDirection::Ltr) => TAGGED_LEFT_TO_RIGHT,
                Some(BaseDirection::Rtl) => TAGGED_RIGHT_TO_LEFT,
            };
            self.key.push(first + 2 * u8::from(is_long(value)) + u8::from(is_long(language.as_bytes())));
            self.text(language.as_bytes(), texts)?;
            return self.text(value, texts);
        }
        if literal.datatype() == xsd::STRING {
            return self.with_text(STRING, value, texts);
        }
        if let Some(key) = native(literal) {
            self.key.extend(key);
            return Ok(());
        }
        self.key.push(TYPED + u8::from(is_long(value)));
        self.hashed(literal.datatype().as_str().as_bytes(), texts)?;
        self.text(value, texts)
    }

    fn with_text(&mut self, kind: u8, text: &[u8], texts: &Texts<'_>) -> io::Result<()> {
        self.key.push(kind + u8::from(is_long(text)));
        self.text(text, texts)
    }

    fn text(&mut self, text: &[u8], texts: &Texts<'_>) -> io::Result<()> {
        if is_long(text) {
            return self.hashed(text, texts);
        }
        let mut padded = [0; 16];
        padded[..text.len()].copy_from_slice(text);
        padded[15] = text.len() as u8;
        self.key.extend(padded);
        Ok(())
    }

    fn hashed(&mut self, text: &[u8], texts: &Texts<'_>) -> io::Result<()> {
        let hash = u128::from(SipHasher24::new().hash(text)).to_be_bytes();
        self.key.extend(hash);
        texts(hash, text)
    }
}

fn is_long(text: &[u8]) -> bool {
    text.len() > 15
}

/// The key of a literal that oxigraph keeps by its value.
fn native(literal: LiteralRef<'_>) -> Option<Vec<u8>> {
    let text = literal.value();
    macro_rules! key {
        ($kind:literal, $type:ty) => {
            [&[$kind][..], &text.parse::<$type>().ok()?.to_be_bytes()].concat()
        };
    }
    Some(match literal.datatype().as_str().strip_prefix("http://www.w3.org/2001/XMLSchema#")? {
        "boolean" => vec![if text.parse::<Boolean>().ok()?.into() { TRUE } else { FALSE }],
        "float" => key!(30, Float),
        "double" => key!(31, Double),
        // A canonical term has none of the types that derive from this one, unless its value is not valid.
        "integer" => key!(32, Integer),
        "decimal" => key!(33, Decimal),
        "dateTime" => key!(34, DateTime),
        "time" => key!(35, Time),
        "date" => key!(36, Date),
        "gYearMonth" => key!(37, GYearMonth),
        "gYear" => key!(38, GYear),
        "gMonthDay" => key!(39, GMonthDay),
        "gDay" => key!(40, GDay),
        "gMonth" => key!(41, GMonth),
        "duration" => key!(42, Duration),
        "yearMonthDuration" => key!(43, YearMonthDuration),
        "dayTimeDuration" => key!(44, DayTimeDuration),
        _ => return None,
    })
}
