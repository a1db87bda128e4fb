#include "manifest/source.hpp"

#include "schema/pointer.hpp"
#include "schema/validator.hpp"
#include "support/text/encoding.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::manifest {
namespace {

using schema::child_pointer;
constexpr std::size_t max_nesting = 64;
constexpr std::size_t npos = std::string_view::npos;

/// The length, with its quotes, of the string that the text starts with.
std::size_t string_length(std::string_view text) {
    std::size_t end = 1;
    while (end < text.size() && text[end] != '"')
        end += text[end] == '\\' ? 2 : 1;
    return end + 1;
}

/// The text with spaces for its comments. Boost.JSON 1.81 rejects some well-formed ones.
std::string blank_comments(std::string_view text) {
    std::string plain(text);
    for (std::size_t position = 0; position < text.size();) {
        const std::string_view rest = text.substr(position);
        std::size_t comment = 0;
        if (rest.starts_with("//"))
            comment = std::min(rest.find('\n'), rest.size());
        else if (rest.starts_with("/*") && rest.find("*/", 2) == npos)
            break;
        else if (rest.starts_with("/*"))
            comment = rest.find("*/", 2) + 2;
        std::replace_if(
            &plain[position], &plain[position + comment], [](char c) { return c != '\n'; }, ' ');
        position += rest.starts_with('"') ? string_length(rest) : std::max<std::size_t>(comment, 1);
    }
    return plain;
}

/// Scans valid JSON for what Boost.JSON does not report: line numbers and duplicate keys.
class locator {
public:
    locator(std::string_view text, const std::filesystem::path& file, problem_list& problems)
        : rest_(text), file_(file), problems_(problems) {}

    origin_map locate() {
        skip_blanks();
        origins_[""] = {file_.string(), file_.parent_path()};
        walk("", "");
        return std::move(origins_);
    }

private:
    std::string_view take(std::size_t count) {
        const std::string_view taken = rest_.substr(0, count);
        line_ += std::ranges::count(taken, '\n');
        rest_.remove_prefix(taken.size());
        return taken;
    }

    /// Skips commas and colons too, since the text is known to be valid.
    void skip_blanks() { take(rest_.find_first_not_of(" \t\r\n,:")); }

    origin here(const std::string& name) const {
        return {fmt::format("{}:{}: {}", file_.string(), line_, name), file_.parent_path()};
    }

    void walk(const std::string& pointer, const std::string& name) {
        if (rest_.starts_with('"')) {
            take(string_length(rest_));
        } else if (rest_.starts_with('{')) {
            walk_object(pointer, name);
        } else if (rest_.starts_with('[')) {
            take(1);
            for (std::size_t index = 0; has_more(']'); ++index)
                walk_child(child_pointer(pointer, index), fmt::format("{}[{}]", name, index));
        } else {
            take(rest_.find_first_of(" \t\r\n,]}"));
        }
    }

    void walk_object(const std::string& pointer, const std::string& name) {
        std::map<std::string, std::ptrdiff_t> lines;
        take(1);
        while (has_more('}')) {
            const std::string key(json::parse(take(string_length(rest_))).as_string());
            const std::string inner = (name.empty() ? "" : name + '.') + support::shorten(key, 120);
            if (const auto [first, is_new] = lines.emplace(key, line_); !is_new)
                problems_.add(here(inner),
                              fmt::format("the key \"{}\" is repeated (first on line {}); keep one",
                                          key, first->second));
            walk_child(child_pointer(pointer, key), inner);
        }
    }

    void walk_child(const std::string& pointer, const std::string& name) {
        origins_[pointer] = here(name);
        skip_blanks();
        walk(pointer, name);
    }

    /// Takes the closing bracket if it is next.
    bool has_more(char closer) {
        skip_blanks();
        if (!rest_.empty() && rest_.front() != closer)
            return true;
        take(1);
        return false;
    }

