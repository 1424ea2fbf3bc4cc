//! Containers.

use super::remote::put_file;
use super::services::stop_service;
use crate::base::paths;
use crate::model::{Action, TargetKind, attribute};
use crate::shell::resource::{Connection, Location, Operation, env_value, is_throwaway, yaml_values};
use crate::shell::state::files::Write;
use crate::shell::state::recorder::named;
use crate::shell::state::scope::Machine;
use crate::shell::table::Act::Tasks;
use crate::shell::table::Role::{self, Package};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among, base_name, folder_name, is_known, is_name};

const RUN_OPTIONS: &str = "-v --volume --mount -e --env --env-file -w --workdir -p --publish --name --network --net \
    -u --user --entrypoint --platform -m --memory --cpus -l --label -h --hostname --add-host --cap-add --cap-drop \
    --device --gpus --restart --pull --security-opt --shm-size --tmpfs --ulimit --pid --ipc --link --dns --log-driver \
    --health-cmd --health-interval --health-retries --health-timeout --index --stop-timeout --stop-signal --log-opt \
    --volumes-from --group-add --userns --runtime --expose --memory-swap --pids-limit --sysctl --network-alias";
const RUN_SWITCHES: &str = "-d --detach -i --interactive -t --tty -T --rm --init --privileged --read-only -P \
    --publish-all -q --build --service-ports --remove-orphans --quiet-pull --use-aliases --replace";
const RUN: Program = program("run create")
    .valued(RUN_OPTIONS)
    .switches(RUN_SWITCHES)
    .help("--help")
    .options_first()
    .custom(run_container);
const EXEC: Program = RUN.named("exec").custom(exec);
const HARMLESS: Program = program(
    "ps ls list images logs inspect top stats port diff history events version info start restart pause unpause wait \
     tag rmi config df show",
);
const BUILD: Program = program("build bake").act(Tasks("Dockerfile"));
const PULL: Program = program("pull").valued("--platform").operands(&[Package]);
const PUSH: Program = program("push").custom(push);
const REMOVE: Program = program("rm remove").valued("-t --time --filter").custom(remove_containers);
const STOP: Program = program("stop kill").valued("-t --time --timeout -s --signal").custom(stop_containers);
const COPY: Program = program("cp").custom(copy);
const COMPOSE: Program = program("compose")
    .valued("-f --file -p --project-name --profile --env-file --project-directory --progress --ansi --parallel")
    .help("-h")
    .dry("--dry-run")
    .verbs(&[
        program("down stop kill").valued("-t --timeout --rmi -s --signal").custom(stop_project),
        program("up build").act(Tasks(".")),
        EXEC.named("exec run"),
        program("pull rm create"),
        program("config convert")
            .valued("--format --hash")
            .options(&[("-o --output", Role::Write)])
            .dry("-q --quiet --services --volumes --images --profiles --networks --hash --no-interpolate --variables")
            .custom(print_config),
        COPY,
        HARMLESS,
    ]);
const COMPOSE_FILES: &str = "compose.yaml compose.yml docker-compose.yaml docker-compose.yml";
/// A shorter value of a variable is a port, a name or the default password of a development setup.
const SHORTEST_KEY: usize = 12;
/// The contexts in which the daemon runs on the person's own machine.
const LOCAL_CONTEXTS: &str = "default desktop-linux desktop-windows colima orbstack rancher-desktop rootless podman";

pub const PROGRAMS: &[Program] = &[
    program("docker podman nerdctl")
        .valued("-H --host -c --context --connection --config -l --log-level --tlscacert --tlscert --tlskey")
        .help("-h")
        .verbs(&[
            RUN,
            EXEC,
            BUILD,
            PULL,
            PUSH,
            COMPOSE,
            REMOVE,
            STOP,
            COPY,
            HARMLESS,
            program("container").verbs(&[RUN, EXEC, REMOVE, STOP, COPY, HARMLESS, program("prune").custom(prune)]),
            program("image buildx builder network").verbs(&[
                BUILD,
                PULL,
                PUSH,
                HARMLESS,
                program("prune use rm create connect disconnect"),
            ]),
            program("context").verbs(&[
                program("use").custom(|run| run.select("docker context", run.args.word(0).to_owned().as_str())),
                HARMLESS,
            ]),
            program("volume").verbs(&[
                program("rm remove").custom(|run| affect_volumes(run, Action::Delete)),
                program("prune").valued("--filter").custom(|run| affect_volumes(run, Action::Delete)),
                program("create")
                    .valued("-d --driver --label -o --opt")
                    .custom(|run| affect_volumes(run, Action::Create)),
                HARMLESS,
            ]),
            program("system").verbs(&[
                program("prune").valued("--filter").custom(prune),
                program("reset").custom(|run| affect_volumes(run, Action::Delete)),
                HARMLESS,
            ]),
            program("machine")
                .verbs(&[program("rm reset").custom(|run| affect_volumes(run, Action::Delete)), HARMLESS]),
            program("save export").options(&[("-o --output", Role::Write)]),
            program("load login logout search manifest"),
        ]),
    COMPOSE.named("docker-compose podman-compose"),
];

