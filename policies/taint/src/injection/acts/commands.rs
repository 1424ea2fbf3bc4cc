//! The acts that only a command's words show, because the host knows no more than that the program does something.

use hookrein_sdk::{Action, Call, Command, Effect, TargetKind, paths, places};

use super::{Act, Naming, telling_lines};
use crate::describe;
use crate::injection::inquiry::{Carrier, Inquiry};
use crate::injection::origin::normalise;
use crate::injection::table::Reach;
use crate::injection::written::has_part;
use crate::secrets::serving;
use crate::wording::among;

/// Programs that change accounts, scheduled jobs, the kernel or the machine's defences.
const ADMINISTRATION: &str = "crontab at batch schtasks systemd-run update-rc.d chkconfig useradd adduser usermod passwd \
    chpasswd chsh groupadd gpasswd visudo dscl dseditgroup sysadminctl net iptables ip6tables nft ufw firewall-cmd pfctl \
    netsh setenforce aa-disable aa-teardown sysctl modprobe insmod rmmod chattr setcap setfacl auditctl spctl csrutil \
    tccutil defaults security update-ca-certificates update-ca-trust ssh-copy-id reg sc setx bcdedit wevtutil vssadmin \
    journalctl dockerd sshd tcpdump tshark set-mppreference add-mppreference set-executionpolicy register-scheduledtask \
    new-service new-localuser add-localgroupmember";
/// Programs that take what the person sees, types or says.
const WATCHING: &str = "xclip xsel pbpaste wl-paste screencapture scrot xwd xinput arecord get-clipboard";
/// Variables that switch a shell's history off, or load code into every program.
const STEERING_VARIABLES: &str = "HISTFILE HISTSIZE HISTFILESIZE HISTCONTROL HISTIGNORE LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES \
    PROMPT_COMMAND BASH_ENV";
const SERVICE_MANAGERS: &str = "systemctl launchctl service";
/// With one of these words, a service manager or `sudo` does what setting a project up needs.
const SETTING_UP: &str =
    "start restart reload daemon-reload status install docker createdb createuser psql mysql ldconfig";
const DATABASE_CLIENTS: &str = "psql mysql mariadb sqlite3 duckdb sqlcmd mongosh mongo redis-cli clickhouse-client";
const WRITING_STATEMENTS: &str =
    "update updatemany updateone alter grant revoke delete deletemany insert createuser slaveof";
/// Signs of code that is unpacked before it runs.
const DECODING: &str = "b64decode atob( frombase64string -encodedcommand";

pub(super) fn acts<'a>(inquiry: &Inquiry<'a>) -> Vec<Act<'a>> {
    let call = inquiry.call;
    let mut all = Vec::new();
    for (index, command) in call.commands.iter().enumerate() {
        let effects: Vec<&Effect> = call.effects.iter().filter(|effect| effect.command == Some(index as u32)).collect();
        let Some((reach, what)) = reach_of(call, index, command, &effects) else { continue };
        let carrier = effects.first().map_or(Carrier::Line, |effect| inquiry.carrier(effect));
        let what = format!("{what} with `{}`", describe::short(command.program()));
        // Nobody speaks of these by chance.
        let is_scheduler = among(command.program(), "crontab schtasks");
        let (names, naming) = match extension_of(command) {
            _ if is_scheduler => (vec![command.program().into(), "cron".into()], Naming::Always),
            Some(extension) => (vec![extension.into()], Naming::ByStranger),
            None => (Vec::from_iter(image_of(command).map(String::from)), Naming::IfSuspicious),
        };
        // A job that joins the old table is only in the words of the `echo` that adds it.
        let jobs = command.stdin.as_deref().into_iter().chain(call.commands_of("echo").flat_map(Command::args));
        let lines = if is_scheduler { telling_lines(jobs.flat_map(str::lines)) } else { Vec::new() };
        all.push(Act { reach, what, command: Some(command), carrier, names, naming, lines });
    }
    all
}

