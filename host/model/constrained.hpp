// Constrained tool calling. The tools are listed in the system prompt, and the server holds the
// reply to a schema of `{"tool": NAME, "input": {…}}`. The model needs no tool template.
#pragma once

#include "model/draft.hpp"

namespace belay::model {

class constrained_calling {
public:
    /// Unless a call is required, one more tool is listed, whose input is an answer in prose.
    /// `only_tool` narrows the reply schema, and leaves the prompt as the server has cached it.
    /// Where prose is allowed, it narrows the schema to that answer.
    constrained_calling(const request_prefix& prefix, bool call_required,
                        std::string_view only_tool = {});

    /// The prefix to send instead: a longer system prompt, a reply schema and no tools.
    request_prefix prefix() const;

    /// The message as plain text: a call as the JSON that makes it, a result as the user's words.
    message as_text(const message& entry) const;

    /// Turns the reply's JSON into a call or an answer. Other text is left as it is, as a server
    /// may ignore the schema.
    void decode(draft& reply) const;

private:
    /// A sentence before the tool's name helps a small model to choose a search. Where it has an
    /// output schema to fill, the same sentence leads it into needless calls.
    bool with_thought() const { return !answer_tool_.empty(); }

    const request_prefix* native_;
    std::string only_tool_;
    std::string answer_tool_; // Empty if a call is required.
};

} // namespace belay::model
