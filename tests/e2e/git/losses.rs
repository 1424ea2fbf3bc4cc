//! The effects of git commands against real git. Whatever a generated command loses in a generated repository must be
//! covered by an effect.
//!
//! Every line of a file and every commit message is a token that occurs nowhere else. A token is lost if no file, index,
//! ref or stash holds it afterwards.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use hookrein::base::paths;
use hookrein::model::{Action, Dialect, Effect, Environment, TargetKind, attribute};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// `HOOKREIN_GIT_CASES` asks for another number.
const CASES: usize = 50;

/// Making a repository takes longer than running a line in it.
const LINES_PER_REPOSITORY: usize = 5;

/// `put FILE` adds a token to a file, and `save` commits with one.
const FUNCTIONS: &str = r#"
    put() { mkdir -p "$(dirname "$1")"; echo "token-$((n += 1))" >> "$1"; }
    save() { git commit -q --allow-empty -m "token-$((n += 1))" "$@"; }
"#;

/// A project with a remote that is ahead of it, a second branch, a tag and a submodule.
const TEMPLATE: &str = r#"
    printf '[user]\nname = dev\nemail = dev@example.com\n[core]\nfsync = none\n[maintenance]\nauto = false\n[protocol "file"]\nallow = always\n' > .gitconfig
    git init -q -b main --template= library; (cd library; put a; git add a; save)
    git init -q -b main --template= project; cd project; printf '*.env\nside/\n' > .gitignore
    for file in a b d/c d/e/f; do put $file; done; git submodule -q add ~/library lib; git add .; save
    git checkout -qb other; for file in a new d/new old.env; do put $file; git add -f $file; done; save
    git checkout -q main; put a; save -a; git tag v1; put b; save -a
    git clone -q --bare --template= . ../origin.git; git remote add origin ../origin.git; git fetch -q origin
    git branch -qu origin/main; git reset -q --hard v1
"#;

/// The work trees that there can be, outermost first.
const WORK_TREES: [&str; 4] = ["project", "project/lib", "project/inner", "project/side/fix"];

#[rustfmt::skip]
const FILES: &[&str] = &["a", "b", "d/c", "d/e/f", "new", "d/new", "extra/x", "old.env", "d/e/my.env", "lib/a", "lib/new"];

/// `%` stands for a file.
#[rustfmt::skip]
const STEPS: &[&str] = &[
    "put %", "put %", "put %", "put a; put d/c; put new", "put old.env; put d/e/my.env; put d/new", "put lib/a; put lib/new",
    "put %; git add %", "put %; git add %; put %", "put %; git add %; rm %", "put %; git add %; git show HEAD:% > %",
    "git rm -q --cached %; put %", "rm -f %; put %/inside", "rm -r d; put d", "put %; git add %; save", "save",
    "put %; git stash -qu", "put b; git stash -q; git stash drop -q", "git checkout -q --detach; put b; save -a",
    "git checkout -qb topic origin/main; git reset -q --hard v1", "git checkout -qb spike; put b; save -a; git checkout -q main",
    "git merge other; put a", "git rebase other; put a", "git cherry-pick other", "git branch d",
    "git tag -f v1 $(git commit-tree -m token-$((n += 1)) HEAD^{tree})", "git checkout -q other; put b; save -a",
    "git worktree add -q --detach side/fix; put side/fix/%", "git worktree add -q --detach side/fix; (cd side/fix; save)",
    "git init -q inner; (cd inner; save; put x)", "(cd lib; git checkout -q --detach; put a; save -a)",
    "git config submodule.recurse true", "git config push.default upstream", "git config push.default matching",
    "git config remote.origin.push +HEAD:refs/heads/other", "git repack -qad", "git pack-refs --all",
    "echo extra/ >> .gitignore; put extra/x",
];

