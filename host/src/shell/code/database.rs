//! SQL that code runs, and the calls of the common ORMs that empty a table or drop a schema.

use std::rc::Rc;

use super::evaluate::Evaluator;
use super::object::{Given, Kind, Object};
use crate::model::Action;
use crate::shell::programs::{destroy_in_application, run_sql, run_sql_at};
use crate::shell::resource::{Connection, Operation};
use crate::shell::value::{Value, among, is_blank};

const SCHEMES: &str = "postgres postgresql mysql mariadb mssql sqlserver sqlite mongodb redis rediss cockroachdb";
/// Modules whose `connect` or constructor takes the file of a database.
const EMBEDDED: &str = "sqlite3 aiosqlite duckdb better-sqlite3 sqlite bun:sqlite";
/// The same for a server, with the scheme of its URLs.
const DRIVERS: &[(&str, &str)] = &[
    ("psycopg psycopg2 asyncpg pg postgres", "postgres"),
    ("pymysql MySQLdb mysql mysql2 mysql2/promise", "mysql"),
    ("pymongo", "mongodb"),
    ("redis ioredis", "redis"),
];
const RUNS_SQL: &str = "execute executescript executemany exec_driver_sql execute_sql query exec run raw prepare unsafe sql \
    $executeRaw $executeRawUnsafe $queryRaw $queryRawUnsafe";
const CHANGING_SQL: &str = "drop truncate delete update alter insert replace create with begin set do merge";
/// Steps between a model and its `delete` that keep every row.
const ALL_ROWS: &str = "objects query all() unscoped() withDeleted() getRepository(…) manager __table__ collection";

enum Loss {
    Schema,
    Table(String),
    Rows(String),
    Overwritten(String),
}

fn is_database_url(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| among(scheme.split('+').next().unwrap_or_default(), SCHEMES))
}

/// The database that a call of `name` connects to, if its arguments tell.
pub fn connected_by(name: &str, given: &Given) -> Option<Rc<Value>> {
    let (module, last) = (name.split('.').next()?, name.rsplit('.').next()?);
    if module == "boto3" {
        return given.keyword("endpoint_url").map(|url| Rc::new(url.value.clone()));
    }
    let first = given.keyword("connectionString dsn url uri connection storage datasourceUrl").or(given.object(0));
    let first = first.filter(|first| matches!(first.kind, Kind::Data | Kind::Path)).map(|first| &first.value);
    let opens = last == module
        || among(
            last,
            "connect Database DatabaseSync Pool Client createPool createConnection create_pool MongoClient Redis",
        );
    if opens && among(module, EMBEDDED) {
        let file = first.map_or(":memory:", |file| &file.text);
        return Some(Rc::new(Value::new(format!("sqlite:///{file}"))));
    }
    let driver = DRIVERS.iter().find(|(modules, _)| opens && among(module, modules));
    let takes_url = driver.is_some() || among(last, "create_engine create_async_engine Sequelize from_url neon");
    if let Some(url) = first
        .filter(|url| is_database_url(&url.text) || (takes_url && (url.known().is_none() || url.text.contains('='))))
    {
        return Some(Rc::new(url.clone()));
    }
    let part = |names| given.keyword(names).map(|part| part.value.text.as_str());
    let (host, database) = (part("host"), part("dbname database db"));
    let url = format!("{}://{}/{}", driver?.1, host.unwrap_or("localhost"), database.unwrap_or_default());
    (host.is_some() || database.is_some()).then(|| Rc::new(Value::new(url)))
}

/// The model or table that a chain such as `shop.Order.objects.all()` leads to, if it leaves out no row.
fn whole_table(chain: &str) -> Option<&str> {
    let last = chain.rsplit('.').find(|step| !among(step, ALL_ROWS))?;
    let Some((builder, table)) = last.rsplit_once('(') else {
        return Some(last);
    };
    // `session.query(User)`, and `db('users')` where `db` is what `knex(…)` gave.
    let takes_table = among(builder, "query table from collection deleteFrom delete knex db") || builder.ends_with(')');
    table.strip_suffix(')').filter(|table| takes_table && !table.is_empty() && *table != "…")
}

