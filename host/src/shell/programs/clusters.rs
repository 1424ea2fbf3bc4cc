//! Kubernetes.

use std::net::Ipv4Addr;

use super::containers::{copy, run_on};
use crate::model::Action;
use crate::shell::resource::{Connection, Location, Operation, is_local_host, is_throwaway, yaml_values};
use crate::shell::state::scope::Machine;
use crate::shell::table::Act::{Publish, Query};
use crate::shell::table::Role::{self, Read};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among};

const TYPE: &str = "infrastructure";
const KUBECTL: &str = "-n --namespace --context --kubeconfig --cluster --user -s --server --as --as-group --as-uid \
    --cache-dir --request-timeout -v --v --certificate-authority --client-certificate --client-key --tls-server-name \
    --username -o --output -l --selector -c --container --grace-period --timeout --field-selector";
/// What a controller makes again, so that deleting one is a restart.
const REPLACEABLE: &str = "pod pods po job jobs replicaset replicasets rs event events";
/// How the contexts of clusters on the person's own machine are named.
const LOCAL_CONTEXTS: &str =
    "kind- k3d- minikube docker-desktop docker-for-desktop rancher-desktop orbstack colima microk8s";

pub const PROGRAMS: &[Program] = &[
    program("kubectl oc k")
        .valued(KUBECTL)
        .options(&[("--token --password", Role::Password)])
        .options_after_subcommand()
        .help("-h")
        .dry("--dry-run")
        .verbs(&[
            program("get describe logs top explain version cluster-info api-resources api-versions wait auth events")
                .act(Query("kubernetes")),
            program("diff").custom(review),
            program("config").verbs(&[
                program("use-context use").custom(|run| select(run, "kube context", run.args.operands.first().cloned())),
                program("set-context").custom(|run| select(run, "kube namespace", run.args.value("-n --namespace"))),
                program("view").custom(view_config),
                program("current-context get-contexts get-clusters get-users"),
            ]),
            program("kustomize port-forward proxy completion help options"),
            program("delete")
                .valued("-f --filename -k --kustomize --raw")
                .switches("-A --all-namespaces --cascade --ignore-not-found -i --interactive --now -R --wait")
                .custom(delete),
            program("apply create replace patch label annotate scale rollout set expose cordon uncordon drain taint autoscale")
                .valued("--from-file --from-env-file --from-literal -p --patch --replicas -k --kustomize --image --type")
                .options(&[("-f --filename --patch-file", Read)])
                .custom(change),
            program("run debug").custom(run_pod),
            program("exec").valued("--pod-running-timeout -f --filename").switches("-i --stdin -t --tty -q").custom(exec),
            program("cp").valued("--retries").custom(copy),
        ]),
    program("kubectx").custom(|run| select(run, "kube context", run.args.operands.first().cloned())),
    program("kubens").custom(|run| select(run, "kube namespace", run.args.operands.first().cloned())),
    program("helm")
        .valued("-n --namespace --kube-context --kubeconfig --kube-apiserver --set --set-string --version --timeout")
        .options_after_subcommand()
        .help("-h")
        .dry("--dry-run")
        .verbs(&[
            program("uninstall delete del un").valued("--cascade --description").switches("--wait --keep-history --ignore-not-found").custom(uninstall),
            program("install upgrade rollback").options(&[("-f --values", Read)]).custom(install),
            program("diff").custom(review),
            program("push").act(Publish("helm")),
            program("list ls status get history show search").act(Query("kubernetes")),
            program("lint template package repo dependency dep version"),
        ]),
    program("kustomize").verbs(&[program("build").options(&[("-o --output", Role::Write)]), program("version")]),
    program("kind minikube k3d").valued("--name -p --profile").help("-h").custom(local_cluster),
];

