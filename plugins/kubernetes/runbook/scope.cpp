#include "runbook/scope.hpp"

#include "support/text/text.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_scope_objects = 8;
constexpr std::size_t max_namespace_hints = 5;

reading<std::vector<target>> read_names(cluster& source, const resource_type& type,
                                        const std::string& ns) {
    const auto read = [&]() -> reading<std::vector<target>> {
        std::vector<target> names;
        const auto listed =
            for_each(source, {.type = type, .ns = ns, .limit = 500}, [&](const json::value& item) {
                names.push_back({type.kind, std::string(text_at(item, "metadata.namespace")),
                                 std::string(name_of(item))});
            });
        if (!listed)
            return listed.error();
        return names;
    };
    return read_shared<std::vector<target>>(source, fmt::format("names\n{}\n{}", type.kind, ns),
                                            read);
}

/// Lists names, and stops asking a server that has failed once.
class name_reader {
public:
    explicit name_reader(cluster& source) : source_(source) {}

    std::vector<target> list(const std::string& ns, std::initializer_list<std::string_view> kinds) {
        std::vector<target> found;
        for (const std::string_view kind : kinds) {
            if (has_failed_)
                break;
            const resource_type& type = built_in(kind);
            const auto names = read_names(source_, type, type.namespaced ? ns : "");
            note(names);
            if (names)
                found.insert(found.end(), names->begin(), names->end());
        }
        return found;
    }

    bool has_workloads(const std::string& ns) {
        return std::ranges::any_of(
            std::array{"Pod", "Deployment", "StatefulSet", "Service"}, [&](const char* kind) {
                if (has_failed_)
                    return false;
                const auto listed = source_.list({.type = built_in(kind), .ns = ns, .limit = 2});
                note(listed);
                // Ignore the Service default/kubernetes, which every cluster has.
                return listed && std::ranges::any_of(listed->items, [](const json::value& item) {
                           return name_of(item) != "kubernetes";
                       });
            });
    }

    bool is_listed_namespace(const std::string& name) {
        if (!namespaces_)
            namespaces_ = list("", {"Namespace"});
        return std::ranges::count(*namespaces_, name, &target::name) > 0;
    }

    /// Also where a role may not list namespaces, or a snapshot does not hold them.
    bool is_namespace(const std::string& name) {
        return is_listed_namespace(name) || (check_name("namespace", name) && has_workloads(name));
    }

    /// An object of a kind that `list` was not asked for.
    std::optional<target> get(const mention& named, const std::string& ns) {
        if (has_failed_ || named.kind.empty())
            return std::nullopt;
        const auto type = source_.find_type(named.kind);
        if (!type || !source_.get(*type, ns, named.name))
            return std::nullopt;
        return target{type->kind, type->namespaced ? ns : "", named.name};
    }

    /// Whether the server has answered every read so far. A refusal counts as an answer.
    bool is_working() const { return !has_failed_; }

private:
    template <class T>
    void note(const reading<T>& read) {
        has_failed_ = has_failed_ || (!read && read.error().reason == read_error::why::failed);
    }

    cluster& source_;
    std::optional<std::vector<target>> namespaces_;
    bool has_failed_ = false;
};

std::string stated_namespace(name_reader& names, const question& asked) {
    if (!asked.ns.empty() || asked.all_namespaces || asked.mentions.empty())
        return asked.ns;
    for (const std::string& hint :
         std::span(asked.namespace_hints)
             .first(std::min(asked.namespace_hints.size(), max_namespace_hints)))
        if (names.is_namespace(hint))
            return hint;
    const auto named = std::ranges::find_if(asked.mentions, [&](const mention& one) {
        return !asked.is_alert && one.is < mention::strength::workload &&
               names.is_listed_namespace(one.name);
    });
    return named == asked.mentions.end() ? "" : named->name;
}

