// Errors, retries, fallback and cost.
#include "model/chain.hpp"
#include "net/http_client.hpp"
#include "rig.hpp"
#include "tests/support/certificates.hpp"

#include <fmt/chrono.h>

namespace belay::test {
namespace {

using namespace std::chrono_literals;
using model::classify_error;
using cause = model::fault::cause;

constexpr std::string_view at_once = "Retry-After: 0\r\n";

double delay_for(const model::header_map& headers, int attempt = 1, double jitter = 0) {
    return model::retry_delay(classify_error(429, "", headers), attempt, jitter)
        .value_or(-1s)
        .count();
}

json::object using_tokens(json::object reply, int input, int output) {
    reply["usage"] = {{"input_tokens", input}, {"output_tokens", output}};
    return reply;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(chains, rig)

BOOST_AUTO_TEST_CASE(errors_are_classed_by_body_before_status) {
    for (const auto& [name, kind] :
         std::map<std::string, cause>{{"ollama-unknown-model", cause::unknown_model},
                                      {"ollama-no-tools-support", cause::no_tools},
                                      {"ollama-overflow-notruncate", cause::overflow},
                                      {"llama-server-overflow-stream", cause::overflow},
                                      {"litellm-context", cause::overflow},
                                      {"litellm-wrong-key", cause::bad_key},
                                      {"litellm-unknown-model", cause::unknown_model},
                                      {"litellm-429", cause::transient},
                                      {"litellm-500", cause::transient}}) {
        const recording real(name);
        BOOST_TEST((classify_error(real.status, real.body).kind == kind), name);
    }
    for (const auto& [status, body, kind] : std::vector<std::tuple<int, std::string, cause>>{
             {429, R"({"error":{"code":"insufficient_quota"}})", cause::no_credit},
             {422, R"({"error":{"type":"budget_exceeded"}})", cause::no_credit},
             {500, "Context size has been exceeded.", cause::overflow},
             {400, R"([{"error":{"message":"The input token count exceeds"}}])", cause::overflow},
             {500, "error parsing tool call: raw='prompt is too long'", cause::unparsable_call},
             {400, "the model's context length is only 8192 tokens", cause::overflow},
             {400, "The input is longer than the model's context length", cause::overflow},
             {422, "`inputs` tokens + `max_new_tokens` must be <= 8192", cause::overflow},
             {529, "", cause::transient},
             {404, "404 page not found", cause::wrong_route},
             {400, "bad parameter", cause::rejected}})
        BOOST_TEST((classify_error(status, body).kind == kind), body);
}

BOOST_AUTO_TEST_CASE(delays_back_off_and_honour_the_server) {
    BOOST_TEST(delay_for({}, 1) == 0.5);
    BOOST_TEST(delay_for({}, 3) == 2);
    BOOST_TEST(delay_for({}, 3, 1) == 1.5);
    BOOST_TEST(delay_for({}, 5000) == 8);
    BOOST_TEST(delay_for({{"retry-after", "2.5"}}) == 2.5);
    BOOST_TEST(delay_for({{"retry-after", "2"}}, 1, 1) > 2);
    BOOST_TEST(delay_for({{"retry-after", "9"}, {"retry-after-ms", "250"}}) == 0.25);
    BOOST_TEST(delay_for({{"retry-after", "soon"}}) == 0.5);
    BOOST_TEST(delay_for({{"retry-after", "3600"}}) == -1);
    BOOST_TEST(delay_for({{"x-should-retry", "false"}}) == -1);
    const std::string date =
        fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(std::time(nullptr) + 50));
    BOOST_TEST(delay_for({{"retry-after", date}}) > 8);
}

BOOST_AUTO_TEST_CASE(a_transient_error_is_retried_a_bounded_number_of_times) {
    const model_server server(
        {fails(503, "busy", at_once), says("Done."), fails(500, "down", at_once)});
    models = {entry_for("openai", server.url())};
    models[0].max_retries = 2;
    BOOST_TEST(ask()->text == "Done.");
    BOOST_TEST(has_fields(events("model_retry").at(0),
                          R"({"model":"scripted","attempt":1,"reason":"HTTP 503: busy"})"));
    prompt("Again.");
    BOOST_TEST(contains(error_of(ask()), "openai/scripted: HTTP 500: down"));
    BOOST_TEST(server.requests().size() == 5U);
}

BOOST_AUTO_TEST_CASE(a_stop_ends_the_wait_for_a_retry) {
    const model_server server({fails(429, "slow down", "Retry-After: 59\r\n")});
    models.assign(2, entry_for("openai", server.url()));
    models[0].max_retries = 2;
    stop_on = event_type::model_retry;
    BOOST_TEST(contains(error_of(ask()), "stopped"));
    BOOST_TEST(server.requests().size() == 1U);
}

BOOST_AUTO_TEST_CASE(the_next_model_takes_over_in_mid_task_while_the_first_cools_down) {
    for (const char* from : providers) {
        for (const char* to : providers) {
            const model_server first({calls("look", R"({"n":1})"), fails(500, "died")});
            const model_server second({calls("look", R"({"n":2})"), says("Done.")});
            rig session;
            session.tool_output = "what was found";
            session.models = {entry_for(from, first.url(), "a"), entry_for(to, second.url(), "b")};
            BOOST_TEST(session.ask()->text == "Done.");
            BOOST_TEST(first.requests().size() == 2U);
            BOOST_TEST(contains(second.requests().at(0).body, "what was found"));
            BOOST_TEST(session.events("tool_result").size() == 2U);
            BOOST_REQUIRE(session.events("model_fallback").size() == 1U);
            BOOST_TEST(has_fields(session.events("model_fallback")[0], R"({"from":"a","to":"b"})"));
        }
    }
}

BOOST_AUTO_TEST_CASE(a_cooldown_ends_and_a_bad_request_starts_one_only_for_its_session) {
    models = {entry_for("openai", refusing_url(), "a"), entry_for("openai", refusing_url(), "b")};
    net::http_client http;
    for (const auto& [status, expected] : {std::pair(503, "ba ba ab ab "), {400, "ba ab ab ab "}}) {
        const auto chain = std::move(*model::chain::create(models, http));
        model::conversation failed(prefix);
        model::conversation other(prefix);
        const clock::time_point start = clock::now();
        chain->start_cooldown(*chain->candidates(failed, start)[0], classify_error(status, ""),
                              failed, start);
        std::string order;
        for (const auto later : {59s, 61s}) {
            for (const model::conversation* history : {&failed, &other}) {
                for (const model::provider* next : chain->candidates(*history, start + later))
                    order += next->about().model;
                order += ' ';
            }
        }
        BOOST_TEST(order == expected);
    }
}

BOOST_AUTO_TEST_CASE(a_connection_that_dies_anywhere_ends_in_a_fallback) {
    for (const auto& [provider, path] : {std::pair{"ollama", "/api/chat"}, std::pair{"openai", ""},
                                         std::pair{"anthropic", "/messages"}}) {
        const std::string body = model_stream(path, calls("look", "{}"));
        const std::string reply =
            fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", body.size(), body);
        for (std::size_t length = 0; length < reply.size() - 2; length += 7) {
            const http_server dying([&](const received_request&, responder& back) {
                back.send(std::string_view(reply).substr(0, length));
                back.hang_up();
            });
            const model_server spare({says("Saved.")});
            rig session;
            session.models = {entry_for(provider, dying.url()), entry_for("openai", spare.url())};
            const auto outcome = session.ask();
            BOOST_TEST(
                (outcome && outcome->text == "Saved." && session.events("tool_result").empty()),
                provider << " cut at " << length);
        }
    }
}

BOOST_AUTO_TEST_CASE(a_finished_reply_does_not_wait_for_its_connection) {
    const http_server lingering([](const received_request& request, responder& back) {
        back.send("HTTP/1.1 200 OK\r\n\r\n" + model_stream(request.target, says("Done.")));
        back.stall();
    });
    models = {entry_for("openai", lingering.url())};
    BOOST_TEST(ask()->text == "Done.");
}

BOOST_AUTO_TEST_CASE(when_all_fail_the_error_gives_each_cause_and_fix) {
    const std::string key = "sk-0123456789abcdef";
    const model_server unpulled({recording("ollama-unknown-model").step()});
    const model_server locked({fails(401, std::string(580, '.') + key)});
    const http_server silent([](const received_request&, responder& back) { back.stall(); });
    models = {
        entry_for("ollama", refusing_url(), "down"), entry_for("ollama", unpulled.url(), "nope"),
        entry_for("anthropic", locked.url(), "locked"), entry_for("openai", silent.url(), "mute")};
    models[1].max_retries = models[2].max_retries = 5;
    models[2].api_key_env = "MY_KEY";
    models[2].api_key = key;
    models[3].timeout = 50ms;

    const std::string error = error_of(ask());
    for (const char* part : {"ollama/down: ", "`ollama serve`", "`ollama pull nope`", "HTTP 401",
                             "check MY_KEY", "openai/mute: "})
        BOOST_TEST(contains(error, part));
    BOOST_TEST(lacks(error, "sk-01"));
    BOOST_TEST(locked.requests().at(0).headers.at("x-api-key") == key);
    BOOST_TEST(events("model_retry").empty());
    BOOST_TEST(events("model_fallback").size() == 3U);
}

BOOST_AUTO_TEST_CASE(a_private_ca_is_trusted_only_with_ca_file) {
    const certificate_authority authority;
    const identity own = authority.issue();
    const http_server secure(
        [](const received_request& request, responder& back) {
            back.reply(200, model_stream(request.target, says("Done.")));
        },
        {own.certificate, own.key});
    models = {entry_for("openai", secure.url())};
    models[0].max_retries = 5;
    BOOST_TEST(contains(error_of(ask()), "ca_file"));
    BOOST_TEST(events("model_retry").empty());

    const scratch_folder folder;
    models[0].ca_file = folder.write("ca.pem", authority.certificate());
    BOOST_TEST(error_of(ask()) == "(no error)");
}

BOOST_AUTO_TEST_CASE(mistakes_that_no_request_could_fix_are_listed_at_once) {
    BOOST_TEST(contains(error_of(ask()), "there is no model"));
    models = {entry_for("openai", refusing_url()), entry_for("openai", "localhost:4000"),
              entry_for("replay", "", "/absent/replies.jsonl")};
    models[0].api_key_env = "MY_KEY";
    for (const char* part : {"set MY_KEY", "must begin with http://", "cannot"})
        BOOST_TEST(contains(error_of(ask()), part));
}

BOOST_AUTO_TEST_CASE(cost_is_the_proxys_else_the_price_else_unknown) {
    const auto charge = [](const char* provider, json::object step, bool priced) {
        const model_server server({std::move(step)});
        rig session;
        session.models = {entry_for(provider, server.url())};
        if (priced)
            session.models[0].price = {.input = 3, .output = 15};
        BOOST_REQUIRE(session.ask());
        return session.events("assistant").at(0);
    };
    BOOST_TEST(has_fields(charge("openai", recording("litellm-stream-cost-in-usage").step(), true),
                          R"({"cost_usd":0.000027,"request_id":"chatcmpl-mock"})"));
    BOOST_TEST(
        charge("openai", recording("litellm-chat").step(), true).at("cost_usd").as_double() ==
        std::stod(recording("litellm-chat").headers.at("x-litellm-response-cost")));
    BOOST_TEST(has_fields(charge("openai", recording("litellm-fallback-stream").step(), true),
                          R"({"cost_usd":0.0006,"deployment":"ok-1","model":"scripted"})"));
    BOOST_TEST(
        charge("openai", recording("litellm-unpriced").step(), false).at("cost_usd").is_null());
    BOOST_TEST(charge("ollama", says("Free."), false).at("cost_usd").to_number<double>() == 0);

    const json::object uncounted = charge(
        "openai",
        fails(200, R"(data: {"choices":[{"delta":{"content":"x"},"finish_reason":"stop"}]})"),
        true);
    BOOST_TEST(uncounted.at("cost_usd").is_null());
    BOOST_TEST(uncounted.at("estimated_tokens").as_int64() > 0);
}

BOOST_AUTO_TEST_CASE(spend_is_totalled_by_model) {
    const model_server first({using_tokens(calls("look", "{}"), 1000, 100), fails(500, "")});
    const model_server second({using_tokens(says("Done."), 7, 3)});
    models = {entry_for("openai", first.url(), "paid"),
              entry_for("openai", second.url(), "unpriced")};
    models[0].price = {.input = 3, .output = 15};
    BOOST_REQUIRE(ask());
    emit(event_type::result, spent().totals());
    BOOST_TEST(spent().tokens() == 1110);
    BOOST_TEST(spent().unpriced_model() == "unpriced");
    BOOST_TEST(has_fields(spent().totals(), R"({"cost_usd":null,"usage":{"input_tokens":1007},
        "by_model":{"paid":{"replies":1,"cost_usd":0.0045},"unpriced":{"cost_usd":null}}})"));
}

BOOST_AUTO_TEST_CASE(a_replay_continues_in_the_same_file_and_restarts_in_a_new_one) {
    const scratch_folder folder;
    const auto use = [&](const std::vector<json::object>& replies) {
        std::string lines = "\xEF\xBB\xBF{\"type\":\"prompt\"}\r\n";
        for (const json::object& reply : replies)
            lines += support::to_json_text(reply) + "\r\n";
        models = {entry_for("replay", "", folder.write("replies.jsonl", lines))};
    };
    use({calls("look", "{}"), says("One."), says("Two.")});
    BOOST_TEST(ask()->text == "One.");
    BOOST_TEST(ask()->text == "Two.");
    BOOST_TEST(contains(error_of(ask()), "run out"));
    use({says("Fresh."), says("B."), says("C."), says("D.")});
    BOOST_TEST(ask()->text == "Fresh.");
    BOOST_TEST(spent().cost_usd().value() == 0);
}

BOOST_AUTO_TEST_CASE(a_reply_to_a_prompt_that_ollama_cut_is_not_used) {
    const model_server server({recording("ollama-v1-toolcall-stream").step()}); // 103 tokens in.
    models = {entry_for("openai", server.url())};
    prompt(std::string(5000, '='));
    BOOST_TEST(ask(1)->tool_calls.size() == 1U);
    for (int count = 0; count < 200; ++count)
        prompt("word");
    BOOST_TEST(contains(error_of(ask(1)), "to 103. Use the provider ollama"));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