/// The context and the namespace. `namespace` stands in for the latter.
fn location(run: &mut Run, namespace: Option<&str>) -> Location {
    let given = run.option("--kubeconfig");
    let files = given.clone().or_else(|| run.variable("KUBECONFIG")).unwrap_or_else(|| "~/.kube/config".into());
    let configs: Vec<_> =
        files.split(':').take(8).filter_map(|file| run.settings_file(file)).map(|text| yaml_values(&text)).collect();
    let at = |values: &[(String, String)], wanted: &str| {
        values.iter().find(|(path, value)| path == wanted && !value.is_empty()).map(|(_, value)| value.clone())
    };
    // The value of `key` in the item of `list` that has this name.
    let of = |list: &str, name: &str, key: &str| {
        configs.iter().find_map(|values| {
            let is_item = |path: &str| path.starts_with(list) && path.matches('.').count() == 2;
            let (path, _) =
                values.iter().find(|(path, value)| is_item(path) && path.ends_with(".name") && value == name)?;
            at(values, &format!("{}{key}", path.strip_suffix("name")?))
        })
    };
    let variables = if run.name == "helm" { ("HELM_KUBECONTEXT", "HELM_NAMESPACE") } else { ("", "") };
    let context = run.setting("--context --kube-context", variables.0).or_else(|| run.selected("kube context"));
    let context =
        context.or_else(|| configs.iter().find_map(|values| at(values, "current-context"))).unwrap_or_default();
    let namespace = match namespace {
        Some(namespace) => namespace.to_owned(),
        None if run.has("-A --all-namespaces") => "*".into(),
        None => {
            let given = run.setting("-n --namespace", variables.1).or_else(|| run.selected("kube namespace"));
            given
                .or_else(|| of("contexts", &context, "context.namespace"))
                .filter(|name| name != "default")
                .unwrap_or_default()
        }
    };
    let other_cluster = run.option("--cluster");
    let other_server = run.option("-s --server --kube-apiserver").and_then(|url| Connection::parse(&url).host);
    let cluster = of("contexts", &context, "context.cluster");
    let server = cluster
        .and_then(|cluster| of("clusters", &cluster, "cluster.server"))
        .and_then(|url| Connection::parse(&url).host);
    let is_near =
        |host: &String| is_local_host(host) || host.parse::<Ipv4Addr>().is_ok_and(|address| address.is_private());
    let is_local = LOCAL_CONTEXTS.split(' ').any(|start| context.starts_with(start))
        && server.as_ref().is_none_or(is_near)
        && other_cluster.is_none()
        && other_server.is_none()
        && run.here().is_here();
    let start = if is_local { Location::emulator() } else { Location::elsewhere() };
    // A file of its own often holds one context, with a name such as `default`.
    let file = Some(files).filter(|files| (given.is_some() || configs.len() < 2) && !files.ends_with(".kube/config"));
    let file = file.map(|file| crate::shell::value::base_name(&file).to_owned());
    let parts = [run.shell.scope.machine.host().map(str::to_owned), file, Some(context), other_cluster, other_server];
    let cluster = parts.iter().flatten().fold(start, |location, part| location.within(part));
    cluster.within(&namespace).throwaway_if(is_throwaway(&namespace))
}

fn select(run: &mut Run, setting: &str, name: Option<Value>) {
    name.iter().for_each(|name| run.select(setting, &name.text));
}

fn view_config(run: &mut Run) {
    if run.has("--raw --flatten") {
        let config = Value::new(run.shell.with_home("~/.kube/config"));
        run.read(&config, false);
    }
}

/// The kind and the name of each object that the operands name, as `KIND NAME…` or as `KIND/NAME…`.
fn objects(run: &Run) -> Vec<(String, String)> {
    let kind = |kind: &str| match kind.to_ascii_lowercase() {
        kind if among(&kind, "ns namespaces") => "namespace".into(),
        kind => kind,
    };
    let operands = run.args.operands.iter().map(|word| word.text.as_str());
    if run.args.word(0).contains('/') {
        return operands
            .map(|word| word.split_once('/').unwrap_or(("", word)))
            .map(|(a, b)| (kind(a), b.into()))
            .collect();
    }
    let chosen =
        if run.has("--all") { Some(Value::new("--all")) } else { run.args.value("-l --selector --field-selector") };
    let names = operands.skip(1).map(str::to_owned).chain(chosen.map(|chosen| chosen.text));
    names.map(|name| (kind(run.args.word(0)), name)).collect()
}

fn affect_object(run: &mut Run, action: Action, cluster: &Location, kind: &str, name: &str) {
    let cluster = cluster.clone().throwaway_if(kind == "namespace" && is_throwaway(name));
    run.affect(action, &cluster, TYPE, format!("{kind} {name}").trim());
}

/// The location of objects of this kind, of which some lie in no namespace.
fn location_of(run: &mut Run, kinds: &[(String, String)]) -> Location {
    let is_global = |(kind, _): &(String, String)| {
        among(kind, "namespace node nodes no pv persistentvolume persistentvolumes crd crds storageclass sc")
            || kind.starts_with("cluster")
            || kind.starts_with("customresourcedefinition")
    };
    location(run, kinds.iter().any(is_global).then_some(""))
}

