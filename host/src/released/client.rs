use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use crate::client::ReaderState as Reader;
use crate::client::{CLIENTS, Client, Session, Transcript};
use crate::model::{Agent, Answer, GuardedPath, HistoryEntry, ToolResult};

#[doc(hidden)]
impl dyn Client + '_ {
    pub fn setup(&self) -> &'static setup::Setup {
        static SETUPS: LazyLock<Vec<setup::Setup>> =
            LazyLock::new(|| CLIENTS.iter().map(|client| setup::Setup::of(*client)).collect());
        let known = SETUPS.iter().find(|setup| setup.title == self.registration().title);
        known.unwrap_or_else(|| Box::leak(Box::new(setup::Setup::of(self))))
    }

    pub fn answer_after(&self, context: &str) -> String {
        let answer = Answer { context: Some(context.into()), ..Answer::default() };
        self.answer_after_call(&answer, &ToolResult { outcome: None, text: String::new() })
    }

    pub fn transcripts(&self, session: &Session, agent: &Agent) -> Vec<Transcript> {
        self.transcript_reader().map(|reader| reader.session_files(session, agent)).unwrap_or_default()
    }

    pub fn recognises(&self, opening: &str) -> bool {
        self.transcript_reader().is_some_and(|reader| reader.recognises(opening))
    }

    pub fn read_row(&self, row: &[u8], state: &mut Reader, entries: &mut Vec<HistoryEntry>) {
        if let Some(reader) = self.transcript_reader() {
            reader.read_row(row, state, entries);
        }
    }

    pub fn recent_transcripts(&self, home: &Path, root: &Path) -> Vec<PathBuf> {
        self.transcript_reader().map(|reader| reader.project_files(home, root)).unwrap_or_default()
    }

    pub fn guarded_paths(&self, home: &Path, root: &Path) -> Vec<GuardedPath> {
        (self.registration().guarded_paths)(home, root)
    }
}

pub mod setup {
    use std::path::{Path, PathBuf};
    use std::time::Duration;

    use serde_json::{Value, json};

    pub use crate::client::hook_list::HookEntry as Registered;
    use crate::client::hook_list::HookList;
    pub use crate::client::registration::{HookBlocker as Obstacle, InstallScope as Scope, Settings};
    use crate::client::{CLIENTS, Client};

    pub struct Setup {
        pub title: &'static str,
        pub program: &'static str,
        pub events: &'static [&'static str],
        pub timeout_unit: Duration,
        pub can_block_on_failure: bool,
        pub reads_comments: bool,
        pub shell_tool: &'static str,
        pub shell_variable: &'static str,
        pub project_variable: Option<&'static str>,
        pub next_step: &'static str,
        pub files: fn(&Path, &Path) -> Vec<(Scope, PathBuf)>,
        pub plugins: fn(&Path, &[Settings]) -> Vec<Settings>,
        pub obstacles: fn(&Registered, &Path, &[Settings]) -> Vec<Obstacle>,
    }

    impl Setup {
        pub(super) fn of(client: &dyn Client) -> Self {
            let (registration, list) = (client.registration(), client.registration().hook_list());
            let payload = client.shell_payload("", Path::new(""), "");
            Self {
                title: registration.title,
                program: registration.program(),
                events: registration.events,
                timeout_unit: list.timeout.map_or(Duration::from_secs(1), |(_, unit)| unit),
                can_block_on_failure: list.can_block_on_failure,
                reads_comments: list.allows_comments,
                shell_tool: payload.get("tool_name").and_then(Value::as_str).unwrap_or_default().to_owned().leak(),
                shell_variable: registration.shell_variable,
                project_variable: registration.project_variable,
                next_step: registration.next_step,
                files: registration.files,
                plugins: registration.plugins,
                obstacles: registration.blockers,
            }
        }

        pub fn file(&self, scope: Scope, home: &Path, root: &Path) -> Option<PathBuf> {
            (self.files)(home, root).into_iter().find(|(its, _)| *its == scope).map(|(_, path)| path)
        }

        pub fn entry(&self, event: &str, command: &str, timeout: Duration, scope: Scope) -> Vec<(&'static str, Value)> {
            let list = HookList {
                timeout: Some(("timeout", self.timeout_unit)),
                can_block_on_failure: self.can_block_on_failure,
                ..HookList::GROUPED
            };
            list.fields(command, timeout, scope == Scope::Managed && self.events.first() == Some(&event))
        }

        pub fn shell_payload(&self, session: &str, cwd: &Path, line: &str) -> Value {
            json!({
                "session_id": session, "cwd": cwd.to_string_lossy(), "hook_event_name": self.events.first(),
                "tool_name": self.shell_tool, "tool_input": { "command": line },
            })
        }
    }

    pub fn stops(answer: &Value) -> bool {
        CLIENTS.iter().any(|client| client.is_stop(answer))
    }

    #[doc(hidden)]
    impl Settings {
        pub fn hooks(&self) -> impl Iterator<Item = Registered<'_>> {
            HookList::GROUPED.entries(self).into_iter()
        }
    }
}
