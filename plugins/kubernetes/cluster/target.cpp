#include "cluster/target.hpp"

namespace belay::kubernetes {

target target::from(const json::value& fields, const cluster& source) {
    const std::string_view kind = text_at(fields, "kind");
    const std::string_view ns = text_at(fields, "namespace");
    return {std::string(kind.empty() ? "Pod" : kind),
            ns.empty() ? source.default_namespace() : std::string(ns),
            std::string(text_at(fields, "name"))};
}

} // namespace belay::kubernetes
