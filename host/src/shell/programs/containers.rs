//! Containers and clusters.

use crate::call::{Action, TargetKind};
use crate::shell::files::Write;
use crate::shell::record::named;
use crate::shell::scope::Machine;
use crate::shell::table::Act::{Destroy, Post, Query, Tasks};
use crate::shell::table::Role::{self, Package, Read, Text};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among, base_name};

const RUN_OPTIONS: &str = "-v --volume --mount -e --env --env-file -w --workdir -p --publish --name --network --net \
    -u --user --entrypoint --platform -m --memory --cpus -l --label -h --hostname --add-host --cap-add --cap-drop \
    --device --gpus --restart --pull --security-opt --shm-size --tmpfs --ulimit --pid --ipc --link --dns --log-driver \
    --health-cmd --index";
const RUN: Program = program("run create").valued(RUN_OPTIONS).ordered().custom(run_container);
const EXEC: Program = program("exec").valued(RUN_OPTIONS).ordered().custom(exec);
const LOCAL: Program = program(
    "ps ls list images logs inspect top stats port diff history events version info start stop \
             restart kill pause unpause wait tag rm rmi config",
);
const BUILD: Program = program("build bake").act(Tasks("Dockerfile"));
const PULL: Program = program("pull").valued("--platform").operands(&[Package]);
const PUSH: Program = program("push").custom(push);
const COMPOSE: Program = program("compose")
    .valued("-f --file -p --project-name --profile --env-file --project-directory")
    .dry("--dry-run")
    .verbs(&[
        program("down")
            .only_with("-v --volumes")
            .dry("--dry-run")
            .custom(|run| run.destroy("volume", "compose volumes")),
        program("up build").act(Tasks(".")),
        EXEC.named("exec run"),
        program("pull"),
        LOCAL,
    ]);
const KUBECTL: &str = "-n --namespace --context --kubeconfig --cluster -o --output -l --selector -c --container \
    --grace-period --timeout";
/// What a controller makes again, so that deleting one is a restart.
const REPLACEABLE: &str = "pod pods po job jobs replicaset replicasets rs event events";

pub const PROGRAMS: &[Program] = &[
    program("docker podman nerdctl").valued("-H --host -c --context --config -l --log-level").verbs(&[
        RUN,
        EXEC,
        BUILD,
        PULL,
        PUSH,
        COMPOSE,
        LOCAL,
        program("container image buildx builder network context").verbs(&[
            RUN,
            EXEC,
            BUILD,
            PULL,
            PUSH,
            LOCAL,
            program("prune use"),
        ]),
        program("volume").operands(&[Text]).verbs(&[program("rm remove prune").act(Destroy("volume"))]),
        program("system").operands(&[Text]).verbs(&[
            program("prune").only_with("--volumes").act(Destroy("volume")),
            program("reset").act(Destroy("volume")),
        ]),
        program("cp").custom(copy),
        program("save export").options(&[("-o --output", Role::Write)]),
        program("load login logout search manifest"),
    ]),
    COMPOSE.named("docker-compose podman-compose"),
    program("kubectl oc k").valued(KUBECTL).options(&[("--token", Role::Password)]).shared().dry("--dry-run").verbs(&[
        program(
            "get describe logs top explain version cluster-info api-resources api-versions diff wait auth \
             events",
        )
        .act(Query("kubernetes")),
        program("config kustomize port-forward proxy completion"),
        program("delete").valued("-f --filename -k").custom(delete),
        program(
            "apply create replace patch label annotate scale rollout set expose run cordon uncordon drain \
             taint autoscale",
        )
        .valued("--from-file --from-env-file --from-literal -p --patch")
        .options(&[("-f --filename", Read)])
        .custom(apply),
        program("exec").custom(exec),
        program("cp").custom(copy),
    ]),
    program("helm").valued("-n --namespace --kube-context --set --version").shared().dry("--dry-run").verbs(&[
        program("uninstall delete del un").act(Destroy("release")),
        program("install upgrade rollback").options(&[("-f --values", Read)]).act(Post("kubernetes")),
        program("push").act(crate::shell::table::Act::Publish("helm")),
        program("list ls status get history show search").act(Query("kubernetes")),
        program("lint template package repo dependency dep version"),
    ]),
    program("kustomize").verbs(&[program("build version")]),
    program("kind minikube k3d").operands(&[Text]),
];

/// Walks a command elsewhere.
fn run_on(run: &mut Run, machine: Machine, argv: &[Value]) {
    let cwd = run.args.value("-w --workdir").map_or_else(|| "/".into(), |folder| folder.text);
    if !argv.is_empty() {
        let outcome = run.start(|shell| {
            shell.move_to(machine, &cwd);
            shell.run(argv)
        });
        run.end_as(outcome);
    }
}

fn run_container(run: &mut Run) {
    let Some(image) = run.args.operands.first().cloned() else {
        return;
    };
    run.package(&image);
    let mut mounts = Vec::new();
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
            mounts.push((crate::call::tidy(inside), run.shell.logical(outside)));
        }
    }
    let argv: Vec<_> = run.args.value("--entrypoint").into_iter().chain(run.args.rest(1)).collect();
    run_on(run, Machine::Container { name: image.text, mounts }, &argv);
}

fn exec(run: &mut Run) {
    run_on(run, Machine::Remote(run.args.word(0).into()), &run.args.rest(run.args.dashes.unwrap_or(1).max(1)));
}

fn push(run: &mut Run) {
    let image = run.args.word(0);
    let registry =
        image.split_once('/').map(|(first, _)| first).filter(|first| first.contains(['.', ':'])).unwrap_or("docker.io");
    let mut effect = named(Action::Send, TargetKind::Package, image).with("via", "publish");
    effect.target.host = registry.split(':').next().map(str::to_ascii_lowercase);
    run.send(effect, "");
}

fn copy(run: &mut Run) {
    let operands = run.args.rest(0);
    let [source, destination] = operands.as_slice() else {
        return;
    };
    if destination.text.contains(':') {
        run.read(source, true);
        if !among(run.name, "docker podman nerdctl") {
            run.post("kubernetes");
        }
    } else {
        let name = base_name(source.text.rsplit(':').next().unwrap_or_default());
        let to = if run.shell.is_folder(destination) { destination.child(name) } else { destination.clone() };
        run.write(&to, Write::Tree);
    }
}

fn delete(run: &mut Run) {
    let kinds = run.args.word(0).split('/').next().unwrap_or_default().to_ascii_lowercase();
    if kinds.split(',').all(|kind| among(kind, REPLACEABLE)) && !run.has("--all -A --all-namespaces") {
        return run.post("kubernetes");
    }
    let name = Value::join(run.args.operands.iter().chain(&run.args.values("-f --filename -k")), " ");
    run.destroy("infrastructure", &name.text);
}

fn apply(run: &mut Run) {
    for file in run.args.values("--from-file --from-env-file") {
        run.read(&file.with(file.text.rsplit('=').next().unwrap_or_default()), false);
    }
    run.post("kubernetes");
}
