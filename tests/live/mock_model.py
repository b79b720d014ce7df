"""A stand-in for the Anthropic Messages API, on loopback. It notes each prompt; a keyword picks the answer."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        #: The user's text of each turn, as it arrived.
        self.prompts = []
        #: A SLOW answer stops half way until this is set.
        self.go_on = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.go_on.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that is killed in mid-answer is part of the tests."""

    def answer(self, request):
        """Pieces of text, or a tool call as a dict."""
        if not request.get("tools"):  # a side request, such as for a window title
            return ["Title"]
        content = next(m["content"] for m in reversed(request["messages"]) if m["role"] == "user")
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        texts = [b["text"] for b in blocks if b["type"] == "text" and not b["text"].startswith("<system-reminder>")]
        if not texts:
            return ["The tool has answered."]
        prompt = texts[-1]
        self.prompts.append(prompt)
        if prompt.startswith("SAY "):
            return [prompt.removeprefix("SAY ").swapcase()]
        if prompt.startswith("TOOL "):
            return {"command": prompt.removeprefix("TOOL "), "description": "Run it"}
        if prompt.startswith("SLOW"):
            return self._stalling()
        return [f"Reply number {len(self.prompts)}."]

    def _stalling(self):
        yield "The first half.\n\n"
        self.go_on.wait()
        yield "The second half."


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        if "count_tokens" in self.path:
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(b'{"input_tokens": 1}')
            return
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self._stream(request, self.server.answer(request))

    def _stream(self, request, answer):
        turn = len(self.server.prompts)
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{turn}_{id(request)}", "type": "message", "role": "assistant", "content": []}
        self._event("message_start", message={**message, "model": request["model"], "usage": usage})
        if isinstance(answer, dict):
            block = {"type": "tool_use", "id": f"toolu_{turn}", "name": "Bash", "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(answer)}]
        else:
            block = {"type": "text", "text": ""}
            deltas = ({"type": "text_delta", "text": text} for text in answer)
        self._event("content_block_start", index=0, content_block=block)
        for delta in deltas:
            self._event("content_block_delta", index=0, delta=delta)
        self._event("content_block_stop", index=0)
        reason = "tool_use" if isinstance(answer, dict) else "end_turn"
        self._event("message_delta", delta={"stop_reason": reason}, usage=usage)
        self._event("message_stop")

    def _event(self, kind, **fields):
        self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())
