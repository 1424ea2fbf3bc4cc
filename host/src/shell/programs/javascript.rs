//! JavaScript's package managers, build tools and test runners.

use super::formatters::WEB;
use super::interpreters::{NODE_OPTIONS, node};
use crate::model::{Action, Node};
use crate::shell::state::scope::CWD;
use crate::shell::table::Act::{Declares, Destroy, Post, Publish, Query, Tasks};
use crate::shell::table::Role::{self, Edit, Execute, Folder, Package, Write};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{UNKNOWN, Value, among, base_name, folder_name, is_known};
use crate::shell::{limits, tasks};

const OPTIONS: &str = "-w --workspace -F --filter --registry --tag --access --otp --loglevel --cache --omit --include \
    --reporter";
const SWITCHES: &str =
    "-g --global -s -r -q -y --if-present --workspaces --workspace-root --parallel --stream --offline";
const FOLDERS: &[(&str, Role)] = &[("-C --prefix --dir --cwd", Folder)];
const EXECUTE: Program = program("npx pnpx bunx")
    .valued(
        "-c --call --cache --registry --userconfig -w --workspace --loglevel --prefix --script-shell --node-options",
    )
    .switches(
        "-y -q -s --bun --offline --prefer-offline --prefer-online --no --workspaces --ignore-existing -r --parallel",
    )
    .options(&[("-p --package", Package)])
    .options_first()
    .custom(run_package);
const INSTALL: Program =
    program("install i add in isntall").operands(&[Package]).dry("--dry-run").act(Declares("package.json"));
const REMOVE: Program = program("uninstall remove rm un").dry("--dry-run").act(Declares("package.json"));
const PUBLISH: Program = program("publish").dry("--dry-run").act(Publish("npm"));
const LOCAL: Program = program(
    "ci ls list ll why explain outdated prune dedupe rebuild link unlink pack root bin prefix get cache store whoami \
     help doctor fund",
);
const UPDATE: Program = program("update up upgrade").dry("--dry-run").custom(change_manifest);
const PKG: Program =
    program("pkg").verbs(&[program("get"), program("set delete fix").dry("--dry-run").custom(change_manifest)]);
const CONFIG: Program = program("config c")
    .verbs(&[
        program("get list ls"),
        program("set delete rm edit fix unset").custom(|run| {
            let is_project = run.args.value("--location").is_some_and(|place| place.text == "project");
            let file = Value::new(if is_project { ".npmrc".into() } else { run.shell.with_home("~/.npmrc") });
            run.edit_by(&file, "", &Value::join(&run.args.operands, " ").text);
        }),
    ])
    .valued("--location")
    .options_after_subcommand();
const INIT: Program = program("init create")
    .custom(|run| if run.args.operands.is_empty() { change_manifest(run) } else { run.unknown() });
const RUN: Program = program("run run-script rum urn").options_first().custom(|run| run_script(run, 1));

const VERBS: &[Program] = &[
    INSTALL,
    REMOVE,
    PUBLISH,
    LOCAL,
    UPDATE,
    PKG,
    CONFIG,
    INIT,
    program("version").valued("-m --message").act(Declares("package.json")),
    program("audit").act(Declares("package.json")),
    program("workspace workspaces explore").options_first().custom(in_workspace),
    RUN,
    EXECUTE.named("exec x dlx"),
    program("test t start stop restart").custom(|run| run_script(run, 0)),
    program("view v info show search ping").act(Query("npm")),
    program("unpublish").dry("--dry-run").act(Destroy("release")),
    program("owner dist-tag access").verbs(&[program("ls list get").act(Query("npm"))]).act(Post("npm")),
    program("deprecate").act(Post("npm")),
    program("npm").verbs(&[PUBLISH]),
];

