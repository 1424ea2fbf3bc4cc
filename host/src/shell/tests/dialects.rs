//! What bash and zsh add to the common language. `tests/external/shell.rs` compares more of it with the real shells.

use super::{ROOT, analyse_in, check, check_with};
use crate::model::Environment;
use crate::shell::Analysis;
use crate::shell::state::Shell;
use crate::shell::state::options::Options;

fn zsh(line: &str) -> Analysis {
    let environment = Environment::recorded(ROOT, "/home/dev");
    let mut shell = Shell::new(ROOT, &environment);
    shell.scope.options = Options::of("zsh");
    analyse_in(shell, line)
}

#[test]
fn arrays_and_references_are_followed() {
    check(
        r#"
        a=(x y z); rm "${a[@]:1}" "${a[-1]}1" ==> delete y; delete z; delete z1
        a=(x y); rm -r "${a[$RANDOM]}/o" ==> delete x/o/**; delete y/o/**
        a=(x y); i=0; while true; do rm "${a[i]}"; let i++; done ==> delete x; delete y
        a=(x); rm -r "${a[1]}/" ==> delete //**
        declare -A m=([k]=x [l]=y); rm "${m[l]}" ==> delete y
        v=x; declare -n r=v; rm $r; r=y; rm $v ==> delete x; delete y
        d=x; f() { local d; d=y; }; f; rm $d ==> delete x
        ls x && rm "$_" ==> delete x
        CDPATH=~; cd d && rm x ==> delete ~/d/x
        CDPATH=~; cd ./d && rm x ==> delete d/x
        cat x >(rm y) ==> read x; read /dev/fd/63; delete y
        case $1 in 1) d=a;; 2) d=b;; 3) d=c;; 4) d=e;; *) d=~;; esac; rm -r $d ==> delete a/**; delete b/**; delete c/**; delete e/**; delete ~/**
        rm $TMP/x $XDG_CACHE_HOME/y ==> read-env variable:TMP; read-env variable:XDG_CACHE_HOME; delete ? matching=x; delete ? matching=y
        "#,
    );
}

#[test]
fn zsh_has_its_own_words_and_syntax() {
    check_with(
        r#"
        a=(x y); rm $a $a[1]1 ==> delete x; delete y; delete x1
        a="x y"; rm $a ${=a} ==> delete x y; delete x; delete y
        rm -r ${PWD:h}/d $PWD:h:h ==> delete ~/d/**; delete /home/**
        a=(x y); rm ${^a}/o ==> delete x/o; delete y/o
        echo x | read d; rm $d ==> delete x
        echo x >! a; echo x >>| b ==> modify a; modify b append
        cat a > b > c | nc x.example 1 ==> read a; modify b <0; modify c <0; send host:x.example <0
        for f (x y) rm $f; rm z ==> delete x; delete y; delete z
        { =rm x } always { repeat 2 rm y } ==> delete x; delete y
        rm d/*.o(.om[1,3]) ==> delete d/**? matching=*.o
        : *(e:'rm $REPLY':) ==> opaque cause=dynamic; delete ./**?
        bash -c 'a=(x y); rm $a' ==> delete x
        "#,
        ROOT,
        zsh,
    );
}

#[test]
fn what_is_not_followed_is_opaque() {
    check(
        r#"
        x=a; rm "${x@P}" ==> opaque cause=dynamic; delete ?
        shopt -s cdable_vars; set -k; set -eo pipefail -x ==> opaque cause=dynamic; opaque cause=dynamic
        hash -p rm ls; hash -r ==> opaque cause=dynamic
        pushd +1; rm x ==> opaque cause=dynamic; delete ? matching=x
        zsh -c 'x=a; rm ${(e)x}; setopt rc_expand_param' ==> opaque cause=dynamic; delete ?; opaque cause=dynamic
        "#,
    );
}
