// Calls for a handler's unit tests, with no host. Link the test to belay::sdk.
//
//     belay::test_call<belay::tool_call> call({.state = {{"filed", 2}}});
//     BOOST_TEST(!file_ticket({.title = "Disk full"}, call).is_error);
//     BOOST_TEST(call.state_patch().at("filed") == 3);
#pragma once

#include <belay/call.hpp>

#include <mutex>

namespace belay {

struct test_call_options {
    json::object
        payload{}; ///< The fields that the handler reads, as the manual's abi.md names them.
    json::object state{};
    std::filesystem::path workspace = std::filesystem::current_path();
    std::filesystem::path directory{}; ///< Set it if the handler uses its private folder.
    bool dry_run = false;
    std::stop_token stop{};
};

namespace detail {

/// Records log lines and progress. It has no streams, so `fetch` and `run_process` fail.
class test_host {
public:
    test_host(const test_host&) = delete;

    /// Read these once the handler has returned.
    const std::vector<std::string>& log_lines() const { return log_lines_; }
    const std::vector<std::string>& progress_reports() const { return progress_reports_; }

protected:
    explicit test_host(const test_call_options& options)
        : payload_text_(json::serialize(with_base_tool(options.payload))),
          session_text_(json::serialize(json::object{{"session_id", "test"},
                                                     {"workspace", options.workspace.native()},
                                                     {"directory", options.directory.native()},
                                                     {"dry_run", options.dry_run},
                                                     {"state", options.state}})) {}

    const belay_host& abi_host() const { return abi_host_; }

    belay_call abi_call() const {
        belay_call raw{};
        raw.id = 1;
        raw.session = {session_text_.data(), session_text_.size()};
        raw.payload = {payload_text_.data(), payload_text_.size()};
        return raw;
    }

private:
    /// So that `is_own_tool` works with only a `tool`.
    static json::object with_base_tool(json::object payload) {
        if (payload.contains("tool"))
            payload.emplace("base_tool", std::string(text_field(payload, "tool")));
        return payload;
    }

    template <auto List, class Unused>
    static void record(const belay_host* host, Unused, belay_bytes message) {
        auto& self = *static_cast<test_host*>(host->context);
        const std::scoped_lock lock(self.mutex_);
        (self.*List).emplace_back(message.data, message.size);
    }

    static const void* find_service(const belay_host*, const char* id, std::uint32_t) {
        static constexpr belay_log_v1 log{record<&test_host::log_lines_>};
        static constexpr belay_progress_v1 progress{record<&test_host::progress_reports_>};
        if (std::string_view(id) == BELAY_LOG_ID)
            return &log;
        return std::string_view(id) == BELAY_PROGRESS_ID ? &progress : nullptr;
    }

    belay_host abi_host_{this, nullptr, find_service};
    std::string payload_text_;
    std::string session_text_;
    std::mutex mutex_;
    std::vector<std::string> log_lines_;
    std::vector<std::string> progress_reports_;
};

} // namespace detail

/// Call is what the handler takes: tool_call, pre_tool_use, stop and so on.
template <class Call>
class test_call : public detail::test_host, public Call {
public:
    explicit test_call(const test_call_options& options = {})
        : test_host(options), Call(abi_host(), abi_call(), options.stop) {}
};

} // namespace belay
