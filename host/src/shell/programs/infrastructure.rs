//! Tools that make infrastructure match a description: Terraform, Pulumi and the like.

use crate::model::{Action, attribute};
use crate::shell::resource::{Location, Operation};
use crate::shell::table::Act::Query;
use crate::shell::table::Role::{Edit, Folder};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among, base_name};

const TYPE: &str = "infrastructure";
const PLANNING: &str =
    "-var -var-file -target -exclude -replace -out -state -state-out -backup -parallelism -lock-timeout";

const fn terraform(names: &'static str) -> Program {
    program(names).single_dash().valued(PLANNING)
}

pub const PROGRAMS: &[Program] = &[
    program("terraform tofu terragrunt tflocal")
        .single_dash()
        .options(&[("-chdir -working-dir -terragrunt-working-dir", Folder)])
        .options_after_subcommand()
        .help("-h")
        .verbs(&[
            terraform("destroy apply plan show taint").custom(|run| run_verb(run, &run.verb.clone(), 0)),
            terraform("run-all run").custom(run_in_all),
            program("fmt").dry("-check").operands(&[Edit]).implied(".").files("*.tf *.tfvars"),
            program("workspace").verbs(&[
                terraform("select new").custom(select_workspace),
                terraform("delete").custom(|run| destroy(run, "state", &operands(run))),
                program("list show"),
            ]),
            program("state").verbs(&[
                terraform("rm").dry("-dry-run").custom(|run| destroy(run, "state", &operands(run))),
                terraform("push").custom(push_state),
                program("list show pull"),
            ]),
            program("output").act(Query("cloud")),
            program("init validate providers version graph get console refresh"),
        ]),
    program("pulumi cdk cdklocal cdktf sam serverless sls sst amplify")
        .valued(
            "-s --stack --stack-name --stage --profile --region --config-env -t --target --replace --target-replace",
        )
        .options(&[("-C --cwd", Folder)])
        .options_after_subcommand()
        .help("-h")
        .dry("--preview-only --no-execute --no-execute-changeset")
        .verbs(&[
            program("destroy down dn delete remove").custom(|run| destroy(run, TYPE, &with_operands(run))),
            program("stack").verbs(&[
                program("rm").custom(|run| destroy(run, "state", &operands(run))),
                program("select init").custom(select_workspace),
                program("import").custom(push_state),
                program("ls output history export graph").act(Query("cloud")),
            ]),
            program("state").verbs(&[program("delete").custom(|run| destroy(run, "state", &operands(run)))]),
            program("up update deploy").custom(|run| apply(run, None)),
            program("preview diff").custom(|run| {
                plan(run, None);
                run.query("cloud");
            }),
            program("synth ls list build validate status info logs whoami version").act(Query("cloud")),
        ]),
    program("vagrant").help("-h").verbs(&[
        program("destroy").custom(|run| {
            let location = run.here().within(&run.in_project("."));
            run.affect(Action::Delete, &location, TYPE, &with_operands(run));
        }),
        program("status global-status validate version"),
    ]),
];

/// The folder, with the workspace or stack, and the variables that pick a stage.
fn location(run: &mut Run) -> Location {
    let folder = run.in_project(".");
    let is_terraform = among(run.name, "terraform tofu terragrunt tflocal");
    let workspace = if is_terraform {
        run.variable("TF_WORKSPACE")
    } else {
        run.setting("-s --stack --stage", "PULUMI_STACK SST_STAGE")
    };
    let workspace = workspace.or_else(|| run.selected(&format!("workspace {folder}"))).or_else(|| {
        let data = run.variable("TF_DATA_DIR").unwrap_or_else(|| ".terraform".into());
        is_terraform.then(|| run.settings_file(&format!("{data}/environment")))?
    });
    let mut parts = vec![run.setting("--profile", "AWS_PROFILE AWS_VAULT").unwrap_or_default(), folder];
    parts.extend(workspace.map(|name| name.trim().to_owned()).filter(|name| name != "default"));
    parts.extend(run.args.values("-var-file -state").iter().map(|file| file.text.trim_start_matches("./").to_owned()));
    let picks_stage =
        |setting: &&Value| setting.text.split('=').next().is_some_and(|name| among(name, "env environment stage"));
    parts.extend(run.args.values("-var").iter().filter(picks_stage).map(|setting| setting.text.clone()));
    parts.extend(["--config-env", "--stack-name", "--region"].into_iter().filter_map(|option| run.option(option)));
    let start = if run.name.ends_with("local") { Location::emulator() } else { Location::elsewhere() };
    let start = run.shell.scope.machine.host().into_iter().fold(start, Location::within);
    parts.iter().fold(start, |location, part| location.within(part))
}

