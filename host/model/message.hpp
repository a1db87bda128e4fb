// One entry of a history, in no provider's format.
#pragma once

#include <belay/json.hpp>

#include <string>
#include <vector>

namespace belay::model {

/// A model reads the first four as the user's words.
enum class role { prompt, context, reminder, summary, assistant, tool };

constexpr bool is_user(role from) {
    return from != role::assistant && from != role::tool;
}

struct past_call {
    std::string id;
    std::string name;
    std::string input; ///< A JSON object, as text.
    json::object opaque;
};

struct message {
    role from = role::prompt;
    std::string text;

    /// "PROVIDER/MODEL" of a reply, or of the reply that a result answers. Only that model gets
    /// the opaque parts back.
    std::string author;

    std::vector<past_call> calls; ///< A reply's calls, or the one that a result answers.
    json::object opaque;          ///< A reply's reasoning and signatures, as they came.
    bool is_error = false;        ///< A failed call's result, or a reply that had to be corrected.

    bool from_user() const { return is_user(from); }

    /// Its approximate size in a request.
    std::size_t bytes() const;
};

/// Marks where `abridged` removed text.
inline constexpr std::string_view omission = "\n[... removed to fit the context ...]\n";

/// The text's start and end, `keep_bytes` in all, with `omission` between them.
std::string abridged(std::string_view text, std::size_t keep_bytes);

} // namespace belay::model
