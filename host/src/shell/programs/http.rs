//! HTTP clients.

use crate::model::{Action, Effect, Target, TargetKind};
use crate::shell::state::files::{Write, with_data};
use crate::shell::state::mention::{carried, url_effect};
use crate::shell::table::Role::{self, Credential};
use crate::shell::table::{Program, Run, gnu, program};
use crate::shell::value::{UNKNOWN, Value, among, base_name, merge};

const CURL_DATA: &str = "-d --data --data-ascii --data-binary --data-urlencode --json --url-query";
const METHODS: &str = "GET HEAD OPTIONS POST PUT PATCH DELETE";

pub const PROGRAMS: &[Program] = &[
    gnu("curl curlie")
        .exact_options("--head --get --remote-name --location --compressed --ssl --fail --proxy-basic --netrc")
        .valued(
            "-d --data --data-ascii --data-binary --data-urlencode --json --url-query --data-raw -F --form \
             --form-string -T --upload-file -H --header -X --request -u --user --oauth2-bearer -A \
             --user-agent -e --referer -b --cookie -o --output --output-dir --url -m --max-time \
             --connect-timeout --retry --retry-delay --retry-max-time -w --write-out -x --proxy -U \
             --proxy-user -r --range -C --continue-at --max-redirs --limit-rate --resolve --connect-to \
             --interface --proto --noproxy --unix-socket -z --time-cond -Y -y --max-filesize --aws-sigv4 \
             --mail-from --mail-rcpt --cacert --capath --ciphers -K --config -Q --quote --variable \
             --expand-data --expand-data-binary --expand-data-raw --expand-data-urlencode --expand-json --expand-form \
             --expand-header --expand-url --expand-url-query --expand-user",
        )
        .options(&[
            ("-E --cert --key --netrc-file", Credential),
            ("-D --dump-header -c --cookie-jar --trace --trace-ascii --stderr", Role::Write),
        ])
        .custom(curl),
    gnu("wget wget2")
        .valued(
            "-O --output-document -P --directory-prefix --post-data --post-file --body-data --body-file \
             --method --header -U --user-agent -t --tries -T --timeout -w --wait -l --level -A --accept -R \
             --reject -e --execute --user --password --http-user --http-password --referer -i --input-file \
             --limit-rate -D --domains -Q -n",
        )
        .options(&[
            ("-o --output-file --save-cookies", Role::Write),
            ("-a --append-output", Role::Append),
            ("--certificate --private-key --load-cookies", Credential),
        ])
        .custom(wget),
    program("http https xh xhs")
        .valued("-a --auth -A --auth-type -o --output --raw -p --print --timeout --session --verify --cert --cert-key --proxy -s --style --pretty")
        .help("--help")
        .dry("--offline")
        .custom(httpie),
    program("aria2c axel")
        .valued("-x -s -n -j")
        .options(&[("-o --out", Role::Write), ("-d --dir", Role::CreateIn)])
        .operands(&[Role::Url]),
    program("lynx w3m links elinks").single_dash().operands(&[Role::Url]),
];

/// One request, as the clients have it in common.
#[derive(Default)]
pub struct Request {
    /// What goes to the server besides the URL and the credentials.
    pub data: Vec<Value>,
    pub credentials: Vec<Value>,
    pub sends: bool,
    /// In upper case, if it is given.
    pub method: Option<String>,
}

impl Request {
    pub fn method(&mut self, method: Option<Value>) {
        self.method = method.map(|method| method.text.to_uppercase());
        self.sends |= self.method.as_ref().is_some_and(|method| !among(method, "GET HEAD OPTIONS"));
    }

    pub fn body(&mut self, data: Value) {
        self.sends = true;
        self.data.push(data);
    }

    pub fn header(&mut self, header: Value) {
        let name = header.text.split(':').next().unwrap_or_default().to_ascii_lowercase();
        let authenticates = ["authorization", "token", "api-key", "apikey", "api_key", "cookie", "x-auth"]
            .iter()
            .any(|part| name.contains(part));
        match () {
            () if authenticates => self.credentials.push(header),
            () if among(&name, "content-type accept") && header.flow.is_empty() => {}
            () => self.data.push(header),
        }
    }

