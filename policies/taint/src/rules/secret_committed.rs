//! A secret on its way into the repository.

use hookrein_sdk::{Action, Call, Explanation, Judgement, Level, Result, Rule, paths};

use crate::secrets::{self, repository};
use crate::settings::Settings;

pub const RULE: Rule = Rule::ask("secret-committed", "A secret would go into a file that git tracks, or a commit.")
    .flow(Some(Level::Context))
    .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "A credential that is written to a file which git tracks or would add, and a credential file, or a \
        copy of one, that is staged or committed. Ignored files, templates such as `.env.example` and \
        made-up keys in tests pass.",
    why: "A commit keeps the secret for good and hands it to everyone who clones the repository, even after \
        the file is deleted.",
    instead: "Keep the secret in an ignored file or the environment, and refer to it by name. If the file holds no \
        secret, add it to `public_paths`.",
};

pub fn check(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
    for write in call.effects.iter().filter(|effect| matches!(effect.action, Action::Create | Action::Modify)) {
        if let Some(path) = write.path().filter(|path| paths::within(path, &call.root))
            && let Some(secret) = repository::in_tracked_file(call, write, path, settings)?
        {
            report(judgement, &secret, call.display_path(path), "which git tracks or would add");
        }
    }
    if let Some(secret) = repository::in_commit(call, &call.effects, settings)? {
        report(judgement, &secret, "the repository", "where it would stay in the history");
    }
    Ok(())
}

fn report(judgement: &mut Judgement, secret: &str, place: &str, why: &str) {
    let advice = "Keep the secret in an ignored file or the environment, and refer to it by name.";
    judgement.add(
        RULE.finding(secrets::target(secret, place), format!("This would put {secret} into {place}, {why}. {advice}")),
    );
}
