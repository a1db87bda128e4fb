#include "schema/validator.hpp"

#include "schema/coerce.hpp"
#include "schema/evaluation.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::schema {

struct validator::compiled {
    json::value source;
    std::unique_ptr<const graph> nodes;
};

result<validator> validator::compile(json::value schema) {
    auto made = std::make_shared<compiled>();
    made->source = std::move(schema);
    auto built = build_graph(made->source);
    if (!built)
        return built.error();
    made->nodes = std::move(*built);
    return validator(std::move(made));
}

const json::value& validator::source() const {
    return compiled_->source;
}

std::vector<violation> validator::validate(const json::value& instance) const {
    if (evaluation(*compiled_->nodes).fits(instance))
        return {};
    return evaluation(*compiled_->nodes).explain(instance);
}

json::value validator::coerced(json::value instance) const {
    coerce(compiled_->nodes->nodes.front(), instance);
    return instance;
}

json::value validator::with_defaults(json::value instance) const {
    json::value filled = instance;
    if (add_defaults(compiled_->nodes->nodes.front(), filled) &&
        evaluation(*compiled_->nodes).fits(filled))
        return filled;
    return instance;
}

std::vector<std::string> validator::find_format(const json::value& instance,
                                                std::string_view format) const {
    if (!compiled_->nodes->has_formats)
        return {};
    std::vector<std::string> found = evaluation(*compiled_->nodes).find_format(instance, format);
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

std::string describe(std::span<const violation> violations) {
    constexpr std::size_t most_shown = 8;
    std::string text;
    for (const violation& found : violations.first(std::min(violations.size(), most_shown))) {
        const std::string place =
            found.pointer.empty() ? "(top level)" : support::shorten(found.pointer, 200);
        text += text.empty() ? "" : "\n";
        text += support::printable_line(place + ": " + found.message);
    }
    if (violations.size() > most_shown)
        text += fmt::format("\n… and {} more", violations.size() - most_shown);
    return text;
}

} // namespace belay::schema
