//! The clients of databases and queues.

use crate::model::{Action, attribute};
use crate::shell::resource::{Connection, Location, Operation, ini_value};
use crate::shell::sql::{self, Dialect};
use crate::shell::state::files::{Write, on_host};
use crate::shell::state::place::Last;
use crate::shell::table::Act::Destroy;
use crate::shell::table::Role::{self, Text};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{UNKNOWN, Value, among, base_name, is_blank, is_known};

const POSTGRES: &str = "-h --host -p --port -U --username -d --dbname --maintenance-db";
const MYSQL: &str = "-h --host -P --port -u --user -D --database -S --socket -e --execute --defaults-file \
    --defaults-extra-file --login-path --protocol --init-command";
const MONGO: &str =
    "-h --host --port -d --db -c --collection --uri -u --username -p --password --authenticationDatabase";
/// Programs that print a dump, or unpack one.
const DUMP_SOURCES: &str = "pg_dump pg_dumpall pg_restore mysqldump mariadb-dump gunzip gzip zcat gzcat pigz bunzip2 bzcat \
    unxz xz xzcat zstd zstdcat unzip";
/// Levels of files of statements that include one another.
const INCLUDES: usize = 3;

/// A client, which prints help wherever `--help` stands.
const fn client(names: &'static str) -> Program {
    program(names).help("--help")
}

pub const PROGRAMS: &[Program] = &[
    client("psql pgcli")
        .valued(
            "-h --host -p --port -U --username -d --dbname -v --set --variable -P --pset -F --field-separator -R \
             --record-separator -T --table-attr -c --command -f --file",
        )
        .options(&[("-o --output -L --log-file", Role::Write)])
        .custom(|run| run_client(run, "-c --command", "-f --file")),
    client("mysql mariadb mycli").valued(MYSQL).joined("-p").custom(|run| run_client(run, "-e --execute --init-command", "")),
    client("sqlcmd").valued("-S -U -P -d -Q -q -i").custom(|run| run_client(run, "-Q -q", "-i")),
    client("clickhouse-client clickhouse cqlsh snowsql trino cockroach usql")
        .valued("-h --host --port -u --user --password -d --database --url --server -q --query -e --execute -c --command -f --file")
        .custom(|run| run_client(run, "-q --query -e --execute -c --command", "-f --file")),
    client("cypher-shell").valued("-a --address -u --username -p --password -d --database -f --file").custom(|run| {
        let location = run.option("-a --address").map_or_else(|| run.here(), |url| Location::of_connection(&url));
        let file = run.args.value("-f --file").map(|file| run.read(&file, false));
        let text = Value::join(run.args.operands.iter().chain(&file).chain(&run.shell.stdin), ";\n");
        let text = run.shell.load(&text);
        run_sql_in(run, &text.text, Dialect::Unknown, &location);
    }),
    client("sqlite3 sqlite duckdb").single_dash().valued("-cmd -c -s -separator -nullvalue -newline -init").custom(embedded),
    client("dropdb dropuser").valued(POSTGRES).custom(|run| affect_database(run, Action::Delete, 0)),
    client("pg_dropcluster").act(Destroy("volume")),
    client("createdb")
        .valued("-h --host -p --port -U --username --maintenance-db -O --owner -T --template -E --encoding -D --tablespace -l --locale \
             --lc-collate --lc-ctype --icu-locale --icu-rules --locale-provider -S --strategy")
        .custom(|run| affect_database(run, Action::Create, 0)),
    client("createuser pg_isready vacuumdb reindexdb").operands(&[Text]),
    client("pg_dump pg_dumpall").valued(POSTGRES).options(&[("-f --file", Role::Write)]),
    client("pg_restore")
        .valued("-h --host -p --port -U --username -d --dbname -F --format -n --schema -j --jobs -t --table -L --role")
        .options(&[("-f --file", Role::Write)])
        .operands(&[Role::Read])
        .dry("-l --list")
        .custom(restore),
    client("mysqldump").valued("-h --host -P --port -u --user -S --socket").joined("-p").options(&[("-r --result-file", Role::Write)]),
    client("mongodump mongoexport").valued(MONGO).options(&[("-o --out --archive", Role::Write)]),
    client("mongorestore mongoimport").valued(MONGO).dry("--dryRun").custom(restore),
    client("mysqladmin mariadb-admin").valued(MYSQL).joined("-p").custom(administer),
    client("redis-cli valkey-cli keydb-cli")
        .valued("-h -p -a -n -u -s -r -i -t -d -D --user --pass --pattern --cacert --cert --key --sni")
        .switches("-c -e -x -2 -3 --tls --insecure --raw --csv --json --scan --pipe --bigkeys --stat --latency")
        .custom(redis),
    client("mongosh mongo")
        .valued("--eval --host --port -u --username -p --password --authenticationDatabase -f --file")
        .custom(mongo),
    program("etcdctl").valued("--endpoints").options_after_subcommand().help("-h").verbs(&[
        program("del").only_with("--prefix --from-key").custom(|run| {
            let location = at_address(run, "--endpoints", "ETCDCTL_ENDPOINTS");
            run.affect(Action::Delete, &location, "database", "etcd");
        }),
        program("get put endpoint version"),
    ]),
    client("kafka-topics kafka-topics.sh").valued("--bootstrap-server --zookeeper --topic --command-config").custom(topics),
    program("dvc").help("-h").verbs(&[
        program("gc").valued("-r --remote").dry("--dry").custom(|run| {
            let location = if run.has("-c --cloud") { Location::elsewhere() } else { run.here() };
            let location = location.within(&run.option("-r --remote").unwrap_or_default());
            run.affect(Action::Delete, &location, "bucket", "");
        }),
        program("status diff dag list ls version doctor metrics params"),
    ]),
];