fn operands(run: &Run) -> String {
    Value::join(&run.args.operands, " ").text
}

/// The command, with the stacks or resources that it is limited to.
fn with_operands(run: &Run) -> String {
    let title = Value::new(run.title());
    Value::join([&title].into_iter().chain(&run.args.operands).chain(&run.args.values("-t --target")), " ").text
}

fn destroy(run: &mut Run, kind: &str, name: &str) {
    let location = location(run);
    run.affect(Action::Delete, &location, kind, name);
}

/// Terraform's subcommand `verb`, whose operands start at `first`.
fn run_verb(run: &mut Run, verb: &str, first: usize) {
    let file = run.args.operands.get(first).cloned();
    let limited = |run: &Run, name: String| {
        Value::join([&Value::new(name)].into_iter().chain(&run.args.values("-target")), " ").text
    };
    match verb {
        "destroy" => destroy(run, TYPE, &limited(run, format!("{} destroy", run.name))),
        "apply" if run.args.is_on("-destroy") => destroy(run, TYPE, &limited(run, "terraform apply -destroy".into())),
        "apply" => apply(run, file),
        "plan" => plan(run, run.args.value("-out")),
        "show" if file.is_some() => plan(run, file),
        // The next apply replaces what is tainted.
        "taint" => {
            let location = location(run);
            run.operate(Operation::Replace, &location, TYPE, &file.unwrap_or_default().text, &[]);
        }
        _ => {}
    }
}

/// Terragrunt hands the words that follow to Terraform.
fn run_in_all(run: &mut Run) {
    match run.args.operands.iter().position(|word| among(&word.text, "destroy apply plan")) {
        Some(at) if run.words.iter().any(|word| word.text == "-destroy") && run.args.word(at) == "apply" => {
            run_verb(run, "destroy", 0)
        }
        Some(at) => run_verb(run, run.args.word(at).to_owned().as_str(), usize::MAX),
        None if among(run.args.word(0), "init validate output") => {}
        None => run.unknown(),
    }
}

fn plan(run: &mut Run, file: Option<Value>) {
    let operation = if run.args.is_on("-destroy") { Operation::PlanDestroy } else { Operation::Plan };
    with_plan_file(run, operation, file);
}

fn apply(run: &mut Run, file: Option<Value>) {
    let location = location(run);
    for resource in run.args.values("-replace --replace --target-replace") {
        run.operate(Operation::Replace, &location, TYPE, &resource.text, &[]);
    }
    with_plan_file(run, Operation::Apply, file);
    run.post("cloud");
}

fn with_plan_file(run: &mut Run, operation: Operation, file: Option<Value>) {
    let (location, file) = (location(run), file.map(|file| run.shell.logical(&file.text)));
    let attributes: Vec<_> = file.iter().map(|file| (attribute::FILE, file.as_str())).collect();
    let name = if among(run.name, "cdk cdklocal cdktf") { with_operands(run) } else { String::new() };
    run.operate(operation, &location, TYPE, &name, &attributes);
}

fn push_state(run: &mut Run) {
    let location = location(run);
    let name = format!("{} {}", run.title(), base_name(run.args.word(0)));
    run.operate(Operation::PushState, &location, "state", name.trim_end(), &[]);
}

fn select_workspace(run: &mut Run) {
    run.select(&format!("workspace {}", run.in_project(".")), run.args.word(0).to_owned().as_str());
}
