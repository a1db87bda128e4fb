#include "async/waiting.hpp"
#include "runtime/session.hpp"
#include "tests/support/probe_site.hpp"

using namespace belay;
using namespace belay::test;

BOOST_FIXTURE_TEST_CASE(an_exception_ends_only_its_own_session, probe_site) {
    const std::string model = replay_option({calls("look", "{}"), says("done")});
    const manifest::selection chosen{.manifest = path("manifest.json"),
                                     .model = model.substr(model.find('=') + 1),
                                     .workspace = path("workspace")};
    ::setenv("XDG_STATE_HOME", path("state").c_str(), 1);
    std::vector<std::string> errors;
    async::run_loop([&]() -> task<void> {
        const executor loop = co_await asio::this_coro::executor;
        runtime::deployment deployed(loop, [](auto...) {});
        const result<void> started = co_await deployed.start(chosen, std::stop_token());
        BOOST_REQUIRE(started && deployed.connect_models());
        // The second is emitted by a call that runs in a coroutine of its own.
        for (const auto fatal : {event_type::prompt, event_type::tool_start, event_type::unknown}) {
            runtime::session_options options;
            options.watch = [&](const journal::event& event) {
                if (event.type == fatal)
                    throw std::logic_error("a bug");
                if (event.type == event_type::result)
                    errors.emplace_back(text_field(event.fields, "error"));
            };
            auto session = runtime::session::open(deployed, std::move(options));
            co_await (*session)->run("go", std::stop_token());
            co_await (*session)->close(std::stop_token());
        }
        co_await deployed.shut_down(std::stop_token());
    });
    BOOST_TEST(errors ==
               (std::vector<std::string>{"internal error: a bug", "internal error: a bug", ""}));
}
