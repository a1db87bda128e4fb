"""Drives Belay over pipes: agent.py PROMPT [OPTIONS OF `belay chat`...]

It approves writes to Markdown files, denies all else that needs approval, and prints the answer.
"""

import json
import subprocess
import sys


def main(prompt: str, *options: str) -> int:
    command = ["belay", "chat", "--json", *options]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8") as belay:
        assert belay.stdin and belay.stdout

        def send(**message: object) -> None:
            print(json.dumps(message), file=belay.stdin, flush=True)

        send(type="prompt", text=prompt)
        for event in map(json.loads, belay.stdout):
            if event["type"] == "approval_request":
                path = event["input"].get("file_path", "")
                approve = event["tool"] == "write_file" and path.endswith(".md")
                send(type="approval", call_id=event["call_id"], approve=approve)
            elif event["type"] == "input_error":
                print(event["message"], file=sys.stderr)
                belay.stdin.close()
            elif event["type"] == "result":
                print(event["text"])
                belay.stdin.close()  # Belay ends the session, and exits.
    return belay.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
