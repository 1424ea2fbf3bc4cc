//! git. What it changes inside `.git` in the ordinary course is no effect; what it could lose or send is.

mod refs;
mod repository;
mod worktree;

pub use self::worktree::{check_out_into, reverse_own_changes};
use super::editors::apply_diff;
use super::files::transfer;
use crate::shell::files::Write;
use crate::shell::selection::Selection;
use crate::shell::table::Role::{self, Command, Folder, Read, Script};
use crate::shell::table::{Program, Run, gnu, program};
use crate::shell::transfer::Transfer;
use crate::shell::value::{Value, base_name, is_known};

const LOG_OPTIONS: &str = "-n --max-count --skip --since --until --after --before --author --committer --grep -S -G \
    -L -O --diff-filter --src-prefix --dst-prefix --date";
const MESSAGE: &str = "-m --message -s --strategy -X --strategy-option --onto --mainline";

pub const PROGRAMS: &[Program] = &[program("git")
    .valued("-c --git-dir --namespace --config-env --super-prefix")
    .options(&[("-C --work-tree", Folder)])
    .verbs(VERBS)
    .custom(alias)];

const VERBS: &[Program] = &[
    program(
        "status rev-list describe shortlog merge-base name-rev for-each-ref show-ref show-branch ls-tree \
             cherry var",
    ),
    program(
        "check-ignore check-attr check-ref-format check-mailmap count-objects fsck verify-commit \
             verify-tag help version",
    ),
    program(
        "range-diff diff-tree diff-index diff-files merge-tree patch-id stripspace interpret-trailers \
             whatchanged",
    ),
    program(
        "init notes symbolic-ref write-tree commit-tree mktree update-index rerere repack pack-refs \
             maintenance prune",
    ),
    program("gc").custom(refs::collect_garbage),
    program("sparse-checkout replace lfs commit-graph"),
    program("diff show log cat-file").valued(LOG_OPTIONS).options(&[("--output", Role::Write)]).custom(worktree::show),
    program("blame annotate hash-object").valued("-L -t").custom(worktree::read_last),
    program("grep").valued("-e -f -A -B -C -m --max-depth").custom(worktree::show),
    program("rev-parse").custom(repository::rev_parse),
    program("ls-files").valued("-x --exclude -X --exclude-from").custom(list_files),
    gnu("add stage").valued("--chmod --pathspec-from-file").dry("-n --dry-run").custom(worktree::add),
    gnu("commit")
        .whole("--all --allow-empty")
        .valued("-m --message -C -c --author --date --fixup --squash --trailer --cleanup -t --template -F --file")
        .joined("-S -u")
        .dry("--dry-run")
        .custom(worktree::commit),
    gnu("reset").custom(worktree::reset),
    gnu("checkout").valued("-b -B --orphan --conflict").custom(worktree::checkout),
    gnu("switch").whole("--force").valued("-c -C --create --force-create --orphan").custom(worktree::switch),
    gnu("restore").valued("-s --source --conflict").custom(worktree::restore),
    program("checkout-index").only_with("-f --force").dry("--prefix").custom(worktree::restore_all),
    program("read-tree").only_with("-u").custom(worktree::restore_all),
    gnu("clean").valued("-e --exclude").dry("-n --dry-run").custom(worktree::clean),
    gnu("rm").dry("-n --dry-run --cached").custom(worktree::remove),
    gnu("mv").dry("-n --dry-run").custom(|run| transfer(run, Transfer::Move)),
    gnu("apply am")
        .valued("-p -C --exclude --include --whitespace")
        .options(&[("--directory", Folder)])
        .dry("--check --stat --numstat --summary --cached --abort --continue --skip")
        .custom(apply),
    program("stash").valued("-m --message").custom(worktree::stash).verbs(&[
        program("push").valued("-m --message").custom(worktree::stash),
        program("save list show pop apply branch create store"),
        program("drop clear").custom(refs::drop_stash),
    ]),
    program("worktree").verbs(&[
        program("add").valued("-b -B --reason").custom(worktree::add_worktree),
        gnu("remove").custom(worktree::remove_worktree),
        program("move").custom(|run| transfer(run, Transfer::Move)),
        program("list prune lock unlock repair"),
    ]),
    program("merge cherry-pick revert").valued(MESSAGE),
    program("rebase").valued(MESSAGE).options(&[("-x --exec", Script)]),
    program("bisect").operands(&[Role::Text]).verbs(&[program("run").operands(&[Command])]),
    program("submodule").operands(&[Role::Text]).verbs(&[
        program("foreach").ordered().custom(|run| _ = run.start_script(&Value::join(&run.args.operands, " "))),
        program("add").valued("-b --branch --name --depth").custom(refs::clone),
        gnu("deinit").only_with("-f --force").custom(worktree::restore),
    ]),
    gnu("branch").valued("-u --set-upstream-to --contains --points-at --sort --format").custom(refs::branch),
    gnu("tag")
        .valued("-m --message -u --sort --format")
        .options(&[("-F --file", Read)])
        .only_with("-d --delete")
        .custom(refs::delete_tags),
    program("update-ref").valued("-m").custom(refs::update),
    program("reflog")
        .operands(&[Role::Text])
        .verbs(&[program("expire delete drop").dry("-n --dry-run").custom(refs::expire)]),
    program("filter-branch filter-repo").dry("--dry-run --analyze").custom(refs::rewrite),
    gnu("push")
        .whole("--force")
        .valued("-o --push-option --repo --receive-pack --exec")
        .dry("-n --dry-run")
        .custom(refs::push),
    program("fetch pull ls-remote")
        .valued("--depth --deepen -j --jobs -s -X --upload-pack --filter")
        .custom(refs::fetch),
    gnu("clone")
        .whole("--recurse-submodules")
        .valued("-b --branch --depth -o --origin -c --config --filter -j --jobs --reference --template -u")
        .custom(refs::clone),
    program("remote")
        .operands(&[Role::Text])
        .verbs(&[program("add set-url").valued("-t -m").custom(refs::name_remote)]),
    program("config").valued("-f --file --type --default").custom(config),
    program("archive")
        .valued("--format --prefix --remote")
        .options(&[("-o --output", Role::Write)])
        .custom(worktree::show),
    program("bundle")
        .verbs(&[program("create").operands(&[Role::Write, Role::Text]), program("verify list-heads unbundle")]),
    program("format-patch").options(&[("-o --output-directory", Role::Fill)]),
    program("send-email")
        .valued("--to --cc --from --subject")
        .operands(&[Read])
        .dry("--dry-run")
        .custom(super::remote::mail),
    program("credential").custom(|run| run.read_environment("GIT_CREDENTIAL_PASSWORD")),
];

