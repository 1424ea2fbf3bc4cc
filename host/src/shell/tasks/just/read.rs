//! The items of a justfile: settings, variables, aliases, imports, modules and recipes.

use std::rc::Rc;

use super::expression::Cursor;
use super::{Dependency, Just, Parameter, Recipe};
use crate::shell::tasks::{DEPTH, OS, text_of};
use crate::shell::value::{Value, among, folder_name};

impl Just<'_, '_, '_> {
    pub(super) fn read(&mut self, file: &str, text: &str) {
        let (mut text, mut attributes) = (Cursor(text), String::new());
        while !text.0.is_empty() && self.runner.has_room(0) {
            if text.0.starts_with('[') {
                attributes.push_str(text.line());
            } else if text.0.starts_with(['#', '\n', ' ', '\t']) {
                text.line();
            } else {
                let mut item = text;
                match self.item(file, &mut item, std::mem::take(&mut attributes)) {
                    Some(()) => text = item,
                    None => {
                        self.runner.is_partial = true;
                        text.line();
                    }
                }
            }
        }
    }

    fn item(&mut self, file: &str, text: &mut Cursor, attributes: String) -> Option<()> {
        text.eat("@");
        let first = text.name()?;
        let mut second = *text;
        match (first, second.name().filter(|_| second.eat(":=") || among(first, "set mod unexport"))) {
            ("set", Some(name)) => {
                second.eat("[");
                let strings = std::iter::from_fn(|| second.string().inspect(|_| _ = second.eat(",")));
                let values: Vec<_> = strings.map(|(_, value)| value).collect();
                if !second.eat("false") {
                    self.settings.insert(name.into(), values);
                }
            }
            ("alias", Some(name)) => _ = self.aliases.insert(name.into(), second.name()?.into()),
            ("export", Some(name)) => {
                self.exported.push(name.into());
                *text = second;
                self.assignment(name, text)?;
            }
            ("mod", _) if !text.0.starts_with(':') => {
                text.eat("?");
                let name = text.name()?;
                self.modules.insert(name.into(), (folder_name(file).into(), text.string().map(|(_, path)| path)));
            }
            ("import", _) if text.0.trim_start_matches(['?', ' ']).starts_with(['\'', '"']) => {
                text.eat("?");
                let path = self.runner.run.shell.with_home(&text.string()?.1);
                let path = Value::new(folder_name(file)).child(&path).text;
                let imported = text_of(self.runner.run.shell, &path).filter(|_| self.depth < DEPTH / 4);
                self.depth += 1;
                imported.iter().for_each(|imported| self.read(&path, imported));
                self.depth -= 1;
            }
            ("unexport", Some(_)) => {}
            _ if text.eat(":=") => self.assignment(first, text)?,
            _ => return self.recipe(first, text, attributes),
        }
        text.line();
        Some(())
    }

    /// The source of what `read` takes from the text.
    fn source(&mut self, text: &mut Cursor, read: fn(&mut Self, &mut Cursor) -> Option<Value>) -> Option<String> {
        let start = text.0;
        read(self, text)?;
        start.strip_suffix(text.0).map(str::to_owned)
    }

    fn assignment(&mut self, name: &str, text: &mut Cursor) -> Option<()> {
        let source = self.source(text, |just, text| just.expression(text, None))?;
        self.assignments.insert(name.into(), source);
        Some(())
    }

    fn recipe(&mut self, name: &str, text: &mut Cursor, attributes: String) -> Option<()> {
        let mut recipe = Recipe { attributes, ..Recipe::default() };
        while !text.eat(":") {
            let (takes_rest, is_exported) = (text.eat("+") || text.eat("*"), text.eat("$"));
            let name = text.name()?.into();
            let default =
                if text.eat("=") { Some(self.source(text, |just, text| just.value(text, None))?) } else { None };
            recipe.parameters.push(Parameter { name, default, takes_rest, is_exported });
        }
        let mut is_after = false;
        loop {
            is_after |= text.eat("&&");
            let has_arguments = text.eat("(");
            let Some(name) = text.name() else { break };
            let mut dependency = Dependency { path: vec![name.into()], arguments: Vec::new(), is_after };
            while text.eat("::") {
                dependency.path.push(text.name()?.into());
            }
            while has_arguments && !text.eat_later(")") {
                dependency.arguments.push(self.source(text, |just, text| just.expression(text, None))?);
            }
            recipe.dependencies.push(dependency);
        }
        text.line();
        let mut body = String::new();
        while text.0.starts_with([' ', '\t', '\n']) {
            body.extend([text.line(), "\n"]);
        }
        recipe.body = textwrap::dedent(body.trim_start_matches('\n'));
        let systems: Vec<_> =
            ["linux", "macos", "windows", "unix", "openbsd"].into_iter().filter(|system| recipe.has(system)).collect();
        if systems.is_empty() || systems.iter().any(|system| *system == OS || (*system == "unix" && cfg!(unix))) {
            if self.default.is_none() || recipe.has("default") {
                self.default = Some(name.into());
            }
            self.recipes.insert(name.into(), Rc::new(recipe));
        }
        Some(())
    }
}
