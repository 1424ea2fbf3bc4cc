//! Finds the calls and assignments among the tokens of Perl, Ruby or PHP. This is no parser of any of them.

use super::DEPTH;
use super::tokens::Token::{self, Mark, Name, Text};
use super::tree::{Expr, Item, Program, Target};
use crate::shell::limits;
use crate::shell::value::among;

const KEYWORDS: &str =
    "and begin def do else elsif end for foreach function if in my new not or return sub unless while";

pub fn parse(code: &str) -> Program {
    let Some(tokens) = super::tokens::split(code, limits::TOKENS) else {
        return Program { body: Expr::UNKNOWN, has_errors: true, is_cut: true };
    };
    let mut reader = TokenReader { rest: &tokens, depth: 0, is_cut: false };
    let body = Expr::Block(reader.sequence(None));
    Program { body, has_errors: true, is_cut: reader.is_cut }
}

struct TokenReader<'s, 't> {
    rest: &'s [Token<'t>],
    depth: usize,
    is_cut: bool,
}

impl TokenReader<'_, '_> {
    /// Counts one more level, and gives up on the rest of the code past the limit.
    fn descend(&mut self) {
        self.depth += 1;
        if self.depth > DEPTH {
            (self.is_cut, self.rest) = (true, &[]);
        }
    }

    /// The statements or items up to a closing mark.
    fn sequence(&mut self, closer: Option<char>) -> Vec<Expr> {
        let (mut items, depth) = (Vec::new(), self.depth);
        self.descend();
        while let Some((first, rest)) = self.rest.split_first() {
            match (first, rest) {
                (Mark(mark), _) if Some(*mark) == closer => {
                    self.rest = rest;
                    break;
                }
                (Name(name), [Mark('='), value @ ..]) if !matches!(value, [Mark('=' | '>' | '~'), ..]) => {
                    self.rest = value;
                    items.extend(self.joined().map(|value| Expr::declare(Target::Name((*name).into()), value)));
                }
                _ => match self.joined() {
                    Some(item) => items.push(item),
                    None => self.rest = rest,
                },
            }
        }
        self.depth = depth;
        items
    }

    fn arguments(&mut self, closer: char) -> Vec<Item> {
        self.sequence(Some(closer)).into_iter().map(Item::Plain).collect()
    }

    fn joined(&mut self) -> Option<Expr> {
        let mut parts = vec![self.chain()?];
        while let [Mark('+'), rest @ ..] = self.rest {
            self.rest = rest;
            parts.extend(self.chain());
        }
        if parts.len() == 1 { parts.pop() } else { Some(Expr::Template(parts)) }
    }

    /// A value with the members, calls and indexes that follow it.
    fn chain(&mut self) -> Option<Expr> {
        let (mut value, depth) = (self.primary()?, self.depth);
        let call = |callee, arguments| Expr::Call(Box::new(callee), arguments);
        let text = |text: &str| vec![Item::Plain(Expr::Text(text.into()))];
        loop {
            let is_named = matches!(value, Expr::Name(_) | Expr::Member(..));
            (self.rest, value) = match self.rest {
                // Ruby and Perl call without brackets.
                [Mark('.'), Name("home"), rest @ ..] => (rest, call(value.member("home"), Vec::new())),
                [Text(operand), rest @ ..] if is_named => (rest, call(value, text(operand))),
                [Name("glob"), Text(pattern), rest @ ..] if is_named => {
                    (rest, call(value, vec![Item::Plain(call(Expr::Name("glob".into()), text(pattern)))]))
                }
                [Mark('.'), Name(member), rest @ ..] => (rest, value.member(member)),
                [Mark('('), rest @ ..] => {
                    self.rest = rest;
                    let arguments = self.arguments(')');
                    (self.rest, call(value, arguments))
                }
                [Mark('['), rest @ ..] => {
                    self.rest = rest;
                    let index = Expr::Block(self.sequence(Some(']')));
                    (self.rest, Expr::Index(Box::new(value), Box::new(index)))
                }
                _ => break,
            };
            self.descend();
        }
        self.depth = depth;
        Some(value)
    }

    fn primary(&mut self) -> Option<Expr> {
        let (first, rest) = self.rest.split_first()?;
        if matches!(first, Name(name) if among(name, KEYWORDS)) || matches!(first, Mark(mark) if !"([{".contains(*mark))
        {
            return None;
        }
        self.rest = rest;
        Some(match first {
            Name(name) => Expr::Name((*name).into()),
            Text(text) => match text.split_once("$ENV{HOME}") {
                Some((before, after)) => {
                    let home = Expr::Index(Box::new(Expr::Name("ENV".into())), Box::new(Expr::Text("HOME".into())));
                    Expr::Template(vec![Expr::Text(before.into()), home, Expr::Text(after.into())])
                }
                None => Expr::Text(text.clone()),
            },
            Mark('(') => Expr::Block(self.sequence(Some(')'))),
            Mark(opener) => Expr::Items(self.arguments(if *opener == '[' { ']' } else { '}' })),
        })
    }
}
