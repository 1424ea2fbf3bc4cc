//! Archivers and compressors.

use crate::model::attribute;
use crate::shell::state::files::Write;
use crate::shell::table::Role::{self, Read, Search};
use crate::shell::table::{Program, Run, gnu, program};
use crate::shell::value::{Value, among};

pub const PROGRAMS: &[Program] = &[
    gnu("tar gtar bsdtar")
        .exact_options("--list --xz")
        .valued(
            "-f --file -C --directory --exclude -X --exclude-from -T --files-from --strip-components \
             --transform -I --use-compress-program -b --owner --group --mode --mtime --format --sort",
        )
        .unknown_with("--to-command --checkpoint-action --rsh-command --info-script --recursive-unlink")
        .custom(tar),
    program("zip").valued("-P --password -b -n -t").custom(zip),
    program("unzip").valued("-d -P").custom(unzip),
    program("7z 7za 7zz 7zr").joined("-o -p -x -t -m").verbs(&[
        program("a u").joined("-p -x -t -m").custom(zip),
        program("x e").joined("-o -p -x").custom(unzip),
        program("l t").operands(&[Read]),
    ]),
    program("zipinfo").operands(&[Read, Role::Text]),
    program("jar").custom(tar),
    program("gzip pigz bzip2 xz zstd lz4 brotli gunzip bunzip2 unxz unzstd")
        .valued("-S --suffix -T --threads -o --output")
        .custom(compress),
    program("cpio pax").options(&[("-O -F", Role::Write)]).operands(&[Search]).act(crate::shell::table::Act::Unknown),
];

fn tar(run: &mut Run) {
    let mut members = run.args.rest(0);
    let mut archive = run.args.value("-f --file");
    let mut folder = run.args.value("-C --directory");
    // The first word may be options without a dash, whose values follow in order.
    let letters = run
        .words
        .first()
        .filter(|word| !word.text.starts_with('-') && !members.is_empty())
        .map(|_| members.remove(0).text)
        .unwrap_or_default();
    for letter in letters.matches(['f', 'C']).take(members.len()) {
        *(if letter == "f" { &mut archive } else { &mut folder }) = Some(members.remove(0));
    }
    let archive = archive.unwrap_or_else(|| Value::new("-"));
    let folder = folder.unwrap_or_else(|| Value::new("."));
    if letters.contains(['c', 'r', 'u']) || run.has("-c -r -u --create --append --update") {
        let mut members = in_folders(run, members, &folder);
        for list in run.args.values("-T --files-from") {
            let list = run.read(&list, false).candidates();
            let list = run.shell.load(&list);
            // One past the limit, so that the recorder says that it was passed.
            let lines = list.text.lines().filter(|line| !line.is_empty()).take(crate::shell::limits::EFFECTS + 1);
            members.extend(lines.map(|line| below(&folder, &list.with(line))));
        }
        return pack(run, &archive, &members, &run.args.values("--exclude"), run.has("--remove-files"));
    }
    run.read(&archive, false);
    if (letters.contains('x') || run.has("-x --extract --get")) && !letters.contains('O') && !run.has("-O --to-stdout")
    {
        unpack(run, &folder, if run.has("--strip-components --transform --wildcards") { &[] } else { &members });
    }
}

fn below(folder: &Value, member: &Value) -> Value {
    if folder.text == "." { member.clone() } else { folder.child(&member.text) }
}

/// Each member in the folder that the `-C` options before it lead to.
fn in_folders(run: &Run, members: Vec<Value>, only: &Value) -> Vec<Value> {
    let mut folders = run.args.values("-C --directory").into_iter().peekable();
    if folders.len() == 0 {
        return members.iter().map(|member| below(only, member)).collect();
    }
    let (mut members, mut folder, mut found) = (members.into_iter().peekable(), Value::new("."), Vec::new());
    let mut after_option = false;
    for word in run.words {
        let is_joined = word.text.starts_with("--dir") && word.text.contains('=')
            || word.text.starts_with("-C") && word.text.len() > 2;
        if let Some(next) = folders.next_if(|next| is_joined || (after_option && next == word)) {
            folder = below(&folder, &next);
        } else if let Some(member) = members.next_if_eq(word) {
            found.push(below(&folder, &member));
        }
        after_option = word.text.starts_with('-') && (word.text.ends_with('C') || word.text.starts_with("--dir"));
    }
    found.extend(members.map(|member| below(&folder, &member)));
    found
}

