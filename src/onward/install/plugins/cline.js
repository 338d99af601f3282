// Connects Cline to Onward. Its hook files cannot speak at the start, and a plugin can.
import { execFile } from "node:child_process"

const TOOLS = ["run_commands", "editor", "apply_patch"]
const PATIENCE = 2500 // milliseconds; Cline ends a plugin whose hook takes 3000

let session // Cline loads the plugin anew for each conversation
let hasBegun = false
const unsaid = [] // what came too late for its own hook goes with the next

function ask(event, { parentAgentId }, details = {}) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE)
    const child = execFile("onward", ["hook", "cline", event], runOptions(session.cwd), (_, output) => {
      const { text, refusal } = parsed(output)
      if (text && event !== "stop") unsaid.push(text) // a plugin cannot prolong a turn
      clearTimeout(timer)
      resolve(refusal)
    })
    child.stdin?.on("error", () => {}).end(JSON.stringify({ ...session, agent_id: parentAgentId, ...details }))
  })
}

function parsed(output) {
  try {
    return JSON.parse(output) ?? {}
  } catch {
    return {}
  }
}

const say = () => (unsaid.length ? { appendContext: unsaid.splice(0).join("\n") } : undefined)

function call({ toolName }, input) {
  if (toolName !== "run_commands") return { tool_name: toolName, tool_input: input }
  const line = (one) => (typeof one === "string" ? one : [one?.command ?? one?.cmd, ...(one?.args ?? [])].join(" "))
  return { tool_name: toolName, tool_input: { command: [input?.commands ?? input].flat().map(line).join("\n") } }
}

export default {
  name: "onward",
  manifest: { capabilities: ["hooks"] },
  setup(_, context) {
    session = { session_id: context.session?.sessionId, cwd: context.cwd ?? context.workspaceInfo?.rootPath }
  },
  hooks: {
    async beforeRun({ snapshot }) {
      if (snapshot.parentAgentId) return
      const source = snapshot.messages.some(({ role }) => role === "assistant") ? "resume" : "startup"
      const typed = snapshot.messages.findLast(({ role, metadata }) => role === "user" && metadata?.userRunSpan !== 0)
      const text = (typed?.content ?? []).map((part) => part.text ?? "").join("\n")
      const prompt = text.replace(/<\/?user_input\b[^>]*>/g, "")
      const opening = hasBegun || ask("start", snapshot, { source })
      hasBegun = true
      await Promise.all([opening, ask("prompt", snapshot, { prompt, prompt_id: typed?.id })])
      return say()
    },
    async beforeTool({ snapshot, toolCall, input }) {
      const refusal = TOOLS.includes(toolCall.toolName) && (await ask("before", snapshot, call(toolCall, input)))
      if (refusal) return { skip: true, reason: refusal }
    },
    async afterTool({ snapshot, toolCall, input }) {
      if (TOOLS.includes(toolCall.toolName)) await ask("tool", snapshot, call(toolCall, input))
      return say()
    },
    async afterRun({ snapshot, result }) {
      await ask("stop", snapshot, { status: result.status })
    },
  },
}
