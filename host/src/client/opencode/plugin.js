export const Hookrein = async ({ client, directory }) => {
  const sessions = new Map();
  const lastOf = new Map();
  let servers = [];
  let queue = Promise.resolve();

  // A subagent has a session of its own, but shares the history of the main agent.
  async function mainSession(id) {
    if (!sessions.has(id)) {
      const parent = (await client.session.get({ path: { id } }).catch(() => null))?.data?.parentID;
      sessions.set(id, parent ? await mainSession(parent) : id);
    }
    return sessions.get(id);
  }

  // What is known of a session's latest prompt and reply.
  function last(id) {
    if (!lastOf.has(id)) lastOf.set(id, {});
    return lastOf.get(id);
  }

  // OpenCode does not wait for every event's handler, so they take turns here.
  function send(event, id, fields) {
    const answer = queue.then(async () => {
      const main = await mainSession(id);
      const agent = main === id ? {} : { agent_id: id, agent_type: last(id).prompt?.agent };
      const place = { session_id: main, cwd: directory, mcp_servers: servers };
      const answer = await runHook({ client: "opencode", hook_event_name: event, ...place, ...agent, ...fields });
      if (answer.notice) client.tui.showToast({ body: { message: answer.notice, variant: "warning" } }).catch(() => {});
      return answer;
    });
    queue = answer.catch(() => {});
    return answer;
  }

  const call = ({ tool, callID }, input) => ({ tool_name: tool, tool_use_id: callID, tool_input: input });

  async function notePart(part) {
    if (part.type === "tool" && part.state.status === "error") {
      await send("failure", part.sessionID, { ...call(part, part.state.input), result: part.state.error });
    } else if (part.type === "step-finish") {
      const { input, cache } = part.tokens;
      await send("usage", part.sessionID, { context_tokens: input + cache.read + cache.write });
    } else if (part.type === "text" && part.time?.end) {
      last(part.sessionID).text = part.text;
    }
  }

  async function endTurn(id) {
    const known = last(id);
    const { prompt, reply, text, isHeld } = known;
    known.reply = undefined;
    // A turn that the person interrupted stays ended.
    if (!prompt || !reply?.finish || reply.error || reply.finish === "tool-calls") return;
    const { hold } = await send("end-of-turn", id, { last_assistant_message: text, stop_hook_active: isHeld });
    known.hold = hold;
    if (!hold) return;
    // With another agent or other tools, the follow-up could have wider permissions than the turn had.
    const { agent, model, system, tools } = prompt;
    const body = { agent, model, system, tools, parts: [{ type: "text", text: hold }] };
    await client.session.promptAsync({ path: { id }, body });
  }

  return {
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {}).map((name) => name.replace(/[^a-zA-Z0-9_-]/g, "_"));
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored);
      const prompt = typed.map((part) => part.text).join("\n");
      const known = last(sessionID);
      Object.assign(known, { prompt: message, reply: undefined, text: "", isHeld: prompt === known.hold });
      await send("prompt", sessionID, { prompt });
    },

    "tool.execute.before": async (input, { args }) => {
      const { decision, reason } = await send("before-call", input.sessionID, call(input, args));
      if (decision) throw new Error(reason);
    },

    "tool.execute.after": async (input, output) => {
      // An MCP tool's result is a list of blocks.
      const result = output?.output ?? output?.content?.map((block) => block.text ?? block.resource?.text ?? "");
      const { exit = 0, answers } = output?.metadata ?? {};
      const ending = { result, failed: exit !== 0 || output?.isError === true || input.tool === "invalid" };
      const { context } = await send("after-call", input.sessionID, { ...call(input, input.args), ...ending });
      if (input.tool === "question") await send("answers", input.sessionID, { ...call(input, input.args), answers });
      if (context && typeof output?.output === "string") output.output += `\n\n${context}`;
      else if (context) output?.content?.push({ type: "text", text: context });
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "message.part.updated") await notePart(properties.part);
      if (type === "session.idle") await endTurn(properties.sessionID).catch(() => {});
      if (type === "message.updated" && properties.info.role === "assistant") {
        last(properties.info.sessionID).reply = properties.info;
      }
    },
  };
};
