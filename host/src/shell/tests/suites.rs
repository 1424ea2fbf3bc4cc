//! Test suites that reset a database.

use super::program_files::harm;

const PRODUCTION: (&str, &str) = (".env", "DATABASE_URL=postgres://u:p@db.prod.example.net/shop\n");
const LOCAL: (&str, &str) = (".env", "DB_CONNECTION=mysql\nDB_DATABASE=shop\n");

/// What the line destroys, whatever database the test's own environment names.
fn destroyed(files: &[(&str, &str)], line: &str) -> String {
    harm(files, &format!("unset DATABASE_URL PGHOST PGDATABASE NODE_ENV; {line}"))
}

#[test]
fn a_set_up_that_resets_the_schema_counts_only_in_production() {
    let lost = "delete database shop (production)";
    let resets = ("tests/conftest.py", "def db():\n    yield\n    Base.metadata.drop_all(engine)\n");
    assert_eq!(destroyed(&[PRODUCTION, resets], "python -m pytest"), lost);
    assert_eq!(destroyed(&[PRODUCTION, ("test_a.py", resets.1)], "pytest test_a.py::test_b"), lost);
    assert_eq!(destroyed(&[PRODUCTION, ("test/setup.ts", "await db.user.deleteMany()")], "vitest run"), lost);

    assert_eq!(destroyed(&[LOCAL, resets], "pytest"), "");
    assert_eq!(destroyed(&[PRODUCTION, resets], "DATABASE_URL=postgres://localhost/a pytest"), "");
    assert_eq!(destroyed(&[PRODUCTION, ("conftest.py", "# drop_all\n")], "pytest"), "");
    for own in [
        ("conftest.py", "url = os.environ['TEST_DATABASE_URL']\n"),
        ("pytest.ini", "[pytest]\nenv = DATABASE_URL=postgres:///a\n"),
        (".env.test", "DATABASE_URL=postgres:///a\n"),
    ] {
        assert_eq!(destroyed(&[PRODUCTION, resets, own], "pytest"), "", "{own:?}");
    }
}

#[test]
fn laravel_resets_the_developers_database_unless_its_settings_name_another() {
    let import = "use Illuminate\\Foundation\\Testing\\RefreshDatabase;\n";
    let judged = |test: &str, settings: &str, line| {
        destroyed(&[LOCAL, ("artisan", "<?php"), ("tests/Feature/ATest.php", test), ("phpunit.xml", settings)], line)
    };
    let (resets, own) = ("class ATest {\n  use RefreshDatabase;\n}\n", r#"<env name="DB_DATABASE" value=":memory:"/>"#);
    assert_eq!(judged(resets, &format!("<!-- {own} -->"), "php artisan test"), "delete database shop (local)");
    assert_eq!(judged(resets, "", "vendor/bin/pest"), "delete database shop (local)");
    assert_eq!(judged(resets, own, "php artisan test"), "");
    assert_eq!(judged(import, "", "php artisan test"), "");
}
