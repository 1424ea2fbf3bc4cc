//! git's effects where they depend on the repository, which git itself makes here.

use super::{analyse_in, check_with};
use crate::git::tests::Project;
use crate::model::{Environment, attribute};
use crate::shell::state::Shell;

/// The rows name a commit by its subject.
#[track_caller]
fn check(setup: &str, table: &str) {
    let project = Project::new("");
    project.sh(setup);
    let (root, home) = (project.root.to_str().unwrap(), project.home.to_str().unwrap());
    let environment = Environment { root: root.into(), home: home.into(), live: true, ..Environment::default() };
    check_with(table, root, |line| {
        let mut analysis = analyse_in(Shell::new(root, &environment), line);
        for effect in &mut analysis.effects {
            let repository = effect.attribute(attribute::REPOSITORY).unwrap_or_default().to_owned();
            effect.attributes.retain(|(name, _)| name != attribute::REPOSITORY);
            for (_, id) in effect.attributes.iter_mut().filter(|(name, _)| name == attribute::COMMIT) {
                *id = project.sh(&format!("git -C '{repository}' log -1 --format=%s {id}")).trim().into();
            }
        }
        analysis
    });
}

#[test]
fn a_push_goes_where_the_config_sends_it() {
    check(
        "git remote add origin gh:a; git config url.https://x.example/.insteadOf gh:; git tag v1
         git update-ref refs/remotes/origin/main HEAD; git checkout -qb topic origin/main
         printf '[push]\\ndefault = upstream\\n' > ~/more; git config include.path '~/more'
         git config remote.two.pushurl one; git config --add remote.two.pushurl two
         git config remote.fixed.push '+refs/heads/*:refs/heads/mine/*'; git config remote.copy.mirror true",
        "
        git push -f ==> send remote:origin via=push url=https://x.example/a; modify ref:main force remote=origin
        git push o topic HEAD main:heads/a v1 ==> send remote:o via=push; modify ref:main remote=o; modify ref:topic remote=o; modify ref:a remote=o; modify ref:refs/tags/v1 remote=o
        git -c push.default=simple push two ==> send remote:two via=push url=one; send remote:two via=push url=two; modify ref:topic remote=two
        git config push.default matching; git push -f o ==> send remote:o via=push; modify ref:* force remote=o
        git push fixed topic ==> send remote:fixed via=push; modify ref:mine/topic force remote=fixed
        git push copy ==> send remote:copy via=push; modify ref:* force remote=copy
        git push -f o 'refs/heads/m*:refs/heads/m*' ==> send remote:o via=push; modify ref:m* force remote=o; modify ref:main force remote=o
        git switch -c new origin/main; git push -f o ==> send remote:o via=push; modify ref:main force remote=o
        git switch -c new; git push -f o ==> send remote:o via=push; modify ref:new force remote=o
        git checkout -; git push -f o HEAD ==> send remote:o via=push; modify ref:main force remote=o
        git -c push.default=nothing push -f o ==> send remote:o via=push
        git config remote.pushDefault p; git push ==> send remote:p via=push; modify ref:main remote=p
        ",
    );
}

