"""A stand-in for the model behind each agent, on loopback. It notes each prompt; a keyword picks the answer.

SAY text   the text, with its case swapped       LONG n       n numbered lines of Markdown
SLOW       half an answer, until `go_on` is set  FAIL status  that HTTP error
TOOL line  asks to run the line in a shell       SCRIPT       gives each answer in `script`, one after another
TOOL a AND b   asks for both at once             RECALL       what SAY has been given in this conversation
"""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.live import dialects

FAILURES = {400: "The mock refuses this request.", 401: "The mock knows no such key.", 429: "The mock has had enough."}


def long_answer(lines):
    return "\n".join(f"Line {n} of the **long** answer." for n in range(1, lines + 1))


class MockModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        #: The user's text of each turn, as it arrived.
        self.prompts = []
        #: The last turn's whole request.
        self.request = None
        self.script = []
        #: aider offers none, and takes a command from a code block.
        self.offers_tools = True
        #: Takes off what the agent puts around a prompt.
        self.users_words = str
        self.go_on = threading.Event()
        #: While this is clear, no answer begins.
        self.may_answer = threading.Event()
        self.may_answer.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(None,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.go_on.set()
        self.may_answer.set()
        # It does not poll, so that it adds nothing to a measurement. A connection is what wakes it to stop.
        stopping = threading.Thread(target=self.shutdown)
        stopping.start()
        while stopping.is_alive():
            socket.create_connection(self.server_address).close()
            stopping.join(0.01)
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that is killed in mid-answer is part of the tests."""

    def answer(self, dialect, request):
        """Pieces as in `dialects`, or an HTTP status."""
        if self.offers_tools and not request.get("tools"):  # a side request, such as for a window title
            return ["Title"]
        self.request = request
        heard = [(who, self.users_words(text) if who == "user" else text) for who, text in dialect.heard(request)]
        who, prompt = heard[-1]
        if self.script and (who == "tool" or prompt == "SCRIPT"):
            step = self.script.pop(0)
            return [step] if isinstance(step, dialects.ToolCall) else step
        if who == "tool":
            return ["The tool has answered."]
        self.prompts.append(prompt)
        self.may_answer.wait()
        keyword, _, rest = prompt.partition(" ")
        match keyword:
            case "SAY":
                return [rest.swapcase()]
            case "LONG":
                return long_answer(int(rest)).splitlines(keepends=True)
            case "SLOW":
                return self._stalling()
            case "FAIL":
                return int(rest)
            case "TOOL" if self.offers_tools:
                return [dialects.ToolCall(command) for command in rest.split(" AND ")]
            case "TOOL":
                return [f"Run this:\n\n```bash\n{rest}\n```\n"]
            case "RECALL":
                return [", ".join(text[4:] for _, text in heard if text.startswith("SAY ")) or "Nothing."]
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
        if "count" in self.path:
            return self._whole(200, {"input_tokens": 1, "totalTokens": 1})
        dialect = dialects.for_path(self.path)
        answer = self.server.answer(dialect, request)
        if isinstance(answer, int):
            return self._whole(answer, dialect.error(answer, FAILURES[answer]))
        events = dialect.events(request, answer)
        if self.path.endswith(":generateContent"):
            return self._whole(200, next(events))
        if dialect is dialects.Chat and not request.get("stream"):
            message = {"role": "assistant", "content": "".join(answer)}
            return self._whole(200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})
        self._begin(200, "text/event-stream")
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode())
        return None

    def _begin(self, status, kind):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("X-Should-Retry", "false")
        if status == 429:
            self.send_header("Anthropic-Ratelimit-Unified-Status", "rejected")
            self.send_header("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
            self.send_header("Anthropic-Ratelimit-Unified-Reset", str(dialects.RESETS_AT))
        self.end_headers()

    def _whole(self, status, body):
        self._begin(status, "application/json")
        self.wfile.write(json.dumps(body).encode())