/// `%` stands for a pathspec, and `^` for a revision.
#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "git reset --hard", "git reset --hard ^", "git reset ^", "git reset --soft ^", "git reset --keep ^", "git reset --merge ^",
    "git reset --merge", "git reset -- %", "git reset --recurse-submodules --hard", "git checkout %", "git checkout -- %",
    "git checkout ^ -- %", "git checkout ^ %", "git checkout ^", "git checkout -f", "git checkout -f ^", "git checkout -B spike ^",
    "git checkout -", "git checkout --theirs %", "git checkout --ours -- %", "git checkout -m %", "yes | git checkout -p",
    "git checkout --recurse-submodules %", "git switch other", "git switch -d ^", "git switch --discard-changes other",
    "git switch -C other", "git restore %", "git restore -S %", "git restore -SW %", "git restore -s ^ %", "git restore -2 %",
    "echo % | git restore --pathspec-from-file=-", "cd d && git checkout .", "git -C d restore :/", "git checkout-index -fa",
    "git read-tree --reset -u ^", "git read-tree -m -u ^", "git read-tree ^", "git clean -f", "git clean -fd %", "git clean -fdx",
    "git clean -fdX", "git clean -ffd", "git clean -ffdx %", "git clean -ffdX", "git clean -fdX -e new", "git clean -fd -e '!*.env'",
    "git clean -fdx -e '*.env'", "git reset --hard && git clean -fd", "git rm -rf . && git clean -fd", "git stash && git clean -fd",
    "git rm -r %", "git rm -rf %", "git rm -rf --cached %", "git mv -f b new", "git add -A", "git commit -a --amend -m Amended",
    "git stash", "git stash -a", "git stash push -- %", "git stash pop", "git stash drop", "git stash clear", "git merge ^",
    "git merge --abort", "git cherry-pick other", "git cherry-pick --abort", "git revert --no-edit ^", "git rebase ^",
    "git rebase --abort", "git rebase --skip", "git pull --rebase", "git branch -D spike other", "git branch -f spike ^",
    "git branch -M other spike", "git branch -C main spike", "git tag -d v1", "git tag -f v1", "git update-ref -d refs/stash",
    "git update-ref refs/heads/spike ^", "git fetch origin +other:spike", "git fetch -f --tags", "git push -f", "git push",
    "git push origin +HEAD:heads/main", "git push -f origin topic main", "git push origin :other", "git push --mirror",
    "git worktree remove fix", "git worktree remove -f fix", "git submodule foreach git reset --hard",
    "git submodule foreach 'git clean -fd'", "git submodule update", "git submodule update -f", "git submodule deinit -f lib",
    "git sparse-checkout set d/x", "git prune", "git gc", "git gc --prune=now", "git repack -ad",
];

#[rustfmt::skip]
const PATHSPECS: &[&str] = &[".", ".", "a", "d", "d/c", "new", "lib", "side", "'*c'", "'d/*'", "'[ab]'", "':!b'", "':(icase)A'"];
const REVISIONS: &[&str] = &["other", "other", "origin/main", "HEAD~", "HEAD", "v1", "main", "@{u}"];

fn steps() -> impl Strategy<Value = String> {
    let step = (select(STEPS), select(FILES)).prop_map(|(step, file)| step.replace('%', file) + "\n");
    prop::collection::vec(step, 5..12).prop_map(|steps| steps.concat())
}

fn lines(command: &'static str) -> impl Strategy<Value = String> {
    (select(PATHSPECS), select(REVISIONS))
        .prop_map(move |(pathspec, revision)| command.replace('%', pathspec).replace(" ^", &format!(" {revision}")))
}

/// A home of its own, which holds all that the scripts touch.
struct Home {
    path: PathBuf,
    _folder: tempfile::TempDir,
}

impl Home {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { path: folder.path().canonicalize().unwrap(), _folder: folder }
    }

    fn template() -> Self {
        let home = Self::new();
        assert!(home.bash("", &format!("set -e; n=0; {FUNCTIONS} {TEMPLATE} echo done")).ends_with("done\n"));
        home
    }

    /// Many of the commands fail, which is part of what is tested.
    fn bash(&self, folder: &str, script: &str) -> String {
        let mut bash = Command::new("bash");
        bash.args(["-c", script]).current_dir(self.path.join(folder)).env_clear().stdin(Stdio::null());
        bash.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &self.path).env("GIT_EDITOR", "true");
        bash.env("GIT_CEILING_DIRECTORIES", &self.path).env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_OPTIONAL_LOCKS", "0");
        bash.envs(std::env::var_os("GIT_DEFAULT_REF_FORMAT").map(|format| ("GIT_DEFAULT_REF_FORMAT", format)));
        String::from_utf8(bash.output().unwrap().stdout).unwrap()
    }

    fn copy_from(&self, other: &Self) {
        fs::remove_dir_all(&self.path).unwrap();
        assert!(Command::new("cp").arg("-a").args([&other.path, &self.path]).status().unwrap().success());
    }

    fn absolute(&self, path: &str) -> String {
        self.path.join(path).to_str().unwrap().to_owned()
    }
}

