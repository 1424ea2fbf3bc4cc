//! A machine with an administrator and an unprivileged user, inside a private mount namespace. Making one takes root.

use std::io::{BufRead, BufReader};
use std::process::{Output, Stdio};

use assert_cmd::Command;
use serde_json::json;

use super::Server;
use super::kit::Team;
use crate::support::{BINARY, Reply, Sandbox};

/// The team's folder is `/mnt/team`, and the user's home is `/mnt/home`.
const MOUNTS: &str = r#"
    mount -t tmpfs -o mode=755 private /mnt
    mount -t tmpfs -o mode=755 store /var/lib
    mkdir -p /mnt/upper /mnt/work /mnt/bin /mnt/team /mnt/home/project
    mount -t overlay etc -o lowerdir=/etc,upperdir=/mnt/upper,workdir=/mnt/work /etc
    rm -rf /etc/hookrein
    mkdir /etc/hookrein
    touch /mnt/bin/hookrein
    mount --bind -o ro "$0" /mnt/bin/hookrein
    mount --bind "$1" /mnt/team
    chown -R 65534:65534 /mnt/home
    echo ready
    read -r _"#;

pub struct System {
    /// Where the team makes its bundles.
    pub team: Sandbox,
    holder: Server,
}

impl System {
    pub fn new() -> Self {
        let team = Sandbox::new().with_keys();
        let mut unshare = team.program("unshare");
        unshare.args(["--mount", "--propagation", "private", "sh", "-ec", MOUNTS, BINARY]).arg(&team.root);
        let mut holder = Server(unshare.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        let said = BufReader::new(holder.0.stdout.take().unwrap()).lines().next().and_then(Result::ok);
        assert_eq!(said.as_deref(), Some("ready"), "this test needs root, for a mount namespace and a second user");
        Self { team, holder }
    }

    fn shell(&self, as_user: &[&str], line: &str) -> Command {
        let mut nsenter = Command::new("nsenter");
        nsenter.env_clear().env("PATH", "/mnt/bin:/usr/sbin:/usr/bin:/sbin:/bin");
        nsenter
            .args(["--mount", "--target", &self.holder.0.id().to_string()])
            .args(as_user)
            .args(["bash", "-ec", line]);
        nsenter
    }

    /// With a strict umask, as on a hardened machine.
    pub fn try_root(&self, line: &str) -> Output {
        self.shell(&[], &format!("umask 077; cd /mnt/team; {line}")).env("HOME", "/mnt/root").output().unwrap()
    }

    fn user_shell(&self, line: &str) -> Command {
        let mut shell = self.shell(&["--setuid", "65534", "--setgid", "65534"], &format!("cd ~/project; {line}"));
        shell.env("HOME", "/mnt/home");
        shell
    }

    pub fn try_user(&self, line: &str) -> Output {
        self.user_shell(line).output().unwrap()
    }

    #[track_caller]
    pub fn root(&self, line: &str) -> String {
        succeeded(self.try_root(line))
    }

    #[track_caller]
    pub fn user(&self, line: &str) -> String {
        succeeded(self.try_user(line))
    }

    pub fn manage(&self, config: &str) {
        self.team.write("managed.toml", config);
        self.root("install -m 644 managed.toml /etc/hookrein/config.toml");
    }

    /// Writes the user's config, with every default off so that a debug build has little to compile.
    pub fn configure(&self, config: &str) {
        let defaults = hookrein::config::DEFAULT_POLICIES.iter().map(|name| format!("policy.{name}.mode = 'off'\n"));
        let mut write = self.user_shell("mkdir -p ~/.config/hookrein; cat > ~/.config/hookrein/config.toml");
        write.write_stdin(defaults.collect::<String>() + config).assert().success();
        // A managed config fixes the hook's deadline, which a debug build that compiles on a busy machine would miss.
        self.try_user("hookrein check");
    }

    /// The user's agent proposes `command`. `before` opens the line that runs the hook.
    pub fn bash_after(&self, before: &str, command: &str) -> Reply {
        let mut payload = self.team.payload("Bash", json!({ "command": command }));
        payload["cwd"] = "/mnt/home/project".into();
        payload["transcript_path"] = "/mnt/home/transcript.jsonl".into();
        self.user_shell(&format!("{before} hookrein hook")).write_stdin(payload.to_string()).output().unwrap().into()
    }

    pub fn bash(&self, command: &str) -> Reply {
        self.bash_after("", command)
    }
}

#[track_caller]
fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}
