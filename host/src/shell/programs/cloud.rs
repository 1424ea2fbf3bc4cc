//! The clients of cloud providers and hosted services, whose subcommands say in plain words what they do.

use super::containers::run_on;
use super::inner_command::{self, RUNNING_ELSEWHERE};
use super::storage::STORAGE;
use crate::model::Action;
use crate::shell::resource::{Connection, Location, ini_value, is_local_host, yaml_values};
use crate::shell::sql::Dialect;
use crate::shell::state::scope::Machine;
use crate::shell::table::Role::{Password, Read};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among};

const DESTROYING: &str = "delete destroy terminate purge rm rb teardown deletion drop wipe";
/// The verbs that only ask.
const ASKING: &str = "list ls describe get show status logs log info view whoami version help tail cat stat du wait \
    query scan plan";
/// Other verbs, after which any word is a name or an argument.
const ACTING: &str = "create update set put deploy run add call invoke execute exec ssh start stop restart cancel \
    restore undelete enable disable modify";
/// These verbs are also the names of groups, as in `gcloud run services delete` and `az appservice plan delete`.
const GROUPS: &str = "run deploy logs log plan version query status scan";
/// What is deleted in the course of ordinary work, and is made again without loss.
pub const PASSING: &str = "message messages tag tags tagging label labels alias token session invalidation";
/// The same if it is the first word: a setting of the client or of an application, and no service.
const SETTINGS: &str = "config configure env cache auth context";
/// The options that say where a resource lies, outermost first.
const WHERE: &[&str] = &[
    "--address -address --server",
    "--context --account --org --scope --team --instance",
    "--profile --subscription --project --project-id --project_id --project-ref",
    "-g --resource-group -a --app --cluster --namespace",
    "-e --env --environment --stage --branch",
    "--region --zone --location",
];

pub const PROGRAMS: &[Program] = &[
    program("aws awslocal")
        .valued(
            "--profile --region --endpoint-url --output --query --color --ca-bundle --cli-read-timeout \
             --cli-connect-timeout --cli-binary-format",
        )
        .options_after_subcommand()
        .help("--help")
        .dry("--dry-run --generate-cli-skeleton")
        .custom(by_verb)
        .verbs(&[program("s3").verbs(STORAGE), program("configure").custom(configure)]),
    program("gcloud")
        .valued(
            "--project --zone --region --location --format --account --filter --configuration --verbosity --instance \
             --billing-project --impersonate-service-account --flags-file --access-token-file",
        )
        .options_after_subcommand()
        .help("-h")
        .dry("--dry-run --validate-only")
        .custom(by_verb)
        .verbs(&[program("storage").verbs(STORAGE).custom(by_verb), program("config").custom(configure_google)]),
    program("az")
        .valued("-n --name -g --resource-group --subscription -o --output --query -c --container-name")
        .options(&[("-f --file -s --source", Read)])
        .help("-h")
        .dry("--dryrun --dry-run --what-if")
        .custom(by_verb),
    program(
        "doctl hcloud linode-cli oci ibmcloud scw eksctl kops bq heroku fly flyctl railway vercel netlify \
             wrangler firebase",
    )
    .valued(
        "-a --app --confirm --name --region --project --project_id --profile --context --scope --team --org --cluster \
         -e --env --environment",
    )
    .options(&[("-t --token --access-token --auth", Password)])
    .help("-h")
    .dry("--dry-run --dry_run")
    .custom(by_verb),
    program("neonctl pscale turso vault consul nomad argocd flux stripe")
        .valued("--project-id --org --branch --context --namespace --server --address -address")
        .help("-h -help")
        .dry("--dry-run")
        .custom(by_verb),
];

