//! The command-line clients of GitHub and GitLab. Reading is a `fetch` of the service, and writing a `send`.

use crate::call::{Action, TargetKind};
use crate::shell::record::named;
use crate::shell::table::Role::{self, Read, Text};
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{Value, among};

const TEXTS: &str = "-R --repo -t --title -b --body -B --base -H --head -l --label -a --assignee -r --reviewer -m \
    --milestone --message -d --desc --description -n --notes --add-label --remove-label -q --jq --json --template -L \
    --limit -S --search --state --comment --subject --filename --target --ref --env --org -f --raw-field";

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

const VERBS: &[Program] =
    &[
        program("pr mr issue run workflow label project cache variable secret ruleset ci")
            .valued("-R --repo")
            .verbs(&[ASK, TELL, DOWNLOAD, program("checkout co").custom(ask)]),
        program("repo").verbs(&[
            program("delete").custom(|run| run.destroy("repository", run.args.word(0).to_owned().as_str())),
            program("clone").custom(clone),
            program("set-default"),
            program("create").valued(TEXTS).options(&[("-s --source", Text)]).custom(create_repository),
            ASK,
            TELL,
        ]),
        program("release").verbs(&[
            program("delete delete-asset").custom(|run| run.destroy("release", run.args.word(0).to_owned().as_str())),
            TELL.named("create upload").custom(upload_assets),
            ASK,
            TELL,
            DOWNLOAD,
        ]),
        program("gist snippet").verbs(&[
            program("create new").valued("-d --desc -f --filename -t --title").operands(&[Read]).custom(tell),
            ASK,
            TELL,
        ]),
        program("ssh-key gpg-key").verbs(&[program("add").valued("-t --title").operands(&[Read]).custom(tell), ASK]),
        program("search status browse").custom(ask),
        program("api")
            .valued("-X --method -f --raw-field -F --field -H --header -q --jq -t --template --hostname --cache -p")
            .options(&[("--input", Role::Read)])
            .custom(api),
        program("auth").verbs(&[
            program("token").custom(|run| run.read_environment("GH_TOKEN")),
            program("status login logout refresh switch setup-git"),
        ]),
        program("config alias completion version help"),
    ];

pub const PROGRAMS: &[Program] = &[program("gh glab").valued("-R --repo").verbs(VERBS)];

fn service(run: &Run) -> &'static str {
    if run.name == "gh" { "github" } else { "gitlab" }
}

fn ask(run: &mut Run) {
    run.query(service(run));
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
        Some(file) => run.write(&file, crate::shell::files::Write::Replace),
        None => run.fill(&run.args.value("-D --dir").unwrap_or_else(|| Value::new("."))),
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

fn create_repository(run: &mut Run) {
    if run.has("--push") {
        return run.send(named(Action::Send, TargetKind::Service, service(run)).with("via", "push"), "");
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
    let path = run.args.word(0).trim_matches('/').to_owned();
    let method = run.args.value("-X --method").map(|method| method.text.to_uppercase());
    let is_query =
        path == "graphql" && !run.has("--input") && !fields.iter().any(|field| field.text.contains("mutation"));
    match (method.as_deref(), path.split('/').collect::<Vec<_>>().as_slice()) {
        (Some("DELETE"), ["repos", owner, name]) => run.destroy("repository", &format!("{owner}/{name}")),
        (Some("DELETE"), ["repos", _, _, "git", "refs", "heads", branch @ ..]) => {
            run.add(named(Action::Delete, TargetKind::Ref, &branch.join("/")).with("remote", service(run)));
        }
        (Some(method), _) if among(method, "GET HEAD") => ask(run),
        (None, _) if fields.is_empty() && !run.has("--input") => ask(run),
        _ if is_query => ask(run),
        _ => run.post(service(run)),
    }
}
