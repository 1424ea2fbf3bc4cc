use std::time::{Duration, Instant};

use proptest::prelude::*;

use super::*;
use crate::git::tests::Project;
use crate::model::Kind;

impl Project {
    fn git(&self) -> Git {
        let root = self.root.to_str().unwrap().to_owned();
        let (id, tool, commands, effects) = Default::default();
        let call =
            Call { id, kind: Kind::Shell, tool, cwd: root.clone(), root: root.clone(), time: 0, commands, effects };
        let dirs = Dirs { home: self.home.clone(), ..Dirs::from_env() };
        Git::new(&call, &Environment { root, live: true, ..Environment::default() }, &dirs)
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
    let allowance = Allowance::of_entries(3);
    assert_eq!(kind(&mut Git { allowance, ..project.git() }, &project.path("")), ProblemKind::TooLarge);
    for damage in ["echo DIRC > .git/index", "rm .git/index; mkfifo .git/index"] {
        project.sh(damage);
        assert_eq!(kind(&mut project.git(), &project.path("a")), ProblemKind::Unreadable, "{damage}");
    }
}

#[test]
fn a_name_that_is_not_utf8_can_be_asked_about() {
    let project = Project::new("");
    // Some file systems refuse such a name.
    let made = project.sh(r"d=$(printf 'M\374ller'); mkdir $d && touch $d/reply && echo made || true");
    let folder = os_text::from_bytes(b"M\xfcller");
    let expected = Vec::from_iter((!made.is_empty()).then(|| format!("untracked {folder}/reply")));
    assert_eq!(project.unsaved(&folder), expected);
}

#[test]
fn work_that_is_not_a_changed_file_is_unsaved_too() {
    for (script, path, expected) in [
        ("echo new > src/n; git add src/n; rm src/n src/b", "src", &["dirty src/n"][..]),
        ("rm src/b; mkdir src/b; touch src/b/x", "src", &["dirty src/b", "untracked src/b"]),
        ("chmod +x src/b", "src", &["dirty src/b"]),
        ("chmod +x src/b; git config core.fileMode off", "src", &[]),
        ("git update-index --assume-unchanged src/b; echo two > src/b", "src", &["dirty src/b"]),
        ("git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),src/m; mkdir src/m", "src", &[]),
        (
            "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),src/m; mkdir src/m; touch src/m/x",
            "src",
            &["untracked src/m/x"],
        ),
    ] {
        let project = Project::new("");
        project.sh(script);
        assert_eq!(project.unsaved(path), expected, "{script}");
    }
}

#[test]
fn a_work_tree_in_an_ignored_folder_is_listed_if_it_holds_work() {
    let project = Project::new("");
    project.sh("echo side/ >> .git/info/exclude; git worktree add -q --detach side/a/b/c; git clone -q . side/clone
         git clone -q . build/dependency; echo two > build/dependency/a; touch side/a/b/c/x.log side/clone/a.out");
    assert_eq!(project.unsaved("side"), ["ignored side"]);
    project.sh("touch side/a/b/c/new; git -C side/clone commit -q --allow-empty -m Local");
    assert_eq!(project.unsaved("side"), ["ignored side", "nested side/a/b/c", "nested side/clone"]);
    let whole = ["ignored build", "ignored side", "nested side/a/b/c", "nested side/clone", "history .git"];
    assert_eq!(project.unsaved(""), whole);
}

/// At any allowance the answer is whole, or there is none.
#[test]
fn no_limit_hides_work() {
    let project = Project::new("");
    project.sh("echo side/ >> .git/info/exclude; git worktree add -q --detach side/w; touch side/w/n src/deep/n
         echo two > src/b; git add src/b; echo two > a");
    let whole = project.git().unsaved(&project.path("")).unwrap();
    let answers: Vec<_> = (0..80)
        .map(|entries| Git { allowance: Allowance::of_entries(entries), ..project.git() }.unsaved(&project.path("")))
        .collect();
    assert!(answers[0].is_err() && answers[79].is_ok());
    for answer in answers {
        assert!(answer.as_ref().map_or_else(|problem| problem.kind == ProblemKind::TooLarge, |found| *found == whole));
    }
}

#[test]
fn the_walk_for_a_checkpoint_finds_a_change_among_thousands_of_files() {
    let project = Project::new("");
    project.sh("mkdir many; cd many; seq 2100 | xargs touch; cd ..; git add many; git commit -qm Many
         echo two > many/1; echo two > many/999; rm a; mkdir new; touch new/n; git worktree add -q --no-checkout --detach build/w");
    let walk = |time| {
        let mut found = Vec::new();
        let mut report =
            |path: &Path, state, _| found.push(format!("{state} {}", project.relative(&os_text::from_path(path))));
        let work_tree = unsaved_work(&project.root, &project.home, Instant::now() + time, &mut report)?.unwrap();
        found.sort();
        Ok::<_, Problem>((work_tree.head.unwrap(), found))
    };
    let (head, found) = walk(Duration::from_secs(600)).unwrap();
    assert_eq!(head, project.sh("git rev-parse HEAD").trim());
    let changes = ["dirty many/1", "dirty many/999", "history .git", "ignored build", "missing a", "nested build/w"];
    assert_eq!(found, [&changes[..], &["untracked new"]].concat());
    assert_eq!(walk(Duration::ZERO).unwrap_err().kind, ProblemKind::TooLarge);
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

#[test]
fn commits_are_read_as_git_reads_them() {
    let project = Project::new("");
    project.sh("git update-ref refs/remotes/origin/main HEAD; echo two > src/deep/c; git rm -q a; mkdir a; echo new > a/b
        git add -A; git commit -qm Second; echo three > src/deep/c; git commit -qam 'Third' -m Body; echo four > src/deep/c");
    let (mut git, root) = (project.git(), project.path(""));
    let head = git.head(&root).unwrap().unwrap();
    let told = format!("{} {} {} {}\n", head.id, head.parents.join(" "), head.author, head.time / 1000);
    assert_eq!(
        (told, head.message.as_str()),
        (project.sh("git log -1 --format='%H %P %an <%ae> %ct'"), "Third\n\nBody\n")
    );

    assert_eq!(git.committed_content(&project.path("src/deep/c")).unwrap().unwrap(), b"three\n");
    for absent in ["src", "src/b/c", "build/out"] {
        assert_eq!(git.committed_content(&project.path(absent)).unwrap(), None, "{absent}");
    }

    let mut to_push = |remote| {
        git.commits_to_push(&root, remote, "main")
            .unwrap()
            .into_iter()
            .map(|commit| commit.id + "\n")
            .collect::<String>()
    };
    assert_eq!(to_push("origin"), project.sh("git rev-list origin/main..main"));
    assert_eq!(to_push("new"), project.sh("git rev-list main"));
    assert_eq!(git.commits_to_push(&root, "origin", "none").unwrap_err().kind, ProblemKind::NotFound);

    let paths = git.paths_of_commit(&root, &head.parents[0]).unwrap();
    assert_eq!(paths.iter().map(|path| project.relative(path)).collect::<Vec<_>>(), ["a", "a/b", "src/deep/c"]);
}

#[test]
fn a_linked_worktree_has_the_remotes_without_their_passwords() {
    let project = Project::new("");
    project.sh("git remote add origin https://ci:secret@git.example/corp/app.git; git worktree add -q linked");
    assert_eq!(
        project.git().remotes(&project.path("linked")).unwrap(),
        [("origin".into(), "https://git.example/corp/app.git".into())]
    );
}
