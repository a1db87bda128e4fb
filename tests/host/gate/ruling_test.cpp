#include "gate/ruling.hpp"

#include <boost/test/unit_test.hpp>
#include <fmt/core.h>

#include <random>

using namespace belay;
using gate::hook_result;
using enum decision;

namespace {

constexpr risk writes = risk::write;
constexpr risk reads = risk::read;
constexpr risk unknown = risk::unknown;
constexpr risk destructive = risk::destructive;

hook_result rates(std::string plugin, risk rating) {
    return {.plugin = std::move(plugin), .risk = rating};
}

hook_result decides(std::string plugin, decision decided) {
    return {.plugin = std::move(plugin), .decision = decided};
}

hook_result outdated(hook_result given) {
    given.outdated = true;
    return given;
}

struct policy {
    manifest::permissions permissions;

    std::string rule(risk own, const std::vector<hook_result>& hook_results = {}) const {
        const gate::ruling ruled = gate::rule("tool", own, hook_results, permissions);
        return fmt::format("{} {} by {}", name_of(ruled.risk), name_of(ruled.decision), ruled.by);
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(ruling, policy)

BOOST_AUTO_TEST_CASE(each_risk_has_its_default_action) {
    BOOST_TEST(rule(reads) == "read allow by permissions");
    BOOST_TEST(rule(writes) == "write ask by permissions");
    BOOST_TEST(rule(unknown) == "unknown ask by permissions");
    BOOST_TEST(rule(destructive) == "destructive deny by permissions");
}

BOOST_AUTO_TEST_CASE(any_hook_raises_the_risk) {
    BOOST_TEST(rule(reads, {rates("a", writes), rates("b", destructive)}) ==
               "destructive deny by b");
    BOOST_TEST(rule(reads, {outdated(rates("a", writes))}) == "write ask by a");
}

BOOST_AUTO_TEST_CASE(only_an_unknown_tool_is_rated_lower_and_the_highest_rating_wins) {
    BOOST_TEST(rule(writes, {rates("a", reads)}) == "write ask by permissions");
    BOOST_TEST(rule(destructive, {rates("a", reads)}) == "destructive deny by permissions");
    BOOST_TEST(rule(unknown, {rates("a", reads)}) == "read allow by a");
    BOOST_TEST(rule(unknown, {rates("a", reads), rates("b", writes)}) == "write ask by b");
    BOOST_TEST(rule(unknown, {rates("a", reads), rates("b", unknown)}) == "unknown ask by b");
}

BOOST_AUTO_TEST_CASE(only_stricter_answers_still_count_after_a_rewrite) {
    BOOST_TEST(rule(unknown, {outdated(rates("a", reads))}) == "unknown ask by permissions");
    BOOST_TEST(rule(writes, {outdated(decides("a", allow))}) == "write ask by permissions");
    BOOST_TEST(rule(reads, {outdated(decides("a", deny))}) == "read deny by a");
}

BOOST_AUTO_TEST_CASE(a_tool_entry_replaces_the_action_unless_a_hook_rated_it_destructive) {
    permissions.by_tool["tool"] = allow;
    BOOST_TEST(rule(destructive) == "destructive allow by permissions");
    BOOST_TEST(rule(unknown, {rates("a", destructive)}) == "destructive deny by a");
    permissions.by_tool["tool"] = refuse;
    BOOST_TEST(rule(reads) == "read refuse by permissions");
    BOOST_TEST(rule(unknown, {rates("a", destructive)}) == "destructive refuse by permissions");
}

BOOST_AUTO_TEST_CASE(the_strictest_decision_wins) {
    BOOST_TEST(rule(reads, {decides("a", ask), decides("b", refuse), decides("c", deny)}) ==
               "read refuse by b");
    BOOST_TEST(rule(destructive, {decides("a", ask)}) == "destructive deny by permissions");
    BOOST_TEST(rule(writes, {decides("a", allow), decides("b", ask)}) == "write ask by b");
}

BOOST_AUTO_TEST_CASE(a_hooks_allow_answers_only_the_ask_of_write_and_unknown) {
    const std::vector allows{decides("a", allow)};
    BOOST_TEST(rule(writes, allows) == "write allow by a");
    BOOST_TEST(rule(unknown, allows) == "unknown allow by a");

    permissions.by_risk = {{reads, ask}, {writes, deny}, {unknown, ask}, {destructive, ask}};
    BOOST_TEST(rule(reads, allows) == "read ask by permissions");
    BOOST_TEST(rule(writes, allows) == "write deny by permissions");
    BOOST_TEST(rule(destructive, allows) == "destructive ask by permissions");
    permissions.by_tool["tool"] = ask;
    BOOST_TEST(rule(unknown, allows) == "unknown ask by permissions");
}

BOOST_AUTO_TEST_CASE(a_call_that_needs_the_network_keeps_its_risk_and_needs_consent) {
    const hook_result fetches{.plugin = "a", .risk = reads, .needs_network = true};
    const auto has_network = [&](const std::vector<hook_result>& hook_results) {
        return gate::rule("tool", unknown, hook_results, permissions).network;
    };
    BOOST_TEST(rule(unknown, {fetches}) == "read ask by a");
    BOOST_TEST(rule(unknown, {fetches, decides("b", allow)}) == "read allow by b");
    BOOST_TEST((has_network({fetches}) && has_network({fetches, decides("b", allow)})));
    BOOST_TEST(!has_network({rates("a", reads), decides("b", allow)}));

    permissions.by_risk[unknown] = deny;
    BOOST_TEST(rule(unknown, {fetches, decides("b", allow)}) == "read deny by a");
    BOOST_TEST(!has_network({rates("a", writes)}));
    permissions.by_risk[unknown] = allow;
    BOOST_TEST(rule(unknown, {fetches}) == "read allow by a");
    BOOST_TEST(has_network({rates("a", reads)}));
}

BOOST_AUTO_TEST_CASE(a_destructive_call_is_asked_about_if_every_rating_says_approvable) {
    const hook_result removes{.plugin = "a", .risk = destructive, .approvable = true};
    BOOST_TEST(rule(unknown, {removes, decides("b", allow)}) == "destructive ask by a");
    BOOST_TEST(rule(unknown, {removes, rates("b", destructive)}) == "destructive deny by a");
    BOOST_TEST(rule(unknown, {outdated(removes)}) == "destructive deny by a");
    BOOST_TEST(rule(destructive, {removes}) == "destructive deny by a");
    permissions.by_risk[writes] = deny;
    BOOST_TEST(rule(unknown, {removes}) == "destructive deny by a");
}

BOOST_AUTO_TEST_CASE(no_objection_is_outvoted_and_the_order_of_hooks_changes_no_decision) {
    std::mt19937 random(2);
    const auto any = [&]<class Scale>(Scale) { return static_cast<Scale>(random() % 4); };
    for (int round = 0; round < 5000; ++round) {
        for (auto& [level, action] : permissions.by_risk)
            action = any(allow);
        std::vector<hook_result> hook_results(random() % 4);
        for (hook_result& given : hook_results) {
            given = random() % 2 ? decides("a", any(allow)) : rates("a", any(reads));
            given.outdated = random() % 3 == 0;
        }
        const risk own = any(reads);
        const gate::ruling ruled = gate::rule("tool", own, hook_results, permissions);
        for (const hook_result& given : hook_results)
            BOOST_TEST_REQUIRE((given.decision <= ruled.decision));
        BOOST_TEST_REQUIRE((ruled.risk >= own || own == unknown));

        std::ranges::shuffle(hook_results, random);
        BOOST_TEST_REQUIRE(
            (gate::rule("tool", own, hook_results, permissions).decision == ruled.decision));
    }
}

BOOST_AUTO_TEST_SUITE_END()