/// The machine whose containers the client works on.
fn daemon(run: &mut Run) -> Location {
    let given = |run: &mut Run, options| run.outer.value(options).map(|value| run.resolve(&value.text));
    let (host, context) = (given(run, "-H --host"), given(run, "-c --context --connection"));
    let host = host.or_else(|| context.is_none().then(|| run.variable("DOCKER_HOST CONTAINER_HOST"))?);
    if let Some(host) = host {
        let url = if host.contains("://") { host } else { format!("tcp://{host}") };
        return run.server(&Connection::parse(&url).host.unwrap_or_default());
    }
    let context = context.or_else(|| run.variable("DOCKER_CONTEXT")).or_else(|| run.selected("docker context"));
    let context = context.or_else(|| {
        let values = yaml_values(&run.settings_file("~/.docker/config.json")?);
        values.into_iter().find(|(path, _)| path == "currentContext").map(|(_, name)| name)
    });
    match context.filter(|context| !LOCAL_CONTEXTS.split(' ').any(|start| context.starts_with(start))) {
        Some(context) => Location::elsewhere().within(&context),
        None => run.here(),
    }
}

/// The files that the line or the environment gives Compose.
fn given_files(run: &mut Run) -> Vec<String> {
    let mut files: Vec<_> = run.outer.values("-f --file").into_iter().map(|file| file.text).collect();
    if files.is_empty() {
        files.extend(run.variable("COMPOSE_FILE").iter().flat_map(|list| list.split(':')).map(str::to_owned));
    }
    files
}

/// The daemon, with the project and the files that Compose is given.
fn project(run: &mut Run) -> Location {
    let daemon = daemon(run);
    let name =
        run.outer.value("-p --project-name").map(|name| name.text).or_else(|| run.variable("COMPOSE_PROJECT_NAME"));
    let mut files = given_files(run);
    if files.is_empty() {
        files.push(run.outer.value("--project-directory").map_or_else(|| ".".into(), |folder| folder.text));
    }
    let files: Vec<_> = files.iter().map(|file| run.in_project(file)).collect();
    // Files that are merged share their volumes, so one for tests does not make the rest so.
    let is_for_tests = |file: &String| is_throwaway(if file.starts_with('/') { base_name(file) } else { file });
    let throwaway = daemon.is_here() && name.as_deref().map_or_else(|| files.iter().all(is_for_tests), is_throwaway);
    daemon.within(&name.unwrap_or_default()).within(&files.join("+")).throwaway_if(throwaway)
}

/// Prints the compose files with the values of their variables and of their env files filled in.
fn print_config(run: &mut Run) {
    let mut files = given_files(run);
    if files.is_empty() {
        files.extend(COMPOSE_FILES.split(' ').map(str::to_owned));
    }
    let variables = run.outer.value("--env-file").map_or_else(|| ".env".into(), |file| file.text);
    let variables = run.settings_file(&variables).unwrap_or_default();
    for file in files {
        let folder = Value::new(folder_name(&file));
        for (key, value) in yaml_values(&run.settings_file(&file).unwrap_or_default()) {
            if key.split('.').any(|part| part == "env_file") && !key.ends_with("required") {
                run.read(&folder.child(&value), false);
            }
            for used in value.split('$').skip(1).map(|rest| rest.trim_start_matches('{')) {
                let name = used.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
                if env_value(&variables, name).is_some_and(|value| value.len() >= SHORTEST_KEY) {
                    run.read_environment(name);
                }
            }
        }
    }
}

/// Walks a command elsewhere. Its resources lie at `location`.
pub fn run_on(run: &mut Run, machine: Machine, location: Location, argv: &[Value]) {
    let cwd = run.args.value("-w --workdir").map_or_else(|| "/".into(), |folder| folder.text);
    let variables = run.args.values("-e --env");
    if !argv.is_empty() {
        let outer = run.shell.choices.machine.replace(location);
        let completion = run.start(|shell| {
            shell.move_to(machine, &cwd);
            for (word, (name, value)) in variables.iter().filter_map(|word| Some((word, word.text.split_once('=')?))) {
                is_name(name).then(|| shell.scope.export(name, word.with(value)));
            }
            shell.run(argv)
        });
        run.shell.choices.machine = outer;
        run.end_as(completion);
    }
}

fn run_container(run: &mut Run) {
    let Some(image) = run.args.operands.first().cloned() else {
        return;
    };
    run.package(&image);
    let daemon = daemon(run);
    if let Some(name) = run.args.value("--name").filter(|_| !run.has("--replace")) {
        run.affect(Action::Create, &daemon, "container", &name.text);
    }
    let (mut mounts, mut volumes) = (Vec::new(), Vec::new());
    for mount in run.args.values("-v --volume --mount") {
        let setting = |names: &str| {
            mount.text.split(',').filter_map(|part| part.split_once('=')).find(|(name, _)| among(name, names))
        };
        let mut parts = mount.text.split(':');
        let (outside, inside) = match setting("source src").zip(setting("target destination dst")) {
            Some(((_, outside), (_, inside))) => (outside, inside),
            None => (parts.next().unwrap_or_default(), parts.next().unwrap_or_default()),
        };
        let read_only = mount.text.split([':', ',']).any(|part| among(part, "ro readonly"));
        if outside.starts_with(['/', '.'])
            && inside.starts_with('/')
            && !read_only
            && *run.shell.scope.machine == Machine::Local
        {
            mounts.push((paths::normalise(inside), run.shell.logical(outside)));
        } else if !outside.contains('/') && inside.starts_with('/') && !read_only {
            volumes.push((
                paths::normalise(inside),
                daemon.effect(Action::Delete, "volume", outside, run.shell.environment),
            ));
        }
    }
    let argv: Vec<_> = run.args.value("--entrypoint").into_iter().chain(run.args.rest(1)).collect();
    run_on(run, Machine::Container { name: image.text, mounts, volumes }, daemon, &argv);
}

