#include "policy/guard.hpp"

#include "analyze/surroundings.hpp"

#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

namespace belay::shell_guard {
namespace {

constexpr std::size_t max_reason_bytes = 400;
constexpr std::size_t max_placeholder_bytes = 64;

std::string quote(const part& offender) {
    return fmt::format("`{}`", support::printable_line(offender.source));
}

std::vector<pattern> read_patterns(const json::object& config, std::string_view key,
                                   std::vector<std::string>& problems) {
    std::vector<pattern> patterns;
    for (const json::value& item : array_field(config, key)) {
        const std::string_view text = item.as_string();
        if (result<pattern> parsed = pattern::parse(text))
            patterns.push_back(std::move(*parsed));
        else
            problems.push_back(
                fmt::format(R"({} pattern "{}": {})", key, text, parsed.error().message));
    }
    return patterns;
}

struct pattern_match {
    match how = match::no;
    const part* offender = nullptr;
    const pattern* by = nullptr;
};

pattern_match strongest_match(const std::vector<pattern>& patterns,
                              const std::vector<part>& parts) {
    pattern_match best;
    for (const part& each : parts)
        for (const pattern& candidate : patterns) {
            match how = each.is_opaque ? match::maybe : match::no;
            if (!each.words.empty())
                how = candidate.matches_loosely(each.words, each.roles);
            if (how > best.how)
                best = {how, &each, &candidate};
        }
    return best;
}

/// Turns each `<pod-name>` into a variable, so that it is an unknown word and no redirection.
std::string without_placeholders(std::string_view line) {
    static const word_list for_options("*option* *flag* *arg* *opts*");
    std::string result;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const std::string_view rest = line.substr(at + 1, max_placeholder_bytes);
        const std::size_t end = line[at] == '<' ? rest.find('>') : npos;
        const std::string_view name = end == npos ? "" : rest.substr(0, end);
        const bool is_placeholder =
            !name.empty() && !is_one_of(name.front(), " /.~") && name.back() != ' ' &&
            !has_any(name, "<;&|$`()'\"\\\n") && !name.ends_with(" 2") && !result.ends_with('<') &&
            name_at(rest, end + 1).size() <= 2; // A unit may follow, as in <size>Mi.
        if (is_placeholder) {
            result += for_options.covers(support::lower_case(name)) ? "${@}" : "${NAME}";
            at += end + 1;
        } else {
            result += line[at];
        }
    }
    return result;
}

/// Calls `visit` for each object in a value, the inner ones first.
template <class Value, class Visit>
void for_each_object(Value& value, const Visit& visit) {
    if (auto* items = value.if_array()) {
        for (auto& item : *items)
            for_each_object(item, visit);
    } else if (auto* object = value.if_object()) {
        for (auto& member : *object)
            for_each_object(member.value(), visit);
        visit(*object);
    }
}

/// Whether every part of the schema that lists all the object's keys is closed and lacks `risk`.
bool forbids_label(const json::value& schema, const json::object& object) {
    bool is_forbidden = false;
    bool is_wanted = object.contains("risk");
    for_each_object(schema, [&](const json::object& candidate) {
        const json::object& properties = object_field(candidate, "properties");
        if (!std::ranges::all_of(object,
                                 [&](auto& member) { return properties.contains(member.key()); }))
            return;
        const auto is_false = [&](std::string_view key) {
            return candidate.contains(key) && candidate.at(key) == false;
        };
        is_wanted |= properties.contains("risk");
        is_forbidden |= is_false("additionalProperties") || is_false("unevaluatedProperties");
    });
    return is_forbidden && !is_wanted;
}

/// A pattern for a wrapper covers the command in it, as `npx tsc *` and `uv run *` do. But a
/// wrapper that is `read` needs no pattern itself, so `timeout *` says nothing of its command.
bool covers(const pattern& allowed, const part& command, const std::vector<part>& parts) {
    for (std::size_t at = command.wrapper; at != npos; at = parts[at].wrapper) {
        const part& wrapper = parts[at];
        if (allowed.permits(wrapper.words, wrapper.roles) &&
            (wrapper.rating.level != risk::read || allowed.spells_out(command.words[0].text)))
            return true;
    }
    return allowed.permits(command.words, command.roles);
}

const part* worst_of(const std::vector<part>& parts) {
    const auto found =
        std::ranges::max_element(parts, {}, [](const part& each) { return each.rating.level; });
    return found == parts.end() || found->rating.level == risk::read ? nullptr : &*found;
}

/// Adds what only the workspace can tell of the paths that a part names.
void rate_paths(part& command, const workspace_probe& workspace) {
    for (const named_path& path : command.paths) {
        if (path.text.empty() || command.host != npos)
            continue;
        if (path.as == meaning::input && workspace.is_private(path.text))
            command.rating.raise(inconclusive(fmt::format("{} is private", path.text)));
        if (path.as == meaning::revision && workspace.kind_of(path.text) != path_kind::absent)
            command.rating.raise(discards_changes(path.text));
    }
}

/// An `.npmrc` may hold credentials, unless the line is sure to read one that has none.
void rate_npm_configs(std::vector<part>& parts, const workspace_probe& workspace) {
    const auto may_change_folder = [](const part& each) {
        static const word_list signs("cd pushd popd -C* --dir* --work-tree* -execdir -okdir");
        return std::ranges::any_of(each.words,
                                   [](const argument& word) { return signs.covers(word.text); });
    };
    for (part& each : parts)
        for (const named_path& path : each.paths) {
            if (path.as != meaning::input || !is_npm_config(path.text))
                continue;
            if (each.host == npos && each.wrapper == npos && !each.needs_network &&
                std::ranges::none_of(parts, may_change_folder) &&
                workspace.is_plain_npm_config(path.text))
                continue;
            each.rating.raise(inconclusive(fmt::format("{} may hold credentials", path.text)));
            each.prefix = prefix_form::none;
            break;
        }
}

/// Why the line is not a plain read; empty if it is one.
std::string explain(const part* worst, const part* networked) {
    std::string reason;
    if (worst)
        reason = fmt::format(
            "{} is rated {}: {}.", quote(*worst), name_of(worst->rating.level),
            support::printable_line(support::shorten(worst->rating.why, max_reason_bytes)));
    if (networked && (!worst || worst->rating.level == risk::write))
        reason += fmt::format("{}{} needs the network. `\"network\": true` in the shell plugin's "
                              "config gives it to every command.",
                              worst ? " " : "", quote(*networked));
    else if (networked)
        reason += " It needs the network.";
    return reason;
}

} // namespace

