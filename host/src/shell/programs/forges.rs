//! The command-line clients of GitHub and GitLab. Reading is a `fetch` of the service, and writing a `send`.

use super::endpoints;
use crate::model::{Action, TargetKind, attribute};
use crate::shell::resource::Location;
use crate::shell::state::recorder::named;
use crate::shell::table::Act::Destroy;
use crate::shell::table::Role::{self, Read};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among};

/// Many short options, such as `-d` and `-m`, take a value in one subcommand and none in another. Those are left out,
/// so that they hide nothing; their values are sent all the same, as operands.
const TEXTS: &str = "-R --repo -t --title -b --body -B --base -H --head --label --assignee --reviewer --milestone \
    --message --desc --description --notes --add-label --remove-label -q --jq -L --limit --search --state --subject \
    --filename --target --ref --env --org --raw-field";

const ASK: Program = program("list ls view status diff checks watch get check trace").custom(ask);
const TELL: Program = program(
    "create new edit update comment note review approve merge close reopen ready lock unlock pin \
             unpin transfer develop run rerun cancel enable disable fork sync rename archive set delete \
             remove update-branch retry",
)
.valued(TEXTS)
.options(&[("-F --body-file --notes-file --env-file", Read)])
.dry("--dry-run")
.custom(tell);
const DOWNLOAD: Program =
    program("download").valued("-p --pattern -n --name -R --repo -D --dir -O --output").custom(download);
const KEYS: Program = program("ssh-key gpg-key")
    .verbs(&[program("add").valued("-t --title --type -R --repo").operands(&[Read]).custom(tell), ASK]);

const VERBS: &[Program] =
    &[
        program("issue").valued("-R --repo").verbs(&[
            program("delete").valued("-R --repo").custom(|run| run.destroy("issue", run.args.word(0).to_owned().as_str())),
            ASK,
            TELL,
        ]),
        // A secret's value cannot be read back before it goes.
        program("secret").valued("-R --repo").verbs(&[
            program("delete remove").valued("-R --repo -e --env -o --org -a --app").act(Destroy("secret")),
            ASK,
            TELL,
        ]),
        program("pr mr run workflow label project cache variable ruleset ci")
            .valued("-R --repo")
            .verbs(&[ASK, TELL, DOWNLOAD, program("checkout co").custom(update_branch)]),
        program("repo").verbs(&[
            program("delete").custom(|run| {
let name = repository(run);
run.destroy("repository", &name);
}),
            program("clone").custom(clone),
            program("set-default"),
            program("sync").valued("-b --branch -s --source").custom(|run| {
                if run.args.operands.is_empty() { update_branch(run) } else { tell(run) }
            }),
            KEYS.named("deploy-key"),
            program("create")
                .valued("-d --description -g --gitignore -h --homepage -l --license -p --template -r --remote -s --source -t --team")
                .help("--help")
                .custom(create_repository),
            program("edit update").valued("-d --description -h --homepage --visibility --default-branch --add-topic --remove-topic").help("--help").custom(edit_repository),
            ASK,
            TELL,
        ]),
        program("release").verbs(&[
            program("delete delete-asset").valued("-R --repo").custom(delete_release),
            TELL.named("create upload")
                .valued("-R --repo -t --title -n --notes --target --notes-start-tag --discussion-category")
                .custom(upload_assets),
            ASK,
            TELL,
            DOWNLOAD,
        ]),
        program("gist snippet").verbs(&[
            program("create new").valued("-d --desc -f --filename -t --title").operands(&[Read]).custom(tell),
            ASK,
            TELL,
        ]),
        KEYS,
        program("search status browse").custom(ask),
        program("api")
            .valued("-X --method -f --raw-field -F --field -H --header -q --jq -t --template --hostname --cache -p --preview")
            .options(&[("--input", Role::Read)])
            .custom(api),
        program("auth").verbs(&[
            program("token").custom(|run| run.read_environment("GH_TOKEN")),
            program("status").custom(|run| {
                if run.has("-t --show-token") {
                    run.read_environment("GH_TOKEN");
                }
            }),
            program("login logout refresh switch setup-git"),
        ]),
        program("config alias").verbs(&[program("get list")]),
program("completion version help"),
    ];

