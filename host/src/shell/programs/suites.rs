//! Test suites whose set-up empties the database that they are pointed at.
//!
//! Tests are not read as programs. Their set-up is only searched for the calls that reset a schema.

use crate::model::Action;
use crate::shell::table::Run;

/// Where the runners of a language find the set-up that their tests share, and their settings.
pub struct Suite {
    set_up: &'static str,
    settings: &'static str,
}

pub const PYTHON: Suite = Suite {
    set_up: "conftest.py tests/conftest.py test/conftest.py",
    settings: "pytest.ini tox.ini setup.cfg pyproject.toml",
};
pub const JAVASCRIPT: Suite = Suite {
    set_up: "jest.setup.js jest.setup.ts vitest.setup.js vitest.setup.ts tests/setup.js tests/setup.ts test/setup.js test/setup.ts",
    settings: "jest.config.js jest.config.ts vitest.config.js vitest.config.ts",
};
const PHP: Suite = Suite { set_up: "tests/TestCase.php tests/Pest.php", settings: "phpunit.xml phpunit.xml.dist" };

const RESETS: &[&str] = &[
    "drop_all",
    "dropDatabase(",
    ".deleteMany()",
    ".deleteMany({})",
    "TRUNCATE ",
    "DROP SCHEMA ",
    "RefreshDatabase",
    "DatabaseMigrations",
    "DatabaseTruncation",
];
/// With one of these in lower case, the tests have a database of their own.
const OWN_DATABASE: &[&str] = &[
    "sqlite",
    "memory",
    "container",
    "localhost",
    "127.0.0.1",
    "test_d",
    "testdb",
    "testdatabase",
    "_test'",
    "_test\"",
];
/// In a runner's settings, any of these variables is taken to be set for the tests.
const DATABASE_VARIABLES: &[&str] = &["DATABASE_URL", "DB_URL", "DB_DATABASE", "DB_CONNECTION", "DB_HOST"];
const ENV_FILES: &str = ".env.test .env.testing .env.test.local";
/// So many are looked at of the files that the line names, and of Laravel's, which ask for a reset one by one.
const TEST_FILES: usize = 16;

/// A set-up may choose its database in ways that are not seen here, so only production is worth a stop.
pub fn run_on_production(run: &mut Run, suite: &Suite) {
    let files = suite.set_up.split(' ').map(str::to_owned).collect();
    if resets_application_database(run, suite, files) {
        let (location, connection) = run.application_database();
        if location.is_production(run.shell.environment) {
            run.affect(Action::Delete, &location, "database", &connection.database.unwrap_or_default());
        }
    }
}

/// Laravel takes the database in `.env` unless its settings name another, so the developer's own data counts too.
pub fn run_php(run: &mut Run) {
    if run.settings_file("artisan").is_none() {
        return;
    }
    let folder = run.shell.logical("tests/Feature");
    let features = run.shell.list_folder(&folder).unwrap_or_default().into_keys().take(TEST_FILES);
    let files = PHP.set_up.split(' ').map(str::to_owned).chain(features.map(|name| format!("tests/Feature/{name}")));
    if resets_application_database(run, &PHP, files.collect()) {
        let (location, connection) = run.application_database();
        connection.database.iter().for_each(|name| run.affect(Action::Delete, &location, "database", name));
    }
}

fn resets_application_database(run: &mut Run, suite: &Suite, mut files: Vec<String>) -> bool {
    let named = run.args.operands.iter().filter_map(|word| word.known()?.split("::").next());
    files.extend(named.take(TEST_FILES).map(str::to_owned));
    let set_up = code_of(run, files.iter().map(String::as_str));
    if !RESETS.iter().any(|reset| set_up.contains(reset)) {
        return false;
    }
    let (set_up, settings) = (set_up.to_ascii_lowercase(), code_of(run, suite.settings.split(' ')));
    !(OWN_DATABASE.iter().any(|sign| set_up.contains(sign))
        || DATABASE_VARIABLES.iter().any(|name| settings.contains(name))
        || ENV_FILES.split(' ').any(|file| run.settings_file(file).is_some()))
}

/// The lines of these files that are neither comments nor imports.
fn code_of<'f>(run: &mut Run, files: impl Iterator<Item = &'f str>) -> String {
    let is_code = |line: &&str| {
        !["#", "//", "<!--", "import ", "use Illuminate"].iter().any(|start| line.trim_start().starts_with(start))
    };
    let texts: Vec<_> = files.filter_map(|file| run.settings_file(file)).collect();
    texts.iter().flat_map(|text| text.split_inclusive('\n')).filter(is_code).collect()
}
