#include "engine/options.hpp"

#include "support/fs/regular_file.hpp"

#include <fnmatch.h>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_signature_file_bytes = std::size_t{1} << 20;

result<std::shared_ptr<const log_signatures>> read_signatures(const std::filesystem::path& file) {
    const auto text = support::read_regular_file(file, max_signature_file_bytes);
    if (!text)
        return text.error();
    if (const auto is_text = support::check_is_text(*text); !is_text)
        return is_text.error();
    // With only CR for line ends, a first comment would hide every signature.
    std::string lines = *text;
    if (!mentions(lines, {"\n"}))
        std::ranges::replace(lines, '\r', '\n');
    return log_signatures::parse(lines);
}

} // namespace

result<engine_options> engine_options::from(const json::object& config) {
    engine_options options;
    if (const json::value* entries = config.if_contains("mute"); entries && entries->is_array())
        options.mute = entries->get_array();
    for (const json::value& entry : options.mute)
        if (const auto name = text_at(entry, "cause"); !name.empty() && !parse_cause(name))
            return fail("mute: \"{}\" is not a cause. The causes are {}.", name,
                        fmt::join(cause_names(), ", "));

    if (const std::string_view file = text_field(config, "log_signatures"); !file.empty()) {
        const auto signatures = read_signatures(file);
        if (!signatures)
            return fail("log_signatures: {}: {}", file, signatures.error().message);
        options.extended_signatures = *signatures;
    }
    return options;
}

bool engine_options::mutes(const finding& found) const {
    return std::ranges::any_of(mute, [&](const json::value& entry) {
        const auto agrees = [&](std::string_view field, const std::string& value) {
            const std::string pattern(text_at(entry, field));
            return pattern.empty() || ::fnmatch(pattern.c_str(), value.c_str(), FNM_CASEFOLD) == 0;
        };
        return agrees("kind", found.subject.kind) && agrees("namespace", found.subject.ns) &&
               agrees("name", found.subject.name) && agrees("subcause", found.subcause) &&
               agrees("cause", std::string(cause_name(found.cause)));
    });
}

} // namespace belay::kubernetes
