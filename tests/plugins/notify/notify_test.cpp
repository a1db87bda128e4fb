#include "notify/message.hpp"
#include "notify/mrkdwn.hpp"
#include "tests/support/http_server.hpp"
#include "tests/support/site.hpp"

#include <fmt/core.h>

#include <atomic>
#include <thread>

using namespace belay;
using namespace belay::notify;
using namespace belay::test;

namespace {

struct chat : site {
    chat() { use_webhook(server.url()); }

    void use_webhook(std::string_view url) {
        use_manifest(fmt::format(R"({{"version": 1, "limits": {{"max_steps": 2}},
            "permissions": {{"write": "allow"}},
            "plugins": [{{"use": "notify", "config": {{"on_result": "results",
                "max_retries": 1,
                "channels": {{"ops": "{0}/hooks/tokenofops", "results": "{0}/results"}}}}}}]}})",
                                 url));
    }

    std::vector<std::string> posts_to(std::string_view target) const {
        std::vector<std::string> texts;
        for (const received_request& request : server.requests())
            if (request.target == target && request.method == "POST")
                texts.emplace_back(json::parse(request.body).at("text").as_string());
        return texts;
    }

    std::atomic<int> status = 200;
    http_server server{[this](const received_request& request, responder& client) {
        client.reply(status, status == 200 ? "ok" : "Cannot POST " + request.target);
    }};
};

constexpr auto hello = R"({"channel": "ops", "text": "<!here> hello"})";

} // namespace

BOOST_AUTO_TEST_CASE(text_cannot_ping_or_hide_an_address) {
    for (const char* trick : {"<!channel>", "<@U123>", "<!subteam^S1>", "@here", "@CHANNEL",
                              "@everyone", "@all", "@dana", "<https://a.example|bank>",
                              "[bank](https://a.example)", "[bank]: https://a.example"})
        BOOST_TEST(lacks(escape_for_chat(fmt::format("see {} now", trick)).text, trick));
    BOOST_TEST(escape_for_chat("&lt;!here&gt;").text == "&amp;lt;!here&amp;gt;");
    const std::string command =
        "kubectl set image app=r/app@sha256:0a -o jsonpath='{.a[?(@.b)].c}'";
    BOOST_TEST(escape_for_chat(command).text == command);
}

BOOST_AUTO_TEST_CASE(a_long_message_is_cut_between_characters) {
    const chat_text message = escape_for_chat("x" + std::string(100000, '&'));
    BOOST_TEST(message.was_cut);
    BOOST_TEST(message.text.size() <= max_message_bytes);
    BOOST_TEST(contains(message.text, "&amp;\n[cut"));
}

BOOST_AUTO_TEST_CASE(markdown_becomes_slacks_markup_and_code_stays_as_it_is) {
    for (const auto& [markdown, expected] :
         {std::pair("## A **b**", "*A b*\n"),
          {"- it is **memory**, not `**`", "• it is *memory*, not `**`\n"},
          {"src/**/a/**/b, 2 ** 3 ** 4, #1", "src/**/a/**/b, 2 ** 3 ** 4, #1\n"},
          {"\\[a\\] \\# C:\\dir", "[a] # C:\\dir\n"},
          {"1. Run\n   ```sh\n   # a **b** \\*\n     c\n   ```",
           "1. Run\n```\n# a **b** \\*\n  c\n```\n"},
          {"````\n```\nopen", "```\n`\u200B``\nopen\n```"}})
        BOOST_TEST(to_mrkdwn(markdown) == expected);
    BOOST_TEST(lacks(escape_for_chat(to_mrkdwn(R"(\<!channel\> \[a\]\(b\))")).text, "<!"));
    BOOST_TEST(lacks(to_mrkdwn(R"(\`\`\`)"), "``"));
}

BOOST_AUTO_TEST_CASE(a_post_is_sent_again_only_if_that_may_help) {
    for (const auto& [statuses, tries] :
         {std::pair(std::vector{429, 503, 200}, 3U), {{500, 500, 200}, 2U}, {{404, 200}, 1U}}) {
        std::atomic<std::size_t> next = 0;
        const http_server flaky([&, &statuses = statuses](const received_request&, responder& to) {
            to.reply(statuses.at(next++), "ok", "Retry-After: 1\r\n");
        });
        chat team;
        team.use_webhook(flaky.url());
        const auto ran = team.run({says("done")});
        BOOST_TEST(flaky.requests().size() == tries);
        BOOST_TEST((ran.err.find("Cannot post") == std::string::npos) == (tries == 3));
    }
}

