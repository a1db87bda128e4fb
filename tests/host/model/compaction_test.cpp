// Long tasks in small contexts.
#include "agent/compaction_plan.hpp"
#include "rig.hpp"

#include <algorithm>
#include <random>

namespace belay::test {
namespace {

using support::to_json_text;

constexpr int window = 4000;

/// Whether each call is answered, in order, before anything else is said.
bool is_paired(const json::object& request) {
    std::vector<json::value> open;
    for (const json::value& item : array_field(request, "messages")) {
        const json::object& message = item.as_object();
        if (text_field(message, "role") == "tool") {
            if (open.empty() || open.front() != message.at("tool_call_id"))
                return false;
            open.erase(open.begin());
        } else if (!open.empty()) {
            return false;
        }
        for (const json::value& call : array_field(message, "tool_calls"))
            open.push_back(call.at("id"));
    }
    return open.empty();
}

/// A model with a real limit, at four bytes a token, that refuses a broken history.
struct limited_context_model {
    int steps;
    json::object call = calls("look", "{}");
    json::object summary = says("NOTES");

    json::object operator()(const json::object& request) {
        const std::string text = to_json_text(request);
        const std::size_t tokens = text.size() / 4;
        if (tokens > window)
            return fails(400, R"({"error":{"code":"context_length_exceeded"}})");
        if (!is_paired(request) || text.find("Find the hooks.") == text.npos)
            return fails(400, "the history is broken");
        json::object reply = summary;
        if (request.contains("tools"))
            reply = steps-- > 0 ? call : says("Done.");
        reply["usage"] = {{"input_tokens", tokens}, {"output_tokens", 1}};
        reply["cost_usd"] = 0.5;
        return reply;
    }
};

struct small_context : rig {
    void use(const model_server& server, bool knows_limit = true) {
        models = {entry_for("openai", server.url())};
        if (knows_limit)
            models[0].context_tokens = window;
    }