result<guard> guard::create(const json::object& config) {
    guard made;
    std::vector<std::string> problems;
    made.allow_ = read_patterns(config, "allow", problems);
    made.ask_ = read_patterns(config, "ask", problems);
    made.deny_ = read_patterns(config, "deny", problems);
    made.approves_named_files_ = field_or(config, "approve_named_files", false);
    if (auto programs = program_table::load(object_field(config, "programs")))
        made.programs_ = std::move(*programs);
    else
        problems.push_back(programs.error().message);
    if (!problems.empty())
        return fail("{}", fmt::join(problems, "\n"));
    return made;
}

verdict guard::judge(std::string_view command_line, const workspace_probe& workspace) const {
    std::vector<part> parts = rate_parts(command_line, *programs_, workspace.may_hold_dashed_name);
    rate_npm_configs(parts, workspace);
    const bool shows_private_file = workspace.inspect(parts);
    for (part& each : parts)
        rate_paths(each, workspace);
    const part* worst = worst_of(parts);
    const auto networked = std::ranges::find_if(parts, &part::needs_network);
    verdict result = check_patterns(parts).value_or(verdict{});
    result.risk = worst ? worst->rating.level : risk::read;
    result.needs_network = networked != parts.end();
    if ((!worst && !result.needs_network) || result.decision == decision::deny)
        return result;

    const std::string why = explain(worst, result.needs_network ? &*networked : nullptr);
    result.reason += result.decision ? ' ' + why : why;
    result.approval_scopes = approval_prefixes(parts);
    if (result.risk == risk::destructive && approves_named_files_) {
        result.approvable = loses_only_named_files(parts, workspace);
        if (!result.approvable && has(command_line, "rm "))
            result.reason += " A person can approve rm of files in the workspace that are named "
                             "one by one, with no -r, wildcard or cd.";
    }
    if (!result.decision && allows(parts)) {
        result.decision = decision::allow;
        result.reason = "An allow pattern covers each part that needs approval. " + why;
    }
    // Permissions that allow `unknown` commands do not open private files.
    if (!result.decision && shows_private_file)
        result.decision = decision::ask;
    return result;
}

std::optional<verdict> guard::check_patterns(const std::vector<part>& parts) const {
    const auto objection = [](decision action, std::string_view list, const pattern_match& caught) {
        return verdict{
            .decision = action,
            .reason = fmt::format(
                R"({} {} the {} pattern "{}".)", quote(*caught.offender),
                caught.how == match::yes ? "matches" : "is not all written out, and could match",
                list, caught.by->text())};
    };
    if (const pattern_match caught = strongest_match(deny_, parts); caught.how != match::no)
        return objection(caught.how == match::yes ? decision::deny : decision::ask, "deny", caught);
    if (const pattern_match caught = strongest_match(ask_, parts); caught.how != match::no)
        return objection(decision::ask, "ask", caught);
    return std::nullopt;
}

bool guard::allows(const std::vector<part>& parts) const {
    std::vector<bool> is_permitted;
    for (const part& each : parts) {
        // A pattern for `make test` does not cover `ssh prod make test`, which needs its own.
        const auto permits = [&](const pattern& one) { return covers(one, each, parts); };
        is_permitted.push_back(each.host != npos
                                   ? bool(is_permitted[each.host])
                                   : !each.words.empty() && std::ranges::any_of(allow_, permits));
        const bool needs_approval = each.rating.level != risk::read || each.needs_network;
        if (each.is_opaque || (needs_approval && !is_permitted.back()))
            return false;
    }
    return true;
}

bool guard::label(json::value& output, const json::value& schema) const {
    const folder_probe unseen = [](const std::string&) { return true; };
    bool has_labelled = false;
    for_each_object(output, [&](json::object& object) {
        const json::value* command = object.if_contains("command");
        if (!command || !command->is_string() || forbids_label(schema, object))
            return;
        std::vector<part> parts =
            rate_parts(without_placeholders(command->get_string()), *programs_, unseen);
        rate_npm_configs(parts, {unseen});
        const part* worst = worst_of(parts);
        object["risk"] = name_of(worst ? worst->rating.level : risk::read);
        has_labelled = true;
    });
    return has_labelled;
}

} // namespace belay::shell_guard
