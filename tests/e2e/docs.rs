//! The manual says what the product does: each page's `console` blocks are run, in order, in a new home and project.
//!
//! A block after a line that ends in a backticked path and a colon is first written to that path. In expected output
//! `...` stands for anything, the home is `/home/you`, and line breaks count as spaces.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::support::{BINARY, Sandbox, checkout};

struct Block<'a> {
    /// The last line before it that is not blank.
    lead: &'a str,
    language: &'a str,
    body: &'a str,
}

fn pages() -> Vec<PathBuf> {
    let manual = walkdir::WalkDir::new(checkout("docs")).into_iter().map(|file| file.unwrap().path().to_owned());
    let all = manual.chain(["README.md", "ARCHITECTURE.md"].map(checkout));
    all.filter(|path| path.extension().is_some_and(|end| end == "md")).collect()
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let parts: Vec<_> = page.split("\n```").collect();
    let blocks = parts.chunks_exact(2).map(|pair| {
        let (language, body) = pair[1].split_once('\n').unwrap_or((pair[1], ""));
        Block { lead: pair[0].trim_end().lines().last().unwrap_or_default(), language, body }
    });
    blocks.collect()
}

fn matches(expected: &str, actual: &str) -> bool {
    let flat = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let pieces: Vec<_> = flat(expected).split("...").map(|piece| regex_lite::escape(piece.trim())).collect();
    regex_lite::Regex::new(&format!("^{}$", pieces.join(".*"))).unwrap().is_match(&flat(actual))
}

/// What did not go as the page says, and how many commands it has.
fn run(page: &Path) -> (Vec<String>, usize) {
    let sandbox = Sandbox::new();
    let text = fs::read_to_string(page).unwrap();
    if !text.contains("$ git init") {
        sandbox.commit();
    }
    sandbox.write("~/.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n");
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let (mut failures, mut count) = (Vec::new(), 0);
    for Block { lead, language, body } in blocks(&text) {
        let named = lead.strip_suffix("`:").and_then(|lead| lead.rsplit('`').next());
        let is_file = |name: &&str| name.contains('.') && !name.contains(' ') && !name.starts_with(['/', '$']);
        if let Some(file) = named.filter(is_file).filter(|_| !matches!(language, "console" | "sh")) {
            sandbox.write(file, format!("{body}\n"));
        }
        for step in format!("\n{body}").split("\n$ ").skip(1).filter(|_| language == "console") {
            let step = step.replace("\\\n", " ");
            let (command, expected) = step.split_once('\n').unwrap_or((&step, ""));
            let script = format!("exec 2>&1\n{}", command.replace("cargo host ", "hookrein "));
            let output = sandbox.program("bash").args(["-c", &script]).env("PATH", &path).output().unwrap();
            let actual = String::from_utf8_lossy(&output.stdout).replace(sandbox.home.to_str().unwrap(), "/home/you");
            count += 1;
            if !matches(expected, &actual) {
                failures
                    .push(format!("{}\n$ {command}\n--- expected\n{expected}\n--- actual\n{actual}", page.display()));
            }
        }
    }
    (failures, count)
}

#[test]
fn each_command_prints_what_its_page_shows() {
    let (failures, counts): (Vec<_>, Vec<_>) = pages().par_iter().map(|page| run(page)).unzip();
    assert!(failures.concat().is_empty(), "{}", failures.concat().join("\n"));
    assert!(counts.iter().sum::<usize>() > 20);
}

#[test]
fn expected_output_is_matched_whole() {
    assert!(matches("a ... c\nd", "a b\nb c d\n"));
    assert!(!matches("a b", "a b c") && !matches("", "error") && !matches("a ... c", "a b"));
}

#[test]
fn each_link_leads_to_a_file_and_each_page_is_linked() {
    let link = regex_lite::Regex::new(r"\]\(([^):#]+)(#[^)]*)?\)").unwrap();
    let mut linked = vec![checkout("README.md")];
    for page in pages() {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = page.parent().unwrap().join(&found[1]).canonicalize();
            linked.push(target.unwrap_or_else(|_| panic!("{} links to {}", page.display(), &found[1])));
        }
    }
    assert_eq!(pages().into_iter().filter(|page| !linked.contains(page)).collect::<Vec<_>>(), [] as [PathBuf; 0]);
}