BOOST_FIXTURE_TEST_CASE(a_slow_webhook_gets_one_copy, chat) {
    const http_server slow([](const received_request&, responder& client) {
        std::this_thread::sleep_for(std::chrono::seconds(11));
        client.reply(200, "ok");
    });
    use_webhook(slow.url());
    BOOST_TEST(lacks(run({says("done")}).err, "Cannot post"));
    BOOST_TEST(slow.requests().size() == 1U);
}

BOOST_AUTO_TEST_CASE(the_models_text_is_posted_only_for_an_answer) {
    const auto post = [](std::string_view event) {
        return describe_result(json::parse(event).as_object());
    };
    const std::string refused = post(R"({"outcome": "refusal", "text": "guess",
        "refusal": {"tool": "delete_pod", "by": "permissions", "reason": "it is destructive"}})");
    BOOST_TEST(contains(refused, "permissions refused delete_pod: it is destructive"));
    BOOST_TEST(lacks(refused, "guess"));
    BOOST_TEST(lacks(
        post(R"({"outcome": "refusal", "refusal": {"by": "model", "reason": "guess"}})"), "guess"));
    BOOST_TEST(contains(post(R"({"outcome": "error", "error": "server down"})"), "server down"));
}

BOOST_FIXTURE_TEST_CASE(the_tool_and_the_result_reach_their_channels, chat) {
    BOOST_TEST(run({calls("notify", hello), says("All is well.")}).content() == "Posted to ops.");
    BOOST_TEST(posts_to("/hooks/tokenofops") == std::vector<std::string>{"&lt;!here&gt; hello"});
    BOOST_TEST(posts_to("/results") == std::vector<std::string>{"All is well."});
}

BOOST_FIXTURE_TEST_CASE(a_run_with_no_answer_posts_why, chat) {
    json::object with_text = calls("notify", "{}");
    with_text["text"] = "a guess";
    BOOST_TEST(run({with_text, with_text, with_text}).exit_code == 4);
    BOOST_TEST_REQUIRE(posts_to("/results").size() == 1U);
    BOOST_TEST(contains(posts_to("/results")[0], "(limit)"));
    BOOST_TEST(lacks(posts_to("/results")[0], "a guess"));
}

BOOST_FIXTURE_TEST_CASE(nothing_is_posted_to_a_url_from_the_model_or_on_a_dry_run, chat) {
    BOOST_TEST(explain("notify", hello).exit_code == 0);
    BOOST_TEST(call("notify", fmt::format(R"({{"channel": "{}", "text": "x"}})", server.url()))
                   .exit_code == 1);
    BOOST_TEST(server.requests().empty());
}

BOOST_FIXTURE_TEST_CASE(no_failure_shows_the_url, chat) {
    status = 404;
    for (const std::string& url : {server.url(), refusing_url()}) {
        use_webhook(url);
        const auto ran = run({calls("notify", hello), says("done")});
        BOOST_TEST(ran.exit_code == 0);
        BOOST_TEST(contains(ran.content(), url == server.url() ? "HTTP 404" : "refused"));
        BOOST_TEST(contains(ran.out + ran.err, "Cannot post to results"));
        BOOST_TEST(lacks(ran.out + ran.err, "tokenofops"));
        BOOST_TEST(lacks(ran.out + ran.err, "127.0.0.1"));
    }
    use_webhook("hooks.example");
    const auto checked = belay({"check"});
    BOOST_TEST(checked.exit_code == 2);
    BOOST_TEST(lacks(checked.err, "tokenofops"));
}

BOOST_FIXTURE_TEST_CASE(no_post_holds_a_credential, chat) {
    run({calls("notify", R"({"channel": "ops", "text": "DB_PASSWORD=hunter2"})"),
         says("postgres://app:hunter2@db")});
    BOOST_TEST(posts_to("/hooks/tokenofops").at(0) == "DB_PASSWORD=[redacted:password]");
    BOOST_TEST(lacks(posts_to("/results").at(0), "hunter2"));
}
