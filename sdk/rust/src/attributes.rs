//! A typed accessor for each attribute that the host gives, so that a mistyped name does not compile.

use crate::history::Event;
use crate::{Cause, Command, Effect, FileClass, Intent, Operation, ResourceClass, Via};

impl Effect {
    /// `append`: the write only adds to the end of the file.
    pub fn is_append(&self) -> bool {
        self.attributes.flag("append")
    }

    /// `data`: the literal text that is written or sent, without credentials.
    pub fn data(&self) -> Option<&str> {
        self.attributes.get("data")
    }

    /// Every `data` of a request that has several parts.
    pub fn all_data(&self) -> impl Iterator<Item = &str> {
        self.attributes.all("data")
    }

    /// `partial`: [`data`](Self::data) is only what is put into the file, as by `sed -i`.
    pub fn is_partial(&self) -> bool {
        self.attributes.flag("partial")
    }

    /// `ignores-case`: the path is new, and its file system would open it under any case of its letters.
    pub fn ignores_case(&self) -> bool {
        self.attributes.flag("ignores-case")
    }

    /// `credentials`: the target is, or lies in, a file in which a client keeps its sign-in.
    pub fn is_client_credential(&self) -> bool {
        self.attributes.get("credentials") == Some("client")
    }

    /// `holds-credentials`: each such file below the target.
    pub fn held_credentials(&self) -> impl Iterator<Item = &str> {
        self.attributes.all("holds-credentials")
    }

    /// `discards`: git replaces or removes the file, and its uncommitted changes are lost.
    pub fn discards(&self) -> bool {
        self.attributes.flag("discards")
    }

    /// `abort`: it gives up a merge, a rebase or the like, and only discards what that has changed.
    pub fn is_abort(&self) -> bool {
        self.attributes.flag("abort")
    }

    /// `revision`: the commit that git takes the file from, if not the index or `HEAD`.
    pub fn revision(&self) -> Option<&str> {
        self.attributes.get("revision")
    }

    /// `only`: the classes of entries that it covers. With none, it covers all.
    pub fn only(&self) -> impl Iterator<Item = FileClass> {
        self.attributes.all("only").map(FileClass::from)
    }

    /// Whether [`only`](Self::only) names any class.
    pub fn has_only(&self) -> bool {
        self.only().next().is_some()
    }

    /// Whether [`only`](Self::only) names this class.
    pub fn only_includes(&self, class: FileClass) -> bool {
        self.only().any(|named| named == class)
    }

    /// `matching`: it covers only entries whose name matches one of these globs. With none, it covers all.
    pub fn matching(&self) -> impl Iterator<Item = &str> {
        self.attributes.all("matching")
    }

    /// Whether [`matching`](Self::matching) has any glob.
    pub fn has_matching(&self) -> bool {
        self.matching().next().is_some()
    }

    /// `glob`: a shell's pattern below the target, for paths that were too many to become an effect each.
    pub fn glob(&self) -> Option<&str> {
        self.attributes.get("glob")
    }

    /// `except`: globs for what it leaves out of a tree.
    pub fn except(&self) -> impl Iterator<Item = &str> {
        self.attributes.all("except")
    }

    /// `filtered`: age, size or something else decides which entries of a tree it covers.
    pub fn is_filtered(&self) -> bool {
        self.attributes.flag("filtered")
    }

    /// `mirror`: the deletion removes what the source of a copy lacks, as `rsync --delete` does.
    pub fn is_mirror(&self) -> bool {
        self.attributes.flag("mirror")
    }

    /// `to`: the resolved path that a move goes to, or that a link points to.
    pub fn to(&self) -> Option<&str> {
        self.attributes.get("to")
    }

    /// `hard`: the link is a hard link.
    pub fn is_hard_link(&self) -> bool {
        self.attributes.flag("hard")
    }

    /// `site`: the domain under which the target's host is registered, such as `example.co.uk`. Otherwise the host.
    pub fn site(&self) -> Option<&str> {
        self.attributes.get("site").or(self.target.host.as_deref())
    }

    /// `intent`: what a request to a service is meant to do.
    pub fn intent(&self) -> Option<Intent> {
        self.attributes.get("intent").map(Intent::from)
    }

    /// `verb`: the word for the act in the name of that request, such as `delete`.
    pub fn verb(&self) -> Option<&str> {
        self.attributes.get("verb")
    }

    /// `object`: the words for what it acts on, such as `project`.
    pub fn object(&self) -> Option<&str> {
        self.attributes.get("object")
    }

    /// `printed`: its data reaches the output that the agent sees.
    pub fn is_printed(&self) -> bool {
        self.attributes.flag("printed")
    }

