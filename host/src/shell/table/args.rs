//! Sorts a program's words into options and operands.

use std::slice::Iter;

use crate::shell::value::{Value, among, is_known};

/// Options that take no value in any program that has them.
const USUAL_SWITCHES: &str = "--help --quiet --verbose --debug --force --yes --silent --dry-run --recursive --all";

/// In place of a list of flipped options: each unlisted one takes a value.
pub(super) const ALL_UNLISTED: &[usize] = &[usize::MAX];

/// How the options of one command are written. Each list is separated by spaces.
#[derive(Default)]
pub(super) struct Syntax<'a> {
    pub valued: Vec<&'a str>,
    pub switches: Vec<&'a str>,
    pub joined: Vec<&'a str>,
    pub paired: Vec<&'a str>,
    /// What prints help, besides `--help`.
    pub help: &'a str,
    /// The complete long options, if any other may be the start of a longer one.
    pub abbreviations: Option<&'a str>,
    pub single_dash: bool,
    pub options_first: bool,
    /// An option that is not listed may take a value, and that would change what the words mean.
    pub doubts_unlisted: bool,
}

#[derive(Default)]
pub struct Args {
    pub options: Vec<Flag>,
    pub operands: Vec<Value>,
    /// How many operands came before `--`, if that was given.
    pub dashes: Option<usize>,
    /// Each operand that may instead be a value, by its position, with the unlisted option before it.
    pub after_unlisted: Vec<(usize, String)>,
    /// How many options and how many operands came before a request for help.
    pub(super) help: Option<(usize, usize)>,
    /// The options that could be read the other way, each known by the number of words that follow it.
    pub(super) doubts: Vec<usize>,
    /// The words that were guessed to be the values of unlisted options.
    pub(super) guessed: Vec<String>,
}

#[derive(Clone)]
pub struct Flag {
    pub name: String,
    pub value: Option<Value>,
    /// It may be the start of a longer name.
    abbreviated: bool,
}

impl Flag {
    pub(super) fn new(name: &str) -> Self {
        Self { name: name.into(), value: None, abbreviated: false }
    }

    pub fn is(&self, names: &str) -> bool {
        if self.abbreviated {
            names.split(' ').any(|name| name.starts_with(&self.name))
        } else {
            among(&self.name, names)
        }
    }

    pub(super) fn is_in(&self, lists: &[&str]) -> bool {
        lists.iter().any(|names| self.is(names))
    }
}

impl Syntax<'_> {
    pub fn lists(&self, flag: &Flag) -> bool {
        [&self.valued, &self.switches, &self.joined].into_iter().any(|lists| flag.is_in(lists))
            || flag.is_in(&[USUAL_SWITCHES, self.help])
            || flag.name.starts_with("--no-")
    }

    /// Reads `words`, with the options at `flipped` taken the other way. See [`Args::doubts`].
    pub fn parse(&self, words: &[Value], flipped: &[usize]) -> Args {
        let mut parser = Parser { syntax: self, flipped, rest: words.iter(), args: Args::default() };
        while let Some(word) = parser.rest.next() {
            if word.text == "--" {
                parser.args.dashes = Some(parser.args.operands.len());
                break;
            }
            if !is_option(word) {
                parser.args.operands.push(word.clone());
                if self.options_first {
                    break;
                }
                continue;
            }
            if word.text == "--help" || among(&word.text, self.help) || (self.single_dash && word.text == "-help") {
                parser.args.help.get_or_insert((parser.args.options.len(), parser.args.operands.len()));
            }
            // A few programs have a long option with one dash beside their short ones.
            let is_listed_whole = || word.text.len() > 2 && Flag::new(&word.text).is_in(&self.valued);
            if word.text.starts_with("--") || self.single_dash || is_listed_whole() {
                parser.long(word);
            } else {
                parser.cluster(word);
            }
        }
        parser.args.operands.extend(parser.rest.cloned());
        parser.args
    }
}

fn is_option(word: &Value) -> bool {
    word.text.len() > 1 && word.text.starts_with('-')
}

struct Parser<'a> {
    syntax: &'a Syntax<'a>,
    flipped: &'a [usize],
    rest: Iter<'a, Value>,
    args: Args,
}

