// Connects OpenCode to Onward. If the `onward` command is missing, slow or failing, it does nothing.
import { spawnSync } from "node:child_process"

const TOOLS = ["bash", "edit", "write", "multiedit", "apply_patch"]

export const Onward = async ({ client, directory }) => {
  const briefs = new Map()
  const compacted = new Set()
  const subagents = new Set()
  const warnings = new Map() // by call, until its result is there to carry them

  const ask = (...given) => reply(...given).text ?? ""

  function reply(event, session, details = {}) {
    if (!session || (subagents.has(session) && event !== "before")) return {}
    try {
      const input = JSON.stringify({ session_id: session, cwd: directory, ...details })
      const options = { cwd: directory, input, encoding: "utf8", timeout: 10000 }
      return JSON.parse(spawnSync("onward", ["hook", "opencode", event], options).stdout) ?? {}
    } catch {
      return {}
    }
  }

  return {
    // It runs before every request, so the brief is kept until a compaction outdates it.
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!briefs.has(sessionID)) {
        const source = compacted.has(sessionID) ? "compact" : "startup"
        briefs.set(sessionID, ask("start", sessionID, { source }))
      }
      if (briefs.get(sessionID)) output.system.push(briefs.get(sessionID))
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const prompt = typed.map((part) => part.text).join("\n")
      const text = prompt && ask("prompt", sessionID, { prompt, prompt_id: message.id })
      if (!text) return
      const id = `${parts.at(-1).id}onward`
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (!TOOLS.includes(tool)) return
      const { text, refusal } = reply("before", sessionID, { tool_name: tool, tool_input: args })
      if (refusal) throw new Error(refusal)
      if (text) warnings.set(callID, text)
    },
    "tool.execute.after": async ({ tool, sessionID, callID }, output) => {
      if (!TOOLS.includes(tool)) return
      const reminder = ask("tool", sessionID, { tool_name: tool })
      const text = [warnings.get(callID), reminder].filter(Boolean).join("\n")
      warnings.delete(callID)
      if (text) output.output += `\n\n${text}`
    },
    "shell.env": async ({ sessionID }, output) => {
      if (sessionID) output.env.ONWARD_OPENCODE_SESSION = sessionID
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID
      if (type === "session.created" && properties.info?.parentID) subagents.add(properties.info.id)
      if (type === "session.compacted") {
        compacted.add(id)
        briefs.delete(id)
      }
      const text = type === "session.idle" && ask("stop", id)
      if (text) {
        client.session.prompt({ path: { id }, body: { parts: [{ type: "text", text }] } }).catch(() => {})
      }
    },
  }
}
