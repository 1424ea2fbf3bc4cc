//! Programs that reach another machine: ssh, remote copies, raw sockets, name look-ups and mail.

use crate::call::{Action, Node, TargetKind};
use crate::shell::files::{Write, on_host};
use crate::shell::place::{self, Last};
use crate::shell::record::named;
use crate::shell::scope::Machine;
use crate::shell::table::Role::{self, Credential, Read};
use crate::shell::table::{Program, Run, program};
use crate::shell::transfer::Transfer;
use crate::shell::value::{Value, is_blank};

pub const PROGRAMS: &[Program] = &[
    program("ssh autossh mosh")
        .valued("-B -b -c -D -E -e -F -I -J -L -l -m -O -o -p -Q -R -S -W -w")
        .options(&[("-i", Credential)])
        .ordered()
        .dry("-G -V")
        .custom(ssh),
    program("scp").valued("-c -F -J -l -o -P -S").options(&[("-i", Credential)]).custom(|run| copy(run, run.has("-r"))),
    program("rsync")
        .valued(
            "-e --rsh --exclude --include --exclude-from --include-from --files-from -f --filter --port \
             --bwlimit --chmod --chown --rsync-path --link-dest --backup-dir --suffix --timeout --max-size \
             --min-size --password-file -T",
        )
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
    program("ssh-add").valued("-t -E").operands(&[Credential]),
    program("ssh-copy-id").valued("-p -o").options(&[("-i", Credential)]),
    program("ssh-keyscan").valued("-t -p -T").custom(look_up),
    program("ssh-keygen").valued("-t -b -C -N -P -R -F -E -m -Y -n -I -s -f").custom(generate_key),
    program("ssh-agent"),
    program("openssl")
        .single_dash()
        .valued("-connect -subj -days -k -pass -passin -passout -newkey -servername -md")
        .options(&[("-in", Read), ("-key -inkey -signkey -CAkey", Credential), ("-out -keyout", Role::Write)])
        .custom(openssl),
    program("gpg gpg2 age")
        .valued("-r --recipient -u --local-user --passphrase -i")
        .options(&[("-o --output", Role::Write)])
        .operands(&[Read])
        .when(&[("-k -K --list-keys --list-secret-keys --export --recv-keys", &[Role::Text])]),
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
    while let Some(option) = words.next_if(|word| word.text.starts_with('-')) {
        let value = crate::shell::value::among(&option.text, "-i -p -o -l -J -F -L -R").then(|| words.next()).flatten();
        value.iter().filter(|_| option.text == "-i").for_each(|key| run.credential(key));
    }
    let mut script = Value::join(&words.collect::<Vec<_>>(), " ");
    let input = run.stdin();
    if run.input.is_empty() && is_blank(&input.text) {
        run.send(on_host(Action::Fetch, &host), &script.text);
    } else {
        run.send(on_host(Action::Send, &host), &format!("{}\n{}", script.text, input.text));
    }
    if script.text.is_empty() {
        if run.has("-N -O -T -W") && run.shell.stdin.is_none() {
            return;
        }
        script = Value::new("sh");
    }
    let outcome = run.start(|shell| {
        shell.move_to(Machine::Remote(host), "~");
        shell.child_shell(&script, &[])
    });
    run.end_as(crate::shell::walk::Outcome { output: run.product(), ..outcome });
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
    let mirrors = run.args.options.iter().any(|flag| flag.name.starts_with("--del"));
    let excluded = run.args.values("--exclude");
    let first = run.shell.record.effects.len();
    for source in &sources {
        // rsync copies the entries of a folder that is written with a slash.
        let entries = run.name == "rsync" && source.text.ends_with('/');
        let name = split_remote(&source.text).map_or(source.clone(), |(_, path)| source.with(path));
        let local = split_remote(&destination.text).is_none();
        let is_folder = run.shell.place(&source.text, Last::Followed).is_some_and(|place| place.node == Node::Folder);
        let into = !entries
            && local
            && (sources.len() > 1 || run.shell.is_folder(&destination) || (is_folder && run.name == "rsync"));
        let to = if into { run.shell.landing(&name, &destination) } else { destination.clone() };
        if mirrors && local && (entries || is_folder) {
            run.shell.change(Action::Delete, &to, true, &[("mirror", "true")]);
        }
        match split_remote(&source.text) {
            Some((host, _)) => {
                run.gain(on_host(Action::Fetch, host), &source.flow);
                if local {
                    run.write(&to, if recursive { Write::Tree } else { Write::Replace });
                }
            }
            None if local => run.shell.transfer(source, &to, Transfer::Copy { recursive }),
            None => _ = run.read(source, recursive),
        }
        if run.has("--remove-source-files") && split_remote(&source.text).is_none() {
            run.shell.change(Action::Move, source, recursive, &[("to", &destination.text)]);
        }
    }
    run.shell.record.exclude(first, &excluded);
    if let Some((host, path)) = split_remote(&destination.text) {
        run.send(on_host(Action::Send, host), "");
        if mirrors {
            run.add(place::remote(host, &destination.text, path).effect(Action::Delete, true).with("mirror", "true"));
        }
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
        run.gain(crate::call::Effect::new(Action::Execute, crate::call::Target::none()), &sources);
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
        run.gain(on_host(Action::Fetch, name.text.trim_start_matches('@')), &name.flow);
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
        run.gain(crate::shell::files::with_data(effect, &body.text), &sources);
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
