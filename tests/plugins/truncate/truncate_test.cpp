#include "tests/support/plugin_site.hpp"

using namespace belay;
using namespace belay::test;
namespace fs = std::filesystem;

namespace {

std::size_t characters(std::string_view text) {
    return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(truncate_plugin, plugin_site)

BOOST_AUTO_TEST_CASE(keeps_both_ends_and_pages_through_the_whole) {
    use_plugins(R"({"use": "files"}, {"use": "truncate", "config": {"max_chars": 300}})");
    std::string line = "start";
    for (int word = 0; word < 200; ++word)
        line += fmt::format(" 世{}", word);
    write("workspace/a", line);
    const std::string cut = results_of({read_a}).at(0);
    BOOST_TEST(characters(cut) <= 300U);
    BOOST_TEST((cut.starts_with("1\tstart") && cut.ends_with("世199")), cut);
    BOOST_TEST(contains(cut, "read_output {"));

    std::string whole;
    for (std::string input = "{}"; !input.empty();) {
        const std::string page = results_of({read_a, calls("read_output", input)}).at(1);
        BOOST_TEST_REQUIRE(characters(page) <= 300U);
        const std::size_t notice = page.find("\n[More");
        whole += page.substr(0, notice);
        input = notice == page.npos
                    ? ""
                    : page.substr(page.find('{'), page.find('}') - page.find('{') + 1);
    }
    BOOST_TEST(whole == "1\t" + line);
    for (const auto& entry : fs::recursive_directory_iterator(path("state")))
        if (entry.is_regular_file())
            BOOST_TEST((entry.status().permissions() == fs::perms(0600)), entry.path());
}

BOOST_AUTO_TEST_CASE(counts_characters_and_rejects_a_path_as_an_id) {
    use_plugins(R"({"use": "files"}, {"use": "truncate", "config": {"max_chars": 200}})");
    std::string line;
    for (int letter = 0; letter < 198; ++letter)
        line += "я";
    const fs::path file = write("workspace/a", line);
    const auto results =
        results_of({read_a, calls("read_output", fmt::format(R"({{"id": "{}"}})", file.native()))});
    BOOST_TEST(results.at(0) == "1\t" + line);
    BOOST_TEST(contains(results.at(1), "no truncated result"));
}

BOOST_AUTO_TEST_CASE(paging_through_a_file_skips_no_line) {
    use_plugins(R"({"use": "files"}, {"use": "truncate", "config": {"max_chars": 600}})");
    std::string file;
    std::string numbered;
    for (int line = 1; line <= 100; ++line) {
        file += fmt::format("значение {}\n", line * line);
        numbered += fmt::format("{}\tзначение {}\n", line, line * line);
    }
    write("workspace/a", file);
    std::string whole;
    for (int offset = 1; offset > 0;) {
        const std::string page =
            call("read_file", fmt::format(R"({{"file_path": "a", "offset": {}}})", offset))
                .content();
        BOOST_TEST_REQUIRE(characters(page) <= 600U);
        const std::size_t footer = page.find(fmt::format("\n[Lines {}-", offset));
        whole += page.substr(0, footer) + '\n';
        offset = footer == page.npos ? 0 : std::stoi(page.substr(page.rfind(' ')));
    }
    BOOST_TEST(whole == numbered);

    write("workspace/a", std::string(2000, 'x') + '\n' + file);
    const std::string long_line = results_of({read_a}).at(0);
    BOOST_TEST(contains(long_line, "characters truncated"));
    BOOST_TEST(long_line.ends_with("x\n[Lines 1-1 of 101. To go on, call again with offset 2.]"));
}

BOOST_AUTO_TEST_SUITE_END()
