//! How a field's text becomes terms.

use super::words::{for_each_word, stem};
use rustc_hash::FxHashMap;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer, TokenizerManager};

/// How far the words of one author's name may be from a phrase: "Grant, Ryan" finds Ryan E. Grant.
pub const NAME_SLOP: u32 = 3;
const STEMS_KEPT: usize = 100_000;
pub const STEMMED: &str = "stemmed";
pub const AS_WRITTEN: &str = "as written";

pub fn tokenizers() -> TokenizerManager {
    let tokenizers = TokenizerManager::default();
    tokenizers.register(STEMMED, WordTokenizer { stems: Some(FxHashMap::default()), ..WordTokenizer::default() });
    tokenizers.register(AS_WRITTEN, WordTokenizer::default());
    tokenizers
}

/// Its buffers last from one text to the next.
#[derive(Clone, Default)]
struct WordTokenizer {
    /// Those of the words that it has met lately. `None` if it does not stem.
    stems: Option<FxHashMap<Box<str>, Box<str>>>,
    /// The last text, which comes again if it has a weight, and how many of the tokens are its own.
    text: String,
    count: usize,
    tokens: Vec<Token>,
}

impl Tokenizer for WordTokenizer {
    type TokenStream<'a> = WordStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> WordStream<'a> {
        if self.text != text {
            text.clone_into(&mut self.text);
            self.count = 0;
            for_each_word(text, |word| self.push(word));
        }
        WordStream { tokens: &mut self.tokens[..self.count], taken: 0 }
    }
}

impl WordTokenizer {
    fn push(&mut self, word: &str) {
        if self.count == self.tokens.len() {
            // The gap before a text keeps a phrase from joining two authors.
            self.tokens.push(Token { position: self.count + NAME_SLOP as usize + 1, ..Token::default() });
        }
        let token = &mut self.tokens[self.count].text;
        self.count += 1;
        token.clear();
        let Some(stems) = &mut self.stems else { return token.push_str(word) };
        if let Some(known) = stems.get(word) {
            return token.push_str(known);
        }
        if stems.len() == STEMS_KEPT {
            stems.clear();
        }
        token.push_str(&stem(word));
        stems.insert(word.into(), token.as_str().into());
    }
}

struct WordStream<'a> {
    tokens: &'a mut [Token],
    taken: usize,
}

impl TokenStream for WordStream<'_> {
    fn advance(&mut self) -> bool {
        self.taken += 1;
        self.taken <= self.tokens.len()
    }

    fn token(&self) -> &Token {
        &self.tokens[self.taken - 1]
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.tokens[self.taken - 1]
    }
}
