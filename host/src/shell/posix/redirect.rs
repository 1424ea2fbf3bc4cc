//! Redirections: where a command's input comes from and its output goes.

use std::rc::Rc;

use brush_parser::ast::{IoFileRedirectKind as Kind, IoFileRedirectTarget as To, IoRedirect};

use crate::shell::state::files::Write;
use crate::shell::state::{Completion, Shell};
use crate::shell::value::Value;

#[derive(Default)]
pub(super) struct Redirects {
    input: Option<Value>,
    outputs: Vec<Output>,
    /// Files by descriptor, which stay open if the command is `exec`.
    opened: Vec<(i32, Value)>,
}

struct Output {
    descriptor: i32,
    path: Value,
    how: Write,
}

impl Shell<'_> {
    pub(super) fn open<'r>(&mut self, list: impl IntoIterator<Item = &'r IoRedirect>) -> Redirects {
        let mut redirects = Redirects::default();
        for redirect in list {
            match redirect {
                IoRedirect::HereDocument(_, heredoc) => redirects.input = Some(self.word_text(&heredoc.doc)),
                IoRedirect::HereString(_, word) => {
                    let mut text = self.word_text(word);
                    text.text.push('\n');
                    redirects.input = Some(text);
                }
                IoRedirect::OutputAndError(word, appends) => {
                    let kind = if *appends { Kind::Append } else { Kind::Write };
                    self.open_file(&mut redirects, None, &kind, &word.value);
                }
                IoRedirect::File(descriptor, kind, To::Filename(word) | To::Duplicate(word)) => {
                    self.open_file(&mut redirects, *descriptor, kind, &word.value);
                }
                IoRedirect::File(..) => {}
            }
        }
        redirects
    }

    fn open_file(&mut self, redirects: &mut Redirects, descriptor: Option<i32>, kind: &Kind, word: &str) {
        let reads = matches!(kind, Kind::Read | Kind::DuplicateInput | Kind::ReadAndWrite);
        let descriptor = descriptor.unwrap_or(i32::from(!reads));
        for mut path in self.fields(&self.parsers.posix.get(word)) {
            let mut how = if matches!(kind, Kind::Append) { Write::Append } else { Write::Replace };
            if matches!(kind, Kind::DuplicateInput | Kind::DuplicateOutput) {
                match path.text.trim_end_matches('-').parse() {
                    Ok(other) => match self.scope.descriptors.get(&other) {
                        Some(open) => (path, how) = (Value::clone(open), Write::Append),
                        None if descriptor == 1 && other == 2 => path = Value::new("/dev/stderr"),
                        None => continue,
                    },
                    Err(_) if path.text == "-" => continue,
                    Err(_) => {}
                }
            }
            if reads {
                // zsh reads each of several inputs in turn, and writes to each of several outputs.
                let mut input = redirects.input.take().filter(|_| self.scope.options.zsh).unwrap_or_default();
                input.push(&self.read(&path, false));
                redirects.input = Some(input);
            }
            if !reads || matches!(kind, Kind::ReadAndWrite) {
                redirects.outputs.push(Output { descriptor, path: path.clone(), how });
            }
            redirects.opened.push((descriptor, path));
        }
    }

    /// Keeps the files of `exec` open for the rest of the shell.
    pub(super) fn keep_open(&mut self, redirects: &Redirects) {
        let opened = redirects
            .opened
            .iter()
            .map(|(descriptor, path)| (*descriptor, Rc::new(path.with(self.absolute(&path.text)))));
        let opened: Vec<_> = opened.collect();
        Rc::make_mut(&mut self.scope.descriptors).extend(opened);
    }

    pub(super) fn redirected(
        &mut self,
        redirects: Redirects,
        walk: impl FnOnce(&mut Self) -> Completion,
    ) -> Completion {
        let outer = redirects.input.map(|input| self.stdin.replace(input));
        let before = (!redirects.outputs.is_empty()).then(|| self.scope.clone());
        let mut completion = walk(self);
        if let Some(outer) = outer {
            self.stdin = outer;
        }
        let Some(before) = before else { return completion };
        // The files were opened before the command could change the folder.
        let after = std::mem::replace(&mut self.scope, before);
        let last = redirects.outputs.iter().rposition(|output| output.descriptor == 1);
        for (position, output) in redirects.outputs.iter().enumerate() {
            let content = match output.descriptor {
                _ if Some(position) == last && output.path.text == "/dev/stdout" => continue,
                1 if self.scope.options.zsh && (Some(position) != last || self.control.piped) => {
                    completion.output.clone()
                }
                _ if Some(position) == last => std::mem::take(&mut completion.output),
                _ => Value::unknown(Vec::new()),
            };
            self.write(&output.path, &content, output.how);
        }
        self.scope = after;
        completion
    }
}
