// Indexes a schema document, and resolves its references.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

#include <functional>
#include <map>

namespace belay::schema {

/// Calls `visit` with each schema that is directly below this one, and its pointer from here.
void for_each_subschema(const json::object& schema,
                        const std::function<void(const json::value&, const std::string&)>& visit);

/// It points into the schema, which must outlive it.
class document {
public:
    explicit document(const json::value& root);

    /// The target of a `$ref` that is written in `holder`.
    result<const json::value*> resolve(const json::value& holder, std::string_view reference);

    /// The JSON Pointer to a subschema or to a target.
    const std::string& pointer_to(const json::value& schema) const;

    /// Up to draft-07, the keywords beside a `$ref` have no effect.
    bool ignores_siblings() const { return ignores_siblings_; }

private:
    struct place {
        std::string pointer;
        std::string base; ///< The URI that references here are relative to.
    };

    void index(const json::value& schema, place here);

    std::map<const json::value*, place> places_;
    std::map<std::string, const json::value*> named_; // By URI, or URI#anchor.
    bool ignores_siblings_ = false;
};

} // namespace belay::schema
