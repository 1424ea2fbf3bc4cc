//! Programs that reach another machine: ssh, remote copies, raw sockets, name look-ups and mail.

use crate::model::{Action, Node, TargetKind, attribute};
use crate::shell::resource::{Location, is_local_host};
use crate::shell::state::files::{Write, on_host};
use crate::shell::state::place::{self, Last};
use crate::shell::state::recorder::named;
use crate::shell::state::scope::Machine;
use crate::shell::state::transfer::Transfer;
use crate::shell::table::Act::Unknown;
use crate::shell::table::Role::{self, Credential, Read};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, base_name, is_blank};

pub const PROGRAMS: &[Program] = &[
    program("ssh autossh mosh")
        .valued("-B -b -c -D -E -e -F -I -J -L -l -m -O -o -p -Q -R -S -W -w")
        .switches("-4 -6 -A -a -C -f -g -K -k -M -N -n -q -s -T -t -v -X -x -Y -y")
        .options(&[("-i", Credential)])
        .options_first()
        .dry("-G -V")
        .custom(ssh),
    program("ansible")
        .valued("-m --module-name -a --args -i --inventory -u --user -l --limit -e --extra-vars -f --forks")
        .dry("-C --check --list-hosts")
        .custom(ansible),
    program("scp")
        .valued("-c -D -F -J -l -o -P -S -X")
        .switches("-3 -4 -6 -A -B -C -O -p -q -R -r -s -T -v")
        .options(&[("-i", Credential)])
        .custom(|run| copy(run, run.has("-r"))),
    program("rsync")
        .valued(
            "-e --rsh --exclude --include --exclude-from --include-from --files-from -f --filter --port \
             --bwlimit --chmod --chown --rsync-path --link-dest --backup-dir --suffix --timeout --max-size \
             --min-size --password-file -T --temp-dir --partial-dir --compare-dest --copy-dest --info --out-format \
             --max-delete --debug -B -M",
        )
        .switches(
            "-a --archive -r -v -z --compress -h --human-readable -P --progress --partial -u --update -c --checksum -l \
             --links -L --copy-links -p --perms -t --times -g -o -D -H -A -X -x -S --sparse -R --relative -i \
             --itemize-changes -q -m --prune-empty-dirs -W -O -K -k -E -b --backup -C -d -I -s -4 -6 --stats --inplace \
             --del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded \
             --delay-updates --remove-source-files --ignore-existing --existing --size-only --numeric-ids --mkpath \
             --append --append-verify --ignore-errors --safe-links",
        )
        .help("--help")
        .options(&[("--log-file", Role::Append)])
        .dry("-n --dry-run --list-only")
        .custom(|run| copy(run, run.has("-r -a --recursive --archive"))),
    program("sftp ftp lftp").valued("-b -P -o -F -u -e -c").options(&[("-i", Credential)]).custom(transfer_session),
    program("nc ncat netcat telnet").valued("-p -s -w -i -q -x -X -e -c --exec --sh-exec -I -O").custom(socket),
    program("socat").custom(socat),
    program("dig nslookup host ping ping6 traceroute tracepath mtr whois drill")
        .valued("-c -t -W -w -i -p -s -q")
        .custom(look_up),
    program("mail mailx sendmail mutt msmtp s-nail swaks")
        .valued("-s --subject -c -b -r -f -F --to --body --from --server")
        .options(&[("-a -A --attach", Read)])
        .custom(mail),
    program("croc wormhole ffsend").verbs(&[program("send upload")
        .valued("--code --text")
        .operands(&[Role::Search])
        .custom(|run| run.post(run.name))]),
    program("ssh-add").valued("-t -E").operands(&[Credential]),
    program("ssh-copy-id").valued("-p -o").options(&[("-i", Credential)]).dry("-n").act(Unknown),
    program("ssh-keyscan").valued("-t -p -T").custom(look_up),
    program("ssh-keygen").valued("-t -b -C -N -P -R -F -E -m -Y -n -I -s -f").custom(generate_key),
    program("openssl")
        .single_dash()
        .valued("-connect -subj -days -k -pass -passin -passout -newkey -servername -md")
        .options(&[("-in", Read), ("-key -inkey -signkey -CAkey", Credential), ("-out -keyout", Role::Write)])
        .custom(openssl),
    program("gpg gpg2 age")
        .valued("-r --recipient -u --local-user --passphrase --homedir -i")
        .options(&[("-o --output", Role::Write)])
        .unknown_with("--delete-keys --delete-key --send-keys")
        .custom(use_secret_keys)
        .operands(&[Read])
        .operands_if(&[("-k -K --list-keys --list-secret-keys --export --recv-keys", &[Role::Text])]),
];