    std::string_view rest_;
    std::ptrdiff_t line_ = 1;
    const std::filesystem::path& file_;
    problem_list& problems_;
    origin_map origins_;
};

/// The text of the line is not shown, as it may hold a credential.
void report_syntax(std::string_view before, std::string_view after,
                   const boost::system::error_code& error, const std::filesystem::path& file,
                   problem_list& problems) {
    std::string why = error.message();
    if (error == json::error::too_deep)
        why = fmt::format("it nests more than {} deep", max_nesting);
    else if (after.empty())
        why = "it ends too soon; look for a missing bracket or quote";
    else if (error == json::error::syntax)
        why = "look here and just before for a missing comma, quote or bracket, or a backslash "
              "that is not doubled";
    problems.add({fmt::format("{}:{}:{}", file.string(), std::ranges::count(before, '\n') + 1,
                              before.size() - (before.rfind('\n') + 1) + 1)},
                 "not valid JSON: " + why);
}

const schema::validator& manifest_schema() {
    static const schema::validator compiled = *schema::validator::compile(json::parse(
#include "manifest.schema.json.inc"
        ));
    return compiled;
}

/// Removes the key whose value holds the mistake, but no whole model or plugin.
void remove_key(json::value& root, std::string_view pointer) {
    for (; !pointer.empty(); pointer = schema::parent_pointer(pointer)) {
        const std::string parent(schema::parent_pointer(pointer));
        boost::system::error_code removed;
        json::value* holder = root.find_pointer(parent, removed);
        if (!holder || parent == "/models" || parent == "/plugins")
            return;
        if (json::object* members = holder->if_object()) {
            auto* const found = std::ranges::find(*members, pointer, [&](const auto& member) {
                return child_pointer(parent, member.key());
            });
            if (found != members->end())
                members->erase(found);
            return;
        }
    }
}

} // namespace

std::optional<fragment> parse_json_source(std::string_view bytes, const std::filesystem::path& file,
                                          problem_list& problems) {
    const std::string plain = blank_comments(support::without_bom(bytes));
    const std::string_view text = plain;
    if (support::trim(text).empty() || text.find('\0') != npos) {
        problems.add({file.string()}, text.find('\0') == npos
                                          ? "the file is empty; expected JSON"
                                          : "the file is UTF-16 or binary; save it as UTF-8");
        return std::nullopt;
    }
    if (const auto encoded = support::check_is_utf8(text); !encoded) {
        problems.add({file.string()}, encoded.error().message);
        return std::nullopt;
    }
    json::parse_options options;
    options.max_depth = max_nesting;
    options.allow_trailing_commas = true;
    json::parser parser({}, options);
    boost::system::error_code error;
    const std::size_t parsed = parser.write(text, error);
    if (error) {
        report_syntax(text.substr(0, parsed), text.substr(parsed), error, file, problems);
        return std::nullopt;
    }
    fragment source;
    source.value = parser.release();
    source.origins = locator(text, file, problems).locate();
    return source;
}

std::optional<fragment> parse_source(std::string_view bytes, const std::filesystem::path& file,
                                     problem_list& problems) {
    std::optional<fragment> source = parse_json_source(bytes, file, problems);
    if (source && !source->value.is_object()) {
        problems.add({file.string()}, "expected a JSON object, in braces");
        return std::nullopt;
    }
    return source;
}

std::optional<std::vector<std::string>> remove_mistakes(fragment& source, problem_list& problems) {
    const std::vector<schema::violation> violations = manifest_schema().validate(source.value);
    std::vector<std::string> pointers;
    for (const schema::violation& found : violations) {
        // A wrong value under `tokens` may be the token itself, so it is not shown.
        const std::size_t shown =
            found.pointer.starts_with("/tokens") ? found.message.find(", got ") : std::string::npos;
        problems.add(source.origin_of(found.pointer), found.message.substr(0, shown));
        remove_key(source.value, found.pointer);
        pointers.push_back(found.pointer);
    }
    if (violations.size() >= schema::max_violations)
        return std::nullopt;
    return pointers;
}

} // namespace belay::manifest
