//! Reading forms. A misplaced bracket is blamed on the form that it belongs to.
//!
//! Such a bracket shows only later, when a form turns up where the grammar has no place for it. The
//! count of brackets tells whether one is missing or one too many, and the first line whose
//! indentation disagrees with the nesting often tells where.

use std::cmp::Ordering;

use anyhow::{Error, Result};
use sheepdog_env::io::tokens::{Symbol, Token, tokens};

use super::form::{Form, Position, Word};
use super::grammar::{FILE, Rule};

/// A form that is still open.
struct Frame {
    form: Form,
    rule: Rule,
    indent: Option<usize>,
    last_closed: Option<Closed>,
}

struct Closed {
    rule: Rule,
    indent: Option<usize>,
    at: Position,
}

struct Reader {
    /// The innermost open form; at first, the file itself.
    inner: Frame,
    outer: Vec<Frame>,
    /// The opening brackets of the whole file against its closing ones.
    balance: Ordering,
    /// What the indentation suggests. It matters only if something turns out to be wrong.
    suspicion: Option<Error>,
}

pub fn read(text: &str) -> Result<Form> {
    let tokens = tokens(text)?;
    let count = |symbol| tokens.iter().filter(|token| token.symbol == symbol).count();
    let mut reader = Reader {
        inner: Frame { form: Form::bare("file"), rule: FILE, indent: None, last_closed: None },
        outer: Vec::new(),
        balance: count(Symbol::Open).cmp(&count(Symbol::Close)),
        suspicion: None,
    };
    let mut tokens = tokens.into_iter();
    while let Some(Token { symbol, at, indent }) = tokens.next() {
        match symbol {
            Symbol::Open => match tokens.next().map(|token| token.symbol) {
                Some(Symbol::Word(head)) => reader.open(&head, at, indent)?,
                _ => return Err(at.mistake("this bracket needs a name after it, like (Round")),
            },
            Symbol::Close => reader.close(at, indent)?,
            Symbol::Word(text) => reader.word(Word { text, at })?,
        }
    }
    reader.finish()
}

impl Reader {
    fn open(&mut self, head: &str, at: Position, indent: Option<usize>) -> Result<()> {
        let belongs_further_out = self.outer.iter().any(|frame| frame.rule.find(head).is_some());
        let may_be_open = self.balance.is_ge() && belongs_further_out;
        let last = self.inner.last_closed.as_ref().filter(|last| last.rule.find(head).is_some());
        let may_be_early = self.balance.is_le() && last.is_some();
        let is_deeper = last.and_then(|last| last.indent).zip(indent).is_some_and(|(a, b)| a < b);
        let sign = || format!("({head} ...) at {at}");

        let Some((head, rule)) = self.inner.rule.find(head) else {
            let blame = if may_be_early && (is_deeper || !may_be_open) {
                self.closed_early(&sign())
            } else if may_be_open && (self.balance.is_gt() || self.is_outdented(indent)) {
                self.left_open(&sign())
            } else if self.balance.is_lt() && self.outer.is_empty() {
                self.closed_early(&sign())
            } else {
                let suspicion = self.suspicion.take().filter(|_| self.balance.is_ne());
                return Err(suspicion.unwrap_or_else(|| self.out_of_place(head, at)));
            };
            return Err(self.suspicion.take().unwrap_or(blame));
        };
        if self.suspicion.is_none() && may_be_open && self.is_outdented(indent) {
            self.suspicion = Some(self.left_open(&sign()));
        } else if self.suspicion.is_none() && may_be_early && is_deeper {
            self.suspicion = Some(self.closed_early(&sign()));
        }
        let frame =
            Frame { form: Form { at, ..Form::bare(head) }, rule, indent, last_closed: None };
        self.outer.push(std::mem::replace(&mut self.inner, frame));
        Ok(())
    }

    fn close(&mut self, at: Position, indent: Option<usize>) -> Result<()> {
        let is_further_out = indent.zip(self.inner.indent).is_some_and(|(own, its)| own < its);
        if self.suspicion.is_none() && self.balance.is_gt() && is_further_out {
            self.suspicion = Some(self.left_open(&format!("the bracket at {at}")));
        }
        let Some(parent) = self.outer.pop() else {
            let spare = || at.mistake("this bracket closes nothing; remove it, or one before it");
            return Err(self.suspicion.take().unwrap_or_else(spare));
        };
        let Frame { form, rule, indent, .. } = std::mem::replace(&mut self.inner, parent);
        self.inner.form.forms.push(form);
        self.inner.last_closed = Some(Closed { rule, indent, at });
        Ok(())
    }

    fn word(&mut self, word: Word) -> Result<()> {
        if self.inner.last_closed.is_none() && !self.outer.is_empty() {
            self.inner.form.words.push(word);
            return Ok(());
        }
        let advice = match self.outer.is_empty() {
            true => "stands outside (Tournament ...); a comment starts with `;`",
            false => "stands in no form of its own; a bracket before it is missing or one too many",
        };
        Err(word.at.mistake(format!("`{word}` {advice}")))
    }

    fn finish(mut self) -> Result<Form> {
        if !self.outer.is_empty() {
            return Err(self.suspicion.take().unwrap_or(self.left_open("the end of the file")));
        }
        let start = Position { line: 1, column: 1 };
        let tournament = self.inner.form.one("Tournament")?.cloned();
        tournament.ok_or_else(|| start.mistake("the file should hold (Tournament NAME ...)"))
    }

    /// Whether a line starts no further in than the open form, in a file that is indented at all.
    fn is_outdented(&self, indent: Option<usize>) -> bool {
        let open = self.outer.iter().chain([&self.inner]).rev().find_map(|frame| frame.indent);
        open.zip(indent).is_some_and(|(open, own)| own <= open && open > 0)
    }

    fn left_open(&self, sign: &str) -> Error {
        let form = &self.inner.form;
        form.at.mistake(format!("{} is left open; it needs a `)` before {sign}", form.label()))
    }

    fn closed_early(&self, sign: &str) -> Error {
        let Some((form, closed)) =
            self.inner.form.forms.last().zip(self.inner.last_closed.as_ref())
        else {
            return self.inner.form.at.mistake(format!("{sign} is not inside (Tournament ...)"));
        };
        let (label, end) = (form.label(), closed.at);
        form.at.mistake(format!("{label} is closed early, by the `)` at {end}, before {sign}"))
    }

    fn out_of_place(&self, head: &str, at: Position) -> Error {
        let (form, heads) = (&self.inner.form, self.inner.rule.heads());
        let holds = if heads.is_empty() { "only words".to_owned() } else { heads.join(", ") };
        let within = match self.outer.is_empty() {
            true => "the top of the file".to_owned(),
            false => format!("{} at {}", form.label(), form.at),
        };
        let head: String = head.chars().take(40).collect();
        at.mistake(format!("({head} ...) has no place in {within}, which holds {holds}"))
    }
}
