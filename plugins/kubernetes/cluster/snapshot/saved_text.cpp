#include "cluster/snapshot/saved_text.hpp"

#include "cluster/documents.hpp"
#include "cluster/object.hpp"
#include "support/json/json_text.hpp"
#include "support/text/encoding.hpp"
#include "support/text/text.hpp"

#include <boost/json/stream_parser.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <re2/re2.h>

namespace belay::kubernetes {
namespace {

constexpr std::string_view log_start_marker = "==== START logs for container ";
constexpr std::size_t sniffed_bytes = 8000;
constexpr std::size_t max_prompt_line_bytes = 500;

bool start_matches(std::string_view text, const RE2& pattern) {
    const std::string_view start = text.substr(0, sniffed_bytes);
    return RE2::PartialMatch({start.data(), start.size()}, pattern);
}

std::string_view first_line(std::string_view text) {
    const std::size_t end = text.find('\n');
    return end == text.npos ? text : text.substr(0, end + 1);
}

/// What `kubectl describe` prints, or `kubectl get` with no -o.
bool is_describe_or_table(std::string_view text) {
    static const RE2 start(R"((?m)^(?:Name: {2,}\S+\s*\n(?:Namespace|Labels|Roles|Priority):|)"
                           R"((?:NAMESPACE +)?(?:NAME|LAST SEEN) {2,}[A-Z]))");
    return start_matches(text, start);
}

/// A line that came with a paste: a fence, a prompt, or what kubectl says on standard error.
bool is_terminal_line(std::string_view line) {
    static const RE2 yaml_or_json(R"(^(?:[\s{"-]|\[\s*[{"]|[\w.-]+: ))");
    static const RE2 command(R"(\b(?:kubectl|oc|k) (?:.* )?(?:get|describe|cluster-info|logs)\b|)"
                             R"([$%>❯]\s*$)");
    static const RE2 notice(R"(^(?:```|~~~|Warning: |No resources found|Error from server))");
    if (line.starts_with(' ') || line.size() > max_prompt_line_bytes)
        return false;
    // In a comment, only a command counts.
    const bool comment = line.starts_with('#') && !mentions(line, {"kubectl "});
    return start_matches(line, notice) ||
           (!comment && !start_matches(line, yaml_or_json) && start_matches(line, command));
}

bool has_selector_option(std::string_view command) {
    static const RE2 option(R"( (?:-l|--selector|--field-selector))");
    return start_matches(command, option);
}

/// Takes the section that `rest` starts with, if it starts with one.
std::optional<log_section> take_log_section(std::string_view& rest) {
    static const RE2 header(R"(==== START logs for container (\S+) of pod (\S+)/(\S+) ====\s*)");
    const std::string_view line = first_line(rest);
    log_section section;
    if (!line.starts_with(log_start_marker) ||
        !RE2::FullMatch({line.data(), line.size()}, header, &section.container, &section.ns,
                        &section.pod))
        return std::nullopt;
    rest.remove_prefix(line.size());
    // After a log with no last newline, the marker is in mid-line.
    section.text = rest.substr(
        0, rest.find(fmt::format("==== END logs for container {} of pod ", section.container)));
    rest.remove_prefix(section.text.size());
    rest.remove_prefix(first_line(rest).size());
    return section;
}

/// Any number of JSON values, and then any YAML.
result<json::array> parse_documents(std::string_view text, const std::stop_token& stop) {
    static const RE2 json_start(R"(^\s*(?:\{\s*["}]|\[\s*[{\]]))");
    json::array documents;
    std::string_view rest = text;
    while (start_matches(rest, json_start) && !stop.stop_requested()) {
        json::parse_options options;
        options.max_depth = support::max_json_depth;
        options.allow_trailing_commas = true;
        json::stream_parser parser({}, options);
        json::error_code error;
        rest.remove_prefix(parser.write_some(rest, error));
        if (!error && !parser.done())
            parser.finish(error);
        if (error) {
            if (const auto encoded = support::check_is_utf8(text); !encoded)
                return encoded.error();
            return fail("line {}: not valid JSON ({})",
                        std::count(text.begin(), rest.begin(), '\n') + 1, error.message());
        }
        documents.push_back(parser.release());
    }
    if (support::trim(rest).empty())
        return documents;
    auto more = parse_yaml(rest, {.split_appended = true, .stop = stop});
    if (!more)
        return more;
    std::ranges::move(*more, std::back_inserter(documents));
    return documents;
}

/// Parses the parts between a text's logs and terminal lines.
class part_parser {
public:
    part_parser(std::string_view whole, std::stop_token stop)
        : whole_(whole), stop_(std::move(stop)) {}

