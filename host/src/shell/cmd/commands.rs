//! One simple command: its redirections, and what its name stands for.

use super::syntax::{Simple, words};
use super::{DELAYED_EXPANSION, Script, builtins, with_arguments};
use crate::model::Node;
use crate::shell::programs::run_batch_file;
use crate::shell::state::files::Write;
use crate::shell::state::scope::ARGUMENTS;
use crate::shell::state::windows::split_command_line;
use crate::shell::state::{Completion, Shell};
use crate::shell::table::table_name;
use crate::shell::value::{Value, among_any_case};

impl Script<'_> {
    /// Has `walk` take the rest of `text`, with the redirections in it applied.
    pub(super) fn redirected(
        &mut self,
        shell: &mut Shell,
        text: &str,
        walk: impl FnOnce(&mut Self, &mut Shell, &Value) -> Completion,
    ) -> Completion {
        let (outer, first_effect) = (shell.recorder.current.take(), shell.recorder.effects.len());
        let (text, first_command) = (self.expand_late(shell, text), shell.recorder.commands.len());
        let Simple { text: command, mut redirects } = Simple::of(&text.text);
        redirects.retain(|(_, file)| !among_any_case(file, "nul nul: con"));
        let (inputs, outputs): (Vec<_>, Vec<_>) =
            redirects.into_iter().partition(|(operator, _)| operator.ends_with('<'));
        let input = inputs.last().map(|(_, file)| shell.read(&text.with(file), false));
        let outputs: Vec<_> =
            outputs.into_iter().map(|(operator, file)| (operator, text.with(shell.absolute(&file)))).collect();
        let stdin = input.map(|input| shell.stdin.replace(input));
        let mut completion = walk(self, shell, &text.with(command.trim_start()));
        stdin.into_iter().for_each(|stdin| shell.stdin = stdin);
        shell.recorder.current =
            u32::try_from(first_command).ok().filter(|_| first_command < shell.recorder.commands.len());
        for (operator, file) in outputs {
            let content = if operator.starts_with(['>', '1']) {
                std::mem::take(&mut completion.output)
            } else {
                Value::unknown(Vec::new())
            };
            shell.write(&file, &content, if operator.ends_with(">>") { Write::Append } else { Write::Replace });
        }
        let command = std::mem::replace(&mut shell.recorder.current, outer);
        shell.recorder.assign_to_command(first_effect, command);
        completion
    }

    pub(super) fn command(&mut self, shell: &mut Shell, text: &Value) -> Completion {
        // cmd's own commands need no space after their names: `cd..`, `rd/s`, `echo.`.
        let (name, rest) =
            text.text.split_at(text.text.find(|next: char| !next.is_ascii_alphabetic()).unwrap_or(text.text.len()));
        let name = name.to_ascii_lowercase();
        let is_joined =
            rest.starts_with(['.', '\\']) && among_any_case(&name, "cd chdir echo") && !rest.starts_with(".exe");
        let is_whole = rest.is_empty() || rest.starts_with([' ', '\t', '/', ',', ';', '=', '(', ':', '"']) || is_joined;
        let rest = text.with(rest);
        let ends = Completion { leaves: true, fails: true, ..Completion::default() };
        match if is_whole { name.as_str() } else { "" } {
            _ if text.text.trim().is_empty() => {}
            "goto" => {
                self.jump(shell, rest.text.trim().trim_start_matches(':'));
                return ends;
            }
            "exit" => {
                self.go_to(shell, self.text.len());
                return ends;
            }
            "call" => return shell.nested(|shell| self.call(shell, &rest.with(rest.text.trim_start()))),
            "setlocal" => {
                self.saved.push(shell.scope.clone());
                if rest.text.to_ascii_lowercase().contains("enabledelayedexpansion") {
                    shell.scope.set(DELAYED_EXPANSION, Value::default());
                }
            }
            "endlocal" => {
                self.saved.pop_if(|_| !shell.control.conditional).into_iter().for_each(|scope| shell.scope = scope)
            }
            "shift" => {
                let arguments = shell.scope.items(ARGUMENTS).unwrap_or_default();
                shell.scope.set_items(ARGUMENTS, arguments.iter().skip(1).cloned().collect());
            }
            "start" => return shell.nested(|shell| self.start(shell, &rest)),
            drive if drive.len() == 1 && rest.text.trim() == ":" => {
                shell.enter_folder(&Value::new(format!("{drive}:")), false)
            }
            name => return builtins::run(shell, name, &rest).unwrap_or_else(|| program(shell, text)),
        }
        Completion::default()
    }

    fn jump(&mut self, shell: &mut Shell, label: &str) {
        let label = label.split_whitespace().next().unwrap_or_default().to_lowercase();
        let positions = match self.labels.get(&label) {
            Some(position) => vec![*position],
            None if label.contains('\0') => self.labels.values().copied().collect(),
            None => vec![self.text.len()],
        };
        if shell.recorder.spend(positions.len() * shell.scope.size()) {
            positions.into_iter().for_each(|position| self.go_to(shell, position));
        }
    }

    fn call(&mut self, shell: &mut Shell, text: &Value) -> Completion {
        let Some(call) = text.text.strip_prefix(':') else {
            // Variables are filled in once more.
            let text = self.expand_early(shell, text);
            return self.command(shell, &text);
        };
        let words: Vec<_> = words(call).into_iter().map(|word| text.with(word)).collect();
        let Some((label, arguments)) = words.split_first() else { return Completion::default() };
        match self.labels.get(&label.text.to_lowercase()).copied() {
            Some(position) => with_arguments(shell, arguments, |shell| self.run_from(shell, position)),
            None => Completion {
                output: Value::unknown(shell.opaque("dynamic", "its label is not known", &words)),
                ..Completion::default()
            },
        }
    }

    /// `start ["title"] [/switch]… command`
    fn start(&mut self, shell: &mut Shell, text: &Value) -> Completion {
        let (mut rest, mut folder, mut has_title) = (text.text.trim_start(), None, false);
        let take = |rest: &mut &str| {
            let word = words(rest).first().copied().unwrap_or_default().to_owned();
            *rest = rest.split_once(&word).map_or("", |(_, rest)| rest.trim_start());
            word
        };
        while rest.starts_with('/') || (rest.starts_with('"') && !std::mem::replace(&mut has_title, true)) {
            if take(&mut rest).eq_ignore_ascii_case("/d") {
                folder = Some(text.with(take(&mut rest).replace('"', "")));
            }
        }
        shell.process(|shell| {
            folder.iter().for_each(|folder| shell.enter_folder(folder, false));
            self.command(shell, &text.with(rest));
            Completion::default()
        })
    }
}

