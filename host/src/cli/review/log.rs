//! `hookrein log`.

use std::collections::VecDeque;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use crate::base::dirs::Dirs;
use crate::base::{clock, project, text};
use crate::cli::output::{self, FAINT};
use crate::log::{self, DecisionRecord, Logs};

const FOLLOW_INTERVAL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    scope: LogFilter,
    /// Only calls that drew ask or deny
    #[arg(long)]
    stops: bool,
    /// Only calls with this decision; may repeat
    #[arg(long, value_parser = ["none", "context", "ask", "deny"])]
    decision: Vec<String>,
    /// Only calls on which this policy had a finding or a fault
    #[arg(long, value_name = "NAME")]
    policy: Option<String>,
    /// Only calls on which this rule fired, as RULE or POLICY/RULE
    #[arg(long)]
    rule: Option<String>,
    /// Only calls of this tool
    #[arg(long)]
    tool: Option<String>,
    /// Only calls with a fault
    #[arg(long)]
    faults: bool,
    /// Only the last N that match
    #[arg(long, short = 'n', value_name = "N")]
    last: Option<usize>,
    /// Keep showing calls as they are judged
    #[arg(long, short)]
    follow: bool,
    /// Print one line of JSON for each call
    #[arg(long)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Send the records that were not yet sent to an OpenTelemetry collector
    Export(super::export::Args),
}

/// Which part of the log is meant.
#[derive(clap::Args)]
pub struct LogFilter {
    /// Only the last stretch of time, such as 30m, 12h or 7d
    #[arg(long, value_name = "TIME", value_parser = time_ago)]
    since: Option<u64>,
    /// Only the session whose id starts so
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only the machine of this name
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
    /// Only the account of this name
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Only the current project
    #[arg(long)]
    here: bool,
}

impl LogFilter {
    pub fn test(&self) -> Result<impl Fn(&DecisionRecord) -> bool> {
        let root = self.here.then(project::current).transpose()?;
        Ok(move |record: &DecisionRecord| {
            self.since.is_none_or(|since| clock::parse(&record.time) >= Some(since))
                && self.session.as_ref().is_none_or(|start| record.session.starts_with(start))
                && self.host.as_ref().is_none_or(|host| host.eq_ignore_ascii_case(&record.host))
                && self.user.as_ref().is_none_or(|user| user.eq_ignore_ascii_case(&record.user))
                && root.as_ref().is_none_or(|root| *root == *record.root)
        })
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        if let Some(Command::Export(export)) = &self.command {
            return export.run();
        }
        let mut records = log::decisions(&Dirs::from_env()).follow()?;
        let in_scope = self.scope.test()?;
        let wanted =
            |record: &io::Result<DecisionRecord>| record.as_ref().map_or(true, |it| in_scope(it) && self.matches(it));
        let out = &mut BufWriter::new(anstream::stdout().lock());
        if let Some(count) = self.last {
            let mut last = VecDeque::new();
            for record in records.by_ref().filter(wanted) {
                last.push_back(record?);
                last.drain(..last.len().saturating_sub(count));
            }
            last.iter().try_for_each(|record| self.show(out, record))?;
        }
        loop {
            records.by_ref().filter(wanted).try_for_each(|record| self.show(out, &record?))?;
            out.flush()?;
            if !self.follow {
                break;
            }
            std::thread::sleep(FOLLOW_INTERVAL);
        }
        if records.damaged > 0 {
            writeln!(anstream::stderr(), "note: left out {}", output::count(records.damaged, "damaged line"))?;
        }
        Ok(())
    }

    fn matches(&self, DecisionRecord { row, .. }: &DecisionRecord) -> bool {
        let findings = || row.all_findings().map(|(_, finding)| finding);
        let by_policy = |name: &String| {
            findings().any(|finding| finding.policy == *name)
                || row.faults.iter().any(|fault| fault.policy.as_ref() == Some(name))
        };
        let by_rule =
            |name: &String| findings().any(|it| it.rule == *name || format!("{}/{}", it.policy, it.rule) == *name);
        (!self.stops || row.is_stop())
            && (!self.faults || !row.faults.is_empty())
            && (self.decision.is_empty() || self.decision.contains(&row.decision))
            && self.tool.as_ref().is_none_or(|tool| row.tool.eq_ignore_ascii_case(tool))
            && self.policy.as_ref().is_none_or(by_policy)
            && self.rule.as_ref().is_none_or(by_rule)
    }

    fn show(&self, out: &mut impl Write, record: &DecisionRecord) -> io::Result<()> {
        if self.json {
            return output::json(out, record);
        }
        let DecisionRecord { row, time, decision_id, .. } = record;
        let (time, id) = (clock::local(time, "%m-%d %H:%M:%S"), text::one_line(decision_id));
        let lead = format!("{FAINT}{time} {id}{FAINT:#} {} ", output::level(&row.decision));
        output::line(out, &lead, &row.title())?;
        output::findings(out, row)
    }
}

/// The logs to read.
#[derive(clap::Args)]
pub struct LogFiles {
    /// Logs that were collected from any machines: files, folders, or - [default: your own]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl LogFiles {
    pub fn open(&self) -> Result<Logs> {
        Logs::open(&self.files, &Dirs::from_env())
    }
}

fn time_ago(text: &str) -> Result<u64, String> {
    let then = text.parse::<jiff::Span>().and_then(|span| jiff::ZonedDateTime::now().checked_sub(span.abs()));
    let then = then.map_err(|_| "expected a time such as 30m, 12h or 7d")?;
    Ok(u64::try_from(then.timestamp().as_millisecond()).unwrap_or_default())
}
