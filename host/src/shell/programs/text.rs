//! Programs that print text, or read files and print what they make of them.

use crate::shell::limits;
use crate::shell::state::files::Write;
use crate::shell::state::place::Last;
use crate::shell::table::Role::{self, Edit, Read, Search, Text};
use crate::shell::table::{Program, Run, gnu, program};
use crate::shell::value::{FILTERED, NUMBER, UNKNOWN, Value, among, base_name, folder_name, is_known, unescape};

pub const PROGRAMS: &[Program] = &[
    program("echo print").custom(echo),
    program("printf").valued("-v").options_first().custom(printf),
    program("cat").custom(cat),
    gnu("tee").custom(tee),
    gnu("head tail").valued("-n --lines -c --bytes -s --sleep-interval --pid").operands(&[Read]).custom(filter),
    gnu("sort gsort")
        .valued("-k --key -t --field-separator -S --buffer-size -T --temporary-directory --parallel")
        .unknown_with("--compress-program")
        .options(&[("-o --output", Role::Write)])
        .operands(&[Read])
        .custom(filter),
    gnu("uniq")
        .valued("-f --skip-fields -s --skip-chars -w --check-chars")
        .operands(&[Read, Role::Write])
        .custom(filter),
    gnu("shuf")
        .valued("-n --head-count -i --input-range")
        .options(&[("-o --output", Role::Write)])
        .operands(&[Read])
        .operands_if(&[("-e --echo", &[Text])])
        .custom(filter),
    program("tac").valued("-s --separator").operands(&[Read]).custom(filter),
    program("tr").custom(translate),
    gnu("cut").valued("-b --bytes -c --characters -d --delimiter -f --fields --output-delimiter").operands(&[Read]),
    program("nl").valued("-b -d -f -h -i -l -n -s -v -w").operands(&[Read]),
    program("paste").valued("-d --delimiters").operands(&[Read]),
    program("join").valued("-a -e -j -o -t -v -1 -2").operands(&[Read]),
    program("column").valued("-c -s -o -N").operands(&[Read]),
    program("fold fmt pr expand unexpand").valued("-w --width -t --tabs -l").operands(&[Read]),
    program("od hexdump hd").valued("-A -j -N -t -n -s -e").operands(&[Read]),
    program("xxd").valued("-c -g -l -s -o -n -cols -len").operands(&[Read, Role::Write]),
    program("strings").valued("-n -t -e").operands(&[Read]),
    program("less more most bat batcat glow view")
        .valued("-l --language -r --line-range --style --theme")
        .operands(&[Read]),
    program("wc rev comm cmp tsort look zcat bzcat xzcat zstdcat zless gzcat lolcat pv").operands(&[Read]),
    program("md5sum md5 sha1sum sha224sum sha256sum sha384sum sha512sum b2sum b3sum cksum sum shasum xxhsum")
        .valued("-a --algorithm")
        .operands(&[Read]),
    gnu("base64 base32 basenc").valued("-w --wrap -b").options(&[("-o --output", Role::Write)]).custom(encode),
    program("uuencode").operands(&[Read, Text]),
    gnu("diff diff3 sdiff colordiff delta difft")
        .exact_options("--color --context --unified")
        .valued("-U -C -x --exclude -X --exclude-from -I --ignore-matching-lines -L --label -W --width")
        .operands(&[Read]),
    program("iconv").valued("-f --from-code -t --to-code").options(&[("-o --output", Role::Write)]).operands(&[Read]),
    program("jq gojq jaq")
        .valued("--indent -L")
        .paired("--arg --argjson --slurpfile --rawfile")
        .options(&[("--slurpfile --rawfile -f --from-file", Read)])
        .operands(&[Text, Read])
        .operands_if(&[("--args --jsonargs", &[Text]), ("-f --from-file", &[Read])])
        .custom(reads_environment),
    program("yq tomlq xq").valued("-o --output-format -p --input-format -I --indent").paired("--arg").custom(yq),
    program("xmllint").valued("--xpath --schema --encode").options(&[("-o --output", Role::Write)]).operands(&[Read]),
    program("pdftotext").valued("-f -l -enc").operands(&[Read, Role::Write]),
    program("pandoc")
        .valued("-f --from -t --to -V -M --template")
        .options(&[("-o --output", Role::Write)])
        .operands(&[Read]),
    program("cloc tokei scc").operands(&[Search]).implied("."),
    program("envsubst").custom(|run| run.read_environment("*")),
    program("sponge").custom(tee),
    program("dos2unix unix2dos")
        .operands(&[Edit])
        .operands_if(&[("-n --newfile", &[Read, Role::Write]), ("-i --info", &[Read])]),
    program("basename").valued("-s --suffix").custom(base),
    program("dirname").custom(|run| print_each(run, |_, path| folder_of(path))),
    program("realpath readlink grealpath greadlink").valued("--relative-to --relative-base").custom(real_path),
    program("seq").valued("-f -s").custom(sequence),
    program(
        "yes expr bc dc cal factor numfmt tput clear reset stty figlet cowsay uuidgen pbcopy pbpaste \
             xclip wl-copy",
    ),
];

fn echo(run: &mut Run) {
    let is_option = |word: &&Value| {
        word.text
            .strip_prefix('-')
            .is_some_and(|letters| !letters.is_empty() && letters.chars().all(|c| "neE".contains(c)))
    };
    let (options, words) = run.words.split_at(run.words.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.text.contains(letter));
    let mut output = Value::join(words, " ");
    if has('e') {
        output.text = unescape(&output.text);
    }
    output.text.extend((!has('n')).then_some('\n'));
    run.output = Some(output);
}