/// The objects of this name: those of the mention's kind if there are any, else all.
std::vector<target> exact_matches(const std::vector<target>& known, const mention& named) {
    std::vector<target> found;
    std::ranges::copy_if(known, std::back_inserter(found),
                         [&](const target& one) { return one.name == named.name; });
    if (std::ranges::count(found, named.kind, &target::kind) > 0)
        std::erase_if(found, [&](const target& one) { return one.kind != named.kind; });
    return found;
}

/// The workload of a pod that is gone, else names that hold the word, else a name with a typo.
std::vector<target> similar_matches(const std::vector<target>& known, const mention& named) {
    const std::string& word = named.name;
    const target* owner = nullptr;
    std::vector<target> containing;
    std::vector<target> misspelt;
    for (const target& one : known) {
        if (one.kind == "Pod" || one.kind == "Node")
            continue;
        if (word.starts_with(one.name + '-') && (!owner || one.name.size() > owner->name.size()))
            owner = &one;
        if (word.size() > 2 && mentions(fmt::format("-{}", one.name), {fmt::format("-{}", word)}))
            containing.push_back(one);
        if (word.size() > 5 && support::edit_distance(word, one.name) <= 1)
            misspelt.push_back(one);
    }
    if (owner)
        return {*owner};
    return containing.empty() ? misspelt : containing;
}

/// Skips duplicates, and objects from a different namespace than the earlier ones.
void add_objects(scope& found, const std::vector<target>& more) {
    for (const target& one : more) {
        const auto excludes_it = [&](const target& other) {
            return one == other || (!one.ns.empty() && !other.ns.empty() && one.ns != other.ns);
        };
        if (found.objects.size() < max_scope_objects &&
            std::ranges::none_of(found.objects, excludes_it))
            found.objects.push_back(one);
    }
}

/// Gives whether any object has that name or a similar one.
bool match_mention(const std::vector<target>& known, const mention& named, scope& found) {
    using enum mention::strength;
    std::vector<target> matches = exact_matches(known, named);
    const bool is_exact = !matches.empty() && (named.is != object || matches[0].kind == named.kind);
    if (matches.empty() && named.is != word && found.objects.empty())
        matches = similar_matches(known, named);
    if (!is_exact && found.unmatched.empty() && found.objects.empty() &&
        (!matches.empty() || named.is >= workload))
        found.unmatched = named.name;
    add_objects(found, matches);
    return !matches.empty();
}

void match_objects(const std::vector<target>& known, const question& asked, scope& found) {
    found.unmatched.clear();
    // In prose the strongest comes first: "deploy/web cannot reach db" is mainly about web.
    std::multimap<mention::strength, mention, std::greater<>> ordered;
    for (const mention& named : asked.mentions)
        ordered.emplace(asked.is_alert ? mention::strength::word : named.is, named);
    for (const auto& [rank, named] : ordered) {
        const bool matched = match_mention(known, named, found);
        if (matched ? asked.is_alert
                    : named.is == mention::strength::object && found.objects.empty())
            return;
    }
}

void find_objects(name_reader& names, const question& asked, scope& found) {
    for (const mention& named : asked.mentions) {
        const bool may_be_unlisted =
            named.is == mention::strength::object || !type_named(built_in_types(), named.kind);
        if (may_be_unlisted && !asked.is_alert && !found.ns.empty())
            if (const auto object = names.get(named, found.ns))
                add_objects(found, {*object});
    }
    if (found.objects.empty())
        match_objects(
            names.list(found.ns, {"Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job", "Pod",
                                  "Service", "Ingress", "PersistentVolumeClaim",
                                  "HorizontalPodAutoscaler", "PodDisruptionBudget", "Node"}),
            asked, found);
}

/// For a question that names something which no object matches. Unless that is a namespace, the
/// answer is that it was not found, and never a fault of something else.
void use_unmatched_name(name_reader& names, const question& asked, scope& found) {
    const auto meant = std::ranges::max_element(asked.mentions, {}, &mention::is);
    if (meant == asked.mentions.end() || meant->is < mention::strength::workload)
        return;
    if (meant->kind.empty() && (!found.is_stated || meant->name == found.ns) &&
        names.is_namespace(meant->name)) {
        found = {.ns = meant->name, .is_stated = true};
        return;
    }
    const resource_type* type = type_named(built_in_types(), meant->kind);
    found.objects.push_back({meant->kind.empty() ? "Pod" : meant->kind,
                             type && !type->namespaced ? "" : found.ns, meant->name});
    found.unmatched = meant->name;
}

} // namespace

