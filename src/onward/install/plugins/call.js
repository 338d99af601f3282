import { spawnSync } from "node:child_process"
import { delimiter } from "node:path"

// Where `onward` lies, for an agent whose PATH lacks it. A project's copy of this file names none.
const FOLDER = ""

function runOptions(cwd) {
  const env = FOLDER ? { ...process.env, PATH: `${process.env.PATH}${delimiter}${FOLDER}` } : process.env
  return { cwd, env, encoding: "utf8", timeout: 10000, windowsHide: true }
}

// Runs one of Onward's hooks. If the command is missing, slow or failing, the reply is empty.
function callOnward(host, event, payload) {
  try {
    const options = { ...runOptions(payload.cwd), input: JSON.stringify(payload) }
    return JSON.parse(spawnSync("onward", ["hook", host, event], options).stdout) ?? {}
  } catch {
    return {}
  }
}

