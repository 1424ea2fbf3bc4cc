//! Cloud providers' clients and infrastructure tools.

use crate::call::{Action, Target, TargetKind};
use crate::shell::files::Write;
use crate::shell::record::named;
use crate::shell::table::Act::{Destroy, Post, Query};
use crate::shell::table::Role::{Edit, Folder, Password, Read, Text};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among, base_name};

const STORAGE_OPTIONS: &str = "--exclude --include --acl --content-type --cache-control --storage-class --sse \
    --metadata --expires --filter --transfers --config -x";
const COPY: Program = program("cp mv sync rsync copy copyto move moveto mirror put")
    .valued(STORAGE_OPTIONS)
    .dry("--dryrun --dry-run")
    .custom(copy);
const REMOVE: Program =
    program("rm rb del delete purge").valued(STORAGE_OPTIONS).dry("--dryrun --dry-run").custom(remove);
const STORAGE: &[Program] = &[
    COPY,
    REMOVE,
    program("ls lsd lsl lsf du cat stat size presign").custom(by_verb),
    program("mb mkdir").custom(by_verb),
];
/// What is deleted in the course of ordinary work, and is made again without loss.
const PASSING: &str = "message messages tag tags label labels alias token session cache env config invalidation";

pub const PROGRAMS: &[Program] = &[
    program("aws")
        .valued("--profile --region --endpoint-url --output --query")
        .shared()
        .dry("--dry-run")
        .custom(by_verb)
        .verbs(&[program("s3").verbs(STORAGE), program("configure").custom(configure)]),
    program("gcloud")
        .valued("--project --zone --region --format --account --filter")
        .shared()
        .custom(by_verb)
        .verbs(&[program("storage").verbs(STORAGE).custom(by_verb)]),
    program("gsutil s3cmd s5cmd rclone mc azcopy").valued("-o -h").verbs(STORAGE),
    program("az")
        .valued("-n --name -g --resource-group --subscription -o --output --query -c --container-name")
        .options(&[("-f --file -s --source", Read)])
        .custom(by_verb),
    program(
        "doctl hcloud linode-cli oci ibmcloud scw eksctl kops bq heroku fly flyctl railway vercel netlify \
             wrangler firebase",
    )
    .valued("-a --app --confirm --name --region --project")
    .options(&[("-t --token --access-token --auth", Password)])
    .dry("--dry-run")
    .custom(by_verb),
    program("neonctl pscale turso vault consul nomad argocd flux stripe").custom(by_verb),
    program("terraform tofu terragrunt").single_dash().options(&[("-chdir", Folder)]).verbs(&[
        program("destroy").custom(|run| run.destroy("infrastructure", "")),
        program("apply").single_dash().custom(apply),
        program("run-all run").single_dash().custom(run_in_all),
        program("fmt").single_dash().dry("-check").operands(&[Edit]).implied(".").files("*.tf *.tfvars"),
        program("workspace state")
            .operands(&[Text])
            .verbs(&[program("delete rm").single_dash().dry("-dry-run").act(Destroy("state"))]),
        program("init plan validate show output providers version graph get console refresh test"),
    ]),
    program("pulumi cdk cdktf sam serverless sls sst vagrant")
        .valued("-s --stack -C --cwd --stage --profile")
        .shared()
        .verbs(&[
            program("destroy down delete remove").dry("--preview-only").custom(|run| run.destroy("infrastructure", "")),
            program("stack").operands(&[Text]).verbs(&[program("rm").act(Destroy("state"))]),
            program("up deploy").act(Post("cloud")),
            program("preview diff synth ls list build validate status info logs whoami version").act(Query("cloud")),
        ]),
];

/// Terragrunt hands the words that follow to Terraform.
fn run_in_all(run: &mut Run) {
    if run.args.operands.iter().any(|word| word.text == "destroy") {
        run.destroy("infrastructure", "terragrunt destroy")
    } else {
        by_verb(run)
    }
}

