//! The one reader of SQL, whichever way it comes: what a script would destroy or make, and whether it writes at all.
//!
//! `split` cuts the script up. A statement that may destroy something is `parsed`, and if that fails it is read by its
//! first words. Any other never reaches the parser.

mod parsed;
mod split;

use std::collections::BTreeSet;

use self::split::{Piece, Statement};
use super::limits;
use super::resource::{Location, Operation};
use super::value::{among, is_blank, is_known};
use crate::model::{Action, Effect, Environment, Target};

/// Bytes of one script that go through the parser. The statements after that are read by their words.
const PARSED_BYTES: usize = 128 << 10;
/// Levels of code in strings, as in `DO $$ … EXECUTE '…' … $$`.
const DEPTH: usize = 4;
/// Statements in the body of a trigger or a procedure. A longer body is read as if it ran.
const ROUTINE_STATEMENTS: usize = 64;

/// The first words of statements that only read, unless they hold one of [`WRITING`].
const READING: &str = "select with show describe desc explain values table pragma use set begin start commit end \
    rollback abort savepoint release declare fetch close help (";
const WRITING: &str = "insert update delete merge into drop create alter truncate";
/// The first words of statements that change things without destroying data wholesale.
const HARMLESS: &str = "insert replace create grant revoke comment vacuum analyze reindex refresh copy lock unlock \
    rename reset listen notify checkpoint cluster attach detach load install deallocate discard optimize flush print \
    raise return null perform";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dialect {
    Postgres,
    MySql,
    Sqlite,
    SqlServer,
    Unknown,
}

impl Dialect {
    /// The dialect that the name of a program, a server or a URL's scheme suggests.
    pub fn named(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        let names = [
            ("postgres psql pgcli supabase neon", Self::Postgres),
            ("mysql mariadb mycli planetscale", Self::MySql),
            ("sqlite duckdb turso libsql", Self::Sqlite),
            ("mssql sqlserver sqlcmd", Self::SqlServer),
        ];
        let found = names.into_iter().find(|(names, _)| names.split(' ').any(|known| name.contains(known)));
        found.map_or(Self::Unknown, |(_, dialect)| dialect)
    }
}

#[derive(Debug, PartialEq)]
enum How {
    Drop,
    Empty,
    /// Sets these columns in every row.
    Overwrite(Vec<String>),
    Create,
    AddColumn,
}

#[derive(Debug)]
struct Change {
    how: How,
    kind: &'static str,
    name: String,
    /// The database that the script has switched to.
    database: Option<String>,
}

impl Change {
    fn new(how: How, kind: &'static str, name: String) -> Self {
        Self { how, kind, name, database: None }
    }
}

/// What a script does.
#[derive(Debug, Default)]
pub(crate) struct Script {
    changes: Vec<Change>,
    /// False if it surely only reads.
    pub writes: bool,
    /// Part of it was not understood.
    pub unread: bool,
    /// Part of it could not be parsed, and was read by its first words.
    pub guessed: bool,
    /// The files of statements that it has the client run.
    pub included: Vec<String>,
    /// The shell lines that it has the client run.
    pub commands: Vec<String>,
}

pub(crate) fn read(sql: &str, dialect: Dialect) -> Script {
    let mut reader = SqlReader {
        dialect,
        script: Script::default(),
        database: None,
        transaction: None,
        own: BTreeSet::new(),
        allowance: PARSED_BYTES,
    };
    let within_limit = sql.get(..sql.floor_char_boundary(limits::LINE_BYTES)).unwrap_or_default();
    reader.script.unread = within_limit.len() < sql.len();
    reader.read(within_limit, 0);
    Script { writes: reader.script.writes || reader.script.unread, ..reader.script }
}

