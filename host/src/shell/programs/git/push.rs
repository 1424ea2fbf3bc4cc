//! `git push`: where it sends, and which refs it changes there. The config can decide both.

use super::reading::SOME_BRANCH;
use super::refs::on_ref;
use super::remotes::on_remote;
use super::settings;
use super::work_tree::WorkTree;
use crate::git::Config;
use crate::model::{Action, TargetKind, attribute};
use crate::shell::table::Run;
use crate::shell::value::{Value, merge};

/// `+SOURCE:DESTINATION`
struct Refspec {
    is_forced: bool,
    source: String,
    destination: Option<String>,
}

impl Refspec {
    fn parse(text: &str) -> Self {
        let (is_forced, text) = text.strip_prefix('+').map_or((false, text), |rest| (true, rest));
        let (source, destination) = match text.rsplit_once(':') {
            // The branches that both sides have.
            Some(("", "")) => ("refs/heads/*", None),
            Some((source, destination)) => (source, Some(destination.into())),
            None => (text, None),
        };
        Self { is_forced, source: source.into(), destination }
    }

    /// Where it sends the ref with this full name, if it is for that ref.
    fn map(&self, name: &str) -> Option<String> {
        let destination = self.destination.as_ref()?;
        match self.source.split_once('*') {
            Some((start, end)) => Some(destination.replacen('*', name.strip_prefix(start)?.strip_suffix(end)?, 1)),
            None => (full_name(&self.source) == name).then(|| destination.clone()),
        }
    }
}

/// The full name of a ref on the far side of a refspec. Unless it says otherwise, it is a branch.
pub fn full_name(name: &str) -> String {
    match name.split_once('/') {
        Some(("refs", _)) => name.into(),
        Some(("heads" | "tags" | "remotes", _)) => format!("refs/{name}"),
        _ => format!("refs/heads/{name}"),
    }
}

struct Push {
    work_tree: WorkTree,
    config: Config,
    branch: Option<String>,
    remote: Value,
}

pub fn push(run: &mut Run) {
    let work_tree = WorkTree::of(run);
    let (config, branch) = (settings::in_force(run, &work_tree), work_tree.current_branch(run));
    let of_branch = |name| config.value(&format!("branch.{}.{name}", branch.as_ref()?));
    let usual = of_branch("pushRemote").or(config.value("remote.pushDefault")).or(of_branch("remote"));
    let remote = run.args.operands.first().cloned().or(run.args.value("--repo"));
    let remote = remote.unwrap_or_else(|| Value::new(usual.unwrap_or("origin")));
    let push = Push { work_tree, config, branch, remote };
    push.send(run);
    for refspec in push.refspecs(run) {
        push.change_refs(run, &refspec);
    }
}

impl Push {
    fn remote_key(&self, name: &str) -> String {
        format!("remote.{}.{name}", self.remote.text)
    }

    fn send(&self, run: &mut Run) {
        let effect = on_remote(run, Action::Send, &self.remote).with(attribute::VIA, "push");
        let stored = self.work_tree.state(run).stored.clone();
        merge(&mut run.input, &stored);
        let urls = if effect.target.kind == TargetKind::Remote { self.urls() } else { Vec::new() };
        let Some((last, others)) = urls.split_last() else { return run.send(effect, "") };
        for url in others {
            run.shell.recorder.add(effect.clone().with(attribute::URL, url), &run.input);
        }
        run.send(effect.with(attribute::URL, last), "");
    }

    /// All that the remote pushes to, without users and passwords.
    fn urls(&self) -> Vec<String> {
        let rewrite = |url: &str, setting| {
            let rules = self.config.by_subsection("url", setting).filter(|(_, start)| url.starts_with(start));
            rules.max_by_key(|(_, start)| start.len()).map(|(base, start)| url.replacen(start, base, 1))
        };
        let for_fetching = |url: &str| rewrite(url, "insteadof").unwrap_or_else(|| url.into());
        let mut urls: Vec<_> = self.config.values(&self.remote_key("pushurl")).map(for_fetching).collect();
        if urls.is_empty() {
            let for_pushing = |url| rewrite(url, "pushinsteadof").unwrap_or_else(|| for_fetching(url));
            urls.extend(self.config.values(&self.remote_key("url")).map(for_pushing));
        }
        urls.iter().map(|url| crate::git::without_user(url)).collect()
    }

    fn mirrors(&self, run: &Run) -> bool {
        run.has("--mirror") || self.config.flag(&self.remote_key("mirror")) == Some(true)
    }

    fn configured(&self) -> Vec<Refspec> {
        self.config.values(&self.remote_key("push")).map(Refspec::parse).collect()
    }