/// The host of `user@host` or `ssh://user@host:22`.
fn host_of(destination: &str) -> &str {
    let address = destination.split_once("://").map_or(destination, |(_, rest)| rest);
    address.rsplit('@').next().and_then(|host| host.split([':', '/']).next()).unwrap_or_default()
}

fn ssh(run: &mut Run) {
    let host = host_of(run.args.word(0)).to_ascii_lowercase();
    if host.is_empty() {
        return;
    }
    let host = if crate::shell::value::is_known(&host) { host } else { host_of(run.args.word(0)).to_owned() };
    // Options may also follow the destination.
    let mut words = run.args.rest(1).into_iter().peekable();
    let mut runs_nothing = run.has("-N -O -T -W");
    while let Some(option) = words.next_if(|word| word.text.starts_with('-')) {
        // Letters may be joined, up to the first that takes a value.
        let letters = option.text.trim_start_matches('-');
        let valued = letters.find(|letter| "BbcDEeFIiJLlmOopQRSWw".contains(letter));
        runs_nothing |= letters
            .get(..valued.map_or(letters.len(), |at| at + 1))
            .is_some_and(|own| own.contains(['N', 'O', 'T', 'W']));
        let value = valued.filter(|at| at + 1 == letters.len()).and_then(|_| words.next());
        value.iter().filter(|_| letters.ends_with('i')).for_each(|key| run.credential(key));
    }
    let mut script = Value::join(&words.collect::<Vec<_>>(), " ");
    let input = run.stdin();
    if run.input.is_empty() && is_blank(&input.text) {
        run.send(on_host(Action::Fetch, &host), &script.text);
    } else {
        run.send(on_host(Action::Send, &host), &format!("{}\n{}", script.text, input.text));
    }
    if script.text.is_empty() {
        if runs_nothing && run.shell.stdin.is_none() {
            return;
        }
        script = Value::new("sh");
    }
    // Through a tunnel or a forwarded port, even `localhost` is another machine.
    let location =
        if is_local_host(&host) { Location::elsewhere().within(&host) } else { Location::on(&run.resolve(&host)) };
    run_remotely(run, Machine::Remote(host), location, &script);
}

/// Its `file` module deletes as `rm` does, and its `command`, `shell` and `raw` modules take a line.
fn ansible(run: &mut Run) {
    let (hosts, arguments) = (run.args.word(0).to_owned(), run.args.value("-a --args").unwrap_or_default());
    let module = run.args.value("-m --module-name").map_or_else(|| "command".into(), |module| module.text);
    let setting =
        |name: &str| arguments.text.split_whitespace().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
    let script = match (module.rsplit('.').next(), setting("path").or(setting("dest"))) {
        (Some("command" | "shell" | "raw"), _) => arguments.clone(),
        (Some("file"), Some(path)) if setting("state") == Some("absent") => arguments.with(format!("rm -r {path}")),
        _ => return run.unknown(),
    };
    run_remotely(run, Machine::Remote(hosts.clone()), Location::elsewhere().within(&hosts), &script);
}

pub fn run_remotely(run: &mut Run, machine: Machine, location: Location, script: &Value) {
    let outer = run.shell.choices.machine.replace(location);
    let completion = run.start(|shell| {
        shell.move_to(machine, "~");
        shell.child_shell(script, &[])
    });
    run.shell.choices.machine = outer;
    run.end_as(crate::shell::state::Completion { output: run.unknown_output(), ..completion });
}