/// Runs a program or a batch file. The working folder is searched first.
fn program(shell: &mut Shell, text: &Value) -> Completion {
    let written = words(&text.text).first().copied().unwrap_or_default();
    let line = text.with(text.text.split_once(written).map_or("", |(_, line)| line));
    let mut path = text.with(written.replace('"', "").replace('\\', "/"));
    let (name, lower) = (table_name(&path.text), path.text.to_lowercase());
    let endings: &[_] = if lower.ends_with(".bat") || lower.ends_with(".cmd") { &[""] } else { &[".bat", ".cmd"] };
    let mut scripts = endings.iter().map(|ending| path.with(format!("{}{ending}", path.text)));
    if let Some(script) = scripts.find(|script| shell.node(script) == Node::File) {
        path = if script.text.contains('/') { script } else { script.with(format!("./{}", script.text)) };
        if shell.is_own_script(&path.text) {
            let argv: Vec<_> =
                [path.clone()].into_iter().chain(words(&line.text).into_iter().map(|word| line.with(word))).collect();
            return shell.run_builtin(&argv, |run| run_batch_file(run, &path, run.words));
        }
    }
    if name == "cmd" {
        // It takes its command line apart by rules of its own.
        let options = line.text.to_ascii_lowercase();
        if let Some((before, command)) =
            ["/c", "/k"].iter().find_map(|switch| line.text.split_at_checked(options.find(switch)? + 2))
        {
            let words = before.split_whitespace().chain([command
                .trim()
                .strip_prefix('"')
                .map_or(command.trim(), |rest| rest.strip_suffix('"').unwrap_or(rest))]);
            return shell.process(|shell| {
                shell.run(&[path].into_iter().chain(words.map(|word| line.with(word))).collect::<Vec<_>>())
            });
        }
    }
    let mut argv = vec![path];
    for word in split_command_line(&line.text) {
        let word = if word.contains('\0') { line.with(word) } else { Value::new(word) };
        argv.extend(if line.text.contains('"') { vec![word] } else { shell.program_wildcards(&name, &word) });
    }
    shell.process(|shell| shell.run(&argv))
}
