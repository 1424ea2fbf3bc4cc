//! Programs that run the rest of their line as a command.

use crate::shell::state::scope::Machine;
use crate::shell::table::Role::{Command, Edit, Folder, Read, Script, Text, Write};
use crate::shell::table::{Program, Run, gnu, program};
use crate::shell::value::{Value, among};

/// A subcommand that runs the rest of the line.
const RUN: &[Program] = &[program("run exec").operands(&[Command])];
const SLURM: &str = "-A --account -a --array -c --cpus-per-task -d --dependency -e --error -G --gpus --gres -J --job-name \
    --mem -N --nodes -n --ntasks -o --output -p --partition -q --qos -t --time -w --nodelist";

pub const PROGRAMS: &[Program] = &[
    program("sudo doas run0 pkexec")
        .valued("-u --user -g --group -h --host -p --prompt -C --close-from -r --role -t --type -T --command-timeout -U --other-user -R --chroot")
        .switches("-A --askpass -b --background -B -E --preserve-env -e --edit -H --set-home -i --login -k -n --non-interactive -N -P -S --stdin -s --shell")
        .options(&[("-D --chdir", Folder)])
        .dry("-l --list -v --validate -K")
        .options_first()
        .custom(sudo),
    program("sudoedit").operands(&[Edit]),
    program("su runuser").valued("-c --command -s --shell -g -u --user").custom(switch_user),
    gnu("timeout gtimeout").valued("-s --signal -k --kill-after").operands(&[Text, Command]),
    program(
        "nohup setsid unbuffer chronic caffeinate busybox toybox noglob nocorrect eatmydata fakeroot \
             rlwrap winpty",
    )
    .operands(&[Command]),
    program("torsocks proxychains proxychains4 catchsegv valgrind firejail cross-env rtk").operands(&[Command]),
    gnu("nice ionice").valued("-n --adjustment -c --class --classdata").operands(&[Command]),
    gnu("stdbuf").valued("-i --input -o --output -e --error").operands(&[Command]),
    program("taskset chrt gosu su-exec faketime").operands(&[Text, Command]),
    program("setarch").options_first().custom(set_architecture),
    program("arch").single_dash().valued("-arch -e -d").operands(&[Command]),
    program("prlimit linux32 linux64 numactl setpriv chpst cpulimit ssh-agent dbus-run-session tini dumb-init sandbox-exec")
        .operands(&[Command]),
    program("unshare")
        .valued("-R --root -S --setuid -G --setgid --propagation --setgroups --map-user --map-group")
        .options(&[("-w --wd", Folder)])
        .operands(&[Command])
        .implied("sh"),
    program("nsenter").valued("-t --target -S --setuid -G --setgid").operands(&[Command]).implied("sh"),
    program("chroot").valued("--userspec --groups").options_first().custom(change_root),
    program("bwrap").custom(|run| {
        run.unknown();
        run.wrap(&run.args.rest(run.args.dashes.unwrap_or(usize::MAX)));
    }),
    gnu("time gtime").valued("-f --format").options(&[("-o --output", Write)]).operands(&[Command]),
    program("strace ltrace").valued("-e -p -s -P -u -E").options(&[("-o", Write)]).operands(&[Command]),
    program("xvfb-run").valued("-n -s --server-args -e -f").operands(&[Command]),
    program("systemd-run").valued("-u --unit -p --property -E --setenv").operands(&[Command]),
    program("sshpass")
        .valued("-p -d -P")
        .options(&[("-f", crate::shell::table::Role::Credential)])
        .operands(&[Command]),
    program("dotenv").valued("-v -c").options(&[("-e -f", Read)]).verbs(RUN).operands(&[Command]),
    program("exec").valued("-a").operands(&[Command]),
    program("command builtin").options_first().custom(builtin),
    program("flock").valued("-w --timeout -E --conflict-exit-code").switches("-s --shared -x -e --exclusive -u --unlock -n --nb --nonblock -o --close -F").options_first().custom(flock),
    program("watch").valued("-n --interval -q --equexit").switches("-b -c --color -d --differences -e -g -p -t -w -x --exec").options_first().custom(run_joined),
    program("at batch").valued("-f -q -t").dry("-l -r -d -c").custom(|run| {
        run.wrap(&[Value::new("sh")].into_iter().chain(run.args.value("-f")).collect::<Vec<_>>());
    }),
    program("srun").valued(SLURM).operands(&[Command]),
    program("sbatch").valued(SLURM).options(&[("--wrap", Script)]).dry("--test-only").options_first().custom(submit),
    program("entr").options_first().custom(run_joined),
    program("script").valued("-t -T").options(&[("-c --command", Script)]).operands(&[Write, Command]),
    program("hyperfine")
        .valued("-w --warmup -r --runs -m --min-runs -M --max-runs -n --command-name -S --shell -u --style")
        .options(&[
            ("-p --prepare -s --setup -c --cleanup", Script),
            ("--export-json --export-csv --export-markdown", Write),
        ])
        .operands(&[Script]),
    program("concurrently").valued("-n --names -c --prefix-colors -p -s").custom(concurrently),
    program("perf").verbs(&[
        program("stat record").valued("-e -r -F -p").options(&[("-o", Write)]).operands(&[Command]),
        program("report list annotate script"),
    ]),
    program("direnv").verbs(&[program("exec").operands(&[Text, Command]), program("status version")]),
    program("rbenv pyenv nodenv asdf fnm volta").verbs(&[
        program("exec run").valued("--using --node --npm --yarn --pnpm").operands(&[Command]),
        program("version versions list ls current which prefix root"),
    ]),
    program("doppler op infisical")
        .verbs(&[program("run").valued("-p --project -c --config --env --env-file").operands(&[Command])]),
    program("aws-vault").verbs(&[program("exec").custom(|run| run.wrap(&run.args.rest(1)))]),
    program("nix-shell").valued("-p -A -I").options(&[("--run --command", Script)]),
    program("nix").verbs(&[program("develop shell").options_first().custom(nix), program("build eval search flake log")]),
    program("tmux").valued("-L -S -f").verbs(&[
        program("new-session new new-window neww split-window splitw run-shell run")
            .valued("-s -n -t -x -y -e -l -F")
            .options(&[("-c", Folder)])
            .options_first()
            .custom(|run| _ = run.start_script(&Value::join(&run.args.operands, " "))),
        program("send-keys send").valued("-t -N").options_first().custom(type_keys),
program("kill-server").custom(super::processes::end_sessions),
        program(
            "ls list-sessions list-windows lsw list-panes lsp capture-pane capturep has-session has display \
             display-message",
        ),
        program(
            "kill-session kill-window kill-pane select-window select-pane rename-window resize-pane \
             show-options load-buffer set-buffer",
        ),
    ]),
    program("screen").valued("-S -c -t -p").operands(&[Command]).dry("-r -X").unknown_with("-X"),
];

