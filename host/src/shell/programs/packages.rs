//! Package managers other than JavaScript's. What they keep in their own folders is no effect.

use super::javascript::run_package;
use crate::shell::table::Act::{Declares, Destroy, Publish, Query};
use crate::shell::table::Role::{self, Command, Folder, Package, Read};
use crate::shell::table::{Program, program};

const PIP: &str = "-t --target -c --constraint --python -p --prefix --platform --python-version --only-binary \
    --no-binary --extra --group --upgrade-strategy --cache-dir --timeout --trusted-host";
const UV_RUN: &str = "-p --python --extra --group --only-group --package --env-file --project --from --spec \
    --with-requirements";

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
    program("list show freeze check uninstall cache config debug inspect tree help"),
    program("index search").act(Query("pypi")),
];
const PUBLISH_TO_PYPI: Program = program("publish upload")
    .valued("-r --repository --repository-url --publish-url -u --username --index")
    .options(&[("-p --password -t --token", Role::Password)])
    .dry("--dry-run")
    .act(Publish("pypi"));
const RUN_TOOL: Program =
    program("uvx").valued(UV_RUN).options(&[("-w --with", Package)]).ordered().custom(run_package);

pub const PROGRAMS: &[Program] = &[
    program("pip").verbs(PIP_VERBS),
    program("uv").options(&[("--directory", Folder)]).valued("--project").shared().verbs(&[
        program("run")
            .valued(UV_RUN)
            .options(&[("-w --with", Package)])
            .ordered()
            .custom(super::interpreters::run_in_environment),
        program("pip").verbs(PIP_VERBS),
        program("add").valued(PIP).operands(&[Package]).act(Declares("pyproject.toml")),
        program("remove").act(Declares("pyproject.toml")),
        program("tool").verbs(&[
            RUN_TOOL.named("run"),
            program("install").operands(&[Package]),
            program("list uninstall upgrade dir"),
        ]),
        program("sync lock tree build venv python init export version cache self help"),
        PUBLISH_TO_PYPI,
    ]),
    RUN_TOOL,
    program("pipx").verbs(&[
        RUN_TOOL.named("run"),
        program("install inject").operands(&[Package]),
        program("list uninstall upgrade ensurepath"),
    ]),
    program("poetry pdm pipenv hatch rye pixi flit").options(&[("-C --directory", Folder)]).verbs(&[
        program("run").valued("-e").ordered().custom(super::interpreters::run_in_environment),
        program("add install").valued("-G --group -E --extras --with --without --only").operands(&[Package]),
        program("lock sync update remove show list check build env version export config info graph"),
        PUBLISH_TO_PYPI,
    ]),
    program("twine maturin").verbs(&[PUBLISH_TO_PYPI, program("check build develop")]),
    program("virtualenv venv")
        .valued("-p --python --prompt")
        .operands(&[Role::Fill])
        .when(&[("--clear", &[Role::Purge])]),
    program("conda mamba micromamba").verbs(&[
        program("run").valued("-n --name -p --prefix").operands(&[Command]),
        program("install create").valued("-n --name -p --prefix -c --channel -f --file").operands(&[Package]),
        program("list info search activate deactivate env update remove clean config"),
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
        program("install update check list show info outdated lock config clean audit"),
    ]),
    program("composer").verbs(&[
        program("require").operands(&[Package]),
        program("install update show validate outdated remove dump-autoload audit"),
    ]),
    program("apt apt-get aptitude dnf yum zypper apk brew port snap winget choco scoop")
        .valued("-o -t --id")
        .shared()
        .verbs(&[
            program("install add reinstall").operands(&[Package]).dry("-s --simulate --dry-run"),
            program(
                "update upgrade list search show info policy remove purge autoremove del uninstall clean cleanup \
             outdated",
            ),
            program("doctor deps services tap makecache"),
        ]),
    program("apt-cache dpkg-query ldconfig"),
];
