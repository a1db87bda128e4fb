#include "manifest/source.hpp"

#include "schema/pointer.hpp"
#include "schema/validator.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

namespace belay::manifest {
namespace {

using schema::child_pointer;
constexpr std::size_t max_nesting = 64;
constexpr std::size_t npos = std::string_view::npos;

/// Walks text that is known to parse, for what Boost.JSON does not tell: lines and repeated keys.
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

    /// Commas and colons say nothing that the order of the values does not.
    void skip_blanks() {
        for (take(rest_.find_first_not_of(" \t\r\n,:")); rest_.starts_with('/');
             take(rest_.find_first_not_of(" \t\r\n,:")))
            take(rest_.starts_with("//") ? rest_.find('\n') : rest_.find("*/", 2) + 2);
    }

    std::string_view take_string() {
        std::size_t end = 1;
        while (rest_[end] != '"')
            end += rest_[end] == '\\' ? 2 : 1;
        return take(end + 1);
    }

    origin here(const std::string& name) const {
        return {fmt::format("{}:{}: {}", file_.string(), line_, name), file_.parent_path()};
    }

    void walk(const std::string& pointer, const std::string& name) {
        if (rest_.starts_with('"')) {
            take_string();
        } else if (rest_.starts_with('{')) {
            walk_object(pointer, name);
        } else if (rest_.starts_with('[')) {
            take(1);
            for (std::size_t index = 0; has_more(']'); ++index)
                walk_child(child_pointer(pointer, index), fmt::format("{}[{}]", name, index));
        } else {
            take(rest_.find_first_of(" \t\r\n,/]}"));
        }
    }

    void walk_object(const std::string& pointer, const std::string& name) {
        std::map<std::string, std::ptrdiff_t> lines;
        take(1);
        while (has_more('}')) {
            const std::string key(json::parse(take_string()).as_string());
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
        why = "look here and just before for a missing comma, quote or bracket, a backslash that "
              "is not doubled, or text that is not UTF-8";
    problems.add({fmt::format("{}:{}:{}", file.string(), std::ranges::count(before, '\n') + 1,
                              before.size() - (before.rfind('\n') + 1) + 1)},
                 "not valid JSON: " + why);
}

class expander {
public:
    expander(const fragment& source, std::map<std::string, std::string>& secrets,
             problem_list& problems)
        : source_(source), secrets_(secrets), problems_(problems) {}

    void walk(json::value& value, const std::string& pointer) {
        if (json::string* text = value.if_string()) {
            *text = expand(*text, source_.origin_of(pointer));
        } else if (json::array* items = value.if_array()) {
            for (std::size_t index = 0; index < items->size(); ++index)
                walk((*items)[index], child_pointer(pointer, index));
        } else if (json::object* members = value.if_object()) {
            for (auto& member : *members)
                walk(member.value(), child_pointer(pointer, member.key()));
        }
    }

private:
    /// Near misses count, so that they are reported and not passed on as text.
    static bool opens_variable(std::string_view text) {
        std::string start(text.substr(0, 10));
        std::ranges::transform(start, start.begin(),
                               [](unsigned char c) { return std::tolower(c); });
        return start.starts_with("${env:") || start.starts_with("${secret:") ||
               start == "${secrets:";
    }

    std::string expand(std::string_view rest, const origin& where) {
        std::string text;
        while (!rest.empty()) {
            std::size_t length = 1;
            if (rest.starts_with("$$") && opens_variable(rest.substr(1))) {
                text += '$';
                length = 2;
            } else if (rest.starts_with('$') && opens_variable(rest)) {
                length = std::min(rest.find('}'), rest.size() - 1) + 1;
                text += value_of(rest.substr(0, length), where);
            } else {
                text += rest.front();
            }
            rest.remove_prefix(length);
        }
        return text;
    }

    /// The reference itself, if it has no value.
    std::string_view value_of(std::string_view reference, const origin& where) {
        const bool is_secret = reference.starts_with("${secret:");
        const std::size_t start = reference.find(':') + 1;
        const std::string name(reference.substr(start, reference.size() - 1 - start));
        if (!(is_secret || reference.starts_with("${env:")) || !reference.ends_with('}') ||
            !is_variable_name(name)) {
            problems_.defer(where, "write a variable as ${env:NAME} or ${secret:NAME}, or double "
                                   "the $ to keep the text as it is");
            return reference;
        }
        const char* value = std::getenv(name.c_str());
        if (!value) {
            problems_.defer(where, fmt::format("the environment variable {} is not set", name));
            return reference;
        }
        if (is_secret) {
            secrets_[name] = value;
            problems_.mark_secret(where, name);
        }
        return value;
    }

    const fragment& source_;
    std::map<std::string, std::string>& secrets_;
    problem_list& problems_;
};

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

bool is_variable_name(std::string_view name) {
    const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    return !name.empty() && std::ranges::all_of(name, is_word) &&
           name.find_first_of("0123456789") != 0;
}

std::optional<fragment> parse_source(std::string_view text, const std::filesystem::path& file,
                                     problem_list& problems) {
    text = support::without_bom(text);
    if (support::trim(text).empty() || text.find('\0') != npos) {
        problems.add({file.string()}, text.find('\0') == npos
                                          ? "the file is empty; expected a JSON object"
                                          : "the file is UTF-16 or binary; save it as UTF-8");
        return std::nullopt;
    }
    json::parse_options options;
    options.max_depth = max_nesting;
    options.allow_comments = true;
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
    if (!source.value.is_object()) {
        problems.add({file.string()}, "expected a JSON object, in braces");
        return std::nullopt;
    }
    source.origins = locator(text, file, problems).locate();
    return source;
}

void expand_variables(fragment& source, std::map<std::string, std::string>& secrets,
                      problem_list& problems) {
    expander(source, secrets, problems).walk(source.value, "");
}

std::optional<std::vector<std::string>> remove_mistakes(fragment& source, problem_list& problems) {
    const std::vector<schema::violation> violations = manifest_schema().validate(source.value);
    std::vector<std::string> pointers;
    for (const schema::violation& found : violations) {
        problems.add(source.origin_of(found.pointer), found.message);
        remove_key(source.value, found.pointer);
        pointers.push_back(found.pointer);
    }
    if (violations.size() >= schema::max_violations)
        return std::nullopt;
    return pointers;
}

} // namespace belay::manifest
