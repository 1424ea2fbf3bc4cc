//! Inline code.
use super::table::Run;
use super::value::Value;
#[derive(Clone, Copy)]
pub struct Language;
impl Language {
    pub fn of(_: &str) -> Option<Self> { Some(Self) }
}
pub fn run(run: &mut Run, _: Language, code: &Value, _: &[Value]) { run.shell.opaque_text("code", "inline code", code); }