/// A client whose subcommands say in plain words what they do: `gcloud sql instances delete`, `aws ec2 describe-vpcs`.
fn by_verb(run: &mut Run) {
    let mut words = vec![run.verb.clone()];
    words.extend(run.args.operands.iter().map(|word| word.text.clone()));
    words.retain(|word| !word.is_empty());
    let parts: Vec<_> = words.iter().take(5).flat_map(|word| word.split(['-', ':'])).collect();
    let asks = "list ls describe get show status logs log info view whoami version help tail cat stat du wait \
             query scan plan";
    // To reset a machine is to restart it.
    let of_data = parts.iter().any(|part| among(part, "pg db database"));
    let destroys = match parts.first() {
        _ if of_data => "delete destroy reset",
        // Further on, as in `remove-tags`, it only takes something off.
        Some(&"remove") => "remove",
        _ => "delete destroy terminate purge rm rb teardown",
    };
    let verb = parts
        .iter()
        .find(|part| among(part, asks) || among(part, destroys) || among(part, "create update set put deploy run"));
    let values = run.args.options.iter().filter_map(|flag| flag.value.as_ref()).chain(&run.args.operands);
    let files = values.filter_map(|value| {
        Some(value.with(value.text.strip_prefix("file://").or(value.text.strip_prefix("fileb://"))?))
    });
    let mut files: Vec<_> = files.collect();
    files.extend(run.words.iter().skip_while(|word| word.text != "--body").nth(1).cloned());
    run.read_all(&files, false);
    match verb {
        Some(verb) if among(verb, destroys) && !parts.iter().any(|part| among(part, PASSING)) => {
            let named = run.args.value("-n --name -a --app").map(|name| name.text);
            run.destroy(
                "infrastructure",
                &[run.name.to_owned()]
                    .into_iter()
                    .chain(words.iter().cloned())
                    .chain(named)
                    .collect::<Vec<_>>()
                    .join(" "),
            );
        }
        Some(verb) if among(verb, asks) => run.query(run.name),
        _ => {
            super::databases::run_sql(
                run,
                &Value::join(run.args.operands.iter().filter(|word| word.text.contains(' ')), ";").text,
            );
            run.post(run.name);
        }
    }
}

fn configure(run: &mut Run) {
    if among(run.args.word(0), "get export-credentials") {
        let credentials = run.shell.with_home("~/.aws/credentials");
        run.read(&Value::new(credentials), false);
    }
}

fn apply(run: &mut Run) {
    if run.args.is_on("-destroy") {
        run.destroy("infrastructure", "terraform apply -destroy")
    } else {
        run.post("cloud")
    }
}

/// `s3://bucket/key`, or rclone's `remote:path`.
fn in_bucket(action: Action, place: &str) -> Option<crate::call::Effect> {
    let (start, rest) = place.split_once(':').filter(|(start, _)| start.len() > 1 && !start.contains('/'))?;
    let host = rest
        .strip_prefix("//")
        .map_or(Some(start), |rest| rest.split('/').next())
        .filter(|host| crate::shell::value::is_known(host));
    let effect = named(action, TargetKind::Url, place);
    Some(crate::call::Effect { target: Target { host: host.map(str::to_ascii_lowercase), ..effect.target }, ..effect })
}

fn copy(run: &mut Run) {
    let mut sources = run.args.rest(0);
    let Some(destination) = sources.pop() else {
        return;
    };
    let recursive = run.has("-r -R --recursive") || among(&run.verb, "sync rsync copy move mirror");
    let first = run.shell.record.effects.len();
    for source in &sources {
        match in_bucket(Action::Fetch, &source.text) {
            Some(effect) => _ = run.gain(effect, &source.flow),
            None if among(&run.verb, "mv move moveto") => {
                run.read(source, recursive);
                run.shell.change(Action::Move, source, recursive, &[("to", &destination.text)]);
            }
            None => _ = run.read(source, recursive),
        }
    }
    run.shell.record.exclude(first, &run.args.values("--exclude"));
    let mirrors = run.has("--delete --delete-removed --delete-unmatched-destination-objects -d")
        || (run.name == "rclone" && run.verb == "sync");
    match in_bucket(Action::Send, &destination.text) {
        Some(effect) => run.send(effect, ""),
        None if recursive && mirrors => {
            run.shell.change(Action::Delete, &destination, true, &[("mirror", "true")]);
            run.write(&destination, Write::Tree);
        }
        None if recursive => run.fill(&destination),
        None if run.shell.is_folder(&destination) => {
            sources.iter().for_each(|source| run.write(&destination.child(base_name(&source.text)), Write::Replace))
        }
        None => run.write(&destination, Write::Replace),
    }
}

fn remove(run: &mut Run) {
    let wholesale = run.has("-r -R --recursive --force") || among(&run.verb, "rb purge delete");
    for place in run.args.rest(0) {
        match in_bucket(Action::Delete, &place.text) {
            Some(_) if wholesale || place.text.contains('*') => run.destroy("bucket", &place.text),
            Some(_) => run.post(run.name),
            None => run.shell.delete(&place, wholesale),
        }
    }
}