#[test]
fn a_ref_tells_which_commits_it_leaves() {
    check(
        "c() { git commit -q --allow-empty -m $1; }; git update-ref refs/remotes/origin/main HEAD; c One; c Two
         git checkout -qb spike origin/main; c Spike; git branch twin; git checkout -q main
         for n in old new; do echo $n > a; git stash push -qm $n; done
         git worktree add -q --detach w; cd w; c Loose",
        "
        git reset --hard origin/main ==> modify ./** discards only=tracked revision=origin/main; modify ref:main force commit=Two unpushed=2
        git reset --soft HEAD~2; git reset --soft ==> modify ref:main force commit=Two
        git branch keep; git reset --keep @~2 ==> modify ref:index; modify ref:main force commit=Two
        git branch -D spike twin ==> delete ref:spike force commit=Spike; delete ref:twin force commit=Spike unpushed=1
        git merge spike; git branch -D twin spike ==> delete ref:twin force commit=Spike; delete ref:spike force commit=Spike
        git branch -M spike twin; git checkout -B new; git tag -f v1 ==>
        git branch -D twin; git switch -C spike ==> delete ref:twin force commit=Spike; modify ref:spike force commit=Spike unpushed=1
        git stash drop 1 ==> delete ref:stash commit=On main: old
        git stash clear ==> delete ref:stash/** commit=On main: new commit=On main: old
        cd w; git switch spike ==> modify ref:HEAD force commit=Loose unpushed=1
        cd w; git switch -c saved ==>
        git worktree remove w ==> delete w/** only=clean only=ignored; modify ref:HEAD force commit=Loose unpushed=1
        ",
    );
}

#[test]
fn a_checkout_takes_what_is_in_its_way() {
    check(
        "git checkout -qb other; touch new x.log; git add -f new x.log; git commit -qm More; git checkout -q main
         echo mine > new; echo mine > x.log; git branch src; git config alias.undo 'reset --hard'
         git config alias.wipe '!git clean -f'; rm src.x",
        "
        git switch other ==> delete x.log discards only=ignored
        git merge other; git merge src ==> delete x.log discards only=ignored
        git checkout other -- new ==> modify new discards only=tracked revision=other; delete new discards only=untracked only=ignored
        git checkout -f other ==> modify ./** discards only=tracked revision=other; delete new discards only=untracked only=ignored; delete x.log discards only=untracked only=ignored
        git checkout src; git checkout src.x ==> modify src.x/** discards only=tracked
        git undo; cd src; git wipe deep ==> modify ./** discards only=tracked; delete deep/** only=untracked
        git sparse-checkout set src/other ==> delete src/deep/** only=clean only=ignored
        ",
    );
}

#[test]
fn settling_a_conflict_is_no_discarding_but_what_lies_beside_it_is() {
    check(
        "git checkout -qb other; echo theirs > a; git commit -qam Theirs; git checkout -q main
         echo ours > a; git commit -qam Ours; git merge -q other || true; echo two > src/b",
        "
        git checkout --theirs a ==> modify a only=tracked
        git restore --ours . ==> modify ./** only=tracked; modify src/b discards only=tracked
        git checkout --theirs src ==> modify src/** discards only=tracked
        git checkout -3 $(git diff --name-only --diff-filter=U) ==> modify ./**? only=tracked
        git checkout -3 $(git ls-files) ==> modify ./**? only=tracked; modify src/b discards only=tracked
        git merge --abort ==> modify a discards only=tracked abort
        ",
    );
}

#[test]
fn a_clean_takes_ignored_files_once_their_rules_are_gone() {
    check(
        "git checkout -qb fewer; echo build/ > .gitignore; git commit -qam Fewer
         git checkout -qb more main; echo tmp/ >> .gitignore; git commit -qam More; git checkout -q main",
        "
        rm .gitignore; git clean -f ==> delete .gitignore; delete ./** only=untracked only=ignored
        git rm -r .; git clean -f ==> delete ./** only=clean; delete ./** only=untracked only=ignored
        git switch fewer; git clean -f ==> delete ./** only=untracked only=ignored
        git switch more; git clean -f ==> delete ./** only=untracked
        git reset --hard; git clean -f ==> modify ./** discards only=tracked; delete ./** only=untracked
        echo x >> .gitignore; git clean -f ==> modify .gitignore append; delete ./** only=untracked
        ",
    );
}

#[test]
fn a_nested_work_tree_gets_effects_of_its_own() {
    check(
        "git clone -q . ~/lib; git -c protocol.file.allow=always submodule -q add ~/lib ext/lib; git commit -qm Lib
         git worktree add -q --detach build/deep/fix; touch build/deep/fix/n; git clone -q . copy",
        "
        git reset --hard; git restore ext/lib ==> modify ./** discards only=tracked
        git -c submodule.recurse restore ext ==> modify ext/** discards only=tracked; modify ext/lib/** discards only=tracked
        git submodule update --init; git submodule update -f ==> modify ext/lib/** discards only=tracked
        git submodule foreach 'git clean -f; rm \"$toplevel/$sm_path.x\"' ==> delete ext/lib/** only=untracked; delete ext/lib.x
        git submodule deinit -f --all ==> delete ext/lib/** only=tracked only=untracked only=ignored discards
        git clean -fdx ==> delete ./** only=untracked only=ignored
        git clean -ffdx ==> delete ./** only=untracked only=ignored; delete copy/** only=ignored; delete build/deep/fix/**
        git clean -f -X --force -e '!deep' ==> delete ./** only=ignored except=deep
        git worktree remove -f fix ==> delete build/deep/fix/** only=tracked only=untracked only=ignored discards
        ",
    );
}

#[test]
fn files_are_named_where_git_spares_the_rest() {
    check(
        "echo two > a; git add a; echo two > src/b; mkdir new; touch new/n src/n",
        "
        git restore a ==>
        git checkout . ==> modify src/b discards only=tracked
        git checkout HEAD a ==> modify a discards only=tracked
        git reset; git restore a ==> modify ref:index; modify a discards only=tracked
        git clean -f ==> delete src/n only=untracked discards
        git clean -f .; git clean -f ==> delete ./** only=untracked; delete ./** only=untracked
        ",
    );
}
