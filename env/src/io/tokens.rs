//! S-expressions cut into brackets and words, since sheep's messages and tournament files are both written so.

use std::fmt;

use anyhow::{Error, Result, anyhow};

const LONGEST_WORD: usize = 4_096;
const TAB_WIDTH: usize = 8;

/// A line and a column, both from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The letter in it.
    pub column: usize,
}

impl Position {
    /// An error that starts with this position.
    pub fn mistake(self, message: impl fmt::Display) -> Error {
        anyhow!("{self}: {message}")
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}, column {}", self.line, self.column)
    }
}

/// What a token is.
#[derive(Debug, PartialEq, Eq)]
pub enum Symbol {
    /// `(`
    Open,
    /// `)`
    Close,
    /// Without its quotes, if it had any.
    Word(String),
}

/// A bracket or a word.
pub struct Token {
    /// Which.
    pub symbol: Symbol,
    /// Where it starts.
    pub at: Position,
    /// How far its line is indented, if it is the first thing on it.
    pub indent: Option<usize>,
}

/// The tokens of `text`, without its comments.
pub fn tokens(text: &str) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        let margin = text.chars().take_while(|letter| letter.is_whitespace());
        let mut indent = Some(margin.map(|gap| if gap == '\t' { TAB_WIDTH } else { 1 }).sum());
        let mut letters = (1..).zip(text.chars()).peekable();
        while let Some((column, letter)) = letters.next() {
            let at = Position { line, column };
            let mut take = |wanted: &dyn Fn(char) -> bool| {
                letters.next_if(|&(_, letter)| wanted(letter)).map(|(_, letter)| letter)
            };
            let symbol = match letter {
                ';' => break,
                '(' => Symbol::Open,
                ')' => Symbol::Close,
                '"' => {
                    let mut word = String::new();
                    loop {
                        let open = || at.mistake("this quote is not closed on its line");
                        match take(&|_| true).ok_or_else(open)? {
                            '"' if take(&|next| next == '"').is_none() => break,
                            letter => word.push(letter),
                        }
                    }
                    Symbol::Word(checked(word, at)?)
                }
                gap if ends_word(gap) => continue,
                first => {
                    let rest = std::iter::from_fn(|| take(&|next| !ends_word(next)));
                    Symbol::Word(checked([first].into_iter().chain(rest).collect(), at)?)
                }
            };
            tokens.push(Token { symbol, at, indent: indent.take() });
        }
    }
    Ok(tokens)
}

/// Whether a word that holds `letter` needs quotes.
pub fn ends_word(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '(' | ')' | ';' | '"' | '\u{feff}')
}

/// Whether a file can hold `word`.
pub fn is_writable(word: &str) -> bool {
    word.len() <= LONGEST_WORD && !word.contains(char::is_control)
}

fn checked(word: String, at: Position) -> Result<String> {
    let rule = || format!("a word may have {LONGEST_WORD} bytes, and no control characters");
    if is_writable(&word) { Ok(word) } else { Err(at.mistake(rule())) }
}
