//! The names of widely used packages. `scripts/well-known-packages` makes the lists, and `NOTICE.md` credits their sources.

/// Go modules below these come from the language's makers or from a large project's own domain.
const GO_DOMAINS: &str = "golang.org/ google.golang.org/ cloud.google.com/ k8s.io/ sigs.k8s.io/ go.uber.org/ \
    go.opentelemetry.io/ gopkg.in/yaml. gorm.io/ honnef.co/ mvdan.cc/";
/// A shorter name is one letter away from too many others.
const MIN_NEAR_MISS: usize = 5;

/// Sorted lines, which are searched as they lie.
fn list(ecosystem: &str) -> &'static str {
    match ecosystem {
        "npm" => include_str!("names/npm.txt"),
        "pypi" => include_str!("names/pypi.txt"),
        "crates.io" => include_str!("names/crates.txt"),
        "rubygems" => include_str!("names/gems.txt"),
        "go" => include_str!("names/go.txt"),
        "actions" => include_str!("names/actions.txt"),
        _ => "",
    }
}

/// Whether anyone can publish there under a new name. A distribution's packages are reviewed.
pub fn is_open(ecosystem: &str) -> bool {
    !list(ecosystem).is_empty()
}

pub fn contains(ecosystem: &str, name: &str) -> bool {
    let is_of_makers = ecosystem == "go" && GO_DOMAINS.split_whitespace().any(|domain| name.starts_with(domain));
    is_of_makers || has_line(list(ecosystem), &listed_form(ecosystem, name))
}

/// A widely used package whose name differs by one letter, or by two that are swapped.
pub fn near_miss(ecosystem: &str, name: &str) -> Option<&'static str> {
    let name = listed_form(ecosystem, name);
    let is_near = |known: &&str| {
        let common = known.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
        match (known.as_bytes().get(common..), name.as_bytes().get(common..)) {
            (Some([a, b, rest @ ..]), Some([c, d, other @ ..])) if (a, b) == (d, c) && rest == other => true,
            (Some(a), Some(b)) => a.get(1..) == b.get(1..) || a.get(1..) == Some(b) || b.get(1..) == Some(a),
            _ => false,
        }
    };
    list(ecosystem).lines().filter(|known| known.len() >= MIN_NEAR_MISS && *known != name).find(is_near)
}

fn listed_form(ecosystem: &str, name: &str) -> String {
    let name = name.to_ascii_lowercase();
    match ecosystem {
        // Only its owner can publish under a scope.
        "npm" if name.starts_with('@') => name.split('/').next().unwrap_or_default().into(),
        "npm" => name,
        "actions" => name.split('/').next().unwrap_or_default().into(),
        "go" => {
            let path = name.strip_prefix("github.com/").unwrap_or_default();
            path.split('/').take(2).collect::<Vec<_>>().join("-").replace(['.', '_'], "-")
        }
        _ => name.replace(['.', '_'], "-"),
    }
}

fn has_line(mut lines: &str, wanted: &str) -> bool {
    while !lines.is_empty() {
        let start = lines.get(..lines.len() / 2).and_then(|half| half.rfind('\n')).map_or(0, |at| at + 1);
        let (before, rest) = lines.split_at(start);
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        if line == wanted {
            return true;
        }
        lines = if wanted < line { before } else { after };
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_name_is_found() {
        for list in ["npm", "pypi", "crates.io", "rubygems", "go"].map(list) {
            assert!(list.lines().count() > 1000 && list.lines().all(|name| has_line(list, name)));
            assert!(!has_line(list, "") && !has_line(list, "m-no-such-package"));
        }
    }

    #[test]
    fn a_name_is_compared_as_its_registry_does() {
        assert!(contains("pypi", "Python_Dateutil") && contains("crates.io", "serde_json"));
        assert!(contains("npm", "@types/anything") && !contains("npm", "react/anything"));
        assert!(contains("go", "github.com/spf13/cobra/doc") && !contains("go", "example.org/spf13/cobra"));
    }

    #[test]
    fn a_near_miss_names_the_package_that_it_imitates() {
        for name in ["reqeusts", "requestss", "reqests", "requesta"] {
            assert_eq!(near_miss("pypi", name), Some("requests"), "{name}");
        }
        assert_eq!(near_miss("pypi", "nothing-like-it"), None);
    }
}
