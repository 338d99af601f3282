"""A model on loopback that plays a script, in the wire formats of the hosts' vendors."""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Turn(NamedTuple):
    """One reply: some words, and then perhaps a tool call."""

    words: str = ""
    tool: str = ""
    arguments: object = None
    context: int = 50  # tokens in use; many make a host compact


USAGE_LIMIT = Turn("You have reached your usage limit.")  # sent as the server's refusal


def anthropic(turn, request):
    id = uuid.uuid4().hex
    usage = {"input_tokens": turn.context, "output_tokens": 5}
    head = {"id": f"msg_{id}", "role": "assistant", "model": request["model"], "content": []}
    events = [("message_start", {"message": {"type": "message", "usage": usage, **head}})]
    parts = []
    if turn.words:
        parts.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": turn.words}))
    if turn.tool:
        opening = {"type": "tool_use", "id": f"toolu_{id}", "name": turn.tool, "input": {}}
        arguments = json.dumps(turn.arguments)
        parts.append((opening, {"type": "input_json_delta", "partial_json": arguments}))
    for index, (opening, filling) in enumerate(parts):
        events.append(("content_block_start", {"index": index, "content_block": opening}))
        events.append(("content_block_delta", {"index": index, "delta": filling}))
        events.append(("content_block_stop", {"index": index}))
    ending = {"stop_reason": "tool_use" if turn.tool else "end_turn"}
    return [*events, ("message_delta", {"delta": ending, "usage": usage}), ("message_stop", {})]


def openai_responses(turn, request):
    id = uuid.uuid4().hex
    output = []
    if turn.words:
        content = [{"type": "output_text", "text": turn.words}]
        output.append({"type": "message", "id": f"m{id}", "role": "assistant", "content": content})
    if turn.tool:  # Codex's models reach every tool through JavaScript
        script = f"text(await tools.{turn.tool}({json.dumps(turn.arguments)}));"
        output.append({"type": "custom_tool_call", "call_id": id, "name": "exec", "input": script})
    usage = {"input_tokens": turn.context, "output_tokens": 5, "total_tokens": turn.context + 5}
    return [
        ("response.created", {"response": {"id": id}}),
        *(("response.output_item.done", {"item": item}) for item in output),
        ("response.completed", {"response": {"id": id, "usage": usage}}),
    ]


def openai_chat(turn, request):
    delta = {"role": "assistant", "content": turn.words}
    if turn.tool:
        function = {"name": turn.tool, "arguments": json.dumps(turn.arguments)}
        call = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}
        delta["tool_calls"] = [call]
    choice = {"index": 0, "finish_reason": "tool_calls" if turn.tool else "stop"}
    usage = {
        "prompt_tokens": turn.context,
        "completion_tokens": 5,
        "total_tokens": turn.context + 5,
    }
    reply = {"id": uuid.uuid4().hex, "created": 1, "model": request["model"], "usage": usage}
    if not request.get("stream"):
        return reply | {"object": "chat.completion", "choices": [choice | {"message": delta}]}
    chunk = reply | {"object": "chat.completion.chunk", "choices": [choice | {"delta": delta}]}
    return [(None, chunk), (None, "[DONE]")]


def gemini(turn, request):
    parts = [{"text": turn.words}] if turn.words else []
    parts += [{"functionCall": {"name": turn.tool, "args": turn.arguments}}] if turn.tool else []
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    usage = {"promptTokenCount": turn.context, "totalTokenCount": turn.context + 5}
    return {"candidates": [candidate], "usageMetadata": usage}


# By the last word of the address. A list is sent as events, and anything else as one object.
FORMATS = {
    "messages": anthropic,
    "responses": openai_responses,
    "completions": openai_chat,
    "generateContent": gemini,
    "streamGenerateContent": lambda turn, request: [(None, gemini(turn, request))],
}


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = []
        self.requests = []  # those of the agent's own turns, as text
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reply_to(self, request):
        """A request that offers no tools is the host's own, for a title or a summary."""
        text = json.dumps(request, ensure_ascii=False)
        if not (request.get("tools") or '"additional_tools"' in text):
            return Turn("A summary that keeps nothing.")
        self.requests.append(text)
        return self.script.pop(0) if self.script else Turn("Nothing to add.")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        """Some hosts use only a model that the server lists."""
        if not self.path.endswith("/v1/models"):
            self.send_error(404)
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": [{"id": "script"}]}).encode())

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        encode = FORMATS.get(re.split("[/:]", self.path.partition("?")[0])[-1])
        if not encode:
            self.send_error(404)
            return
        request = json.loads(body)
        if (turn := self.server.reply_to(request)) is USAGE_LIMIT:
            self.refuse(turn.words)
            return
        reply = encode(turn, request)
        is_stream = isinstance(reply, list)
        text = "".join(event(*each) for each in reply) if is_stream else json.dumps(reply)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def refuse(self, message):
        error = {"type": "rate_limit_error", "message": message}
        text = json.dumps({"type": "error", "error": error})
        self.send_response(429)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.send_header("x-should-retry", "false")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


def event(name, data):
    if name:
        return f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n"
    return f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n"
