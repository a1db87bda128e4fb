#include "runbooks/library.hpp"
#include "tests/support/site.hpp"

#include <sys/stat.h>

using namespace belay;
using namespace belay::runbooks;
using namespace belay::test;
namespace fs = std::filesystem;

namespace {

/// The file of the best section.
std::string best(library& runbooks, std::string_view query) {
    const auto found = runbooks.search(query, 1, {});
    BOOST_TEST_REQUIRE(found.has_value());
    return found->sections.empty() ? "" : found->sections.front().file;
}

std::string outline(std::string_view markdown) {
    std::string text;
    for (const section& each : split_sections(markdown))
        text += fmt::format("{}@{};", each.heading, each.line);
    return text;
}

struct runbook_folder : site {
    library runbooks{path("books"), {path("home")}};
};

} // namespace

BOOST_AUTO_TEST_CASE(sections_begin_at_headings_and_nowhere_else) {
    BOOST_TEST(
        outline("\uFEFF# A #\r\n## B\r\n````sh\r\n# no\r\n```\r\n# no\r\n````\r\n#no\r\n## C#") ==
        "A > B@2;A > C#@9;");
    BOOST_TEST(outline("---\nkey: 1\n---\nA\n===\n~~~\n# no\n~~~\n    # no\n\nB\n---\nx") ==
               "@1;A@4;A > B@11;");
}

BOOST_AUTO_TEST_CASE(a_long_section_is_split_and_loses_nothing) {
    const auto parts = split_sections("# A\n" + std::string(3 * max_section_bytes, 'x') + "\nend");
    BOOST_TEST_REQUIRE(parts.size() == 4U);
    BOOST_TEST(parts[2].body.size() == max_section_bytes);
    BOOST_TEST(parts[3].body == "end");
}

BOOST_FIXTURE_TEST_CASE(words_are_found_in_their_other_forms, runbook_folder) {
    write("books/ru.md", "# Сбой\nУзел перезапускается: память, ошибка, лимит, система, объём.");
    write("books/zh.md", "# 故障\n容器因为内存不足被终止，请检查Pod日志。");
    write("books/en.md", "# Restarting\nThe café's certificates expired. 存 储 内");
    for (const char* query : {"сбоя", "узлами", "перезапуск", "ПАМЯТИ", "памятью", "ошибок",
                              "лимитов", "систем", "объема"})
        BOOST_TEST(best(runbooks, query) == "ru.md", query);
    for (const char* query : {"内存", "日志", "内存不够怎么办", "pod", "器"})
        BOOST_TEST(best(runbooks, query) == "zh.md", query);
    for (const char* query : {"restarts", "CAFE", "why is my certificate expiring?"})
        BOOST_TEST(best(runbooks, query) == "en.md", query);
    for (const char* query : {"磁盘", "диск", "the disk", "", "\"*^()"})
        BOOST_TEST(best(runbooks, query) == "", query);
    for (const char* query :
         {"NOT expired", "expired\" OR", "title:expired*", "NEAR(expired", "-expired"})
        BOOST_TEST(best(runbooks, query) == "en.md", query);
}

BOOST_FIXTURE_TEST_CASE(the_index_follows_the_files, runbook_folder) {
    write("books/a.md", "apple");
    BOOST_TEST(best(runbooks, "apple") == "a.md");
    write("books/a.md", "lemon");
    write("books/new one/b.MD", "apple");
    BOOST_TEST(best(runbooks, "apple") == "new one/b.MD");
    BOOST_TEST(best(runbooks, "lemon") == "a.md");
    fs::remove(path("books/a.md"));
    BOOST_TEST(best(runbooks, "lemon") == "");
}

BOOST_FIXTURE_TEST_CASE(runbooks_may_have_a_bom_crlf_and_any_file_name, runbook_folder) {
    write("books/мои заметки/диск 1.md", "\uFEFF# Диск\r\n## 修复\r\nУдалите\r\nжурналы");
    write("books/latin.md", "# Cache\nAsk the caf\xE9.");
    const auto found = runbooks.search("журнал", 5, {});
    BOOST_TEST_REQUIRE(found->sections.size() == 1U);
    const auto& [file, text] = found->sections.front();
    BOOST_TEST(file == "мои заметки/диск 1.md");
    BOOST_TEST(text.heading == "Диск > 修复");
    BOOST_TEST(text.body == "Удалите\nжурналы");
    BOOST_TEST(contains(found->skipped.at(0), "latin.md: line 2 is not UTF-8"));
    BOOST_TEST(best(runbooks, "cache") == "latin.md");
}

BOOST_FIXTURE_TEST_CASE(files_that_cannot_be_searched_are_named, runbook_folder) {
    write("books/big.md", std::string(5 << 20, 'x'));
    fs::create_symlink(write("home/key", "apple"), path("books/link.md"));
    BOOST_TEST_REQUIRE(::mkfifo(path("books/pipe.md").c_str(), 0600) == 0);
    const auto found = runbooks.search("apple", 5, {});
    BOOST_TEST(found->sections.empty());
    BOOST_TEST(found->skipped.size() == 3U);
}

BOOST_AUTO_TEST_CASE(each_bundled_runbook_comes_first_for_its_cause_and_symptoms) {
    const std::map<std::string, std::vector<std::string>> symptoms{
        {"oom_killed", {"OOMKilled", "out of memory", "exit code 137", "OOM"}},
        {"app_crash", {"CrashLoopBackOff", "pod keeps restarting", "crash loop"}},
        {"bad_command", {"executable file not found", "RunContainerError"}},
        {"liveness_probe_failing", {"Liveness probe failed"}},
        {"readiness_probe_failing", {"Readiness probe failed", "pod running but not ready"}},
        {"image_pull_failed", {"ImagePullBackOff", "ErrImagePull", "cannot pull image"}},
        {"missing_config", {"CreateContainerConfigError", "configmap not found"}},
        {"insufficient_resources", {"Insufficient cpu", "pod pending"}},
        {"placement_mismatch", {"untolerated taint", "didn't match node selector"}},
        {"volume_unbound", {"unbound PersistentVolumeClaims", "PVC pending"}},
        {"evicted", {"DiskPressure", "low on ephemeral-storage"}},
        {"node_not_ready", {"NotReady", "kubelet stopped posting"}},
        {"stuck_terminating", {"Terminating", "finalizer"}},
        {"quota_exceeded", {"exceeded quota"}},
        {"creation_refused", {"FailedCreate"}},
        {"selector_mismatch", {"service has no endpoints"}},
        {"port_mismatch", {"targetPort", "service connection refused"}},
        {"healthy", {"nothing wrong"}}};
    library bundled(source_path("host/deployments/runbooks"), {});
    for (const auto& [cause, queries] : symptoms) {
        BOOST_TEST(best(bundled, cause) == cause + ".md");
        for (const std::string& query : queries)
            BOOST_TEST(best(bundled, query) == cause + ".md",
                       query << ": " << best(bundled, query));
    }
}

BOOST_FIXTURE_TEST_CASE(search_runbooks_gives_sections, site) {
    use_manifest(
        R"({"version": 1, "plugins": [{"use": "runbooks", "config": {"directory": "books"}}]})");
    const auto missing = belay({"check"});
    BOOST_TEST(missing.exit_code == 2);
    BOOST_TEST(contains(missing.err, "is not a folder"));
    write("books/disk.md", "# Disk\nIt is full.\n## Fix\nRotate the logs.\n");
    BOOST_TEST(call("search_runbooks", R"({"query": "log rotation"})").content() ==
               "[disk.md:3] Disk > Fix\nRotate the logs.");
}
