// Writes one line for each tool call.
#include "support/fs/file.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <belay/plugin.hpp>

#include <fcntl.h>

#include <memory>
#include <mutex>
#include <stdexcept>

namespace belay::call_log {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_input_bytes = 1000;
constexpr std::size_t max_reason_bytes = 300;
constexpr std::size_t max_waiting_calls = 4096;

constexpr auto config_schema = R"({"type": "object", "properties": {
  "file": {"type": "string", "format": "path", "minLength": 1,
           "description": "Append the lines to this file, in place of the host's log."}}})";

/// The file is opened for each line, so that it can be rotated.
void append(const fs::path& file, std::string_view text) {
    const support::descriptor log(
        ::open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600));
    if (!log || !support::write_all(log.get(), text))
        throw std::runtime_error(
            fmt::format("cannot write {}: {}", file.native(), support::last_error()));
}

std::string describe_decision(const json::object& event) {
    return fmt::format(
        "{} {} by {} ({})",
        support::shorten(support::to_json_text(object_field(event, "input")), max_input_bytes),
        text_field(event, "decision"), text_field(event, "by"), text_field(event, "risk"));
}

std::string describe_result(const json::object& event) {
    const std::string_view content = text_field(event, "content");
    if (field_or(event, "is_error", false))
        return support::shorten(content.substr(0, content.find('\n')), max_reason_bytes);
    return support::count_of(content.size(), "byte");
}

/// Keeps each decision until its call's result comes, so that the two make one line.
class call_lines {
public:
    std::optional<std::string> take(const on_event& event) {
        const json::object& fields = event.payload();
        // Under `belay hook` a different process gets the call's result, so do not wait for it.
        if (fields.contains("agent")) {
            if (event.type() != "tool_decision")
                return std::nullopt;
            return support::printable_line(
                fmt::format("{} {}", support::shorten(text_field(fields, "tool"), 100),
                            describe_decision(fields)));
        }
        const auto key = fmt::format("{} {}", event.session_id(), text_field(fields, "call_id"));
        const std::lock_guard lock(mutex_);
        if (event.type() == "tool_decision") {
            if (waiting_.size() == max_waiting_calls) // A full queue can drop results.
                waiting_.erase(waiting_.begin());
            waiting_[key] = {describe_decision(fields), text_field(fields, "decision") == "allow"};
            return std::nullopt;
        }
        const auto decided = waiting_.extract(key);
        const bool ran = !decided || decided.mapped().allowed;
        const std::string_view ending = field_or(fields, "is_error", false) ? "error: " : "ok: ";
        return support::printable_line(
            fmt::format("{} {} -> {}{}", support::shorten(text_field(fields, "tool"), 100),
                        decided ? decided.mapped().text : "not judged", ran ? ending : "",
                        describe_result(fields)));
    }

private:
    struct pending_decision {
        std::string text;
        bool allowed = false;
    };

    std::mutex mutex_;
    std::map<std::string, pending_decision> waiting_;
};

void setup(instance& plugin) {
    const fs::path file = text_field(plugin.config(), "file");
    if (!file.empty()) {
        fs::create_directories(file.parent_path());
        append(file, "");
        plugin.protect(file);
    }
    plugin.observe(
        [file, lines = std::make_shared<call_lines>()](on_event& event) {
            const auto line = event.dry_run() ? std::nullopt : lines->take(event);
            if (line && file.empty())
                event.host().log(log_level::info, *line);
            else if (line)
                append(file, fmt::format("{} {} {}\n", text_field(event.payload(), "time"),
                                         event.session_id(), *line));
        },
        {.non_blocking = file.empty(), .types = {"tool_decision", "tool_result"}});
}

} // namespace
} // namespace belay::call_log

BELAY_PLUGIN(.name = "log", .version = BELAY_VERSION,
             .description = "Writes a line for each tool call, denied ones too.",
             .config_schema = belay::call_log::config_schema, .setup = belay::call_log::setup)
