// Connects pi to Onward.
const TOOLS = ["bash", "powershell", "edit", "write"]

export default function (pi) {
  let source // how the conversation began, until it has been greeted
  const warnings = new Map() // by call, until its result is there to carry them

  function reply(event, { sessionManager, cwd }, details = {}) {
    const session = { session_id: sessionManager.getSessionId(), transcript_path: sessionManager.getSessionFile() }
    return callOnward("pi", event, { ...session, cwd, ...details })
  }
  const joined = (...texts) => texts.filter(Boolean).join("\n")
  const message = (content) => ({ customType: "onward", content, display: false })
  const call = ({ toolName, input }) => ({ tool_name: toolName, tool_input: input })

  pi.on("session_start", ({ reason }, { sessionManager }) => {
    const hasHistory = sessionManager.getBranch().some((entry) => entry.type === "message")
    source = reason === "fork" ? "fork" : hasHistory ? "resume" : "startup"
  })
  pi.on("before_agent_start", ({ prompt }, context) => {
    const opening = source && reply("start", context, { source }).text
    source = undefined
    const text = joined(opening, prompt && reply("prompt", context, { prompt, timestamp: Date.now() }).text)
    if (text) return { message: message(text) }
  })
  pi.on("session_compact", (_, context) => {
    const { text } = reply("start", context, { source: "compact" })
    if (text) pi.sendMessage(message(text), { triggerTurn: false })
  })
  pi.on("tool_call", (event, context) => {
    if (!TOOLS.includes(event.toolName)) return
    const { text, refusal } = reply("before", context, call(event))
    if (refusal) return { block: true, reason: refusal }
    warnings.set(event.toolCallId, text)
  })
  pi.on("tool_result", (event, context) => {
    if (!TOOLS.includes(event.toolName)) return
    const text = joined(warnings.get(event.toolCallId), reply("tool", context, call(event)).text)
    warnings.delete(event.toolCallId)
    if (text) return { content: [...event.content, { type: "text", text }], structuredContent: event.structuredContent }
  })
  pi.on("agent_before_settle", ({ outcome, entries }, context) => {
    const { text } = reply("stop", context, { status: outcome })
    // Without a terminal, the agent's last words are its result.
    if (text && context.hasUI) return { entries: [...entries, { type: "custom_message", ...message(text) }], continue: true }
  })
  pi.on("agent_settled", ({ aborted }, context) => void (aborted && reply("abort", context)))
  pi.on("session_shutdown", ({ reason }, context) => void (reason !== "reload" && reply("close", context)))
}