    /// Records the request, and gives the reply.
    pub fn make(&self, run: &mut Run, url: &Value) -> Value {
        if let Some(path) = url.text.strip_prefix("file://") {
            return run.shell.read(&url.with(path), false);
        }
        let effect = url_effect(if self.sends { Action::Send } else { Action::Fetch }, &url.text);
        if !self.credentials.is_empty() {
            let host = effect.target.host.clone();
            let target = Target { host: host.clone(), ..Target::named(TargetKind::Host, &host.unwrap_or_default()) };
            run.shell
                .recorder
                .add(Effect::new(Action::UseCredential, target), &Value::join(&self.credentials, "").flow);
        }
        let mut data = Value::join(&self.data, "\n");
        merge(&mut data.flow, carried(url));
        let reply = Value::unknown(run.shell.recorder.add(with_data(effect, &data.text), &data.flow));
        if self.sends {
            super::endpoints::judge(run, self.method.as_deref().unwrap_or("POST"), &url.text, &data);
        }
        reply
    }
}

/// `text` with the content of the file that follows `mark` in place of its name.
fn with_file(run: &mut Run, text: &Value, mark: Option<usize>) -> Value {
    let Some((name, file)) = mark.and_then(|at| Some((text.text.get(..at)?, text.text.get(at + 1..)?))) else {
        return text.clone();
    };
    let file = file.split(';').next().unwrap_or_default().trim_matches('"');
    Value::join([&text.with(name), &run.shell.read(&text.with(file), false)], "")
}

fn curl(run: &mut Run) {
    let mut request =
        Request { credentials: run.args.values("-u --user --oauth2-bearer -b --cookie"), ..Request::default() };
    request.data = run.args.values("-A --user-agent -e --referer");
    take_variables(run, &mut request);
    for data in run.args.values(CURL_DATA) {
        let named = run.has("--data-urlencode --url-query") && !data.text.contains('=');
        request.body(with_file(run, &data, data.text.find('@').filter(|at| *at == 0 || named)));
    }
    for field in run.args.values("-F --form") {
        let mark = field
            .text
            .find('=')
            .map(|at| at + 1)
            .filter(|at| field.text.get(*at..).is_some_and(|rest| rest.starts_with(['@', '<'])));
        request.body(with_file(run, &field, mark));
    }
    run.args.values("--data-raw --form-string").into_iter().for_each(|data| request.body(data));
    request.sends &= !run.has("-G --get");
    for file in run.args.values("-T --upload-file") {
        let several = file.text.strip_prefix('{').and_then(|names| names.strip_suffix('}'));
        for name in several
            .unwrap_or(&file.text)
            .split(|c| c == ',' && several.is_some())
            .take(crate::shell::limits::EFFECTS + 1)
        {
            request.body(run.shell.read(&file.with(if name == "." { "-" } else { name }), false));
        }
    }
    for header in run.args.values("-H --header") {
        request.header(with_file(run, &header, header.text.starts_with('@').then_some(0)));
    }
    request.method(run.args.value("-X --request"));
    if run.has("-K --config") {
        run.opaque("dynamic", "curl takes its request from a file", &run.args.values("-K --config"));
    }
    let folder = run.args.value("--output-dir").unwrap_or_default();
    let mut files = run.args.values("-o --output").into_iter();
    let mut output = Value::default();
    for url in [run.args.rest(0), run.args.values("--url --expand-url")].concat() {
        let reply = request.make(run, &url);
        match files.next().or_else(|| run.has("-O --remote-name --remote-name-all").then(|| remote_name(&url))) {
            Some(file) if !among(&file.text, "- /dev/stdout") => {
                run.shell.write(&folder.child(&file.text), &reply, Write::Replace)
            }
            _ => output.push(&reply),
        }
    }
    output.text.push_str(if run.has("-w --write-out") { UNKNOWN } else { "" });
    run.output = Some(output);
}

