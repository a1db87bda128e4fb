#include "sections.hpp"

#include "support/text/text.hpp"

#include <algorithm>
#include <map>

namespace belay::runbooks {
namespace {

using std::string_view;

constexpr std::size_t max_heading_bytes = 200;

/// The run of one character with which the text begins.
string_view leading_run(string_view text) {
    return text.substr(0, text.empty() ? 0 : text.find_first_not_of(text.front()));
}

bool is_indented(string_view line) {
    return line.starts_with("    ") || line.starts_with('\t');
}

/// Tells which lines belong to fenced code.
class code_fence {
public:
    bool holds(string_view line) {
        line = support::trim(line);
        const string_view run = leading_run(line);
        if (!opening_.empty()) {
            if (run == line && run.starts_with(opening_))
                opening_ = {};
            return true;
        }
        const bool is_inline = line.find('`', run.size()) != string_view::npos;
        if (run.starts_with("~~~") || (run.starts_with("```") && !is_inline))
            opening_ = run;
        return !opening_.empty();
    }

private:
    string_view opening_;
};

struct heading {
    std::size_t level = 0; ///< 0 if the line is not a heading.
    string_view text{};
    bool underlined = false;
};

heading parse_heading(string_view line, string_view next) {
    const string_view text = support::trim(line);
    if (text.empty() || is_indented(line))
        return {};
    if (const std::size_t level = leading_run(text).size(); text.starts_with('#')) {
        if (level > 6 || (level < text.size() && text[level] != ' ' && text[level] != '\t'))
            return {};
        string_view title = text.substr(level);
        if (const auto end = title.find_last_not_of('#'); end != title.npos && title[end] == ' ')
            title = title.substr(0, end);
        return {level, support::trim(title)};
    }
    const string_view rule = support::trim(next);
    const bool is_list_item = text.starts_with("- ") || text.starts_with("* ");
    if (rule.size() < 2 || rule != leading_run(rule) || is_list_item || is_indented(next))
        return {};
    if (rule.front() != '=' && rule.front() != '-')
        return {};
    return {rule.front() == '=' ? 1U : 2U, text, true};
}

/// How many lines of YAML front matter there are. They are searched as text, but hold no heading.
std::size_t front_matter_size(const std::vector<string_view>& lines) {
    if (lines.empty() || lines.front() != "---")
        return 0;
    const auto end = std::find(lines.begin() + 1, lines.end(), "---");
    return end == lines.end() ? 0 : end - lines.begin() + 1;
}

class section_list {
public:
    void begin(const heading& next, std::size_t line) {
        // A heading with no text stays findable: alone, or as a parent of those below it.
        if (sections_.back().body.empty() &&
            (parent_headings_.empty() || parent_headings_.rbegin()->first < next.level))
            sections_.pop_back();
        parent_headings_.erase(parent_headings_.lower_bound(next.level), parent_headings_.end());
        parent_headings_[next.level] = support::shorten(next.text, max_heading_bytes);
        std::string names;
        for (const auto& [level, name] : parent_headings_)
            names += (names.empty() ? "" : " > ") + name;
        sections_.push_back({std::move(names), "", line});
    }

    void add(string_view text, std::size_t line) {
        if (sections_.back().body.empty() && support::trim(text).empty())
            return;
        do {
            string_view part = support::utf8_prefix(text, max_section_bytes);
            if (const auto space = part.rfind(' '); part != text && space != part.npos)
                part = part.substr(0, space + 1);
            const section& last = sections_.back();
            if (!last.body.empty() && !part.empty() &&
                last.body.size() + part.size() > max_section_bytes)
                sections_.push_back({last.heading, "", line});
            if (sections_.back().body.size() <= max_section_bytes)
                sections_.back().body.append(part).append("\n");
            text.remove_prefix(part.size());
        } while (!text.empty());
    }

    std::vector<section> finish() && {
        for (section& each : sections_)
            each.body.erase(each.body.find_last_not_of(" \t\n") + 1);
        std::erase_if(sections_, [](const section& each) {
            return each.heading.empty() && each.body.empty();
        });
        return std::move(sections_);
    }

private:
    std::vector<section> sections_{section{}};
    std::map<std::size_t, std::string> parent_headings_;
};

} // namespace

std::vector<section> split_sections(string_view markdown) {
    const std::string text = support::valid_utf8(std::string(support::without_bom(markdown)));
    const std::vector<string_view> lines = support::split_lines(text);
    const std::size_t front_matter = front_matter_size(lines);
    section_list sections;
    code_fence fence;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        const heading found =
            at < front_matter || fence.holds(lines[at])
                ? heading{}
                : parse_heading(lines[at], at + 1 < lines.size() ? lines[at + 1] : "");
        if (found.level == 0)
            sections.add(lines[at], at + 1);
        else
            sections.begin(found, at + 1);
        at += found.underlined ? 1 : 0;
    }
    return std::move(sections).finish();
}

} // namespace belay::runbooks