impl Script {
    /// Its effects on the database at `location`.
    pub fn effects(&self, location: &Location, environment: &Environment) -> Vec<Effect> {
        let effect = |change: &Change| {
            let location = match &change.database {
                _ if change.kind == "database" => location.server(),
                Some(database) => location.server().database(database),
                None => location.clone(),
            };
            let (action, operation) = match change.how {
                How::Drop => (Action::Delete, None),
                How::Empty => (Action::Delete, Some(Operation::Empty)),
                How::Overwrite(_) => (Action::Modify, Some(Operation::Overwrite)),
                How::Create | How::AddColumn => (Action::Create, None),
            };
            let effect = location.effect(action, change.kind, &change.name, environment);
            operation.into_iter().fold(effect, Operation::mark)
        };
        // What is made must not crowd out what is destroyed.
        let is_crowded = self.changes.len() > limits::EFFECTS / 2;
        let changes = self.changes.iter().filter(|change| !is_crowded || change.how != How::Create);
        let unread = self.unread.then(|| Effect::opaque("code", "part of its SQL is not understood", Target::none()));
        changes.take(limits::EFFECTS + 1).map(effect).chain(unread).collect()
    }
}

struct SqlReader {
    dialect: Dialect,
    script: Script,
    database: Option<String>,
    /// How many changes there were when the open transaction began.
    transaction: Option<usize>,
    /// The temporary tables and the columns that the script has made, in lower case. They hold nothing older.
    own: BTreeSet<String>,
    allowance: usize,
}

impl SqlReader {
    fn read(&mut self, sql: &str, depth: usize) {
        if depth > DEPTH {
            return self.script.unread = true;
        }
        let pieces = split::split(sql, self.dialect);
        let mut body_end = 0;
        for (index, piece) in pieces.iter().enumerate() {
            if index < body_end {
                continue;
            }
            body_end = index + routine_length(pieces.get(index..).unwrap_or_default());
            match piece {
                Piece::Command(name, argument) => self.command(name, argument.clone()),
                Piece::Statement(statement) if depth == 0 => self.statement(statement, depth),
                Piece::Statement(statement) => self.statement(&without_control(statement), depth),
            }
        }
    }

    fn command(&mut self, name: &str, argument: String) {
        let first = argument.split_whitespace().next().unwrap_or_default().trim_matches(['\'', '"']);
        match name {
            "\\c" | "\\connect" | "\\u" => (self.database, self.transaction) = (Some(first.into()), None),
            "\\i" | "\\ir" | "\\include" | "\\." | "source" | ".read" => self.script.included.push(first.into()),
            "\\!" | "system" | ".shell" | ".system" => self.script.commands.push(argument),
            "\\gexec" | "delimiter" => self.script.unread = true,
            _ => {}
        }
        self.script.writes |= among(name, "\\i \\ir \\include \\. source .read .import .restore \\copy");
    }

    fn statement(&mut self, statement: &Statement, depth: usize) {
        let lower: Vec<_> = statement.words.iter().map(|word| word.to_ascii_lowercase()).collect();
        let lower: Vec<_> = lower.iter().map(String::as_str).collect();
        let holds = |words: &str| lower.iter().any(|word| among(word, words));
        let Some(first) = lower.first() else { return };
        self.script.writes |= !among(first, READING) || holds(WRITING);
        match lower.as_slice() {
            [word] if !is_known(word) && is_blank(word) => self.script.unread = true,
            ["use", ..] => self.database = statement.words.get(1).cloned(),
            ["begin" | "start", ..] if depth == 0 && !holds(WRITING) => {
                self.transaction.get_or_insert(self.script.changes.len());
            }
            ["commit" | "end", ..] => self.transaction = self.transaction.filter(|_| depth > 0 && *first == "end"),
            ["rollback" | "abort", rest @ ..]
                if depth == 0 && rest.iter().all(|word| among(word, "work tran transaction")) =>
            {
                let kept = self.transaction.take().unwrap_or(usize::MAX);
                self.script.changes.truncate(kept);
            }
            ["do" | "execute" | "exec", ..] if !statement.strings.is_empty() => {
                statement.strings.iter().for_each(|code| self.read(code, depth + 1));
                self.script.unread |= *first != "do" && lower.len() > 2;
            }
            // Cypher, where only a condition or a property spares a node.
            ["match", ..] if holds("delete") && !holds("where limit") && !statement.text.contains(['{', '[']) => {
                self.add(Change::new(How::Drop, "graph", "all nodes".into()));
            }
            ["create", ..] => self.creation(statement, &lower),
            _ if among(first, "drop truncate alter delete update merge")
                || (among(first, "with explain prepare insert (") && holds("delete update merge overwrite")) =>
            {
                self.destruction(statement, &lower);
            }
            // SQL Server's `IF … DROP TABLE a` and `BEGIN DELETE FROM a END`.
            ["if" | "begin", ..] if holds("drop truncate delete update") => {
                self.script.unread = true;
                let start = lower.iter().position(|word| among(word, "drop truncate delete update")).unwrap_or(0);
                let changes =
                    by_words(statement.words.get(start..).unwrap_or_default(), lower.get(start..).unwrap_or_default());
                changes.into_iter().for_each(|change| self.add(change));
            }
            _ => self.script.unread |= !among(first, READING) && !among(first, HARMLESS),
        }
        // Elsewhere a change of the schema commits the open transaction, or may.
        let is_transactional = matches!(self.dialect, Dialect::Postgres | Dialect::Sqlite | Dialect::SqlServer);
        if !is_transactional && among(first, "drop truncate alter create rename") {
            self.transaction = None;
        }
    }

