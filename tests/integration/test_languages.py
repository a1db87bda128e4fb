"""Plugins from other compilers and languages, in the installed host."""

import os
import shutil

import pytest
from harness import REPOSITORY
from package import BUILD, run

EXAMPLES = REPOSITORY / "sdk/examples"
WARNINGS = ("-Wall", "-Wextra", "-Wpedantic", "-Werror")


def conform(author, library, language):
    author("belay-conformance", library, "--cases", EXAMPLES / language / "cases.json")


@pytest.mark.parametrize("headers", ["sdk/include", "tests/abi/v1"])
@pytest.mark.parametrize(
    "compiler",
    [
        "gcc -x c -std=c11",
        "g++ -x c++ -std=c++20",
        "clang-19 -x c -std=c11",
        "clang++-19 -x c++ -std=c++20 -stdlib=libc++",
    ],
)
def test_the_headers_compile_with_version_1s_layout(author, compiler, headers):
    include = REPOSITORY / headers
    check = (*compiler.split(), *WARNINGS, "-fsyntax-only", "-I", include)
    author(*check, REPOSITORY / "tests/abi/layout.c")
    for header in include.rglob("*.h"):
        author(*check, "-include", header, os.devnull)


def test_clang_and_libcxx_in_the_gcc_host(author):
    project = author.new("foreign")
    author.env |= {"CXX": "clang++-19", "CXXFLAGS": " ".join(("-stdlib=libc++", *WARNINGS))}
    author.build_and_test(project)
    library = project / "build/libforeign.so"
    needs = author("readelf", "--dynamic", library).out
    assert "libc++.so" in needs and "libstdc++" not in needs
    assert author.call(library, "greet", {"name": "clang"}) == "Hello, clang!\n"

    # Each side has its own C++ runtime, and an exception must stay with the plugin's.
    source = project / "plugin.cpp"
    throw = 'throw std::runtime_error("thrown in libc++"); return {.content'
    source.write_text(source.read_text().replace("return {.content", throw))
    author("cmake", "--build", "build", cwd=project)
    call = ("belay", "call", "-m", "manifest.json", "greet", '{"name": "text"}')
    assert "thrown in libc++" in author(*call, cwd=project, expect=1).out


def test_c(author):
    library = BUILD / "sdk/examples/libdisk_space.so"
    conform(author, library, "c")
    (author.home / "full.json").write_text(f"""{{"version": 1, "permissions": {{"write": "allow"}},
        "plugins": [{{"use": "files"}}, {{"use": "{library}"}}]}}""")
    write = ("explain", "-m", "full.json", "write_file", '{"file_path": "a", "content": ""}')
    author("belay", *write, "--set", "disk_space.reserve_mib=0", "--expect", "allow")
    author("belay", *write, "--set", f"disk_space.reserve_mib={10**15}", "--expect", "ask")


def test_cpp(author):
    conform(author, BUILD / "sdk/examples/libword_count.so", "cpp")


def test_go(author, prefix):
    project = shutil.copytree(EXAMPLES / "go", author.home / "go")
    env = {
        **os.environ,
        "CC": "gcc",
        "CGO_ENABLED": "1",
        "CGO_CFLAGS": f"-I{prefix}/include",
        "PKG_CONFIG_PATH": author.env["PKG_CONFIG_PATH"],
    }
    assert run("gofmt", "-l", ".", cwd=project, env=env).out == ""
    run("make", cwd=project, env=env)
    run("go", "vet", cwd=project, env=env)
    library = project / "libgo_outline.so"
    conform(author, library, "go")
    outline = author.call(library, "go_outline", {"file": "go/outline.go"}, isolated=True)
    assert "func outline(path string) (string, error)\n" in outline