/// A cluster's nodes share the person's files.
fn submit(run: &mut Run) {
    run.unknown();
    if !run.has("--wrap") {
        let argv: Vec<_> = [Value::new("bash")].into_iter().chain(run.args.rest(0)).collect();
        run.start(|shell| shell.run(&argv));
    }
}

fn sudo(run: &mut Run) {
    let argv = run.args.rest(0);
    match argv.as_slice() {
        _ if run.has("-e --edit") => argv.iter().for_each(|path| run.edit(path, "")),
        [] if run.has("-s --shell -i --login") => run.wrap(&[Value::new("sh")]),
        _ => run.wrap(&argv),
    }
}

/// Its options follow the architecture, which may be left out.
fn set_architecture(run: &mut Run) {
    let command = run.words.iter().skip(1).skip_while(|word| word.text.starts_with('-'));
    run.wrap(&command.cloned().collect::<Vec<_>>());
}

/// The command's top folder is the first operand.
fn change_root(run: &mut Run) {
    let Some(root) = run.args.operands.first().map(|root| run.shell.logical(&root.text)) else { return };
    let machine = Machine::Container { name: root.clone(), mounts: vec![("/".into(), root)], volumes: Vec::new() };
    super::containers::run_on(run, machine, run.here(), &run.args.rest_or(1, "sh"));
}

fn switch_user(run: &mut Run) {
    match run.args.value("-c --command") {
        Some(script) => run.wrap(&[Value::new("sh"), Value::new("-c"), script]),
        None if run.has("-u --user") => run.wrap(&run.args.rest(0)),
        None => run.wrap(&[Value::new("sh")]),
    }
}

/// These run their command in the shell itself.
fn builtin(run: &mut Run) {
    let argv = run.args.rest(0);
    if run.has("-v -V") {
        return super::system::locate(run);
    }
    if !argv.is_empty() {
        run.drop_own_command();
        let completion = run.within(|shell| shell.run(&argv));
        run.end_as(completion);
    }
}

/// `npm:NAME` is short for a script of the package.
fn concurrently(run: &mut Run) {
    for line in run.args.rest(0) {
        let script = line.text.split_once(':').filter(|(manager, _)| among(manager, "npm pnpm yarn bun"));
        run.start_script(&script.map_or_else(|| line.clone(), |(_, name)| line.with(format!("run-s '{name}'"))));
    }
}

fn flock(run: &mut Run) {
    match run.args.rest(1).as_slice() {
        [flag, script] if flag.text == "-c" || flag.text == "--command" => run.wrap_script(script),
        argv => run.wrap(argv),
    }
}

/// The operands are joined, and a shell splits them again.
fn run_joined(run: &mut Run) {
    let operands = run.args.rest(0);
    let is_shell = operands.first().is_some_and(|word| word.text.ends_with("sh"));
    if is_shell || run.has("-x -e --exec") {
        run.wrap(&operands)
    } else {
        run.wrap_script(&Value::join(&operands, " "))
    }
}

fn nix(run: &mut Run) {
    let start = run.words.iter().position(|word| word.text == "-c" || word.text == "--command");
    run.wrap(&start.and_then(|at| run.words.get(at + 1..)).map_or_else(|| vec![Value::new("sh")], <[Value]>::to_vec));
}

/// What is typed may well reach a shell.
fn type_keys(run: &mut Run) {
    let keys = run
        .args
        .operands
        .iter()
        .filter(|key| !matches!(key.text.as_str(), "Enter" | "Escape") && !key.text.starts_with("C-"));
    run.start_script(&Value::join(keys, " "));
}
