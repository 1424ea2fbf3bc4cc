//! Classes a resource. A name can always mark production, but it marks a test target only on the person's machine.

use super::{Location, Reach};
use crate::model::TargetClasses;
use crate::model::resource::Class;
use crate::shell::value::{among, is_known, shown};

const PRODUCTION: &str = "prod production prd";
/// With one of these beside it, `live` is only the usual name of a folder that holds every stage.
const OTHER_STAGES: &str = "dev development stage staging stg qa test sandbox preview";
/// At either end of a name, these mark something that was made to be thrown away.
const THROWAWAY: &str = "test tests testing testdb tmp temp scratch";
/// These are named for what they hold, as `live_sessions` and `test_results` are.
const NAMED_FOR_CONTENT: &str = "table column partition endpoint process";

/// The class that the config's globs give. Each is tried on the location, on each part of it and on the name.
pub(super) fn configured(classes: &TargetClasses, location: &Location, whole: &str, name: &str) -> Option<Class> {
    // A server is named with an unusual port, and a glob for its host must hold on every port.
    let parts: Vec<_> = location.all_parts().chain(location.host.as_deref()).map(shown).collect();
    let with_name = format!("{whole}/{name}");
    let matches = |globs: &[String], by_name: bool| {
        let texts = || parts.iter().map(String::as_str).chain([whole, &with_name]).chain(by_name.then_some(name));
        globs.iter().any(|glob| texts().any(|text| !text.is_empty() && fast_glob::glob_match(glob, text)))
    };
    // What holds for a name on this machine must not free the same name on a server.
    let lowers = |globs| matches(globs, location.is_here());
    match () {
        () if matches(&classes.production, true) => Some(Class::Production),
        () if lowers(&classes.local) => Some(Class::Local),
        () if lowers(&classes.test) => Some(Class::Test),
        () => None,
    }
}

pub(super) fn by_names(location: &Location, kind: &str, name: &str) -> Class {
    let for_content = among(kind, NAMED_FOR_CONTENT);
    let texts: Vec<_> = location.all_parts().chain((!for_content).then_some(name)).collect();
    let is_marked = || {
        location.database.as_deref().is_some_and(is_throwaway)
            || match kind {
                "table" | "partition" => is_throwaway_table(name),
                "column" => {
                    is_throwaway_table(name)
                        || name.rsplit_once('.').is_some_and(|(table, _)| is_throwaway_table(table))
                }
                _ => !for_content && is_throwaway(name),
            }
    };
    match location.reach {
        Reach::Emulator => Class::Test,
        _ if names_production(&texts.join("/")) => Class::Production,
        _ if location.throwaway => Class::Test,
        Reach::Here if is_marked() => Class::Test,
        Reach::Here => Class::Local,
        Reach::Elsewhere => Class::Unknown,
    }
}

fn words(name: &str) -> Vec<String> {
    name.split(|c: char| !c.is_ascii_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_ascii_lowercase)
        .collect()
}

pub(crate) fn names_production(text: &str) -> bool {
    let words = words(text);
    let before = [""].into_iter().chain(words.iter().map(String::as_str));
    words.iter().zip(before).any(|(word, before)| among(word, PRODUCTION) && !among(before, "non pre not"))
        || (words.iter().any(|word| word == "live") && !words.iter().any(|word| among(word, OTHER_STAGES)))
}

/// Whether a name says that it was made to be thrown away. A variable's name says nothing of its value.
pub(crate) fn is_throwaway(name: &str) -> bool {
    let is_marked = |part: &str| {
        let part = crate::shell::value::fill_holes(part, |_| "x".into());
        let words = words(&part);
        words.first().into_iter().chain(words.last()).any(|word| among(word, THROWAWAY))
    };
    name.split(['.', '/']).any(is_marked) && !names_production(name) && (is_known(name) || !name.contains(' '))
}

fn is_throwaway_table(name: &str) -> bool {
    let words = words(name.rsplit('.').next().unwrap_or_default());
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let is_about_tests =
        matches!(words[..], ["test", second, ..] if second != "table") || matches!(words[..], [_, .., "tests"]);
    is_throwaway(name) && !is_about_tests
}