    saved_text run() && {
        auto start = whole_.begin();
        for (std::string_view rest = whole_; !rest.empty() && !stop_.stop_requested();) {
            const std::string_view line = first_line(rest);
            if (auto section = take_log_section(rest)) {
                parse({start, line.begin()});
                found_.logs.push_back(std::move(*section));
                start = rest.begin();
                continue;
            }
            rest.remove_prefix(line.size());
            if (is_terminal_line(line)) {
                parse({start, line.begin()});
                filtered_ |= has_selector_option(line);
                start = rest.begin();
            }
        }
        parse({start, whole_.end()});
        return std::move(found_);
    }

private:
    void parse(std::string_view part) {
        // Around a paste there may be prose.
        if (part.size() < whole_.size() && !looks_like_kubectl_output(part))
            return;
        const bool filtered = std::exchange(filtered_, false);
        auto documents = is_describe_or_table(part)
                             ? fail("it has the text of `kubectl describe` or a table, which leave "
                                    "out what the rules need. Save the objects instead: `kubectl "
                                    "cluster-info dump -n NAMESPACE --output-directory dump`, or "
                                    "`kubectl get all,events -n NAMESPACE -o yaml`")
                             : parse_documents(part, stop_);
        if (documents) {
            for (json::value& document : *documents)
                found_.documents.push_back({std::move(document), filtered});
        } else if (found_.problem.empty()) {
            const auto lines_before = std::count(whole_.begin(), part.begin(), '\n');
            if (lines_before > 0)
                found_.problem = fmt::format("counting from line {}, ", lines_before + 1);
            found_.problem += documents.error().message;
        }
    }

    std::string_view whole_;
    std::stop_token stop_;
    saved_text found_;
    bool filtered_ = false;
};

} // namespace

std::string decode_text(std::string bytes) {
    const bool big_endian = bytes.starts_with("\xFE\xFF");
    if (big_endian || bytes.starts_with("\xFF\xFE")) {
        std::u16string units;
        for (std::size_t at = 0; at + 1 < bytes.size(); at += 2)
            units += static_cast<char16_t>(
                static_cast<unsigned char>(bytes[big_endian ? at : at + 1]) << 8 |
                static_cast<unsigned char>(bytes[big_endian ? at + 1 : at]));
        bytes = boost::locale::conv::utf_to_utf<char>(units);
    }
    bytes.erase(0, bytes.size() - support::without_bom(bytes).size());
    return bytes;
}

bool looks_like_kubectl_output(std::string_view start) {
    static const RE2 objects(R"((?m)^(?:- )?(?:apiVersion|kind|metadata):(?: +\S+)?\s*$|)"
                             R"(^[\[{]\s*\{?\s*"(?:apiVersion|kind|metadata|items)["]\s*:|)"
                             R"(^==== START logs for container )");
    return start_matches(start, objects) || is_describe_or_table(start);
}

saved_text parse_saved_text(std::string_view text, const std::stop_token& stop) {
    return part_parser(text, stop).run();
}

std::vector<log_section> log_sections(std::string_view text) {
    std::vector<log_section> sections;
    while (!text.empty()) {
        if (auto section = take_log_section(text))
            sections.push_back(std::move(*section));
        else
            text.remove_prefix(first_line(text).size());
    }
    return sections;
}

} // namespace belay::kubernetes