    fn creation(&mut self, statement: &Statement, lower: &[&str]) {
        let modifiers =
            lower.iter().skip(1).take_while(|word| among(word, "or replace global local temp temporary unlogged"));
        let at = modifiers.count() + 1;
        let has = |word: &str| lower.iter().take(at).any(|modifier| among(modifier, word));
        let may_exist = lower.get(at + 1) == Some(&"if");
        let kind = ["table", "database", "schema"].into_iter().find(|kind| lower.get(at) == Some(kind));
        let Some((kind, name)) = kind.zip(statement.words.get(at + if may_exist { 4 } else { 1 })) else { return };
        match () {
            () if has("temp temporary") => _ = self.own.insert(name.to_ascii_lowercase()),
            () if has("replace") => self.add(Change::new(How::Drop, kind, name.clone())),
            () if may_exist => {}
            () => self.add(Change::new(How::Create, kind, name.clone())),
        }
    }

    fn destruction(&mut self, statement: &Statement, lower: &[&str]) {
        self.allowance = self.allowance.saturating_sub(statement.text.len());
        // ClickHouse's `ALTER TABLE a DELETE WHERE …`
        let is_mutation = matches!(lower, ["alter", "table", _, "delete" | "update", ..]);
        let parsed = (self.allowance > 0 && !is_mutation).then(|| parsed::changes(statement, self.dialect)).flatten();
        let changes = parsed.unwrap_or_else(|| {
            let changes = by_words(&statement.words, lower);
            self.script.guessed = true;
            self.script.unread |= changes.is_empty() && !is_mutation;
            changes
        });
        changes.into_iter().for_each(|change| self.add(change));
    }

    fn add(&mut self, change: Change) {
        let name = change.name.to_ascii_lowercase();
        match &change.how {
            How::AddColumn => _ = self.own.insert(name),
            How::Overwrite(columns)
                if !columns.is_empty()
                    && columns.iter().all(|column| self.own.contains(&format!("{name}.{column}"))) => {}
            _ if self.own.contains(&name) => {}
            _ => self.script.changes.push(Change { database: self.database.clone(), ..change }),
        }
    }
}

