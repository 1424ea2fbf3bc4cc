use super::Project;
use crate::git::{Allowance, GitState};

/// All commits have one time, so that their order is no help.
const HISTORY: &str = "export GIT_COMMITTER_DATE=$(date -u +%FT%TZ); c() { git commit -q --allow-empty -m $1; }
    git commit -q --amend -m 0; c 1; git tag -a v1 -m v1; git checkout -qb side; c 2; c 3; git checkout -q main; c 4
    git update-ref refs/remotes/up/main HEAD; git remote add up /none; git branch -qu up/main
    git merge -q --no-edit side; c 5; git branch v1 2> /dev/null; git checkout -qb spike side~; c 6; git checkout -q main
    for n in 1 2; do echo $n > a; git stash -q; done";

#[test]
fn a_revision_names_the_commit_that_it_does_in_git() {
    for then in ["true", "git gc -q"] {
        let project = Project::new("");
        project.sh(HISTORY);
        project.sh(then);
        let (repository, short) = (project.open(), project.sh("git rev-parse --short side"));
        let known = "HEAD @ main v1 heads/v1 v1^{} v1^0 up/main HEAD~ @~2 HEAD~^2~ HEAD^^1 @{u} main@{upstream}~ @{-1} \
            @{1} HEAD@{3} stash stash@{1} refs/heads/side";
        for revision in known.split(' ').chain([short.trim()]) {
            let expected = project.sh(&format!("git rev-parse -q --verify '{revision}^{{commit}}'"));
            assert_eq!(repository.commit_of(revision).unwrap().to_string(), expected.trim(), "{revision}");
        }
        for revision in
            ["", "a", "config", "HEAD~99", "HEAD^3", "HEAD~x", "HEAD~é", "stash@{2}", "../x", "HEAD:a", "abcd"]
        {
            assert_eq!(repository.commit_of(revision), None, "{revision}");
        }
    }
}

#[test]
fn unheld_commits_are_counted_as_git_counts_them() {
    let project = Project::new("");
    project.sh(HISTORY);
    let repository = project.open();
    let id = |name| repository.refs.id(&repository.full_name(name).unwrap()).unwrap().unwrap();
    let names = ["main", "side", "spike", "up/main", "tags/v1"];
    for (tip, holder) in names.iter().flat_map(|tip| names.map(|holder| (*tip, holder))) {
        let count = |mut allowance| repository.count_unheld(&[id(tip)], &[id(holder)], &mut allowance).unwrap();
        let expected: usize = project.sh(&format!("git rev-list --count {tip} --not {holder}")).trim().parse().unwrap();
        assert_eq!(count(Allowance::default()), expected, "{tip} without {holder}");
        assert!(expected == 0 || count(Allowance::of_entries(0)) > 0, "{tip} without {holder}");
    }
}

#[test]
fn what_a_commit_would_replace_is_in_its_way() {
    let project = Project::new("");
    project.sh("git checkout -qb other; mkdir d e; for f in same new x.log d/f e/f folder; do echo one > $f; done
         git add -Af; git commit -qm More; git checkout -q main
         echo one > same; mkdir e folder; touch new x.log d e/beside folder/x");
    let repository = project.open();
    let found = repository.in_the_way_of(repository.commit_of("other").unwrap(), &mut Allowance::default()).unwrap();
    let found: Vec<_> = found.iter().map(|(path, state)| (str::from_utf8(path).unwrap(), *state)).collect();
    let untracked = ["d", "folder", "new"].map(|path| (path, GitState::Untracked));
    assert_eq!(found, [&untracked[..], &[("x.log", GitState::Ignored)]].concat());
}
