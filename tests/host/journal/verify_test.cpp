// Each kind of damage, at each line.
#include "journal/event_stream.hpp"
#include "journal/verify.hpp"
#include "support/secrets/sha256.hpp"
#include "tests/support/journal_site.hpp"

#include <fmt/format.h>

using namespace belay;
using namespace belay::test;

namespace {

using lines = std::vector<std::string>;
constexpr int length = 8;

lines chained(const std::string& session = "one") {
    const journal::secret_mask none;
    journal::event_stream stream(session, none);
    lines made;
    stream.subscribe([&](const journal::event& event) { made.emplace_back(event.line); });
    for (int index = 0; index < length; ++index)
        stream.emit(event_type::note,
                    {{"text", R"(é,"hash":"x)"}, {"input", {{"n", 1}, {"hash", "0"}}}});
    return made;
}

/// "edited 3;" for each finding.
std::string findings(const lines& all, std::string_view line_end = "\n") {
    std::string said;
    for (const auto& one :
         journal::examine(fmt::format("{}{}", fmt::join(all, line_end), line_end)).damage)
        said += fmt::format("{} {};", one.kind, one.line);
    return said;
}

std::string forged(std::string line) {
    line.replace(line.rfind(R"(,"hash":")"), line.npos, R"(,"forged":true})");
    journal::seal(line);
    return line;
}

lines with(lines all, int index, std::string line) {
    all.insert(all.begin() + index, std::move(line));
    return all;
}

lines without(lines all, int index) {
    all.erase(all.begin() + index);
    return all;
}

} // namespace

BOOST_AUTO_TEST_SUITE(verifying)

BOOST_AUTO_TEST_CASE(the_hash_is_sha256_of_the_line_without_it) {
    BOOST_TEST(support::sha256_hex("abc") ==
               "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    const lines all = chained();
    const std::string hash = support::sha256_hex(all[0].substr(0, all[0].rfind(",\"hash\"")) + '}');
    BOOST_TEST(all[0].ends_with(R"("prev":null,"hash":")" + hash + "\"}"));
    BOOST_TEST(contains(all[1], R"("prev":")" + hash));
    BOOST_TEST(findings(all) == "");
    BOOST_TEST(findings(with(without(all, 0), 0, "\uFEFF" + all[0]), "\r\n") == "");
}

BOOST_AUTO_TEST_CASE(a_change_of_any_byte_names_its_line_alone) {
    const lines all = chained();
    for (const int index : {0, 3, length - 1}) {
        for (std::size_t byte = 0; byte < all[index].size(); ++byte) {
            lines changed = all;
            changed[index][byte] ^= 1;
            BOOST_TEST(findings(changed) == fmt::format("edited {};", index + 1));
        }
    }
}

BOOST_AUTO_TEST_CASE(a_line_that_was_dropped_rehashed_inserted_or_moved_is_named) {
    const lines all = chained();
    for (int index = 0; index + 1 < length; ++index) {
        const auto only = [&](std::string_view kind) {
            return fmt::format("{} {};", kind, index + 1);
        };
        BOOST_TEST(findings(without(all, index)) == only("dropped"));
        BOOST_TEST(findings(with(without(all, index), index, forged(all[index]))) ==
                   only("edited"));
        for (const std::string& foreign_line :
             {std::string("junk"), std::string("{}"), chained("two")[index], forged(all[index])})
            BOOST_TEST(findings(with(all, index, foreign_line)) == only("inserted"));
        BOOST_TEST(findings(with(all, index + 1, all[index])) ==
                   fmt::format("inserted {};", index + 2));
        for (int to = index + 2; to < length; ++to) {
            BOOST_TEST(findings(with(without(all, to), index, all[to])) == only("reordered"));
            BOOST_TEST(findings(with(without(all, index), to, all[index])) ==
                       fmt::format("reordered {};", to + 1));
        }
        BOOST_TEST(findings(with(without(all, index + 1), index, all[index + 1])) ==
                   only("reordered"));
    }
}

BOOST_FIXTURE_TEST_CASE(truncation_is_detected_only_with_a_saved_head_hash, journal_site) {
    const program_result ran = run({calls("look", "{}"), says("one")});
    const std::string id = journal_of(ran).stem();
    const std::string head(text_field(ran.event("result"), "hash"));
    BOOST_TEST(contains(belay({"journal", "verify", id, "--head", head}).out, "head " + head));
    resume(id);
    BOOST_TEST(contains(belay({"journal", "verify", id, "--head", head}).out, "does not vouch"));

    cut_after(journal_of(ran), "tool_result");
    BOOST_TEST(belay({"journal", "verify"}).exit_code == 0);
    const program_result cut = belay({"journal", "verify", id, "--head", head, "--json"});
    BOOST_TEST(cut.exit_code == 1);
    BOOST_TEST(printed(cut).at("journals").at(0).at("damage").at(0).at("kind") == "cut");
    for (const char* no_hash : {"", "abc"})
        BOOST_TEST(belay({"journal", "verify", id, "--head", no_hash}).exit_code == 2);

    std::filesystem::resize_file(journal_of(ran), read_text(journal_of(ran)).size() - 9);
    BOOST_TEST(contains(belay({"journal", "verify", id}).out, "line 6 is torn"));
    BOOST_TEST(belay({"journal", "verify", write("empty.jsonl", "")}).exit_code == 1);
}

BOOST_AUTO_TEST_SUITE_END()
