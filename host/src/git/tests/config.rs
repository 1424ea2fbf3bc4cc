use super::Project;
use crate::git::{GitError, Repository, expires_early};

#[test]
fn values_are_those_that_git_reads() {
    let project = Project::new("");
    project.sh(r#"
        printf '\357\273\277[t]\r\n\tquoted = "a ; b" # note\r\n\tbare\r\n\tjoined = a\\\n b\n[T "Sub.x"]\n\tKey = 1\n\tkey = 2\n' > ~/odd
        for name in folder other branch remote; do printf '[t]\n%s = yes\nlast = %s\n' $name $name > ~/$name; done
        git config --global include.path odd
        git config --global 'includeIf.gitdir:~/my projé/.path' '~/folder'
        git config --global 'includeIf.gitdir:~/elsewhere/.path' other
        git config includeIf.onbranch:main.path ../../branch
        git config extensions.worktreeConfig true; git config --worktree t.own 1"#);
    let config = project.open().config;
    for key in ["quoted", "joined", "Sub.x.KEY", "sub.x.key", "folder", "other", "branch", "last", "own"] {
        let expected = project.sh(&format!("git config --get-all t.{key} || true"));
        assert_eq!(
            config.values(&format!("t.{key}")).collect::<Vec<_>>(),
            expected.lines().collect::<Vec<_>>(),
            "{key}"
        );
    }
    let flags = ["t.bare", "t.folder", "t.branch", "t.other"].map(|key| config.flag(key));
    assert_eq!(flags, [Some(true), Some(true), Some(true), None]);
    assert_eq!(config.by_subsection("t", "key").collect::<Vec<_>>(), [("Sub.x", "1"), ("Sub.x", "2")]);
}

#[test]
fn a_config_that_git_refuses_is_an_error() {
    for damage in ["echo '[core' >> .git/config", "git config include.path config"] {
        let project = Project::new("");
        project.sh(damage);
        let opened = Repository::open(&project.root, &project.home);
        assert!(matches!(opened, Err(GitError::Unreadable { part: "config", .. })), "{damage}");
    }
}

#[test]
fn only_a_date_within_two_weeks_is_early() {
    for date in ["now", "all", "1.day.ago", "5 minutes ago", "1.week.ago", "nonsense", "2999-01-01"] {
        assert!(expires_early(date), "{date}");
    }
    for date in ["never", "false", "2.weeks.ago", "30 days ago", "3.months.ago", "2001-01-01"] {
        assert!(!expires_early(date), "{date}");
    }
}
