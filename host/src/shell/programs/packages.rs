//! Package managers other than JavaScript's. What they keep in their own folders is no effect.

use super::javascript::run_package;
use crate::model::{Action, TargetKind, attribute};
use crate::shell::state::recorder::named;
use crate::shell::table::Act::{Declares, Destroy, Publish, Query};
use crate::shell::table::Role::{self, Command, Folder, Package, Read};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::Value;

const PIP: &str = "-t --target -c --constraint --python -p --prefix --platform --python-version --only-binary \
    --no-binary --extra --group --upgrade-strategy --cache-dir --timeout --trusted-host";
const UV_RUN: &str = "-p --python --extra --group --only-group --package --env-file --project --from --spec \
    --with-requirements";
const UV_SWITCHES: &str = "-q -v -m --module -s --script --frozen --locked --offline --isolated --active --dev --exact \
    --all-extras --all-groups --all-packages --only-dev -U --upgrade --refresh --reinstall -n";

const PIP_VERBS: &[Program] = &[
    program("install download wheel sync")
        .valued(PIP)
        .options(&[
            ("-r --requirement", Read),
            ("-e --editable", Package),
            ("-i --index-url --extra-index-url -f --find-links", Role::Url),
        ])
        .operands(&[Package])
        .dry("--dry-run"),
    program("compile").options(&[("-o --output-file", Role::Write)]),
    program("list show freeze check uninstall cache debug inspect tree help"),
    program("config").verbs(&[program("list get debug")]),
    program("index search").act(Query("pypi")),
];
const PUBLISH_TO_PYPI: Program = program("publish upload")
    .valued("-r --repository --repository-url --publish-url -u --username --index")
    .options(&[("-p --password -t --token", Role::Password)])
    .dry("--dry-run")
    .act(Publish("pypi"));
const RUN_TOOL: Program = program("uvx")
    .valued(UV_RUN)
    .switches(UV_SWITCHES)
    .options(&[("-w --with", Package)])
    .options_first()
    .custom(run_package);

pub const PROGRAMS: &[Program] = &[
    program("pip").verbs(PIP_VERBS),
    program("uv").options(&[("--directory", Folder)]).valued("--project").options_after_subcommand().verbs(&[
        program("run")
            .valued(UV_RUN)
            .switches(UV_SWITCHES)
            .options(&[("-w --with", Package)])
            .options_first()
            .custom(super::runners::run_in_project),
        program("pip").verbs(PIP_VERBS),
        program("add").valued(PIP).operands(&[Package]).act(Declares("pyproject.toml")),
        program("remove").act(Declares("pyproject.toml")),
        program("tool").verbs(&[
            RUN_TOOL.named("run"),
            program("install").operands(&[Package]),
            program("list uninstall upgrade dir"),
        ]),
        program("sync lock tree build python cache help"),
        program("export").options(&[("-o --output-file", Role::Write)]),
        program("venv")
            .valued("-p --python --prompt")
            .operands(&[Role::CreateIn])
            .operands_if(&[("-c --clear", &[Role::DeleteTree])])
            .implied(".venv"),
        program("init").valued("--name -p --python --description --vcs").operands(&[Role::CreateIn]).implied("."),
        program("version").unknown_with("--bump").act(Declares("pyproject.toml")),
        PUBLISH_TO_PYPI,
    ]),
    RUN_TOOL,
    program("pipx").verbs(&[
        RUN_TOOL.named("run"),
        program("install inject").operands(&[Package]),
        program("list uninstall upgrade ensurepath"),
    ]),
    program("poetry pdm pipenv hatch rye pixi flit")
        .options(&[("-C --directory", Folder)])
        .options_first()
        .custom(|run| super::runners::script_or(run, Run::unknown))
        .verbs(&[
            program("run").valued("-e").options_first().custom(super::runners::run_in_project),
            program("add install").valued("-G --group -E --extras --with --without --only").operands(&[Package]),
            program("lock sync update show list check build info graph"),
            program("remove version").act(Declares("pyproject.toml")),
            program("export").options(&[("-o --output", Role::Write)]),
            program("env").verbs(&[program("info list show find use activate")]),
            PUBLISH_TO_PYPI,
        ]),
    program("hf huggingface-cli").help("-h").verbs(&[program("upload upload-large-folder")
        .valued("--repo-type --revision --commit-message --commit-description --include --exclude")
        .options(&[("--token", Role::Password)])
        .custom(upload_to_hub)]),
    program("twine maturin").verbs(&[PUBLISH_TO_PYPI, program("check build develop")]),
    program("virtualenv venv")
        .valued("-p --python --prompt")
        .operands(&[Role::CreateIn])
        .operands_if(&[("--clear", &[Role::DeleteTree])]),
    program("conda mamba micromamba").verbs(&[
        program("run").valued("-n --name -p --prefix").operands(&[Command]),
        program("install create").valued("-n --name -p --prefix -c --channel -f --file").operands(&[Package]),
        program("list info search activate deactivate update clean"),
        program("remove").unknown_with("--all"),
        program("env").verbs(&[program("list export")]),
    ]),
    program("gem").verbs(&[
        program("install").valued("-v --version").operands(&[Package]),
        program("list search info build uninstall update env which contents"),
        program("push").valued("-k --key --host --otp").act(Publish("rubygems")),
        program("yank").valued("-v --version").act(Destroy("release")),
    ]),
    program("bundle bundler").verbs(&[
        program("exec").operands(&[Command]),
        program("add").valued("-v -g").operands(&[Package]),
        program("install update check list show info outdated lock clean audit"),
    ]),
    program("apt apt-get aptitude dnf yum zypper apk brew port snap winget choco scoop")
        .valued("-o -t --id")
        .options_after_subcommand()
        .verbs(&[
            program("install add reinstall").operands(&[Package]).dry("-s --simulate --dry-run"),
            program("update upgrade list search show info policy clean cleanup outdated"),
            program("doctor deps tap makecache"),
            program("services").verbs(&[program("list info")]),
        ]),
    program("apt-cache dpkg-query ldconfig"),
];

/// `upload REPOSITORY [PATH]`
fn upload_to_hub(run: &mut Run) {
    let first = run.shell.recorder.effects.len();
    run.read(&run.args.operands.get(1).cloned().unwrap_or_else(|| Value::new(".")), true);
    run.shell.recorder.exclude(first, &run.args.values("--exclude"));
    run.send(named(Action::Send, TargetKind::Service, "huggingface.co").with(attribute::VIA, "publish"), "");
}