/// The account, project and region that the client would work in.
pub fn location(run: &mut Run) -> Location {
    let (start, parts) = match run.name {
        "aws" | "awslocal" | "s5cmd" => return amazon(run),
        "gcloud" | "gsutil" | "bq" => (google_project(run), WHERE.get(3..).unwrap_or_default()),
        "az" => (azure_subscription(run), WHERE.get(3..).unwrap_or_default()),
        "fly" | "flyctl" if !run.has("-a --app") => {
            (run.variable("FLY_APP").or_else(|| ini_value(&run.settings_file("fly.toml")?, "", "app")), WHERE)
        }
        "firebase" if !run.has("--project") => (in_file(run, ".firebaserc", "projects.default"), WHERE),
        "heroku" if !run.has("-a --app") => (run.variable("HEROKU_APP"), WHERE),
        "vault" | "consul" | "nomad" if !run.has("--address -address") => {
            let variable = format!("{}_ADDR {0}_HTTP_ADDR", run.name.to_ascii_uppercase());
            (run.variable(&variable), WHERE)
        }
        _ => (None, WHERE),
    };
    let parts: Vec<_> = parts.iter().filter_map(|options| run.option(options)).collect();
    start.iter().chain(&parts).fold(Location::elsewhere(), |location, part| {
        if part.contains("://") { Location::of_connection(part) } else { location.within(part) }
    })
}

fn amazon(run: &mut Run) -> Location {
    let profile =
        run.setting("--profile", "AWS_PROFILE AWS_DEFAULT_PROFILE AWS_VAULT").filter(|name| name != "default");
    let file = run.variable("AWS_CONFIG_FILE").unwrap_or_else(|| "~/.aws/config".into());
    let config = run.settings_file(&file).unwrap_or_default();
    let section = profile.as_ref().map_or_else(|| "default".into(), |profile| format!("profile {profile}"));
    let endpoint =
        run.setting("--endpoint-url", "AWS_ENDPOINT_URL").or_else(|| ini_value(&config, &section, "endpoint_url"));
    let host = endpoint.map(|url| Connection::parse(&url)).map(|url| url.host.or(url.database).unwrap_or_default());
    let start = match host {
        _ if run.name == "awslocal" => Location::emulator(),
        Some(host) if run.here().is_here() && (is_local_host(&host) || host == "localstack") => {
            Location::emulator().within(&host)
        }
        Some(host) => Location::on(&host),
        None => Location::elsewhere(),
    };
    let region =
        run.setting("--region", "AWS_REGION AWS_DEFAULT_REGION").or_else(|| ini_value(&config, &section, "region"));
    start.within(&profile.unwrap_or_default()).within(&region.unwrap_or_default())
}

fn google_project(run: &mut Run) -> Option<String> {
    let given = run.setting("--project --project_id", "CLOUDSDK_CORE_PROJECT");
    given.or_else(|| run.selected("gcloud project")).or_else(|| {
        let folder = run.variable("CLOUDSDK_CONFIG").unwrap_or_else(|| "~/.config/gcloud".into());
        let named = run
            .setting("--configuration", "CLOUDSDK_ACTIVE_CONFIG_NAME")
            .or_else(|| run.selected("gcloud configuration"));
        let active = named.clone().or_else(|| run.settings_file(&format!("{folder}/active_config")));
        let file = format!("{folder}/configurations/config_{}", active.as_deref().map_or("default", str::trim));
        run.settings_file(&file).and_then(|text| ini_value(&text, "core", "project")).or(named)
    })
}

fn azure_subscription(run: &mut Run) -> Option<String> {
    run.option("--subscription").or_else(|| run.selected("az subscription")).or_else(|| {
        let values = yaml_values(&run.settings_file("~/.azure/azureProfile.json")?);
        let (default, _) = values.iter().find(|(path, value)| path.ends_with(".isDefault") && value == "true")?;
        let name = default.replace(".isDefault", ".name");
        values.iter().find(|(path, _)| *path == name).map(|(_, value)| value.clone())
    })
}

fn in_file(run: &mut Run, file: &str, wanted: &str) -> Option<String> {
    yaml_values(&run.settings_file(file)?).into_iter().find(|(path, _)| path == wanted).map(|(_, value)| value)
}

