// Masks credentials in prompts and results, and keeps the masks out of what tools write.
#include "redactor.hpp"

#include <belay/plugin.hpp>

#include <stdexcept>

namespace belay::redact {
namespace {

verdict keep_masks_out(const pre_tool_use& event) {
    if (event.risk() == risk::read)
        return {};
    for (const auto& field : event.input()) {
        // `old_string` is only searched for, so it may hold a mask: that is how one is removed from
        // a file.
        if (event.base_tool() == "edit_file" && field.key() == "old_string")
            continue;
        if (const std::string_view mask = find_mask(field.value()); !mask.empty())
            return deny(fmt::format(
                "{} holds {}, a mask that stands for a credential which you were not shown. "
                "Writing it would put the mask in place of the real value. Edit around it: use "
                "edit_file with an old_string and a new_string that leave the masked text out. In "
                "a command, name the variable or the file that holds the credential.",
                std::string_view(field.key()), mask));
    }
    return {};
}

void setup(instance& plugin) {
    const result<redactor> made =
        redactor::with_patterns(field_or<std::vector<std::string>>(plugin.config(), "patterns"));
    if (!made)
        throw std::invalid_argument(made.error().message);

    plugin.on_user_prompt_submit([masker = *made](user_prompt_submit& event) {
        prompt_answer answer{.prompt = masker.masked(event.prompt())};
        if (answer.prompt)
            answer.note = "A credential in the prompt was masked.";
        return answer;
    });
    // The host masks what hooks add, but does not know the operator's patterns.
    if (plugin.config().contains("patterns"))
        plugin.on_stop([masker = *made](stop& event) {
            stop_answer answer{.text = masker.masked_by_patterns(event.text())};
            if (json::value output = event.output(); masker.mask_by_patterns(output))
                answer.output = std::move(output);
            return answer;
        });
    plugin.on_pre_tool_use(keep_masks_out, {.non_blocking = true});
    plugin.on_post_tool_use(
        [masker = *made, workspace = plugin.workspace()](post_tool_use& event) {
            return result_answer{
                .content = masker.masked(event.content(), secret_lines_behind(event, workspace))};
        },
        {.non_blocking = true});
}

constexpr std::string_view config_schema = R"({"type": "object", "properties": {
    "patterns": {
        "description": "RE2 expressions. Each masks its match, or its group named secret.",
        "type": "array", "maxItems": 256, "items": {"type": "string", "minLength": 1}}}})";

} // namespace
} // namespace belay::redact

BELAY_PLUGIN(.name = "redact", .version = BELAY_VERSION,
             .description = "Masks credentials in prompts and results.",
             .config_schema = belay::redact::config_schema, .setup = belay::redact::setup)
