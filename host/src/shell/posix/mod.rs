//! Walks a script in the language of sh, bash and zsh. Only [`walk`] is visible outside.

mod assign;
mod braces;
mod clauses;
mod expand;
mod parameter;
mod readings;
mod redirect;
mod simple;
mod subscript;
mod syntax;
mod walk;
mod zsh;

pub use self::syntax::Words;
use super::state::{Completion, Shell};

pub fn walk(shell: &mut Shell, text: &str) -> Completion {
    if !shell.recorder.spend(text.len()) {
        return Completion::default();
    }
    let text = text.replace("\r\n", "\n");
    shell.parsers.posix.zsh = shell.scope.options.zsh;
    let lines = syntax::parse(&text, &mut shell.parsers.posix, shell.control.depth);
    shell.lines(&lines)
}
