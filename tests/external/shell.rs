//! The analysis against real bash and zsh: a command must get the folder and the arguments that the shell gives it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use hookrein::model::{Action, Dialect, Environment};

/// Each row runs `show`, which prints its folder and its arguments.
const BASH: &str = r#"
a=(p q r s); show "${a[@]:1}" "${a[@]:1:2}" "${a[@]: -1}" "${a[-2]}" "${a[9]}" "${a[*]:2}"
a=(p q r); for i in 2 0; do show "${a[i]}" "${a[$i]}"; done
a=(p q r); for ((i=0; i<3; i++)); do show "${a[i]}/x"; done
a=(p q); i=0; while [ $i -lt 2 ]; do show "${a[$i]}"; i=$((i+1)); done
a=(p q); b=(r s); for i in "${!a[@]}"; do show "${a[i]}" "${b[i]}"; done
a=(p q); a[1]=r; a[5]=s; a+=(t); a=u; show "${a[@]}" "${a[6]}" "${!a[@]}"
a=([3]=p [1]=q); show "${a[@]}" "${a[3]}"
declare -A m=([k]=p [l]=q); m[n]=r; m[k]+=s; key=l; show "${m[k]}" "${m[$key]}" "${m[n]}" "${m[key]}"
real=p; declare -n link=real; show "$link" "${!link}"; link=q; show "$real"
f() { local -n out=$1; out=p; }; f result; show "$result"
d=p; f() { local d; d=q; declare -g e=r; }; f; show $d $e
declare -l x=ABC; declare -u y; y=abc; show $x $y
set -- p q r; show "${@:2}" "${@: -1}" "${@:1:2}" "$*"; IFS=,; show "$*"
x=; show "${x-p}" "${x:-q}" "${x+r}" "${x:+s}"; unset x; show "${x-p}" "${x+r}"
a=("p q" r); show ${a[@]+"${a[@]}"}x
x=one/two.tar.gz; show ${x/o*\//} ${x//[ot]/_} ${x/#one/p} ${x/%gz/xz} ${x^} ${x@U} ${x: -2} ${x:4:-3} ${x::3}
n=x; x=p; a=(q r); m='a[@]'; show ${!n} "${!m}"
: p q; show $_; mkdir -p d/e && cd $_ && show .
CDPATH=~/d; cd e >/dev/null; show .
CDPATH=~/none:~/d; cd ./d; show .; cd ..; cd d; show .
pushd d >/dev/null; pushd >/dev/null; show .; popd >/dev/null; show .
GLOBIGNORE='*.txt:d'; show *
shopt -s dotglob; show *n; shopt -u dotglob; show *n
shopt -s nullglob; show p *.none q
shopt -s nocaseglob; show *.TXT
shopt -s lastpipe; echo p | read x; show $x
set -a; x=p; bash -c 'show $x'
echo 'x=p' > start; BASH_ENV=start bash -c 'show $x'
read -d , x <<< p,q; show $x
show $'\xc3\xbc' $'\303\274' {08..10}
: >(show p >&3); wait $!
"#;

const ZSH: &str = r#"
a=(p "q r" s); show $a; show "$a" $a[1] ${a[2]} $a[-1] $a[2,3] "${a[@]}" "${a[0]}" "${(@)a}"
x="p q"; e=; show $x ${=x} $=x $e "$e"
x='*.txt'; show $x ${~x}
x=d/e/f.tar.gz; show $x:h ${x:t} $x:r $x:e ${x:h:h} $x:t:r ${x:u} ${x:s/e/g/} ${x:gs/./_/} "$x:h/y" ${x:a}
show ${PWD:h:t} ${${PWD}:t} ${${:-d/e}:h}
x=abcdef; show $x[2,3] ${x[-1]} ${x:1:2}
x=p,q; show ${(s:,:)x} ${(U)x}; a=(p q); show ${(j:/:)a} ${a:#p} ${(M)a:#p}
show ${(f)"$(printf 'p q\nr\n')"}
n=x; x=p; show ${(P)n}
typeset -A m; m=(k p); m[l]=q; show $m[k] ${m[l]}
a=(p); a+=q; a[1]=r; show $a; set -A b s t; show $b[2]
a=(p q); for i in 1 2; do show $a[i]; done
show *(.); show *(/); show *n(D); show *.none(N) p; show *.txt(:r)
show (a|b).* a.(txt|log) d/<1-9>
setopt globdots; show *n; setopt no_glob_dots NULL_GLOB; show *n p
setopt extendedglob; show ^*.txt; show *~d
setopt shwordsplit ksharrays; x="p q"; a=(r s); show $x ${a[0]}
emulate sh; x="p q"; show $x
echo p q | read x y; show $y; echo r s | read -A a; show $a[1]
for f (p q) show $f; show r
for f in p q; show $f && show r
for f (p q) { show $f }
for f (p q); do show $f; done
repeat 1 show p; repeat 1 { show q }; repeat 1; do show r; done
{ show p } always { show q }
f() { show $argv[2] $1 }; f p q
cd d/e; cd /e ''; show .
cdpath=(~/d); cd e >/dev/null; show .
echo p >! out; show "$(cat out)"; echo q >>| out >&!other; show r
echo p > one > two; show $(cat one two)
show $(cat =(echo p))
show p &!
x=p; if [[ $x == (p|q) ]]; then show $x; fi; case $x in (p) show q;; esac; (show r)
bash -c 'a=(p q); show ${a[1]}'
"#;

/// The rows for which the analysis and the shell disagree.
fn differences(shell: &str, rows: &str) -> String {
    let mut report = String::new();
    for line in rows.lines().filter(|line| !line.is_empty()) {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let (root, show) = (top.join("home"), top.join("show"));
        fs::create_dir_all(root.join("d/e")).unwrap();
        ["a.txt", "b.log", ".hidden", "open", "d/1"].iter().for_each(|file| fs::write(root.join(file), "").unwrap());
        fs::write(&show, "#!/bin/sh\nIFS='|'\necho \"$(pwd): $*\"\n").unwrap();
        fs::set_permissions(&show, fs::Permissions::from_mode(0o755)).unwrap();

        let root = root.to_str().unwrap();
        let environment = Environment { root: root.into(), home: root.into(), live: true, ..Environment::default() };
        let whole = format!("{shell} -c {} 3>&1", shlex::try_quote(line).unwrap());
        let analysis = hookrein::shell::analyse(&whole, Dialect::Posix, root, &environment);
        let shown = analysis.commands.iter().filter(|command| command.program() == "show");
        let predicted: String =
            shown.map(|command| format!("{}: {}\n", command.cwd, command.argv[1..].join("|"))).collect();
        let is_doubt = |effect: &&hookrein::model::Effect| {
            effect.action == Action::Opaque && effect.attribute("cause") != Some("program")
        };
        let doubt = analysis.effects.iter().find(is_doubt).and_then(|effect| effect.reason.clone());

        let path = format!("{}:{}", top.display(), std::env::var("PATH").unwrap());
        let mut real = Command::new("sh");
        real.args(["-c", &whole]).current_dir(root).env_clear().env("PATH", path).env("HOME", root);
        let output = real.stdin(Stdio::null()).output().unwrap();
        let (printed, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        if printed != predicted || printed.is_empty() || doubt.is_some() {
            report += &format!("{line}\n  {shell}: {printed:?} {errors}\n  analysis: {predicted:?} {doubt:?}\n")
                .replace(root, "~");
        }
    }
    report
}

#[test]
fn words_expand_as_in_bash() {
    let report = differences("bash", BASH);
    assert!(report.is_empty(), "\n{report}");
}

#[test]
fn words_expand_as_in_zsh() {
    let report = differences("zsh", ZSH);
    assert!(report.is_empty(), "\n{report}");
}

#[test]
fn the_comparison_notices_a_wrong_word() {
    assert!(differences("bash", "show $(echo a | tr a b)").contains("analysis"));
}