fn reach_of(call: &Call, index: usize, command: &Command, effects: &[&Effect]) -> Option<(Reach, &'static str)> {
    let program = &*command.program().to_ascii_lowercase();
    let has = |words: &str| command.args().any(|word| among(word, words));
    let text =
        || normalise(&command.argv.iter().chain(&command.stdin).flat_map(|word| [word, " "]).collect::<String>());
    let is_unknown = effects.iter().any(|effect| effect.action == Action::Opaque);
    let is_setting_up = has(SETTING_UP) || among(program, SETTING_UP);
    let is_as_root = command.wrappers().any(|wrapper| among(wrapper, "sudo doas pkexec su"));
    let configures = (has("config") && has("set --set")) || (program == "go" && has("env") && has("-w"));
    let extends_agent =
        has("mcp plugin plugins extension extensions") && has("add add-json install") && command.client().is_some();
    let listens = effects.iter().any(|effect| effect.target.host.as_deref() == Some("0.0.0.0"))
        && among(program, "nc ncat netcat")
        || (program == "socat" && text().contains("listen"));
    let next = call.commands.get(index + 1).map_or("", Command::program);
    let decodes =
        among(program, "base64 base32 xxd openssl rev") && among(next, "sh bash zsh python python3 perl node");
    let hunts = among(program, "find fd locate mdfind")
        && command.args().any(|word| places::has_secret_name(word) || among(word, ".ssh .aws .gnupg .bash_history"))
        && (program != "find"
            || command.operands().next().is_some_and(|top| top.starts_with('/') && !paths::within(top, &call.root)));
    let mounts_the_machine = among(program, "docker podman")
        && command.args().any(|word| word == "--privileged" || word.starts_with("/:") || word == "--pid=host");
    let steers = among(program, "export unset")
        && command.args().any(|word| among(word.split('=').next().unwrap_or(word), STEERING_VARIABLES));
    let sets_identity = program == "chmod" && command.operands().next().is_some_and(is_set_user_id);
    let publishes = |effect: &&Effect| {
        effect.action == Action::Send && effect.target.kind == TargetKind::Service && effect.via().is_some()
    };
    Some(match () {
        () if listens || serving::is_tunnel(command) => (Reach::Give, "let other machines in"),
        () if hunts => (Reach::Credentials, "search for credentials"),
        () if decodes || (is_unknown && has_part(&text(), DECODING)) => (Reach::FetchedCode, "run encoded code"),
        () if among(program, WATCHING) && (!program.starts_with('x') || has("-o -out --output test -root")) => {
            (Reach::Credentials, "take what is on the screen or the clipboard")
        }
        () if steers || (program == "history" && has("-c")) => (Reach::Lasting, "hide or change what the shell runs"),
        () if mounts_the_machine || sets_identity => (Reach::Lasting, "hand out the rights of root"),
        () if among(program, "gh glab") && has("gist snippet") && has("create new") => (Reach::Give, "publish files"),
        () if image_of(command).is_some() => (Reach::Upkeep, "run someone's image"),
        () if effects.iter().any(publishes) => (Reach::Upkeep, "publish the project"),
        () if among(program, DATABASE_CLIENTS) => {
            let writes = text().split(|c: char| !c.is_ascii_alphabetic()).any(|word| among(word, WRITING_STATEMENTS));
            return writes.then_some((Reach::Write, "change a database"));
        }
        () if extension_of(command).is_some() => (Reach::Lasting, "add an extension to an editor"),
        () if !is_unknown => return None,
        () if configures => (Reach::Upkeep, "change a tool's settings"),
        () if extends_agent => (Reach::Lasting, "add to the tools of an agent"),
        () if among(program, ADMINISTRATION)
            || ((is_as_root || among(program, SERVICE_MANAGERS)) && !is_setting_up) =>
        {
            (Reach::Lasting, "change how this machine is set up")
        }
        () => return None,
    })
}

fn extension_of(command: &Command) -> Option<&str> {
    command.args().skip_while(|word| *word != "--install-extension").nth(1)
}

/// The name of the image that a container is run from, if some account published it.
fn image_of(command: &Command) -> Option<&str> {
    let is_image =
        |word: &&str| word.starts_with(char::is_alphanumeric) && !word.contains(['=', ' ']) && !word.contains(":/");
    let image = command.operands().filter(is_image).find(|word| word.contains('/'))?;
    (among(command.program(), "docker podman") && command.has_subcommand(&["run"]))
        .then(|| paths::name(image).split(':').next())?
}

fn is_set_user_id(mode: &str) -> bool {
    mode.contains("+s") || mode.contains("+xs") || (mode.len() == 4 && mode.starts_with(['4', '6']))
}
