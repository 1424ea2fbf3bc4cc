//! Object storage: copying to and from buckets, and emptying them.

use super::cloud::{by_verb, location};
use crate::model::{Action, Effect, Target, TargetKind, attribute};
use crate::shell::state::files::Write;
use crate::shell::state::recorder::named;
use crate::shell::table::{Program, Run, program};
use crate::shell::value::{among, base_name, is_known};

const OPTIONS: &str = "--exclude --include --acl --content-type --cache-control --storage-class --sse --metadata \
    --expires --filter --transfers --config -x --content-encoding --content-disposition --content-language \
    --metadata-directive --sse-kms-key-id --source-region --page-size --checkers --bwlimit --log-file --log-level \
    --max-age --min-age --exclude-from --include-from --filter-from --files-from";
const SWITCHES: &str = "-r -R --recursive -n -m -a -v -P -q -c -d --progress --delete --delete-removed --size-only \
    --delete-unmatched-destination-objects --exact-timestamps --only-show-errors --follow-symlinks --checksum \
    --fast-list --update --overwrite --remove --acl-public --gzip-in-flight-all";

pub const STORAGE: &[Program] = &[
    program("cp mv sync rsync copy copyto move moveto mirror put")
        .valued(OPTIONS)
        .switches(SWITCHES)
        .dry("--dryrun --dry-run")
        .custom(|run| if is_dry(run) { run.query(run.name) } else { copy(run) }),
    program("rm rb del delete purge")
        .valued(OPTIONS)
        .dry("--dryrun --dry-run")
        .custom(|run| if is_dry(run) { run.query(run.name) } else { remove(run) }),
    program("ls lsd lsl lsf du cat stat size presign").custom(|run| run.query(run.name)),
    program("mb mkdir").custom(by_verb),
];

pub const PROGRAMS: &[Program] = &[program("gsutil s3cmd s5cmd rclone mc azcopy")
    .valued("-o -h --profile --endpoint-url")
    .dry("--dry-run")
    .verbs(STORAGE)];

/// Elsewhere `-n` only keeps what is there from being replaced.
fn is_dry(run: &Run) -> bool {
    (run.has("-n") || run.outer.has("-n"))
        && (among(run.name, "rclone s3cmd") || (run.name == "gsutil" && run.verb == "rsync"))
}

/// `s3://bucket/key`, or rclone's `remote:path`.
fn in_bucket(action: Action, place: &str) -> Option<Effect> {
    let (start, rest) = place.split_once(':').filter(|(start, _)| start.len() > 1 && !start.contains('/'))?;
    let host = rest.strip_prefix("//").map_or(Some(start), |rest| rest.split('/').next()).filter(|host| is_known(host));
    let effect = named(action, TargetKind::Url, place);
    Some(Effect { target: Target { host: host.map(str::to_ascii_lowercase), ..effect.target }, ..effect })
}

fn copy(run: &mut Run) {
    let mut sources = run.args.rest(0);
    let Some(destination) = sources.pop() else {
        return;
    };
    let recursive = run.has("-r -R --recursive") || among(&run.verb, "sync rsync copy move mirror");
    let first = run.shell.recorder.effects.len();
    for source in &sources {
        match in_bucket(Action::Fetch, &source.text) {
            Some(effect) => _ = run.add_input(effect, &source.flow),
            None if among(&run.verb, "mv move moveto") => {
                run.read(source, recursive);
                run.shell.change(Action::Move, source, recursive, &[(attribute::TO, &destination.text)]);
            }
            None => _ = run.read(source, recursive),
        }
    }
    run.shell.recorder.exclude(first, &run.args.values("--exclude"));
    let mirrors = run.has("--delete --delete-removed --delete-unmatched-destination-objects -d --remove")
        || run.args.is_on("--delete-destination")
        || (run.name == "rclone" && run.verb == "sync");
    match in_bucket(Action::Send, &destination.text) {
        Some(effect) => {
            run.send(effect, "");
            if mirrors {
                let effect = location(run).effect(Action::Delete, "bucket", &destination.text, run.shell.environment);
                run.add(effect.with(attribute::MIRROR, "true"));
            }
        }
        None if recursive && mirrors => {
            run.shell.change(Action::Delete, &destination, true, &[(attribute::MIRROR, "true")]);
            run.write(&destination, Write::Tree);
        }
        None if recursive => run.create_in(&destination),
        None if run.shell.is_folder(&destination) => {
            sources.iter().for_each(|source| run.write(&destination.child(base_name(&source.text)), Write::Replace))
        }
        None => run.write(&destination, Write::Replace),
    }
}

fn remove(run: &mut Run) {
    let wholesale = run.has("-r -R --recursive --force") || among(&run.verb, "rb purge delete");
    for place in run.args.rest(0) {
        match in_bucket(Action::Delete, &place.text) {
            Some(_) if wholesale || place.text.contains('*') => {
                let location = location(run);
                run.affect(Action::Delete, &location, "bucket", &place.text);
            }
            Some(_) => run.post(run.name),
            // MinIO's client names a server by an alias, as in `play/bucket`.
            None if run.name == "mc" && wholesale && !place.text.starts_with(['.', '/']) => {
                run.destroy("bucket", &place.text)
            }
            None => run.shell.delete(&place, wholesale),
        }
    }
}