/// A subcommand that the line itself defines with `-c alias.NAME=…`.
fn alias(run: &mut Run) {
    let Some(verb) = run.args.operands.first() else {
        return;
    };
    let prefix = format!("alias.{}=", verb.text);
    let defined =
        run.args.values("-c").into_iter().find_map(|setting| Some(setting.with(setting.text.strip_prefix(&prefix)?)));
    let after = run.words.iter().skip_while(|word| word.text != verb.text).skip(1);
    match defined.as_ref().map(|text| Value::join([text].into_iter().chain(after), " ")) {
        Some(line) => run.wrap_script(
            &line.with(line.text.strip_prefix('!').map_or_else(|| format!("git {}", line.text), Into::into)),
        ),
        None => {
            run.verb = verb.text.clone();
            run.unknown();
        }
    }
}

fn list_files(run: &mut Run) {
    let only = match (run.has("-o --others"), run.has("-i --ignored"), run.has("--exclude-standard")) {
        (false, ..) => vec!["tracked"],
        (true, true, _) => vec!["ignored"],
        (true, false, true) => vec!["untracked"],
        (true, false, false) => vec!["untracked", "ignored"],
    };
    let mut lines = String::new();
    for path in run.args.rest_or(0, ".") {
        let (folder, names) = pathspec(&run.shell.spelled(&path.text));
        lines.extend([
            &run.shell.select(&folder, Selection { names, only: only.clone(), ..Selection::default() }),
            "\n",
        ]);
    }
    run.print(lines);
}

/// The folder that a pathspec starts in, and the glob that names in it must match.
fn pathspec(spec: &str) -> (String, Vec<String>) {
    let Some(wild) = spec.find(['*', '?']).filter(|_| is_known(spec)) else {
        return (spec.into(), Vec::new());
    };
    let folder = spec.get(..wild).and_then(|start| start.rsplit_once('/')).map_or(".", |(folder, _)| folder);
    (folder.into(), vec![base_name(spec).into()])
}

fn apply(run: &mut Run) {
    let strip = run.args.value("-p").and_then(|count| count.text.parse().ok());
    for file in run.args.rest_or(0, "-") {
        let diff = run.read(&file, false);
        apply_diff(run, &diff, strip);
    }
}

fn config(run: &mut Run) {
    let asks = run.has("--get --get-all --get-regexp -l --list") || matches!(run.args.word(0), "get" | "list");
    let sets = !asks && (run.args.operands.len() > 1 || run.has("--unset --unset-all --remove-section -e --edit"));
    let global = run.has("--global").then(|| Value::new(run.shell.with_home("~/.gitconfig")));
    match run.args.value("-f --file").or(global) {
        Some(file) if sets => run.write(&file, Write::Edit),
        Some(file) if !run.has("--global") => _ = run.read(&file, false),
        _ => {}
    }
}