#[derive(PartialEq)]
enum Verb {
    Asks,
    Destroys,
    Other,
}

/// What a command does, by its first verb. The names that it is given have no say.
fn verb(program: &str, path: &[&str]) -> Verb {
    // AWS has a service and then an operation.
    let is_amazon = program.starts_with("aws");
    let has_groups = among(program, "gcloud az oci ibmcloud scw");
    let (mut asks, mut after_group) = (false, false);
    for (position, word) in path.iter().enumerate().skip(usize::from(is_amazon)).take(if is_amazon { 1 } else { 6 }) {
        let parts: Vec<_> = word.split(['-', ':']).collect();
        let of_data = parts.iter().chain(path.iter().take(position)).any(|part| among(part, "pg db database redis"));
        let destroys = |part: &&str| match *part {
            // To reset a machine is to restart it.
            "reset" | "flush" => of_data,
            // An engine of secrets goes with all that it holds.
            "disable" => program == "vault",
            // With more to it, as in `remove-tags`, it only takes something off.
            "remove" => !word.contains('-'),
            part => among(part, DESTROYING),
        };
        let first = parts.iter().position(|part| destroys(part) || among(part, ASKING) || among(part, ACTING));
        let Some((at, part)) = first.and_then(|at| Some((at, parts.get(at)?))) else { continue };
        if destroys(part) && !(after_group && parts.len() > 1) {
            let own = parts.iter().rev().find(|other| *other != part && **other != "batch");
            let object = own.or_else(|| path.get(position.checked_sub(1)?)).copied().unwrap_or_default();
            let group = path.first().and_then(|first| first.split(':').next()).unwrap_or_default();
            return if among(object, PASSING) || among(group, SETTINGS) { Verb::Other } else { Verb::Destroys };
        }
        // In `log-analytics` or `firestore:get`, the word may be no verb.
        let may_be_group = among(part, GROUPS) && (has_groups || at + 1 < parts.len());
        asks = among(part, ASKING) || (asks && after_group);
        if !may_be_group || is_amazon {
            break;
        }
        after_group |= position > 0;
    }
    if asks { Verb::Asks } else { Verb::Other }
}

/// `gcloud sql instances delete`, `aws ec2 describe-vpcs`, `heroku pg:reset`.
pub fn by_verb(run: &mut Run) {
    let unlisted_before = |position: usize| run.args.after_unlisted.iter().find(|(at, _)| *at == position);
    let operands = || run.args.operands.iter().map(|word| word.text.as_str()).enumerate();
    let group = Some(run.verb.as_str()).filter(|verb| !verb.is_empty());
    // A word after an unlisted option may be its value or a subcommand, so both readings count.
    let all: Vec<_> = group.into_iter().chain(operands().map(|(_, word)| word)).collect();
    let sure = operands().filter(|(position, _)| unlisted_before(*position).is_none());
    let sure: Vec<_> = group.into_iter().chain(sure.map(|(_, word)| word)).collect();
    if all.first() == Some(&"help") || (run.name == "aws" && sure.last() == Some(&"help")) {
        return;
    }
    let verbs = [verb(run.name, &sure), verb(run.name, &all)];
    let is_secret = |option: &str| {
        ["password", "token", "secret-key", "account-key", "connection"].iter().any(|part| option.contains(part))
    };
    let named =
        operands().filter(|(position, _)| !unlisted_before(*position).is_some_and(|(_, option)| is_secret(option)));
    let is_name = |flag: &&crate::shell::table::Flag| {
        let says_where = WHERE.iter().any(|options| flag.is(options)) && !flag.is("-a --app");
        !says_where
            && !is_secret(&flag.name)
            && !flag.is("-o --output --format --query --confirm --endpoint-url --configuration")
    };
    let values = run.args.options.iter().filter(is_name).filter_map(|flag| Some(flag.value.as_ref()?.text.as_str()));
    let name: Vec<_> = [run.name].into_iter().chain(group).chain(named.map(|(_, word)| word)).chain(values).collect();
    let name = name.join(" ");
    if let (["account", "set", ..], Some(subscription)) =
        (all.as_slice(), run.args.value("-s -n --name --subscription"))
    {
        return run.select("az subscription", &subscription.text);
    }
    if all.first() == Some(&"run") && among(run.name, "heroku railway") {
        return run_with_application(run);
    }
    if all.iter().any(|word| among(word, RUNNING_ELSEWHERE)) {
        let location = location(run);
        inner_command::walk(run, &location);
    }
    read_files(run);
    if verbs.contains(&Verb::Destroys) {
        let location = location(run);
        run.affect(Action::Delete, &location, "infrastructure", &name);
    } else if !run_statements(run) && verbs.contains(&Verb::Asks) {
        run.query(run.name);
    } else {
        run.post(run.name);
    }
}