fn printf(run: &mut Run) {
    let Some((format, mut arguments)) = run.args.operands.split_first() else {
        return;
    };
    let mut output = format.with("");
    let format = unescape(&format.text);
    while run.shell.recorder.spend(format.len()) {
        let (mut rest, before) = (format.as_str(), arguments.len());
        while let Some((text, directive)) = rest.split_once('%') {
            output.text.push_str(text);
            let (width, after) = directive
                .split_at(directive.find(|c: char| !"0123456789.-+ #*".contains(c)).unwrap_or(directive.len()));
            let mut letters = after.chars();
            let letter = letters.next();
            rest = letters.as_str();
            if letter == Some('%') {
                output.text.push('%');
                continue;
            }
            let argument = arguments.split_off_first().cloned().unwrap_or_default();
            output.push(&match letter.filter(|_| width.is_empty()) {
                Some('s' | 'd' | 'i' | 'q') => argument,
                Some('b') => argument.with(unescape(&argument.text)),
                _ => argument.with(if matches!(letter, Some('d' | 'f')) { NUMBER } else { UNKNOWN }),
            });
        }
        output.text.push_str(rest);
        if arguments.is_empty() || arguments.len() == before {
            break;
        }
    }
    if let Some(name) = run.args.value("-v").filter(|name| crate::shell::value::is_name(&name.text)) {
        run.shell.scope.set(&name.text, std::mem::take(&mut output));
    }
    run.output = Some(output);
}

fn cat(run: &mut Run) {
    let contents: Vec<_> = run.args.rest_or(0, "-").iter().map(|path| run.read(path, false)).collect();
    run.output = run.args.options.is_empty().then(|| Value::join(&contents, ""));
}

fn tee(run: &mut Run) {
    let content = run.shell.read(&Value::new("-"), false);
    let how = if run.has("-a --append") { Write::Append } else { Write::Replace };
    run.args.rest(0).iter().for_each(|path| run.shell.write(path, &content, how));
    run.output = Some(content);
}

/// Prints some of the lines of its standard input, so a list of paths stays one.
pub fn filter(run: &mut Run) {
    if run.args.operands.is_empty() && !run.has("-c --bytes --count") {
        pass_some_lines(run);
    }
}

pub fn pass_some_lines(run: &mut Run) {
    let input = run.stdin();
    if !input.text.is_empty() && !input.text.contains("\0${#file") {
        run.print(if is_known(&input.text) { input.text + FILTERED } else { input.text });
    }
}

/// Only a change of separators keeps the text.
fn translate(run: &mut Run) {
    let separates = |position| among(&unescape(run.args.word(position)).replace(' ', "\n"), "\n \r");
    if run.args.options.is_empty() && separates(0) && separates(1) {
        pass_some_lines(run);
    }
}

fn encode(run: &mut Run) {
    use base64::Engine;
    let named = run.args.operands.first().map_or("-", |path| &path.text);
    let content = run.read(&run.args.operands.first().cloned().unwrap_or_else(|| Value::new(named)), false);
    if run.name == "base64" && run.has("-d -D --decode") {
        let digits: String = content.text.split_whitespace().collect();
        let decoded = base64::engine::general_purpose::STANDARD
            .decode(digits)
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok());
        run.output = decoded.filter(|text| is_known(text)).map(|text| content.with(text));
    }
}

fn reads_environment(run: &mut Run) {
    let filter = run.args.word(0);
    if filter == "env" || filter == "$ENV" {
        run.read_environment("*");
    }
}

fn yq(run: &mut Run) {
    let operands = run.args.rest(usize::from(among(run.args.word(0), "e eval ea eval-all w write d delete")));
    for path in operands.iter().skip(usize::from(operands.len() > 1)) {
        if run.has("-i --inplace --in-place") {
            run.edit(path, "");
        } else if operands.len() > 1 || !path.text.starts_with('.') {
            run.read(path, false);
        }
    }
}

fn print_each(run: &mut Run, change: impl Fn(&mut Run, &str) -> String) {
    let lines: String = run.args.rest(0).iter().map(|path| change(run, &path.text) + "\n").collect();
    run.print(lines);
}

fn base(run: &mut Run) {
    let suffix = if run.has("-a -s --multiple --suffix") {
        run.args.value("-s --suffix")
    } else {
        run.args.operands.drain(run.args.operands.len().min(1)..).next()
    };
    print_each(run, |_, path| match base_name(path) {
        name if !is_known(name) => UNKNOWN.into(),
        name => suffix.as_ref().and_then(|suffix| name.strip_suffix(&suffix.text)).unwrap_or(name).into(),
    });
}

fn folder_of(path: &str) -> String {
    if is_known(path) || path.contains('/') { folder_name(path) } else { UNKNOWN }.into()
}

fn real_path(run: &mut Run) {
    if run.has("--relative-to --relative-base")
        || (run.name.ends_with("readlink") && !run.has("-f -e -m --canonicalize"))
    {
        return;
    }
    print_each(run, |run, path| {
        let place = run.shell.place(path, Last::Followed);
        place.as_ref().and_then(|place| place.exact()).map_or_else(|| run.shell.absolute(path), str::to_owned)
    });
}

fn sequence(run: &mut Run) {
    let bounds: Option<Vec<usize>> = run.words.iter().map(|word| word.text.parse().ok()).collect();
    let (first, last) = match bounds.as_deref() {
        Some([last]) => (1, *last),
        Some([first, last]) => (*first, *last),
        _ => (0, usize::MAX),
    };
    let is_counted = last < usize::MAX;
    let mut lines: String =
        (first..=last).take(if is_counted { limits::TURNS } else { 0 }).map(|number| format!("{number}\n")).collect();
    if last.saturating_sub(first) >= limits::TURNS {
        lines.extend([NUMBER, "\n"]);
    }
    run.print(lines);
}
