//! Migration tools and frameworks, whose resets empty the application's database.

use super::{destroy_in_application, run_sql, run_sql_at};
use crate::model::Action;
use crate::shell::code::{self, Language};
use crate::shell::resource::{Connection, Location, Operation};
use crate::shell::table::Act::{Destroy, Tasks};
use crate::shell::table::Role::Text;
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among};

/// Tasks of Rails, Ecto, Laravel, Doctrine, TypeORM, Sequelize, Flyway and others.
const RESETS: &str = "db:drop db:drop:all db:reset db:purge db:migrate:reset db:schema:load db:truncate_all \
    db:seed:replant ecto.drop ecto.reset migrate:fresh migrate:reset migrate:refresh db:wipe doctrine:database:drop \
    doctrine:schema:drop schema:drop db:migrate:undo:all flyway:clean flywayClean liquibase:dropAll flush reset_db \
    migration:fresh migration:reset migration:refresh doctrine:fixtures:load";
/// These make the schema match the models, with no migration that anyone has read.
const SCHEMA_PUSHES: &str = "doctrine:schema:update schema:sync";
/// The options that name the database.
const URLS: &str = "--url --database-url --db-url -url -database -u";

const fn resets(names: &'static str) -> Program {
    program(names).valued(URLS).custom(|run| reset(run, ""))
}

const fn pushes_schema(names: &'static str) -> Program {
    program(names).valued(URLS).custom(push_schema)
}

/// A tool whose other subcommands run the project's migrations or work on its files.
const fn tool(names: &'static str, verbs: &'static [Program]) -> Program {
    program(names).help("-h").verbs(verbs).operands(&[Text]).act(Tasks("."))
}

pub const PROGRAMS: &[Program] = &[
    program("rails artisan ace console manage.py django-admin sequelize sequelize-cli typeorm")
        .valued("-e --env --environment --url --execute -c --command")
        .help("-h")
        .dry("--pretend --dump-sql")
        .custom(framework),
    program("prisma").help("-h").verbs(&[
        tool(
            "migrate",
            &[
                resets("reset"),
                pushes_schema("dev").dry("--create-only"),
                program("diff").valued("--shadow-database-url").custom(use_as_shadow),
            ],
        ),
        tool(
            "db",
            &[
                pushes_schema("push"),
                program("seed").custom(seed),
                program("execute").valued("--file --url --schema").custom(execute_file),
            ],
        ),
        program("generate validate format studio version init"),
    ]),
    tool("drizzle-kit", &[pushes_schema("push")]),
    tool("alembic", &[program("downgrade").dry("--sql").custom(downgrade)]).valued("-c --config -n -x"),
    tool("knex", &[resets("migrate:rollback").only_with("--all")]).valued("--env").options_after_subcommand(),
    tool("flyway liquibase", &[resets("clean dropAll drop-all").single_dash()]).single_dash(),
    program("dbmate goose migrate").single_dash().valued("-path -database -source -dir -u -url").help("-h").custom(
        |run| {
            let undoes_all = run.name == "migrate" && run.args.operands.last().is_some_and(|word| word.text == "down");
            if undoes_all || run.args.operands.iter().any(|word| among(&word.text, "drop reset")) {
                reset(run, "");
            } else {
                run.act(Tasks("."));
            }
        },
    ),
    tool("diesel sqlx", &[tool("database db", &[resets("drop reset")])]).valued("--database-url"),
    tool("atlas", &[tool("schema", &[resets("clean")])]),
    program("supabase").help("-h").verbs(&[
        tool("db", &[resets("reset").custom(reset_supabase)]),
        program("projects").verbs(&[program("delete").act(Destroy("project")), program("list")]),
        program("stop").only_with("--no-backup").custom(reset_supabase),
        tool("migration", &[program("list new")]),
        program("start status gen init"),
    ]),
];

/// The database that an option or an operand names, or else the application's.
fn database(run: &mut Run) -> Location {
    let operand = run.args.operands.iter().find(|word| word.text.contains("://")).map(|word| word.text.clone());
    match run.option(URLS).or(operand) {
        Some(url) => run.connect(&Connection::parse(&url)),
        None => run.application_database().0,
    }
}

fn reset(run: &mut Run, name: &str) {
    let location = database(run);
    run.affect(Action::Delete, &location, "database", name);
}

/// Columns and tables that the models lack go. The tools ask first, unless an option says not to.
fn push_schema(run: &mut Run) {
    if run.has("--force --force-reset --accept-data-loss") {
        return reset(run, "");
    }
    run.act(Tasks("."));
    apply_schema(run, "");
}

fn apply_schema(run: &mut Run, name: &str) {
    let location = database(run);
    run.operate(Operation::Apply, &location, "database", name, &[]);
}

