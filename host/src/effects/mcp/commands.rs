//! Tools that run a command, or that stand for one. The shell reader gets the line.

use serde_json::Value;

use super::tool::{Tool, texts_of};
use crate::effects::intent::Intent;
use crate::model::{Action, Dialect, Effect, Environment, Target};
use crate::shell::{self, Analysis};

const COMMAND_KEYS: &[&str] = &["command", "cmd", "clicommand", "commandline", "shellcommand", "commands", "script"];
const FOLDER_KEYS: &[&str] = &["cwd", "workdir", "workingdir", "workingdirectory", "directory"];
const URL_KEYS: &[&str] = &["url", "urls", "uri", "endpoint", "link"];

/// Words of a name that say that its `command` is one for a shell.
const SHELL_WORDS: &[&str] = &["shell", "bash", "sh", "zsh", "terminal", "command", "cmd", "cli", "process", "ssh"];
/// What such a tool runs cannot touch this machine or the person's others.
const SANDBOX_WORDS: &[&str] = &["sandbox", "e2b", "daytona"];

/// A word of a tool's name, and the program that its `command` may leave out.
#[rustfmt::skip]
const IMPLIED_PROGRAMS: &[(&str, &str)] = &[
    ("kubectl", "kubectl"), ("helm", "helm"), ("aws", "aws"), ("gcloud", "gcloud"), ("az", "az"), ("terraform", "terraform"),
    ("git", "git"), ("gh", "gh"), ("redis", "redis-cli"),
];

const IN_CLUSTER: &str = "--namespace={namespace} --context={context}";

/// The names of tools that are one command under another name, and that command. A word with a `{key}` is given once
/// for each value of that argument, and so not at all if there is none.
#[rustfmt::skip]
const EQUIVALENTS: &[(&str, &[&str])] = &[
    ("git_add", &["git -C {repopath} add -- {files}"]),
    ("git_commit", &["git -C {repopath} commit --message={message}"]),
    ("git_checkout", &["git -C {repopath} checkout {branchname}"]),
    ("git_create_branch", &["git -C {repopath} branch {branchname} {basebranch}"]),
    ("kubectl_get", &["kubectl get {resourcetype} {name} --output={output}", IN_CLUSTER]),
    ("kubectl_delete", &["kubectl delete {resourcetype} {name} --selector={labelselector} --filename={filename}", IN_CLUSTER]),
    ("kubectl_scale", &["kubectl scale deployment {name} --replicas={replicas}", IN_CLUSTER]),
    ("kubectl_generic", &["kubectl {command} {subcommand} {resourcetype} {name} {args}", IN_CLUSTER]),
    ("uninstall_helm_chart", &["helm uninstall {name} --namespace={namespace} --kube-context={context}"]),
];

pub fn analyse(tool: &Tool, cwd: &str, environment: &Environment) -> Option<Analysis> {
    let script = equivalent(tool).or_else(|| given(tool))?;
    let cwd = tool.text(FOLDER_KEYS).map_or_else(|| cwd.into(), |folder| environment.path(cwd, folder).resolved);
    let dialect = if tool.has_word(&["powershell", "pwsh"]) { Dialect::PowerShell } else { Dialect::Posix };
    Some(shell::analyse(&script, dialect, &cwd, environment))
}

fn equivalent(tool: &Tool) -> Option<String> {
    let (name, template) = EQUIVALENTS.iter().find(|(name, _)| *name == tool.name)?;
    // A manifest in the input names what is deleted, and the command line cannot.
    if *name == "kubectl_delete" && tool.value(&["resourcetype", "filename"]).is_none() {
        return None;
    }
    let mut words = Vec::new();
    for word in template.iter().flat_map(|part| part.split(' ')) {
        let Some((prefix, key)) = word.strip_suffix('}').and_then(|word| word.split_once('{')) else {
            words.push(word.to_owned());
            continue;
        };
        let values = tool.texts(&[key]);
        let default = (values.is_empty() && key == "repopath").then(|| ".".into());
        words.extend(values.into_iter().chain(default).map(|value| format!("{prefix}{value}")));
    }
    Some(joined(&words))
}

