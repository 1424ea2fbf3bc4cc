//! Database clients, and the statements that destroy data.

use crate::call::{Action, Effect, TargetKind};
use crate::shell::files::{Write, on_host};
use crate::shell::place::Last;
use crate::shell::record::named;
use crate::shell::table::Role::{self, Text};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among, is_blank, is_known};

const POSTGRES: &str = "-h --host -p --port -U --username -d --dbname -F -n -j";
const MYSQL: &str = "-h --host -P --port -u --user -D --database -S --socket -e --execute";

pub const PROGRAMS: &[Program] = &[
    program("psql pgcli")
        .valued("-h --host -p --port -U --username -d --dbname -v --set -P -F -c --command -f --file")
        .options(&[("-o --output", Role::Write)])
        .custom(|run| client(run, "-c --command", "-f --file")),
    program("mysql mariadb mycli").valued(MYSQL).joined("-p").custom(|run| client(run, "-e --execute", "")),
    program("sqlcmd").valued("-S -U -P -d -Q -q -i").custom(|run| client(run, "-Q -q", "-i")),
    program("clickhouse-client clickhouse cqlsh snowsql trino cockroach usql")
        .valued("-h --host -u --user --password -d --database --url -q --query -e --execute -f --file")
        .custom(|run| client(run, "-q --query -e --execute", "-f --file")),
    program("sqlite3 sqlite duckdb").single_dash().valued("-cmd -c -s -separator -init").custom(embedded),
    program("dropdb dropuser")
        .valued(POSTGRES)
        .custom(|run| drop_data(run, "database", run.args.word(0).to_owned().as_str())),
    program("createdb createuser pg_isready vacuumdb reindexdb").operands(&[Text]),
    program("pg_dump pg_dumpall").valued(POSTGRES).options(&[("-f --file", Role::Write)]),
    program("pg_restore").valued(POSTGRES).operands(&[Role::Read]).custom(restore),
    program("mysqldump mongodump mongoexport").valued(MYSQL).joined("-p").options(&[("-r --result-file", Role::Write)]),
    program("mongorestore mongoimport").valued("-h --host -d --db -c --uri").custom(restore),
    program("mysqladmin mariadb-admin").valued(MYSQL).joined("-p").custom(administer),
    program("redis-cli valkey-cli keydb-cli").valued("-h -p -a -n -u -s -r -i --user --pass --pattern").custom(redis),
    program("mongosh mongo")
        .valued("--eval --host --port -u --username -p --password --authenticationDatabase -f --file")
        .custom(mongo),
    program("etcdctl").valued("--endpoints").verbs(&[
        program("del").only_with("--prefix --from-key").custom(|run| drop_data(run, "database", "etcd")),
        program("get put member endpoint"),
    ]),
];

/// The server that the options or a connection URL name.
fn server(run: &Run) -> Option<String> {
    let in_url = run.words.iter().filter(|word| word.text.contains("://") && !word.text.contains(' '));
    let in_url =
        in_url.filter_map(|url| crate::shell::mention::url_effect(Action::Fetch, &url.text).target.host).next();
    let option = run.args.value(if run.name == "sqlcmd" { "-S" } else { "-h --host" });
    option.map(|host| host.text.to_ascii_lowercase()).or(in_url).filter(|host| is_known(host) && !host.starts_with('/'))
}

fn deletion(run: &Run, kind: &str, name: &str) -> Effect {
    let mut effect =
        named(Action::Delete, TargetKind::Resource, if name.is_empty() { run.name } else { name }).with("type", kind);
    effect.target.host = server(run);
    effect
}

fn drop_data(run: &mut Run, kind: &str, name: &str) {
    run.add(deletion(run, kind, name));
}

/// The statements of the `inline` options, of the `files` options and of standard input.
fn statements(run: &mut Run, inline: &str, files: &str) -> Value {
    let mut texts = run.args.values(inline);
    run.args.values(files).iter().for_each(|file| texts.push(run.read(file, false)));
    texts.extend(run.shell.stdin.clone());
    let text = run.shell.load(&Value::join(&texts, ";\n"));
    if texts.is_empty() && !run.has("-l --list -V") {
        run.opaque("interactive", "it starts a database client whose statements come later", &[]);
    } else if is_blank(&text.text.replace(';', "")) && !is_known(&text.text) {
        run.opaque("dynamic", "its statements are only known when it runs", &[]);
    }
    if let Some(host) = server(run) {
        // The other words are the login.
        run.input = text.flow.clone();
        run.send(on_host(if run.input.is_empty() { Action::Fetch } else { Action::Send }, &host), "");
    }
    text
}

fn client(run: &mut Run, inline: &str, files: &str) {
    let text = statements(run, inline, files);
    run_sql(run, &text.text);
}

pub fn run_sql(run: &mut Run, sql: &str) {
    destroyed(sql).iter().for_each(|(kind, name)| drop_data(run, kind, name));
}

