use hookrein_sdk::{Effect, Explanation, Finding, Level, Rule};

use crate::resources::whereabouts;

pub const RULE: Rule = Rule::ask("kill-by-name", "Ending processes by a name that many share.")
    .flow(Some(Level::Context))
    .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Ending every process of a runtime, a shell or a common application, as `pkill node` and `killall python3` \
        do; also `kill -1`, `tmux kill-server`, `pm2 kill` and stopping all containers. A process id, a port, or a pattern that \
        names one script passes.",
    why: "The person's editor, their other jobs and the agent itself may run under the same name.",
    instead: "End the process by its id, or by a pattern that only it has, such as `pkill -f 'node server.js'`.",
};

pub fn finding(effect: &Effect) -> Finding {
    let name = &effect.target.written;
    let what = if name.starts_with("all ") { name.clone() } else { format!("every process that matches `{name}`") };
    let message = format!(
        "This would end {what}{}, the person's own too. End only what you started, by its id or by a pattern that only \
         it has.",
        whereabouts(effect)
    );
    RULE.finding(&effect.target.resolved, message)
}
