//! Compilers, build tools and test runners. The output that they keep in their own folders is no effect.

use super::suites;
use crate::shell::table::Act::{Declares, Publish, Tasks};
use crate::shell::table::Role::{self, Command, Edit, Execute, Folder, Package, Read, Text, Write};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::Value;

const CARGO: &str = "-p --package --bin --example --test --bench -F --features --target --target-dir --manifest-path \
    --profile -j --jobs --exclude --message-format --color --config -Z --version --vers --branch --tag --rev --root \
    --registry --index --rename --path";
const GO: &str = "-run -bench -benchtime -count -timeout -tags -ldflags -gcflags -p -parallel -cpu -mod -skip -fuzz \
    -fuzztime -covermode -coverpkg -vet -exec";
const TEST_RUNNER: Program = program("unittest doctest nose2 behave rspec bats busted")
    .valued("-k -s -p -t -e --filter --tag --format")
    .operands(&[Execute])
    .implied(".");

pub const PROGRAMS: &[Program] = &[
    program("cargo cross")
        .valued(CARGO)
        .options(&[("-C", Folder), ("--token", Role::Password)])
        .options_after_subcommand()
        .help("-h")
        .verbs(&[
            program(
                "build b check c doc d rustc rustdoc tree metadata search info version help locate-project pkgid \
             fetch",
            ),
            program("clean")
                .dry("-n --dry-run")
                .custom(|run| run.args.values("--target-dir").iter().for_each(|folder| run.shell.delete(folder, true))),
            program("update generate-lockfile vendor package audit deny outdated machete expand udeps"),
            program("test t bench nextest llvm-cov tarpaulin miri fuzz").act(Tasks("Cargo.toml")),
            program("run r").custom(run_built),
            program("fmt")
                .dry("--check")
                .custom(|run| format_crate(run, !run.words.iter().any(|word| word.text == "--check"))),
            program("clippy").custom(|run| format_crate(run, run.has("--fix"))),
            program("fix").custom(|run| format_crate(run, true)),
            program("install binstall").options(&[("--git", Role::Url)]).operands(&[Package]),
            program("uninstall").custom(uninstall),
            program("add")
                .options(&[("--git", Role::Url)])
                .operands(&[Package])
                .dry("-n --dry-run")
                .act(Declares("Cargo.toml")),
            program("remove rm").dry("-n --dry-run").act(Declares("Cargo.toml")),
            program("new init").valued("--name --edition --vcs").operands(&[Role::CreateIn]).implied("."),
            program("publish").dry("-n --dry-run").act(Publish("crates.io")),
            program("yank").dry("--undo").act(crate::shell::table::Act::Destroy("release")),
        ]),
    program("rustup").verbs(&[
        program("run").operands(&[Text, Command]),
        program("show which check doc toolchain target component install update default override"),
    ]),
    program("rustc rustdoc")
        .valued("--edition --target -C -L -l --crate-type --crate-name --cfg --print --explain")
        .options(&[("-o", Write)])
        .operands(&[Read]),
    program("go").single_dash().options(&[("-C", Folder)]).verbs(&[
        program("build").single_dash().valued(GO).options(&[("-o", Write)]),
        program("test")
            .single_dash()
            .valued(GO)
            .options(&[("-o -coverprofile -cpuprofile -memprofile", Write)])
            .operands(&[Execute])
            .implied("."),
        program("run").single_dash().valued(GO).options_first().custom(run_go),
        program("vet list doc version help clean"),
        program("env").single_dash().unknown_with("-w -u"),
        program("mod work").verbs(&[
            program("init edit tidy use sync").act(Tasks("go.mod")),
            program("download graph verify why vendor"),
        ]),
        program("get install").single_dash().valued(GO).operands(&[Package]),
        program("fmt fix").single_dash().dry("-n -diff").operands(&[Edit]).implied(".").files("*.go"),
        program("tool").verbs(&[program("cover pprof nm objdump").single_dash().options(&[("-o", Write)])]),
    ]),
    program("rake").dry("-n --dry-run -T --tasks").custom(|run| super::migrations::task(run, "Rakefile")),
    program("mix").custom(|run| super::migrations::task(run, "mix.exs")),
    program("cmake").options_first().custom(cmake),
    program("ctest meson").act(Tasks("CMakeLists.txt")),
    program("ninja").options(&[("-C", Folder)]).dry("-n").act(Tasks("build.ninja")),
    program("bazel bazelisk").act(Tasks("BUILD.bazel")),
    program("gradle gradlew").dry("-m --dry-run").custom(|run| build_or_publish(run, "build.gradle", "publish")),
    program("mvn mvnw").custom(|run| build_or_publish(run, "pom.xml", "deploy")),
    program("sbt").custom(|run| build_or_publish(run, "build.sbt", "publish")),
    program("dotnet").verbs(&[
        program("build restore clean publish pack list"),
        program("test run new sln add remove").act(Tasks(".")),
        program("format").dry("--verify-no-changes").custom(|run| run.edit(&Value::new("."), "*.cs")),
        program("nuget").verbs(&[program("push")
            .valued("-s --source")
            .options(&[("-k --api-key", Role::Password)])
            .act(Publish("nuget.org"))]),
        program("ef").custom(|run| super::migrations::task(run, ".")),
    ]),
    program("swift zig stack cabal dune xcodebuild flutter dart").verbs(&[
        program("build analyze doctor version clean"),
        program("test run pub package").act(Tasks(".")),
        program("fmt format")
            .dry("--check --set-exit-if-changed")
            .operands(&[Edit])
            .implied(".")
            .files("*.zig *.dart *.swift *.ml"),
    ]),
    program("cc c++ gcc g++ clang clang++ ld as nasm gfortran")
        .valued("-I -L -l -D -U -x -include -isystem -MF -MT -target -framework")
        .options(&[("-o", Write)])
        .operands(&[Read]),
    program("javac kotlinc scalac")
        .single_dash()
        .valued("-cp -classpath -source -target -release")
        .options(&[("-d", Role::CreateIn)])
        .operands(&[Read]),
    program("luac").options(&[("-o", Write)]).operands(&[Read]),
    program("pkg-config nproc getconf"),
    program("pytest py.test")
        .valued(
            "-k -m -n -p -c -o -W -r --tb --maxfail --durations --ignore --deselect --rootdir --timeout \
             --cov-report --color",
        )
        .options(&[("--junitxml --junit-xml --html --log-file", Write), ("--basetemp", Role::DeleteTree)])
        .operands(&[Execute])
        .implied(".")
        .custom(|run| suites::run_on_production(run, &suites::PYTHON)),
    TEST_RUNNER,
    TEST_RUNNER.named("phpunit pest").custom(suites::run_php),
    program("coverage").verbs(&[
        program("run").valued("--source --rcfile --omit --include").options_first().custom(cover),
        program("report html xml json lcov combine erase"),
    ]),
    program("pre-commit lefthook prek").verbs(&[program("run").act(Tasks(".")), program("validate-config")]),
    program("mkdocs sphinx-build hugo jekyll mdbook doxygen").act(Tasks(".")),
];

