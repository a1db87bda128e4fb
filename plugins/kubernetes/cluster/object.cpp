#include "cluster/object.hpp"

#include "support/json/json_text.hpp"
#include "support/text/ascii.hpp"

#include <fmt/chrono.h>

#include <cstring>
#include <ctime>

namespace belay::kubernetes {
namespace {

const json::value& null_value() {
    static const json::value null;
    return null;
}

} // namespace

std::int64_t number_at(const json::value& root, std::string_view path, std::int64_t fallback) {
    // A file that went through another program may have 127.0 or "127".
    const json::value& value = value_at(root, path);
    json::error_code error;
    const auto number = value.is_string()
                            ? json::parse(value.get_string(), error).to_number<std::int64_t>(error)
                            : value.to_number<std::int64_t>(error);
    return error ? fallback : number;
}

bool true_at(const json::value& root, std::string_view path) {
    // YAML has several words for it.
    return is_one_of(support::lower_case(plain_text(value_at(root, path))), {"true", "yes"});
}

std::optional<instant> time_at(const json::value& root, std::string_view path) {
    const std::string_view text = text_at(root, path);
    return text.empty() ? std::nullopt : parse_time(std::string(text));
}

std::optional<instant> parse_time(const std::string& text) {
    std::tm parts{};
    const char* rest = ::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
    // RFC 3339 allows a space, and PyYAML writes one.
    if (!rest)
        rest = ::strptime(text.c_str(), "%Y-%m-%d %H:%M:%S", &parts);
    // Runtimes give the start of a container that never ran as the epoch.
    if (!rest || parts.tm_year <= 70)
        return std::nullopt;
    std::tm zone{};
    ::strptime(rest + std::strspn(rest, ".0123456789"), "%z", &zone);
    // timegm would look up the time zone rules, which takes longer than all the rest.
    const std::chrono::sys_days day =
        std::chrono::year(1900 + parts.tm_year) / (parts.tm_mon + 1) / parts.tm_mday;
    return day + std::chrono::hours(parts.tm_hour) + std::chrono::minutes(parts.tm_min) +
           std::chrono::seconds(parts.tm_sec - zone.tm_gmtoff);
}

std::string time_text(instant time) {
    return fmt::format("{:%FT%TZ}", fmt::gmtime(time.time_since_epoch().count()));
}

std::string plain_text(const json::value& value) {
    return value.is_null() ? std::string() : support::as_text(value);
}

const json::value& item_with(const json::array& items, std::string_view key,
                             std::string_view wanted) {
    for (const json::value& item : items)
        if (text_at(item, key) == wanted)
            return item;
    return null_value();
}

std::string title_of(const json::value& object) {
    return fmt::format("{}/{}", text_at(object, "kind"), name_of(object));
}

const json::value& condition_of(const json::value& object, std::string_view type) {
    for (const json::value& parent : list_at(object, "status.parents"))
        if (const json::value& condition = item_with(list_at(parent, "conditions"), "type", type);
            text_at(condition, "status") == "False")
            return condition;
    return item_with(list_at(object, "status.conditions"), "type", type);
}

bool condition_holds(const json::value& object, std::string_view type) {
    return text_at(condition_of(object, type), "status") == "True";
}

const json::value& controller_of(const json::value& object) {
    const json::array& owners = list_at(object, "metadata.ownerReferences");
    for (const json::value& owner : owners)
        if (true_at(owner, "controller"))
            return owner;
    return owners.empty() ? null_value() : owners.front();
}

bool refers_to(const json::value& reference, const json::value& object) {
    const std::string_view wanted = text_at(reference, "uid");
    const std::string_view uid = text_at(object, "metadata.uid");
    if (!wanted.empty() && !uid.empty())
        return wanted == uid;
    return text_at(reference, "name") == name_of(object) &&
           text_at(reference, "kind") == text_at(object, "kind");
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

} // namespace belay::kubernetes