fn exec(run: &mut Run) {
    let name = run.args.word(0).to_owned();
    let is_compose = run.name.ends_with("compose") || run.outer.operands.iter().any(|verb| verb.text == "compose");
    let outside = if is_compose { project(run) } else { daemon(run) };
    let throwaway = outside.is_here() && is_throwaway(&name);
    let argv: Vec<_> = run.args.value("--entrypoint").into_iter().chain(run.args.rest(1)).collect();
    let argv = argv.get(usize::from(argv.first().is_some_and(|word| word.text == "--"))..).unwrap_or_default();
    run_on(run, Machine::RunningContainer(name.clone()), outside.within(&name).throwaway_if(throwaway), argv);
}

/// Whether the operands are all containers, as `--all` and `$(docker ps -aq)` make them.
fn takes_all(run: &Run) -> bool {
    let lists_all = |(argv, filters): (&[String], Vec<&str>)| {
        let is_narrowed = |word: &String| {
            let is_short = !word.starts_with("--") && word.starts_with('-') && word.contains(['f', 'l', 'n']);
            is_short || ["--filter", "--last", "--latest"].iter().any(|option| word.starts_with(option))
        };
        let lists = argv.iter().any(|word| among(word, "ps ls list")) && !argv.iter().any(|word| word == "compose");
        lists
            && argv.first().is_some_and(|name| base_name(name) == run.name)
            && filters.is_empty()
            && !argv.iter().any(is_narrowed)
    };
    (run.has("-a --all") && !run.has("--filter"))
        || (run.args.operands.iter().any(|word| !is_known(&word.text)) && run.listed_by().is_some_and(lists_all))
}

/// One container is made again from its image, unless its volumes go with it.
fn remove_containers(run: &mut Run) {
    if takes_all(run) {
        let daemon = daemon(run);
        run.affect(Action::Delete, &daemon, "container", "all containers");
    } else if run.has("-v --volumes") {
        let daemon = daemon(run);
        run.args.rest(0).iter().for_each(|name| run.affect(Action::Delete, &daemon, "container", &name.text));
    }
}

fn stop_containers(run: &mut Run) {
    let daemon = daemon(run);
    if takes_all(run) {
        run.operate(Operation::Kill, &daemon, "container", "all containers", &[]);
    } else {
        run.args.rest(0).iter().for_each(|name| stop_service(run, &daemon, &name.text));
    }
}

fn prune(run: &mut Run) {
    if run.has("--volumes") {
        affect_volumes(run, Action::Delete);
    } else if !run.has("--filter") {
        let effect = daemon(run).effect(Action::Delete, "container", "all stopped containers", run.shell.environment);
        run.add(effect.with(attribute::FILTERED, "true"));
    }
}

fn affect_volumes(run: &mut Run, action: Action) {
    let daemon = daemon(run);
    let names = if action == Action::Create { run.args.rest(0) } else { run.args.rest_or(0, "") };
    names.iter().for_each(|name| run.affect(action, &daemon, "volume", &name.text));
}

fn stop_project(run: &mut Run) {
    let project = project(run);
    if run.args.is_on("-v --volumes") {
        run.affect(Action::Delete, &project, "volume", "compose volumes");
    } else {
        stop_service(run, &project, &Value::join(&run.args.rest_or(0, "every service"), " ").text);
    }
}

fn push(run: &mut Run) {
    let image = run.args.word(0);
    let registry =
        image.split_once('/').map(|(first, _)| first).filter(|first| first.contains(['.', ':'])).unwrap_or("docker.io");
    let mut effect = named(Action::Send, TargetKind::Package, image).with(attribute::VIA, "publish");
    effect.target.host = registry.split(':').next().map(str::to_ascii_lowercase);
    run.send(effect, "");
}

pub fn copy(run: &mut Run) {
    let operands = run.args.rest(0);
    let [source, destination] = operands.as_slice() else {
        return;
    };
    if let Some(inside) = destination.text.split_once(':') {
        let content = run.read(source, true);
        put_file(run, source, &content, inside);
        if among(run.name, "kubectl oc k") {
            run.post("kubernetes");
        }
    } else {
        let name = base_name(source.text.rsplit(':').next().unwrap_or_default());
        let to = if run.shell.is_folder(destination) { destination.child(name) } else { destination.clone() };
        run.write(&to, Write::Tree);
    }
}