/// If the first piece defines a trigger or a procedure, how many pieces that takes. Its body does not run yet.
fn routine_length(pieces: &[Piece]) -> usize {
    let is = |word: &String, words: &str| among(&word.to_ascii_lowercase(), words);
    let mut open = 0_usize;
    for (index, piece) in pieces.iter().enumerate().take(ROUTINE_STATEMENTS) {
        let Piece::Statement(Statement { words, .. }) = piece else { break };
        let defines = || {
            words.first().is_some_and(|word| is(word, "create"))
                && words.iter().take(8).any(|word| is(word, "trigger procedure function event"))
        };
        if index == 0 && !defines() {
            break;
        }
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            if is(word, "begin case") {
                open += 1;
            } else if is(word, "end") && words.next_if(|next| is(next, "if loop while repeat")).is_none() {
                words.next_if(|next| is(next, "case"));
                open = open.saturating_sub(1);
            }
        }
        if open == 0 {
            return index + 1;
        }
    }
    0
}

/// A statement of procedural code, less the `BEGIN`, `IF … THEN` or `FOR … LOOP` before it.
fn without_control(statement: &Statement) -> Statement {
    let starts = |word: &String| among(&word.to_ascii_lowercase(), "begin then else loop");
    let is_control = |word: &String| among(&word.to_ascii_lowercase(), "begin if elsif else for while loop declare");
    let acts = |word: &String| among(&word.to_ascii_lowercase(), "drop truncate alter delete update execute");
    if !statement.words.first().is_some_and(is_control) {
        return statement.clone();
    }
    let after_start =
        statement.words.windows(2).position(|pair| matches!(pair, [start, next] if starts(start) && acts(next)));
    let Some(skipped) = after_start.map(|at| at + 1) else { return Statement::default() };
    let (before, words) = statement.words.split_at(skipped);
    let strings = statement.strings.iter().skip(before.iter().filter(|word| *word == "'").count()).cloned().collect();
    // The verb is the same word in the text, and the words before it say how many times it has stood there already.
    let verb = words.first().map_or("", String::as_str);
    let earlier: usize = before.iter().map(|word| word.matches(verb).count()).sum();
    let at = statement.text.match_indices(verb).nth(earlier).map_or(0, |(at, _)| at);
    Statement { text: statement.text.get(at..).unwrap_or_default().into(), words: words.to_vec(), strings }
}

/// What a statement that could not be parsed plainly destroys.
fn by_words(words: &[String], lower: &[&str]) -> Vec<Change> {
    let names = |from: usize| {
        let is_filler = |word: &str| among(word, "table if exists only by from");
        let mut rest =
            words.iter().zip(lower).skip(from).skip_while(move |(_, word)| is_filler(word)).map(|(name, _)| name);
        let first = rest.next();
        first.into_iter().chain(std::iter::from_fn(move || rest.next().filter(|word| *word == ",").and(rest.next())))
    };
    let condition = lower.iter().position(|word| *word == "where").and_then(|at| lower.get(at + 1..));
    let takes_all = condition.is_none_or(|condition| {
        let words: Vec<_> = condition.iter().copied().filter(|word| !among(word, "( )")).collect();
        words.split(|word| *word == "or").any(|part| match part {
            [left, "=", right] => left == right && *left != "'",
            _ => matches!(part, ["true" | "1"]),
        })
    });
    let (how, kind, from): (fn() -> How, _, _) = match lower {
        ["drop", kind, ..] => {
            let kinds = ["database", "schema", "table", "keyspace", "tablespace", "owned"];
            let Some(kind) = kinds.into_iter().find(|known| known == kind) else { return Vec::new() };
            (|| How::Drop, kind, 2)
        }
        ["truncate", ..] => (|| How::Empty, "table", 1),
        ["delete", ..] if takes_all => (|| How::Empty, "table", 1),
        ["alter", "table", _, "delete", ..] if takes_all => (|| How::Empty, "table", 2),
        ["alter", "table", _, "update", ..] if takes_all => (|| How::Overwrite(Vec::new()), "table", 2),
        ["update", ..] if takes_all => (|| How::Overwrite(Vec::new()), "table", 1),
        ["alter", "table", rest @ ..]
            if rest.windows(2).any(|pair| matches!(pair, ["drop", "column" | "partition"])) =>
        {
            (|| How::Drop, "column", 2)
        }
        _ => return Vec::new(),
    };
    names(from).map(|name| Change::new(how(), kind, name.clone())).collect()
}
