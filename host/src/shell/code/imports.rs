//! The names that inline code imports.

use super::Language;
use super::evaluate::{Evaluator, Tokens};
use super::object::Object;
use super::tokens::Token;
use crate::shell::value::among;

impl Evaluator<'_, '_, '_> {
    /// `import a as b, c`, `from a import b as c`, and `import a, {b as c} from 'm'`.
    pub fn import(&mut self, tokens: &mut Tokens) {
        let mut ended = false;
        let in_line = |token: &&Token| {
            !std::mem::replace(&mut ended, matches!(token, Token::Text(_))) && !matches!(token, Token::Mark('\n' | ';'))
        };
        let (line, rest) = tokens.split_at(tokens.iter().take_while(in_line).count());
        *tokens = rest;
        let spell = |token: &Token| match token {
            Token::Name(name) if among(name, "import from as") => format!(" {name} "),
            Token::Name(name) => (*name).to_owned(),
            Token::Text(module) => module.clone(),
            Token::Mark(mark @ ('.' | ',' | '{')) => mark.to_string(),
            _ => String::new(),
        };
        let line: String = line.iter().map(spell).collect();
        let (module, names) = match (line.strip_prefix(" from "), line.trim_start_matches(" import ")) {
            (Some(rest), _) => rest.split_once(" import ").unwrap_or((rest, "")),
            (None, rest) => rest.rsplit_once(" from ").map_or(("", rest), |(names, module)| (module, names)),
        };
        let mut members = self.language == Language::Python;
        for item in names.split(',').filter(|_| self.run.shell.record.spend(module.len())).collect::<Vec<_>>() {
            members |= item.contains('{');
            let (name, alias) = item.split_once(" as ").unwrap_or((item, item));
            let (name, alias) = (name.trim_matches('{'), alias.trim_matches('{'));
            let whole =
                if members { format!("{module}.{name}").trim_start_matches('.').to_owned() } else { module.to_owned() };
            self.variables.insert(alias.into(), Object::name(whole));
        }
    }
}
