#include "files/tools.hpp"
#include "tests/plugins/files/files_site.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

using namespace belay;
using namespace belay::test;
namespace fs = std::filesystem;

BOOST_FIXTURE_TEST_SUITE(tools, files_site)

BOOST_AUTO_TEST_CASE(read_file_numbers_lines_and_pages) {
    put("мой файл.txt", "\uFEFFone\r\ntwo\r\nthree");
    BOOST_TEST(show("мой файл.txt") == "1\tone\n2\ttwo\n3\tthree");
    BOOST_TEST(call("read_file", R"({"file_path": "мой файл.txt", "offset": 2.0, "limit": 1})")
                   .content() == "2\ttwo\n[Lines 2-2 of 3. To go on, call again with offset 3.]");
    BOOST_TEST(
        contains(call("read_file", R"({"file_path": "мой файл.txt", "offset": 1e30})").content(),
                 "it has 3 lines"));
    put("empty", "");
    BOOST_TEST(show("empty") == "[The file is empty.]");
}

BOOST_AUTO_TEST_CASE(grep_and_edit_handle_a_bom_crlf_and_non_ascii_text) {
    const fs::path file = put("мои файлы/笔记 1.txt", "\uFEFFодин\r\n二");
    BOOST_TEST(grep(R"({"pattern": "^(один|二)$", "path": "мои файлы"})") ==
               "мои файлы/笔记 1.txt:1:один\nмои файлы/笔记 1.txt:2:二");
    call("edit_file", R"({"file_path": "мои файлы/笔记 1.txt",
                          "old_string": "один\n二", "new_string": "раз\n三"})");
    BOOST_TEST(read_text(file) == "\uFEFFраз\r\n三");
}

BOOST_AUTO_TEST_CASE(invalid_utf8_is_reported_and_never_overwritten_with_replacement_characters) {
    const fs::path file = put("old", "caf\xE9\n");
    BOOST_TEST(show("old") == "1\tcaf\uFFFD\n[Lines with \uFFFD hold bytes that are not UTF-8.]");
    BOOST_TEST(
        contains(call("write_file", R"({"file_path": "old", "content": "caf\uFFFD!"})").content(),
                 "not UTF-8"));
    BOOST_TEST(read_text(file) == "caf\xE9\n");
    BOOST_TEST(call("write_file", R"({"file_path": "old", "content": "café"})").exit_code == 1);
}

BOOST_AUTO_TEST_CASE(read_file_stops_early_in_a_huge_file) {
    fs::resize_file(put("huge", std::string(20 << 20, '\n')), std::uintmax_t{64} << 30);
    BOOST_TEST(contains(show("huge"), "[Lines 1-2000. To go on, call again with offset 2001.]"));
}

BOOST_AUTO_TEST_CASE(read_file_says_why_it_cannot_read) {
    put("src/Main.cpp", "");
    put("blob", std::string_view("a\0b", 3));
    put("wide", std::string_view("\xFF\xFE"
                                 "a\0",
                                 4));
    BOOST_TEST_REQUIRE(::mkfifo(path("workspace/pipe").c_str(), 0600) == 0);
    BOOST_TEST(contains(show("blob"), "binary"));
    BOOST_TEST(contains(show("wide"), "UTF-16"));
    BOOST_TEST(contains(show("pipe"), "not a regular file"));
    BOOST_TEST(contains(show("/dev/zero"), "not a regular file"));
    BOOST_TEST(contains(show("src"), "\nsrc/Main.cpp"));
    BOOST_TEST(contains(show("src/mian.cpp"), "src/Main.cpp: did you mean this?"));
    BOOST_TEST(grep(R"({"pattern": "a", "glob": "blob"})")
                   .starts_with("No matches. Skipped: 1 binary file."));
    BOOST_TEST(contains(grep(R"({"pattern": "a", "glob": "*.txt"})"), "Leave `glob` out"));
    BOOST_TEST(contains(grep(R"({"pattern": "*a*"})"), "give only the word"));
}

BOOST_AUTO_TEST_CASE(private_files_are_never_read_listed_or_searched) {
    link("key", write("home/.ssh/id_test", "hidden words"));
    write("home/notes", "open words");
    for (const char* file :
         {"key", "~/.ssh/id_test", "/proc/self/environ", "/proc/thread-self/mem"})
        BOOST_TEST(contains(show(file), "private"));
    BOOST_TEST(lacks(show("~"), ".ssh"));
    BOOST_TEST(contains(glob(R"({"pattern": "**"})"), "No files match."));
    BOOST_TEST(grep(R"({"pattern": "words", "path": "~", "all": true})") ==
               path("home/notes").native() + ":1:open words");
    BOOST_TEST(contains(grep(R"({"pattern": "words", "path": "key"})"), "private"));
}

