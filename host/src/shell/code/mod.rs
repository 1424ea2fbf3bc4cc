//! Inline code. Calls of well-known functions become effects; any other call is `opaque`, with what the code mentions.
//!
//! This is no parser of either language. `tokens` splits the text, and `evaluate` follows expressions wherever they
//! stand, as if every statement ran once. `library` says what each function does, and `calls` applies that.

mod calls;
mod evaluate;
mod imports;
mod library;
mod object;
mod outside;
mod tokens;

use super::table::Run;
use super::value::{Value, is_blank, is_known, merge};
use crate::call::{Action, Effect, Target};

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Python,
    JavaScript,
    /// Perl, Ruby, PHP and others, whose calls look alike. It is never wholly understood.
    Other,
}

impl Language {
    pub fn of(interpreter: &str) -> Option<Self> {
        match interpreter {
            _ if interpreter.starts_with("python") => Some(Self::Python),
            "node" | "bun" | "deno" | "tsx" => Some(Self::JavaScript),
            "perl" | "ruby" | "php" => Some(Self::Other),
            _ => None,
        }
    }
}

pub fn run(run: &mut Run, language: Language, code: &Value, arguments: &[Value]) {
    if is_blank(&code.text) && !is_known(&code.text) {
        run.gain(Effect::new(Action::Execute, Target::none()), &code.flow);
        let given: Vec<_> = arguments.iter().cloned().chain([code.with("")]).collect();
        return run.opaque("dynamic", "it runs code that is only known when it runs", &given);
    }
    merge(&mut run.input, &code.flow);
    let folder = run.shell.scope.variable(super::scope::CWD);
    if let Some(mentions) = evaluate::program(run, language, code, arguments) {
        run.shell.scope.restore(super::scope::CWD, folder.clone());
        let inputs = run.product().with("");
        run.opaque("code", "not all of the inline code is understood", &[vec![inputs], mentions].concat());
    }
    run.shell.scope.restore(super::scope::CWD, folder);
}