/// Runs a command with an application's variables, and so against its database. Heroku does that in a new container.
fn run_with_application(run: &mut Run) {
    let mut words = run.words.iter().skip_while(|word| word.text != "run").skip(1).cloned().peekable();
    while let Some(option) = words.next_if(|word| word.text.starts_with('-')) {
        words.next_if(|_| among(&option.text, "-a --app -r --remote -e --env --environment -s --service --size"));
    }
    let argv: Vec<_> = words.collect();
    if run.name == "railway" {
        return run.wrap(&argv);
    }
    let (location, script) = (location(run), Value::join(&argv, " "));
    let container = Machine::Container { name: run.name.into(), mounts: Vec::new(), volumes: Vec::new() };
    run_on(run, container, location, &[Value::new("sh"), Value::new("-c"), script]);
    run.post(run.name);
}

fn read_files(run: &mut Run) {
    let values = run.args.options.iter().filter_map(|flag| flag.value.as_ref()).chain(&run.args.operands);
    let files = values.filter_map(|value| {
        Some(value.with(value.text.strip_prefix("file://").or(value.text.strip_prefix("fileb://"))?))
    });
    let mut files: Vec<_> = files.collect();
    files.extend(run.words.iter().skip_while(|word| word.text != "--body").nth(1).cloned());
    run.read_all(&files, false);
}

/// Reads the SQL that a subcommand for queries is given, as in `bq query` and `wrangler d1 execute`. True if it writes.
fn run_statements(run: &mut Run) -> bool {
    let takes_sql = |word: &Value| word.text.split(['-', ':']).any(|part| among(part, "query execute sql psql shell"));
    if !run.args.operands.iter().take(4).any(takes_sql) {
        return false;
    }
    let values = run.args.options.iter().filter_map(|flag| flag.value.as_ref()).chain(&run.args.operands);
    let sql = Value::join(values.filter(|word| word.text.contains(' ')).chain(&run.shell.stdin), ";\n");
    let is_database = |word: &&Value| !word.text.contains(' ');
    let database = run.args.operands.iter().skip_while(|word| !takes_sql(word)).skip(1).find(is_database).cloned();
    let is_local = run.name == "wrangler" && !run.has("--remote");
    let location = if is_local { run.here() } else { location(run) }.database(&database.unwrap_or_default().text);
    let sql = run.shell.load(&sql);
    super::databases::run_sql_in(run, &sql.text, Dialect::Unknown, &location)
}

fn configure(run: &mut Run) {
    let credentials = Value::new(run.shell.with_home("~/.aws/credentials"));
    match run.args.word(0) {
        "get" | "export-credentials" => _ = run.read(&credentials, false),
        "list" | "list-profiles" => {}
        _ => run.unknown(),
    }
}

fn configure_google(run: &mut Run) {
    let value = run.args.word(2).to_owned();
    match (run.args.word(0), run.args.word(1)) {
        ("set", "project" | "core/project") => run.select("gcloud project", &value),
        ("configurations", "activate") => run.select("gcloud configuration", &value),
        _ => by_verb(run),
    }
}
