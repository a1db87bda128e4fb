#include "analyze/programs.hpp"

#include "support/text/text.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

namespace belay::shell_guard {
namespace {

constexpr std::array bundled_files = std::to_array<std::string_view>({
#include "shell.json.inc"
    ,
#include "files.json.inc"
    ,
#include "system.json.inc"
    ,
#include "network.json.inc"
    ,
#include "git.json.inc"
    ,
#include "development.json.inc"
    ,
#include "containers.json.inc"
    ,
#include "cloud.json.inc"
    ,
#include "databases.json.inc"
});

// Each is in the order of its enumeration.
constexpr std::string_view risks = "read write unknown destructive";
constexpr std::string_view styles = "clusters words tar";
constexpr std::string_view printings = "anything names numbers input";
constexpr std::string_view search_depths = "none tracked visible hidden all linked";
constexpr std::string_view search_filters = "none include exclude exclude_folder glob";
constexpr std::string_view meanings =
    "data text input output target folder revision sent sql sed awk code variable assignment "
    "printed "
    "placeholder batch shell find_command shell_words command environment fed_command test";

/// A JSON value that knows its place, for error messages.
struct config_node {
    const json::value& value;
    std::string_view key;
    const config_node* parent = nullptr;

    std::string place() const {
        return parent ? fmt::format("{}.{}", parent->place(), key)
                      : fmt::format("programs.{}", key);
    }

    [[noreturn]] void reject(std::string_view problem) const {
        throw std::invalid_argument(fmt::format("{}: {}", place(), problem));
    }

    [[noreturn]] void reject_word(std::string_view word, std::string_view choices) const {
        const std::vector<std::string_view> words = split_words(choices);
        const std::vector<std::string> candidates(words.begin(), words.end());
        reject(fmt::format(R"("{}" is not one of {}; did you mean "{}"?)", word,
                           fmt::join(words, ", "), support::nearest_word(word, candidates)));
    }

    std::string_view text() const {
        if (!value.is_string())
            reject("must be a string");
        return value.get_string();
    }

    bool flag() const {
        if (!value.is_bool())
            reject("must be true or false");
        return value.get_bool();
    }

    template <class Enum>
    Enum choice(std::string_view choices) const {
        const std::vector<std::string_view> words = split_words(choices);
        const auto found = std::ranges::find(words, text());
        if (found == words.end())
            reject_word(text(), choices);
        return static_cast<Enum>(found - words.begin());
    }

