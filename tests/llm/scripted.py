"""A local server that speaks OpenAI's protocol, and answers as a test tells it to."""

import json
import threading
from collections import deque
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "secret-key-of-the-tests"


def completion(text, finish="stop", tokens=(500, 100), refusal=None):
    message = {"role": "assistant", "content": text, "refusal": refusal}
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1], "prompt_tokens_details": None}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": usage}


def error(status, message, kind="invalid_request_error"):
    return status, {"error": {"message": message, "type": kind, "param": None, "code": None}}


class Scripted(ThreadingHTTPServer):
    """Calls get what is in `script`, in turn, and then `answer`. Each may be a function of the body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.chats, self.paths = deque(), [], []
        self.answer = lambda body: completion(f"reply to {body['messages'][-1]['content']}")
        self.files, self.batches = {}, {}
        self.batch_status = "completed"  # what a batch turns into when it is next looked at
        self.lose_batch_reply = False
        self.queue_limit = None  # the most requests that may be in batches at once, and the words for more

    def chat(self, body):
        self.chats.append(body)
        step = self.script.popleft() if self.script else self.answer
        return step(body) if callable(step) else step

    def results(self, requests):
        """As a batch's output, which is in no particular order."""
        lines = []
        for request in map(json.loads, reversed(requests.splitlines())):
            status, body = self.chat(request["body"])
            response = {"status_code": status, "body": body}
            lines.append({"custom_id": request["custom_id"], "response": response, "error": None})
        return "".join(json.dumps(line) + "\n" for line in lines)

    def route(self, method, path, data):
        self.paths.append((method, path))
        match method, path.split("?")[0].split("/")[2:]:
            case "POST", ["chat", "completions"]:
                return self.chat(json.loads(data))
            case "POST", ["files"]:
                lines = [line for line in data.decode().splitlines() if line.startswith('{"custom_id"')]
                return 200, {"id": self.store("\n".join(lines))}
            case "GET", ["files", name, "content"]:
                return 200, self.files[name]
            case "POST", ["batches"]:
                batch = json.loads(data) | {"id": f"batch-{len(self.batches)}", "status": "validating"}
                self.batches[batch["id"]] = batch
                if self.queue_limit and self.queued() > self.queue_limit[0]:
                    full = {"code": "token_limit_exceeded", "message": self.queue_limit[1]}
                    batch |= {"status": "failed", "errors": {"data": [full]}}
                return error(500, "lost") if self.lose_batch_reply else (200, batch)
            case "GET", ["batches"]:
                return 200, {"data": [self.look(name) for name in self.batches], "has_more": False}
            case "GET", ["batches", name] if name in self.batches:
                return 200, self.look(name)
        return error(404, "no such thing")

    def queued(self):
        waiting = [each for each in self.batches.values() if each["status"] in ("validating", "in_progress")]
        return sum(len(self.files[each["input_file_id"]].splitlines()) for each in waiting)

    def store(self, text):
        self.files[name := f"file-{len(self.files)}"] = text
        return name

    def look(self, name):
        batch = self.batches[name]
        if batch["status"] in ("validating", "in_progress"):
            batch["status"], requests = self.batch_status, self.files[batch["input_file_id"]]
            if self.batch_status == "completed":
                batch["output_file_id"] = self.store(self.results(requests))
            elif self.batch_status == "expired":
                first, *late = requests.splitlines()
                batch["output_file_id"] = self.store(self.results(first))
                expired = {"response": None, "error": {"code": "batch_expired", "message": "out of time"}}
                lines = (json.dumps({"custom_id": json.loads(line)["custom_id"]} | expired) for line in late)
                batch["error_file_id"] = self.store("\n".join(lines))
            elif self.batch_status == "failed":
                batch["errors"] = {"data": [{"message": "too many queued tokens"}]}
        return batch


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body = self.server.route(self.command, self.path, data)
        encoded = (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(ConnectionError):  # The client may have given up.
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(encoded)))
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(encoded)

    do_GET = do_POST = respond

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Scripted() as server, pytest.MonkeyPatch.context() as patch:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        patch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        patch.setenv("OPENAI_API_KEY", KEY)
        try:
            yield server
        finally:
            server.shutdown()