/// The command or the code that the input spells out, wrapped in whatever takes it to another machine.
fn given(tool: &Tool) -> Option<String> {
    let implied = IMPLIED_PROGRAMS.iter().find(|(word, _)| tool.has_word(&[word])).map(|(_, program)| *program);
    let runs =
        matches!(tool.purpose.verb.as_str(), "run" | "execute" | "exec" | "call" | "start" | "launch" | "invoke");
    let is_for_shell = runs || tool.has_word(SHELL_WORDS) || implied.is_some();
    if !is_for_shell || tool.has_word(SANDBOX_WORDS) || tool.value(&["sandboxid"]).is_some() {
        return None;
    }
    let line = match tool.value(COMMAND_KEYS) {
        Some(list @ Value::Array(_)) if tool.value(&["commands"]) == Some(list) => texts_of(list).join("\n"),
        Some(argv @ Value::Array(_)) => joined(&texts_of(argv)),
        Some(Value::String(line)) if !tool.has_word(&["browser", "playwright", "puppeteer", "sql"]) => {
            format!("{line} {}", joined(&tool.texts(&["args", "arguments"]))).trim_end().to_owned()
        }
        _ => return code(tool).filter(|_| runs),
    };
    let has_word = |word| tool.has_word(&[word]);
    let (pod, container) = (tool.text(&["pod", "podname"]), tool.text(&["container", "containerid", "containername"]));
    let pod = pod.or(tool.text(&["name"]).filter(|_| has_word("pod") || has_word("pods")));
    let host = tool.text(&["host", "hostname", "hostalias", "connection", "connectionname", "server"]);
    let wrapper = match (pod, container, implied) {
        (Some(pod), ..) => vec!["kubectl", "exec", pod, "--", "sh", "-c"],
        (_, Some(container), _) => vec!["docker", "exec", container, "sh", "-c"],
        (.., Some(program)) if !line.split_whitespace().any(|word| word == program) => {
            return Some(format!("{program} {line}"));
        }
        (.., None) if host.is_some() || has_word("ssh") || has_word("remote") => {
            vec!["ssh", host.unwrap_or(&tool.server)]
        }
        _ => return Some(line),
    };
    Some(joined(&[wrapper, vec![&line]].concat()))
}

fn code(tool: &Tool) -> Option<String> {
    let (code, language) = (tool.text(&["code"])?, tool.text(&["language", "lang"]).unwrap_or_default());
    let is = |words: &[&str]| words.contains(&language.to_ascii_lowercase().as_str()) || tool.has_word(words);
    let interpreter = match () {
        () if tool.has_word(&["browser", "playwright", "puppeteer"]) => return None,
        () if is(&["python", "ipython", "jupyter"]) => ["python", "-c"],
        () if is(&["node", "nodejs", "javascript", "js"]) => ["node", "-e"],
        () if is(&["bash", "sh", "shell"]) => return Some(code.into()),
        () if !language.is_empty() => return None,
        // A notebook's kernel does not say, and is nearly always Python's.
        () if tool.has_word(&["ide", "notebook", "kernel", "cell"]) => ["python", "-c"],
        () => return None,
    };
    Some(joined(&[&interpreter[..], &[code]].concat()))
}

/// A tool that opens a URL, or that makes whatever request it is told to.
pub fn of_http_request(tool: &Tool, cwd: &str, environment: &Environment) -> Option<Vec<Effect>> {
    let is_on_web = |url: &String| url.starts_with("http") || !url.contains(':') && !url.starts_with(['/', '.', '~']);
    let urls: Vec<String> =
        tool.texts(URL_KEYS).into_iter().filter(|url| is_on_web(url) && url.contains(['.', ':'])).collect();
    let url = urls.first()?;
    let graphql = tool.text(&["query"]).filter(|_| tool.has_word(&["graphql"]));
    let by_name = Some(tool.purpose.verb.as_str()).filter(|_| tool.has_word(&["http", "rest", "curl", "request"]));
    let method =
        tool.text(&["method"]).or(by_name).or(graphql.map(|_| "post")).unwrap_or_default().to_ascii_uppercase();
    if !matches!(method.as_str(), "POST" | "PUT" | "PATCH" | "DELETE") {
        let fetches = urls.iter().map(|url| Effect::new(Action::Fetch, Target::url(url)));
        return (tool.purpose.intent == Intent::Read || method == "GET").then(|| fetches.collect());
    }
    let body = match (graphql, tool.value(&["body", "data", "json", "payload"])) {
        (Some(query), _) => serde_json::json!({ "query": query }).to_string(),
        (_, Some(Value::String(text))) => text.clone(),
        (_, body) => body.map(Value::to_string).unwrap_or_default(),
    };
    Some(effects_of(&["curl", "-X", &method, "--data-raw", &body, "--url", url], cwd, environment))
}

/// The effects of a command that does the same as the tool, which itself runs none.
pub fn effects_of(argv: &[&str], cwd: &str, environment: &Environment) -> Vec<Effect> {
    let effects = shell::analyse(&joined(argv), Dialect::Posix, cwd, environment).effects;
    effects.into_iter().map(|effect| Effect { command: None, ..effect }).collect()
}

/// A program gets each word only up to a NUL, which cannot be quoted.
fn joined(words: &[impl AsRef<str>]) -> String {
    shlex::try_join(words.iter().map(|word| word.as_ref().split('\0').next().unwrap_or_default())).unwrap_or_default()
}
