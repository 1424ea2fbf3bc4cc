//! Sorts a program's words into options and operands.

use super::Program;
use crate::shell::value::{Value, among};

#[derive(Default)]
pub struct Args {
    pub options: Vec<Flag>,
    pub operands: Vec<Value>,
    /// How many operands came before `--`, if that was given.
    pub dashes: Option<usize>,
}

pub struct Flag {
    pub name: String,
    pub value: Option<Value>,
    /// It may be the start of a longer name.
    abbreviated: bool,
}

impl Flag {
    pub fn is(&self, names: &str) -> bool {
        if self.abbreviated {
            names.split(' ').any(|name| name.starts_with(&self.name))
        } else {
            among(&self.name, names)
        }
    }
}

impl Program {
    fn valued_lists(&self) -> impl Iterator<Item = &'static str> {
        [self.valued, self.paired].into_iter().chain(self.options.iter().map(|(names, _)| *names))
    }
}

impl Args {
    /// `programs` is the program, after those of its parents whose options it shares.
    pub fn parse(words: &[Value], programs: &[&Program], ordered: bool) -> Self {
        let mut args = Self::default();
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            if word.text == "--" {
                args.dashes = Some(args.operands.len());
                break;
            }
            if word.text.len() < 2 || !word.text.starts_with('-') {
                args.operands.push(word.clone());
                if ordered {
                    break;
                }
            } else if word.text.starts_with("--") || programs.iter().any(|program| program.single_dash) {
                args.long(word, programs, &mut rest);
            } else {
                args.cluster(word, programs, &mut rest);
            }
        }
        args.operands.extend(rest.cloned());
        args
    }

    fn long(&mut self, word: &Value, programs: &[&Program], rest: &mut std::slice::Iter<Value>) {
        let single_dash = programs.iter().any(|program| program.single_dash) && word.text.starts_with("--");
        let text = word.text.get(usize::from(single_dash)..).unwrap_or_default();
        let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(word.with(value))));
        let valued = || programs.iter().flat_map(|program| program.valued_lists());
        let whole = programs.last().and_then(|program| program.abbreviations);
        let abbreviated =
            name.len() > 2 && whole.is_some_and(|whole| !valued().chain([whole]).any(|names| among(name, names)));
        let mut flag = Flag { name: name.into(), value, abbreviated };
        if flag.value.is_none() && valued().any(|names| flag.is(names)) {
            flag.value = rest.nth(usize::from(programs.iter().any(|program| flag.is(program.paired)))).cloned();
        }
        self.options.push(flag);
    }

    fn cluster(&mut self, word: &Value, programs: &[&Program], rest: &mut std::slice::Iter<Value>) {
        // A few programs have a long option with one dash beside their short ones.
        let takes_value =
            |name: &str| programs.iter().flat_map(|program| program.valued_lists()).any(|list| among(name, list));
        if word.text.len() > 2 && takes_value(&word.text) {
            return self.long(word, programs, rest);
        }
        let mut seen = [false; 128];
        let is_new = |(_, letter): &(usize, char)| {
            seen.get_mut(*letter as usize).is_some_and(|seen| !std::mem::replace(seen, true))
        };
        for (at, letter) in
            word.text.char_indices().skip(1).take_while(|(_, letter)| letter.is_ascii_graphic()).filter(is_new)
        {
            let name = format!("-{letter}");
            let joined = word.text.get(at + letter.len_utf8()..).unwrap_or_default();
            let value = if programs.iter().any(|program| among(&name, program.joined)) {
                Some(word.with(joined))
            } else if takes_value(&name) {
                if joined.is_empty() { rest.next().cloned() } else { Some(word.with(joined)) }
            } else {
                None
            };
            let ends = value.is_some();
            self.options.push(Flag { name, value, abbreviated: false });
            if ends {
                return;
            }
        }
    }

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
