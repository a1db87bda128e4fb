#include "manifest/variables.hpp"

#include "schema/pointer.hpp"
#include "support/text/ascii.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

namespace belay::manifest {
namespace {

using schema::child_pointer;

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
    /// Also matches misspelt references, so that they are reported and not passed on as text.
    static bool opens_variable(std::string_view text) {
        const std::string start = support::lower_case(text.substr(0, 10));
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
        const char* value = find_variable(name);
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

} // namespace

bool is_variable_name(std::string_view name) {
    const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    return !name.empty() && std::ranges::all_of(name, is_word) &&
           name.find_first_of("0123456789") != 0;
}

std::map<std::string, std::string>& withdrawn_variables() {
    static std::map<std::string, std::string> withdrawn;
    return withdrawn;
}

const char* find_variable(const std::string& name) {
    const auto found = withdrawn_variables().find(name);
    return found == withdrawn_variables().end() ? std::getenv(name.c_str()) : found->second.c_str();
}

void expand_variables(fragment& source, std::map<std::string, std::string>& secrets,
                      problem_list& problems) {
    expander(source, secrets, problems).walk(source.value, "");
}

} // namespace belay::manifest