target target_in(const json::value& fields) {
    return {std::string(text_at(fields, "kind")), std::string(text_at(fields, "namespace")),
            std::string(text_at(fields, "name"))};
}

std::string display_name(const target& object) {
    const bool has_namespace = !object.ns.empty() && object.kind != "Namespace";
    return fmt::format("{} {}{}{}", object.kind, has_namespace ? object.ns : "",
                       has_namespace ? "/" : "", object.name);
}

std::string scope::about() const {
    std::vector<std::string> names(objects.size());
    std::ranges::transform(objects, names.begin(),
                           [](const target& one) { return one.kind + '/' + one.name; });
    return objects.empty() ? "*" : fmt::to_string(fmt::join(names, " "));
}

json::object scope::to_json() const {
    return {{"namespace", ns},        {"stated", is_stated},       {"about", about()},
            {"unmatched", unmatched}, {"follow_up", is_follow_up}, {"metrics", is_about_metrics}};
}

scope scope::from_json(const json::value& stored) {
    const std::string ns(text_at(stored, "namespace"));
    return {ns,
            true_at(stored, "stated"),
            parse_about(text_at(stored, "about"), ns),
            std::string(text_at(stored, "unmatched")),
            true_at(stored, "follow_up"),
            true_at(stored, "metrics")};
}

std::vector<target> parse_about(std::string_view about, const std::string& ns) {
    std::vector<target> objects;
    for (const auto part : std::views::split(about, ' ')) {
        const std::string_view path(part.begin(), part.end());
        const std::size_t slash = path.find('/');
        if (slash == path.npos)
            continue;
        const resource_type* type = type_named(built_in_types(), path.substr(0, slash));
        objects.push_back({type ? type->kind : std::string(path.substr(0, slash)),
                           type && !type->namespaced ? "" : ns,
                           std::string(path.substr(slash + 1))});
    }
    return objects;
}

scope find_scope(cluster& source, question asked, const std::string& last_namespace) {
    name_reader names(source);
    const std::string stated = stated_namespace(names, asked);
    // The word that gave the namespace does not also name an object in it.
    if (const auto used =
            std::ranges::find(asked.mentions | std::views::reverse, stated, &mention::name);
        !asked.is_alert && used.base() != asked.mentions.begin() &&
        used->is < mention::strength::workload)
        asked.mentions.erase(std::prev(used.base()));

    scope found{.ns = stated, .is_stated = !stated.empty() || asked.all_namespaces};
    const std::string usual = last_namespace.empty() ? source.default_namespace() : last_namespace;
    if (!found.is_stated)
        found.ns = usual;
    if (!asked.mentions.empty())
        find_objects(names, asked, found);
    if (found.objects.empty() && !found.is_stated && !asked.likely_namespace.empty())
        found = {.ns = asked.likely_namespace, .is_stated = true};
    if (found.objects.empty() && !found.is_stated && !asked.mentions.empty())
        match_objects(
            names.list("", {"Deployment", "StatefulSet", "DaemonSet", "CronJob", "Pod", "Service"}),
            asked, found);

    for (const target& one : found.objects)
        if (!one.ns.empty())
            found.ns = one.ns;
    if (found.objects.empty())
        use_unmatched_name(names, asked, found);
    if (!found.objects.empty() && found.ns.empty())
        found.ns = usual;
    found.is_stated = found.is_stated || !found.objects.empty();
    if (!found.is_stated && found.ns == "default" && !names.has_workloads(found.ns) &&
        names.is_working())
        found.ns.clear();
    return found;
}

} // namespace belay::kubernetes