    std::size_t compactions(std::string_view strategy) const {
        return std::ranges::count(events("compaction"), strategy,
                                  [](const json::object& e) { return text_field(e, "strategy"); });
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(compaction, small_context)

BOOST_AUTO_TEST_CASE(old_results_are_removed_first_and_before_the_context_overflows) {
    const model_server server(limited_context_model{10});
    use(server);
    tool_output = std::string(3000, 'x') + "END";
    BOOST_TEST(error_of(ask()) == "(no error)");
    BOOST_TEST(server.requests().size() == 11U);
    BOOST_TEST(compactions("results") > 0U);
    BOOST_TEST(compactions("summary") == 0U);
    BOOST_TEST(contains(server.requests().back().body, tool_output));
}

BOOST_AUTO_TEST_CASE(a_long_task_is_summarized_and_the_summarys_cost_is_counted) {
    const model_server server(limited_context_model{150});
    use(server);
    tool_output = std::string(500, 'x');
    BOOST_TEST(ask(200)->text == "Done.");
    BOOST_TEST(compactions("summary") > 1U);
    BOOST_TEST(contains(server.requests().back().body, "NOTES"));
    BOOST_TEST(server.requests().size() == 151 + compactions("summary"));
    BOOST_TEST(spent().cost_usd().value() == 0.5 * static_cast<double>(server.requests().size()));

    // The history that a resume rebuilds is the one that was live.
    const std::string live = server.requests().back().body;
    prompt("More.");
    BOOST_REQUIRE(ask());
    BOOST_TEST(server.requests().back().body.starts_with(live.substr(0, live.size() - 2)));
}

BOOST_AUTO_TEST_CASE(context_from_prompt_hooks_survives_a_summary) {
    emit(event_type::assistant, says("Which ones?"));
    for (const char* added : {"FOLDER", "BRANCH"})
        emit(event_type::context, {{"text", added}});
    prompt("All of them.");
    const model_server server(limited_context_model{150});
    use(server);
    BOOST_TEST(ask(200)->text == "Done.");
    BOOST_TEST(compactions("summary") > 1U);
    BOOST_TEST(contains(server.requests().back().body, R"(FOLDER\n\nBRANCH\n\nAll of them.)"));
}

BOOST_AUTO_TEST_CASE(ollamas_length_is_a_full_context_unless_the_output_limit_was_reached) {
    for (const auto& [limit, expected] : {std::pair(-1, 1U), {900, 1U}, {500, 0U}}) {
        const model_server server(
            {calls("look", "{}"),
             fails(200, R"({"done": true, "done_reason": "length", "eval_count": 500})")});
        rig session;
        session.models = {entry_for("ollama", server.url())};
        session.models[0].options["num_predict"] = limit;
        session.tool_output = std::string(9000, 'x');
        BOOST_TEST(contains(session.ask()->correction, "cut short"));
        BOOST_TEST(session.events("compaction").size() == expected);
    }
}

BOOST_AUTO_TEST_CASE(a_reply_that_fills_the_context_is_charged_and_causes_compaction) {
    const model_server server({calls("look", "{}"), fails(200, R"({"type": "message",
        "content": [{"type": "text", "text": "Half a"}],
        "stop_reason": "model_context_window_exceeded", "usage": {"input_tokens": 3000}})")});
    models = {entry_for("anthropic", server.url())};
    tool_output = std::string(9000, 'x');
    BOOST_TEST(contains(ask()->correction, "cut short"));
    BOOST_TEST(compactions("results") == 1U);
    BOOST_TEST(spent().tokens() > 3000);
}

BOOST_AUTO_TEST_CASE(an_unknown_limit_is_learnt_from_the_server) {
    const model_server server(limited_context_model{100});
    use(server, false);
    tool_output = std::string(1500, 'x');
    BOOST_TEST(ask(200)->text == "Done.");
    BOOST_TEST(contains(text_field(events("compaction").at(0), "reason"), "context_length"));
}

BOOST_AUTO_TEST_CASE(one_huge_result_keeps_its_start_and_end) {
    for (const bool knows_limit : {true, false}) {
        const model_server server(limited_context_model{1});
        small_context session;
        session.use(server, knows_limit);
        session.tool_output = "START";
        while (session.tool_output.size() < 1'000'000)
            session.tool_output += "那";
        session.tool_output += "END";
        BOOST_TEST(error_of(session.ask()) == "(no error)");
        const std::string sent = server.requests().back().body;
        for (const char* part : {"START那", "那END", "removed to fit"})
            BOOST_TEST(contains(sent, part));
        BOOST_TEST(lacks(sent, "\uFFFD"));
    }
}

BOOST_AUTO_TEST_CASE(one_huge_call_is_summarized_with_its_result) {
    const model_server server(limited_context_model{
        2, calls("look", fmt::format(R"({{"a":"{}"}})", std::string(50'000, 'x')))});
    use(server);
    BOOST_TEST(error_of(ask()) == "(no error)");
    BOOST_TEST(compactions("summary") == 2U);
}

BOOST_AUTO_TEST_CASE(an_outline_stands_in_for_a_summary_that_fails) {
    const model_server server(
        limited_context_model{.steps = 100, .summary = fails(500, "no summary today")});
    use(server);
    BOOST_TEST(ask(200)->text == "Done.");
    const json::object event = events("compaction").at(0);
    BOOST_TEST(contains(text_field(event, "summary_error"), "no summary today"));
    BOOST_TEST(contains(text_field(event, "summary"), "called look"));
    BOOST_TEST(spent().cost_usd().value() == 0.5 * 101);
}

BOOST_AUTO_TEST_CASE(no_request_follows_a_summary_that_used_up_the_budget) {
    const model_server server(limited_context_model{100});
    use(server);
    over_budget = [] { return true; };
    BOOST_TEST(!ask(200));
    BOOST_TEST(compactions("summary") == 1U);
    BOOST_TEST(!server.body(server.requests().size() - 1).contains("tools"));
}

BOOST_AUTO_TEST_CASE(a_prompt_that_cannot_fit_goes_whole_to_a_larger_model) {
    const model_server small(limited_context_model{0});
    const model_server large({calls("look", "{}"), says("Done.")});
    const std::string long_prompt(window * 5, 'p');
    prompt(long_prompt);
    use(small);
    BOOST_TEST(contains(error_of(ask()), "raise context_tokens"));
    models.push_back(entry_for("openai", large.url(), "large"));
    BOOST_TEST(ask()->text == "Done.");
    BOOST_TEST(large.requests().back().body.find(long_prompt) != std::string::npos);
    BOOST_TEST(small.requests().size() == 2U);
}

BOOST_AUTO_TEST_CASE(compaction_drops_reasoning_signatures) {
    emit(event_type::assistant, json::parse(R"({"provider":"anthropic","model":"scripted",
        "tool_calls":[{"id":"a","name":"look"}],
        "opaque":{"blocks":[{"type":"thinking","thinking":"","signature":"SIGNED"}]}})")
                                    .as_object());
    emit(event_type::tool_result, {{"call_id", "a"}, {"content", std::string(9000, 'x')}});
    const model_server server({fails(400, "prompt is too long"), says("Done.")});
    models = {entry_for("anthropic", server.url())};
    BOOST_TEST(ask()->text == "Done.");
    BOOST_TEST(contains(server.requests()[0].body, "SIGNED"));
    BOOST_TEST(lacks(server.requests()[1].body, "SIGNED"));
}

BOOST_AUTO_TEST_CASE(any_history_is_compacted_to_fit_its_budget) {
    std::mt19937 random(5);
    const auto text = [&] {
        return std::string(random() % (std::size_t{4} << random() % 14), 't');
    };
    for (int round = 0; round < 300; ++round) {
        model::conversation history(prefix);
        history.apply({{"type", "prompt"}, {"text", "FIRST"}});
        for (auto steps = random() % 30; steps > 0; --steps) {
            if (random() % 5 == 0)
                history.apply({{"type", random() % 2 ? "prompt" : "context"}, {"text", text()}});
            json::object reply = together(std::vector(random() % 4, calls("look", "{}")));
            reply["text"] = random() % 4 ? "" : text();
            history.apply(reply);
            for (std::size_t left = array_field(reply, "tool_calls").size(); left > 0; --left)
                history.apply({{"type", "tool_result"}, {"content", text()}});
        }
        const std::size_t room = 2000 + random() % 40'000;
        const agent::compaction_plan plan = agent::plan_compaction(history.messages(), room);
        json::object event{{"type", "compaction"}, {"replaced", plan.replaced}};
        event["kept"] = json::value_from(plan.kept);
        if (plan.replaced > 0)
            event["summary"] = std::string(plan.summary_bytes, 's');
        json::array& cuts = event["shortened"].emplace_array();
        for (const auto& [message, keep] : plan.cuts)
            cuts.emplace_back(json::object{{"message", message}, {"keep_bytes", keep}});
        history.apply(event);

        BOOST_TEST(agent::movable_bytes(history.messages()) <= room, "round " << round);
        BOOST_TEST(history.messages().front().text == "FIRST");
        std::size_t open = 0;
        for (const model::message& next : history.messages()) {
            BOOST_REQUIRE((next.from == model::role::tool) == (open > 0));
            open = open > 0 ? open - 1 : next.calls.size();
        }
    }
}

BOOST_AUTO_TEST_CASE(a_reminder_that_is_larger_than_the_context_is_cut) {
    json::object wordy = calls("look", "{}");
    wordy["text"] = std::string(2500, 'w');
    const model_server server(limited_context_model{12, wordy});
    use(server);
    emit(event_type::reminder,
         {{"by", "big"}, {"text", "START" + std::string(40000, 'r') + "END"}});
    emit(event_type::reminder, {{"by", "small"}, {"text", "a short reminder"}});
    prompt("Find the hooks.");
    const auto reply = ask();
    BOOST_TEST_REQUIRE(reply.has_value(), error_of(reply));
    const std::string last = to_json_text(server.body(server.requests().size() - 1));
    for (const char* kept : {"STARTr", "rEND", "removed to fit", "a short reminder"})
        BOOST_TEST(contains(last, kept));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
