//! Expands words into arguments: braces, tildes, parameters, substitutions, splitting and globs.

use std::rc::Rc;

use brush_parser::ast;

use super::braces::{self, Piece};
use super::syntax::{Line, Parameter, Part, Word, assigned_name};
use crate::shell::state::{Block, Completion, Shell, glob};
use crate::shell::value::{NUMBER, UNKNOWN, Value, base_name, folder_name, is_known, is_name, merge};

/// What is done to the result of an expansion.
#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Quoted,
    /// If it is empty, it makes no word.
    Unquoted {
        splits: bool,
        globs: bool,
    },
}

/// Gathers the arguments that one word stands for.
#[derive(Default)]
struct Fields {
    /// Each argument, with its text as a pattern.
    done: Vec<(Value, String)>,
    current: Option<(Value, String)>,
}

impl Fields {
    fn push(&mut self, text: &str, flow: &[u32], quoted: bool) {
        let (value, pattern) = self.current.get_or_insert_default();
        value.text.push_str(text);
        merge(&mut value.flow, flow);
        if quoted { glob::push_escaped(pattern, text) } else { pattern.push_str(text) }
    }

    fn end(&mut self) {
        self.done.extend(self.current.take());
    }

    fn push_split(&mut self, value: &Value, separators: &str, globs: bool) {
        for (position, piece) in value.text.split(|c| separators.contains(c)).enumerate() {
            if position > 0 {
                self.end();
            }
            if !piece.is_empty() {
                self.push(piece, &value.flow, !globs);
            }
        }
    }
}

