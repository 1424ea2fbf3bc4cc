//! A program or a subcommand that the table lacks. It is opaque, but its words may still say that data would go.

use super::run_sql_in;
use crate::model::Action;
use crate::shell::resource::Location;
use crate::shell::sql::{self, Dialect};
use crate::shell::table::Run;
use crate::shell::value::{Value, among, without_option};

const DESTROYING: &str = "delete destroy drop purge wipe truncate erase remove rm";
/// These only restart or refresh other things.
const DESTROYING_DATABASES: &str = "reset flush recreate fresh";
const DATABASES: &str = "database db sql keyspace datastore schema";
const OTHER_STORES: &str = "bucket volume subvolume disk snapshot backup cluster queue topic table collection keychain \
    tenant instance";
/// To `remove` one of these is mostly to take it off a list.
const HOSTED: &str = "repo repository site dataset artifact";
/// With one of these words, the rest is only talked about, or is made again without loss.
const HARMLESS: &str = "help dry cache search find explain lint format parse check";
const TAKING_SQL: &str = "query sql sqlq execute exec command";
/// Options that send a client to another machine.
const ELSEWHERE: &str =
    "host url server endpoint address profile context env environment stage remote project region app";
/// Words in which a subcommand is looked for.
const LEADING: usize = 8;

pub fn run(run: &mut Run) {
    run.unknown();
    if run.words.iter().any(|word| among(&word.text, "--help --dry-run")) {
        return;
    }
    let location = location(run);
    super::inner_command::walk(run, &location);
    let names = run.words.iter().take(LEADING).filter(|word| is_name(&word.text));
    let parts: Vec<_> = names.flat_map(|word| parts_of(&word.text)).collect();
    if parts.iter().any(|part| among(part, HARMLESS)) {
        return;
    }
    let replaces_all = parts.contains(&"import") && parts.iter().any(|part| among(part, "replace drop truncate"));
    if let Some(kind) = parts.windows(2).find_map(destroyed_kind).or(replaces_all.then_some("database")) {
        let operands =
            run.words.iter().take(LEADING).map(|word| word.text.as_str()).filter(|word| !word.starts_with('-'));
        // What follows an option may be a password.
        let shown = operands.filter(|word| !follows_secret_option(run.words, word));
        let name: Vec<_> = [run.name].into_iter().chain(shown).collect();
        run.affect(Action::Delete, &location, kind, &name.join(" "));
    }
    let is_for_sql = parts.iter().any(|part| among(part, TAKING_SQL)) || run.name.contains("sql");
    for statement in run.words.iter().filter(|word| is_for_sql && word.text.contains(' ')) {
        let text = without_option(&statement.text);
        // Prose may start with "delete" too.
        let script = sql::read(text, Dialect::Unknown);
        if !script.unread && !script.guessed {
            run_sql_in(run, text, Dialect::Unknown, &location);
        }
    }
}

/// Whether the words of a name such as `reset-database` say that a store of data goes.
pub fn destroys_data(name: &str) -> bool {
    parts_of(name).collect::<Vec<_>>().windows(2).any(|pair| destroyed_kind(pair).is_some())
}

/// A subcommand or an option, and no path or text.
fn is_name(word: &str) -> bool {
    let name = word.split('=').next().filter(|_| word.starts_with("--")).unwrap_or(word);
    name.chars().all(|c| c.is_ascii_alphabetic() || "-_:".contains(c))
}

fn parts_of(word: &str) -> impl Iterator<Item = &str> {
    word.split('=').take(1).flat_map(|name| name.split(['-', '_', ':'])).filter(|part| part.len() > 1)
}

/// The type of resource, if one word is a verb that destroys and the other a store of data.
pub fn destroyed_kind<'w>(pair: &[&'w str]) -> Option<&'w str> {
    let [first, second] = *pair else { return None };
    [(first, second), (second, first)].into_iter().find_map(|(verb, noun)| match noun.trim_end_matches('s') {
        // To remove one migration is only to take back a file.
        "migrate" | "migration" => among(verb, "reset fresh").then_some("database"),
        noun if among(noun, DATABASES) => {
            (among(verb, DESTROYING) || among(verb, DESTROYING_DATABASES)).then_some("database")
        }
        noun if among(noun, HOSTED) => among(verb, "delete destroy drop").then_some(noun),
        noun => (among(noun, OTHER_STORES) && among(verb, DESTROYING)).then_some(noun),
    })
}

fn follows_secret_option(words: &[Value], word: &str) -> bool {
    let is_secret = |option: &str| {
        among(option, "-p -t") || parts_of(option).any(|part| among(part, "password pass token key secret"))
    };
    words.windows(2).any(|pair| matches!(pair, [option, value] if value.text == word && option.text.starts_with('-') && is_secret(&option.text)))
}

fn location(run: &mut Run) -> Location {
    let names_place = |option: &str| option.strip_prefix("--").is_some_and(|name| among(name, ELSEWHERE));
    let mut words = run.words.iter().map(|word| word.text.as_str()).peekable();
    let mut places = Vec::new();
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some((option, value)) if names_place(option) => places.push(value),
            None if names_place(word) => places.push(words.next_if(|next| !next.starts_with('-')).unwrap_or("remote")),
            _ => {}
        }
    }
    match places.iter().find(|place| place.contains("://")) {
        Some(url) => Location::of_connection(url),
        None if places.is_empty() => run.here(),
        None => places.iter().fold(Location::elsewhere(), |location, place| location.within(place)),
    }
}