impl Evaluator<'_, '_, '_> {
    pub fn note_database(&mut self, assigned: &Object) {
        if is_database_url(&assigned.value.text) {
            self.configured_database = Some(Rc::new(assigned.value.clone()));
        }
    }

    /// None for the application's own, which is also what a URL that is wholly unknown most likely names.
    fn database_of(&mut self, object: &Object, given: &Given) -> Option<Rc<Value>> {
        let database = object.address.clone().or_else(|| given.address()).or_else(|| self.configured_database.clone());
        database.filter(|url| !is_blank(&self.run.resolve(&url.text)))
    }

    /// Records what a method does to a database. `next` is the method that is called on its result.
    pub fn use_database(&mut self, object: &Object, method: &str, given: &Given, next: &str) {
        let sql = given.at(0).text;
        let starts_with =
            |verbs| sql.split_whitespace().next().is_some_and(|verb| among(&verb.to_ascii_lowercase(), verbs));
        if among(method, RUNS_SQL)
            && (starts_with(CHANGING_SQL) || (sql.contains(';') && starts_with("select pragma --")))
        {
            return match self.database_of(object, given) {
                Some(database) => run_sql_at(self.run, &sql, &database),
                None => run_sql(self.run, &sql),
            };
        }
        if let Some(loss) = self
            .loss(object, method, given)
            .filter(|_| !next.starts_with("where") && !among(next, "filter eq in match"))
        {
            let database = self.database_of(object, given);
            self.lose(&loss, database.as_deref());
        }
    }

    fn loss(&self, object: &Object, method: &str, given: &Given) -> Option<Loss> {
        let Kind::Name(chain) = &object.kind else {
            return None;
        };
        let table = || whole_table(chain).map(str::to_owned);
        let is_empty = |filter: &Object| filter.items().is_some_and(<[_]>::is_empty);
        let is_model = chain.split('.').any(|step| among(step, "objects query")) || chain.ends_with(')');
        let first = || given.object(0).map(Object::label);
        let javascript = self.language.is_javascript();
        Some(match method {
            "drop_all" | "drop_tables" | "drop_database" | "dropDatabase" | "dropAllTables" | "dropSchema"
            | "flushall" | "flushdb" | "flushAll" | "flushDb" => Loss::Schema,
            "sync" if given.is_on("force") => Loss::Schema,
            "synchronize" if given.object(0).is_some_and(|drops| drops.truth() == Some(true)) => Loss::Schema,
            "call_command" if among(&first()?, "flush reset_db") => Loss::Schema,
            "dropTable" | "dropTableIfExists" | "drop_table" | "drop_collection" | "dropCollection" => {
                Loss::Table(first().or_else(table)?)
            }
            "drop"
                if chain.ends_with("__table__") || (given.0.is_empty() && (javascript || object.address.is_some())) =>
            {
                Loss::Table(table()?)
            }
            "truncate" if javascript && given.object(0).is_none_or(|options| options.items().is_some()) => {
                Loss::Rows(table()?)
            }
            "deleteMany" | "delete_many"
                if given.object(0).is_none_or(|filter| is_empty(filter.keyed("where").unwrap_or(filter))) =>
            {
                Loss::Rows(table()?)
            }
            "destroy" if given.is_on("truncate") || given.keyword("where").is_some_and(is_empty) => {
                Loss::Rows(table()?)
            }
            "delete" | "del" if is_model && given.object(0).is_none() => Loss::Rows(table()?),
            "update" if is_model && !javascript && !given.0.is_empty() => Loss::Overwritten(table()?),
            "updateMany"
                if given.0.len() == 1 && given.keyword("data").is_some() && given.keyword("where").is_none() =>
            {
                Loss::Overwritten(table()?)
            }
            // Drizzle and Kysely
            "delete"
                if javascript
                    && among(chain.rsplit('.').next()?, "db tx drizzle(…)")
                    && matches!(given.object(0)?.kind, Kind::Name(_)) =>
            {
                Loss::Rows(first()?)
            }
            "deleteFrom" => Loss::Rows(first()?),
            // SQLAlchemy's `execute(delete(User))`
            "execute" => match &given.object(0)?.kind {
                Kind::Name(statement) if statement.contains("sqlalchemy.delete(") => {
                    Loss::Rows(whole_table(statement)?.into())
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn lose(&mut self, loss: &Loss, database: Option<&Value>) {
        let quoted = |name: &str| format!("\"{}\"", name.replace('"', ""));
        let sql = match (loss, database) {
            (Loss::Schema, None) => {
                let name = self.run.application_database().1.database.unwrap_or_else(|| "schema".into());
                return destroy_in_application(self.run, "database", &name);
            }
            (Loss::Schema, Some(url)) if !url.text.starts_with("sqlite") => {
                let connection = Connection::parse(&self.run.resolve(&url.text));
                let location = self.run.connect(&connection);
                return self.run.affect(
                    Action::Delete,
                    &location,
                    "database",
                    connection.database.as_deref().unwrap_or("schema"),
                );
            }
            (Loss::Rows(table), None) => return destroy_in_application(self.run, "table", table),
            (Loss::Overwritten(table), None) => {
                let (location, _) = self.run.application_database();
                return self.run.operate(Operation::Overwrite, &location, "table", table, &[]);
            }
            (Loss::Schema, _) => "DROP SCHEMA main".into(),
            (Loss::Table(table), _) => format!("DROP TABLE {}", quoted(table)),
            (Loss::Rows(table), _) => format!("DELETE FROM {}", quoted(table)),
            (Loss::Overwritten(table), _) => format!("UPDATE {} SET x = 0", quoted(table)),
        };
        match database {
            Some(database) => run_sql_at(self.run, &sql, database),
            None => run_sql(self.run, &sql),
        }
    }
}
