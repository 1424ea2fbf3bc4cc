//! git. What it changes inside `.git` in the ordinary course is no effect; what it could lose or send is.

mod checkout;
mod clean;
mod history;
mod merge;
mod pathspec;
mod push;
mod reading;
mod refs;
mod remotes;
mod settings;
mod staging;
mod submodules;
mod work_tree;
mod worktrees;

pub use self::checkout::reverse_own_changes;
pub use self::remotes::check_out_into;
use super::editors::apply_diff;
use super::files::transfer;
use crate::shell::state::transfer::Transfer;
use crate::shell::table::Role::{self, Command, Folder, Read, Script};
use crate::shell::table::{Program, Run, gnu, program};

const LOG_OPTIONS: &str = "-n --max-count --skip --since --until --after --before --author --committer --grep -S -G \
    -L -O --diff-filter --src-prefix --dst-prefix --date";
const MERGE_OPTIONS: &str = "-m --message -F --file -s --strategy -X --strategy-option --onto --mainline --cleanup \
    --into-name --empty --whitespace -C";

/// The options before the subcommand that take a value, but for those that name a folder.
const GLOBAL_OPTIONS: &str = "-c --git-dir --namespace --config-env --super-prefix --attr-source";
const FOLDER_OPTIONS: &str = "-C --work-tree";

const FILTER: Program = program("filter-branch filter-repo")
    .valued("--target")
    .dry("--dry-run --analyze --version")
    .custom(history::rewrite);

pub const PROGRAMS: &[Program] = &[
    program("git").valued(GLOBAL_OPTIONS).options(&[(FOLDER_OPTIONS, Folder)]).help("-h").verbs(VERBS).custom(settings::alias),
    FILTER.named("git-filter-repo git_filter_repo git-filter-branch"),
    program("bfg")
        .valued("-b --strip-blobs-bigger-than -B --strip-biggest-blobs -D --delete-files --delete-folders -p --protect-blobs-from")
        .options(&[("-rt --replace-text -bi --strip-blobs-with-ids", Read)])
        .custom(history::rewrite),
];

