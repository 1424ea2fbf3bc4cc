//! The paths that a formatter's own settings keep it from changing.

use super::Run;

/// Each program with the file whose lines it takes as git does those of `.gitignore`.
const IGNORE_FILES: &[(&str, &str)] = &[
    ("prettier", ".prettierignore"),
    ("stylelint", ".stylelintignore"),
    ("markdownlint", ".markdownlintignore"),
    ("yapf", ".yapfignore"),
];

/// Options with which a program takes other settings than those in its folder.
const OTHER_SETTINGS: &str = "--config --ignore-path --isolated --no-ignore --exclude --settings-path";

/// Globs for what the program leaves out below its working folder. In doubt, none.
pub(super) fn left_out(run: &mut Run) -> Vec<String> {
    if run.has(OTHER_SETTINGS) {
        return Vec::new();
    }
    let globs = match run.name {
        "ruff" => {
            let own = [".ruff.toml", "ruff.toml"].into_iter().find_map(|file| run.settings_file(file));
            let settings = own.map_or_else(|| tool_table(run), |text| text.parse().ok());
            let step = if run.verb == "format" { "format" } else { "lint" };
            let of_step = settings.as_ref().and_then(|settings| settings.get(step)?.as_table());
            [texts(settings.as_ref(), &["exclude", "extend-exclude"]), texts(of_step, &["exclude"])].concat()
        }
        "isort" => texts(tool_table(run).as_ref(), &["skip", "extend_skip", "skip_glob", "extend_skip_glob"]),
        "black" => {
            let patterns = texts(tool_table(run).as_ref(), &["exclude", "extend-exclude", "force-exclude"]);
            patterns.iter().flat_map(|pattern| plain_alternatives(pattern)).collect()
        }
        name => {
            let file = IGNORE_FILES.iter().find(|(program, _)| *program == name);
            let text = file.and_then(|(_, file)| run.settings_file(file)).unwrap_or_default();
            text.lines()
                .map(str::trim)
                .filter(|line| !line.is_empty() && !line.starts_with('#'))
                .map(String::from)
                .collect()
        }
    };
    // A later line may take back any earlier one.
    if globs.iter().any(|glob| glob.starts_with('!')) { Vec::new() } else { globs }
}

/// The program's table in `pyproject.toml`.
fn tool_table(run: &mut Run) -> Option<toml::Table> {
    let project: toml::Table = run.settings_file("pyproject.toml")?.parse().ok()?;
    project.get("tool")?.get(run.name)?.as_table().cloned()
}

/// The values of these keys, each of which holds a text or a list of texts.
fn texts(table: Option<&toml::Table>, keys: &[&str]) -> Vec<String> {
    let values = keys.iter().filter_map(|key| table?.get(*key));
    let items = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items.filter_map(|item| item.as_str().map(String::from)).collect()
}

/// The alternatives of a regular expression that are only a path.
fn plain_alternatives(pattern: &str) -> impl Iterator<Item = String> {
    let is_plain = |path: &String| !path.is_empty() && path.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c));
    let frame = |c: char| c.is_whitespace() || "^$/()".contains(c);
    pattern.split('|').map(move |part| part.trim_matches(frame).replace("\\.", ".")).filter(is_plain)
}