fn format_crate(run: &mut Run, rewrites: bool) {
    let files: Vec<_> = run.args.operands.iter().filter(|word| word.text.ends_with(".rs")).cloned().collect();
    for path in files.iter().chain([&Value::new(".")]).filter(|_| rewrites) {
        run.edit(path, "*.rs");
    }
}

fn uninstall(run: &mut Run) {
    let home = run.args.value("--root").unwrap_or_else(|| Value::new(run.shell.with_home("~/.cargo")));
    run.args.rest(0).iter().for_each(|name| run.shell.delete(&home.child("bin").child(&name.text), false));
}

fn run_built(run: &mut Run) {
    run.act(Tasks("Cargo.toml"));
    super::shells::unread(run, &Value::new("cargo run"), &run.args.rest(0));
}

fn run_go(run: &mut Run) {
    let operands = run.args.rest(0);
    let Some((package, arguments)) = operands.split_first() else {
        return;
    };
    if package.text.contains('@') {
        run.package(package)
    } else {
        _ = super::shells::script_file(run, package)
    }
    super::shells::unread(run, &Value::new("go run"), arguments);
}

/// `cmake -E` is a portable `rm`, `cp` and so on.
fn cmake(run: &mut Run) {
    let [mode, tool, arguments @ ..] = run.words else {
        return run.act(Tasks("CMakeLists.txt"));
    };
    let same: &[&str] = match tool.text.as_str() {
        _ if mode.text != "-E" => return run.act(Tasks("CMakeLists.txt")),
        "rm" | "remove" => &["rm"],
        "remove_directory" => &["rm", "-r"],
        "copy" | "copy_if_different" | "copy_directory" => &["cp", "-r"],
        "rename" => &["mv"],
        "make_directory" => &["mkdir"],
        _ => return run.unknown(),
    };
    run.wrap(&same.iter().map(|word| Value::new(*word)).chain(arguments.iter().cloned()).collect::<Vec<_>>());
}

fn build_or_publish(run: &mut Run, file: &'static str, goal: &str) {
    super::migrations::task(run, file);
    if run.args.operands.iter().any(|word| word.text.starts_with(goal) && !word.text.ends_with("Local")) {
        run.args.operands.clear();
        run.act(Publish("maven"));
    }
}

fn cover(run: &mut Run) {
    let lead: &[&str] = if run.has("-m") { &["python", "-m"] } else { &["python"] };
    run.wrap(&lead.iter().map(|word| Value::new(*word)).chain(run.args.rest(0)).collect::<Vec<_>>());
}
