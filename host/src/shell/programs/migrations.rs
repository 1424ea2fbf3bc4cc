//! Migration tools, whose resets empty a database.

use crate::shell::table::Act::{Destroy, Tasks};
use crate::shell::table::Role::Text;
use crate::shell::table::{Program, Run, program};
use crate::shell::value::among;

/// Tasks of Rails, Ecto, Laravel, Doctrine, TypeORM, Sequelize, Flyway and others.
const RESETS: &str = "db:drop db:drop:all db:reset db:purge db:migrate:reset db:schema:load db:truncate_all \
    db:seed:replant ecto.drop ecto.reset migrate:fresh migrate:reset migrate:refresh db:wipe doctrine:database:drop \
    doctrine:schema:drop schema:drop db:migrate:undo:all flyway:clean flywayClean liquibase:dropAll flush reset_db";

const fn resets(names: &'static str) -> Program {
    program(names).custom(|run| run.destroy("database", ""))
}

pub const PROGRAMS: &[Program] = &[
    program("rails artisan console manage.py django-admin sequelize sequelize-cli typeorm")
        .dry("--pretend")
        .custom(|run| task(run, ".")),
    program("prisma").verbs(&[
        program("migrate").operands(&[Text]).verbs(&[resets("reset")]),
        program("db").operands(&[Text]).verbs(&[resets("push").only_with("--force-reset --accept-data-loss")]),
        program("generate validate format studio version init"),
    ]),
    program("drizzle-kit").operands(&[Text]).verbs(&[resets("push").only_with("--force")]),
    program("alembic")
        .valued("-c --config -n -x")
        .operands(&[Text])
        .verbs(&[program("downgrade").dry("--sql").custom(downgrade)]),
    program("knex").operands(&[Text]).verbs(&[resets("migrate:rollback").only_with("--all")]),
    program("flyway liquibase").operands(&[Text]).verbs(&[resets("clean dropAll drop-all")]),
    program("dbmate goose migrate").single_dash().valued("-path -database -source -dir -u -url").custom(|run| {
        if run.args.operands.iter().any(|word| among(&word.text, "drop reset")) {
            run.destroy("database", "");
        }
    }),
    program("diesel sqlx")
        .operands(&[Text])
        .verbs(&[program("database db").operands(&[Text]).verbs(&[resets("drop reset")])]),
    program("atlas").operands(&[Text]).verbs(&[program("schema").operands(&[Text]).verbs(&[resets("clean")])]),
    program("supabase").verbs(&[
        program("db").operands(&[Text]).verbs(&[resets("reset")]),
        program("projects").verbs(&[program("delete").act(Destroy("project")), program("list")]),
        program("start stop status migration gen init"),
    ]),
];

/// Runs tasks that `file` defines, of which the well-known ones that reset a database count as that.
pub fn task(run: &mut Run, file: &'static str) {
    run.act(Tasks(file));
    let setting = |name: &str| run.shell.scope.value(name).or_else(|| run.args.setting(name));
    // A test database is there to be reset.
    if ["RAILS_ENV", "MIX_ENV", "APP_ENV", "NODE_ENV"].into_iter().filter_map(setting).any(|name| name.text == "test") {
        return;
    }
    let drops = run.args.word(0) == "database" && run.args.word(1) == "drop";
    if let Some(task) = run.args.rest(0).iter().find(|word| drops || among(&word.text, RESETS)) {
        run.destroy("database", &format!("{} {}", run.name, task.text));
    }
}

fn downgrade(run: &mut Run) {
    if run.args.word(0) == "base" {
        run.destroy("database", "");
    }
}