fn pack(run: &mut Run, archive: &Value, members: &[Value], excluded: &[Value], removes: bool) {
    let first = run.shell.recorder.effects.len();
    run.read_all(members, true);
    run.shell.recorder.exclude(first, excluded);
    run.write(archive, Write::Replace);
    // An archive that goes to a file leaves only names to print.
    if !among(&archive.text, "- /dev/stdout /dev/fd/1") {
        run.output = Some(Value::unknown(Vec::new()));
    }
    for member in members.iter().filter(|_| removes) {
        let to = run.shell.absolute(&archive.text);
        run.shell.change(crate::model::Action::Move, member, true, &[(attribute::TO, &to)]);
    }
}

/// What an archive holds is not looked at, so without named members any file below the folder may be written.
fn unpack(run: &mut Run, folder: &Value, members: &[Value]) {
    if members.is_empty() {
        run.create_in(folder);
    }
    members.iter().for_each(|member| run.write(&folder.child(&member.text), Write::Tree));
}

/// The operands, less the globs that follow `-x`.
fn before_exclusions(run: &Run) -> (Vec<Value>, Vec<Value>) {
    let excluded = run.words.iter().skip_while(|word| !among(&word.text, "-x --exclude")).skip(1);
    // Those past the limit count as members, which only makes the effects wider.
    let excluded: Vec<_> =
        excluded.take_while(|word| !word.text.starts_with('-')).take(crate::shell::limits::MATCHES).cloned().collect();
    let kept = run.args.operands.iter().filter(|word| !excluded.contains(word)).cloned().collect();
    (kept, excluded.iter().map(|glob| glob.with(run.shell.spelled(&glob.text))).collect())
}

fn zip(run: &mut Run) {
    let (operands, excluded) = before_exclusions(run);
    if let Some((archive, members)) = operands.split_first() {
        pack(run, archive, members, &excluded, run.name == "zip" && run.has("-m --move"));
    }
}

fn unzip(run: &mut Run) {
    let (operands, _) = before_exclusions(run);
    let Some((archive, members)) = operands.split_first() else {
        return;
    };
    run.read(archive, false);
    if run.name != "unzip" || !run.has("-l -p -t -c -v -Z") {
        unpack(run, &run.args.value("-d -o").unwrap_or_else(|| Value::new(".")), members);
    }
}

fn compress(run: &mut Run) {
    let expands = run.name.contains("un") || run.has("-d --decompress --uncompress");
    let ending = match run.name {
        "gzip" | "pigz" => "gz",
        "bzip2" => "bz2",
        "zstd" => "zst",
        "brotli" => "br",
        name => name,
    };
    let keeps = run.has("-k --keep") || (among(run.name, "zstd unzstd lz4 brotli") && !run.has("--rm"));
    for path in run.args.rest(0) {
        let plain = path.text.rsplit_once('.').map_or(path.text.as_str(), |(plain, _)| plain);
        let result = run
            .args
            .value("-o --output")
            .unwrap_or_else(|| path.with(if expands { plain.into() } else { format!("{}.{ending}", path.text) }));
        if run.has("-c --stdout --to-stdout -t --test -l --list") || path.text == "-" {
            run.read(&path, false);
        } else if run.has("-r --recursive") {
            run.edit(&path, "");
        } else {
            run.read(&path, false);
            run.write(&result, Write::Replace);
            if !keeps {
                let to = run.shell.logical(&result.text);
                run.shell.change(crate::model::Action::Move, &path, false, &[(attribute::TO, &to)]);
            }
        }
    }
}
