export default function (pi) {
  let lastMessage = "";
  let isHeld = false;

  async function send(event, fields, context) {
    const answer = await runHook({
      client: "pi",
      hook_event_name: event,
      session_id: context.sessionManager.getSessionId(),
      transcript_path: context.sessionManager.getSessionFile(),
      cwd: context.cwd,
      can_ask: context.hasUI,
      ...fields,
    });
    if (answer.notice && context.hasUI) context.ui.notify(answer.notice, "warning");
    else if (answer.notice) console.error(answer.notice);
    return answer;
  }

  const call = (event) => ({
    tool_name: event.toolName,
    tool_use_id: event.toolCallId,
    parent_tool_use_id: event.parentToolCallId,
    tool_input: event.input,
  });
  const textOf = (content) => content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");

  pi.on("tool_call", async (event, context) => {
    const { decision, reason } = await send("before-call", call(event), context);
    // After a yes this says nothing, so any other extension can still block the call.
    if (!decision || (decision === "ask" && (await context.ui.confirm("Run this call?", reason)))) return;
    return { block: true, reason: decision === "ask" ? `The person said no.\n${reason}` : reason };
  });

  pi.on("tool_result", async (event, context) => {
    const ending = { result: textOf(event.content), failed: event.isError };
    const answer = await send("after-call", { ...call(event), ...ending }, context);
    if (!answer.context) return;
    const content = [...event.content, { type: "text", text: `<hookrein>\n${answer.context}\n</hookrein>` }];
    return { content, structuredContent: event.structuredContent };
  });

  pi.on("agent_end", (event) => {
    lastMessage = textOf(event.messages.findLast((message) => message.role === "assistant")?.content ?? []);
  });

  pi.on("agent_before_settle", async (event, context) => {
    if (event.outcome !== "completed") return;
    const turn = { last_assistant_message: lastMessage, stop_hook_active: isHeld };
    const { hold } = await send("end-of-turn", turn, context);
    if (!hold) return;
    isHeld = true;
    const entry = { type: "custom_message", customType: "hookrein", content: hold, display: true };
    return { entries: [...event.entries, entry], continue: true };
  });

  pi.on("agent_settled", () => {
    isHeld = false;
  });
}