/// Where the client would connect: by its options and operands, then its variables, then its files.
fn connection(run: &mut Run) -> Connection {
    let is_postgres = run.name.starts_with("pg") || among(run.name, "psql dropdb dropuser createdb");
    let is_mysql = run.name.starts_with("my") || run.name.starts_with("mariadb");
    let is_redis = run.name.ends_with("-cli");
    let (host, port, database, url) = match () {
        () if is_redis => ("-h", "-p", "-n", "-u"),
        () if is_mysql => ("-h --host", "-P --port", "-D --database", ""),
        () if is_postgres => ("-h --host", "-p --port", "-d --dbname --maintenance-db", ""),
        () => ("-h --host -S --server", "--port", "-d --db --database", "--url --uri"),
    };
    let mut given = Connection { port: run.option(port), ..Connection::default() };
    match run.option(host) {
        Some(url) if url.contains("://") => given = Connection::parse(&url),
        Some(address) => given.set_address(&address),
        None => {}
    }
    let takes_database = among(run.name, "psql pgcli mysql mariadb mycli mongosh mongo usql");
    let is_url = |word: &&Value| word.text.contains("://");
    let operand = run.args.operands.iter().find(is_url).or(run.args.operands.first().filter(|_| takes_database));
    let operand = operand.map(|word| word.text.clone()).map(|text| run.resolve(&text));
    let mut named = Connection::default();
    for text in [run.option(url), run.option(database), operand].into_iter().flatten() {
        let is_address = run.name.starts_with("mongo") && text.contains(['/', ':']) && !text.contains("://");
        named = named.or(Connection::parse(&if is_address { format!("mongodb://{text}") } else { text }));
    }
    // Beside a host, a word that is not known is the name of a database.
    if given.host.is_some() && named.scheme.is_empty() && named.host.as_ref().is_some_and(|host| !is_known(host)) {
        named.database = named.host.take();
    }
    if run.name == "cqlsh" {
        given.host = given.host.or_else(|| run.args.operands.first().map(|word| word.text.clone()));
    }
    let usual = match () {
        () if is_postgres => Connection {
            host: run.variable("PGHOST PGHOSTADDR PGSERVICE"),
            port: run.variable("PGPORT"),
            database: run.variable("PGDATABASE"),
            ..Connection::default()
        },
        () if is_mysql => Connection { host: mysql_host(run), ..Connection::default() },
        () => Connection::default(),
    };
    named.or(given).or(usual)
}

fn mysql_host(run: &mut Run) -> Option<String> {
    let given = run.option("--defaults-file --defaults-extra-file");
    let text = run.settings_file(given.as_deref().unwrap_or("~/.my.cnf"));
    let in_file =
        text.as_ref().and_then(|text| ["mysql", "client"].into_iter().find_map(|group| ini_value(text, group, "host")));
    // A login path is encrypted, and a file that cannot be read may name any host.
    run.option("--login-path").or(in_file).or(given.filter(|_| text.is_none())).or_else(|| run.variable("MYSQL_HOST"))
}

fn location(run: &mut Run) -> Location {
    let connection = connection(run);
    run.connect(&connection)
}

fn at_address(run: &mut Run, options: &str, variables: &str) -> Location {
    let address = run.setting(options, variables).unwrap_or_default();
    let mut connection = Connection::default();
    connection.set_address(&address.replace("https://", "").replace("http://", ""));
    run.connect(&connection)
}

/// Makes or drops the database that the operand at `position` names.
fn affect_database(run: &mut Run, action: Action, position: usize) {
    let (server, name) = (location(run).server(), run.args.word(position).to_owned());
    let name = run.resolve(&name);
    run.affect(action, &server, "database", if name.is_empty() { run.name } else { &name });
}