/// Runs tasks that `file` defines, of which the well-known ones that reset a database count as that.
pub fn task(run: &mut Run, file: &'static str) {
    run.act(Tasks(file));
    let drops = run.args.word(0) == "database" && run.args.word(1) == "drop";
    let undoes_all = matches!(
        [0, 1, 2].map(|position| run.args.word(position)),
        ["migrate", _, "zero"] | ["database", "update", "0"]
    );
    let resets = |word: &&Value| drops || undoes_all || (among(&word.text, RESETS) && !run.has("--append"));
    if let Some(task) = run.args.rest(0).iter().find(resets) {
        reset(run, &format!("{} {}", run.name, task.text));
    } else if among(run.args.word(0), SCHEMA_PUSHES) {
        apply_schema(run, &format!("{} {}", run.name, run.args.word(0)));
    }
}

/// A framework's own program, which can also run a line of code inside the application.
fn framework(run: &mut Run) {
    task(run, ".");
    if run.name == "artisan" && run.args.word(0) == "test" {
        super::suites::run_php(run);
    }
    let inline = run.args.value("--execute -c --command").or_else(|| run.args.operands.get(1).cloned());
    let Some(code) = inline.or_else(|| run.shell.stdin.clone()) else { return };
    match run.args.word(0) {
        "shell" | "shell_plus" => code::run(run, Language::Python, &code, &[]),
        "dbshell" | "dbconsole" | "db" | "query" | "dbal:run-sql" | "doctrine:query:sql" => {
            let sql = run.shell.load(&code);
            run_sql(run, &sql.text);
        }
        "tinker" | "runner" | "r" | "console" | "c" => read_calls(run, &code),
        _ => {}
    }
}

/// Ruby and PHP are not parsed. Their frameworks' mass deletes and resets are found by name.
fn read_calls(run: &mut Run, code: &Value) {
    for text in code.text.split(['\'', '"']).skip(1).step_by(2).take(crate::shell::limits::TURNS) {
        if among(text, RESETS) {
            reset(run, &format!("{} {text}", run.name));
        } else if ["drop ", "truncate ", "delete from ", "update "]
            .iter()
            .any(|verb| text.to_ascii_lowercase().starts_with(verb))
        {
            run_sql(run, text);
        }
    }
    for statement in code.text.split([';', '\n']).take(crate::shell::limits::EFFECTS) {
        let words: Vec<_> =
            statement.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
        let is_whole = |word: &&&str| !among(word, "all unscoped query each table");
        let Some(at) = words.iter().position(|word| {
            among(word, "delete_all destroy_all truncate delete update_all dropAllTables dropIfExists")
        }) else {
            continue;
        };
        let before = words.get(..at).unwrap_or_default();
        // Only a model's own name, or that of a table, stands before a call that takes every row.
        let subject = before
            .iter()
            .rfind(is_whole)
            .filter(|name| name.starts_with(char::is_uppercase) || before.ends_with(&["table", name]));
        match subject.filter(|_| !before.iter().any(|word| word.starts_with("where") || word.starts_with("find"))) {
            Some(name) if words.get(at) == Some(&"update_all") => {
                let location = database(run);
                run.operate(Operation::Overwrite, &location, "table", name, &[]);
            }
            Some(name) => destroy_in_application(run, "table", name),
            None => {}
        }
    }
}

/// Prisma empties the database that it is given to try migrations in.
fn use_as_shadow(run: &mut Run) {
    run.act(Tasks("."));
    let given = run.args.value("--shadow-database-url").map(|url| run.resolve(&url.text));
    if let Some(url) = given.filter(|url| !url.to_ascii_lowercase().contains("shadow")) {
        let location = run.connect(&Connection::parse(&url));
        run.affect(Action::Delete, &location, "database", "");
    }
}

/// Prisma runs the line that its config or `package.json` gives as `seed`.
fn seed(run: &mut Run) {
    run.act(Tasks("."));
    let after_key = |text: String| {
        let quoted = text.split_once("seed:")?.1.trim_start();
        let quote = quoted.chars().next().filter(|quote| "'\"`".contains(*quote))?;
        quoted.split(quote).nth(1).map(str::to_owned)
    };
    let line = run.settings_file("prisma.config.ts").and_then(after_key).or_else(|| {
        let manifest: serde_json::Value = serde_json::from_str(&run.settings_file("package.json")?).ok()?;
        manifest.pointer("/prisma/seed")?.as_str().map(str::to_owned)
    });
    line.into_iter().for_each(|line| _ = run.start_script(&Value::new(line.replace('\0', ""))));
}

fn execute_file(run: &mut Run) {
    let content = run.read(&run.args.value("--file").unwrap_or_else(|| Value::new("-")), false);
    let sql = run.shell.load(&content);
    match run.args.value("--url") {
        Some(url) => run_sql_at(run, &sql.text, &url),
        None => run_sql(run, &sql.text),
    }
}

/// Its own local database, unless it is sent to the hosted one.
fn reset_supabase(run: &mut Run) {
    let location = match () {
        () if run.has("--db-url") => database(run),
        () if run.has("--linked") => {
            let project = run.settings_file("supabase/.temp/project-ref");
            Location::elsewhere().within(project.as_deref().map_or("linked project", str::trim))
        }
        () => run.here(),
    };
    run.affect(Action::Delete, &location, "database", "");
}

fn downgrade(run: &mut Run) {
    if run.args.word(0) == "base" { reset(run, "") } else { run.act(Tasks(".")) }
}
