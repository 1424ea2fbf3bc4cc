//! Where resources lie, by the files and the config that say so.

use std::fs;

use super::{analyse_in, check_with};
use crate::model::{Environment, ProgramEntry, TargetClasses, TargetKind, TaughtProgram};
use crate::shell::state::Shell;

const KUBECONFIG: &str = "\u{feff}current-context: main\r
contexts:\r
- name: main\r
  context: {cluster: eu, namespace: billing}\r
- context: {cluster: near}\r
  name: kind-a\r
- context: {cluster: eu}\r
  name: kind-b\r
clusters:\r
- {name: eu, cluster: {server: 'https://k8s.example.net'}}\r
- {name: near, cluster: {server: 'https://127.0.0.1:4000'}}\r
";

const FILES: &[(&str, &str)] = &[
    (".kube/config", KUBECONFIG),
    (".aws/config", "[default]\nregion = eu-west-1\n[profile fake]\nendpoint_url = http://localhost:4566\n"),
    (".config/gcloud/active_config", "work\n"),
    (".config/gcloud/configurations/config_work", "[core]\nproject = acme-prod\n"),
    (".azure/azureProfile.json", r#"{"subscriptions": [{"name": "a"}, {"name": "b", "isDefault": true}]}"#),
    (".docker/config.json", r#"{"currentContext": "colima"}"#),
    (".my.cnf", "[client]\nhost = my.example.net\npassword = hunter2\n"),
    ("app/.env", "H=db.prod.example.net\nexport DATABASE_URL=\"postgres://app:hunter2@${H}:5432/shop?ssl=1\"\n"),
    ("app/.env.test", "DATABASE_URL=postgres://app:hunter2@localhost/shop_test # for CI\n"),
    ("app/envs/a/.terraform/environment", "production"),
    ("app/fly.toml", "app = 'shop'\n"),
    ("app/outer.sql", "\\i inner.sql\n"),
    ("app/inner.sql", "DROP TABLE a;\n\\i inner.sql\n"),
    ("app/package.json", r#"{"scripts": {"tidy": "rm -r out"}}"#),
    ("app/src/a.js", ""),
];

const PROGRAMS: &str = r#"
[[program]]
command = "ship"
options = { "--env" = "location", "-t" = "text" }
location_variables = ["SHIP_ENV"]
dry_run = ["-n"]
[[program]]
command = "ship db drop"
destroys = "database"
[[program]]
command = "ship db run"
operands = ["sql"]
[[program]]
command = "ship clean"
operands = ["delete"]
[[program]]
command = "ship push"
operands = ["upload"]
[[program]]
command = "ship status"
[[program]]
command = "rm"
operands = ["write"]
"#;

/// Checks the rows in a home that holds [`FILES`]. With `all`, every effect is shown, and not only those on resources.
#[track_caller]
fn check(configured: Environment, all: bool, table: &str) {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().canonicalize().unwrap();
    for (path, text) in FILES {
        fs::create_dir_all(home.join(path).parent().unwrap()).unwrap();
        fs::write(home.join(path), text).unwrap();
    }
    let home = home.to_str().unwrap();
    let root = format!("{home}/app");
    let environment = Environment { root: root.clone(), home: home.into(), live: true, ..configured };
    check_with(table, &root, |line| {
        let inherited = "KUBECONFIG DATABASE_URL PGHOST AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION DOCKER_HOST NODE_ENV \
            AWS_CONFIG_FILE AWS_ENDPOINT_URL CLOUDSDK_CONFIG CLOUDSDK_CORE_PROJECT DOCKER_CONTEXT TF_WORKSPACE";
        let unset =
            inherited.split(' ').filter(|name| !line.contains(&format!("${name}"))).collect::<Vec<_>>().join(" ");
        let mut analysis = analyse_in(Shell::new(&root, &environment), &format!("unset {unset}; {line}"));
        assert!(!format!("{analysis:?}").contains("hunter2"), "{line}");
        analysis.effects.retain(|effect| all || effect.target.kind == TargetKind::Resource);
        analysis
    });
}

#[test]
fn a_location_comes_from_the_line_and_then_from_variables_and_files() {
    check(
        Environment::default(),
        false,
        r#"
        kubectl delete pvc a ==> delete resource:pvc a at main/billing type=infrastructure class=unknown
        kubectl delete pvc a -n b --context kind-a ==> delete resource:pvc a at kind-a/b type=infrastructure class=test
        kubectl delete ns a --context kind-b ==> delete resource:namespace a at kind-b type=infrastructure class=unknown
        kubectl config use-context prod-eu && kubectl delete ns a ==> delete resource:namespace a at prod-eu type=infrastructure class=production
        helm uninstall a ==> delete resource:a at main/billing type=release class=unknown
        aws s3 rb s3://a; AWS_PROFILE=prod aws s3 rb s3://a; aws --profile fake s3 rb s3://prod ==> delete resource:s3://a at eu-west-1 type=bucket class=unknown; delete resource:s3://a at prod type=bucket class=production; delete resource:s3://prod at localhost/fake type=bucket class=test
        gcloud sql instances delete a; gcloud config set project b; gcloud sql instances delete a ==> delete resource:gcloud sql instances delete a at acme-prod type=infrastructure class=production; delete resource:gcloud sql instances delete a at b type=infrastructure class=unknown
        az group delete -n a; fly apps destroy ==> delete resource:az group delete a at b type=infrastructure class=unknown; delete resource:fly apps destroy at shop type=infrastructure class=unknown
        terraform -chdir=envs/a destroy; cd envs/a; terraform workspace select dev; terraform destroy ==> delete resource:terraform destroy at envs/a/production type=infrastructure class=production; delete resource:terraform destroy at envs/a/dev type=infrastructure class=unknown
        docker volume rm a; docker context use far; docker volume rm a ==> delete resource:a type=volume class=local; delete resource:a at far type=volume class=unknown
        mysql a -e 'drop table b'; mysql -h localhost a -e 'drop table b' ==> delete resource:b at my.example.net/a type=table class=unknown; delete resource:b at a type=table class=local
        prisma migrate reset; NODE_ENV=test prisma migrate reset ==> delete resource:prisma reset at db.prod.example.net/shop type=database class=production; delete resource:prisma reset at test/shop_test type=database class=test
        RAILS_ENV=staging rails db:drop ==> delete resource:rails db:drop at db.prod.example.net/staging/shop type=database class=production
        . ./.env; psql "$DATABASE_URL" -c 'drop table tmp_a' ==> delete resource:tmp_a at db.prod.example.net/shop type=table class=production
        dotenv -e .env.test -- sh -c 'psql "$DATABASE_URL" -c "drop table a"' ==> delete resource:a at shop_test type=table class=test
        export $(cat .env.test); psql "$DATABASE_URL" -c 'drop table a' ==> delete resource:a at shop_test type=table class=test
        psql -f outer.sql ==> delete resource:a type=table class=local; delete resource:a type=table class=local; delete resource:a type=table class=local
        "#,
    );
}

#[test]
fn globs_in_the_config_outweigh_names() {
    let globs = |list: &str| list.split(' ').map(String::from).collect();
    let targets =
        TargetClasses { production: globs("main *.corp"), local: globs("shop_test"), test: globs("ci-* main *_dev") };
    check(
        Environment { targets, ..Environment::default() },
        false,
        "
        kubectl delete ns a; kubectl --context ci-prod delete ns a ==> delete resource:namespace a at main type=infrastructure class=production; delete resource:namespace a at ci-prod type=infrastructure class=test
        dropdb shop_dev; dropdb shop_test ==> delete resource:shop_dev type=database class=test; delete resource:shop_test type=database class=local
        dropdb -h a.corp shop_dev; dropdb -h b.example shop_dev ==> delete resource:shop_dev at a.corp type=database class=production; delete resource:shop_dev at b.example type=database class=unknown
        ",
    );
}

fn taught(trusted: bool) -> Environment {
    let mut file: std::collections::BTreeMap<String, Vec<ProgramEntry>> = toml::from_str(PROGRAMS).unwrap();
    let programs = file.remove("program").unwrap().into_iter().map(|entry| TaughtProgram { entry, trusted }).collect();
    Environment { programs, ..Environment::default() }
}

#[test]
fn a_trusted_entry_explains_a_program() {
    check(
        taught(true),
        true,
        "
        ship -t 5 db drop a b --env prod ==> delete resource:a at prod type=database class=production; delete resource:b at prod type=database class=production
        SHIP_ENV=qa ship db drop ==> delete resource:ship db drop at qa type=database class=unknown
        ship --new x db drop a ==> delete resource:a type=database class=unknown; opaque cause=program; delete resource:ship x db drop a type=database class=local
        ship db drop a -n; ship db drop a --help; ship status ==>
        ship db run 'truncate a'; ship clean src; ship push .env ==> delete resource:a type=table class=unknown operation=empty; delete src/**; read .env; send service:ship <2
        ship explode ==> opaque cause=program
        rm src/a.js ==> modify src/a.js; delete src/a.js
        ",
    );
}

#[test]
fn an_entry_that_is_not_trusted_only_adds_effects() {
    check(
        taught(false),
        true,
        "
        ship db drop a ==> opaque cause=program; delete resource:ship db drop a type=database class=local; delete resource:a type=database class=unknown
        ship status ==> opaque cause=program
        ship clean package.json; npm run tidy ==> opaque cause=program; opaque package.json cause=program; delete package.json; execute package.json; delete out/**; modify out
        ",
    );
}

#[test]
fn a_script_is_found_from_a_subfolder() {
    check(
        Environment::default(),
        true,
        "cd src; npm run tidy; rm b ==> execute package.json; delete out/**; delete src/b",
    );
}
