"""As much of each vendor's streaming API as its agent needs. `prompt` is None when a tool's result comes last."""

import json
import uuid
from typing import NamedTuple


class ToolCall(NamedTuple):
    command: str = ""
    #: For Claude, another tool than its shell.
    name: str = "Bash"
    arguments: dict | None = None


def for_path(path):
    return Anthropic if "/messages" in path else OpenAI if "/responses" in path else Google


class Anthropic:
    @staticmethod
    def prompt(request):
        content = next(m["content"] for m in reversed(request["messages"]) if m["role"] == "user")
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        texts = [b["text"] for b in blocks if b["type"] == "text" and not b["text"].startswith("<system-reminder>")]
        return texts[-1] if texts else None

    @staticmethod
    def error(status, message):
        kind = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}[status]
        return {"type": "error", "error": {"type": kind, "message": message}}

    @staticmethod
    def events(request, answer):
        name, usage = uuid.uuid4().hex, {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{name}", "type": "message", "role": "assistant", "content": []}
        yield {"type": "message_start", "message": {**message, "model": request["model"], "usage": usage}}
        if isinstance(answer, ToolCall):
            block = {"type": "tool_use", "id": f"toolu_{name}", "name": answer.name, "input": {}}
            arguments = json.dumps(answer.arguments or {"command": answer.command, "description": "Run it"})
            deltas = [{"type": "input_json_delta", "partial_json": arguments}]
        else:
            block = {"type": "text", "text": ""}
            deltas = ({"type": "text_delta", "text": text} for text in answer)
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        reason = "tool_use" if isinstance(answer, ToolCall) else "end_turn"
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
        yield {"type": "message_stop"}


class OpenAI:
    @staticmethod
    def prompt(request):
        last = request["input"][-1]
        return last["content"][-1]["text"] if last.get("role") == "user" else None

    @staticmethod
    def error(status, message):
        return {"error": {"type": "usage_limit_reached" if status == 429 else "invalid_request", "message": message}}

    @staticmethod
    def events(request, answer):
        name = uuid.uuid4().hex
        yield {"type": "response.created", "response": {"id": name}}
        if isinstance(answer, ToolCall):
            asked = {"cmd": answer.command, "sandbox_permissions": "require_escalated", "justification": "Run it?"}
            item = {"type": "function_call", "call_id": name, "name": "exec_command", "arguments": json.dumps(asked)}
        else:
            item = {"type": "message", "id": f"msg_{name}", "role": "assistant", "content": []}
            yield {"type": "response.output_item.added", "item": item}
            whole = ""
            for text in answer:
                whole += text
                yield {"type": "response.output_text.delta", "delta": text}
            item = {**item, "content": [{"type": "output_text", "text": whole}]}
        yield {"type": "response.output_item.done", "item": item}
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        yield {"type": "response.completed", "response": {"id": name, "usage": usage}}


class Google:
    @staticmethod
    def prompt(request):
        parts = request["contents"][-1]["parts"]
        return parts[-1].get("text")

    @staticmethod
    def error(status, message):
        kind = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED"}[status]
        return {"error": {"code": status, "message": message, "status": kind}}

    @staticmethod
    def events(request, answer):
        if isinstance(answer, ToolCall):
            parts = [{"functionCall": {"name": "run_shell_command", "args": {"command": answer.command}}}]
        else:
            parts = ({"text": text} for text in answer)
        for part in parts:
            yield {"candidates": [{"content": {"role": "model", "parts": [part]}}]}
        ending = {"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": "STOP"}
        yield {"candidates": [ending], "usageMetadata": {"promptTokenCount": 1, "totalTokenCount": 2}}
