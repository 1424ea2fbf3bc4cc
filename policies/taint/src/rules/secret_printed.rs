//! A secret on its way into the transcript.

use hookrein_sdk::{Explanation, Judgement, Level, Rule};

use crate::secrets::printing::Printed;

pub const RULE: Rule = Rule::ask("secret-printed", "A credential would be printed into the transcript.")
    .flow(Some(Level::Context))
    .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "A call that shows the agent a credential file, a secret variable, the whole environment or the key that \
        a program prints. One approval covers that source for the session. Templates, public keys, env files with no \
        real secret, and listings of names pass.",
    why: "What the agent sees goes to the model's provider and stays in the transcript, and injected text can have it \
        repeated elsewhere.",
    instead: "List only the names, or hand the value to the program that needs it without showing it. If the file \
        holds no secret, add it to `public_paths`.",
};

pub fn report(printed: &[Printed], judgement: &mut Judgement) {
    for Printed { secret, instead, .. } in printed {
        let advice = match instead {
            Some(command) => format!("To see what is set without any value, run `{command}`."),
            None => "Hand it to the program that needs it, without showing it.".into(),
        };
        judgement.add(RULE.finding(secret, format!("This would print {secret} into the transcript. {advice}")));
    }
}
