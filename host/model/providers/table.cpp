#include "model/providers/table.hpp"

#include <algorithm>
#include <array>

namespace belay::model {
namespace {

template <const protocol& (*Format)()>
result<std::unique_ptr<provider>> over_http(const manifest::model_entry& entry,
                                            net::http_client& http) {
    return make_remote(entry, Format(), http);
}

struct provider_row {
    std::string_view name;
    result<std::unique_ptr<provider>> (*make)(const manifest::model_entry&, net::http_client&);
};

constexpr std::array provider_table{
    provider_row{"anthropic", over_http<anthropic_protocol>},
    provider_row{"ollama", over_http<ollama_protocol>},
    provider_row{"openai", make_openai},
    provider_row{"replay", make_replay},
};

} // namespace

result<std::unique_ptr<provider>> make_provider(const manifest::model_entry& entry,
                                                net::http_client& http) {
    const auto* row = std::ranges::find(provider_table, entry.provider, &provider_row::name);
    if (row == provider_table.end())
        return fail("there is no such provider");
    return row->make(entry, http);
}

} // namespace belay::model