/// The statements of the `inline` options, of the `files` options and of standard input.
fn statements(run: &mut Run, inline: &str, files: &str, connection: &Connection) -> Value {
    let given = run.args.options.iter().filter(|flag| flag.is(inline) || flag.is(files));
    let given: Vec<_> = given.filter_map(|flag| Some((flag.is(files), flag.value.clone()?))).collect();
    let mut texts: Vec<_> =
        given.into_iter().map(|(is_file, value)| if is_file { run.read(&value, false) } else { value }).collect();
    texts.extend(run.shell.stdin.clone());
    let text = run.shell.load(&Value::join(&texts, "\n;\n"));
    if texts.is_empty() && !run.has("-l --list -V") {
        run.opaque("interactive", "it starts a database client whose statements come later", &[]);
    } else if is_blank(&text.text.replace(';', "")) && !is_known(&text.text) {
        run.opaque("dynamic", "its statements are only known when it runs", &[]);
        return connect(run, connection, text.with(""));
    }
    connect(run, connection, text)
}

fn connect(run: &mut Run, connection: &Connection, statements: Value) -> Value {
    if let Some(host) = connection.host.as_ref().filter(|host| is_known(host) && !host.starts_with('/')) {
        // The other words are the login.
        run.input = statements.flow.clone();
        run.send(on_host(if run.input.is_empty() { Action::Fetch } else { Action::Send }, host), "");
    }
    statements
}

fn run_client(run: &mut Run, inline: &str, files: &str) {
    let connection = connection(run);
    let text = statements(run, inline, files, &connection);
    let location = run.connect(&connection);
    if is_fed_a_dump(run) {
        run.operate(Operation::Apply, &location, "database", "", &[]);
    }
    run_script(run, &text.text, Dialect::named(run.name), &location, INCLUDES);
}

fn is_fed_a_dump(run: &Run) -> bool {
    let source = run.listed_by().and_then(|(argv, _)| argv.first());
    run.stdin().text == UNKNOWN && source.is_some_and(|program| among(base_name(program), DUMP_SOURCES))
}

/// Runs statements as a client does, which follows `\i FILE` and `\! COMMAND`. True if they may write.
fn run_script(run: &mut Run, text: &str, dialect: Dialect, location: &Location, includes: usize) -> bool {
    if !run.shell.recorder.spend(text.len()) {
        return true;
    }
    let script = sql::read(text, dialect);
    script.effects(location, run.shell.environment).into_iter().for_each(|effect| run.add(effect));
    for file in &script.included {
        let content = run.read(&Value::new(file), false);
        match includes.checked_sub(1) {
            Some(includes) => {
                let content = run.shell.load(&content);
                run_script(run, &content.text, dialect, location, includes);
            }
            None => run.opaque("code", "its files of SQL include one another too deeply", &[]),
        }
    }
    script.commands.iter().for_each(|command| _ = run.start_script(&Value::new(command)));
    script.writes
}

/// Records what statements do to the database at `location`. True if they may write.
pub fn run_sql_in(run: &mut Run, text: &str, dialect: Dialect, location: &Location) -> bool {
    run_script(run, text, dialect, location, 0)
}

/// Records what statements do to the application's database.
pub fn run_sql(run: &mut Run, text: &str) {
    let (location, connection) = run.application_database();
    run_sql_in(run, text, Dialect::named(&connection.scheme), &location);
}

/// Records what statements do to the database that a URL, a string of settings or the path of an SQLite file names.
pub fn run_sql_at(run: &mut Run, text: &str, connection: &Value) {
    let named = run.resolve(&connection.text);
    match named.strip_prefix("sqlite:///").or(named.strip_prefix("file:")) {
        None if named.contains("://") || named.contains('=') || is_blank(&named) => {
            let connection = Connection::parse(&named);
            let location = run.connect(&connection);
            run_sql_in(run, text, Dialect::named(&connection.scheme), &location);
        }
        file => run_in_file(run, text, &connection.with(file.unwrap_or(&named)), INCLUDES),
    }
}

/// Records that code empties a table or resets the schema of the application's database.
pub fn destroy_in_application(run: &mut Run, kind: &str, name: &str) {
    match run.application_database() {
        (location, _) if kind == "table" => run.operate(Operation::Empty, &location, kind, name, &[]),
        (location, _) => run.affect(Action::Delete, &location, kind, name),
    }
}

fn embedded(run: &mut Run) {
    let file = run.args.operands.first().cloned().unwrap_or_else(|| Value::new(":memory:"));
    let texts: Vec<_> =
        run.args.values("-cmd -c -s").into_iter().chain(run.args.rest(1)).chain(run.shell.stdin.clone()).collect();
    let text = run.shell.load(&Value::join(&texts, "\n;\n")).text;
    if file.text != ":memory:" {
        run.read(&file, false);
    }
    run_in_file(run, &text, &if run.has("-readonly") { file.with(":memory:") } else { file }, INCLUDES);
}