    std::vector<config_node> members() const {
        if (!value.is_object())
            reject("must be an object");
        std::vector<config_node> result;
        for (const json::key_value_pair& member : value.get_object()) {
            if (support::trim(member.key()).empty())
                reject("has an empty name");
            result.push_back({member.value(), member.key(), this});
        }
        return result;
    }
};

std::vector<effect> read_operands(const config_node& source);

effect read_effect(const config_node& source) {
    if (source.value.is_string())
        return {.level = source.choice<risk>(risks)};
    effect result;
    for (const config_node& field : source.members()) {
        if (field.key == "risk")
            result.level = field.choice<risk>(risks);
        else if (field.key == "why")
            result.why = field.text();
        else if (field.key == "unless")
            result.unless = word_list(field.text());
        else if (field.key == "as")
            result.as = field.choice<meaning>(meanings);
        else if (field.key == "becomes")
            result.becomes = field.choice<risk>(risks);
        else if (field.key == "operands")
            result.operands = read_operands(field);
        else if (field.key == "prints")
            result.prints = field.choice<printing>(printings);
        else if (field.key == "searches")
            result.searches = field.choice<search_depth>(search_depths);
        else if (field.key == "filter")
            result.filter = field.choice<search_filter>(search_filters);
        else if (field.key == "trust_dynamic")
            result.trusts_dynamic = field.flag();
        else if (field.key == "network")
            result.needs_network = field.flag();
        else if (field.key == "values")
            for (const config_node& value : field.members())
                result.values.emplace_back(read_effect(value)).names = word_list(value.key);
        else
            field.reject_word(field.key, "risk why unless as becomes operands prints searches "
                                         "filter trust_dynamic network values");
    }
    return result;
}

std::vector<effect> read_operands(const config_node& source) {
    if (!source.value.is_array())
        source.reject("must be a list");
    std::vector<effect> result;
    for (const json::value& item : source.value.get_array())
        result.push_back(read_effect({item, std::to_string(result.size()), &source}));
    return result;
}

bool is_risky(const effect& does) {
    return does.level != risk::read || does.becomes.value_or(risk::read) != risk::read ||
           (does.as > meaning::input && does.as != meaning::sent) ||
           std::ranges::any_of(does.values, is_risky);
}

/// The new options go first, so that they win over those that a rule already has.
void read_options(const config_node& source, std::vector<option>& into) {
    std::vector<option> added;
    for (const config_node& member : source.members()) {
        const auto does = std::make_shared<const effect>(read_effect(member));
        for (std::string_view name : split_words(member.key)) {
            arity takes = arity::none;
            if (name.ends_with("[=]"))
                takes = arity::attached_value;
            else if (name.ends_with('='))
                takes = arity::value;
            name = name.substr(0, name.find_first_of("[="));
            if (name.size() < 2 || name[0] != '-')
                member.reject("an option is written -x, --name, --name= or --name[=]");
            if (takes == arity::none && !does->values.empty())
                member.reject(fmt::format("has values, so write it as {}=", name));
            added.push_back({name, takes, does});
        }
    }
    into.insert(into.begin(), added.begin(), added.end());
}

void read_rule(const config_node& source, const program_table& table, rule& into);

void read_verbs(const config_node& source, const program_table& table, std::vector<rule>& into) {
    std::vector<rule> added;
    for (const config_node& member : source.members()) {
        read_rule(member, table, added.emplace_back());
        added.back().names = word_list(member.key);
    }
    into.insert(into.begin(), std::make_move_iterator(added.begin()),
                std::make_move_iterator(added.end()));
}

void read_field(const config_node& field, const program_table& table, rule& into) {
    static constexpr std::array<std::pair<std::string_view, bool rule::*>, 6> flags{
        {{"strict", &rule::is_strict},
         {"options_first", &rule::options_first},
         {"ignore_case", &rule::ignores_case},
         {"elsewhere", &rule::runs_elsewhere},
         {"loads_project_code", &rule::loads_project_code},
         {"opens_no_files", &rule::opens_no_files}}};
    for (const auto& [key, member] : flags)
        if (field.key == key) {
            into.*member = field.flag();
            return;
        }
    if (field.key == "risk")
        into.level = field.choice<risk>(risks);
    else if (field.key == "why")
        into.why = field.text();
    else if (field.key == "options")
        read_options(field, into.options);
    else if (field.key == "before_verb")
        read_options(field, into.before_verb);
    else if (field.key == "operands")
        into.operands = read_operands(field);
    else if (field.key == "verbs")
        read_verbs(field, table, into.verbs);
    else if (field.key == "groups")
        into.groups = word_list(field.text());
    else if (field.key == "style")
        into.style = field.choice<option_style>(styles);
    else if (field.key == "input")
        into.input = field.choice<meaning>(meanings);
    else if (field.key == "prints")
        into.prints = field.choice<printing>(printings);
    else if (field.key == "searches")
        into.searches = field.choice<search_depth>(search_depths);
    else if (field.key == "network")
        into.needs_network = field.flag();
    else if (field.key != "like")
        field.reject_word(field.key,
                          "risk why options before_verb operands verbs groups style input "
                          "prints searches like strict options_first ignore_case elsewhere "
                          "opens_no_files network loads_project_code");
}

/// An object adds to what `into` holds; a risk alone replaces it.
void read_rule(const config_node& source, const program_table& table, rule& into) {
    if (source.value.is_string()) {
        into = {.level = source.choice<risk>(risks), .needs_network = into.needs_network};
        return;
    }
    const std::vector<config_node> fields = source.members();
    for (const config_node& field : fields)
        if (field.key == "like") {
            const rule* model = table.find(field.text());
            if (!model)
                field.reject(fmt::format(R"("{}" is not a known program)", field.text()));
            into = *model;
        }
    for (const config_node& field : fields)
        read_field(field, table, into);
    into.has_risky_options =
        into.is_strict ||
        std::ranges::any_of(into.options, [](const option& each) { return is_risky(*each.does); });
}

} // namespace

void program_table::index_bundled() const {
    const json::storage_ptr memory = json::make_shared_resource<json::monotonic_resource>(1 << 18);
    files_.reserve(bundled_files.size());
    by_name_.reserve(2048);
    for (const std::string_view text : bundled_files) {
        files_.push_back(json::parse(text, memory, {.allow_comments = true}));
        for (const json::key_value_pair& program : files_.back().as_object()) {
            program_entry& added = entries_.emplace_back();
            added.source = &program.value();
            for (const std::string_view name : split_words(program.key()))
                if (!by_name_.emplace(name, &added).second)
                    throw std::logic_error(fmt::format("{} is described twice", name));
        }
    }
}

void program_table::add(std::string_view name, const json::value& source) {
    const rule* known = find(name);
    rule value = known ? *known : rule{};
    read_rule({source, name}, *this, value);
    program_entry& added = entries_.emplace_back();
    added.value = std::move(value);
    by_name_[name] = &added;
}

result<std::unique_ptr<program_table>> program_table::load(const json::object& added) {
    std::unique_ptr<program_table> table(new program_table);
    table->added_ = added;
    std::vector<std::string> problems;
    for (const json::key_value_pair& program : table->added_) {
        try {
            if (support::trim(program.key()).empty() || has(program.key(), "*"))
                config_node{program.value(), program.key()}.reject("must be the names of programs");
            for (const std::string_view name : split_words(program.key()))
                table->add(name, program.value());
        } catch (const std::invalid_argument& problem) {
            problems.emplace_back(problem.what());
        }
    }
    if (!problems.empty())
        return fail("{}", fmt::join(problems, "\n"));
    return table;
}

const rule* program_table::find(std::string_view name) const {
    std::call_once(indexed_, &program_table::index_bundled, this);
    const auto found = by_name_.find(name);
    if (found == by_name_.end())
        return nullptr;
    program_entry& program = *found->second;
    if (program.source)
        std::call_once(program.made, [&] {
            read_rule({*program.source, name}, *this, program.value);
            program.value.answers_help = !program.value.loads_project_code;
        });
    return &program.value;
}

std::vector<std::string_view> program_table::names() const {
    std::call_once(indexed_, &program_table::index_bundled, this);
    std::vector<std::string_view> result;
    result.reserve(by_name_.size());
    for (const auto& [name, program] : by_name_)
        result.push_back(name);
    return result;
}

} // namespace belay::shell_guard