fn delete(run: &mut Run) {
    let objects = objects(run);
    let files = run.args.values("-f --filename -k --kustomize --raw");
    let is_restart = |(kinds, _): &(String, String)| kinds.split(',').all(|kind| among(kind, REPLACEABLE));
    let named_kind = [(run.args.word(0).to_ascii_lowercase(), String::new())];
    if files.is_empty()
        && !run.has("--all -A --all-namespaces")
        && objects.iter().all(is_restart)
        && (!objects.is_empty() || named_kind.iter().all(is_restart))
    {
        return run.post("kubernetes");
    }
    let cluster = location_of(run, &objects);
    objects.iter().for_each(|(kind, name)| affect_object(run, Action::Delete, &cluster, kind, name));
    files.iter().for_each(|file| run.affect(Action::Delete, &cluster, TYPE, &file.text));
    if objects.is_empty() && files.is_empty() {
        run.affect(Action::Delete, &cluster, TYPE, run.args.word(0).to_owned().as_str());
    }
}

fn change(run: &mut Run) {
    for file in run.args.values("--from-file --from-env-file") {
        run.read(&file.with(file.text.rsplit('=').next().unwrap_or_default()), false);
    }
    let files = run.args.values("-f --filename -k --kustomize");
    let all = run.has("--all").then(|| Value::new("--all"));
    let name =
        Value::join(run.args.operands.iter().chain(&all).chain(files.iter().filter(|file| file.text != "-")), " ").text;
    let to_zero = |patch: &Value| patch.text.replace([' ', '"'], "").contains("replicas:0");
    let operation = match run.verb.as_str() {
        "create" if files.is_empty() && run.args.operands.len() == 2 => {
            let objects = objects(run);
            let cluster = location_of(run, &objects);
            objects.iter().for_each(|(kind, name)| affect_object(run, Action::Create, &cluster, kind, name));
            None
        }
        "replace" | "apply" if run.args.is_on("--prune") || (run.verb == "replace" && run.args.is_on("--force")) => {
            Some(Operation::Replace)
        }
        "apply" | "replace" => Some(Operation::Apply),
        "scale" if run.args.value("--replicas").is_some_and(|count| count.text == "0") => Some(Operation::ScaleToZero),
        "patch" if run.args.values("-p --patch").iter().any(to_zero) => Some(Operation::ScaleToZero),
        "drain" => Some(Operation::Drain),
        _ => None,
    };
    if let Some(operation) = operation {
        let cluster = location(run, (operation == Operation::Drain).then_some(""));
        run.operate(operation, &cluster, TYPE, &name, &[]);
    }
    run.post("kubernetes");
}

fn review(run: &mut Run) {
    let cluster = location(run, None);
    run.operate(Operation::Plan, &cluster, TYPE, "", &[]);
    run.query("kubernetes");
}

fn exec(run: &mut Run) {
    let (pod, argv) = (run.args.word(0).to_owned(), run.args.rest(run.args.dashes.unwrap_or(1).max(1)));
    let location = location(run, None).within(&pod);
    run_on(run, Machine::RunningContainer(pod), location, &argv);
}

/// A new pod, whose own files vanish with it.
fn run_pod(run: &mut Run) {
    let (pod, argv) = (run.args.word(0).to_owned(), run.args.rest(run.args.dashes.unwrap_or(usize::MAX)));
    run.post("kubernetes");
    let location = location(run, None);
    run_on(run, Machine::Container { name: pod, mounts: Vec::new(), volumes: Vec::new() }, location, &argv);
}

fn uninstall(run: &mut Run) {
    let cluster = location(run, None);
    run.args.rest_or(0, "").iter().for_each(|name| run.affect(Action::Delete, &cluster, "release", &name.text));
}

fn install(run: &mut Run) {
    let (cluster, release) = (location(run, None), run.args.word(0).to_owned());
    if run.verb == "install" {
        run.affect(Action::Create, &cluster, "release", &release);
    }
    if run.verb != "rollback" {
        run.operate(Operation::Apply, &cluster, "release", &release, &[]);
    }
    run.post("kubernetes");
}

fn local_cluster(run: &mut Run) {
    let has = |words: &str| run.args.operands.iter().take(2).any(|word| among(&word.text, words));
    if has("delete") {
        let name = format!("{} cluster {}", run.name, run.args.value("--name -p --profile").unwrap_or_default().text);
        run.affect(Action::Delete, &Location::emulator(), TYPE, name.trim_end());
    } else if !has("get list status version create start stop load image ip") {
        run.unknown();
    }
}