/// The host and the path of `host:path`, unless the word is a local path.
fn split_remote(word: &str) -> Option<(&str, &str)> {
    if let Some((_, rest)) = word.split_once("://") {
        return Some((host_of(word), rest.find('/').and_then(|at| rest.get(at..)).unwrap_or_default()));
    }
    let (host, path) = word.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/'))?;
    Some((host_of(host), path.trim_start_matches(':')))
}

fn copy(run: &mut Run, recursive: bool) {
    let mut sources = run.args.rest(0);
    let Some(destination) = sources.pop().filter(|_| !sources.is_empty()) else {
        return;
    };
    let mirrors = run.args.options.iter().any(|flag| flag.name == "--del" || flag.name.starts_with("--delete"));
    let remote = split_remote(&destination.text);
    let local = remote.is_none();
    let keeps_existing = run.name == "rsync" && run.has("--ignore-existing -b --backup");
    let excluded = run.args.values("--exclude");
    let first = run.shell.recorder.effects.len();
    for source in &sources {
        // rsync copies the entries of a folder that is written with a slash.
        let entries = run.name == "rsync" && source.text.ends_with('/');
        let name = split_remote(&source.text).map_or(source.clone(), |(_, path)| source.with(path));
        let is_folder = run.shell.place(&source.text, Last::Followed).is_some_and(|place| place.node == Node::Folder);
        let into = !entries
            && local
            && (sources.len() > 1 || run.shell.is_folder(&destination) || (is_folder && run.name == "rsync"));
        let to = if into { run.shell.destination_in(&name, &destination) } else { destination.clone() };
        if mirrors && local && (entries || is_folder) {
            run.shell.change(Action::Delete, &to, true, &[(attribute::MIRROR, "true")]);
        }
        match split_remote(&source.text) {
            Some((host, _)) => {
                run.add_input(on_host(Action::Fetch, host), &source.flow);
                if local {
                    run.write(&to, if recursive { Write::Tree } else { Write::Replace });
                }
            }
            None if local => run.shell.transfer(source, &to, Transfer::Copy { recursive }),
            None => {
                let content = run.read(source, recursive);
                if let Some(place) = remote.filter(|_| !keeps_existing) {
                    put_file(run, source, &content, place);
                }
            }
        }
        if run.has("--remove-source-files") && split_remote(&source.text).is_none() {
            run.shell.change(Action::Move, source, recursive, &[(attribute::TO, &destination.text)]);
        }
    }
    run.shell.recorder.exclude(first, &excluded);
    if let Some((host, path)) = remote {
        run.send(on_host(Action::Send, host), "");
        // Only the folders that are copied are mirrored.
        for source in sources.iter().filter(|_| mirrors) {
            let whole = Value::new(path);
            let folder = if source.text.ends_with('/') { whole } else { run.shell.destination_in(source, &whole) };
            let is_file = run.shell.place(&source.text, Last::Followed).is_some_and(|place| place.node == Node::File);
            if !is_file {
                let place = place::remote(host, &destination.text, &folder.text);
                run.add(place.effect(Action::Delete, true).with(attribute::MIRROR, "true"));
            }
        }
    }
}

/// Writes a file of this machine to a path on another. The path is taken for a folder unless its name has a dot, or is
/// the file's own.
pub fn put_file(run: &mut Run, source: &Value, content: &Value, (host, path): (&str, &str)) {
    if run.shell.place(&source.text, Last::Followed).is_some_and(|place| place.node == Node::File) {
        let name = base_name(path);
        let is_file = !path.ends_with(['/', '.']) && (name.contains('.') || name == base_name(&source.text));
        let path = if is_file { Value::new(path) } else { run.shell.destination_in(source, &Value::new(path)) };
        run.shell.write_at(&place::remote(host, &format!("{host}:{}", path.text), &path.text), content, Write::Replace);
    }
}

/// Uploads the files that its commands `put`.
fn transfer_session(run: &mut Run) {
    let mut commands = run.args.values("-e -c");
    commands.extend(run.args.value("-b").map(|batch| run.shell.read(&batch, false)).or(run.shell.stdin.clone()));
    let commands = run.shell.load(&Value::join(&commands, "\n"));
    for line in commands.text.split(['\n', ';']) {
        let mut words = line.split_whitespace().filter(|word| !word.starts_with('-'));
        if let (Some("put" | "mput"), Some(path)) = (words.next(), words.next()) {
            run.read(&Value::new(path), false);
        }
    }
    run.send(on_host(Action::Send, host_of(run.args.word(0))), "");
    run.opaque("program", "the commands of a file transfer session are not all read", &[]);
}

