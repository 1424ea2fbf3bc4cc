use std::fs;
use std::process::Command;

use proptest::prelude::*;

use super::*;
use crate::call::Kind;

struct Project {
    home: PathBuf,
    root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Project {
    fn new(init: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let project = Self { root: home.join("my projé"), home, _folder: folder };
        fs::create_dir(&project.root).unwrap();
        fs::write(project.home.join(".gitconfig"), "[user]\nname = dev\nemail = dev@example.com\n").unwrap();
        project.sh(&format!(
            "git init -q -b main {init}; mkdir -p src/deep build; printf 'build/\\n*.log\\n!keep.log\\n' > .gitignore
             for f in a src/b src/deep/c src.x build/out; do echo one > $f; done; git add -A; git commit -qm Start"
        ));
        project
    }

    fn sh(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.root).env_clear().env("HOME", &self.home);
        let output = shell.env("PATH", std::env::var_os("PATH").unwrap()).output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn git(&self) -> Git {
        let root = self.root.to_str().unwrap().to_owned();
        let (id, tool, commands, effects) = Default::default();
        let call =
            Call { id, kind: Kind::Shell, tool, cwd: root.clone(), root: root.clone(), time: 0, commands, effects };
        let dirs = Dirs { home: self.home.clone(), ..Dirs::from_env() };
        Git::new(&call, &Site { root, live: true, ..Site::default() }, &dirs)
    }

    fn path(&self, relative: &str) -> String {
        self.root.join(relative).to_str().unwrap().trim_end_matches('/').to_owned()
    }

    fn status(&self, relative: &str) -> String {
        let status = self.git().status_of(&self.path(relative)).unwrap().unwrap();
        let words =
            [(status.clean, "clean"), (status.dirty, "dirty"), (status.untracked, "new"), (status.ignored, "ignored")];
        words.iter().filter(|(set, _)| *set).map(|(_, word)| *word).collect::<Vec<_>>().join(" ")
    }

    fn unsaved(&self, relative: &str) -> Vec<String> {
        let found = self.git().unsaved(&self.path(relative)).unwrap().unwrap();
        found.iter().map(|file| format!("{} {}", file.state, self.relative(&file.path))).collect()
    }

    fn staged(&self) -> Vec<String> {
        self.git().staged_paths(&self.path("")).unwrap().iter().map(|path| self.relative(path)).collect()
    }

    fn relative(&self, path: &str) -> String {
        Path::new(path).strip_prefix(&self.root).unwrap().to_str().unwrap().to_owned()
    }
}

#[test]
fn each_state_is_told_apart_in_every_storage_format() {
    for (init, then) in [
        ("", "true"),
        ("", "git gc -q; git update-index --index-version 4"),
        ("", "git update-index --split-index"),
        ("--object-format=sha256", "git checkout -q --detach"),
    ] {
        let project = Project::new(init);
        project.sh(then);
        assert_eq!(project.status(""), "clean ignored");
        project
            .sh("echo two > src/b; echo two > a; git add a; touch src.x x.log keep.log; mkdir new empty; touch new/n");
        let expected = ["dirty a", "dirty src/b", "untracked empty", "untracked keep.log", "untracked new"];
        assert_eq!(project.unsaved(""), [&expected[..], &["ignored build", "ignored x.log", "history .git"]].concat());
        assert_eq!(project.unsaved("new"), ["untracked new/n"]);
        assert_eq!(project.staged(), ["a"]);
        for (path, status) in [
            ("src", "clean dirty"),
            ("src/deep", "clean"),
            ("src.x", "clean"),
            ("new", "new"),
            ("empty", ""),
            ("absent", ""),
            ("build/out", "ignored"),
            ("src/absent.log", "ignored"),
        ] {
            assert_eq!(project.status(path), status, "{path} after {init} {then}");
        }
    }
}

#[test]
fn a_linked_work_tree_and_a_nested_repository_have_their_own_status() {
    let project = Project::new("");
    project.sh("git worktree add -q -b topic tree; git init -q inner; touch inner/x; echo two > a");
    assert_eq!(project.unsaved("tree"), [""; 0]);
    assert_eq!(project.unsaved("inner"), ["untracked inner/x", "history inner/.git"]);
    assert!(project.unsaved("").contains(&"nested tree".into()));
    project.sh("cd tree; echo three > src/b; git add src/b");
    assert_eq!(project.unsaved("tree"), ["dirty tree/src/b"]);
    assert_eq!(project.git().branches(&project.path("tree")).unwrap().unwrap().current.unwrap(), "topic");
}

#[test]
fn every_source_of_ignore_rules_counts() {
    let project = Project::new("");
    project
        .sh("git config --global core.excludesFile '~/my ignores'; echo g > ~/'my ignores'; echo e > .git/info/exclude
         printf '\\357\\273\\277n\\r\\n' > src/.gitignore; touch g e n src/n; git add -f build/out; touch build/more");
    for (path, status) in [("g", "ignored"), ("e", "ignored"), ("src/n", "ignored"), ("n", "new")] {
        assert_eq!(project.status(path), status, "{path}");
    }
    assert_eq!(project.unsaved("build"), ["dirty build/out", "ignored build/more"]);
}

#[test]
fn a_repository_above_the_home_does_not_count() {
    let project = Project::new("");
    let mut git = Git { home: project.root.join("src"), ..project.git() };
    assert_eq!(git.status_of(&project.path("src/b")), Ok(None));
}

#[test]
fn a_remote_names_its_default_branch() {
    let project = Project::new("");
    project.sh("git symbolic-ref refs/remotes/up/HEAD refs/remotes/up/stable/2");
    let expected = Branches { current: Some("main".into()), defaults: vec!["stable/2".into()] };
    assert_eq!(project.git().branches(&project.path("src")).unwrap(), Some(expected));
}

#[test]
fn no_program_from_the_config_runs() {
    let project = Project::new("");
    project.sh("git config core.fsmonitor 'touch ran'; git config filter.f.clean 'touch ran'
         echo '* filter=f' > .gitattributes; touch a");
    assert_eq!(project.status("a"), "clean");
    assert!(!project.root.join("ran").exists());
}

#[test]
fn what_cannot_be_answered_is_a_problem() {
    let project = Project::new("");
    project.sh("ln -s .. up");
    let kind = |git: &mut Git, path: &str| git.status_of(path).unwrap_err().kind;
    assert_eq!(kind(&mut project.git(), project.home.to_str().unwrap()), ProblemKind::Denied);
    assert_eq!(kind(&mut project.git(), &project.path("up/.gitconfig")), ProblemKind::Denied);
    assert_eq!(kind(&mut project.git(), &project.path("../x")), ProblemKind::Invalid);
    assert_eq!(kind(&mut Git { live: false, ..project.git() }, &project.path("a")), ProblemKind::Unavailable);
    let allowance = Allowance { entries: 3, hashed: 0 };
    assert_eq!(kind(&mut Git { allowance, ..project.git() }, &project.path("")), ProblemKind::TooLarge);
    for damage in ["echo DIRC > .git/index", "rm .git/index; mkfifo .git/index"] {
        project.sh(damage);
        assert_eq!(kind(&mut project.git(), &project.path("a")), ProblemKind::Unreadable, "{damage}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn it_agrees_with_git(steps in prop::collection::vec((0..8_usize, 0..6_usize), 1..10)) {
        let files = ["a", "src/b", "src/deep/c", "src/new", "src.x", "src/x.log"];
        let verbs = ["echo two >", "echo x >>", "touch", "rm -f", "git add", "git rm -q --cached", "git reset -q --", "git commit -qm Save --"];
        let script: String = steps.iter().map(|(verb, file)| format!("{} {} || true\n", verbs[*verb], files[*file])).collect();
        let project = Project::new("");
        project.sh(&script);
        let staged = project.staged();
        let statuses = files.map(|file| project.status(file));
        let listed = project.sh("git diff --cached --no-renames --name-only");
        prop_assert_eq!(staged, listed.lines().collect::<Vec<_>>());
        for (file, status) in files.iter().zip(statuses).filter(|(file, _)| project.root.join(file).exists()) {
            let codes = project.sh(&format!("git status --porcelain --no-renames -uall --ignored -- {file}"));
            let expected = match codes.lines().last().map(|line| &line[..2]) {
                None => "clean",
                Some("??") => "new",
                Some("!!") => "ignored",
                Some(_) => "dirty",
            };
            prop_assert_eq!(status, expected, "{}", file);
        }
    }
}