impl Parser<'_> {
    fn long(&mut self, word: &Value) {
        let syntax = self.syntax;
        let text = word.text.get(usize::from(syntax.single_dash && word.text.starts_with("--"))..).unwrap_or_default();
        let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(word.with(value))));
        let mut flag = Flag { value, ..Flag::new(name) };
        let is_whole = |exact| flag.is(exact) || flag.is_in(&syntax.valued) || flag.is_in(&syntax.switches);
        flag.abbreviated = name.len() > 2 && syntax.abbreviations.is_some_and(|exact| !is_whole(exact));
        if flag.value.is_none() {
            flag.value = self.next_as_value(&flag, !syntax.lists(&flag));
        }
        self.args.options.push(flag);
    }

    fn cluster(&mut self, word: &Value) {
        let mut seen = [false; 128];
        // What follows an unlisted letter may be its value, and no option.
        let mut unlisted = false;
        for (at, letter) in word.text.char_indices().skip(1).take_while(|(_, letter)| letter.is_ascii_graphic()) {
            if seen.get_mut(letter as usize).is_none_or(|seen| std::mem::replace(seen, true)) {
                continue;
            }
            let mut flag = Flag::new(&format!("-{letter}"));
            unlisted |= !self.syntax.lists(&flag);
            let joined = word.text.get(at + 1..).unwrap_or_default();
            if flag.is_in(&self.syntax.joined) || (flag.is_in(&self.syntax.valued) && !joined.is_empty()) {
                flag.value = Some(word.with(joined));
            } else if joined.is_empty() {
                flag.value = self.next_as_value(&flag, unlisted);
            }
            let ends = flag.value.is_some();
            self.args.options.push(flag);
            if ends {
                return;
            }
        }
    }

    /// Takes the next word if it is the value of `flag`, and notes where that is in doubt.
    fn next_as_value(&mut self, flag: &Flag, unlisted: bool) -> Option<Value> {
        let next = self.rest.as_slice().first()?;
        let valued = flag.is_in(&self.syntax.valued);
        // One subcommand's option with a value may be another's switch, and then the option that follows counts.
        let hides_option = valued && is_option(next) && Flag::new(&next.text).is_in(&self.syntax.valued);
        let may_take = unlisted && !is_option(next);
        let flipped = self.flipped.contains(&self.rest.len()) || (may_take && !valued && self.flipped == ALL_UNLISTED);
        if hides_option || (may_take && self.syntax.doubts_unlisted) {
            self.args.doubts.push(self.rest.len());
        }
        self.args.guessed.extend((flipped && may_take).then(|| next.text.clone()));
        if valued != flipped {
            return self.rest.nth(usize::from(flag.is_in(&self.syntax.paired))).cloned();
        }
        if may_take {
            self.args.after_unlisted.push((self.args.operands.len(), flag.name.clone()));
        }
        None
    }
}

impl Args {
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|flag| flag.is(names))
    }

    /// Whether a switch is on. `--dry-run=false` is off, and so is one that a later `--no-dry-run` takes back.
    pub fn is_on(&self, names: &str) -> bool {
        let negates =
            |flag: &Flag| flag.name.strip_prefix("--no-").is_some_and(|name| among(&format!("--{name}"), names));
        let last = self.options.iter().rfind(|flag| flag.is(names) || negates(flag));
        last.is_some_and(|flag| {
            flag.is(names) && !flag.value.as_ref().is_some_and(|value| among(&value.text, "false none 0"))
        })
    }

    /// Like [`Self::is_on`], but a value that is not known may turn it off.
    pub(super) fn is_surely_on(&self, names: &str) -> bool {
        self.is_on(names) && self.value(names).is_none_or(|value| is_known(&value.text))
    }

    pub fn values(&self, names: &str) -> Vec<Value> {
        self.options.iter().filter(|flag| flag.is(names)).filter_map(|flag| flag.value.clone()).collect()
    }

    pub fn value(&self, names: &str) -> Option<Value> {
        self.values(names).pop()
    }

    /// The text of an operand, or the empty text.
    pub fn word(&self, position: usize) -> &str {
        self.operands.get(position).map_or("", |operand| &operand.text)
    }

    /// The operands from this position on.
    pub fn rest(&self, position: usize) -> Vec<Value> {
        self.operands.iter().skip(position).cloned().collect()
    }

    /// The operands from this position on, or else `implied`.
    pub fn rest_or(&self, position: usize, implied: &str) -> Vec<Value> {
        if self.operands.len() > position { self.rest(position) } else { vec![Value::new(implied)] }
    }

    /// The value of a word such as `of=FILE`.
    pub fn setting(&self, name: &str) -> Option<Value> {
        self.operands.iter().rev().find_map(|word| Some(word.with(word.text.strip_prefix(name)?.strip_prefix('=')?)))
    }
}
