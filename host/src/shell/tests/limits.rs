//! Hostile input ends as `opaque`, in bounded work and on a small stack.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::{ROOT, brief, recorded};
use crate::model::{Action, attribute};
use crate::shell::{Analysis, limits};

fn has_cause(analysis: &Analysis, cause: &str) -> bool {
    analysis.effects.iter().any(|effect| effect.attribute(attribute::CAUSE) == Some(cause))
}

fn nest(open: &str, close: &str, levels: usize) -> String {
    format!("{}rm a{}", open.repeat(levels), close.repeat(levels))
}

/// Tests run on threads with a stack of 2 MiB, a quarter of the hook's, and in a build with larger frames.
#[test]
fn past_a_limit_the_line_is_opaque() {
    let doubling: String = (0..40).map(|_| "a=$a$a; ").collect();
    let fanning: String = (1..30).map(|level| format!("f{level}() {{ f{0}; f{0}; }}; ", level - 1)).collect();
    for line in [
        nest("{ ", "; }", 5000),
        nest("( ", " )", 5000),
        nest("echo $(", ")", 500),
        nest("echo \"${a:-", "}\"", 500),
        nest("if a; then ", "; fi", 500),
        nest("case a in b) ", " esac", 30),
        nest("sudo ", "", 500),
        nest("eval ", "", 500),
        format!("python -c '{}'", nest("(", ")", 5000)),
        format!("node -e '{}'", "a;".repeat(2 * limits::TOKENS)),
        format!("echo {}; rm a", "{a,b}".repeat(40)),
        format!("cat <<E\n{}E\nrm a", "0123456789abcde\n".repeat(limits::LINE_BYTES / 16)),
        format!("{}rm a", ":;".repeat(limits::COMMANDS)),
        format!("echo {}; rm a", "a ".repeat(limits::TOKENS)),
        format!("curl {}", "a ".repeat(limits::EFFECTS + 1)),
        format!("a=x; {doubling} rm a"),
        format!("f0() {{ :; }}; {fanning} f29; rm a"),
        format!("echo {}; rm a", "{1..30}{1..30} ".repeat(20_000)),
        format!("IFS={0}; a={0}; rm $a", "x".repeat(100_000)),
        ":() { :|: & }; :".into(),
        "echo 'sh s' > s; sh s".into(),
    ] {
        let analysis = recorded(&line);
        assert!(has_cause(&analysis, "limit"), "{}", &line[..20.min(line.len())]);
        assert!(analysis.commands.iter().all(|command| !command.decisive));
    }
}

#[test]
fn within_the_limits_the_line_is_read() {
    for line in [
        nest("{ ", "; }", limits::DEPTH - 2),
        nest("echo $(", ")", limits::DEPTH / 2),
        nest("sudo ", "", limits::DEPTH),
        nest("case a in b) ", " esac", 1).replace(" esac", ";; esac"),
        format!("cat > b <<E\n{}E\nrm a", "0123456789abcde\n".repeat(limits::LINE_BYTES / 17)),
        format!("{}rm a", ":;".repeat(1000)),
        "for i in {1..1000000}; do rm a; done".into(),
    ] {
        let analysis = recorded(&line);
        assert!(!has_cause(&analysis, "limit"), "{}", &line[..20.min(line.len())]);
        assert_eq!(analysis.effects.last().unwrap().action, Action::Delete);
    }
}

#[test]
fn like_paths_are_grouped_and_an_unusual_one_is_not() {
    let many: String = (0..2 * limits::EFFECTS).map(|number| format!("out/n{number}.o ")).collect();
    for line in [format!("rm {many} out/keep.o"), format!("for f in {many} out/keep.o; do rm $f; done")] {
        let analysis = recorded(&line);
        let last: Vec<_> = analysis.effects.iter().rev().take(2).map(|effect| brief(effect, ROOT)).collect();
        assert_eq!(last, ["delete out/keep.o", "delete out/**? matching=n[0-9]*.o"]);
    }
}

#[test]
fn lines_of_a_script_are_not_lost_in_a_group() {
    let word = |number: usize| number.to_string().bytes().map(|digit| char::from(digit + 49)).collect::<String>();
    let lines: String = (0..2000).map(|number| format!("echo {}\n", word(number))).collect();
    assert!(has_cause(&recorded(&format!("while read c; do eval \"$c\"; done <<E\n{lines}E")), "limit"));
    assert!(!has_cause(&recorded(&format!("while read c; do echo \"$c\"; done <<E\n{lines}E")), "limit"));
}

#[test]
fn what_does_not_parse_is_opaque() {
    for line in ["<<$( )){[[${", "echo 'a", "echo $(a", "if a; then", "a; ;; b", "a && && b", "echo ${a", "a )", "`"] {
        assert!(has_cause(&recorded(line), "syntax"), "{line}");
    }
}

const PIECES: &str = r#"; && || | & ( ) { } $( ` ' " \ << <<- <<< < > >> 2>&1 <( >( (( )) [[ ]] ${ $a ${a%b} $@ * ? [ ] ~ , .. = a=b a+=( #
    repeat always >! &! =( ${( $a[ :h ^ <-> declare -n -A if then else fi for in do done while case ;; esac function f() ! E é - -- -c -e -i -rf --a=b / . a b/c x:y http://h/
    rm cp mv cd sh eval echo cat find -exec {} xargs sed awk git push tar curl ssh python node printf read psql env"#;

fn jumbled_lines() -> impl Strategy<Value = String> {
    let piece = (
        prop::sample::select(PIECES.split_whitespace().collect::<Vec<_>>()),
        prop::sample::select(vec!["", " ", " ", " ", "\n"]),
    );
    prop::collection::vec(piece, 0..24)
        .prop_map(|pieces| pieces.into_iter().flat_map(|(piece, gap)| [piece, gap]).collect())
}

fn seeded() -> TestRunner {
    let config = Config { cases: 1500, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

#[test]
fn any_text_gives_a_well_formed_record() {
    let check = |line: String| {
        prop_assert_eq!(recorded(&line).flaw(), None);
        prop_assert_eq!(recorded(&format!("zsh -c {}", shlex::try_quote(&line).unwrap())).flaw(), None);
        Ok(())
    };
    seeded().run(&jumbled_lines(), check).unwrap();
}

#[test]
fn quoted_text_has_no_effect_and_hides_nothing() {
    let check = |text: String| {
        let line = format!("echo {} <<'END'\n{text}\nEND\nrm z", shlex::try_quote(&text).unwrap());
        let effects = recorded(&line).effects;
        prop_assert!(matches!(effects.as_slice(), [only] if only.target.written == "z"), "{effects:?}");
        Ok(())
    };
    seeded().run(&jumbled_lines(), check).unwrap();
}