    fn refspecs(&self, run: &mut Run) -> Vec<Refspec> {
        let (mut words, mut refspecs) = (run.args.rest(1).into_iter(), Vec::new());
        while let Some(word) = words.next() {
            let tag = (word.text == "tag").then(|| words.next()).flatten();
            let refspec = Refspec::parse(&tag.map_or(word.text, |tag| format!("refs/tags/{}", tag.text)));
            refspecs.push(self.completed(run, refspec));
        }
        if run.has("--all --branches") || self.mirrors(run) {
            refspecs.push(Refspec::parse("refs/heads/*"));
        }
        if run.has("--tags") {
            refspecs.push(Refspec::parse("refs/tags/*"));
        }
        if refspecs.is_empty() {
            refspecs = self.configured();
        }
        if refspecs.is_empty() && self.config.value("push.default") != Some("nothing") {
            refspecs.push(match self.config.value("push.default") {
                Some("matching") => Refspec::parse(":"),
                _ => Refspec {
                    destination: self.branch.as_ref().and_then(|name| self.upstream(name)),
                    ..Refspec::parse("HEAD")
                },
            });
        }
        refspecs
    }

    /// A branch that is named alone goes where the config would send it.
    fn completed(&self, run: &Run, given: Refspec) -> Refspec {
        if given.destination.is_some() || run.has("-d --delete") || given.source == "HEAD" {
            return given;
        }
        let name = full_name(&given.source);
        match self.configured().iter().find_map(|refspec| Some((refspec.map(&name)?, refspec.is_forced))) {
            Some((destination, is_forced)) => {
                Refspec { destination: Some(destination), is_forced: is_forced || given.is_forced, ..given }
            }
            None => {
                Refspec { destination: name.strip_prefix("refs/heads/").and_then(|name| self.upstream(name)), ..given }
            }
        }
    }

    /// The branch that this one follows, if pushes go there.
    fn upstream(&self, branch: &str) -> Option<String> {
        let goes_there = matches!(self.config.value("push.default"), Some("upstream" | "tracking"));
        self.config.value(&format!("branch.{branch}.merge")).filter(|_| goes_there).map(String::from)
    }

    fn change_refs(&self, run: &mut Run, refspec: &Refspec) {
        let written = refspec.destination.as_deref().unwrap_or(&refspec.source);
        let is_current = matches!(written, "HEAD" | "@" | SOME_BRANCH);
        let is_tag = !is_current
            && !self.work_tree.has_ref(run, &full_name(written))
            && self.work_tree.has_ref(run, &format!("refs/tags/{written}"));
        let name = match &self.branch {
            branch if is_current => full_name(branch.as_deref().unwrap_or("HEAD")),
            _ if is_tag => format!("refs/tags/{written}"),
            _ if written == "refs/*" => "*".into(),
            _ => full_name(written),
        };
        let deletes = run.has("-d --delete") || refspec.source.is_empty();
        let is_forced = run.args.is_on("-f --force") || self.mirrors(run) || refspec.is_forced;
        let is_leased = run.args.is_on("--force-with-lease");
        for name in [name.clone()].into_iter().chain(self.branches_matching(refspec)) {
            let action = if deletes { Action::Delete } else { Action::Modify };
            let mut effect = on_ref(action, &name, is_forced || is_leased).with(attribute::REMOTE, &self.remote.text);
            effect.certain &= !is_current || self.branch.is_some();
            run.add(if is_leased && !is_forced { effect.with(attribute::LEASE, "true") } else { effect });
        }
        if run.has("--prune") && name.contains('*') {
            run.add(on_ref(Action::Delete, &name, false).with(attribute::REMOTE, &self.remote.text));
        }
        let pushed = self.work_tree.commit_of(run, &refspec.source).filter(|_| !deletes);
        self.work_tree.state(run).kept_commits.extend(pushed);
    }

    /// Where a pattern such as `refs/heads/ma*` sends each branch. `*` alone already stands for all.
    fn branches_matching(&self, refspec: &Refspec) -> Vec<String> {
        let destination = refspec.destination.clone().unwrap_or_else(|| refspec.source.clone());
        let is_narrow =
            destination.contains('*') && !matches!(destination.as_str(), "refs/*" | "refs/heads/*" | "refs/tags/*");
        let pattern = Refspec { is_forced: false, source: full_name(&refspec.source), destination: Some(destination) };
        let repository = self.work_tree.repository.iter().filter(|_| is_narrow);
        let branches = repository.flat_map(|repository| repository.refs.below("refs/heads/").unwrap_or_default());
        branches.filter_map(|(name, _)| pattern.map(&name)).collect()
    }
}
