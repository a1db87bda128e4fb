"""The installed package, as a plugin author and a packager use it."""

import json
import os
import re
import shutil
import tarfile

import pytest
from harness import REPOSITORY, SYSTEM_PATH
from package import BUILD, run

GREET = ("greet", '{"name": "world"}')


def run_demo(author, prefix):
    ran = author(
        *(prefix / "bin/kubectl-belay", "-n", "shop", "deploy/checkout", "-o", "json"),
        *("--model", "none"),
        *("--snapshot", prefix / "share/belay/deployments/kubernetes/demo/snapshot"),
    )
    assert json.loads(ran.out)["status"] == "confirmed"


def check_template(author, project):
    author.build_and_test(project)
    manifest = json.loads((project / "manifest.json").read_text())
    manifest["plugins"][0]["isolation"] = "process"
    (project / "isolated.json").write_text(json.dumps(manifest))
    for file in ("manifest.json", "isolated.json"):
        call = ("belay", "call", "-m", project / file)
        assert author(*call, *GREET).out == "Hello, world!\n"
        denied = author(*call, "greet", '{"name": "my password"}', expect=3)
        assert "blocked word" in denied.out


def test_the_demo_runs_from_a_moved_prefix(author, prefix):
    run_demo(author, prefix)


def test_the_prefix_is_complete_and_relocatable(prefix):
    bundled = {f"lib{file.parent.name}.so" for file in REPOSITORY.glob("plugins/*/plugin.cpp")}
    assert {file.name for file in (prefix / "lib/belay/plugins").iterdir()} == bundled
    assert json.loads((prefix / "share/belay/manifest.schema.json").read_text())["properties"]
    assert not [file for file in prefix.rglob("*") if file.is_symlink()]
    for file in [*prefix.glob("lib/cmake/belay/*"), prefix / "lib/pkgconfig/belay.pc"]:
        assert str(REPOSITORY) not in file.read_text()
        assert str(prefix.parent) not in file.read_text()


def test_a_new_cpp_project_and_then_the_guide(author, prefix):
    project = author.new("my tools/tickets")
    (project / "local.cmake").unlink()  # As in a clone.
    check_template(author, project)

    guide = (prefix / "share/doc/belay/guides/plugin-author.md").read_text()
    blocks = re.findall(r'```(\w+)(?: title="(.+?)( \(append\))?")?\n(.*?)```', guide, re.DOTALL)
    commands_run = 0
    for language, file, append, text in blocks:
        if file:
            with (project / file).open("a" if append else "w") as written:
                written.write(text)
        elif language == "console":
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, shown = step.split("\n", 1)
                printed = author("sh", "-c", f"({command}) 2>&1; true", cwd=project).out
                pattern = ".*".join(map(re.escape, shown.split("…")))
                assert re.fullmatch(pattern, printed, re.DOTALL), f"{command}\n{printed}"
                commands_run += 1
    assert commands_run >= 5