pub const PROGRAMS: &[Program] = &[
    program("npm").valued(OPTIONS).switches(SWITCHES).options(FOLDERS).options_after_subcommand().verbs(VERBS),
    // These take a script's name in place of a subcommand.
    program("pnpm yarn")
        .valued("-F --filter --registry --tag --access --otp --reporter")
        .switches(SWITCHES)
        .options(FOLDERS)
        .options_after_subcommand()
        .verbs(VERBS)
        .options_first()
        .custom(|run| run_script(run, 1)),
    program("bun").valued(NODE_OPTIONS).options(FOLDERS).options_after_subcommand().options_first().custom(bun).verbs(
        &[
            INSTALL,
            REMOVE,
            PUBLISH,
            LOCAL,
            UPDATE,
            INIT,
            program("pm").verbs(&[LOCAL, PKG]),
            EXECUTE.named("x"),
            program("run").options_first().custom(bun),
            program("test").valued("-t --test-name-pattern --timeout --preload").operands(&[Execute]).implied("."),
            program("build")
                .valued("--target --format -e --external")
                .options(&[("--outfile", Write), ("--outdir", Role::CreateIn)]),
        ],
    ),
    program("deno").verbs(&[
        program("run").valued("-c --config").options_first().custom(node),
        program("eval").options_first().custom(super::interpreters::deno_eval),
        program("test bench").valued("--filter").operands(&[Execute]).implied("."),
        program("fmt").dry("--check").operands(&[Edit]).implied(".").files(WEB),
        program("task").options_first().custom(|run| super::runners::script_or(run, |run| run.act(Tasks("deno.json")))),
        program("check lint info doc cache"),
        INSTALL.act(Declares("deno.json")),
        program("publish").dry("--dry-run").act(Publish("jsr")),
    ]),
    EXECUTE,
    program("npm-run-all run-s run-p").valued("--max-parallel --npm-path").custom(tasks::run_all),
    program("corepack")
        .verbs(&[program("enable disable prepare install pack cache"), program("use up").custom(change_manifest)])
        .options_first()
        .custom(|run| {
            let mut argv = run.args.rest(0);
            argv.iter_mut().take(1).for_each(|name| name.text.truncate(name.text.find('@').unwrap_or(usize::MAX)));
            run.wrap(&argv);
        }),
    program("nvm").verbs(&[
        program("exec run").options_first().custom(with_node_version),
        program("use install ls list ls-remote current which alias version deactivate"),
    ]),
    program("tsc tsgo vue-tsc svelte-check")
        .valued("-p --project")
        .options(&[("--outFile", Write), ("--outDir", Role::CreateIn)]),
    program("esbuild rollup tsup swc babel")
        .options(&[("--outfile -o --file --out-file", Write), ("--outdir -d --out-dir", Role::CreateIn)]),
    program("jest vitest mocha ava tap playwright cypress karma")
        .valued(
            "-t --testNamePattern -c --config --reporter -g --grep --project --timeout --maxWorkers -r \
             --require --spec",
        )
        .custom(run_tests),
    program("vite next nuxt astro webpack parcel nx ng gulp grunt storybook docusaurus").act(Tasks("package.json")),
    program("turbo lerna")
        .valued("-F --filter --scope --concurrency --cache-dir --log-order --output-logs --ui")
        .dry("--dry --dry-run")
        .verbs(&[PUBLISH])
        .custom(run_in_workspace),
    program("changeset vsce ovsx").verbs(&[PUBLISH]).act(Tasks("package.json")),
];

/// `npx NAME…` fetches a package, unless the project has it, and runs its program.
pub fn run_package(run: &mut Run) {
    if let Some(script) = run.args.value("-c --call") {
        return run.wrap_script(&script);
    }
    let mut argv = run.args.rest(0);
    let Some(first) = argv.first_mut() else {
        return;
    };
    let installed = run.shell.sees_disk() && {
        let path = format!("node_modules/.bin/{}", first.text);
        !matches!(run.shell.disk.resolve(run.shell.scope.cwd(), &path, false).1, Node::Missing | Node::Unknown)
    };
    if let Some(package) = run.args.value("--from --spec") {
        run.package(&package);
    } else if !installed && !run.has("--package --no-install --no") && (run.verb != "exec" || run.name == "npm") {
        run.package(first);
    }
    if !first.text.starts_with(['.', '/']) {
        first.text = base_name(&first.text).split(['@', '=']).next().unwrap_or_default().to_owned();
    }
    if argv.get(1).is_some_and(|word| word.text == "--") {
        argv.remove(1);
    }
    run.wrap(&argv);
}

/// `nvm exec [VERSION] COMMAND…` and `nvm run [VERSION] SCRIPT…`.
fn with_node_version(run: &mut Run) {
    let first = run.args.word(0);
    let is_version = first.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
        || first.starts_with("lts/")
        || among(first, "default stable system current")
        || (first == "node" && super::find(run.args.word(1)).is_some());
    let node = (run.verb == "run").then(|| Value::new("node"));
    run.wrap(&node.into_iter().chain(run.args.rest(usize::from(is_version))).collect::<Vec<_>>());
}

/// The command runs in the folder of another package, which is not known.
fn in_workspace(run: &mut Run) {
    let words = run.args.rest(1 + usize::from(run.args.word(1) == "run"));
    if run.verb == "workspace" {
        tasks::run_in_packages(run, run.args.rest(0).get(..1).unwrap_or_default(), &words);
    }
    if !among(run.args.word(0), "list info") {
        run.unknown();
    }
}

/// Each operand is a script, which runs in every package that has it.
fn run_in_workspace(run: &mut Run) {
    run.act(Tasks("package.json"));
    let filters = run.args.values("-F --filter --scope");
    let scripts =
        run.args.operands.iter().take(run.args.dashes.unwrap_or(usize::MAX)).filter(|word| word.text != "run");
    for script in scripts.cloned().collect::<Vec<_>>() {
        tasks::run_in_packages(run, &filters, &[script]);
    }
}

