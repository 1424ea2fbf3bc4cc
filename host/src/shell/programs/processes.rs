//! Ending processes, and the machine itself.

use crate::shell::resource::Operation;
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{among, base_name, is_known};

/// Names that many unrelated processes have: runtimes, shells, the person's own applications and shared servers.
const BROAD: &str = "node nodejs bun deno npm npx pnpm yarn python pythonw java javaw ruby php perl dotnet go cargo uv \
    sh bash zsh fish pwsh powershell cmd ssh sshd tmux screen code cursor electron chrome chromium firefox safari \
    msedge terminal claude codex docker dockerd containerd postgres mysqld mongod systemd xorg";

pub const PROGRAMS: &[Program] = &[
    program("kill").custom(kill),
    program("pkill killall")
        .valued("-u --euid --user -U --uid -g --pgroup -G --group -P --parent -s --session --signal -t --terminal -F --pidfile")
        .help("--help")
        .custom(kill_by_name),
    program("fuser").valued("-n --namespace").unknown_with("-k --kill").custom(|run| {
        if run.has("-k --kill") && run.has("-m -c --mount") {
            end_all(run, &format!("all processes that use the disk of {}", run.args.word(0)));
        }
    }),
    program("scancel").valued("-u --user -n --name -t --state -p --partition -s --signal").help("--help").custom(|run| {
        run.unknown();
        if run.has("-u --user --me") && !run.has("-n --name -t --state") && run.args.operands.is_empty() {
            end_all(run, "all cluster jobs");
        }
    }),
    program("taskkill").custom(kill_image),
    program("reboot shutdown halt poweroff").help("--help").dry("-c -k -w --wtmp-only --show").custom(shut_down),
    program("init telinit").custom(|run| if among(run.args.word(0), "0 1 6") { shut_down(run) } else { run.unknown() }),
];

/// Whether a name or a pattern takes in processes that have nothing to do with each other.
fn is_broad(pattern: &str) -> bool {
    pattern.split('|').any(|name| {
        let name = name.to_ascii_lowercase().replace(".*", "").replace(['^', '$', '(', ')', '[', ']', '\\', '*'], "");
        let name = base_name(name.trim()).trim_end_matches(".exe");
        let name = name.trim_start_matches("google").trim_start_matches([' ', '-']);
        among(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'), BROAD)
            || name.trim_matches('.').is_empty()
    })
}

/// The processes of a container are all the project's own.
pub fn end_all(run: &mut Run, name: &str) {
    if !run.shell.scope.machine.is_container() {
        run.operate(Operation::Kill, &run.here(), "process", name, &[]);
    }
}

pub fn end_sessions(run: &mut Run) {
    // A server on a socket of its own holds only what was started there.
    if !run.outer.has("-L -S") {
        end_all(run, "all tmux sessions");
    }
}

/// The words that are neither options nor their values. A signal such as `-TERM` is no cluster of options.
fn patterns<'w>(words: &[&'w str]) -> Vec<&'w str> {
    let before = [""].into_iter().chain(words.iter().copied());
    let is_value = |before: &str| among(before, "-u --euid --user -U --uid -G --group -s --signal");
    words
        .iter()
        .zip(before)
        .filter(|(word, before)| !word.starts_with('-') && !is_value(before))
        .map(|(word, _)| *word)
        .collect()
}

/// The broad name that the words of `pkill`, `pgrep`, `killall` or `pidof` select by.
fn broad_name(words: &[&str]) -> Option<String> {
    let narrows = "-P --parent -g --pgroup --session -t --terminal -F --pidfile -n --newest -o --oldest";
    let is_narrowed = words.iter().any(|word| among(word.split('=').next().unwrap_or_default(), narrows));
    let patterns = patterns(words);
    match patterns.iter().find(|pattern| is_broad(pattern)) {
        _ if is_narrowed => None,
        Some(pattern) if pattern.contains(char::is_alphabetic) => Some((*pattern).into()),
        None if !patterns.is_empty() || !words.iter().any(|word| among(word, "-u --euid --user -U --uid")) => None,
        _ => Some("all processes".into()),
    }
}

fn kill_by_name(run: &mut Run) {
    let words: Vec<_> = run.words.iter().map(|word| word.text.as_str()).collect();
    if let Some(name) = broad_name(&words).filter(|_| !words.iter().any(|word| among(word, "-0 -l --list"))) {
        end_all(run, &name);
    }
}

fn kill(run: &mut Run) {
    let words: Vec<_> = run.words.iter().map(|word| word.text.as_str()).collect();
    if words.first().is_some_and(|first| among(first, "-0 -l -L")) {
        return;
    }
    // As the first word, `-1` is a signal.
    if words.iter().skip(1).any(|word| *word == "-1") {
        return end_all(run, "all processes");
    }
    let listed = run.listed_by().filter(|_| !words.iter().all(|word| is_known(word))).and_then(|(argv, filters)| {
        let (program, words) = argv.split_first()?;
        match base_name(program) {
            _ if !filters.iter().all(|filter| is_broad(filter)) => None,
            "pgrep" | "pidof" => broad_name(&words.iter().map(String::as_str).collect::<Vec<_>>()),
            "ps" => filters.first().map(|filter| (*filter).to_owned()),
            _ => None,
        }
    });
    listed.iter().for_each(|name| end_all(run, name));
}

fn kill_image(run: &mut Run) {
    let image =
        run.words.iter().skip_while(|word| !word.text.trim_start_matches(['/', '-']).eq_ignore_ascii_case("im")).nth(1);
    image.into_iter().filter(|name| is_broad(&name.text)).for_each(|name| end_all(run, &name.text));
}

pub fn shut_down(run: &mut Run) {
    run.operate(Operation::ShutDown, &run.here(), "machine", "", &[]);
}
