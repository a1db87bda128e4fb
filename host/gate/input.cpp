#include "gate/input.hpp"

#include "support/fs/paths.hpp"

namespace belay::gate {

result<checked_input> check_input(const schema::validator& schema, json::value input,
                                  const std::filesystem::path& workspace) {
    if (const auto violations = schema.validate(input); !violations.empty())
        return failure{schema::describe(violations)};
    input = schema.with_defaults(std::move(input));

    std::vector<marked_path> paths;
    for (const std::string& pointer : schema.find_format(input, "path")) {
        json::error_code always_found;
        json::value& text = *input.find_pointer(pointer, always_found);
        auto path = support::absolute_path(text.as_string(), workspace);
        auto resolved = support::resolve_path(path);
        if (!resolved)
            return fail("{}: {}", pointer, resolved.error().message);
        text = path.native();
        paths.push_back({std::move(path), std::move(*resolved)});
    }
    return checked_input{std::move(input.as_object()), std::move(paths)};
}

} // namespace belay::gate
