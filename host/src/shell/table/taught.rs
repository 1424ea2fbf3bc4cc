//! The programs that the config describes.

use super::Run;
use super::args::{Args, Syntax};
use super::reading::explore;
use crate::model::{Action, Argument, Node, ProgramEntry};
use crate::shell::programs::run_sql_in;
use crate::shell::resource::Location;
use crate::shell::sql::Dialect;
use crate::shell::state::place::Last;
use crate::shell::value::{Value, base_name};

impl Run<'_, '_> {
    /// Records what the trusted entries, or else the others, say of `program`. False if they leave it unexplained.
    pub(super) fn interpret_taught(&mut self, program: &str, trusted: bool) -> bool {
        let names = |entry: &&ProgramEntry| entry.command.split_whitespace().next().map(base_name) == Some(program);
        let taught = self.shell.environment.programs.iter().filter(|taught| taught.trusted == trusted);
        let entries: Vec<_> = taught.map(|taught| &taught.entry).filter(names).collect();
        if entries.is_empty() {
            return false;
        }
        let syntax = Syntax {
            valued: entries.iter().flat_map(|entry| entry.options.keys()).map(String::as_str).collect(),
            switches: entries.iter().flat_map(|entry| &entry.dry_run).map(String::as_str).collect(),
            doubts_unlisted: true,
            ..Syntax::default()
        };
        let (readings, _) = explore(|flipped| {
            let args = syntax.parse(self.words, flipped);
            (args.doubts.clone(), Some(args))
        });
        let (mut judged, mut explained) = (Vec::new(), false);
        for (index, args) in readings.into_iter().enumerate() {
            if index == 0 && args.help.is_some() {
                return true;
            }
            let mut path: Vec<_> = entries.iter().copied().filter(|entry| fits(entry, &args)).collect();
            path.sort_by_key(|entry| verbs(entry).count());
            let Some(entry) = path.last() else { continue };
            // An entry that only gives its subcommands their options says nothing of a subcommand that has no entry.
            let says_enough =
                args.operands.len() == verbs(entry).count() || !entry.operands.is_empty() || entry.destroys.is_some();
            let has_subcommands = entries.iter().any(|other| other.command.starts_with(&format!("{} ", entry.command)));
            if (says_enough || !has_subcommands) && !judged.contains(&&entry.command) {
                explained |= index == 0;
                judged.push(&entry.command);
                self.apply_taught(entry, &path, &args);
            }
        }
        explained
    }

    /// The effects leave no trace in the line's state, so an entry cannot change how later commands are read.
    fn apply_taught(&mut self, entry: &ProgramEntry, path: &[&ProgramEntry], args: &Args) {
        let operands = args.operands.iter().skip(verbs(entry).count()).enumerate();
        let unnamed = if entry.destroys.is_some() { Argument::Name } else { Argument::Text };
        let role = |position| entry.operands.get(position).or(entry.operands.last()).copied().unwrap_or(unnamed);
        let options = args.options.iter().filter_map(|flag| {
            Some((*path.iter().rev().find_map(|entry| entry.options.get(&flag.name))?, flag.value.as_ref()?))
        });
        let arguments: Vec<_> = options.chain(operands.map(|(position, word)| (role(position), word))).collect();
        let of = |wanted| arguments.iter().filter(move |(role, _)| *role == wanted).map(|(_, value)| *value);
        of(Argument::Read).chain(of(Argument::Upload)).for_each(|path| _ = self.read(path, false));
        if path.iter().flat_map(|entry| &entry.dry_run).any(|option| args.is_surely_on(option)) {
            return;
        }
        let mut parts: Vec<_> = of(Argument::Location).map(|part| self.resolve(&part.text)).collect();
        if parts.is_empty() {
            parts
                .extend(path.iter().flat_map(|entry| &entry.location_variables).filter_map(|name| self.variable(name)));
        }
        let location = parts.iter().fold(Location::elsewhere(), |location, part| match part.contains("://") {
            true => Location::of_connection(part),
            false => location.within(part),
        });
        for (role, action, last) in
            [(Argument::Write, Action::Modify, Last::Followed), (Argument::Delete, Action::Delete, Last::Itself)]
        {
            for place in of(role).filter_map(|path| self.shell.place(&path.text, last)).collect::<Vec<_>>() {
                let effect = place.effect(action, action == Action::Delete || place.node == Node::Folder);
                self.shell.recorder.add(effect, if action == Action::Modify { &self.input } else { &[] });
            }
        }
        if of(Argument::Upload).next().is_some() {
            self.post(self.name);
        }
        of(Argument::Sql).for_each(|sql| _ = run_sql_in(self, &sql.text, Dialect::Unknown, &location));
        if let Some(kind) = &entry.destroys {
            let command = Value::new(&entry.command);
            let names = of(Argument::Name).chain(of(Argument::Name).next().is_none().then_some(&command));
            names.for_each(|name| self.affect(Action::Delete, &location, kind, &name.text));
        }
    }
}

fn verbs(entry: &ProgramEntry) -> impl Iterator<Item = &str> {
    entry.command.split_whitespace().skip(1)
}

fn fits(entry: &ProgramEntry, args: &Args) -> bool {
    verbs(entry).enumerate().all(|(position, verb)| args.word(position).trim_start_matches("./") == verb)
}
