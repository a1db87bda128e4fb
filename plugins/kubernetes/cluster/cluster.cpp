#include "cluster/cluster.hpp"

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_pages = 1000;

} // namespace

reading<bool> for_each(cluster& source, list_query query,
                       const std::function<void(const json::value&)>& visit) {
    bool partial = false;
    for (std::size_t pages = 0; pages < max_pages; ++pages) {
        const auto found = source.list(query);
        if (!found)
            return found.error();
        std::ranges::for_each(found->items, std::cref(visit));
        partial |= found->partial;
        if (found->next.empty())
            return partial;
        query.continue_token = found->next;
    }
    return read_error{
        fmt::format("The list of {} has more than {} pages.", query.type.plural, max_pages)};
}

} // namespace belay::kubernetes