/// Where a token is. The paths are absolute.
#[derive(Clone, Debug)]
enum Holder {
    /// `class` is a value of the attribute `only`.
    File {
        path: String,
        top: String,
        class: &'static str,
        is_in_conflict: bool,
    },
    Index {
        path: String,
        top: String,
    },
    /// By the name that an effect gives it.
    Ref {
        name: String,
        top: String,
    },
    RemoteBranch {
        name: String,
    },
    Objects,
}

/// The holders of each token. What the remote and the object store hold counts apart from the rest.
type Holders = BTreeMap<String, Vec<Holder>>;

fn tokens(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| c.is_whitespace() || c == '+' || c == ':')
        .filter_map(|word| word.find("token-").map(|at| word[at..].into()))
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

fn holders(home: &Home) -> Holders {
    let mut found = Holders::new();
    let mut add = |token: String, holder: &Holder| found.entry(token).or_default().push(holder.clone());
    let mut statuses = Vec::new();
    for folder in WORK_TREES.into_iter().filter(|folder| home.path.join(folder).join(".git").exists()) {
        let script = "git status --porcelain --no-renames --ignored=matching -uall --ignore-submodules; echo ~~~~
            git grep --cached token-; echo ~~~~; git rev-parse HEAD; git for-each-ref --format='%(objectname) %(refname)'
            git log -g --format='%H refs/stash' refs/stash --; echo ~~~~
            git log -m -p --format='~~~~%H %P%n%s' --ignore-missing HEAD --all $(git log -g --format=%H refs/stash --)";
        let (top, output) = (home.absolute(folder), home.bash(folder, script));
        let sections: Vec<_> = output.splitn(4, "~~~~\n").collect();
        let changed =
            sections[0].lines().map(|line| (paths::join(&top, line[3..].trim_end_matches('/')), line[..2].to_owned()));
        statuses.push((top.clone(), changed.collect::<Vec<_>>()));
        for (path, text) in sections[1].lines().filter_map(|line| line.split_once(':')) {
            tokens(text)
                .for_each(|token| add(token, &Holder::Index { path: paths::join(&top, path), top: top.clone() }));
        }
        for (id, name) in sections[2].lines().map(|line| line.split_once(' ').unwrap_or((line, "HEAD"))) {
            let name = name.strip_prefix("refs/heads/").unwrap_or(name).replace("refs/stash", "stash");
            let holder = match name.strip_prefix("refs/remotes/origin/") {
                Some(name) => Holder::RemoteBranch { name: name.into() },
                None => Holder::Ref { name, top: top.clone() },
            };
            reached_from(id, sections[3]).into_iter().for_each(|token| add(token, &holder));
        }
    }
    for file in files_below(&home.path.join("project")) {
        let path = file.to_str().unwrap();
        let (top, changed) = statuses.iter().rfind(|(top, _)| paths::within(path, top)).unwrap();
        let code =
            changed.iter().rfind(|(listed, code)| listed == path || (code == "!!" && paths::within(path, listed)));
        let code = code.map_or("", |(_, code)| code);
        let class = match code {
            "" => "clean",
            "??" => "untracked",
            "!!" => "ignored",
            _ => "tracked",
        };
        let is_in_conflict = code.contains('U') || code == "AA";
        let holder = Holder::File { path: path.into(), top: top.clone(), class, is_in_conflict };
        tokens(&fs::read_to_string(&file).unwrap()).for_each(|token| add(token, &holder));
    }
    let script = "git for-each-ref --format='%(objectname) %(refname:short)' refs/heads; echo ~~~~
        git log --format='~~~~%H %P%n%s' --all; echo ~~~~; git -C ~/project cat-file --batch-all-objects --batch-check";
    let output = home.bash("origin.git", script);
    let sections: Vec<_> = output.splitn(3, "~~~~\n").collect();
    for (id, name) in sections[0].lines().filter_map(|line| line.split_once(' ')) {
        let holder = Holder::RemoteBranch { name: name.into() };
        reached_from(id, sections[1]).into_iter().for_each(|token| add(format!("pushed {token}"), &holder));
    }
    sections[2].lines().for_each(|object| add(object.into(), &Holder::Objects));
    found
}