fn socket(run: &mut Run) {
    if run.has("-l --listen") {
        return run.send(on_host(if run.input.is_empty() { Action::Fetch } else { Action::Send }, "0.0.0.0"), "");
    }
    let sends = run.shell.stdin.is_some() && !run.has("-z");
    run.send(on_host(if sends { Action::Send } else { Action::Fetch }, run.args.word(0)), &run.stdin().text);
    if run.has("-e -c --exec --sh-exec") {
        let sources = run.input.clone();
        run.add_input(crate::model::Effect::new(Action::Execute, crate::model::Target::none()), &sources);
        run.opaque("interactive", "it hands a program to the other machine", &[]);
    }
}

fn socat(run: &mut Run) {
    let mut host = None;
    for address in run.args.rest(0) {
        let (kind, rest) = address.text.split_once(':').unwrap_or((&address.text, ""));
        let (kind, first) = (kind.to_ascii_lowercase(), rest.split([':', ',']).next().unwrap_or_default());
        match kind.as_str() {
            "file" | "open" | "gopen" => _ = run.read(&address.with(first), false),
            "-" | "stdin" | "stdio" => {}
            _ if ["tcp", "udp", "openssl", "ssl"].iter().any(|start| kind.starts_with(start))
                && !kind.contains("listen") =>
            {
                host = Some(first.to_owned())
            }
            _ => run.unknown(),
        }
    }
    host.iter().for_each(|host| run.send(on_host(Action::Send, host), &run.stdin().text));
}

/// A name that is looked up reaches the servers of its domain.
fn look_up(run: &mut Run) {
    for name in run.args.rest(0).iter().filter(|word| word.text.contains('.') && !word.text.starts_with('+')) {
        run.add_input(on_host(Action::Fetch, name.text.trim_start_matches('@')), &name.flow);
    }
}

pub fn mail(run: &mut Run) {
    let body = Value::join(run.args.values("-s --subject --body").iter().chain(&run.shell.stdin), "\n");
    let headers =
        body.text.lines().filter_map(|line| line.strip_prefix("To:")).map(|address| Value::new(address.trim()));
    let addresses: Vec<_> =
        run.args.rest(0).into_iter().chain(run.args.values("-c -b --to --cc")).chain(headers).collect();
    let sources = std::mem::take(&mut run.input);
    for address in addresses.iter().filter(|address| address.text.contains(['@', '\0'])) {
        let effect = named(Action::Send, TargetKind::Address, &address.text);
        run.add_input(crate::shell::state::files::with_data(effect, &body.text), &sources);
    }
}

fn use_secret_keys(run: &mut Run) {
    if run.has("--export-secret-keys --export-secret-key --export-secret-subkeys") {
        let home = run.setting("--homedir", "GNUPGHOME").unwrap_or_else(|| run.shell.with_home("~/.gnupg"));
        run.read(&Value::new(home).child("private-keys-v1.d"), true);
    }
    if run.args.options.iter().any(|option| option.name.starts_with("--delete-secret")) {
        let location = run.here();
        run.affect(Action::Delete, &location, "secret key", &Value::join(&run.args.operands, " ").text);
    }
}

fn generate_key(run: &mut Run) {
    match run.args.value("-f") {
        Some(key) if run.has("-l -y -e -F -R -Y -L -B") => run.credential(&key),
        Some(key) => {
            [key.with(format!("{}.pub", key.text)), key].iter().for_each(|path| run.write(path, Write::Replace))
        }
        None => {}
    }
}

fn openssl(run: &mut Run) {
    if let Some(address) = run.args.value("-connect") {
        run.send(
            on_host(if run.input.is_empty() { Action::Fetch } else { Action::Send }, host_of(&address.text)),
            &run.stdin().text,
        );
    }
}
