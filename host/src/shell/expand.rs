//! Expands words into arguments: braces, tildes, parameters, substitutions, splitting and globs.

use std::rc::Rc;

use brush_parser::ast;

use super::braces::{self, Piece};
use super::syntax::{Line, Part, Word, assigned_name};
use super::value::{NUMBER, Value, base_name, folder_name, is_known, merge};
use super::{Shell, glob, limits};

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

    fn push_split(&mut self, value: &Value, separators: &str) {
        for (position, piece) in value.text.split(|c| separators.contains(c)).enumerate() {
            if position > 0 {
                self.end();
            }
            if !piece.is_empty() {
                self.push(piece, &value.flow, false);
            }
        }
    }
}

impl Shell<'_> {
    /// The arguments that a word stands for.
    pub fn fields(&mut self, word: &Word) -> Vec<Value> {
        if let [Part::Bare(text)] = word.as_slice()
            && !text.contains(['~', '{', '*', '?', '[', '('])
        {
            return if self.record.spend(text.len()) { vec![Value::new(text)] } else { Vec::new() };
        }
        if !self.record.spend(0) {
            return Vec::new();
        }
        let spellings = braces::expand(word).unwrap_or_else(|| {
            self.record.exceed("its braces stand for too many words");
            Vec::new()
        });
        let mut arguments = Vec::new();
        for pieces in spellings {
            self.record.spend(size_of::<Value>() + size_of_val(pieces.as_slice()));
            for (value, pattern) in self.gather(&pieces, true, assigned_name(word).is_some()) {
                if glob::is_pattern(&pattern) {
                    arguments.extend(self.glob(value, &pattern))
                } else {
                    arguments.push(value)
                }
            }
        }
        arguments
    }

    /// A word as one text, without splitting or globs, as in an assignment.
    pub fn text(&mut self, word: &[Part]) -> Value {
        Value::join(self.gather(&braces::pieces(word), false, true).iter().map(|(value, _)| value), " ")
    }

    pub fn word_text(&mut self, word: &ast::Word) -> Value {
        self.text(&self.words.get(&word.value))
    }

    /// A word as a pattern, in which only the unquoted wildcards count.
    pub fn pattern(&mut self, word: &[Part]) -> String {
        self.gather(&braces::pieces(word), false, false).into_iter().map(|(_, pattern)| pattern).collect()
    }

    fn gather(&mut self, pieces: &[Piece], splits: bool, assigns: bool) -> Vec<(Value, String)> {
        let mut fields = Fields::default();
        let mut no_items = false;
        for (position, piece) in pieces.iter().enumerate() {
            let (values, quoted) = match piece {
                Piece::Bare(text) => {
                    self.record.spend(text.len());
                    self.bare(&mut fields, text, position == 0, assigns);
                    continue;
                }
                Piece::Number => (vec![Value::new(NUMBER)], true),
                Piece::Other(part) => self.part(part),
            };
            no_items |= values.is_empty();
            for (position, value) in values.iter().enumerate() {
                let separators = if quoted || !splits { String::new() } else { self.separators() };
                let words = value.text.split(|c| separators.contains(c)).count();
                if !self.record.spend(value.text.len() + words * (value.size() - value.text.len())) {
                    return Vec::new();
                }
                if position > 0 {
                    fields.end();
                }
                if quoted || !splits {
                    fields.push(&value.text, &value.flow, quoted);
                } else {
                    fields.push_split(value, &separators);
                }
            }
        }
        fields.end();
        // `"$@"` with no arguments is no word at all.
        fields.done.retain(|(value, _)| !(no_items && value.text.is_empty()));
        fields.done
    }

    /// The characters of `IFS`. Each character of a text is compared with each, so they must be few.
    pub fn separators(&mut self) -> String {
        let set = self.scope.value("IFS").filter(|set| set.known().is_some());
        if set.as_ref().is_some_and(|set| set.text.len() > limits::SEPARATORS) {
            self.record.exceed("its `IFS` is too long");
        }
        set.filter(|set| set.text.len() <= limits::SEPARATORS).map_or_else(|| " \t\n".into(), |set| set.text)
    }

    /// Adds unquoted text, in which a tilde counts at the start of a word or of an assigned value.
    fn bare(&mut self, fields: &mut Fields, text: &str, starts_word: bool, assigns: bool) {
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

    /// The values of a part, and whether they are safe from splitting.
    fn part(&mut self, part: &Part) -> (Vec<Value>, bool) {
        match part {
            Part::Quoted(text) if !is_known(text) => {
                (vec![Value { text: text.clone(), flow: self.control.hole_flow.clone() }], true)
            }
            Part::Bare(text) | Part::Quoted(text) => (vec![Value::new(text)], true),
            Part::Parameter(parameter) => (self.parameter(parameter), parameter.quoted),
            Part::Command { lines, quoted } => {
                let mut output = self.substitute(lines).candidates();
                output.text.truncate(output.text.trim_end_matches('\n').len());
                (vec![output], *quoted)
            }
            Part::Process { lines, written } => {
                self.temporaries += 1;
                let path = format!("/dev/fd/{}", 62 + self.temporaries);
                if *written {
                    self.consumers.insert(path.clone(), Rc::clone(lines));
                    return (vec![Value::new(path)], true);
                }
                let output = self.substitute(lines);
                let argument = output.with(&path);
                self.written.insert(path, output);
                (vec![argument], true)
            }
            Part::Arithmetic(sum) => (vec![self.text(sum).with(NUMBER)], true),
            Part::Array(items) => {
                let items: Vec<_> = items.iter().flat_map(|item| self.fields(item)).collect();
                (vec![Value::join(&items, " ")], true)
            }
        }
    }

    /// What the commands of a substitution print.
    pub fn substitute(&mut self, lines: &[Line]) -> Value {
        let (current, stdin) = (self.record.current.take(), self.stdin.clone());
        let outcome = self.nested(|shell| {
            shell.process(|shell| {
                shell.scope.errexit = false;
                shell.lines(lines)
            })
        });
        (self.record.current, self.stdin) = (current, stdin);
        self.control.status = (outcome.succeeded, outcome.fails);
        outcome.output
    }
}
