//! `hookrein run`.

use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use crate::base::dirs::Dirs;
use crate::base::{clock, text};
use crate::chain::{Chain, CompileMode};
use crate::cli::output;
use crate::client::{Client, DEFAULT, HookEvent, Session, TurnEvent};
use crate::history::History;
use crate::hook::{self, PAYLOAD_LIMIT};
use crate::log::Row;
use crate::log::approvals::Judged;
use crate::model::{Dialect, EndOfTurn, Operation, Request, ToolResult};
use crate::runtime::EvaluationContext;
use crate::{deploy, verdict};

#[derive(clap::Args)]
pub struct Args {
    /// A file with a hook's payload; stdin if left out
    #[arg(conflicts_with_all = ["bash", "powershell", "end_of_turn"])]
    payload: Option<PathBuf>,
    /// Judge this shell line in the current folder
    #[arg(long, value_name = "LINE", allow_hyphen_values = true)]
    bash: Option<String>,
    /// Judge this PowerShell line in the current folder
    #[arg(long, value_name = "LINE", allow_hyphen_values = true, conflicts_with = "bash")]
    powershell: Option<String>,
    /// Judge the end of a turn in the current folder
    #[arg(long, conflicts_with_all = ["bash", "powershell"])]
    end_of_turn: bool,
    /// A .wasm file, a built-in's name, or a bundle or its folder, in place of the configured chain; may repeat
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

enum Asked {
    BeforeCall,
    AfterCall(ToolResult),
    EndOfTurn(EndOfTurn),
}

impl Args {
    pub fn run(self) -> Result<()> {
        let dirs = Dirs::from_env();
        let (session, request, asked) = self.event()?;
        let root = hook::project_root(&session, &request);
        let chain = if self.policy.is_empty() {
            Chain::load(&dirs, &root, CompileMode::Patient)
        } else {
            deploy::chain_of(&dirs, &self.policy, self.settings.as_ref())?
        };
        let circumstances = hook::session_context(self.client, &session, &chain, &dirs, &root);
        let mut history = History::preview(self.client, &session, &request, &circumstances.site);
        let context = match asked {
            Asked::BeforeCall => EvaluationContext::new(circumstances, request, history),
            Asked::AfterCall(result) => {
                let event = history.report(&request, &result).context("the call cannot be added to the history")?;
                EvaluationContext::after_call(circumstances, request, history, &event, None)
            }
            Asked::EndOfTurn(turn) => EvaluationContext::end_of_turn(circumstances, turn, history),
        };
        let (context, mut outcome) = verdict::decide(&chain, context, |_, _| {});
        for (policy, printed) in &outcome.output {
            for line in text::printable(printed).lines() {
                writeln!(anstream::stderr(), "[{}] {line}", text::one_line(policy))?;
            }
        }
        let file = self.payload.unwrap_or_default().to_string_lossy().into_owned();
        if self.policy.is_empty() {
            Judged::new(&dirs, &chain, &context).apply_lasting_waivers(&mut outcome);
        }
        let row = Row::of(file, &context.request).at(context.details.event()).judged(&outcome);
        let out = &mut anstream::stdout().lock();
        if self.json {
            let mut row = serde_json::to_value(row)?;
            if let Some(fields) = row.as_object_mut().filter(|_| self.effects) {
                fields.extend(super::effects::as_json(&context.call));
            }
            return Ok(output::json(out, &row)?);
        }
        if self.effects {
            super::effects::show(out, &context.call)?;
        }
        let title = if row.event.is_before_call() { row.summary.clone() } else { row.title() };
        output::line(out, &format!("{} ", output::level(&row.decision)), &title)?;
        Ok(output::findings(out, &row)?)
    }

    fn event(&self) -> Result<(Session, Request, Asked)> {
        let cwd = || std::env::current_dir().map(|cwd| cwd.to_string_lossy().into_owned());
        if self.end_of_turn {
            let turn = EndOfTurn { cwd: cwd()?, time: clock::now(), ..EndOfTurn::default() };
            return Ok((Session::default(), turn.request(), Asked::EndOfTurn(turn)));
        }
        if let Some(script) = self.bash.as_ref().or(self.powershell.as_ref()) {
            let dialect = if self.bash.is_some() { Dialect::Posix } else { Dialect::PowerShell };
            let request = Request {
                id: "run".into(),
                tool: "shell".into(),
                input: serde_json::json!({ "command": script }).to_string(),
                cwd: cwd()?,
                time: clock::now(),
                operation: Operation::Shell { script: script.clone(), dialect },
                ..Request::default()
            };
            return Ok((Session::default(), request, Asked::BeforeCall));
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
            HookEvent::Before { session, request } => Ok((session, request, Asked::BeforeCall)),
            HookEvent::After { session, request, result } => Ok((session, request, Asked::AfterCall(result))),
            HookEvent::Unused => match self.client.parse_turn(&payload).context("the payload cannot be read")? {
                Some(TurnEvent::End { session, turn }) => Ok((session, turn.request(), Asked::EndOfTurn(turn))),
                _ => bail!(
                    "the payload is no event of {} that policies are asked about; --client names another",
                    self.client.name()
                ),
            },
        }
    }
}

fn inline_table(text: &str) -> Result<toml::Table, toml::de::Error> {
    text.parse::<toml::Value>()?.try_into()
}
