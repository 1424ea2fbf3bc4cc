//! What a cmdlet makes of a path: its provider, `~`, either slash, and wildcards.

use super::objects::{self, Object};
use super::variables;
use crate::shell::state::Shell;
use crate::shell::value::{Value, among, fill_holes, hole};

/// What a path leads to.
pub enum Location {
    File(Value),
    /// A variable of the environment. An empty name stands for all.
    Environment(Value),
    Registry(Value),
    /// A variable, a function or an alias, by its name in the scope.
    Session(String),
    Other,
}

pub fn locate(shell: &mut Shell, path: &Value) -> Location {
    let text = path.text.replace('\\', "/");
    let text = match text.split_once("::") {
        Some((provider, rest)) if provider.to_lowercase().ends_with("filesystem") => rest,
        Some((provider, rest)) if provider.to_lowercase().ends_with("registry") => {
            return Location::Registry(path.with(rest));
        }
        _ => &text,
    };
    let drive = text.split_once(':').filter(|(drive, _)| drive.chars().all(char::is_alphanumeric));
    let Some((drive, rest)) = drive.map(|(drive, rest)| (drive.to_lowercase(), rest.trim_start_matches('/'))) else {
        let text = shell.with_home(text);
        return Location::File(path.with(shell.windows_path(&text)));
    };
    match (drive.as_str(), variables::get(shell, &format!("$drive:{drive}")).and_then(|mut roots| roots.pop())) {
        (_, Some(root)) => Location::File(path.with(root.child(rest).text)),
        ("env", _) => Location::Environment(path.with(rest)),
        ("temp", _) => Location::File(path.with(temporary_folder(shell).child(rest).text)),
        ("variable", _) => Location::Session(format!("${}", rest.to_lowercase())),
        ("alias" | "function", _) => Location::Session(format!("${drive}:{}", rest.to_lowercase())),
        _ if drive.starts_with("hk") => Location::Registry(path.clone()),
        _ if among(&drive, "cert wsman") => Location::Other,
        _ => Location::File(path.with(shell.windows_path(text))),
    }
}

pub fn temporary_folder(shell: &mut Shell) -> Value {
    if shell.has_usual_value("TEMP") { shell.environment_variable("TEMP") } else { shell.temporary_folder() }
}

/// Where each of these objects leads. Wildcards are left as they are.
pub fn locations(shell: &mut Shell, values: &[Value]) -> Vec<Location> {
    let texts: Vec<_> =
        objects::texts(shell, values).into_iter().flat_map(|text| with_each_line(shell, text)).collect();
    texts.iter().filter(|text| !text.text.is_empty()).map(|text| locate(shell, text)).collect()
}

/// The files that these objects name. Without `is_literal`, the wildcards in text are expanded.
pub fn files(shell: &mut Shell, values: &[Value], is_literal: bool) -> Vec<Value> {
    let mut files = Vec::new();
    for value in values {
        let is_literal = is_literal || matches!(objects::of(value), Object::Item(_));
        for location in locations(shell, std::slice::from_ref(value)) {
            match location {
                Location::File(path) if is_literal => files.push(path),
                Location::File(path) => files.extend(shell.wildcards(&path, true)),
                _ => {}
            }
        }
    }
    shell.shortened(files)
}

/// A line of a file is only looked at once it is used as a path.
fn with_each_line(shell: &mut Shell, text: Value) -> Vec<Value> {
    let mut file = None;
    fill_holes(&text.text, |name| {
        file = file.take().or_else(|| name.starts_with("#file").then(|| hole(name)));
        String::new()
    });
    let Some(file) = file else { return vec![text] };
    let content = shell.load_start(&Value::new(&file));
    let lines = content.text.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_affordable = shell.recorder.spend(lines.clone().count() * text.size());
    lines.filter(|_| is_affordable).map(|line| text.with(text.text.replacen(&file, line, 1))).collect()
}