BOOST_AUTO_TEST_CASE(searches_are_sorted_and_skip_what_is_not_source) {
    put(".gitignore", "build/\n");
    for (const char* name : {"b.h", "a/z.c", "a.c", "build/out.c", ".git/config.c"})
        put(name, "x\r\nNeedle\r\ny\r\n");
    put("blob.c", std::string_view("Needle\n\0", 8));
    BOOST_TEST(glob(R"({"pattern": "**/*.{c,h}"})") == "a.c\na/z.c\nb.h");
    BOOST_TEST(glob(R"({"pattern": "**/[bo]*.c", "all": true})") == "blob.c\nbuild/out.c");
    BOOST_TEST(glob(R"({"pattern": "./*.c", "path": "a"})") == "a/z.c");
    BOOST_TEST(glob(fmt::format(R"({{"pattern": "{}/*.h"}})", path("workspace").native())) ==
               "b.h");
    BOOST_TEST(grep(R"({"pattern": "dle$"})") == "a.c:2:Needle\na/z.c:2:Needle\nb.h:2:Needle");
    BOOST_TEST(grep(R"({"pattern": "needle", "ignore_case": true, "glob": "z.*", "context": 1})") ==
               "a/z.c-1-x\na/z.c:2:Needle\na/z.c-3-y");
    BOOST_TEST(grep(R"({"pattern": ".", "path": "build", "files_only": true})") == "build/out.c");
    BOOST_TEST(grep(R"({"pattern": "Needle", "glob": "!*.c"})") == "b.h:2:Needle");
    BOOST_TEST(contains(grep(R"({"pattern": "f("})"), "missing )"));
    BOOST_TEST(contains(grep(R"({"pattern": "f", "path": "gone"})"), "No such file"));
}

BOOST_AUTO_TEST_CASE(a_search_says_what_it_skipped) {
    put(".gitignore", "build/\n");
    put("build/out", "needle");
    link("alias", "build/out");
    BOOST_TEST(grep(R"({"pattern": "needle"})") ==
               "No matches. Skipped: 1 git-ignored path (set `all` for these), 1 symbolic link.");
    put("legacy.pas", "needle v\xE1lida\n");
    put("wide.rc", std::string_view("\xFF\xFEn\0", 4));
    BOOST_TEST(grep(R"({"pattern": "needle"})") ==
               "legacy.pas:1:needle v\uFFFDlida\n"
               "wide.rc: [not searched: it is UTF-16 text; convert it to UTF-8 first]");
    BOOST_TEST(contains(grep(R"({"pattern": "válida"})"), "legacy.pas: [it is not UTF-8"));
    BOOST_TEST(glob(R"({"pattern": "*.rc"})") == "wide.rc");
}

BOOST_AUTO_TEST_CASE(a_tracked_file_is_found_though_a_rule_matches_it) {
    put(".gitignore", "*.log\ngen/\n");
    for (const char* name : {"a.log", "b.log", "gen/deep/kept.c", "gen/deep/new.c", "gen/new.c"})
        put(name, "needle\n");
    for (const auto& [hash, version] : {std::pair("sha1", 2), {"sha1", 4}, {"sha256", 3}}) {
        const std::string script =
            fmt::format("rm -rf .git && git init --object-format={} && git add -f a.log && git add "
                        "-fN gen/deep/kept.c && git update-index --index-version {}",
                        hash, version);
        program git(
            {.command = {"/bin/sh", "-c", script}, .directory = path("workspace"), .env = env});
        BOOST_TEST_REQUIRE(git.wait().exit_code == 0);
        BOOST_TEST(grep(R"({"pattern": "needle", "files_only": true})") ==
                   "a.log\ngen/deep/kept.c");
    }
    put(".git/index", read("workspace/.git/index").substr(0, 100));
    BOOST_TEST(grep(R"({"pattern": "needle"})").starts_with("No matches. Skipped: 3 git-ignored"));
}

BOOST_AUTO_TEST_CASE(brackets_in_a_glob_also_match_themselves) {
    for (const char* name : {"app/[id]/page.ts", "app/[[...slug]].ts", "app/i/page.ts"})
        put(name, "");
    BOOST_TEST(glob(R"({"pattern": "app/[id]/*.[jt]s"})") == "app/[id]/page.ts\napp/i/page.ts");
    BOOST_TEST(glob(R"({"pattern": "**/[[...slug]].ts"})") == "app/[[...slug]].ts");
}