fn embedded(run: &mut Run) {
    let Some(file) = run.args.operands.first().cloned().filter(|file| file.text != ":memory:") else {
        return;
    };
    let texts: Vec<_> =
        run.args.values("-cmd -c -s").into_iter().chain(run.args.rest(1)).chain(run.shell.stdin.clone()).collect();
    let text = run.shell.load(&Value::join(&texts, ";\n")).text;
    run.read(&file, false);
    let changes = |words: &Vec<String>| {
        words.iter().any(|word| {
            among(
                &word.to_ascii_lowercase(),
                "insert update delete drop create alter replace vacuum .import .read .restore",
            )
        })
    };
    if run.has("-readonly") || (is_known(&text) && !split(&text).iter().any(changes)) {
        return;
    }
    let place = run.shell.place(&file.text, Last::Followed);
    run.write(&file, Write::Edit);
    for (place, (kind, name)) in
        place.iter().flat_map(|place| destroyed(&text).into_iter().map(move |found| (place, found)))
    {
        run.add(deletion(run, &kind, &name).with("file", &place.target.resolved));
    }
}

/// The words of each statement, without comments and with each string as one `'`.
fn split(sql: &str) -> Vec<Vec<String>> {
    let (mut statements, mut words, mut rest) = (Vec::new(), Vec::new(), sql);
    let after = |text: &'_ str, start: usize, end: &str| {
        text.get(start..).and_then(|inside| inside.find(end)).map_or(text.len(), |at| start + at + end.len())
    };
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '-' if rest.starts_with("--") => after(rest, 2, "\n"),
            '/' if rest.starts_with("/*") => after(rest, 2, "*/"),
            '\\' => after(rest, 1, "\n"),
            '\'' => after(rest, 1, "'"),
            _ if first.is_whitespace() || ";,()=".contains(first) => first.len_utf8(),
            _ => rest
                .char_indices()
                .skip(1)
                .find(|(_, c)| c.is_whitespace() || ";,()='/".contains(*c))
                .map_or(rest.len(), |(at, _)| at),
        };
        let (token, tail) = rest.split_at(length);
        rest = tail;
        match first {
            ';' if !words.is_empty() => statements.push(std::mem::take(&mut words)),
            '\'' if words.len() < STATEMENT_WORDS => words.push("'".to_owned()),
            // However long a statement is, its condition counts.
            _ if words.len() >= STATEMENT_WORDS && !token.eq_ignore_ascii_case("where") => {}
            _ if first.is_alphanumeric() || "._\"`[\0".contains(first) => {
                words.push(token.replace(['"', '`', '[', ']'], ""))
            }
            _ => {}
        }
    }
    statements.push(words);
    statements
}

/// How many words of a statement are kept.
const STATEMENT_WORDS: usize = 32;

/// The type and the name of each thing whose data the statements remove wholesale.
fn destroyed(sql: &str) -> Vec<(String, String)> {
    let mut temporary = std::collections::BTreeSet::new();
    let found = |words: Vec<String>| {
        let lower: Vec<_> = words.iter().map(|word| word.to_ascii_lowercase()).collect();
        let lower: Vec<_> = lower.iter().map(String::as_str).collect();
        let start = lower.iter().take_while(|word| among(word, "do begin")).count();
        let name = |from: usize| {
            words
                .iter()
                .skip(start + from)
                .find(|word| !among(&word.to_ascii_lowercase(), "table if not exists only by"))
                .cloned()
        };
        let condition = lower.iter().position(|word| *word == "where").and_then(|at| lower.get(at + 1..));
        let lost = match lower.get(start..)? {
            ["create", "temp" | "temporary", "table", ..] => {
                temporary.extend(name(3));
                None
            }
            ["drop", kind @ ("database" | "schema" | "table" | "keyspace" | "tablespace" | "owned"), ..] => {
                Some(((*kind).to_owned(), name(2)?))
            }
            ["truncate", ..] => Some(("table".into(), name(1)?)),
            ["delete", "from", ..] if matches!(condition, None | Some(["true" | "1"] | ["1", "1"])) => {
                Some(("table".into(), name(2)?))
            }
            ["alter", "table", rest @ ..] if rest.windows(2).any(|pair| pair == ["drop", "column"]) => {
                Some(("column".into(), name(2)?))
            }
            _ => None,
        };
        lost.filter(|(_, name)| !temporary.contains(name))
    };
    split(sql).into_iter().filter_map(found).take(crate::shell::limits::EFFECTS + 1).collect()
}

fn restore(run: &mut Run) {
    if run.has("--clean --drop") || (run.name == "pg_restore" && run.has("-c")) {
        drop_data(run, "database", &run.args.value("-d --dbname --db").unwrap_or_default().text);
    }
}

fn administer(run: &mut Run) {
    if run.args.word(0).eq_ignore_ascii_case("drop") {
        drop_data(run, "database", run.args.word(1).to_owned().as_str());
    }
}

fn redis(run: &mut Run) {
    let commands = if run.args.operands.is_empty() && !run.has("--scan") {
        statements(run, "", "")
    } else {
        Value::join(&run.args.operands, " ")
    };
    let flushes = |line: &str| {
        line.split_whitespace().next().is_some_and(|verb| among(&verb.to_ascii_lowercase(), "flushall flushdb"))
    };
    if commands.text.lines().any(flushes) {
        drop_data(run, "database", "redis");
    }
}

fn mongo(run: &mut Run) {
    let code: String = statements(run, "--eval", "-f --file").text.split_whitespace().collect();
    for call in [".dropDatabase(", ".drop()", ".deleteMany({})", ".deleteMany()", ".remove({})"] {
        if let Some((before, _)) = code.split_once(call) {
            let name = before.rsplit([';', '{']).next().unwrap_or_default();
            drop_data(run, if call.contains("Database") { "database" } else { "table" }, name);
        }
    }
}