const VERBS: &[Program] = &[
    program(
        "status rev-list describe shortlog merge-base name-rev for-each-ref show-ref show-branch ls-tree cherry var",
    ),
    program("check-ignore check-attr check-ref-format check-mailmap count-objects fsck verify-commit verify-tag"),
    program("range-diff diff-tree diff-index diff-files merge-tree patch-id stripspace interpret-trailers whatchanged"),
    program("help version init notes write-tree commit-tree mktree rerere pack-refs replace commit-graph"),
    program("diff show log cat-file").valued(LOG_OPTIONS).options(&[("--output", Role::Write)]).custom(reading::show),
    program("blame annotate hash-object").valued("-L -t").custom(reading::read_last),
    program("grep").valued("-e -f -A -B -C -m --max-depth").help("--help").custom(reading::show),
    program("rev-parse").custom(reading::rev_parse),
    program("ls-files").valued("-x --exclude -X --exclude-from").custom(reading::list_files),
    gnu("add stage").valued("--chmod --pathspec-from-file").dry("-n --dry-run").custom(staging::add),
    gnu("commit")
        .exact_options("--all --allow-empty")
        .valued("-m --message -C -c --author --date --fixup --squash --trailer --cleanup -t --template -F --file")
        .joined("-S -u")
        .dry("--dry-run")
        .custom(staging::commit),
    program("update-index").only_with("--force-remove --cacheinfo --index-info --unresolve").custom(staging::unstage),
    gnu("reset").valued("--pathspec-from-file").custom(checkout::reset),
    gnu("checkout").valued("-b -B --orphan --conflict --pathspec-from-file").custom(checkout::checkout),
    gnu("switch")
        .exact_options("--force")
        .valued("-c -C --create --force-create --orphan --conflict")
        .custom(checkout::switch),
    gnu("restore").valued("-s --source --conflict --pathspec-from-file").custom(checkout::restore),
    gnu("checkout-index").valued("--stage").only_with("-f --force").dry("--prefix --temp").custom(checkout::from_index),
    gnu("read-tree").valued("--prefix").dry("-n --dry-run --index-output").custom(checkout::read_tree),
    program("sparse-checkout").operands(&[Role::Text]).verbs(&[program("init set").custom(clean::narrow_checkout)]),
    gnu("clean").valued("-e --exclude").dry("-n --dry-run").custom(clean::clean),
    gnu("rm").valued("--pathspec-from-file").dry("-n --dry-run").custom(clean::remove),
    gnu("mv").dry("-n --dry-run").custom(|run| transfer(run, Transfer::Move)),
    gnu("apply am")
        .valued("-p -C --exclude --include --whitespace")
        .options(&[("--directory", Folder)])
        .dry("--check --stat --numstat --summary --cached --continue --quit --show-current-patch")
        .custom(apply),
    program("stash").valued("-m --message --pathspec-from-file").custom(clean::stash).verbs(&[
        program("push save").valued("-m --message --pathspec-from-file").custom(clean::stash),
        program("pop apply branch").custom(merge::apply_stash),
        program("list show create store"),
        program("drop clear").custom(refs::drop_stash),
    ]),
    program("worktree").verbs(&[
        program("add").valued("-b -B --reason").custom(worktrees::add),
        gnu("remove").custom(worktrees::remove),
        program("move").custom(worktrees::relocate),
        program("list prune lock unlock repair"),
    ]),
    gnu("merge cherry-pick revert").valued(MERGE_OPTIONS).joined("-S").custom(merge::merge),
    gnu("rebase")
        .exact_options("--merge")
        .valued("-s --strategy -X --strategy-option --onto --empty --whitespace -C")
        .joined("-S")
        .options(&[("-x --exec", Script)])
        .custom(merge::rebase),
    program("bisect").operands(&[Role::Text]).verbs(&[program("run").operands(&[Command])]),
    program("submodule").operands(&[Role::Text]).verbs(&[
        program("foreach").options_first().custom(submodules::for_each),
        program("add").valued("-b --branch --name --depth --reference").custom(remotes::clone),
        program("update").valued("--reference --depth -j --jobs --filter").custom(submodules::update),
        program("deinit").custom(submodules::deinit),
    ]),
    gnu("branch")
        .valued("-u --set-upstream-to --contains --no-contains --points-at --sort --format")
        .custom(refs::branch),
    gnu("tag")
        .valued("-m --message -u --local-user --sort --format --cleanup --trailer --contains --points-at")
        .options(&[("-F --file", Read)])
        .custom(refs::tag),
    program("update-ref").valued("-m").custom(refs::update),
    program("symbolic-ref").valued("-m").custom(refs::point_head),
    program("reflog")
        .operands(&[Role::Text])
        .verbs(&[program("expire delete drop").dry("-n --dry-run").custom(history::drop_unreachable)]),
    gnu("gc").custom(history::collect_garbage),
    program("maintenance").operands(&[Role::Text]).verbs(&[program("run").custom(history::collect_garbage)]),
    gnu("prune").valued("--expire").dry("-n --dry-run").custom(history::prune),
    gnu("repack")
        .exact_options("--cruft")
        .valued("--cruft-expiration --unpack-unreachable --expire-to -g --geometric --window --depth --threads")
        .only_with("-d")
        .custom(history::repack),
    FILTER,
    program("lfs").operands(&[Role::Text]).verbs(&[program("migrate").operands(&[Role::Text]).verbs(&[program(
        "import export",
    )
    .dry("--no-rewrite")
    .custom(history::rewrite)])]),
    gnu("push")
        .exact_options("--force")
        .valued("-o --push-option --repo --receive-pack --exec --recurse-submodules")
        .dry("-n --dry-run")
        .custom(push::push),
    program("fetch pull ls-remote")
        .help("--help")
        .valued("--depth --deepen -j --jobs -s --strategy -X --strategy-option --upload-pack --filter --refmap")
        .custom(remotes::fetch),
    gnu("clone")
        .exact_options("--recurse-submodules")
        .valued("-b --branch --depth -o --origin -c --config --filter -j --jobs --reference --template -u")
        .custom(remotes::clone),
    program("remote").operands(&[Role::Text]).verbs(&[program("add set-url").valued("-t -m").custom(remotes::name)]),
    program("config").valued("-f --file --type --default --comment --value").custom(settings::config),
    program("archive")
        .valued("--format --prefix --remote")
        .options(&[("-o --output", Role::Write)])
        .custom(reading::show),
    program("bundle")
        .verbs(&[program("create").operands(&[Role::Write, Role::Text]), program("verify list-heads unbundle")]),
    program("format-patch").options(&[("-o --output-directory", Role::CreateIn)]),
    program("send-email")
        .valued("--to --cc --from --subject")
        .operands(&[Read])
        .dry("--dry-run")
        .custom(super::remote::mail),
    program("credential").custom(|run| run.read_environment("GIT_CREDENTIAL_PASSWORD")),
];

fn apply(run: &mut Run) {
    if run.has("--abort --skip") {
        return merge::abort(run);
    }
    let strip = run.args.value("-p").and_then(|count| count.text.parse().ok());
    for file in run.args.rest_or(0, "-") {
        let diff = run.read(&file, false);
        apply_diff(run, &diff, strip);
    }
}