impl Shell<'_> {
    /// The arguments that a word stands for.
    pub(super) fn fields(&mut self, word: &Word) -> Vec<Value> {
        if let [Part::Bare(text)] = word.as_slice()
            && !text.contains(['~', '{', '*', '?', '[', '(', '^', '#'])
            && !text.starts_with('=')
        {
            return if self.recorder.spend(text.len()) { vec![Value::new(text)] } else { Vec::new() };
        }
        if !self.recorder.spend(0) {
            return Vec::new();
        }
        let spellings = braces::expand(word).unwrap_or_else(|| {
            self.recorder.exceed("its braces stand for too many words");
            Vec::new()
        });
        let mut arguments = Vec::new();
        for pieces in spellings {
            self.recorder.spend(size_of::<Value>() + size_of_val(pieces.as_slice()));
            for (value, pattern) in self.gather(&pieces, true, assigned_name(word).is_some()) {
                if let Some(Part::Qualifiers(qualifiers)) = word.last() {
                    arguments.extend(self.qualified_glob(value, &pattern, qualifiers))
                } else if glob::is_pattern(&pattern) {
                    arguments.extend(self.glob(value, &pattern))
                } else {
                    arguments.push(value)
                }
            }
        }
        arguments
    }

    /// A word as one text, without splitting or globs, as in an assignment.
    pub(super) fn text(&mut self, word: &[Part]) -> Value {
        Value::join(&self.unsplit_fields(word), " ")
    }

    /// Like [`Self::text`], but the items of an array stay apart.
    pub(super) fn unsplit_fields(&mut self, word: &[Part]) -> Vec<Value> {
        self.gather(&braces::pieces(word), false, true).into_iter().map(|(value, _)| value).collect()
    }

    pub(super) fn word_text(&mut self, word: &ast::Word) -> Value {
        self.text(&self.parsers.posix.get(&word.value))
    }

    /// A word as a pattern, in which only the unquoted wildcards count.
    pub(super) fn pattern(&mut self, word: &[Part]) -> String {
        self.gather(&braces::pieces(word), false, false).into_iter().map(|(_, pattern)| pattern).collect()
    }

    fn gather(&mut self, pieces: &[Piece], splits: bool, assigns: bool) -> Vec<(Value, String)> {
        let mut fields = Fields::default();
        let mut no_items = false;
        for (position, piece) in pieces.iter().enumerate() {
            let (values, quoting) = match piece {
                Piece::Bare(text) => {
                    self.recorder.spend(text.len());
                    let text = if splits { self.extended_pattern(text) } else { text.clone() };
                    self.bare(&mut fields, &text, position == 0, assigns);
                    continue;
                }
                Piece::Number => (vec![Value::new(NUMBER)], Quoting::Quoted),
                Piece::Other(part) => (self.part(part), self.quoting(part)),
            };
            no_items |= values.is_empty();
            for (position, value) in values.iter().enumerate() {
                let is_split = splits && matches!(quoting, Quoting::Unquoted { splits: true, .. });
                let separators = if is_split { self.separators() } else { String::new() };
                let words = value.text.split(|c| separators.contains(c)).count();
                if !self.recorder.spend(value.text.len() + words * (value.size() - value.text.len())) {
                    return Vec::new();
                }
                if position > 0 {
                    fields.end();
                }
                match quoting {
                    Quoting::Quoted => fields.push(&value.text, &value.flow, true),
                    Quoting::Unquoted { globs, .. } if splits => fields.push_split(value, &separators, globs),
                    Quoting::Unquoted { globs, .. } => fields.push(&value.text, &value.flow, !globs),
                }
            }
        }
        fields.end();
        // `"$@"` with no arguments is no word at all.
        fields.done.retain(|(value, _)| !(no_items && value.text.is_empty()));
        fields.done
    }

    /// Adds unquoted text, in which a tilde counts at the start of a word or of an assigned value.
    fn bare(&mut self, fields: &mut Fields, text: &str, starts_word: bool, assigns: bool) {
        // In zsh, `=name` is the path of a program.
        if let Some(name) = text.strip_prefix('=').filter(|name| starts_word && self.scope.options.zsh && is_name(name))
        {
            return fields.push(&self.program_path(name), &[], true);
        }
        let start = if assigns && !text.starts_with('~') { text.find("=~").map_or(0, |at| at + 1) } else { 0 };
        let (before, rest) = text.split_at(start);
        let Some(rest) = rest.strip_prefix('~').filter(|_| starts_word) else {
            return fields.push(text, &[], false);
        };
        let (user, rest) = rest.split_at(rest.find(['/', ':']).unwrap_or(rest.len()));
        let home = self.variable("HOME").text;
        let folder = match user {
            "+" => self.scope.cwd().to_owned(),
            "-" => self.variable("OLDPWD").text,
            _ if user.is_empty() || user == base_name(&home) => home,
            _ if user.trim_start_matches(['+', '-']).parse::<u8>().is_ok() => UNKNOWN.into(),
            "root" => "/root".into(),
            _ if user.starts_with(char::is_alphabetic) && home.starts_with('/') => {
                format!("{}/{user}", Some(folder_name(&home)).filter(|homes| *homes != "/").unwrap_or("/home"))
            }
            _ => return fields.push(text, &[], false),
        };
        fields.push(before, &[], false);
        fields.push(&folder, &[], true);
        fields.push(rest, &[], false);
    }

    fn quoting(&self, part: &Part) -> Quoting {
        let options = self.scope.options;
        // The quotes in `${list+"$list"}` count for its result.
        let gives_argument = |parameter: &Parameter| match parameter.operator {
            "+" | ":+" => true,
            "-" | ":-" => self.scope.value(&parameter.name).is_none_or(|value| value.text.is_empty()),
            _ => false,
        };
        let is_quoted = |part: &Part| !matches!(part, Part::Bare(_)) && self.quoting(part) == Quoting::Quoted;
        match part {
            Part::Parameter(used)
                if gives_argument(used) && !used.argument.is_empty() && used.argument.iter().all(is_quoted) =>
            {
                Quoting::Quoted
            }
            Part::Parameter(parameter) if !parameter.quoted => Quoting::Unquoted {
                splits: !options.unsplit_variables,
                globs: !options.literal_variables || parameter.has_flag('~'),
            },
            Part::Command { quoted: false, .. } => {
                Quoting::Unquoted { splits: true, globs: !options.literal_variables }
            }
            _ => Quoting::Quoted,
        }
    }

    fn part(&mut self, part: &Part) -> Vec<Value> {
        match part {
            Part::Quoted(text) if !is_known(text) => {
                vec![Value { text: text.clone(), flow: self.control.hole_flow.clone() }]
            }
            Part::Bare(text) | Part::Quoted(text) => vec![Value::new(text)],
            Part::Parameter(parameter) => self.parameter(parameter),
            Part::Command { lines, .. } => {
                let mut output = self.substitute(lines).candidates();
                output.text.truncate(output.text.trim_end_matches('\n').len());
                vec![output]
            }
            Part::Process { lines, written } => {
                self.temporaries += 1;
                let path = format!("/dev/fd/{}", 62 + self.temporaries);
                if *written {
                    let lines = Rc::clone(lines);
                    let consumer: Block =
                        Rc::new(move |shell| Completion { output: shell.substitute(&lines), ..Completion::default() });
                    self.consumers.push((path.clone(), consumer));
                    return vec![Value::new(path)];
                }
                let output = self.substitute(lines);
                let argument = output.with(&path);
                self.written.insert(path, output);
                vec![argument]
            }
            Part::Arithmetic(sum) => {
                let sum = self.text(sum);
                self.calculate(&sum.text);
                vec![sum.with(NUMBER)]
            }
            // The glob that they end applies them.
            Part::Qualifiers(_) => Vec::new(),
            Part::Array(items) => {
                let items: Vec<_> = items.iter().flat_map(|item| self.fields(item)).collect();
                vec![Value::join(&items, " ")]
            }
        }
    }

    /// What the commands of a substitution print.
    pub(super) fn substitute(&mut self, lines: &[Line]) -> Value {
        let (current, stdin) = (self.recorder.current.take(), self.stdin.clone());
        let last_argument = self.last_argument.clone();
        let completion = self.nested(|shell| {
            shell.process(|shell| {
                shell.scope.options.errexit = false;
                shell.lines(lines)
            })
        });
        (self.recorder.current, self.stdin, self.last_argument) = (current, stdin, last_argument);
        self.control.status = completion.status();
        completion.output
    }
}