    /// `via`: the step that it is part of, such as a commit or a push.
    pub fn via(&self) -> Option<Via> {
        self.attributes.get("via").map(Via::from)
    }

    /// `url`: for a send to a git remote, its URL in the repository's config.
    pub fn remote_url(&self) -> Option<&str> {
        self.attributes.get("url")
    }

    /// `remote`: the git remote that holds the ref. None for a local ref.
    pub fn remote(&self) -> Option<&str> {
        self.attributes.get("remote")
    }

    /// `repository`: the top folder of the work tree in which the ref is changed or pushed.
    pub fn repository(&self) -> Option<&str> {
        self.attributes.get("repository")
    }

    /// `commit`: the id of each commit that the local ref would no longer lead to.
    pub fn commits(&self) -> impl Iterator<Item = &str> {
        self.attributes.all("commit")
    }

    /// `unpushed`: how many commits no other ref would hold, here or on a remote.
    pub fn unpushed(&self) -> Option<u32> {
        self.attributes.get("unpushed")?.parse().ok()
    }

    /// `force`: commits of the ref may be lost.
    pub fn is_forced(&self) -> bool {
        self.attributes.flag("force")
    }

    /// `lease`: the push is forced with `--force-with-lease`.
    pub fn has_lease(&self) -> bool {
        self.attributes.flag("lease")
    }

    /// `type`: what sort of resource it is, such as `database`, `table` or `bucket`.
    pub fn resource_type(&self) -> Option<&str> {
        self.attributes.get("type")
    }

    /// `location`: where the resource lies, such as a host and a database, or a context and a namespace.
    pub fn location(&self) -> Option<&str> {
        self.attributes.get("location")
    }

    /// `class`: what the resource's [`location`](Self::location) is used for.
    pub fn resource_class(&self) -> Option<ResourceClass> {
        self.attributes.get("class").map(ResourceClass::from)
    }

    /// `operation`: what is done to the resource, where the action does not say it.
    pub fn operation(&self) -> Option<Operation> {
        self.attributes.get("operation").map(Operation::from)
    }

    /// `file`: the file that holds the resource, for SQLite.
    pub fn resource_file(&self) -> Option<&str> {
        self.attributes.get("file")
    }

    /// `name`: a package's name, without its version or extras.
    pub fn package_name(&self) -> Option<&str> {
        self.attributes.get("name")
    }

    /// `version`: the version or range that is asked for, such as `1.2.3`, `^2` or `>=3,<4`.
    pub fn package_version(&self) -> Option<&str> {
        self.attributes.get("version")
    }

    /// `ecosystem`: where a package's name is registered, such as `npm`, `pypi` or `crates.io`.
    pub fn ecosystem(&self) -> Option<&str> {
        self.attributes.get("ecosystem")
    }

    /// `cause`: why it is opaque. None for any other effect.
    pub fn cause(&self) -> Option<Cause> {
        self.attributes.get("cause").map(Cause::from)
    }

    /// `file`: the script on the disk that is opaque. None if the cause lies in the call's own text.
    pub fn script_file(&self) -> Option<&str> {
        self.cause().and(self.attributes.get("file"))
    }
}

impl Command {
    /// `wrapper`: each program that it runs under, such as `sudo`, outermost first.
    pub fn wrappers(&self) -> impl Iterator<Item = &str> {
        self.attributes.all("wrapper")
    }

    /// `host`: the machine that it runs on, if not this one.
    pub fn host(&self) -> Option<&str> {
        self.attributes.get("host")
    }

    /// `env`: the name and value of each variable that the line exports to it.
    pub fn env(&self) -> impl Iterator<Item = (&str, &str)> {
        self.attributes.all("env").filter_map(|pair| pair.split_once('='))
    }

    /// `unset`: each variable that the line unsets for it.
    pub fn unset(&self) -> impl Iterator<Item = &str> {
        self.attributes.all("unset")
    }

    /// `client`: the coding agent that it starts, if it starts one.
    pub fn client(&self) -> Option<&str> {
        self.attributes.get("client")
    }

    /// `unhooked`: the option or variable with which that [`client`](Self::client) could run without the guard.
    pub fn unhooked(&self) -> Option<&str> {
        self.attributes.get("unhooked")
    }
}

impl Event {
    /// `agent-kind`: the kind of the subagent that made the call.
    pub fn agent_kind(&self) -> Option<&str> {
        self.attributes.get("agent-kind")
    }

    /// `spawn`: the kind of agent that the call starts.
    pub fn spawn(&self) -> Option<&str> {
        self.attributes.get("spawn")
    }

    /// `parent`: the id of the call that it repeats.
    pub fn parent(&self) -> Option<&str> {
        self.attributes.get("parent")
    }
}
