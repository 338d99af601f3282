// Connects Letta Code to Onward.
const TOOLS = ["Bash", "exec_command", "Edit", "Write", "ApplyPatch"]

export default function activate(letta) {
  const begun = new Set()
  const waiting = new Map()
  const subagent = process.env.LETTA_CODE_AGENT_ROLE === "subagent" ? { agent_id: "subagent" } : {}

  // Every agent has a conversation named "default".
  const idOf = ({ agentId, conversationId }) => (conversationId === "default" ? agentId : conversationId)

  function reply(name, event, cwd, details = {}) {
    if (!idOf(event)) return {}
    return callOnward("letta", name, { session_id: idOf(event), cwd, ...subagent, ...details })
  }

  // Letta shows a mod no result of Bash, so what is to be said waits for another tool or turn.
  function hold(event, ...texts) {
    waiting.set(idOf(event), [...(waiting.get(idOf(event)) ?? []), ...texts.filter(Boolean)])
  }

  function release(event) {
    const text = (waiting.get(idOf(event)) ?? []).join("\n")
    waiting.delete(idOf(event))
    return text
  }

  const call = (event) => ({ tool_name: event.toolName, tool_input: event.args })
  const on = (kind, name, handle) => letta.capabilities.events[kind] && letta.events.on(name, handle)

  const disposers = [
    // Only a turn can carry text to the model, so the brief comes with the first.
    on("turns", "turn_start", (event, { cwd }) => {
      const message = event.input.findLast((item) => item.role === "user")
      if (!message) return
      const { content } = message
      const parts = typeof content === "string" ? [{ type: "text", text: content }] : content
      const prompt = parts.map((part) => part.text ?? "").join("\n")
      const brief = begun.has(idOf(event)) ? "" : reply("start", event, cwd).text
      begun.add(idOf(event))
      hold(event, brief, reply("prompt", event, cwd, { prompt, prompt_id: message.otid }).text)
      const text = release(event)
      if (!text) return
      message.content = [{ type: "text", text: `<system-reminder>\n${text}\n</system-reminder>` }, ...parts]
    }),
    on("tools", "tool_end", (event, { cwd }) => {
      if (TOOLS.includes(event.toolName)) hold(event, reply("tool", event, cwd, call(event)).text)
      const text = release(event)
      if (text) return { result: { status: event.status, output: `${event.output}\n\n${text}` } }
    }),
    on("compact", "compact_end", (event, { cwd }) => void reply("compact", event, cwd)),
    // For the snapshot. Letta documents no way to prolong a turn, so the reply is not used.
    on("turns", "turn_end", (event, { cwd }) => void reply("stop", event, cwd)),
    letta.capabilities.permissions &&
      letta.permissions.register({
        id: "onward",
        description: "Holds back a call that a saved rule forbids. It never allows one.",
        check(event) {
          if (event.phase !== "execution" || !TOOLS.includes(event.toolName)) return
          const { text, refusal } = reply("before", event, event.cwd, call(event))
          hold(event, text)
          if (refusal) return { decision: "deny", reason: refusal }
        },
      }),
  ]
  return () => disposers.forEach((dispose) => dispose && dispose())
}
