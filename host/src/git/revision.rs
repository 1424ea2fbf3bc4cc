//! Finds the commit that a revision names, in the usual spellings of `gitrevisions(7)`.

use gix_index::hash::Prefix;
use gix_object::{CommitRefIter, Find, Kind, TagRefIter};

use super::{ObjectId, Repository};

/// Tags of tags that are followed.
const TAG_DEPTH: usize = 8;

/// Parents that are followed for one revision.
const ANCESTOR_LIMIT: usize = 10_000;

/// What a walk through the history needs of a commit.
pub(super) struct Commit {
    pub id: ObjectId,
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    /// Seconds since 1970.
    pub time: i64,
}

impl Commit {
    /// The commit that `id` is, or that it tags. None if there is none, as at the edge of a shallow clone.
    pub(super) fn read(objects: &gix_odb::Handle, mut id: ObjectId) -> Option<Self> {
        let mut buffer = Vec::new();
        for _ in 0..TAG_DEPTH {
            let object = objects.try_find(&id, &mut buffer).ok()??;
            let fields = || CommitRefIter::from_bytes(object.data, id.kind());
            match object.kind {
                Kind::Tag => id = TagRefIter::from_bytes(object.data, id.kind()).target_id().ok()?,
                Kind::Commit => {
                    let time = fields().committer().map_or(0, |committer| committer.seconds());
                    return Some(Self {
                        id,
                        tree: fields().tree_id().ok()?,
                        parents: fields().parent_ids().collect(),
                        time,
                    });
                }
                Kind::Tree | Kind::Blob => break,
            }
        }
        None
    }
}

impl Repository {
    /// None if there is no such commit, and for a spelling that needs a search, such as `:/text` or `@{yesterday}`.
    pub(crate) fn commit_of(&self, revision: &str) -> Option<ObjectId> {
        let objects = self.objects().ok()?;
        let revision = revision.trim_end_matches("^{commit}").trim_end_matches("^{}");
        let (name, mut steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let mut commit = Commit::read(&objects, self.object_of(&objects, name)?)?;
        let mut left = ANCESTOR_LIMIT;
        while let Some((sign, rest)) = steps.split_at_checked(1) {
            let digits;
            (digits, steps) = rest.split_at(rest.find(['~', '^']).unwrap_or(rest.len()));
            let number: usize = if digits.is_empty() { 1 } else { digits.parse().ok()? };
            let (generations, parent) =
                if sign == "~" { (number, 0) } else { (number.min(1), number.saturating_sub(1)) };
            left = left.checked_sub(generations)?;
            for _ in 0..generations {
                commit = Commit::read(&objects, *commit.parents.get(parent)?)?;
            }
        }
        Some(commit.id)
    }

    /// The full name of the ref that git takes a short one for.
    pub(crate) fn full_name(&self, name: &str) -> Option<String> {
        let folders = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];
        let mut names =
            folders.iter().map(|folder| format!("{folder}{name}")).chain([format!("refs/remotes/{name}/HEAD")]);
        names.find(|name| self.refs.id(name).is_ok_and(|id| id.is_some()))
    }

    /// What was checked out this many switches ago, as `@{-N}` names it.
    pub(crate) fn earlier_checkout(&self, switches: usize) -> Option<String> {
        let log = self.refs.log("HEAD").ok()?;
        let mut moves = log.iter().filter_map(|entry| entry.message.strip_prefix("checkout: moving from "));
        Some(moves.nth(switches.checked_sub(1)?)?.split_once(" to ")?.0.to_owned())
    }

    fn object_of(&self, objects: &gix_odb::Handle, name: &str) -> Option<ObjectId> {
        let name = if name == "@" { "HEAD" } else { name };
        if let Some((name, selector)) = name.strip_suffix('}').and_then(|name| name.split_once("@{")) {
            return self.selected(objects, name, selector);
        }
        match self.full_name(name) {
            Some(name) => self.refs.id(&name).ok()?,
            None if name.len() > self.hash.len_in_hex() => None,
            None => objects.lookup_prefix(Prefix::from_hex(name).ok()?, None).ok()??.ok(),
        }
    }

    /// `NAME@{SELECTOR}`
    fn selected(&self, objects: &gix_odb::Handle, name: &str, selector: &str) -> Option<ObjectId> {
        let current = || self.current_branch().ok().flatten();
        if let Some(switches) = selector.strip_prefix('-') {
            return self.object_of(objects, &self.earlier_checkout(switches.parse().ok()?)?);
        }
        if matches!(selector.to_ascii_lowercase().as_str(), "u" | "upstream") {
            let branch = if matches!(name, "" | "HEAD") { current()? } else { name.into() };
            let merge = self.config.value(&format!("branch.{branch}.merge"))?;
            let upstream = match self.config.value(&format!("branch.{branch}.remote"))? {
                "." => merge.into(),
                remote => format!("refs/remotes/{remote}/{}", merge.strip_prefix("refs/heads/")?),
            };
            return self.refs.id(&upstream).ok()?;
        }
        let name = if name.is_empty() { current().unwrap_or_else(|| "HEAD".into()) } else { name.into() };
        Some(self.refs.log(&self.full_name(&name)?).ok()?.get(selector.parse::<usize>().ok()?)?.id)
    }
}
