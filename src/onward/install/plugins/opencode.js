// Connects OpenCode 1 and 2, and Kilo, to Onward.
const HOST = /kilo\/plugins\/[^/]*$/.test(import.meta.url) ? "kilo" : "opencode"
const TOOLS = ["bash", "shell", "edit", "write", "multiedit", "apply_patch", "patch"]

function connect(directory) {
  const briefs = new Map()
  const compacted = new Set()
  const subagents = new Set()
  const warnings = new Map() // by call, until its result is there to carry them

  const ask = (...given) => reply(...given).text ?? ""

  function reply(event, session, details = {}) {
    if (!session || (subagents.has(session) && event !== "before")) return {}
    return callOnward(HOST, event, { session_id: session, cwd: directory, ...details })
  }

  return {
    ask,
    subagents,
    // It is wanted before every request, so it is kept until a compaction outdates it.
    brief(session) {
      const source = compacted.has(session) ? "compact" : "startup"
      if (!briefs.has(session)) briefs.set(session, ask("start", session, { source }))
      return briefs.get(session)
    },
    outdate(session) {
      compacted.add(session)
      briefs.delete(session)
    },
    before(session, call, tool, input) {
      if (!TOOLS.includes(tool)) return
      const { text, refusal } = reply("before", session, { tool_name: tool, tool_input: input })
      if (refusal) throw new Error(refusal)
      if (text) warnings.set(call, text)
    },
    after(session, call, tool) {
      if (!TOOLS.includes(tool)) return ""
      const texts = [warnings.get(call), ask("tool", session, { tool_name: tool })]
      warnings.delete(call)
      return texts.filter(Boolean).join("\n")
    },
  }
}

// OpenCode 1 and Kilo.
export const Onward = async ({ client, directory }) => {
  const onward = connect(directory)
  const finished = new Set() // the sessions whose latest message ends a turn as the model meant to
  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const brief = onward.brief(sessionID)
      if (brief) output.system.push(brief)
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const prompt = typed.map((part) => part.text).join("\n")
      const text = prompt && onward.ask("prompt", sessionID, { prompt, prompt_id: message.id })
      if (!text) return
      const id = `${parts.at(-1).id}onward`
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      onward.before(sessionID, callID, tool, args)
    },
    "tool.execute.after": async ({ tool, sessionID, callID }, output) => {
      const text = onward.after(sessionID, callID, tool)
      if (text) output.output += `\n\n${text}`
    },
    "shell.env": async ({ sessionID }, output) => {
      if (sessionID) output.env[`ONWARD_${HOST.toUpperCase()}_SESSION`] = sessionID
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID
      if (type === "session.created" && properties.info?.parentID) onward.subagents.add(properties.info.id)
      if (type === "session.compacted") onward.outdate(id)
      if (type === "message.updated" && properties.info.role === "assistant") {
        const { sessionID, finish, error } = properties.info
        if (finish === "stop" && !error) finished.add(sessionID)
        else finished.delete(sessionID)
      }
      if (type !== "session.idle") return
      // An agent that the user stopped, or that met a limit, must not be started again.
      const text = onward.ask("stop", id, { status: finished.delete(id) ? "completed" : "aborted" })
      if (text) {
        client.session.prompt({ path: { id }, body: { parts: [{ type: "text", text }] } }).catch(() => {})
      }
    },
  }
}

// OpenCode 2. Version 1 and Kilo may call this too, with a context that has no such hooks.
async function setup({ location, session, tool }) {
  if (!session?.hook || !tool?.hook) return
  const onward = connect(location.directory)
  const met = new Set()
  const say = (sessionID, text, more) => text && session.synthetic({ sessionID, text, ...more }).catch(() => {})

  async function meet(sessionID) {
    if (met.has(sessionID)) return
    met.add(sessionID)
    const info = await session.get({ sessionID }).catch(() => {})
    if (info?.parentID) onward.subagents.add(sessionID)
  }

  await session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    await meet(sessionID)
    const text = onward.ask("prompt", sessionID, { prompt: prompt.text, prompt_id: messageID })
    await say(sessionID, text, { resume: false })
  })
  await session.hook("context", async ({ sessionID, system }) => {
    await meet(sessionID)
    const text = onward.brief(sessionID)
    if (text) system.push({ type: "text", text })
  })
  await session.hook("compaction", ({ sessionID }) => onward.outdate(sessionID))
  await tool.hook("execute.before", (call) => onward.before(call.sessionID, call.id, call.tool, call.input))
  await tool.hook("execute.after", (call) => {
    const text = call.status === "completed" && onward.after(call.sessionID, call.id, call.tool)
    if (!text) return
    const { content = [] } = call.result
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content
    call.result = { ...call.result, content: [...blocks, { type: "text", text }] }
  })
  await session.hook("experimental.idle", async ({ sessionID }) => {
    await say(sessionID, onward.ask("stop", sessionID))
  })
}

export default { id: "onward", server: Onward, setup }
