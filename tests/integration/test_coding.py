"""`coding` builds, fixes and commits small projects. Replies are scripted, and calls approved."""

import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import REPOSITORY, Belay, Json, free_port, installed, replay

Step = tuple[str, Json]


def bash(command: str, **more: object) -> Step:
    return "bash", {"command": command, **more}


def edit(path: str, old: str, new: str) -> Step:
    return "edit_file", {"file_path": path, "old_string": old, "new_string": new}


class Project(Belay):
    def run_outside(self, *command: str) -> str:
        return subprocess.check_output(command, cwd=self.workspace, env=self.env, text=True)

    def create(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.workspace / name).parent.mkdir(parents=True, exist_ok=True)
            (self.workspace / name).write_text(text)
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
            self.run_outside("git", *arguments)

    def work(self, *steps: Step) -> list[Json]:
        """Approves every call that is asked about, and gives each step's result."""
        model = replay(self.folder, *([step] for step in steps), "ok")
        command = [str(REPOSITORY / "build/bin/belay"), "chat", "--json", "-m", "coding"]
        results = []
        with subprocess.Popen(
            [*command, f"--model={model}"],
            cwd=self.workspace,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as chat:
            assert chat.stdin and chat.stdout
            print(json.dumps({"type": "prompt", "text": "Fix it."}), file=chat.stdin, flush=True)
            for event in map(json.loads, chat.stdout):
                if event["type"] == "approval_request":
                    yes = {"type": "approval", "call_id": event["call_id"], "approve": True}
                    print(json.dumps(yes), file=chat.stdin, flush=True)
                elif event["type"] == "tool_result":
                    results.append(event)
                elif event["type"] == "result":
                    break
        assert len(results) == len(steps)
        return results

    def fix_and_commit(self, prepare: str, test: str, fix: Step, *more: Step) -> list[Json]:
        """The test fails, and passes after the fix. Gives the results of `more`."""
        results = self.work(
            bash(prepare), bash(test), fix, bash(test), bash("git commit -qam Fix"), *more
        )
        failed = [index for index, result in enumerate(results) if result["is_error"]]
        assert failed == [1], [result["content"] for result in results]
        assert self.run_outside("git", "log", "--format=%s") == "Fix\nStart\n"
        assert self.run_outside("git", "status", "--short") == ""
        home = Path(self.env["HOME"])
        assert {path.name for path in home.iterdir()} == {".gitconfig", ".cache"}
        assert [path.name for path in (home / ".cache").iterdir()] == ["belay"]
        return results[5:]


@pytest.fixture
def project() -> Iterator[Project]:
    # Under /tmp, the sandbox's private /tmp would stand in for the home folder.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        made = Project(Path(folder))
        home = Path(made.env["HOME"])
        home.mkdir()
        (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.test\n")
        go = shutil.which("go") or installed("go", "go")
        folders = [installed("node", "node").parent, Path(go).parent, made.env["PATH"]]
        made.env["PATH"] = os.pathsep.join(map(str, folders))
        yield made


def test_go_from_a_subfolder_of_a_worktree(project):
    project.create(
        {
            "app/go.mod": "module app\n",
            "app/add.go": "package app\n\nfunc Add(a, b int) int { return a - b }\n",
            "app/add_test.go": 'package app\n\nimport "testing"\n\n'
            "func TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n",
            "README.md": "An app.\n",
        }
    )
    project.run_outside("git", "worktree", "add", "-q", "../tree")
    project.workspace = project.folder / "tree/app"
    changes, version = project.fix_and_commit(
        "go build ./...",
        "go test -vet=off ./...",
        edit("add.go", "a - b", "a + b"),
        bash("git status --short; git show --format= --name-only"),
        bash("go version"),
    )
    assert changes["content"] == "app/add.go\n"
    assert version["content"].startswith("go version")


def test_node_with_a_dependency_and_a_server(project):
    port = free_port()
    project.create(
        {
            ".gitignore": "node_modules\npackage-lock.json\n*.tgz\n",
            "package.json": json.dumps(
                {"scripts": {"test": "node test.js"}, "dependencies": {"one": "file:one-1.0.0.tgz"}}
            ),
            "one/package.json": '{"name": "one", "version": "1.0.0"}',
            "one/index.js": "module.exports = 1;\n",
            "two.js": "module.exports = require('one') - 1;\n",
            "test.js": "require('assert').equal(require('./two'), 2);\n",
            "server.js": "require('http').createServer((_, reply) => "
            f"reply.end(`is ${{require('./two')}}`)).listen({port}, '127.0.0.1');\n",
        }
    )
    started, page, removed = project.fix_and_commit(
        "npm pack ./one && npm install --offline --no-audit",
        "npm test",
        edit("two.js", "- 1", "+ 1"),
        bash("node server.js", run_in_background=True),
        bash(f"curl -s --retry 30 --retry-delay 1 --retry-connrefused http://127.0.0.1:{port}/"),
        bash("rm one-1.0.0.tgz"),
    )
    assert "Job 1 is running" in started["content"]
    assert page["content"] == "is 2"
    assert not removed["is_error"] and not (project.workspace / "one-1.0.0.tgz").exists()


def test_python_in_a_virtualenv_with_worker_processes(project):
    with zipfile.ZipFile(project.workspace / "one-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("one.py", "ONE = 1\n")
        wheel.writestr("one-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: one\nVersion: 1\n")
        wheel.writestr("one-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("one-1.dist-info/RECORD", "")
    project.create(
        {
            ".gitignore": ".venv\n__pycache__\n",
            "step.py": "from one import ONE\n\ndef step(n):\n    return n - ONE\n",
            "test_step.py": "import multiprocessing, unittest\nfrom step import step\n\n"
            "class Step(unittest.TestCase):\n    def test_in_workers(self):\n"
            "        with multiprocessing.get_context('forkserver').Pool(1) as pool:\n"
            "            self.assertEqual(pool.map(step, [1]), [2])\n",
        }
    )
    project.fix_and_commit(
        "python3 -m venv .venv && .venv/bin/pip install --no-index ./one-1-py3-none-any.whl",
        ".venv/bin/python -B -m unittest",
        edit("step.py", "n - ONE", "n + ONE"),
    )