fn run_in_file(run: &mut Run, text: &str, file: &Value, includes: usize) {
    let script = sql::read(text, Dialect::Sqlite);
    if file.text == ":memory:" || !script.writes {
        return script.commands.iter().for_each(|command| _ = run.start_script(&Value::new(command)));
    }
    let place = run.shell.place(&file.text, Last::Followed);
    run.write(file, Write::Edit);
    let path = run.in_project(&file.text);
    let location = run.here().within(path.strip_suffix(base_name(&path)).unwrap_or_default().trim_end_matches('/'));
    let first = run.shell.recorder.effects.len();
    run_script(run, text, Dialect::Sqlite, &location.database(base_name(&path)), includes);
    let resources =
        run.shell.recorder.effects.iter_mut().skip(first).filter(|effect| effect.attribute(attribute::CLASS).is_some());
    for effect in resources {
        effect.attributes.extend(place.iter().map(|place| (attribute::FILE.into(), place.target.resolved.clone())));
    }
}

fn restore(run: &mut Run) {
    // With no database, `pg_restore` prints the statements.
    if run.name == "pg_restore" && !run.has("-d --dbname") {
        return;
    }
    let connection = connection(run);
    let location = run.connect(&connection);
    if run.has("--clean --drop") || (run.name == "pg_restore" && run.has("-c")) {
        run.affect(Action::Delete, &location.server(), "database", connection.database.as_deref().unwrap_or(run.name));
    } else {
        run.operate(Operation::Apply, &location, "database", "", &[]);
    }
}

fn administer(run: &mut Run) {
    for position in 0..run.args.operands.len() {
        match run.args.word(position).to_ascii_lowercase().as_str() {
            "drop" => affect_database(run, Action::Delete, position + 1),
            "create" => affect_database(run, Action::Create, position + 1),
            "shutdown" | "password" | "kill" => run.unknown(),
            _ => {}
        }
    }
}

fn redis(run: &mut Run) {
    let connection = connection(run);
    let commands = if run.args.operands.is_empty() && !run.has("--scan --bigkeys --stat --latency") {
        statements(run, "", "", &connection)
    } else {
        Value::join(&run.args.operands, " ")
    };
    let verb = |line: &str| line.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    let lists_all = |(argv, filters): (&[String], Vec<&str>)| {
        let pattern = argv.iter().skip_while(|word| !among(&word.to_ascii_lowercase(), "keys --pattern")).nth(1);
        let lists = pattern.map_or(argv.iter().any(|word| word == "--scan"), |pattern| pattern == "*");
        lists && filters.is_empty()
    };
    let deletes_all = among(&verb(&commands.text), "del unlink")
        && !is_known(&commands.text)
        && run.listed_by().is_some_and(lists_all);
    if deletes_all || commands.text.lines().any(|line| among(&verb(line), "flushall flushdb")) {
        let location = run.connect(&connection);
        run.affect(Action::Delete, &location, "database", "redis");
    } else if commands.text.lines().any(|line| among(&verb(line), "eval evalsha shutdown")) {
        run.unknown();
    }
}

fn mongo(run: &mut Run) {
    let connection = connection(run);
    let code: String = statements(run, "--eval", "-f --file", &connection).text.split_whitespace().collect();
    let calls = [".dropDatabase(", ".drop()", ".deleteMany({})", ".deleteMany()", ".remove({})", ".updateMany({},"];
    for call in calls {
        for (at, _) in code.match_indices(call).take(crate::shell::limits::EFFECTS + 1) {
            let before = code.get(code.floor_char_boundary(at.saturating_sub(256))..at).unwrap_or_default();
            let name = before.rsplit([';', '{', '>']).next().unwrap_or_default();
            let mut location = run.connect(&connection);
            if let Some((_, other)) = code.rsplit_once("getSiblingDB(") {
                location = location.database(other.split(')').next().unwrap_or_default().trim_matches(['"', '\'']));
            }
            match call {
                ".dropDatabase(" => run.affect(Action::Delete, &location, "database", name),
                ".drop()" => run.affect(Action::Delete, &location, "table", name),
                ".updateMany({}," => run.operate(Operation::Overwrite, &location, "table", name, &[]),
                _ => run.operate(Operation::Empty, &location, "table", name, &[]),
            }
        }
    }
}

fn topics(run: &mut Run) {
    let action = match () {
        () if run.has("--delete") => Action::Delete,
        () if run.has("--create") && !run.has("--if-not-exists") => Action::Create,
        () if run.has("--list --describe --create") => return,
        () => return run.unknown(),
    };
    let location = at_address(run, "--bootstrap-server --zookeeper", "");
    run.affect(action, &location, "topic", &run.args.value("--topic").unwrap_or_default().text);
}
