#include "model/providers/factory.hpp"

#include "manifest/providers.hpp"

#include <map>

namespace belay::model {

#define BELAY_DECLARE_FACTORY(name, url, key_variable) provider_factory make_##name;
#define BELAY_FACTORY_ROW(name, url, key_variable) {#name, make_##name},

BELAY_FOR_EACH_PROVIDER(BELAY_DECLARE_FACTORY)

result<std::unique_ptr<provider>> make_provider(const manifest::model_entry& entry,
                                                net::http_client& http) {
    const std::map<std::string_view, provider_factory*> factories{
        BELAY_FOR_EACH_PROVIDER(BELAY_FACTORY_ROW)};
    const auto row = factories.find(entry.provider);
    if (row == factories.end())
        return fail("there is no such provider");
    return row->second(entry, http);
}

} // namespace belay::model