/// What `--variable` loads may go wherever an option such as `--expand-data` names it.
fn take_variables(run: &mut Run, request: &mut Request) {
    let mut loaded = Value::default();
    for variable in run.args.values("--variable") {
        let mark = variable
            .text
            .find(['@', '='])
            .filter(|at| variable.text.get(*at..).is_some_and(|rest| rest.starts_with('@')));
        loaded.push(&match variable.text.strip_prefix('%') {
            Some(name) => run.shell.variable(name.split(['=', '@']).next().unwrap_or_default()),
            None => with_file(run, &variable, mark),
        });
    }
    for flag in run.args.options.iter().filter(|flag| flag.name.starts_with("--expand-")) {
        let text = Value::join(flag.value.iter().chain([&loaded.with("")]), "");
        match flag.name.as_str() {
            "--expand-header" => request.header(text),
            "--expand-user" => request.credentials.push(text),
            "--expand-url" | "--expand-url-query" => request.data.push(text),
            _ => request.body(text),
        }
    }
}

fn remote_name(url: &Value) -> Value {
    let path = url.text.split(['?', '#']).next().unwrap_or_default();
    let has_path = path.split_once("://").map_or(path, |(_, rest)| rest).trim_end_matches('/').contains('/');
    Value::new(if has_path { base_name(path) } else { "index.html" })
}

fn wget(run: &mut Run) {
    let mut request = Request { credentials: run.args.values("--password --http-password"), ..Request::default() };
    request.data = run.args.values("-U --user-agent --referer");
    run.args.values("--post-data --body-data").into_iter().for_each(|data| request.body(data));
    run.args.values("--post-file --body-file").iter().for_each(|file| request.body(run.shell.read(file, false)));
    run.args.values("--header").into_iter().for_each(|header| request.header(header));
    request.method(run.args.value("--method"));
    let mut urls = run.args.rest(0);
    urls.extend(run.args.value("-i --input-file").map(|list| run.shell.read(&list, false).with(UNKNOWN)));
    let folder = run.args.value("-P --directory-prefix").unwrap_or_default();
    let mut output = Value::default();
    for url in urls {
        let reply = request.make(run, &url);
        match run.args.value("-O --output-document") {
            Some(file) if among(&file.text, "- /dev/stdout") => output.push(&reply),
            Some(file) => run.shell.write(&file, &reply, Write::Replace),
            None if run.has("--spider") => {}
            None => run.shell.write(&folder.child(&remote_name(&url).text), &reply, Write::Replace),
        }
    }
    run.output = Some(output);
}

fn httpie(run: &mut Run) {
    let mut request = Request { credentials: run.args.values("-a --auth"), ..Request::default() };
    let mut operands = run.args.rest(0).into_iter().peekable();
    request.method(operands.next_if(|word| among(&word.text.to_uppercase(), METHODS)));
    let Some(url) = operands.next() else { return };
    for item in operands {
        let (name, rest) = item.text.split_at(item.text.find([':', '=', '@']).unwrap_or(0));
        let file =
            ["@", "=@", ":=@"].iter().find(|mark| rest.starts_with(**mark)).map(|mark| name.len() + mark.len() - 1);
        match () {
            () if rest.starts_with("==") => request.data.push(item),
            () if rest.starts_with(':') && !rest.starts_with(":=") => request.header(item),
            () => request.body(with_file(run, &item, file)),
        }
    }
    run.args.values("--raw").into_iter().chain(run.shell.stdin.clone()).for_each(|body| request.body(body));
    let reply =
        request.make(run, &if url.text.starts_with(':') { url.with(format!("localhost{}", url.text)) } else { url });
    match run.args.value("-o --output") {
        Some(file) => run.shell.write(&file, &reply, Write::Replace),
        None => run.output = Some(reply),
    }
}
