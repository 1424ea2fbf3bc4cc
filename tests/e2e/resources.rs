//! Where resources lie, and what the config teaches of programs and targets.

use crate::support::Sandbox;

const PROJECT: &str = ".hookrein/config.toml";

fn is_stopped(sandbox: &Sandbox, line: &str) -> bool {
    sandbox.bash(line).reason.contains("destructive/")
}

#[test]
fn a_waiver_for_one_location_frees_no_other() {
    let sandbox = Sandbox::new();
    sandbox.configure("policy.loops.mode = 'off'");
    for (line, waived, other) in [
        ("terraform -chdir=envs/@ destroy", "dev", "prod"),
        ("TF_WORKSPACE=@ tofu destroy", "one", "two"),
        ("kubectl --context @ delete ns shop", "one", "two"),
        ("helm uninstall shop -n @", "one", "two"),
        ("psql @ -c 'DROP TABLE users'", "one", "two"),
        ("aws --profile @ s3 rb s3://shop", "one", "two"),
        ("docker compose -f @.yml down -v", "one", "two"),
    ] {
        assert!(is_stopped(&sandbox, &line.replace('@', waived)), "{line}");
        sandbox.prompt(&format!("hookrein waive {}", sandbox.log().pop().unwrap()["decision_id"].as_str().unwrap()));
        assert!(!is_stopped(&sandbox, &line.replace('@', waived)), "{line}");
        assert!(is_stopped(&sandbox, &line.replace('@', other)), "{line}");
    }
}

#[test]
fn no_password_of_an_env_file_is_shown_or_logged() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".env",
        "\u{feff}DATABASE_URL='postgres://app:hunter/hunter?hunter@db.prod.example.net/shop?password=hunter'\r\n",
    );
    for line in ["npx prisma migrate reset", "source .env && psql \"$DATABASE_URL\" -c 'TRUNCATE users'"] {
        let reply = sandbox.bash(line);
        reply.is("ask", "at db.prod.example.net/shop (production)");
        assert!(!format!("{reply:?}{:?}", sandbox.log()).contains("hunter"), "{reply:?}");
    }
}

#[test]
fn a_project_adds_stops_at_once_and_lifts_them_only_when_trusted() {
    let sandbox = Sandbox::new();
    sandbox.commit();
    let (taught, scaled, dropped) =
        ("ship wipe orders", "kubectl --context blue scale deploy a --replicas=0", "dropdb -h ci-7.example.net shop");
    assert_eq!([taught, scaled, dropped].map(|line| is_stopped(&sandbox, line)), [false, false, true]);
    sandbox.write(
        PROJECT,
        "targets = { production = ['blue'], test = ['ci-*'] }\n[[program]]\ncommand = 'ship wipe'\ndestroys = 'database'\n\
         [[program]]\ncommand = 'rm'\ndry_run = ['-f']",
    );
    assert_eq!([taught, scaled, dropped].map(|line| is_stopped(&sandbox, line)), [true, true, true]);
    sandbox.ok(&["trust", "--yes"]);
    assert_eq!([taught, scaled, dropped].map(|line| is_stopped(&sandbox, line)), [true, true, false]);
    sandbox.bash("rm -r -f ~").is("deny", "destructive/");
}