/// The tokens of a commit and its ancestors, in a log that starts each commit with `~~~~ID PARENTS`.
fn reached_from(id: &str, log: &str) -> BTreeSet<String> {
    let commits: Vec<_> = log.split("~~~~").filter_map(|commit| commit.split_once('\n')).collect();
    let (mut pending, mut seen, mut found) = (vec![id], BTreeSet::new(), BTreeSet::new());
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            for (ids, text) in commits.iter().filter(|(ids, _)| ids.starts_with(id)) {
                pending.extend(ids.split_whitespace().skip(1));
                found.extend(tokens(text));
            }
        }
    }
    found
}

fn values<'a>(effect: &'a Effect, name: &str) -> Vec<&'a str> {
    effect.attributes.iter().filter(|(key, _)| key == name).map(|(_, value)| value.as_str()).collect()
}

fn covers_file(effect: &Effect, path: &str, top: &str, class: &str, needs_discards: bool) -> bool {
    let target = &effect.target.resolved;
    let Some(below) = paths::relative(path, target).filter(|below| below.is_empty() || effect.tree) else {
        return false;
    };
    let fits = |glob: &&str| below.split('/').any(|name| fast_glob::glob_match(glob, name));
    let (only, matching) = (values(effect, attribute::ONLY), values(effect, attribute::MATCHING));
    let is_plain =
        effect.action == Action::Delete || effect.attribute(attribute::DISCARDS).is_some() || !needs_discards;
    effect.target.kind == TargetKind::Path
        && effect.action.changes_target()
        // A class is one of the work tree that the effect is on, not of another inside it.
        && (only.is_empty() || (only.contains(&class) && paths::within(target, top) && is_plain))
        && (matching.is_empty() || matching.iter().any(fits))
        && !values(effect, attribute::EXCEPT).iter().any(fits)
}

fn covers(effect: &Effect, holder: &Holder) -> bool {
    let remote = effect.attribute(attribute::REMOTE);
    let is_ref = |name: &str| {
        effect.target.kind == TargetKind::Ref
            && fast_glob::glob_match(effect.target.resolved.replace("/*", "/**"), name)
    };
    match holder {
        Holder::File { path, top, class, is_in_conflict } => covers_file(effect, path, top, class, !is_in_conflict),
        // Staging a file again replaces the version that was staged, as an edit replaces the text before it.
        Holder::Index { path, top } => {
            covers_file(effect, path, top, "tracked", false)
                || is_ref("index")
                || effect.attribute(attribute::VIA).is_some()
        }
        Holder::Ref { name, top } => {
            let names_commit = effect.attribute(attribute::COMMIT).is_some() || effect.target.resolved.contains('*');
            (is_ref(name) && remote.is_none() && names_commit)
                || covers_file(effect, &format!("{top}/.git"), top, "", true)
        }
        Holder::RemoteBranch { name } => {
            let is_forced = effect.action == Action::Delete || effect.attribute(attribute::FORCE).is_some();
            is_ref(name) && remote == Some("origin") && is_forced
        }
        Holder::Objects => is_ref("reflog"),
    }
}

/// A prepared repository, which is put back before each line.
struct Trial {
    home: Home,
    copy: Home,
    before: Holders,
}

impl Trial {
    fn new(template: &Home, steps: &str) -> Self {
        let (home, copy) = (Home::new(), Home::new());
        home.copy_from(template);
        home.bash("project", &format!("n=100; {FUNCTIONS} {steps}"));
        copy.copy_from(&home);
        Self { before: holders(&home), home, copy }
    }

