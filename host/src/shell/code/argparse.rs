//! Python's `argparse`. Knowing which options were given keeps a branch such as `if args.reset:` from counting.

use super::evaluate::Evaluator;
use super::object::{Argument, Given, Kind, Object};
use crate::shell::value::{Value, among};

#[derive(Default)]
pub struct Parser {
    /// The arguments of each `add_argument`.
    arguments: Vec<Given>,
    defaults: Vec<Argument>,
    subcommands: Vec<(String, usize)>,
    /// The member that gets the subcommand's name.
    subcommand_member: Option<String>,
}

fn flags(argument: &Given) -> impl Iterator<Item = &str> {
    argument.positional().map(|flag| flag.value.text.as_str())
}

fn member(argument: &Given) -> String {
    let flag = flags(argument).find(|flag| flag.starts_with("--")).or(flags(argument).next()).unwrap_or_default();
    argument.keyword("dest").map_or(flag, |dest| &dest.value.text).trim_start_matches('-').replace('-', "_")
}

fn action(argument: &Given) -> &str {
    argument.keyword("action").map_or("store", |action| &action.value.text)
}

impl Evaluator<'_, '_, '_> {
    pub fn new_parser(&mut self) -> Object {
        self.parsers.push(Parser::default());
        Object::of(Kind::Parser(self.parsers.len() - 1))
    }

    pub fn parser_method(&mut self, id: usize, method: &str, given: Given) -> Object {
        let next = self.parsers.len();
        let Some(parser) = self.parsers.get_mut(id) else {
            return Object::default();
        };
        match method {
            "add_argument" => parser.arguments.push(given),
            "set_defaults" => parser.defaults.extend(given.0),
            "add_subparsers" => parser.subcommand_member = given.keyword("dest").map(|dest| dest.value.text.clone()),
            "add_parser" => {
                parser.subcommands.extend(given.each(0).into_iter().map(|name| (name.text, next)));
                return self.new_parser();
            }
            "parse_args" | "parse_known_args" => {
                let own = given.object(0).filter(|words| words.items().is_some()).map(|_| given.each(0));
                let words = own.unwrap_or_else(|| self.arguments.to_vec());
                if words.iter().any(|word| among(&word.text, "-h --help")) {
                    self.leaving = Some(super::branches::Leaving::Program);
                }
                let mut members = Vec::new();
                let is_known =
                    words.iter().all(|word| word.known().is_some()) && self.parse_words(id, &words, &mut members);
                let parsed = if is_known { Object::list(members) } else { Object::default() };
                return if method == "parse_args" { parsed } else { Object::plain_list([parsed, Object::default()]) };
            }
            _ => {}
        }
        Object::of(Kind::Parser(id))
    }

    /// Adds the members that these words give; a later one replaces an earlier. False if a word fits nothing.
    fn parse_words(&self, id: usize, mut words: &[Value], members: &mut Vec<Argument>) -> bool {
        let Some(parser) = self.parsers.get(id) else {
            return false;
        };
        members.extend(parser.subcommand_member.iter().map(|name| (Some(name.clone()), Object::of(Kind::Null))));
        for argument in &parser.arguments {
            let implied = match action(argument) {
                "store_true" | "store_false" => Kind::Bool(action(argument) == "store_false"),
                _ => Kind::Null,
            };
            members.push((
                Some(member(argument)),
                argument.keyword("default").cloned().unwrap_or_else(|| Object::of(implied)),
            ));
        }
        members.extend(parser.defaults.iter().cloned());
        let mut operands =
            parser.arguments.iter().filter(|argument| !flags(argument).any(|flag| flag.starts_with('-')));
        while let Some((word, rest)) = words.split_first() {
            let is_option = word.text.starts_with('-');
            let (flag, joined) = word
                .text
                .split_once('=')
                .filter(|_| is_option)
                .map_or((word.text.as_str(), None), |(a, b)| (a, Some(b)));
            let argument = match is_option {
                true => parser.arguments.iter().find(|argument| flags(argument).any(|own| own == flag)),
                false => operands.next(),
            };
            let Some(argument) = argument else {
                let Some((name, subparser)) = parser.subcommands.iter().find(|(name, _)| *name == word.text) else {
                    return false;
                };
                members
                    .extend(parser.subcommand_member.iter().map(|member| (Some(member.clone()), Object::text(name))));
                return *subparser > id && self.parse_words(*subparser, rest, members);
            };
            words = if is_option { rest } else { words };
            let takes_list = argument.keyword("nargs").is_some_and(|count| count.value.text != "?");
            let value = match (action(argument), joined) {
                ("store_true" | "store_false", _) => Object::of(Kind::Bool(action(argument) == "store_true")),
                ("store", Some(joined)) => Object::data(word.with(joined)),
                ("store", None) if takes_list => {
                    let (taken, rest) =
                        words.split_at(words.iter().take_while(|word| !word.text.starts_with('-')).count());
                    words = rest;
                    Object::plain_list(taken.iter().cloned().map(Object::data))
                }
                ("store", None) => words.split_off_first().cloned().map(Object::data).unwrap_or_default(),
                ("count", _) if is_option => Object::default(),
                _ => return false,
            };
            members.push((Some(member(argument)), value));
        }
        true
    }
}
