//! Path arithmetic and the well-known places. The host shares both files, so their tests are kept out of them.

use hookrein_sdk::{paths, places};

const HOME: Option<&str> = Some("/home/dev");

fn check(test: impl Fn(&str) -> bool, holds: &str, fails: &str) {
    holds.split_whitespace().for_each(|path| assert!(test(path), "{path}"));
    fails.split_whitespace().for_each(|path| assert!(!test(path), "not {path}"));
}

#[test]
fn a_path_is_below_a_folder_only_by_whole_names() {
    assert_eq!(paths::relative("/app/src/a.rs", "/app"), Some("src/a.rs"));
    assert_eq!(paths::relative("/app", "/app/"), Some(""));
    assert_eq!(paths::relative("/apple", "/app"), None);
}

#[test]
fn a_normalised_path_has_no_dots_and_stays_below_the_top() {
    for (written, plain) in
        [("/a/./b//../c/", "/a/c"), ("/a/../..", "/"), ("C:/a/../../b", "C:/b"), ("/a/..b", "/a/..b")]
    {
        assert_eq!(paths::normalise(written), plain);
    }
}

#[test]
fn scratch_is_what_tools_make_again() {
    check(
        |path| places::is_scratch(path, HOME),
        "/tmp/a /home/dev/.cache/pip ~/.npm /srv/node_modules /srv/a.pyc C:/Users/d/AppData/Local/Temp/a",
        "/tmp /tmpfiles/a /home/dev/.cachet /home/dev/build /srv/node_modules.txt",
    );
    assert!(!places::is_scratch("/tmp/home/notes", Some("/tmp/home")));
    check(places::is_output, "build a.log __pycache__ a~", "builder catalog");
    check(places::is_lock_file, "Cargo.lock package-lock.json pnpm-lock.yaml bun.lockb", "blocks clock.json lock.rs");
}

#[test]
fn templates_and_public_halves_hold_no_secrets() {
    check(
        |path| places::is_secret_file(path, HOME),
        "/p/.env /p/.ENV.local /p/prod.env.bak /p/.credentials.json /p/a.tfstate.backup /p/ca-key.pem ~/.aws/sso/a \
         /home/dev/.ssh/work /proc/1/environ /run/secrets/db /p/service_account-7.json",
        "/p/.env.example /p/environment /p/credentials.py /p/cert.pem /home/dev/.ssh/id_rsa.pub /home/dev/.ssh/config \
         /p/.npmrc /p/prod.tfvars",
    );
    check(places::has_secret_name, ".env.example cert.pem", "keys.txt");
    check(places::may_hold_secrets, "keys.txt kubeconfig set-ENV.sh", "monkeys.txt setup.sh");
}

#[test]
fn start_up_files_run_later() {
    check(
        places::is_start_up_file,
        "/h/.zshenv /etc/profile.d/a.sh /h/.config/fish/config.fish",
        "/h/.vimrc /p/profile",
    );
    check(places::runs_later, "/h/.bashrc /etc/cron.d/a /h/.config/systemd/user/a.service", "/h/cron.txt");
}
