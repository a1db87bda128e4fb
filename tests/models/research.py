"""Questions about the source of the Python library requests 2.32.3. They are model-written."""

import re

from harness import Run

# Each question, and a pattern for its answer.
QUESTIONS = {
    "Which file defines the class CaseInsensitiveDict?": r"structures\.py",
    "What is the value of DEFAULT_POOLSIZE?": r"\b10\b",
    "Which class does TooManyRedirects inherit from?": r"\bRequestException\b",
    "How many redirects does a session follow by default?": r"\b30\b",
    "Which environment variable is read if REQUESTS_CA_BUNDLE is not set?": r"CURL_CA_BUNDLE",
    "Which function reads credentials from a netrc file?": r"get_netrc_auth",
    "What is the oldest Python version that setup.py accepts?": r"\b3\.8\b",
    "On what date was version 2.31.0 released?": r"2023-05-22|May 22(nd)?,? 2023",
}


def mark(run: Run, answer: str) -> str:
    """A model may know this library, so an answer counts only if a tool's result shows it too."""
    if run.result["outcome"] != "answer":
        return "no answer"
    if not re.search(answer, run.result["text"]):
        return "wrong"
    was_read = any(re.search(answer, event["content"]) for event in run.events("tool_result"))
    return "right" if was_read else "guessed"
