#include "model/providers/table.hpp"

#include <map>

namespace belay::model {

provider_factory make_anthropic, make_ollama, make_openai, make_replay;

result<std::unique_ptr<provider>> make_provider(const manifest::model_entry& entry,
                                                net::http_client& http) {
    const std::map<std::string_view, provider_factory*> factories{
        {"anthropic", make_anthropic},
        {"ollama", make_ollama},
        {"openai", make_openai},
        {"replay", make_replay},
    };
    const auto row = factories.find(entry.provider);
    if (row == factories.end())
        return fail("there is no such provider");
    return row->second(entry, http);
}

} // namespace belay::model
