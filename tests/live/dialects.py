"""As much of each vendor's streaming API as the agents need.

`heard` gives what the user and the tools have said in a request, as (who, text). `events` streams an answer, which is
pieces of text, ToolCalls and NEW_BLOCK.
"""

import itertools
import json
import uuid
from typing import NamedTuple

#: What every request is said to have cost.
INPUT_TOKENS, OUTPUT_TOKENS = 100, 7
#: Between two pieces of text that are to be blocks of their own.
NEW_BLOCK = object()
#: When a usage limit ends.
RESETS_AT = 2_000_000_000


class ToolCall(NamedTuple):
    command: str = ""
    #: Another tool than the agent's shell.
    name: str | None = None
    arguments: dict | None = None

    def for_agent(self, request):
        """The tool's name and its arguments."""
        if self.name:
            return self.name, self.arguments
        offered = json.dumps(request["tools"])
        if '"name": "exec_command"' in offered:
            return "exec_command", {
                "cmd": self.command,
                "sandbox_permissions": "require_escalated",
                "justification": "Run?",
            }
        name = next(name for name in ("Bash", "bash", "run_shell_command") if f'"name": "{name}"' in offered)
        return name, {"command": self.command, "description": "Run it"}


def for_path(path):
    dialects = {"/messages": Anthropic, "/responses": Responses, "/chat/completions": Chat}
    return next((dialect for part, dialect in dialects.items() if part in path), Google)


def _blocks(answer):
    """Each is a ToolCall, or the pieces of a text as they come."""
    for kind, pieces in itertools.groupby(answer, type):
        if kind is not object:
            yield from [pieces] if kind is str else pieces  # noqa: B031


def _texts(content):
    """Less what an agent adds of its own."""
    parts = [{"text": content}] if isinstance(content, str) else content or []
    added = ("<system-reminder>", "[Tool call refused")
    return [part["text"] for part in parts if "text" in part and not part["text"].startswith(added)]


class Anthropic:
    @staticmethod
    def heard(request):
        for content in (message["content"] for message in request["messages"] if message["role"] == "user"):
            for block in content if isinstance(content, list) else ():
                if block["type"] == "tool_result":
                    yield "tool", "".join(_texts(block.get("content")))
            yield from (("user", text) for text in _texts(content)[-1:])

    @staticmethod
    def error(status, message):
        kind = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}[status]
        return {"type": "error", "error": {"type": kind, "message": message}}

    @staticmethod
    def events(request, answer):
        usage, reason = {"input_tokens": INPUT_TOKENS, "output_tokens": 1}, "end_turn"
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "content": []}
        yield {"type": "message_start", "message": {**message, "model": request["model"], "usage": usage}}
        for index, block in enumerate(_blocks(answer)):
            if isinstance(block, ToolCall):
                (name, arguments), reason = block.for_agent(request), "tool_use"
                start = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": {}}
                deltas = [{"type": "input_json_delta", "partial_json": json.dumps(arguments)}]
            else:
                start, deltas = {"type": "text", "text": ""}, ({"type": "text_delta", "text": text} for text in block)
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": OUTPUT_TOKENS}}
        yield {"type": "message_stop"}


class Responses:
    """OpenAI's, for Codex."""

    @staticmethod
    def heard(request):
        for item in request["input"]:
            if item.get("type") == "function_call_output":
                yield "tool", "".join(_texts(item["output"]))
            elif item.get("role") == "user":
                yield "user", item["content"][-1]["text"]

    @staticmethod
    def error(status, message):
        if status == 429:
            return {"error": {"type": "usage_limit_reached", "message": message, "resets_at": RESETS_AT}}
        return {"error": {"type": "invalid_request", "message": message}}

    @staticmethod
    def events(request, answer):
        response = {"id": uuid.uuid4().hex}
        yield {"type": "response.created", "response": response}
        for block in _blocks(answer):
            if isinstance(block, ToolCall):
                name, arguments = block.for_agent(request)
                item = {"type": "function_call", "call_id": uuid.uuid4().hex, "name": name}
                item["arguments"] = json.dumps(arguments)
            else:
                item = {"type": "message", "id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "content": []}
                yield {"type": "response.output_item.added", "item": item}
                whole = ""
                for text in block:
                    whole += text
                    yield {"type": "response.output_text.delta", "delta": text}
                item = {**item, "content": [{"type": "output_text", "text": whole}]}
            yield {"type": "response.output_item.done", "item": item}
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": 107}
        yield {"type": "response.completed", "response": {**response, "usage": usage}}


class Chat:
    """OpenAI's Chat Completions, which most other agents take."""

    error = Responses.error

    @staticmethod
    def heard(request):
        for message in request["messages"]:
            if message["role"] in ("user", "tool"):
                yield from ((message["role"], text) for text in _texts(message["content"])[-1:])

    @staticmethod
    def events(request, answer):
        chunk = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 0, "model": request["model"]}
        calls = 0
        for block in _blocks(answer):
            if isinstance(block, ToolCall):
                name, arguments = block.for_agent(request)
                call = {"index": calls, "id": f"call_{uuid.uuid4().hex}", "type": "function"}
                deltas = [{"tool_calls": [call | {"function": {"name": name, "arguments": json.dumps(arguments)}}]}]
                calls += 1
            else:
                deltas = ({"content": text} for text in block)
            yield from (chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **each}}]} for each in deltas)
        yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}]}
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": 107}
        yield chunk | {"choices": [], "usage": usage}
        yield "[DONE]"


class Google:
    @staticmethod
    def heard(request):
        for last in (content["parts"][-1] for content in request["contents"] if content["role"] == "user"):
            yield ("user", last["text"]) if "text" in last else ("tool", json.dumps(last))

    @staticmethod
    def error(status, message):
        kind = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED"}[status]
        return {"error": {"code": status, "message": message, "status": kind}}

    @staticmethod
    def events(request, answer):
        for block in _blocks(answer):
            if isinstance(block, ToolCall):
                parts = [{"functionCall": dict(zip(("name", "args"), block.for_agent(request), strict=True))}]
            else:
                parts = ({"text": text} for text in block)
            yield from ({"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts)
        ending = {"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS, "totalTokenCount": 107}
        yield {"candidates": [ending], "usageMetadata": usage}