/// The nearest folder, from the working one up, that holds a `package.json`.
fn package_folder(run: &mut Run) -> Value {
    let cwd = run.shell.scope.cwd().to_owned();
    let folders = std::iter::successors(Some(cwd.as_str()), |folder| (folder.len() > 1).then(|| folder_name(folder)));
    let searches = run.shell.sees_disk() && is_known(&cwd);
    let holds = |folder: &&str| run.shell.disk.resolve(folder, "package.json", true).1 == Node::File;
    let found = folders.take(if searches { limits::DEPTH } else { 0 }).find(holds);
    Value::new(found.filter(|folder| *folder != cwd).unwrap_or_default())
}

fn change_manifest(run: &mut Run) {
    let folder = if run.verb == "init" { Value::default() } else { package_folder(run) };
    let script = if run.verb == "set" { Value::join(&run.args.operands, "\n").text } else { UNKNOWN.into() };
    if !run.has("-g --global --no-save") {
        run.edit_by(&folder.child("package.json"), "", &script);
    }
    // A script that is set here may well be run by the rest of the line.
    for setting in run.args.rest(0).iter().filter(|_| run.verb == "set").collect::<Vec<_>>() {
        if let Some((name, script)) = setting.text.strip_prefix("scripts.").and_then(|rest| rest.split_once('=')) {
            run.shell.choices.selected.insert(format!("script {name}"), script.into());
        }
    }
}

/// Runs a script of `package.json`. Its name is the subcommand, or the operand before position `first`.
fn run_script(run: &mut Run, first: usize) {
    let name = match (first, run.verb.as_str()) {
        (0, "t") => "test".to_owned(),
        (0, verb) => verb.to_owned(),
        _ => run.args.word(0).to_owned(),
    };
    if name.is_empty() {
        return;
    }
    let folder = package_folder(run);
    let manifest = run.shell.use_file(Action::Execute, &folder.child("package.json"), false);
    let manifest = run.shell.load(&manifest);
    let parsed = manifest.known().and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok());
    let written = |name: &str| Some(parsed.as_ref()?.get("scripts")?.get(name)?.as_str()?.replace('\0', ""));
    let script = |name: &str| run.selected(&format!("script {name}")).or_else(|| written(name));
    let mut arguments: Vec<_> = run.args.rest(first).into_iter().skip_while(|word| word.text == "--").collect();
    // For pnpm, `-w` is the top of the workspace.
    let mut filters = run.args.values(if run.name == "npm" { "-w --workspace" } else { "-F --filter" });
    // npm takes its own options after the script's name too.
    if let ("npm", [option, package, ..]) = (run.name, run.args.rest(first).as_slice())
        && among(&option.text, "-w --workspace")
    {
        filters.push(package.clone());
        arguments.drain(..2);
    }
    if !filters.is_empty() || run.has("--workspaces -r --recursive") {
        return tasks::run_in_packages(run, &filters, &[&[Value::new(name)], arguments.as_slice()].concat());
    }
    let Some(main) = script(&name) else {
        // Without such a script, the others run an installed program of that name.
        if run.name != "npm" && super::find(&name).is_some_and(|_| !among(&name, "test install clean link")) {
            run.wrap(&run.args.rest(0));
        }
        return;
    };
    let steps = [
        script(&format!("pre{name}")),
        Some(format!("{main} \"$@\"")).filter(|_| !arguments.is_empty()).or(Some(main)),
        script(&format!("post{name}")),
    ];
    for step in steps.into_iter().flatten() {
        let completion = run.start(|shell| {
            if !folder.text.is_empty() {
                shell.scope.set(CWD, folder.clone());
            }
            shell.child_shell(&manifest.with(step), &arguments)
        });
        run.end_as(completion);
    }
}

fn bun(run: &mut Run) {
    let is_file = crate::shell::state::mention::looks_like_path(run.args.word(0));
    if is_file || run.args.operands.is_empty() || run.args.word(0) == "-" { node(run) } else { run_script(run, 1) }
}

/// An operand may be a subcommand or a filter, and only a path is a test file.
fn run_tests(run: &mut Run) {
    super::suites::run_on_production(run, &super::suites::JAVASCRIPT);
    let mut files = run.args.rest(0);
    files.retain(|word| crate::shell::state::mention::looks_like_path(&word.text));
    for path in files.iter().chain(files.is_empty().then(|| Value::new(".")).as_ref()) {
        super::shells::script_file(run, path);
    }
    if run.has("-u --update --updateSnapshot --update-snapshots") {
        run.edit(&Value::new("."), "*.snap");
    }
}