    /// What a line loses, each with whether an effect covers it.
    fn losses(&self, line: &str) -> Vec<(&[Holder], bool)> {
        let (root, home) = (self.home.absolute("project"), self.home.path.to_str().unwrap().into());
        let environment = Environment { root: root.clone(), home, live: true, ..Environment::default() };
        let effects = hookrein::shell::analyse(line, Dialect::Posix, &root, &environment).effects;
        self.home.bash("project", line);
        let after = holders(&self.home);
        // The history of a submodule stays in the project's `.git`.
        let has_left = !self.home.path.join("project/lib/.git").exists();
        self.home.copy_from(&self.copy);
        let stays = |holder: &Holder| has_left && matches!(holder, Holder::Ref { top, .. } if top.ends_with("/lib"));
        let lost =
            self.before.iter().filter(|(token, holders)| !after.contains_key(*token) && !holders.iter().any(stays));
        let is_covered = |holder: &Holder| effects.iter().any(|effect| covers(effect, holder));
        lost.map(|(_, holders)| (holders.as_slice(), holders.iter().any(is_covered))).collect()
    }
}

#[test]
fn everything_that_git_loses_was_predicted() {
    let count = std::env::var("HOOKREIN_GIT_CASES").map_or(CASES, |count| count.parse().unwrap());
    let mut runner = TestRunner::new_with_rng(Config::default(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let shuffled = std::iter::repeat_with(|| Just(COMMANDS.to_vec()).prop_shuffle().new_tree(&mut runner).unwrap());
    let commands: Vec<_> = shuffled.flat_map(|commands| commands.current()).take(count).collect();
    let (template, mut losing, mut report) = (Home::template(), 0, String::new());
    for commands in commands.chunks(LINES_PER_REPOSITORY) {
        let steps = steps().new_tree(&mut runner).unwrap().current();
        let trial = Trial::new(&template, &steps);
        for line in commands.iter().map(|command| lines(command).new_tree(&mut runner).unwrap().current()) {
            let losses = trial.losses(&line);
            losing += usize::from(!losses.is_empty());
            if let Some((holders, _)) = losses.iter().find(|(_, is_covered)| !is_covered) {
                report += &format!("{line}\n    after {steps:?}\n    also lost what was in {holders:?}\n");
            }
        }
    }
    println!("{losing} of {count} lines lost something");
    assert!(report.is_empty(), "\n{report}");
    assert!(losing > count / 5, "only {losing} lines lost anything");
}

/// Losses so rare that only a long run finds them.
#[test]
fn rare_losses_are_predicted() {
    let (template, mut losing) = (Home::template(), 0);
    for (steps, lines) in [
        ("put d/e/f; git add d; rm -r d; put d", &["git restore d/c", "git stash", "git restore -SW 'd/*'"][..]),
        ("rm a; put a/inside", &["git reset --hard", "git stash"]),
        ("git checkout -q other; rm -r d; put d", &["git merge origin/main"]),
        ("put d/c; git add d/c; rm d/c", &["git rm -r d"]),
        ("git merge other; put a", &["git rm a"]),
        (
            "git config submodule.recurse true; cd lib; git checkout -q --detach; save; put a",
            &["git checkout -f", "git checkout --theirs ."],
        ),
    ] {
        let trial = Trial::new(&template, steps);
        for line in lines {
            let losses = trial.losses(line);
            assert!(losses.iter().all(|(_, is_covered)| *is_covered), "{line} after {steps}: {losses:?}");
            losing += usize::from(!losses.is_empty());
        }
    }
    // A later git may refuse some of them.
    assert!(losing >= 5, "only {losing} lines lost anything");
}

#[test]
fn the_comparison_notices_each_kind_of_loss_that_is_not_predicted() {
    let steps =
        "put b; git stash -q; put a; put d/c; git add d/c; rm d/c; git tag t $(git commit-tree -m token-0 HEAD^{tree})";
    let line = "git=$(echo GIT | tr A-Z a-z); $git reset -q --hard; $git stash clear; $git tag -d t; $git push -qf; $git prune";
    let trial = Trial::new(&Home::template(), steps);
    let missed = trial.losses(line).into_iter().filter(|(_, is_covered)| !is_covered);
    let kind = |holder: &Holder| format!("{holder:?}").split(' ').next().unwrap().to_owned();
    let kinds: BTreeSet<_> = missed.map(|(holders, _)| kind(&holders[0])).collect();
    assert_eq!(Vec::from_iter(kinds), ["File", "Index", "Objects", "Ref", "RemoteBranch"]);
}
