#include "manifest/models.hpp"

#include "manifest/providers.hpp"
#include "manifest/variables.hpp"
#include "schema/pointer.hpp"
#include "support/fs/paths.hpp"
#include "support/fs/variable.hpp"

#include <boost/url/parse.hpp>

#include <algorithm>
#include <array>

namespace belay::manifest {
namespace {

struct provider_row {
    std::string_view name;
    std::string_view url;
    const char* key_variable;
};

#define BELAY_PROVIDER_ROW(name, url, key_variable) provider_row{#name, url, key_variable},
constexpr std::array provider_rows{BELAY_FOR_EACH_PROVIDER(BELAY_PROVIDER_ROW)
                                       provider_row{"none", "", ""}};

result<void> check_provider(std::string_view name) {
    if (std::ranges::count(provider_rows, name, &provider_row::name) != 0)
        return {};
    std::vector<std::string> names;
    names.reserve(provider_rows.size());
    for (const provider_row& row : provider_rows)
        names.emplace_back(row.name);
    return fail("there is no provider \"{}\"{}", name, suggest(name, names));
}

/// The URL without a trailing slash. Errors never quote it, as it may contain a password.
std::string checked_url(std::string_view text, const origin& where, problem_list& problems) {
    if (text.empty())
        return "";
    const auto url = boost::urls::parse_uri(text);
    if (!url || !(text.starts_with("http://") || text.starts_with("https://")) ||
        url->encoded_host().empty())
        problems.add(where, "expected a URL such as http://127.0.0.1:11434 or https://HOST/v1");
    else if (url->has_userinfo())
        problems.add(where, "a user or password in the URL would show in messages and journals; "
                            "put the key in a variable, and name that in \"api_key_env\"");
    return std::string(text.substr(0, text.find_last_not_of('/') + 1));
}

std::optional<price> read_price(const json::object& fields) {
    if (fields.empty())
        return std::nullopt;
    return price{.input = field_or(fields, "input", 0.0),
                 .output = field_or(fields, "output", 0.0),
                 .cached_input = optional_field<double>(fields, "cached_input"),
                 .cache_write = optional_field<double>(fields, "cache_write")};
}

model_entry read_model(const fragment& entry, problem_list& problems) {
    const json::object& fields = entry.fields();
    model_entry model;
    model.provider = text_field(fields, "provider");
    if (const result<void> known = check_provider(model.provider);
        !known && fields.contains("provider"))
        problems.add(entry.origin_of("/provider"), known.error().message);
    model.model = model.provider == "replay" ? entry.path_field("model").string()
                                             : std::string(text_field(fields, "model"));
    model.base_url =
        checked_url(text_field(fields, "base_url"), entry.origin_of("/base_url"), problems);
    if (const auto name = optional_field<std::string>(fields, "api_key_env")) {
        if (is_variable_name(*name))
            model.api_key_env = *name;
        else
            problems.add(entry.origin_of("/api_key_env"),
                         "expected the name of an environment variable, and not the key itself");
    }
    model.ca_file = entry.path_field("ca_file");
    model.context_tokens = optional_field<std::int64_t>(fields, "context_tokens");
    model.tool_calling = field_or(fields, "tool_calling", model.tool_calling);
    model.api = text_field(fields, "api");
    model.max_retries = field_or(fields, "max_retries", model.max_retries);
    model.timeout = entry.duration_field("timeout_s");
    model.connect_timeout = entry.duration_field("connect_timeout_s");
    model.price = read_price(object_field(fields, "price"));
    model.options = object_field(fields, "options");
    return model;
}

/// The model that `--model` names, with what the manifest knows of it or of its server.
result<model_entry> choose_model(std::string_view choice, const std::vector<model_entry>& listed) {
    model_entry model;
    model.provider = choice.substr(0, choice.find('/'));
    if (model.is_none())
        return model;
    if (model.provider.size() + 1 >= choice.size())
        return fail("expected PROVIDER/NAME, such as ollama/qwen3:8b, or none, got \"{}\"", choice);
    if (const result<void> known = check_provider(model.provider); !known)
        return known.error();
    model.model = choice.substr(model.provider.size() + 1);
    if (model.provider == "replay")
        model.model = support::absolute_path(model.model, std::filesystem::current_path());

    for (const model_entry& known : listed)
        if (known.provider == model.provider && known.model == model.model)
            return known;
    if (const auto sibling = std::ranges::find(listed, model.provider, &model_entry::provider);
        sibling != listed.end()) {
        model.base_url = sibling->base_url;
        model.api_key_env = sibling->api_key_env;
        model.api = sibling->api;
        model.ca_file = sibling->ca_file;
        model.context_tokens = sibling->context_tokens;
    }
    return model;
}

/// A provider's default key is sent only to its default server.
void fill_in_defaults(model_entry& model) {
    for (const provider_row& api : provider_rows) {
        const bool is_usual = model.base_url.empty() || model.base_url == api.url ||
                              model.base_url == fmt::format("{}/v1", api.url);
        if (model.provider == api.name && is_usual && model.api_key_env.empty())
            model.api_key_env = api.key_variable;
    }
    if ((model.provider == "ollama" || model.is_none()) && !model.price)
        model.price.emplace();
}

void read_key(model_entry& model, manifest& loaded) {
    if (const char* key = find_variable(model.api_key_env); key && *key)
        model.api_key = loaded.secrets[model.api_key_env] = key;
}

} // namespace

void read_models(const fragment& merged, const selection& chosen, manifest& loaded,
                 problem_list& problems) {
    const json::array& entries = array_field(merged.fields(), "models");
    for (std::size_t index = 0; index < entries.size(); ++index) {
        if (!entries[index].is_object())
            continue;
        model_entry model =
            read_model(merged.part(schema::child_pointer("/models", index)), problems);
        read_key(model, loaded); // It stays a secret even if `--model` drops the entry.
        if (model.is_none() && index + 1 < entries.size())
            problems.add(merged.origin_of(schema::child_pointer("/models", index)),
                         "no model after \"none\" would ever be asked; put it last");
        if (model.is_none() || (!model.provider.empty() && !model.model.empty()))
            loaded.models.push_back(std::move(model));
    }
    if (!chosen.model.empty()) {
        if (const result<model_entry> model = choose_model(chosen.model, loaded.models))
            loaded.models = {*model};
        else
            problems.add({"--model"}, model.error().message);
    }
    if (!chosen.base_url.empty() && !loaded.models.empty())
        loaded.models.front().base_url = checked_url(chosen.base_url, {"--base-url"}, problems);
    else if (!chosen.base_url.empty() && chosen.model.empty())
        problems.add({"--base-url"}, "the manifest has no model; give --model too");

    for (model_entry& model : loaded.models) {
        fill_in_defaults(model);
        read_key(model, loaded);
    }
    // Unused keys are masked too. A short value is a placeholder, such as "none".
    for (const provider_row& api : provider_rows)
        if (const auto key = support::variable(api.key_variable); key.size() >= 8)
            loaded.secrets[api.key_variable] = key;
}

} // namespace belay::manifest