BOOST_AUTO_TEST_CASE(a_name_in_another_unicode_normal_form_is_suggested) {
    put("re\u0301sume\u0301s/\u1112\u1161\u11AB.txt", "");
    BOOST_TEST(contains(show("résumés/a.txt"), R"("re\u0301sume\u0301s/")"));
    BOOST_TEST(contains(show("re\u0301sume\u0301s/한.txt"), R"("\u1112\u1161\u11ab.txt")"));
    BOOST_TEST(lacks(show("resumes/a.txt"), "composed"));
}

BOOST_AUTO_TEST_CASE(a_notebook_shows_its_code_and_the_start_of_each_output) {
    std::string log;
    for (int line = 0; line < 3000; ++line)
        log += fmt::format("\"epoch ] {}\\n\",\n", line);
    const std::string image = R"({"data": {"image/png": ")" + std::string(90000, 'A') + "\"}}";
    put("n.ipynb", "{\"cells\": [{\"outputs\": [" + image + ", {\"text\": [\n" + log +
                       "\"end\"]}\n],\n\"source\": [\"train(\\\"outputs\\\")\"]}]}\n");
    const std::string page = show("n.ipynb");
    BOOST_TEST(page.size() < 3000U);
    BOOST_TEST(contains(page, "[90000 bytes of encoded data left out]"));
    BOOST_TEST(contains(page, "-3002 are more output."));
    BOOST_TEST(page.ends_with("\n3003\t],\n3004\t\"source\": [\"train(\\\"outputs\\\")\"]}]}"));
    BOOST_TEST(contains(call("read_file", R"({"file_path": "n.ipynb", "offset": 2000})").content(),
                        "\n3001\t\"epoch ] 2999"));
    const json::object rewrite{{"file_path", "n.ipynb"}, {"content", page}};
    BOOST_TEST(contains(call("write_file", json::serialize(rewrite)).content(), "would be lost"));
}

BOOST_AUTO_TEST_CASE(a_capped_result_is_the_start_of_the_whole_and_says_so) {
    for (int file = 100; file < 200; ++file)
        put(std::to_string(file), "x\nx\n");
    BOOST_TEST(
        grep(R"({"pattern": "x", "limit": 3})").starts_with("100:1:x\n100:2:x\n101:1:x\n[Capped"));
    BOOST_TEST(lacks(grep(R"({"pattern": "x"})"), "Capped"));
    BOOST_TEST(glob(R"({"pattern": "*", "limit": 1})").starts_with("100\n[Capped"));
}

BOOST_AUTO_TEST_CASE(a_write_is_atomic_and_keeps_mode_owner_and_symlink) {
    const fs::path script = put("run.sh", "\uFEFFold\r\n");
    const uid_t owner = ::geteuid() == 0 ? 12345 : ::geteuid();
    BOOST_TEST_REQUIRE(::chown(script.c_str(), owner, ::getegid()) == 0);
    fs::permissions(script, fs::perms(0750));
    std::ifstream reader(script);
    link("alias", "run.sh");
    BOOST_TEST(call("write_file", R"({"file_path": "alias", "content": "a\nb\n"})").exit_code == 0);
    BOOST_TEST(
        call("edit_file", R"({"file_path": "alias", "old_string": "a\nb", "new_string": "c"})")
            .content() == "Edited run.sh: 1 replacement.");
    struct stat status{};
    ::stat(script.c_str(), &status);
    BOOST_TEST(read_text(script) == "\uFEFFc\r\n");
    BOOST_TEST((status.st_mode & ALLPERMS) == 0750U);
    BOOST_TEST(status.st_uid == owner);
    BOOST_TEST(fs::is_symlink(path("workspace/alias")));
    BOOST_TEST(std::string(std::istreambuf_iterator(reader), {}) ==
               "\uFEFFold\r\n"); // It was never written in place.
    BOOST_TEST(std::distance(fs::directory_iterator(path("workspace")), {}) == 2);
}

BOOST_AUTO_TEST_CASE(a_write_makes_parents_and_a_preview_makes_nothing) {
    const files::scope where{path("workspace")};
    const auto change =
        files::plan_write(where, {{"file_path", path("workspace/a/b").native()}, {"content", "x"}});
    BOOST_TEST(describe(where, *change) ==
               "--- /dev/null\n+++ b/a/b\n@@ -0,0 +1,1 @@\n+x\n\\ No newline at end of file\n");
    BOOST_TEST(fs::is_empty(path("workspace")));
    BOOST_TEST(call("write_file", R"({"file_path": "a/b", "content": "x"})").content() ==
               "Created a/b: 1 byte.");
    BOOST_TEST(read("workspace/a/b") == "x");
    BOOST_TEST(call("write_file", R"({"file_path": "a", "content": "x"})").exit_code == 1);
}

BOOST_AUTO_TEST_SUITE_END()
