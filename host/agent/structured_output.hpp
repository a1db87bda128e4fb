// Answers that must fit the manifest's `output_schema`.
#pragma once

#include "gate/turn_hooks.hpp"
#include "model/conversation.hpp"

namespace belay::agent {

inline constexpr std::string_view answer_tool = "final_answer";

class structured_output {
public:
    static result<structured_output> compile(const json::value& output_schema);

    const json::value& schema() const { return whole_.source(); }

    /// Whether the schema leaves some properties to the Stop hooks.
    bool has_hook_fields() const { return has_hook_fields_; }

    /// `final_answer` and `refuse`.
    std::vector<model::tool_offer> offers() const;
    static bool is_closing_tool(std::string_view name);

    /// Converts a call of `final_answer` or `refuse`, or a final text, to an ending. A failure's
    /// message is for the model.
    result<gate::ending> read(const model::tool_call& closing) const;
    result<gate::ending> read(std::string_view text) const;

    /// Validates the output against the full schema, after the Stop hooks have filled in their
    /// part.
    result<void> check_whole(const json::value& output) const;

private:
    structured_output(schema::validator whole, schema::validator models_part, bool has_hook_fields);
    result<gate::ending> accept(json::value output) const;

    schema::validator whole_;
    schema::validator models_part_;
    bool has_hook_fields_;
    bool is_wrapped_; // A non-object output is wrapped, as a tool's input must be an object.
};

} // namespace belay::agent
