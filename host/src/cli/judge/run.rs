//! `hookrein run`.

use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use crate::call::{Dialect, Operation, Request};
use crate::chain::{Chain, Pace};
use crate::cli::output;
use crate::client::{Client, DEFAULT, HookEvent, Session};
use crate::config::Entry;
use crate::dirs::Dirs;
use crate::history::History;
use crate::hook::{self, PAYLOAD_LIMIT};
use crate::log::Row;
use crate::runtime::Scene;
use crate::{clock, text, verdict};

#[derive(clap::Args)]
pub struct Args {
    /// A file with a pre-tool payload; stdin if left out
    #[arg(conflicts_with = "bash")]
    payload: Option<PathBuf>,
    /// Judge this shell line in the current folder
    #[arg(long, value_name = "LINE", allow_hyphen_values = true)]
    bash: Option<String>,
    /// A .wasm file or a built-in's name, in place of the configured chain; may repeat
    #[arg(long)]
    policy: Vec<String>,
    /// Settings for each --policy, as a TOML table: '{ limit = 3 }'
    #[arg(long, requires = "policy", value_parser = inline_table)]
    settings: Option<toml::Table>,
    /// The client whose payload it is
    #[arg(long, value_parser = super::client_parser(), default_value = DEFAULT.name())]
    client: &'static dyn Client,
    /// Also show the commands and effects that were understood
    #[arg(long)]
    effects: bool,
    /// Print one row of JSON, as replay does
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let dirs = Dirs::from_env();
        let (session, request) = self.call()?;
        let root = hook::project_root(&session, &request);
        let chain = if self.policy.is_empty() { Chain::load(&dirs, &root, Pace::Patient) } else { self.chain(&dirs)? };
        let circumstances = hook::circumstances(self.client, &session, &chain, &dirs, &root);
        let history = History::preview(self.client, &session, &request, &circumstances.site);
        let (scene, outcome) = verdict::decide(&chain, Scene::new(circumstances, request, history), |_, _| {});
        for (policy, printed) in &outcome.output {
            for line in text::printable(printed).lines() {
                writeln!(anstream::stderr(), "[{}] {line}", text::one_line(policy))?;
            }
        }
        let file = self.payload.unwrap_or_default().to_string_lossy().into_owned();
        let row = Row::of(file, &scene.request).judged(&outcome);
        let out = &mut anstream::stdout().lock();
        if self.json {
            let mut row = serde_json::to_value(row)?;
            if let Some(fields) = row.as_object_mut().filter(|_| self.effects) {
                fields.extend(super::effects::as_json(&scene.call));
            }
            return Ok(output::json(out, &row)?);
        }
        if self.effects {
            super::effects::show(out, &scene.call)?;
        }
        output::line(out, &format!("{} ", output::level(&row.decision)), &row.summary)?;
        Ok(output::findings(out, &row)?)
    }

    fn call(&self) -> Result<(Session, Request)> {
        if let Some(script) = &self.bash {
            let request = Request {
                id: "run".into(),
                tool: "shell".into(),
                input: serde_json::json!({ "command": script }).to_string(),
                cwd: std::env::current_dir()?.to_string_lossy().into_owned(),
                time: clock::now(),
                operation: Operation::Shell { script: script.clone(), dialect: Dialect::Posix },
                ..Request::default()
            };
            return Ok((Session::default(), request));
        }
        let source: Box<dyn Read> = match self.payload.as_ref().filter(|path| path.as_os_str() != "-") {
            Some(path) => {
                Box::new(std::fs::File::open(path).with_context(|| format!("cannot read {}", path.display()))?)
            }
            None if io::stdin().is_terminal() => bail!("give a payload's file, a payload on stdin, or --bash 'LINE'"),
            None => Box::new(io::stdin()),
        };
        let payload =
            io::read_to_string(source.take(PAYLOAD_LIMIT as u64 + 1)).context("the payload cannot be read")?;
        ensure!(payload.len() <= PAYLOAD_LIMIT, "the payload is larger than the limit of {} MiB", PAYLOAD_LIMIT >> 20);
        match self.client.parse(&payload).context("the payload cannot be read")? {
            HookEvent::Before { session, request } => Ok((session, request)),
            _ => bail!("the payload is not a pre-tool event of {}; --client names another", self.client.name()),
        }
    }

    fn chain(&self, dirs: &Dirs) -> Result<Chain> {
        let settings = self.settings.clone().unwrap_or_default();
        let entry =
            |source: &String| Entry { source: Some(source.clone()), settings: settings.clone(), ..Entry::default() };
        let chain = Chain::of(dirs, self.policy.iter().map(|source| (String::new(), entry(source))));
        for (source, policy) in self.policy.iter().zip(chain.policies()) {
            if let Err(why) = &policy.ready {
                bail!("cannot load {source}: {why}");
            }
        }
        Ok(chain)
    }
}

fn inline_table(text: &str) -> Result<toml::Table, toml::de::Error> {
    text.parse::<toml::Value>()?.try_into()
}
