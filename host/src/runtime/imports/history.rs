//! `wit/history.wit`.

use crate::problem::ProblemKind;
use crate::runtime::Need;
use crate::runtime::bindings::history::{self, Event, Hit, PastFinding, Token};
use crate::runtime::bindings::types::{Attribute, Call};
use crate::runtime::state::{Served, State};
use crate::tokens;

impl State {
    fn no_history<T>(&mut self) -> Served<T> {
        self.serve(Need::History, |_, _| Err(ProblemKind::Unavailable.because("there is no history")))
    }
}

impl history::Host for State {
    fn events(&mut self, _: Vec<Attribute>, _: Option<u32>, _: u32) -> Served<Vec<Event>> {
        self.no_history()
    }

    fn proposed_digest(&mut self) -> wasmtime::Result<u64> {
        Ok(0)
    }

    fn call_of(&mut self, _: u32) -> Served<Call> {
        self.no_history()
    }

    fn input_of(&mut self, _: u32) -> Served<String> {
        self.no_history()
    }

    fn text_of(&mut self, _: u32) -> Served<String> {
        self.no_history()
    }

    fn findings_of(&mut self, _: u32) -> Served<Vec<PastFinding>> {
        self.no_history()
    }

    fn tokens(&mut self, text: String) -> wasmtime::Result<Vec<Token>> {
        self.tell(|_, work| {
            work.add(text.len() * 4);
            let mut found = Vec::new();
            tokens::scan(&text, |token| {
                found.push(Token { kind: token.kind.as_str().into(), value: token.value.into() })
            });
            found
        })
    }

    fn find_token(&mut self, _: String, _: Vec<Attribute>, _: u32) -> Served<Vec<Hit>> {
        self.no_history()
    }

    fn find_text(&mut self, _: String, _: Vec<Attribute>, _: u32) -> Served<Vec<Hit>> {
        self.no_history()
    }
}