def anchors_in(page):
    headings = re.findall(r"^#+ (.+)$", without_code_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def without_code_blocks(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def dead_links_in(page):
    prose = re.sub(r"`[^`\n]*`", "", without_code_blocks(page))
    for link in re.findall(r"\]\((?!https?://)([^)]+)\)", prose):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors_in(target)):
            yield f"{page.name}: {link}"


def test_the_manual_has_no_dead_link(prefix):
    in_checkout = [REPOSITORY / "README.md", *(REPOSITORY / "docs").rglob("*.md")]
    installed = list((prefix / "share/doc/belay").rglob("*.md"))
    assert len(installed) == len(in_checkout)
    assert [link for page in in_checkout + installed for link in dead_links_in(page)] == []


def test_the_examples_are_installed_and_linked(prefix):
    listed = run("git", "ls-files", "--", "*/*", cwd=REPOSITORY / "sdk/examples", env=os.environ)
    examples = listed.out.splitlines()
    assert "cpp/word_count.cpp" in examples
    assert [
        file for file in examples if not (prefix / "share/belay/examples" / file).exists()
    ] == []
    reference = (prefix / "share/doc/belay/plugins.md").read_text()
    assert "](../../belay/examples/cpp/word_count.cpp)" in reference


def test_a_new_c_project_needs_no_cpp(author):
    project = author.new("C plugin é", "--lang", "c")
    (project / "local.cmake").unlink()
    author.env |= {"CXX": "/bin/false", "CFLAGS": "-std=c11 -Wall -Wextra -Wpedantic -Werror"}
    check_template(author, project)
    assert "Boost" not in (project / "build/CMakeCache.txt").read_text()

    (project / "cases.json").write_text(
        json.dumps([{"tool": "greet", "input": {"name": "x"}, "contains": "Goodbye"}])
    )
    author("ctest", "--test-dir", "build", cwd=project, expect=8)


def test_a_project_from_a_build_tree_that_is_not_on_path(author):
    author.env["PATH"] = SYSTEM_PATH
    printed = author(BUILD / "bin/belay", "new", "it's a test", "--lang", "c").out
    commands = printed.split("\n\n")[1]
    assert author("sh", "-ec", commands).out.endswith("Hello, world!\n")


def test_cmake_prefix_path_may_have_spaces(author, prefix):
    project = author.new("plugin", "--lang", "c")
    copy = shutil.copytree(prefix, author.home / "Program Files")
    author.env |= {"PATH": SYSTEM_PATH, "CMAKE_PREFIX_PATH": str(copy)}
    author.build_and_test(project)
    assert f"belay_DIR:PATH={copy}/" in (project / "build/CMakeCache.txt").read_text()


def test_a_missing_boost_is_named(author):
    project = author.new("plugin")
    failed = author(
        "cmake", "-B", "build", "-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON", cwd=project, expect=1
    )
    assert "Boost 1.81" in " ".join(failed.err.split())


def test_pkg_config_is_enough_for_c(author):
    project = author.new("plain", "--lang", "c")
    command = "cc -shared -fPIC plugin.c $(pkg-config --cflags --libs belay) -o libplain.so"
    author("sh", "-c", command, cwd=project)
    author("belay-conformance", "./libplain.so", "--cases", "cases.json", cwd=project)


def test_fetch_content_brings_the_sdk_alone(author):
    origin = author.home / "origin"
    for part in ("cmake", "host", "plugins", "sdk"):
        shutil.copytree(REPOSITORY / part, origin / part, ignore=shutil.ignore_patterns("target"))
    shutil.copy(REPOSITORY / "CMakeLists.txt", origin)
    author("git", "init", "--initial-branch=main", cwd=origin)
    author("git", "add", ".", cwd=origin)
    author("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "All", cwd=origin)

    project = author.new("fetched")
    (project / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(fetched LANGUAGES CXX)
        include(FetchContent)
        FetchContent_Declare(belay GIT_REPOSITORY {origin.as_uri()} GIT_TAG main)
        FetchContent_MakeAvailable(belay)
        belay_add_plugin(fetched plugin.cpp)
        if(BELAY_BUILD_HOST)
          add_custom_target(programs)
          add_dependencies(programs belay::belay belay::conformance)
        endif()
    """)
    author("sh", "-c", "cmake -B build && cmake --build build", cwd=project)
    assert "OPENSSL" not in (project / "build/CMakeCache.txt").read_text()
    assert "Hello" in author("belay", "call", "-m", "manifest.json", *GREET, cwd=project).out

    author("cmake", "-B", "build", "-DBELAY_BUILD_HOST=ON", cwd=project)
    assert "shell_guard_plugin" in author("make", "-C", "build", "help", cwd=project).out


def test_the_deb_and_the_tarball_run(author):
    author("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", author.home)
    (deb,) = author.home.glob("belay_*.deb")
    depends = author("dpkg-deb", "--field", deb, "Depends").out
    assert {"bubblewrap", "libc6", "libsqlite3-0"} <= set(re.split(r"[ ,\n]", depends))
    assert "boost" not in depends
    author("dpkg-deb", "--extract", deb, "deb")

    (tarball,) = author.home.glob("belay-*.tar.gz")
    author("tar", "-xf", tarball)
    with tarfile.open(tarball) as archive:
        (top,) = {name.split("/")[0] for name in archive.getnames()}

    for prefix in (author.home / "deb/usr", author.home / top):
        run_demo(author, prefix)
        for file in ("bin/belay-conformance", "share/bash-completion/completions/belay"):
            assert (prefix / file).stat().st_size > 0


def complete_in_bash(author, prefix, line):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _belay; printf '%s\n' "${COMPREPLY[@]}" """
    installed = prefix / "share/bash-completion/completions/belay"
    return author("bash", "-c", script, "bash", installed, *line.split(" ")).out.split()


def complete_in_fish(author, prefix, line):
    installed = prefix / "share/fish/vendor_completions.d/belay.fish"
    script = "source $argv[1]; complete --do-complete $argv[2]"
    listed = author("fish", "--no-config", "-c", script, installed, line).out
    return [row.split("\t")[0] for row in listed.splitlines()]


def complete_in_zsh(author, prefix, line):
    """Zsh completes only in a terminal. Tab there writes the completed line to a file."""
    (author.home / ".zshrc").write_text(f"""
        fpath=({prefix}/share/zsh/site-functions $fpath)
        autoload compinit && compinit -u
        finish() {{ zle complete-word; print -r -- $BUFFER >line; exit }}
        zle -N finish && bindkey '^I' finish
        PS1=ready
    """)
    script = """zmodload zsh/zpty; zpty shell zsh -i; zpty -r shell seen '*ready*'
                zpty -wn shell "$1"$'\t'; while zpty -r shell seen; do :; done"""
    author("timeout", "60", "zsh", "-fc", script, "zsh", line)
    return (author.home / "line").read_text().split()[-1:]


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish, complete_in_zsh])
def test_completion(author, prefix, complete):
    (author.home / "team.json").touch()
    (author.home / "folder").mkdir()
    (author.home / "folly").touch()
    for line, word in {
        "belay ex": "explain",
        "belay journal ver": "verify",
        "belay journal verify --hea": "--head",
        "belay run -m ku": "kubernetes",
        "belay run --json --manifest te": "team.json",
        "belay run --workspace fol": "folder",
        "belay explain --expect de": "deny",
        "belay completion z": "zsh",
    }.items():
        assert [found.rstrip("/=") for found in complete(author, prefix, line)] == [word], line
