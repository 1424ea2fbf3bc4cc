// Asks before any command that runs under sudo. It is written from the WIT alone, with no SDK.

#include <stdlib.h>
#include <string.h>

#include "bindings/policy.h"

static bool equals(policy_string_t text, const char *word) {
  return text.len == strlen(word) && memcmp(text.ptr, word, text.len) == 0;
}

// The bindings free whatever an export returns, so all of it is allocated.
static policy_string_t copy(const char *text) {
  policy_string_t string;
  policy_string_dup(&string, text);
  return string;
}

void exports_policy_describe(policy_description_t *description) {
  *description = (policy_description_t){
      .name = copy("no-sudo"),
      .version = copy("0.1.0"),
      .settings_schema = copy("{\"type\":\"object\",\"additionalProperties\":false}"),
  };
}

bool exports_policy_configure(policy_string_t *settings, policy_configuration_t *configuration, policy_string_t *error) {
  if (!equals(*settings, "{}")) {
    *error = copy("this policy has no settings");
    return false;
  }
  hookrein_policy_types_rule_t *rule = malloc(sizeof *rule);
  *rule = (hookrein_policy_types_rule_t){
      .id = copy("sudo"),
      .meaning = copy("A command that runs as root."),
      .level = {.is_some = true, .val = HOOKREIN_POLICY_TYPES_LEVEL_ASK},
  };
  policy_string_t *trigger = malloc(sizeof *trigger);
  *trigger = copy("kind:shell");
  *configuration = (policy_configuration_t){.rules = {rule, 1}, .triggers = {trigger, 1}};
  return true;
}

// The host takes `sudo` off a command's words, and names it in a `wrapper` attribute.
static bool runs_under_sudo(const hookrein_policy_types_command_t *command) {
  for (size_t i = 0; i < command->attributes.len; i++) {
    if (equals(command->attributes.ptr[i].name, "wrapper") && equals(command->attributes.ptr[i].value, "sudo")) {
      return true;
    }
  }
  return false;
}

// The arguments are not freed, since the instance ends with the call.
void exports_policy_evaluate(policy_call_t *call, policy_string_t *settings, policy_judgement_t *judgement) {
  (void)settings;
  *judgement = (policy_judgement_t){.findings = {calloc(call->commands.len, sizeof *judgement->findings.ptr), 0}};
  for (size_t i = 0; i < call->commands.len; i++) {
    const hookrein_policy_types_command_t *command = &call->commands.ptr[i];
    if (command->argv.len > 0 && runs_under_sudo(command)) {
      judgement->findings.ptr[judgement->findings.len++] = (hookrein_policy_types_finding_t){
          .rule = copy("sudo"),
          .level = HOOKREIN_POLICY_TYPES_LEVEL_ASK,
          .target = command->argv.ptr[0],
          .message = copy("This runs as root. Do without sudo if you can."),
      };
    }
  }
}
