//! JavaScript's package managers, build tools and test runners.

use super::formatters::WEB;
use super::interpreters::{NODE_OPTIONS, node};
use crate::call::{Action, Node};
use crate::shell::table::Act::{Declares, Destroy, Post, Publish, Query, Tasks};
use crate::shell::table::Role::{self, Edit, Execute, Folder, Package, Write};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, base_name};

const OPTIONS: &str = "-w --workspace -F --filter --registry --tag --access --otp --loglevel --cache --omit --include \
    --reporter";
const FOLDERS: &[(&str, Role)] = &[("-C --prefix --dir --cwd", Folder)];
const EXECUTE: Program =
    program("npx pnpx bunx").valued("-c --call").options(&[("-p --package", Package)]).ordered().custom(run_package);
const INSTALL: Program =
    program("install i add in isntall").operands(&[Package]).dry("--dry-run").act(Declares("package.json"));
const REMOVE: Program = program("uninstall remove rm un").dry("--dry-run").act(Declares("package.json"));
const PUBLISH: Program = program("publish").dry("--dry-run").act(Publish("npm"));
const LOCAL: Program = program(
    "ci ls list ll why explain outdated audit update up upgrade prune dedupe rebuild link unlink pack \
             root bin prefix config get cache store pm whoami help doctor fund init version pkg",
);
const RUN: Program = program("run run-script").ordered().custom(|run| run_script(run, 1));

const VERBS: &[Program] = &[
    INSTALL,
    REMOVE,
    PUBLISH,
    LOCAL,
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
    program("npm").valued(OPTIONS).options(FOLDERS).shared().verbs(VERBS),
    // These take a script's name in place of a subcommand.
    program("pnpm yarn")
        .valued("-F --filter --registry --tag --access --otp --reporter")
        .options(FOLDERS)
        .shared()
        .verbs(VERBS)
        .ordered()
        .custom(|run| run_script(run, 1)),
    program("bun").valued(NODE_OPTIONS).options(FOLDERS).shared().ordered().custom(bun).verbs(&[
        INSTALL,
        REMOVE,
        PUBLISH,
        LOCAL,
        EXECUTE.named("x"),
        program("run").ordered().custom(bun),
        program("test").valued("-t --test-name-pattern --timeout --preload").operands(&[Execute]).implied("."),
        program("build")
            .valued("--target --format -e --external")
            .options(&[("--outfile", Write), ("--outdir", Role::Fill)]),
    ]),
    program("deno").verbs(&[
        program("run").valued("-c --config").ordered().custom(node),
        program("eval").ordered().custom(super::interpreters::deno_eval),
        program("test bench").valued("--filter").operands(&[Execute]).implied("."),
        program("fmt").dry("--check").operands(&[Edit]).implied(".").files(WEB),
        program("task").act(Tasks("deno.json")),
        program("check lint info doc cache"),
        INSTALL.act(Declares("deno.json")),
        program("publish").dry("--dry-run").act(Publish("jsr")),
    ]),
    EXECUTE,
    program("corepack nvm"),
    program("tsc tsgo vue-tsc svelte-check")
        .valued("-p --project")
        .options(&[("--outFile", Write), ("--outDir", Role::Fill)]),
    program("esbuild rollup tsup swc babel")
        .options(&[("--outfile -o --file --out-file", Write), ("--outdir -d --out-dir", Role::Fill)]),
    program("jest vitest mocha ava tap playwright cypress karma")
        .valued(
            "-t --testNamePattern -c --config --reporter -g --grep --project --timeout --maxWorkers -r \
             --require --spec",
        )
        .custom(run_tests),
    program("vite next nuxt astro webpack parcel turbo nx ng gulp grunt storybook docusaurus")
        .act(Tasks("package.json")),
    program("lerna changeset vsce ovsx").verbs(&[PUBLISH]).act(Tasks("package.json")),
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
    let manifest = run.shell.use_file(Action::Execute, &Value::new("package.json"), false);
    let manifest = run.shell.load(&manifest);
    let parsed = manifest
        .known()
        .and_then(|text| serde_json::from_str::<serde_json::Value>(crate::text::without_bom(text)).ok());
    let script = |name: &str| Some(parsed.as_ref()?.get("scripts")?.get(name)?.as_str()?.replace('\0', ""));
    let arguments: Vec<_> = run.args.rest(first).into_iter().skip_while(|word| word.text == "--").collect();
    let Some(main) = script(&name).filter(|_| !run.has("-w --workspace --workspaces -F --filter -r --recursive"))
    else {
        // Without such a script, the others run an installed program of that name.
        if run.name != "npm"
            && super::find(&name).is_some_and(|_| !crate::shell::value::among(&name, "test install clean link"))
        {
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
        let outcome = run.start(|shell| shell.child_shell(&manifest.with(step), &arguments));
        run.end_as(outcome);
    }
}

fn bun(run: &mut Run) {
    let is_file = crate::shell::mention::looks_like_path(run.args.word(0));
    if is_file || run.args.operands.is_empty() || run.args.word(0) == "-" { node(run) } else { run_script(run, 1) }
}

/// An operand may be a subcommand or a filter, and only a path is a test file.
fn run_tests(run: &mut Run) {
    let mut files = run.args.rest(0);
    files.retain(|word| crate::shell::mention::looks_like_path(&word.text));
    for path in files.iter().chain(files.is_empty().then(|| Value::new(".")).as_ref()) {
        super::shells::script_file(run, path);
    }
    if run.has("-u --update --updateSnapshot --update-snapshots") {
        run.edit(&Value::new("."), "*.snap");
    }
}