pub const PROGRAMS: &[Program] = &[program("gh glab").valued("-R --repo").help("-h").verbs(VERBS)];

fn service(run: &Run) -> &'static str {
    if run.name == "gh" { "github" } else { "gitlab" }
}

fn ask(run: &mut Run) {
    run.query(service(run));
}

/// Brings a local branch up to date. With force, that is a hard reset.
fn update_branch(run: &mut Run) {
    ask(run);
    if run.has("-f --force") {
        run.act_as(&["git", "reset", "--hard"].map(Value::new));
    }
}

/// What a file holds is sent as text, so it is `data` if the line wrote it.
fn tell(run: &mut Run) {
    for file in run.args.values("-F --body-file --notes-file") {
        let written = run.shell.written_text(&file.text);
        run.args.operands.extend(written);
    }
    run.post(service(run));
}

fn download(run: &mut Run) {
    ask(run);
    match run.args.value("-O --output") {
        Some(file) => run.write(&file, crate::shell::state::files::Write::Replace),
        None => run.create_in(&run.args.value("-D --dir").unwrap_or_else(|| Value::new("."))),
    }
}

fn clone(run: &mut Run) {
    ask(run);
    let folder = run.args.operands.get(1).filter(|_| run.args.dashes != Some(1)).cloned();
    super::git::check_out_into(
        run,
        &folder.unwrap_or_else(|| Value::new(crate::shell::value::base_name(run.args.word(0)))),
    );
}

/// The repository that the first operand names, or else the one that the command is sent to.
fn repository(run: &mut Run) -> String {
    let named = run.args.operands.first().map(|name| name.text.clone());
    named.or_else(|| run.setting("-R --repo", "GH_REPO")).unwrap_or_else(|| run.shell.logical("."))
}

fn delete_release(run: &mut Run) {
    let location = Location::elsewhere().within(&run.setting("-R --repo", "GH_REPO").unwrap_or_default());
    run.affect(Action::Delete, &location, "release", &Value::join(&run.args.operands, " ").text);
}

fn edit_repository(run: &mut Run) {
    if let Some(visibility) = run.args.value("--visibility") {
        let name = repository(run);
        endpoints::set_visibility(run, &name, &visibility.text);
    }
    tell(run);
}

fn create_repository(run: &mut Run) {
    if run.has("--public") && run.has("--push -s --source") {
        let name = repository(run);
        endpoints::set_visibility(run, &name, "public");
    }
    if run.has("--push") {
        return run.send(named(Action::Send, TargetKind::Service, service(run)).with(attribute::VIA, "push"), "");
    }
    tell(run);
}

fn upload_assets(run: &mut Run) {
    for asset in run.args.rest(1) {
        run.read(&asset.with(asset.known().and_then(|text| text.split('#').next()).unwrap_or(&asset.text)), false);
    }
    tell(run);
}

fn api(run: &mut Run) {
    let fields = run.args.values("-f --raw-field -F --field");
    for field in run.args.values("-F --field") {
        field.text.split_once("=@").iter().for_each(|(_, file)| _ = run.read(&field.with(*file), false));
    }
    let address = run.args.word(0).split('?').next().unwrap_or_default();
    let path = address.split_once("://").map_or(address, |(_, rest)| rest.split_once('/').unwrap_or_default().1);
    let path = path.trim_start_matches("api/v3").trim_matches('/').to_owned();
    let method = run.args.value("-X --method").map(|method| method.text.to_uppercase());
    let sends = !fields.is_empty() || run.has("--input");
    let is_query =
        path == "graphql" && !run.has("--input") && !fields.iter().any(|field| field.text.contains("mutation"));
    let method = method.unwrap_or_else(|| if sends && !is_query { "POST" } else { "GET" }.into());
    if is_query || among(&method, "GET HEAD") {
        return ask(run);
    }
    let body = Value::join(fields.iter().chain(&run.shell.stdin), "\n");
    if !endpoints::judge_repository(run, service(run), &method, &path, &body.text) {
        endpoints::judge_path(run, &Location::elsewhere().within(service(run)), &method, &path, &body);
        run.post(service(run));
    }
}
