#include "support/json/json_text.hpp"

#include "support/text/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

namespace belay::support {
namespace {

/// Whether each byte is written as it is. Every byte of every event is looked up here.
constexpr std::array<bool, 256> plain_bytes = [] {
    std::array<bool, 256> table{};
    for (std::size_t byte = ' '; byte <= '~'; ++byte)
        table[byte] = byte != '"' && byte != '\\';
    return table;
}();

void append_escape(std::string& out, unsigned char character) {
    constexpr std::string_view with_short_form = "\n\t\r\"\\";
    constexpr std::string_view short_forms = "ntr\"\\";
    const std::size_t index = with_short_form.find(static_cast<char>(character));
    if (index == std::string_view::npos)
        fmt::format_to(std::back_inserter(out), "\\u{:04x}", character);
    else
        out.append({'\\', short_forms[index]});
}

/// `run` has no ASCII. U+0080 to U+009F are control characters, and begin with the byte C2.
void append_non_ascii(std::string& out, std::string_view run) {
    const std::string valid = valid_utf8(std::string(run));
    for (std::size_t index = 0; index < valid.size(); ++index) {
        if (valid[index] == '\xC2' && static_cast<unsigned char>(valid[index + 1]) < 0xA0)
            append_escape(out, valid[++index]);
        else
            out += valid[index];
    }
}

class writer {
public:
    explicit writer(bool indented) : indented_(indented) {}

    template <class Value>
    std::string text_of(const Value& value) && {
        (*this)(value);
        return std::move(out_);
    }

    void operator()(const json::value& value) { json::visit(*this, value); }
    void operator()(std::nullptr_t) { out_ += "null"; }
    void operator()(bool value) { out_ += value ? "true" : "false"; }
    void operator()(std::int64_t value) { out_ += fmt::to_string(value); }
    void operator()(std::uint64_t value) { out_ += fmt::to_string(value); }
    void operator()(double value) { out_ += std::isfinite(value) ? fmt::to_string(value) : "null"; }
    void operator()(const json::string& text) { append_json_string(out_, text); }
    void operator()(const json::array& items) { write_items('[', items, ']'); }
    void operator()(const json::object& fields) { write_items('{', fields, '}'); }

    void operator()(const json::key_value_pair& field) {
        append_json_string(out_, field.key());
        out_ += indented_ ? ": " : ":";
        (*this)(field.value());
    }

private:
    template <class Items>
    void write_items(char open, const Items& items, char close) {
        out_ += open;
        ++depth_;
        for (const auto& item : items) {
            if (&item != items.begin())
                out_ += ',';
            break_line();
            (*this)(item);
        }
        --depth_;
        if (!items.empty())
            break_line();
        out_ += close;
    }

    void break_line() {
        if (indented_)
            out_.append("\n").append(2 * depth_, ' ');
    }

    std::string out_;
    bool indented_;
    std::size_t depth_ = 0;
};

} // namespace

result<json::value> parse_json(std::string_view text, std::size_t max_depth) {
    json::parse_options options;
    options.max_depth = max_depth;
    json::error_code error;
    json::value value = json::parse(text, error, {}, options);
    if (error == json::error::too_deep)
        return fail("JSON nested deeper than {} levels", max_depth);
    if (error)
        return fail("not valid JSON ({})", error.message());
    return value;
}

result<json::object> parse_json_object(std::string_view text, std::size_t max_depth) {
    auto value = parse_json(text, max_depth);
    if (!value)
        return value.error();
    if (!value->is_object())
        return fail("not a JSON object");
    return std::move(value->get_object());
}

std::string to_json_text(const json::value& value) {
    return writer(false).text_of(value);
}

std::string to_json_text(const json::object& object) {
    return writer(false).text_of(object);
}

std::string to_pretty_json(const json::value& value) {
    return writer(true).text_of(value);
}

void append_json_string(std::string& out, std::string_view text) {
    const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
    const auto is_plain = [](unsigned char byte) { return plain_bytes[byte]; };
    out += '"';
    while (!text.empty()) {
        std::size_t taken = std::find_if_not(text.begin(), text.end(), is_plain) - text.begin();
        if (taken > 0) {
            out += text.substr(0, taken);
        } else if (is_ascii(text[0])) {
            append_escape(out, text[taken++]);
        } else {
            taken = std::ranges::find_if(text, is_ascii) - text.begin();
            append_non_ascii(out, text.substr(0, taken));
        }
        text.remove_prefix(taken);
    }
    out += '"';
}

std::string as_text(const json::value& value) {
    return value.is_string() ? std::string(value.get_string()) : to_json_text(value);
}

void merge_patch(json::object& target, const json::object& patch) {
    for (const auto& field : patch) {
        if (field.value().is_null()) {
            target.erase(field.key());
        } else if (const json::object* nested = field.value().if_object()) {
            json::value& merged = target[field.key()];
            merge_patch(merged.is_object() ? merged.get_object() : merged.emplace_object(),
                        *nested);
        } else {
            target[field.key()] = field.value();
        }
    }
}

} // namespace belay::support
